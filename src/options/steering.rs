//! The options that steer the drawing of kernels.

use std::num::NonZeroU8;

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::{Feature, GenConfig};
use wavesmith_oracle::Oracle;
use wavesmith_runner::Steering;
use wavesmith_runner::sampled::AxisChoice;

/// The features that kernels have and lack, and their size.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Steering")]
pub struct FeatureArgs {
    /// Features that every kernel has; `wavesmith features` lists them
    #[arg(long, value_delimiter = ',', value_name = "FEATURES", value_parser = feature)]
    focus: Vec<Feature>,
    /// Features that no kernel has
    #[arg(long, value_delimiter = ',', value_name = "FEATURES", value_parser = feature)]
    without: Vec<Feature>,
    /// The most statements that a kernel draws [default: 24]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(GenConfig::MAX_STATEMENTS)))]
    statements: Option<u32>,
}

/// Those, the oracles, the further axes and the size of batches.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Steering")]
pub struct SteeringArgs {
    #[command(flatten)]
    features: FeatureArgs,
    /// Report and count only these: crash, contract, value, ordering, fp-atomics, machine
    #[arg(long, value_delimiter = ',', value_name = "ORACLES", value_parser = oracle)]
    oracle: Vec<Oracle>,
    /// Pin a further axis (xnack=plus), turn it off (verifier=off, all=off) or ask for it
    /// (global-isel=sometimes); `wavesmith features` lists them
    #[arg(long, value_delimiter = ',', value_name = "NAME[=WHEN]")]
    axis: Vec<AxisChoice>,
    /// How many kernels share a file [default: 32, 48 in hip-api, 96 in SYCL]
    #[arg(long, value_name = "N")]
    batch: Option<NonZeroU8>,
}

fn feature(text: &str) -> Result<Feature, String> {
    text.parse().map_err(|_| one_of(Feature::VARIANTS))
}

/// Reads the name of an oracle.
pub fn oracle(text: &str) -> Result<Oracle, String> {
    text.parse().map_err(|_| one_of(Oracle::VARIANTS))
}

fn one_of(values: &[impl ToString]) -> String {
    format!("use one of: {}", Vec::from_iter(values.iter().map(ToString::to_string)).join(", "))
}

impl FeatureArgs {
    /// The choices.
    pub fn steering(&self) -> Steering {
        let [focus, without] = [&self.focus, &self.without].map(|it| it.iter().copied().collect());
        Steering { focus, without, statements: self.statements, ..Steering::default() }
    }
}

impl SteeringArgs {
    /// The choices, unless they contradict each other.
    pub fn steering(&self) -> Result<Steering> {
        let steering = Steering {
            oracles: self.oracle.iter().copied().collect(),
            axes: self.axis.clone(),
            batch: self.batch,
            ..self.features.steering()
        };
        steering.validate()?;
        Ok(steering)
    }
}
