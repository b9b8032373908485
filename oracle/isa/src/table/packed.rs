//! Packed and mixed-precision arithmetic. A `Packed` line gives the operation on one element.

use super::Form::{Accumulate, Dot, Gather, Mix, Packed};
use super::Meaning;
use super::lane::{Flushed, Half, HalfPair, ShortPair, Signedness, Wide};
use crate::math::{bit_field, flush, low_bits, mad, max, max_num, maximum, min, min_num, minimum};

pub fn meanings() -> Vec<Meaning> {
    [packed(), mixed(), dots()].concat()
}

fn packed() -> Vec<Meaning> {
    vector_table! {
        v_pk_mad_i16(a: i16, b: i16, c: i16) -> i16, [Packed] => Wide(a as i64 * b as i64 + c as i64);
        v_pk_mul_lo_u16(a: u16, b: u16) -> u16, [Packed] => a.wrapping_mul(b);
        v_pk_add_i16(a: i16, b: i16) -> i16, [Packed] => Wide(a as i64 + b as i64);
        v_pk_sub_i16(a: i16, b: i16) -> i16, [Packed] => Wide(a as i64 - b as i64);
        v_pk_lshlrev_b16(n: u16, a: u16) -> u16, [Packed] => a << (n & 15);
        v_pk_lshrrev_b16(n: u16, a: u16) -> u16, [Packed] => a >> (n & 15);
        v_pk_ashrrev_i16(n: u16, a: i16) -> i16, [Packed] => a >> (n & 15);
        v_pk_max_i16(a: i16, b: i16) -> i16, [Packed] => a.max(b);
        v_pk_min_i16(a: i16, b: i16) -> i16, [Packed] => a.min(b);
        v_pk_mad_u16(a: u16, b: u16, c: u16) -> u16, [Packed] => Wide(a as i64 * b as i64 + c as i64);
        v_pk_add_u16(a: u16, b: u16) -> u16, [Packed] => Wide(a as i64 + b as i64);
        v_pk_sub_u16(a: u16, b: u16) -> u16, [Packed] => Wide(a as i64 - b as i64);
        v_pk_max_u16(a: u16, b: u16) -> u16, [Packed] => a.max(b);
        v_pk_min_u16(a: u16, b: u16) -> u16, [Packed] => a.min(b);
        v_pk_fma_f16(a: Half, b: Half, c: Half) -> Half, [Packed] => a * b + c;
        v_pk_add_f16(a: Half, b: Half) -> Half, [Packed] => a + b;
        v_pk_mul_f16(a: Half, b: Half) -> Half, [Packed] => a * b;
        v_pk_min_f16(a: Half, b: Half) -> Half, [Packed] => min(a, b);
        v_pk_max_f16(a: Half, b: Half) -> Half, [Packed] => max(a, b);
        v_pk_min_num_f16(a: Half, b: Half) -> Half, [Packed] => min_num(a, b);
        v_pk_max_num_f16(a: Half, b: Half) -> Half, [Packed] => max_num(a, b);
        v_pk_minimum_f16(a: Half, b: Half) -> Half, [Packed] => minimum(a, b);
        v_pk_maximum_f16(a: Half, b: Half) -> Half, [Packed] => maximum(a, b);
        v_pk_minimum3_f16(a: Half, b: Half, c: Half) -> Half, [Packed] => minimum(minimum(a, b), c);
        v_pk_maximum3_f16(a: Half, b: Half, c: Half) -> Half, [Packed] => maximum(maximum(a, b), c);
        v_pk_fma_f32(a: f32, b: f32, c: f32) -> f32, [Packed] => a.mul_add(b, c);
        v_pk_mul_f32(a: f32, b: f32) -> f32, [Packed] => a * b;
        v_pk_add_f32(a: f32, b: f32) -> f32, [Packed] => a + b;
        v_pk_mov_b32(a: u32, b: u32) -> u64, [Gather] => a as u64 | (b as u64) << 32;
    }
}

fn mixed() -> Vec<Meaning> {
    type F = Flushed;
    let (low, high) = (Mix { high: false }, Mix { high: true });
    vector_table! {
        v_mad_mix_f32(a: F, b: F, c: F) -> F, [low] => mad(a, b, c);
        v_mad_mixlo_f16(a: F, b: F, c: F) -> Half, [low] => mad(a, b, c) as f64;
        v_mad_mixhi_f16(a: F, b: F, c: F) -> Half, [high] => mad(a, b, c) as f64;
        v_fma_mix_f32(a: f32, b: f32, c: f32) -> f32, [low] => a.mul_add(b, c);
        v_fma_mixlo_f16(a: f32, b: f32, c: f32) -> Half, [low] => a.mul_add(b, c) as f64;
        v_fma_mixhi_f16(a: f32, b: f32, c: f32) -> Half, [high] => a.mul_add(b, c) as f64;
    }
}

fn dots() -> Vec<Meaning> {
    type S = ShortPair;
    vector_table! {
        v_dot2_f32_f16(a: HalfPair, b: HalfPair, c: Flushed) -> f32, [Dot] => half_dot(a, b, c);
        v_dot2_i32_i16(a: S, b: S, c: i32) -> i32, [Dot] => signed_dot(a, b, c, 16);
        v_dot2_u32_u16(a: S, b: S, c: u32) -> u32, [Dot] => unsigned_dot(a, b, c, 16);
        v_dot4_i32_i8(a: u32, b: u32, c: i32) -> i32, [Dot] => signed_dot(a, b, c, 8);
        v_dot4_u32_u8(a: u32, b: u32, c: u32) -> u32, [Dot] => unsigned_dot(a, b, c, 8);
        v_dot8_i32_i4(a: u32, b: u32, c: i32) -> i32, [Dot] => signed_dot(a, b, c, 4);
        v_dot8_u32_u4(a: u32, b: u32, c: u32) -> u32, [Dot] => unsigned_dot(a, b, c, 4);
        v_dot4_i32_iu8(a: u32, b: u32, c: i32, signed: Signedness) -> i32, [Dot] => dot([a, b], signed, c.into(), 8);
        v_dot8_i32_iu4(a: u32, b: u32, c: i32, signed: Signedness) -> i32, [Dot] => dot([a, b], signed, c.into(), 4);
        v_dot2c_f32_f16 | v_dot2acc_f32_f16(a: HalfPair, b: HalfPair, c: Flushed) -> f32, [Accumulate] => half_dot(a, b, c);
        v_dot2c_i32_i16(a: u32, b: u32, c: i32) -> i32, [Accumulate] => signed_dot(a, b, c, 16);
        v_dot4c_i32_i8(a: u32, b: u32, c: i32) -> i32, [Accumulate] => signed_dot(a, b, c, 8);
        v_dot8c_i32_i4(a: u32, b: u32, c: i32) -> i32, [Accumulate] => signed_dot(a, b, c, 4);
    }
}

fn half_dot(a: [f64; 2], b: [f64; 2], c: f32) -> f32 {
    flush((a[0] * b[0] + a[1] * b[1] + f64::from(c)) as f32)
}

fn signed_dot(a: u32, b: u32, c: i32, width: u32) -> Wide {
    dot([a, b], [true; 2], c.into(), width)
}

fn unsigned_dot(a: u32, b: u32, c: u32, width: u32) -> Wide {
    dot([a, b], [false; 2], c.into(), width)
}

fn dot(factors: [u32; 2], signed: [bool; 2], c: i64, width: u32) -> Wide {
    let element = |factor: usize, at| match signed[factor] {
        true => bit_field(factors[factor].into(), at, width),
        false => (u64::from(factors[factor] >> at) & low_bits(width)) as i64,
    };
    let products = (0..32).step_by(width as usize).map(|at| element(0, at) * element(1, at));
    Wide(products.sum::<i64>() + c)
}
