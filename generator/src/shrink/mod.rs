//! Shrinking steps. They only propose: a proposal may be invalid, undefined or no smaller, and
//! the reducer decides whether to keep it.
//!
//! A step is an [`Edit`] to a numbered statement or expression, so that the edits that work alone
//! can be applied together.

mod edit;
mod expressions;
mod launch;
mod restore;
mod signature;
mod size;
mod statements;
mod tidy;

use serde::{Deserialize, Serialize};

pub use edit::Edit;
pub use size::Size;

use crate::syntax::ArrayId;
use crate::{Input, Invalid, Kernel, Pattern};

/// A kernel and one input for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// The kernel.
    pub kernel: Kernel,
    /// The input.
    pub input: Input,
}

impl Case {
    /// Checks the kernel, and that the input fits it.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.kernel.validate()?;
        self.input.validate(&self.kernel)
    }
}

/// Runs a valid case and gives the last contents of one of its buffers, unless it is undefined.
pub type Observer<'a> = &'a dyn Fn(&Case, ArrayId) -> Option<Pattern>;

/// A kind of step. They are listed with the largest gains first, since all later compiles are
/// cheaper for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Pass {
    /// Deletes runs of statements.
    DeleteRuns,
    /// Deletes single statements.
    Delete,
    /// Replaces a branch, loop or call by what is inside it.
    Unwrap,
    /// Runs fewer threads, and runs the waves in order.
    Launch,
    /// Replaces an expression by one of its operands, or stores an operand in its place.
    Hoist,
    /// Replaces an expression by the values that it had, as a constant or from a new buffer.
    Substitute,
    /// Simplifies a signature, atomic, fence, loop or image operation.
    Simplify,
    /// Replaces a variable, or an element or field, by its definition.
    Inline,
    /// Replaces an expression by zero, one or the thread's number.
    Trivial,
    /// Shortens and zeroes the data.
    Data,
}

impl Pass {
    /// Its proposals for a valid `case`.
    pub fn propose(self, case: &Case, observe: Observer) -> Vec<Edit> {
        match self {
            Self::DeleteRuns => statements::delete_runs(&case.kernel),
            Self::Delete => statements::delete(&case.kernel),
            Self::Unwrap => statements::unwrap(&case.kernel),
            Self::Launch => launch::fewer_threads(case),
            Self::Hoist => expressions::hoist(&case.kernel),
            Self::Substitute => expressions::substitute(case, observe),
            Self::Simplify => {
                signature::narrow(&case.kernel).chain(statements::simplify(&case.kernel)).collect()
            }
            Self::Inline => expressions::inline(&case.kernel),
            Self::Trivial => expressions::trivial(&case.kernel),
            Self::Data => launch::less_data(case),
        }
    }
}
