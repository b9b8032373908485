//! The functions of LLVM IR as blocks of instructions, which the reducer and the mutator edit.

mod function;
mod instruction;
mod read;

pub use function::{Block, Function};
pub use instruction::{Id, Instruction, Use, uses};
pub use read::with_named_values;
