//! Loads, decodes and emulates code objects.
//!
//! [`CodeObject::load`] reads an ELF file, [`CodeObject::kernel`] decodes one kernel with all that
//! it reaches, and [`Kernel::execute`] runs it on the shared device model. Besides the final memory
//! and the trace, a run gives the [`Violation`]s of rules that hardware does not enforce.
//!
//! Each instruction completes at once and the vector caches are coherent, except under
//! [`Kernel::execute_weakly`]. A float atomic on fine-grained memory does nothing and returns 0. A wave stops as
//! unsupported at matrix instructions, GDS, filtered sampling, depth comparisons, scalar stores, most messages,
//! and rounding modes other than nearest-even. Code objects of versions 4 to 6 are accepted.

mod decode;
mod dispatch;
mod errata;
mod instruction;
mod kernel;
mod label;
mod link;
mod math;
mod object;
mod rules;
mod table;
mod text;
mod wave;
mod weak;

pub use dispatch::{Emulation, LaunchError};
pub use kernel::{Kernel, Line};
pub use object::{CodeObject, LoadError};
pub use rules::{Rule, Violation};
pub use table::{opcodes, split_encoding, synonyms};
pub use text::{Disassembly, disassemble};
pub use wave::register_name;
pub use weak::{Resume, StaleRead, Staleness, Weakness};
