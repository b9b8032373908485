//! The halves of registers. From GFX11 on, a compiler allocates them apart, so waits and hazards concern only the
//! half that an instruction names.

use super::{Instruction, Span, slot};
use crate::table::{Family, Kind, Select, Transfer};

/// Registers, or one half of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subregister {
    pub span: Span,
    pub half: Option<Select>,
}

impl From<Span> for Subregister {
    fn from(span: Span) -> Self {
        Self { span, half: None }
    }
}

impl Subregister {
    pub fn overlaps(self, other: Self) -> bool {
        self.span.overlaps(other.span) && self.half.zip(other.half).is_none_or(|(a, b)| a == b)
    }
}

impl Instruction {
    /// [`Self::reads`], with only the half of its data that a short store takes.
    pub fn subregisters_read(&self) -> impl Iterator<Item = Subregister> {
        let stored = self.memory().and_then(|it| match it.transfer {
            Transfer::Store { from: Select::Word1 } => Some(Select::Word1),
            Transfer::Store { .. } if matches!(it.bytes, 1 | 2) => Some(Select::Word0),
            _ => None,
        });
        let data = self.sources[slot::DATA].span();
        let is_only_data = move |span| {
            Some(span) == data && self.reads().filter(|it| it.overlaps(span)).count() == 1
        };
        self.reads()
            .map(move |span| Subregister { span, half: stored.filter(|_| is_only_data(span)) })
    }

    /// The result of a memory instruction, which is half a register for a `d16` load.
    pub fn subregister_loaded(&self) -> Option<Subregister> {
        let half = self.memory().and_then(|it| match it.transfer {
            Transfer::Load { into: half @ (Select::Word0 | Select::Word1), .. } => Some(half),
            _ => None,
        });
        Some(Subregister { span: self.result.span()?, half })
    }

    /// The VGPRs that a VALU instruction of GFX11 reads.
    pub fn vector_sources(&self) -> impl Iterator<Item = Subregister> {
        let sources =
            self.operations().flat_map(|it| (0..it.sources.len()).map(|at| it.source_part(at)));
        sources.flatten().filter(|it| it.span.is_vector())
    }

    fn source_part(&self, at: usize) -> Option<Subregister> {
        let types =
            if let Kind::Vector(alu) = self.opcode.kind { alu.signature.sources } else { &[] };
        let is_narrow = types.get(at).is_some_and(|it| it.bits() == 16);
        let is_half = is_narrow && self.opcode.family != Family::Vop3p;
        let half = is_half.then(|| Select::word(self.alu.op_sel.has(at)));
        Some(Subregister { span: self.sources[at].span()?, half })
    }

    /// Those that it writes.
    pub fn vector_results(&self) -> impl Iterator<Item = Subregister> {
        let half = self.placement().map(|it| it.0);
        self.writes().filter(|it| it.is_vector()).map(move |span| Subregister { span, half })
    }
}
