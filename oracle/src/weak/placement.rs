//! Decides from the reference how weak memory may be, without the source being at fault.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use wavesmith_device::{
    Access, AccessOp, Binding, EventKind, Execution, Fence, Order, Place, RaceRules, Scope,
    Semantics, Spaces, Trace, first_race, locate,
};
use wavesmith_isa::{Resume, Weakness};

use crate::policy::Conventions;

/// Whether some wave reads a word that another wave writes.
pub(super) fn waves_communicate(reference: &Execution) -> bool {
    let trace = &reference.trace;
    let synchronises = |it: &EventKind| match it {
        EventKind::Access(access) => matches!(access.semantics, Semantics::Atomic(_)),
        _ => true,
    };
    if reference.shape.waves().count() == 1
        || !trace.events().iter().any(|it| synchronises(&it.kind))
    {
        return false;
    }
    // Each word with its one writer, or with `None` if it has several.
    let mut writers = FxHashMap::default();
    for (event, access) in trace.accesses().filter(|(_, it)| it.op != AccessOp::Load) {
        for lane in &access.lanes {
            let writer = writers.entry(locate(event.wave, lane.place)).or_insert(Some(event.wave));
            *writer = writer.filter(|&it| it == event.wave);
        }
    }
    trace.accesses().filter(|(_, it)| it.op == AccessOp::Load).any(|(event, access)| {
        let mut words =
            access.lanes.iter().filter_map(|it| writers.get(&locate(event.wave, it.place)));
        words.any(|&writer| writer != Some(event.wave))
    })
}

pub(super) fn weakness(
    reference: &Execution,
    conventions: Conventions,
    resume: Resume,
) -> Weakness {
    let is_ordered = orders_all_memory(&reference.trace);
    Weakness {
        in_global: is_ordered,
        in_lds: is_ordered && !conventions.one_address_space,
        remote_buffers: remote_buffers(reference),
        resume,
    }
}

/// Whether the source gets the ordering that the race detector gives it. That takes each acquire and
/// release to order every address space, and each barrier to have its fences.
fn orders_all_memory(trace: &Trace) -> bool {
    let is_fence = |kind: Option<&EventKind>, has_order: fn(Order) -> bool| match kind {
        Some(EventKind::Fence(it, _)) => has_order(it.order) && it.scope >= Scope::Workgroup,
        _ => false,
    };
    let mut previous = FxHashMap::default();
    trace.events().iter().all(|event| {
        let before = previous.insert(event.wave, &event.kind);
        let follows_barrier = before == Some(&EventKind::Barrier);
        (!follows_barrier || is_fence(Some(&event.kind), Order::acquires))
            && match &event.kind {
                EventKind::Barrier => is_fence(before, Order::releases),
                EventKind::Fence(it, _) => !it.one_address_space && it.spaces == Spaces::All,
                EventKind::Access(it) => {
                    !matches!(it.semantics, Semantics::Atomic(it) if it.one_address_space)
                }
                _ => true,
            }
    })
}

/// The buffers that each group may cache in an L2 of its own. There are some if groups synchronise
/// only at system scope, since they might then run on different GPUs. The buffers through which
/// they synchronise are left out, as a host would make those fine-grained.
fn remote_buffers(reference: &Execution) -> BTreeSet<u64> {
    let mut atomic_users = BTreeMap::<u64, BTreeSet<u32>>::new();
    for (event, access) in reference.trace.accesses() {
        for lane in access.lanes.iter().filter(|_| matches!(access.semantics, Semantics::Atomic(_)))
        {
            if let Place::Global(address) = lane.place
                && let Some((_, offset)) = reference.memory.segment(address)
            {
                atomic_users.entry(address - offset as u64).or_default().insert(event.wave.group);
            }
        }
    }
    atomic_users.retain(|_, groups| groups.len() > 1);
    if atomic_users.is_empty() || first_race(&on_separate_agents(reference), &Atomics).is_some() {
        return BTreeSet::new();
    }
    let buffers = reference.bindings.iter().flat_map(Binding::outputs).copied();
    buffers.filter(|it| !atomic_users.contains_key(it)).collect()
}

/// `reference`, with agent scope holding only one group.
fn on_separate_agents(reference: &Execution) -> Execution {
    let narrowed = |scope| if scope == Scope::Agent { Scope::Workgroup } else { scope };
    let trace = reference.trace.map(|event| match &mut event.kind {
        EventKind::Fence(Fence { scope, .. }, _) => *scope = narrowed(*scope),
        EventKind::Access(Access { semantics: Semantics::Atomic(it), .. }) => {
            it.scope = narrowed(it.scope)
        }
        _ => {}
    });
    Execution { trace, ..reference.clone() }
}

/// Any atomics of sufficient scope may meet, and synchronise.
struct Atomics;

impl RaceRules for Atomics {}
