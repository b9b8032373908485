//! Structs and unions. A value of one is a list of leaves: the numbers that it holds at any depth.

use serde::{Deserialize, Serialize};

use super::{RecordId, Scalar};

/// A struct or union.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Record {
    /// Whether its fields overlap. Only the one that was written last may then be read, and at
    /// first that is the first.
    pub is_union: bool,
    /// Its fields.
    pub fields: Vec<Field>,
}

/// A member of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// A number.
    Scalar(Scalar),
    /// An integer of this many bits, in a struct.
    Bits(Scalar, u8),
    /// This many numbers.
    Array(Scalar, u8),
    /// An earlier record.
    Record(RecordId),
}

/// An element of a vector or a leaf of a record. It repeats its type so that an expression can be
/// typed alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Part {
    /// Its position among the elements or [leaves](super::Kernel::leaves).
    pub index: u8,
    /// Its type.
    pub ty: Scalar,
}

/// One number in a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// The way to it, from the outermost record: each record, and the position of the field taken.
    pub path: Vec<(RecordId, usize)>,
    /// Its position, if the last field is an array.
    pub element: Option<u8>,
    /// Its type.
    pub ty: Scalar,
    /// Its width, if it is a bit-field.
    pub bits: Option<u8>,
}
