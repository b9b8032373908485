//! The floats of 8 bits, which IR has only as the bytes that some intrinsics convert.

use super::{Format, Value, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Float8 {
    pub fraction_bits: u8,
    /// Whether it has one NaN in place of negative zero, and an exponent that is biased by one more.
    pub is_fnuz: bool,
}

impl Float8 {
    /// The exponent of the smallest denormal.
    fn least_exponent(self) -> i32 {
        let bias = (1 << (6 - self.fraction_bits)) - 1 + i32::from(self.is_fnuz);
        1 - bias - i32::from(self.fraction_bits)
    }

    fn largest(self) -> u32 {
        match (self.is_fnuz, self.fraction_bits) {
            (true, _) => 0x7f,
            (false, 3) => 0x7e,
            (false, _) => 0x7b,
        }
    }

    /// The low byte of `byte`, as a `float`.
    pub fn widen(self, byte: Value) -> Value {
        let (is_negative, unsigned) = (byte.bits & 0x80 != 0, byte.bits as u32 & 0x7f);
        let steps = (unsigned >> self.fraction_bits).saturating_sub(1);
        let units = unsigned - (steps << self.fraction_bits);
        let bits = match unsigned {
            0 if is_negative && self.is_fnuz => {
                return Value::open(Format::Float.any_nan().bits, Width(32));
            }
            _ if unsigned <= self.largest() => {
                Format::Float.round(is_negative, units.into(), self.least_exponent() + steps as i32)
            }
            0x7c => Format::Float.infinity() | u128::from(is_negative) << 31,
            _ => return Value::open(Format::Float.any_nan().bits, Width(32)),
        };
        Value::derived(bits, Width(32), &[byte])
    }

    /// A result that is not finite depends on the wave's mode, so it is open.
    pub fn narrow(self, float: Value) -> Value {
        let value = Format::Float.decode(float.bits);
        let (mut units, mut steps) = (value.abs() / 2f64.powi(self.least_exponent()), 0);
        while units.is_finite() && units >= f64::from(2 << self.fraction_bits) {
            (units, steps) = (units / 2.0, steps + 1);
        }
        let unsigned = (units.round_ties_even() as u32).saturating_add(steps << self.fraction_bits);
        if value.is_nan() || unsigned > self.largest() {
            return Value::open(0, Width(8)).poisoned_if(float.poison);
        }
        let has_sign = value.is_sign_negative() && !(self.is_fnuz && unsigned == 0);
        Value::derived((unsigned | u32::from(has_sign) << 7).into(), Width(8), &[float])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_numbers_survive_and_larger_ones_are_open() {
        for (fraction_bits, is_fnuz, largest) in
            [(3, true, 240f32), (2, true, 57344.0), (3, false, 448.0), (2, false, 57344.0)]
        {
            let format = Float8 { fraction_bits, is_fnuz };
            let float = |value: f32| Value::exact(value.to_bits().into());
            assert_eq!(format.widen(format.narrow(float(-largest))), float(-largest));
            assert!(!format.narrow(float(largest * 1.2)).is_exact());
            assert_eq!(format.narrow(float(-0.0)).bits, if is_fnuz { 0 } else { 0x80 });
        }
    }
}
