//! Which bits of a register can be set, and which can be read, on any path through some assembly. An
//! instruction that is not listed here may set or read every bit.

use super::flow::{CALLS, Direction, Flow, Instruction, registers};

/// How many instructions a value is followed through.
const DEPTH: usize = 4;

/// The low bits of their results depend only on the low bits of their operands.
const KEEP_LOW_BITS: &str = "v_mov_b32_e v_and_b32_e v_or_b32_e v_xor_b32_e v_not_b32_e v_add_u32_e \
    v_sub_u32_e v_subrev_u32_e v_mul_lo_u32 v_cndmask_b32_e v_add3_u32 v_or3_b32 v_and_or_b32";

fn number(operand: &str) -> Option<u32> {
    match operand.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => operand.parse().ok().map(i32::cast_unsigned),
    }
}

fn width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

impl Instruction<'_> {
    /// Whether it may change `register`. Only the first two operands are ever written.
    fn may_write(&self, register: &str) -> bool {
        let written = if self.is("_co_ 64_u32 64_i32 div_scale swap") { 2 } else { 1 };
        let is_store = self.is("_store ds_write");
        self.is(CALLS) || self.is("gpr_idx") || !is_store && self.names_in(..written, register)
    }
}

impl Flow<'_> {
    /// How many low bits of the 32-bit `operand` can be set before the instruction at `index`.
    pub fn active_bits(&self, index: usize, operand: &str) -> u32 {
        self.active_within(DEPTH, index, operand)
    }

    fn active_within(&self, depth: usize, index: usize, operand: &str) -> u32 {
        let is_single = registers(operand).is_some_and(|(_, it)| it.start() == it.end());
        if depth == 0 || !is_single || operand.starts_with(['-', '|']) || operand.ends_with(')') {
            return number(operand).map_or(32, width);
        }
        // A write leaves the inactive lanes of a VGPR alone, so older values can show through it. They
        // cannot if EXEC is the same where it is read.
        let run = self.straight_run_before(index);
        let last = run.clone().rev().find(|&at| self.instructions[at].may_write(operand));
        let function = self.instructions[index].function;
        let is_at_entry = run.start == self.entry_of(function) && self.is_kernel(function);
        match (last, operand) {
            (Some(at), _) if self.instructions[at].operands.first() == Some(&operand) => {
                self.active_in_result(depth - 1, at).min(32)
            }
            // The ids of a work-item take ten bits each, and a group is at most 64 deep.
            (None, "v0") if is_at_entry => {
                if self.packs_ids {
                    26
                } else {
                    10
                }
            }
            (None, "v1" | "v2") if is_at_entry && !self.packs_ids => 10,
            _ => 32,
        }
    }

    fn active_in_result(&self, depth: usize, index: usize) -> u32 {
        let it = &self.instructions[index];
        let of = |operand| self.active_within(depth, index, operand);
        let mnemonic = it.mnemonic.trim_end_matches("_e32").trim_end_matches("_e64");
        let shift = |amount: &str| number(amount).map_or(32, |it| it % 32);
        match (mnemonic, &it.operands[1..]) {
            _ if it.is("d16") => 32,
            _ if it.is("load_ubyte read_u8") => 8,
            _ if it.is("load_ushort read_u16") => 16,
            _ if !it.modifiers.is_empty() => 32,
            ("v_mov_b32" | "s_mov_b32" | "v_readfirstlane_b32", [a]) => of(a),
            ("v_and_b32" | "s_and_b32" | "v_min_u32" | "s_min_u32", [a, b]) => of(a).min(of(b)),
            ("v_or_b32" | "s_or_b32" | "v_xor_b32" | "s_xor_b32", [a, b]) => of(a).max(of(b)),
            ("v_cndmask_b32" | "s_cselect_b32", [a, b, ..]) => of(a).max(of(b)),
            ("v_add_u32" | "s_add_i32", [a, b]) => of(a).max(of(b)) + 1,
            ("v_add3_u32", [a, b, c]) => of(a).max(of(b)).max(of(c)) + 2,
            ("v_lshlrev_b32", [amount, a]) | ("s_lshl_b32", [a, amount]) => of(a) + shift(amount),
            ("v_lshrrev_b32", [amount, a]) | ("s_lshr_b32", [a, amount]) => {
                of(a).saturating_sub(shift(amount) % 32)
            }
            ("v_bfe_u32", [_, _, size]) => shift(size),
            _ => 32,
        }
    }

    /// How many low bits of the VGPR that the instruction at `index` writes can affect anything.
    pub fn demanded_bits(&self, index: usize) -> u32 {
        self.demanded_within(DEPTH, index)
    }

    fn demanded_within(&self, depth: usize, index: usize) -> u32 {
        let result = self.instructions[index].operands[0];
        let overwrites = |it: &Instruction| {
            !it.is("store write atomic d16 v_cmp mac sdwa dpp")
                && it.operands.first() == Some(&result)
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
        let is_address = |address| it.names_in(address..=address, register);
        match (it.mnemonic, &it.operands[1..]) {
            _ if it.is("_hi pk_ dot mix dpp") || it.words().any(|it| it.starts_with("op_sel")) => {
                32
            }
            _ if it.is("sdwa") => demanded_by_selects(it, register),
            _ if it.is("v_add_u16 v_sub_u16 v_mul_lo_u16") && it.modifiers.is_empty() => {
                passed_on().min(16)
            }
            _ if it.is("store_byte write_b8") && !is_address(usize::from(it.is("buffer"))) => 8,
            _ if it.is("store_short write_b16") && !is_address(usize::from(it.is("buffer"))) => 16,
            _ if it.is("v_")
                && ["16", "16_e32", "16_e64"].iter().any(|end| it.mnemonic.ends_with(end)) =>
            {
                16
            }
            ("v_bfe_i32" | "v_bfe_u32", [_, from, size]) => {
                number(from).zip(number(size)).map_or(32, |(from, size)| from % 32 + size % 32)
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
