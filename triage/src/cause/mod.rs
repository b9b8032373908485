//! Works out where the compiler went wrong: the component, the pass and the first wrong instruction.
//!
//! `-opt-bisect-limit` alone is a poor witness. It cannot skip instruction selection, register
//! allocation or the structurizer, and the pass that it finds may only expose another's fault. So its
//! answer is one clue among several, and a pass is named only if the code before and after it agrees.

mod back_end;
mod change;
mod crash;
mod emission;
mod explanation;
mod fast_math;
mod front_end;
mod machine;
mod marks;
mod mir;
mod operation;
mod record;
mod scc;

use anyhow::Result;
use wavesmith_oracle::{Oracle, Stage};

use crate::experiment::Experiment;
use crate::{Blame, Failing};

pub use explanation::{Explanation, Statement};
pub use marks::Marked;
pub use record::{Cause, Code, Component, Reasons};

impl Cause {
    /// The cause of `failing`, whose passes have been bisected with the result `blame`.
    pub fn of(failing: &Failing, blame: &Blame) -> Result<Self> {
        let Some(experiment) = Experiment::new(failing)? else { return Ok(Self::default()) };
        let cause = match (failing.symptom.oracle, failing.symptom.stage) {
            (Oracle::Crash, _) if let Some(failure) = experiment.artifacts.build.failure() => {
                return crash::cause(&experiment, failure, blame);
            }
            (_, Stage::Ir) => front_end::cause(&experiment, blame)?,
            (_, Stage::Isa) => back_end::cause(&experiment, blame)?,
        };
        let mut cause = fast_math::cause(&experiment, &cause)?.unwrap_or(cause);
        cause.operation = cause.operation.take().or_else(|| operation::at_fault(&cause));
        Ok(cause)
    }
}
