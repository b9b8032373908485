//! The operands of a vector ALU instruction, from the codes that its encoding holds.

use wavesmith_gpu::Generation;

use super::fields::{Fields, LITERAL, VGPR, vectors};
use crate::instruction::{Encoding, Instruction, Operand, PerSource, Span, register};
use crate::table::{CrossLane, Form, Kind, Type, VectorAlu};

pub const VCC: u32 = register::VCC as u32;

/// What the operand fields hold, wherever the encoding keeps them.
pub struct Codes {
    pub result: u32,
    pub mask_result: u32,
    pub sources: [u32; 3],
}

pub fn operands(fields: &mut Fields, codes: &Codes, mut it: Instruction) -> Option<Instruction> {
    let alu = match it.opcode.kind {
        Kind::Vector(alu) => alu,
        Kind::CrossLane(kind) => return cross_lane(fields, codes, kind, it),
        _ => return Some(it),
    };
    let is_rdna = fields.generation >= Generation::Gfx10;
    it.alu.keeps_half = is_rdna;
    it.mask_result = match alu.form {
        _ if alu.writes_exec() && is_rdna => fields.lane_mask(register::EXEC.into())?,
        Form::CarryOut | Form::Compare { .. } => fields.lane_mask(codes.mask_result)?,
        _ => Operand::None,
    };
    let count = dwords(alu, alu.signature.result);
    it.result = match alu.form {
        Form::Compare { .. } => Operand::None,
        Form::Uniform => fields.scalars(codes.result, 1)?,
        Form::Agpr { result: true, .. } => vectors(register::A0, codes.result, count)?,
        _ => vectors(register::V0, codes.result, count)?,
    };
    let takes_literal = match it.alu.encoding {
        Encoding::Short => true,
        Encoding::Long => is_rdna,
        Encoding::Sdwa(_) | Encoding::Dpp(_) => false,
    };
    for (index, &kind) in alu.signature.sources.iter().enumerate() {
        let code = codes.sources.get(index).copied().unwrap_or(VCC);
        it.sources[index] = match (kind, alu.form) {
            (Type::LaneId, _) => Operand::None,
            (Type::TruthTable, _) => {
                let table = fields.get(59, 2) << 6 | fields.get(8, 3) << 3 | fields.get(61, 3);
                Operand::Constant(table.into())
            }
            (Type::Signedness, _) => Operand::Constant(std::mem::take(&mut it.alu.neg).0.into()),
            (Type::Bit, _) => fields.lane_mask(code)?,
            (_, Form::Accumulate) if index == 2 => {
                it.alu.op_sel = PerSource(it.alu.op_sel.0 & 0b1011 | (it.alu.op_sel.0 & 8) >> 1);
                it.result
            }
            (_, Form::Agpr { source: true, .. }) => {
                vectors(register::A0, code.checked_sub(VGPR)?, 1)?
            }
            _ if code == LITERAL && takes_literal => fields.literal(kind),
            // A mixed source that is read as a half takes its constants as halves.
            (_, Form::Mix { .. }) if it.alu.op_sel_hi.has(index) => {
                fields.source(code, Type::HalfPair, 1)?
            }
            _ => fields.source(code, kind, dwords(alu, kind))?,
        };
    }
    Some(it)
}

fn dwords(alu: VectorAlu, kind: Type) -> u16 {
    match alu.form {
        Form::Packed => (kind.bits() / 16) as u16,
        Form::Gather => 2,
        _ => kind.dwords(),
    }
}

fn cross_lane(
    fields: &mut Fields,
    codes: &Codes,
    kind: CrossLane,
    mut it: Instruction,
) -> Option<Instruction> {
    let takes_literal = fields.generation >= Generation::Gfx10 && it.alu.encoding == Encoding::Long;
    let [first, second, third] = codes.sources.map(|code| match takes_literal {
        true => fields.source_or_literal(code, Type::Int32),
        false => fields.source(code, Type::Int32, 1),
    });
    let is_vector = |operand: &Operand| operand.span().is_some_and(Span::is_vector);
    let vector = |operand: Option<Operand>| operand.filter(is_vector);
    let scalar = |operand: Option<Operand>| operand.filter(|it| !is_vector(it));
    let (vgpr, sgpr) = (vectors(register::V0, codes.result, 1), fields.scalars(codes.result, 1));
    let (result, sources): (_, &[_]) = match kind {
        CrossLane::Nop => return Some(it),
        CrossLane::ReadFirstLane => (sgpr, &[vector(first)]),
        CrossLane::ReadLane => (sgpr, &[vector(first), scalar(second)]),
        CrossLane::WriteLane => (vgpr, &[scalar(first), scalar(second)]),
        CrossLane::Swap | CrossLane::SwapHalves | CrossLane::SwapRows(_) => {
            (vgpr, &[vector(first), vgpr])
        }
        CrossLane::PermuteRow { is_variable: true, .. } => (vgpr, &[vector(first), vector(second)]),
        CrossLane::PermuteRow { .. } => (vgpr, &[vector(first), scalar(second), scalar(third)]),
        CrossLane::OtherHalf => (vgpr, &[vector(first)]),
    };
    it.result = result?;
    for (slot, &source) in it.sources.iter_mut().zip(sources) {
        *slot = source?;
    }
    Some(it)
}
