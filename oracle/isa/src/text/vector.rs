//! Vector arithmetic and its modifiers.

use wavesmith_gpu::Generation;

use super::Parts;
use super::operand::{plain, typed};
use crate::instruction::{Dpp, Encoding, Instruction, Operand, PerSource, Permutation, Sdwa, Span};
use crate::math::Format;
use crate::table::{CrossLane, Family, Form, Type, VectorAlu};

pub fn cross_lane(it: &Instruction, kind: CrossLane, generation: Generation) -> Parts {
    use CrossLane::{PermuteRow, Swap, SwapHalves, SwapRows};
    let named = if matches!(kind, Swap | SwapHalves | SwapRows(_)) { 1 } else { 3 };
    let operands =
        [(3, it.result)].into_iter().chain(it.sources.into_iter().take(named).enumerate());
    let half = |at| if kind == SwapHalves { half_suffix(it, at) } else { "" };
    let operands = operands.filter_map(|(at, operand)| Some(plain(operand)? + half(at)));
    let [fi, bound_ctrl] = [0, 1].map(|at| u8::from(it.alu.op_sel.has(at)));
    let modifiers = match kind {
        SwapRows(_) => [(bound_ctrl, "bound_ctrl:1"), (fi, "fi:1")]
            .map(|(bit, text)| text.repeat(bit.into()))
            .into(),
        PermuteRow { .. } if it.alu.op_sel.any() => vec![format!("op_sel:[{fi},{bound_ctrl}]")],
        _ => it.dpp().into_iter().flat_map(|it| dpp(it, generation)).collect(),
    };
    let suffix = match (kind, it.alu.encoding) {
        (SwapRows(_), Encoding::Short) => "_e32",
        (SwapRows(_), _) => "_e64",
        _ => "",
    };
    Parts { suffix, modifiers, ..Parts::operands(operands) }
}

/// The half of its register that source `at` is, or the result if `at` is 3.
fn half_suffix(it: &Instruction, at: usize) -> &'static str {
    if it.alu.op_sel.has(at) { ".h" } else { ".l" }
}

pub fn arithmetic(it: &Instruction, alu: VectorAlu, generation: Generation) -> Parts {
    let most = if alu.form == Form::Accumulate { 2 } else { 3 };
    let count = alu.signature.sources.len().min(most);
    let names_halves = generation >= Generation::Gfx11 && it.opcode.family != Family::Vop3p;
    let half = |at, operand: Operand, kind: Type| {
        let is_half =
            names_halves && kind.bits() == 16 && operand.span().is_some_and(Span::is_vector);
        if is_half { half_suffix(it, at) } else { "" }
    };
    let result = plain(it.result).map(|text| text + half(3, it.result, alu.signature.result));
    let mask_result =
        plain(it.mask_result).filter(|_| generation == Generation::Gfx9 || !alu.writes_exec());
    let is_implied =
        |at: usize| it.opcode.family == Family::Vopd && alu.signature.sources[at] == Type::Bit;
    let sources = (0..count)
        .filter(|&at| !is_implied(at))
        .filter_map(|at| source(it, alu, at, half(at, it.sources[at], alu.signature.sources[at])));
    let results = result.into_iter().chain(mask_result);
    let mut modifiers = match it.sources[3] {
        _ if alu.form == Form::Dot => Vec::new(),
        Operand::Constant(table @ 1..=10) => vec![format!("bitop3:{table}")],
        Operand::Constant(table @ 11..) => vec![format!("bitop3:{table:#x}")],
        _ => Vec::new(),
    };
    if it.alu.encoding == Encoding::Long || it.dpp().is_some_and(|it| it.is_long) {
        modifiers.extend(selections(it, alu, count));
    }
    modifiers.extend(it.alu.clamp.then(|| "clamp".to_owned()));
    modifiers.push(["", "mul:2", "mul:4", "div:2"][usize::from(it.alu.omod)].to_owned());
    let has_one_encoding = matches!(it.opcode.family, Family::Vop3 | Family::Vop3p | Family::Vopd)
        || matches!(alu.form, Form::LiteralFactor | Form::LiteralAddend | Form::Agpr { .. })
        || generation > Generation::Gfx9 && it.opcode.name.starts_with("v_dot");
    let suffix = match it.alu.encoding {
        Encoding::Dpp(fields) => {
            modifiers.extend(dpp(fields, generation));
            if fields.is_long { "_e64_dpp" } else { "_dpp" }
        }
        _ if has_one_encoding => "",
        Encoding::Short => "_e32",
        Encoding::Long => "_e64",
        Encoding::Sdwa(fields) => {
            modifiers.extend(sdwa(fields, it.opcode.family, alu.form));
            "_sdwa"
        }
    };
    let suffix = if suffix == "_dpp" && it.opcode.family == Family::Vopc { "" } else { suffix };
    Parts { suffix, operands: results.chain(sources).collect(), modifiers }
}

fn source(it: &Instruction, alu: VectorAlu, index: usize, half: &str) -> Option<String> {
    let (operand, kind) = (it.sources[index], alu.signature.sources[index]);
    let text = match (alu.form, index, operand) {
        (Form::LiteralFactor, 1, Operand::Constant(bits))
        | (Form::LiteralAddend, 2, Operand::Constant(bits)) => format!("{bits:#x}"),
        (Form::Mix { .. }, ..) if it.alu.op_sel_hi.has(index) => {
            typed(operand, Type::Float(Format::Half))?
        }
        (Form::Packed, ..) if kind == Type::Int16 => plain(operand)?,
        (Form::Packed, ..) if kind.bits() == 16 && it.has_literal => {
            typed(operand, Type::HalfPair)?
        }
        _ => typed(operand, kind)? + half,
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
fn selections(it: &Instruction, operation: VectorAlu, count: usize) -> Vec<String> {
    let (mut alu, form) = (it.alu, operation.form);
    if let (Form::Dot, Operand::Constant(signedness)) = (form, it.sources[3]) {
        alu.neg = PerSource(signedness as u8);
    }
    if form == Form::Unpack {
        let byte = alu.op_sel.0.reverse_bits() >> 6;
        return Vec::from_iter((byte != 0).then(|| format!("byte_sel:{byte}")));
    }
    let is_bare_comparison =
        matches!(form, Form::Compare { .. }) && (it.dpp().is_some() || operation.writes_exec());
    let has_result = !is_bare_comparison && it.opcode.family != Family::Vop3p;
    let count = if form == Form::Accumulate { 3 } else { count };
    let list = |name: &str, bits: PerSource, default: bool| {
        let bits: Vec<bool> =
            (0..count).chain(has_result.then_some(3)).map(|at| bits.has(at)).collect();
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

fn dpp(dpp: Dpp, generation: Generation) -> Vec<String> {
    let fi = "fi:1".repeat(dpp.fetches_inactive.into());
    let permutation = match dpp.permutation {
        Permutation::Octet(lanes) => {
            let lanes = Vec::from_iter((0..8).map(|it| (lanes >> (3 * it) & 7).to_string()));
            return vec![format!("dpp8:[{}]", lanes.join(",")), fi];
        }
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
        Permutation::RowBroadcast(lane) if generation == Generation::Gfx9 => {
            format!("row_newbcast:{lane}")
        }
        Permutation::RowBroadcast(lane) => format!("row_share:{lane}"),
        Permutation::RowXor(mask) => format!("row_xmask:{mask}"),
    };
    let masks = format!("row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask);
    vec![permutation, masks, "bound_ctrl:1".repeat(dpp.bound_ctrl.into()), fi]
}
