//! The types that mutations compute with, and their constants.

use std::fmt;

use rand::Rng;
use rand::seq::IndexedRandom;

/// An integer or a float, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub is_float: bool,
    /// The width of one element.
    pub bits: u32,
    /// The number of elements, if it is a vector.
    pub length: Option<u32>,
}

const FLOATS: [(&str, u32); 3] = [("half", 16), ("float", 32), ("double", 64)];
/// The widths that have instructions come most often, and the others have to be legalised.
const INTEGER_WIDTHS: [u32; 16] = [8, 8, 16, 16, 16, 32, 32, 32, 64, 64, 64, 7, 24, 33, 48, 128];
const LENGTHS: [u32; 7] = [2, 2, 2, 3, 4, 4, 8];

/// The ends of the range of inline constants, and the masks and selectors of bytes.
const INTEGERS: [i128; 16] = [
    0,
    1,
    -1,
    2,
    3,
    7,
    24,
    64,
    65,
    -16,
    -17,
    0xff00,
    0xff_0000,
    0xff_00ff,
    0xffff_0000,
    0x0706_0504,
];
/// These are exact in every float type. The last two are the least normal `half` and the least of all.
const HALVES: [f64; 13] = [
    0.0,
    0.5,
    1.0,
    1.0,
    2.0,
    3.0,
    4.0,
    255.0,
    65504.0,
    f64::INFINITY,
    f64::NAN,
    1.0 / 16_384.0,
    1.0 / 16_777_216.0,
];
const SINGLES: [f32; 7] = [
    f32::MAX,
    f32::MIN_POSITIVE,
    f32::MIN_POSITIVE / 2.0,
    1.0 - f32::EPSILON / 2.0,
    0.5 * std::f32::consts::FRAC_1_PI,
    16_777_216.0,
    2_147_483_648.0,
];

/// One of `choices`, which must not be empty.
pub(crate) fn one_of<T: Copy>(rng: &mut impl Rng, choices: &[T]) -> T {
    *choices.choose(rng).expect("there is a choice")
}

impl Type {
    pub const I32: Self = Self { is_float: false, bits: 32, length: None };

    pub fn parse(text: &str) -> Option<Self> {
        if let Some(vector) = text.strip_prefix('<') {
            let (length, element) = vector.strip_suffix('>')?.split_once(" x ")?;
            return Some(Self { length: Some(length.parse().ok()?), ..Self::parse(element)? });
        }
        let float = FLOATS.iter().find(|(name, _)| *name == text).map(|(_, bits)| *bits);
        let integer = || text.strip_prefix('i')?.parse().ok().filter(|it| (1..=128).contains(it));
        Some(Self { is_float: float.is_some(), bits: float.or_else(integer)?, length: None })
    }

    pub fn element(self) -> Self {
        Self { length: None, ..self }
    }

    pub fn total_bits(self) -> u32 {
        self.bits * self.length.unwrap_or(1)
    }

    /// What the name of an overloaded intrinsic has for it.
    pub fn suffix(self) -> String {
        let vector = self.length.map(|it| format!("v{it}")).unwrap_or_default();
        format!("{vector}{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    /// A type of the same kind with another width, another length, or both.
    pub fn varied(self, rng: &mut impl Rng) -> Self {
        loop {
            let bits = match self.is_float {
                _ if rng.random_ratio(1, 4) => self.bits,
                true => one_of(rng, &FLOATS).1,
                false => one_of(rng, &INTEGER_WIDTHS),
            };
            let length = match rng.random_range(0..6) {
                0 | 1 if bits <= 64 => Some(one_of(rng, &LENGTHS)),
                2 => None,
                _ => self.length,
            };
            if (bits, length) != (self.bits, self.length) {
                return Self { bits, length, ..self };
            }
        }
    }

    /// A constant that is likely to be a corner case. Each integer is below `bound`, if there is one.
    pub fn constant(self, bound: Option<u32>, rng: &mut impl Rng) -> String {
        let element = self.element();
        let scalar = |rng: &mut _| match bound {
            Some(bound) => Rng::random_range(rng, 0..bound).to_string(),
            None if self.is_float => element.float(rng),
            None => element.integer(rng),
        };
        if self.length.is_none() || rng.random() {
            return self.splat(&scalar(rng));
        }
        self.vector(|| scalar(rng))
    }

    /// The constant in which every element is `scalar`.
    pub fn splat(self, scalar: &str) -> String {
        if self.length.is_some() { self.vector(|| scalar.into()) } else { scalar.into() }
    }

    fn vector(self, mut scalar: impl FnMut() -> String) -> String {
        let each =
            (0..self.length.unwrap_or(1)).map(|_| format!("{} {}", self.element(), scalar()));
        format!("<{}>", Vec::from_iter(each).join(", "))
    }

    fn integer(self, rng: &mut impl Rng) -> String {
        if self.bits == 1 {
            return rng.random::<bool>().to_string();
        }
        let (any, top) = (rng.random_range(0..self.bits), self.bits - 1);
        let power = 1i128 << one_of(rng, &[any, any, top, self.bits / 2]);
        let (listed, random) = (one_of(rng, &INTEGERS), rng.random());
        let choices = [listed, listed, power, power.wrapping_sub(1), power.wrapping_neg(), random];
        let unused = 128 - self.bits;
        (one_of(rng, &choices) << unused >> unused).to_string()
    }

    /// Every release reads the bits of a `double` as a constant of any float type that can hold it.
    fn float(self, rng: &mut impl Rng) -> String {
        let is_wide = self.bits > 16 && rng.random_ratio(1, 4);
        let value = if is_wide { one_of(rng, &SINGLES).into() } else { one_of(rng, &HALVES) };
        format!("0x{:016X}", if rng.random_ratio(1, 3) { -value } else { value }.to_bits())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let float = FLOATS.iter().find(|(_, bits)| self.is_float && *bits == self.bits);
        match (self.length, float) {
            (Some(length), _) => write!(f, "<{length} x {}>", self.element()),
            (None, Some((name, _))) => f.write_str(name),
            (None, None) => write!(f, "i{}", self.bits),
        }
    }
}
