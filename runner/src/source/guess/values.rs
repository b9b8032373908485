//! The numbers that a guess puts in buffers and arguments.

use rand::Rng;
use rand::seq::IndexedRandom;
use regex::regex;

/// The type of the scalars in a buffer or an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    /// An integer of this many bits.
    Integer(u32),
    /// A float with this many bits of exponent and of fraction.
    Float(u32, u32),
    /// A pointer into private memory. It must not hit an object by chance, wherever the compiler puts those.
    Private,
}

/// A kind of number. Each has a form for every type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(super) enum Fill {
    /// Lane numbers, which are also valid indices, or sixteenths, whose sums are exact.
    Small,
    /// Another index in each element, so that no two lanes meet.
    Ascending,
    /// The same, as offsets in bytes.
    Offsets,
    Positive,
    Bits,
    /// As counters, flags and locks start.
    Zeros,
    /// The ends of the type's range, and its special values.
    Edges,
    /// Integers at or beside those that the code compares with.
    Compared,
}

impl Element {
    pub const WORD: Self = Self::Integer(32);
    pub const FLOAT: Self = Self::Float(8, 23);

    /// The first scalar type that `text` names.
    pub fn first_in(text: &str) -> Option<Self> {
        let name = regex!(r"(?:^|[ <\[{])(half|bfloat|float|double|i\d+)\b").captures(text)?;
        Some(match &name[1] {
            "half" => Self::Float(5, 10),
            "bfloat" => Self::Float(8, 7),
            "float" => Self::FLOAT,
            "double" => Self::Float(11, 52),
            integer => {
                Self::Integer(integer[1..].parse().ok().filter(|it| (1..=128).contains(it))?)
            }
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits,
            Self::Private => 32,
            Self::Float(exponent, fraction) => 1 + exponent + fraction,
        }
    }

    /// The bits of the element at `index` of a buffer. `compared` must not be empty.
    pub fn draw(self, fill: Fill, index: usize, compared: &[i64], rng: &mut impl Rng) -> u128 {
        let bits = match (self, fill) {
            (Self::Private, _) => rng.random_range(1 << 24..1 << 31),
            (_, Fill::Bits) if self.bits() <= 32 => rng.next_u32().into(),
            (_, Fill::Bits) => rng.random(),
            (_, Fill::Zeros) => 0,
            // Some ordinary numbers show what the special ones do to them.
            (_, Fill::Edges) if rng.random_ratio(3, 4) => *self.edges().choose(rng).unwrap_or(&0),
            (Self::Float(..), Fill::Positive | Fill::Ascending) => {
                self.sixteenths(rng.random_range(1..=127))
            }
            (Self::Float(..), _) => self.sixteenths(rng.random()),
            (_, Fill::Small | Fill::Edges) => rng.random_range(0..64),
            (_, Fill::Ascending) => index as u128,
            (_, Fill::Offsets) => 16 * index as u128,
            (_, Fill::Positive) => rng.random_range(1..16),
            (_, Fill::Compared) => *compared.choose(rng).unwrap_or(&0) as u128,
        };
        self.truncated(bits)
    }

    /// The bits of the integer `size`, or of a float near one.
    pub fn of_size(self, size: u32) -> u128 {
        if let Self::Float(..) = self { self.sixteenths(24) } else { self.truncated(size.into()) }
    }

    pub fn truncated(self, bits: u128) -> u128 {
        bits & u128::MAX >> (128 - self.bits())
    }

    /// The float `count / 16`, which every type holds exactly.
    fn sixteenths(self, count: i8) -> u128 {
        let (Self::Float(exponent, fraction), Some(top)) =
            (self, count.unsigned_abs().checked_ilog2())
        else {
            return 0;
        };
        let biased = (1 << (exponent - 1)) - 1 + u128::from(top) - 4;
        let significand = u128::from(count.unsigned_abs()) << fraction >> top;
        u128::from(count < 0) << (exponent + fraction) | (((biased - 1) << fraction) + significand)
    }

    /// There is no signalling NaN, which LLVM may treat as a quiet one.
    fn edges(self) -> Vec<u128> {
        let sign = 1u128 << (self.bits() - 1);
        match self {
            Self::Private => Vec::new(),
            Self::Integer(bits) => {
                let powers = [7, 8, 15, 16, 23, 24, 31, 32].into_iter().filter(|&it| it < bits);
                let bounds = powers.map(|it| 1 << it).chain([0, 2, bits.into(), sign]);
                bounds.flat_map(|it: u128| [it, it.wrapping_sub(1), it.wrapping_neg()]).collect()
            }
            Self::Float(_, fraction) => {
                let (normal, infinity) = (1 << fraction, (sign - 1) >> fraction << fraction);
                let plain = [8, 16, 32, 64].map(|it| self.sixteenths(it));
                let special =
                    [0, 0, 1, normal - 1, normal, infinity - 1, infinity, infinity | normal >> 1];
                special.into_iter().chain(plain).flat_map(|it| [it, it | sign]).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteenths_are_exact_in_every_type() {
        let of = |ty, count| Element::first_in(ty).unwrap().sixteenths(count);
        for count in i8::MIN..=i8::MAX {
            let exact = f64::from(count) / 16.0;
            assert_eq!(of("double", count), exact.to_bits().into());
            assert_eq!(of("<4 x float>", count), (exact as f32).to_bits().into());
            assert_eq!(of("bfloat", count), ((exact as f32).to_bits() >> 16).into());
        }
        assert_eq!(of("half", -24), 0xbe00);
    }

    #[test]
    fn the_edges_of_a_float_have_both_zeros_and_only_quiet_nans() {
        let edges = Vec::from_iter(Element::FLOAT.edges().into_iter().map(|it| it as u32));
        for bits in [0, 0x8000_0000, 0x7f80_0000, 0x007f_ffff, 0xff7f_ffff, 0x7fc0_0000] {
            assert!(edges.contains(&bits), "{bits:#x}");
        }
        assert!(edges.iter().all(|&it| !f32::from_bits(it).is_nan() || it & 1 << 22 != 0));
    }
}
