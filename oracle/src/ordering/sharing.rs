//! Finds where the waves of the source really communicate. Few checks need to know, so each answer
//! is computed on demand.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{
    Access, AccessOp, EventId, EventKind, Execution, LaneAccess, Location, Place, Semantics,
    WaveId, locate,
};

use super::Paths;
use super::thread::{ThreadAccess, overlap};
use crate::fp_atomics::addresses;

/// An access to global memory, with a range that holds all its lanes.
type Extent = (EventId, Range<u64>);

pub struct Sharing<'a> {
    source: &'a Execution,
    /// Whether a repeated atomic may be a poll or a retry.
    pub has_retries: bool,
    extents: OnceCell<Vec<Extent>>,
    waves_contend: OnceCell<bool>,
    contended: OnceCell<FxHashSet<Location>>,
    observed: OnceCell<FxHashSet<Location>>,
}

impl<'a> Sharing<'a> {
    pub fn new(source: &'a Execution, paths: Paths) -> Self {
        let (extents, contended, observed) = Default::default();
        let waves_contend =
            if paths >= Paths::Fixed { OnceCell::from(false) } else { OnceCell::new() };
        Self {
            source,
            has_retries: paths < Paths::WithoutRetries,
            extents,
            waves_contend,
            contended,
            observed,
        }
    }

    /// Whether a group has several waves. One alone needs no barrier.
    pub fn needs_barriers(&self) -> bool {
        self.source.shape.waves_per_group() > 1
    }

    /// Whether `access` is to memory that the kernel may only read.
    pub fn is_constant(&self, access: &ThreadAccess) -> bool {
        let memory = &self.source.memory;
        matches!(access.lane.place, Place::Global(at) if memory.segment(at).is_some() && !memory.is_writable(at))
    }

    /// Whether some atomic reads the address of `access`, an access of `wave`.
    pub fn is_observed(&self, wave: WaveId, access: &ThreadAccess) -> bool {
        let addresses = self.observed.get_or_init(|| {
            let reads = self.atomics().filter(|(_, lane)| lane.seen.is_some());
            reads.map(|(wave, lane)| locate(wave, lane.place)).collect()
        });
        addresses.contains(&locate(wave, access.lane.place))
    }

    /// Whether the schedule may decide a path, because atomics of two waves use the same address.
    pub fn waves_contend(&self) -> bool {
        *self.waves_contend.get_or_init(|| {
            let mut users = FxHashMap::default();
            self.atomics()
                .any(|(wave, lane)| *users.entry(locate(wave, lane.place)).or_insert(wave) != wave)
        })
    }

    /// Whether the atomics of several threads use the address of `access`, an access of `wave`.
    pub fn is_contended(&self, wave: WaveId, access: &ThreadAccess) -> bool {
        let addresses = self.contended.get_or_init(|| {
            let (mut users, mut contended) = (FxHashMap::default(), FxHashSet::default());
            for (wave, lane) in self.atomics() {
                let (at, thread) = (locate(wave, lane.place), (wave, lane.lane));
                if *users.entry(at).or_insert(thread) != thread {
                    contended.insert(at);
                }
            }
            contended
        });
        addresses.contains(&locate(wave, access.lane.place))
    }

    /// Each lane's part in each atomic outside private memory.
    fn atomics(&self) -> impl Iterator<Item = (WaveId, &'a LaneAccess)> {
        let accesses = self.source.trace.accesses();
        let atomic = accesses.filter(|(_, it)| matches!(it.semantics, Semantics::Atomic(_)));
        let each =
            atomic.flat_map(|(event, access)| access.lanes.iter().map(move |it| (event.wave, it)));
        each.filter(|(_, lane)| !matches!(lane.place, Place::Private(_)))
    }

    /// The accesses of waves other than `wave` that share a byte of a buffer with `access`, where
    /// one of the two writes.
    pub fn conflicts(&self, wave: WaveId, access: &ThreadAccess) -> impl Iterator<Item = EventId> {
        let (bytes, writes) = (access.bytes().unwrap_or_default(), access.writes());
        let conflicting = self.extents().iter().filter(move |(id, hull)| {
            let event = &self.source.trace[*id];
            let EventKind::Access(access) = &event.kind else { return false };
            overlap(hull, &bytes)
                && event.wave != wave
                && (writes || access.op != AccessOp::Load)
                && ranges(access).any(|range| overlap(&range, &bytes))
        });
        conflicting.map(|(id, _)| *id)
    }

    fn extents(&self) -> &[Extent] {
        self.extents.get_or_init(|| {
            let events = (0..).map(EventId).zip(self.source.trace.events());
            let extents = events.filter_map(|(id, event)| {
                let EventKind::Access(access) = &event.kind else { return None };
                let hull = ranges(access).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
                Some((id, hull))
            });
            extents.collect()
        })
    }
}

fn ranges(access: &Access) -> impl Iterator<Item = Range<u64>> {
    addresses(access).map(|start| start..start + u64::from(access.size))
}
