//! Bitwise expressions of three inputs, which the back end turns into one truth table. Each step may
//! use any earlier one, so that the expression is a graph and not a tree.

use super::{Builder, ExprSpec, Position, unsigned};
use crate::syntax::{Block, Expr, Op, Scalar, Stmt};

impl Builder<'_> {
    pub(super) fn logic_definition(&mut self, at: Position) -> Block {
        let (ty, uniformity) = (self.type_where(Scalar::is_integer), self.any_uniformity());
        let value = self.ternary_logic(ty, at.spec(uniformity, 1));
        vec![Stmt::assign(self.define(ty, uniformity), value)]
    }

    pub(super) fn ternary_logic(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let word = if ty.least_bits() == 64 { Scalar::U64 } else { Scalar::U32 };
        let leaf = ExprSpec { depth: 0, ..spec };
        let mut values = vec![self.value(ty, leaf).cast(word), self.value(ty, leaf).cast(word)];
        values.extend(self.rng.one_in(2).then(|| self.value(ty, leaf).cast(word)));
        let mut last = self.logic_step(values[0].clone(), values[1].clone());
        for _ in 0..self.rng.range(2..=4) {
            values.push(last.clone());
            let other =
                self.rng.pick_any(values.iter().rev().take(4).cloned()).unwrap_or(last.clone());
            last = match self.rng.below(4) {
                0 => self.near_logic_step(last, other, word),
                1 => {
                    let inner = self.near_logic_step(last.clone(), other, word);
                    self.logic_step(inner, last)
                }
                _ => self.logic_step(last, other),
            };
        }
        // Where only some bits are demanded, the back end finds logic in other operations too.
        match self.rng.below(4) {
            0 => last.cast(word.signed()).with(Op::ShiftRight, unsigned(word.least_bits() - 1)),
            1 => last.with(Op::And, self.constant(word)),
            _ => last,
        }
        .cast(ty)
    }

    fn logic_step(&mut self, a: Expr, b: Expr) -> Expr {
        let [a, b] = [a, b]
            .map(|it| if self.rng.one_in(4) { Expr::apply(Op::Complement, [it]) } else { it });
        let op = self.rng.pick(&[Op::And, Op::Or, Op::Xor]);
        self.in_either_order(a, op, b)
    }

    /// An operation that the optimiser cannot see through, and that the back end may make bitwise.
    fn near_logic_step(&mut self, a: Expr, b: Expr, word: Scalar) -> Expr {
        let op = self.rng.pick(&[Op::Max, Op::Min, Op::Add, Op::Subtract]);
        let shift = self.rng.pick(&[Op::ShiftLeft, Op::ShiftRight]);
        let b = match self.rng.one_in(2) {
            true => b.with(shift, unsigned(self.rng.below(word.least_bits()))),
            false => b,
        };
        match matches!(op, Op::Max | Op::Min) && self.rng.one_in(2) {
            true => a.cast(word.signed()).with(op, b.cast(word.signed())).cast(word),
            false => a.with(op, b),
        }
    }
}
