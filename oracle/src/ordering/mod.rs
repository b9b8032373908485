//! The `ordering` oracle: on the executed path, tested code synchronises at least as much as its
//! source. The source of IR is the reference, and the source of machine code is the IR.
//!
//! Waves may take the arms of a branch in any order, so the two traces are compared one thread at a
//! time. [`align`] finds the tested accesses that can stand for each source atomic, and a rule is
//! broken only if none of them keeps it. What cannot be matched is a gap.

mod align;
mod flaw;
mod ir;
mod machine;
mod motion;
mod sharing;
mod shortage;
mod thread;
mod timeline;
mod volatile;

use wavesmith_device::Execution;

use crate::policy::Dialect;
use crate::{Oracle, Stage, Symptom, Unchecked, Verdict};
use align::{Alignment, Doubt};
use flaw::Flaw;
use machine::Hardware;
use sharing::Sharing;
use thread::{Thread, WaveTrace};
use timeline::Timeline;

/// Holds an execution of IR to the reference's.
pub(crate) fn check_ir(dialect: Dialect, source: &Execution, tested: &Execution) -> Verdict {
    compare(Stage::Ir, source, tested, |_| {
        |alignment: &Alignment| {
            let others = [motion::moved(alignment), volatile::in_ir(alignment)];
            ir::flaws(alignment, dialect).chain(others.into_iter().flatten()).collect()
        }
    })
}

/// What an execution of `kernel` lacks that both the reference and, if it was run, the IR ask for.
pub(crate) fn check_machine_code(
    kernel: &wavesmith_isa::Kernel,
    dialect: Dialect,
    reference: &Execution,
    ir: Option<&Execution>,
    tested: &Execution,
) -> Verdict {
    let check = |source, implies_one_address_space| {
        let (chip, splits_groups) = (kernel.chip(), kernel.splits_groups());
        check_sequences(Hardware { chip, splits_groups, implies_one_address_space }, source, tested)
    };
    let of_ir = ir.map(|ir| check(ir, false));
    if of_ir.as_ref().is_some_and(Verdict::is_pass) {
        return Verdict::default();
    }
    // IR may ask for more than its source, and a report needs the source's site.
    let mut verdict = check(reference, dialect.one_address_space);
    if let Some(of_ir) = of_ir {
        let is_confirmed = |it: &mut Symptom| of_ir.symptoms.iter().any(|ir| ir.rule == it.rule);
        let unconfirmed = verdict.symptoms.extract_if(.., |it| !is_confirmed(it)).count();
        if unconfirmed > 0 {
            of_ir.unchecked.into_iter().for_each(|gap| verdict.skip(gap));
        }
    }
    verdict
}

fn check_sequences(hardware: Hardware, source: &Execution, tested: &Execution) -> Verdict {
    compare(Stage::Isa, source, tested, |wave| {
        let timeline = Timeline::new(wave);
        move |alignment: &Alignment| {
            let others = [
                volatile::in_machine_code(alignment, &timeline),
                motion::moved(alignment),
                motion::scalar_load(alignment, &timeline),
            ];
            let sequences = machine::flaws(alignment, &timeline, hardware);
            sequences.chain(others.into_iter().flatten()).collect()
        }
    })
}

/// Whether `symptom` accounts for a wrong result in the emulator. The others are claims about a
/// path, which such a result may have left.
pub(crate) fn explains_results(symptom: &Symptom) -> bool {
    symptom.rule.name == flaw::Kind::ScalarLoad.rule().name
}

/// `prepare` gives the check for the threads of one tested wave.
fn compare<Check: Fn(&Alignment) -> Vec<Flaw>>(
    stage: Stage,
    source: &Execution,
    tested: &Execution,
    prepare: impl Fn(&WaveTrace) -> Check,
) -> Verdict {
    let (sharing, mut verdict) = (Sharing::new(source), Verdict::default());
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
            let mut flaws = check(&alignment);
            let mut doubt = alignment.doubt;
            if !flaws.is_empty() && alignment.may_have_diverged() {
                (flaws, doubt) = (Vec::new(), Some(Doubt::OtherPath));
            }
            if let Some(doubt) = doubt {
                verdict.skip(Unchecked::at(stage, [Oracle::Ordering], doubt));
            }
            for flaw in flaws {
                if !reported.contains(&flaw.identity()) {
                    reported.push(flaw.identity());
                    verdict.symptoms.push(flaw.symptom(stage, &threads[0]));
                }
            }
        }
    }
    verdict
}

#[cfg(test)]
mod tests;
