//! Builds kernels that share a file, and runs the oracles on each.

use anyhow::Result;
use wavesmith_generator::Kernel;
use wavesmith_oracle::{Artifacts, TreeChecker, Verdict};
use wavesmith_report::summary::Executed;
use wavesmith_runner::{Builder, GeneratedKernel, Program, units};
use wavesmith_toolchain::{BuildCache, Cancellation, Unit};
use wavesmith_triage::Origin;

use super::{Occurrence, Tester};
use crate::comparison::changed_kernels;
use crate::mutation::MutantRecord;
use crate::sweep::SweptRecord;

/// The result of checking one kernel.
#[derive(Default)]
pub(crate) struct CheckedKernel {
    /// One for each builder, or none if both compilers of a comparison gave the same output.
    pub verdicts: Vec<Verdict>,
    pub executed: Executed,
    pub occurrences: Vec<Occurrence>,
    pub mutant: Option<MutantRecord>,
    pub swept: Option<SweptRecord>,
    /// The kernel, if it may join a corpus.
    pub tree: Option<Kernel>,
}

impl CheckedKernel {
    /// The mutants of a failing kernel would mostly show the same bug again.
    pub fn is_worth_mutating(&self) -> bool {
        self.verdicts.iter().all(Verdict::is_pass)
    }

    /// The verdicts on each kernel that was built for it, which may be one for each of its cells.
    pub fn builds(&self) -> &[Vec<Verdict>] {
        let alone = self.swept.as_ref().map(|it| &it.alone[..]).filter(|it| !it.is_empty());
        alone.unwrap_or(std::slice::from_ref(&self.verdicts))
    }
}

impl Tester<'_> {
    /// Builds `kernels` in one file with each of `builders`, and checks them. `first` is the origin
    /// of the first kernel, if they are consecutive kernels of a campaign.
    pub(crate) fn check(
        &self,
        first: Option<Origin>,
        kernels: &[GeneratedKernel],
        builders: &[Builder],
    ) -> Result<Vec<CheckedKernel>> {
        let units = units(first.map_or(0, |it| it.index), kernels.iter().map(|it| &it.kernel));
        let built = if self.steering.needs_back_end() {
            // Compilers share no cache, so that two identical ones are given identical files.
            let by_compiler = builders.chunk_by(|a, b| a.compiler.name() == b.compiler.name());
            by_compiler.map(|it| build_all(it, &units)).collect::<Result<Vec<_>>>()?.concat()
        } else {
            builders.iter().map(|it| it.build_ir(&units)).collect::<Result<_>>()?
        };
        self.check_built(first, kernels, builders, &built)
    }

    /// Checks kernels that are already built. `built` is indexed by builder and then by kernel.
    pub(crate) fn check_built(
        &self,
        first: Option<Origin>,
        kernels: &[GeneratedKernel],
        builders: &[Builder],
        built: &[Vec<Artifacts>],
    ) -> Result<Vec<CheckedKernel>> {
        let changed = self.compares.then(|| changed_kernels(built));
        let check = |(at, generated): (usize, &GeneratedKernel)| {
            Cancellation::check()?;
            if changed.as_ref().is_some_and(|it| !it[at]) {
                return Ok(CheckedKernel::default());
            }
            let mut checker = TreeChecker::new(&generated.kernel, &generated.inputs);
            let verdict = |(builder, all): (_, &Vec<_>)| {
                self.verdict(&mut checker, generated, builder, &all[at])
            };
            let verdicts = Vec::from_iter(builders.iter().zip(built).map(verdict));
            let origin = first.map(|it| Origin { index: it.index + at as u64, ..it });
            let program = |symptom: &_, at: usize| {
                Some(Program::Generated(generated.case_for(symptom, &builders[at], &mut checker)))
            };
            let occurrences = self.occurrences(origin, builders, &verdicts, program);
            Ok(CheckedKernel {
                verdicts,
                executed: Executed::by(&checker),
                occurrences,
                ..CheckedKernel::default()
            })
        };
        kernels.iter().enumerate().map(check).collect()
    }

    /// The verdict of the oracles that the user has enabled.
    fn verdict(
        &self,
        checker: &mut TreeChecker,
        generated: &GeneratedKernel,
        builder: &Builder,
        artifacts: &Artifacts,
    ) -> Verdict {
        let target = builder.target();
        let mut verdict = if self.steering.needs_execution() {
            checker.check(target, artifacts)
        } else {
            // The reference evaluator still runs, to tell which features the kernel executes.
            checker.trials(target);
            TreeChecker::new(&generated.kernel, &[]).check(target, artifacts)
        };
        verdict.filter_by_oracle(|it| self.steering.uses_oracle(it));
        verdict
    }
}

/// Builds `units` with each builder. A kernel that fails to compile with one builder will probably
/// fail with the next, so it then gets a file of its own, and the others need not be built twice.
fn build_all(builders: &[Builder], units: &[Unit]) -> Result<Vec<Vec<Artifacts>>> {
    let (mut has_failed, mut cache) = (vec![false; units.len()], BuildCache::default());
    let build = |builder: &Builder| {
        let working = units.iter().zip(&has_failed).filter(|(_, failed)| !**failed);
        let working = Vec::from_iter(working.map(|(unit, _)| unit.clone()));
        let mut together = builder.build_batch_with(&mut cache, &working)?.into_iter();
        let mut built = Vec::new();
        for (unit, failed) in units.iter().zip(&mut has_failed) {
            if *failed {
                built.extend(builder.build_batch_with(&mut cache, std::slice::from_ref(unit))?);
            } else {
                built.extend(together.next());
            }
            *failed |= built.last().is_some_and(|it| it.build.failure().is_some());
        }
        Ok(built)
    };
    builders.iter().map(build).collect()
}
