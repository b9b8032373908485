//! The memory encodings.

use wavesmith_gpu::Feature;

use super::{Fields, scalars, source, vectors};
use crate::instruction::Flag::{self, *};
use crate::instruction::{Flags, Instruction, Operand, register, slot};
use crate::math::bit_field;
use crate::table::{Control, Family, Kind, Memory, Shuffle, TexelAddress, Transfer, Type};

/// The scalar address field's code for "none".
const OFF: u32 = 0x7f;

const BUFFER_FLAGS: &[(Flag, u32)] =
    &[(Offen, 12), (Idxen, 13), (Glc, 14), (Scc, 15), (Lds, 16), (Slc, 17), (Tfe, 55)];
const TYPED_BUFFER_FLAGS: &[(Flag, u32)] =
    &[(Offen, 12), (Idxen, 13), (Glc, 14), (Scc, 53), (Slc, 54), (Tfe, 55)];
const IMAGE_FLAGS: &[(Flag, u32)] = &[
    (Scc, 7),
    (Unorm, 12),
    (Glc, 13),
    (Da, 14),
    (A16, 15),
    (Tfe, 16),
    (Lwe, 17),
    (Slc, 25),
    (D16, 63),
];

impl Fields {
    /// The flags that are set, given the bit that holds each.
    fn flags(&self, bits: &[(Flag, u32)]) -> Flags {
        bits.iter().filter(|&&(_, at)| self.bit(at)).map(|it| it.0).collect()
    }

    /// The same for a vector memory instruction, in which a bit's meaning depends on the chip.
    fn vector_flags(&self, bits: &[(Flag, u32)]) -> Flags {
        let has_scopes = self.chip.has(Feature::Gfx940Insts);
        let meaning = |flag| match flag {
            Glc if has_scopes => Some(Sc0),
            Slc if has_scopes => Some(Nt),
            Scc if has_scopes => Some(Sc1),
            Scc => self.chip.has(Feature::Gfx90aInsts).then_some(flag),
            Tfe => self.chip.has(Feature::TextureFailEnable).then_some(flag),
            _ => Some(flag),
        };
        self.flags(bits).iter().filter_map(meaning).collect()
    }

    fn address(&self, dwords: u16) -> Option<Operand> {
        match dwords {
            0 => Some(Operand::None),
            _ => vectors(register::V0, self.get(32, 8), dwords),
        }
    }

    /// The data registers in the field at `at`, which are AGPRs if the `acc` bit exists and is set.
    fn data(&self, at: u32, dwords: u16, acc: u32) -> Option<Operand> {
        let agprs = self.chip.has(Feature::Gfx90aInsts) && self.bit(acc);
        vectors(if agprs { register::A0 } else { register::V0 }, self.get(at, 8), dwords)
    }

    /// Fills in the data and result of a flat or buffer instruction.
    fn transfer(&self, memory: Memory, result_at: u32, it: &mut Instruction) -> Option<()> {
        let (data_dwords, returns) = match memory.transfer {
            Transfer::Load { .. } => (0, !it.flags.has(Lds)),
            Transfer::Store { .. } => (memory.dwords(), false),
            Transfer::Atomic(op) => {
                (memory.dwords() * op.operands(), it.flags.has(Glc) || it.flags.has(Sc0))
            }
        };
        if data_dwords > 0 {
            it.sources[slot::DATA] = self.data(40, data_dwords, 55)?;
        }
        if returns {
            let status = u16::from(it.flags.has(Tfe));
            it.result = self.data(result_at, memory.dwords() + status, 55)?;
        }
        Some(())
    }
}

pub fn scalar(fields: &Fields) -> Option<Instruction> {
    let mut it = fields.start(Family::Smem, fields.get(18, 8))?;
    if it.control() == Some(Control::Clock) {
        it.result = scalars(fields.get(6, 7), 2)?;
    }
    let Some(memory) = it.memory() else { return Some(it) };
    it.flags = fields.flags(&[(Glc, 16)]);
    it.result = scalars(fields.get(6, 7), memory.dwords())?;
    it.sources[slot::BASE] =
        scalars(2 * fields.get(0, 6), if memory.has_resource { 4 } else { 2 })?;
    let (has_immediate, has_register) = (fields.bit(17), fields.bit(14));
    if has_immediate {
        it.immediate = bit_field(fields.bits as i64, 32, 21) as i32;
        it.flags = it.flags.iter().chain(has_register.then_some(Soe)).collect();
    }
    if has_register || !has_immediate {
        it.sources[slot::SCALAR_OFFSET] =
            scalars(fields.get(if has_register { 57 } else { 32 }, 7), 1)?;
    }
    Some(it)
}

pub fn lds(fields: &Fields) -> Option<Instruction> {
    let mut it = fields.start(Family::Ds, fields.get(17, 8))?;
    it.immediate = fields.get(0, 16) as i32;
    it.flags = fields.flags(&[(Gds, 16)]);
    it.sources[slot::ADDRESS] = fields.address(1)?;
    let (dwords, data, results) = match it.opcode.kind {
        Kind::Shuffle(shuffle) => (1, u16::from(shuffle != Shuffle::Swizzle), 1),
        Kind::Memory(memory) => {
            let elements = if memory.pair_stride.is_some() { 2 } else { 1 };
            match memory.transfer {
                Transfer::Load { .. } => (memory.dwords(), 0, elements),
                Transfer::Store { .. } => (memory.dwords(), elements, 0),
                Transfer::Atomic(op) => (memory.dwords(), op.operands(), memory.returns.into()),
            }
        }
        _ => return Some(it),
    };
    for (slot, at) in [(slot::DATA, 40), (slot::SECOND_DATA, 48)].into_iter().take(data.into()) {
        it.sources[slot] = fields.data(at, dwords, 25)?;
    }
    if results > 0 {
        it.result = fields.data(56, dwords * results, 25)?;
    }
    Some(it)
}

pub fn flat(fields: &Fields) -> Option<Instruction> {
    let family = *[Family::Flat, Family::Scratch, Family::Global].get(fields.get(14, 2) as usize)?;
    let mut it = fields.start(family, fields.get(18, 7))?;
    let Some(memory) = it.memory() else { return Some(it) };
    // Where loads to LDS have opcodes of their own, their bit gives a scratch access a vector address.
    let has_lds_bit = !fields.chip.has(Feature::Gfx940Insts);
    let writes_lds = memory.writes_lds || has_lds_bit && fields.bit(13);
    let flags = fields.vector_flags(&[(Glc, 16), (Slc, 17), (Scc, 25)]);
    it.flags = flags.iter().chain(writes_lds.then_some(Lds)).collect();
    it.immediate = match family {
        Family::Flat => fields.get(0, 12) as i32,
        _ => bit_field(fields.bits as i64, 0, 13) as i32,
    };
    let address_dwords = if family == Family::Scratch { 1 } else { 2 };
    let has_base = family != Family::Flat && fields.get(48, 7) != OFF;
    if has_base {
        it.sources[slot::BASE] = scalars(fields.get(48, 7), address_dwords)?;
    }
    it.sources[slot::ADDRESS] = fields.address(match family {
        Family::Scratch if !has_lds_bit => fields.bit(13).into(),
        _ => address_dwords - u16::from(has_base),
    })?;
    fields.transfer(memory, 56, &mut it)?;
    Some(it)
}

pub fn buffer(fields: &Fields) -> Option<Instruction> {
    buffer_operands(fields, fields.start(Family::Buffer, fields.get(18, 7))?, BUFFER_FLAGS)
}

pub fn typed_buffer(fields: &Fields) -> Option<Instruction> {
    let it = fields.start(Family::TypedBuffer, fields.get(15, 4))?;
    let format = Some(fields.get(19, 7) as u8);
    buffer_operands(fields, Instruction { format, ..it }, TYPED_BUFFER_FLAGS)
}

fn buffer_operands(
    fields: &Fields,
    mut it: Instruction,
    flags: &[(Flag, u32)],
) -> Option<Instruction> {
    if let Kind::ScopedCache(_) = it.opcode.kind {
        it.flags = fields.vector_flags(&[(Glc, 14), (Scc, 15)]);
    }
    let Some(memory) = it.memory() else { return Some(it) };
    it.flags = fields.vector_flags(flags);
    it.immediate = fields.get(0, 12) as i32;
    it.sources[slot::ADDRESS] = fields.address(fields.get(12, 2).count_ones() as u16)?;
    it.sources[slot::BASE] = scalars(4 * fields.get(48, 5), 4)?;
    it.sources[slot::SCALAR_OFFSET] = source(fields.get(56, 8), Type::Int32, 1)?;
    fields.transfer(memory, 40, &mut it)?;
    Some(it)
}

/// The address operand is the shortest possible. Only the descriptor tells how many registers follow.
pub fn image(fields: &Fields) -> Option<Instruction> {
    let mut it = fields.start(Family::Image, fields.get(18, 7))?;
    let Some(memory) = it.memory() else { return Some(it) };
    it.flags = fields.vector_flags(IMAGE_FLAGS);
    if memory.texel == Some(TexelAddress::Size) && it.flags.has(D16) {
        return None;
    }
    it.immediate = fields.get(8, 4) as i32;
    let sampling = memory.texel.and_then(TexelAddress::sampling);
    let leading = sampling.map_or(0, |it| it.leading_dwords(1) as u16);
    it.sources[slot::ADDRESS] = fields.address(leading + 1)?;
    it.sources[slot::BASE] = scalars(4 * fields.get(48, 5), 8)?;
    if sampling.is_some() {
        it.sources[slot::SAMPLER] = scalars(4 * fields.get(53, 5), 4)?;
    }
    let gathers = sampling.is_some_and(|it| it.gathers);
    let channels = if gathers { 4 } else { it.immediate.count_ones().max(1) as u16 };
    let dwords = if it.flags.has(D16) { channels.div_ceil(2) } else { channels };
    let data = fields.data(40, dwords + u16::from(it.flags.has(Tfe)), 16)?;
    match memory.transfer {
        Transfer::Load { .. } => it.result = data,
        Transfer::Store { .. } => it.sources[slot::DATA] = data,
        Transfer::Atomic(op) => {
            it.sources[slot::DATA] = data;
            if it.flags.has(Glc) {
                it.result = fields.data(40, dwords.div_ceil(op.operands()), 16)?;
            }
        }
    }
    Some(it)
}
