//! A decoded instruction: the one form that the printer, the emulator and the rules all read.

use std::ops::Range;

use wavesmith_device::AccessOp;
use wavesmith_gpu::{CacheSet, Sharers};

use crate::table::{Control, CrossLane, Family, Form, Kind, Memory, Opcode, Select, Transfer};

/// Registers share one numbering: scalars by their operand codes, then VGPRs, then AGPRs.
pub mod register {
    /// The scalars from here on have names and special roles.
    pub const FLAT_SCRATCH: u16 = 102;
    pub const VCC: u16 = 106;
    pub const TTMP0: u16 = 108;
    pub const M0: u16 = 124;
    pub const EXEC: u16 = 126;
    pub const SCALARS: u16 = 128;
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

/// What a partial write does to the rest of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::Display)]
#[strum(serialize_all = "UPPERCASE", prefix = "UNUSED_")]
#[repr(u32)]
pub enum Unused {
    Pad,
    Sext,
    Preserve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sdwa {
    pub sources: [Select; 2],
    pub result: Select,
    pub unused: Unused,
}

/// The lane that DPP makes each lane read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permutation {
    Quad(u8),
    RowShiftLeft(u8),
    RowShiftRight(u8),
    RowRotateRight(u8),
    WaveShiftLeft,
    WaveRotateLeft,
    WaveShiftRight,
    WaveRotateRight,
    RowMirror,
    RowHalfMirror,
    Broadcast15,
    Broadcast31,
    RowBroadcast(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    pub permutation: Permutation,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// Whether a lane without a valid source reads zero, where it would otherwise not be written.
    pub bound_ctrl: bool,
}

/// How a vector ALU instruction is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Short,
    Long,
    Sdwa(Sdwa),
    Dpp(Dpp),
}

/// One bit for each source, and in `op_sel` a fourth for the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerSource(pub u8);

impl PerSource {
    #[inline]
    pub fn has(self, source: usize) -> bool {
        self.0 >> source & 1 != 0
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }
}

/// The modifiers of a vector ALU instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AluModifiers {
    pub encoding: Encoding,
    pub neg: PerSource,
    pub neg_hi: PerSource,
    pub abs: PerSource,
    pub sext: PerSource,
    pub op_sel: PerSource,
    pub op_sel_hi: PerSource,
    pub clamp: bool,
    pub omod: u8,
}

/// A one-bit modifier of a memory instruction. They are printed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Flag {
    Idxen,
    Offen,
    Unorm,
    Glc,
    Slc,
    Scc,
    Sc0,
    Nt,
    Sc1,
    A16,
    Lds,
    Tfe,
    Lwe,
    Da,
    D16,
    Gds,
    /// A scalar load adds both a register and an immediate. It has no spelling of its own.
    Soe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

impl Flags {
    #[inline]
    pub fn has(self, flag: Flag) -> bool {
        self.0 >> flag as u32 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Flag> {
        <Flag as strum::VariantArray>::VARIANTS.iter().copied().filter(move |&it| self.has(it))
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | 1 << flag as u32))
    }
}

/// Which of [`Instruction::sources`] holds what, in a memory instruction.
pub mod slot {
    /// The per-lane address, offset or coordinates.
    pub const ADDRESS: usize = 0;
    pub const DATA: usize = 1;
    /// The scalar base address or resource descriptor.
    pub const BASE: usize = 2;
    /// LDS instructions have no base, and may have a second datum.
    pub const SECOND_DATA: usize = 2;
    pub const SCALAR_OFFSET: usize = 3;
    /// Image instructions have no offset, and may have a sampler.
    pub const SAMPLER: usize = 3;
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: &'static Opcode,
    /// Its length in bytes.
    pub size: u8,
    pub result: Operand,
    /// Where a vector carry or comparison goes.
    pub mask_result: Operand,
    /// Everything that it reads but EXEC, M0 and MODE, whether the encoding names it or not.
    pub sources: [Operand; 4],
    /// A 16-bit immediate, a memory offset or an image's channel mask.
    pub immediate: i32,
    /// The data format and the number format of a typed buffer instruction.
    pub format: Option<u8>,
    pub alu: AluModifiers,
    pub flags: Flags,
}

impl Instruction {
    pub fn reads(&self) -> impl Iterator<Item = Span> {
        self.sources.into_iter().filter_map(Operand::span)
    }

    pub fn writes(&self) -> impl Iterator<Item = Span> {
        let implicit = match self.opcode.kind {
            Kind::Vector(alu) if alu.writes_exec() => Some(Span::EXEC),
            Kind::CrossLane(CrossLane::Swap | CrossLane::SwapRows(_)) => self.sources[0].span(),
            _ => None,
        };
        [self.result.span(), self.mask_result.span(), implicit].into_iter().flatten()
    }

    /// All that it reads or writes.
    pub fn registers(&self) -> impl Iterator<Item = Span> {
        self.reads().chain(self.writes())
    }

    pub fn is_vector_alu(&self) -> bool {
        use Family::{Vop1, Vop2, Vop3, Vop3p, Vopc};
        matches!(self.opcode.family, Vop1 | Vop2 | Vopc | Vop3 | Vop3p)
    }

    /// Whether it goes through the texture unit, and so counts in `vmcnt`.
    pub fn is_vector_memory(&self) -> bool {
        use Family::{Buffer, Flat, Global, Image, Scratch, TypedBuffer};
        matches!(self.opcode.family, Flat | Global | Scratch | Buffer | TypedBuffer | Image)
    }

    pub fn control(&self) -> Option<Control> {
        if let Kind::Control(control) = self.opcode.kind { Some(control) } else { None }
    }

    pub fn cross_lane(&self) -> Option<CrossLane> {
        if let Kind::CrossLane(kind) = self.opcode.kind { Some(kind) } else { None }
    }

    pub fn memory(&self) -> Option<Memory> {
        if let Kind::Memory(memory) = self.opcode.kind { Some(memory) } else { None }
    }

    /// The caches that its modifiers take it past, or that it acts on if it is a cache operation.
    pub fn caches(&self) -> CacheSet {
        let has = |flag| self.flags.has(flag);
        // An atomic is performed beyond every cache of its GPU, so its first bit has another use.
        let is_atomic =
            self.memory().is_some_and(|it| !matches!(it.op(), AccessOp::Load | AccessOp::Store));
        match (is_atomic, has(Flag::Glc) || has(Flag::Sc0), has(Flag::Sc1)) {
            (true, _, true) | (false, true, true) => CacheSet::up_to(Sharers::Agent),
            (true, _, false) | (false, false, true) => CacheSet::up_to(Sharers::Die),
            (false, true, false) => CacheSet::only(Sharers::ComputeUnit),
            (false, false, false) => CacheSet::NONE,
        }
    }

    /// Whether it leaves a part of its result's register as it was.
    pub fn keeps_part(&self) -> bool {
        match (self.opcode.kind, self.alu.encoding) {
            (_, Encoding::Sdwa(sdwa)) => sdwa.unused == Unused::Preserve,
            (Kind::Vector(alu), _) => {
                matches!(alu.form, Form::Halves | Form::Mix { .. })
                    && alu.signature.result.bits() == 16
            }
            (Kind::Memory(memory), _) => {
                matches!(memory.transfer, Transfer::Load { into, .. } if into != Select::Dword)
            }
            _ => false,
        }
    }

    pub fn dpp(&self) -> Option<Dpp> {
        if let Encoding::Dpp(dpp) = self.alu.encoding { Some(dpp) } else { None }
    }
}

/// The immediate of `s_waitcnt`: how many operations each counter may leave outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitCounts {
    pub vector_memory: usize,
    pub export: usize,
    pub lds_and_scalar: usize,
}

impl WaitCounts {
    /// The largest counts, which wait for nothing.
    pub const NONE: Self = Self::of(0xffff);

    pub const fn of(immediate: i32) -> Self {
        let bits = immediate as usize;
        Self {
            vector_memory: bits & 15 | (bits >> 14 & 3) << 4,
            export: bits >> 4 & 7,
            lds_and_scalar: bits >> 8 & 15,
        }
    }
}

/// The immediate of `s_getreg` and `s_setreg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareField {
    pub register: u32,
    pub at: u32,
    pub width: u32,
}

impl HardwareField {
    pub const MODE: u32 = 1;
    pub const HARDWARE_ID: u32 = 4;
    pub const MEMORY_BASES: u32 = 15;

    pub fn of(immediate: i32) -> Self {
        let bits = immediate as u32;
        Self { register: bits & 63, at: bits >> 6 & 31, width: (bits >> 11 & 31) + 1 }
    }
}
