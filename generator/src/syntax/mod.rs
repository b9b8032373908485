//! The kernel tree. It is what findings store, so its serde form is a file format.
//!
//! Expressions have no side effects, so their order of evaluation never matters. Nothing converts
//! implicitly, so a tree means the same on every host apart from the width of `long`.

mod array;
mod atomic;
mod builtin;
mod collective;
mod conversion;
mod expr;
mod family;
mod fence;
mod image;
mod kernel;
mod language;
mod lookup;
mod op;
mod record;
mod spin;
mod stmt;
mod types;
mod visit;

pub use array::{Access, Array, ArrayId, Contents, Declaration, Space};
pub use atomic::{Atomic, AtomicOp, AtomicOptions, Encoding, Order, Scope, Update, Yield};
pub use builtin::{Dpp, Permutation, Relation, Route, Scheduling, WaveOp, WordOp};
pub use collective::{Collective, Combiner};
pub use conversion::{Conversion, Float8, Half};
pub use expr::{ArrayRef, Constant, Expr, Id, Variable};
pub use family::Family;
pub use fence::{Fence, FenceSpelling};
pub use image::{Alternative, ChannelMask, Image, ImageId, ImageKind, TexelRef};
pub use kernel::{Grid, Helper, Inlining, Kernel};
pub use language::Language;
pub use lookup::{ImageLoad, Lod, Lookup, Sampling};
pub use op::{Op, RegisterFile};
pub use record::{Field, Leaf, Part, Record};
pub use spin::Await;
pub use stmt::{Arm, Block, HelperId, Label, Loop, LoopForm, Stmt, Target, statements};
pub use types::{DataModel, RecordId, Scalar, Type};
pub(crate) use visit::{visit_expressions, visit_statements, visit_variables};

/// Whether a field can be left out of the stored form.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
