//! Turns a failing program into a finding: confirms it alone, reduces it, finds the cause, and matches
//! it against the known bugs.

mod blame;
mod cause;
mod earlier;
mod experiment;
mod failing;
mod finding;
mod functions;
mod history;
mod key;
pub mod known;
mod label;
mod needed_flags;
mod operations;
mod reduce;
mod releases;
mod replay;
#[cfg(test)]
mod tests;
pub mod title;

use anyhow::Result;
use wavesmith_oracle::{Oracle, Stage};
use wavesmith_runner::{Builder, has_costly_header};
use wavesmith_toolchain::{Compiler, Config, OptLevel, Step};

use self::known::KnownList;
use self::needed_flags::{drop_needless, with_needs};
use self::reduce::{Effort, Reduced, reduce};

pub use blame::{Blame, blame};
pub use cause::{Cause, Code, Component, Explanation, Marked, Reasons, Statement};
pub use failing::Failing;
pub use finding::{CompilerRecord, Finding, Flaky, MatrixEntry, Origin, ReleaseOutcome};
pub use history::{History, HistoryKind};
pub use key::Key;
pub use operations::operation;
pub use reduce::reduce_ir;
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
        match reduces {
            true => failing.reduce_with(Effort::Full, base)?.into_finding(),
            false if failing.is_cheap_to_diagnose() => failing.diagnose(false).map(with_needs),
            false => Ok(with_needs(failing.into_finding())),
        }
    }

    /// The finding for it with its cause and only the settings that it needs, but not reduced.
    pub fn diagnose_unreduced(self) -> Result<Finding> {
        drop_needless(self)?.diagnose(false).map(with_needs)
    }

    /// The reduced finding with its label. Most failures are known bugs, so a costly reduction is
    /// finished only if a brief one does not show that.
    pub fn triage_against(self, known: &KnownList) -> Result<Finding> {
        let labelled = |reduced: Reduced| {
            let builder = reduced.failing.builder.clone();
            let mut finding = reduced.into_finding()?;
            known.apply(&mut finding, &builder)?;
            anyhow::Ok(finding)
        };
        let brief = drop_needless(self)?.reduce_with(Effort::Brief, None)?;
        let unfinished = brief.is_cut_short.then(|| brief.failing.clone());
        match (labelled(brief)?, unfinished) {
            (finding, Some(it)) if finding.is_new() => {
                labelled(it.reduce_with(Effort::Full, None)?)
            }
            (finding, _) => Ok(finding),
        }
    }

    /// The reduced finding for a SYCL kernel that has only been seen to fail in a batch. It is confirmed
    /// alone only at the end, because a plain compile costs as much as a round of reduction. There is
    /// none if that fails.
    pub fn triage_unconfirmed(self) -> Result<Option<Finding>> {
        let reduced = self.reduce_with(Effort::Full, None)?;
        let alone = reduced.failing.with(&reduced.failing.builder)?;
        alone.map(|_| reduced.into_finding()).transpose()
    }

    /// Reduces it and blames a pass.
    pub fn reduce_and_blame(self, base: Option<&Compiler>) -> Result<(Self, Blame)> {
        self.reduce_with(Effort::Full, base).map(|it| (it.failing, it.blame))
    }

    /// Where the optimiser has only disguised an earlier fault, as by folding an ill-typed instruction
    /// to a wrong constant, the result shows that one.
    fn reduce_with(self, effort: Effort, base: Option<&Compiler>) -> Result<Reduced> {
        let reduced = reduce(self, base, effort)?;
        let Self { builder, program, symptom } = &reduced.failing;
        let is_optimised = builder.config.opt != OptLevel::O0;
        if reduced.blame.step == Step::FrontEnd && is_optimised && symptom.oracle == Oracle::Value {
            let builder =
                builder.with_config(Config { opt: OptLevel::O0, ..builder.config.clone() });
            let symptoms = program.run(&builder.for_drafts())?.symptoms;
            if let Some(symptom) =
                symptoms.into_iter().find(|it| it.stage == Stage::Ir && it.blocks_checks())
                && let Some(earlier) = Self::confirm(&builder, program, &symptom)?
            {
                return reduce(earlier, None, effort);
            }
        }
        Ok(Reduced { blame: blame::with_complaint(&reduced.failing, reduced.blame)?, ..reduced })
    }

    /// Whether a few quick compiles will find the cause even though the program is not reduced.
    pub fn is_cheap_to_diagnose(&self) -> bool {
        let Self { builder, symptom, .. } = self;
        !symptom.subject.is_unknown()
            && !symptom.is_resource_limit()
            && !has_costly_header(builder.config.lang)
    }

    /// The finding for it as it stands, with its cause. `is_reduced` says whether it is reduced already.
    pub fn diagnose(self, is_reduced: bool) -> Result<Finding> {
        let failing = self.remembering();
        let blame = blame::with_complaint(&failing, blame(&failing)?)?;
        failing.with_cause(blame, is_reduced)
    }

    fn with_cause(self, blame: Blame, reduced: bool) -> Result<Finding> {
        let cause = Cause::of(&self, &blame)?;
        let key = Key::of_cause(&self, &blame, &cause);
        let (id, blame) =
            (key.id(), (reduced || self.symptom.subject.is_unknown()).then_some(blame));
        Ok(titled(Finding { id, key, blame, cause, reduced, ..self.into_finding() }))
    }

    /// The finding for it as it stands, counted once and not yet labelled. Nothing is compiled.
    pub fn into_finding(self) -> Finding {
        let Self { builder, program, symptom } = self;
        let key = Key::of_finding(&symptom, &builder.config);
        titled(Finding {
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
            reduced: false,
            blame: None,
            cause: Cause::default(),
            matrix: Vec::new(),
            releases: Vec::new(),
            program,
        })
    }
}

impl Reduced {
    fn into_finding(self) -> Result<Finding> {
        self.failing.with_cause(self.blame, true).map(with_needs)
    }
}

impl Finding {
    /// The same reproducer as it fails with `builder`, with the cause that it has there and no label.
    /// There is none if it does not fail there alone, or not in the same way.
    pub fn rediagnose(&self, builder: &Builder) -> Result<Option<Self>> {
        let needs_batch = self.symptom.evidence.batch.is_some();
        // Each further build of a hang would take the whole limit.
        if self.flaky.is_some() || needs_batch || self.symptom.is_resource_limit() {
            return Ok(None);
        }
        let verdict = self.program.run(builder)?;
        let alike = || verdict.symptoms.iter().find(|it| it.may_share_cause(&self.symptom));
        let Some(symptom) = verdict.find_same_kind(&self.symptom).or_else(alike).cloned() else {
            return Ok(None);
        };
        let failing = Failing { builder: builder.clone(), program: self.program.clone(), symptom };
        let finding = with_needs(failing.diagnose(self.reduced)?);
        Ok(Some(Self { count: self.count, origin: self.origin, ..finding }))
    }
}

fn titled(finding: Finding) -> Finding {
    Finding { title: title::of(&finding), ..finding }
}
