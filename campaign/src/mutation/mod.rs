//! The batches of `run --mutate`, whose kernels are mutants of functions in files of IR.
//!
//! Each batch draws a few functions as its seeds, and first checks them as they are. A seed is mutated
//! only for the builders that pass it. The mutants of any other would mostly be discarded, or would
//! show the same failure again and again.

mod files;
mod module;

use std::ops::Range;

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;
use wavesmith_mutator::{Mutation, Seed};
use wavesmith_oracle::{Symptom, UncheckedCause, Verdict};
use wavesmith_runner::{Builder, Program, Stream, nothing_checked};
use wavesmith_toolchain::{OptLevel, Start};
use wavesmith_triage::Origin;

use self::module::{Candidate, ModuleChecker, Tested};
use crate::Campaign;
use crate::panic::{Panic, catch_panic};
use crate::pipeline::{CheckedKernel, Occurrence};

pub(crate) use files::Files;

/// A batch draws this many files, and this many functions of each.
const FILES: usize = 4;
const SEEDS_PER_FILE: usize = 2;
/// How often it draws, as long as it has no seed that passes.
const DRAWS: usize = 4;
/// One batch in this many goes through the optimiser, which undoes many of the mutations.
const OPTIMISED: u32 = 4;

const UNSUITED: &str = "its seed passes only in other configurations";

/// What is counted of a mutant, apart from its verdicts.
pub(crate) struct MutantRecord {
    pub mutations: Vec<Mutation>,
    /// For each builder that has given no verdict, the reason.
    pub discarded: Vec<Option<String>>,
}

impl MutantRecord {
    /// Why no builder has given a verdict, if none has.
    pub(crate) fn reason(&self) -> Option<&str> {
        let reasons: Option<Vec<_>> = self.discarded.iter().map(Option::as_deref).collect();
        reasons?.into_iter().min_by_key(|it| *it == UNSUITED)
    }
}

/// What the seeds of a batch have shown before they were mutated.
#[derive(Default)]
pub(crate) struct SeedResults {
    /// How many have passed with some builder.
    pub used: u64,
    /// The reason for each of the others.
    pub skipped: Vec<String>,
    pub occurrences: Vec<Occurrence>,
    pub panics: Vec<Panic>,
}

struct PassingSeed<'a> {
    seed: Seed,
    file: &'a str,
    /// Whether it passes with each builder.
    passes: Vec<bool>,
}

/// The seeds and builders of one batch.
pub(crate) struct MutantBatch<'a> {
    campaign: &'a Campaign<'a>,
    files: &'a Files,
    pub builders: Vec<Builder>,
    start: Start,
    seeds: Vec<PassingSeed<'a>>,
}

impl<'a> MutantBatch<'a> {
    /// Draws and checks the seeds of `batch`.
    pub(crate) fn new(
        campaign: &'a Campaign<'a>,
        files: &'a Files,
        batch: u64,
    ) -> Result<(Self, SeedResults)> {
        let mut rng = Stream::Mutation(batch).of(campaign.seed);
        let mut builders = campaign.schedule.builders_of(campaign.seed, batch);
        builders.iter_mut().for_each(|it| it.compiler = it.compiler.remembering());
        let optimises = rng.random_ratio(1, OPTIMISED) && builders[0].config.opt != OptLevel::O0;
        let start = if optimises { Start::Optimiser } else { Start::BackEnd };
        let mut this = Self { campaign, files, builders, start, seeds: Vec::new() };
        let mut results = SeedResults::default();
        for _ in 0..DRAWS {
            let drawn = this.draw_seeds(&mut rng, &mut results.skipped)?;
            let count = drawn.len();
            match catch_panic(|| this.keep_passing(drawn, &mut results)) {
                Ok(kept) => this.seeds = kept?,
                Err(panic) => {
                    results.skipped.extend(vec![panic.reason(); count]);
                    results.panics.push(panic);
                }
            }
            if !this.seeds.is_empty() {
                break;
            }
        }
        results.used = this.seeds.len() as u64;
        Ok((this, results))
    }

    fn draw_seeds(
        &self,
        rng: &mut impl Rng,
        skipped: &mut Vec<String>,
    ) -> Result<Vec<(Seed, &'a str)>> {
        let (mut drawn, mut seeds) = (Vec::new(), Vec::new());
        for _ in 0..FILES {
            let file = self.files.draw(rng);
            let parsed = match self.files.seeds_of(file)? {
                Ok(parsed) => parsed,
                Err(reason) => {
                    skipped.push(reason.clone());
                    continue;
                }
            };
            let (path, functions) = (file.source.file.as_str(), parsed.functions());
            for &name in (0..SEEDS_PER_FILE).filter_map(|_| functions.choose(rng)) {
                if !drawn.contains(&(path, name)) {
                    drawn.push((path, name));
                    match parsed.seed(name) {
                        Ok(seed) => seeds.push((seed, path)),
                        Err(unusable) => skipped.push(unusable.to_string()),
                    }
                }
            }
        }
        Ok(seeds)
    }

    fn keep_passing(
        &self,
        seeds: Vec<(Seed, &'a str)>,
        results: &mut SeedResults,
    ) -> Result<Vec<PassingSeed<'a>>> {
        let unmutated = |(number, (seed, file)): (u64, &(Seed, &'a str))| Candidate {
            mutant: seed.unmutated(number),
            file,
        };
        let candidates = Vec::from_iter((0..).zip(&seeds).map(unmutated));
        let mut passing = Vec::new();
        for ((seed, file), tested) in seeds.into_iter().zip(self.test(&candidates, |_, _| true)?) {
            // A seed is none of the campaign's kernels, so its failure is triaged only if it is among the first.
            let CheckedKernel { verdicts, occurrences, .. } = self.judge(None, Vec::new(), tested);
            let is_usable = |it: &Verdict| {
                it.symptoms.is_empty()
                    && it.inconclusive().all(|it| it.cause == UncheckedCause::NotEmulated)
            };
            let passes = Vec::from_iter(verdicts.iter().map(is_usable));
            if passes.contains(&true) {
                passing.push(PassingSeed { seed, file, passes });
            } else {
                let unchecked =
                    verdicts[0].inconclusive().next().filter(|_| occurrences.is_empty());
                results
                    .skipped
                    .push(unchecked.map_or("it fails unmutated", |it| &it.reason).into());
            }
            results.occurrences.extend(occurrences);
        }
        Ok(passing)
    }

    /// The mutant at `index` of the campaign, and its seed. There is none if the batch has no seed.
    fn mutant(&self, index: u64) -> Option<(Candidate<'a>, &PassingSeed<'a>)> {
        let mut rng = Stream::Kernel(index).of(self.campaign.seed);
        let parent = self.seeds.choose(&mut rng)?;
        let donors = Vec::from_iter(self.seeds.iter().map(|it| &it.seed));
        let mutant = parent.seed.mutant(index, &donors, self.files.release(), rng);
        Some((Candidate { mutant, file: parent.file }, parent))
    }

    /// The text of the mutant at `index`.
    pub(crate) fn source_of(&self, index: u64) -> Option<String> {
        Some(wavesmith_mutator::module([&self.mutant(index)?.0.mutant]))
    }

    /// Makes and checks the mutants at `indices`.
    pub(crate) fn check(&self, indices: Range<u64>) -> Result<Vec<CheckedKernel>> {
        let (candidates, parents): (Vec<_>, Vec<_>) =
            indices.clone().filter_map(|it| self.mutant(it)).unzip();
        let tested = self.test(&candidates, |at, builder| parents[at].passes[builder])?;
        let mut results = candidates.into_iter().map(|it| it.mutant.mutations).zip(tested);
        let unseeded = || {
            let discarded = |_| Tested::Discarded("none of the seeds of its batch passes".into());
            (Vec::new(), self.builders.iter().map(discarded).collect())
        };
        let each = indices.map(|index| {
            let (mutations, tested) = results.next().unwrap_or_else(unseeded);
            self.judge(Some(Origin { seed: self.campaign.seed, index }), mutations, tested)
        });
        Ok(each.collect())
    }

    /// The result of each candidate with each builder. `suits` is given the positions of both.
    fn test(
        &self,
        candidates: &[Candidate],
        suits: impl Fn(usize, usize) -> bool,
    ) -> Result<Vec<Vec<Tested>>> {
        let mut results = Vec::from_iter(candidates.iter().map(|_| Vec::new()));
        for (position, builder) in self.builders.iter().enumerate() {
            let checker = ModuleChecker {
                builder,
                start: self.start,
                steering: self.campaign.tester.steering,
            };
            let suited = (0..candidates.len()).filter(|&at| suits(at, position));
            let mut tested =
                checker.check(&Vec::from_iter(suited.map(|at| &candidates[at])))?.into_iter();
            for (at, result) in results.iter_mut().enumerate() {
                let own = suits(at, position).then(|| tested.next()).flatten();
                let unsuited = || Tested::Discarded(UNSUITED.into());
                result.push(own.unwrap_or_else(unsuited));
            }
        }
        Ok(results)
    }

    /// Brings together what each builder has made of one mutant.
    fn judge(
        &self,
        origin: Option<Origin>,
        mutations: Vec<Mutation>,
        tested: Vec<Tested>,
    ) -> CheckedKernel {
        let (mut verdicts, mut discarded, mut programs) = (Vec::new(), Vec::new(), Vec::new());
        for result in tested {
            let (verdict, reason, failing) = match result {
                Tested::Discarded(reason) => {
                    (nothing_checked(reason.clone()), Some(reason), Vec::new())
                }
                Tested::Checked(verdict, failing) => (verdict, None, failing),
            };
            verdicts.push(verdict);
            discarded.push(reason);
            programs.push(failing);
        }
        let program = |symptom: &Symptom, builder: usize| -> Option<Program> {
            programs[builder].iter().find(|(it, _)| it == symptom).map(|(_, it)| it.clone())
        };
        let occurrences =
            self.campaign.tester.occurrences(origin, &self.builders, &verdicts, program);
        let mutant = Some(MutantRecord { mutations, discarded });
        CheckedKernel { verdicts, occurrences, mutant, ..CheckedKernel::default() }
    }
}
