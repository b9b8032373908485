//! A small run of the fault-injection benchmark.

#[allow(dead_code, reason = "the benchmark's report uses the rest")]
#[path = "../../measure/benches/faults/experiment/mod.rs"]
mod experiment;

use experiment::{Kind, Outcome, Plan};

use crate::common;

#[test]
fn most_planted_faults_are_caught_and_no_equivalent_one_is() {
    use Kind::{Glc, Invalidate, IrMarker, IrOperand, IrOrder, IrScope, Opcode, Wait};
    let kinds = vec![IrOrder, IrScope, IrMarker, IrOperand, Wait, Invalidate, Glc, Opcode];
    let plan = Plan { seed: 1, kernels: 16, mutants: 8, kinds };
    let trials = experiment::run(common::clang(23), &plan).expect("a run");
    let is_caught = |outcome: &Outcome| matches!(outcome, Outcome::Caught(_));
    let (equivalent, faults): (Vec<_>, Vec<_>) =
        trials.iter().partition(|it| it.mutation.equivalence.is_some());
    for trial in equivalent {
        assert!(!is_caught(&trial.outcome), "{}\n{}", trial.outcome, trial.context);
    }
    let caught = faults.iter().filter(|it| is_caught(&it.outcome)).count();
    // The bar leaves room for the equivalent mutants that only reading can tell.
    assert!(caught >= 32 && 3 * caught >= 2 * faults.len(), "{caught} of {}", faults.len());
}
