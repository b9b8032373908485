//! Integer arithmetic. Each risky operation has several guards, since any single one would hide the
//! very patterns that the back end matches.

use super::{Builder, ExprSpec, Feature, can_be_tested_first, select, unsigned};
use crate::syntax::{Expr, Op, Scalar};

impl Builder<'_> {
    pub(super) fn integer(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if ty.promotes() {
            return self.narrow(ty, spec).cast(ty);
        }
        let make = self.rng.weighted::<fn(&mut Self, Scalar, ExprSpec) -> Expr>(&[
            (6, Self::bitwise),
            (8, Self::add_sub_mul),
            (4, Self::shift),
            (2, Self::min_max),
            (1, Self::negation),
            (2 * self.swarm.weight(Feature::Division), Self::division),
            (self.swarm.weight(Feature::BitTricks), Self::bit_trick),
            (2 * self.swarm.weight(Feature::Packing), Self::packing),
            (2 * self.swarm.weight(Feature::Products), Self::product),
            (2 * self.swarm.weight(Feature::Carries), Self::carry_chain),
            (2 * self.swarm.weight(Feature::Saturation), Self::saturation),
            (3 * self.swarm.weight(Feature::WordBuiltins), Self::word_builtin),
            (self.float_function_weight().min(1), Self::exponent),
            (self.swarm.weight(Feature::TernaryLogic), Self::ternary_logic),
        ]);
        make(self, ty, spec)
    }

    /// An `int` computed, half the time, from two promoted values, which cannot overflow it.
    fn narrow(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if self.rng.one_in(2) {
            return self.integer(Scalar::I32, spec);
        }
        let left = self.value(ty, spec);
        let right = self.next_operand(&left, ty, spec);
        let ops = [Op::Add, Op::Subtract, Op::Multiply, Op::And, Op::Or, Op::Xor, Op::Min, Op::Max];
        let op = self.rng.pick(&ops);
        let within =
            if (op, ty) == (Op::Multiply, Scalar::U16) { Scalar::U32 } else { Scalar::I32 };
        left.cast(within).with(op, right.cast(within))
    }

    fn pair(&mut self, ops: &[Op], ty: Scalar, spec: ExprSpec) -> Expr {
        let left = self.value(ty, spec);
        let right = self.next_operand(&left, ty, spec);
        left.with(self.rng.pick(ops), right)
    }

    fn bitwise(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        self.pair(&[Op::Xor, Op::And, Op::Or], ty, spec)
    }

    fn min_max(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        self.pair(&[Op::Min, Op::Max], ty, spec)
    }

    fn add_sub_mul(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let op = self.rng.pick(&[Op::Add, Op::Subtract, Op::Multiply]);
        // Wrapping suits every type; a signed operation needs no guard if its operands are narrow.
        if self.rng.one_in(2) || !ty.is_signed() && !self.rng.one_in(3) {
            return self.pair(&[op], ty.unsigned(), spec).cast(ty);
        }
        let room = ty.least_bits() - 2;
        let (left, right) = match op {
            Op::Multiply => {
                let left = self.rng.pick(&[8, 16, 24, room / 2]);
                (left, room - left)
            }
            _ => (room, room),
        };
        self.bounded(ty, left, spec).with(op, self.bounded(ty, right, spec))
    }

    fn negation(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        match self.rng.one_in(2) {
            true => Expr::apply(Op::Negate, [self.value(ty.unsigned(), spec)]).cast(ty),
            false => Expr::apply(Op::Complement, [self.value(ty, spec)]),
        }
    }

    fn shift(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let (op, shifted) = self.rng.pick(&[(Op::ShiftRight, ty), (Op::ShiftLeft, ty.unsigned())]);
        let width = ty.least_bits();
        let amount = match self.rng.below(4) {
            0 => unsigned(self.rng.below(width)),
            1 => unsigned(8 * self.rng.range(1..=width / 8 - 1)),
            _ => self.below(width, spec),
        };
        self.value(shifted, spec).with(op, amount).cast(ty)
    }

    fn division(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let op = self.rng.pick(&[Op::Divide, Op::Remainder]);
        // The back end picks its algorithm by how many bits it can prove the operands to have.
        let mut widths = [(); 2].map(|()| self.rng.pick(&[0, 0, 8, 16, 23, 24, 24, 31, 32]));
        if self.rng.one_in(2) {
            widths[1] = widths[0];
        }
        // Arithmetic would move an input off the boundary that it was put on.
        let spec = if self.rng.one_in(2) { ExprSpec { depth: 0, ..spec } } else { spec };
        let [dividend, divisor] = widths.map(|bits| match bits {
            0 => self.value(ty, spec),
            bits => self.bounded(ty, bits.min(ty.least_bits() - 2), spec),
        });
        let whole = |value| Expr::whole(ty, value);
        let positive = divisor.clone().with(Op::Greater, whole(0));
        let is_testable = can_be_tested_first(&divisor, spec);
        let divisor = match self.rng.below(5) {
            0 => self.constant_divisor(ty),
            1 if is_testable => {
                return select(positive, dividend.with(op, divisor), self.constant(ty));
            }
            2 if is_testable && ty.is_signed() => {
                let harmless =
                    positive.with(Op::LogicalOr, divisor.clone().with(Op::Less, whole(-1)));
                select(harmless, divisor, whole(1))
            }
            3 => divisor.with(Op::Max, whole(1)),
            // Odd, and so never zero; a signed one could still be -1.
            _ if ty.is_signed() => divisor.with(Op::And, whole(-3)).with(Op::Or, whole(1)),
            _ => divisor.with(Op::Or, whole(1)),
        };
        dividend.with(op, divisor)
    }

    fn constant_divisor(&mut self, ty: Scalar) -> Expr {
        match self.constant(ty) {
            Expr::Constant(it) if matches!(it.integer(), 0 | -1) => Expr::whole(ty, 7),
            other => other,
        }
    }

    fn bit_trick(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let word = self.word_type();
        let value = self.value(word, spec);
        let counts = [Op::PopCount, Op::LeadingZeros, Op::TrailingZeros];
        let moves = [Op::ByteSwap, Op::BitReverse, Op::RotateLeft];
        let mut ops = [counts, moves].concat();
        ops.retain(|&op| self.config.language.has_operation(op, word));
        let result = match self.rng.pick(&ops) {
            Op::RotateLeft => {
                let amount = self.next_operand(&value, word, spec);
                value.with(Op::RotateLeft, amount)
            }
            op @ (Op::LeadingZeros | Op::TrailingZeros)
                if self.rng.one_in(3) || !can_be_tested_first(&value, spec) =>
            {
                let bit = Expr::constant(word, 1 << self.rng.below(word.least_bits()));
                Expr::apply(op, [value.with(Op::Or, bit)])
            }
            op @ (Op::LeadingZeros | Op::TrailingZeros) => {
                let for_zero = self.rng.pick(&[word.least_bits() as i32, -1, 0]);
                let nonzero = value.clone().with(Op::NotEqual, Expr::whole(word, 0));
                select(nonzero, Expr::apply(op, [value]), Expr::whole(Scalar::I32, for_zero))
            }
            op => Expr::apply(op, [value]),
        };
        result.cast(ty)
    }

    /// A value of type `ty` whose magnitude is at most `2^bits`, for `bits` below its width.
    pub(super) fn bounded(&mut self, ty: Scalar, bits: u32, spec: ExprSpec) -> Expr {
        let limit = Expr::constant(ty, (1 << bits) - 1);
        match self.rng.below(5) {
            0 | 1 if bits >= 8 => {
                let narrow =
                    [Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16, Scalar::U32, Scalar::I32];
                let fitting = narrow.into_iter().filter(|from| from.least_bits() <= bits);
                let narrow = self.rng.pick_any(fitting).unwrap_or(Scalar::U8);
                self.value(narrow, spec).cast(ty)
            }
            2 if !ty.is_long() => {
                self.value(ty, spec).with(Op::ShiftRight, unsigned(ty.least_bits() - bits))
            }
            3 if !ty.is_signed() => self.value(ty, spec).with(Op::Min, limit),
            _ => self.value(ty, spec).with(Op::And, limit),
        }
    }

    /// An `unsigned` below `count`.
    pub(super) fn below(&mut self, count: u32, spec: ExprSpec) -> Expr {
        if count == 1 {
            return unsigned(0);
        }
        let value = self.value(Scalar::U32, spec);
        match self.rng.below(6) {
            0 => value.with(Op::Min, unsigned(count - 1)),
            1.. if count.is_power_of_two() => value.with(Op::And, unsigned(count - 1)),
            _ => value.with(Op::Remainder, unsigned(count)),
        }
    }
}
