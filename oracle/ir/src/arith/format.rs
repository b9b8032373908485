//! The floating-point formats, and correct rounding to each. Every value of them is an `f64`.

use super::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Format {
    Half,
    BFloat,
    Float,
    Double,
}

impl Format {
    /// The format that device memory assumes for a float of `size` bytes.
    pub fn of_size(size: usize) -> Option<Self> {
        [Self::Half, Self::Float, Self::Double].into_iter().find(|it| it.width().bytes() == size)
    }

    #[inline]
    pub fn width(self) -> Width {
        Width(match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
        })
    }

    #[inline]
    fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Float => 23,
            Self::Double => 52,
        }
    }

    #[inline]
    pub fn sign(self) -> u128 {
        self.width().sign()
    }

    #[inline]
    pub fn fraction(self) -> u128 {
        Width(self.fraction_bits()).mask()
    }

    /// Also the mask of the exponent.
    #[inline]
    pub fn infinity(self) -> u128 {
        (self.sign() - 1) & !self.fraction()
    }

    pub fn quiet_bit(self) -> u128 {
        Width(self.fraction_bits()).sign()
    }

    #[inline]
    pub fn magnitude(self, bits: u128) -> u128 {
        bits & (self.sign() - 1)
    }

    #[inline]
    pub fn is_nan(self, bits: u128) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    pub fn is_signalling(self, bits: u128) -> bool {
        self.is_nan(bits) && bits & self.quiet_bit() == 0
    }

    pub fn is_denormal(self, bits: u128) -> bool {
        bits & self.infinity() == 0 && bits & self.fraction() != 0
    }

    pub fn is_normal(self, bits: u128) -> bool {
        (1..self.infinity()).contains(&(bits & self.infinity()))
    }

    /// The exponent of the smallest denormal.
    fn least_exponent(self) -> i32 {
        let bias = (self.infinity() >> (self.fraction_bits() + 1)) as i32;
        1 - bias - self.fraction_bits() as i32
    }

    /// A finite magnitude as an integer and the power of two to multiply it by.
    pub fn decompose(self, bits: u128) -> (u128, i32) {
        match (self.magnitude(bits) >> self.fraction_bits()) as i32 {
            0 => (bits & self.fraction(), self.least_exponent()),
            biased => {
                (bits & self.fraction() | (self.fraction() + 1), self.least_exponent() + biased - 1)
            }
        }
    }

    /// The float nearest to `significand` times two to the `exponent`, with ties to even.
    pub fn round(self, negative: bool, significand: u128, exponent: i32) -> u128 {
        let sign = if negative { self.sign() } else { 0 };
        let Some(top) = significand.checked_ilog2() else { return sign };
        let unit = (exponent + top as i32 - self.fraction_bits() as i32).max(self.least_exponent());
        let units = match u32::try_from(unit - exponent) {
            Ok(0) | Err(_) => significand << (exponent - unit),
            Ok(dropped) => {
                let (kept, halves) =
                    (significand.unbounded_shr(dropped), significand.unbounded_shr(dropped - 1));
                let above_half = halves.unbounded_shl(dropped - 1) != significand;
                kept + u128::from(halves & 1 != 0 && (above_half || kept & 1 != 0))
            }
        };
        // The hidden bit, and a carry out of the fraction, add themselves to the exponent.
        let bits = (((unit - self.least_exponent()) as u128) << self.fraction_bits()) + units;
        sign | bits.min(self.infinity())
    }

    #[inline]
    pub fn decode(self, bits: u128) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits as u64),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::BFloat => f32::from_bits((bits as u32) << 16).into(),
            Self::Half => f64::from_bits(self.convert(bits, Self::Double) as u64),
        }
    }

    #[inline]
    pub fn encode(self, value: f64) -> u128 {
        match self {
            Self::Double => value.to_bits().into(),
            Self::Float => (value as f32).to_bits().into(),
            _ => Self::Double.convert(value.to_bits().into(), self),
        }
    }

    /// Rounds to another format. A NaN keeps the top of its payload, as LLVM's literals need.
    pub fn convert(self, bits: u128, to: Self) -> u128 {
        let negative = bits & self.sign() != 0;
        if self.magnitude(bits) < self.infinity() {
            let (significand, exponent) = self.decompose(bits);
            return to.round(negative, significand, exponent);
        }
        let payload = (bits & self.fraction()) << to.fraction_bits() >> self.fraction_bits();
        let payload = if payload == 0 && self.is_nan(bits) { to.quiet_bit() } else { payload };
        to.round(negative, 0, 0) | to.infinity() | payload
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_host_on_floats() {
        let mut bits = 1u64;
        for _ in 0..100_000 {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            // Exponents around a float's range, and fractions that are often ties.
            let exponent = 1023 - 160 + (bits >> 32) % 300;
            let value = f64::from_bits(exponent << 52 | bits >> 12 & u64::MAX << (bits >> 20 & 31));
            let rounded = Format::Double.convert(value.to_bits().into(), Format::Float);
            assert_eq!(rounded, u128::from((value as f32).to_bits()), "{value:e}");
        }
    }

    #[test]
    fn a_half_is_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(Format::Half.encode(tie), 0x3c00);
        assert_eq!(Format::Half.encode(tie + 2f64.powi(-40)), 0x3c01);
        assert_eq!(Format::Half.encode(65519.9), 0x7bff);
        assert_eq!(Format::Half.encode(-65520.0), 0xfc00);
        assert_eq!(Format::Half.decode(1), 2f64.powi(-24));
    }
}
