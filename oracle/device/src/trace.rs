//! The record of what a dispatch did to shared memory, in the order that it happened.
//!
//! One event stands for one operation of a whole wave. Plain accesses to private memory, kernel
//! arguments and constants may be left out: no other thread can observe them.

use std::ops::Index;

use wavesmith_gpu::CacheSet;

use crate::{Atomicity, Fence, LaneMask, Place, WaveId};

/// A statement or instruction, numbered densely from 0 by the executor that owns the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

/// The position of an event in its trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventId(pub u32);

/// One operation of one wave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Who did it.
    pub wave: WaveId,
    /// Where in the program.
    pub site: Site,
    /// What it did.
    pub kind: EventKind,
}

/// What a wave did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// It issued a memory operation.
    Access(Access),
    /// These lanes executed a fence. Machine code has none.
    Fence(Fence, LaneMask),
    /// It arrived at a barrier. Its next event comes after every running wave of its group arrived.
    Barrier,
    /// It issued a cache operation. Only machine code has these.
    Cache(CacheOp),
    /// A wait proved that an earlier access or write-back of this wave has completed. Only machine
    /// code has these; until this event the earlier one is outstanding.
    Completed(EventId),
    /// A wait proved the same of only the lanes that a flat access has on one side, which is
    /// [`Unit::Vector`] or [`Unit::Lds`].
    SideCompleted(EventId, Unit),
}

/// A cache instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CacheOp {
    /// It drops the lines of these vector caches, the outermost first.
    Invalidate(CacheSet),
    /// It starts to write back the dirty lines of these.
    WriteBack(CacheSet),
    /// `s_dcache_inv` or `s_dcache_inv_vol`.
    InvalidateScalar,
}

/// A memory operation of a wave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// What it does to memory.
    pub op: AccessOp,
    /// The bytes that each entry of `lanes` covers.
    pub size: u32,
    /// How it synchronises.
    pub semantics: Semantics,
    /// What each active lane did, in ascending order, which is how memory saw them. A lane that
    /// touches two runs of bytes has two entries; a scalar instruction has one, as lane 0.
    pub lanes: Vec<LaneAccess>,
}

impl Access {
    /// The entries of one lane.
    pub fn of_lane(&self, lane: u8) -> &[LaneAccess] {
        // The lanes that are checked are mostly the first, for which this beats a binary search.
        let rest = &self.lanes[self.lanes.iter().take_while(|it| it.lane < lane).count()..];
        &rest[..rest.iter().take_while(|it| it.lane == lane).count()]
    }
}

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AccessOp {
    /// It reads.
    Load,
    /// It writes.
    Store,
    /// It reads and writes as one step.
    Rmw(RmwOp),
    /// It reads, and writes as the same step if it saw the expected bits.
    CompareExchange,
}

/// The operation of a read-modify-write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names are those of `atomicrmw`")]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Min,
    Max,
    UMin,
    UMax,
    #[strum(serialize = "uinc_wrap")]
    UIncWrap,
    #[strum(serialize = "udec_wrap")]
    UDecWrap,
    FAdd,
    FSub,
    FMin,
    FMax,
    /// One that the source language cannot ask for, such as `ds_mskor_b32`.
    Other,
}

impl RmwOp {
    /// Whether it computes on floats.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMin | Self::FMax)
    }
}

/// How an access synchronises, in the terms of the stage that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Semantics {
    /// Source or IR: not at all.
    Plain,
    /// Source or IR: not at all, but it must be performed.
    Volatile,
    /// Source or IR: an atomic.
    Atomic(Atomicity),
    /// Source or IR: an image operation, which is outside every scope.
    Image,
    /// A machine instruction, whose ordering comes from the waits and cache operations around it.
    Machine {
        /// Who performs it.
        unit: Unit,
        /// The caches that it goes past. For a scalar load, the innermost is the scalar cache.
        bypasses: CacheSet,
        /// Whether it writes what it read to a register.
        returns: bool,
    },
}

/// The kind of machine instruction that makes an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// `s_load_*` and the other scalar memory instructions.
    Scalar,
    /// `global_*`, `buffer_*` and `scratch_*`.
    Vector,
    /// `flat_*`.
    Flat,
    /// `ds_*`.
    Lds,
    /// `image_*`.
    Image,
}

/// One lane's part in an access. Of values over eight bytes, the first eight are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneAccess {
    /// The lane.
    pub lane: u8,
    /// The first byte that it touched.
    pub place: Place,
    /// The value that it read, unless it is a store.
    pub seen: Option<u64>,
    /// The value that it wrote, unless it is a load or a failed compare-exchange.
    pub left: Option<u64>,
}

/// The events of a dispatch.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    events: Vec<Event>,
    lane_accesses: u64,
    /// The size of all events so far, whether or not they were kept, in lanes.
    size: u64,
}

impl Trace {
    /// A dispatch whose lanes make more accesses is out of fuel.
    pub const MOST_LANE_ACCESSES: u64 = 16_000_000;

    /// Later events are only counted, or a loop that spins on memory would fill the host's. This
    /// much takes under 200 MB.
    pub const LARGEST: u64 = 3_000_000;
    /// An event takes as much room as this many lanes, beside its own.
    const EVENT_SIZE: u64 = 2;

    /// A copy in which `change` has been applied to each event.
    #[must_use]
    pub fn map(&self, change: impl FnMut(&mut Event)) -> Self {
        let mut copy = self.clone();
        copy.events.iter_mut().for_each(change);
        copy
    }

    /// Whether it holds every event.
    pub(crate) fn is_complete(&self) -> bool {
        self.size <= Self::LARGEST
    }

    /// How many [`LaneAccess`]es there have been.
    pub fn lane_accesses(&self) -> u64 {
        self.lane_accesses
    }

    /// Appends an event.
    pub fn record(&mut self, wave: WaveId, site: Site, kind: EventKind) -> EventId {
        debug_assert!(
            !matches!(&kind, EventKind::Access(it) if !it.lanes.is_sorted_by_key(|it| it.lane))
        );
        let lanes =
            if let EventKind::Access(access) = &kind { access.lanes.len() as u64 } else { 0 };
        self.lane_accesses += lanes;
        self.size += lanes + Self::EVENT_SIZE;
        let id = EventId(self.events.len() as u32);
        if self.is_complete() {
            self.events.push(Event { wave, site, kind });
        }
        id
    }

    /// The events, in the order that they happened.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The accesses among the events.
    pub fn accesses(&self) -> impl DoubleEndedIterator<Item = (&Event, &Access)> {
        self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Access(access) => Some((event, access)),
            _ => None,
        })
    }
}

impl Index<EventId> for Trace {
    type Output = Event;

    fn index(&self, id: EventId) -> &Event {
        &self.events[id.0 as usize]
    }
}
