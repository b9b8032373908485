//! Reduction ends on an input on which a GPU would show the fault.

use wavesmith_oracle::visibility::{machine_code_shows_fault, silent_writes};
use wavesmith_oracle::{Artifacts, Trial};
use wavesmith_runner::Program;
use wavesmith_toolchain::Config;
use wavesmith_triage::Failing;

use crate::common::{builder, case};

/// What `measure` says of a case that fails on clang 23, before and after its reduction.
fn before_and_after<T>(name: &str, measure: impl Fn(&dyn Trial, &Artifacts) -> T) -> [T; 2] {
    let (builder, program) = (builder(23, Config::default()), Program::Generated(case(name)));
    let symptom = program.run(&builder).expect("a verdict").symptoms.swap_remove(0);
    let failing = Failing { builder, program, symptom };
    let (reduced, _) = failing.clone().reduce_and_blame(None).expect("a reduction");
    assert!(reduced.symptom.is_same_kind(&failing.symptom));
    [failing, reduced].map(|Failing { builder, program, .. }| {
        let runner = program.runner(&builder).expect("a compiler").expect("a generated kernel");
        let artifacts = runner.build().expect("a build");
        runner.with_trial(|it| measure(it.expect("a defined input"), &artifacts))
    })
}

#[test]
fn a_nan_that_a_gpu_would_leave_as_it_is_gives_way_to_one_that_it_would_change() {
    let shows =
        before_and_after("copy-of-quiet-nan", |it, built| machine_code_shows_fault(it, built));
    assert_eq!(shows, [false, true]);
}

#[test]
fn an_atomic_whose_order_is_broken_ends_up_changing_memory() {
    assert_eq!(before_and_after("or-with-zero-in-loop", |it, _| silent_writes(it)), [2, 0]);
}
