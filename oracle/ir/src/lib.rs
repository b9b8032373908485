//! Parses and interprets the textual AMDGPU LLVM IR of clang 15 and later.
//!
//! [`Module::parse`] only finds the top-level entities. [`Module::kernel`] type-checks one kernel
//! and lowers it to operations on scalars, which [`Kernel::execute`] runs a wave at a time.
//!
//! It follows LangRef. Poison comes from broken flags and attributes, and undefined behaviour stops
//! the run. A value is *open* if the language allows several results, as it does under fast-math
//! flags or for an approximate intrinsic. Unknown attributes and metadata are ignored, and an unknown
//! instruction matters only to an execution that reaches it. It is more lenient than LangRef here:
//!
//! - Dominance is left to LLVM's verifier, and `cmpxchg weak` never fails spuriously.
//! - The flags of `getelementptr` only make it poison if an index times its stride overflows. An
//!   address outside its object faults when it is used.
//! - Poison becomes `undef` in memory and in a `bitcast` that regroups elements.
//! - `noalias`, `nonnull`, `dereferenceable`, the `align` attribute and TBAA are not checked, and
//!   neither is `noundef` on the operands of an `llvm.amdgcn` intrinsic.

mod arith;
mod error;
mod guide;
mod kernel;
mod lower;
mod program;
mod run;
mod text;
mod types;

pub use error::{KernelError, LaunchError};
pub use guide::{Guide, Request, Turn};
pub use kernel::{Kernel, LdsVariable, Leaf, LeafKind, ObservableKernel, Parameter, ParameterKind};
pub use lower::literal::with_portable_floats;
pub use run::Interpretation;
pub use text::{
    Attributes, Call, Function, Header, MAX_NESTING, MemoryEffects, Module, SourcePosition, Typed,
};
pub use wavesmith_ir_text::ParseError;
