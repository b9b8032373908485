//! Whether a failure is one compiler's alone.

use anyhow::Result;
use wavesmith_oracle::{Oracle, Symptom, Verdict};
use wavesmith_toolchain::Compiler;

use super::Failing;
use crate::{Outcome, Point};

/// [`Outcome::of`], for another compiler's verdict. Machine code is not executed where the IR is
/// already wrong, so that is no pass.
pub(crate) fn rival_outcome(verdict: &Verdict, symptom: &Symptom) -> Outcome {
    let hides = |it: &&Symptom| {
        it.stage < symptom.stage && it.oracle != Oracle::Contract && it.subject.is_empty()
    };
    match (Outcome::of(verdict, symptom), verdict.symptoms.iter().find(hides)) {
        (Outcome::Passes, Some(it)) if symptom.oracle != Oracle::Crash => {
            Outcome::Inconclusive(format!("another failure: {}", it.detail))
        }
        (outcome, _) => outcome,
    }
}

impl Failing {
    /// Whether `rival` passes its case in the same configuration.
    pub(crate) fn spares(&self, rival: &Compiler) -> Result<bool> {
        let point = Point { compiler: rival.clone(), ..self.point.clone() };
        let artifacts = point.build_for(&self.case.kernel, &self.symptom)?;
        Ok(rival_outcome(&point.judge(&self.case, &artifacts), &self.symptom) == Outcome::Passes)
    }
}
