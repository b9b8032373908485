//! The kernel language of wavesmith: its syntax tree, generation from bytes, candidate inputs,
//! mutations, shrinking steps and a printer for each source language.
//!
//! A tree that passes [`Kernel::validate`] prints as source that compiles. Whether it is also
//! defined on an [`Input`] is for the reference evaluator to say: the generator only makes that
//! likely.

mod capability;
mod cell;
mod config;
mod feature;
mod generate;
mod input;
mod intrinsics;
mod mutate;
pub mod print;
pub mod shrink;
mod sweep;
pub mod syntax;
mod validate;

pub use capability::{Capabilities, Capability};
pub use cell::{AddressSpace, AtomicCell};
pub use config::GenConfig;
pub use feature::Feature;
pub use generate::generate;
pub use input::{Input, Pattern};
pub use intrinsics::intrinsic_kernels;
pub use mutate::mutate;
pub use sweep::{Group, IsDefined, Sweep};
pub use syntax::Kernel;
pub use validate::Invalid;
