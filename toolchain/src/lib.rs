//! Finds and drives the compilers that wavesmith tests.
//!
//! A [`Store`] turns a [`CompilerSpec`] into a [`Compiler`], which builds HIP or SYCL for a [`Config`] in
//! two steps: source to LLVM IR, and IR to a code object. Each step returns a [`Compiled`], which
//! tells an [`Error`] in the set-up from a [`Failure`] of the compiler.
//!
//! No other crate starts a compiler or one of its tools, and this one never prints.

mod batch;
mod blame;
mod cancel;
mod closure;
mod command;
mod compiler;
mod config;
mod cpu_time;
mod dumps;
mod error;
mod failure;
mod fingerprint;
mod headline;
mod identity;
mod includes;
mod input;
mod installed;
mod ir;
mod jobs;
mod libraries;
mod link;
mod llc;
mod locations;
mod memo;
mod one_pass;
mod output;
mod pass_limit;
mod probe;
mod process;
mod records;
mod release;
mod reuse;
mod running;
mod setup;
mod spec;
mod store;
mod sycl;
mod trace;

pub use batch::{Build, Unit};
pub use cancel::{Cancellation, Cancelled};
pub use closure::Modules;
pub use command::{CommandLine, Commands};
pub use compiler::Compiler;
pub use config::{Config, FpAtomics, FpModel, Host, Lang, OptLevel, Pipeline, wave_size_in};
pub use cpu_time::CpuTime;
pub use dumps::{Dump, Dumps};
pub use error::{Compiled, Error, Result};
pub use failure::{Failure, FailureKind, Step};
pub use identity::Version;
pub use input::{Input, Start};
pub use installed::InstalledReleases;
pub use ir::Ir;
pub use libraries::Libraries;
pub use llc::Llc;
pub use one_pass::OnePass;
pub use output::{Exit, Output};
pub use pass_limit::{PassRun, pass_argument};
pub use process::{Args, Limits};
pub use records::RecordLayout;
pub use release::{RELEASES, Release};
pub use reuse::BuildCache;
pub use running::{kill_running_then, running_time};
pub use spec::{CompilerSpec, Origin};
pub use store::{Access, Progress, Silent, Store};
pub use sycl::CpuProgram;
pub use trace::{
    Address, BlockId, BlockMap, Function, Hit, Instrumentation, MappedFunction, NewBlock,
    PassManagers, Recorder, Symbols, Trace, Untraceable,
};
pub use wavesmith_gpu::{Arch, WaveSize};

use regex::regex;
