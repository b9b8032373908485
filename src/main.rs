//! The `wavesmith` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let status = cli::Cli::parse().run().unwrap_or_else(|error| {
        eprintln!("wavesmith: {error:#}");
        cli::Status::BadInput
    });
    ExitCode::from(status as u8)
}
