//! Compares the code object with the last MIR. No pass is to blame for what differs between them: that
//! is the work of the assembly printer, the encoder or the linker.

use regex::regex;

use super::mir::{self, Mnemonic};
use crate::operation;

/// The bits of a source's modifiers in MIR that stand for `neg` and `abs`, and the one for `sext`.
const FLOAT_MODIFIERS: i64 = 0b11;
const SEXT: i64 = 0b1_0000;
/// The value of `dpp_ctrl` for a move by no lanes.
const DPP_MOVES: [(&str, i64); 7] = [
    ("row_shl", 0x100),
    ("row_shr", 0x110),
    ("row_ror", 0x120),
    ("wave_shl", 0x12f),
    ("wave_rol", 0x133),
    ("wave_shr", 0x137),
    ("wave_ror", 0x13b),
];

/// The first place at which the code object departs from the MIR.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Mismatch<'a> {
    /// The line of MIR, unless the code object has an instruction too many.
    pub mir: Option<&'a str>,
    /// The position of what was emitted for it, unless nothing was.
    pub emitted: Option<usize>,
    /// The operation or the modifier that differs.
    pub operation: String,
}

/// How the `assembly` of a function differs from its last `mir`, if it is seen to.
pub(super) fn first_mismatch<'a>(mir: &'a str, assembly: &[&str]) -> Option<Mismatch<'a>> {
    if regex!(r#"INLINEASM &"?[a-z]"#).is_match(mir) {
        return None;
    }
    // Calls and returns are still pseudo instructions, and may be printed as others.
    let is_jump = |line: &str| regex!(r"(?i)\bs_(set|swap)pc_b64").is_match(line);
    let wanted = Vec::from_iter(mir::real_instructions(mir).filter(|it| !is_jump(it)));
    let mut wanted = &wanted[..];
    let mut emitted = assembly.iter().enumerate().filter(|(_, it)| !is_jump(it)).peekable();
    while let [line, rest @ ..] = wanted {
        let lost = || Mismatch { mir: Some(line), emitted: None, operation: mir::operation(line) };
        let prints = |text: &str, line: &str| Mnemonic::of(text).is_that_of(line);
        // RDNA aligns a loop with these.
        while emitted.next_if(|(_, it)| **it == "s_nop 0" && !prints(it, line)).is_some() {}
        let Some((at, text)) = emitted.next() else { return Some(lost()) };
        let mismatch = |mir, operation| Some(Mismatch { mir, emitted: Some(at), operation });
        if !prints(text, line) {
            let next = emitted.peek().map(|(_, it)| **it);
            return match (rest.first(), next) {
                (Some(following), Some(next)) if prints(next, following) => {
                    mismatch(Some(line), mir::operation(line))
                }
                (Some(following), _) if prints(text, following) => Some(lost()),
                (_, Some(next)) if prints(next, line) => mismatch(None, operation(text)),
                _ => mismatch(Some(line), mir::operation(line)),
            };
        }
        if let Some(difference) = difference_in_operands(line, text) {
            return mismatch(Some(line), difference);
        }
        wanted = rest;
    }
    None
}

/// What differs between a `line` of MIR and its `text`. The operands of arithmetic come in the same
/// order in both, although MIR has more of them, since it spells out each modifier as a number.
fn difference_in_operands(line: &str, text: &str) -> Option<String> {
    if !regex!(r"^(v_|s_)").is_match(text) || regex!(r"^s_\w*(load|store|atomic)").is_match(text) {
        return None;
    }
    let operands = Vec::from_iter(mir::explicit_operands(line));
    let number = |it: &&str| it.parse::<i64>().ok();
    if let Some((_, [name, lanes])) =
        regex!(r" ((?:row|wave)_\w+):(\d+) ").captures(text).map(|it| it.extract())
        && let Some((_, base)) = DPP_MOVES.iter().find(|(it, _)| *it == name)
        && !operands.iter().filter_map(number).any(|it| Ok(it - base) == lanes.parse())
    {
        return Some("dpp".into());
    }
    // A branch's target and a counter are not printed as MIR has them, nor are a pair's operands in its order.
    if regex!(r"^s_(c?branch|wait|call|delay|sendmsg)|hwreg|gpr_idx|^v_dual").is_match(text) {
        return None;
    }
    let has_lists = text.contains(" neg_");
    // A float source has no bit for `sext`, so it is the fault of a pass if MIR asks for that.
    let reads_floats = regex!(r"^\w+_f\d+_sdwa ").is_match(text);
    let encodable = if reads_floats { FLOAT_MODIFIERS } else { FLOAT_MODIFIERS | SEXT };
    let mut rest = &operands[..];
    for printed in text.split_once(' ')?.1.split(", ").filter_map(|it| it.split(' ').next()) {
        let bare = regex!(r"^(?:-\||\||sext\(|neg\()([^|)]+)|^-([a-z].*)").captures(printed);
        let name = bare.iter().flat_map(|it| it.iter().skip(1).flatten()).next();
        let name = name.map_or(printed, |it| it.as_str());
        let register = regex!(r"^([sva])\[?(\d+)").captures(name).map(|it| it.extract());
        let at = match (register, name.parse::<i64>()) {
            (Some((_, [file, index])), _) => {
                let first = format!("${file}gpr{index}");
                rest.iter().position(|it| it.split('_').next() == Some(&first))
            }
            // MIR may hold a negative constant as an unsigned one, and a symbol may have any value.
            (_, Ok(value)) => rest.iter().position(|it| {
                number(it).map_or(!it.starts_with('$'), |it| it as i16 == value as i16)
            }),
            _ if name.starts_with(|it: char| it.is_ascii_lowercase()) => continue,
            _ => rest.iter().position(|it| !it.starts_with('$')),
        };
        let Some(at) = at else { return Some(operation(text)) };
        let modifiers = rest[..at].last().and_then(number).unwrap_or(0) & encodable;
        if register.is_some() && !has_lists && (modifiers != 0) != bare.is_some() {
            return Some("source modifier".into());
        }
        rest = &rest[at + 1..];
    }
    None
}

#[cfg(test)]
mod tests;
