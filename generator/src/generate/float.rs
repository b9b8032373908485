//! Floating-point arithmetic that IEEE 754 rounds exactly, and guarded conversion to integers.

use super::{Builder, ExprSpec, Feature, can_be_tested_first, select, unsigned};
use crate::syntax::{Constant, Expr, Op, Scalar};

/// The classes of [`Op::Class`] that are infinite.
const INFINITIES: u32 = 1 << 2 | 1 << 9;

impl Builder<'_> {
    pub(super) fn float(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if self.sometimes(Feature::Saturation, 16) {
            return self.median(ty, spec);
        }
        if self.sometimes(Feature::FloatFunctions, 12) {
            return self.float_function(ty, spec);
        }
        if ty != Scalar::F64 && self.permits(Feature::Float) && self.sometimes(Feature::Half, 6) {
            return self.mixed_precision(ty, spec);
        }
        let operations = [
            (4, Op::Add, 2),
            (4, Op::Subtract, 2),
            (5, Op::Multiply, 2),
            (self.swarm.weight(Feature::Division), Op::Divide, 2),
            (2, Op::Negate, 1),
            (2, Op::Abs, 1),
            (2, Op::Min, 2),
            (2, Op::Max, 2),
            (2, Op::Fma, 3),
            (1, Op::CopySign, 2),
            (1, self.rng.pick(&[Op::Floor, Op::Ceil, Op::Trunc, Op::Rint]), 1),
        ];
        let (op, arity) = self.rng.weighted(&operations.map(|(weight, op, arity)| {
            // A quotient is seldom whole, and the sign of a zero must not matter.
            let is_inexact = self.config.small_floats && matches!(op, Op::Divide | Op::CopySign);
            let exists = op.result(&vec![ty.into(); arity]).is_some() && !is_inexact;
            (if exists { weight } else { 0 }, (op, arity))
        }));
        let mut operands = vec![self.value(ty, spec)];
        while operands.len() < arity {
            operands.push(self.next_float_operand(&operands[0], ty, spec));
        }
        if !self.config.small_floats && self.rng.one_in(4) {
            operands[0] = self.with_sign_changed(operands[0].clone(), ty);
        }
        // Constants belong on either side.
        operands.rotate_left(self.rng.below(arity as u32) as usize);
        Expr::apply(op, operands)
    }

    /// A spelling of negation or `fabs`, which instructions take as a modifier, or one that differs
    /// from those only for a zero or a NaN.
    pub(super) fn with_sign_changed(&mut self, value: Expr, ty: Scalar) -> Expr {
        let sign = self.rng.pick(&[0, ty.sign_bit()]);
        let (zero, negated) = (Expr::constant(ty, sign), Expr::apply(Op::Negate, [value.clone()]));
        match self.rng.below(6) {
            0 | 1 => zero.with(Op::Subtract, value),
            2 => value.with(Op::Multiply, Expr::whole(ty, -1)),
            3 => {
                let test = value.clone().with(self.rng.pick(&Op::COMPARISONS[2..]), zero);
                select(test, negated, value)
            }
            4 => Expr::apply(Op::Negate, [Expr::apply(Op::Abs, [value])]),
            _ => negated,
        }
    }

    fn float_function(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let value = self.value(ty, spec);
        let mut ops = vec![Op::Round, Op::Sqrt, Op::Mantissa, Op::Ldexp, Op::Floor];
        // Regrouped arithmetic is exact only on whole numbers.
        let stays_whole = |op| op == Op::Round || !self.config.small_floats;
        ops.retain(|&op| self.config.language.has_operation(op, ty) && stays_whole(op));
        match self.rng.pick(&ops) {
            Op::Floor => self.fraction(value, ty),
            Op::Ldexp => {
                let reach = self.rng.pick(&[8, 32, 256, 2048]);
                let power = self.below(2 * reach, spec.deeper()).cast(Scalar::I32);
                let power = power.with(Op::Subtract, Expr::whole(Scalar::I32, reach as i32));
                value.with(Op::Ldexp, power)
            }
            op => Expr::apply(op, [value]),
        }
    }

    /// What `value` has beyond a whole number, with some of the guards that a library's `fract` has.
    fn fraction(&mut self, value: Expr, ty: Scalar) -> Expr {
        let whole = Expr::apply(self.rng.pick(&[Op::Floor, Op::Floor, Op::Trunc]), [value.clone()]);
        let rest = value.clone().with(Op::Subtract, whole);
        let below_one = Constant::float(ty, 1, 0).bits - self.rng.pick(&[1, 1, 1, 0, 2]);
        let limit = Expr::constant(ty, below_one);
        let capped = match self.rng.pick(&[Op::Min, Op::Min, Op::Less, Op::GreaterOrEqual]) {
            Op::Less => select(rest.clone().with(Op::Less, limit.clone()), rest, limit),
            Op::GreaterOrEqual => {
                select(rest.clone().with(Op::GreaterOrEqual, limit.clone()), limit, rest)
            }
            op => rest.with(op, limit),
        };
        let is_nan = value.clone().with(Op::NotEqual, value.clone());
        let kept = if self.rng.one_in(3) { capped } else { select(is_nan, value.clone(), capped) };
        let is_infinite = value.with(Op::Class, unsigned(INFINITIES));
        if self.rng.one_in(3) { select(is_infinite, Expr::whole(ty, 0), kept) } else { kept }
    }

    pub(super) fn float_function_weight(&self) -> u32 {
        let has_floats =
            [Feature::Half, Feature::Float, Feature::Double].iter().any(|&it| self.swarm.has(it));
        if has_floats && !self.config.small_floats {
            self.swarm.weight(Feature::FloatFunctions)
        } else {
            0
        }
    }

    pub(super) fn exponent(&mut self, to: Scalar, spec: ExprSpec) -> Expr {
        let ty = self.type_where(Scalar::is_float);
        Expr::apply(Op::Exponent, [self.value(ty, spec)]).cast(to)
    }

    pub(super) fn class_test(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let ty = self.type_where(Scalar::is_float);
        // Whether a NaN is quiet is unspecified, so both kinds are in the set or neither is.
        let classes = self.rng.below(256) << 2 | self.rng.pick(&[0, 3]);
        self.value(ty, spec).with(Op::Class, unsigned(classes))
    }

    /// Often one of the constants that instructions encode inline or as modifiers.
    fn next_float_operand(&mut self, first: &Expr, ty: Scalar, spec: ExprSpec) -> Expr {
        if self.config.small_floats || !self.rng.one_in(5) {
            return self.next_operand(first, ty, spec);
        }
        let (mantissa, exponent) =
            self.rng.pick(&[(0, 0), (1, 0), (-1, 0), (1, -1), (2, 0), (4, 0)]);
        Expr::Constant(Constant::float(ty, mantissa, exponent))
    }

    /// Converts a float to an integer, which is undefined unless it fits.
    pub(super) fn truncation(
        &mut self,
        value: Expr,
        from: Scalar,
        to: Scalar,
        spec: ExprSpec,
    ) -> Expr {
        const LARGEST_HALF_EXPONENT: u32 = 15;
        const LARGEST_SMALL_EXPONENT: u32 = 7;
        let mut exponent = to.least_bits() - u32::from(to.is_signed());
        if self.config.small_floats {
            exponent = exponent.min(LARGEST_SMALL_EXPONENT);
        }
        if from == Scalar::F16 {
            exponent = exponent.min(LARGEST_HALF_EXPONENT);
        }
        let power =
            |sign, exponent: u32| Expr::Constant(Constant::float(from, sign, exponent as i32));
        if self.rng.one_in(2) || !can_be_tested_first(&value, spec) {
            let lowest = if to.is_signed() { power(-1, exponent) } else { Expr::whole(from, 0) };
            return value.with(Op::Max, lowest).with(Op::Min, power(1, exponent - 1)).cast(to);
        }
        let below = if to.is_signed() { power(-1, exponent) } else { Expr::whole(from, -1) };
        let not_too_low = value.clone().with(Op::Greater, below);
        let fits =
            not_too_low.with(Op::LogicalAnd, value.clone().with(Op::Less, power(1, exponent)));
        select(fits, value.cast(to), self.constant(to))
    }
}
