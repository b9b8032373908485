//! The cause of a compile that fails.

use anyhow::Result;
use wavesmith_oracle::Reason;
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Dump, Failure, FailureKind, Step, pass_argument};

use super::{Cause, Component, front_end, machine};
use crate::Blame;
use crate::experiment::Experiment;

pub(super) fn cause(experiment: &Experiment, failure: &Failure, blame: &Blame) -> Result<Cause> {
    let Builder { compiler, config, .. } = &experiment.failing.builder;
    let running = || Reason::likely("The compile fails while this pass is running.");
    let unknown = Cause::default();
    let ir = match experiment.ir() {
        Some(_) if blame.step == Step::FrontEnd => return front_end::cause(experiment, blame),
        Some(ir) => ir,
        None => {
            return Ok(match &failure.pass {
                Some(pass) => {
                    unknown.in_pass(Component::Optimiser, &pass_argument(pass), running())
                }
                None => front_end::cause(experiment, blame)?,
            });
        }
    };
    let in_back_end = Reason::confirmed("The back end fails on the front end's IR.");
    // Each further compile would take the whole limit.
    if failure.hit_limit() {
        return Ok(unknown.in_component(Component::BackEnd, in_back_end));
    }
    // Invalid MIR often goes unnoticed until a later pass trips over it.
    if let Some(cause) = machine::by_verifier(experiment, Cause::default())? {
        return Ok(cause);
    }
    // These two are reported by a check, and not by the pass that made the code.
    let is_from_check = failure.headline.starts_with("Illegal instruction")
        || matches!(failure.kind, FailureKind::InvalidIr | FailureKind::InvalidMachineCode);
    let Some(pass) = compiler.failing_pass(ir, config)?.filter(|_| !is_from_check) else {
        return Ok(unknown.in_component(Component::BackEnd, in_back_end));
    };
    // Either an IR pass makes something that it should not, or the later pass should cope with it.
    let bisected = blame.pass.as_ref().map(|it| it.index);
    let dumps = if bisected.is_some() { compiler.dumps(ir, config)?.passes } else { Vec::new() };
    let is_earlier =
        |it: &&Dump| it.index == bisected && it.machine_function.is_none() && it.pass != pass;
    Ok(match dumps.iter().find(is_earlier) {
        Some(Dump { pass: earlier, .. }) => {
            let reason =
                format!("{pass} fails on IR that {earlier} has made, and either may be at fault.");
            unknown.in_component(Component::BackEnd, Reason::confirmed(reason))
        }
        None => unknown.in_pass(Component::BackEnd, &pass, running()),
    })
}
