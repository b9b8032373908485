//! The reference evaluator: what a kernel tree means on one input and one host.
//!
//! It runs the tree a wave at a time, with lanes rejoining after each branch, loop and call. It
//! refuses an input on which the kernel has undefined behaviour or a race, and marks each value
//! that the language or the order of contended atomics leaves open. What remains, every correct
//! compilation must produce on every schedule.

mod atomic;
mod compound;
mod contention;
mod cross_lane;
mod expr;
mod float;
mod image;
mod layout;
mod meaning;
mod record;
mod scalar;
mod serial;
mod variables;
mod wave;
mod word;

pub use layout::launch;
pub use meaning::{Conditions, Meaning, Undefined, evaluate};
pub use serial::{Breach, BreachKind};
