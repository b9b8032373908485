//! Checks one batch of kernels with every builder.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use strum::VariantArray;
use wavesmith_oracle::{Artifacts, Oracle, TreeChecker, Unchecked, Verdict};
use wavesmith_report::summary::Executed;
use wavesmith_runner::{Builder, GeneratedKernel, Steering, units};
use wavesmith_toolchain::{BuildCache, Cancellation, Unit};
use wavesmith_triage::Origin;

use super::Campaign;
use super::comparison::Sides;
use super::own_bug::{Panic, guarded};
use super::sighting::Sighting;

/// What came of one batch.
pub(super) struct Checked {
    /// The builders at which it was built.
    pub builders: Vec<Builder>,
    pub kernels: Vec<Examined>,
    pub took: Duration,
}

/// What came of one kernel.
#[derive(Default)]
pub(super) struct Examined {
    pub index: u64,
    /// One for each builder, or none if a comparison had no need to check it.
    pub verdicts: Vec<Verdict>,
    pub executed: Executed,
    pub sightings: Vec<Sighting>,
    pub panic: Option<Panic>,
}

impl Campaign<'_> {
    /// The indices of the kernels that the campaign has of `batch`.
    pub(super) fn indices_of(&self, batch: u64) -> Range<u64> {
        let Range { start, end } = self.schedule.kernels_of(batch);
        start..self.settings.kernels.unwrap_or(u64::MAX).min(end)
    }

    /// Those of the shard's `nth` batch.
    pub(super) fn nth_batch(&self, nth: u64) -> Range<u64> {
        self.indices_of(self.schedule.batch_of(self.seed, self.settings.shard, nth))
    }

    /// Checks some kernels of one batch.
    pub(super) fn check(&self, indices: Range<u64>) -> Result<Checked> {
        self.check_drawn(indices, &|index| self.schedule.draw(self.seed, index))
    }

    /// After a panic, each kernel is checked alone, so that only the one at fault is lost.
    fn check_drawn(
        &self,
        indices: Range<u64>,
        draw: &dyn Fn(u64) -> GeneratedKernel,
    ) -> Result<Checked> {
        let (started, batch) = (Instant::now(), self.schedule.batch_with(indices.start));
        let builders = self.schedule.builders_of(self.seed, batch);
        let attempt = |indices: Range<u64>| guarded(|| self.examine(indices, &builders, draw));
        let alone = |index| match attempt(index..index + 1) {
            Ok(examined) => Ok(examined?.swap_remove(0)),
            Err(panic) => Ok(Examined::lost(index, builders.len(), panic)),
        };
        let file = Some(indices.clone()).filter(|it| *it != self.indices_of(batch));
        let mut kernels =
            attempt(indices.clone()).unwrap_or_else(|_| indices.map(alone).collect())?;
        kernels
            .iter_mut()
            .flat_map(|it| &mut it.sightings)
            .for_each(|it| it.file.clone_from(&file));
        Ok(Checked { builders, kernels, took: started.elapsed() })
    }

    fn examine(
        &self,
        indices: Range<u64>,
        builders: &[Builder],
        draw: &dyn Fn(u64) -> GeneratedKernel,
    ) -> Result<Vec<Examined>> {
        let steering = &self.settings.steering;
        let generated = Vec::from_iter(indices.clone().map(draw));
        let units = units(indices.start, generated.iter().map(|it| &it.kernel));
        let built = match steering.needs_back_end() {
            true => {
                // Each compiler starts afresh, so that two alike are given the same files.
                let of_each = builders.chunk_by(|a, b| a.compiler.name() == b.compiler.name());
                of_each.map(|it| build_everywhere(it, &units)).collect::<Result<Vec<_>>>()?.concat()
            }
            false => builders.iter().map(|it| it.build_ir(&units)).collect::<Result<_>>()?,
        };
        let changed = self.settings.compares.then(|| Sides::of(&built).changed_kernels());

        let examine = |(at, (index, generated)): (usize, (u64, &GeneratedKernel))| {
            Cancellation::check()?;
            if changed.as_ref().is_some_and(|it| !it[at]) {
                return Ok(Examined { index, ..Examined::default() });
            }
            let mut checker = TreeChecker::new(&generated.kernel, &generated.inputs);
            let verdict = |(builder, all): (_, &Vec<_>)| {
                hear(steering, &mut checker, generated, builder, &all[at])
            };
            let verdicts = Vec::from_iter(builders.iter().zip(&built).map(verdict));
            let origin = Some(Origin { seed: self.seed, index });
            let sightings = self.sightings(origin, generated, (builders, &verdicts), &mut checker);
            Ok(Examined {
                index,
                verdicts,
                executed: Executed::by(&checker),
                sightings,
                panic: None,
            })
        };
        indices.zip(&generated).enumerate().map(examine).collect()
    }
}

impl Examined {
    fn lost(index: u64, builders: usize, panic: Panic) -> Self {
        let reason = format!("wavesmith panicked at {}", panic.location);
        let unchecked = vec![Unchecked::new(Oracle::VARIANTS, reason)];
        let verdicts = vec![Verdict { symptoms: Vec::new(), unchecked }; builders];
        Self { index, verdicts, panic: Some(panic), ..Self::default() }
    }
}

/// The verdict of the oracles that `steering` hears.
pub(crate) fn hear(
    steering: &Steering,
    checker: &mut TreeChecker,
    generated: &GeneratedKernel,
    builder: &Builder,
    artifacts: &Artifacts,
) -> Verdict {
    let target = builder.target();
    let mut verdict = if steering.needs_execution() {
        checker.check(target, artifacts)
    } else {
        // The reference still runs, to say which features the kernel executes.
        checker.trials(target);
        TreeChecker::new(&generated.kernel, &[]).check(target, artifacts)
    };
    verdict.filter_by_oracle(|it| steering.uses_oracle(it));
    verdict
}

/// The artifacts of each unit, for each builder. A kernel that fails to compile with one builder is likely
/// to at the next, so from then on it has a file of its own, and costs the others no second try.
fn build_everywhere(builders: &[Builder], units: &[Unit]) -> Result<Vec<Vec<Artifacts>>> {
    let (mut has_failed, mut cache) = (vec![false; units.len()], BuildCache::default());
    let build = |builder: &Builder| {
        let sound = units.iter().zip(&has_failed).filter(|(_, failed)| !**failed);
        let mut together = builder
            .build_batch_with(&mut cache, &sound.map(|(unit, _)| unit.clone()).collect::<Vec<_>>())?
            .into_iter();
        let mut built = Vec::new();
        for (unit, failed) in units.iter().zip(&mut has_failed) {
            match failed {
                true => {
                    built.extend(builder.build_batch_with(&mut cache, std::slice::from_ref(unit))?)
                }
                false => built.extend(together.next()),
            }
            *failed |= built.last().is_some_and(|it| it.build.failure().is_some());
        }
        Ok(built)
    };
    builders.iter().map(build).collect()
}

#[cfg(test)]
mod tests {
    use wavesmith_toolchain::{Arch, FpAtomics, Host, Silent, Store};

    use super::super::Settings;
    use super::*;
    use crate::corpus::Corpus;
    use wavesmith_report::summary::Summary;
    use wavesmith_runner::{Axes, Matrix};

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
        let campaign = Campaign::new(&settings, 1, Corpus::default()).unwrap();
        // The reference evaluator takes it for granted that an input fits its kernel.
        let draw = |index| {
            let mut generated = campaign.schedule.draw(1, index);
            generated.inputs.iter_mut().filter(|_| index == 2).for_each(|it| it.arrays.clear());
            generated
        };

        let mut summary = campaign.empty_summary();
        let checked = campaign.check_drawn(0..4, &draw).unwrap();
        crate::counting::count(&mut summary, &checked);
        assert_eq!((summary.kernels, summary.checked, summary.inconclusive), (4, 4, 1));
        assert_eq!(summary.inconclusive_reasons[0].first_kernel, 2);

        let panic = checked.kernels[2].panic.clone().unwrap();
        campaign.record(panic, Some(2), &mut summary.own_bugs).unwrap();
        let saved = std::fs::read_to_string(&summary.own_bugs[0].path).unwrap();
        assert!(saved.contains(".rs:") && saved.contains("void k("), "{saved}");
    }
}
