//! Where a thread's other accesses lie among its atomics and fences.
//!
//! A compiler may delete, merge and repeat plain accesses, and may move those that no other thread
//! can see. So an access is placed only where its word leaves no doubt, and is held to its place
//! only if another wave really shares that word.

use wavesmith_device::{AccessOp, CacheOp, EventId, Scope, Semantics, Site};

use super::align::{Alignment, Anchor};
use super::flaw::{Flaw, Kind, Operation};
use super::thread::{Cell, Thread, Touch};
use super::timeline::Timeline;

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
        let value = |it: &Touch| it.lane.left.or(it.lane.seen);
        let alike = |it: &&Touch| {
            let placed = last.bytes().is_some() || value(it) == value(last);
            it.writes() == writes && !it.by_proxy && it.may_overlap(last) && placed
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
    let placed = fresh.find_map(|touch| {
        let same = |it: &&Touch| it.access.op == touch.access.op && !it.is_scalar();
        let counterpart = tested.touches_of(touch.cell).iter().rfind(same)?;
        // A load of what never changes may be anywhere.
        (touch.writes() || sharing.conflicts(source.wave, touch).next().is_some())
            .then_some(counterpart.id)
    });
    placed.into_iter().chain(next.map(|it| it.latest)).min()
}

fn is_first_of_its_word(thread: &Thread, touch: &Touch) -> bool {
    touch.bytes().is_some() && thread.touches_of(touch.cell)[0].id == touch.id
}

/// An acquire or release of the source, and the tested event that accesses must not cross.
#[derive(Clone, Copy)]
struct Bound {
    source: EventId,
    operation: Operation,
    tested: EventId,
    site: Site,
}

fn acquires(alignment: &Alignment) -> Vec<Bound> {
    let atomics = alignment.matches.iter().filter_map(|it| {
        let order = it.demand.failure.map_or(it.demand.order, |other| {
            if it.earliest().writes() { it.demand.order } else { other }
        });
        let Touch { id: tested, site, .. } = *it.earliest();
        let operation = Operation::of(it.source, it.demand);
        (it.source.reads() && order.acquires() && it.demand.scope >= Scope::Workgroup)
            .then_some(Bound { source: it.source.id, operation, tested, site })
    });
    let fences = alignment.fences.iter().filter_map(|&it| {
        let Anchor { earliest: tested, site, .. } = alignment.before(it.id, |it| it.reads)?;
        (it.fence.order.acquires() && it.fence.scope >= Scope::Workgroup).then_some(Bound {
            source: it.id,
            operation: Operation::of_fence(it),
            tested,
            site,
        })
    });
    sorted(atomics.chain(fences))
}

fn releases(alignment: &Alignment) -> Vec<Bound> {
    let atomics = alignment.matches.iter().filter_map(|it| {
        let Touch { id: tested, site, .. } = *it.latest();
        let operation = Operation::of(it.source, it.demand);
        (it.source.writes() && it.demand.order.releases() && it.demand.scope >= Scope::Workgroup)
            .then_some(Bound { source: it.source.id, operation, tested, site })
    });
    let fences = alignment.fences.iter().filter_map(|&it| {
        let Anchor { latest: tested, site, .. } = alignment.after(it.id, |it| it.writes)?;
        (it.fence.order.releases() && it.fence.scope >= Scope::Workgroup).then_some(Bound {
            source: it.id,
            operation: Operation::of_fence(it),
            tested,
            site,
        })
    });
    sorted(atomics.chain(fences))
}

fn sorted(bounds: impl Iterator<Item = Bound>) -> Vec<Bound> {
    let mut bounds: Vec<_> = bounds.collect();
    bounds.sort_by_key(|it| it.source);
    bounds
}

fn last_bound_before(bounds: &[Bound], id: EventId) -> Option<&Bound> {
    bounds[..bounds.partition_point(|it| it.source < id)].last()
}

/// The first shared word whose accesses are all on one side of an acquire or release in the source,
/// and all on the other in the tested code.
pub fn moved(alignment: &Alignment) -> Option<Flaw> {
    let Alignment { source, tested, sharing, .. } = alignment;
    let (acquires, releases) = (acquires(alignment), releases(alignment));
    source.touches.iter().filter(|it| is_first_of_its_word(source, it)).find_map(|first| {
        let ours = source.touches_of(first.cell);
        let same = |it: &&Touch| !it.by_proxy && !it.is_scalar() && it.writes() == first.writes();
        let mut theirs = tested.touches_of(first.cell).iter().filter(same);
        let (earliest, latest) = (theirs.clone().next()?, theirs.next_back()?);
        let above = last_bound_before(&acquires, first.id).filter(|it| latest.id < it.tested);
        let next_release = releases.partition_point(|it| it.source <= ours[ours.len() - 1].id);
        let below = releases.get(next_release).filter(|it| earliest.id > it.tested);
        let (bound, detail) = above
            .map(|it| (it, "comes after an access that follows it in the source"))
            .or(below.map(|it| (it, "comes before an access that precedes it in the source")))?;
        sharing.conflicts(source.wave, first).next()?;
        Some(Flaw::new(Kind::Moved, bound.operation, detail).at(earliest.site).at(bound.site))
    })
}

/// The first word that another wave published, and that the thread reads by scalar loads alone.
/// The seed of a compare-exchange loop may be stale, and is no plain load in the source.
pub fn scalar_load(alignment: &Alignment, timeline: &Timeline) -> Option<Flaw> {
    let Alignment { source, tested, sharing, .. } = alignment;
    let acquires = acquires(alignment);
    let plain = |it: &&Touch| it.access.op == AccessOp::Load && it.atomicity().is_none();
    source.touches.iter().filter(plain).find_map(|load| {
        let acquire = last_bound_before(&acquires, load.id)?;
        let mut reads = tested.touches_of(load.cell).iter().filter(|it| it.reads());
        let cached = |it: &Touch| {
            it.is_scalar() && matches!(it.access.semantics, Semantics::Machine { glc: false, .. })
        };
        let scalar = reads.clone().next_back().filter(|_| reads.all(cached))?;
        // If the source read the word before, this load may be that one.
        let is_this_load = is_first_of_its_word(source, load) || scalar.id > acquire.tested;
        let mut invalidates =
            timeline.cache_operations(CacheOp::InvalidateScalar, acquire.tested, scalar.id);
        let stale = is_this_load
            && invalidates.next().is_none()
            && sharing.conflicts(source.wave, load).any(|write| write < load.id);
        stale.then(|| {
            let detail = "does not cover a scalar load of what another wave wrote";
            Flaw::new(Kind::ScalarLoad, acquire.operation, detail).at(scalar.site)
        })
    })
}
