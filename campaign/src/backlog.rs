//! Hands out a shard's kernels to the workers, and gives their results back in the same order.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use super::batch::Checked;
use super::pace::Pace;
use super::{Campaign, Ledger};

/// The kernels that share a file: a batch, or a part of one when time is short.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub indices: Range<u64>,
    /// How many of the shard's batches have been begun, with this one.
    pub batches: u64,
    /// Its place among those of this run.
    turn: u64,
}

pub(super) struct Backlog<'a> {
    campaign: &'a Campaign<'a>,
    /// What is left of the batches that have been begun.
    waiting: VecDeque<Range<u64>>,
    batches: u64,
    handed_out: u64,
    given_back: u64,
    /// The slices that ended before an earlier one. One that was cancelled has no result.
    early: BTreeMap<u64, Option<(Slice, Checked)>>,
    pace: Pace,
    /// The longest that a slice has taken.
    pub slowest: Duration,
}

impl<'a> Backlog<'a> {
    /// Goes on from `ledger`.
    pub(super) fn new(campaign: &'a Campaign<'a>, ledger: &Ledger) -> Self {
        let batch = |index| campaign.schedule.batch_with(index);
        let unchecked = Vec::from_iter(ledger.unchecked.iter().copied());
        let runs = unchecked.chunk_by(|&a, &b| a + 1 == b && batch(a) == batch(b));
        Self {
            campaign,
            waiting: runs.map(|it| it[0]..it[0] + it.len() as u64).collect(),
            batches: ledger.batches,
            handed_out: 0,
            given_back: 0,
            early: BTreeMap::new(),
            pace: Pace::default(),
            slowest: Duration::ZERO,
        }
    }

    /// Whether any slice has been handed out in this run.
    pub(super) fn has_begun(&self) -> bool {
        self.handed_out > 0
    }

    /// Whether every slice that was handed out has been given back.
    pub(super) fn is_settled(&self) -> bool {
        self.handed_out == self.given_back
    }

    /// The next kernels, if any are left, and no more than can be checked in `seconds`.
    pub(super) fn hand_out(&mut self, seconds: Option<f64>) -> Option<Slice> {
        let Campaign { schedule, seed, .. } = self.campaign;
        let Range { start, end } = self.waiting.pop_front().or_else(|| {
            let batch = Some(self.campaign.nth_batch(self.batches)).filter(|it| !it.is_empty());
            batch.inspect(|_| self.batches += 1)
        })?;
        let builders = || schedule.builders_of(*seed, schedule.batch_with(start));
        let most = seconds.map_or(u64::MAX, |it| self.pace.kernels_within(&builders(), it));
        let cut = end.min(start.saturating_add(most));
        if cut < end {
            self.waiting.push_front(cut..end);
        }
        self.handed_out += 1;
        Some(Slice { indices: start..cut, batches: self.batches, turn: self.handed_out - 1 })
    }

    /// Takes what came of `slice`, unless it was cancelled.
    pub(super) fn take(&mut self, slice: Slice, checked: Option<Checked>) {
        if let Some(Checked { builders, kernels, took }) = &checked {
            self.pace.note(builders, kernels.len(), *took);
            self.slowest = self.slowest.max(*took);
        }
        self.early.insert(slice.turn, checked.map(|it| (slice, it)));
    }

    /// The next result whose turn has come.
    pub(super) fn give_back(&mut self) -> Option<(Slice, Checked)> {
        loop {
            let ended = self.early.remove(&self.given_back)?;
            self.given_back += 1;
            if ended.is_some() {
                return ended;
            }
        }
    }
}
