//! The vector ALU encodings: the short ones with their SDWA and DPP extensions, VOP3 and VOP3P.

use wavesmith_gpu::Feature;

use super::{Fields, LITERAL, scalars, source, vectors};
use crate::instruction::{
    AluModifiers, Dpp, Encoding, Instruction, Operand, PerSource, Permutation, Sdwa, Span, Unused,
    register,
};
use crate::table::{CrossLane, Family, Form, Kind, Select, Type, VectorAlu};

/// The first source's codes that announce an extension dword.
const SDWA: u32 = 0xf9;
const DPP: u32 = 0xfa;
/// The source code of v0.
const VGPR: u32 = 256;
const VCC: u32 = register::VCC as u32;

/// What the operand fields hold, wherever the encoding keeps them.
struct Codes {
    result: u32,
    mask_result: u32,
    sources: [u32; 3],
}

pub fn short(fields: &mut Fields) -> Option<Instruction> {
    let mut instruction = match fields.get(25, 6) {
        0x3f => fields.start(Family::Vop1, fields.get(9, 8)),
        0x3e => fields.start(Family::Vopc, fields.get(17, 8)),
        number => fields.start(Family::Vop2, number),
    }?;
    let sources = [fields.get(0, 9), VGPR + fields.get(9, 8), VCC];
    let mut codes = Codes { result: fields.get(17, 8), mask_result: VCC, sources };
    if let Kind::Vector(alu) = instruction.opcode.kind {
        match (alu.form, sources[0]) {
            (Form::LiteralFactor, _) => codes.sources = [sources[0], LITERAL, sources[1]],
            (Form::LiteralAddend, _) => codes.sources[2] = LITERAL,
            (_, SDWA) => {
                instruction.alu = sdwa(fields, instruction.opcode.family, alu.form, &mut codes)?
            }
            (_, DPP) => instruction.alu = dpp(fields, &mut codes)?,
            _ => {}
        }
    } else if sources[0] == DPP
        && matches!(instruction.opcode.kind, Kind::CrossLane(CrossLane::Nop))
    {
        instruction.alu = dpp(fields, &mut codes)?;
    } else if matches!(sources[0], SDWA | DPP | LITERAL) {
        fields.extension();
    }
    operands(fields, &codes, instruction)
}

pub fn long(fields: &mut Fields) -> Option<Instruction> {
    let mut instruction = match fields.get(16, 10) {
        number @ 0..0x100 => fields.start(Family::Vopc, number),
        number @ 0x100..0x140 => fields.start(Family::Vop2, number - 0x100),
        number @ 0x140..0x1c0 => fields.start(Family::Vop1, number - 0x140),
        number @ 0x380.. => fields.start(Family::Vop3p, number - 0x380),
        number => fields.start(Family::Vop3, number),
    }?;
    let sources = [32, 41, 50].map(|at| fields.get(at, 9));
    let mut codes = Codes { result: fields.get(0, 8), mask_result: fields.get(0, 8), sources };
    instruction.alu.encoding = Encoding::Long;
    if let Kind::Vector(alu) = instruction.opcode.kind {
        instruction.alu = long_modifiers(fields, alu)?;
        if alu.form == Form::CarryOut {
            codes.mask_result = fields.get(8, 7);
        }
    } else if let Kind::CrossLane(CrossLane::SwapRows(_)) = instruction.opcode.kind {
        instruction.alu.op_sel = PerSource(fields.get(11, 2) as u8);
    }
    operands(fields, &codes, instruction)
}

fn long_modifiers(fields: &Fields, alu: VectorAlu) -> Option<AluModifiers> {
    let bits = |at, width| PerSource(fields.get(at, width) as u8);
    let op_sel_hi = PerSource((fields.get(59, 2) | fields.get(14, 1) << 2) as u8);
    let common = AluModifiers {
        encoding: Encoding::Long,
        neg: bits(61, 3),
        clamp: fields.bit(15),
        ..AluModifiers::default()
    };
    let omod = fields.get(59, 2) as u8;
    if alu.signature.sources.contains(&Type::TruthTable) {
        let op_sel = if alu.form == Form::Halves { bits(11, 4) } else { PerSource(0) };
        return Some(AluModifiers { op_sel, neg: PerSource(0), ..common });
    }
    Some(match alu.form {
        Form::LiteralFactor | Form::LiteralAddend => return None,
        Form::Agpr { .. } => AluModifiers { encoding: Encoding::Long, ..AluModifiers::default() },
        Form::CarryOut => AluModifiers { omod, ..common },
        Form::Halves => AluModifiers { omod, abs: bits(8, 3), op_sel: bits(11, 4), ..common },
        Form::Mix { .. } => {
            AluModifiers { abs: bits(8, 3), op_sel: bits(11, 3), op_sel_hi, ..common }
        }
        Form::Packed | Form::Dot | Form::Gather => {
            AluModifiers { neg_hi: bits(8, 3), op_sel: bits(11, 3), op_sel_hi, ..common }
        }
        _ => AluModifiers { omod, abs: bits(8, 3), ..common },
    })
}

fn sdwa(
    fields: &mut Fields,
    family: Family,
    form: Form,
    codes: &mut Codes,
) -> Option<AluModifiers> {
    let file = |is_scalar| if is_scalar { 0 } else { VGPR };
    codes.sources[0] = file(fields.bit(55)) + (fields.extension() & 0xff);
    codes.sources[1] = file(fields.bit(63)) + fields.get(9, 8);
    let select = |at| Select::from_repr(fields.get(at, 3));
    let second = if family == Family::Vop1 { Select::Dword } else { select(56)? };
    let mut sdwa =
        Sdwa { sources: [select(48)?, second], result: Select::Dword, unused: Unused::Pad };
    let pair = |at| PerSource((fields.get(at, 1) | fields.get(at + 8, 1) << 1) as u8);
    let mut modifiers =
        AluModifiers { sext: pair(51), neg: pair(52), abs: pair(53), ..AluModifiers::default() };
    if family != Family::Vopc {
        if form != Form::Unpack {
            (sdwa.result, sdwa.unused) = (select(40)?, Unused::from_repr(fields.get(43, 2))?);
        }
        (modifiers.clamp, modifiers.omod) = (fields.bit(45), fields.get(46, 2) as u8);
    } else if fields.bit(47) {
        codes.mask_result = fields.get(40, 7);
    }
    Some(AluModifiers { encoding: Encoding::Sdwa(sdwa), ..modifiers })
}

fn dpp(fields: &mut Fields, codes: &mut Codes) -> Option<AluModifiers> {
    codes.sources[0] = VGPR + (fields.extension() & 0xff);
    let amount = fields.get(40, 4) as u8;
    let permutation = match fields.get(40, 9) {
        lanes @ 0..=0xff => Permutation::Quad(lanes as u8),
        0x101..=0x10f => Permutation::RowShiftLeft(amount),
        0x111..=0x11f => Permutation::RowShiftRight(amount),
        0x121..=0x12f => Permutation::RowRotateRight(amount),
        0x130 => Permutation::WaveShiftLeft,
        0x134 => Permutation::WaveRotateLeft,
        0x138 => Permutation::WaveShiftRight,
        0x13c => Permutation::WaveRotateRight,
        0x140 => Permutation::RowMirror,
        0x141 => Permutation::RowHalfMirror,
        0x142 => Permutation::Broadcast15,
        0x143 => Permutation::Broadcast31,
        0x150..=0x15f if fields.chip.has(Feature::Gfx90aInsts) => Permutation::RowBroadcast(amount),
        _ => return None,
    };
    let [bank_mask, row_mask] = [56, 60].map(|at| fields.get(at, 4) as u8);
    let dpp = Dpp { permutation, row_mask, bank_mask, bound_ctrl: fields.bit(51) };
    let pair = |at| PerSource((fields.get(at, 1) | fields.get(at + 2, 1) << 1) as u8);
    let encoding = Encoding::Dpp(dpp);
    Some(AluModifiers { encoding, neg: pair(52), abs: pair(53), ..AluModifiers::default() })
}

fn operands(fields: &mut Fields, codes: &Codes, mut it: Instruction) -> Option<Instruction> {
    let alu = match it.opcode.kind {
        Kind::Vector(alu) => alu,
        Kind::CrossLane(kind) => return cross_lane_operands(codes, kind, it),
        _ => return Some(it),
    };
    let dwords = |kind: Type| match alu.form {
        Form::Packed => (kind.bits() / 16) as u16,
        Form::Gather => 2,
        _ => kind.dwords(),
    };
    if matches!(alu.form, Form::CarryOut | Form::Compare { .. }) {
        it.mask_result = scalars(codes.mask_result, 2)?;
    }
    if !matches!(alu.form, Form::Compare { .. }) {
        let to_agpr = matches!(alu.form, Form::Agpr { result: true, .. });
        let file = if to_agpr { register::A0 } else { register::V0 };
        it.result = vectors(file, codes.result, dwords(alu.signature.result))?;
    }
    for (index, &kind) in alu.signature.sources.iter().enumerate() {
        let code = codes.sources.get(index).copied().unwrap_or(VCC);
        it.sources[index] = match alu.form {
            _ if kind == Type::LaneId => Operand::None,
            _ if kind == Type::TruthTable => {
                let table = fields.get(59, 2) << 6 | fields.get(8, 3) << 3 | fields.get(61, 3);
                Operand::Constant(table.into())
            }
            _ if kind == Type::Bit => scalars(code, 2)?,
            Form::Accumulate if index == 2 => it.result,
            Form::Agpr { source: true, .. } => vectors(register::A0, code.checked_sub(VGPR)?, 1)?,
            // A mixed source that is read as a half takes its constants as halves.
            Form::Mix { .. } if it.alu.op_sel_hi.has(index) => source(code, Type::HalfPair, 1)?,
            _ if it.alu.encoding == Encoding::Short => fields.source_or_literal(code, kind)?,
            _ => source(code, kind, dwords(kind))?,
        };
    }
    Some(it)
}

fn cross_lane_operands(codes: &Codes, kind: CrossLane, mut it: Instruction) -> Option<Instruction> {
    let [first, second, _] = codes.sources.map(|code| source(code, Type::Int32, 1));
    let is_vector = |operand: &Operand| operand.span().is_some_and(Span::is_vector);
    let (vgpr, sgpr) = (vectors(register::V0, codes.result, 1), scalars(codes.result, 1));
    let [first_vector, first_scalar] = [first.filter(is_vector), first.filter(|it| !is_vector(it))];
    let lane = second.filter(|it| !is_vector(it));
    (it.result, it.sources[0], it.sources[1]) = match kind {
        CrossLane::Nop => Default::default(),
        CrossLane::ReadFirstLane => (sgpr?, first_vector?, Operand::None),
        CrossLane::ReadLane => (sgpr?, first_vector?, lane?),
        CrossLane::WriteLane => (vgpr?, first_scalar?, lane?),
        CrossLane::Swap | CrossLane::SwapRows(_) => (vgpr?, first_vector?, vgpr?),
    };
    Some(it)
}
