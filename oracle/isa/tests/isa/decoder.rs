//! Compares the decoder with LLVM's disassembler, on random fields under every opcode number.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
use proptest::sample::select;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_gpu::{Chip, Feature};
use wavesmith_isa::{disassemble, opcodes};
use wavesmith_toolchain::Exit;

use crate::clang;

/// An encoding: its fixed bits, its opcode field, and its other fields as `(lowest bit, width)`.
struct Layout(u64, (u32, u32), &'static [(u32, u32)]);

const VOP: (u32, u32) = (25, 6);
const SDWA: &[(u32, u32)] = &[
    (9, 8),
    (17, 8),
    (32, 8),
    (40, 3),
    (43, 2),
    (45, 3),
    (48, 3),
    (51, 3),
    (55, 1),
    (56, 3),
    (59, 3),
    (63, 1),
];
const DPP: &[(u32, u32)] = &[(9, 8), (17, 8), (32, 8), (40, 9), (51, 1), (52, 2), (54, 2), (56, 8)];
const FLAT: &[(u32, u32)] =
    &[(0, 13), (13, 1), (16, 2), (25, 1), (32, 8), (40, 8), (48, 7), (55, 1), (56, 8)];

#[rustfmt::skip]
const LAYOUTS: &[Layout] = &[
    Layout(0x8000_0000, (23, 7), &[(0, 8), (8, 8), (16, 7), (32, 32)]),
    Layout(0x8000_00ff, (23, 7), &[(8, 8), (16, 7), (32, 32)]),
    Layout(0xbe80_0000, (8, 8), &[(0, 8), (16, 7), (32, 32)]),
    Layout(0xbf00_0000, (16, 7), &[(0, 8), (8, 8), (32, 32)]),
    Layout(0xbf80_0000, (16, 7), &[(0, 4), (4, 12)]),
    Layout(0xc000_0000, (18, 8), &[(0, 6), (6, 7), (14, 1), (16, 1), (17, 1), (32, 7), (39, 14), (57, 7)]),
    Layout(0, VOP, &[(0, 9), (9, 8), (17, 8), (32, 32)]),
    Layout(0xff, VOP, &[(9, 8), (17, 8), (32, 32)]),
    Layout(0xf9, VOP, SDWA),
    Layout(0xfa, VOP, DPP),
    Layout(0x7e00_0000, (9, 8), &[(0, 9), (17, 8), (32, 32)]),
    Layout(0x7e00_00ff, (9, 8), &[(17, 8), (32, 32)]),
    Layout(0x7e00_00f9, (9, 8), SDWA),
    Layout(0x7e00_00fa, (9, 8), DPP),
    Layout(0x7c00_0000, (17, 8), &[(0, 9), (9, 8), (32, 32)]),
    Layout(0x7c00_00f9, (17, 8), SDWA),
    Layout(0xd000_0000, (16, 10), &[(0, 8), (8, 3), (11, 4), (15, 1), (32, 9), (41, 9), (50, 9), (59, 2), (61, 3)]),
    Layout(0x0100_d200_0000, (16, 8), &[(0, 8), (32, 8), (41, 9)]),
    Layout(0xd200_0000, (16, 8), &[(0, 8), (32, 8), (41, 8)]),
    Layout(0x0400_0100_d100_0000, (16, 8), &[(0, 8), (32, 8), (41, 9), (50, 8)]),
    Layout(0x1800_0000_d380_4000, (16, 7), &[(0, 8), (32, 9), (41, 9), (50, 9)]),
    Layout(0xd800_0000, (17, 8), &[(0, 16), (16, 1), (25, 1), (32, 8), (40, 8), (48, 8), (56, 8)]),
    Layout(0xdc00_0000, (18, 7), FLAT),
    Layout(0xdc00_4000, (18, 7), FLAT),
    Layout(0xdc00_8000, (18, 7), FLAT),
    Layout(0x007f_0000_dc00_4000, (18, 7), FLAT),
    Layout(0x007f_0000_dc00_8000, (18, 7), FLAT),
    Layout(0xe000_0000, (18, 7), &[(0, 12), (12, 2), (14, 2), (17, 1), (32, 8), (40, 8), (48, 5), (55, 1), (56, 8)]),
    Layout(0xe800_0000, (15, 4), &[(0, 12), (12, 2), (14, 1), (19, 4), (23, 3), (32, 8), (40, 8), (48, 5), (53, 2), (56, 8)]),
    Layout(0xf000_0000, (18, 7), &[(7, 1), (8, 4), (12, 4), (16, 1), (17, 1), (25, 1), (32, 8), (40, 8), (48, 5), (63, 1)]),
    Layout(0xf000_0100, (18, 7), &[(12, 4), (32, 8), (40, 8), (48, 5), (53, 5), (63, 1)]),
    Layout(0xf080_0000, (18, 3), &[(8, 4), (12, 4), (32, 8), (40, 8), (48, 5), (53, 5)]),
    Layout(0xc080_0000, (18, 3), &[(6, 7)]),
    Layout(0xf000_1100, (18, 5), &[(9, 1), (13, 1), (32, 8), (40, 8), (48, 5)]),
];

/// Half of the fields stay zero, since LLVM refuses an encoding with bits that its opcode lacks.
fn candidates(draws: usize) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut lines = Vec::new();
    for &Layout(fixed, (at, width), fields) in LAYOUTS {
        for number in (0..1 << width).flat_map(|number| std::iter::repeat_n(number, draws)) {
            let mut field = |&(at, width): &(u32, u32)| {
                (u64::from(rng.random::<bool>()) * rng.random_range(0..1 << width)) << at
            };
            let others = fields.iter().map(&mut field).sum::<u64>() & !(((1 << width) - 1) << at);
            let bits = fixed | number << at | others;
            if !crashes_llvm(bits) {
                lines.push(format!("{:?}", bits.to_le_bytes()));
            }
        }
    }
    lines
}

/// The common causes of a crash in LLVM: the reserved SDWA selector, a constant where an AGPR may stand,
/// and a literal in a long instruction.
fn crashes_llvm(bits: u64) -> bool {
    let is_sdwa = bits & 0x8000_01ff == 0xf9;
    let may_read_agprs =
        matches!(bits >> 16 & 0xffff, 0xd3ac..=0xd3ae | 0xd3b5..=0xd3d8 | 0xd3da..=0xd3ff);
    let moves_constant_between_agprs = bits & 0xfe01_ff00 == 0x7e00_a400;
    let is_long = bits >> 26 & 0x3f == 0x34;
    is_long && [32, 41, 50].into_iter().any(|at| bits >> at & 0x1ff == 0xff)
        || is_sdwa && [40, 48, 56].into_iter().any(|at| bits >> at & 7 == 7)
        || may_read_agprs
            && [32, 41, 50].into_iter().any(|at| (128..256).contains(&(bits >> at & 0x1ff)))
        || moves_constant_between_agprs
}

/// Each instruction that `llvm-mc` prints for `lines`, with the bytes that it encodes it as. A line that
/// crashes it is left out.
fn llvm_mc(chip: Chip, action: &str, lines: &[String]) -> BTreeSet<(String, Vec<u8>)> {
    let arguments = format!(
        "-triple=amdgcn-amd-amdhsa -mcpu={chip} -show-encoding -disable-symbolication {action}"
    );
    let input = lines.join("\n");
    // Release 18 lacks gfx950, and some of what gfx942 has.
    let major = if chip.has(Feature::Gfx940Insts) { 21 } else { 18 };
    let output = clang(major).run_tool("llvm-mc", arguments.split(' '), input.as_bytes()).unwrap();
    match output.exit {
        Exit::Code(_) => output.text().lines().filter_map(parse_line).collect(),
        _ if lines.len() == 1 => BTreeSet::new(),
        _ => {
            lines.chunks(lines.len().div_ceil(8)).flat_map(|it| llvm_mc(chip, action, it)).collect()
        }
    }
}

/// The instructions among the candidates. LLVM's disassembler also prints many that the chip
/// lacks, so only those count that its assembler takes back.
fn valid_instructions(chip: Chip, candidates: &[String]) -> Vec<(String, Vec<u8>)> {
    let printed = llvm_mc(chip, "-disassemble", candidates);
    let text = Vec::from_iter(printed.iter().map(|(text, _)| text.clone()));
    let writes_a_constant = |text: &str| {
        text.starts_with("v_") && text.split(' ').nth(1).is_some_and(|it| it.starts_with("src_"))
    };
    let assembled = llvm_mc(chip, "-assemble", &text);
    assembled.intersection(&printed).filter(|(text, _)| !writes_a_constant(text)).cloned().collect()
}

/// LLVM puts a comment in an instruction that it knows to be invalid.
fn parse_line(line: &str) -> Option<(String, Vec<u8>)> {
    let (text, bytes) = line.split_once("; encoding: [").filter(|_| !line.contains("/*"))?;
    let bytes =
        bytes.strip_suffix(']')?.split(',').map(|it| u8::from_str_radix(&it[2..], 16).unwrap());
    Some((text.trim().to_owned(), bytes.collect()))
}

fn agree(chip: Chip, draws: usize) {
    let mut compared = BTreeSet::new();
    let mut differences = BTreeMap::new();
    for (expected, bytes) in valid_instructions(chip, &candidates(draws)) {
        let ours = disassemble(chip, &bytes);
        match &ours {
            Some(it) if it.size == bytes.len() && it.text.is_none() => {}
            Some(it) if it.size == bytes.len() && it.text.as_ref() == Some(&expected) => {
                compared.insert(it.opcode);
            }
            _ => {
                let mnemonic = expected.split(' ').next().unwrap().to_owned();
                let text = ours.map(|it| it.text);
                differences.insert(mnemonic, format!("{expected} | {text:?} {bytes:02x?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.into_values().collect::<Vec<_>>().join("\n"));
    let missed: Vec<_> = opcodes(chip).into_iter().filter(|it| !compared.contains(it)).collect();
    assert!(missed.is_empty(), "never compared: {missed:?}");
}

#[test]
fn gfx900_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx900, 48);
}

#[test]
fn gfx90a_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx90a, 48);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx942_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx942, 48);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx950_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx950, 48);
}

#[test]
fn an_instruction_depends_on_exactly_its_own_bytes() {
    let config = ProptestConfig { cases: 20_000, failure_persistence: None, ..Default::default() };
    proptest!(config, |(chip in select(&Chip::ALL), layout in 0..LAYOUTS.len(), noise in 0u64..)| {
        let Layout(fixed, opcode, fields) = LAYOUTS[layout];
        let masks = fields.iter().chain([&opcode]).map(|(at, width)| ((1 << width) - 1) << at);
        let bytes = masks.fold(fixed, |bits, mask: u64| bits | noise & mask).to_le_bytes();
        if let Some(it) = disassemble(chip, &bytes) {
            prop_assert_eq!(disassemble(chip, &bytes[..it.size - 1]), None);
            prop_assert_eq!(disassemble(chip, &bytes[..it.size]), Some(it));
        }
    });
}
