//! Whole-wave mode, in which the inactive lanes compute too.

use strum::VariantArray;

use super::wave::wave;
use super::{Builder, Divergent, Position, unsigned};
use crate::input::interesting;
use crate::syntax::{Block, Combiner, Expr, Op, Scalar, Stmt, WaveOp};

impl Builder<'_> {
    /// A few steps of a scan or something like one, from a value that the inactive lanes are given.
    pub(super) fn whole_wave(&mut self, at: Position) -> Block {
        let source = self.new_variable(Scalar::U32);
        let first = Stmt::assign(source, self.operand(Scalar::U32, at));
        let mut active = Expr::Variable(source);
        if self.rng.one_in(2) {
            active = self.with_constant(active);
        }
        let mut value = wave(WaveOp::SetInactive, [active, self.word_constant()]);
        for _ in 0..self.rng.range(1..=2) {
            if self.rng.one_in(2) {
                value = self.with_constant(value);
            }
            let operands = [self.word_constant(), value.clone()].map(|it| it.cast(Scalar::I32));
            let moved = wave(WaveOp::Dpp(self.dpp()), operands).cast(Scalar::U32);
            value = match self.rng.one_in(3) {
                true => moved,
                false => value.with(self.rng.pick(Combiner::VARIANTS).into(), moved),
            };
        }
        let result = self.define(Scalar::U32, Divergent);
        // Without a use nearby, `strict.wwm` would be sunk away from the operations that it covers.
        let store = self.observe(Expr::Variable(result), Scalar::U32);
        vec![first, Stmt::assign(result, wave(WaveOp::WholeWave, [value])), store]
    }

    fn word_constant(&mut self) -> Expr {
        Expr::constant(Scalar::U32, interesting(&mut self.rng, Scalar::U32))
    }

    /// `value` after an operation with a constant, which may let the compiler know some of its bits.
    fn with_constant(&mut self, value: Expr) -> Expr {
        use Op::{Add, And, Min, Multiply, Or, ShiftLeft, ShiftRight};
        match self.rng.pick(&[And, And, Or, Add, Multiply, Min, ShiftLeft, ShiftRight]) {
            op @ (ShiftLeft | ShiftRight) => value.with(op, unsigned(self.rng.range(1..=31))),
            op => value.with(op, self.word_constant()),
        }
    }
}
