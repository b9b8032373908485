//! The command line. Each command has a file, which reads its arguments, calls the library and
//! prints the result.

mod bench;
mod bisect;
mod check;
mod completions;
mod corpus;
mod crosscheck;
mod examples;
mod features;
mod generate;
mod known;
mod lowering;
mod merge;
mod progress;
mod rediscover;
mod reduce;
mod replay;
mod report;
mod run;
mod signals;
mod summary;
mod toolchain;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use wavesmith::note;
use wavesmith::options::with_settings;
use wavesmith_campaign::NotStarted;
use wavesmith_runner::OverallVerdict;

/// Finds mis-lowerings in HIP and SYCL compilers for AMD GPUs, without a GPU.
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 nothing wrong (for run, nothing new); 1 a finding; \
                          2 bad usage, input or set-up; 3 inconclusive.";

#[derive(Subcommand)]
enum Command {
    /// Run a campaign of generated kernels
    Run(run::Args),
    /// Run the same kernels on two compilers: what did a change break, and what did it fix?
    Compare(run::CompareArgs),
    /// Unite the shards of a campaign
    Merge(merge::Args),
    /// Check a kernel of your own, in HIP, SYCL or LLVM IR
    Check(check::Args),
    /// Print one generated kernel
    Generate(generate::Args),
    /// List the features of generated kernels, and the further axes
    Features(features::Args),
    /// Reduce a saved finding, and rewrite its folder
    Reduce(reduce::Args),
    /// Find the releases that have a finding
    Bisect(bisect::Args),
    /// Check saved findings or a corpus again, on any compiler
    Replay(replay::Args),
    /// Write a campaign's results as an HTML page, as Markdown and as JUnit XML
    Report(report::Args),
    /// Show which instructions each atomic becomes
    Lowering(lowering::Args),
    /// Hold our reference evaluator to DPC++'s CPU device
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
    /// For `git bisect run`: no commit can.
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

/// Does what the process's arguments ask.
pub fn main() -> Status {
    // git takes any exit code from 1 to 127 for a bad commit. A misspelt option counts too.
    let is_for_git = std::env::args_os().any(|it| it.as_encoded_bytes().starts_with(b"--git"));
    let refused = if is_for_git { Status::Abort } else { Status::BadInput };
    let ended = std::panic::catch_unwind(|| signals::listen().and_then(|()| Cli::read()?.run()));
    match ended {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => match error.downcast_ref::<clap::Error>() {
            Some(usage) if usage.print().is_ok() && !usage.use_stderr() => Status::Clean,
            Some(_) => refused,
            None => {
                note(format_args!("wavesmith: {error:#}"));
                if error.is::<NotStarted>() { Status::Inconclusive } else { refused }
            }
        },
        Err(_) if is_for_git => Status::Abort,
        Err(panic) => std::panic::resume_unwind(panic),
    }
}

impl Cli {
    /// Reads the process's arguments, and the settings file of a command that has one.
    fn read() -> Result<Self> {
        let mut words = Vec::from_iter(std::env::args_os());
        if let Some(command) =
            words.get(1).and_then(|it| Self::command().find_subcommand(it).cloned())
        {
            let own = words.split_off(2);
            words.extend(with_settings(&command, own)?);
        }
        Ok(Self::from_arg_matches(&Self::documented().try_get_matches_from(words)?)?)
    }

    fn documented() -> clap::Command {
        examples::with_examples(Self::command())
    }

    fn run(self) -> Result<Status> {
        wavesmith_report::replay_with(std::env::current_exe()?);
        match self.command {
            Command::Run(args) => args.run(),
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
        }
    }
}

/// Prints a result. Unlike `println!`, it does not panic when the reader has gone.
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
