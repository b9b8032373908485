//! Where the source's waves really communicate. Few checks get as far as asking, so each answer is
//! worked out on demand.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{Access, AccessOp, EventId, EventKind, Execution, Place, Semantics, WaveId};

use super::thread::{Touch, overlap};

/// An access to global memory, with a range that holds all its lanes.
struct Extent {
    id: EventId,
    hull: Range<u64>,
}

pub struct Sharing<'a> {
    source: &'a Execution,
    extents: OnceCell<Vec<Extent>>,
    waves_meet: OnceCell<bool>,
    contended: OnceCell<FxHashSet<u64>>,
}

impl<'a> Sharing<'a> {
    pub fn new(source: &'a Execution) -> Self {
        Self {
            source,
            extents: OnceCell::new(),
            waves_meet: OnceCell::new(),
            contended: OnceCell::new(),
        }
    }

    /// Whether atomics of two waves meet at one place, so that the schedule may decide a path.
    pub fn waves_meet(&self) -> bool {
        *self.waves_meet.get_or_init(|| {
            let mut users = FxHashMap::default();
            let mut accesses = self.source.trace.accesses();
            accesses.any(|(event, access)| {
                matches!(access.semantics, Semantics::Atomic(_))
                    && access.lanes.iter().any(|lane| {
                        let group = match lane.place {
                            Place::Global(_) => None,
                            Place::Lds(_) => Some(event.wave.group),
                            Place::Private(_) => return false,
                        };
                        *users.entry((group, lane.place)).or_insert(event.wave) != event.wave
                    })
            })
        })
    }

    /// Whether the atomics of another thread may use the address of `touch`. Outside the buffers, they may.
    pub fn is_contended(&self, touch: &Touch) -> bool {
        let Some(bytes) = touch.bytes() else { return true };
        let addresses = self.contended.get_or_init(|| {
            let (mut users, mut contended) = (FxHashMap::default(), FxHashSet::default());
            let accesses = self.source.trace.accesses();
            for (event, access) in
                accesses.filter(|(_, it)| matches!(it.semantics, Semantics::Atomic(_)))
            {
                for lane in &access.lanes {
                    let thread = (event.wave, lane.lane);
                    if let Place::Global(at) = lane.place
                        && *users.entry(at).or_insert(thread) != thread
                    {
                        contended.insert(at);
                    }
                }
            }
            contended
        });
        addresses.contains(&bytes.start)
    }

    /// The accesses of waves other than `wave` that share a byte of a buffer with `touch`, where
    /// one of the two writes.
    pub fn conflicts(&self, wave: WaveId, touch: &Touch) -> impl Iterator<Item = EventId> {
        let (bytes, writes) = (touch.bytes().unwrap_or_default(), touch.writes());
        let conflicting = self.extents().iter().filter(move |it| {
            let event = &self.source.trace[it.id];
            let EventKind::Access(access) = &event.kind else { return false };
            overlap(&it.hull, &bytes)
                && event.wave != wave
                && (writes || access.op != AccessOp::Load)
                && ranges(access).any(|range| overlap(&range, &bytes))
        });
        conflicting.map(|it| it.id)
    }

    fn extents(&self) -> &[Extent] {
        self.extents.get_or_init(|| {
            let events = (0..).map(EventId).zip(self.source.trace.events());
            let extents = events.filter_map(|(id, event)| {
                let EventKind::Access(access) = &event.kind else { return None };
                let hull = ranges(access).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
                Some(Extent { id, hull })
            });
            extents.collect()
        })
    }
}

fn ranges(access: &Access) -> impl Iterator<Item = Range<u64>> {
    access.lanes.iter().filter_map(|lane| match lane.place {
        Place::Global(start) => Some(start..start + u64::from(access.size)),
        Place::Lds(_) | Place::Private(_) => None,
    })
}
