//! The scalar ALU. A `bool` source is SCC.

use super::lane::{Nothing, Outcome, Wide, WithCarry};
use super::{Family, Kind, Opcode, Signature};
use crate::math::{bit_field, first_set, leading_signs, leading_zeros, low_bits};

use ScalarForm::{Accumulate, CompareImmediate, Plain, SaveExec, WriteExec};
use Scc::{Carry, Kept, NonZero};

#[derive(Clone, Copy, Debug)]
pub struct ScalarAlu {
    pub signature: Signature,
    pub form: ScalarForm,
    pub scc: Scc,
    pub run: fn([u64; 4]) -> (u64, bool),
}

/// Where a scalar operation finds its sources and leaves its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarForm {
    Plain,
    /// The last source is the result's register.
    Accumulate,
    /// The first source is in the result's field.
    CompareImmediate,
    /// The last source is EXEC, which takes the result and leaves its old value in the register.
    SaveExec,
    /// The last source is EXEC, which takes the result as the register does.
    WriteExec,
}

/// What an operation leaves in SCC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scc {
    Kept,
    NonZero,
    Carry,
}

macro_rules! scalar_table {
    ($(
        $family:ident $number:literal $name:ident $sources:tt -> $result:ty,
        $scc:ident $(, $form:ident)? => $body:expr;
    )*) => {
        vec![$(Opcode::new(Family::$family, $number, stringify!($name), Kind::Scalar(ScalarAlu {
            signature: signature!($sources -> $result => $body),
            form: or_else!($($form)?; Plain),
            scc: $scc,
            run: |sources| {
                let operation = operation!($sources $body);
                Outcome::<$result>::finish(operation(sources), false)
            },
        }))),*]
    };
}

pub fn opcodes() -> Vec<Opcode> {
    [arithmetic(), logic(), bits(), moves(), comparisons()].concat()
}

fn arithmetic() -> Vec<Opcode> {
    scalar_table! {
        Sop2 0 s_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 + b as i64);
        Sop2 1 s_sub_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 - b as i64);
        Sop2 2 s_add_i32(a: i32, b: i32) -> i32, Carry => Wide(a as i64 + b as i64);
        Sop2 3 s_sub_i32(a: i32, b: i32) -> i32, Carry => Wide(a as i64 - b as i64);
        Sop2 4 s_addc_u32(a: u32, b: u32, c: bool) -> u32, Carry => Wide(a as i64 + b as i64 + c as i64);
        Sop2 5 s_subb_u32(a: u32, b: u32, c: bool) -> u32, Carry => Wide(a as i64 - b as i64 - c as i64);
        Sop2 6 s_min_i32(a: i32, b: i32) -> i32, Carry => WithCarry(a.min(b), a < b);
        Sop2 7 s_min_u32(a: u32, b: u32) -> u32, Carry => WithCarry(a.min(b), a < b);
        Sop2 8 s_max_i32(a: i32, b: i32) -> i32, Carry => WithCarry(a.max(b), a > b);
        Sop2 9 s_max_u32(a: u32, b: u32) -> u32, Carry => WithCarry(a.max(b), a > b);
        Sop2 36 s_mul_i32(a: i32, b: i32) -> i32, Kept => a.wrapping_mul(b);
        Sop2 42 s_absdiff_i32(a: i32, b: i32) -> i32, NonZero => a.wrapping_sub(b).wrapping_abs();
        Sop2 44 s_mul_hi_u32(a: u32, b: u32) -> u32, Kept => ((a as u64 * b as u64) >> 32) as u32;
        Sop2 45 s_mul_hi_i32(a: i32, b: i32) -> i32, Kept => ((a as i64 * b as i64) >> 32) as i32;
        Sop2 46 s_lshl1_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 2 + b as i64);
        Sop2 47 s_lshl2_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 4 + b as i64);
        Sop2 48 s_lshl3_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 8 + b as i64);
        Sop2 49 s_lshl4_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 16 + b as i64);
        Sop1 48 s_abs_i32(a: i32) -> i32, NonZero => a.wrapping_abs();
        Sopk 14 s_addk_i32(k: i16, d: i32) -> i32, Carry, Accumulate => Wide(d as i64 + k as i64);
        Sopk 15 s_mulk_i32(k: i16, d: i32) -> i32, Kept, Accumulate => d.wrapping_mul(k.into());
    }
}

fn logic() -> Vec<Opcode> {
    scalar_table! {
        Sop1 4 s_not_b32(a: u32) -> u32, NonZero => !a;
        Sop1 5 s_not_b64(a: u64) -> u64, NonZero => !a;
        Sop2 12 s_and_b32(a: u32, b: u32) -> u32, NonZero => a & b;
        Sop2 13 s_and_b64(a: u64, b: u64) -> u64, NonZero => a & b;
        Sop2 14 s_or_b32(a: u32, b: u32) -> u32, NonZero => a | b;
        Sop2 15 s_or_b64(a: u64, b: u64) -> u64, NonZero => a | b;
        Sop2 16 s_xor_b32(a: u32, b: u32) -> u32, NonZero => a ^ b;
        Sop2 17 s_xor_b64(a: u64, b: u64) -> u64, NonZero => a ^ b;
        Sop2 18 s_andn2_b32(a: u32, b: u32) -> u32, NonZero => a & !b;
        Sop2 19 s_andn2_b64(a: u64, b: u64) -> u64, NonZero => a & !b;
        Sop2 20 s_orn2_b32(a: u32, b: u32) -> u32, NonZero => a | !b;
        Sop2 21 s_orn2_b64(a: u64, b: u64) -> u64, NonZero => a | !b;
        Sop2 22 s_nand_b32(a: u32, b: u32) -> u32, NonZero => !(a & b);
        Sop2 23 s_nand_b64(a: u64, b: u64) -> u64, NonZero => !(a & b);
        Sop2 24 s_nor_b32(a: u32, b: u32) -> u32, NonZero => !(a | b);
        Sop2 25 s_nor_b64(a: u64, b: u64) -> u64, NonZero => !(a | b);
        Sop2 26 s_xnor_b32(a: u32, b: u32) -> u32, NonZero => !(a ^ b);
        Sop2 27 s_xnor_b64(a: u64, b: u64) -> u64, NonZero => !(a ^ b);
        Sop1 32 s_and_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a & exec;
        Sop1 33 s_or_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a | exec;
        Sop1 34 s_xor_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a ^ exec;
        Sop1 35 s_andn2_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a & !exec;
        Sop1 36 s_orn2_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a | !exec;
        Sop1 37 s_nand_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !(a & exec);
        Sop1 38 s_nor_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !(a | exec);
        Sop1 39 s_xnor_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !(a ^ exec);
        Sop1 51 s_andn1_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !a & exec;
        Sop1 52 s_orn1_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !a | exec;
        Sop1 53 s_andn1_wrexec_b64(a: u64, exec: u64) -> u64, NonZero, WriteExec => !a & exec;
        Sop1 54 s_andn2_wrexec_b64(a: u64, exec: u64) -> u64, NonZero, WriteExec => a & !exec;
    }
}

fn bits() -> Vec<Opcode> {
    scalar_table! {
        Sop2 28 s_lshl_b32(a: u32, n: u32) -> u32, NonZero => a.wrapping_shl(n);
        Sop2 29 s_lshl_b64(a: u64, n: u32) -> u64, NonZero => a.wrapping_shl(n);
        Sop2 30 s_lshr_b32(a: u32, n: u32) -> u32, NonZero => a.wrapping_shr(n);
        Sop2 31 s_lshr_b64(a: u64, n: u32) -> u64, NonZero => a.wrapping_shr(n);
        Sop2 32 s_ashr_i32(a: i32, n: u32) -> i32, NonZero => a.wrapping_shr(n);
        Sop2 33 s_ashr_i64(a: i64, n: u32) -> i64, NonZero => a.wrapping_shr(n);
        Sop2 34 s_bfm_b32(n: u32, at: u32) -> u32, Kept => (low_bits(n & 31) as u32).wrapping_shl(at);
        Sop2 35 s_bfm_b64(n: u32, at: u32) -> u64, Kept => low_bits(n & 63).wrapping_shl(at);
        Sop2 37 s_bfe_u32(a: u32, f: u32) -> u32, NonZero => a.wrapping_shr(f) & low_bits(width(f)) as u32;
        Sop2 38 s_bfe_i32(a: i32, f: u32) -> i32, NonZero => bit_field(a.into(), f & 31, width(f)) as i32;
        Sop2 39 s_bfe_u64(a: u64, f: u32) -> u64, NonZero => a.wrapping_shr(f) & low_bits(width(f));
        Sop2 40 s_bfe_i64(a: i64, f: u32) -> i64, NonZero => bit_field(a, f & 63, width(f));
        Sop1 6 s_wqm_b32(a: u32) -> u32, NonZero => whole_quads(a.into()) as u32;
        Sop1 7 s_wqm_b64(a: u64) -> u64, NonZero => whole_quads(a);
        Sop1 8 s_brev_b32(a: u32) -> u32, Kept => a.reverse_bits();
        Sop1 9 s_brev_b64(a: u64) -> u64, Kept => a.reverse_bits();
        Sop1 10 s_bcnt0_i32_b32(a: u32) -> u32, NonZero => a.count_zeros();
        Sop1 11 s_bcnt0_i32_b64(a: u64) -> u32, NonZero => a.count_zeros();
        Sop1 12 s_bcnt1_i32_b32(a: u32) -> u32, NonZero => a.count_ones();
        Sop1 13 s_bcnt1_i32_b64(a: u64) -> u32, NonZero => a.count_ones();
        Sop1 14 s_ff0_i32_b32(a: u32) -> u32, Kept => first_set((!a).into());
        Sop1 15 s_ff0_i32_b64(a: u64) -> u32, Kept => first_set(!a);
        Sop1 16 s_ff1_i32_b32(a: u32) -> u32, Kept => first_set(a.into());
        Sop1 17 s_ff1_i32_b64(a: u64) -> u32, Kept => first_set(a);
        Sop1 18 s_flbit_i32_b32(a: u32) -> u32, Kept => leading_zeros(a.into(), 32);
        Sop1 19 s_flbit_i32_b64(a: u64) -> u32, Kept => leading_zeros(a, 64);
        Sop1 20 s_flbit_i32(a: i32) -> u32, Kept => leading_signs(a.into(), 32);
        Sop1 21 s_flbit_i32_i64(a: i64) -> u32, Kept => leading_signs(a, 64);
        Sop1 24 s_bitset0_b32(n: u32, d: u32) -> u32, Kept, Accumulate => d & !1u32.wrapping_shl(n);
        Sop1 25 s_bitset0_b64(n: u32, d: u64) -> u64, Kept, Accumulate => d & !1u64.wrapping_shl(n);
        Sop1 26 s_bitset1_b32(n: u32, d: u32) -> u32, Kept, Accumulate => d | 1u32.wrapping_shl(n);
        Sop1 27 s_bitset1_b64(n: u32, d: u64) -> u64, Kept, Accumulate => d | 1u64.wrapping_shl(n);
        Sop1 40 s_quadmask_b32(a: u32) -> u32, NonZero => quad_mask(a.into()) as u32;
        Sop1 41 s_quadmask_b64(a: u64) -> u64, NonZero => quad_mask(a);
        Sop1 55 s_bitreplicate_b64_b32(a: u32) -> u64, Kept => double_bits(a);
    }
}

fn moves() -> Vec<Opcode> {
    scalar_table! {
        Sop1 0 s_mov_b32(a: u32) -> u32, Kept => a;
        Sop1 1 s_mov_b64(a: u64) -> u64, Kept => a;
        Sop1 2 s_cmov_b32(a: u32, c: bool, d: u32) -> u32, Kept, Accumulate => if c { a } else { d };
        Sop1 3 s_cmov_b64(a: u64, c: bool, d: u64) -> u64, Kept, Accumulate => if c { a } else { d };
        Sop1 22 s_sext_i32_i8(a: i32) -> i32, Kept => a as i8 as i32;
        Sop1 23 s_sext_i32_i16(a: i32) -> i32, Kept => a as i16 as i32;
        Sop2 10 s_cselect_b32(a: u32, b: u32, c: bool) -> u32, Kept => if c { a } else { b };
        Sop2 11 s_cselect_b64(a: u64, b: u64, c: bool) -> u64, Kept => if c { a } else { b };
        Sop2 50 s_pack_ll_b32_b16(a: u32, b: u32) -> u32, Kept => a & 0xffff | b << 16;
        Sop2 51 s_pack_lh_b32_b16(a: u32, b: u32) -> u32, Kept => a & 0xffff | b & 0xffff_0000;
        Sop2 52 s_pack_hh_b32_b16(a: u32, b: u32) -> u32, Kept => a >> 16 | b & 0xffff_0000;
        Sopk 0 s_movk_i32(k: i16) -> i32, Kept => k as i32;
        Sopk 1 s_cmovk_i32(k: i16, c: bool, d: i32) -> i32, Kept, Accumulate => if c { k as i32 } else { d };
    }
}

fn comparisons() -> Vec<Opcode> {
    scalar_table! {
        Sopc 0 s_cmp_eq_i32(a: i32, b: i32) -> Nothing, Carry => holds(a == b);
        Sopc 1 s_cmp_lg_i32(a: i32, b: i32) -> Nothing, Carry => holds(a != b);
        Sopc 2 s_cmp_gt_i32(a: i32, b: i32) -> Nothing, Carry => holds(a > b);
        Sopc 3 s_cmp_ge_i32(a: i32, b: i32) -> Nothing, Carry => holds(a >= b);
        Sopc 4 s_cmp_lt_i32(a: i32, b: i32) -> Nothing, Carry => holds(a < b);
        Sopc 5 s_cmp_le_i32(a: i32, b: i32) -> Nothing, Carry => holds(a <= b);
        Sopc 6 s_cmp_eq_u32(a: u32, b: u32) -> Nothing, Carry => holds(a == b);
        Sopc 7 s_cmp_lg_u32(a: u32, b: u32) -> Nothing, Carry => holds(a != b);
        Sopc 8 s_cmp_gt_u32(a: u32, b: u32) -> Nothing, Carry => holds(a > b);
        Sopc 9 s_cmp_ge_u32(a: u32, b: u32) -> Nothing, Carry => holds(a >= b);
        Sopc 10 s_cmp_lt_u32(a: u32, b: u32) -> Nothing, Carry => holds(a < b);
        Sopc 11 s_cmp_le_u32(a: u32, b: u32) -> Nothing, Carry => holds(a <= b);
        Sopc 12 s_bitcmp0_b32(a: u32, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 0);
        Sopc 13 s_bitcmp1_b32(a: u32, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 1);
        Sopc 14 s_bitcmp0_b64(a: u64, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 0);
        Sopc 15 s_bitcmp1_b64(a: u64, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 1);
        Sopc 18 s_cmp_eq_u64(a: u64, b: u64) -> Nothing, Carry => holds(a == b);
        Sopc 19 s_cmp_lg_u64(a: u64, b: u64) -> Nothing, Carry => holds(a != b);
        Sopk 2 s_cmpk_eq_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a == k as i32);
        Sopk 3 s_cmpk_lg_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a != k as i32);
        Sopk 4 s_cmpk_gt_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a > k as i32);
        Sopk 5 s_cmpk_ge_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a >= k as i32);
        Sopk 6 s_cmpk_lt_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a < k as i32);
        Sopk 7 s_cmpk_le_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a <= k as i32);
        Sopk 8 s_cmpk_eq_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a == k as u32);
        Sopk 9 s_cmpk_lg_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a != k as u32);
        Sopk 10 s_cmpk_gt_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a > k as u32);
        Sopk 11 s_cmpk_ge_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a >= k as u32);
        Sopk 12 s_cmpk_lt_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a < k as u32);
        Sopk 13 s_cmpk_le_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a <= k as u32);
    }
}

fn holds(condition: bool) -> WithCarry<()> {
    WithCarry((), condition)
}

/// The width in the second source of `s_bfe_*`.
fn width(field: u32) -> u32 {
    field >> 16 & 0x7f
}

fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 15
}

fn quad_mask(mask: u64) -> u64 {
    (0..16).map(|quad| u64::from(mask >> (4 * quad) & 15 != 0) << quad).sum()
}

fn double_bits(bits: u32) -> u64 {
    (0..32).map(|bit| (u64::from(bits >> bit & 1) * 3) << (2 * bit)).sum()
}
