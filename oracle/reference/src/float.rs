//! IEEE 754 arithmetic, and what LLVM leaves open about it.
//!
//! Every type is computed as `f64` and rounded again. That is exact for the basic operations,
//! because `f64` has more than twice the precision of the narrower types.

use wavesmith_device::{Certainty, Word};
use wavesmith_generator::syntax::{Op, Scalar};

/// Rounds to nearest, ties to even. Any NaN may come of an operation that gives one.
pub(crate) fn encode(ty: Scalar, value: f64) -> Word {
    if value.is_nan() {
        let quiet = ty.sign_bit() - (1 << (ty.fraction_bits() - 1));
        return Word { bits: quiet, certainty: Certainty::AnyNan };
    }
    Word::exact(match ty {
        Scalar::F16 => round_to_half(value.abs()) | u64::from(value.is_sign_negative()) << 15,
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}

fn round_to_half(magnitude: f64) -> u64 {
    const INFINITY: u64 = 0x7c00;
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    let units = (magnitude * 2f64.powi(10 - exponent)).round_ties_even() as u64;
    // The leading bit of `units` adds the last 1 to the exponent field, and a carry one more.
    (((exponent + 14) as u64) << 10).saturating_add(units).min(INFINITY)
}

pub(crate) fn is_nan(ty: Scalar, bits: u64) -> bool {
    ty.decode(bits).is_nan()
}

pub(crate) fn is_signalling(ty: Scalar, bits: u64) -> bool {
    is_nan(ty, bits) && bits >> (ty.fraction_bits() - 1) & 1 == 0
}

pub(crate) fn is_denormal(ty: Scalar, bits: u64) -> bool {
    (1..1 << ty.fraction_bits()).contains(&(bits & !ty.sign_bit()))
}

/// Applies `operation` for each sign that the operands may have, and keeps what the results share.
pub(crate) fn over_signs<E>(
    (ty, result): (Scalar, Scalar),
    operands: &[Word],
    operation: impl Fn(&[Word]) -> Result<Word, E>,
) -> Result<Word, E> {
    let first = operation(operands)?;
    if operands.iter().all(|it| it.certainty == Certainty::Exact) {
        return Ok(first);
    }
    (1..1u32 << operands.len()).try_fold(first, |so_far, flips| {
        let flipped = operands.iter().enumerate().map(|(index, &word)| {
            let flip = flips >> index & 1 != 0 && word.certainty != Certainty::Exact;
            if flip { Word { bits: word.bits ^ ty.sign_bit(), ..word } } else { word }
        });
        Ok(join(result, so_far, operation(&flipped.collect::<Vec<_>>())?))
    })
}

fn join(ty: Scalar, a: Word, b: Word) -> Word {
    let worst = a.certainty.max(b.certainty);
    let certainty = match a.bits ^ b.bits {
        0 => worst,
        _ if !ty.is_float() => Certainty::Open,
        _ if is_nan(ty, a.bits) && is_nan(ty, b.bits) => worst.max(Certainty::AnyNan),
        difference if difference == ty.sign_bit() => worst.max(Certainty::AnySign),
        _ => Certainty::Open,
    };
    Word { certainty, ..a }
}

/// An operation from floats to a float of the same type, on operands whose signs are taken as given.
pub(crate) fn arithmetic(op: Op, ty: Scalar, operands: &[Word]) -> Word {
    let sign = ty.sign_bit();
    let first = operands[0];
    // These three only move bits, even those of a NaN.
    let with_bits = |bits| match first.certainty {
        Certainty::AnyNan => Word { bits, ..first },
        _ => Word::exact(bits),
    };
    match op {
        Op::Negate => return with_bits(first.bits ^ sign),
        Op::Abs => return with_bits(first.bits & !sign),
        Op::CopySign => return with_bits(first.bits & !sign | operands[1].bits & sign),
        _ => {}
    }
    let at = |index: usize| ty.decode(operands[index].bits);
    let result = match op {
        Op::Add => encode(ty, at(0) + at(1)),
        Op::Subtract => encode(ty, at(0) - at(1)),
        Op::Multiply => encode(ty, at(0) * at(1)),
        Op::Divide => encode(ty, at(0) / at(1)),
        Op::Fma if ty == Scalar::F32 => {
            encode(ty, (at(0) as f32).mul_add(at(1) as f32, at(2) as f32).into())
        }
        Op::Fma => encode(ty, at(0).mul_add(at(1), at(2))),
        Op::Min | Op::Max if at(0) == at(1) => {
            join(ty, Word::exact(first.bits), Word::exact(operands[1].bits))
        }
        Op::Min => encode(ty, at(0).min(at(1))),
        Op::Max => encode(ty, at(0).max(at(1))),
        Op::Median => median(ty, operands),
        Op::Floor => encode(ty, at(0).floor()),
        Op::Ceil => encode(ty, at(0).ceil()),
        Op::Trunc => encode(ty, at(0).trunc()),
        Op::Round => encode(ty, at(0).round()),
        Op::Sqrt => encode(ty, at(0).sqrt()),
        Op::Mantissa => encode(ty, split(at(0)).0),
        _ => encode(ty, at(0).round_ties_even()),
    };
    unless_signalling(ty, operands, result)
}

/// The manuals define `v_med3` by a comparison that takes both zeros as equal.
fn median(ty: Scalar, operands: &[Word]) -> Word {
    let mut values = [0, 1, 2].map(|at| ty.decode(operands[at].bits));
    values.sort_by(f64::total_cmp);
    let certainty = match values {
        _ if values.iter().any(|it| it.is_nan()) => Certainty::Open,
        [0.0, 0.0, _] | [_, 0.0, 0.0] => Certainty::AnySign,
        _ => Certainty::Exact,
    };
    Word { certainty, ..encode(ty, values[1]) }
}

/// The results of `frexp`. Zero, an infinity and a NaN have themselves and 0.
pub(crate) fn split(value: f64) -> (f64, i32) {
    const FIELD: u64 = 0x7ff << 52;
    if value.is_subnormal() {
        let (mantissa, exponent) = split(value * 2f64.powi(64));
        return (mantissa, exponent - 64);
    }
    if !value.is_normal() {
        return (value, 0);
    }
    let bits = value.to_bits();
    (f64::from_bits(bits & !FIELD | 1022 << 52), ((bits & FIELD) >> 52) as i32 - 1022)
}

/// `ldexp`. The builtin for halves keeps only 16 bits of the power.
pub(crate) fn scale(ty: Scalar, word: Word, power: i32) -> Word {
    if ty == Scalar::F16 && i16::try_from(power).is_err() {
        return Word { certainty: Certainty::Open, ..word };
    }
    let (mantissa, exponent) = split(ty.decode(word.bits));
    // The first product is a normal number, so only the second rounds.
    let total = exponent.saturating_add(power).clamp(-1100, 1100);
    let scaled = mantissa * 2f64.powi(total / 2) * 2f64.powi(total - total / 2);
    unless_signalling(ty, &[word], encode(ty, scaled))
}

/// `v_cmp_class`. LLVM does not keep quiet and signalling NaNs apart.
pub(crate) fn is_in_classes(ty: Scalar, bits: u64, classes: u64) -> Word {
    let value = ty.decode(bits);
    let rank = match value.abs() {
        _ if value.is_nan() && matches!(classes & 3, 1 | 2) => {
            return Word { bits: 0, certainty: Certainty::Open };
        }
        _ if value.is_nan() => return Word::exact(classes & 1),
        0.0 => 0,
        _ if is_denormal(ty, bits) => 1,
        f64::INFINITY => 3,
        _ => 2,
    };
    Word::exact(classes >> if value.is_sign_negative() { 5 - rank } else { 6 + rank } & 1)
}

/// LLVM may or may not quiet a signalling NaN, and `fmin` and `fmax` can tell which it did.
pub(crate) fn unless_signalling(ty: Scalar, operands: &[Word], result: Word) -> Word {
    let signalling = operands.iter().any(|it| is_signalling(ty, it.bits));
    if signalling { Word { certainty: Certainty::Open, ..result } } else { result }
}

/// What is left of a value when the compiler may regroup arithmetic and ignore the sign of zero.
/// Sums and products of a few small whole numbers are exact in any order.
pub(crate) fn under_fast_math(ty: Scalar, word: Word) -> Word {
    const LARGEST: f64 = 256.0;
    let certainty = match ty.decode(word.bits).abs() {
        0.0 => Certainty::AnySign,
        value if value <= LARGEST && value.fract() == 0.0 => Certainty::Exact,
        _ => Certainty::Open,
    };
    Word { certainty: certainty.max(word.certainty), ..word }
}

/// The largest power of two that divides a finite, non-zero number.
pub fn lowest_bit(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    let bits = value.abs().to_bits();
    match bits & FRACTION {
        0 => value.abs(),
        _ => value.abs() - f64::from_bits(bits & (bits - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in (0..=0xffff).filter(|&bits| !is_nan(Scalar::F16, bits)) {
            assert_eq!(encode(Scalar::F16, Scalar::F16.decode(bits)), Word::exact(bits));
        }
    }

    #[test]
    fn fast_math_keeps_only_small_whole_numbers_exact() {
        use Certainty::{AnySign, Exact, Open};
        let certainty = |value| under_fast_math(Scalar::F32, encode(Scalar::F32, value)).certainty;
        let certainties = [-256.0, 0.0, 0.5, 257.0, f64::NAN].map(certainty);
        assert_eq!(certainties, [Exact, AnySign, Open, Open, Open]);
    }

    #[test]
    fn a_median_is_exact_unless_it_has_a_nan_or_chooses_between_zeros() {
        let of = |values: [f64; 3]| median(Scalar::F32, &values.map(|it| encode(Scalar::F32, it)));
        assert_eq!(of([3.0, f64::NEG_INFINITY, -0.0]), encode(Scalar::F32, -0.0));
        assert_eq!(of([0.0, 1.0, -0.0]).certainty, Certainty::AnySign);
        assert_eq!(of([1.0, f64::NAN, 2.0]).certainty, Certainty::Open);
    }

    #[test]
    fn frexp_and_ldexp_reach_the_denormals() {
        assert_eq!(split(-f64::from_bits(3)), (-0.75, -1072));
        assert_eq!(scale(Scalar::F64, Word::exact(0.75f64.to_bits()), -1073), Word::exact(2));
        assert_eq!(scale(Scalar::F32, Word::exact(1), 149), Word::exact(0x3f80_0000));
        let classes = [0xff80_0000, 0x8000_0000, 1]
            .map(|it| is_in_classes(Scalar::F32, it, 0b1000_0100).bits);
        assert_eq!(classes, [1, 0, 1]);
    }

    #[test]
    fn halves_round_to_even_once() {
        let cases = [
            (2049.0, 0x6800),
            (2049.0 + 1e-9, 0x6801),
            (2051.0, 0x6802),
            (65519.9, 0x7bff),
            (65520.0, 0x7c00),
            (1e300, 0x7c00),
            (2f64.powi(-25), 0),
            (-1.01 * 2f64.powi(-25), 0x8001),
        ];
        for (value, bits) in cases {
            assert_eq!(encode(Scalar::F16, value), Word::exact(bits), "{value}");
        }
    }
}
