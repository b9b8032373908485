//! A launch whose right outcome is known.

use wavesmith_device::{Execution, Launch, Schedule};
use wavesmith_generator::syntax::Scalar;

use crate::{Stage, Symptom};

/// A launch, and the reference's account of it.
pub trait Trial {
    /// What tells it from the kernel's other trials in [`crate::Evidence::trial`].
    fn number(&self) -> usize;

    /// The grid and arguments.
    fn launch(&self) -> &Launch;

    /// How the tested code's waves are to interleave.
    fn schedule(&self) -> Schedule;

    /// The steps after which tested code counts as looping for ever.
    fn fuel(&self) -> u64;

    /// The reference's execution, whose memory marks what is left open.
    fn reference(&self) -> &Execution;

    /// How to read and name each allocation that the kernel can change.
    fn views(&self) -> &[View];

    /// A symptom if no order of the contended atomics explains `actual`, the execution of `stage`.
    fn check_contention(&self, stage: Stage, actual: &Execution) -> Option<Symptom>;
}

/// A global allocation as the source sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// Its name.
    pub name: String,
    /// Its address.
    pub address: u64,
    /// The type of its elements.
    pub element: Scalar,
    /// Their size in bytes.
    pub size: usize,
}
