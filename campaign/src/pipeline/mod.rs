//! The steps from generated kernels to findings: build, check, triage, and match known bugs.
//!
//! A campaign, its check of declarations and the fuzz harness all use these steps. They differ only
//! in where their kernels come from and in which failures they choose to triage.

mod check;
mod occurrence;
mod triage;

use wavesmith_runner::{Matrix, Steering};
use wavesmith_triage::known::KnownList;

pub(crate) use check::CheckedKernel;
pub use occurrence::Occurrence;
pub(crate) use occurrence::Signature;

/// The options that the steps depend on.
#[derive(Clone, Copy)]
pub(crate) struct Tester<'a> {
    pub matrix: &'a Matrix,
    pub steering: &'a Steering,
    pub known: &'a KnownList,
    /// Whether the matrix holds a base compiler and a new one. Only the kernels that they compile
    /// differently are then checked.
    pub compares: bool,
}
