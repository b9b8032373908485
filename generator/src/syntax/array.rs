//! Arrays, and the memory that they live in.

use serde::{Deserialize, Serialize};

use super::{RecordId, Scalar, is_default};

/// The position of an array among the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ArrayId(pub u16);

/// An array that every function of the kernel can name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Array {
    /// Where it lives.
    pub space: Space,
    /// The type of its elements, which is not `bool`.
    pub element: Scalar,
    /// How many there are.
    pub len: u32,
    /// Whether atomics of several threads may access an element in no fixed order. What such an
    /// atomic gives is then unspecified, and can only be checked through a log. On any other array
    /// such accesses make the input undefined, as a data race does.
    pub contended: bool,
    /// Where and how the source declares it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declaration: Declaration,
    /// How the source spells a plain load or store that names it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub access: Access,
}

/// Where and how an array is declared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    /// In the kernel or among its parameters, from where helpers are given a pointer to it.
    #[default]
    Usual,
    /// A buffer whose parameter is `__restrict__`. Nothing may write it.
    Restricted,
    /// LDS outside any function, which helpers name themselves.
    FileScope,
    /// Private, on the stack of the one function that names it. It is zero again in each call.
    Local,
    /// The same, from an `alloca` whose size is not a constant.
    Alloca,
    /// Private, as a parameter that is passed by value. It starts with what the input says.
    Argument,
    /// A table of these bits in constant memory. It acts as a private array that nothing may write.
    Constant(Vec<u64>),
    /// The thread's row of a `__device__` variable, which acts as a private array.
    DeviceVariable,
}

impl Declaration {
    /// Whether the array lies on a function's stack.
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Local | Self::Alloca)
    }

    /// Whether a write of the array is undefined.
    pub fn is_read_only(&self) -> bool {
        matches!(self, Self::Restricted | Self::Constant(_))
    }

    /// Whether the array only acts as private. Its atomic and volatile accesses could not be compared
    /// with the compiled code's, so it may have none.
    pub fn is_global_variable(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::DeviceVariable)
    }
}

/// The spelling of a load or store, which does not change its meaning.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// A subscript.
    #[default]
    Plain,
    /// `__builtin_nontemporal_load` and its store.
    Nontemporal,
    /// `llvm.amdgcn.raw.buffer.load` and its store.
    RawBuffer,
    /// `llvm.amdgcn.struct.buffer.load` and its store.
    StructBuffer,
    /// `llvm.amdgcn.global.load.lds`, for a copy from a buffer to the element that has the thread's id.
    DirectToLds,
}

impl Access {
    /// The types that a load direct to LDS can move.
    pub(crate) const LDS_WORDS: [Scalar; 3] = [Scalar::U32, Scalar::I32, Scalar::F32];

    pub(crate) fn is_buffer(self) -> bool {
        matches!(self, Self::RawBuffer | Self::StructBuffer)
    }
}

/// Where an array lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// In a buffer of the launch, which inputs fill with such contents.
    Global(Contents),
    /// In each group's LDS, where it starts undefined.
    Lds,
    /// In each thread's private memory, where it starts as zeros.
    Private,
}

/// What candidate inputs put in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    /// Any values, mostly near boundaries.
    Any,
    /// Floats whose sums are exact in any order.
    Summable,
    /// Zeros.
    Zero,
    /// One conspicuous value, in a buffer that only receives results.
    Blank,
    /// Records, as the host lays them out. The elements are their bytes, though the array's length
    /// counts whole records, and only [`Op::Record`](super::Op::Record) reaches them.
    Records(RecordId),
}
