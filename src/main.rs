//! The `wavesmith` command. The work itself is done by the other crates of the workspace.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic when a write fails")]

mod cli;
mod options;

use std::io::Write;
use std::process::ExitCode;

/// The executors allocate for every traced access. With the system's allocator, that takes a sixth of
/// their time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(cli::main() as u8)
}

/// Prints a line on standard error. Unlike `eprintln!` it cannot panic, so a full log or a closed
/// terminal does not end a campaign.
fn note(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
