//! Which bits of a register can be set, on any path through a kernel's assembly. An instruction that is
//! not listed here may set every bit.

use std::collections::HashMap;

use regex::regex;
use wavesmith_generator::syntax::Grid;

use super::flow::{Direction, Flow, number, registers};

/// How many instructions a value is followed through.
const DEPTH: usize = 6;

pub struct KnownBits<'a> {
    pub flow: &'a Flow<'a>,
    /// The index of the kernel's first instruction.
    entry: usize,
    /// The bits that can be set in the registers which hold the ids there.
    ids: HashMap<String, u32>,
}

/// The bits that a number up to `largest` can have.
fn up_to(largest: u64) -> u32 {
    u32::try_from(largest).map_or(u32::MAX, |it| u32::MAX.unbounded_shr(it.leading_zeros()))
}

impl<'a> KnownBits<'a> {
    /// For the `kernel` of `assembly`, which is launched on `grid`.
    pub fn new(flow: &'a Flow, assembly: &str, kernel: &str, grid: Grid) -> Self {
        let [groups, block] = grid.extents().map(|it| it.map(|size| up_to(u64::from(size) - 1)));
        let descriptor = assembly.split(&format!(".amdhsa_kernel {kernel}\n")).nth(1);
        let user_sgprs = descriptor.and_then(|it| regex!(r"user_sgpr_count (\d+)").captures(it));
        let in_sgpr = user_sgprs.filter(|_| !assembly.contains("-gfx12"));
        let mut ids = HashMap::from_iter(in_sgpr.map(|it| (format!("s{}", &it[1]), groups[0])));
        // Later chips pack the ids of a work-item into v0.
        let packed = if regex!("-gfx(900|1030)").is_match(assembly) {
            0
        } else {
            block[1] << 10 | block[2] << 20
        };
        ids.extend([("v0".into(), block[0] | packed), ("ttmp9".into(), groups[0])]);
        Self { flow, entry: flow.entry_of(kernel), ids }
    }

    /// The bits of the 32-bit `operand` that can be set before the instruction at `index`.
    pub fn possible(&self, index: usize, operand: &str) -> u32 {
        self.before(DEPTH, index, operand)
    }

    fn before(&self, depth: usize, index: usize, operand: &str) -> u32 {
        if operand == "ttmp9" {
            return self.ids[operand];
        } else if let Some((register, half)) =
            operand.split_once('.').filter(|it| it.0.starts_with('v'))
        {
            return self.before(depth, index, register) >> if half == "h" { 16 } else { 0 }
                & 0xffff;
        }
        let is_single = registers(operand).is_some_and(|(_, it)| it.start() == it.end());
        if depth == 0 || !is_single || !operand.starts_with(['s', 'v']) || operand.ends_with(')') {
            return number(operand).unwrap_or(u32::MAX);
        }
        let all = &self.flow.instructions;
        let earlier =
            self.flow.reach_with_stops(index, Direction::Backward, |it| it.may_write(operand));
        let (writes, others): (Vec<_>, Vec<_>) =
            earlier.into_iter().partition(|&at| all[at].may_write(operand));
        // A write leaves the inactive lanes of a VGPR alone, so older values show through it in them.
        let shows_older = operand.starts_with('v')
            && !writes.is_empty()
            && others.iter().any(|&at| all[at].may_widen_exec());
        let first = self.flow.entry_of(all[index].function);
        let initial = match self.ids.get(operand) {
            _ if shows_older => u32::MAX,
            _ if index != first && !others.contains(&first) => 0,
            Some(&bits) if first == self.entry => bits,
            _ => u32::MAX,
        };
        writes.into_iter().fold(initial, |bits, at| match all[at].results() {
            &[result] if result == operand && bits != u32::MAX => bits | self.result(depth - 1, at),
            _ if self.shifts_zero(depth - 1, at) => bits,
            _ => u32::MAX,
        })
    }

    /// Whether the instruction at `index` shifts a pair of SGPRs that is always zero.
    fn shifts_zero(&self, depth: usize, index: usize) -> bool {
        let it = &self.flow.instructions[index];
        let pair = it.operands.get(1).filter(|_| it.is("s_lshl_b64")).and_then(|it| registers(it));
        pair.is_some_and(|(_, mut it)| {
            it.all(|it| self.before(depth, index, &format!("s{it}")) == 0)
        })
    }

    fn result(&self, depth: usize, index: usize) -> u32 {
        let it = &self.flow.instructions[index];
        let of = |operand: &str| self.before(depth, index, operand);
        let wide = |operand: &str| u64::from(of(operand));
        let left = |a, amount| number(amount).map_or(u32::MAX, |it| of(a) << (it % 32));
        let right = |a, amount| number(amount).map_or(up_to(wide(a)), |it| of(a) >> (it % 32));
        let sum =
            |a: u32, b: u32| if a & b == 0 { a | b } else { up_to(u64::from(a) + u64::from(b)) };
        let field = |a, from: u32, size: u32| of(a) >> (from % 32) & !(u32::MAX << (size % 32));
        let mnemonic = it.name.trim_end_matches("_e32").trim_end_matches("_e64");
        match (mnemonic, &it.operands[1..]) {
            _ if it.is("d16") => u32::MAX,
            _ if it.is("load_ubyte read_u8") => 0xff,
            _ if it.is("load_ushort read_u16") => 0xffff,
            _ if !it.modifiers.is_empty() => u32::MAX,
            ("s_bcnt1_i32_b64" | "s_bcnt1_i32_b32", _) => 127,
            ("v_mbcnt_lo_u32_b32" | "v_mbcnt_hi_u32_b32" | "v_bcnt_u32_b32", [_, a]) => {
                up_to(wide(a) + 32)
            }
            ("v_mov_b32" | "s_mov_b32" | "v_readfirstlane_b32", [a]) => of(a),
            ("s_movk_i32", [a]) if of(a) < 0x8000 => of(a),
            ("v_and_b32" | "s_and_b32", [a, b]) => of(a) & of(b),
            ("v_min_u32" | "s_min_u32", [a, b]) => up_to(wide(a).min(wide(b))),
            ("v_or_b32" | "s_or_b32" | "v_xor_b32" | "s_xor_b32", [a, b])
            | ("v_cndmask_b32" | "s_cselect_b32" | "v_max_u32" | "s_max_u32", [a, b, ..]) => {
                of(a) | of(b)
            }
            ("v_and_or_b32", [a, b, c]) => of(a) & of(b) | of(c),
            ("v_add_u32" | "s_add_i32" | "s_add_u32", [a, b]) => sum(of(a), of(b)),
            ("v_add3_u32", [a, b, c]) => sum(sum(of(a), of(b)), of(c)),
            ("v_lshl_add_u32" | "v_lshl_or_b32", &[a, amount, b]) => sum(left(a, amount), of(b)),
            ("s_mul_i32" | "v_mul_lo_u32" | "v_mul_u32_u24", [a, b]) => up_to(wide(a) * wide(b)),
            ("v_mad_u32_u24", [a, b, c]) => sum(up_to(wide(a) * wide(b)), of(c)),
            ("v_lshlrev_b32", &[amount, a]) | ("s_lshl_b32", &[a, amount]) => left(a, amount),
            ("v_lshrrev_b32", &[amount, a]) | ("s_lshr_b32", &[a, amount]) => right(a, amount),
            ("v_bfe_u32", &[a, from, size]) => {
                number(from).zip(number(size)).map_or(u32::MAX, |(from, size)| field(a, from, size))
            }
            ("s_bfe_u32", &[a, place]) => {
                let place = number(place).filter(|it| it >> 16 < 32);
                place.map_or(u32::MAX, |it| field(a, it, it >> 16))
            }
            _ => u32::MAX,
        }
    }
}
