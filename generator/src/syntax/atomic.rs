//! Atomic operations and fences, and which family of builtins supports each.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Constant, Expr, Scalar, Space};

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

/// A family of atomic builtins.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// `__hip_atomic_*`, which is undefined on private memory.
    Hip,
    /// `__scoped_atomic_*`.
    Scoped,
    /// `__atomic_*`, always at system scope.
    Gnu,
    /// `__sync_*`, always sequentially consistent and at system scope.
    Sync,
    /// `__builtin_amdgcn_atomic_inc*` and `dec*`.
    Amdgcn,
    /// `__builtin_amdgcn_ds_f*`, relaxed and on LDS only.
    AmdgcnLds,
    /// `atomicAdd` and similar functions, relaxed and at agent scope.
    Api,
    /// `atomicAdd_system` and similar functions.
    ApiSystem,
    /// `unsafeAtomicAdd`, which may use the hardware's instruction whatever the options.
    ApiUnsafe,
    /// `safeAtomicAdd`, which may not.
    ApiSafe,
    /// `sycl::atomic_ref` in the generic address space.
    Sycl,
    /// `sycl::atomic_ref` in the global address space.
    SyclGlobal,
    /// `sycl::atomic_ref` in the local address space.
    SyclLocal,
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
            Self::Store | Self::Update(..) => 1,
            Self::CompareExchange { .. } => 2,
        }
    }

    /// Its name, whatever it yields and however it fails.
    pub fn name(self) -> String {
        match self {
            Self::Load => "load".into(),
            Self::Store => "store".into(),
            Self::Update(update, _) => update.to_string(),
            Self::CompareExchange { .. } => "compare-exchange".into(),
        }
    }
}

impl Family {
    /// Whether some release of clang has this operation on this type in the family.
    pub fn supports(self, op: AtomicOp, ty: Scalar) -> bool {
        use Update::{Add, And, Dec, Exchange, Inc, Max, Min, Nand, Or, Sub, Xor};
        let takes_type = match op {
            AtomicOp::Update(And | Or | Xor | Nand, _) => ty.is_integer(),
            _ => ty != Scalar::Bool,
        };
        let word = ty.least_bits() >= 32;
        takes_type
            && match (self, op) {
                (_, AtomicOp::Update(Exchange | Inc | Dec, Yield::New)) => false,
                (Self::ApiUnsafe | Self::ApiSafe, _) => {
                    op == AtomicOp::Update(Add, Yield::Old) && word && ty.is_float()
                }
                (Self::Api, AtomicOp::Update(Inc | Dec, _)) => ty == Scalar::U32,
                (Self::Api | Self::ApiSystem, AtomicOp::Update(update, gives)) => {
                    word && gives == Yield::Old && !matches!(update, Nand | Inc | Dec)
                }
                (Self::Api | Self::ApiSystem, _) => word && op == self.compare_exchange(),
                (Self::Sycl | Self::SyclGlobal | Self::SyclLocal, _) => match op {
                    // SYCL defines `+=` as `fetch_add(x) + x`, of which only the first half wraps.
                    AtomicOp::Update(Add | Sub, Yield::New) if ty.is_signed() => false,
                    AtomicOp::Update(Nand | Inc | Dec, _) => false,
                    AtomicOp::Update(Min | Max, Yield::New) => false,
                    _ => word,
                },
                (Self::Amdgcn, AtomicOp::Update(Inc | Dec, _)) => {
                    matches!(ty, Scalar::U32 | Scalar::U64)
                }
                (Self::AmdgcnLds, AtomicOp::Update(Add | Min | Max, Yield::Old)) => {
                    ty == Scalar::F32
                }
                (Self::Amdgcn | Self::AmdgcnLds, _) | (_, AtomicOp::Update(Inc | Dec, _)) => false,
                (Self::Hip, AtomicOp::Update(update, gives)) => {
                    update != Nand && gives == Yield::Old
                }
                (Self::Sync, AtomicOp::Update(Add | Sub | And | Or | Xor | Nand | Exchange, _)) => {
                    ty.is_integer()
                }
                (Self::Sync, _) => ty.is_integer() && op == self.compare_exchange(),
                (Self::Scoped | Self::Gnu, AtomicOp::CompareExchange { .. }) => ty.is_integer(),
                (Self::Hip | Self::Scoped | Self::Gnu, _) => true,
            }
    }

    /// The operations that it supports on `ty`. One compare-exchange stands for all of them.
    pub(crate) fn operations(self, ty: Scalar) -> impl Iterator<Item = AtomicOp> {
        let both = |&update| [Yield::Old, Yield::New].map(|gives| AtomicOp::Update(update, gives));
        let others = [AtomicOp::Load, AtomicOp::Store, self.compare_exchange()];
        let updates = Update::VARIANTS.iter().flat_map(both);
        updates.chain(others).filter(move |&op| self.supports(op, ty))
    }

    /// The orders that it can give `op`.
    pub fn orders(self, op: AtomicOp) -> &'static [Order] {
        match (self, op) {
            (Self::Sync, _) => &[Order::SeqCst],
            _ if self == Self::AmdgcnLds || self.is_hip_api() => &[Order::Relaxed],
            // An operator takes the type's default order, which on this target cannot be `seq_cst`.
            (Self::Sycl | Self::SyclGlobal | Self::SyclLocal, AtomicOp::Update(_, Yield::New)) => {
                &[Order::Relaxed, Order::AcqRel]
            }
            (_, AtomicOp::Load) => &Order::READING,
            (_, AtomicOp::Store) => &Order::WRITING,
            _ => Order::VARIANTS,
        }
    }

    /// The scopes that it can name.
    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Gnu | Self::Sync | Self::ApiSystem => &[Scope::System],
            Self::Api | Self::ApiUnsafe | Self::ApiSafe => &[Scope::Agent],
            // SYCL leaves an atomic at the scope of one work-item undefined.
            Self::Sycl | Self::SyclGlobal | Self::SyclLocal => &Scope::VARIANTS[1..],
            Self::AmdgcnLds => &[Scope::Workgroup],
            Self::Hip | Self::Scoped | Self::Amdgcn => Scope::VARIANTS,
        }
    }

    /// Whether it is defined on a pointer into `space`.
    pub fn reaches(self, space: Space) -> bool {
        match space {
            Space::Global(_) => !matches!(self, Self::AmdgcnLds | Self::SyclLocal),
            Space::Lds => self != Self::SyclGlobal,
            Space::Private => matches!(self, Self::Gnu | Self::Sync),
        }
    }

    /// The simplest compare-exchange that it has.
    pub fn compare_exchange(self) -> AtomicOp {
        let is_api = matches!(self, Self::Api | Self::ApiSystem);
        let failure = if is_api { Order::Relaxed } else { Order::SeqCst };
        AtomicOp::CompareExchange { weak: false, failure }
    }

    /// Whether its compare-exchange takes the expected value by address and leaves the old value
    /// there. Only such a one can be weak, or choose its order on failure.
    pub fn exchanges_in_place(self) -> bool {
        !matches!(self, Self::Sync | Self::Api | Self::ApiSystem)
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

/// A builtin that makes a fence.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum FenceSpelling {
    /// `__builtin_amdgcn_fence`.
    Amdgcn,
    /// `__atomic_thread_fence`, always at system scope.
    Gnu,
    /// `__scoped_atomic_thread_fence`.
    Scoped,
    /// `__threadfence` and its variants.
    Api,
    /// `sycl::atomic_fence`.
    Sycl,
}

impl FenceSpelling {
    /// The orders that it can give.
    pub fn orders(self) -> &'static [Order] {
        match self {
            Self::Api => &[Order::SeqCst],
            _ => &Order::VARIANTS[1..],
        }
    }

    /// The scopes that it can name.
    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Gnu => &[Scope::System],
            Self::Api => &[Scope::Workgroup, Scope::Agent, Scope::System],
            _ => Scope::VARIANTS,
        }
    }
}

/// A fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fence {
    /// The builtin or function that it is printed as.
    pub spelling: FenceSpelling,
    /// Its order, which is not relaxed.
    pub order: Order,
    /// Its scope.
    pub scope: Scope,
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
