//! What a campaign or a `check` comes to.

use serde::{Deserialize, Serialize};

/// A command's answer as a gate, which decides its exit code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum OverallVerdict {
    /// What was asked for was checked, and nothing that counts is wrong.
    Pass,
    /// Something is.
    Finding,
    /// Nothing was found, but not all that was asked for was checked.
    #[default]
    Inconclusive,
}

impl OverallVerdict {
    /// A finding outranks what was left unchecked.
    pub fn of(has_finding: bool, is_inconclusive: bool) -> Self {
        match (has_finding, is_inconclusive) {
            (true, _) => Self::Finding,
            (_, true) => Self::Inconclusive,
            _ => Self::Pass,
        }
    }
}
