//! Which bits of a register can be read, on any path through some assembly. An instruction that is not
//! listed here may read every bit.

use super::flow::{CALLS, Direction, Flow, Instruction, number};

/// How many instructions a value is followed through.
const DEPTH: usize = 6;

/// The low bits of their results depend only on the low bits of their operands.
const KEEP_LOW_BITS: &str = "v_mov_b32_e v_and_b32_e v_or_b32_e v_xor_b32_e v_not_b32_e v_add_u32_e \
    v_sub_u32_e v_subrev_u32_e v_mul_lo_u32 v_cndmask_b32_e v_add3_u32 v_or3_b32 v_and_or_b32";

fn width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

impl Flow<'_> {
    /// How many low bits of the VGPR that the instruction at `index` writes can affect anything.
    pub fn demanded_bits(&self, index: usize) -> u32 {
        self.demanded_within(DEPTH, index)
    }

    fn demanded_within(&self, depth: usize, index: usize) -> u32 {
        let result = self.instructions[index].operands[0];
        let overwrites = |it: &Instruction| {
            let keeps_some = it.is("atomic d16 mac dpp mix writelane cvt_pk _swap_b")
                || it.is("permlane")
                || it.results().iter().any(|it| it.contains('.'))
                || it.words().any(|it| it.ends_with("PRESERVE") || it.starts_with("op_sel"));
            !keeps_some && it.names_in(..it.results().len().min(1), result)
        };
        let readers = self.reach_with_stops(index, Direction::Forward, overwrites);
        let demands = readers.into_iter().map(|at| {
            let it = &self.instructions[at];
            match at {
                _ if it.is(CALLS) || it.is("gpr_idx") => 32,
                _ if !it.names_in(usize::from(overwrites(it)).., result) => 0,
                _ => self.demanded_by(depth, at, result),
            }
        });
        demands.max().unwrap_or(0)
    }

    fn demanded_by(&self, depth: usize, index: usize, register: &str) -> u32 {
        let it = &self.instructions[index];
        let passed_on = || if depth == 0 { 32 } else { self.demanded_within(depth - 1, index) };
        let is_operand = |at| it.names_in(at..=at, register);
        let named = Vec::from_iter(
            (1..it.operands.len()).filter(|&at| is_operand(at)).map(|at| it.operands[at]),
        );
        match (&*it.name, &it.operands[1..]) {
            _ if named.iter().any(|it| it.contains(".h")) => 32,
            _ if named.iter().all(|it| it.contains(".l"))
                && it.results().iter().all(|it| it.contains('.'))
                && it.is("v_")
                && !it.is("mac dpp") =>
            {
                16
            }
            // A source of `v_fma_mix` whose `op_sel_hi` is set is a half, and without `op_sel` the low one.
            (_, sources) if it.is("mix_f32") && it.modifiers.len() == 1 => {
                let halves = it.modifiers[0]
                    .strip_prefix("op_sel_hi:[")
                    .unwrap_or_default()
                    .split([',', ']']);
                let mut read = (1..=sources.len())
                    .zip(halves.chain(["0"; 3]))
                    .filter(|&(at, _)| is_operand(at));
                if read.all(|it| it.1 == "1") { 16 } else { 32 }
            }
            _ if it.is("_hi pk_ dot mix dpp") || it.words().any(|it| it.starts_with("op_sel")) => {
                32
            }
            _ if it.is("sdwa") => demanded_by_selects(it, register),
            _ if it.is("v_add_u16 v_sub_u16 v_mul_lo_u16") && it.modifiers.is_empty() => {
                passed_on().min(16)
            }
            _ if it.is("store_byte write_b8") && !is_operand(usize::from(it.is("buffer"))) => 8,
            _ if it.is("store_short write_b16") && !is_operand(usize::from(it.is("buffer"))) => 16,
            _ if it.is("v_")
                && ["16", "16_e32", "16_e64"].iter().any(|end| it.name.ends_with(end)) =>
            {
                16
            }
            ("v_bfe_i32" | "v_bfe_u32", [_, from, size]) => {
                number(from).zip(number(size)).map_or(32, |(from, size)| from % 32 + size % 32)
            }
            ("v_lshlrev_b32_e32", [amount, _]) => {
                passed_on().saturating_sub(number(amount).map_or(0, |it| it % 32)).max(5)
            }
            ("v_and_b32_e32", [mask, _]) if number(mask).is_some() => {
                number(mask).map_or(32, width)
            }
            _ if it.is(KEEP_LOW_BITS) && it.modifiers.is_empty() => passed_on(),
            _ => 32,
        }
    }
}

/// What an SDWA instruction reads of `register`.
fn demanded_by_selects(it: &Instruction, register: &str) -> u32 {
    let first = if it.is("_co_") { 2 } else { 1 };
    let sources = (0..2).filter(|source| it.names_in(first + source..=first + source, register));
    let selected = sources.map(|source| {
        let select = it.words().find_map(|it| it.strip_prefix(&format!("src{source}_sel:")));
        match select {
            Some("BYTE_0") => 8,
            Some("BYTE_1" | "WORD_0") => 16,
            _ => 32,
        }
    });
    if it.words().any(|it| it.ends_with("PRESERVE")) { 32 } else { selected.max().unwrap_or(0) }
}
