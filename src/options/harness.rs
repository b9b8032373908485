//! The options of `cargo fuzz run differential`. Its command line belongs to libFuzzer, so they come
//! from the settings file and from an environment variable.

use std::env;
use std::ffi::OsString;

use anyhow::{Context, Result, anyhow};
use clap::{CommandFactory, Parser};
use wavesmith_runner::Steering;

use super::{AimArgs, KnownArgs, MatrixArgs, SettingsArgs, SteeringArgs, with_settings};

/// The variable that holds the options, quoted as for a shell.
const VARIABLE: &str = "WAVESMITH_OPTIONS";

/// The options of the fuzz target.
#[derive(Parser)]
#[command(name = VARIABLE)]
pub struct HarnessArgs {
    /// Save each new finding and continue, instead of stopping at the first
    #[arg(long)]
    pub keep_going: bool,
    #[command(flatten)]
    pub known: KnownArgs,
    #[command(flatten)]
    file: SettingsArgs,
    #[command(flatten)]
    pub matrix: MatrixArgs,
    #[command(flatten)]
    steering: SteeringArgs,
    #[command(flatten)]
    aim: AimArgs,
}

impl HarnessArgs {
    /// Reads the environment variable and the settings file.
    pub fn from_environment() -> Result<Self> {
        let text = env::var_os(VARIABLE).unwrap_or_default();
        let args = shell_words::split(&text.to_string_lossy())
            .with_context(|| format!("cannot read {VARIABLE}"))?;
        let args = with_settings(&Self::command(), args.into_iter().map(OsString::from).collect())?;
        // Even help goes to standard error, because standard output belongs to the fuzz target.
        Self::try_parse_from([VARIABLE.into()].into_iter().chain(args))
            .map_err(|it| anyhow!("{it}"))
    }

    /// What the options steer toward and away from.
    pub fn steering(&self) -> Result<Steering> {
        Ok(Steering { aim: self.aim.aim()?, ..self.steering.steering()? })
    }
}
