//! The checks that were not made, and why.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_toolchain::Arch;

use crate::{Oracle, Stage, Symptom};

/// A check that was not made, or not on every trial.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unchecked {
    /// The oracles that gave no verdict.
    pub oracles: Vec<Oracle>,
    /// The output that they did not check, or `None` for both.
    #[serde(default)]
    pub stage: Option<Stage>,
    /// What prevented the check.
    #[serde(default)]
    pub cause: UncheckedCause,
    /// The reason. It contains nothing specific to the kernel, so that a campaign can count it.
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
    /// The source leaves some result undefined. The others were compared.
    UndefinedResult,
    /// A symptom of this oracle, in the same verdict, prevented the check.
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
        let reason = format!("{}: {reason}", stage.description());
        Self { stage: Some(stage), ..Self::new(oracles, reason) }
    }

    /// No oracle that executes `stage` has a verdict on it.
    pub(crate) fn of_execution(stage: Stage, reason: impl Display) -> Self {
        Self::at(stage, Oracle::executing(stage), reason)
    }

    /// There is no reference result, so no execution of either output can be checked.
    pub(crate) fn of_source(reason: impl Into<String>) -> Self {
        Self::new(Oracle::executing(Stage::Isa), reason)
    }

    pub(crate) fn not_emulated(arch: Arch) -> Self {
        let reason =
            format!("the emulator has no model of this GPU, so code for {arch} is not executed");
        Self { cause: UncheckedCause::NotEmulated, ..Self::of_execution(Stage::Isa, reason) }
    }

    pub(crate) fn not_built() -> Self {
        let unchecked =
            Self::at(Stage::Isa, Oracle::checking(Stage::Isa), "the back end was not run");
        Self { cause: UncheckedCause::NotBuilt, ..unchecked }
    }

    /// `symptom` keeps `oracles` from checking `stage`.
    pub(crate) fn blocked_by(symptom: &Symptom, stage: Stage, oracles: Vec<Oracle>) -> Self {
        let reason = format!("another failure ({}) prevented the check", symptom.rule.name);
        Self { cause: UncheckedCause::Symptom(symptom.oracle), ..Self::at(stage, oracles, reason) }
    }

    /// `symptom` keeps the machine code from being executed.
    pub(crate) fn emulation_blocked_by(symptom: &Symptom) -> Self {
        Self::blocked_by(symptom, Stage::Isa, Oracle::executing(Stage::Isa))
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
    /// Whether it must execute a compiler's output to check it.
    pub fn executes(self) -> bool {
        !matches!(self, Self::Crash | Self::Contract)
    }

    /// The oracles that check `stage`.
    pub(crate) fn checking(stage: Stage) -> Vec<Self> {
        let other = if stage == Stage::Ir { Self::Machine } else { Self::Contract };
        Self::VARIANTS.iter().copied().filter(|&it| it != other).collect()
    }

    /// The oracles that check `stage` by executing it.
    pub(crate) fn executing(stage: Stage) -> Vec<Self> {
        let mut oracles = Self::checking(stage);
        oracles.retain(|it| it.executes());
        oracles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_that_names_no_stage_covers_both() {
        let it: Unchecked =
            serde_json::from_str(r#"{"oracles":["value"],"reason":"why"}"#).unwrap();
        assert_eq!(it, Unchecked::new([Oracle::Value], "why"));
        assert!(it.covers(Oracle::Value, Stage::Ir) && it.covers(Oracle::Value, Stage::Isa));
    }
}
