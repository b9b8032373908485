//! Hands out a shard's kernels to the workers, and returns their results in the same order.
//!
//! A whole batch of SYCL takes minutes, and the work on a cancelled batch is lost. So when a time
//! limit is near, the queue hands out only as many of a batch's kernels as should finish in time.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use wavesmith_runner::{Builder, has_costly_header};
use wavesmith_toolchain::Lang;

use crate::Campaign;
use crate::batch::CheckedBatch;
use crate::state::State;

/// With fewer kernels in a file, nearly all the time is spent starting the compiler.
const SMALLEST_CHUNK: u64 = 4;

/// Kernels that are built in one file: a whole batch, or a part of one when time is short.
#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub indices: Range<u64>,
    /// How many of the shard's batches have been started, including this one.
    pub batches_started: u64,
    /// Its position among the chunks that this process has handed out.
    position: u64,
}

pub(crate) struct KernelQueue<'a> {
    campaign: &'a Campaign<'a>,
    /// The remaining kernels of the batches that have been started.
    remaining: VecDeque<Range<u64>>,
    batches_started: u64,
    handed_out: u64,
    returned: u64,
    /// In a guided campaign, the round of each chunk whose result has not been returned.
    open_rounds: VecDeque<u64>,
    /// Results that are waiting for an earlier chunk, by position. A cancelled chunk has `None`.
    completed: BTreeMap<u64, Option<(Chunk, CheckedBatch)>>,
    /// For each language, the seconds that a kernel took per builder in the latest chunk.
    seconds_per_build: BTreeMap<Lang, f64>,
    /// The longest time that any chunk has taken.
    pub slowest: Duration,
}

impl<'a> KernelQueue<'a> {
    /// A queue of the kernels that `state` has not counted yet.
    pub(crate) fn new(campaign: &'a Campaign<'a>, state: &State) -> Self {
        let batch = |index| campaign.schedule.batch_with(index);
        let unchecked = Vec::from_iter(state.unchecked.iter().copied());
        let runs = unchecked.chunk_by(|&a, &b| a + 1 == b && batch(a) == batch(b));
        Self {
            campaign,
            remaining: runs.map(|it| it[0]..it[0] + it.len() as u64).collect(),
            batches_started: state.batches_started,
            handed_out: 0,
            returned: 0,
            open_rounds: VecDeque::new(),
            completed: BTreeMap::new(),
            seconds_per_build: BTreeMap::new(),
            slowest: Duration::ZERO,
        }
    }

    pub(crate) fn has_started(&self) -> bool {
        self.handed_out > 0
    }

    /// Whether the result of every chunk that was handed out has been returned.
    pub(crate) fn is_idle(&self) -> bool {
        self.handed_out == self.returned
    }

    /// The next kernels, if any are left that need no pending result, and no more than can be checked in `seconds`.
    pub(crate) fn next_chunk(&mut self, seconds: Option<f64>) -> Option<Chunk> {
        let Campaign { schedule, seed, .. } = self.campaign;
        let upcoming = self.remaining.front().map(|it| it.start);
        let round = upcoming.map_or_else(
            || self.round_of_nth(self.batches_started),
            |it| schedule.own_round(schedule.batch_with(it)),
        );
        let oldest = schedule.guide().zip(self.open_rounds.front());
        if oldest.is_some_and(|(guide, &open)| round >= guide.first_user_of(open)) {
            return None;
        }
        let Range { start, end } = self.remaining.pop_front().or_else(|| {
            let batch = self.campaign.nth_batch(self.batches_started);
            (!batch.is_empty()).then_some(batch).inspect(|_| self.batches_started += 1)
        })?;
        let builders = || schedule.builders_of(*seed, schedule.batch_with(start));
        let limit = seconds.map_or(u64::MAX, |it| self.kernels_within(it, &builders()));
        let cut = end.min(start.saturating_add(limit));
        if cut < end {
            self.remaining.push_front(cut..end);
        }
        let position = self.handed_out;
        self.handed_out += 1;
        self.open_rounds.push_back(round);
        Some(Chunk { indices: start..cut, batches_started: self.batches_started, position })
    }

    /// The first of a guided shard's rounds of which no batch has been started.
    pub(crate) fn next_round(&self) -> u64 {
        self.batches_started.checked_sub(1).map_or(0, |it| self.round_of_nth(it) + 1)
    }

    fn round_of_nth(&self, nth: u64) -> u64 {
        let Campaign { schedule, seed, settings, .. } = self.campaign;
        schedule.own_round(schedule.batch_of(*seed, settings.shard, nth))
    }

    /// Estimates how many kernels can be checked with `builders` within `seconds`.
    fn kernels_within(&self, seconds: f64, builders: &[Builder]) -> u64 {
        let Some(lang) = builders.first().map(|it| it.config.lang) else { return u64::MAX };
        // Until a chunk has been timed, assume a small batch on a slow machine.
        let guess = if has_costly_header(lang) { 0.8 } else { 0.1 };
        let each = self.seconds_per_build.get(&lang).copied().unwrap_or(guess);
        SMALLEST_CHUNK.max((seconds / (each * builders.len() as f64)) as u64)
    }

    /// Stores the result of `chunk`, which is `None` if it was cancelled.
    pub(crate) fn complete(&mut self, chunk: Chunk, result: Option<CheckedBatch>) {
        if let Some(CheckedBatch { builders, kernels, elapsed, .. }) = &result {
            let each = elapsed.as_secs_f64() / (builders.len() * kernels.len()).max(1) as f64;
            self.seconds_per_build.extend(builders.first().map(|it| (it.config.lang, each)));
            self.slowest = self.slowest.max(*elapsed);
        }
        self.completed.insert(chunk.position, result.map(|it| (chunk, it)));
    }

    /// The next result in order, if that chunk is complete.
    pub(crate) fn next_result(&mut self) -> Option<(Chunk, CheckedBatch)> {
        loop {
            let result = self.completed.remove(&self.returned)?;
            self.returned += 1;
            self.open_rounds.pop_front();
            if result.is_some() {
                return result;
            }
        }
    }
}
