//! Judges compilations of a kernel that someone wrote. There is no tree, so the reference is the
//! front end's unoptimised IR, run by the interpreter.
//!
//! Such a kernel may have undefined behaviour, and its results may depend on the schedule. The first
//! is reported as that. For the second, [`replay`] looks for an order of the reference's atomics
//! that explains what the tested code did. docs/check.md has the model.

mod addresses;
mod blind;
mod contention;
mod expectation;
mod layout;
mod reconvergence;
mod reference;
mod replay;
mod rounding;
mod trial;
mod witness;

pub use expectation::Expectation;
pub use reference::{Claims, Undefined};
use wavesmith_device::{Binding, Execution, Launch, Place, Schedule};
use wavesmith_ir::{Function, Kernel};
use wavesmith_toolchain::RecordLayout;

use crate::checker::fold_consequences;
use crate::contract::AuthorsBreaches;
use crate::{Artifacts, Checker, Oracle, Symptom, Target, Trial, Unchecked, Verdict};
use reference::{Source, Trouble};
use trial::IrTrial;

const NO_RESULTS: &str = "no result was compared: the kernel leaves no word in its arguments whose value the language fixes";

/// A launch of the kernel.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The grid and arguments. They must fit the kernel.
    pub launch: Launch,
    /// A name for each allocation that the kernel can change, in the order of the arguments.
    pub outputs: Vec<String>,
    /// Results that the author vouches for.
    pub expectations: Vec<Expectation>,
    /// The steps that the reference may take.
    pub fuel: u64,
}

impl Scenario {
    /// A place in one of its executions, for people: within an argument, as `name[word]`.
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

/// Holds compilations of one kernel, in one configuration, to its unoptimised IR.
pub struct SourceChecker<'a> {
    source: Source<'a>,
    target: Target<'a>,
    judge: Checker<IrTrial<'a>>,
    first: &'a Scenario,
    /// Why the reference has no meaning on some scenario that matters.
    trouble: Option<Trouble>,
}

impl<'a> SourceChecker<'a> {
    /// Runs `reference` on each scenario, of which there must be one or more. Several are taken as
    /// guesses: one on which the kernel faults or runs on is dropped if another serves.
    pub fn new(
        reference: &'a Kernel<'a>,
        claims: Claims,
        target: Target<'a>,
        scenarios: &'a [Scenario],
    ) -> Self {
        let source = Source::new(reference, claims, target);
        let (mut trials, mut troubled) = (Vec::new(), Vec::new());
        for scenario in scenarios {
            match source.evaluate(scenario) {
                (runs, None) => trials.extend(runs.into_iter().map(|run| (scenario, run))),
                (runs, Some(trouble)) => troubled.push((scenario, runs, trouble)),
            }
        }
        let race = troubled.iter().position(|(.., it)| it.is_race());
        let trouble = race.or(trials.is_empty().then_some(0)).map(|index| {
            let (scenario, runs, trouble) = troubled.swap_remove(index);
            trials.extend(runs.into_iter().map(|run| (scenario, run)));
            trouble
        });
        let trials = (0..).zip(trials).map(|(at, (it, run))| IrTrial::new(source, it, at, run));
        let mut judge = Checker::new(trials.collect());
        judge.authors = AuthorsBreaches::among(&reference.functions(), claims.wave_contracts);
        Self { source, target, judge, first: &scenarios[0], trouble }
    }

    /// The kernel's undefined behaviour or race, if it has any.
    pub fn undefined(&self) -> Option<&Undefined> {
        match &self.trouble {
            Some(Trouble::Undefined(undefined)) => Some(undefined),
            _ => None,
        }
    }

    /// Whether there is a scenario on which results can be compared.
    pub fn has_trials(&self) -> bool {
        !self.judge.trials().is_empty()
    }

    /// The first scenario on which results can be compared, with the reference's execution of it.
    pub fn first_trial(&self) -> Option<&dyn Trial> {
        self.judge.trials().first().map(|it| it as &dyn Trial)
    }

    /// Whether the reference aims an atomic at private memory.
    pub fn has_private_atomics(&self) -> bool {
        let accesses = self.judge.trials().iter().flat_map(|it| it.reference().trace.accesses());
        // The interpreter traces no other private access.
        accesses.flat_map(|(_, it)| &it.lanes).any(|it| matches!(it.place, Place::Private(_)))
    }

    /// A scenario, one that was judged if any was, with the reference's execution of it.
    pub fn sample(&self) -> (&Scenario, Execution) {
        let scenario = self.judge.trials().first().map_or(self.first, |it| it.scenario);
        (scenario, self.source.run(&scenario.launch, Schedule::InOrder, scenario.fuel).execution)
    }

    /// The verdict of every oracle on `artifacts`, given the layouts of the source's records on the
    /// device and on the host.
    pub fn check(&mut self, artifacts: &Artifacts, layouts: &[[RecordLayout; 2]]) -> Verdict {
        let mut verdict = self.judge.check(self.target, artifacts);
        if !self.has_trials() {
            // The judge knows only that it has no trial.
            verdict.unchecked.pop();
            verdict.symptoms.extend(expectation::without_reference(
                self.source,
                self.first,
                artifacts,
            ));
        }
        if let Some(trouble) = &self.trouble {
            verdict.skip(Unchecked::of_source(trouble.reason()));
        } else if !self.judge.trials().iter().any(IrTrial::has_results) {
            verdict.skip(Unchecked::new([Oracle::Value], NO_RESULTS));
        }
        if let Some(breach) = &self.judge.authors.harmful {
            let may_follow = |it: &mut Symptom| {
                matches!(it.oracle, Oracle::Value | Oracle::Ordering | Oracle::Machine)
            };
            if verdict.symptoms.extract_if(.., may_follow).count() > 0 {
                verdict.skip(Unchecked::of_source(format!(
                    "the results differ, but in the source {breach}"
                )));
            }
        }
        for symptom in &mut verdict.symptoms {
            if let Some(trial) = symptom.evidence.trial.map(|it| &self.judge.trials()[it]) {
                reconvergence::reconsider(
                    symptom,
                    self.source.kernel,
                    trial as &dyn Trial,
                    artifacts,
                );
            }
        }
        if let Some(mismatch) = layout::check(layouts) {
            let wrong = verdict.symptoms.iter().position(expectation::is_unmet);
            let wrong = wrong.map(|at| verdict.symptoms.remove(at));
            verdict.symptoms.insert(0, mismatch.causing(wrong));
        }
        fold_consequences(verdict)
    }
}

/// The verdict on a kernel that cannot be launched, for `reason`: only the checks that need no
/// execution are made. `source` holds the unoptimised kernel and what it calls, if there is one.
pub fn check_unlaunched(
    (source, claims): (&[Function], Claims),
    target: Target,
    artifacts: &Artifacts,
    reason: &str,
) -> Verdict {
    let mut judge = Checker::<IrTrial>::new(Vec::new());
    judge.authors = AuthorsBreaches::among(source, claims.wave_contracts);
    let mut verdict = judge.check(target, artifacts);
    if let Some(gap) =
        verdict.unchecked.iter_mut().rfind(|it| it.oracles.contains(&Oracle::Machine))
    {
        gap.reason = reason.into();
    }
    verdict
}
