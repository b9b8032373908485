//! The options that the `wavesmith` command and the fuzz target share. The work itself is done by
//! the other crates of the workspace.

pub mod options;

/// Prints a line on standard error. Unlike `eprintln!` it cannot panic, so a full log or a closed
/// terminal does not end a campaign.
pub fn note(line: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}
