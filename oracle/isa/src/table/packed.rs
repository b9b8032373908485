//! Packed and mixed-precision arithmetic. A `Packed` line gives the operation on one element.

use super::Form::{Accumulate, Dot, Gather, Mix, Packed};
use super::Opcode;
use super::lane::{Flushed, Half, HalfPair, ShortPair, Wide};
use crate::math::{bit_field, flush, low_bits, mad, max, maximum, min, minimum};

pub fn opcodes() -> Vec<Opcode> {
    [packed(), mixed(), dots()].concat()
}

fn packed() -> Vec<Opcode> {
    vector_table! {
        Vop3p 0 v_pk_mad_i16(a: i16, b: i16, c: i16) -> i16, [Packed] => Wide(a as i64 * b as i64 + c as i64);
        Vop3p 1 v_pk_mul_lo_u16(a: u16, b: u16) -> u16, [Packed] => a.wrapping_mul(b);
        Vop3p 2 v_pk_add_i16(a: i16, b: i16) -> i16, [Packed] => Wide(a as i64 + b as i64);
        Vop3p 3 v_pk_sub_i16(a: i16, b: i16) -> i16, [Packed] => Wide(a as i64 - b as i64);
        Vop3p 4 v_pk_lshlrev_b16(n: u16, a: u16) -> u16, [Packed] => a << (n & 15);
        Vop3p 5 v_pk_lshrrev_b16(n: u16, a: u16) -> u16, [Packed] => a >> (n & 15);
        Vop3p 6 v_pk_ashrrev_i16(n: u16, a: i16) -> i16, [Packed] => a >> (n & 15);
        Vop3p 7 v_pk_max_i16(a: i16, b: i16) -> i16, [Packed] => a.max(b);
        Vop3p 8 v_pk_min_i16(a: i16, b: i16) -> i16, [Packed] => a.min(b);
        Vop3p 9 v_pk_mad_u16(a: u16, b: u16, c: u16) -> u16, [Packed] => Wide(a as i64 * b as i64 + c as i64);
        Vop3p 10 v_pk_add_u16(a: u16, b: u16) -> u16, [Packed] => Wide(a as i64 + b as i64);
        Vop3p 11 v_pk_sub_u16(a: u16, b: u16) -> u16, [Packed] => Wide(a as i64 - b as i64);
        Vop3p 12 v_pk_max_u16(a: u16, b: u16) -> u16, [Packed] => a.max(b);
        Vop3p 13 v_pk_min_u16(a: u16, b: u16) -> u16, [Packed] => a.min(b);
        Vop3p 14 v_pk_fma_f16(a: Half, b: Half, c: Half) -> Half, [Packed] => a * b + c;
        Vop3p 15 v_pk_add_f16(a: Half, b: Half) -> Half, [Packed] => a + b;
        Vop3p 16 v_pk_mul_f16(a: Half, b: Half) -> Half, [Packed] => a * b;
        Vop3p 17 v_pk_min_f16(a: Half, b: Half) -> Half, [Packed] => min(a, b);
        Vop3p 18 v_pk_max_f16(a: Half, b: Half) -> Half, [Packed] => max(a, b);
        Vop3p 27 v_pk_minimum3_f16(a: Half, b: Half, c: Half) -> Half, [Packed], Has(Minimum3Maximum3PkF16) => minimum(minimum(a, b), c);
        Vop3p 28 v_pk_maximum3_f16(a: Half, b: Half, c: Half) -> Half, [Packed], Has(Minimum3Maximum3PkF16) => maximum(maximum(a, b), c);
        Vop3p 48 v_pk_fma_f32(a: f32, b: f32, c: f32) -> f32, [Packed], Has(PackedFp32Ops) => a.mul_add(b, c);
        Vop3p 49 v_pk_mul_f32(a: f32, b: f32) -> f32, [Packed], Has(PackedFp32Ops) => a * b;
        Vop3p 50 v_pk_add_f32(a: f32, b: f32) -> f32, [Packed], Has(PackedFp32Ops) => a + b;
        Vop3p 51 v_pk_mov_b32(a: u32, b: u32) -> u64, [Gather], Has(Gfx90aInsts) => a as u64 | (b as u64) << 32;
    }
}

fn mixed() -> Vec<Opcode> {
    type F = Flushed;
    let (low, high) = (Mix { high: false }, Mix { high: true });
    vector_table! {
        Vop3p 32 v_mad_mix_f32(a: F, b: F, c: F) -> F, [low], Has(MadMixInsts) => mad(a, b, c);
        Vop3p 33 v_mad_mixlo_f16(a: F, b: F, c: F) -> Half, [low], Has(MadMixInsts) => mad(a, b, c) as f64;
        Vop3p 34 v_mad_mixhi_f16(a: F, b: F, c: F) -> Half, [high], Has(MadMixInsts) => mad(a, b, c) as f64;
        Vop3p 32 v_fma_mix_f32(a: f32, b: f32, c: f32) -> f32, [low], Has(FmaMixInsts) => a.mul_add(b, c);
        Vop3p 33 v_fma_mixlo_f16(a: f32, b: f32, c: f32) -> Half, [low], Has(FmaMixInsts) => a.mul_add(b, c) as f64;
        Vop3p 34 v_fma_mixhi_f16(a: f32, b: f32, c: f32) -> Half, [high], Has(FmaMixInsts) => a.mul_add(b, c) as f64;
    }
}

fn dots() -> Vec<Opcode> {
    type S = ShortPair;
    vector_table! {
        Vop3p 35 v_dot2_f32_f16(a: HalfPair, b: HalfPair, c: Flushed) -> f32, [Dot], Has(Dot10Insts) => half_dot(a, b, c);
        Vop3p 38 v_dot2_i32_i16(a: S, b: S, c: i32) -> i32, [Dot], Has(Dot2Insts) => signed_dot(a, b, c, 16);
        Vop3p 39 v_dot2_u32_u16(a: S, b: S, c: u32) -> u32, [Dot], Has(Dot2Insts) => unsigned_dot(a, b, c, 16);
        Vop3p 40 v_dot4_i32_i8(a: u32, b: u32, c: i32) -> i32, [Dot], Has(Dot1Insts) => signed_dot(a, b, c, 8);
        Vop3p 41 v_dot4_u32_u8(a: u32, b: u32, c: u32) -> u32, [Dot], Has(Dot7Insts) => unsigned_dot(a, b, c, 8);
        Vop3p 42 v_dot8_i32_i4(a: u32, b: u32, c: i32) -> i32, [Dot], Has(Dot1Insts) => signed_dot(a, b, c, 4);
        Vop3p 43 v_dot8_u32_u4(a: u32, b: u32, c: u32) -> u32, [Dot], Has(Dot7Insts) => unsigned_dot(a, b, c, 4);
        Vop2 55 v_dot2c_f32_f16(a: HalfPair, b: HalfPair, c: Flushed) -> f32, [Accumulate], Has(Dot5Insts) => half_dot(a, b, c);
        Vop2 56 v_dot2c_i32_i16(a: u32, b: u32, c: i32) -> i32, [Accumulate], Has(Dot4Insts) => signed_dot(a, b, c, 16);
        Vop2 57 v_dot4c_i32_i8(a: u32, b: u32, c: i32) -> i32, [Accumulate], Has(Dot6Insts) => signed_dot(a, b, c, 8);
        Vop2 58 v_dot8c_i32_i4(a: u32, b: u32, c: i32) -> i32, [Accumulate], Has(Dot3Insts) => signed_dot(a, b, c, 4);
    }
}

fn half_dot(a: [f64; 2], b: [f64; 2], c: f32) -> f32 {
    flush((a[0] * b[0] + a[1] * b[1] + f64::from(c)) as f32)
}

fn signed_dot(a: u32, b: u32, c: i32, width: u32) -> Wide {
    dot(a, b, c.into(), width, |value, at| bit_field(value.into(), at, width))
}

fn unsigned_dot(a: u32, b: u32, c: u32, width: u32) -> Wide {
    dot(a, b, c.into(), width, |value, at| (u64::from(value >> at) & low_bits(width)) as i64)
}

fn dot(a: u32, b: u32, c: i64, width: u32, element: impl Fn(u32, u32) -> i64) -> Wide {
    let products = (0..32).step_by(width as usize).map(|at| element(a, at) * element(b, at));
    Wide(products.sum::<i64>() + c)
}
