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
pub use text::{Disassembly, disassemble};

/// A processor that the emulator models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Chip {
    /// Vega 10.
    Gfx900,
    /// MI200.
    Gfx90a,
}

impl Chip {
    /// Every chip.
    pub const ALL: [Self; 2] = [Self::Gfx900, Self::Gfx90a];

    /// The mnemonics that the emulator executes on this chip, in alphabetical order.
    pub fn opcodes(self) -> Vec<&'static str> {
        table::modelled_names(self)
    }
}
