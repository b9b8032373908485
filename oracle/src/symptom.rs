//! A symptom is one broken rule, with the evidence for it.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use wavesmith_toolchain::FailureKind;

use crate::{Rule, RuleName};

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

/// The first of the compiler's outputs that is wrong.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// The optimised IR, so the front end or the optimiser is at fault.
    Ir,
    /// The machine code, so the back end is at fault.
    Isa,
}

impl Stage {
    /// What messages call this output.
    pub fn description(self) -> &'static str {
        match self {
            Self::Ir => "IR",
            Self::Isa => "machine code",
        }
    }
}

/// How certain it is that a symptom is a bug.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    /// The compiler clearly breaks a rule.
    Wrong,
    /// It is not agreed whether the rules forbid what the compiler did.
    Disputed,
}

/// What distinguishes one cause from the others that break the same rule. It is part of a finding's
/// key, so it contains nothing that is specific to one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Subject {
    /// The cause is unknown until the kernel has been reduced.
    #[default]
    Unknown,
    /// The output does not contain the kernel.
    NoKernel,
    /// The machine code refers to a symbol that it does not define.
    UndefinedSymbol,
    /// Text that names the cause, such as a crash message or an opcode.
    Named(String),
}

impl Subject {
    /// The text that is stored and shown.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Unknown => "",
            Self::NoKernel => "no kernel",
            Self::UndefinedSymbol => "undefined symbol",
            Self::Named(text) => text,
        }
    }

    /// Whether it is [`Self::Unknown`].
    pub fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }
}

impl<T: AsRef<str>> From<T> for Subject {
    fn from(text: T) -> Self {
        let mut fixed = [Self::Unknown, Self::NoKernel, Self::UndefinedSymbol].into_iter();
        let text = text.as_ref();
        fixed.find(|it| it.as_str() == text).unwrap_or_else(|| Self::Named(text.into()))
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> Self {
        subject.as_str().into()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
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
    /// What identifies the cause.
    pub subject: Subject,
    /// What happened in this kernel. It is a clause with no capital or full stop.
    pub detail: String,
    /// What a report shows.
    pub evidence: Evidence,
}

impl Symptom {
    /// A symptom of class `wrong`, with no subject or evidence yet.
    pub(crate) fn new(oracle: Oracle, stage: Stage, rule: RuleName, detail: String) -> Self {
        let (subject, evidence) = (Subject::Unknown, Evidence::default());
        Self { oracle, stage, class: Class::Wrong, rule: rule.into(), subject, detail, evidence }
    }

    pub(crate) fn about(self, subject: impl Into<Subject>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub(crate) fn at(mut self, marks: impl IntoIterator<Item = Mark>) -> Self {
        self.evidence.marks.extend(marks);
        self
    }

    /// Attaches a wrong value as the consequence of this symptom.
    pub(crate) fn causing(mut self, wrong: Option<Self>) -> Self {
        if let Some(wrong) = wrong {
            self.evidence.differences.clone_from(&wrong.evidence.differences);
            self.evidence.difference_count = wrong.evidence.difference_count;
            self.evidence.interleaving.clone_from(&wrong.evidence.interleaving);
            self.evidence.related.push(wrong);
        }
        self
    }

    /// Whether `other` is the same kind of failure, which is what reduction must preserve.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        let kind = |it: &Self| (it.oracle, it.stage, it.class);
        kind(self) == kind(other)
            && self.rule.name == other.rule.name
            && self.subject == other.subject
    }

    /// Whether the same bug may cause `other`. One bad instruction can show as a wrong value, a
    /// fault or an endless loop, depending on the code around it. So two symptoms without a subject
    /// may share a cause whenever they are in the same stage.
    pub fn may_share_cause(&self, other: &Self) -> bool {
        let vague = |it: &Self| it.subject.is_unknown() && it.class == Class::Wrong;
        self.is_same_kind(other) || vague(self) && vague(other) && self.stage == other.stage
    }

    /// Whether the compiler ran out of time or memory.
    pub fn is_resource_limit(&self) -> bool {
        matches!(self.rule.name, RuleName::Compile(FailureKind::Timeout | FailureKind::OutOfMemory))
    }

    /// Whether the back end must run to reproduce it.
    pub fn needs_back_end(&self) -> bool {
        self.stage == Stage::Isa || self.oracle == Oracle::Crash
    }

    /// Whether it makes the output useless for the other checks.
    pub fn blocks_checks(&self) -> bool {
        self.oracle == Oracle::Crash || self.rule.name == RuleName::LaneMaskWidth
    }
}

/// The details of a symptom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The number of the trial on which it showed, if it needs execution.
    pub trial: Option<usize>,
    /// The first few results that are wrong.
    pub differences: Vec<Difference>,
    /// How many are wrong in all.
    pub difference_count: usize,
    /// If they need weak memory, the steps by which a load misses a write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interleaving: Vec<Step>,
    /// Whether the first is a float zero of the wrong sign.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flips_zero: bool,
    /// Whether every wrong result is only undefined or unspecified, so that a GPU may give the right one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub indefinite: bool,
    /// Whether it showed in machine code whose IR could not be checked, and so may be wrong too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ir_unchecked: bool,
    /// The instruction that is missing from the sequence of an acquire or a release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks: Option<String>,
    /// The site in the reference that it concerns. For a kernel tree, a site is a statement.
    pub source_site: Option<u32>,
    /// Where to look in the output at fault.
    pub marks: Vec<Mark>,
    /// The policy, and the entry of it, by which the kernel was checked.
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
    /// The thread that writes it last in the reference.
    pub writer: Option<String>,
    /// What it should hold.
    pub expected: String,
    /// What it holds.
    pub actual: String,
}

/// One instruction of an interleaving.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// The wave that executes it.
    pub wave: String,
    /// Its text.
    pub instruction: String,
    /// What it does, as a clause without a subject.
    pub effect: String,
}
