//! The families of atomic builtins, and what each supports.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_gpu::Feature;

use super::{AtomicOp, Encoding, Language, Order, Scalar, Scope, Space, Update, Yield};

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
    /// `__builtin_amdgcn_global_atomic_*`.
    AmdgcnGlobal,
    /// `__builtin_amdgcn_flat_atomic_*`.
    AmdgcnFlat,
    /// `llvm.amdgcn.raw.buffer.atomic.*`, with an offset in bytes.
    RawBuffer,
    /// `llvm.amdgcn.struct.buffer.atomic.*`, with an index.
    StructBuffer,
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

impl Family {
    /// Those of bare HIP that name an instruction, and are relaxed and at agent scope. Not every GPU
    /// has all of them.
    pub const NATIVE: [Self; 4] =
        [Self::AmdgcnGlobal, Self::AmdgcnFlat, Self::RawBuffer, Self::StructBuffer];

    /// Whether some release of clang has this operation on this type in the family.
    pub fn supports(self, op: AtomicOp, ty: Scalar) -> bool {
        use Update::{Add, And, Dec, Exchange, Inc, Max, Min, Nand, Or, Sub, Xor};
        let takes_type = match op {
            AtomicOp::Update(And | Or | Xor | Nand, _) => ty.is_integer(),
            AtomicOp::Encoded(_, encoding) => ty == encoding.bits_type(),
            _ => ty != Scalar::Bool,
        };
        let word = ty.least_bits() >= 32;
        takes_type
            && match (self, op) {
                (_, AtomicOp::Update(Exchange | Inc | Dec, Yield::New)) => false,
                (
                    Self::AmdgcnGlobal | Self::AmdgcnFlat | Self::RawBuffer | Self::StructBuffer,
                    _,
                ) => self.has_instruction(op, ty),
                (_, AtomicOp::Encoded(update, encoding)) => {
                    matches!(self, Self::Hip | Self::Scoped | Self::Gnu)
                        && matches!((update, encoding), (Add | Sub | Min | Max, Encoding::Bfloat))
                }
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

    /// [`Family::supports`] for a native family.
    fn has_instruction(self, op: AtomicOp, ty: Scalar) -> bool {
        use Scalar::{I32, I64, U32, U64};
        match op {
            AtomicOp::Update(_, Yield::New) | AtomicOp::Update(Update::Nand, _) => false,
            AtomicOp::Encoded(_, Encoding::Bfloat2) if self.is_buffer() => false,
            _ if self.needs(op, ty).is_some() => true,
            _ if !self.is_buffer() || ![I32, U32, I64, U64].contains(&ty) => false,
            AtomicOp::Update(Update::Inc | Update::Dec, _) => !ty.is_signed(),
            AtomicOp::Update(..) => true,
            _ => op == self.compare_exchange(),
        }
    }

    /// What a GPU must have for its `op` on `ty`, unless every GPU can do that.
    pub(crate) fn needs(self, op: AtomicOp, ty: Scalar) -> Option<Feature> {
        use Update::{Add, Max, Min};
        Some(match (op, ty) {
            _ if !self.is_native() => return None,
            (AtomicOp::Encoded(Add, Encoding::Half2 | Encoding::Bfloat2), _)
                if self == Self::AmdgcnFlat =>
            {
                Feature::AtomicFlatPkAdd16Insts
            }
            // Clang offers these builtins on fewer chips than have their instructions.
            (AtomicOp::Update(Add, _), Scalar::F32) if self == Self::AmdgcnFlat => {
                Feature::Gfx940Insts
            }
            (AtomicOp::Update(Min | Max, _), Scalar::F64) if !self.is_buffer() => {
                Feature::Gfx90aInsts
            }
            (AtomicOp::Update(Min | Max, _), Scalar::F32) if self.is_buffer() => {
                Feature::AtomicFMinFMaxF32GlobalInsts
            }
            (AtomicOp::Encoded(Add, Encoding::Bfloat2), _) => Feature::AtomicGlobalPkAddBf16Inst,
            (AtomicOp::Encoded(Add, Encoding::Half2), _) => {
                Feature::AtomicBufferGlobalPkAddF16Insts
            }
            (AtomicOp::Update(Add, _), Scalar::F32) => Feature::AtomicFaddRtnInsts,
            (AtomicOp::Update(Add, _), Scalar::F64) => Feature::FlatBufferGlobalAtomicFaddF64Inst,
            (AtomicOp::Update(Min | Max, _), Scalar::F64) => Feature::AtomicFMinFMaxF64GlobalInsts,
            _ => return None,
        })
    }

    /// The operations that it supports on floats whose bits a `ty` holds.
    pub(crate) fn encoded_operations(self, ty: Scalar) -> impl Iterator<Item = AtomicOp> {
        let each =
            |&update| Encoding::VARIANTS.iter().map(move |&it| AtomicOp::Encoded(update, it));
        Update::VARIANTS.iter().flat_map(each).filter(move |&op| self.supports(op, ty))
    }

    /// The operations that it supports on `ty` itself. One compare-exchange stands for all of them.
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
            _ if self == Self::AmdgcnLds || self.is_native() || self.is_hip_api() => {
                &[Order::Relaxed]
            }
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
            Self::AmdgcnGlobal | Self::AmdgcnFlat | Self::RawBuffer | Self::StructBuffer => {
                &[Scope::Agent]
            }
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
            Space::Lds => {
                !matches!(self, Self::SyclGlobal | Self::AmdgcnGlobal) && !self.is_buffer()
            }
            Space::Private => matches!(self, Self::Gnu | Self::Sync),
        }
    }

    /// The simplest compare-exchange that it has.
    pub fn compare_exchange(self) -> AtomicOp {
        let is_relaxed = matches!(self, Self::Api | Self::ApiSystem) || self.is_buffer();
        let failure = if is_relaxed { Order::Relaxed } else { Order::SeqCst };
        AtomicOp::CompareExchange { weak: false, failure }
    }

    /// Whether its compare-exchange takes the expected value by address and leaves the old value
    /// there. Only such a one can be weak, or choose its order on failure.
    pub fn exchanges_in_place(self) -> bool {
        !matches!(self, Self::Sync | Self::Api | Self::ApiSystem) && !self.is_buffer()
    }

    /// Whether it is a compiler's builtin. The others are a library's functions, which take no
    /// volatile pointer and do not say what `min` and `max` make of a NaN.
    pub fn is_builtin(self) -> bool {
        Language::Hip.has_family(self)
    }

    /// Whether it is one of [`Family::NATIVE`].
    pub fn is_native(self) -> bool {
        Self::NATIVE.contains(&self)
    }

    /// Whether it goes through a buffer resource.
    pub(crate) fn is_buffer(self) -> bool {
        matches!(self, Self::RawBuffer | Self::StructBuffer)
    }

    /// Whether its functions come from HIP's header.
    pub(crate) fn is_hip_api(self) -> bool {
        Language::HipApi.families().contains(&self)
    }

    /// Whether it takes a pointer to volatile.
    pub fn takes_volatile(self) -> bool {
        self.is_builtin() && self != Self::AmdgcnLds && !self.is_native()
    }
}
