//! The scalar ALU. A `bool` source is SCC.

use wavesmith_gpu::Feature;

use super::lane::{Nothing, Wide, WithCarry};
use super::{Meaning, Predicate, Signature};
use crate::math::{bit_field, first_set, leading_signs, leading_zeros, low_bits};

use ScalarForm::{Accumulate, CompareImmediate, SaveExec, WriteExec};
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
    /// The second source is a literal.
    LiteralFactor,
    /// The third source is a literal.
    LiteralAddend,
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

macro_rules! scalar_alu {
    ($form:expr, $scc:expr, $sources:tt -> $result:ty => $body:expr) => {
        $crate::table::Kind::Scalar($crate::table::ScalarAlu {
            signature: signature!($sources -> $result => $body),
            form: $form,
            scc: $scc,
            run: |sources| {
                let operation = operation!($sources $body);
                $crate::table::lane::Outcome::<$result>::finish(operation(sources), false)
            },
        })
    };
}

macro_rules! scalar_table {
    ($(
        $($name:ident)|+ ($($sources:tt)*) -> $result:ty, $scc:ident $(, $form:ident)? => $body:expr;
    )*) => {
        vec![$({
            let form = or_else!($($form)?; $crate::table::ScalarForm::Plain);
            Meaning::new(stringify!($($name)+), scalar_alu!(form, $scc, ($($sources)*) -> $result => $body))
        }),*]
    };
}

pub fn meanings() -> Vec<Meaning> {
    // The manuals differ on what a tie leaves in SCC.
    let ties = scalar_table! {
        s_max_i32(a: i32, b: i32) -> i32, Carry => WithCarry(a.max(b), a >= b);
        s_max_u32(a: u32, b: u32) -> u32, Carry => WithCarry(a.max(b), a >= b);
    };
    let ties = ties.into_iter().map(|it| it.when(Predicate::Has(Feature::Gfx11Insts))).collect();
    [arithmetic(), ties, logic(), masks(), bits(), moves(), comparisons()].concat()
}

fn arithmetic() -> Vec<Meaning> {
    scalar_table! {
        s_add_u32 | s_add_co_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 + b as i64);
        s_sub_u32 | s_sub_co_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 - b as i64);
        s_add_i32 | s_add_co_i32(a: i32, b: i32) -> i32, Carry => Wide(a as i64 + b as i64);
        s_sub_i32 | s_sub_co_i32(a: i32, b: i32) -> i32, Carry => Wide(a as i64 - b as i64);
        s_addc_u32 | s_add_co_ci_u32(a: u32, b: u32, c: bool) -> u32, Carry => Wide(a as i64 + b as i64 + c as i64);
        s_subb_u32 | s_sub_co_ci_u32(a: u32, b: u32, c: bool) -> u32, Carry => Wide(a as i64 - b as i64 - c as i64);
        s_min_i32(a: i32, b: i32) -> i32, Carry => WithCarry(a.min(b), a < b);
        s_min_u32(a: u32, b: u32) -> u32, Carry => WithCarry(a.min(b), a < b);
        s_max_i32(a: i32, b: i32) -> i32, Carry => WithCarry(a.max(b), a > b);
        s_max_u32(a: u32, b: u32) -> u32, Carry => WithCarry(a.max(b), a > b);
        s_mul_i32(a: i32, b: i32) -> i32, Kept => a.wrapping_mul(b);
        s_absdiff_i32(a: i32, b: i32) -> i32, NonZero => a.wrapping_sub(b).wrapping_abs();
        s_mul_hi_u32(a: u32, b: u32) -> u32, Kept => ((a as u64 * b as u64) >> 32) as u32;
        s_mul_hi_i32(a: i32, b: i32) -> i32, Kept => ((a as i64 * b as i64) >> 32) as i32;
        s_lshl1_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 2 + b as i64);
        s_lshl2_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 4 + b as i64);
        s_lshl3_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 8 + b as i64);
        s_lshl4_add_u32(a: u32, b: u32) -> u32, Carry => Wide(a as i64 * 16 + b as i64);
        s_add_nc_u64(a: u64, b: u64) -> u64, Kept => a.wrapping_add(b);
        s_sub_nc_u64(a: u64, b: u64) -> u64, Kept => a.wrapping_sub(b);
        s_mul_u64(a: u64, b: u64) -> u64, Kept => a.wrapping_mul(b);
        s_abs_i32(a: i32) -> i32, NonZero => a.wrapping_abs();
        s_addk_i32 | s_addk_co_i32(k: i16, d: i32) -> i32, Carry, Accumulate => Wide(d as i64 + k as i64);
        s_mulk_i32(k: i16, d: i32) -> i32, Kept, Accumulate => d.wrapping_mul(k.into());
    }
}

fn logic() -> Vec<Meaning> {
    scalar_table! {
        s_not_b32(a: u32) -> u32, NonZero => !a;
        s_not_b64(a: u64) -> u64, NonZero => !a;
        s_and_b32(a: u32, b: u32) -> u32, NonZero => a & b;
        s_and_b64(a: u64, b: u64) -> u64, NonZero => a & b;
        s_or_b32(a: u32, b: u32) -> u32, NonZero => a | b;
        s_or_b64(a: u64, b: u64) -> u64, NonZero => a | b;
        s_xor_b32(a: u32, b: u32) -> u32, NonZero => a ^ b;
        s_xor_b64(a: u64, b: u64) -> u64, NonZero => a ^ b;
        s_andn2_b32 | s_and_not1_b32(a: u32, b: u32) -> u32, NonZero => a & !b;
        s_andn2_b64 | s_and_not1_b64(a: u64, b: u64) -> u64, NonZero => a & !b;
        s_orn2_b32 | s_or_not1_b32(a: u32, b: u32) -> u32, NonZero => a | !b;
        s_orn2_b64 | s_or_not1_b64(a: u64, b: u64) -> u64, NonZero => a | !b;
        s_nand_b32(a: u32, b: u32) -> u32, NonZero => !(a & b);
        s_nand_b64(a: u64, b: u64) -> u64, NonZero => !(a & b);
        s_nor_b32(a: u32, b: u32) -> u32, NonZero => !(a | b);
        s_nor_b64(a: u64, b: u64) -> u64, NonZero => !(a | b);
        s_xnor_b32(a: u32, b: u32) -> u32, NonZero => !(a ^ b);
        s_xnor_b64(a: u64, b: u64) -> u64, NonZero => !(a ^ b);
    }
}

fn masks() -> Vec<Meaning> {
    scalar_table! {
        s_and_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => a & exec;
        s_and_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a & exec;
        s_or_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => a | exec;
        s_or_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a | exec;
        s_xor_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => a ^ exec;
        s_xor_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a ^ exec;
        s_andn2_saveexec_b32 | s_and_not1_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => a & !exec;
        s_andn2_saveexec_b64 | s_and_not1_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a & !exec;
        s_orn2_saveexec_b32 | s_or_not1_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => a | !exec;
        s_orn2_saveexec_b64 | s_or_not1_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => a | !exec;
        s_nand_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => !(a & exec);
        s_nand_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !(a & exec);
        s_nor_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => !(a | exec);
        s_nor_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !(a | exec);
        s_xnor_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => !(a ^ exec);
        s_xnor_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !(a ^ exec);
        s_andn1_saveexec_b32 | s_and_not0_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => !a & exec;
        s_andn1_saveexec_b64 | s_and_not0_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !a & exec;
        s_orn1_saveexec_b32 | s_or_not0_saveexec_b32(a: u32, exec: u32) -> u32, NonZero, SaveExec => !a | exec;
        s_orn1_saveexec_b64 | s_or_not0_saveexec_b64(a: u64, exec: u64) -> u64, NonZero, SaveExec => !a | exec;
        s_andn1_wrexec_b32 | s_and_not0_wrexec_b32(a: u32, exec: u32) -> u32, NonZero, WriteExec => !a & exec;
        s_andn1_wrexec_b64 | s_and_not0_wrexec_b64(a: u64, exec: u64) -> u64, NonZero, WriteExec => !a & exec;
        s_andn2_wrexec_b32 | s_and_not1_wrexec_b32(a: u32, exec: u32) -> u32, NonZero, WriteExec => a & !exec;
        s_andn2_wrexec_b64 | s_and_not1_wrexec_b64(a: u64, exec: u64) -> u64, NonZero, WriteExec => a & !exec;
    }
}

fn bits() -> Vec<Meaning> {
    scalar_table! {
        s_lshl_b32(a: u32, n: u32) -> u32, NonZero => a.wrapping_shl(n);
        s_lshl_b64(a: u64, n: u32) -> u64, NonZero => a.wrapping_shl(n);
        s_lshr_b32(a: u32, n: u32) -> u32, NonZero => a.wrapping_shr(n);
        s_lshr_b64(a: u64, n: u32) -> u64, NonZero => a.wrapping_shr(n);
        s_ashr_i32(a: i32, n: u32) -> i32, NonZero => a.wrapping_shr(n);
        s_ashr_i64(a: i64, n: u32) -> i64, NonZero => a.wrapping_shr(n);
        s_bfm_b32(n: u32, at: u32) -> u32, Kept => (low_bits(n & 31) as u32).wrapping_shl(at);
        s_bfm_b64(n: u32, at: u32) -> u64, Kept => low_bits(n & 63).wrapping_shl(at);
        s_bfe_u32(a: u32, f: u32) -> u32, NonZero => a.wrapping_shr(f) & low_bits(width(f)) as u32;
        s_bfe_i32(a: i32, f: u32) -> i32, NonZero => bit_field(a.into(), f & 31, width(f)) as i32;
        s_bfe_u64(a: u64, f: u32) -> u64, NonZero => a.wrapping_shr(f) & low_bits(width(f));
        s_bfe_i64(a: i64, f: u32) -> i64, NonZero => bit_field(a, f & 63, width(f));
        s_wqm_b32(a: u32) -> u32, NonZero => whole_quads(a.into()) as u32;
        s_wqm_b64(a: u64) -> u64, NonZero => whole_quads(a);
        s_brev_b32(a: u32) -> u32, Kept => a.reverse_bits();
        s_brev_b64(a: u64) -> u64, Kept => a.reverse_bits();
        s_bcnt0_i32_b32(a: u32) -> u32, NonZero => a.count_zeros();
        s_bcnt0_i32_b64(a: u64) -> u32, NonZero => a.count_zeros();
        s_bcnt1_i32_b32(a: u32) -> u32, NonZero => a.count_ones();
        s_bcnt1_i32_b64(a: u64) -> u32, NonZero => a.count_ones();
        s_ff0_i32_b32(a: u32) -> u32, Kept => first_set((!a).into());
        s_ff0_i32_b64(a: u64) -> u32, Kept => first_set(!a);
        s_ff1_i32_b32 | s_ctz_i32_b32(a: u32) -> u32, Kept => first_set(a.into());
        s_ff1_i32_b64 | s_ctz_i32_b64(a: u64) -> u32, Kept => first_set(a);
        s_flbit_i32_b32 | s_clz_i32_u32(a: u32) -> u32, Kept => leading_zeros(a.into(), 32);
        s_flbit_i32_b64 | s_clz_i32_u64(a: u64) -> u32, Kept => leading_zeros(a, 64);
        s_flbit_i32 | s_cls_i32(a: i32) -> u32, Kept => leading_signs(a.into(), 32);
        s_flbit_i32_i64 | s_cls_i32_i64(a: i64) -> u32, Kept => leading_signs(a, 64);
        s_bitset0_b32(n: u32, d: u32) -> u32, Kept, Accumulate => d & !1u32.wrapping_shl(n);
        s_bitset0_b64(n: u32, d: u64) -> u64, Kept, Accumulate => d & !1u64.wrapping_shl(n);
        s_bitset1_b32(n: u32, d: u32) -> u32, Kept, Accumulate => d | 1u32.wrapping_shl(n);
        s_bitset1_b64(n: u32, d: u64) -> u64, Kept, Accumulate => d | 1u64.wrapping_shl(n);
        s_quadmask_b32(a: u32) -> u32, NonZero => quad_mask(a.into()) as u32;
        s_quadmask_b64(a: u64) -> u64, NonZero => quad_mask(a);
        s_bitreplicate_b64_b32(a: u32) -> u64, Kept => double_bits(a);
    }
}

fn moves() -> Vec<Meaning> {
    scalar_table! {
        s_mov_b32(a: u32) -> u32, Kept => a;
        s_mov_b64(a: u64) -> u64, Kept => a;
        s_cmov_b32(a: u32, c: bool, d: u32) -> u32, Kept, Accumulate => if c { a } else { d };
        s_cmov_b64(a: u64, c: bool, d: u64) -> u64, Kept, Accumulate => if c { a } else { d };
        s_sext_i32_i8(a: i32) -> i32, Kept => a as i8 as i32;
        s_sext_i32_i16(a: i32) -> i32, Kept => a as i16 as i32;
        s_cselect_b32(a: u32, b: u32, c: bool) -> u32, Kept => if c { a } else { b };
        s_cselect_b64(a: u64, b: u64, c: bool) -> u64, Kept => if c { a } else { b };
        s_pack_ll_b32_b16(a: u32, b: u32) -> u32, Kept => a & 0xffff | b << 16;
        s_pack_lh_b32_b16(a: u32, b: u32) -> u32, Kept => a & 0xffff | b & 0xffff_0000;
        s_pack_hl_b32_b16(a: u32, b: u32) -> u32, Kept => a >> 16 | b << 16;
        s_pack_hh_b32_b16(a: u32, b: u32) -> u32, Kept => a >> 16 | b & 0xffff_0000;
        s_movk_i32(k: i16) -> i32, Kept => k as i32;
        s_cmovk_i32(k: i16, c: bool, d: i32) -> i32, Kept, Accumulate => if c { k as i32 } else { d };
    }
}

fn comparisons() -> Vec<Meaning> {
    scalar_table! {
        s_cmp_eq_i32(a: i32, b: i32) -> Nothing, Carry => holds(a == b);
        s_cmp_lg_i32(a: i32, b: i32) -> Nothing, Carry => holds(a != b);
        s_cmp_gt_i32(a: i32, b: i32) -> Nothing, Carry => holds(a > b);
        s_cmp_ge_i32(a: i32, b: i32) -> Nothing, Carry => holds(a >= b);
        s_cmp_lt_i32(a: i32, b: i32) -> Nothing, Carry => holds(a < b);
        s_cmp_le_i32(a: i32, b: i32) -> Nothing, Carry => holds(a <= b);
        s_cmp_eq_u32(a: u32, b: u32) -> Nothing, Carry => holds(a == b);
        s_cmp_lg_u32(a: u32, b: u32) -> Nothing, Carry => holds(a != b);
        s_cmp_gt_u32(a: u32, b: u32) -> Nothing, Carry => holds(a > b);
        s_cmp_ge_u32(a: u32, b: u32) -> Nothing, Carry => holds(a >= b);
        s_cmp_lt_u32(a: u32, b: u32) -> Nothing, Carry => holds(a < b);
        s_cmp_le_u32(a: u32, b: u32) -> Nothing, Carry => holds(a <= b);
        s_bitcmp0_b32(a: u32, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 0);
        s_bitcmp1_b32(a: u32, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 1);
        s_bitcmp0_b64(a: u64, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 0);
        s_bitcmp1_b64(a: u64, n: u32) -> Nothing, Carry => holds(a.wrapping_shr(n) & 1 == 1);
        s_cmp_eq_u64(a: u64, b: u64) -> Nothing, Carry => holds(a == b);
        s_cmp_lg_u64(a: u64, b: u64) -> Nothing, Carry => holds(a != b);
        s_cmpk_eq_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a == k as i32);
        s_cmpk_lg_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a != k as i32);
        s_cmpk_gt_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a > k as i32);
        s_cmpk_ge_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a >= k as i32);
        s_cmpk_lt_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a < k as i32);
        s_cmpk_le_i32(a: i32, k: i16) -> Nothing, Carry, CompareImmediate => holds(a <= k as i32);
        s_cmpk_eq_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a == k as u32);
        s_cmpk_lg_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a != k as u32);
        s_cmpk_gt_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a > k as u32);
        s_cmpk_ge_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a >= k as u32);
        s_cmpk_lt_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a < k as u32);
        s_cmpk_le_u32(a: u32, k: u16) -> Nothing, Carry, CompareImmediate => holds(a <= k as u32);
    }
}

pub(super) fn holds(condition: bool) -> WithCarry<()> {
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
