//! Scalar, LDS, flat and buffer accesses.

use wavesmith_gpu::Generation::{Gfx9, Gfx10, Gfx11, Gfx12};
use wavesmith_gpu::{CacheSet, Feature, Sharers};

use super::fields::{Fields, vectors};
use super::layout::{self, Field, FlagBits};
use crate::instruction::Flag::*;
use crate::instruction::{CachePolicy, Flags, Instruction, Operand, register, slot};
use crate::math::bit_field;
use crate::table::{Control, Family, Kind, Memory, Shuffle, Transfer, Type};

/// A code for "none" in the scalar address field. RDNA also takes `null`.
const OFF: u32 = 0x7f;

impl Fields {
    pub fn field(&self, (at, width): Field) -> u32 {
        self.get(at, width)
    }

    pub fn opcode(&self, [low, high]: [Field; 2]) -> u32 {
        self.field(low) | self.field(high) << low.1
    }

    fn signed(&self, field: Field) -> i32 {
        bit_field(self.field(field).into(), 0, field.1) as i32
    }

    /// Sets the flags of `it`, its cache policy, and the caches that follow from those.
    pub fn modifiers(&self, bits: FlagBits, it: &mut Instruction) {
        let is_scalar = it.opcode.family == Family::Smem;
        let has_scopes = self.chip.has(Feature::Gfx940Insts) && !is_scalar;
        let meaning = |flag| match flag {
            Glc if has_scopes => Some(Sc0),
            Slc if has_scopes => Some(Nt),
            Scc if has_scopes => Some(Sc1),
            Scc => self.chip.has(Feature::Gfx90aInsts).then_some(flag),
            Tfe => self.chip.has(Feature::TextureFailEnable).then_some(flag),
            _ => Some(flag),
        };
        it.flags = bits.iter().filter(|it| self.bit(it.1)).filter_map(|it| meaning(it.0)).collect();
        let (at, hint_bits) = if is_scalar { (21, 2) } else { (50, 3) };
        it.policy = (self.generation == Gfx12).then(|| CachePolicy {
            scope: self.get(at, 2) as u8,
            hint: self.get(at + 2, hint_bits) as u8,
        });
        let is_atomic = it.memory().is_some_and(|it| matches!(it.transfer, Transfer::Atomic(_)));
        it.caches = it.policy.map_or_else(|| self.caches(it.flags, is_atomic), CachePolicy::caches);
    }

    fn caches(&self, flags: Flags, is_atomic: bool) -> CacheSet {
        let when = |flag, caches| if flags.has(flag) { caches } else { CacheSet::NONE };
        let [unit, array] = [Sharers::ComputeUnit, Sharers::ShaderArray].map(CacheSet::only);
        // An atomic is performed beyond every cache of its GPU, so its first bit has another use.
        match (is_atomic, flags.has(Sc0), flags.has(Sc1)) {
            (true, _, true) | (false, true, true) => CacheSet::up_to(Sharers::Agent),
            (true, _, false) | (false, false, true) => CacheSet::up_to(Sharers::Die),
            (false, true, false) => unit,
            _ if self.generation == Gfx11 => when(Glc, unit | array),
            _ => when(Glc, unit) | when(Dlc, array),
        }
    }

    pub fn address(&self, at: u32, dwords: u16) -> Option<Operand> {
        match dwords {
            0 => Some(Operand::None),
            _ => vectors(register::V0, self.get(at, 8), dwords),
        }
    }

    /// The data registers in the field at `at`, which are AGPRs if the `acc` bit exists and is set.
    pub fn data(&self, at: u32, dwords: u16, acc: u32) -> Option<Operand> {
        let agprs = self.chip.has(Feature::Gfx90aInsts) && self.bit(acc);
        vectors(if agprs { register::A0 } else { register::V0 }, self.get(at, 8), dwords)
    }

    pub fn resource(&self, (field, step): (Field, u32), dwords: u16) -> Option<Operand> {
        self.scalars(step * self.field(field), dwords).filter(|&it| it != Operand::Null)
    }

    /// Fills in the data and result of a flat or buffer instruction.
    fn transfer(
        &self,
        memory: Memory,
        [data, result]: [u32; 2],
        it: &mut Instruction,
    ) -> Option<()> {
        let (data_dwords, returns) = match memory.transfer {
            Transfer::Load { .. } => (0, !it.flags.has(Lds)),
            Transfer::Store { .. } => (memory.dwords(), false),
            Transfer::Atomic(op) => (memory.dwords() * op.operands(), asks_for_old_value(it)),
        };
        if data_dwords > 0 {
            it.sources[slot::DATA] = self.data(data, data_dwords, 55)?;
        }
        if returns {
            it.result = self.data(result, memory.dwords() + u16::from(it.flags.has(Tfe)), 55)?;
        }
        Some(())
    }
}

pub fn asks_for_old_value(atomic: &Instruction) -> bool {
    atomic.flags.has(Glc)
        || atomic.flags.has(Sc0)
        || atomic.policy.is_some_and(|it| it.hint & 1 != 0)
}

pub fn scalar(fields: &Fields) -> Option<Instruction> {
    let layout = layout::scalar(fields.generation);
    let mut it = fields.start(Family::Smem, fields.field(layout.opcode))?;
    if it.control() == Some(Control::Clock) {
        it.result = fields.scalars(fields.get(6, 7), 2)?;
    }
    let Some(memory) = it.memory() else { return Some(it) };
    fields.modifiers(layout.flags, &mut it);
    it.result = fields.scalars(fields.get(6, 7), memory.dwords())?;
    it.sources[slot::BASE] =
        fields.resource(((0, 6), 2), if memory.has_resource { 4 } else { 2 })?;
    let (has_immediate, has_register) = match fields.generation {
        Gfx9 => (fields.bit(17), fields.bit(14)),
        _ => (true, true),
    };
    if has_immediate {
        it.immediate = fields.signed((32, layout.offset_bits));
    }
    if has_register || !has_immediate {
        it.sources[slot::SCALAR_OFFSET] =
            fields.scalars(fields.get(if has_register { 57 } else { 32 }, 7), 1)?;
    }
    if fields.generation == Gfx9 && has_immediate && has_register {
        it.flags = it.flags.iter().chain([Soe]).collect();
    }
    Some(it)
}

pub fn lds(fields: &Fields) -> Option<Instruction> {
    let gds = if fields.generation == Gfx9 { 16 } else { 17 };
    let mut it = fields.start(Family::Ds, fields.get(gds + 1, 8))?;
    it.immediate = fields.get(0, 16) as i32;
    it.flags = (fields.bit(gds) && fields.generation < Gfx12).then_some(Gds).into_iter().collect();
    it.sources[slot::ADDRESS] = fields.address(32, 1)?;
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
    let layout = layout::flat(fields.generation, fields.chip.has(Feature::Gfx940Insts));
    let families = [Family::Flat, Family::Scratch, Family::Global];
    let family = *families.get(fields.get(layout.segment, 2) as usize)?;
    let mut it = fields.start(family, fields.field(layout.opcode))?;
    fields.modifiers(layout.flags, &mut it);
    let Some(memory) = it.memory() else { return Some(it) };
    it.flags = it.flags.iter().chain(memory.writes_lds.then_some(Lds)).collect();
    it.immediate = match (family, fields.generation) {
        (Family::Flat, Gfx9 | Gfx10 | Gfx11) => fields.get(0, layout.offset.1 - 1) as i32,
        _ => fields.signed(layout.offset),
    };
    let (address_dwords, code) =
        (if family == Family::Scratch { 1 } else { 2 }, fields.get(layout.base, 7));
    if family != Family::Flat && code != OFF {
        let base = fields.scalars(code, address_dwords)?;
        it.sources[slot::BASE] = if base == Operand::Null { Operand::None } else { base };
    }
    let own_dwords = match (family, layout.has_address) {
        (Family::Scratch, Some(bit)) => fields.bit(bit).into(),
        // GFX10 tells an access with no address at all by which of its two codes for "none" it has.
        (Family::Scratch, None) if code == OFF && fields.generation == Gfx10 => 0,
        _ => address_dwords - u16::from(it.sources[slot::BASE] != Operand::None),
    };
    it.sources[slot::ADDRESS] = fields.address(layout.address, own_dwords)?;
    fields.transfer(memory, [layout.data, layout.result], &mut it)?;
    Some(it)
}

pub fn buffer(fields: &Fields, is_typed: bool) -> Option<Instruction> {
    let layout = layout::buffer(fields.generation, is_typed);
    let family = if is_typed { Family::TypedBuffer } else { Family::Buffer };
    let mut it = fields.start(family, fields.opcode(layout.opcode))?;
    if let Kind::ScopedCache(_) = it.opcode.kind {
        fields.modifiers(&[(Glc, 14), (Scc, 15)], &mut it);
    }
    let Some(memory) = it.memory() else { return Some(it) };
    fields.modifiers(layout.flags, &mut it);
    it.format = is_typed.then(|| fields.get(layout.format, 7) as u8);
    it.immediate = fields.field(layout.offset) as i32;
    let address_dwords = u16::from(it.flags.has(Offen)) + u16::from(it.flags.has(Idxen));
    it.sources[slot::ADDRESS] = fields.address(layout.address, address_dwords)?;
    it.sources[slot::BASE] = fields.resource(layout.resource, 4)?;
    it.sources[slot::SCALAR_OFFSET] =
        fields.source(fields.field(layout.scalar_offset), Type::Int32, 1)?;
    fields.transfer(memory, [layout.data; 2], &mut it)?;
    Some(it)
}
