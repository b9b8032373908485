//! The floating-point operations of the scalar ALU, which give what their vector counterparts do.

use super::Meaning;
use super::ScalarForm::{Accumulate, LiteralAddend, LiteralFactor};
use super::Scc::{Carry, Kept};
use super::compare::relate;
use super::lane::{Half, HalfPair, Nothing};
use super::scalar::holds;
use crate::math::{max_num, maximum, min_num, minimum, quiet, truncate_to_half};

pub fn meanings() -> Vec<Meaning> {
    [arithmetic(), conversions(), comparisons()].concat()
}

fn arithmetic() -> Vec<Meaning> {
    scalar_table! {
        s_fmamk_f32(a: f32, b: f32, c: f32) -> f32, Kept, LiteralFactor => a.mul_add(b, c);
        s_fmaak_f32(a: f32, b: f32, c: f32) -> f32, Kept, LiteralAddend => a.mul_add(b, c);
        s_add_f32(a: f32, b: f32) -> f32, Kept => a + b;
        s_sub_f32(a: f32, b: f32) -> f32, Kept => a - b;
        s_mul_f32(a: f32, b: f32) -> f32, Kept => a * b;
        s_min_num_f32(a: f32, b: f32) -> f32, Kept => min_num(a, b);
        s_max_num_f32(a: f32, b: f32) -> f32, Kept => max_num(a, b);
        s_minimum_f32(a: f32, b: f32) -> f32, Kept => minimum(a, b);
        s_maximum_f32(a: f32, b: f32) -> f32, Kept => maximum(a, b);
        s_fmac_f32(a: f32, b: f32, c: f32) -> f32, Kept, Accumulate => a.mul_add(b, c);
        s_ceil_f32(a: f32) -> f32, Kept => quiet(a.ceil());
        s_floor_f32(a: f32) -> f32, Kept => quiet(a.floor());
        s_trunc_f32(a: f32) -> f32, Kept => quiet(a.trunc());
        s_rndne_f32(a: f32) -> f32, Kept => quiet(a.round_ties_even());
        s_add_f16(a: Half, b: Half) -> Half, Kept => a + b;
        s_sub_f16(a: Half, b: Half) -> Half, Kept => a - b;
        s_mul_f16(a: Half, b: Half) -> Half, Kept => a * b;
        s_min_num_f16(a: Half, b: Half) -> Half, Kept => min_num(a, b);
        s_max_num_f16(a: Half, b: Half) -> Half, Kept => max_num(a, b);
        s_minimum_f16(a: Half, b: Half) -> Half, Kept => minimum(a, b);
        s_maximum_f16(a: Half, b: Half) -> Half, Kept => maximum(a, b);
        s_fmac_f16(a: Half, b: Half, c: Half) -> Half, Kept, Accumulate => a.mul_add(b, c);
        s_ceil_f16(a: Half) -> Half, Kept => quiet(a.ceil());
        s_floor_f16(a: Half) -> Half, Kept => quiet(a.floor());
        s_trunc_f16(a: Half) -> Half, Kept => quiet(a.trunc());
        s_rndne_f16(a: Half) -> Half, Kept => quiet(a.round_ties_even());
    }
}

fn conversions() -> Vec<Meaning> {
    scalar_table! {
        s_cvt_f32_i32(a: i32) -> f32, Kept => a as f32;
        s_cvt_f32_u32(a: u32) -> f32, Kept => a as f32;
        s_cvt_i32_f32(a: f32) -> i32, Kept => a as i32;
        s_cvt_u32_f32(a: f32) -> u32, Kept => a as u32;
        s_cvt_f16_f32(a: f32) -> Half, Kept => a as f64;
        s_cvt_f32_f16(a: Half) -> f32, Kept => a as f32;
        s_cvt_hi_f32_f16(a: HalfPair) -> f32, Kept => a[1] as f32;
        s_cvt_pk_rtz_f16_f32(a: f32, b: f32) -> HalfPair, Kept => [a, b].map(|x| truncate_to_half(x.into()));
    }
}

/// Each accepts some of the bits that [`relate`] gives.
fn comparisons() -> Vec<Meaning> {
    scalar_table! {
        s_cmp_lt_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 1 != 0);
        s_cmp_eq_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 2 != 0);
        s_cmp_le_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 3 != 0);
        s_cmp_gt_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 4 != 0);
        s_cmp_lg_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 5 != 0);
        s_cmp_ge_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 6 != 0);
        s_cmp_o_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 7 != 0);
        s_cmp_u_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 8 != 0);
        s_cmp_nge_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 9 != 0);
        s_cmp_nlg_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 10 != 0);
        s_cmp_ngt_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 11 != 0);
        s_cmp_nle_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 12 != 0);
        s_cmp_neq_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 13 != 0);
        s_cmp_nlt_f32(a: f32, b: f32) -> Nothing, Carry => holds(relate(a, b) & 14 != 0);
        s_cmp_lt_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 1 != 0);
        s_cmp_eq_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 2 != 0);
        s_cmp_le_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 3 != 0);
        s_cmp_gt_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 4 != 0);
        s_cmp_lg_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 5 != 0);
        s_cmp_ge_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 6 != 0);
        s_cmp_o_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 7 != 0);
        s_cmp_u_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 8 != 0);
        s_cmp_nge_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 9 != 0);
        s_cmp_nlg_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 10 != 0);
        s_cmp_ngt_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 11 != 0);
        s_cmp_nle_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 12 != 0);
        s_cmp_neq_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 13 != 0);
        s_cmp_nlt_f16(a: Half, b: Half) -> Nothing, Carry => holds(relate(a, b) & 14 != 0);
    }
}
