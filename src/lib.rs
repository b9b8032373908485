//! A differential compilation fuzzer for AMD GPU kernels that needs no GPU.
//!
//! A [`campaign`] draws kernels from a seed, builds each at every [`Builder`] of a [`Matrix`], and has
//! the oracles examine the results. [`triage`] turns what they see into a few [`Finding`]s, and
//! [`report`] writes those out. docs/architecture.md has the whole picture.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic when a write fails")]

pub mod bench;
mod builder;
pub mod campaign;
pub mod check;
pub mod corpus;
pub mod crosscheck;
pub mod desk;
mod finding;
pub mod further;
mod generated;
pub mod known;
mod language;
pub mod lowering;
mod matrix;
pub mod options;
mod outcome;
mod probe;
pub mod properties;
pub mod rediscover;
mod replay;
pub mod report;
mod rng;
mod schedule;
mod shard;
mod steering;
mod stored;
pub mod triage;
mod verdict;

pub use builder::{Builder, KERNEL_NAME};
pub use finding::{CompilerRecord, Finding, MatrixEntry, Origin};
pub use generated::GeneratedKernel;
pub use language::language;
pub use matrix::{Axes, Matrix};
pub use outcome::Outcome;
pub use probe::capabilities;
pub use replay::{Flaky, Replay};
pub use schedule::Schedule;
pub use shard::Shard;
pub use steering::Steering;
pub use verdict::Verdict;

/// Prints a line on standard error. Unlike `eprintln!` it cannot panic, so a log that is full or a
/// terminal that has gone does not end a night's work.
pub fn note(line: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
use pattern;
