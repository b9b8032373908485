//! A trial is one launch of a kernel whose correct outcome is known.

use std::borrow::Cow;

use wavesmith_device::{Binding, Execution, Launch, Schedule};
use wavesmith_generator::syntax::Scalar;

use crate::weak::Sharing;
use crate::{Paths, Stage, Symptom, Unchecked, View, fp_atomics, value};

/// How compiled code is run on a trial. This does not depend on where the reference comes from.
#[derive(Debug)]
pub struct Setup {
    /// Identifies the trial in [`crate::Evidence::trial`].
    pub number: usize,
    /// The grid and the arguments.
    pub launch: Launch,
    /// How the waves interleave.
    pub schedule: Schedule,
    /// The number of steps after which machine code counts as an endless loop.
    pub fuel: u64,
    /// The same limit for IR.
    pub ir_fuel: u64,
    /// The allocations that the kernel can change.
    pub views: Vec<View>,
    pub(crate) sharing: Sharing,
}

impl Setup {
    /// `reference` is the correct execution of `launch`. `outputs` gives the name, element type and
    /// element size of each allocation that the kernel can change, in the order of the arguments.
    pub(crate) fn new(
        number: usize,
        (mut launch, reference): (Launch, &Execution),
        schedule: Schedule,
        fuel: u64,
        outputs: impl Iterator<Item = (String, Scalar, usize)>,
    ) -> Self {
        fp_atomics::make_fine_grained(&mut launch, reference);
        let addresses = reference.bindings.iter().flat_map(Binding::outputs);
        let view = |((name, element, size), &address)| View { name, address, element, size };
        let views = outputs.zip(addresses).map(view).collect();
        Self { number, launch, schedule, fuel, ir_fuel: fuel, views, sharing: Sharing::default() }
    }

    /// A copy, without what has been worked out from the trial's reference.
    pub fn for_another_reference(&self) -> Self {
        let (launch, views) = (self.launch.clone(), self.views.clone());
        Self { launch, views, sharing: Sharing::default(), ..*self }
    }
}

/// A launch together with its reference result.
pub trait Trial {
    /// How to run compiled code on this trial.
    fn setup(&self) -> &Setup;

    /// The reference execution. Its memory marks the values that the language leaves unspecified.
    fn reference(&self) -> &Execution;

    /// Compares `actual`, an execution of `stage`, with the reference. The default assumes that each
    /// thread takes the same path on every schedule.
    fn compare(&self, stage: Stage, actual: &Execution) -> Comparison<'_> {
        let outcome = value::check(stage, self.views(), self.reference(), actual);
        Comparison { outcome, path: Some(Cow::Borrowed(self.reference())) }
    }

    /// What is known of the paths of the reference's threads.
    fn paths(&self) -> Paths {
        Paths::WithoutRetries
    }

    /// How much a comparison with `actual` can show.
    fn strength(&self, _actual: &Execution) -> Strength {
        Strength::Decisive
    }

    /// Looks for an execution of `ir` in which each thread takes the path that it took in `actual`.
    /// `run` is the execution of `ir` on the trial's own schedule.
    fn replay_ir<'e>(
        &self,
        _ir: &wavesmith_ir::Kernel,
        run: &'e Execution,
        _actual: &Execution,
    ) -> Option<Cow<'e, Execution>> {
        Some(Cow::Borrowed(run))
    }

    /// See [`Setup::number`].
    fn number(&self) -> usize {
        self.setup().number
    }

    /// See [`Setup::launch`].
    fn launch(&self) -> &Launch {
        &self.setup().launch
    }

    /// See [`Setup::schedule`].
    fn schedule(&self) -> Schedule {
        self.setup().schedule
    }

    /// See [`Setup::fuel`].
    fn fuel(&self) -> u64 {
        self.setup().fuel
    }

    /// See [`Setup::views`].
    fn views(&self) -> &[View] {
        &self.setup().views
    }
}

/// The result of comparing one execution with the reference.
pub struct Comparison<'a> {
    /// The symptom that the `value` oracle found, if any, or the reason why it could not decide.
    pub outcome: Result<Option<Symptom>, Unchecked>,
    /// A reference execution in which each thread takes the same path, if one was found.
    pub path: Option<Cow<'a, Execution>>,
}

/// How much one execution on one trial can show. Code passes only if some trial is decisive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Strength {
    /// It can show that the code is right, or that it is wrong.
    Decisive,
    /// It can show only that the code is wrong.
    Refuting(Unchecked),
    /// It shows nothing.
    Void(Unchecked),
}
