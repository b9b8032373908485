//! What a check can conclude: a pass, a symptom, or a gap with its reason. A gap is never a pass.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use wavesmith_toolchain::FailureKind;

use crate::{Unchecked, UncheckedCause};

/// A family of checks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Oracle {
    /// A crash, a hang, a refusal of a valid kernel, or invalid output.
    Crash,
    /// A wrong signature or attribute on an intrinsic.
    Contract,
    /// A result that the source does not allow, a fault, or an endless loop.
    Value,
    /// An atomic or fence that is weaker than its source.
    Ordering,
    /// An unsafe floating-point atomic without permission.
    FpAtomics,
    /// A rule that the hardware sets and does not enforce.
    Machine,
}

/// Which of the compiler's outputs is the first to be wrong.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// The optimised IR, so the front end or the optimiser is at fault.
    Ir,
    /// The machine code, so the back end is.
    Isa,
}

/// How settled it is that a symptom is a bug.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    /// The rules are settled.
    Wrong,
    /// They are not.
    Disputed,
}

/// Something that a compiler must do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// A short name in kebab case, which stays the same between releases.
    pub name: String,
    /// What it demands, in a sentence.
    pub statement: String,
    /// Where that is laid down.
    pub source: String,
}

impl Rule {
    pub(crate) fn new(name: &str, statement: &str, source: &str) -> Self {
        Self { name: name.into(), statement: statement.into(), source: source.into() }
    }
}

/// One broken rule, for one kernel in one configuration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symptom {
    /// The oracle that saw it.
    pub oracle: Oracle,
    /// The output at fault.
    pub stage: Stage,
    /// Whether it is surely a bug.
    pub class: Class,
    /// What was broken.
    pub rule: Rule,
    /// What tells this cause from others that break the rule, such as a crash's message. It names
    /// nothing particular to the kernel, and is empty if only reduction can tell.
    pub subject: String,
    /// What happened here, as a phrase for people.
    pub detail: String,
    /// What a report shows.
    pub evidence: Evidence,
}

impl Symptom {
    /// A `wrong` symptom with no subject or evidence yet.
    pub(crate) fn new(oracle: Oracle, stage: Stage, rule: Rule, detail: impl Into<String>) -> Self {
        let (subject, detail, evidence) = (String::new(), detail.into(), Evidence::default());
        Self { oracle, stage, class: Class::Wrong, rule, subject, detail, evidence }
    }

    pub(crate) fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub(crate) fn at(mut self, marks: impl IntoIterator<Item = Mark>) -> Self {
        self.evidence.marks.extend(marks);
        self
    }

    /// Takes a `wrong` outcome as its consequence.
    pub(crate) fn causing(mut self, wrong: Option<Self>) -> Self {
        if let Some(wrong) = wrong {
            self.evidence.differences.clone_from(&wrong.evidence.differences);
            self.evidence.difference_count = wrong.evidence.difference_count;
            self.evidence.related.push(wrong);
        }
        self
    }

    /// Whether `other` is the same kind of failure, which is what reduction must preserve.
    pub fn is_like(&self, other: &Self) -> bool {
        let kind = |it: &Self| (it.oracle, it.stage, it.class);
        kind(self) == kind(other)
            && self.rule.name == other.rule.name
            && self.subject == other.subject
    }

    /// Whether the same bug may be behind `other`. One bad instruction shows as a wrong value, a
    /// fault or an endless loop as the code around it changes, so without a subject only the stage
    /// tells.
    pub fn may_share_cause(&self, other: &Self) -> bool {
        let vague = |it: &Self| it.subject.is_empty() && it.class == Class::Wrong;
        self.is_like(other) || vague(self) && vague(other) && self.stage == other.stage
    }

    /// Whether the compiler ran out of time or memory.
    pub fn is_limit(&self) -> bool {
        [FailureKind::Timeout, FailureKind::OutOfMemory]
            .iter()
            .any(|it| it.to_string() == self.rule.name)
    }

    /// Whether it takes the compiler's second step to see it.
    pub fn needs_back_end(&self) -> bool {
        self.stage == Stage::Isa || self.oracle == Oracle::Crash
    }

    /// Whether it left nothing that other checks could judge.
    pub fn blocks_checks(&self) -> bool {
        self.oracle == Oracle::Crash || crate::contract::spoils_ir(self)
    }
}

/// The particulars of a symptom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The number of the trial on which it showed, if it needs execution.
    pub trial: Option<usize>,
    /// The first few results that are wrong.
    pub differences: Vec<Difference>,
    /// How many are wrong in all.
    pub difference_count: usize,
    /// Whether the first is a float zero of the wrong sign.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flips_zero: bool,
    /// Whether it showed in machine code whose IR could not be judged, and so may be wrong too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ir_unchecked: bool,
    /// The site in the reference, for a kernel tree a statement, that it concerns.
    pub source_site: Option<u32>,
    /// Where to look in the output at fault.
    pub marks: Vec<Mark>,
    /// The policy, and the entry of it, by which the kernel was judged.
    pub policy: Option<String>,
    /// What the compiler printed.
    pub stderr: Option<String>,
    /// The source of a batch, if no kernel fails alone.
    pub batch: Option<String>,
    /// What else the same cause breaks, and what the emulator saw that may explain a wrong result.
    pub related: Vec<Symptom>,
}

/// A line of IR or machine code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// An instruction, as the stage's executor numbers them.
    Site(u32),
    /// The header of an IR function.
    Function(String),
    /// A line of the IR, from 1.
    Line(usize),
}

/// One wrong result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    /// The element, as the source names it.
    pub element: String,
    /// The thread that the reference has write it last.
    pub writer: Option<String>,
    /// What it should hold.
    pub expected: String,
    /// What it holds.
    pub actual: String,
}

/// The outcome for one kernel in one configuration. It is a pass if both lists are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// What is wrong, each kind once.
    pub symptoms: Vec<Symptom>,
    /// Every check that was not made, even if a symptom is the reason. Each is listed once.
    pub unchecked: Vec<Unchecked>,
}

impl Verdict {
    pub(crate) fn report(&mut self, symptom: Symptom) {
        // An oracle whose symptom is listed under another has not passed.
        for related in &symptom.evidence.related {
            self.skip(Unchecked::behind(&symptom, related.stage, [related.oracle]));
        }
        if self.like(&symptom).is_none() {
            self.symptoms.push(symptom);
        }
    }

    /// Reports a symptom that leaves nothing of its stage to judge.
    pub(crate) fn report_unusable(&mut self, symptom: Symptom) {
        self.skip(Unchecked::behind(&symptom, symptom.stage, Oracle::judging(symptom.stage)));
        self.report(symptom);
    }

    pub(crate) fn skip(&mut self, gap: Unchecked) {
        if !self.unchecked.contains(&gap) {
            self.unchecked.push(gap);
        }
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.symptoms.iter().for_each(|symptom| self.report(symptom.clone()));
        other.unchecked.iter().for_each(|gap| self.skip(gap.clone()));
    }

    /// Its symptom of the same kind as `symptom`.
    pub fn like(&self, symptom: &Symptom) -> Option<&Symptom> {
        self.symptoms.iter().find(|it| it.is_like(symptom))
    }

    /// Keeps what the oracles for which `hears` holds have to say. Where another oracle's symptom
    /// left one of them nothing to judge, that is a gap and no pass.
    pub fn restrict(&mut self, hears: impl Fn(Oracle) -> bool) {
        self.symptoms.retain(|it| hears(it.oracle));
        for mut gap in std::mem::take(&mut self.unchecked) {
            gap.oracles.retain(|&it| hears(it));
            if let UncheckedCause::Symptom(oracle) = gap.cause
                && !hears(oracle)
            {
                gap.cause = UncheckedCause::Undecided;
                gap.reason = format!("it fails the {oracle} oracle, which was not chosen");
            }
            if !gap.oracles.is_empty() {
                self.skip(gap);
            }
        }
    }

    /// A gap that keeps `oracle` from a full verdict on `stage`.
    pub fn unchecked_in(&self, oracle: Oracle, stage: Stage) -> Option<&Unchecked> {
        self.unchecked.iter().find(|it| it.covers(oracle, stage))
    }

    /// Whether `oracle` judged all of `stage`, so that a symptom that it did not report is absent.
    /// After [`Self::restrict`], this holds only for the oracles that were heard.
    pub fn has_checked(&self, oracle: Oracle, stage: Stage) -> bool {
        self.unchecked_in(oracle, stage).is_none()
    }

    /// The gaps that count as inconclusive: all but those that follow from one of its symptoms.
    pub fn inconclusive(&self) -> impl Iterator<Item = &Unchecked> {
        self.unchecked.iter().filter(|it| !it.is_consequence())
    }

    /// Whether every check was made and none failed.
    pub fn is_pass(&self) -> bool {
        self.symptoms.is_empty() && self.unchecked.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_that_is_not_heard_is_no_pass_for_the_oracles_that_it_stops() {
        let crash = Symptom::new(Oracle::Crash, Stage::Isa, Rule::new("crash", "", ""), "");
        let gap = Unchecked::behind(&crash, Stage::Isa, Oracle::judging(Stage::Isa));
        let heard_by = |oracle| {
            let mut verdict =
                Verdict { symptoms: vec![crash.clone()], unchecked: vec![gap.clone()] };
            verdict.restrict(|it| it == oracle);
            let inconclusive = verdict.inconclusive().map(|it| it.oracles.clone());
            (verdict.symptoms.len(), Vec::from_iter(inconclusive))
        };
        assert_eq!(heard_by(Oracle::Crash), (1, vec![]));
        assert_eq!(heard_by(Oracle::Value), (0, vec![vec![Oracle::Value]]));
        assert_eq!(heard_by(Oracle::Contract), (0, vec![]));
    }

    #[test]
    fn an_oracle_whose_symptom_is_listed_under_another_has_not_passed() {
        let symptom = |oracle| Symptom::new(oracle, Stage::Isa, Rule::new("rule", "", ""), "");
        let mut verdict = Verdict::default();
        verdict.report(symptom(Oracle::Machine).causing(Some(symptom(Oracle::Value))));
        assert!(!verdict.has_checked(Oracle::Value, Stage::Isa));
        assert!(verdict.has_checked(Oracle::Value, Stage::Ir));
        assert_eq!(verdict.inconclusive().count(), 0);
        verdict.restrict(|it| it == Oracle::Value);
        assert_eq!((verdict.symptoms.len(), verdict.inconclusive().count()), (0, 1));
    }
}
