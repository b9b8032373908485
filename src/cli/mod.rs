//! The command line. Each command has a file, which reads its arguments, calls the library and
//! prints the result.

mod bisect;
mod check;
mod crosscheck;
mod features;
mod generate;
mod known;
mod lowering;
mod matrix;
mod progress;
mod rediscover;
mod reduce;
mod replay;
mod report;
mod run;
mod steering;
mod summary;
mod toolchain;

use std::io::Write;

use anyhow::Result;
use clap::{Parser, Subcommand};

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
    /// Check saved findings again, on any compiler
    Replay(replay::Args),
    /// Write a campaign's results as one HTML page
    Report(report::Args),
    /// Show which instructions each atomic becomes
    Lowering(lowering::Args),
    /// Hold our reference evaluator to DPC++'s CPU device
    Crosscheck(crosscheck::Args),
    /// Measure how soon campaigns find known bugs again
    Rediscover(rediscover::Args),
    /// List the known bugs, or add one
    #[command(subcommand)]
    Known(known::Command),
    /// Install, list and probe compilers
    #[command(subcommand)]
    Toolchain(toolchain::Command),
}

/// The exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Clean = 0,
    Finding = 1,
    BadInput = 2,
    Inconclusive = 3,
}

impl Status {
    /// A finding outranks doubt.
    fn of(finding: bool, inconclusive: bool) -> Self {
        match (finding, inconclusive) {
            (true, _) => Self::Finding,
            (_, true) => Self::Inconclusive,
            _ => Self::Clean,
        }
    }
}

impl Cli {
    pub fn run(self) -> Result<Status> {
        match self.command {
            Command::Run(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Generate(args) => args.run(),
            Command::Features(args) => args.run(),
            Command::Rediscover(args) => args.run(),
            Command::Reduce(args) => args.run(),
            Command::Bisect(args) => args.run(),
            Command::Replay(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Lowering(args) => args.run(),
            Command::Crosscheck(args) => args.run(),
            Command::Known(command) => command.run(),
            Command::Toolchain(command) => command.run(),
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
    use clap::CommandFactory;

    #[test]
    fn the_commands_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
