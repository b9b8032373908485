//! The floats of 8 bits (AMD Instinct MI300 ISA, 7.2, and CDNA4 ISA, 7.3).

use super::{frexp, ldexp};

#[derive(Clone, Copy, Debug)]
pub struct Float8 {
    fraction_bits: i32,
    bias: i32,
    /// The bits of the largest finite value.
    largest: u8,
    /// What a larger value becomes, which is an infinity if the format has one.
    overflow: u8,
    nan: u8,
}

const SIGN: u8 = 0x80;

impl Float8 {
    /// The formats whose only NaN has the bits of negative zero.
    pub const FP8_FNUZ: Self =
        Self { fraction_bits: 3, bias: 8, largest: 0x7f, overflow: SIGN, nan: SIGN };
    pub const BF8_FNUZ: Self = Self { fraction_bits: 2, bias: 16, ..Self::FP8_FNUZ };
    /// The formats of the Open Compute Project.
    pub const FP8: Self =
        Self { fraction_bits: 3, bias: 7, largest: 0x7e, overflow: 0x7f, nan: 0x7f };
    pub const BF8: Self =
        Self { fraction_bits: 2, bias: 15, largest: 0x7b, overflow: 0x7c, nan: 0x7f };

    pub fn widen(self, bits: u8) -> f32 {
        let unsigned = bits & !SIGN;
        let field = i32::from(unsigned >> self.fraction_bits).max(1);
        let significand = i32::from(unsigned) - ((field - 1) << self.fraction_bits);
        let magnitude = match unsigned {
            _ if bits == self.nan => f32::NAN,
            _ if unsigned <= self.largest => {
                ldexp(significand.into(), field - self.bias - self.fraction_bits) as f32
            }
            _ if unsigned == self.overflow && self.overflow != self.nan => f32::INFINITY,
            _ => f32::NAN,
        };
        if bits & SIGN == 0 { magnitude } else { -magnitude }
    }

    /// The two values in `bits`, as a pair of floats.
    pub fn widen_pair(self, bits: u32) -> u64 {
        let [low, high] = [bits, bits >> 8].map(|it| u64::from(self.widen(it as u8).to_bits()));
        low | high << 32
    }

    /// Rounds to the nearest value, with ties to even.
    pub fn round(self, value: f32) -> u8 {
        let sign = if value.is_sign_negative() { SIGN } else { 0 };
        if value.is_nan() {
            return sign | self.nan;
        }
        let magnitude = f64::from(value.abs().min(f32::MAX));
        let field = if value == 0.0 { 1 } else { (frexp(magnitude).1 - 1 + self.bias).max(1) };
        let significand =
            ldexp(magnitude, self.bias + self.fraction_bits - field).round_ties_even();
        // The significand's leading bit, and any carry out of it, add to the exponent field.
        match ((field - 1) << self.fraction_bits) + significand as i32 {
            0 if self.nan == SIGN => 0,
            bits if bits > self.largest.into() => sign | self.overflow,
            bits => sign | bits as u8,
        }
    }

    pub fn round_pair(self, low: f32, high: f32) -> u16 {
        u16::from_le_bytes([self.round(low), self.round(high)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Float8; 4] = [Float8::FP8_FNUZ, Float8::BF8_FNUZ, Float8::FP8, Float8::BF8];

    #[test]
    fn every_number_survives_widening() {
        for format in ALL {
            for bits in (0..=u8::MAX).filter(|&it| !format.widen(it).is_nan()) {
                assert_eq!(format.round(format.widen(bits)), bits, "{format:?}");
            }
        }
    }

    #[test]
    fn the_ranges_are_those_of_the_manuals() {
        assert_eq!(ALL.map(|it| it.widen(it.largest)), [240.0, 57344.0, 448.0, 57344.0]);
        assert_eq!(ALL.map(|it| it.widen(1).log2()), [-10.0, -17.0, -9.0, -16.0]);
        assert_eq!(ALL.map(|it| it.round(-1e9)), [0x80, 0x80, 0xff, 0xfc]);
        assert_eq!(ALL.map(|it| it.round(-1e-9)), [0, 0, 0x80, 0x80]);
        assert_eq!([17.0, 19.0, 464.0].map(|it| Float8::FP8.round(it)), [0x58, 0x5a, 0x7e]);
    }
}
