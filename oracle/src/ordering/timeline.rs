//! When each memory instruction of a wave issued, and when a wait proved it complete.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavesmith_device::{AccessOp, CacheOp, EventId, EventKind, Place, Semantics, Site, Unit};

use super::thread::WaveTrace;

const NEVER: EventId = EventId(u32::MAX);

#[derive(Clone, Copy)]
pub struct Issued<Op> {
    pub id: EventId,
    pub site: Site,
    pub op: Op,
    pub done: EventId,
}

/// Instructions in the order of issue. Those on one counter complete in that order too.
pub struct Queue<Op>(Vec<Issued<Op>>);

impl<Op: Copy> Queue<Op> {
    /// Those that issued before `id`, latest first.
    pub fn before(&self, id: EventId) -> impl Iterator<Item = Issued<Op>> {
        self.0[..self.0.partition_point(|it| it.id < id)].iter().rev().copied()
    }

    /// Those that issued at `id` or later.
    pub fn since(&self, id: EventId) -> impl Iterator<Item = Issued<Op>> {
        self.0[self.0.partition_point(|it| it.id < id)..].iter().copied()
    }

    pub fn get(&self, id: EventId) -> Option<Issued<Op>> {
        self.since(id).next().filter(|it| it.id == id)
    }

    fn has(&self, site: Site, during: &Range<EventId>) -> bool {
        self.since(during.start).take_while(|it| it.id < during.end).any(|it| it.site == site)
    }
}

/// A flat access with lanes in both spaces is in both queues. Scalar and image instructions are
/// outside the memory model.
pub struct Timeline {
    pub global: Queue<AccessOp>,
    /// The global accesses that return something, and the others. RDNA counts them apart.
    pub loads: Queue<AccessOp>,
    pub stores: Queue<AccessOp>,
    pub lds: Queue<AccessOp>,
    /// The writes of loads to LDS, which complete in order with the global accesses.
    pub loads_to_lds: Queue<AccessOp>,
    pub caches: Queue<CacheOp>,
    pub barriers: Queue<()>,
}

impl Timeline {
    pub fn new(wave: &WaveTrace) -> Self {
        let completions = wave.events.iter().filter_map(|&(id, event)| match event.kind {
            EventKind::Completed(earlier) => Some(((earlier, None), id)),
            EventKind::SideCompleted(earlier, side) => Some(((earlier, Some(side)), id)),
            _ => None,
        });
        let completions: FxHashMap<_, _> = completions.collect();
        let (mut global, mut lds, mut loads_to_lds) = (Queue(vec![]), Queue(vec![]), Queue(vec![]));
        let (mut caches, mut barriers) = (Queue(vec![]), Queue(vec![]));
        let (mut loads, mut stores) = (Queue(vec![]), Queue(vec![]));
        for &(id, event) in &wave.events {
            let (site, done) = (event.site, completions.get(&(id, None)).copied().unwrap_or(NEVER));
            match &event.kind {
                EventKind::Access(access) => {
                    let Semantics::Machine { unit, returns, .. } = access.semantics else {
                        continue;
                    };
                    let places = || access.lanes.iter().map(|it| it.place);
                    let issued = |side| {
                        let done = completions.get(&(id, Some(side))).copied().unwrap_or(done);
                        Issued { id, site, op: access.op, done }
                    };
                    if matches!(unit, Unit::Vector | Unit::Flat)
                        && places().any(|it| matches!(it, Place::Global(_)))
                    {
                        global.0.push(issued(Unit::Vector));
                        let counter = if returns || access.op == AccessOp::Load {
                            &mut loads
                        } else {
                            &mut stores
                        };
                        counter.0.push(issued(Unit::Vector));
                    }
                    if unit == Unit::Lds || places().any(|it| matches!(it, Place::Lds(_))) {
                        let queue = if unit == Unit::Vector { &mut loads_to_lds } else { &mut lds };
                        queue.0.push(issued(Unit::Lds));
                    }
                }
                &EventKind::Cache(op) => caches.0.push(Issued { id, site, op, done }),
                EventKind::Barrier => barriers.0.push(Issued { id, site, op: (), done }),
                EventKind::Fence(..) | EventKind::Completed(_) | EventKind::SideCompleted(..) => {}
            }
        }
        Self { global, loads, stores, lds, loads_to_lds, caches, barriers }
    }

    /// Whether `pending` belongs to an earlier iteration of a loop than a later access or barrier.
    pub fn loops_between(&self, pending: Issued<AccessOp>, (next, site): (EventId, Site)) -> bool {
        // A rotated loop has its head last, so the places in the code do not always tell.
        pending.site >= site
            || self.issues(site, EventId(0)..pending.id)
            || self.issues(pending.site, EventId(pending.id.0 + 1)..next)
    }

    fn issues(&self, site: Site, during: Range<EventId>) -> bool {
        self.global.has(site, &during)
            || self.lds.has(site, &during)
            || self.barriers.has(site, &during)
    }

    /// The cache operations from `after` until just before `before`.
    pub fn cache_operations(
        &self,
        after: EventId,
        before: EventId,
    ) -> impl Iterator<Item = Issued<CacheOp>> {
        self.caches.since(after).take_while(move |it| it.id < before)
    }
}
