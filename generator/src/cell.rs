//! Coverage counts atomics in a table. A cell is one operation, type, order, scope and address space.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::syntax::{Atomic, Contents, Family, Order, Scalar, Scope, Space};
use crate::{Capability, Feature, GenConfig};

/// Where an atomic's address turned out to lie.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names are those of `Space`")]
pub enum AddressSpace {
    Global,
    Lds,
    Private,
}

/// One kind of atomic, whichever builtin is used for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AtomicCell {
    /// The [name](crate::syntax::AtomicOp::name) of its operation.
    pub operation: String,
    /// The type that it works on.
    pub ty: Scalar,
    /// Its order.
    pub order: Order,
    /// Its scope.
    pub scope: Scope,
    /// Its address space.
    pub space: AddressSpace,
}

impl AtomicCell {
    /// The cell of a well-typed `atomic` whose address lies in `space`. An encoded float has none.
    pub fn of(atomic: &Atomic, space: AddressSpace) -> Option<Self> {
        let &Atomic { op, order, scope, .. } = atomic;
        let ty = atomic.element().filter(|_| op.encoding().is_none())?;
        Some(Self { operation: op.name(), ty, order, scope, space })
    }

    /// Every cell that the language and compilers of `config` can spell.
    pub fn all(config: &GenConfig) -> BTreeSet<Self> {
        let has = |ty: &&Scalar| **ty != Scalar::F16 || Feature::Half.is_in(config);
        let families = config.language.families().iter();
        let pairs =
            families.flat_map(|&it| Scalar::VARIANTS.iter().filter(has).map(move |&ty| (it, ty)));
        pairs.flat_map(|(family, ty)| Self::of_family(family, ty, config)).collect()
    }

    fn of_family(family: Family, ty: Scalar, config: &GenConfig) -> Vec<Self> {
        let spaces = [
            (Space::Global(Contents::Any), AddressSpace::Global),
            (Space::Lds, AddressSpace::Lds),
            (Space::Private, AddressSpace::Private),
        ];
        let available = |&op: &_| config.has(Capability::atomic(family, op, ty));
        let mut cells = Vec::new();
        for op in family.operations(ty).filter(available) {
            for (_, space) in spaces.into_iter().filter(|(it, _)| family.reaches(*it)) {
                for &order in family.orders(op) {
                    let cell = |&scope| Self { operation: op.name(), ty, order, scope, space };
                    cells.extend(family.scopes().iter().map(cell));
                }
            }
        }
        cells
    }
}

impl fmt::Display for AtomicCell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operation, ty, order, scope, space } = self;
        write!(f, "{operation} {ty} {order} {scope} {space}")
    }
}
