//! The options that tell a campaign what to focus on and what to leave out.

use std::collections::BTreeSet;
use std::num::NonZeroU8;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_generator::{Feature, GenConfig};
use wavesmith_oracle::Oracle;
use wavesmith_toolchain::Lang;

use crate::sampled::AxisChoice;
use crate::{Aim, batch_size};

/// The choices that steer a campaign. The default steers nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steering {
    /// The features that get the largest weight in every kernel.
    pub focus: BTreeSet<Feature>,
    /// The features that are left out.
    pub without: BTreeSet<Feature>,
    /// The oracles whose failures are reported. An empty set means all of them.
    pub oracles: BTreeSet<Oracle>,
    /// The sampled flags that are turned off, pinned or asked for.
    pub axes: Vec<AxisChoice>,
    /// The most statements that a kernel draws, if not the usual number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statements: Option<u32>,
    /// The kernels that share a file, if not the usual number for their language.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<NonZeroU8>,
    /// The functions of the compiler to reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aim: Option<Aim>,
}

impl Steering {
    /// Refuses choices that contradict each other.
    pub fn validate(&self) -> Result<()> {
        if let Some(both) = self.focus.intersection(&self.without).next() {
            bail!("{both} is in both --focus and --without. Leave it out of one.");
        }
        ensure!(
            !(self.oracles.contains(&Oracle::FpAtomics)
                && self.without.contains(&Feature::FpAtomics)),
            "--without fp-atomics leaves --oracle fp-atomics nothing to check. Leave one out."
        );
        AxisChoice::validate(&self.axes)
    }

    /// How many kernels in `lang` share a file.
    pub fn batch_size(&self, lang: Lang) -> u64 {
        self.batch.map_or(batch_size(lang), |it| it.get().into())
    }

    /// Whether what `oracle` finds is reported and counted.
    pub fn uses_oracle(&self, oracle: Oracle) -> bool {
        self.oracles.is_empty() || self.oracles.contains(&oracle)
    }

    /// The oracles whose failures are reported.
    pub fn enabled_oracles(&self) -> impl Iterator<Item = Oracle> {
        Oracle::VARIANTS.iter().copied().filter(|&it| self.uses_oracle(it))
    }

    /// Whether an enabled oracle looks at what the back end does.
    pub fn needs_back_end(&self) -> bool {
        self.enabled_oracles().any(|it| it != Oracle::Contract)
    }

    /// Whether an enabled oracle executes the compiler's output.
    pub fn needs_execution(&self) -> bool {
        self.enabled_oracles().any(Oracle::executes)
    }

    /// Applies these options to `whole`, which is all that the compilers support. Refuses a focus
    /// that the language, the compilers or the GPUs lack.
    pub fn gen_config(&self, whole: GenConfig, lang: Lang) -> Result<GenConfig> {
        for feature in &self.focus {
            ensure!(
                feature.is_in(&GenConfig::for_any_gpu(whole.language)),
                "{lang} has no {feature}. Take it out of --focus, or choose another --lang; `wavesmith features` lists them."
            );
            ensure!(
                feature.is_in(&whole),
                "not every compiler has {feature} in {lang} on every host and GPU. Take it out of --focus; `wavesmith features` says which GPUs have it, and `wavesmith toolchain probe` what a compiler lacks."
            );
        }
        let without = &self.without | &whole.without;
        let statements = self.statements.unwrap_or(whole.statements);
        let gen_config = GenConfig { focus: self.focus.clone(), without, statements, ..whole };
        if let Some(lost) = self.focus.iter().find(|it| !it.is_in(&gen_config)) {
            bail!("--focus {lost} needs a feature that --without leaves out. Change one of them.");
        }
        Ok(gen_config)
    }
}

/// The options that make these choices.
impl std::fmt::Display for Steering {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        fn option(name: &str, values: impl IntoIterator<Item: ToString>) -> Option<String> {
            let values: Vec<String> = values.into_iter().map(|it| it.to_string()).collect();
            (!values.is_empty()).then(|| format!("--{name} {}", values.join(",")))
        }
        let options = [
            option("focus", &self.focus),
            option("without", &self.without),
            option("oracle", &self.oracles),
            option("axis", &self.axes),
            option("statements", self.statements),
            option("batch", self.batch),
            self.aim.as_ref().map(Aim::to_string),
        ];
        f.write_str(&Vec::from_iter(options.into_iter().flatten()).join(" "))
    }
}
