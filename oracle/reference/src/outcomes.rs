//! Which ways each branch, select, comparison and carry of a kernel goes on an input.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use wavesmith_device::{LaneMask, Word};
use wavesmith_generator::syntax::{Expr, Op};

use crate::scalar::Operation;

/// The outcome of an operation whose first and last operands are equal.
const TIE: u32 = 2 << 14;

/// What the expressions of a kernel have done. Each is known by its hash.
#[derive(Default)]
pub(crate) struct Outcomes {
    /// A bit for each outcome that some lane has had.
    seen: FxHashMap<u64, u32>,
    /// The operands of each comparison in the first lane that reached it, in the order of execution.
    compared: Vec<(u64, [u64; 2])>,
}

fn bits<const N: usize>(facts: [bool; N]) -> u32 {
    facts.into_iter().fold(0, |bits, fact| bits << 2 | 1 << u32::from(fact))
}

impl Outcomes {
    /// Notes that of `lanes`, `condition` held in `taken`.
    pub(crate) fn note_branch(&mut self, condition: &Expr, lanes: LaneMask, taken: LaneMask) {
        // Lanes that go different ways exercise the handling of EXEC, and lanes that agree skip a block.
        let outcome = bits([taken.is_empty(), taken == lanes])
            | u32::from(!taken.is_empty() && taken != lanes) << 4;
        *self.seen.entry(FxBuildHasher.hash_one(condition)).or_default() |= outcome << 24;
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
        let (hash, mut lanes) = (FxBuildHasher.hash_one(expr), lanes.peekable());
        let is_first = !self.seen.contains_key(&hash);
        if let Some([a, b, _]) = lanes.peek().filter(|_| is_first && operation.op.compares()) {
            self.compared.push((hash, [a.bits, b.bits]));
        }
        if let Some(outcomes) = lanes.map(outcome).reduce(|all, it| all | it) {
            *self.seen.entry(hash).or_default() |= outcomes;
        }
    }

    /// How many of its outcomes `known` lacks.
    pub(crate) fn beyond(&self, known: &Self) -> u32 {
        self.seen.iter().map(|(&expr, bits)| (bits & !known.of(expr)).count_ones()).sum()
    }

    /// Adds those of `other`.
    pub(crate) fn add(&mut self, other: &Self) {
        other.seen.iter().for_each(|(&expr, bits)| *self.seen.entry(expr).or_default() |= bits);
    }

    /// The outcomes that it shares with `other`.
    pub(crate) fn shared_with(&self, other: &Self) -> Self {
        let seen = self.seen.iter().map(|(&expr, bits)| (expr, bits & other.of(expr))).collect();
        Self { seen, ..Self::default() }
    }

    /// The operands of its comparisons that never have equal ones in `known`.
    pub(crate) fn without_tie_in(&self, known: &Self) -> impl Iterator<Item = [u64; 2]> {
        self.compared.iter().filter(|(expr, _)| known.of(*expr) & TIE == 0).map(|it| it.1)
    }

    fn of(&self, expr: u64) -> u32 {
        self.seen.get(&expr).copied().unwrap_or(0)
    }
}
