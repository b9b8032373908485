//! Keeps writes outstanding for as long as it can. A wave that waits for one goes on only when no
//! other has anything left to do but poll.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use wavesmith_device::{Shape, Site, WaveId};

/// Which of several waves that wait for their writes goes on first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// The one that has waited least, so that a message can overtake a write on its way through a third wave.
    Newest,
    /// The one that has waited longest, so that its next load can miss the others' writes.
    Oldest,
    /// One that this seed picks.
    Seeded(u64),
}

#[derive(Clone, Default)]
struct Progress {
    /// When it came to the wait that it is stalled at.
    stalled_since: Option<u64>,
    /// The reads that it has made since memory last changed.
    reads: FxHashSet<(Site, u64)>,
    /// The value of [`Stalls::changes`] that `reads` and `is_polling` hold for.
    changes: u64,
    is_polling: bool,
}

pub struct Stalls {
    shape: Shape,
    resume: Resume,
    /// The time from which no wave stalls, in case one spins in a way that is not recognised.
    deadline: u64,
    is_overdue: bool,
    /// Counts all that can make a repeated read give another value.
    changes: u64,
    waves: Vec<Progress>,
}

impl Stalls {
    pub fn new(shape: Shape, resume: Resume, deadline: u64) -> Self {
        let waves = vec![Progress::default(); shape.waves().count()];
        Self { shape, resume, deadline, is_overdue: false, changes: 0, waves }
    }

    pub fn note_change(&mut self) {
        self.changes += 1;
    }

    /// Notes a read at `site` whose addresses and values have this `digest`.
    pub fn note_read(&mut self, wave: WaveId, site: Site, digest: u64) {
        let progress = &mut self.waves[self.shape.position(wave)];
        if std::mem::replace(&mut progress.changes, self.changes) != self.changes {
            progress.reads.clear();
        }
        progress.is_polling = !progress.reads.insert((site, digest));
    }

    pub fn is_polling(&self, wave: WaveId) -> bool {
        let progress = &self.waves[self.shape.position(wave)];
        progress.is_polling && progress.changes == self.changes && !self.is_overdue
    }

    /// Whether `wave` gives way before its next instruction. It does so once at each wait for a write.
    pub fn gives_way(&mut self, wave: WaveId, now: u64, is_slow_wait: bool) -> bool {
        self.is_overdue = now >= self.deadline;
        let since = &mut self.waves[self.shape.position(wave)].stalled_since;
        *since = (since.is_none() && is_slow_wait && !self.is_overdue).then_some(now);
        since.is_some()
    }

    /// See [`wavesmith_device::Wave::due`].
    pub fn due(&self, wave: WaveId) -> u64 {
        match (self.waves[self.shape.position(wave)].stalled_since, self.resume) {
            _ if self.is_overdue => 0,
            (Some(since), Resume::Oldest) => 1 + since,
            (Some(since), Resume::Newest) => 1 + self.deadline - since,
            (Some(since), Resume::Seeded(seed)) => 1 + FxBuildHasher.hash_one((since, seed)) / 2,
            (None, _) if self.is_polling(wave) => u64::MAX,
            (None, _) => 0,
        }
    }
}
