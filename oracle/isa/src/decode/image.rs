//! Image instructions.

use wavesmith_device::Dimension;

use super::fields::Fields;
use super::layout::Image;
use super::memory::asks_for_old_value;
use crate::instruction::Flag::{A16, D16, Tfe};
use crate::instruction::{ImageAddress, Instruction, Operand, register, slot};
use crate::table::{Family, Level, TexelAddress, Transfer};

pub fn decode(fields: &mut Fields, layout: &Image) -> Option<Instruction> {
    let mut it = fields.start(Family::Image, fields.opcode(layout.opcode))?;
    fields.extra_dwords = layout.address_dwords.map_or(0, |it| fields.field(it));
    let Some(memory) = it.memory() else { return Some(it) };
    fields.modifiers(layout.flags, &mut it);
    let texel = memory.texel.unwrap_or(TexelAddress::Coordinates);
    if texel == TexelAddress::Size && it.flags.has(D16) {
        return None;
    }
    it.immediate = fields.get(layout.dmask, 4) as i32;
    it.sources[slot::ADDRESS] = match layout.dimension {
        Some(at) => {
            let dimension = Dimension::from_repr(8 + fields.get(at, 3))?;
            let dwords = address_dwords(texel, dimension, it.flags.has(A16));
            let address = it.image.insert(address(fields, layout, dimension, dwords)?);
            Operand::Registers(address.spans().next()?)
        }
        // This is the shortest possible. Only the descriptor tells how many registers follow.
        None => {
            let leading = texel.sampling().map_or(0, |it| it.leading_dwords(1) as u16);
            fields.address(layout.addresses[0], leading + 1)?
        }
    };
    it.sources[slot::BASE] = fields.resource(layout.resource, 8)?;
    if texel.sampling().is_some() {
        it.sources[slot::SAMPLER] = fields.resource(layout.sampler, 4)?;
    }
    let channels =
        if texel.has_four_texels() { 4 } else { it.immediate.count_ones().max(1) as u16 };
    let dwords = if it.flags.has(D16) { channels.div_ceil(2) } else { channels };
    let data = fields.data(layout.data, dwords + u16::from(it.flags.has(Tfe)), 16)?;
    match memory.transfer {
        Transfer::Load { .. } => it.result = data,
        Transfer::Store { .. } => it.sources[slot::DATA] = data,
        Transfer::Atomic(op) => {
            it.sources[slot::DATA] = data;
            if asks_for_old_value(&it) {
                it.result = fields.data(layout.data, dwords.div_ceil(op.operands()), 16)?;
            }
        }
    }
    Some(it)
}

fn address_dwords(texel: TexelAddress, dimension: Dimension, is_a16: bool) -> usize {
    let coordinates = dimension.coordinates() + usize::from(dimension.is_multisampled());
    let (leading, body) = match texel {
        TexelAddress::Size => (0, 1),
        TexelAddress::WithLevel => (0, coordinates + 1),
        TexelAddress::Sampled(it) => (
            it.leading_dwords(2 * dimension.spatial().div_ceil(if it.is_g16 { 2 } else { 1 })),
            coordinates + usize::from(it.level == Level::Operand || it.has_clamp),
        ),
        _ => (0, coordinates),
    };
    leading + body.div_ceil(if is_a16 { 2 } else { 1 })
}

fn address(
    fields: &Fields,
    layout: &Image,
    dimension: Dimension,
    dwords: usize,
) -> Option<ImageAddress> {
    let encoded = match layout.address_dwords {
        Some(_) => 1 + 4 * fields.extra_dwords as usize,
        None => layout.addresses.len(),
    };
    let vgprs =
        std::array::from_fn(|at| layout.addresses.get(at).map_or(0, |&it| fields.get(it, 8) as u8));
    let address =
        ImageAddress { dimension, dwords: dwords as u8, named: dwords.min(encoded) as u8, vgprs };
    address.spans().all(|it| it.end() <= register::A0).then_some(address)
}
