//! The operations that only AMDGPU's builtins offer.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use wavesmith_gpu::Feature;

use super::{Combiner, Scalar};

/// An instruction on three `unsigned` words, with the meaning that the ISA manual gives it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of the builtins")]
pub enum WordOp {
    Ubfe,
    Sbfe,
    Alignbit,
    Alignbyte,
    Perm,
    Lerp,
    SadU8,
    SadHiU8,
    SadU16,
    MsadU8,
}

/// Advice to the compiler's scheduler or to the GPU's, which changes no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scheduling {
    /// `sched_barrier`, with the mask of the kinds of instruction that may cross it.
    Barrier(u16),
    /// `sched_group_barrier`.
    Group {
        /// The kinds of instruction that make up the group.
        mask: u16,
        /// How many it has.
        size: u8,
    },
    /// `wave_barrier`.
    WaveBarrier,
    /// `s_setprio`.
    Priority(u8),
}

/// An operation between the lanes of a wave. What one reads from an inactive lane is unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum WaveOp {
    /// The ballot of a comparison, as `uicmp`, `sicmp` and `fcmp` compute it.
    CompareMask(Relation),
    /// The mask of the active lanes. It has no operand.
    Exec,
    /// The lane's own bit of a mask that is the same in all lanes.
    InverseBallot,
    /// The second operand, plus the first one's bits that stand for lower lanes among 0 to 31.
    CountLow,
    /// The same among lanes 32 to 63.
    CountHigh,
    /// Sends the second operand to the lane whose number is a quarter of the first.
    Scatter,
    /// `ds_swizzle` with this pattern, in its quad or bit-mask mode.
    Swizzle(u16),
    /// The second operand of another lane, or the lane's own first where none arrives.
    Dpp(Dpp),
    /// Swaps the odd rows of the first operand with the even rows of the second. It is defined only if
    /// both lanes of each pair take part.
    Swap {
        /// The lanes in a row, which are 16 or 32.
        row: u8,
        /// Which operand's new value it gives.
        result: u8,
    },
    /// The values of the active lanes, combined by the back end's strategy of this number.
    Reduce(Combiner, u8),
    /// One of the moves that RDNA adds.
    Permute(Permutation),
    /// `llvm.amdgcn.wave.shuffle`, which gives the first operand of the lane that the second names.
    Shuffle,
    /// One SALU instruction in inline assembly. Each operand must be the same in all lanes.
    ScalarAssembly(Combiner),
    /// `strict.wwm`, which computes its operand in every lane of the wave, active or not.
    WholeWave,
    /// Within [`WaveOp::WholeWave`], the first operand in the active lanes and the second in the others.
    SetInactive,
}

/// Which lane each reads in a [`WaveOp::Permute`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permutation {
    /// `permlane16` and its kin. They take an old value, the value, and the selectors.
    Row {
        /// Whether a lane reads the neighbouring row of 16, and not its own.
        crosses: bool,
        /// Whether each lane has a selector of its own. Otherwise two uniform words hold all 16.
        is_variable: bool,
        /// The builtin's `fi`, which matters only where the source is inactive.
        fetches_inactive: bool,
        /// Its `bound_ctrl`, of which the same holds.
        zero_fill: bool,
    },
    /// `permlane64`.
    OtherHalf,
    /// DPP8, in which three bits for each lane of eight name its source.
    Octet(u32),
}

impl Permutation {
    pub(crate) fn needs(self) -> Feature {
        match self {
            Self::Row { is_variable: true, .. } => Feature::Gfx12Insts,
            Self::OtherHalf => Feature::Gfx11Insts,
            Self::Row { .. } | Self::Octet(_) => Feature::Gfx10Insts,
        }
    }

    fn takes(self, operands: &[Scalar]) -> bool {
        use Scalar::{I32, U32};
        match self {
            Self::Row { is_variable: true, .. } => operands == [I32, I32, U32],
            Self::Row { .. } => operands == [I32, I32, U32, U32],
            Self::Octet(sources) => operands == [I32] && sources < 1 << 24,
            Self::OtherHalf => operands == [I32],
        }
    }
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of `Op`")]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A data-parallel move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dpp {
    /// Which lane each reads.
    pub route: Route,
    /// One bit for each row of 16 lanes that is written.
    pub rows: u8,
    /// One bit for each quarter of a row that is written.
    pub banks: u8,
    /// Whether a lane whose route leads nowhere gets zero.
    pub zero_fill: bool,
}

/// The routes of DPP. A row is 16 lanes, and "left" reads from higher ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of the ISA manual")]
pub enum Route {
    /// Two bits for each lane of a quad name its source.
    Quad(u8),
    RowLeft(u8),
    RowRight(u8),
    RowRotateRight(u8),
    WaveLeft,
    WaveRotateLeft,
    WaveRight,
    WaveRotateRight,
    RowMirror,
    HalfRowMirror,
    Broadcast15,
    Broadcast31,
    RowShare(u8),
    RowXor(u8),
}

impl Route {
    /// What a GPU must have for it, unless every GPU has it.
    pub(crate) fn needs(self) -> Option<Feature> {
        use Route::*;
        match self {
            WaveLeft | WaveRotateLeft | WaveRight | WaveRotateRight | Broadcast15 | Broadcast31 => {
                Some(Feature::DppWavefrontShifts)
            }
            RowShare(_) | RowXor(_) => Some(Feature::Gfx10Insts),
            _ => None,
        }
    }
}

impl WaveOp {
    /// The type that it gives for operands of these types, or `None` if it does not take them.
    pub(super) fn result(self, operands: &[Scalar]) -> Option<Scalar> {
        use Scalar::{Bool, I32, U32, U64};
        let is_word = |ty: Scalar| ty.is_fixed() && ty.least_bits() >= 32;
        match (self, operands) {
            (Self::CompareMask(_), &[a, b]) if a == b && is_word(a) => Some(U64),
            (Self::Exec, []) => Some(U64),
            (Self::InverseBallot, [U64]) => Some(Bool),
            (Self::CountLow | Self::CountHigh, [U32, U32]) => Some(U32),
            (Self::Scatter, [I32, I32]) | (Self::Swizzle(..=0x80ff), [I32]) => Some(I32),
            (Self::Swap { row: 16 | 32, result: 0 | 1 }, [I32, I32]) => Some(I32),
            (Self::Dpp(dpp), [I32, I32]) if dpp.can_be_encoded() => Some(I32),
            (Self::ScalarAssembly(_) | Self::SetInactive, [U32, U32]) => Some(U32),
            (Self::WholeWave, [U32]) => Some(U32),
            (Self::Shuffle, [I32, U32]) => Some(I32),
            (Self::Permute(it), _) if it.takes(operands) => Some(I32),
            (Self::Reduce(by, 0..=2), &[ty]) if is_word(ty) && ty.is_integer() => {
                // Only these two tell the signs apart.
                (!ty.is_signed() || matches!(by, Combiner::Min | Combiner::Max)).then_some(ty)
            }
            _ => None,
        }
    }
}

impl Dpp {
    fn can_be_encoded(self) -> bool {
        let route_fits = match self.route {
            Route::RowLeft(by) | Route::RowRight(by) | Route::RowRotateRight(by) => {
                (1..16).contains(&by)
            }
            Route::RowShare(it) | Route::RowXor(it) => it < 16,
            _ => true,
        };
        route_fits && self.rows < 16 && self.banks < 16
    }
}
