//! The `fp-atomics` oracle: an atomic may rely on the kind of its memory, or lose denormals, only
//! with permission.
//!
//! The reference's trace holds each source atomic's permissions. A tested atomic has those of all
//! the source atomics on its word. LDS needs none.

use std::cell::OnceCell;
use std::ops::{BitAnd, BitOr};

use rustc_hash::FxHashMap;
use wavesmith_device::{
    Access, AccessOp, Argument, Event, Execution, Grain, Launch, Place, RmwOp, Semantics, Site,
    Unit, Waivers,
};

use crate::policy::Dialect;
use crate::{Mark, Oracle, Rule, Stage, Symptom};

const METADATA: &str = "LLVM AMDGPUUsage, LLVM IR Metadata";
const HARDWARE: &str = "ROCm documentation, Hardware atomics operation support";

/// Makes each buffer of `launch` fine-grained, unless some atomic on it in `reference` may assume
/// otherwise. An instruction that lacks that permission then gives a wrong value too.
pub fn make_fine_grained(launch: &mut Launch, reference: &Execution) {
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

/// Holds the atomics of `tested`, the execution of `stage`, to the permissions in `reference`.
/// `flushes` tells the machine instructions that lose denormals.
pub(crate) fn check(
    stage: Stage,
    dialect: Dialect,
    reference: &Execution,
    tested: &Execution,
    flushes: impl Fn(Site) -> bool,
) -> Option<Symptom> {
    let grants = Grants::new(reference)?;
    tested.trace.accesses().find_map(|(event, access)| {
        let AccessOp::Rmw(op) = access.op else { return None };
        let excess = |mut allowed: Permissions| {
            allowed.flush |= dialect.flush_mode;
            Excess::of(op, access, flushes(event.site), allowed, dialect)
        };
        // Most kernels give all their atomics the same permissions.
        excess(grants.common)?;
        addresses(access).find_map(|address| {
            let (allowed, source) = grants.at(address);
            let mut symptom = excess(allowed)?.symptom(stage, op, access.size, event);
            if dialect.prebuilt_atomics && stage == Stage::Ir {
                symptom.subject = format!("{} on {op}", symptom.subject);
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
}

impl From<Waivers> for Permissions {
    fn from(waivers: Waivers) -> Self {
        Self {
            coarse: waivers.no_fine_grained_memory || waivers.unsafe_fp_atomics,
            local: waivers.no_remote_memory,
            flush: waivers.ignore_denormal_mode || waivers.unsafe_fp_atomics,
        }
    }
}

impl BitAnd for Permissions {
    type Output = Self;
    fn bitand(self, Self { coarse, local, flush }: Self) -> Self {
        Self { coarse: self.coarse & coarse, local: self.local & local, flush: self.flush & flush }
    }
}

impl BitOr for Permissions {
    type Output = Self;
    fn bitor(self, Self { coarse, local, flush }: Self) -> Self {
        Self { coarse: self.coarse | coarse, local: self.local | local, flush: self.flush | flush }
    }
}

/// The source's atomics that write, with their permissions.
fn updates(reference: &Execution) -> impl Iterator<Item = (Site, &Access, Permissions)> {
    reference.trace.accesses().filter_map(|(event, access)| match (access.op, access.semantics) {
        (AccessOp::Rmw(_) | AccessOp::CompareExchange, Semantics::Atomic(atomicity)) => {
            Some((event.site, access, atomicity.waivers.into()))
        }
        _ => None,
    })
}

fn addresses(access: &Access) -> impl Iterator<Item = u64> {
    access.lanes.iter().filter_map(|lane| match lane.place {
        Place::Global(address) => Some(address),
        Place::Lds(_) | Place::Private(_) => None,
    })
}

/// The permissions of the source's atomics, by word.
struct Grants<'a> {
    reference: &'a Execution,
    /// What every atomic has.
    common: Permissions,
    /// What some atomic has.
    widest: Permissions,
    words: OnceCell<FxHashMap<u64, (Permissions, Site)>>,
}

impl<'a> Grants<'a> {
    fn new(reference: &'a Execution) -> Option<Self> {
        let all = || updates(reference).map(|(_, _, allowed)| allowed);
        let (common, widest) = (all().reduce(BitAnd::bitand)?, all().reduce(BitOr::bitor)?);
        Some(Self { reference, common, widest, words: OnceCell::new() })
    }

    /// A `__device__` variable has another address in each executor, so it gets the widest.
    fn at(&self, address: u64) -> (Permissions, Option<Site>) {
        let words = self.words.get_or_init(|| {
            let mut words = FxHashMap::default();
            for (site, access, allowed) in updates(self.reference) {
                for address in addresses(access).filter(|&it| self.reference.is_argument(it)) {
                    let (so_far, _) = words.entry(address / 4).or_insert((allowed, site));
                    *so_far = *so_far | allowed;
                }
            }
            words
        });
        words.get(&(address / 4)).map_or((self.widest, None), |&(it, site)| (it, Some(site)))
    }
}

/// How an atomic goes beyond its permissions.
#[derive(Clone, Copy)]
enum Excess {
    /// The IR has this marker.
    Marker(&'static str),
    NativeFloat,
    FlushingAdd,
    NativeInteger,
}

impl Excess {
    fn of(
        op: RmwOp,
        access: &Access,
        flushes: bool,
        allowed: Permissions,
        dialect: Dialect,
    ) -> Option<Self> {
        let Permissions { coarse, local, flush } = allowed;
        match access.semantics {
            // The options never reach a library's markers, so only those that decide something count.
            Semantics::Atomic(_)
                if dialect.prebuilt_atomics
                    && !op.is_float()
                    && !dialect.guards_integer_atomics =>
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
                            && !(coarse && flush || dialect.marks_functions),
                        "amdgpu-unsafe-fp-atomics",
                    ),
                ];
                markers.into_iter().find(|&(lacks, _)| lacks).map(|(_, name)| Self::Marker(name))
            }
            Semantics::Machine { unit: Unit::Vector | Unit::Flat, .. } => match op {
                _ if op.is_float() && !coarse => Some(Self::NativeFloat),
                _ if op.is_float() => (flushes && !flush).then_some(Self::FlushingAdd),
                // PCIe carries these two, and compare-exchange.
                RmwOp::Add | RmwOp::Xchg => None,
                _ => (dialect.guards_integer_atomics && !coarse && !local)
                    .then_some(Self::NativeInteger),
            },
            _ => None,
        }
    }

    fn symptom(self, stage: Stage, op: RmwOp, size: u32, event: &Event) -> Symptom {
        let atomic = format!("{}-bit {op}", 8 * size);
        let (rule, subject, detail) = match self {
            Self::Marker(name) => (
                Rule::new(
                    "unpermitted-marker",
                    "An atomic may be marked only with what the options and attributes let it assume.",
                    METADATA,
                ),
                name.into(),
                format!("a {atomic} is marked `{name}`, which its source does not permit"),
            ),
            Self::NativeFloat => (
                Rule::new(
                    "unpermitted-float-instruction",
                    "A floating-point atomic instruction does nothing on fine-grained memory, so it \
                     needs permission to assume that there is none.",
                    HARDWARE,
                ),
                atomic.clone(),
                format!("a {atomic} is native, though its memory may be fine-grained"),
            ),
            Self::FlushingAdd => (
                Rule::new(
                    "unpermitted-flush",
                    "The atomic add of a float flushes denormals, so it needs permission to lose them.",
                    "AMD Instinct MI200 ISA, 9.5 Float Memory Atomics",
                ),
                atomic.clone(),
                format!("a {atomic} is native, though it must keep denormals"),
            ),
            Self::NativeInteger => (
                Rule::new(
                    "unpermitted-integer-instruction",
                    "On remote, fine-grained memory, the only integer atomics that work are add, \
                     exchange and compare-exchange.",
                    HARDWARE,
                ),
                "integer read-modify-write".into(),
                format!("a {atomic} is native, though its memory may be remote and fine-grained"),
            ),
        };
        Symptom::new(Oracle::FpAtomics, stage, rule, format!("{detail}, in {}", event.wave))
            .about(subject)
            .at([Mark::Site(event.site.0)])
    }
}

#[cfg(test)]
mod tests;
