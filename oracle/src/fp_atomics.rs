//! The `fp-atomics` oracle checks that an atomic assumes a kind of memory, or flushes denormals,
//! only when it has permission to.
//!
//! The reference trace records the permissions of each source atomic. A compiled atomic gets the
//! union of the permissions of the source atomics on the same word. An atomic on LDS needs none.

use std::cell::OnceCell;
use std::ops::{BitAnd, BitOr};

use rustc_hash::FxHashMap;
use wavesmith_device::{
    Access, AccessOp, Argument, Atomicity, Event, Execution, Grain, Launch, Place, RmwOp, Scope,
    Semantics, Site, Unit,
};

use crate::policy::Conventions;
use crate::{Mark, Oracle, RuleName, Stage, Symptom};

/// Makes each buffer of `launch` fine-grained, unless an atomic on it in `reference` may assume
/// otherwise. An instruction that is used without permission then also gives a wrong value.
pub(crate) fn make_fine_grained(launch: &mut Launch, reference: &Execution) {
    let assuming = updates(reference).filter(|(_, _, allowed)| allowed.coarse);
    let addresses = assuming.flat_map(|(_, access, _)| addresses(access));
    let mut coarse = Vec::new();
    for address in addresses {
        let start = reference.memory.segment(address).map(|(_, offset)| address - offset as u64);
        coarse.extend(start.filter(|start| !coarse.contains(start)));
    }
    for (argument, binding) in launch.arguments.iter_mut().zip(&reference.bindings) {
        if let Argument::Buffer(buffer) = argument
            && !binding.outputs().iter().any(|start| coarse.contains(start))
        {
            buffer.grain = Grain::Fine;
        }
    }
}

/// What an atomic instruction of the machine does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Instruction {
    /// Whether it flushes denormals.
    pub flushes: bool,
    /// Whether it works on any memory that is local, and on any at all below system scope.
    pub reaches_fine_grained: bool,
}

/// Checks the atomics of `tested`, an execution of `stage`, against the permissions in `reference`.
pub(crate) fn check(
    stage: Stage,
    conventions: Conventions,
    reference: &Execution,
    tested: &Execution,
    instruction: impl Fn(Site) -> Instruction,
) -> Option<Symptom> {
    let grants = SourcePermissions::new(reference)?;
    tested.trace.accesses().find_map(|(event, access)| {
        let AccessOp::Rmw(op) = access.op else { return None };
        let violation = |mut allowed: Permissions| {
            allowed.flush |= conventions.flush_mode;
            Violation::of(op, access, instruction(event.site), allowed, conventions)
        };
        // Most kernels give all their atomics the same permissions.
        violation(grants.common)?;
        addresses(access).find_map(|address| {
            let (allowed, source) = grants.at(address);
            let mut symptom = violation(allowed)?.symptom(stage, op, access.size, event);
            if conventions.prebuilt_atomics && stage == Stage::Ir {
                symptom.subject = format!("{} on {op}", symptom.subject).into();
            }
            symptom.evidence.source_site = source.map(|site| site.0);
            Some(symptom)
        })
    })
}

/// What an atomic may assume.
#[derive(Clone, Copy)]
struct Permissions {
    /// Its memory is not fine-grained.
    coarse: bool,
    /// Its memory is on this device.
    local: bool,
    /// `float` denormals may be lost.
    flush: bool,
    /// Its scope is narrower than the system.
    narrow: bool,
}

impl From<Atomicity> for Permissions {
    fn from(Atomicity { waivers, scope, .. }: Atomicity) -> Self {
        Self {
            coarse: waivers.no_fine_grained_memory || waivers.unsafe_fp_atomics,
            local: waivers.no_remote_memory,
            flush: waivers.ignore_denormal_mode || waivers.unsafe_fp_atomics,
            narrow: scope < Scope::System,
        }
    }
}

impl Permissions {
    fn combine(
        self,
        Self { coarse, local, flush, narrow }: Self,
        op: fn(bool, bool) -> bool,
    ) -> Self {
        let (coarse, local) = (op(self.coarse, coarse), op(self.local, local));
        Self { coarse, local, flush: op(self.flush, flush), narrow: op(self.narrow, narrow) }
    }
}

/// The source's atomics that write, with their permissions.
fn updates(reference: &Execution) -> impl Iterator<Item = (Site, &Access, Permissions)> {
    reference.trace.accesses().filter_map(|(event, access)| match (access.op, access.semantics) {
        (AccessOp::Rmw(_) | AccessOp::CompareExchange, Semantics::Atomic(atomicity)) => {
            Some((event.site, access, atomicity.into()))
        }
        _ => None,
    })
}

/// Where the lanes of an access start in global memory.
pub(crate) fn addresses(access: &Access) -> impl Iterator<Item = u64> {
    access.lanes.iter().filter_map(|lane| match lane.place {
        Place::Global(address) => Some(address),
        Place::Lds(_) | Place::Private(_) => None,
    })
}

/// The permissions of the source's atomics, by word.
struct SourcePermissions<'a> {
    reference: &'a Execution,
    /// The permissions that every atomic has.
    common: Permissions,
    /// The permissions that at least one atomic has.
    widest: Permissions,
    words: OnceCell<FxHashMap<u64, (Permissions, Site)>>,
}

impl<'a> SourcePermissions<'a> {
    fn new(reference: &'a Execution) -> Option<Self> {
        let all = |op| updates(reference).map(|it| it.2).reduce(|a, b| a.combine(b, op));
        let (common, widest) = (all(BitAnd::bitand)?, all(BitOr::bitor)?);
        Some(Self { reference, common, widest, words: OnceCell::new() })
    }

    /// A `__device__` variable has a different address in each executor, so it gets the widest set.
    fn at(&self, address: u64) -> (Permissions, Option<Site>) {
        let words = self.words.get_or_init(|| {
            let mut words = FxHashMap::default();
            for (site, access, allowed) in updates(self.reference) {
                for address in addresses(access).filter(|&it| self.reference.is_argument(it)) {
                    let (so_far, _) = words.entry(address / 4).or_insert((allowed, site));
                    *so_far = so_far.combine(allowed, BitOr::bitor);
                }
            }
            words
        });
        words.get(&(address / 4)).map_or((self.widest, None), |&(it, site)| (it, Some(site)))
    }
}

/// The way in which an atomic exceeds its permissions.
#[derive(Clone, Copy)]
enum Violation {
    /// The IR has this marker.
    Marker(&'static str),
    NativeFloat,
    FlushingAdd,
    NativeInteger,
}

impl Violation {
    fn of(
        op: RmwOp,
        access: &Access,
        Instruction { flushes, reaches_fine_grained }: Instruction,
        allowed: Permissions,
        conventions: Conventions,
    ) -> Option<Self> {
        let Permissions { coarse, local, flush, narrow } = allowed;
        let works = coarse || reaches_fine_grained && (local || narrow);
        match access.semantics {
            // Options cannot change a prebuilt library's markers, so only those with an effect
            // count.
            Semantics::Atomic(_)
                if conventions.prebuilt_atomics
                    && !op.is_float()
                    && !conventions.guards_integer_atomics =>
            {
                None
            }
            Semantics::Atomic(atomicity) => {
                let it = atomicity.waivers;
                let markers = [
                    (it.no_fine_grained_memory && !coarse, "amdgpu.no.fine.grained.memory"),
                    (it.no_remote_memory && !local, "amdgpu.no.remote.memory"),
                    (it.ignore_denormal_mode && !flush, "amdgpu.ignore.denormal.mode"),
                    (
                        it.unsafe_fp_atomics
                            && op.is_float()
                            && !(coarse && flush || conventions.marks_functions),
                        "amdgpu-unsafe-fp-atomics",
                    ),
                ];
                markers.into_iter().find(|&(lacks, _)| lacks).map(|(_, name)| Self::Marker(name))
            }
            Semantics::Machine { unit: Unit::Vector | Unit::Flat, .. } => match op {
                _ if op.is_float() && !works => Some(Self::NativeFloat),
                _ if op.is_float() => (flushes && !flush).then_some(Self::FlushingAdd),
                // PCIe supports these two, and compare-exchange.
                RmwOp::Add | RmwOp::Xchg => None,
                _ => (conventions.guards_integer_atomics && !works && !local)
                    .then_some(Self::NativeInteger),
            },
            _ => None,
        }
    }

    fn symptom(self, stage: Stage, op: RmwOp, size: u32, event: &Event) -> Symptom {
        let atomic = format!("{}-bit {op}", 8 * size);
        let native = "uses a native instruction, although";
        let (rule, subject, problem) = match self {
            Self::Marker(name) => (
                RuleName::UnpermittedMarker,
                name,
                format!("is marked `{name}`, which the source and the options do not permit"),
            ),
            Self::NativeFloat => (
                RuleName::UnpermittedFloatInstruction,
                &*atomic,
                format!("{native} its memory may be fine-grained"),
            ),
            Self::FlushingAdd => {
                (RuleName::UnpermittedFlush, &*atomic, format!("{native} it must keep denormals"))
            }
            Self::NativeInteger => (
                RuleName::UnpermittedIntegerInstruction,
                "integer read-modify-write",
                format!("{native} its memory may be remote and fine-grained"),
            ),
        };
        let detail = format!("a {}-bit atomic {op} {problem}, in {}", 8 * size, event.wave);
        Symptom::new(Oracle::FpAtomics, stage, rule, detail)
            .about(subject)
            .at([Mark::Site(event.site.0)])
    }
}

#[cfg(test)]
mod tests;
