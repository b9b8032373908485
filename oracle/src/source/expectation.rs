//! Holds executions to the results that a launch file expects. They are the only truth that does
//! not pass through the front end.

use wavesmith_device::{Binding, Certainty, Execution, Schedule, Word};

use super::Scenario;
use super::reference::Source;
use crate::{Artifacts, Difference, Mark, Oracle, Rule, Stage, Symptom, value};

const RULE: &str = "unexpected-result";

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

pub(super) fn is_unmet(symptom: &Symptom) -> bool {
    symptom.rule.name == RULE
}

/// A symptom if `actual`, an execution of `stage`, ran to its end and left something else.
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
        let is_undefined = found.certainty == Certainty::Undefined;
        let show = |bits: u64| format!("{bits} ({bits:#010x})");
        let difference = Difference {
            element: format!("{}[{}]", scenario.outputs[it.output], it.index),
            writer: value::writer(reference, address),
            expected: show(it.bits.into()),
            actual: if is_undefined { "undefined".into() } else { show(found.bits) },
        };
        (is_undefined || !found.allows(Word::exact(it.bits.into()), 4))
            .then_some((address, difference))
    });
    let (addresses, mut differences): (Vec<_>, Vec<_>) = unmet.unzip();
    let Difference { element, expected, actual: found, .. } = differences.first()?;
    let rule = Rule::new(
        RULE,
        "A kernel must leave the results that its launch expects.",
        "the launch file",
    );
    let site =
        |execution| value::last_write(execution, addresses[0]).map(|(event, _)| event.site.0);
    let mut symptom =
        Symptom::new(Oracle::Value, stage, rule, format!("{element} is {found}, not {expected}"))
            .at(site(actual).map(Mark::Site));
    symptom.evidence.source_site = site(reference);
    symptom.evidence.difference_count = differences.len();
    differences.truncate(value::SHOWN_DIFFERENCES);
    symptom.evidence.differences = differences;
    Some(symptom)
}

/// The first stage that fails the expectations, where the reference gives no trial.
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

/// A symptom if the reference itself fails the expectations. The optimiser may mend that by luck.
pub(super) fn in_source(scenario: &Scenario, reference: &Execution) -> Option<Symptom> {
    let mut symptom = check(Stage::Ir, scenario, reference, reference)?;
    symptom.detail += ", before optimisation";
    // They are sites of the reference, not of the IR that a report lists.
    symptom.evidence.marks.clear();
    Some(symptom)
}
