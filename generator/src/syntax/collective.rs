//! The wave operations that libraries offer.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::Scalar;

/// An operation in which lanes exchange values. Every lane that it reads from must be active.
///
/// One that moves a value takes an `unsigned` as its second operand, which must be below the wave
/// size and, except for `Select`, the same in all lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Collective {
    /// Whether the operand holds in some lane.
    Any,
    /// Whether it holds in all.
    All,
    /// The value of the one lane that all name.
    Broadcast,
    /// The value of the lane that each names.
    Select,
    /// The value of the lane whose number differs in the given bits.
    Xor,
    /// The value of the lane so many below. Past the end, HIP gives the lane's own and SYCL any.
    Up,
    /// The value of the lane so many above, with the same rule past the end.
    Down,
    /// All the lanes' values, combined.
    Reduce(Combiner),
    /// Those of the lanes up to each, combined.
    InclusiveScan(Combiner),
    /// Those of the lanes below each, combined with the identity.
    ExclusiveScan(Combiner),
}

/// An operation on integers for which the order makes no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of `Op`")]
pub enum Combiner {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Collective {
    /// Whether it takes operands of these types. It gives the type of the first.
    pub(super) fn takes(self, value: Scalar, second: Option<Scalar>) -> bool {
        match self {
            Self::Any | Self::All => value == Scalar::Bool && second.is_none(),
            Self::Reduce(by) | Self::InclusiveScan(by) | Self::ExclusiveScan(by) => {
                // Whether a signed sum overflows would depend on the order.
                let wraps = by != Combiner::Add || !value.is_signed();
                value.is_integer() && !value.promotes() && wraps && second.is_none()
            }
            _ => value != Scalar::Bool && second == Some(Scalar::U32),
        }
    }
}
