//! A small run of the fault-injection benchmark.

#[allow(dead_code, reason = "the benchmark's report uses the rest")]
#[path = "../../measure/benches/faults/experiment/mod.rs"]
mod experiment;

use experiment::{Kind, Outcome, Plan};
use wavesmith_toolchain::Arch;

use crate::common;

#[test]
fn nine_in_ten_planted_faults_are_caught_and_no_equivalent_one_is() {
    use Kind::{Glc, Invalidate, IrMarker, IrOpcode, IrOperand, IrOrder, IrScope, Opcode, Wait};
    let kinds =
        vec![IrOrder, IrScope, IrMarker, IrOpcode, IrOperand, Wait, Invalidate, Glc, Opcode];
    let plan = Plan { arch: None, seed: 1, kernels: 72, mutants: 8, kinds, only_sync: false };
    let trials = experiment::run(common::clang(23), &plan).expect("a run");
    let is_caught = |outcome: &Outcome| matches!(outcome, Outcome::Caught(_));
    let (equivalent, faults): (Vec<_>, Vec<_>) =
        trials.iter().partition(|it| it.mutation.equivalence.is_some());
    for trial in equivalent {
        assert!(!is_caught(&trial.outcome), "{}\n{}", trial.outcome, trial.context);
    }
    for &kind in &plan.kinds {
        // A mutant that is not valid code is left out.
        assert!(trials.iter().filter(|it| it.mutation.kind == kind).count() >= 6, "{kind}");
    }
    let missed = Vec::from_iter(faults.iter().filter(|it| !is_caught(&it.outcome)));
    for trial in &missed {
        // These kinds break a rule whatever the input is. Others may change no result at all, as
        // when a fence loses its invalidate in a thread that has read no atomic.
        let breaks_rule = matches!(trial.mutation.kind, IrOrder | IrScope | IrMarker);
        let is_checked = !matches!(trial.outcome, Outcome::Inconclusive(_));
        assert!(is_checked && !breaks_rule, "{}\n{}", trial.outcome, trial.context);
    }
    assert!(faults.len() - missed.len() >= 32, "only {} faults were planted", faults.len());
    assert!(10 * missed.len() <= faults.len(), "{} of {} are missed", missed.len(), faults.len());
}

#[test]
fn gfx950_needs_every_s_nop_but_those_before_a_carry_in() {
    let (arch, kinds) = (Some(Arch::GFX950), vec![Kind::Nop]);
    let plan = Plan { arch, seed: 1, kernels: 20, mutants: 40, kinds, only_sync: false };
    let trials = experiment::run(common::clang(23), &plan).expect("a run");
    let count = |is_equivalent, is_caught| {
        let alike = trials.iter().filter(|it| it.mutation.equivalence.is_some() == is_equivalent);
        alike.filter(|it| matches!(it.outcome, Outcome::Caught(_)) == is_caught).count()
    };
    assert_eq!(count(true, true), 0, "an equivalent fault is caught");
    let [equivalent, caught, missed] =
        [count(true, false), count(false, true), count(false, false)];
    assert!(equivalent >= 5 && caught >= 5.max(2 * missed), "{equivalent} {caught} {missed}");
}

#[test]
fn executing_alone_finds_most_missing_waits_invalidates_and_write_backs() {
    let kinds = vec![Kind::Wait, Kind::Invalidate, Kind::WriteBack];
    let plan = Plan { arch: None, seed: 1, kernels: 40, mutants: 20, kinds, only_sync: true };
    let mut trials = experiment::run(common::clang(23), &plan).expect("a run");
    // The rules and the weak memory check each other.
    for trial in trials.iter().filter(|it| it.goes_wrong) {
        assert!(trial.breaks_rule, "{}\n{}", trial.outcome, trial.context);
    }
    trials.retain(|it| it.breaks_rule);
    for kind in plan.kinds {
        assert!(trials.iter().any(|it| it.mutation.kind == kind && it.goes_wrong), "{kind}");
    }
    let wrong = trials.iter().filter(|it| it.goes_wrong).count();
    assert!(5 * wrong >= 4 * trials.len(), "only {wrong} of {} go wrong", trials.len());
}
