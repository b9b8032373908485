//! Runs machine code again with weak memory, where a missing wait, write-back or invalidate gives a
//! wrong value. The `ordering` and `machine` rules look for the same faults by other means, so each
//! is a check on the other.

mod interleaving;
mod placement;

use wavesmith_device::Schedule;
use wavesmith_isa::{Emulation, Kernel, Resume, StaleRead, Staleness};

pub(crate) use self::placement::Sharing;
use crate::policy::Conventions;
use crate::{Class, MachineRule, Mark, Paths, RuleName, Stage, Symptom, Trial, Unchecked, Verdict};

/// Checks a `trial` on which `kernel` is right with coherent memory. A wrong value becomes the
/// consequence of a rule that is broken in `machine` or `ordering`, or else a symptom of its own.
pub(crate) fn check(
    kernel: &Kernel,
    trial: &dyn Trial,
    conventions: Conventions,
    machine: &mut [Symptom],
    ordering: &mut Verdict,
) {
    use MachineRule::{CountAfterFlat, ReadBeforeWait, WriteBeforeWait};
    let uses_late_load = |it: &&mut Symptom| {
        matches!(it.rule.name, RuleName::Machine(ReadBeforeWait | WriteBeforeWait | CountAfterFlat))
    };
    // Without either, a weak run does just what the coherent one did.
    let late_load = machine.iter_mut().find(uses_late_load);
    if late_load.is_none() && !trial.setup().sharing.waves_communicate(trial.reference()) {
        return;
    }
    match late_load.or(ordering.symptoms.iter_mut().find(|it| it.class == Class::Wrong)) {
        Some(broken) => {
            *broken = broken.clone().causing(run(kernel, trial, conventions).unwrap_or_default())
        }
        None if trial.paths() == Paths::Matched => {}
        None => match run(kernel, trial, conventions) {
            Ok(wrong) => ordering.symptoms.extend(wrong),
            Err(unchecked) => ordering.skip(unchecked),
        },
    }
}

fn run(
    kernel: &Kernel,
    trial: &dyn Trial,
    conventions: Conventions,
) -> Result<Option<Symptom>, Unchecked> {
    let resume = match trial.schedule() {
        Schedule::InOrder => Resume::Newest,
        Schedule::Seeded(seed) => {
            [Resume::Newest, Resume::Oldest, Resume::Seeded(seed)][(seed % 3) as usize]
        }
    };
    let weakness = trial.setup().sharing.weakness(trial.reference(), conventions, resume);
    let run = kernel.execute_weakly(trial.launch(), &weakness, trial.fuel());
    let run = run.map_err(|error| Unchecked::of_execution(Stage::Isa, error))?;
    let wrong = trial.compare(Stage::Isa, &run.execution).outcome?;
    Ok(wrong.map(|it| explained(it, kernel, trial, &run)))
}

/// `wrong` with the stale read that led to it, if there was one.
fn explained(mut wrong: Symptom, kernel: &Kernel, trial: &dyn Trial, run: &Emulation) -> Symptom {
    let trace = &run.execution.trace;
    // A load that faults in a later lane never enters the trace.
    let is_traced = |it: &StaleRead| (it.read.0 as usize) < trace.events().len();
    let Some(stale) = run.stale_read.filter(is_traced) else { return wrong };
    let cause = match stale.cause {
        Staleness::Outstanding => "an outstanding write".into(),
        Staleness::NotWrittenBack(cache) => format!("a write that stays in {}", cache.name),
        Staleness::NotInvalidated(cache) => format!("a stale line in {}", cache.name),
    };
    wrong.evidence.interleaving =
        interleaving::leading_to(stale, kernel, trial.views(), &run.execution);
    wrong.evidence.marks = [stale.write, stale.read].map(|it| Mark::Site(trace[it].site.0)).into();
    let detail = format!("{}, because of {cause}", wrong.detail);
    Symptom { rule: RuleName::StaleRead.into(), detail, ..wrong }.about(cause)
}
