//! The cause of wrong IR: a pass of the optimiser, the front end, or a library.

use anyhow::Result;
use wavesmith_generator::Kernel;
use wavesmith_generator::syntax::Stmt;
use wavesmith_oracle::{Artifacts, Reason};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Lang, PassRun, pass_argument};

use super::{Cause, Component};
use crate::Blame;
use crate::experiment::{Experiment, Interpreted};

pub(super) fn cause(experiment: &Experiment, blame: &Blame) -> Result<Cause> {
    match &blame.pass {
        Some(pass) => in_optimiser(experiment, pass),
        None => before_optimiser(experiment),
    }
}

/// Bisection has executed the IR on both sides of `pass`, so here it is a direct witness.
fn in_optimiser(experiment: &Experiment, pass: &PassRun) -> Result<Cause> {
    let name = pass_argument(&pass.name);
    let (before, after) = (limited(experiment, pass.index - 1)?, limited(experiment, pass.index)?);
    let Some((before, after)) = before.zip(after) else {
        let reason = Reason::likely("The compile fails as soon as this pass runs.");
        return Ok(Cause::default().in_pass(Component::Optimiser, &name, reason));
    };
    let (cause, reason) = match (experiment.interpret(&before), experiment.interpret(&after)) {
        (Interpreted::Right, Interpreted::Wrong(symptom)) => {
            let wrong = experiment.locate(Some(&before), &after, &symptom);
            let reason = "The IR is right before this pass and wrong after it.";
            (Cause::at(wrong, &after, &symptom).between_passes(), Reason::confirmed(reason))
        }
        _ => {
            let reason = "The IR fails as soon as this pass runs, but it could not be executed on both sides of it.";
            (in_final_ir(experiment), Reason::likely(reason))
        }
    };
    let [before, after] = [&before, &after].map(|it| it.build.ir.as_deref().unwrap_or_default());
    let focus = cause.instruction.clone();
    Ok(cause.with_change(before, after, focus.as_deref()).in_pass(
        Component::Optimiser,
        &name,
        reason,
    ))
}

fn before_optimiser(experiment: &Experiment) -> Result<Cause> {
    let (program, lang) = (&experiment.failing.program, experiment.failing.builder.config.lang);
    let cause = in_final_ir(experiment);
    if program.is_ir() {
        return Ok(cause);
    }
    if lang != Lang::Hip {
        // Reduction has removed every call that the fault does not need.
        let reason = "The IR is wrong before any optional pass runs, and the kernel needs a call into the library to fail.";
        return Ok(match program.case().is_some_and(|it| calls_library(&it.kernel)) {
            true => cause.in_component(Component::Library, Reason::likely(reason)),
            false => cause,
        });
    }
    let Some(unoptimised) = experiment.unoptimised_ir()? else {
        let reason = Reason::confirmed("The compile fails with no pass running.");
        return Ok(cause.in_component(Component::FrontEnd, reason));
    };
    let unoptimised = experiment.read(&unoptimised);
    let Interpreted::Wrong(symptom) = experiment.interpret(&unoptimised) else { return Ok(cause) };
    let first = Cause::at(experiment.locate(None, &unoptimised, &symptom), &unoptimised, &symptom);
    let cause = if first.is_unknown() { cause } else { first.between_passes() };
    let reason = Reason::confirmed("The IR is wrong before any pass has run.");
    Ok(cause.in_component(Component::FrontEnd, reason))
}

fn in_final_ir(experiment: &Experiment) -> Cause {
    let (artifacts, symptom) = (&experiment.artifacts, &experiment.failing.symptom);
    Cause::at(experiment.locate(None, artifacts, symptom), artifacts, symptom)
}

/// The IR after only `limit` optional passes, unless the compile fails.
fn limited(experiment: &Experiment, limit: usize) -> Result<Option<Artifacts>> {
    let Builder { compiler, config, .. } = &experiment.failing.builder;
    let ir = compiler.emit_ir_limited(experiment.runner.input(), config, limit)?;
    Ok(ir.ok().map(|it| experiment.read(&it)))
}

/// Whether the kernel has an operation that SYCL and HIP's headers implement as a function.
fn calls_library(kernel: &Kernel) -> bool {
    kernel.statements().any(|it| {
        it.atomic().is_some()
            || kernel.has_wave_operation(it)
            || matches!(
                it,
                Stmt::ImageLoad(_)
                    | Stmt::ImageStore { .. }
                    | Stmt::ImageAtomic { .. }
                    | Stmt::Barrier
                    | Stmt::Fence(_)
            )
    })
}
