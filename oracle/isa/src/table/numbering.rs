//! Which number each opcode has on each chip. The files in `opcodes/` list them by generation:
//!
//! ```text
//! Vop2 19 v_and_b32 v_or_b32 v_xor_b32
//! Vop2 61 +DlInsts v_xnor_b32
//! Vop3p 64-87 +MaiInsts v_mfma_*
//! ```
//!
//! A line has a family, a number, the features that a chip must have (`+`) or lack (`-`), and the
//! names of consecutive opcodes. With a range of numbers, one name stands for all of them. A name
//! that has no [`Meaning`] is an instruction that the emulator does not model.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use wavesmith_gpu::{Chip, Generation};

use super::{Family, Kind, MEANINGS, Meaning, Opcode};

type Index = FxHashMap<(Family, u32), Opcode>;

/// The meanings of each name. A later one replaces an earlier on the chips that it holds for.
static NAMED: LazyLock<FxHashMap<&str, Vec<&Meaning>>> = LazyLock::new(|| {
    let mut named = FxHashMap::<_, Vec<_>>::default();
    for meaning in MEANINGS.iter() {
        meaning.names().for_each(|name| named.entry(name).or_default().push(meaning));
    }
    named
});

pub fn lookup(chip: Chip, family: Family, number: u32) -> Option<&'static Opcode> {
    index(chip).get(&(family, number))
}

/// The mnemonics that the emulator executes on `chip`, in alphabetical order.
pub fn opcodes(chip: Chip) -> Vec<&'static str> {
    let modelled = index(chip).values().filter(|it| !matches!(it.kind, Kind::Unmodelled));
    let mut names = Vec::from_iter(modelled.map(|it| it.name));
    names.sort_unstable();
    names
}

/// The name of the instruction that is printed as `mnemonic`, and the suffix for its encoding. Each
/// half of a dual issue has a short encoding.
pub fn split_encoding(mnemonic: &str) -> (String, &str) {
    if let Some(name) = mnemonic.strip_prefix("v_dual_") {
        return (format!("v_{name}"), "_e32");
    }
    let suffixes = ["_dpp", "_sdwa", "_e64", "_e32"];
    let name = suffixes.iter().fold(mnemonic, |name, it| name.strip_suffix(it).unwrap_or(name));
    (name.into(), &mnemonic[name.len()..])
}

/// The mnemonics that the instruction `name` has in any generation, oldest first. Some may come twice.
pub fn synonyms(name: &str) -> impl Iterator<Item = &str> {
    let meanings = NAMED.get(name).into_iter().flatten();
    meanings.flat_map(|it| it.names()).chain([name])
}

fn index(chip: Chip) -> &'static Index {
    static INDICES: [OnceLock<Index>; Chip::ALL.len()] = [const { OnceLock::new() }; _];
    INDICES[chip as usize].get_or_init(|| numbered(chip).collect())
}

fn numbered(chip: Chip) -> impl Iterator<Item = ((Family, u32), Opcode)> {
    let table = match chip.generation() {
        Generation::Gfx9 => include_str!("opcodes/gfx9.txt"),
        Generation::Gfx10 => include_str!("opcodes/gfx10.txt"),
        Generation::Gfx11 => include_str!("opcodes/gfx11.txt"),
        Generation::Gfx12 => include_str!("opcodes/gfx12.txt"),
    };
    let lines = table.lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
    lines.flat_map(move |it| parse(it, chip).expect("a test reads every line of the tables"))
}

fn parse(line: &'static str, chip: Chip) -> Option<Vec<((Family, u32), Opcode)>> {
    let mut words = line.split(' ');
    let (family, numbers) = (words.next()?.parse().ok()?, words.next()?);
    let (features, mut names): (Vec<_>, Vec<_>) = words.partition(|it| it.starts_with(['+', '-']));
    for (sign, feature) in features.into_iter().map(|it| it.split_at(1)) {
        if chip.has(feature.parse().ok()?) != (sign == "+") {
            return Some(Vec::new());
        }
    }
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    names = names.repeat((last - first + 1) as usize);
    let entry = |(number, name)| ((family, number), opcode(chip, family, name));
    Some((first..).zip(names).map(entry).collect())
}

fn opcode(chip: Chip, family: Family, name: &'static str) -> Opcode {
    // Each half of a dual-issue pair does what it would do alone.
    let meanings = NAMED.get(name.replace("v_dual_", "v_").as_str()).into_iter().flatten();
    match meanings.rev().find(|it| it.predicate.holds(chip)) {
        Some(it) => {
            Opcode { family, name, meaning: it.names().next().unwrap_or(name), kind: it.kind }
        }
        None => Opcode { family, name, meaning: name, kind: Kind::Unmodelled },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_opcodes_of_a_chip_share_a_number() {
        for chip in Chip::ALL {
            assert_eq!(index(chip).len(), numbered(chip).count(), "{chip}");
        }
    }

    #[test]
    fn every_name_of_an_alu_operation_is_that_of_an_opcode() {
        let used = Vec::from_iter(Chip::ALL.into_iter().flat_map(opcodes));
        let alu = MEANINGS.iter().filter(|it| !matches!(it.kind, Kind::Memory(_)));
        let unused = Vec::from_iter(alu.flat_map(Meaning::names).filter(|it| !used.contains(it)));
        assert_eq!(unused, [""; 0]);
    }
}
