//! Loads, decodes and emulates gfx900 and gfx90a code objects.
//!
//! [`CodeObject::load`] reads an ELF file, [`CodeObject::kernel`] decodes one kernel with all that
//! it reaches, and [`Kernel::execute`] runs it on the shared device model. Besides the final memory
//! and the trace, a run gives the [`Violation`]s of rules that hardware does not enforce.

mod decode;
mod dispatch;
mod errata;
mod instruction;
mod kernel;
mod link;
mod math;
mod object;
mod rules;
mod table;
mod text;
mod wave;

pub use dispatch::{Emulation, LaunchError};
pub use kernel::{Kernel, Line};
pub use object::{CodeObject, LoadError};
pub use rules::{Rule, Violation};
pub use table::opcodes;
pub use text::{Disassembly, disassemble};
