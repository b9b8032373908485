//! Compares the decoder with LLVM's disassembler, on random fields under every opcode number.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
use proptest::sample::{Index, select};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;
use wavesmith_gpu::{Chip, Generation, WaveSize};
use wavesmith_isa::{disassemble, opcodes};
use wavesmith_toolchain::Exit;

use crate::clang;
use crate::layouts::{Layout, layouts};

type Target = (Chip, WaveSize);

/// Half of the fields stay zero, since LLVM refuses an encoding with bits that its opcode lacks.
fn candidates(generation: Generation, draws: usize) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut lines = Vec::new();
    for &Layout(fixed, (at, width), fields) in layouts(generation) {
        for number in (0..1 << width).flat_map(|number| std::iter::repeat_n(number, draws)) {
            let mut field = |&(at, width): &(u32, u32)| {
                (u128::from(rng.random::<bool>()) * rng.random_range(0..1 << width)) << at
            };
            let others = fields.iter().map(&mut field).sum::<u128>() & !(((1 << width) - 1) << at);
            let bits = fixed | number << at | others;
            if !crashes_llvm(bits, generation) {
                let size = if generation == Generation::Gfx9 { 8 } else { 12 };
                lines.push(format!("{:?}", &bits.to_le_bytes()[..size]));
            }
        }
    }
    lines
}

/// The common causes of a crash in LLVM: the reserved SDWA selector, a constant where an AGPR may stand,
/// a literal in a long instruction or as a result, and spare bytes that begin an instruction with a literal.
fn crashes_llvm(bits: u128, generation: Generation) -> bool {
    let has_reserved_selector =
        bits & 0x8000_01ff == 0xf9 && [40, 48, 56].into_iter().any(|at| bits >> at & 7 == 7);
    if generation > Generation::Gfx9 {
        let writes_a_literal = bits & 0xff00_00ff == 0xd400_00ff;
        let ends_early =
            bits >> 94 & 3 == 2 && [64, 72].into_iter().any(|at| bits >> at & 0xff == 0xff);
        return has_reserved_selector
            || writes_a_literal
            || ends_early
            || bits >> 64 & 0x1ff == 0xff;
    }
    let may_read_agprs =
        matches!(bits >> 16 & 0xffff, 0xd3ac..=0xd3ae | 0xd3b5..=0xd3d8 | 0xd3da..=0xd3ff);
    let moves_constant_between_agprs = bits & 0xfe01_ff00 == 0x7e00_a400;
    let is_long = bits >> 26 & 0x3f == 0x34;
    is_long && [32, 41, 50].into_iter().any(|at| bits >> at & 0x1ff == 0xff)
        || has_reserved_selector
        || may_read_agprs
            && [32, 41, 50].into_iter().any(|at| (128..256).contains(&(bits >> at & 0x1ff)))
        || moves_constant_between_agprs
}

/// Each instruction that `llvm-mc` prints for `lines`, with the bytes that it encodes it as. A line that
/// crashes it is left out.
fn llvm_mc(
    target @ (chip, wave): Target,
    action: &str,
    lines: &[String],
) -> BTreeSet<(String, Vec<u8>)> {
    let halves = if chip.generation() >= Generation::Gfx11 { ",+real-true16" } else { "" };
    let arguments = format!(
        "-triple=amdgcn-amd-amdhsa -mcpu={chip} -mattr=+wavefrontsize{wave}{halves} -show-encoding \
         -disable-symbolication {action}"
    );
    let input = lines.join("\n");
    // Release 18 lacks gfx950, and some of what the other newer chips have.
    let major = if chip > Chip::Gfx90a { 21 } else { 18 };
    let output = clang(major).run_tool("llvm-mc", arguments.split(' '), input.as_bytes()).unwrap();
    match output.exit {
        Exit::Code(_) => output.text().lines().filter_map(parse_line).collect(),
        _ if lines.len() == 1 => BTreeSet::new(),
        _ => lines
            .chunks(lines.len().div_ceil(8))
            .flat_map(|it| llvm_mc(target, action, it))
            .collect(),
    }
}

/// The instructions among the candidates. LLVM's disassembler also prints many that the chip
/// lacks, so only those count that its assembler takes back.
fn valid_instructions(target: Target, candidates: &[String]) -> Vec<(String, Vec<u8>)> {
    let printed = llvm_mc(target, "-disassemble", candidates);
    let text = Vec::from_iter(printed.iter().map(|(text, _)| text.clone()));
    let assembled = llvm_mc(target, "-assemble", &text);
    let [nonsense, graphics, kept] =
        [NONSENSE, GRAPHICS, "_VGPRS|_REALTIME"].map(|it| Regex::new(it).unwrap());
    let counts =
        |text| !nonsense.is_match(text) && (!graphics.is_match(text) || kept.is_match(text));
    assembled.intersection(&printed).filter(|(text, _)| counts(text)).cloned().collect()
}

/// What LLVM assembles although it can mean nothing: an instruction that writes a constant, indexes from one,
/// takes one for a lane mask, loads from no address or selects half of a whole operand, and `v_illegal`.
const NONSENSE: &str = r"^v_\w+ src_|^s_movrels\w+ \S+ src_|^v_cndmask.* src_\w+$|^s_load\w+ \S+ null|^v_illegal|^v_sat_pk.*op_sel:\[1|^v_cvt_f32_f16.*op_sel:\[.,1";
const GRAPHICS: &str = r"\(MSG_|^exp|^l?ds_(direct|param)_load";

/// Removes the choices that LLVM's disassembler makes for no reason in the encoding. From GFX11 on it has two
/// forms of most 16-bit instructions, of which only one names low halves, and it spells a 16-bit constant now
/// as a number and now as its bits.
fn normalised(text: &str, generation: Generation) -> String {
    let repeats_halves =
        |word: &&str| word.starts_with("op_sel") && text.starts_with("v_cndmask_b16");
    let words =
        text.split_whitespace().filter(|it| !repeats_halves(it)).map(|word| word.replace(".l", ""));
    let text = words.collect::<Vec<_>>().join(" ");
    let is_ambiguous = generation == Generation::Gfx12
        && ["s_cmp", "v_cvt_pk_f32"].iter().any(|it| text.starts_with(it));
    HALVES
        .iter()
        .filter(|_| is_ambiguous)
        .fold(text, |text, (value, bits)| text.replace(value, bits))
}

const HALVES: [(&str, &str); 9] = [
    (" 0.15915494", " 0x3118"),
    (" -0.5", " 0xb800"),
    (" 0.5", " 0x3800"),
    (" -1.0", " 0xbc00"),
    (" 1.0", " 0x3c00"),
    (" -2.0", " 0xc000"),
    (" 2.0", " 0x4000"),
    (" -4.0", " 0xc400"),
    (" 4.0", " 0x4400"),
];

/// LLVM puts a comment in an instruction that it knows to be invalid.
fn parse_line(line: &str) -> Option<(String, Vec<u8>)> {
    let (text, bytes) = line.split_once("; encoding: [").filter(|_| !line.contains("/*"))?;
    let bytes =
        bytes.strip_suffix(']')?.split(',').map(|it| u8::from_str_radix(&it[2..], 16).unwrap());
    Some((text.trim().to_owned(), bytes.collect()))
}

fn agree(chip: Chip, wave: WaveSize, draws: usize) {
    let mut compared = BTreeSet::new();
    let mut differences = BTreeMap::new();
    for (expected, bytes) in valid_instructions((chip, wave), &candidates(chip.generation(), draws))
    {
        let ours = disassemble(chip, wave, &bytes);
        let normalised = |text| normalised(text, chip.generation());
        match &ours {
            Some(it) if it.size == bytes.len() && it.text.is_none() => {}
            Some(it)
                if it.size == bytes.len()
                    && it.text.as_deref().map(normalised) == Some(normalised(&expected)) =>
            {
                compared.insert(it.opcode.to_owned());
                compared.extend(
                    expected.split(' ').filter(|it| it.starts_with("v_dual")).map(String::from),
                );
            }
            _ => {
                let mnemonic = expected.split(' ').next().unwrap().to_owned();
                let text = ours.map(|it| it.text);
                differences.insert(mnemonic, format!("{expected} | {text:?} {bytes:02x?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.into_values().collect::<Vec<_>>().join("\n"));
    let missed: Vec<_> = opcodes(chip).into_iter().filter(|it| !compared.contains(*it)).collect();
    assert!(missed.is_empty(), "never compared: {missed:?}");
}

#[test]
fn gfx900_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx900, WaveSize::Wave64, 48);
}

#[test]
fn gfx90a_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx90a, WaveSize::Wave64, 48);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx942_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx942, WaveSize::Wave64, 48);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx950_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx950, WaveSize::Wave64, 48);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx1030_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx1030, WaveSize::Wave32, 32);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx1100_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx1100, WaveSize::Wave32, 32);
}

#[test]
#[ignore = "slow tier: needs clang 21"]
fn gfx1200_is_disassembled_as_llvm_does() {
    agree(Chip::Gfx1200, WaveSize::Wave32, 32);
}

#[test]
fn an_instruction_depends_on_exactly_its_own_bytes() {
    let config = ProptestConfig { cases: 20_000, failure_persistence: None, ..Default::default() };
    proptest!(config, |(chip in select(&Chip::ALL), layout: Index, noise: u128)| {
        let &Layout(fixed, opcode, fields) = *layout.get(&layouts(chip.generation()));
        let masks = fields.iter().chain([&opcode]).map(|(at, width)| ((1 << width) - 1) << at);
        let bytes = masks.fold(fixed, |bits, mask: u128| bits | noise & mask).to_le_bytes();
        let disassemble = |bytes| disassemble(chip, chip.wave_sizes()[0], bytes);
        if let Some(it) = disassemble(&bytes) {
            prop_assert_eq!(disassemble(&bytes[..it.size - 1]), None);
            prop_assert_eq!(disassemble(&bytes[..it.size]), Some(it));
        }
    });
}
