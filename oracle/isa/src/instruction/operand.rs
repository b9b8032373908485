//! Registers, constants and the other things that an operand can be.

use std::ops::Range;

/// Registers share one numbering on all chips: scalars, then VGPRs, then AGPRs.
pub mod register {
    /// How many SGPRs RDNA has. On GFX9, the codes of the last four name other registers.
    pub const SGPRS: u16 = 106;
    pub const GFX9_SGPRS: u16 = 102;
    pub const VCC: u16 = 106;
    pub const TTMP0: u16 = 108;
    pub const M0: u16 = 124;
    pub const EXEC: u16 = 126;
    pub const FLAT_SCRATCH: u16 = 128;
    pub const XNACK_MASK: u16 = 130;
    pub const V0: u16 = 256;
    pub const A0: u16 = 512;
    pub const END: u16 = 768;
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: u16,
    pub count: u16,
}

impl Span {
    pub const FLAT_SCRATCH: Self = Self { first: register::FLAT_SCRATCH, count: 2 };
    pub const VCC: Self = Self { first: register::VCC, count: 2 };
    pub const EXEC: Self = Self { first: register::EXEC, count: 2 };
    pub const EXEC_HI: Self = Self { first: register::EXEC + 1, count: 1 };
    pub const M0: Self = Self { first: register::M0, count: 1 };

    pub fn end(self) -> u16 {
        self.first + self.count
    }

    pub fn indices(self) -> Range<usize> {
        self.first.into()..self.end().into()
    }

    pub fn is_vector(self) -> bool {
        self.first >= register::V0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first < other.end() && other.first < self.end()
    }
}

/// A value that the hardware supplies. The numbers are the operand codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::Display)]
#[strum(serialize_all = "snake_case", prefix = "src_")]
#[repr(u16)]
pub enum Special {
    SharedBase = 235,
    SharedLimit = 236,
    PrivateBase = 237,
    PrivateLimit = 238,
    PopsExitingWaveId = 239,
    Vccz = 251,
    Execz = 252,
    Scc = 253,
    LdsDirect = 254,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operand {
    #[default]
    None,
    /// It reads as zero, and drops what is written to it.
    Null,
    Registers(Span),
    /// An inline constant, literal or immediate, widened as the operand's type demands.
    Constant(u64),
    Special(Special),
}

impl Operand {
    #[inline]
    pub fn span(self) -> Option<Span> {
        if let Self::Registers(span) = self { Some(span) } else { None }
    }

    /// The registers that it names, which may be none.
    #[inline]
    pub fn registers(self) -> Range<u16> {
        self.span().map_or(0..0, |span| span.first..span.end())
    }

    pub fn is_scalar_register(self) -> bool {
        self.span().is_some_and(|span| !span.is_vector())
    }
}
