//! The command line. Each command reads its arguments, calls the other crates and prints the result.

mod bench;
mod bisect;
mod campaign;
mod check;
mod common;
mod completions;
mod corpus;
mod crosscheck;
mod features;
mod fuzz_server;
mod generate;
mod known;
mod lowering;
mod merge;
mod rediscover;
mod reduce;
mod replay;
mod report;
mod toolchain;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use wavesmith_campaign::NotStarted;
use wavesmith_runner::OverallVerdict;

use self::common::{help, signals};
use crate::note;
use crate::options::with_settings;

/// Finds bugs in HIP and SYCL compilers for AMD GPUs, without needing a GPU.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "The exit code is 0 if nothing is wrong (for run, nothing new), 1 for a \
                          finding, 2 for an error in the usage, the input or the set-up, and 3 \
                          if the result is inconclusive.";

#[derive(Subcommand)]
enum Command {
    /// Fuzz a compiler with generated kernels
    Run(campaign::Run),
    /// Check every small case of atomics, images, wave operations or expressions
    Sweep(campaign::Sweeps),
    /// Find what a change to a compiler broke or fixed
    Compare(campaign::Compare),
    /// Merge the shards of a campaign
    Merge(merge::Args),
    /// Check your own kernels and functions, in HIP, SYCL or LLVM IR
    Check(check::Args),
    /// Print one generated kernel
    Generate(generate::Args),
    /// List the kernel features and the sampled flags
    Features(features::Args),
    /// Reduce a saved finding, and rewrite its folder
    Reduce(reduce::Args),
    /// Find the compiler releases that have a finding
    Bisect(bisect::Args),
    /// Check saved findings or a corpus again, on any compiler
    Replay(replay::Args),
    /// Write a campaign's results as HTML, Markdown and JUnit XML
    Report(report::Args),
    /// Show which instructions each atomic becomes
    Lowering(lowering::Args),
    /// Test the reference evaluator against DPC++'s CPU device
    Crosscheck(crosscheck::Args),
    /// Measure how soon campaigns find known bugs again
    Rediscover(rediscover::Args),
    /// Measure how fast campaigns are, and where their time goes
    Bench(bench::Args),
    /// List the known bugs, or add one
    #[command(subcommand)]
    Known(known::Command),
    /// Refresh the corpus's inputs, or add a finding to it
    #[command(subcommand)]
    Corpus(corpus::Command),
    /// Install, list and probe compilers
    #[command(subcommand)]
    Toolchain(toolchain::Command),
    /// Print a shell's completion script
    Completions(completions::Args),
    #[command(hide = true)]
    FuzzServer,
}

/// The exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Clean = 0,
    Finding = 1,
    BadInput = 2,
    Inconclusive = 3,
    /// For `git bisect run`: this commit cannot be tested.
    Skip = 125,
    /// For `git bisect run`: no commit can be tested.
    Abort = 128,
}

impl Status {
    fn of(finding: bool, inconclusive: bool) -> Self {
        OverallVerdict::of(finding, inconclusive).into()
    }
}

impl From<OverallVerdict> for Status {
    fn from(verdict: OverallVerdict) -> Self {
        match verdict {
            OverallVerdict::Pass => Self::Clean,
            OverallVerdict::Finding => Self::Finding,
            OverallVerdict::Inconclusive => Self::Inconclusive,
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> Status {
    // `git bisect run` reads any exit code from 1 to 127 as a bad commit, so an error must give
    // another, even if the error is a misspelling of --git-bisect.
    let is_for_git = std::env::args_os().any(|it| it.as_encoded_bytes().starts_with(b"--git"));
    let on_error = if is_for_git { Status::Abort } else { Status::BadInput };
    let result = std::panic::catch_unwind(|| {
        signals::listen().and_then(|()| Cli::parse_with_settings()?.run())
    });
    match result {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => match error.downcast_ref::<clap::Error>() {
            Some(usage) if usage.print().is_ok() && !usage.use_stderr() => Status::Clean,
            Some(_) => on_error,
            None => {
                note(format_args!("wavesmith: {error:#}"));
                if error.is::<NotStarted>() { Status::Inconclusive } else { on_error }
            }
        },
        Err(_) if is_for_git => Status::Abort,
        Err(panic) => std::panic::resume_unwind(panic),
    }
}

impl Cli {
    /// Reads the process's arguments, and the settings file of a command that has one.
    fn parse_with_settings() -> Result<Self> {
        let mut args = Vec::from_iter(std::env::args_os());
        if let Some(command) =
            args.get(1).and_then(|it| Self::command().find_subcommand(it).cloned())
        {
            let own = args.split_off(2);
            args.extend(with_settings(&command, own)?);
        }
        Ok(Self::from_arg_matches(&Self::with_help().try_get_matches_from(args)?)?)
    }

    fn with_help() -> clap::Command {
        help::extend(Self::command())
    }

    fn run(self) -> Result<Status> {
        wavesmith_report::replay_with(std::env::current_exe()?);
        match self.command {
            Command::Run(args) => args.run(),
            Command::Sweep(args) => args.run(),
            Command::Compare(args) => args.run(),
            Command::Merge(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Generate(args) => args.run(),
            Command::Features(args) => args.run(),
            Command::Rediscover(args) => args.run(),
            Command::Bench(args) => args.run(),
            Command::Reduce(args) => args.run(),
            Command::Bisect(args) => args.run(),
            Command::Replay(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Lowering(args) => args.run(),
            Command::Crosscheck(args) => args.run(),
            Command::Known(command) => command.run(),
            Command::Corpus(command) => command.run(),
            Command::Toolchain(command) => command.run(),
            Command::Completions(args) => args.run(),
            Command::FuzzServer => fuzz_server::run(),
        }
    }
}

/// Prints a result. Unlike `println!`, it does not panic when the pipe is closed.
fn show(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.to_string().trim_end()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

/// A table with no borders, which reads the same in a terminal and a log.
fn table<const N: usize>(header: [&str; N]) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(header);
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_are_consistent() {
        Cli::command().debug_assert();
    }
}
