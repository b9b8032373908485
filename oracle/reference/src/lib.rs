//! The reference evaluator computes the results of a kernel tree for one input and one host.
//!
//! It runs the tree one wave at a time, and lanes reconverge after each branch, loop and call. It
//! refuses an input on which the kernel has undefined behaviour or a data race. A value that the
//! language or the order of contended atomics does not specify is marked as *open*. Every correct
//! compilation must produce the remaining values, on every schedule.

mod contention;
mod conversion;
mod effect;
mod evaluate;
mod float;
mod inputs;
mod layout;
mod lock;
mod outcomes;
mod scalar;
mod serial;
mod store_buffering;
mod wave;
mod word;

pub use evaluate::{Evaluation, Undefined, evaluate};
pub use float::lowest_bit;
pub use inputs::{is_defined_on, rank_inputs};
pub use layout::launch;
pub use serial::{Violation, ViolationKind};
pub use wave::is_defined;
use wavesmith_device::Waivers;
use wavesmith_generator::syntax::DataModel;

/// Everything that a kernel's results depend on, apart from its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conditions {
    /// The host's integer widths and record layout.
    pub model: DataModel,
    /// The GPU's generation, on which some of its builtins depend.
    pub generation: wavesmith_gpu::Generation,
    /// What the compiler's options let atomics assume, where no attribute says otherwise.
    pub waivers: Waivers,
    /// Whether the compiler honours `[[clang::atomic]]`.
    pub atomic_attribute: bool,
    /// Whether it may regroup and approximate arithmetic on floats, and ignore the sign of zero.
    pub fast_math: bool,
    /// Whether arithmetic on `float` may take a denormal, as operand or result, for zero.
    pub flushes: bool,
}
