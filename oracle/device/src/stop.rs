//! Why an execution ended early. What the program did wrong is kept apart from what the executor
//! could not do: the first can be a finding, the second is only ever inconclusive.

use crate::{Place, Site, WaveId};

/// The kinds of thing that a program must not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum FaultKind {
    /// An access outside every allocation.
    OutOfBounds,
    /// An access past the end of a stack whose size the runtime chooses.
    StackOverflow,
    /// An access that lacks the alignment that it needs or claims.
    Misaligned,
    /// A write to constant memory.
    ReadOnly,
    /// A trap.
    Trap,
    /// Bytes that are not an instruction of the chip, or a jump out of the code.
    IllegalInstruction,
    /// Any other undefined behaviour, such as a division by zero or a branch on poison.
    Undefined,
}

/// Something that the program did and must not do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Fault {
    /// Its kind.
    pub kind: FaultKind,
    /// A phrase for people, such as "a division by zero".
    pub detail: String,
    /// Where it went, if it is an access out of bounds.
    pub place: Option<Place>,
}

impl Fault {
    /// A fault of any kind.
    #[cold]
    pub fn new(kind: FaultKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), place: None }
    }

    /// Undefined behaviour of no other kind.
    #[cold]
    pub fn undefined(detail: impl Into<String>) -> Self {
        Self::new(FaultKind::Undefined, detail)
    }

    /// An access of `size` bytes that no allocation holds.
    #[cold]
    pub fn out_of_bounds(place: Place, size: usize) -> Self {
        let detail = format!("a {size}-byte access out of bounds, at {place}");
        Self { kind: FaultKind::OutOfBounds, detail, place: Some(place) }
    }
}

/// Why a wave cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The program is at fault.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The executor does not model the named construct. The name holds no operand or address, so
    /// that a campaign can count its occurrences.
    #[error("unsupported {0}")]
    Unsupported(String),
    /// A value that the language leaves open decided a branch or an address.
    #[error("an unspecified value decides a branch or an address")]
    Unspecified,
    /// The dispatch used up its steps.
    #[error("the step limit was reached")]
    OutOfFuel,
}

/// A [`Stop`] and where it happened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{stop} in {wave}")]
pub struct Halt {
    /// Why.
    pub stop: Stop,
    /// The wave that stopped.
    pub wave: WaveId,
    /// What it was executing.
    pub site: Site,
}
