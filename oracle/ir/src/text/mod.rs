//! The text of a module: its tokens, its top-level entities, and what they declare.

mod attributes;
mod debug;
mod header;
mod isolate;
mod lexer;
mod module;
mod statements;
mod summary;

pub use attributes::{Attributes, MemoryEffects};
pub use debug::SourcePosition;
pub(crate) use header::{Header, Typed};
pub(crate) use lexer::{Cursor, Token, is_literal, unescape};
pub use module::Module;
pub(crate) use module::{Definition, Item};
pub(crate) use statements::Statement;
pub use summary::{Call, Function};
pub(crate) use summary::{Callee, order_named};

/// How deeply types, constants and loops may nest.
pub const MAX_NESTING: usize = 64;
