//! Checks executions against the results that a launch file expects. These are the only reference
//! that does not pass through the front end, so they can expose its bugs.

use wavesmith_device::{Binding, Certainty, Execution, Schedule, Word};

use super::Scenario;
use super::reference::Source;
use crate::{Artifacts, Difference, RuleName, Stage, Symptom, value};

/// A 32-bit word that the kernel must leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// A position in [`Scenario::outputs`].
    pub output: usize,
    /// The word's index in that allocation.
    pub index: usize,
    /// Its value.
    pub bits: u32,
}

/// A symptom if `actual`, an execution of `stage`, ran to its end and left other results.
pub(super) fn check(
    stage: Stage,
    scenario: &Scenario,
    actual: &Execution,
    reference: &Execution,
) -> Option<Symptom> {
    let starts: Vec<u64> = actual.bindings.iter().flat_map(Binding::outputs).copied().collect();
    let unmet = scenario.expectations.iter().filter(|_| actual.halt.is_none()).filter_map(|it| {
        let address = starts[it.output] + 4 * it.index as u64;
        let found = actual.memory.load(address, 4).ok()?;
        let is_met = found.allows(Word::exact(it.bits.into()), 4);
        (found.certainty == Certainty::Undefined || !is_met).then_some((address, *it, found))
    });
    let show = |bits: u64| format!("{bits} ({bits:#010x})");
    let describe = |(address, it, found): (u64, Expectation, Word)| Difference {
        element: format!("{}[{}]", scenario.outputs[it.output], it.index),
        writer: value::writer(reference, address),
        expected: show(it.bits.into()),
        actual: match found.certainty {
            Certainty::Undefined => "undefined".into(),
            _ => show(found.bits),
        },
    };
    let (first, ..) = unmet.clone().next()?;
    let symptom = value::of_differences((stage, RuleName::UnexpectedResult), unmet, describe)?;
    Some(value::at_last_write(symptom, first, reference, actual))
}

/// Checks the expectations at each stage in turn, when the reference gives no usable trial.
pub(super) fn without_reference(
    source: Source,
    scenario: &Scenario,
    artifacts: &Artifacts,
) -> Option<Symptom> {
    let Scenario { launch, fuel, expectations, .. } = scenario;
    expectations.first()?;
    let reference = source.run(launch, Schedule::InOrder, *fuel).execution;
    let in_ir = || {
        let run = artifacts.ir_kernel()?.execute(launch, Schedule::InOrder, *fuel).ok()?;
        check(Stage::Ir, scenario, &run.execution, &reference)
    };
    let in_machine_code = || {
        let run = artifacts.machine_kernel()?.execute(launch, Schedule::InOrder, *fuel).ok()?;
        check(Stage::Isa, scenario, &run.execution, &reference)
    };
    in_ir().or_else(|| in_source(scenario, &reference)).or_else(in_machine_code)
}

/// A symptom if the unoptimised IR fails the expectations. The optimiser may hide that by luck.
pub(super) fn in_source(scenario: &Scenario, reference: &Execution) -> Option<Symptom> {
    let mut symptom = check(Stage::Ir, scenario, reference, reference)?;
    symptom.detail += ", even before optimisation";
    // They are sites of the reference, not of the IR that a report lists.
    symptom.evidence.marks.clear();
    Some(symptom)
}
