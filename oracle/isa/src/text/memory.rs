//! Memory instructions.

use super::Parts;
use super::operand::plain;
use crate::instruction::{Flag, Instruction, slot};
use crate::table::{Family, Kind, Memory, Shuffle};

#[rustfmt::skip]
const DATA_FORMATS: [&str; 16] = [
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
    "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
];
const NUMBER_FORMATS: [&str; 8] =
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];

pub fn access(it: &Instruction) -> Parts {
    let [address, data, base, scalar_offset] = it.sources.map(plain);
    let result = plain(it.result);
    let or_off = |text: Option<String>| text.or_else(|| Some("off".to_owned()));
    let operands = match it.opcode.family {
        Family::Smem => [result, base, scalar_offset.or_else(|| Some(hex(it.immediate))), None],
        Family::Global | Family::Scratch => [result, or_off(address), data, or_off(base)],
        Family::Buffer | Family::TypedBuffer => {
            [data.or(result), or_off(address), base, scalar_offset]
        }
        Family::Image => [data.or(result), address, base, plain(it.sources[slot::SAMPLER])],
        _ => [result, address, data, base],
    };
    let flags = |before_offset| {
        let is_in_name = |flag| flag == Flag::Lds && it.memory().is_some_and(|it| it.writes_lds);
        let listed = it.flags.iter().filter(move |&flag| flag != Flag::Soe && !is_in_name(flag));
        let here =
            listed.filter(move |it| matches!(it, Flag::Idxen | Flag::Offen) == before_offset);
        here.map(|flag| <&str>::from(flag).to_owned())
    };
    let format = it.format.and_then(typed_format).into_iter();
    let modifiers = format.chain(flags(true)).chain(immediates(it)).chain(flags(false)).collect();
    Parts { modifiers, ..Parts::operands(operands.into_iter().flatten()) }
}

pub fn cache(it: &Instruction) -> Parts {
    let modifiers = it.flags.iter().map(|flag| <&str>::from(flag).to_owned()).collect();
    Parts { modifiers, ..Parts::default() }
}

/// The defaults, 8 and UNORM, are left out.
fn typed_format(format: u8) -> Option<String> {
    let (data, number) = (usize::from(format & 15), usize::from(format >> 4));
    let data = (data != 1).then(|| format!("BUF_DATA_FORMAT_{}", DATA_FORMATS[data]));
    let number = (number != 0).then(|| format!("BUF_NUM_FORMAT_{}", NUMBER_FORMATS[number]));
    let names = Vec::from_iter(data.into_iter().chain(number));
    (!names.is_empty()).then(|| format!("format:[{}]", names.join(",")))
}

fn hex(value: i32) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

fn immediates(it: &Instruction) -> Vec<String> {
    let value = it.immediate;
    match (it.opcode.family, it.opcode.kind) {
        (Family::Smem, _) if it.flags.has(Flag::Soe) => vec![format!("offset:{}", hex(value))],
        (Family::Smem, _) => Vec::new(),
        _ if value == 0 => Vec::new(),
        (Family::Image, _) => vec![format!("dmask:{value:#x}")],
        (_, Kind::Shuffle(Shuffle::Swizzle)) => vec![format!("offset:{}", swizzle(value))],
        (_, Kind::Memory(Memory { pair_stride: Some(_), .. })) => {
            let used = (0..).zip([value & 0xff, value >> 8]).filter(|&(_, offset)| offset != 0);
            used.map(|(index, offset)| format!("offset{index}:{offset}")).collect()
        }
        _ => vec![format!("offset:{value}")],
    }
}

fn swizzle(pattern: i32) -> String {
    let [and, or, xor] = [0, 5, 10].map(|at| pattern as u32 >> at & 31);
    let group = 32 - and;
    if pattern >> 8 == 0x80 {
        let [a, b, c, d] = [0, 2, 4, 6].map(|at| pattern >> at & 3);
        format!("swizzle(QUAD_PERM,{a},{b},{c},{d})")
    } else if pattern >> 15 != 0 {
        pattern.to_string()
    } else if (and, or) == (31, 0) && xor.is_power_of_two() {
        format!("swizzle(SWAP,{xor})")
    } else if (and, or) == (31, 0) && xor > 0 && (xor + 1).is_power_of_two() {
        format!("swizzle(REVERSE,{})", xor + 1)
    } else if group > 1 && group.is_power_of_two() && or < group && xor == 0 {
        format!("swizzle(BROADCAST,{group},{or})")
    } else {
        // Each letter tells what becomes of a bit of the lane's number.
        let [from_zero, from_one] = [or ^ xor, (and | or) ^ xor];
        let outcome = |bit: u32| (from_zero >> bit & 1) * 2 + (from_one >> bit & 1);
        let letter = |bit| ['0', 'p', 'i', '1'][outcome(bit) as usize];
        format!("swizzle(BITMASK_PERM,\"{}\")", (0..5).rev().map(letter).collect::<String>())
    }
}
