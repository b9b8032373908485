//! The bits of an instruction, and what the codes in its operand fields stand for.

use wavesmith_gpu::{Chip, Generation, WaveSize};

use crate::instruction::{Instruction, Operand, Span, Special, register};
use crate::math::{Format, low_bits};
use crate::table::{self, Family, Type};

/// The operand code that stands for the dword after the instruction.
pub const LITERAL: u32 = 255;
/// The source code of v0.
pub const VGPR: u32 = 256;
/// The inline float constants, from operand code 240. The last is 1/2π.
pub const INLINE_FLOATS: [f64; 9] =
    [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];
/// The longest instruction has five dwords, and a field is read as part of eight bytes.
const READ_BYTES: usize = 28;

/// The next bytes, and how many of them the instruction has turned out to take.
pub struct Fields {
    pub chip: Chip,
    pub generation: Generation,
    wave: WaveSize,
    bytes: [u8; READ_BYTES],
    /// The dwords of its format, and those that follow them.
    dwords: u32,
    pub extra_dwords: u32,
    pub has_literal: bool,
}

impl Fields {
    pub fn new(chip: Chip, wave: WaveSize, code: &[u8]) -> Self {
        let (mut bytes, available) = ([0; _], code.len().min(READ_BYTES));
        bytes[..available].copy_from_slice(&code[..available]);
        let generation = chip.generation();
        Self { chip, generation, wave, bytes, dwords: 1, extra_dwords: 0, has_literal: false }
    }

    pub fn of_dwords(&mut self, dwords: u32) -> &mut Self {
        self.dwords = dwords;
        self
    }

    pub fn size(&self) -> u8 {
        4 * (self.dwords + self.extra_dwords) as u8
    }

    pub fn get(&self, at: u32, width: u32) -> u32 {
        let bytes = self.bytes[at as usize / 8..].first_chunk().copied().unwrap_or_default();
        (u64::from_le_bytes(bytes) >> (at % 8) & low_bits(width)) as u32
    }

    pub fn bit(&self, at: u32) -> bool {
        self.get(at, 1) != 0
    }

    /// An instruction with no operands yet, unless the chip lacks the opcode.
    pub fn start(&self, family: Family, number: u32) -> Option<Instruction> {
        table::lookup(self.chip, family, number).map(Instruction::new)
    }

    /// Takes the dword after the format's own, and gives the number of its first bit.
    pub fn extension(&mut self) -> u32 {
        self.extra_dwords = 1;
        32 * self.dwords
    }

    pub fn literal(&mut self, kind: Type) -> Operand {
        let at = self.extension();
        let literal = self.get(at, 32);
        self.has_literal = true;
        Operand::Constant(match kind {
            Type::Signed64 => literal as i32 as u64,
            _ if kind.format() == Some(Format::Double) => u64::from(literal) << 32,
            _ => literal.into(),
        })
    }

    /// A source of an instruction that may be followed by a literal.
    pub fn source_or_literal(&mut self, code: u32, kind: Type) -> Option<Operand> {
        if code == LITERAL {
            Some(self.literal(kind))
        } else {
            self.source(code, kind, kind.dwords())
        }
    }

    /// The operand that a source field names: `dwords` registers, or a constant of type `kind`.
    pub fn source(&self, code: u32, kind: Type, dwords: u16) -> Option<Operand> {
        let integer = |it: i64| Operand::Constant(it as u64 & low_bits(32 * u32::from(dwords)));
        let float = |index: u32| inline_format(kind).round(INLINE_FLOATS[index as usize]);
        match code {
            0..128 => self.scalars(code, dwords),
            128..=192 => Some(integer(i64::from(code) - 128)),
            193..=208 => Some(integer(192 - i64::from(code))),
            240..=248 => Some(Operand::Constant(float(code - 240))),
            VGPR.. => vectors(register::V0, code - VGPR, dwords),
            _ => Special::from_repr(code as u16).map(Operand::Special),
        }
    }

    pub fn scalars(&self, code: u32, count: u16) -> Option<Operand> {
        use register::{EXEC, FLAT_SCRATCH, GFX9_SGPRS, M0, SGPRS, TTMP0};
        let (code, is_gfx9) = (code as u16, self.generation == Generation::Gfx9);
        // GFX11 swapped the codes of M0 and null.
        let m0 = if self.generation >= Generation::Gfx11 { M0 + 1 } else { M0 };
        let (first, end) = match code {
            GFX9_SGPRS..SGPRS if is_gfx9 => {
                let first = code - GFX9_SGPRS + FLAT_SCRATCH;
                (first, (first | 1) + 1)
            }
            0..SGPRS => (code, if is_gfx9 { GFX9_SGPRS } else { SGPRS }),
            TTMP0..M0 => (code, M0),
            M0..EXEC if code == m0 => (M0, M0 + 1),
            M0..EXEC => return (!is_gfx9).then_some(Operand::Null),
            FLAT_SCRATCH.. => return None,
            _ => (code, (code | 1) + 1),
        };
        let aligned = first.is_multiple_of(count.next_power_of_two().min(4));
        (aligned && first + count <= end).then_some(Operand::Registers(Span { first, count }))
    }

    /// The registers that hold one bit for each lane.
    pub fn lane_mask(&self, code: u32) -> Option<Operand> {
        self.scalars(code, (self.wave.lanes() / 32) as u16)
    }
}

/// The format in which an operand of type `kind` receives an inline float.
pub fn inline_format(kind: Type) -> Format {
    match kind {
        Type::Float(format) | Type::Raw(format) => format,
        Type::HalfPair => Format::Half,
        Type::Signed64 | Type::Unsigned64 => Format::Double,
        _ => Format::Single,
    }
}

/// `count` registers from `index` of the VGPRs or AGPRs, whichever start at `file`.
pub fn vectors(file: u16, index: u32, count: u16) -> Option<Operand> {
    let span = Span { first: file + index as u16, count };
    (index + u32::from(count) <= 256).then_some(Operand::Registers(span))
}
