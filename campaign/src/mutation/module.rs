//! Checks mutants that share a module, so that they also share the start-ups of the compiler.

use anyhow::Result;
use wavesmith_mutator::{Mutant, module};
use wavesmith_oracle::{Symptom, Verdict};
use wavesmith_runner::source::{Source, SourceRunner, Unsuitable};
use wavesmith_runner::{Builder, Program, Steering};
use wavesmith_toolchain::{Cancellation, Lang, Start};

/// A mutant, and the name of the file that its seed is in.
pub(super) struct Candidate<'a> {
    pub mutant: Mutant,
    pub file: &'a str,
}

/// What one builder has made of one mutant.
pub(super) enum Tested {
    /// It has no reference result, or the builder need not accept it, for this reason.
    Discarded(String),
    /// The program for each symptom of the verdict.
    Checked(Verdict, Vec<(Symptom, Program)>),
}

/// How the mutants of a batch are built and checked.
#[derive(Clone, Copy)]
pub(super) struct ModuleChecker<'a> {
    pub builder: &'a Builder,
    pub start: Start,
    pub steering: &'a Steering,
}

impl ModuleChecker<'_> {
    /// The result for each of `candidates`.
    pub fn check(self, candidates: &[&Candidate]) -> Result<Vec<Tested>> {
        let mut results = Vec::new();
        let text = module(candidates.iter().map(|it| &it.mutant));
        for candidate in candidates {
            Cancellation::check()?;
            let source = self.source(candidate, text.clone());
            let runner = match SourceRunner::new(&source, self.builder)? {
                Ok(runner) => runner,
                Err(Unsuitable::Refused { .. }) if candidates.len() > 1 => {
                    let (first, second) = candidates.split_at(candidates.len() / 2);
                    return Ok(self.check(first)?.into_iter().chain(self.check(second)?).collect());
                }
                Err(it) => {
                    results.push(Tested::Discarded(it.to_string()));
                    continue;
                }
            };
            results.push(self.check_one(&runner)?);
        }
        Ok(results)
    }

    fn source(self, Candidate { mutant, file }: &Candidate, text: String) -> Source {
        let (file, kernel) = ((*file).into(), Some(mutant.symbol.clone()));
        Source { file, lang: Lang::Hip, start: self.start, text, kernel, launch: None }
    }

    fn check_one(self, runner: &SourceRunner) -> Result<Tested> {
        let (artifacts, mut verdict) = runner.run(self.start)?;
        // A check that was made of neither output was prevented by the mutant itself.
        if let Some(unchecked) = verdict.inconclusive().find(|it| it.stage.is_none()) {
            return Ok(Tested::Discarded(unchecked.reason.clone()));
        }
        verdict.filter_by_oracle(|it| self.steering.uses_oracle(it));
        let mut programs = Vec::new();
        for symptom in &verdict.symptoms {
            let alone = runner.standalone(self.start, &artifacts, symptom)?;
            programs.extend(alone.map(|it| (symptom.clone(), Program::Source(it))));
        }
        Ok(Tested::Checked(verdict, programs))
    }
}
