//! The float formats, as bits.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Bfloat,
    Single,
    Double,
}

impl Format {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Bfloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    pub const fn fraction_bits(self) -> i32 {
        match self {
            Self::Half => 10,
            Self::Bfloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    pub const fn bias(self) -> i32 {
        (1 << (self.bits() as i32 - self.fraction_bits() - 2)) - 1
    }

    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }

    const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    /// Takes a denormal to the zero of its sign.
    #[inline]
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    pub fn quiet(self, bits: u64) -> u64 {
        if self.is_nan(bits) { bits | self.quiet_bit() } else { bits }
    }

    /// The bit of a `v_cmp_class` mask that stands for this value.
    pub fn class(self, bits: u64) -> u32 {
        let magnitude = bits & (self.sign() - 1);
        let distance_from_zero = match magnitude {
            _ if self.is_nan(bits) => return u32::from(bits & self.quiet_bit() != 0),
            0 => 0,
            _ if magnitude & self.infinity() == 0 => 1,
            _ if magnitude < self.infinity() => 2,
            _ => 3,
        };
        if bits & self.sign() == 0 { 6 + distance_from_zero } else { 5 - distance_from_zero }
    }

    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Half => widen_half(bits as u16),
            Self::Bfloat => f32::from_bits((bits as u32) << 16).into(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest value.
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::Half => round_to_half(value).into(),
            Self::Bfloat => round_to_bfloat(value).into(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    /// The exponent field that `value` has in this format.
    pub fn exponent_field(self, value: f64) -> i32 {
        match value {
            0.0 => 0,
            _ if !value.is_finite() => 2 * self.bias() + 1,
            _ => (frexp(value).1 - 1 + self.bias()).max(0),
        }
    }
}

/// How far a half's fraction moves to become a double's.
const FRACTION_SHIFT: i32 = Format::Double.fraction_bits() - Format::Half.fraction_bits();
const LARGEST_HALF: f64 = 65504.0;

/// The same value, with a signalling NaN still signalling.
pub fn widen_half(bits: u16) -> f64 {
    let (exponent, fraction) = (u64::from(bits >> 10 & 31), u64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => (fraction as f64 / f64::from(1 << 24)).to_bits(),
        31 => Format::Double.infinity() | fraction << FRACTION_SHIFT,
        _ => (exponent + 1023 - 15) << 52 | fraction << FRACTION_SHIFT,
    };
    f64::from_bits(u64::from(bits >> 15) << 63 | magnitude)
}

/// Rounds to the nearest half, with ties to even.
pub fn round_to_half(value: f64) -> u16 {
    to_half(value, f64::round_ties_even)
}

/// The value is rounded to a bfloat's digits first, so that narrowing it loses nothing more.
fn round_to_bfloat(value: f64) -> u16 {
    let unit = (frexp(value).1 - 1).max(-126) - Format::Bfloat.fraction_bits();
    let rounded = ldexp(ldexp(value, -unit).round_ties_even(), unit) as f32;
    (Format::Single.quiet(rounded.to_bits().into()) >> 16) as u16
}

/// Rounds to a half towards zero.
pub fn truncate_to_half(value: f64) -> f64 {
    let finite = if value.is_finite() { value.clamp(-LARGEST_HALF, LARGEST_HALF) } else { value };
    widen_half(to_half(finite, f64::trunc))
}

fn to_half(value: f64, round: impl Fn(f64) -> f64) -> u16 {
    let sign = u16::from(value.is_sign_negative()) << 15;
    if value.is_nan() {
        return sign | 0x7e00 | (value.to_bits() >> FRACTION_SHIFT) as u16 & 0x3ff;
    }
    let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(-14, 16);
    // The significand's leading bit, and any carry out of it, add to the exponent field.
    let significand = round(ldexp(value.abs(), 10 - exponent)) as u16;
    sign | (((exponent + 14) << 10) as u16).saturating_add(significand).min(0x7c00)
}

/// A significand in [0.5, 1) and its exponent. Zeros, infinities and NaNs have exponent 0.
pub fn frexp(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let shift = if value.is_subnormal() { 64 } else { 0 };
    let bits = (value * power_of_two(shift)).to_bits();
    let exponent = (bits >> 52 & 0x7ff) as i32 - 1022 - shift;
    (f64::from_bits(bits & !(0x7ff << 52) | 1022 << 52), exponent)
}

/// `value` times two to the `exponent`, rounded once.
pub fn ldexp(value: f64, exponent: i32) -> f64 {
    let (significand, own) = frexp(value);
    let total = exponent.saturating_add(own).clamp(-1100, 1100);
    significand * power_of_two(total / 2) * power_of_two(total - total / 2)
}

pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_widening() {
        for bits in 0..=u16::MAX {
            let expected = Format::Half.quiet(bits.into()) as u16;
            assert_eq!(round_to_half(widen_half(bits)), expected, "{bits:#x}");
        }
    }

    #[test]
    fn bfloats_round_to_even_and_overflow() {
        let cases = [
            (257.0, 0x4380),
            (259.0, 0x4382),
            (f32::MAX.into(), 0x7f80),
            (-ldexp(1.0, -134), 0x8000),
            (ldexp(3.0, -134), 2),
            (f64::NAN, 0x7fc0),
        ];
        for (value, bits) in cases {
            assert_eq!(round_to_bfloat(value), bits, "{value}");
        }
    }

    #[test]
    fn halves_round_to_even_and_overflow() {
        let cases = [
            (2049.0, 0x6800),
            (2051.0, 0x6802),
            (65519.9, 0x7bff),
            (65520.0, 0x7c00),
            (-1e300, 0xfc00),
            (ldexp(1.0, -25), 0),
            (ldexp(3.0, -25), 2),
        ];
        for (value, bits) in cases {
            assert_eq!(round_to_half(value), bits, "{value}");
        }
        assert_eq!(truncate_to_half(1e9), LARGEST_HALF);
        assert_eq!(truncate_to_half(-2051.0), -2050.0);
    }
}
