//! Checks the kernels of one batch, so that a panic in wavesmith loses only the kernel that caused it.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use wavesmith_runner::{Builder, GeneratedKernel, nothing_checked};
use wavesmith_triage::Origin;

use crate::Campaign;
use crate::coverage::{Reached, Recording};
use crate::mutation::{Files, MutantBatch, SeedResults};
use crate::panic::{Panic, catch_panic};
use crate::pipeline::CheckedKernel;

/// The results of a batch, or of a part of one.
pub(crate) struct CheckedBatch {
    pub builders: Vec<Builder>,
    /// The result of each kernel, with its index in the campaign.
    pub kernels: Vec<(u64, CheckedKernel)>,
    /// The kernels on which wavesmith panicked. Their verdicts are inconclusive.
    pub panics: Vec<(u64, Panic)>,
    pub elapsed: Duration,
    /// For mutants, what their seeds have shown. Only the first part of a batch has this.
    pub seeds: SeedResults,
    pub blocks: Vec<Reached>,
}

impl Campaign<'_> {
    /// The indices of the kernels of `batch`, up to the limit of `--kernels`.
    pub(crate) fn indices_of(&self, batch: u64) -> Range<u64> {
        let Range { start, end } = self.schedule.kernels_of(batch);
        start..self.settings.kernels.unwrap_or(u64::MAX).min(end)
    }

    /// The indices of the kernels of this shard's `nth` batch.
    pub(crate) fn nth_batch(&self, nth: u64) -> Range<u64> {
        self.indices_of(self.schedule.batch_of(self.seed, self.settings.shard, nth))
    }

    /// Checks consecutive kernels of one batch. `draw` generates the kernel at an index.
    pub(crate) fn check_batch(
        &self,
        indices: Range<u64>,
        draw: impl Fn(u64) -> GeneratedKernel,
    ) -> Result<CheckedBatch> {
        self.check_with(indices, self.start_recording(), |indices, builders| {
            let first = Some(Origin { seed: self.seed, index: indices.start });
            let kernels = Vec::from_iter(indices.map(&draw));
            let mut checked = self.tester.check(first, &kernels, builders)?;
            checked.iter_mut().zip(kernels).for_each(|(it, drawn)| it.tree = Some(drawn.kernel));
            Ok(checked)
        })
    }

    /// Checks consecutive mutants of one batch.
    pub(crate) fn check_mutants(&self, indices: Range<u64>, files: &Files) -> Result<CheckedBatch> {
        let (started, batch) = (Instant::now(), self.schedule.batch_with(indices.start));
        let (mut mutants, seeds) = MutantBatch::new(self, files, batch)?;
        let recording = self.start_recording();
        recording.attach(&mut mutants.builders);
        let is_first_part = indices.start == self.indices_of(batch).start;
        let checked = self.check_with(indices, recording, |indices, _| mutants.check(indices))?;
        let seeds = if is_first_part { seeds } else { SeedResults::default() };
        Ok(CheckedBatch { seeds, elapsed: started.elapsed(), ..checked })
    }

    pub(crate) fn start_recording(&self) -> Recording<'_> {
        Recording::start(self.meter.as_ref())
    }

    /// Gives `check` all the kernels at once, and then each alone if that panics.
    pub(crate) fn check_with(
        &self,
        indices: Range<u64>,
        recording: Recording,
        check: impl Fn(Range<u64>, &[Builder]) -> Result<Vec<CheckedKernel>>,
    ) -> Result<CheckedBatch> {
        let (started, batch) = (Instant::now(), self.schedule.batch_with(indices.start));
        let builders = self.schedule.builders_of(self.seed, batch);
        let mut recorded = builders.clone();
        recording.attach(&mut recorded);
        let check = |indices| catch_panic(|| check(indices, &recorded));
        let mut panics = Vec::new();
        let check_alone = |index| match check(index..index + 1) {
            Ok(checked) => Ok(checked?.swap_remove(0)),
            Err(panic) => {
                let verdicts = vec![nothing_checked(panic.reason()); builders.len()];
                panics.push((index, panic));
                Ok(CheckedKernel { verdicts, ..CheckedKernel::default() })
            }
        };
        let mut kernels = check(indices.clone())
            .unwrap_or_else(|_| indices.clone().map(check_alone).collect())?;
        if indices != self.indices_of(batch) {
            let occurrences = kernels.iter_mut().flat_map(|it| &mut it.occurrences);
            occurrences.for_each(|it| it.file = Some(indices.clone()));
        }
        let blocks = recording.finish(indices.clone());
        let kernels = indices.zip(kernels).collect();
        Ok(CheckedBatch {
            builders,
            kernels,
            panics,
            elapsed: started.elapsed(),
            seeds: SeedResults::default(),
            blocks,
        })
    }
}

#[cfg(test)]
mod tests {
    use wavesmith_runner::{Axes, Matrix};
    use wavesmith_toolchain::{Arch, FpAtomics, Host, Silent, Store};

    use super::*;
    use crate::Settings;
    use crate::corpus::Corpus;

    #[test]
    #[ignore = "slow tier: needs a compiler"]
    fn a_panic_costs_one_kernel_and_is_saved() {
        let clang = Store::user().unwrap().resolve(&"clang@23".parse().unwrap(), &Silent).unwrap();
        let axes = Axes {
            archs: vec![Arch::GFX90A],
            hosts: vec![Host::Linux],
            fp_atomics: vec![FpAtomics::Safe],
            ..Axes::default()
        };
        let out = tempfile::tempdir().unwrap();
        let matrix = Matrix::new(vec![clang], axes).unwrap();
        let settings = Settings { kernels: Some(4), ..Settings::new(matrix, out.path().into()) };
        let campaign =
            Campaign::new(&settings, 1, Corpus::default(), settings.start_clock()).unwrap();
        // The reference evaluator assumes that an input fits its kernel.
        let draw = |index| {
            let mut generated = campaign.schedule.draw(1, index);
            generated.inputs.iter_mut().filter(|_| index == 2).for_each(|it| it.arrays.clear());
            generated
        };

        let mut summary = campaign.empty_summary();
        let checked = campaign.check_batch(0..4, draw).unwrap();
        crate::counting::count(&mut summary, &checked);
        assert_eq!((summary.kernels, summary.checked, summary.inconclusive), (4, 4, 1));
        assert_eq!(summary.inconclusive_reasons[0].first_kernel, 2);

        let [(2, panic)] = &checked.panics[..] else { panic!("{:?}", checked.panics) };
        campaign.record_panic(panic.clone(), Some(2), &mut summary).unwrap();
        let saved = std::fs::read_to_string(&summary.panics[0].path).unwrap();
        assert!(saved.contains(".rs:") && saved.contains("void k("), "{saved}");
    }
}
