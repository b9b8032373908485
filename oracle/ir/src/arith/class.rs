//! The classes of floats, as `llvm.is.fpclass` tests them and `nofpclass` forbids them.

use super::{Format, Value};

/// A set of classes, with LLVM's bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Classes(pub u16);

/// The classes in the order of their bits.
const NAMES: [&str; 10] =
    ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
const NANS: u16 = 0b11;

impl Classes {
    /// Reads the words of a `nofpclass` attribute, or the number in its metadata.
    pub fn read(text: &str) -> Self {
        let bits_of = |word: &str| -> u16 {
            // Without its first letter, a name stands for both of its kind.
            let is_meant = |name: &str| word == "all" || word == name || word == &name[1..];
            let named = (0..).zip(NAMES).filter(|(_, name)| is_meant(name));
            word.parse().unwrap_or_else(|_| named.map(|(bit, _)| 1 << bit).sum())
        };
        Self(text.split([' ', '}']).map(bits_of).fold(0, |all, bits| all | bits))
    }

    /// The class of one float.
    pub fn of(format: Format, bits: u128) -> Self {
        let rank = match format.magnitude(bits) {
            _ if format.is_nan(bits) => return Self(1 << u32::from(!format.is_signalling(bits))),
            0 => 0,
            _ if format.is_denormal(bits) => 1,
            magnitude if magnitude < format.infinity() => 2,
            _ => 3,
        };
        Self(1 << if bits & format.sign() == 0 { 6 + rank } else { 5 - rank })
    }

    /// `value`, which is poison if it must be in one of these classes, and open if it may be.
    pub fn exclude(self, format: Format, value: Value) -> Value {
        let class = |bits| Self::of(format, bits).0;
        let possible = match value.unknown() {
            0 => class(value.bits),
            _ if value.tolerance.is_some() && format.bounds(&value).is_some() => class(value.bits),
            sign if sign == format.sign() => class(value.bits) | class(value.bits ^ sign),
            _ if format.is_open_nan(&value) => NANS,
            _ => return value,
        };
        match possible & self.0 {
            0 => value,
            excluded if excluded == possible => value.poisoned_if(true),
            _ => Value::open(value.bits, format.width()),
        }
    }
}
