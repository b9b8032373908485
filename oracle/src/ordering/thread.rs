//! One thread's view of a trace: its accesses, fences and barriers, in program order.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;
use wavesmith_device::{
    Access, AccessOp, Atomicity, Event, EventId, EventKind, Execution, Fence, LaneAccess, LaneMask,
    Place, Semantics, Site, Unit, WaveId,
};

/// The events of one wave.
pub struct WaveTrace<'a> {
    execution: &'a Execution,
    id: WaveId,
    pub events: Vec<(EventId, &'a Event)>,
}

impl<'a> WaveTrace<'a> {
    pub fn split(execution: &'a Execution) -> Vec<Self> {
        let shape = execution.shape;
        let mut waves: Vec<_> =
            shape.waves().map(|id| Self { execution, id, events: Vec::new() }).collect();
        for (id, event) in (0..).map(EventId).zip(execution.trace.events()) {
            waves[shape.position(event.wave)].events.push((id, event));
        }
        waves
    }

    /// A few lanes that together take part in every fence, and in every atomic and volatile access
    /// in each address space that it reaches. The other lanes execute the same instructions.
    pub fn representatives(&self) -> LaneMask {
        let mut chosen = LaneMask::NONE;
        let mut cover = |lanes: LaneMask| {
            if let Some(first) = lanes.first().filter(|_| (lanes & chosen).is_empty()) {
                chosen |= LaneMask::only(first);
            }
        };
        for (_, event) in &self.events {
            match &event.kind {
                EventKind::Fence(_, lanes) => cover(*lanes),
                EventKind::Access(Access {
                    semantics: Semantics::Atomic(_) | Semantics::Volatile,
                    lanes,
                    ..
                }) => {
                    let (mut global, mut lds) = (LaneMask::NONE, LaneMask::NONE);
                    for it in lanes {
                        match it.place {
                            Place::Global(_) => global |= LaneMask::only(it.lane.into()),
                            Place::Lds(_) => lds |= LaneMask::only(it.lane.into()),
                            Place::Private(_) => {}
                        }
                    }
                    cover(global);
                    cover(lds);
                }
                _ => {}
            }
        }
        chosen
    }
}

/// The part of an address that is the same in every executor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cell {
    /// Four aligned bytes of a buffer, by their address.
    Word(u64),
    /// Somewhere in the `__device__` variables.
    Variables,
    /// Somewhere in LDS.
    Lds,
}

/// A thread's part in an access.
#[derive(Clone, Copy)]
pub struct ThreadAccess<'a> {
    pub id: EventId,
    pub site: Site,
    /// How many barriers came before it.
    pub epoch: usize,
    /// Where it starts.
    pub cell: Cell,
    pub access: &'a Access,
    pub lane: &'a LaneAccess,
    /// Whether another lane made this access, possibly on behalf of the whole wave.
    pub by_other_lane: bool,
}

impl ThreadAccess<'_> {
    pub fn atomicity(&self) -> Option<Atomicity> {
        if let Semantics::Atomic(it) = self.access.semantics { Some(it) } else { None }
    }

    pub fn reads(&self) -> bool {
        self.lane.seen.is_some()
    }

    pub fn writes(&self) -> bool {
        self.lane.left.is_some()
    }

    /// Whether memory may differ after it.
    pub fn changes(&self) -> bool {
        self.writes() && self.lane.left != self.lane.seen
    }

    /// Whether it is an access of the source or the IR that is not atomic.
    pub fn is_plain(&self) -> bool {
        matches!(self.access.semantics, Semantics::Plain | Semantics::Volatile)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.access.semantics, Semantics::Machine { unit: Unit::Scalar, .. })
    }

    /// The addresses that it covers, if it is in a buffer.
    pub fn bytes(&self) -> Option<Range<u64>> {
        let (Cell::Word(_), Place::Global(start)) = (self.cell, self.lane.place) else {
            return None;
        };
        Some(start..start + u64::from(self.access.size))
    }

    /// Whether the two may share a byte.
    pub fn may_overlap(&self, other: &Self) -> bool {
        match self.bytes().zip(other.bytes()) {
            Some((ours, theirs)) => overlap(&ours, &theirs),
            None => self.cell == other.cell,
        }
    }
}

pub fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// A fence that a thread executed.
#[derive(Clone, Copy)]
pub struct FenceAt {
    pub id: EventId,
    pub site: Site,
    pub fence: Fence,
}

pub struct Thread<'a> {
    pub wave: WaveId,
    pub lane: u8,
    pub accesses: Vec<ThreadAccess<'a>>,
    pub fences: Vec<FenceAt>,
    pub barriers: Vec<(EventId, Site)>,
    cells: FxHashMap<Cell, Vec<ThreadAccess<'a>>>,
}

impl<'a> Thread<'a> {
    pub fn new(wave: &WaveTrace<'a>, lane: u8) -> Self {
        let (accesses, fences, barriers, cells) = Default::default();
        let mut thread = Self { wave: wave.id, lane, accesses, fences, barriers, cells };
        for &(id, &Event { site, ref kind, .. }) in &wave.events {
            match *kind {
                EventKind::Access(ref access) => thread.add(wave.execution, id, site, access),
                EventKind::Fence(fence, lanes) if lanes.contains(lane.into()) => {
                    thread.fences.push(FenceAt { id, site, fence });
                }
                EventKind::Barrier => thread.barriers.push((id, site)),
                _ => {}
            }
        }
        thread
    }

    fn add(&mut self, execution: &Execution, id: EventId, site: Site, access: &'a Access) {
        let for_the_wave = match access.semantics {
            Semantics::Image | Semantics::Machine { unit: Unit::Image, .. } => return,
            Semantics::Machine { unit: Unit::Scalar, .. } => true,
            // One lane may perform a combined atomic for all that share its address, and the back
            // end may then make a load of it.
            Semantics::Machine { .. } => access.lanes.len() == 1 && access.op != AccessOp::Store,
            _ => access.lanes.len() == 1 && !matches!(access.op, AccessOp::Load | AccessOp::Store),
        };
        let us = self.lane;
        for lane in if for_the_wave { &access.lanes } else { access.of_lane(us) } {
            let cell = match lane.place {
                Place::Global(at) if execution.is_argument(at) => Cell::Word(at & !3),
                Place::Global(_) => Cell::Variables,
                Place::Lds(_) => Cell::Lds,
                Place::Private(_) => continue,
            };
            let (epoch, by_other_lane) = (self.barriers.len(), lane.lane != us);
            let own = ThreadAccess { id, site, epoch, cell, access, lane, by_other_lane };
            if by_other_lane && own.atomicity().is_some() {
                continue;
            }
            self.accesses.push(own);
            let rest = own.bytes().into_iter().flat_map(|it| (it.start & !3..it.end).step_by(4));
            for cell in [cell].into_iter().chain(rest.skip(1).map(Cell::Word)) {
                self.cells.entry(cell).or_default().push(own);
            }
        }
    }

    /// Its accesses that cover any of `cell`.
    pub fn accesses_to(&self, cell: Cell) -> &[ThreadAccess<'a>] {
        self.cells.get(&cell).map_or(&[], Vec::as_slice)
    }

    /// Its accesses strictly between two events, or from either end.
    pub fn between(&self, after: Option<EventId>, before: Option<EventId>) -> &[ThreadAccess<'a>] {
        let start = self.accesses.partition_point(|it| Some(it.id) <= after);
        let rest = &self.accesses[start..];
        &rest[..rest.partition_point(|it| before.is_none_or(|end| it.id < end))]
    }
}

impl fmt::Display for Thread<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lane {} of {}", self.lane, self.wave)
    }
}
