//! Conversions between `float` and narrower floats. One of 8 bits has so few values that rounding to it
//! is a search among them.

use wavesmith_device::{Certainty, Word};
use wavesmith_generator::syntax::{Conversion, Float8, Half, Scalar};

use crate::float;

const OPEN: Word = Word { bits: 0, certainty: Certainty::Open };

pub(crate) fn convert(conversion: Conversion, operands: &[Word]) -> Word {
    let first = operands[0].bits;
    let converted = match conversion {
        Conversion::ToBfloat => {
            (!float::is_nan(Scalar::F32, first)).then(|| Word::exact(round_to_bfloat(first)))
        }
        Conversion::FromBfloat => {
            let wide = Word::exact(first << 16);
            let value = float::encode(Scalar::F32, Scalar::F32.decode(wide.bits));
            Some(float::unless_signalling(Scalar::F32, &[wide], value))
        }
        // The manuals do not say whether a NaN comes out quiet.
        Conversion::FromByte(format, byte) | Conversion::FromPair(format, byte) => {
            value_of(format, (first >> (8 * byte)) as u8).map(|it| float::encode(Scalar::F32, it))
        }
        Conversion::ToPair(format, half) => {
            let [low, high] =
                [0, 1].map(|at| nearest(format, Scalar::F32.decode(operands[at].bits)));
            let at = if half == Half::High { 16 } else { 0 };
            let pair = low.zip(high).map(|(low, high)| u64::from(u16::from_le_bytes([low, high])));
            pair.map(|pair| Word::exact(operands[2].bits & !(0xffff << at) | pair << at))
        }
    };
    converted.unwrap_or(OPEN)
}

/// Of the bits of a `float` that is no NaN. Ties go to even.
pub(crate) fn round_to_bfloat(bits: u64) -> u64 {
    (bits + 0x7fff + (bits >> 16 & 1)) >> 16
}

/// What seven bits would stand for if none were an infinity or a NaN.
fn magnitude(format: Float8, bits: u8) -> f64 {
    let (fractions, bias) = match format {
        Float8::E4m3Fnuz => (8, 8),
        Float8::E5m2Fnuz => (4, 16),
        Float8::E4m3Fn => (8, 7),
        Float8::E5m2 => (4, 15),
    };
    let (exponent, fraction) =
        (i32::from(bits / fractions), f64::from(bits % fractions) / f64::from(fractions));
    match exponent {
        0 => fraction * 2f64.powi(1 - bias),
        _ => (1.0 + fraction) * 2f64.powi(exponent - bias),
    }
}

/// `None` for a NaN.
fn value_of(format: Float8, bits: u8) -> Option<f64> {
    let magnitude = match (format, bits & 0x7f) {
        (Float8::E4m3Fnuz | Float8::E5m2Fnuz, _) if bits == 0x80 => return None,
        (Float8::E4m3Fn, 0x7f) | (Float8::E5m2, 0x7d..) => return None,
        (Float8::E5m2, 0x7c) => f64::INFINITY,
        (_, unsigned) => magnitude(format, unsigned),
    };
    Some(if bits < 0x80 { magnitude } else { -magnitude })
}

/// `None` if the result is not a finite number.
fn nearest(format: Float8, value: f64) -> Option<u8> {
    let below = (0..0x80).rfind(|&it| magnitude(format, it) <= value.abs())?;
    let middle = magnitude(format, below).midpoint(magnitude(format, below + 1));
    let goes_up = value.abs() > middle || value.abs() == middle && below % 2 == 1;
    let unsigned = Some(below + u8::from(goes_up)).filter(|&it| it < 0x80)?;
    let signed = unsigned | u8::from(value.is_sign_negative()) << 7;
    // A format without a negative zero gives the positive one.
    let bits = if unsigned == 0 && value_of(format, signed).is_none() { 0 } else { signed };
    value_of(format, bits).filter(|it| it.is_finite()).map(|_| bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_of_8_bits_round_to_even_within_their_range() {
        for (format, value, bits) in [
            (Float8::E4m3Fn, 17.0, Some(0x58)),
            (Float8::E4m3Fn, -19.0, Some(0xda)),
            (Float8::E4m3Fn, 464.0, Some(0x7e)),
            (Float8::E4m3Fn, 465.0, None),
            (Float8::E4m3Fn, -1e-9, Some(0x80)),
            (Float8::E4m3Fnuz, -1e-9, Some(0)),
            (Float8::E4m3Fnuz, 240.0, Some(0x7f)),
            (Float8::E4m3Fnuz, 248.0, None),
            (Float8::E5m2Fnuz, 1.0, Some(0x40)),
            (Float8::E5m2, 1.0, Some(0x3c)),
            (Float8::E5m2, 61440.0, None),
            (Float8::E5m2, f64::NAN, None),
        ] {
            assert_eq!(nearest(format, value), bits, "{value} as {format:?}");
        }
    }
}
