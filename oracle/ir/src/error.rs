//! Why a kernel could not be prepared or launched.

use wavesmith_ir_text::Expected;

/// Why a kernel cannot be executed at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KernelError {
    /// The module defines no kernel of this name.
    #[error("the IR has no kernel named `{0}`")]
    Missing(String),
    /// The IR breaks LLVM's rules, so whatever emitted it is at fault.
    #[error("line {line}: invalid IR: {reason}")]
    Invalid {
        /// The line, counted from 1.
        line: usize,
        /// The rule that it breaks.
        reason: String,
    },
    /// A signature, global or flow graph is beyond the interpreter. An unknown instruction is not
    /// this: it stops only an execution that reaches it.
    #[error("line {line}: unsupported {construct}")]
    Unsupported {
        /// The line, counted from 1.
        line: usize,
        /// The construct, without operands, so that its occurrences can be counted.
        construct: String,
    },
}

/// A launch that does not fit the kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum LaunchError {
    #[error("the kernel takes {expected} arguments, but the launch gives {given}")]
    ArgumentCount { expected: usize, given: usize },
    #[error("argument {index} takes {expected} bytes, but the launch gives {given}")]
    ArgumentSize { index: usize, expected: usize, given: usize },
    #[error("argument {index} is passed by value, but the launch gives a pointer")]
    NotAPointer { index: usize },
}

/// What is wrong with a piece of text whose line the caller knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    /// It may well be valid in some LLVM.
    Unsupported(String),
    /// It is valid, but executing it is undefined behaviour.
    Undefined(String),
    /// It is valid in none.
    Invalid(String),
}

pub(crate) type Parsed<T> = Result<T, Problem>;

impl From<Expected> for Problem {
    fn from(expected: Expected) -> Self {
        Self::Unsupported(format!("syntax ({expected})"))
    }
}

impl Problem {
    pub fn at(self, line: usize) -> KernelError {
        match self {
            Self::Unsupported(construct) | Self::Undefined(construct) => {
                KernelError::Unsupported { line, construct }
            }
            Self::Invalid(reason) => KernelError::Invalid { line, reason },
        }
    }
}

#[cold]
pub(crate) fn unsupported<T>(construct: impl Into<String>) -> Parsed<T> {
    Err(Problem::Unsupported(construct.into()))
}

#[cold]
pub(crate) fn invalid<T>(reason: impl Into<String>) -> Parsed<T> {
    Err(Problem::Invalid(reason.into()))
}
