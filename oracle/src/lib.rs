//! The checks of wavesmith and their verdicts.
//!
//! A [`Checker`] holds what a compiler made of one kernel, its [`Artifacts`], to some [`Trial`]s: launches
//! whose right outcome is known. For a generated kernel, an [`TreeChecker`] gets the trials from the
//! reference evaluator. The IR and the machine code are checked apart, so that a fault is placed in
//! a stage, and so that one is still checked when the other cannot be read.

mod artifacts;
mod checker;
mod contract;
mod convergence;
mod coverage;
mod crash;
mod fp_atomics;
mod machine;
mod ordering;
mod policy;
#[cfg(test)]
mod script;
pub mod source;
mod stages;
mod tgsplit;
mod tree;
mod trial;
mod unchecked;
mod value;
mod verdict;

pub use artifacts::{Artifacts, ListingLine};
pub use checker::{Checker, Target};
pub use convergence::convergence_is_unsettled;
pub use coverage::Coverage;
pub use fp_atomics::make_fine_grained;
pub use machine::emulated_chip;
pub use policy::{Policy, PolicyError, Terms};
pub use tree::TreeChecker;
pub use trial::{Account, Trial, View};
pub use unchecked::{Unchecked, UncheckedCause};
pub use verdict::{Class, Difference, Evidence, Mark, Oracle, Rule, Stage, Symptom, Verdict};
