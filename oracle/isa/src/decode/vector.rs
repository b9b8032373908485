//! The vector ALU encodings: the short ones, VOP3, VOP3P and dual issue.

use wavesmith_gpu::Generation::{Gfx9, Gfx10, Gfx11, Gfx12};

use super::extension::{dpp, sdwa};
use super::fields::{Fields, LITERAL, VGPR};
use super::operands::{Codes, VCC, operands};
use crate::instruction::{AluModifiers, Encoding, Instruction, PerSource};
use crate::table::{CrossLane, Family, Form, Kind, Type, VectorAlu};

pub fn short(fields: &mut Fields) -> Option<Instruction> {
    let mut it = match fields.get(25, 6) {
        0x3f => fields.start(Family::Vop1, fields.get(9, 8)),
        0x3e => fields.start(Family::Vopc, fields.get(17, 8)),
        number => fields.start(Family::Vop2, number),
    }?;
    let first = fields.get(0, 9);
    let mut codes = short_codes(&it, fields.get(17, 8), [first, fields.get(9, 8)]);
    let (is_sdwa, is_dpp) = (fields.announces_sdwa(first), fields.announces_dpp(first));
    match it.opcode.kind {
        _ if codes.sources[1..].contains(&LITERAL) => {}
        Kind::Vector(alu) if is_sdwa => {
            it.alu = sdwa(fields, it.opcode.family, alu.form, &mut codes)?
        }
        Kind::Vector(_) | Kind::CrossLane(CrossLane::Nop) if is_dpp => {
            dpp(fields, &mut codes, &mut it.alu)?;
        }
        Kind::Vector(_) => {}
        _ if is_sdwa || is_dpp || first == LITERAL => _ = fields.extension(),
        _ => {}
    }
    if fields.generation >= Gfx11 {
        it.alu.op_sel = take_halves(&it, &mut codes);
    }
    operands(fields, &codes, it)
}

/// The second source of a short encoding is always a VGPR, and a lane mask is always VCC.
fn short_codes(it: &Instruction, result: u32, [first, second]: [u32; 2]) -> Codes {
    let sources = match it.opcode.kind {
        Kind::Vector(alu) if alu.form == Form::LiteralFactor => [first, LITERAL, VGPR + second],
        Kind::Vector(alu) if alu.form == Form::LiteralAddend => [first, VGPR + second, LITERAL],
        _ => [first, VGPR + second, VCC],
    };
    Codes { result, mask_result: VCC, sources }
}

/// Which operands are 16 bits wide, as bits of `op_sel`.
fn short_operands(it: &Instruction) -> u8 {
    let signature = match it.opcode.kind {
        Kind::Vector(alu) => alu.signature,
        Kind::CrossLane(CrossLane::SwapHalves) => return 0b1001,
        _ => return 0,
    };
    let types = (0..3).zip(signature.sources).chain([(3, &signature.result)]);
    types.map(|(at, kind)| u8::from(kind.bits() == 16) << at).sum()
}

/// From GFX11 on, the top bit of a VGPR's number picks the half of a 16-bit operand.
fn take_halves(it: &Instruction, codes: &mut Codes) -> PerSource {
    let (short, mut op_sel) = (short_operands(it), 0);
    let sources = (0..).zip(&mut codes.sources).filter(|(_, code)| **code >= VGPR);
    for (at, code) in sources.chain([(3, &mut codes.result)]).filter(|it| short >> it.0 & 1 != 0) {
        op_sel |= u8::from(*code & 0x80 != 0) << at;
        *code &= !0x80;
    }
    PerSource(op_sel)
}

pub fn long(fields: &mut Fields) -> Option<Instruction> {
    let (family, number) = match (fields.generation, fields.get(16, 10)) {
        _ if fields.get(26, 6) == 0x33 => (Family::Vop3p, fields.get(16, 7)),
        (_, number @ 0..0x100) => (Family::Vopc, number),
        (_, number @ 0x100..0x140) => (Family::Vop2, number - 0x100),
        (Gfx9, number @ 0x140..0x1c0) => (Family::Vop1, number - 0x140),
        (Gfx9, number @ 0x380..) => (Family::Vop3p, number - 0x380),
        (Gfx10 | Gfx11 | Gfx12, number @ 0x180..0x200) => (Family::Vop1, number - 0x180),
        (_, number) => (Family::Vop3, number),
    };
    let mut it = fields.start(family, number)?;
    let sources = [32, 41, 50].map(|at| fields.get(at, 9));
    let mut codes = Codes { result: fields.get(0, 8), mask_result: fields.get(0, 8), sources };
    let is_dpp = fields.generation >= Gfx11 && fields.announces_dpp(sources[0]);
    it.alu.encoding = Encoding::Long;
    match it.opcode.kind {
        Kind::Vector(alu) => {
            it.alu = long_modifiers(fields, alu, short_operands(&it))?;
            if alu.form == Form::CarryOut {
                codes.mask_result = fields.get(8, 7);
            }
            if is_dpp {
                dpp(fields, &mut codes, &mut it.alu)?;
            }
        }
        Kind::CrossLane(CrossLane::SwapRows(_) | CrossLane::PermuteRow { .. }) => {
            it.alu.op_sel = PerSource(fields.get(11, 2) as u8);
        }
        _ if fields.generation > Gfx9 && (is_dpp || sources.contains(&LITERAL)) => {
            fields.extension();
        }
        _ => {}
    }
    operands(fields, &codes, it)
}

fn long_modifiers(fields: &Fields, alu: VectorAlu, short_operands: u8) -> Option<AluModifiers> {
    let bits = |at, width| PerSource(fields.get(at, width) as u8);
    let op_sel_hi = PerSource((fields.get(59, 2) | fields.get(14, 1) << 2) as u8);
    let common = AluModifiers {
        encoding: Encoding::Long,
        neg: bits(61, 3),
        clamp: fields.bit(15),
        ..AluModifiers::default()
    };
    let (omod, abs) = (fields.get(59, 2) as u8, bits(8, 3));
    if alu.signature.sources.contains(&Type::TruthTable) {
        let op_sel = if alu.form == Form::Halves { bits(11, 4) } else { PerSource(0) };
        return Some(AluModifiers { op_sel, neg: PerSource(0), ..common });
    }
    // GFX10 has `op_sel` in every 16-bit opcode that has no short encoding, and GFX11 in all.
    let has_op_sel =
        fields.generation >= Gfx11 || fields.generation == Gfx10 && fields.get(16, 10) >= 0x200;
    Some(match alu.form {
        Form::LiteralFactor | Form::LiteralAddend => return None,
        Form::Agpr { .. } => AluModifiers { encoding: Encoding::Long, ..AluModifiers::default() },
        Form::CarryOut => AluModifiers { omod, ..common },
        Form::Halves => AluModifiers { omod, abs, op_sel: bits(11, 4), ..common },
        Form::Mix { .. } => AluModifiers { abs, op_sel: bits(11, 3), op_sel_hi, ..common },
        Form::Packed | Form::Dot | Form::Gather => {
            AluModifiers { neg_hi: bits(8, 3), op_sel: bits(11, 3), op_sel_hi, ..common }
        }
        Form::Unpack if has_op_sel => AluModifiers { op_sel: bits(11, 2), ..common },
        _ if has_op_sel => {
            AluModifiers { omod, abs, op_sel: PerSource(bits(11, 4).0 & short_operands), ..common }
        }
        _ => AluModifiers { omod, abs, ..common },
    })
}

pub fn dual(fields: &mut Fields) -> Option<Instruction> {
    // One result is in an even register and the other in an odd one, so the second lacks its low bit.
    let results = [fields.get(56, 8), fields.get(49, 7) << 1 | u32::from(!fields.bit(56))];
    let numbers = [fields.get(22, 4), fields.get(17, 5)];
    let [first, second] = [0, 1].map(|half| {
        let it = fields.start(Family::Vopd, numbers[half])?;
        let sources = [fields.get(32 * half as u32, 9), fields.get(32 * half as u32 + 9, 8)];
        if sources[0] == LITERAL {
            fields.extension();
        }
        operands(fields, &short_codes(&it, results[half], sources), it)
    });
    let (first, second) = (first?, second?);
    Some(match second.opcode.kind {
        Kind::Unmodelled => second,
        _ => Instruction { dual: Some(second.into()), ..first },
    })
}
