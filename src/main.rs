//! The `wavesmith` command.

mod cli;

use std::process::ExitCode;

/// The executors allocate for every traced access, which the system's allocator makes a sixth of their time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let status = cli::Cli::read().and_then(cli::Cli::run).unwrap_or_else(|error| {
        eprintln!("wavesmith: {error:#}");
        cli::Status::BadInput
    });
    ExitCode::from(status as u8)
}
