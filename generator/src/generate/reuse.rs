//! Values that appear more than once. Many combines match a pattern and then mistreat its other
//! users, or take two operands for the same when only one test has looked.

use super::{Builder, Demand, Feature, Position, Spread, select, unsigned};
use crate::syntax::{Expr, Op, Scalar, Stmt};

const LARGEST_ECHO: usize = 14;

/// A value that the statement being built has computed, and may compute again.
pub(super) struct Echo {
    value: Expr,
    ty: Scalar,
    spread: Spread,
}

impl Builder<'_> {
    pub(super) fn remember(&mut self, value: Expr, ty: Scalar, spread: Spread) -> Expr {
        if value.nodes().nth(LARGEST_ECHO).is_none() {
            self.function.echoes.push(Echo { value: value.clone(), ty, spread });
        }
        value
    }

    pub(super) fn echo(&mut self, ty: Scalar, demand: Demand) -> Option<Expr> {
        let usable = self.function.echoes.iter().filter(|it| {
            (it.ty == ty || it.ty.is_integer() && ty.is_integer())
                && it.spread <= demand.spread
                && (demand.wave_operations || !it.value.nodes().any(Expr::is_wave_operation))
        });
        self.dice.pick_any(usable).map(|it| it.value.clone().cast(ty))
    }

    /// Defines a variable by one operation on `subject`, which differs as widely as `spread`.
    pub(super) fn follow_up(
        &mut self,
        subject: Expr,
        ty: Scalar,
        spread: Spread,
        at: Position,
    ) -> Stmt {
        let spread = if self.dice.one_in(3) { Spread::Lanes } else { spread };
        let (value, ty) = self.consumer(subject, ty, at.demand(spread, 0));
        Stmt::assign(self.define(ty, spread), value)
    }

    /// An operation that takes `subject` as it is, on either side, and its type.
    pub(super) fn consumer(&mut self, subject: Expr, ty: Scalar, demand: Demand) -> (Expr, Scalar) {
        use Op::{Add, And, Max, Min, Multiply, Or, ShiftLeft, ShiftRight, Subtract, Xor};
        if ty == Scalar::Bool {
            return self.flag_consumer(subject, demand);
        }
        let ops: &[Op] = match ty.is_float() {
            true => &[Add, Subtract, Multiply, Min, Max],
            false => {
                &[Add, Subtract, Subtract, Multiply, And, Or, Xor, Min, Max, ShiftLeft, ShiftRight]
            }
        };
        let op = self.dice.pick(ops);
        let promoted = if ty.promotes() { Scalar::I32 } else { ty };
        let keeps_sign = matches!(op, Min | Max | ShiftRight) && self.dice.one_in(2);
        let within = if keeps_sign { promoted } else { promoted.unsigned() };
        let mut operands = [subject.cast(within), self.value(within, demand)];
        operands.rotate_left(self.dice.below(2) as usize);
        let [left, mut right] = operands;
        if matches!(op, ShiftLeft | ShiftRight) {
            right = right.cast(Scalar::U32).with(And, unsigned(within.least_bits() - 1));
        }
        (left.with(op, right), within)
    }

    fn flag_consumer(&mut self, flag: Expr, demand: Demand) -> (Expr, Scalar) {
        if self.ballot_weight(demand) > 0 && !self.dice.one_in(4) {
            let mask = self.mask_of(flag);
            return match self.dice.one_in(3) {
                true => (mask, Scalar::U64),
                false => (self.emptiness(mask), Scalar::Bool),
            };
        }
        let wide = self.dice.one_in(3) && self.permits(Feature::WideIntegers);
        let ty = if wide { Scalar::U64 } else { self.word_type() };
        let other = self.value(ty, demand);
        let value = match self.dice.pick(&[Op::Add, Op::Subtract, Op::Select]) {
            Op::Select => select(flag, self.partner(&other, ty, demand), other),
            op => other.with(op, flag.cast(ty)),
        };
        (value, ty)
    }
}
