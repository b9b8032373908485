//! The `wavesmith` command.

mod cli;

use std::process::ExitCode;

/// The executors allocate for every traced access, which the system's allocator makes a sixth of their time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(cli::main() as u8)
}
