//! One operation on one lane's values, by the rules of C++17.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use wavesmith_device::{Certainty, Fault, Stop, Word};
use wavesmith_generator::syntax::{DataModel, Op, Scalar};

use crate::{conversion, float, word};

/// A type as one host sizes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub(crate) ty: Scalar,
    pub(crate) bits: u32,
}

impl Number {
    pub(crate) fn new(ty: Scalar, model: DataModel) -> Self {
        Self { ty, bits: ty.bits(model) }
    }

    pub(crate) fn size(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// The integer that `bits` stand for.
    pub(crate) fn value(self, bits: u64) -> i128 {
        let unused = 128 - self.bits;
        if self.ty.is_signed() { i128::from(bits) << unused >> unused } else { bits.into() }
    }

    /// The bits of `value` modulo the type's range.
    pub(crate) fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.bits)
    }

    pub(crate) fn range(self) -> RangeInclusive<i128> {
        let signed = self.ty.is_signed();
        let largest = (1 << (self.bits - u32::from(signed))) - 1;
        if signed { !largest..=largest } else { 0..=largest }
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(*self.range().start(), *self.range().end())
    }

    fn holds(self, value: i128) -> bool {
        self.value(self.wrap(value)) == value
    }
}

/// An operation with the types of its first operand, its last operand and its result.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub(crate) op: Op,
    pub(crate) first: Number,
    pub(crate) last: Number,
    pub(crate) result: Number,
}

impl Operation {
    pub(crate) fn apply(self, operands: &[Word]) -> Result<Word, Stop> {
        if operands.iter().any(|it| it.certainty >= Certainty::Open) {
            let open = Word { bits: 0, certainty: Certainty::Open };
            return match operands {
                // Only its amount can make such a shift undefined.
                [_, amount] if self.shifts_any_value() && amount.certainty < Certainty::Open => {
                    Ok(self.binary(0, self.last.value(amount.bits)).map(|_| open)?)
                }
                _ if self.can_be_undefined() => Err(Stop::Unspecified),
                _ => Ok(open),
            };
        }
        if self.first.ty.is_float() {
            let types = (self.first.ty, self.result.ty);
            return Ok(float::over_signs(types, operands, |operands| self.on_floats(operands))?);
        }
        if let Op::Convert(it) = self.op {
            return Ok(conversion::convert(it, operands));
        }
        if let (Op::Word(op), &[a, b, c]) = (self.op, operands) {
            return Ok(Word::exact(word::compute(op, [a, b, c].map(|it| it.bits as u32)).into()));
        }
        let a = self.first.value(operands[0].bits);
        Ok(match operands {
            [_, b] => Word::exact(self.binary(a, self.last.value(b.bits))?),
            _ => self.unary(a)?,
        })
    }

    /// [`Operation::apply`] where a `float` denormal may or may not be flushed. The compiler is free
    /// to do either at any use, so only a result that is the same both ways is exact.
    pub(crate) fn apply_or_flush(self, operands: &[Word]) -> Result<Word, Stop> {
        let kept = self.apply(operands)?;
        let is_denormal = |ty, word: &Word| ty == Scalar::F32 && float::is_denormal(ty, word.bits);
        let open = Word { certainty: Certainty::Open, ..kept };
        if is_denormal(self.result.ty, &kept) {
            return Ok(open);
        }
        let floats = if self.last.ty.is_float() { operands.len() } else { 1 };
        if !operands[..floats].iter().any(|it| is_denormal(self.first.ty, it)) {
            return Ok(kept);
        }
        for flushed in 1..1u32 << floats {
            let flush = |(at, word): (usize, &Word)| match flushed >> at & 1 != 0 {
                true if is_denormal(self.first.ty, word) => {
                    Word { bits: word.bits & Scalar::F32.sign_bit(), ..*word }
                }
                _ => *word,
            };
            if self.apply(&operands.iter().enumerate().map(flush).collect::<Vec<_>>())? != kept {
                return Ok(open);
            }
        }
        Ok(kept)
    }

    fn shifts_any_value(self) -> bool {
        self.op == Op::ShiftRight || self.op == Op::ShiftLeft && !self.first.ty.is_signed()
    }

    fn can_be_undefined(self) -> bool {
        match self.op {
            Op::Cast(to) => self.first.ty.is_float() && to.is_integer(),
            Op::Negate | Op::Add | Op::Subtract | Op::Multiply => self.first.ty.is_signed(),
            Op::Divide | Op::Remainder | Op::ShiftLeft | Op::ShiftRight => {
                !self.first.ty.is_float()
            }
            Op::LeadingZeros | Op::TrailingZeros => true,
            _ => false,
        }
    }

    fn on_floats(self, operands: &[Word]) -> Result<Word, Fault> {
        let (ty, first) = (self.first.ty, operands[0]);
        let value = ty.decode(first.bits);
        Ok(match self.op {
            Op::Cast(Scalar::Bool) => Word::exact((value != 0.0).into()),
            Op::Cast(to) if to.is_float() => {
                float::unless_signalling(ty, operands, float::encode(to, value))
            }
            Op::Cast(_) if value.is_finite() && self.result.holds(value as i128) => {
                Word::exact(self.result.wrap(value as i128))
            }
            Op::Cast(_) => {
                return Err(Fault::undefined("a float that does not fit its integer type"));
            }
            Op::BitCast(_) if first.certainty == Certainty::AnyNan => {
                Word { certainty: Certainty::Open, ..first }
            }
            Op::BitCast(_) => Word::exact(first.bits),
            Op::Convert(it) => conversion::convert(it, operands),
            Op::Exponent => Word::exact(self.result.wrap(float::split(value).1.into())),
            Op::Class => float::is_in_classes(ty, first.bits, operands[1].bits),
            Op::Ldexp => float::scale(ty, first, operands[1].bits as i32),
            op if op.compares() => {
                Word::exact(holds(op, value.partial_cmp(&ty.decode(operands[1].bits))).into())
            }
            op => float::arithmetic(op, ty, operands),
        })
    }

    fn unary(self, a: i128) -> Result<Word, Fault> {
        let (word, spare) = (a as u64, 64 - self.first.bits);
        let value = match self.op {
            Op::Cast(Scalar::Bool) => (a != 0).into(),
            // Straight to `f32`, since a 64-bit integer would round twice on the way through `f64`.
            Op::Cast(Scalar::F32) => return Ok(float::encode(Scalar::F32, (a as f32).into())),
            Op::Cast(to) if to.is_float() => return Ok(float::encode(to, a as f64)),
            Op::Negate => self.without_overflow(-a)?,
            Op::Complement => !a,
            Op::LogicalNot => (a == 0).into(),
            Op::PopCount => word.count_ones().into(),
            Op::LeadingZeros | Op::TrailingZeros if a == 0 => {
                return Err(Fault::undefined("a count of the leading or trailing zeros of 0"));
            }
            Op::LeadingZeros => (word.leading_zeros() - spare).into(),
            Op::TrailingZeros => word.trailing_zeros().into(),
            Op::ByteSwap => (word.swap_bytes() >> spare).into(),
            Op::BitReverse => (word.reverse_bits() >> spare).into(),
            // The casts that remain keep the low bits.
            _ => a,
        };
        Ok(Word::exact(self.result.wrap(value)))
    }

    fn binary(self, a: i128, b: i128) -> Result<u64, Fault> {
        let width = i128::from(self.first.bits);
        let value = match self.op {
            Op::Add => self.without_overflow(a + b)?,
            Op::Subtract => self.without_overflow(a - b)?,
            Op::Multiply => self.without_overflow(a.wrapping_mul(b))?,
            Op::Divide | Op::Remainder if b == 0 => {
                return Err(Fault::undefined("a division by zero"));
            }
            Op::Divide => self.without_overflow(a / b)?,
            Op::Remainder => a - b * self.without_overflow(a / b)?,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::ShiftLeft | Op::ShiftRight if !(0..width).contains(&b) => {
                return Err(Fault::undefined("a shift by more than the width"));
            }
            Op::ShiftLeft if self.first.ty.is_signed() && (a < 0 || a << b >> width != 0) => {
                return Err(Fault::undefined("a signed left shift that overflows"));
            }
            Op::ShiftLeft => a << b,
            Op::ShiftRight => a >> b,
            Op::RotateLeft => a << (b % width) | a >> (width - b % width),
            Op::AddOverflows => (!self.first.holds(a + b)).into(),
            Op::SubtractOverflows => (!self.first.holds(a - b)).into(),
            Op::MultiplyOverflows => a.checked_mul(b).is_none_or(|it| !self.first.holds(it)).into(),
            Op::AddSaturating => self.first.saturate(a + b),
            Op::SubtractSaturating => self.first.saturate(a - b),
            Op::MultiplyHigh => a.wrapping_mul(b) >> 64,
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            op => holds(op, Some(a.cmp(&b))).into(),
        };
        Ok(self.result.wrap(value))
    }

    fn without_overflow(self, value: i128) -> Result<i128, Fault> {
        let overflows = self.result.ty.is_signed() && !self.result.holds(value);
        if overflows { Err(Fault::undefined("a signed overflow")) } else { Ok(value) }
    }
}

/// Whether a comparison holds for operands in this order; `None` is unordered.
fn holds(comparison: Op, order: Option<Ordering>) -> bool {
    match comparison {
        Op::Equal => order.is_some_and(Ordering::is_eq),
        Op::Less => order.is_some_and(Ordering::is_lt),
        Op::LessOrEqual => order.is_some_and(Ordering::is_le),
        Op::Greater => order.is_some_and(Ordering::is_gt),
        Op::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => order != Some(Ordering::Equal),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Certainty::{AnyNan, AnySign, Exact, Open};
    use Scalar::{F32, I8, I32, Long, U32, U64};

    fn operation(model: DataModel, op: Op, ty: Scalar, operands: usize) -> Operation {
        let result = op.result(&vec![ty.into(); operands]).unwrap().scalar().unwrap();
        let first = Number::new(ty, model);
        Operation { op, first, last: first, result: Number::new(result, model) }
    }

    fn apply(op: Op, ty: Scalar, operands: &[u64]) -> Result<Word, Stop> {
        let words = Vec::from_iter(operands.iter().map(|&it| Word::exact(it)));
        operation(DataModel::Lp64, op, ty, words.len()).apply(&words)
    }

    #[test]
    fn integers_follow_cpp() {
        let minus = |value: u32| u64::from(value.wrapping_neg());
        let cases: [(Op, Scalar, &[u64], u64); 14] = [
            (Op::AddOverflows, I32, &[0x7fff_ffff, 1], 1),
            (Op::SubtractOverflows, U32, &[1, 1], 0),
            (Op::MultiplyOverflows, U64, &[u64::MAX, u64::MAX], 1),
            (Op::SubtractSaturating, I32, &[minus(2), 0x7fff_ffff], 0x8000_0000),
            (Op::MultiplyHigh, U64, &[u64::MAX, u64::MAX], u64::MAX - 1),
            (Op::MultiplyHigh, Scalar::I64, &[u64::MAX, 2], u64::MAX),
            (Op::Divide, I32, &[minus(7), 2], minus(3)),
            (Op::Remainder, I32, &[minus(7), 2], minus(1)),
            (Op::ShiftRight, I32, &[minus(8), 1], minus(4)),
            (Op::Multiply, U64, &[u64::MAX, u64::MAX], 1),
            (Op::RotateLeft, U32, &[0x8000_0001, 33], 3),
            (Op::LeadingZeros, U32, &[1], 31),
            (Op::Cast(U32), I8, &[0x80], minus(128)),
            (Op::Cast(F32), U64, &[(1 << 60) + (1 << 36) + 1], 0x5d80_0001),
        ];
        for (op, ty, operands, expected) in cases {
            assert_eq!(apply(op, ty, operands), Ok(Word::exact(expected)), "{op:?}");
        }
    }

    #[test]
    fn a_shift_of_an_open_value_is_open_unless_it_may_be_undefined() {
        let open = Word { bits: 0, certainty: Open };
        let shift = |op, ty, words: [Word; 2]| operation(DataModel::Lp64, op, ty, 2).apply(&words);
        assert_eq!(shift(Op::ShiftLeft, U32, [open, Word::exact(16)]), Ok(open));
        assert_eq!(shift(Op::ShiftRight, I32, [open, Word::exact(31)]), Ok(open));
        assert!(shift(Op::ShiftLeft, U32, [open, Word::exact(32)]).is_err());
        assert!(shift(Op::ShiftLeft, I32, [open, Word::exact(1)]).is_err());
        assert!(shift(Op::ShiftRight, U32, [Word::exact(1), open]).is_err());
    }

    #[test]
    fn undefined_operations_are_refused() {
        let cases: [(Op, Scalar, &[u64]); 7] = [
            (Op::Add, I32, &[0x7fff_ffff, 1]),
            (Op::Remainder, I32, &[0x8000_0000, 0xffff_ffff]),
            (Op::Divide, U32, &[1, 0]),
            (Op::ShiftLeft, U32, &[1, 32]),
            (Op::ShiftLeft, I32, &[0xffff_ffff, 1]),
            (Op::TrailingZeros, U64, &[0]),
            (Op::Cast(U32), F32, &[0xbf80_0000]),
        ];
        for (op, ty, operands) in cases {
            assert!(matches!(apply(op, ty, operands), Err(Stop::Fault(_))), "{op:?}");
        }
    }

    #[test]
    fn a_result_that_flushing_would_change_is_open() {
        let certainty = |op: Op, operands: [u64; 2]| {
            let operation = operation(DataModel::Lp64, op, F32, 2);
            operation.apply_or_flush(&operands.map(Word::exact)).unwrap().certainty
        };
        let (one, half, least_normal) = (0x3f80_0000, 0x3f00_0000, 0x80_0000);
        assert_eq!(certainty(Op::Add, [1, one]), Exact);
        assert_eq!(certainty(Op::Less, [1, one]), Exact);
        assert_eq!(certainty(Op::Less, [0, 1]), Open);
        assert_eq!(certainty(Op::Multiply, [least_normal, half]), Open);
    }

    #[test]
    fn long_overflows_only_on_windows() {
        let sum =
            |model| operation(model, Op::Add, Long, 2).apply(&[0x7fff_ffff, 1].map(Word::exact));
        assert_eq!(sum(DataModel::Lp64), Ok(Word::exact(1 << 31)));
        assert!(sum(DataModel::Llp64).is_err());
    }

    #[test]
    fn what_llvm_leaves_open_is_marked() {
        let zero = apply(Op::Min, F32, &[0, 0x8000_0000]).unwrap();
        let nan = apply(Op::Divide, F32, &[0, 0]).unwrap();
        let one = Word::exact(0x3f80_0000);
        let certainty = |op, operands: &[Word]| {
            operation(DataModel::Lp64, op, F32, operands.len()).apply(operands).unwrap().certainty
        };
        assert_eq!((zero.certainty, nan.certainty), (AnySign, AnyNan));
        assert_eq!(certainty(Op::Add, &[zero, one]), Exact);
        assert_eq!(certainty(Op::Divide, &[one, zero]), AnySign);
        assert_eq!(certainty(Op::CopySign, &[one, nan]), AnySign);
        assert_eq!(certainty(Op::Max, &[nan, one]), Exact);
        assert_eq!(certainty(Op::Max, &[Word::exact(0x7f80_0001), one]), Open);
        assert_eq!(certainty(Op::Less, &[nan, one]), Exact);
        assert_eq!(certainty(Op::BitCast(U32), &[nan]), Open);
    }
}
