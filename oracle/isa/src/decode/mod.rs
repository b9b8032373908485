//! Turns bytes into [`Instruction`]s. The leading bits name a family, whose module reads the
//! fields that the opcode's table entry calls for. Bits that an opcode does not use are ignored.

mod memory;
mod scalar;
mod vector;

use wavesmith_gpu::{Chip, EncodingFamily};

use crate::instruction::{Instruction, Operand, Span, Special, register};
use crate::math::{Format, low_bits};
use crate::table::{self, Family, Type};

/// The operand code that stands for the dword after the instruction.
const LITERAL: u32 = 255;
/// The inline float constants, from operand code 240. The last is 1/2π.
pub const INLINE_FLOATS: [f64; 9] =
    [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];

/// The instruction at the start of `bytes`, or `None` if they encode none on this chip.
pub fn decode(chip: Chip, bytes: &[u8]) -> Option<Instruction> {
    // This stops compiling when a family is added, since that needs a decoder of its own.
    let EncodingFamily::Gfx9 = chip.encoding();
    let mut padded = [0; 8];
    let available = bytes.len().min(8);
    padded[..available].copy_from_slice(&bytes[..available]);
    let mut fields = Fields { chip, bits: u64::from_le_bytes(padded), size: 4 };
    let instruction = match fields.get(26, 6) {
        0..0x20 => vector::short(&mut fields),
        0x20..0x30 => scalar::decode(&mut fields),
        0x35 => fields.start(Family::Interpolate, fields.get(16, 2)),
        prefix => {
            fields.size = 8;
            match prefix {
                0x30 => memory::scalar(&fields),
                0x34 => vector::long(&mut fields),
                0x36 => memory::lds(&fields),
                0x37 => memory::flat(&fields),
                0x38 => memory::buffer(&fields),
                0x3a => memory::typed_buffer(&fields),
                0x3c => memory::image(&fields),
                _ => None,
            }
        }
    }?;
    (usize::from(fields.size) <= available)
        .then_some(Instruction { size: fields.size, ..instruction })
}

/// The next eight bytes, and how many of them the instruction has turned out to take.
struct Fields {
    chip: Chip,
    bits: u64,
    size: u8,
}

impl Fields {
    fn get(&self, at: u32, width: u32) -> u32 {
        (self.bits >> at & low_bits(width)) as u32
    }

    fn bit(&self, at: u32) -> bool {
        self.get(at, 1) != 0
    }

    /// An instruction with no operands yet, unless the chip lacks the opcode.
    fn start(&self, family: Family, number: u32) -> Option<Instruction> {
        let opcode = table::lookup(self.chip, family, number)?;
        let (result, mask_result, sources, immediate, format, alu, flags) = Default::default();
        Some(Instruction {
            opcode,
            size: 0,
            result,
            mask_result,
            sources,
            immediate,
            format,
            alu,
            flags,
        })
    }

    /// Takes the second dword.
    fn extension(&mut self) -> u32 {
        self.size = 8;
        self.get(32, 32)
    }

    fn literal(&mut self, kind: Type) -> Operand {
        let literal = self.extension();
        Operand::Constant(match kind {
            Type::Signed64 => literal as i32 as u64,
            _ if kind.format() == Some(Format::Double) => u64::from(literal) << 32,
            _ => literal.into(),
        })
    }

    /// A source of an instruction that may be followed by a literal.
    fn source_or_literal(&mut self, code: u32, kind: Type) -> Option<Operand> {
        if code == LITERAL { Some(self.literal(kind)) } else { source(code, kind, kind.dwords()) }
    }
}

/// The operand that a source field names: `dwords` registers, or a constant of type `kind`.
fn source(code: u32, kind: Type, dwords: u16) -> Option<Operand> {
    let integer = |value: i64| Operand::Constant(value as u64 & low_bits(32 * u32::from(dwords)));
    match code {
        0..128 => scalars(code, dwords),
        128..=192 => Some(integer(i64::from(code) - 128)),
        193..=208 => Some(integer(192 - i64::from(code))),
        240..=248 => {
            Some(Operand::Constant(inline_format(kind).round(INLINE_FLOATS[code as usize - 240])))
        }
        256.. => vectors(register::V0, code - 256, dwords),
        _ => Special::from_repr(code as u16).map(Operand::Special),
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

fn scalars(code: u32, count: u16) -> Option<Operand> {
    let span = Span { first: code as u16, count };
    let end = match span.first {
        0..register::FLAT_SCRATCH => register::FLAT_SCRATCH,
        register::TTMP0..register::M0 => register::M0,
        register::M0..register::EXEC => register::M0 + 1,
        register::SCALARS.. => return None,
        named => (named | 1) + 1,
    };
    let aligned = span.first.is_multiple_of(count.min(4));
    (aligned && span.end() <= end).then_some(Operand::Registers(span))
}

/// `count` registers from `index` of the VGPRs or AGPRs, whichever start at `file`.
fn vectors(file: u16, index: u32, count: u16) -> Option<Operand> {
    let span = Span { first: file + index as u16, count };
    (index + u32::from(count) <= 256).then_some(Operand::Registers(span))
}
