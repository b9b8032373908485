//! Parses and interprets the textual AMDGPU LLVM IR of clang 15 and later.
//!
//! [`Module::parse`] only finds the top-level entities. [`Module::kernel`] type-checks one kernel
//! and lowers it to operations on scalars, which [`Kernel::execute`] runs a wave at a time.

mod arith;
mod error;
mod guide;
mod kernel;
mod lower;
mod program;
mod run;
mod text;
mod types;
mod value;

pub use error::{KernelError, LaunchError};
pub use guide::{Guide, Request, Turn};
pub use kernel::{Interpretation, Kernel, LdsVariable, Leaf, LeafKind, Parameter, ParameterKind};
pub use text::{Attributes, Call, Function, MAX_NESTING, MemoryEffects, Module, SourcePosition};
pub use wavesmith_ir_text::ParseError;
