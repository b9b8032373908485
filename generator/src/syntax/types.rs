//! The types of values.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// The host's integer widths and record layout, which device code inherits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DataModel {
    /// `long` has 64 bits and records follow the Itanium ABI, as on Linux.
    Lp64,
    /// `long` has 32 bits and records follow Microsoft's rules, as on Windows.
    Llp64,
}

/// An arithmetic type.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names give the kind and width")]
pub enum Scalar {
    I32,
    U32,
    I8,
    U8,
    I16,
    U16,
    I64,
    U64,
    Long,
    ULong,
    F16,
    F32,
    F64,
    Bool,
}

impl Scalar {
    /// Its width on a host.
    pub fn bits(self, model: DataModel) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 | Self::F16 => 16,
            Self::Long | Self::ULong if model == DataModel::Llp64 => 32,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::Long | Self::ULong | Self::F64 => 64,
        }
    }

    /// The bytes that it takes in memory on a host.
    pub fn size(self, model: DataModel) -> usize {
        self.bits(model).div_ceil(8) as usize
    }

    /// The width that it has at least, on every host.
    pub fn least_bits(self) -> u32 {
        self.bits(DataModel::Llp64)
    }

    /// Whether its width depends on the host.
    pub fn is_long(self) -> bool {
        matches!(self, Self::Long | Self::ULong)
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is an integer type other than `bool`.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    /// Whether it is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Long)
    }

    /// Whether C++ promotes it to `int` before any arithmetic.
    pub fn promotes(self) -> bool {
        !self.is_float() && self.least_bits() < 32
    }

    /// The unsigned type of the same rank, or itself if it is not signed.
    pub fn unsigned(self) -> Self {
        match self {
            Self::I8 => Self::U8,
            Self::I16 => Self::U16,
            Self::I32 => Self::U32,
            Self::I64 => Self::U64,
            Self::Long => Self::ULong,
            other => other,
        }
    }

    /// The signed type of the same rank, or itself if it is not an unsigned integer.
    pub fn signed(self) -> Self {
        match self {
            Self::U8 => Self::I8,
            Self::U16 => Self::I16,
            Self::U32 => Self::I32,
            Self::U64 => Self::I64,
            Self::ULong => Self::Long,
            other => other,
        }
    }

    /// Whether it is a number with the same bits on every host.
    pub fn is_fixed(self) -> bool {
        !self.is_long() && self != Self::Bool
    }

    /// The unsigned type that holds the bits of a float, or itself if it is not one.
    pub fn bits_type(self) -> Self {
        match self {
            Self::F16 => Self::U16,
            Self::F32 => Self::U32,
            Self::F64 => Self::U64,
            other => other,
        }
    }

    /// The bits in the fraction of a float, or 0 for other types.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::F32 => 23,
            Self::F64 => 52,
            _ => 0,
        }
    }

    /// The highest bit that it has on every host.
    #[inline]
    pub fn sign_bit(self) -> u64 {
        1 << (self.least_bits() - 1)
    }

    /// The number that `bits` stand for in a floating-point type.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F16 => {
                let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
                let magnitude = match exponent {
                    0 => fraction * 2f64.powi(-24),
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
                };
                if bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
            }
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of a float's positive infinity.
    pub(crate) fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits())
    }
}

/// The position of a record among the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordId(pub u16);

/// The type of an expression or variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    /// A generic pointer to an element of an array.
    Pointer(Scalar),
    /// An `ext_vector_type` of this many elements, which are never promoted.
    Vector(Scalar, u8),
    /// A struct or union.
    Record(RecordId),
    /// A number or truth value.
    #[serde(untagged)]
    Scalar(Scalar),
}

impl Type {
    /// The type itself, if it is a number or truth value.
    pub fn scalar(self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// What it points to, if it is a pointer.
    pub fn pointee(self) -> Option<Scalar> {
        if let Self::Pointer(element) = self { Some(element) } else { None }
    }

    /// The type itself, or that of a vector's elements.
    pub fn element(self) -> Option<Scalar> {
        match self {
            Self::Scalar(element) | Self::Vector(element, _) => Some(element),
            Self::Pointer(_) | Self::Record(_) => None,
        }
    }

    /// The vector of `len` such elements, if the language has it.
    pub fn vector(element: Scalar, len: usize) -> Option<Self> {
        (element.is_fixed() && [2, 3, 4, 8].contains(&len))
            .then_some(Self::Vector(element, len as u8))
    }

    /// Whether it is made of [parts](super::Part).
    pub fn is_compound(self) -> bool {
        matches!(self, Self::Vector(..) | Self::Record(_))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}
