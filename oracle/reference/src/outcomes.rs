//! Which ways each branch, select, comparison and carry of a kernel goes on an input. A wrong
//! instruction shows only on an input that makes it matter, so the inputs that between them go the
//! most ways are the ones to run.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use wavesmith_device::{LaneMask, Word};
use wavesmith_generator::syntax::{DataModel, Expr, Op};
use wavesmith_generator::{Input, Kernel};

use crate::Conditions;
use crate::evaluate::evaluate_noting;
use crate::scalar::Operation;

/// For each expression, by its hash, a bit for each outcome that some lane has had.
#[derive(Default)]
pub(crate) struct Outcomes(FxHashMap<u64, u32>);

fn bits<const N: usize>(facts: [bool; N]) -> u32 {
    facts.into_iter().fold(0, |bits, fact| bits << 2 | 1 << u32::from(fact))
}

impl Outcomes {
    /// Notes that of `lanes`, `condition` held in `taken`.
    pub(crate) fn note_branch(&mut self, condition: &Expr, lanes: LaneMask, taken: LaneMask) {
        // Lanes that go different ways exercise the handling of EXEC, and lanes that agree skip a block.
        let outcome = bits([taken.is_empty(), taken == lanes])
            | u32::from(!taken.is_empty() && taken != lanes) << 4;
        *self.0.entry(FxBuildHasher.hash_one(condition)).or_default() |= outcome << 24;
    }

    /// Notes the `operation` of `expr`. Each lane has its first operand, its last one and its result.
    pub(crate) fn note_operation(
        &mut self,
        expr: (Op, &[Expr]),
        operation: Operation,
        lanes: impl Iterator<Item = [Word; 3]>,
    ) {
        let is_negative = |word: Word, size: usize| word.bits >> (8 * size - 1) & 1 != 0;
        let outcome = |[a, b, result]: [Word; 3]| {
            let (low_a, low_b) = (a.bits as u32, b.bits as u32);
            bits([
                a.bits == b.bits,
                low_a < low_b,
                low_a.overflowing_add(low_b).1,
                is_negative(a, operation.first.size()),
                is_negative(b, operation.last.size()),
                result.bits == 0,
                result.bits == a.bits,
                result.bits == b.bits,
            ])
        };
        *self.0.entry(FxBuildHasher.hash_one(expr)).or_default() |=
            lanes.map(outcome).fold(0, |all, it| all | it);
    }

    /// How many of its outcomes `known` lacks.
    fn beyond(&self, known: &Self) -> u32 {
        let new = |(expr, bits): (_, &u32)| (bits & !known.0.get(expr).unwrap_or(&0)).count_ones();
        self.0.iter().map(new).sum()
    }
}

/// `candidates` for `kernel`, each ahead of those that add fewer outcomes to the ones before it. Those
/// on which it is undefined come last.
pub fn rank_inputs(kernel: &Kernel, candidates: Vec<Input>) -> Vec<Input> {
    let (waivers, fast_math) = (Default::default(), kernel.small_floats);
    let conditions = Conditions {
        model: DataModel::Lp64,
        waivers,
        atomic_attribute: false,
        fast_math,
        flushes: false,
    };
    let mut left = Vec::from_iter(
        candidates.into_iter().map(|it| (evaluate_noting(kernel, &it, conditions), it)),
    );
    let (mut known, mut ranked) = (Outcomes::default(), Vec::new());
    // The last of equals is the maximum, so this keeps their order.
    while let Some(best) =
        (0..left.len()).rev().max_by_key(|&at| left[at].0.as_ref().map(|it| it.beyond(&known)))
    {
        let (outcomes, input) = left.remove(best);
        for (expr, bits) in outcomes.into_iter().flat_map(|it| it.0) {
            *known.0.entry(expr).or_default() |= bits;
        }
        ranked.push(input);
    }
    ranked
}
