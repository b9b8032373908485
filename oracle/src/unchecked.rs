//! The checks that were not made, and why.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_toolchain::Arch;

use crate::{Oracle, Stage, Symptom};

/// A check that was not made, or not on every trial.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unchecked {
    /// The oracles that it leaves without a verdict.
    pub oracles: Vec<Oracle>,
    /// The output that they did not judge, or `None` for both.
    #[serde(default)]
    pub stage: Option<Stage>,
    /// What kind of obstacle it was.
    #[serde(default)]
    pub cause: UncheckedCause,
    /// Why, with nothing particular to the kernel, so that a campaign can count its occurrences.
    pub reason: String,
}

/// What kept a check from being made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UncheckedCause {
    /// The oracle could not decide, as for an unknown instruction or an undefined kernel.
    #[default]
    Undecided,
    /// The emulator has no model of the GPU, so its machine code is never executed.
    NotEmulated,
    /// The caller did not run the back end.
    NotBuilt,
    /// The verdict has a symptom of this oracle, which left nothing to judge or hides what there is.
    Symptom(Oracle),
}

impl Unchecked {
    /// `oracles` could decide nothing about either output.
    pub fn new(oracles: impl Into<Vec<Oracle>>, reason: impl Into<String>) -> Self {
        let (oracles, reason) = (oracles.into(), reason.into());
        Self { oracles, stage: None, cause: UncheckedCause::Undecided, reason }
    }

    /// `oracles` could not decide about `stage`.
    pub(crate) fn at(stage: Stage, oracles: impl Into<Vec<Oracle>>, reason: impl Display) -> Self {
        Self { stage: Some(stage), ..Self::new(oracles, format!("{stage}: {reason}")) }
    }

    /// No oracle that executes `stage` has a verdict on it.
    pub(crate) fn of_execution(stage: Stage, reason: impl Display) -> Self {
        Self::at(stage, Oracle::executing(stage), reason)
    }

    /// There is no reference to hold an execution of either output to.
    pub(crate) fn of_source(reason: impl Into<String>) -> Self {
        Self::new(Oracle::executing(Stage::Isa), reason)
    }

    pub(crate) fn not_emulated(arch: Arch) -> Self {
        let reason = format!("machine code for {arch} is not executed");
        Self { cause: UncheckedCause::NotEmulated, ..Self::of_execution(Stage::Isa, reason) }
    }

    pub(crate) fn not_built() -> Self {
        let gap = Self::at(Stage::Isa, Oracle::judging(Stage::Isa), "no machine code was built");
        Self { cause: UncheckedCause::NotBuilt, ..gap }
    }

    /// `symptom` keeps `oracles` from judging `stage`.
    pub(crate) fn behind(symptom: &Symptom, stage: Stage, oracles: impl Into<Vec<Oracle>>) -> Self {
        let gap = Self::at(stage, oracles, format!("another failure ({})", symptom.rule.name));
        Self { cause: UncheckedCause::Symptom(symptom.oracle), ..gap }
    }

    /// Whether it leaves `oracle` without a verdict on `stage`.
    pub fn covers(&self, oracle: Oracle, stage: Stage) -> bool {
        self.oracles.contains(&oracle) && self.stage.is_none_or(|it| it == stage)
    }

    /// Whether it only follows from a symptom of the same verdict.
    pub fn is_consequence(&self) -> bool {
        matches!(self.cause, UncheckedCause::Symptom(_))
    }
}

impl Oracle {
    /// Whether it must execute a compiler's output to judge it.
    pub fn executes(self) -> bool {
        !matches!(self, Self::Crash | Self::Contract)
    }

    /// Those that judge `stage`.
    pub(crate) fn judging(stage: Stage) -> Vec<Self> {
        let other = if stage == Stage::Ir { Self::Machine } else { Self::Contract };
        Self::VARIANTS.iter().copied().filter(|&it| it != other).collect()
    }

    /// Those that must execute `stage` to judge it.
    pub(crate) fn executing(stage: Stage) -> Vec<Self> {
        let mut oracles = Self::judging(stage);
        oracles.retain(|it| it.executes());
        oracles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_gap_that_names_no_stage_covers_both() {
        let gap: Unchecked =
            serde_json::from_str(r#"{"oracles":["value"],"reason":"why"}"#).unwrap();
        assert_eq!(gap, Unchecked::new([Oracle::Value], "why"));
        assert!(gap.covers(Oracle::Value, Stage::Ir) && gap.covers(Oracle::Value, Stage::Isa));
    }
}
