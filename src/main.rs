//! The `wavesmith` command.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    let status = cli::Cli::read().and_then(cli::Cli::run).unwrap_or_else(|error| {
        eprintln!("wavesmith: {error:#}");
        cli::Status::BadInput
    });
    ExitCode::from(status as u8)
}
