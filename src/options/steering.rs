//! The options that steer the generation of kernels.

use std::num::NonZeroU8;
use std::str::FromStr;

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
    /// Features to concentrate on, so that most kernels have them. `wavesmith features` lists them
    #[arg(long, value_delimiter = ',', value_name = "FEATURES", value_parser = variant::<Feature>)]
    focus: Vec<Feature>,
    /// Features that no kernel may have
    #[arg(long, value_delimiter = ',', value_name = "FEATURES", value_parser = variant::<Feature>)]
    without: Vec<Feature>,
    /// The largest number of statements to generate for a kernel [default: 24]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(GenConfig::MAX_STATEMENTS)))]
    statements: Option<u32>,
}

/// The features, the oracles, the sampled flags and the size of batches.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Steering")]
pub struct SteeringArgs {
    #[command(flatten)]
    features: FeatureArgs,
    /// Use only these oracles: crash, contract, value, ordering, fp-atomics, machine
    #[arg(long, value_delimiter = ',', value_name = "ORACLES", value_parser = variant::<Oracle>)]
    oracle: Vec<Oracle>,
    /// Set a sampled flag always (xnack=plus), never (verifier=off, all=off) or in some batches
    /// (global-isel=sometimes). `wavesmith features` lists them
    #[arg(long, value_delimiter = ',', value_name = "NAME[=WHEN]")]
    axis: Vec<AxisChoice>,
    /// How many kernels share a file [default: 32, 48 in hip-api, 96 in SYCL]
    #[arg(long, value_name = "N")]
    batch: Option<NonZeroU8>,
}

/// Parses the name of one of the variants of `T`.
pub fn variant<T: FromStr + VariantArray + ToString>(text: &str) -> Result<T, String> {
    let names = || Vec::from_iter(T::VARIANTS.iter().map(T::to_string)).join(", ");
    text.parse().map_err(|_| format!("use one of: {}", names()))
}

impl FeatureArgs {
    /// The steering that these options ask for.
    pub fn steering(&self) -> Steering {
        let [focus, without] = [&self.focus, &self.without].map(|it| it.iter().copied().collect());
        Steering { focus, without, statements: self.statements, ..Steering::default() }
    }
}

impl SteeringArgs {
    /// The steering that these options ask for. It is an error if they contradict each other.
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
