//! How the two compilers of a comparison differ.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lowering;

/// What became of a finding between the base and the new compiler.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    /// The new one fails where the base passes.
    Regressed,
    /// The base fails where the new one passes.
    Fixed,
    /// Both have it.
    Shared,
    /// The new one fails where the base gives no verdict.
    Undecided,
}

/// How two compilers differ, beside their findings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// The base's name.
    pub base: String,
    /// The new compiler's.
    pub new: String,
    /// How many kernels they compile differently. Only those are checked.
    pub changed: u64,
    /// What the base's front end accepts and the new one's does not.
    pub lost_features: BTreeSet<String>,
    /// The atomics that become other instructions.
    pub lowering: Vec<lowering::Change>,
    /// Whether the lowering of atomics has yet to be compared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_lowering: bool,
}

impl Change {
    /// Classifies a finding by how often each kind of change occurred. A patch that only moves code
    /// around hides and exposes an old bug about equally often, so regressions must outnumber the
    /// rest.
    pub fn of(occurrences: &BTreeMap<Self, u64>) -> Self {
        let [regressed, fixed, shared, undecided] =
            [Self::Regressed, Self::Fixed, Self::Shared, Self::Undecided]
                .map(|it| occurrences.get(&it).copied().unwrap_or(0));
        if regressed > fixed + shared {
            Self::Regressed
        } else if fixed > 0 && regressed + shared + undecided == 0 {
            Self::Fixed
        } else if fixed + shared == 0 && undecided > 0 {
            Self::Undecided
        } else {
            Self::Shared
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_bug_that_comes_and_goes_is_no_regression() {
        let of = |regressed, fixed, shared| {
            let kinds = [Change::Regressed, Change::Fixed, Change::Shared];
            Change::of(&kinds.into_iter().zip([regressed, fixed, shared]).collect())
        };
        assert_eq!([of(1, 0, 0), of(90, 0, 1)], [Change::Regressed; 2]);
        assert_eq!([of(1, 1, 0), of(2, 0, 9), of(0, 9, 1), of(0, 0, 0)], [Change::Shared; 4]);
        assert_eq!(Change::of(&[(Change::Undecided, 3)].into()), Change::Undecided);
        assert_eq!(of(0, 1, 0), Change::Fixed);
    }
}
