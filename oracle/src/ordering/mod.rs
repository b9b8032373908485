//! The `ordering` oracle checks that, on the executed path, the tested code synchronises at least
//! as much as its source. IR is compared with the reference, and machine code with the IR.
//!
//! Waves may take the arms of a branch in any order, so the two traces are compared one thread at a
//! time. [`align`] finds the tested accesses that could implement each source atomic, and a rule is
//! broken only if all of them violate it. A thread that cannot be matched is inconclusive.
//!
//! Each executor lays out LDS and `__device__` variables differently, so each of the two is matched
//! as if it were one word. Polls and retries count once, because their number depends on the schedule.
//! A fence leaves no event in machine code, so it is placed by the atomics, barriers and shared
//! accesses around it. A run whose results are already wrong is not checked.

mod align;
mod assign;
mod ir;
mod machine;
mod motion;
mod sharing;
mod thread;
mod timeline;
mod violation;
mod volatile;

use wavesmith_device::Execution;

use crate::policy::Conventions;
use crate::{Oracle, OrderingRule, RuleName, Stage, Symptom, Unchecked, Verdict};
use align::{Alignment, Inconclusive};
use machine::Hardware;
use sharing::Sharing;
use thread::{Thread, WaveTrace};
use timeline::Timeline;
use violation::Violation;

/// What is known of the paths of the source's threads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Paths {
    /// They depend on the schedule, so a serial order of the atomics is searched for that matches the
    /// tested code's. With weak memory, correct code need not have one.
    Matched,
    /// Each is the same on every schedule, apart from how often it polls or retries.
    Fixed,
    /// They are fixed, and the trace has no failed poll or retry.
    WithoutRetries,
}

/// Checks an execution of IR against the reference execution.
pub(crate) fn check_ir(
    conventions: Conventions,
    source: (&Execution, Paths),
    tested: &Execution,
) -> Verdict {
    compare(Stage::Ir, source, tested, |_| {
        |alignment: &Alignment| {
            let others = [motion::moved(alignment), volatile::in_ir(alignment)];
            ir::violations(alignment, conventions).chain(others.into_iter().flatten()).collect()
        }
    })
}

/// Finds the synchronisation that an execution of `kernel` lacks. It must be required by the
/// reference, and also by the IR if that was run.
pub(crate) fn check_machine_code(
    kernel: &wavesmith_isa::Kernel,
    conventions: Conventions,
    (reference, paths): (&Execution, Paths),
    ir: Option<&Execution>,
    tested: &Execution,
) -> Verdict {
    let check = |source, paths, implies_one_address_space| {
        let hardware = Hardware {
            chip: kernel.chip(),
            splits_groups: kernel.splits_groups(),
            is_single_wave: kernel.is_single_wave(),
            implies_one_address_space,
        };
        check_sequences(hardware, (source, paths), tested)
    };
    let of_ir = ir.map(|ir| check(ir, paths.min(Paths::Fixed), false));
    if of_ir.as_ref().is_some_and(Verdict::is_pass) {
        return Verdict::default();
    }
    // IR may ask for more than its source, and a report needs the source's site.
    let mut verdict = check(reference, paths, conventions.one_address_space);
    if let Some(of_ir) = of_ir {
        let is_confirmed = |it: &mut Symptom| of_ir.symptoms.iter().any(|ir| ir.rule == it.rule);
        let unconfirmed = verdict.symptoms.extract_if(.., |it| !is_confirmed(it)).count();
        if unconfirmed > 0 {
            of_ir.unchecked.into_iter().for_each(|unchecked| verdict.skip(unchecked));
        }
    }
    verdict
}

fn check_sequences(hardware: Hardware, source: (&Execution, Paths), tested: &Execution) -> Verdict {
    compare(Stage::Isa, source, tested, |wave| {
        let timeline = Timeline::new(wave);
        move |alignment: &Alignment| {
            let others = [
                volatile::in_machine_code(alignment, &timeline, hardware.chip),
                motion::moved(alignment),
                motion::scalar_load(alignment, &timeline),
            ];
            let sequences = machine::violations(alignment, &timeline, hardware);
            sequences.chain(others.into_iter().flatten()).collect()
        }
    })
}

/// Whether `symptom` can explain a wrong result in the emulator. The other rules assume that the
/// thread took the source's path, which a wrong value may have changed.
pub(crate) fn explains_results(symptom: &Symptom) -> bool {
    symptom.rule.name == RuleName::Ordering(OrderingRule::ScalarLoadAfterAcquire)
}

/// `prepare` gives the check for the threads of one tested wave.
fn compare<Check: Fn(&Alignment) -> Vec<Violation>>(
    stage: Stage,
    (source, paths): (&Execution, Paths),
    tested: &Execution,
    prepare: impl Fn(&WaveTrace) -> Check,
) -> Verdict {
    let (sharing, mut verdict) = (Sharing::new(source, paths), Verdict::default());
    let mut reported = Vec::new();
    for (ours, theirs) in WaveTrace::split(source).iter().zip(&WaveTrace::split(tested)) {
        let lanes = ours.representatives();
        if lanes.is_empty() {
            continue;
        }
        let check = prepare(theirs);
        for lane in lanes.iter() {
            let threads = [ours, theirs].map(|wave| Thread::new(wave, lane as u8));
            let alignment = Alignment::new(&threads, &sharing);
            let mut violations = check(&alignment);
            let mut inconclusive = alignment.inconclusive;
            if !violations.is_empty() && alignment.may_have_diverged() {
                (violations, inconclusive) = (Vec::new(), Some(Inconclusive::OtherPath));
            }
            if let Some(inconclusive) = inconclusive {
                verdict.skip(Unchecked::at(stage, [Oracle::Ordering], inconclusive));
            }
            for violation in violations {
                if !reported.contains(&violation.identity()) {
                    reported.push(violation.identity());
                    verdict.symptoms.push(violation.symptom(stage, &threads[0]));
                }
            }
        }
    }
    verdict
}

#[cfg(test)]
mod tests;
