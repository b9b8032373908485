//! Checks mutants that share a module, so that they also share the start-ups of the compiler.

use std::path::Path;

use anyhow::{Context, Result};
use wavesmith_mutator::{Mutant, module};
use wavesmith_oracle::{Symptom, Verdict};
use wavesmith_runner::source::{Source, SourceModule, SourceRunner, Unsuitable};
use wavesmith_runner::{Builder, Program, Steering};
use wavesmith_toolchain::{Cancellation, Lang, Start};
use wavesmith_triage::Failing;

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
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        let (file, text) = (String::new(), module(candidates.iter().map(|it| &it.mutant)));
        let source =
            Source { file, lang: Lang::Hip, start: self.start, text, kernel: None, launch: None };
        let module = match (SourceModule::new(&source, self.builder)?, candidates.len()) {
            (Ok(module), _) => module,
            (Err(unsuitable), 1) => return Ok(vec![unsuitable.into()]),
            (Err(_), count) => {
                let (first, second) = candidates.split_at(count / 2);
                return Ok(self.check(first)?.into_iter().chain(self.check(second)?).collect());
            }
        };
        let symbols = Vec::from_iter(candidates.iter().map(|it| it.mutant.symbol.clone()));
        let each = module.runners(&symbols)?.zip(candidates).map(|(runner, candidate)| {
            Cancellation::check()?;
            runner.map_or_else(|it| Ok(it.into()), |it| self.check_one(&it, candidate.file))
        });
        each.collect()
    }

    fn check_one(self, runner: &SourceRunner, file: &str) -> Result<Tested> {
        let (artifacts, mut verdict) = runner.run(self.start)?;
        // A check that was made of neither output was prevented by the mutant itself.
        if let Some(unchecked) = verdict.inconclusive().find(|it| it.stage.is_none()) {
            return Ok(Tested::Discarded(unchecked.reason.clone()));
        }
        verdict.filter_by_oracle(|it| self.steering.uses_oracle(it));
        let mut programs = Vec::new();
        for symptom in &verdict.symptoms {
            let file = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
            let forms = runner.reproducers(self.start, &artifacts, symptom)?.into_iter();
            let mut forms =
                forms.map(|it| Program::Source(Source { file: file.clone().into(), ..it }));
            let mut program = forms.next().context("IR always has a reproducer")?;
            // It may fail only beside the other mutants.
            if let Some(whole) = forms.next()
                && Failing::confirm(self.builder, &program, symptom)?.is_none()
            {
                program = whole;
            }
            programs.push((symptom.clone(), program));
        }
        Ok(Tested::Checked(verdict, programs))
    }
}

/// A campaign counts the reasons, so they leave out the messages that name a mutant or its values.
impl From<Unsuitable> for Tested {
    fn from(unsuitable: Unsuitable) -> Self {
        Self::Discarded(match unsuitable {
            Unsuitable::Refused { .. } => "LLVM's parser or verifier refuses it".into(),
            Unsuitable::Uncallable(_) => "no kernel can call it".into(),
            Unsuitable::Invalid(_) => "no launch fits it".into(),
            other => other.to_string(),
        })
    }
}
