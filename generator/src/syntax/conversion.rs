//! Conversions between `float` and the narrow floats that the tree holds only as bits.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_gpu::Feature;

use super::Scalar;

/// A conversion. Those that narrow round to nearest, with ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conversion {
    /// A `float` as the bits of a `__bf16`.
    ToBfloat,
    /// The reverse.
    FromBfloat,
    /// The byte of a word that has this number.
    FromByte(Float8, u8),
    /// The same, by the builtin that also converts the other byte of its half.
    FromPair(Float8, u8),
    /// The third operand, with the first two in its low half or its high half.
    ToPair(Float8, Half),
}

/// A half of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Half {
    Low,
    High,
}

/// A float of 8 bits. The builtins are the same on every GPU, and their formats are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of LLVM's `APFloat`")]
pub enum Float8 {
    E4m3Fnuz,
    E5m2Fnuz,
    E4m3Fn,
    E5m2,
}

impl Float8 {
    /// What a GPU must have for the builtins to mean this format.
    pub fn needs(self) -> Feature {
        match self {
            Self::E4m3Fnuz | Self::E5m2Fnuz => Feature::Fp8FnuzConversionInsts,
            Self::E4m3Fn | Self::E5m2 => Feature::Fp8OcpConversionInsts,
        }
    }

    /// What the builtins call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::E4m3Fnuz | Self::E4m3Fn => "fp8",
            Self::E5m2Fnuz | Self::E5m2 => "bf8",
        }
    }
}

impl Conversion {
    /// The format of 8 bits that it converts from or to.
    pub fn float8(self) -> Option<Float8> {
        match self {
            Self::ToBfloat | Self::FromBfloat => None,
            Self::FromByte(it, _) | Self::FromPair(it, _) | Self::ToPair(it, _) => Some(it),
        }
    }

    /// The type that it gives for operands of these types, or `None` if it does not take them.
    pub(super) fn result(self, operands: &[Scalar]) -> Option<Scalar> {
        use Scalar::{F32, U16, U32};
        match (self, operands) {
            (Self::ToBfloat, [F32]) => Some(U16),
            (Self::FromBfloat, [U16]) => Some(F32),
            (Self::FromByte(_, 0..4) | Self::FromPair(_, 0..4), [U32]) => Some(F32),
            (Self::ToPair(..), [F32, F32, U32]) => Some(U32),
            _ => None,
        }
    }
}
