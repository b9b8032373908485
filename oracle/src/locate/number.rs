//! Reads bits as numbers, and writes them for a report.

use wavesmith_device::{LaneValue, ValueType};

pub(super) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

pub(super) fn sign_extend(bits: u64, width: u32) -> u64 {
    ((bits << (64 - width)) as i64 >> (64 - width)) as u64
}

/// An IEEE format.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub width: u32,
    fraction: u32,
}

impl Format {
    pub fn of_width(width: u32) -> Option<Self> {
        let formats = [(16, 10), (32, 23), (64, 52)];
        formats
            .into_iter()
            .find(|it| it.0 == width)
            .map(|(width, fraction)| Self { width, fraction })
    }

    /// That of the elements of `ty`, if they are floats.
    pub fn of(ty: ValueType) -> Option<Self> {
        match ty {
            ValueType::Integer(_) => None,
            ValueType::Float(width) => Self::of_width(width),
            ValueType::HalfPair => Self::of_width(16),
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    pub fn min_normal(self) -> u64 {
        1 << self.fraction
    }

    pub fn infinity(self) -> u64 {
        self.sign() - self.min_normal()
    }

    pub fn one(self) -> u64 {
        self.infinity() >> 1 & self.infinity()
    }

    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    fn show(self, bits: u64) -> String {
        let (sign, magnitude) =
            (if bits & self.sign() == 0 { "" } else { "-" }, self.magnitude(bits));
        match self.width {
            _ if self.is_nan(bits) => "NaN".into(),
            _ if magnitude == self.infinity() => format!("{sign}inf"),
            // A half's bits, moved up, are a float that is too small by the difference of the biases.
            16 => format!("{sign}{:?}", f32::from_bits((magnitude as u32) << 13) * 2f32.powi(112)),
            32 => format!("{:?}", f32::from_bits(bits as u32)),
            _ => format!("{:?}", f64::from_bits(bits)),
        }
    }
}

/// The floats in a value of type `ty`, from the lowest.
pub(super) fn floats(ty: ValueType, bits: u64) -> impl Iterator<Item = (Format, u64)> {
    Format::of(ty).into_iter().flat_map(move |format| {
        let element = move |at| (format, bits >> at & low_bits(format.width));
        (0..ty.bits()).step_by(format.width as usize).map(element)
    })
}

/// Such as `-0.0 (0x80000000)`, `-126 (0xffffff82)` or `undefined`.
pub(super) fn show(ty: ValueType, value: LaneValue) -> String {
    let LaneValue { bits, open, undefined } = value.map(|bits| bits & low_bits(ty.bits()));
    let number = match (ty, Vec::from_iter(floats(ty, bits)).as_slice()) {
        _ if undefined != 0 => return "undefined".into(),
        (ValueType::Integer(1), _) => return (bits != 0).to_string(),
        (_, [(format, _)]) if open != 0 && format.is_nan(bits) => return "NaN".into(),
        (_, [(format, _)]) => format.show(bits),
        (_, [(format, low), (_, high)]) => {
            format!("<{}, {}>", format.show(*low), format.show(*high))
        }
        _ => (sign_extend(bits, ty.bits()) as i64).to_string(),
    };
    format!("{number} ({bits:#0digits$x})", digits = 2 + ty.bits().div_ceil(4) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ValueType::{Float, HalfPair, Integer};

    #[test]
    fn values_are_shown_by_their_type() {
        for (ty, bits, text) in [
            (Float(32), 0x7fc0_0000, "NaN (0x7fc00000)"),
            (Float(32), 0x8000_0000, "-0.0 (0x80000000)"),
            (Float(64), 0xfff << 52, "-inf (0xfff0000000000000)"),
            (Float(16), 0xabcd_4400, "4.0 (0x4400)"),
            (HalfPair, 0xbc00_0001, "<5.9604645e-8, -1.0> (0xbc000001)"),
            (Integer(32), 0xffff_ff82, "-126 (0xffffff82)"),
            (Integer(1), 1, "true"),
        ] {
            assert_eq!(show(ty, LaneValue::exact(bits)), text);
        }
        assert_eq!(
            show(Integer(8), LaneValue { undefined: 1, ..LaneValue::exact(0) }),
            "undefined"
        );
    }
}
