//! The checks of wavesmith and their verdicts.
//!
//! A [`Checker`] checks the [`Artifacts`] that a compiler made of one kernel against some
//! [`Trial`]s, which are launches with a known correct outcome. Two wrappers differ in where that
//! outcome comes from: [`TreeChecker`] evaluates a generated kernel tree, and
//! [`source::SourceChecker`] interprets the unoptimised IR of a source file. The IR and the machine
//! code are checked separately, so that a bug is attributed to one stage, and so that one output is
//! still checked when the other cannot be read.

mod artifacts;
mod checker;
mod contract;
mod convergence;
mod coverage;
mod crash;
mod fp_atomics;
mod locate;
mod machine;
mod ordering;
mod policy;
mod rule;
#[cfg(test)]
mod script;
pub mod source;
mod stages;
mod symptom;
mod tgsplit;
mod tree;
mod trial;
mod unchecked;
mod value;
mod verdict;
pub mod visibility;
mod weak;

pub use artifacts::{Artifacts, ListingLine};
pub use checker::Checker;
pub use convergence::may_depend_on_reconvergence;
pub use coverage::Coverage;
pub use locate::{
    Condition, Confidence, Operand, Reason, Values, WrongInstruction, first_wrong_instruction,
};
pub use ordering::Paths;
pub use policy::{Assumptions, Policy, PolicyError, Target};
pub use rule::{OrderingRule, Rule, RuleName};
pub use symptom::{Class, Difference, Evidence, Mark, Oracle, Stage, Step, Subject, Symptom};
pub use tree::TreeChecker;
pub use trial::{Comparison, Setup, Strength, Trial};
pub use unchecked::{Unchecked, UncheckedCause};
pub use value::View;
pub use verdict::Verdict;
pub use wavesmith_isa::{Rule as MachineRule, split_encoding, synonyms};
