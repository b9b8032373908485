//! The `wavesmith` command.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic when a write fails")]

mod cli;

use std::process::ExitCode;

/// The executors allocate for every traced access. With the system's allocator, that takes a sixth of
/// their time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(cli::main() as u8)
}
