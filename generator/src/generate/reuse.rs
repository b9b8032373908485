//! Values that appear more than once. Many combines match a pattern and then mistreat its other
//! users, or assume that two operands are the same without checking.

use super::{Builder, Divergent, ExprSpec, Feature, Position, Uniformity, select, unsigned};
use crate::syntax::{Expr, Op, Scalar, Stmt};

const MAX_REUSED_NODES: usize = 14;

/// A value that the statement being built has computed, and may compute again.
pub(super) struct Subexpression {
    value: Expr,
    ty: Scalar,
    uniformity: Uniformity,
}

impl Builder<'_> {
    pub(super) fn remember(&mut self, value: Expr, ty: Scalar, uniformity: Uniformity) -> Expr {
        if value.nodes().nth(MAX_REUSED_NODES).is_none() {
            self.function.subexpressions.push(Subexpression {
                value: value.clone(),
                ty,
                uniformity,
            });
        }
        value
    }

    pub(super) fn reused_value(&mut self, ty: Scalar, spec: ExprSpec) -> Option<Expr> {
        let usable = self.function.subexpressions.iter().filter(|it| {
            (it.ty == ty || it.ty.is_integer() && ty.is_integer())
                && it.uniformity <= spec.uniformity
                && (spec.wave_operations || !it.value.nodes().any(Expr::is_wave_operation))
        });
        self.rng.pick_any(usable).map(|it| it.value.clone().cast(ty))
    }

    /// Defines a variable by one operation on `subject`, which has the given uniformity.
    pub(super) fn define_user(
        &mut self,
        subject: Expr,
        ty: Scalar,
        uniformity: Uniformity,
        at: Position,
    ) -> Stmt {
        let uniformity = if self.rng.one_in(3) { Divergent } else { uniformity };
        let (value, ty) = self.user_of(subject, ty, at.spec(uniformity, 0));
        Stmt::assign(self.define(ty, uniformity), value)
    }

    /// An operation that takes `subject` as it is, on either side, and its type.
    pub(super) fn user_of(&mut self, subject: Expr, ty: Scalar, spec: ExprSpec) -> (Expr, Scalar) {
        use Op::{Add, And, Max, Min, Multiply, Or, ShiftLeft, ShiftRight, Subtract, Xor};
        if ty == Scalar::Bool {
            return self.user_of_flag(subject, spec);
        }
        let ops: &[Op] = match ty.is_float() {
            true => &[Add, Subtract, Multiply, Min, Max],
            false => {
                &[Add, Subtract, Subtract, Multiply, And, Or, Xor, Min, Max, ShiftLeft, ShiftRight]
            }
        };
        let op = self.rng.pick(ops);
        let promoted = if ty.promotes() { Scalar::I32 } else { ty };
        let keeps_sign = matches!(op, Min | Max | ShiftRight) && self.rng.one_in(2);
        let within = if keeps_sign { promoted } else { promoted.unsigned() };
        let mut operands = [subject.cast(within), self.value(within, spec)];
        operands.rotate_left(self.rng.below(2) as usize);
        let [left, mut right] = operands;
        if matches!(op, ShiftLeft | ShiftRight) {
            right = right.cast(Scalar::U32).with(And, unsigned(within.least_bits() - 1));
        }
        (left.with(op, right), within)
    }

    fn user_of_flag(&mut self, flag: Expr, spec: ExprSpec) -> (Expr, Scalar) {
        if self.ballot_weight(spec) > 0 && !self.rng.one_in(4) {
            let mask = self.mask_of(flag);
            return match self.rng.one_in(3) {
                true => (mask, Scalar::U64),
                false => (self.any_or_none(mask), Scalar::Bool),
            };
        }
        let wide = self.rng.one_in(3) && self.permits(Feature::WideIntegers);
        let ty = if wide { Scalar::U64 } else { self.word_type() };
        let other = self.value(ty, spec);
        let value = match self.rng.pick(&[Op::Add, Op::Subtract, Op::Select]) {
            Op::Select => select(flag, self.next_operand(&other, ty, spec), other),
            op => other.with(op, flag.cast(ty)),
        };
        (value, ty)
    }
}
