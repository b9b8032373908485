//! Turns a failing program into a finding: confirms it alone, reduces it, blames a pass, and matches
//! it against the known bugs.

mod blame;
mod cause;
mod failing;
mod finding;
mod history;
mod key;
pub mod known;
mod label;
mod needed_flags;
mod reduce;
mod releases;
mod replay;
#[cfg(test)]
mod tests;
pub mod title;

use anyhow::Result;
use wavesmith_oracle::{Oracle, Stage};
use wavesmith_toolchain::{Compiler, Config, OptLevel, Step};

use self::needed_flags::{drop_needless, state_needs};
use self::reduce::reduce;

pub use blame::{Blame, blame};
pub use cause::{Cause, Code, Component, Explanation, Marked, Reasons, Statement};
pub use failing::Failing;
pub use finding::{CompilerRecord, Finding, Flaky, MatrixEntry, Origin, ReleaseOutcome};
pub use history::{History, HistoryKind};
pub use key::Key;
pub use releases::survey_releases;
pub use replay::{Replay, flakiness, survey};

impl Failing {
    /// The finding for a program that fails alone, with only the settings that it needs, and reduced
    /// if that is asked for. If a `base` compiler passes the program, it also passes the result.
    pub fn triage(self, reduces: bool, base: Option<&Compiler>) -> Result<Finding> {
        let plain = drop_needless(self.clone())?;
        let (failing, base) = match base {
            Some(base) if plain.passes_on(base)? => (plain, Some(base)),
            Some(base) if self.passes_on(base)? => (self, Some(base)),
            _ => (plain, None),
        };
        let (failing, blame) = match reduces {
            true => failing.reduce_and_blame(base).map(|(it, blame)| (it, Some(blame)))?,
            false => (failing, None),
        };
        let mut finding = failing.into_finding(blame);
        state_needs(&mut finding);
        Ok(finding)
    }

    /// Reduces it and blames a pass. Where the optimiser has only disguised an earlier fault, as by
    /// folding an ill-typed instruction to a wrong constant, the result shows that one.
    pub fn reduce_and_blame(self, base: Option<&Compiler>) -> Result<(Self, Blame)> {
        let (reduced, blame) = reduce(self, base)?;
        let is_optimised = reduced.builder.config.opt != OptLevel::O0;
        if blame.step == Step::FrontEnd && is_optimised && reduced.symptom.oracle == Oracle::Value {
            let config = Config { opt: OptLevel::O0, ..reduced.builder.config.clone() };
            let builder = reduced.builder.with_config(config);
            let symptoms = reduced.program.run(&builder)?.symptoms;
            if let Some(symptom) =
                symptoms.into_iter().find(|it| it.stage == Stage::Ir && it.blocks_checks())
            {
                return reduce(Self { builder, program: reduced.program, symptom }, None);
            }
        }
        let complaint = blame::complaint(&reduced)?;
        Ok((reduced, Blame { complaint, ..blame }))
    }

    /// The finding for it as it is, counted once and not yet labelled. `blame` is that of a reduced
    /// program.
    pub fn into_finding(self, blame: Option<Blame>) -> Finding {
        let Self { builder, program, symptom } = self;
        let key = Key::new(&symptom, &builder.config, blame.as_ref().map(|it| (&program, it)));
        let finding = Finding {
            id: key.id(),
            title: String::new(),
            key,
            known: None,
            resembles: Vec::new(),
            history: None,
            count: 1,
            origin: None,
            compiler: CompilerRecord::of(&builder.compiler),
            config: builder.config,
            policy: (!builder.policy.is_built_in()).then(|| (*builder.policy).clone()),
            symptom,
            flaky: None,
            reduced: blame.is_some(),
            blame,
            cause: Cause::default(),
            matrix: Vec::new(),
            releases: Vec::new(),
            program,
        };
        Finding { title: title::of(&finding), ..finding }
    }
}
