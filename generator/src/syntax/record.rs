//! Structs and unions. A value of one is a list of leaves: the numbers that it holds at any depth.

use serde::{Deserialize, Serialize};

use super::{Kernel, Scalar};

/// The position of a record among the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordId(pub u16);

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
    /// Its position among the elements or [leaves](Kernel::leaves).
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

impl Kernel {
    /// The leaves of a record, in the order of the source.
    pub fn leaves(&self, id: RecordId) -> Vec<Leaf> {
        let of_field = |(at, field): (usize, &Field)| {
            let leaf = |ty, element, bits| Leaf { path: Vec::new(), element, ty, bits };
            let mut leaves = match *field {
                Field::Scalar(ty) => vec![leaf(ty, None, None)],
                Field::Bits(ty, bits) => vec![leaf(ty, None, Some(bits))],
                Field::Array(ty, len) => (0..len).map(|it| leaf(ty, Some(it), None)).collect(),
                Field::Record(inner) => self.leaves(inner),
            };
            leaves.iter_mut().for_each(|it| it.path.insert(0, (id, at)));
            leaves
        };
        self[id].fields.iter().enumerate().flat_map(of_field).collect()
    }

    /// Whether two leaves of one record lie in different members of some union.
    pub fn in_different_union_members(&self, a: &Leaf, b: &Leaf) -> bool {
        let fork = a.path.iter().zip(&b.path).find(|(ours, theirs)| ours != theirs);
        fork.is_some_and(|(&(record, _), _)| self[record].is_union)
    }

    /// Whether `leaf` lies in the active members of a record that is initialised with `{}`.
    pub fn is_initially_active(&self, leaf: &Leaf) -> bool {
        leaf.path.iter().all(|&(record, field)| field == 0 || !self[record].is_union)
    }
}
