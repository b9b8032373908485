//! Adds the blocks that each batch reached to a campaign's state, and keeps the kernels that found them.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_report::summary::{BlockCoverage, BlockSet};
use wavesmith_storage::{COVERAGE_CORPUS, Stored, digest};

use crate::Campaign;
use crate::batch::CheckedBatch;
use crate::corpus::FuzzInput;
use crate::guide::Entry;
use crate::state::State;

/// What a campaign's state holds about the compiler's coverage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Feedback {
    /// The digest of the functions by which `reached` is numbered.
    table: String,
    reached: BlockSet,
    corpus: Vec<Entry>,
}

fn table_digest(coverage: &BlockCoverage) -> String {
    digest(String::from_iter(
        coverage.functions.iter().map(|it| format!("{} {}\n", it.name, it.blocks)),
    ))
}

impl Feedback {
    /// The coverage in a shard's `folder`, with all that its state has counted since that was written.
    pub fn coverage_in(&self, folder: &std::path::Path) -> Result<Option<BlockCoverage>> {
        let mut coverage = BlockCoverage::load(folder)?;
        coverage
            .iter_mut()
            .filter(|it| table_digest(it) == self.table)
            .for_each(|it| it.add(&self.reached));
        Ok(coverage)
    }
}

impl Campaign<'_> {
    /// Takes up the coverage and the corpus of `state`, and gives the table of the functions.
    pub(crate) fn resume_coverage(&self, state: &mut State) -> Result<Option<BlockCoverage>> {
        let (settings, feedback) = (self.settings, &mut state.feedback);
        if let Some(guide) = self.schedule.guide() {
            guide.load(&feedback.corpus, &settings.out.join(COVERAGE_CORPUS))?;
        }
        let Some(meter) = &self.meter else { return Ok(None) };
        let mut coverage = meter.empty_coverage();
        // Another version of wavesmith may number the blocks differently.
        if feedback.table != table_digest(&coverage) {
            (feedback.table, feedback.reached) = (table_digest(&coverage), BlockSet::default());
        }
        meter.set_reached(&feedback.reached);
        if let Some(earlier) =
            settings.baseline.as_deref().map(BlockCoverage::load).transpose()?.flatten()
        {
            coverage.inherit(&earlier);
        }
        BlockCoverage::ensure_replaceable(&settings.out.join(BlockCoverage::FILE))?;
        self.write_coverage(state, &mut coverage)?;
        Ok(Some(coverage))
    }

    /// Brings `coverage` and the summary's totals up to date with `state`.
    pub(crate) fn total_coverage(&self, state: &mut State, coverage: &mut BlockCoverage) {
        coverage.add(&state.feedback.reached);
        state.summary.coverage.compiler =
            Some(coverage.totals(self.settings.steering.aim.is_some()));
    }

    /// The same, and writes `coverage` to the campaign's folder.
    pub(crate) fn write_coverage(
        &self,
        state: &mut State,
        coverage: &mut BlockCoverage,
    ) -> Result<()> {
        self.total_coverage(state, coverage);
        coverage.write(&self.settings.out.join(BlockCoverage::FILE))
    }

    /// Counts the blocks of `batch`, and gives the indices of its kernels that reached new ones.
    /// Workers have been given the shard's rounds before `next_round`.
    pub(crate) fn add_blocks(
        &self,
        feedback: &mut Feedback,
        batch: &mut CheckedBatch,
        next_round: u64,
    ) -> Result<BTreeSet<u64>> {
        let new = batch.blocks.iter().filter(|it| feedback.reached.insert(it.0));
        let finders = BTreeSet::from_iter(new.filter_map(|it| it.1));
        self.meter.iter().for_each(|it| it.set_reached(&feedback.reached));
        let Some(guide) = self.schedule.guide() else { return Ok(finders) };
        for (index, checked) in batch.kernels.iter_mut().filter(|it| finders.contains(&it.0)) {
            let Some(kernel) = checked.tree.take().filter(|_| checked.is_worth_mutating()) else {
                continue;
            };
            let batch = self.schedule.batch_with(*index);
            let input = FuzzInput::of_tree(*index as u32, &kernel)?;
            input.save_in(&self.settings.out.join(COVERAGE_CORPUS))?;
            // A batch that an interruption has put off must not change the rounds that came before it.
            let usable_from = next_round.max(guide.first_user_of(self.schedule.own_round(batch)));
            let usable_from =
                usable_from.max(feedback.corpus.last().map_or(0, |it| it.usable_from));
            let built_as = self.schedule.built_as(self.seed, batch);
            let entry = Entry { digest: digest(input.bytes()), built_as, usable_from };
            feedback.corpus.push(entry.clone());
            guide.add(entry, kernel);
        }
        Ok(finders)
    }
}
