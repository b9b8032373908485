//! What the text of a module declares: its functions, their attributes and their debug information.

mod attributes;
mod debug;
mod header;
mod isolate;
mod module;
mod summary;

pub use attributes::{Attributes, MemoryEffects};
pub use debug::SourcePosition;
pub use header::{Header, Typed};
pub(crate) use module::Item;
pub use module::Module;
pub use summary::{Call, Function};
pub(crate) use summary::{Callee, order_named};

/// How deeply types, constants and loops may nest.
pub const MAX_NESTING: usize = 64;
