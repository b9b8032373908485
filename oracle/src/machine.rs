//! The `machine` oracle: turns what the emulator saw into symptoms.

use wavesmith_isa::{Kernel, Rule as MachineRule, Violation};

use crate::{Class, Mark, Oracle, RuleName, Stage, Subject, Symptom};

/// The symptoms of one run of machine code. `wrong` is the symptom of the `value` oracle, if any.
///
/// A violation that is always a bug is reported as the cause of the wrong value. One that correct
/// code can also commit is only attached to it as a hint. An overtaken scalar load is harmless if
/// its data is unused, so it counts as a bug only when a value is wrong.
pub(crate) fn symptoms(
    kernel: &Kernel,
    violations: &[Violation],
    mut wrong: Option<Symptom>,
) -> Vec<Symptom> {
    let is_hint = |it: &&Violation| match it.rule {
        MachineRule::ScalarLoadOvertaken => wrong.is_none(),
        rule => rule.only_explains(),
    };
    let (hints, bugs): (Vec<_>, Vec<_>) = violations.iter().partition(is_hint);
    if let Some(wrong) = &mut wrong {
        wrong.evidence.related.extend(hints.into_iter().map(|it| symptom(kernel, it)));
    }
    let (independent, bugs): (Vec<&Violation>, Vec<_>) =
        bugs.into_iter().partition(|it| it.rule.is_independent());
    // Later violations may follow from the first.
    let first = match bugs.first() {
        Some(first) => Some(symptom(kernel, first).causing(wrong)),
        None => wrong,
    };
    let mut symptoms = Vec::from_iter(first);
    for found in independent.into_iter().map(|it| symptom(kernel, it)) {
        if !symptoms.iter().any(|it| it.rule == found.rule && it.subject == found.subject) {
            symptoms.push(found);
        }
    }
    symptoms
}

fn symptom(kernel: &Kernel, violation: &Violation) -> Symptom {
    let Violation { rule, site, related, wave, detail } = violation;
    let oracle = match rule {
        MachineRule::FineGrainedFloatAtomic => Oracle::FpAtomics,
        _ => Oracle::Machine,
    };
    let subject = match rule {
        // Almost any fault can leave a register undefined, so only reduction can tell them apart.
        MachineRule::UndefinedBranch
        | MachineRule::UndefinedAddress
        | MachineRule::UndefinedResult => Subject::Unknown,
        MachineRule::ReadBeforeWait | MachineRule::WriteBeforeWait | MachineRule::WaitStates => {
            kernel.opcode(related.unwrap_or(*site)).into()
        }
        // Each of these hazards concerns a whole class of instructions.
        MachineRule::AluWait => detail.as_str().into(),
        _ => rule.name().into(),
    };
    let class = if rule.is_disputed() { Class::Disputed } else { Class::Wrong };
    let rule = RuleName::Machine(*rule);
    let detail = format!("{detail} at `{}`, in {wave}", kernel.text(*site));
    let marks = related.iter().chain([site]).map(|it| Mark::Site(it.0));
    Symptom { class, ..Symptom::new(oracle, Stage::Isa, rule, detail) }.about(subject).at(marks)
}
