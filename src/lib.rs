//! The options that the `wavesmith` command and the fuzz target share. The work itself is done by
//! the other crates of the workspace.

pub mod options;

/// Prints a line on standard error. Unlike `eprintln!` it cannot panic, so a log that is full or a
/// terminal that has gone does not end a night's work.
pub fn note(line: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}
