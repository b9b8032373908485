//! Decides from the reference how weak memory may be, without the source being at fault.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{
    Access, AccessOp, Binding, EventKind, Execution, Fence, LaneAccess, Order, RaceRules, Scope,
    Semantics, Spaces, Trace, first_race, locate,
};
use wavesmith_isa::{Resume, Weakness};

use crate::policy::Conventions;

/// How the waves of one trial share memory. Each part is worked out when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Sharing {
    read_buffers: OnceCell<FxHashSet<u64>>,
    waves_communicate: OnceCell<bool>,
    weakness: OnceCell<Weakness>,
}

impl Sharing {
    /// Whether some wave reads a word that another wave writes.
    pub(super) fn waves_communicate(&self, reference: &Execution) -> bool {
        *self.waves_communicate.get_or_init(|| {
            may_communicate(reference) && waves_communicate(reference, self.read_buffers(reference))
        })
    }

    fn read_buffers(&self, reference: &Execution) -> &FxHashSet<u64> {
        self.read_buffers.get_or_init(|| {
            let reads = reference.trace.accesses().filter(|(_, it)| it.op != AccessOp::Store);
            let lanes = reads.flat_map(|(_, it)| &it.lanes);
            lanes.filter_map(|it| reference.memory.buffer_of(it.place)).collect()
        })
    }

    pub(super) fn weakness(
        &self,
        reference: &Execution,
        conventions: Conventions,
        resume: Resume,
    ) -> Weakness {
        let weakest = self.weakness.get_or_init(|| {
            let is_ordered = orders_all_memory(&reference.trace);
            let read = self.read_buffers(reference);
            Weakness {
                in_global: is_ordered,
                in_lds: is_ordered,
                remote_buffers: remote_buffers(reference),
                unread_buffers: buffers(reference).filter(|it| !read.contains(it)).collect(),
                resume,
            }
        });
        Weakness {
            in_lds: weakest.in_lds && !conventions.one_address_space,
            resume,
            ..weakest.clone()
        }
    }
}

fn buffers(reference: &Execution) -> impl Iterator<Item = u64> {
    reference.bindings.iter().flat_map(Binding::outputs).copied()
}

/// Whether there are several waves, and something with which they could synchronise.
fn may_communicate(reference: &Execution) -> bool {
    let synchronises = |it: &EventKind| match it {
        EventKind::Access(access) => matches!(access.semantics, Semantics::Atomic(_)),
        _ => true,
    };
    reference.shape.waves().count() > 1
        && reference.trace.events().iter().any(|it| synchronises(&it.kind))
}

fn waves_communicate(reference: &Execution, read: &FxHashSet<u64>) -> bool {
    let Execution { trace, memory, .. } = reference;
    // Each word with its one writer, or with `None` if it has several.
    let mut writers = FxHashMap::default();
    let may_be_read =
        |it: &&LaneAccess| memory.buffer_of(it.place).is_none_or(|it| read.contains(&it));
    for (event, access) in trace.accesses().filter(|(_, it)| it.op != AccessOp::Load) {
        for lane in access.lanes.iter().filter(may_be_read) {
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
            if let Some(buffer) = reference.memory.buffer_of(lane.place) {
                atomic_users.entry(buffer).or_default().insert(event.wave.group);
            }
        }
    }
    atomic_users.retain(|_, groups| groups.len() > 1);
    if atomic_users.is_empty() || first_race(&on_separate_agents(reference), &Atomics).is_some() {
        return BTreeSet::new();
    }
    buffers(reference).filter(|it| !atomic_users.contains_key(it)).collect()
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
