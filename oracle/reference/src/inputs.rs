//! Chooses the inputs that a kernel runs on. A wrong instruction shows only on an input that makes it
//! matter, so the best inputs are those that between them give the most [`Outcomes`].

use wavesmith_generator::syntax::DataModel;
use wavesmith_generator::{Input, Kernel};

use crate::Conditions;
use crate::evaluate::{evaluate, evaluate_noting};
use crate::outcomes::Outcomes;

/// How many of the best candidates are also tried with ties in their comparisons.
const ADJUSTED: usize = 4;

struct Candidate {
    input: Input,
    /// There are none if the kernel is undefined on it.
    outcomes: Option<Outcomes>,
}

fn conditions(kernel: &Kernel, model: DataModel) -> Conditions {
    Conditions {
        model,
        generation: Default::default(),
        waivers: Default::default(),
        atomic_attribute: false,
        fast_math: kernel.small_floats,
        flushes: false,
    }
}

/// Whether `kernel` is defined on `input`, for every host.
pub fn is_defined_on(kernel: &Kernel, input: &Input) -> bool {
    let holds = |model| evaluate(kernel, input, conditions(kernel, model)).is_ok();
    holds(DataModel::Lp64) && (!kernel.depends_on_host() || holds(DataModel::Llp64))
}

/// `candidates` for `kernel` and a few that are derived from them, with the best first. Those on which
/// it is undefined come last.
pub fn rank_inputs(kernel: &Kernel, candidates: Vec<Input>) -> Vec<Input> {
    let conditions = conditions(kernel, DataModel::Lp64);
    let tried = |input| Candidate { outcomes: evaluate_noting(kernel, &input, conditions), input };
    let (mut ranked, known) = rank(candidates.into_iter().map(tried).collect());
    // Random values seldom tie, yet only a tie tells `<` from `<=`. An operand often comes straight from
    // memory, where it can be given the other's value.
    let adjusted = ranked.iter().take(ADJUSTED).enumerate().filter_map(|(nth, it)| {
        let mut input = it.input.clone();
        for operands in it.outcomes.as_ref()?.without_tie_in(&known) {
            input.replace_value(kernel, operands[nth % 2], operands[1 - nth % 2]);
        }
        (input != it.input).then(|| tried(input))
    });
    ranked.extend(Vec::from_iter(adjusted));
    rank(ranked).0.into_iter().map(|it| it.input).collect()
}

/// Puts each candidate ahead of those that add less to the ones before it, and gives all their outcomes.
fn rank(mut left: Vec<Candidate>) -> (Vec<Candidate>, Outcomes) {
    let (mut once, mut twice, mut ranked) = (Outcomes::default(), Outcomes::default(), Vec::new());
    loop {
        // What follows an operation may hide its result, so a second input with that outcome helps too.
        let gain = |it: &Outcomes| 4 * it.beyond(&once) + it.beyond(&twice);
        // The last of equals is the maximum, so this keeps their order.
        let best = (0..left.len()).rev().max_by_key(|&at| left[at].outcomes.as_ref().map(gain));
        let Some(best) = best.map(|at| left.remove(at)) else { return (ranked, once) };
        if let Some(outcomes) = &best.outcomes {
            twice.add(&outcomes.shared_with(&once));
            once.add(outcomes);
        }
        ranked.push(best);
    }
}
