//! Turns bytes into [`Instruction`]s. The leading bits name a family, whose module reads the
//! fields that the opcode's meaning calls for. Bits that an opcode does not use are ignored.
//!
//! The ALU formats change little between generations, so one module reads each for all of them.
//! The memory formats have a layout for each generation.

mod extension;
mod fields;
mod image;
mod layout;
mod memory;
mod operands;
mod scalar;
mod vector;

use wavesmith_gpu::Generation::{Gfx9, Gfx10, Gfx11, Gfx12};
use wavesmith_gpu::{Chip, WaveSize};

use crate::instruction::Instruction;
use crate::table::Family;
use fields::Fields;
pub use fields::{INLINE_FLOATS, inline_format};

/// The instruction at the start of `bytes`, or `None` if they encode none on this chip. The size of
/// the wave decides how many registers a lane mask takes.
pub fn decode(chip: Chip, wave: WaveSize, bytes: &[u8]) -> Option<Instruction> {
    let mut fields = Fields::new(chip, wave, bytes);
    let instruction = match (chip.generation(), fields.get(26, 6)) {
        (_, 0..0x20) => vector::short(&mut fields),
        (_, 0x20..=0x2f) => scalar::decode(&mut fields),
        (Gfx9, 0x35) | (Gfx10, 0x32) => fields.start(Family::Interpolate, fields.get(16, 2)),
        (Gfx9, 0x34) | (Gfx10 | Gfx11 | Gfx12, 0x35) => vector::long(fields.of_dwords(2)),
        (Gfx10 | Gfx11 | Gfx12, 0x33) if fields.get(24, 2) == 0 => {
            vector::long(fields.of_dwords(2))
        }
        (Gfx11 | Gfx12, 0x32) => vector::dual(fields.of_dwords(2)),
        (Gfx9, 0x30) | (Gfx10 | Gfx11 | Gfx12, 0x3d) => memory::scalar(fields.of_dwords(2)),
        (_, 0x36) => memory::lds(fields.of_dwords(2)),
        (Gfx12, 0x3b) => memory::flat(fields.of_dwords(3)),
        (Gfx12, 0x31) => {
            let is_typed = fields.get(18, 4) == 8;
            memory::buffer(fields.of_dwords(3), is_typed)
        }
        (Gfx12, 0x34) => image::decode(fields.of_dwords(3), &layout::GFX12_IMAGE),
        (Gfx12, 0x39) => image::decode(fields.of_dwords(3), &layout::GFX12_SAMPLE),
        (Gfx12, _) => None,
        (_, 0x37) => memory::flat(fields.of_dwords(2)),
        (_, 0x38) => memory::buffer(fields.of_dwords(2), false),
        (_, 0x3a) => memory::buffer(fields.of_dwords(2), true),
        (Gfx9, 0x3c) => image::decode(fields.of_dwords(2), &layout::GFX9_IMAGE),
        (Gfx10, 0x3c) => image::decode(fields.of_dwords(2), &layout::GFX10_IMAGE),
        (Gfx11, 0x3c) => image::decode(fields.of_dwords(2), &layout::GFX11_IMAGE),
        _ => None,
    }?;
    let (size, has_literal) = (fields.size(), fields.has_literal);
    (usize::from(size) <= bytes.len()).then_some(Instruction { size, has_literal, ..instruction })
}
