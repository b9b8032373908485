//! Finds and drives the compilers that wavesmith tests.
//!
//! A [`Store`] turns a [`CompilerSpec`] into a [`Compiler`], which builds HIP or SYCL for a [`Config`] in
//! two steps: source to LLVM IR, and IR to a code object. Each step returns two layers of result.
//! The outer [`Error`] is a fault of the set-up, and the inner [`Failure`] is the compiler's.
//!
//! No other crate starts a compiler or one of its tools, and this one never prints.

mod batch;
mod blame;
mod cancel;
mod closure;
mod command;
mod compiler;
mod config;
mod error;
mod failure;
mod fingerprint;
mod headline;
mod identity;
mod input;
mod ir;
mod libraries;
mod link;
mod llc;
mod probe;
mod process;
mod records;
mod reuse;
mod running;
mod setup;
mod spec;
mod store;
mod sycl;

pub use batch::{Build, Unit};
pub use blame::PassRun;
pub use cancel::{Cancellation, Cancelled};
pub use closure::Modules;
pub use command::{CommandLine, Commands};
pub use compiler::Compiler;
pub use config::{Config, FpAtomics, FpModel, Host, Lang, OptLevel, Pipeline};
pub use error::Error;
pub use failure::{Failure, FailureKind, Step};
pub use identity::Version;
pub use input::{Input, Start};
pub use ir::Ir;
pub use libraries::Libraries;
pub use llc::Llc;
pub use process::{CpuSeconds, Exit, Limits, Output, cpu_seconds};
pub use records::RecordLayout;
pub use reuse::BuildCache;
pub use running::{kill_running_then, running_time};
pub use spec::{CompilerSpec, Origin, RELEASES, Release};
pub use store::{Access, Progress, Silent, Store};
pub use sycl::CpuProgram;
pub use wavesmith_gpu::Arch;

/// A regular expression that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(crate) use regex;
