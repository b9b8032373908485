//! Whether a kernel shows one particular symptom.

use std::fmt;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Symptom, Verdict};

/// What one check made of one kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It showed the symptom.
    Fails,
    /// It ran, and did not.
    Passes,
    /// There is no telling, for this reason.
    Inconclusive(String),
}

impl Outcome {
    /// What `verdict` says about `symptom`. It passes only if the oracle that saw the symptom has
    /// judged the same stage.
    pub fn of(verdict: &Verdict, symptom: &Symptom) -> Self {
        if verdict.symptoms.iter().any(|it| it.may_share_cause(symptom)) {
            return Self::Fails;
        }
        let gap = verdict.unchecked_in(symptom.oracle, symptom.stage);
        gap.map_or(Self::Passes, |it| Self::Inconclusive(it.reason.clone()))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fails => f.write_str("fails"),
            Self::Passes => f.write_str("passes"),
            Self::Inconclusive(reason) => write!(f, "inconclusive ({reason})"),
        }
    }
}
