//! The checks of wavesmith and their verdicts.
//!
//! A [`Judge`] holds what a compiler made of one kernel, its [`Artifacts`], to some [`Trial`]s: launches
//! whose right outcome is known. For a generated kernel, an [`Examiner`] gets the trials from the
//! reference evaluator. The IR and the machine code are checked apart, so that a fault is placed in
//! a stage, and so that one is still checked when the other cannot be read.

mod artifacts;
mod contract;
mod convergence;
mod coverage;
mod crash;
mod examiner;
mod fp_atomics;
mod gap;
pub mod handwritten;
mod judge;
mod machine;
mod ordering;
mod policy;
#[cfg(test)]
mod script;
mod stages;
mod tgsplit;
mod trial;
mod value;
mod verdict;

pub use artifacts::{Artifacts, ListingLine};
pub use convergence::convergence_is_unsettled;
pub use coverage::Coverage;
pub use examiner::Examiner;
pub use fp_atomics::make_fine_grained;
pub use gap::{Gap, GapCause};
pub use judge::{Judge, Target};
pub use machine::emulated_chip;
pub use policy::{Policy, PolicyError, Terms};
pub use trial::{Account, Trial, View};
pub use verdict::{Class, Difference, Evidence, Mark, Oracle, Rule, Stage, Symptom, Verdict};
