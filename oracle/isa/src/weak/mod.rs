//! Memory that is as weak as the hardware's may be.
//!
//! The device's memory always holds the latest value of each byte. This module remembers the earlier
//! ones, and gives a load the oldest that the hardware could: a write completes only when a wait
//! needs it to, and a cache holds a stale line until something invalidates it. Each group runs on a
//! compute unit and a die of its own. Times are positions in the trace.
//!
//! A load happens as it issues, and a read-modify-write always sees the latest value. So two writes
//! to one byte are never reordered, and neither is a load with a later write.

mod caches;
mod stalls;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use wavesmith_device::{
    CacheOp, Device, EventId, EventKind, Location, Place, Unit, WaveId, Word, locate,
};
use wavesmith_gpu::{Cache, CacheSet, Sharers};

use crate::Kernel;
use caches::{Caches, Path};
pub use stalls::Resume;
pub(crate) use stalls::Stalls;

/// The writes to one byte that are remembered. Forgetting one can only make a load fresher.
const MOST_WRITES: usize = 4;

/// How weak memory is in one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weakness {
    /// Whether a wave can miss another's write to global memory.
    pub in_global: bool,
    /// Whether it can miss one to LDS.
    pub in_lds: bool,
    /// The addresses of the buffers that each group reaches as if it ran on a GPU of its own.
    pub remote_buffers: BTreeSet<u64>,
    /// The addresses of the buffers that no wave reads, whose earlier values need not be remembered.
    pub unread_buffers: BTreeSet<u64>,
    /// Which of the waves that wait for their writes goes on first.
    pub resume: Resume,
}

/// Why a load missed a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staleness {
    /// No wait had proved the write complete.
    Outstanding,
    /// It was still in this cache of the writer's.
    NotWrittenBack(Cache),
    /// This cache of the reader's had not been invalidated since.
    NotInvalidated(Cache),
}

/// A load that missed a write, and that its wave did not repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaleRead {
    /// The load.
    pub read: EventId,
    /// The write that it missed.
    pub write: EventId,
    /// A byte that has the old value.
    pub place: Place,
    /// Why.
    pub cause: Staleness,
}

/// How an instruction reads memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Read {
    /// A load that bypasses these caches.
    Past(CacheSet),
    /// A read-modify-write, which is performed where the latest value is.
    Latest,
}

/// What one instruction wrote, in LDS or in global memory.
struct Write {
    wave: WaveId,
    event: EventId,
    is_in_lds: bool,
    bypasses: CacheSet,
    changes_value: bool,
    completed: Option<EventId>,
    /// The waves that have read its value. Their compute units cannot go back to an older one.
    seen_by: Vec<WaveId>,
    /// The one load with which each wave has missed it. A second sees it, so that polling ends.
    missed_by: Vec<(WaveId, EventId)>,
}

pub(crate) struct WeakMemory<'a> {
    weakness: &'a Weakness,
    caches: Caches,
    pub stalls: Stalls,
    writes: Vec<Write>,
    /// Indices into `writes`.
    outstanding: Vec<usize>,
    /// For each byte, its latest writes with what each replaced, oldest first.
    history: FxHashMap<Location, Vec<(usize, Word)>>,
    stale: BTreeMap<(WaveId, Place), StaleRead>,
}

fn now(device: &Device) -> EventId {
    EventId(device.trace.events().len() as u32)
}

fn is_among(buffers: &BTreeSet<u64>, device: &Device, place: Place) -> bool {
    device.memory.buffer_of(place).is_some_and(|it| buffers.contains(&it))
}

impl<'a> WeakMemory<'a> {
    pub fn new(kernel: &Kernel, weakness: &'a Weakness, stalls: Stalls) -> Self {
        let (writes, outstanding, history, stale) = Default::default();
        let caches = Caches::new(kernel.chip().caches(), kernel.splits_groups());
        Self { weakness, caches, stalls, writes, outstanding, history, stale }
    }

    /// The first stale read that may have done harm.
    pub fn first_stale_read(&self) -> Option<StaleRead> {
        self.stale.values().copied().min_by_key(|it| it.read)
    }

    /// Whether `wave` has a write or a write-back outstanding that another wave could miss.
    pub fn has_outstanding(&self, wave: WaveId) -> bool {
        let mut writes = self.outstanding.iter().map(|&it| &self.writes[it]);
        writes.any(|it| it.wave == wave && it.changes_value) || self.caches.is_writing_back(wave)
    }

    /// Whether a load may miss a write to `place`.
    pub fn can_go_stale(&self, device: &Device, place: Place) -> bool {
        match place {
            Place::Lds(_) => self.weakness.in_lds,
            _ => self.weakness.in_global && !is_among(&self.weakness.unread_buffers, device, place),
        }
    }

    /// Notes that the instruction which `wave` is executing replaces `old` with `new`. They are single
    /// bytes if the place [`can_go_stale`](Self::can_go_stale).
    pub fn write(
        &mut self,
        device: &Device,
        (wave, bypasses): (WaveId, CacheSet),
        place: Place,
        [old, new]: [Word; 2],
    ) {
        let (event, is_in_lds) = (now(device), matches!(place, Place::Lds(_)));
        let is_ours = |it: &Write| it.event == event && it.is_in_lds == is_in_lds;
        // A flat access has one record for each side.
        let mut recent = self.writes.len().saturating_sub(2)..self.writes.len();
        let index = recent.find(|&it| is_ours(&self.writes[it])).unwrap_or_else(|| {
            let (changes_value, completed, seen_by, missed_by) = Default::default();
            self.outstanding.push(self.writes.len());
            self.writes.push(Write {
                wave,
                event,
                is_in_lds,
                bypasses,
                changes_value,
                completed,
                seen_by,
                missed_by,
            });
            self.writes.len() - 1
        });
        if old != new {
            self.writes[index].changes_value = true;
            self.stalls.note_change();
        }
        if self.can_go_stale(device, place) {
            let history = self.history.entry(locate(wave, place)).or_default();
            history.drain(..(history.len() + 1).saturating_sub(MOST_WRITES));
            history.push((index, old));
        }
    }

    /// The byte at `place` as `wave` reads it, where memory holds `latest`.
    pub fn read(
        &mut self,
        device: &Device,
        (wave, how): (WaveId, Read),
        place: Place,
        latest: Word,
    ) -> Word {
        let (read, mut value, mut missed) = (now(device), latest, None);
        if matches!(place, Place::Lds(_)) {
            // A wave's LDS operations are performed in order.
            self.complete_where(read, |it| it.wave == wave && it.is_in_lds && it.event < read);
        }
        let is_remote = is_among(&self.weakness.remote_buffers, device, place);
        let location = locate(wave, place);
        for at in (0..self.history.get(&location).map_or(0, Vec::len)).rev() {
            let (index, old) = self.history[&location][at];
            let cause = match how {
                Read::Past(bypasses) => self.miss(index, (wave, read), (bypasses, is_remote)),
                Read::Latest => None,
            };
            let Some(cause) = cause else {
                self.observe(index, wave, read);
                break;
            };
            if old != value {
                missed = Some(StaleRead { read, write: self.writes[index].event, place, cause });
            }
            value = old;
        }
        match missed.filter(|_| value != latest) {
            Some(stale) => _ = self.stale.insert((wave, place), stale),
            None => _ = self.stale.remove(&(wave, place)),
        }
        value
    }

    /// Why the load `read` of `wave` misses the write at `index`, if it can.
    fn miss(
        &mut self,
        index: usize,
        (wave, read): (WaveId, EventId),
        (bypasses, is_remote): (CacheSet, bool),
    ) -> Option<Staleness> {
        let write = &mut self.writes[index];
        let is_near = |other| match write.is_in_lds {
            true => other == wave,
            false => self.caches.share_l1(other, wave),
        };
        if is_near(write.wave) || write.seen_by.iter().any(|&it| is_near(it)) {
            return None;
        }
        let Some(completed) = write.completed else {
            let is_polling = write.is_in_lds || bypasses.contains(Sharers::ComputeUnit);
            match write.missed_by.iter().find(|it| it.0 == wave) {
                Some(&(_, first)) if is_polling && first < read => return None,
                Some(_) => {}
                None => {
                    write.missed_by.push((wave, read));
                    self.stalls.note_change();
                }
            }
            return Some(Staleness::Outstanding);
        };
        let times = [write.event, completed];
        let path = Path { write_bypasses: write.bypasses, load_bypasses: bypasses, is_remote };
        self.caches.staleness([write.wave, wave], times, path).filter(|_| !write.is_in_lds)
    }

    /// `wave` has read the value of the write at `index`, so that has been performed.
    fn observe(&mut self, index: usize, wave: WaveId, now: EventId) {
        let Write { wave: writer, event, is_in_lds, ref mut seen_by, .. } = self.writes[index];
        if writer == wave || seen_by.contains(&wave) {
            return;
        }
        seen_by.push(wave);
        // A release at work-group scope needs no `vmcnt`, so AMDGPUUsage relies on a compute unit to
        // keep the order of its global accesses, even as a third wave elsewhere sees them.
        let is_near = self.caches.share_l1(writer, wave);
        self.complete_where(now, |it| {
            it.wave == writer
                && match it.is_in_lds {
                    true => is_in_lds && it.event <= event,
                    false if is_near => it.event <= event,
                    false => it.event == event,
                }
        });
    }

    /// A barrier passes on the global writes of a compute unit, as [`Self::observe`] does.
    pub fn reach_barrier(&mut self, device: &Device, wave: WaveId) {
        if !self.caches.splits_groups {
            self.complete_where(now(device), |it| it.wave == wave && !it.is_in_lds);
        }
    }

    /// Notes what a wait has proved.
    pub fn note_wait(&mut self, device: &Device, proof: &EventKind) {
        let (event, side) = match *proof {
            EventKind::Completed(event) => (event, None),
            EventKind::SideCompleted(event, side) => (event, Some(side == Unit::Lds)),
            _ => return,
        };
        let is_proved =
            |it: &Write| it.event == event && side.is_none_or(|lds| lds == it.is_in_lds);
        self.complete_where(now(device), is_proved);
        self.caches.complete(event, now(device));
    }

    /// Completes the writes of the instruction that is being executed.
    pub fn complete_current(&mut self, device: &Device) {
        self.complete_where(now(device), |it| it.event == now(device));
    }

    fn complete_where(&mut self, now: EventId, is_done: impl Fn(&Write) -> bool) {
        self.outstanding.retain(|&index| {
            let write = &mut self.writes[index];
            write.completed = is_done(write).then_some(now);
            write.completed.is_none()
        });
    }

    pub fn cache(&mut self, wave: WaveId, op: CacheOp, event: EventId) {
        self.caches.issue(wave, op, event);
    }
}
