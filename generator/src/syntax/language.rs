//! The source languages, and what each supports.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Collective, Expr, Family, FenceSpelling, Op, Scalar, WaveOp};

/// A way to write a kernel.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// HIP with clang's builtins and no header.
    #[default]
    Hip,
    /// HIP with the functions of `<hip/hip_runtime.h>`.
    HipApi,
    /// SYCL 2020, with DPC++'s extensions for ballot and images.
    Sycl,
}

impl Language {
    /// Its families of atomics, the most usual first. Bare HIP also has [`Family::NATIVE`].
    pub fn families(self) -> &'static [Family] {
        use Family::{
            Amdgcn, AmdgcnLds, Api, ApiSafe, ApiSystem, ApiUnsafe, Gnu, Hip, Scoped, Sycl,
            SyclGlobal, SyclLocal, Sync,
        };
        match self {
            Self::Hip => &[Hip, Scoped, Gnu, Sync, Amdgcn, AmdgcnLds],
            Self::HipApi => &[Api, ApiSystem, ApiUnsafe, ApiSafe],
            Self::Sycl => &[SyclGlobal, SyclLocal, Sycl],
        }
    }

    pub(crate) fn has_family(self, family: Family) -> bool {
        self.families().contains(&family) || self.is_bare() && family.is_native()
    }

    /// Its fences, the most usual first.
    pub fn fences(self) -> &'static [FenceSpelling] {
        match self {
            Self::Hip => &[FenceSpelling::Amdgcn, FenceSpelling::Gnu, FenceSpelling::Scoped],
            Self::HipApi => &[FenceSpelling::Api],
            Self::Sycl => &[FenceSpelling::Sycl],
        }
    }

    /// Whether it has `op` for a first operand of type `ty`.
    pub fn has_operation(self, op: Op, ty: Scalar) -> bool {
        use Collective::{ExclusiveScan, InclusiveScan, Reduce};
        use WaveOp::{CompareMask, CountHigh, CountLow, Exec, InverseBallot};
        match (self, op) {
            (_, Op::Wave(CompareMask(_) | Exec | InverseBallot | CountLow | CountHigh)) => true,
            (_, Op::Wave(_) | Op::Word(_) | Op::Median) => self.is_bare(),
            (_, Op::Opaque(_) | Op::Expect(_) | Op::Assume | Op::Schedule(_)) => self.is_bare(),
            (_, Op::Convert(it)) if it.float8().is_some() => self.is_bare(),
            (Self::Hip, Op::Collective(_))
            | (Self::HipApi, Op::Collective(Reduce(_) | InclusiveScan(_) | ExclusiveScan(_)))
            | (Self::HipApi, Op::ByteSwap | Op::RotateLeft)
            // SYCL lets a square root be inexact.
            | (Self::Sycl, Op::ByteSwap | Op::BitReverse | Op::Sqrt) => false,
            (Self::HipApi, Op::Collective(_)) => ty == Scalar::Bool || ty.least_bits() >= 32,
            _ => true,
        }
    }

    /// Whether it has the outermost operation of `expr`.
    pub(crate) fn has_node(self, expr: &Expr) -> bool {
        let first = expr.operands().first().and_then(Expr::scalar_type);
        expr.op().is_none_or(|op| self.has_operation(op, first.unwrap_or(Scalar::U32)))
    }

    /// Whether it has images that a kernel sees as `element`, and that are `stored` as another type or not.
    pub fn has_image_format(self, element: Scalar, stored: Option<Scalar>) -> bool {
        match self {
            Self::Hip => true,
            // A surface converts nothing, and has no halves.
            Self::HipApi => stored.is_none() && element.least_bits() < 64 && element != Scalar::F16,
            Self::Sycl => element.least_bits() < 64,
        }
    }

    /// Whether it reaches LLVM's intrinsics directly. The others go through a library.
    pub fn is_bare(self) -> bool {
        self == Self::Hip
    }

    /// Whether a wave operation is undefined unless every lane of the wave takes part.
    pub fn needs_whole_waves(self) -> bool {
        self == Self::Sycl
    }
}
