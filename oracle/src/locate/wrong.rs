//! What is known about the first wrong instruction of a kernel.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::Display;

/// The instruction at which an execution first goes wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrongInstruction {
    /// Its number, as the stage's executor numbers them.
    pub site: u32,
    /// The instruction as a listing shows it, with no offset or indentation.
    pub text: String,
    /// What it computed. An instruction that breaks a rule may compute nothing wrong.
    pub values: Option<Values>,
    /// How it was singled out.
    pub reason: Reason,
}

/// What went into an instruction and came out of it, in one thread.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Values {
    /// The thread, such as `lane 0 of wave 0 of group 0`.
    pub thread: String,
    /// The registers or IR values that it read.
    pub inputs: Vec<Operand>,
    /// What it wrote.
    pub actual: Operand,
    /// What it should have written, in the form of [`Operand::value`].
    pub expected: Option<String>,
    /// The instruction of the right IR that computes the expected value.
    pub implements: Option<String>,
    /// What holds whenever it is wrong, in every thread and on every input that was tried.
    pub conditions: BTreeSet<Condition>,
}

/// A register or an IR value, with its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand {
    /// Its name, such as `v2` or `%add`.
    pub name: String,
    /// Its contents, such as `7.0 (0x40e00000)` or `undefined`.
    pub value: String,
}

/// Something special about the cases in which an instruction is wrong. It tells a corner case apart
/// from a bug that makes the same instruction wrong in general.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// It reads a NaN.
    #[strum(to_string = "an operand is NaN")]
    NanOperand,
    /// It reads an infinity.
    #[strum(to_string = "an operand is infinite")]
    InfiniteOperand,
    /// It reads a denormal.
    #[strum(to_string = "an operand is denormal")]
    DenormalOperand,
    /// It reads a register that nothing has written, or poison.
    #[strum(to_string = "an operand is undefined")]
    UndefinedOperand,
    /// It reads an SCC that was left by an instruction with another purpose.
    #[strum(to_string = "SCC comes from an unrelated instruction")]
    UnrelatedScc,
    /// The result is a float zero of the wrong sign.
    #[strum(to_string = "only the sign of a zero is wrong")]
    SignOfZero,
    /// The result differs in a float's sign bit alone, and is not always a zero.
    #[strum(to_string = "only the sign is wrong")]
    Sign,
    /// The result's low bits are right, and it has zeros where it should have copies of its sign.
    #[strum(to_string = "a sign extension is missing")]
    MissingSignExtension,
    /// Only the upper half of the result is wrong.
    #[strum(to_string = "only the high half is wrong")]
    HighHalf,
    /// The result is an integer that is one too large or too small.
    #[strum(to_string = "the result is off by one")]
    OffByOne,
}

/// How sure one part of a cause is, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// How sure it is.
    pub confidence: Confidence,
    /// What was seen, in one or two full sentences.
    pub because: String,
}

/// How sure one part of a cause is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Confidence {
    /// It follows from what was seen, but no experiment has confirmed it.
    Likely,
    /// An experiment has confirmed it.
    Confirmed,
}

impl Reason {
    /// The reason for something that an experiment has confirmed.
    pub fn confirmed(because: impl Into<String>) -> Self {
        Self { confidence: Confidence::Confirmed, because: because.into() }
    }

    /// The reason for something that has only been inferred.
    pub fn likely(because: impl Into<String>) -> Self {
        Self { confidence: Confidence::Likely, because: because.into() }
    }
}
