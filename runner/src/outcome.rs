//! The answer to "does it still fail?", which blame, `replay`, `bisect` and baselines all use.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_generator::{Capability, Kernel};
use wavesmith_oracle::{Class, Oracle, RuleName, Symptom, Unchecked, Verdict};

use crate::{Builder, probe};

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
    /// checked the same stage.
    pub fn of(verdict: &Verdict, symptom: &Symptom) -> Self {
        if verdict.symptoms.iter().any(|it| it.may_share_cause(symptom)) {
            return Self::Fails;
        }
        let unchecked = verdict.unchecked_in(symptom.oracle, symptom.stage);
        unchecked.map_or(Self::Passes, |it| Self::Inconclusive(it.reason.clone()))
    }

    /// The same, for the stricter question of whether the bug is fixed. It is not, if the kernel has
    /// gone wrong in some other way instead. A rule of another oracle, or a hazard that changes no
    /// value, may be broken, since whole ranges of releases break some such rule in most kernels.
    pub fn of_fix(verdict: &Verdict, symptom: &Symptom) -> Self {
        let is_instead = |it: &&Symptom| {
            it.class == Class::Wrong
                && !matches!(it.rule.name, RuleName::Machine(rule) if rule.is_independent())
                && [symptom.oracle, Oracle::Value, Oracle::Machine].contains(&it.oracle)
        };
        match (Self::of(verdict, symptom), verdict.symptoms.iter().find(is_instead)) {
            (Self::Passes, Some(it)) => {
                Self::Inconclusive(format!("another failure: {}", it.detail))
            }
            (outcome, _) => outcome,
        }
    }

    /// [`Self::of_fix`], except that it is inconclusive if the compiler lacks a builtin or an
    /// attribute that the generated `kernel` uses.
    pub fn with_compiler(
        builder: &Builder,
        kernel: Option<&Kernel>,
        verdict: &Verdict,
        symptom: &Symptom,
    ) -> Result<Self> {
        let refused = verdict.symptoms.iter().any(|it| it.oracle == Oracle::Crash);
        // An unknown attribute is ignored with a warning, so that only asking can tell.
        if let Some(needs) = kernel.map(Kernel::capabilities)
            && (refused || needs.contains(&Capability::AtomicOptions))
        {
            let has = probe::accepted(&builder.compiler, &builder.config, &needs)?;
            if let Some(missing) = needs.difference(&has).next() {
                return Ok(Self::Inconclusive(format!("the compiler lacks {missing}")));
            }
        }
        Ok(Self::of_fix(verdict, symptom))
    }
}

/// The verdict on a program that no oracle could look at.
pub fn nothing_checked(reason: String) -> Verdict {
    Verdict { symptoms: Vec::new(), unchecked: vec![Unchecked::new(Oracle::VARIANTS, reason)] }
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
