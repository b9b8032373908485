//! Whether a finding is a regression.

use serde::{Deserialize, Serialize};
use strum::Display;

/// Whether the baseline's compiler has the bug of a finding that the baseline lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// The answer.
    pub kind: HistoryKind,
    /// What shows it, or why it is not known, as a sentence.
    pub reason: String,
}

/// The answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum HistoryKind {
    /// The earlier compiler passes the reproducer.
    #[strum(to_string = "regression")]
    Regression,
    /// The earlier compiler fails it too.
    #[strum(to_string = "newly discovered")]
    NewlyDiscovered,
    /// The earlier compiler is not here, or gave no verdict.
    #[strum(to_string = "may be a regression")]
    Unknown,
}
