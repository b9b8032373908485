//! Conversions between an image's channel and the data of an intrinsic, by Direct3D's rules.
//! A result that those leave to the implementation is open.

use wavesmith_device::NumberFormat::{Sint, Snorm, Uint, Unorm};
use wavesmith_device::{ChannelFormat, NumberFormat};

use super::{Format, Value, Width};

/// A normalised store may be off by 0.6 of a step. Within this distance of an integer, no other
/// integer is a valid result.
const EXACT_DISTANCE: f64 = 0.4;

/// The conversions between one kind of channel and data of 16 or 32 bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Texel {
    pub channel: ChannelFormat,
    pub data: Width,
}

impl Texel {
    pub fn load(self, stored: Value) -> Value {
        let from = Width(self.channel.bits());
        match self.channel.number {
            Unorm | Snorm => convert(stored, self.data, |bits| self.fraction(bits)),
            number => resize(number, stored, from, self.data),
        }
    }

    pub fn store(self, data: Value) -> Value {
        let to = Width(self.channel.bits());
        match self.channel.number {
            Unorm | Snorm => convert(data, to, |bits| self.steps(bits)),
            number => resize(number, data, self.data, to),
        }
    }

    /// The alpha of an image that has none.
    pub fn one(self) -> Value {
        let is_integer = self.channel.number.is_integer();
        Value::exact(if is_integer { 1 } else { float(self.data).encode(1.0) })
    }

    /// The integer that stands for 1 in a normalised channel.
    fn unit(self) -> f64 {
        let sign_bits = u32::from(self.channel.number == Snorm);
        Width(self.channel.bits() - sign_bits).mask() as f64
    }

    /// Neither API has normalised channels of 32 bits, so only their ends and zero are exact.
    fn is_standard(self) -> bool {
        self.channel.bytes < 4
    }

    fn fraction(self, bits: u128) -> Value {
        let steps = match self.channel.number {
            Snorm => Width(self.channel.bits()).signed(bits),
            _ => bits as i128,
        };
        let fraction = f64::max(steps as f64 / self.unit(), -1.0);
        let bits = Format::Float.convert(Format::Float.encode(fraction), float(self.data));
        let is_exact = fraction.fract() == 0.0 || self.is_standard() && self.data == Width(32);
        exact_if(is_exact, bits, self.data)
    }

    fn steps(self, bits: u128) -> Value {
        let least = if self.channel.number == Snorm { -1.0 } else { 0.0 };
        let fraction = match float(self.data).decode(bits) {
            value if value.is_nan() => 0.0,
            value => value.clamp(least, 1.0),
        };
        let (scaled, width) = (fraction * self.unit(), Width(self.channel.bits()));
        let nearest = scaled.round_ties_even();
        let is_exact = fraction.fract() == 0.0
            || self.is_standard() && (scaled - nearest).abs() < EXACT_DISTANCE;
        exact_if(is_exact, nearest as i128 as u128 & width.mask(), width)
    }
}

fn float(width: Width) -> Format {
    if width == Width(16) { Format::Half } else { Format::Float }
}

fn exact_if(is_exact: bool, bits: u128, width: Width) -> Value {
    if is_exact { Value::exact(bits) } else { Value::open(bits, width) }
}

/// Applies a conversion of exact bits to a value that may have unknown bits.
fn convert(value: Value, to: Width, conversion: impl Fn(u128) -> Value) -> Value {
    match conversion(value.bits) {
        _ if !value.is_defined() => Value::undef(to),
        result if value.is_exact() => result,
        result => Value::open(result.bits, to),
    }
}

/// Converts an integer or a float to another width. The result is open if the value does not fit.
fn resize(number: NumberFormat, value: Value, from: Width, to: Width) -> Value {
    let limited = |whole: i128, least: i128, most: u128| {
        let kept = whole.clamp(least, most as i128);
        exact_if(kept == whole, kept as u128 & to.mask(), to)
    };
    let min = to.signed(to.sign());
    match number {
        _ if from == to => value,
        Uint => convert(value, to, |bits| limited(bits as i128, 0, to.mask())),
        Sint => convert(value, to, |bits| limited(from.signed(bits), min, to.sign() - 1)),
        _ if float(from).is_open_nan(&value) => float(to).any_nan(),
        _ => convert(value, to, |bits| {
            let (source, result) = (float(from), float(to));
            if source.is_nan(bits) {
                return result.any_nan();
            }
            let rounded = source.convert(bits, result);
            exact_if(result.convert(rounded, source) == bits, rounded, to)
        }),
    }
}
