//! Register pressure: many values that stay alive across other code.

use super::memory::plus;
use super::{Builder, Divergent, Feature, Position, unsigned};
use crate::syntax::{Block, Contents, Expr, Id, Op, Scalar, Stmt};

impl Builder<'_> {
    /// The loads are volatile and are used in reverse, so no schedule shortens their lives.
    pub(super) fn register_pressure(&mut self, at: Position) -> Block {
        self.kernel.waves_per_unit = Some(self.rng.pick(&[8, 8, 7, 5]));
        let can_vote = !self.config.language.needs_whole_waves() || self.collective_weight() > 0;
        let as_masks = self.rng.one_in(3) && self.permits(Feature::Ballot) && can_vote;
        let count = if as_masks { self.rng.range(40..=52) } else { self.rng.range(16..=36) };
        let (array, mut block) = (self.input_array(Contents::Any, Scalar::U64), Block::new());
        let live: Vec<_> = (0..count).map(|_| self.new_variable(Scalar::U64)).collect();
        for (&variable, turn) in live.iter().zip(0..) {
            let pointer = array.at(plus(Expr::Id(Id::Item), unsigned(turn % 8)));
            let mut value = Expr::apply(Op::VolatileLoad, [pointer]);
            if as_masks {
                value = self.mask_of(value.with(Op::Less, Expr::constant(Scalar::U64, 1 << turn)));
            }
            block.push(Stmt::assign(variable, value));
        }
        for _ in 0..self.rng.range(1..=3) {
            block.extend(self.statement(at));
        }
        let start = self.value(Scalar::U64, at.spec(Divergent, 0));
        let total = self.define(Scalar::U64, Divergent);
        block.push(Stmt::assign(total, start));
        for some in live.rchunks(4) {
            let steps = some.iter().rev().zip([Op::Add, Op::Xor].into_iter().cycle());
            let sum = steps
                .fold(Expr::Variable(total), |sum, (&it, op)| sum.with(op, Expr::Variable(it)));
            block.push(Stmt::assign(total, sum));
        }
        block
    }
}
