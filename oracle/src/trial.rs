//! A launch whose right outcome is known.

use std::borrow::Cow;

use wavesmith_device::{Execution, Launch, Schedule};
use wavesmith_generator::syntax::Scalar;

use crate::{Stage, Symptom, Unchecked, checker};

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

    /// The same for IR, if it is known to need fewer.
    fn ir_fuel(&self) -> u64 {
        self.fuel()
    }

    /// The reference's execution, whose memory marks what is left open.
    fn reference(&self) -> &Execution;

    /// How to read and name each allocation that the kernel can change.
    fn views(&self) -> &[View];

    /// A symptom if no order of the contended atomics explains `actual`, the execution of `stage`.
    fn check_contention(&self, _stage: Stage, _actual: &Execution) -> Option<Symptom> {
        None
    }

    /// What the reference makes of `actual`, the execution of `stage`. By default, each thread takes
    /// one path on every schedule.
    fn account(&self, stage: Stage, actual: &Execution) -> Account<'_> {
        let path = Some(Cow::Borrowed(self.reference()));
        Account { outcome: checker::outcome(stage, self, actual), path }
    }

    /// An execution of `ir` in which each thread takes the path that it took in `actual`, if one can
    /// be found. `run` is the one on the trial's own schedule.
    fn retrace<'e>(
        &self,
        _ir: &wavesmith_ir::Kernel,
        run: &'e Execution,
        _actual: &Execution,
    ) -> Option<Cow<'e, Execution>> {
        Some(Cow::Borrowed(run))
    }
}

/// The reference's view of one tested execution.
pub struct Account<'a> {
    /// What the `value` oracle finds, if it can tell.
    pub outcome: Result<Option<Symptom>, Unchecked>,
    /// An execution of the reference in which each thread takes the same path, if one was found.
    pub path: Option<Cow<'a, Execution>>,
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
