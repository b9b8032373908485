//! The options of `cargo fuzz run differential`. Its command line is libFuzzer's, so they come from
//! the settings file and from a variable.

use std::env;
use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use wavesmith_runner::{Matrix, Steering};
use wavesmith_triage::known::KnownList;

use super::{KnownArgs, MatrixArgs, SettingsArgs, SteeringArgs, with_settings};

/// Holds options as a shell would take them.
const VARIABLE: &str = "WAVESMITH_OPTIONS";

/// The options of the fuzz target.
#[derive(Parser)]
#[command(name = VARIABLE)]
pub struct HarnessArgs {
    /// Save each new finding and go on, rather than stop at the first
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    known: KnownArgs,
    #[command(flatten)]
    file: SettingsArgs,
    #[command(flatten)]
    matrix: MatrixArgs,
    #[command(flatten)]
    steering: SteeringArgs,
}

/// What those options come to.
pub struct HarnessSetup {
    /// The configurations that inputs pick from.
    pub matrix: Matrix,
    /// What kernels dwell on and leave out.
    pub steering: Steering,
    /// The bugs that do not stop the fuzzer.
    pub known: KnownList,
    /// Whether no other does either.
    pub keeps_going: bool,
}

impl HarnessArgs {
    /// Reads the variable and the settings file.
    pub fn from_environment() -> Result<HarnessSetup> {
        let text = env::var_os(VARIABLE).unwrap_or_default();
        let words = shell_words::split(&text.to_string_lossy())
            .with_context(|| format!("cannot read {VARIABLE}"))?;
        let words =
            with_settings(&Self::command(), words.into_iter().map(OsString::from).collect())?;
        let args = Self::try_parse_from([VARIABLE.into()].into_iter().chain(words))?;
        Ok(HarnessSetup {
            steering: args.steering.steering()?,
            known: args.known.list()?,
            matrix: args.matrix.matrix()?,
            keeps_going: args.keep_going,
        })
    }
}
