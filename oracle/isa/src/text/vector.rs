//! Vector arithmetic and its modifiers.

use super::Parts;
use super::operand::{plain, typed};
use crate::instruction::{Dpp, Encoding, Instruction, Operand, PerSource, Permutation, Sdwa};
use crate::math::Format;
use crate::table::{CrossLane, Family, Form, Type, VectorAlu};

pub fn cross_lane(it: &Instruction, kind: CrossLane) -> Parts {
    let named = if matches!(kind, CrossLane::Swap | CrossLane::SwapRows(_)) { 1 } else { 2 };
    let operands = [it.result].into_iter().chain(it.sources.into_iter().take(named));
    let bits =
        [(1, "bound_ctrl:1"), (0, "fi:1")].into_iter().filter(|bit| it.alu.op_sel.has(bit.0));
    let modifiers = it.dpp().into_iter().flat_map(dpp).chain(bits.map(|it| it.1.into())).collect();
    let suffix = match (kind, it.alu.encoding) {
        (CrossLane::SwapRows(_), Encoding::Short) => "_e32",
        (CrossLane::SwapRows(_), _) => "_e64",
        _ => "",
    };
    Parts { suffix, modifiers, ..Parts::operands(operands.filter_map(plain)) }
}

pub fn arithmetic(it: &Instruction, alu: VectorAlu) -> Parts {
    let most = if alu.form == Form::Accumulate { 2 } else { 3 };
    let count = alu.signature.sources.len().min(most);
    let results = [it.result, it.mask_result].into_iter().filter_map(plain);
    let sources = (0..count).filter_map(|index| source(it, alu, index));
    let mut modifiers = match it.sources[3] {
        Operand::Constant(table @ 1..=10) => vec![format!("bitop3:{table}")],
        Operand::Constant(table @ 11..) => vec![format!("bitop3:{table:#x}")],
        _ => Vec::new(),
    };
    modifiers.extend(selections(it, alu.form, count));
    modifiers.extend(it.alu.clamp.then(|| "clamp".to_owned()));
    modifiers.push(["", "mul:2", "mul:4", "div:2"][usize::from(it.alu.omod)].to_owned());
    let has_one_encoding = matches!(it.opcode.family, Family::Vop3 | Family::Vop3p)
        || matches!(alu.form, Form::LiteralFactor | Form::LiteralAddend | Form::Agpr { .. });
    let suffix = match it.alu.encoding {
        _ if has_one_encoding => "",
        Encoding::Short => "_e32",
        Encoding::Long => "_e64",
        Encoding::Sdwa(fields) => {
            modifiers.extend(sdwa(fields, it.opcode.family, alu.form));
            "_sdwa"
        }
        Encoding::Dpp(fields) => {
            modifiers.extend(dpp(fields));
            "_dpp"
        }
    };
    Parts { suffix, operands: results.chain(sources).collect(), modifiers }
}

fn source(it: &Instruction, alu: VectorAlu, index: usize) -> Option<String> {
    let (operand, kind) = (it.sources[index], alu.signature.sources[index]);
    let text = match (alu.form, index, operand) {
        (Form::LiteralFactor, 1, Operand::Constant(bits))
        | (Form::LiteralAddend, 2, Operand::Constant(bits)) => format!("{bits:#x}"),
        (Form::Mix { .. }, ..) if it.alu.op_sel_hi.has(index) => {
            typed(operand, Type::Float(Format::Half))?
        }
        (Form::Packed, ..) if kind == Type::Int16 => plain(operand)?,
        _ => typed(operand, kind)?,
    };
    if matches!(alu.form, Form::Packed | Form::Dot | Form::Gather) {
        return Some(text);
    }
    let is_integer = matches!(kind, Type::Int16 | Type::Int32);
    let [neg, abs, sext] = [it.alu.neg, it.alu.abs, it.alu.sext].map(|bits| bits.has(index));
    Some(match (neg, abs) {
        _ if sext || neg && is_integer => format!("sext({text})"),
        (true, true) => format!("-|{text}|"),
        (false, true) => format!("|{text}|"),
        (true, false) if matches!(operand, Operand::Constant(_)) => format!("neg({text})"),
        (true, false) => format!("-{text}"),
        (false, false) => text,
    })
}

/// The lists with one bit for each source, where they are not at their defaults.
fn selections(it: &Instruction, form: Form, count: usize) -> Vec<String> {
    let alu = it.alu;
    let list = |name: &str, bits: PerSource, default: bool| {
        let bits: Vec<bool> =
            (0..count).chain((form == Form::Halves).then_some(3)).map(|at| bits.has(at)).collect();
        let digits: Vec<&str> = bits.iter().map(|&bit| if bit { "1" } else { "0" }).collect();
        bits.contains(&!default).then(|| format!("{name}:[{}]", digits.join(",")))
    };
    let op_sel = list("op_sel", alu.op_sel, false);
    let lists = match form {
        Form::Mix { .. } => vec![op_sel, list("op_sel_hi", alu.op_sel_hi, false)],
        Form::Packed | Form::Dot | Form::Gather => vec![
            op_sel,
            list("op_sel_hi", alu.op_sel_hi, true),
            list("neg_lo", alu.neg, false),
            list("neg_hi", alu.neg_hi, false),
        ],
        _ => vec![op_sel],
    };
    lists.into_iter().flatten().collect()
}

fn sdwa(sdwa: Sdwa, family: Family, form: Form) -> impl Iterator<Item = String> {
    let result = format!("dst_sel:{} dst_unused:{}", sdwa.result, sdwa.unused);
    let [first, second] = [0, 1].map(|index| format!("src{index}_sel:{}", sdwa.sources[index]));
    let result = (family != Family::Vopc && form != Form::Unpack).then_some(result);
    result.into_iter().chain([first]).chain((family != Family::Vop1).then_some(second))
}

fn dpp(dpp: Dpp) -> impl Iterator<Item = String> {
    let permutation = match dpp.permutation {
        Permutation::Quad(lanes) => {
            let [a, b, c, d] = [0, 2, 4, 6].map(|at| lanes >> at & 3);
            format!("quad_perm:[{a},{b},{c},{d}]")
        }
        Permutation::RowShiftLeft(by) => format!("row_shl:{by}"),
        Permutation::RowShiftRight(by) => format!("row_shr:{by}"),
        Permutation::RowRotateRight(by) => format!("row_ror:{by}"),
        Permutation::WaveShiftLeft => "wave_shl:1".to_owned(),
        Permutation::WaveRotateLeft => "wave_rol:1".to_owned(),
        Permutation::WaveShiftRight => "wave_shr:1".to_owned(),
        Permutation::WaveRotateRight => "wave_ror:1".to_owned(),
        Permutation::RowMirror => "row_mirror".to_owned(),
        Permutation::RowHalfMirror => "row_half_mirror".to_owned(),
        Permutation::Broadcast15 => "row_bcast:15".to_owned(),
        Permutation::Broadcast31 => "row_bcast:31".to_owned(),
        Permutation::RowBroadcast(lane) => format!("row_newbcast:{lane}"),
    };
    let masks = format!("row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask);
    [permutation, masks].into_iter().chain(dpp.bound_ctrl.then(|| "bound_ctrl:1".to_owned()))
}
