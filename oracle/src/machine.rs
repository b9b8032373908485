//! The `machine` oracle: turns what the emulator saw into symptoms.

use wavesmith_isa::{Chip, Kernel, Rule as MachineRule, Violation};
use wavesmith_toolchain::Arch;

use crate::{Mark, Oracle, Rule, Stage, Symptom};

/// The emulator's model of `arch`. The machine code of any other GPU is built and not executed.
pub fn emulated_chip(arch: Arch) -> Option<Chip> {
    Chip::ALL.into_iter().find(|it| it.to_string() == arch.name())
}

/// The symptoms of one run of machine code, given its `wrong` outcome, if it had one.
///
/// A violation that is always a bug takes the wrong outcome as its consequence. One that correct
/// code can also commit is only noted beside it. An overtaken scalar load lies between: it is
/// harmless only if its data goes unused, so it is the cause of whatever goes wrong after it.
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
    // Later violations may follow from the first.
    let Some(first) = bugs.first() else { return Vec::from_iter(wrong) };
    vec![symptom(kernel, first).causing(wrong)]
}

fn symptom(kernel: &Kernel, violation: &Violation) -> Symptom {
    let Violation { rule, site, related, wave, detail } = violation;
    let oracle = if *rule == MachineRule::FineGrainedFloatAtomic {
        Oracle::FpAtomics
    } else {
        Oracle::Machine
    };
    let subject = match rule {
        // Almost any fault can leave a register undefined, so only reduction can tell them apart.
        MachineRule::UndefinedBranch
        | MachineRule::UndefinedAddress
        | MachineRule::UndefinedResult => String::new(),
        MachineRule::ReadBeforeWait | MachineRule::WriteBeforeWait | MachineRule::WaitStates => {
            kernel.opcode(related.unwrap_or(*site)).into()
        }
        _ => rule.name().into(),
    };
    let rule = Rule::new(rule.name(), rule.statement(), rule.source());
    let detail = format!("{detail} at `{}`, in {wave}", kernel.text(*site));
    let marks = related.iter().chain([site]).map(|it| Mark::Site(it.0));
    Symptom::new(oracle, Stage::Isa, rule, detail).about(subject).at(marks)
}
