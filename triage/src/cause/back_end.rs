//! The cause of wrong machine code. The back end's IR passes are checked by executing their output,
//! and whatever is left is for [`machine`] to explain.

use std::cmp::Reverse;

use anyhow::Result;
use regex::regex;
use wavesmith_oracle::{Artifacts, Confidence, Reason, Symptom, WrongInstruction};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Dump, PassRun};

use super::emission::{Mismatch, first_mismatch};
use super::{Cause, Component, Reasons, change, machine, mir};
use crate::experiment::{Experiment, Interpreted};
use crate::{Blame, operation};

/// The IR after a pass that changed it.
struct Step<'a> {
    dump: &'a Dump,
    artifacts: Artifacts,
    interpreted: Interpreted,
}

pub(super) fn cause(experiment: &Experiment, blame: &Blame) -> Result<Cause> {
    let (artifacts, symptom) = (&experiment.artifacts, &experiment.failing.symptom);
    let Builder { compiler, config, .. } = &experiment.failing.builder;
    let Some(ir) = experiment.ir() else { return Ok(Cause::default()) };
    let bisected = blame.pass.as_ref().map(|it| it.index);
    let brief = compiler.machine_dumps(ir, config)?.passes;
    let full;
    let (mut dumps, mut steps) = (&brief, ir_steps(experiment, &brief));
    // The IR passes are costly to print and execute, so that is done only if one of them is suspect.
    if !steps.last().is_some_and(|it| matches!(it.interpreted, Interpreted::Right))
        || bisected.is_some() && brief.iter().all(|it| it.index != bisected)
    {
        full = compiler.dumps(ir, config)?.passes;
        (dumps, steps) = (&full, ir_steps(experiment, &full));
    }
    if let Some(cause) = in_ir_pass(experiment, &steps) {
        return Ok(cause);
    }

    if let Some(cause) = in_emission(experiment, dumps) {
        return Ok(cause);
    }

    // The back end's passes add values that the machine code has too, and lose others. An instruction
    // that is wrong by either IR is wrong, so the earlier of the two comes first.
    let latest = steps.iter().rfind(|it| matches!(it.interpreted, Interpreted::Right));
    let given = (!symptom.evidence.ir_unchecked).then_some(artifacts);
    let rights = latest.map(|it| Some(&it.artifacts)).into_iter().chain([given]);
    let found = rights.filter_map(|it| experiment.locate(it, artifacts, symptom));
    let wrong = found.min_by_key(|it| (Reverse(it.reason.confidence), it.site));
    let cause = Cause::at(wrong, artifacts, symptom);
    if blame.complaint.is_some()
        && let Some(cause) = machine::by_verifier(experiment, cause.clone())?
    {
        return Ok(cause);
    }
    let unchecked =
        steps.iter().rev().take_while(|it| !matches!(it.interpreted, Interpreted::Right));
    let cause = match unchecked.last() {
        None => machine::cause(experiment, dumps, bisected, cause)?,
        Some(first) if bisected.is_some() && first.dump.index == bisected => {
            let reason = "The IR is right before this pass, and the kernel fails as soon as it runs. Its output could not be executed.";
            cause.in_pass(Component::BackEnd, &first.dump.pass, Reason::likely(reason))
        }
        // No IR can break a rule of the machine, or be to blame for an instruction that it left alone.
        Some(_) if !symptom.subject.is_unknown() || reaches_selection(&cause, &steps) => {
            machine::cause(experiment, dumps, bisected, cause)?
        }
        Some(_) => cause,
    };
    // Intel builds its releases without the options that print passes.
    let unprinted = blame.pass.as_ref().filter(|_| dumps.is_empty());
    Ok(match cause.component {
        None if let Some(pass) = unprinted.and_then(PassRun::rewriting_pass) => {
            let reason =
                "The kernel fails as soon as this pass runs. Its output could not be printed.";
            cause.in_pass(Component::BackEnd, pass, Reason::likely(reason))
        }
        None if given.is_some() => {
            let reason = "The IR that the back end is given is right, and its machine code is not.";
            cause.in_component(Component::BackEnd, Reason::confirmed(reason))
        }
        _ => cause,
    })
}

/// The cause of a code object that is not what the last pass left.
fn in_emission(experiment: &Experiment, dumps: &[Dump]) -> Option<Cause> {
    let (artifacts, symptom) = (&experiment.artifacts, &experiment.failing.symptom);
    let listing = Vec::from_iter(artifacts.machine_kernel()?.listing());
    listing.chunk_by(|a, b| a.function == b.function).find_map(|lines| {
        let last = mir::runs_on(dumps, lines[0].function).pop()?;
        let texts = Vec::from_iter(lines.iter().map(|it| it.text.as_str()));
        let Mismatch { mir, emitted, operation } = first_mismatch(last.after, &texts)?;
        let wrong = emitted.map(|at| WrongInstruction {
            site: lines[at].site.0,
            text: texts[at].into(),
            values: None,
            reason: Reason::likely("It is the first that is not as the last MIR has it."),
        });
        let cause = Cause {
            operation: Some(operation),
            change: Some(change::replacement(mir, emitted.map(|at| texts[at]))),
            ..Cause::at(wrong, artifacts, symptom)
        };
        let reason = "The code object differs from the MIR that the last pass leaves, so the fault lies in how that is emitted.";
        Some(cause.in_component(Component::BackEnd, Reason::likely(reason)))
    })
}

/// Whether the last of `steps` still has the operation that the wrong instruction stands for.
fn reaches_selection(cause: &Cause, steps: &[Step]) -> bool {
    let implemented = cause.values.as_ref().and_then(|it| it.implements.as_deref()).map(operation);
    let count = |step: &Step| {
        step.dump.text.lines().filter(|it| Some(operation(it)) == implemented).count()
    };
    let latest = steps.iter().rfind(|it| matches!(it.interpreted, Interpreted::Right));
    latest.zip(steps.last()).is_some_and(|(right, last)| (1..=count(last)).contains(&count(right)))
}

/// Executes each version of the IR, until its branches are rewritten in terms of lane masks.
fn ir_steps<'a>(experiment: &Experiment, dumps: &'a [Dump]) -> Vec<Step<'a>> {
    let annotated = regex!(r"call .*@llvm\.amdgcn\.(if|else|loop|end\.cf)\b");
    let mut versions = Vec::from_iter(dumps.iter().filter(|it| it.machine_function.is_none()));
    versions.dedup_by(|later, earlier| later.text.trim() == earlier.text.trim());
    let step = |dump: &'a Dump| {
        let artifacts = experiment.read(&dump.text);
        let interpreted = match experiment.interpret(&artifacts) {
            Interpreted::Wrong(it) if !agree(&it, &experiment.failing.symptom) => {
                Interpreted::Unknown
            }
            other => other,
        };
        Step { dump, interpreted, artifacts }
    };
    versions.into_iter().take_while(|it| !annotated.is_match(&it.text)).map(step).collect()
}

/// The pass after which the IR is wrong and stays so.
fn in_ir_pass(experiment: &Experiment, steps: &[Step]) -> Option<Cause> {
    let last_right = steps.iter().rposition(|it| matches!(it.interpreted, Interpreted::Right));
    let after = steps.get(last_right.map_or(0, |it| it + 1))?;
    let Interpreted::Wrong(symptom) = &after.interpreted else { return None };
    let before = last_right.map_or(&experiment.artifacts, |it| &steps[it].artifacts);
    // Any branch that steers around poison would seem to cure it, so its first use is marked instead.
    let is_poison = symptom.detail.contains("poison");
    let first_use = is_poison.then(|| experiment.locate(None, &after.artifacts, symptom)).flatten();
    let wrong = first_use.or_else(|| experiment.locate(Some(before), &after.artifacts, symptom));
    let mut cause = Cause::at(wrong, &after.artifacts, symptom).between_passes();
    let before = before.build.ir.as_deref().ok()?;
    // What was only inferred counts for less than the pass's one change.
    if cause.reasons.instruction.iter().all(|it| it.confidence < Confidence::Confirmed)
        && let Some(changed) = change::only_operation_changed(before, &after.dump.text)
        && cause.instruction.as_deref().map(operation) != Some(operation(&changed))
    {
        let instruction = Some(Reason::likely("No other kind of instruction has changed."));
        let reasons = Reasons { instruction, ..Reasons::default() };
        cause = Cause { instruction: Some(changed), reasons, ..Cause::default() };
    }
    let focus = cause.instruction.clone();
    let cause = cause.with_change(before, &after.dump.text, focus.as_deref());
    Some(match last_right {
        Some(_) => {
            let reason = "The IR is right before this pass and wrong after it.";
            cause.in_pass(Component::BackEnd, &after.dump.pass, Reason::confirmed(reason))
        }
        // Nothing shows the IR that the first pass was really given.
        None => {
            let reason = "The IR that the back end is given is right, and the first IR that it prints is wrong.";
            cause.in_component(Component::BackEnd, Reason::confirmed(reason))
        }
    })
}

/// Whether what is wrong with the `ir` could be what is wrong with the `machine` code. The back end
/// knows its target, and may do things that LangRef leaves undefined.
fn agree(ir: &Symptom, machine: &Symptom) -> bool {
    // It widens a small atomic to the aligned dword, which may reach past the end of a buffer.
    if regex!("[123]-byte access out of bounds").is_match(&ir.detail) {
        return false;
    }
    let [ir, machine] = [ir, machine].map(|it| &it.evidence.differences);
    let is_shared = ir.iter().any(|it| machine.iter().any(|other| other.element == it.element));
    // Undefined values and faults may come out as anything.
    is_shared || ir.is_empty() || machine.is_empty() || ir[0].actual == "undefined"
}
