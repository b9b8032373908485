//! Vector floating-point arithmetic. Approximate instructions give the correctly rounded result.

use super::Form::{Accumulate, CarryOut, Halves, LiteralAddend, LiteralFactor};
use super::Opcode;
use super::lane::{Flushed, FlushedHalf, Half, Raw32, Raw64, WithCarry};
use crate::math::{
    self, Format, divide, flush, fract, frexp, ldexp, mad, max, maximum, median, min, minimum,
};

pub fn opcodes() -> Vec<Opcode> {
    [single(), single_functions(), double(), half(), division()].concat()
}

fn single() -> Vec<Opcode> {
    vector_table! {
        Vop2 1 v_add_f32(a: f32, b: f32) -> f32 => a + b;
        Vop2 2 v_sub_f32(a: f32, b: f32) -> f32 => a - b;
        Vop2 3 v_subrev_f32(a: f32, b: f32) -> f32 => b - a;
        Vop2 4 v_mul_legacy_f32(a: f32, b: f32) -> f32, Lacks(Gfx90aInsts) => legacy_product(a, b);
        Vop3 673 v_mul_legacy_f32(a: f32, b: f32) -> f32, Has(Gfx90aInsts) => legacy_product(a, b);
        Vop2 5 v_mul_f32(a: f32, b: f32) -> f32 => a * b;
        Vop2 10 v_min_f32(a: f32, b: f32) -> f32 => min(a, b);
        Vop2 11 v_max_f32(a: f32, b: f32) -> f32 => max(a, b);
        Vop2 22 v_mac_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, [Accumulate], Has(MadMacF32Insts) => mad(a, b, c);
        Vop2 23 v_madmk_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, [LiteralFactor], Has(MadMacF32Insts) => mad(a, b, c);
        Vop2 24 v_madak_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, [LiteralAddend], Has(MadMacF32Insts) => mad(a, b, c);
        Vop2 23 v_fmamk_f32(a: f32, b: f32, c: f32) -> f32, [LiteralFactor], Has(Gfx940Insts) => a.mul_add(b, c);
        Vop2 24 v_fmaak_f32(a: f32, b: f32, c: f32) -> f32, [LiteralAddend], Has(Gfx940Insts) => a.mul_add(b, c);
        Vop2 59 v_fmac_f32(a: f32, b: f32, c: f32) -> f32, [Accumulate], Has(DlInsts) => a.mul_add(b, c);
        Vop3 448 v_mad_legacy_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, Has(MadMacF32Insts) => flush(legacy_product(a, b)) + c;
        Vop3 449 v_mad_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, Has(MadMacF32Insts) => mad(a, b, c);
        Vop3 459 v_fma_f32(a: f32, b: f32, c: f32) -> f32 => a.mul_add(b, c);
        Vop3 464 v_min3_f32(a: f32, b: f32, c: f32) -> f32 => min(min(a, b), c);
        Vop3 467 v_max3_f32(a: f32, b: f32, c: f32) -> f32 => max(max(a, b), c);
        Vop3 470 v_med3_f32(a: f32, b: f32, c: f32) -> f32 => median(a, b, c);
        Vop3 680 v_minimum3_f32(a: f32, b: f32, c: f32) -> f32, Has(Minimum3Maximum3F32) => minimum(minimum(a, b), c);
        Vop3 681 v_maximum3_f32(a: f32, b: f32, c: f32) -> f32, Has(Minimum3Maximum3F32) => maximum(maximum(a, b), c);
        Vop3 648 v_ldexp_f32(a: f32, n: i32) -> f32 => ldexp(a.into(), n) as f32;
        Vop3 452 v_cubeid_f32(x: f32, y: f32, z: f32) -> f32 => cube(x, y, z).face;
        Vop3 453 v_cubesc_f32(x: f32, y: f32, z: f32) -> f32 => cube(x, y, z).s;
        Vop3 454 v_cubetc_f32(x: f32, y: f32, z: f32) -> f32 => cube(x, y, z).t;
        Vop3 455 v_cubema_f32(x: f32, y: f32, z: f32) -> f32 => 2.0 * cube(x, y, z).major;
    }
}

fn single_functions() -> Vec<Opcode> {
    vector_table! {
        Vop1 27 v_fract_f32(a: f32) -> f32 => fract(a.into(), Format::Single) as f32;
        Vop1 28 v_trunc_f32(a: f32) -> f32 => math::quiet(a.trunc());
        Vop1 29 v_ceil_f32(a: f32) -> f32 => math::quiet(a.ceil());
        Vop1 30 v_rndne_f32(a: f32) -> f32 => math::quiet(a.round_ties_even());
        Vop1 31 v_floor_f32(a: f32) -> f32 => math::quiet(a.floor());
        Vop1 32 v_exp_f32(a: Flushed) -> Flushed => f64::from(a).exp2() as f32;
        Vop1 33 v_log_f32(a: Flushed) -> Flushed => f64::from(a).log2() as f32;
        Vop1 34 v_rcp_f32(a: Flushed) -> Flushed => a.recip();
        Vop1 35 v_rcp_iflag_f32(a: Flushed) -> Flushed => a.recip();
        Vop1 36 v_rsq_f32(a: Flushed) -> Flushed => math::rsqrt(a.into()) as f32;
        Vop1 39 v_sqrt_f32(a: Flushed) -> Flushed => a.sqrt();
        Vop1 41 v_sin_f32(a: f32) -> f32 => math::sin_turns(a.into()) as f32;
        Vop1 42 v_cos_f32(a: f32) -> f32 => math::cos_turns(a.into()) as f32;
        Vop1 51 v_frexp_exp_i32_f32(a: f32) -> i32 => frexp(a.into()).1;
        Vop1 52 v_frexp_mant_f32(a: f32) -> f32 => frexp(a.into()).0 as f32;
        Vop1 75 v_exp_legacy_f32(a: Flushed) -> Flushed => f64::from(a).exp2() as f32;
        Vop1 76 v_log_legacy_f32(a: Flushed) -> Flushed => f64::from(a).log2() as f32;
    }
}

fn double() -> Vec<Opcode> {
    vector_table! {
        Vop1 23 v_trunc_f64(a: f64) -> f64 => math::quiet(a.trunc());
        Vop1 24 v_ceil_f64(a: f64) -> f64 => math::quiet(a.ceil());
        Vop1 25 v_rndne_f64(a: f64) -> f64 => math::quiet(a.round_ties_even());
        Vop1 26 v_floor_f64(a: f64) -> f64 => math::quiet(a.floor());
        Vop1 37 v_rcp_f64(a: f64) -> f64 => a.recip();
        Vop1 38 v_rsq_f64(a: f64) -> f64 => math::rsqrt(a);
        Vop1 40 v_sqrt_f64(a: f64) -> f64 => a.sqrt();
        Vop1 48 v_frexp_exp_i32_f64(a: f64) -> i32 => frexp(a).1;
        Vop1 49 v_frexp_mant_f64(a: f64) -> f64 => frexp(a).0;
        Vop1 50 v_fract_f64(a: f64) -> f64 => fract(a, Format::Double);
        Vop2 4 v_fmac_f64(a: f64, b: f64, c: f64) -> f64, [Accumulate], Has(FmacF64Inst) => a.mul_add(b, c);
        Vop3 460 v_fma_f64(a: f64, b: f64, c: f64) -> f64 => a.mul_add(b, c);
        Vop3 640 v_add_f64(a: f64, b: f64) -> f64 => a + b;
        Vop3 641 v_mul_f64(a: f64, b: f64) -> f64 => a * b;
        Vop3 642 v_min_f64(a: f64, b: f64) -> f64 => min(a, b);
        Vop3 643 v_max_f64(a: f64, b: f64) -> f64 => max(a, b);
        Vop3 644 v_ldexp_f64(a: f64, n: i32) -> f64 => ldexp(a, n);
        Vop3 658 v_trig_preop_f64(a: f64, segment: u32) -> f64 => math::two_over_pi(a, segment & 31);
    }
}

fn half() -> Vec<Opcode> {
    type F = FlushedHalf;
    vector_table! {
        Vop1 61 v_rcp_f16(a: Half) -> Half => a.recip();
        Vop1 62 v_sqrt_f16(a: Half) -> Half => a.sqrt();
        Vop1 63 v_rsq_f16(a: Half) -> Half => math::rsqrt(a);
        Vop1 64 v_log_f16(a: Half) -> Half => a.log2();
        Vop1 65 v_exp_f16(a: Half) -> Half => a.exp2();
        Vop1 66 v_frexp_mant_f16(a: Half) -> Half => frexp(a).0;
        Vop1 67 v_frexp_exp_i16_f16(a: Half) -> i16 => frexp(a).1 as i16;
        Vop1 68 v_floor_f16(a: Half) -> Half => a.floor();
        Vop1 69 v_ceil_f16(a: Half) -> Half => a.ceil();
        Vop1 70 v_trunc_f16(a: Half) -> Half => a.trunc();
        Vop1 71 v_rndne_f16(a: Half) -> Half => a.round_ties_even();
        Vop1 72 v_fract_f16(a: Half) -> Half => fract(a, Format::Half);
        Vop1 73 v_sin_f16(a: Half) -> Half => math::sin_turns(a);
        Vop1 74 v_cos_f16(a: Half) -> Half => math::cos_turns(a);
        Vop2 31 v_add_f16(a: Half, b: Half) -> Half => a + b;
        Vop2 32 v_sub_f16(a: Half, b: Half) -> Half => a - b;
        Vop2 33 v_subrev_f16(a: Half, b: Half) -> Half => b - a;
        Vop2 34 v_mul_f16(a: Half, b: Half) -> Half => a * b;
        Vop2 35 v_mac_f16(a: F, b: F, c: F) -> F, [Accumulate] => half_mad(a, b, c);
        Vop2 36 v_madmk_f16(a: F, b: F, c: F) -> F, [LiteralFactor] => half_mad(a, b, c);
        Vop2 37 v_madak_f16(a: F, b: F, c: F) -> F, [LiteralAddend] => half_mad(a, b, c);
        Vop2 45 v_max_f16(a: Half, b: Half) -> Half => max(a, b);
        Vop2 46 v_min_f16(a: Half, b: Half) -> Half => min(a, b);
        Vop2 51 v_ldexp_f16(a: Half, n: i32) -> Half => ldexp(a, (n as i16).into());
        Vop3 490 v_mad_legacy_f16(a: F, b: F, c: F) -> F => half_mad(a, b, c);
        Vop3 494 v_fma_legacy_f16(a: Half, b: Half, c: Half) -> Half => a * b + c;
        Vop3 500 v_min3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => min(min(a, b), c);
        Vop3 503 v_max3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => max(max(a, b), c);
        Vop3 506 v_med3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => median(a, b, c);
        Vop3 515 v_mad_f16(a: F, b: F, c: F) -> F, [Halves] => half_mad(a, b, c);
        Vop3 518 v_fma_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => a * b + c;
    }
}

fn division() -> Vec<Opcode> {
    vector_table! {
        Vop3 478 v_div_fixup_f32(q: f32, d: f32, n: f32) -> f32 =>
            divide::fixup(q.into(), d.into(), n.into(), Format::Single) as f32;
        Vop3 479 v_div_fixup_f64(q: f64, d: f64, n: f64) -> f64 => divide::fixup(q, d, n, Format::Double);
        Vop3 495 v_div_fixup_legacy_f16(q: Half, d: Half, n: Half) -> Half => divide::fixup(q, d, n, Format::Half);
        Vop3 519 v_div_fixup_f16(q: Half, d: Half, n: Half) -> Half, [Halves] => divide::fixup(q, d, n, Format::Half);
        Vop3 480 v_div_scale_f32(a: f32, d: f32, n: f32) -> f32, [CarryOut] => {
            let (scaled, rescale) = divide::scale(a.into(), d.into(), n.into(), Format::Single);
            WithCarry(scaled as f32, rescale)
        };
        Vop3 481 v_div_scale_f64(a: f64, d: f64, n: f64) -> f64, [CarryOut] => {
            let (scaled, rescale) = divide::scale(a, d, n, Format::Double);
            WithCarry(scaled, rescale)
        };
        Vop3 482 v_div_fmas_f32(a: Raw32, b: Raw32, c: Raw32, rescale: bool) -> f32 =>
            divide::fmas([a, b, c].map(f32::from_bits), rescale);
        Vop3 483 v_div_fmas_f64(a: Raw64, b: Raw64, c: Raw64, rescale: bool) -> f64 =>
            divide::fmas([a, b, c].map(f64::from_bits), rescale);
    }
}

/// Zero times anything is zero, as in Direct3D 9.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn half_mad(a: f64, b: f64, c: f64) -> f64 {
    let product = Format::Half.flush(math::round_to_half(a * b).into());
    math::widen_half(product as u16) + c
}

/// Where a direction meets a cube map.
struct Cube {
    face: f32,
    s: f32,
    t: f32,
    major: f32,
}

fn cube(x: f32, y: f32, z: f32) -> Cube {
    let face = |positive: f32, major: f32| positive + f32::from(major < 0.0);
    let mirror = |value: f32, major: f32| if major < 0.0 { -value } else { value };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        Cube { face: face(4.0, z), s: mirror(x, z), t: -y, major: z }
    } else if y.abs() >= x.abs() {
        Cube { face: face(2.0, y), s: x, t: mirror(z, y), major: y }
    } else {
        Cube { face: face(0.0, x), s: mirror(-z, x), t: -y, major: x }
    }
}
