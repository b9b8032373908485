//! Checks compilations of a kernel that someone wrote. There is no kernel tree, so the reference is
//! the front end's unoptimised IR, which the interpreter runs.
//!
//! Such a kernel may have undefined behaviour, which is reported as such. Its results may also
//! depend on the schedule. In that case [`replay`] looks for an order of the reference's atomics
//! that explains what the compiled code did.
//!
//! If such an order leaves the same memory, the check passes. If the memory differs, that is a finding
//! only when no order could change the word, or when every atomic has just one possible match.
//! Otherwise the check is inconclusive.

mod addresses;
mod any_order;
mod contention;
mod expectation;
mod layout;
mod matcher;
mod probe;
mod promises;
mod reconvergence;
mod reference;
mod replay;
mod results;
mod rounding;
mod trial;

use std::collections::BTreeSet;

pub use expectation::Expectation;
pub use probe::{Output, Probe, Problem, Race};
pub use reference::{AuthorChoices, Undefined};
pub use results::Results;
use wavesmith_device::{Binding, Execution, Launch, Place, Schedule, Site};
use wavesmith_ir::{Function, Kernel};
use wavesmith_isa::Rule as MachineRule;
use wavesmith_toolchain::RecordLayout;

use crate::contract::SourceViolations;
use crate::{
    Artifacts, Checker, Oracle, RuleName, Stage, Symptom, Target, Trial, Unchecked, UncheckedCause,
    Verdict,
};
use reference::{Inconclusive, Source};
use trial::SourceTrial;

const NO_RESULTS: &str =
    "no result was compared: the kernel writes nothing with a specified value to its arguments";

/// A launch of the kernel.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The grid and arguments. They must fit the kernel.
    pub launch: Launch,
    /// A name for each allocation that the kernel can change, in the order of the arguments.
    pub outputs: Vec<String>,
    /// The results that the launch file expects.
    pub expectations: Vec<Expectation>,
    /// The steps that the reference may take.
    pub fuel: u64,
    /// Whether wavesmith made up its inputs.
    pub is_guess: bool,
    /// Whether the kernel is meant to write nothing, so that memory which stays as it was is its result.
    pub is_idle: bool,
}

impl Scenario {
    /// Names an address in one of its executions. An address in an argument is `name[word]`.
    pub fn name_of(&self, place: Place, execution: &Execution) -> String {
        let named = || {
            let Place::Global(address) = place else { return None };
            let (_, offset) = execution.memory.segment(address)?;
            let mut starts = execution.bindings.iter().flat_map(Binding::outputs);
            let output = starts.position(|&start| start == address - offset as u64)?;
            Some(format!("{}[{}]", self.outputs[output], offset / 4))
        };
        named().unwrap_or_else(|| place.to_string())
    }
}

/// Checks compilations of one kernel, in one configuration, against its unoptimised IR.
pub struct SourceChecker<'a> {
    source: Source<'a>,
    target: Target<'a>,
    checker: Checker<SourceTrial<'a>>,
    first: &'a Scenario,
    /// Why the reference gives no usable result, if that affects the verdict.
    inconclusive: Option<Inconclusive>,
    /// The most that any trial leaves to compare.
    results: Results,
}

impl<'a> SourceChecker<'a> {
    /// Runs `reference` on each scenario. There must be at least one. If there are several, they
    /// are treated as guesses, and one on which the kernel faults or does not end is dropped as
    /// long as another works.
    pub fn new(
        reference: &'a Kernel<'a>,
        choices: AuthorChoices,
        target: Target<'a>,
        scenarios: &'a [Scenario],
    ) -> Self {
        let source = Source::new(reference, choices, target);
        let (mut trials, mut problems) = (Vec::new(), Vec::new());
        for scenario in scenarios {
            let (runs, problem) = source.evaluate(scenario);
            trials.extend(runs.into_iter().map(|run| (scenario, run)));
            problems.extend(problem);
        }
        let race = problems.iter().position(Inconclusive::is_race);
        let worst = race.or((problems.len() == scenarios.len()).then_some(0));
        let inconclusive = worst.map(|index| problems.swap_remove(index));
        let trials = (0..).zip(trials).map(|(at, (it, run))| SourceTrial::new(source, it, at, run));
        let mut trials = Vec::from_iter(trials);
        let best = trials.iter().map(|it| it.results).max().unwrap_or(Results::None);
        trials.iter_mut().for_each(|it| it.best_results = best);
        let in_source = SourceViolations::among(&reference.functions(), choices.wave_contracts);
        let reason = inconclusive.as_ref().map(Inconclusive::reason).unwrap_or_default();
        let checker = Checker::for_source(trials, in_source, reason);
        Self { source, target, checker, first: &scenarios[0], inconclusive, results: best }
    }

    /// The kernel's undefined behaviour or race, if it has any.
    pub fn undefined(&self) -> Option<&Undefined> {
        match &self.inconclusive {
            Some(Inconclusive::Undefined(it) | Inconclusive::UndefinedResult(it)) => Some(it),
            _ => None,
        }
    }

    /// Whether there is a scenario on which results can be compared.
    pub fn has_trials(&self) -> bool {
        self.first_trial().is_some()
    }

    /// The first scenario on which results can be compared, with the reference's execution of it.
    pub fn first_trial(&self) -> Option<&dyn Trial> {
        self.checker.trials().first().map(|it| it as &dyn Trial)
    }

    /// The sites of the reference that run on some scenario whose results can be compared.
    pub fn executed(&self) -> BTreeSet<Site> {
        self.checker.trials().iter().flat_map(|it| it.reference().executed()).collect()
    }

    /// Whether the reference performs an atomic on private memory.
    pub fn has_private_atomics(&self) -> bool {
        let accesses = self.checker.trials().iter().flat_map(|it| it.reference().trace.accesses());
        // The interpreter traces no other private access.
        accesses.flat_map(|(_, it)| &it.lanes).any(|it| matches!(it.place, Place::Private(_)))
    }

    /// A scenario and the reference's execution of it. One that was checked is preferred.
    pub fn sample(&self) -> (&Scenario, Execution) {
        let scenario = self.checker.trials().first().map_or(self.first, |it| it.scenario);
        (scenario, self.source.run(&scenario.launch, Schedule::InOrder, scenario.fuel).execution)
    }

    /// The verdict of every oracle on `artifacts`, given the layouts of the source's records on the
    /// device and on the host.
    pub fn check(&mut self, artifacts: &Artifacts, layouts: &[[RecordLayout; 2]]) -> Verdict {
        let mut verdict = self.checker.check(self.target, artifacts);
        if !self.has_trials() {
            let unmet = expectation::without_reference(self.source, self.first, artifacts);
            verdict.symptoms.extend(unmet);
        }
        if let Some(inconclusive) = &self.inconclusive {
            let cause = match inconclusive {
                Inconclusive::UndefinedResult(_) => UncheckedCause::UndefinedResult,
                Inconclusive::Undefined(_) | Inconclusive::Unknown(_) => UncheckedCause::Undecided,
            };
            verdict.skip(Unchecked { cause, ..Unchecked::of_source(inconclusive.reason()) });
        } else if self.results == Results::None {
            verdict.skip(Unchecked::new([Oracle::Value], NO_RESULTS));
        }
        let may_be_harmless = |it: &mut Symptom| {
            matches!(
                it.rule.name,
                RuleName::Machine(MachineRule::UndefinedBranch | MachineRule::UndefinedAddress)
            ) && it
                .evidence
                .trial
                .is_some_and(|at| self.checker.trials()[at].may_decide_on_undefined())
        };
        if verdict.symptoms.extract_if(.., may_be_harmless).count() > 0 {
            let reason = "an undefined value decides a branch or an address, and the source computes with one";
            verdict.skip(Unchecked::of_execution(Stage::Isa, reason));
        }
        if let Some(violation) = &self.checker.in_source.harmful {
            let may_follow = |it: &mut Symptom| {
                matches!(it.oracle, Oracle::Value | Oracle::Ordering | Oracle::Machine)
            };
            if verdict.symptoms.extract_if(.., may_follow).count() > 0 {
                let reason = format!("the results differ, but in the source, {violation}");
                verdict.skip(Unchecked::of_source(reason));
            }
        }
        for symptom in &mut verdict.symptoms {
            if let Some(trial) = symptom.evidence.trial.map(|it| &self.checker.trials()[it]) {
                reconvergence::mark_if_disputed(symptom, self.source.kernel, trial, artifacts);
            }
        }
        if let Some(mismatch) = layout::check(layouts) {
            let wrong =
                verdict.symptoms.iter().position(|it| it.rule.name == RuleName::UnexpectedResult);
            let wrong = wrong.map(|at| verdict.symptoms.remove(at));
            verdict.symptoms.insert(0, mismatch.causing(wrong));
        }
        verdict.fold_consequences();
        verdict
    }
}

/// The verdict on a kernel that cannot be launched, for `reason`: only the checks that need no
/// execution are made. `source` holds the unoptimised kernel and what it calls, if there is one.
pub fn check_unlaunched(
    (source, choices): (&[Function], AuthorChoices),
    target: Target,
    artifacts: &Artifacts,
    reason: &str,
) -> Verdict {
    let in_source = SourceViolations::among(source, choices.wave_contracts);
    Checker::<SourceTrial>::for_source(Vec::new(), in_source, reason.into())
        .check(target, artifacts)
}
