//! Arrays, and the memory that they live in.

use serde::{Deserialize, Serialize};

use super::{RecordId, Scalar};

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
