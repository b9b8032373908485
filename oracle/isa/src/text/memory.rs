//! Memory instructions.

use wavesmith_device::{Dimension, split_format};
use wavesmith_gpu::Generation;

use super::Parts;
use super::operand::plain;
use crate::instruction::{CachePolicy, Flag, ImageAddress, Instruction, Operand, slot};
use crate::table::{Family, Kind, Memory, Shuffle, Transfer};

#[rustfmt::skip]
const DATA_FORMATS: [&str; 16] = [
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
    "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
];
const NUMBER_FORMATS: [&str; 8] =
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];

pub fn access(it: &Instruction, generation: Generation) -> Parts {
    let [address, data, base, scalar_offset] = it.sources.map(plain);
    let result = plain(it.result);
    let or_off = |text: Option<String>| text.or_else(|| Some("off".to_owned()));
    let operands = match it.opcode.family {
        Family::Smem => return scalar_load(it, generation),
        Family::Global | Family::Scratch => [result, or_off(address), data, or_off(base)],
        Family::Buffer | Family::TypedBuffer => {
            [data.or(result), or_off(address), base, scalar_offset]
        }
        Family::Image => {
            let address = it.image.map(image_address).or(address);
            [data.or(result), address, base, plain(it.sources[slot::SAMPLER])]
        }
        _ => [result, address, data, base],
    };
    let mut modifiers = Vec::from_iter(it.format.and_then(|it| typed_format(it, generation)));
    modifiers.extend(flags(it, |flag| matches!(flag, Flag::Idxen | Flag::Offen)));
    modifiers.extend(immediates(it));
    modifiers.extend(it.image.map(|it| format!("dim:SQ_RSRC_IMG_{}", dimension(it.dimension))));
    modifiers.extend(trailing_modifiers(it));
    Parts { modifiers, ..Parts::operands(operands.into_iter().flatten()) }
}

fn scalar_load(it: &Instruction, generation: Generation) -> Parts {
    let (register, immediate) = (it.sources[slot::SCALAR_OFFSET], hex(it.immediate));
    let shows_immediate =
        it.flags.has(Flag::Soe) || it.immediate != 0 || generation == Generation::Gfx12;
    let (offset, added) = match register {
        Operand::None => (Some(immediate), None),
        Operand::Null if shows_immediate => (Some(immediate), None),
        _ => (plain(register), shows_immediate.then(|| format!("offset:{immediate}"))),
    };
    let operands = [plain(it.result), plain(it.sources[slot::BASE]), offset];
    let modifiers = added.into_iter().chain(trailing_modifiers(it)).collect();
    Parts { modifiers, ..Parts::operands(operands.into_iter().flatten()) }
}

pub fn cache(it: &Instruction) -> Parts {
    Parts { modifiers: trailing_modifiers(it).collect(), ..Parts::default() }
}

fn flags(it: &Instruction, is_wanted: impl Fn(Flag) -> bool) -> impl Iterator<Item = String> {
    it.flags.iter().filter(move |&flag| is_wanted(flag)).map(|flag| <&str>::from(flag).to_owned())
}

fn trailing_modifiers(it: &Instruction) -> impl Iterator<Item = String> {
    let is_in_name = it.memory().is_some_and(|it| it.writes_lds);
    let is_last = move |flag| match flag {
        Flag::Idxen | Flag::Offen | Flag::Unorm | Flag::Soe => false,
        Flag::Lds => !is_in_name,
        _ => true,
    };
    let policy = it.policy.into_iter().flat_map(|policy| cache_policy(it, policy));
    flags(it, |flag| flag == Flag::Unorm).chain(policy).chain(flags(it, is_last))
}

fn cache_policy(it: &Instruction, CachePolicy { scope, hint }: CachePolicy) -> [String; 2] {
    let (is_system, transfer) = (scope == 3, it.memory().map(|it| it.transfer));
    let name = |kind: &str, names: [&str; 8]| match names[usize::from(hint)] {
        "" => format!("th:{hint:#x}"),
        name => format!("th:TH_{kind}_{name}"),
    };
    let third = |otherwise| if is_system { "BYPASS" } else { otherwise };
    let [cascade, streamed] = if scope >= 2 { ["CASCADE_RT", "CASCADE_NT"] } else { [""; 2] };
    let hint = match transfer {
        _ if hint == 0 => String::new(),
        Some(Transfer::Atomic(_)) => {
            name("ATOMIC", ["", "RETURN", "NT", "NT_RETURN", cascade, cascade, streamed, streamed])
        }
        Some(Transfer::Store { .. }) => {
            name("STORE", ["", "NT", "HT", third("WB"), "NT_RT", "RT_NT", "NT_HT", "NT_WB"])
        }
        _ => name("LOAD", ["", "NT", "HT", third("LU"), "NT_RT", "RT_NT", "NT_HT", ""]),
    };
    [hint, ["", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"][usize::from(scope)].into()]
}

fn image_address(address: ImageAddress) -> String {
    let spans = Vec::from_iter(address.spans().map(|it| it.to_string())).join(", ");
    if address.named == 1 { spans } else { format!("[{spans}]") }
}

fn dimension(dimension: Dimension) -> &'static str {
    let names = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
    names[dimension as usize % names.len()]
}

/// The defaults, 8 and UNORM, are left out.
fn typed_format(format: u8, generation: Generation) -> Option<String> {
    let Some([data, number]) = split_format(format.into(), generation) else {
        return Some(format!("format:{format}"));
    };
    let (data, number) = (DATA_FORMATS[data as usize], NUMBER_FORMATS[number as usize]);
    let names = match (generation, data, number) {
        (_, "8", "UNORM") => return None,
        (Generation::Gfx9, "8", _) => format!("BUF_NUM_FORMAT_{number}"),
        (Generation::Gfx9, _, "UNORM") => format!("BUF_DATA_FORMAT_{data}"),
        (Generation::Gfx9, ..) => format!("BUF_DATA_FORMAT_{data},BUF_NUM_FORMAT_{number}"),
        (_, "INVALID", _) => "BUF_FMT_INVALID".into(),
        _ => format!("BUF_FMT_{data}_{number}"),
    };
    Some(format!("format:[{names}]"))
}

fn hex(value: i32) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

fn immediates(it: &Instruction) -> Vec<String> {
    let value = it.immediate;
    match (it.opcode.family, it.opcode.kind) {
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
