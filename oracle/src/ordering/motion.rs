//! Where a thread's other accesses lie among its atomics and fences.
//!
//! A compiler may delete, merge and repeat plain accesses, and may move those that no other thread
//! can see. So an access is located only if its address identifies it, and its position is checked
//! only if another wave really shares that word.

use wavesmith_device::{AccessOp, CacheOp, EventId, Scope, Semantics, Site};
use wavesmith_gpu::CacheSet;

use super::align::{Alignment, Anchor, Match};
use super::thread::{Cell, FenceAt, Thread, ThreadAccess};
use super::timeline::Timeline;
use super::violation::{Operation, Violation};
use crate::OrderingRule;

/// The latest tested event that is sure to precede the source's fence `id`, which `next` follows.
pub fn last_before(alignment: &Alignment, id: EventId, next: Anchor) -> Option<EventId> {
    let previous = alignment.before(id, |_| true);
    let earlier = alignment.source.between(previous.map(|it| it.source), Some(id));
    let later = alignment.source.between(Some(id), Some(next.source));
    let tested = alignment.tested.between(previous.map(|it| it.earliest), Some(next.latest));
    // A global load of what never changes may be anywhere, so only those of LDS are placed.
    let kinds = [(false, true), (true, true), (true, false)];
    let accesses = kinds.into_iter().filter_map(|(in_lds, writes)| {
        let last =
            earlier.iter().rfind(|it| it.writes() == writes && (it.cell == Cell::Lds) == in_lds)?;
        let value = |it: &ThreadAccess| it.lane.left.or(it.lane.seen);
        let alike = |it: &&ThreadAccess| {
            let placed = last.bytes().is_some() || value(it) == value(last);
            it.writes() == writes && !it.by_other_lane && it.may_overlap(last) && placed
        };
        tested.iter().find(alike).filter(|_| !later.iter().any(|it| alike(&it))).map(|it| it.id)
    });
    accesses.chain(previous.map(|it| it.earliest)).max()
}

/// The earliest tested event that is sure to follow the source's fence `id`.
pub fn first_after(alignment: &Alignment, id: EventId) -> Option<EventId> {
    let Alignment { source, tested, sharing, .. } = alignment;
    let next = alignment.after(id, |_| true);
    let later = source.between(Some(id), next.map(|it| it.source));
    let mut fresh = later.iter().filter(|it| is_first_of_its_word(source, it));
    let placed = fresh.find_map(|first| {
        let same = |it: &&ThreadAccess| it.access.op == first.access.op && !it.is_scalar();
        let counterpart = tested.accesses_to(first.cell).iter().rfind(same)?;
        // A load of what never changes may be anywhere.
        (first.writes() || sharing.conflicts(source.wave, first).next().is_some())
            .then_some(counterpart.id)
    });
    placed.into_iter().chain(next.map(|it| it.latest)).min()
}

/// The tested events between which the source's fence `id` must lie, to be on the same side of each
/// neighbouring word that another wave shares.
pub fn among_shared(alignment: &Alignment, id: EventId) -> [Option<EventId>; 2] {
    let Alignment { source, tested, sharing, .. } = alignment;
    let [previous, next] = [alignment.before(id, |_| true), alignment.after(id, |_| true)]
        .map(|anchor| anchor.map(|it| it.source));
    let counterparts = |ours: &ThreadAccess| {
        let (op, theirs) = (ours.access.op, tested.accesses_to(ours.cell).iter());
        let is_shared =
            ours.bytes().is_some() && sharing.conflicts(source.wave, ours).next().is_some();
        theirs.filter(move |it| is_shared && it.access.op == op).map(|it| it.id)
    };
    let is_last_of_its_word = |it: &&ThreadAccess| {
        source.accesses_to(it.cell).last().is_some_and(|last| last.id == it.id)
    };
    let earlier = source.between(previous, Some(id)).iter().filter(is_last_of_its_word);
    let later = source.between(Some(id), next).iter().filter(|it| is_first_of_its_word(source, it));
    [
        earlier.filter_map(|it| counterparts(it).min()).max(),
        later.filter_map(|it| counterparts(it).max()).min(),
    ]
}

fn is_first_of_its_word(thread: &Thread, access: &ThreadAccess) -> bool {
    access.bytes().is_some() && thread.accesses_to(access.cell)[0].id == access.id
}

/// An acquire or release of the source, and the tested event that accesses must not cross.
#[derive(Clone, Copy)]
struct Bound {
    source: EventId,
    operation: Operation,
    tested: EventId,
    site: Site,
}

impl Bound {
    /// An atomic or fence within one wave orders nothing that another wave can see.
    fn of_atomic(it: &Match, counterpart: &ThreadAccess) -> Option<Self> {
        let ThreadAccess { id: tested, site, .. } = *counterpart;
        let (source, operation) = (it.source.id, Operation::of(it.source, it.required));
        (it.required.scope >= Scope::Workgroup).then_some(Self { source, operation, tested, site })
    }

    fn of_fence(it: FenceAt, tested: EventId, site: Site) -> Option<Self> {
        let (source, operation) = (it.id, Operation::of_fence(it));
        (it.fence.scope >= Scope::Workgroup).then_some(Self { source, operation, tested, site })
    }
}

fn acquires(alignment: &Alignment) -> Vec<Bound> {
    let atomics = alignment.matches.iter().filter(|it| {
        let failure = it.required.failure.filter(|_| !it.earliest().writes());
        it.source.reads() && failure.unwrap_or(it.required.order).acquires()
    });
    let fences = alignment.fences.iter().filter(|it| it.fence.order.acquires()).map(|&it| {
        let read = alignment.before(it.id, |it| it.reads)?;
        Bound::of_fence(it, read.earliest, read.site)
    });
    sorted(atomics.map(|it| Bound::of_atomic(it, it.earliest())).chain(fences))
}

fn releases(alignment: &Alignment) -> Vec<Bound> {
    let matches = alignment.matches.iter();
    let atomics = matches.filter(|it| it.source.writes() && it.required.order.releases());
    let fences = alignment.fences.iter().filter(|it| it.fence.order.releases()).map(|&it| {
        let write = alignment.after(it.id, |it| it.writes)?;
        Bound::of_fence(it, write.latest, write.site)
    });
    sorted(atomics.map(|it| Bound::of_atomic(it, it.latest())).chain(fences))
}

fn sorted(bounds: impl Iterator<Item = Option<Bound>>) -> Vec<Bound> {
    let mut bounds: Vec<_> = bounds.flatten().collect();
    bounds.sort_by_key(|it| it.source);
    bounds
}

fn last_bound_before(bounds: &[Bound], id: EventId) -> Option<&Bound> {
    bounds[..bounds.partition_point(|it| it.source < id)].last()
}

/// The first shared word whose accesses are all on one side of an acquire or release in the source,
/// and all on the other in the tested code.
pub fn moved(alignment: &Alignment) -> Option<Violation> {
    let Alignment { source, tested, sharing, .. } = alignment;
    let (acquires, releases) = (acquires(alignment), releases(alignment));
    source.accesses.iter().filter(|it| is_first_of_its_word(source, it)).find_map(|first| {
        let ours = source.accesses_to(first.cell);
        let same = |it: &&ThreadAccess| {
            !it.by_other_lane && !it.is_scalar() && it.writes() == first.writes()
        };
        let mut theirs = tested.accesses_to(first.cell).iter().filter(same);
        let (earliest, latest) = (theirs.clone().next()?, theirs.next_back()?);
        let above = last_bound_before(&acquires, first.id).filter(|it| latest.id < it.tested);
        let next_release = releases.partition_point(|it| it.source <= ours[ours.len() - 1].id);
        let below = releases.get(next_release).filter(|it| earliest.id > it.tested);
        let (bound, detail) = above
            .map(|it| (it, "has had a later access hoisted above it"))
            .or(below.map(|it| (it, "has had an earlier access sunk below it")))?;
        sharing.conflicts(source.wave, first).next()?;
        let violation = Violation::new(OrderingRule::MovedAccess, bound.operation, detail);
        Some(violation.at(earliest.site).at(bound.site))
    })
}

/// Finds a word that another wave published, and that the thread reads only with scalar loads. The
/// initial load of a compare-exchange loop may be stale, but it is not a load in the source.
pub fn scalar_load(alignment: &Alignment, timeline: &Timeline) -> Option<Violation> {
    let Alignment { source, tested, sharing, .. } = alignment;
    let acquires = acquires(alignment);
    let plain = |it: &&ThreadAccess| it.access.op == AccessOp::Load && it.atomicity().is_none();
    source.accesses.iter().filter(plain).find_map(|load| {
        let acquire = last_bound_before(&acquires, load.id)?;
        let mut reads = tested.accesses_to(load.cell).iter().filter(|it| it.reads());
        let cached = |it: &ThreadAccess| {
            it.is_scalar()
                && matches!(
                    it.access.semantics,
                    Semantics::Machine { bypasses: CacheSet::NONE, .. }
                )
        };
        let scalar = reads.clone().next_back().filter(|_| reads.all(cached))?;
        // If the source read the word before, this load may be that one.
        let is_this_load = is_first_of_its_word(source, load) || scalar.id > acquire.tested;
        let mut between = timeline.cache_operations(acquire.tested, scalar.id);
        let stale = is_this_load
            && between.all(|it| it.op != CacheOp::InvalidateScalar)
            && sharing.conflicts(source.wave, load).any(|write| write < load.id);
        stale.then(|| {
            let detail =
                "is followed by a scalar load of data that another wave wrote, which can be stale";
            Violation::new(OrderingRule::ScalarLoadAfterAcquire, acquire.operation, detail)
                .at(scalar.site)
        })
    })
}
