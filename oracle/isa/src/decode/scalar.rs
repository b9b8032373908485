//! The scalar ALU and program control encodings.

use super::fields::{Fields, LITERAL};
use crate::instruction::{Instruction, Operand, Special, register};
use crate::table::Control::{self, *};
use crate::table::{Condition, Family, Kind, ScalarAlu, ScalarForm, Type};

pub fn decode(fields: &mut Fields) -> Option<Instruction> {
    let mut instruction = match fields.get(23, 7) {
        0x7d => fields.start(Family::Sop1, fields.get(8, 8)),
        0x7e => fields.start(Family::Sopc, fields.get(16, 7)),
        0x7f => fields.start(Family::Sopp, fields.get(16, 7)),
        number @ 0x60.. => fields.start(Family::Sopk, number - 0x60),
        number => fields.start(Family::Sop2, number),
    }?;
    instruction.immediate = fields.get(0, 16) as i32;
    match instruction.opcode.kind {
        Kind::Scalar(alu) => arithmetic(fields, alu, &mut instruction)?,
        Kind::Control(kind) => control(fields, kind, &mut instruction)?,
        _ => skip_literal(fields, instruction.opcode.family),
    }
    Some(instruction)
}

/// An unmodelled instruction still has a length, which decides where the next one starts.
fn skip_literal(fields: &mut Fields, family: Family) {
    let sources = match family {
        Family::Sop2 | Family::Sopc => 2,
        Family::Sop1 => 1,
        _ => 0,
    };
    if (0..sources).any(|index| fields.get(8 * index, 8) == LITERAL) {
        fields.extension();
    }
}

fn arithmetic(fields: &mut Fields, alu: ScalarAlu, instruction: &mut Instruction) -> Option<()> {
    let (register, types) = (fields.get(16, 7), alu.signature.sources);
    if alu.signature.result != Type::None {
        instruction.result = fields.scalars(register, alu.signature.result.dwords())?;
    }
    for (index, &kind) in types.iter().enumerate() {
        let last = index + 1 == types.len();
        instruction.sources[index] = match alu.form {
            _ if kind == Type::Bit => Operand::Special(Special::Scc),
            _ if kind == Type::Int16 => Operand::Constant(fields.get(0, 16).into()),
            ScalarForm::CompareImmediate => fields.scalars(register, 1)?,
            ScalarForm::Accumulate if last => instruction.result,
            ScalarForm::SaveExec | ScalarForm::WriteExec if last => {
                fields.scalars(register::EXEC.into(), kind.dwords())?
            }
            ScalarForm::LiteralAddend if last => fields.literal(kind),
            ScalarForm::LiteralFactor if index == 1 => fields.literal(kind),
            ScalarForm::LiteralFactor if last => {
                fields.source_or_literal(fields.get(8, 8), kind)?
            }
            _ => fields.source_or_literal(fields.get(8 * index as u32, 8), kind)?,
        };
    }
    Some(())
}

fn control(fields: &mut Fields, kind: Control, instruction: &mut Instruction) -> Option<()> {
    let (register, first) = (fields.get(16, 7), fields.get(0, 8));
    let result_dwords = match kind {
        GetPc | SwapPc | Call => Some(2),
        GetRegister => Some(1),
        MoveFromRelative(dwords) | MoveToRelative(dwords) | Query(dwords) => Some(dwords),
        _ => None,
    };
    if let Some(dwords) = result_dwords {
        instruction.result = fields.scalars(register, dwords)?;
    }
    instruction.sources[0] = match kind {
        SetPc => fields.scalars(first, 2)?,
        MoveFromRelative(dwords) => fields.scalars(first, dwords)?,
        SwapPc | MoveToRelative(2) => fields.source_or_literal(first, Type::Unsigned64)?,
        MoveToRelative(_) | IndexOn | SetIndex | BarrierSignal => {
            fields.source_or_literal(first, Type::Int32)?
        }
        SetRegister => fields.scalars(register, 1)?,
        SetRegisterToLiteral => fields.literal(Type::Int32),
        Branch(Condition::VccIsZero(_)) => fields.lane_mask(register::VCC.into())?,
        Wait(_) if instruction.opcode.family == Family::Sopk => fields.scalars(register, 1)?,
        _ => Operand::None,
    };
    match kind {
        IndexOn => instruction.immediate = fields.get(8, 8) as i32,
        Query(_) => instruction.immediate = first as i32,
        _ => {}
    }
    Some(())
}
