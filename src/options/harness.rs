//! The options of `cargo fuzz run differential`. Its command line belongs to libFuzzer, so they come
//! from the settings file and from an environment variable.

use std::env;
use std::ffi::OsString;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use shell_words::quote;
use wavesmith_campaign::harness::Harness;
use wavesmith_runner::Steering;
use wavesmith_toolchain::Error;

use super::{AimArgs, KnownArgs, MatrixArgs, SettingsArgs, SteeringArgs, with_settings};

/// The variable that holds the options, quoted as for a shell.
const VARIABLE: &str = "WAVESMITH_OPTIONS";

/// The options of the fuzz target.
#[derive(Parser)]
// The target is built without the installer, which would add hundreds of crates to its build.
#[command(name = VARIABLE, mut_arg("offline", |it| it.default_value("true")))]
pub struct HarnessArgs {
    /// Save each new finding and continue, instead of stopping at the first
    #[arg(long)]
    pub keep_going: bool,
    #[command(flatten)]
    known: KnownArgs,
    #[command(flatten)]
    file: SettingsArgs,
    #[command(flatten)]
    matrix: MatrixArgs,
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
        Ok(Self::try_parse_from([VARIABLE.into()].into_iter().chain(args))?)
    }

    /// Sets up a harness that lasts for the rest of the process.
    pub fn harness(&self) -> Result<Harness<'static>> {
        let steering = Steering { aim: self.aim.aim()?, ..self.steering.steering()? };
        let known = self.known.list()?;
        let matrix = self.matrix.matrix().or_else(|error| {
            let Some(Error::Offline { release, cache }) = error.downcast_ref() else {
                return Err(error);
            };
            let dir = self.matrix.compilers.machine.cache_dir.iter().map(|it| it.to_string_lossy());
            let option = String::from_iter(dir.map(|it| format!(" --cache-dir {}", quote(&it))));
            bail!(
                "{release} is not in the cache {}, and the fuzz target cannot install it. \
                 Run this first: wavesmith toolchain install {release}{option}",
                cache.display()
            )
        })?;
        let (matrix, steering, known) = Box::leak(Box::new((matrix, steering, known)));
        Harness::new(matrix, steering, known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_cache_is_answered_with_the_command_that_fills_it() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().to_str().unwrap();
        let args =
            HarnessArgs::parse_from([VARIABLE, "--compiler=clang@23", "--cache-dir", folder]);
        let message = args.harness().err().unwrap().to_string();
        let command = format!("wavesmith toolchain install clang@23 --cache-dir {folder}");
        assert!(message.ends_with(&command), "{message}");
    }
}
