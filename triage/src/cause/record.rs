//! What is known about where the compiler went wrong. This is `cause` in `finding.json`.

use serde::{Deserialize, Serialize};
use strum::Display;
use wavesmith_oracle::{ListingLine, Reason, Stage, Values};

/// Where the compiler went wrong. Each part is `None` if it is unknown, because a guess would send
/// the reader the wrong way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cause {
    /// The part of the toolchain at fault.
    pub component: Option<Component>,
    /// The pass at fault, by the name that `opt` and `llc` take.
    pub pass: Option<String>,
    /// The first wrong instruction, as a listing shows it.
    pub instruction: Option<String>,
    /// The compiler's functions that are suspected, the likeliest first.
    pub functions: Option<Vec<String>>,
    /// How sure each of those is.
    pub reasons: Reasons,
    /// What went into the wrong instruction, what came out, and what should have.
    pub values: Option<Values>,
    /// The code in which the wrong instruction stands.
    pub code: Option<Code>,
    /// The few lines that the pass changes, as a unified diff of IR or MIR.
    pub change: Option<String>,
}

/// A part of the toolchain.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "kebab-case")]
pub enum Component {
    /// Clang's translation of the source to IR.
    #[strum(to_string = "the front end")]
    FrontEnd,
    /// The headers and device libraries of SYCL or HIP.
    #[strum(to_string = "the library")]
    Library,
    /// The passes that `opt` runs.
    #[strum(to_string = "the optimiser")]
    Optimiser,
    /// The passes that `llc` runs.
    #[strum(to_string = "the back end")]
    BackEnd,
}

/// The reason for each part of a cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reasons {
    /// For the pass, or for the component if no pass is named.
    pub pass: Option<Reason>,
    /// For the instruction.
    pub instruction: Option<Reason>,
    /// For the functions.
    pub functions: Option<Reason>,
}

/// The code around a wrong instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    /// Whether it is IR or machine code. A fault of the back end can lie in the IR of one of its passes.
    pub stage: Stage,
    /// The instruction's site, if this is the compiler's final output of that stage. Otherwise it is
    /// the IR just after the pass or component at fault.
    pub site: Option<u32>,
    /// Consecutive lines, in which the wrong instruction is marked.
    pub lines: Vec<ListingLine>,
}
