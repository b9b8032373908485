//! What is known about where the compiler went wrong. This is `cause` in `finding.json`.

use serde::{Deserialize, Serialize};
use strum::Display;
use wavesmith_oracle::{
    Artifacts, ListingLine, Mark, Reason, Stage, Symptom, Values, WrongInstruction,
};

/// The lines that are kept before and after a wrong instruction.
const CONTEXT: (usize, usize) = (12, 4);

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
    /// What that gets wrong, whatever the types and operands: an operation such as `v_med3`, or a modifier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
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
    /// The whole of that diff, if it is longer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_change: Option<String>,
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

impl Cause {
    /// Whether nothing has been worked out.
    pub fn is_unknown(&self) -> bool {
        self.component.is_none() && self.instruction.is_none()
    }

    /// A cause that knows only the `wrong` instruction of `artifacts`, in the stage of `symptom`.
    pub(super) fn at(
        wrong: Option<WrongInstruction>,
        artifacts: &Artifacts,
        symptom: &Symptom,
    ) -> Self {
        let Some(WrongInstruction { site, text, values, reason }) = wrong else {
            return Self::default();
        };
        let listing = artifacts.marked_listing(symptom.stage, &[Mark::Site(site)]);
        let at = listing.iter().position(|it| it.marked).unwrap_or_default();
        let lines = listing.into_iter().take(at + 1 + CONTEXT.1).skip(at.saturating_sub(CONTEXT.0));
        Self {
            instruction: Some(text),
            reasons: Reasons { instruction: Some(reason), ..Reasons::default() },
            values,
            code: Some(Code { stage: symptom.stage, site: Some(site), lines: lines.collect() }),
            ..Self::default()
        }
    }

    /// The same, for an instruction of IR that later passes go on to change.
    pub(super) fn between_passes(self) -> Self {
        Self { code: self.code.map(|it| Code { site: None, ..it }), ..self }
    }

    pub(super) fn in_component(mut self, component: Component, reason: Reason) -> Self {
        (self.component, self.reasons.pass) = (Some(component), Some(reason));
        self
    }

    pub(super) fn in_pass(self, component: Component, pass: &str, reason: Reason) -> Self {
        Self { pass: Some(pass.into()), ..self.in_component(component, reason) }
    }
}
