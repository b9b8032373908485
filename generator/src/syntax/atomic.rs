//! Atomic operations.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Constant, Expr, Family, Scalar, Type};

/// A memory order.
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
    VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of C++")]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Order {
    /// The orders of a load, and of a compare-exchange that fails.
    pub const READING: [Self; 3] = [Self::Relaxed, Self::Acquire, Self::SeqCst];
    /// The orders of a store.
    pub const WRITING: [Self; 3] = [Self::Relaxed, Self::Release, Self::SeqCst];
}

/// The threads that an operation synchronises with. Each scope contains the ones before it.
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
    VariantArray,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names are those of HIP")]
pub enum Scope {
    SingleThread,
    Wavefront,
    Workgroup,
    Agent,
    System,
}

/// What a read-modify-write computes from the old value and its operand. Integers wrap.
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
    VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names are those of the builtins")]
pub enum Update {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Nand,
    Min,
    Max,
    Exchange,
    /// `old >= operand ? 0 : old + 1`.
    Inc,
    /// `old == 0 || old > operand ? operand : old - 1`.
    Dec,
}

impl Update {
    /// The operand that leaves a value as it was, where there is one, which invites the optimiser to
    /// weaken the operation.
    pub(crate) fn identity(self, ty: Scalar) -> Constant {
        let (sign, infinity) = (ty.sign_bit(), ty.infinity());
        let bits = match self {
            Self::Add if ty.is_float() => sign,
            Self::Min if ty.is_float() => infinity,
            Self::Max if ty.is_float() => sign | infinity,
            Self::Min if ty.is_signed() => sign - 1,
            Self::Max if ty.is_signed() => sign,
            Self::And | Self::Min => u64::MAX,
            _ => 0,
        };
        Constant::new(ty, bits)
    }
}

/// Which value a read-modify-write gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Yield {
    /// The one that it saw.
    Old,
    /// The one that it left.
    New,
}

/// Floats that have no type in the tree, so that a kernel keeps their bits in an unsigned integer.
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
    VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// One `__bf16`.
    #[strum(to_string = "bf16")]
    Bfloat,
    /// A vector of two `_Float16`.
    #[strum(to_string = "f16x2")]
    Half2,
    /// A vector of two `__bf16`.
    #[strum(to_string = "bf16x2")]
    Bfloat2,
}

impl Encoding {
    /// The type that holds its bits.
    pub fn bits_type(self) -> Scalar {
        match self {
            Self::Bfloat => Scalar::U16,
            Self::Half2 | Self::Bfloat2 => Scalar::U32,
        }
    }

    /// The vector that builtins take it as, if it is one. Those for `__bf16` are older than the type.
    pub(crate) fn vector_type(self) -> Option<Type> {
        match self {
            Self::Bfloat => None,
            Self::Half2 => Some(Type::Vector(Scalar::F16, 2)),
            Self::Bfloat2 => Some(Type::Vector(Scalar::I16, 2)),
        }
    }

    /// The bits with each element set to what `element` gives in a float type of the tree.
    pub(crate) fn splat(self, element: impl Fn(Scalar) -> Constant) -> Constant {
        let bits = match self {
            Self::Bfloat => element(Scalar::F32).bits >> 16,
            Self::Half2 => element(Scalar::F16).bits * 0x1_0001,
            Self::Bfloat2 => (element(Scalar::F32).bits >> 16) * 0x1_0001,
        };
        Constant::new(self.bits_type(), bits)
    }
}

/// What an atomic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AtomicOp {
    /// Gives the value. It has no operand.
    Load,
    /// Writes its operand.
    Store,
    /// Combines the value with its operand.
    Update(Update, Yield),
    /// The same for the floats that the value and the operand encode. It gives the old value.
    Encoded(Update, Encoding),
    /// Writes its second operand if the value has the bits of its first, and gives the old value.
    CompareExchange {
        /// Whether it is printed as a weak one, in a loop that retries spurious failures.
        weak: bool,
        /// The order if it fails.
        failure: Order,
    },
}

impl AtomicOp {
    /// How many operands it takes beside the pointer.
    pub fn operand_count(self) -> usize {
        match self {
            Self::Load => 0,
            Self::Store | Self::Update(..) | Self::Encoded(..) => 1,
            Self::CompareExchange { .. } => 2,
        }
    }

    /// The floats that it works on, if its pointer is only to their bits.
    pub fn encoding(self) -> Option<Encoding> {
        if let Self::Encoded(_, encoding) = self { Some(encoding) } else { None }
    }

    /// Its name, whatever it yields and however it fails.
    pub fn name(self) -> String {
        match self {
            Self::Load => "load".into(),
            Self::Store => "store".into(),
            Self::Update(update, _) | Self::Encoded(update, _) => update.to_string(),
            Self::CompareExchange { .. } => "compare-exchange".into(),
        }
    }
}

/// One atomic access.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Atomic {
    /// The builtin or function that it is printed as.
    pub family: Family,
    /// What it does.
    pub op: AtomicOp,
    /// Where.
    pub pointer: Expr,
    /// The operands that `op` takes, of the pointer's element type.
    pub operands: Vec<Expr>,
    /// Its order; for a compare-exchange, the order on success.
    pub order: Order,
    /// Its scope.
    pub scope: Scope,
    /// Whether the pointer is to volatile.
    pub volatile: bool,
}

impl Atomic {
    /// The first order and scope that `family` has for `op`, with 1 as each operand.
    pub(crate) fn simplest(family: Family, op: AtomicOp, pointer: Expr, ty: Scalar) -> Self {
        let (order, scope) = (family.orders(op)[0], family.scopes()[0]);
        let operands = vec![Expr::whole(ty, 1); op.operand_count()];
        Self { family, op, pointer, operands, order, scope, volatile: false }
    }

    /// The type that it works on, or `None` if the pointer is ill-typed.
    pub fn element(&self) -> Option<Scalar> {
        self.pointer.ty()?.pointee()
    }
}

/// The arguments of `[[clang::atomic(...)]]`. `None` keeps what is already in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AtomicOptions {
    /// Whether atomics must work on fine-grained memory.
    pub fine_grained_memory: Option<bool>,
    /// Whether they must work on remote memory.
    pub remote_memory: Option<bool>,
    /// Whether they may flush denormals.
    pub ignore_denormal_mode: Option<bool>,
}
