//! Vector floating-point arithmetic. Approximate instructions give the correctly rounded result.

use super::Form::{Accumulate, CarryOut, Halves, LiteralAddend, LiteralFactor, Uniform};
use super::Meaning;
use super::lane::{Flushed, FlushedHalf, Half, Raw32, Raw64, WithCarry};
use crate::math::{
    self, Format, divide, flush, fract, frexp, ldexp, mad, max, max_num, maximum, median, min,
    min_num, minimum,
};

pub fn meanings() -> Vec<Meaning> {
    [
        single(),
        single_functions(),
        double(),
        half(),
        extremes(),
        numeric_extremes(),
        uniform(),
        division(),
    ]
    .concat()
}

fn single() -> Vec<Meaning> {
    vector_table! {
        v_add_f32(a: f32, b: f32) -> f32 => a + b;
        v_sub_f32(a: f32, b: f32) -> f32 => a - b;
        v_subrev_f32(a: f32, b: f32) -> f32 => b - a;
        v_mul_legacy_f32 | v_mul_dx9_zero_f32(a: f32, b: f32) -> f32 => legacy_product(a, b);
        v_fma_legacy_f32 | v_fma_dx9_zero_f32(a: f32, b: f32, c: f32) -> f32 => legacy_fma(a, b, c);
        v_fmac_legacy_f32 | v_fmac_dx9_zero_f32(a: f32, b: f32, c: f32) -> f32, [Accumulate] => legacy_fma(a, b, c);
        v_mul_f32(a: f32, b: f32) -> f32 => a * b;
        v_mac_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, [Accumulate] => mad(a, b, c);
        v_madmk_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, [LiteralFactor] => mad(a, b, c);
        v_madak_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed, [LiteralAddend] => mad(a, b, c);
        v_fmamk_f32(a: f32, b: f32, c: f32) -> f32, [LiteralFactor] => a.mul_add(b, c);
        v_fmaak_f32(a: f32, b: f32, c: f32) -> f32, [LiteralAddend] => a.mul_add(b, c);
        v_fmac_f32(a: f32, b: f32, c: f32) -> f32, [Accumulate] => a.mul_add(b, c);
        v_mad_legacy_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed => flush(legacy_product(a, b)) + c;
        v_mad_f32(a: Flushed, b: Flushed, c: Flushed) -> Flushed => mad(a, b, c);
        v_fma_f32(a: f32, b: f32, c: f32) -> f32 => a.mul_add(b, c);
        v_ldexp_f32(a: f32, n: i32) -> f32 => ldexp(a.into(), n) as f32;
        v_cubeid_f32(x: f32, y: f32, z: f32) -> f32 => cube(x, y, z).face;
        v_cubesc_f32(x: f32, y: f32, z: f32) -> f32 => cube(x, y, z).s;
        v_cubetc_f32(x: f32, y: f32, z: f32) -> f32 => cube(x, y, z).t;
        v_cubema_f32(x: f32, y: f32, z: f32) -> f32 => 2.0 * cube(x, y, z).major;
    }
}

fn single_functions() -> Vec<Meaning> {
    vector_table! {
        v_fract_f32(a: f32) -> f32 => fract(a.into(), Format::Single) as f32;
        v_trunc_f32(a: f32) -> f32 => math::quiet(a.trunc());
        v_ceil_f32(a: f32) -> f32 => math::quiet(a.ceil());
        v_rndne_f32(a: f32) -> f32 => math::quiet(a.round_ties_even());
        v_floor_f32(a: f32) -> f32 => math::quiet(a.floor());
        v_exp_f32(a: Flushed) -> Flushed => f64::from(a).exp2() as f32;
        v_log_f32(a: Flushed) -> Flushed => f64::from(a).log2() as f32;
        v_rcp_f32(a: Flushed) -> Flushed => a.recip();
        v_rcp_iflag_f32(a: Flushed) -> Flushed => a.recip();
        v_rsq_f32(a: Flushed) -> Flushed => math::rsqrt(a.into()) as f32;
        v_sqrt_f32(a: Flushed) -> Flushed => a.sqrt();
        v_sin_f32(a: f32) -> f32 => math::sin_turns(a.into()) as f32;
        v_cos_f32(a: f32) -> f32 => math::cos_turns(a.into()) as f32;
        v_frexp_exp_i32_f32(a: f32) -> i32 => frexp(a.into()).1;
        v_frexp_mant_f32(a: f32) -> f32 => frexp(a.into()).0 as f32;
        v_exp_legacy_f32(a: Flushed) -> Flushed => f64::from(a).exp2() as f32;
        v_log_legacy_f32(a: Flushed) -> Flushed => f64::from(a).log2() as f32;
    }
}

fn double() -> Vec<Meaning> {
    vector_table! {
        v_trunc_f64(a: f64) -> f64 => math::quiet(a.trunc());
        v_ceil_f64(a: f64) -> f64 => math::quiet(a.ceil());
        v_rndne_f64(a: f64) -> f64 => math::quiet(a.round_ties_even());
        v_floor_f64(a: f64) -> f64 => math::quiet(a.floor());
        v_rcp_f64(a: f64) -> f64 => a.recip();
        v_rsq_f64(a: f64) -> f64 => math::rsqrt(a);
        v_sqrt_f64(a: f64) -> f64 => a.sqrt();
        v_frexp_exp_i32_f64(a: f64) -> i32 => frexp(a).1;
        v_frexp_mant_f64(a: f64) -> f64 => frexp(a).0;
        v_fract_f64(a: f64) -> f64 => fract(a, Format::Double);
        v_fmac_f64(a: f64, b: f64, c: f64) -> f64, [Accumulate] => a.mul_add(b, c);
        v_fma_f64(a: f64, b: f64, c: f64) -> f64 => a.mul_add(b, c);
        v_add_f64(a: f64, b: f64) -> f64 => a + b;
        v_mul_f64(a: f64, b: f64) -> f64 => a * b;
        v_ldexp_f64(a: f64, n: i32) -> f64 => ldexp(a, n);
        v_trig_preop_f64(a: f64, segment: u32) -> f64 => math::two_over_pi(a, segment & 31);
    }
}

fn half() -> Vec<Meaning> {
    type F = FlushedHalf;
    vector_table! {
        v_rcp_f16(a: Half) -> Half => a.recip();
        v_sqrt_f16(a: Half) -> Half => a.sqrt();
        v_rsq_f16(a: Half) -> Half => math::rsqrt(a);
        v_log_f16(a: Half) -> Half => a.log2();
        v_exp_f16(a: Half) -> Half => a.exp2();
        v_frexp_mant_f16(a: Half) -> Half => frexp(a).0;
        v_frexp_exp_i16_f16(a: Half) -> i16 => frexp(a).1 as i16;
        v_floor_f16(a: Half) -> Half => a.floor();
        v_ceil_f16(a: Half) -> Half => a.ceil();
        v_trunc_f16(a: Half) -> Half => a.trunc();
        v_rndne_f16(a: Half) -> Half => a.round_ties_even();
        v_fract_f16(a: Half) -> Half => fract(a, Format::Half);
        v_sin_f16(a: Half) -> Half => math::sin_turns(a);
        v_cos_f16(a: Half) -> Half => math::cos_turns(a);
        v_add_f16(a: Half, b: Half) -> Half => a + b;
        v_sub_f16(a: Half, b: Half) -> Half => a - b;
        v_subrev_f16(a: Half, b: Half) -> Half => b - a;
        v_mul_f16(a: Half, b: Half) -> Half => a * b;
        v_mac_f16(a: F, b: F, c: F) -> F, [Accumulate] => half_mad(a, b, c);
        v_madmk_f16(a: F, b: F, c: F) -> F, [LiteralFactor] => half_mad(a, b, c);
        v_madak_f16(a: F, b: F, c: F) -> F, [LiteralAddend] => half_mad(a, b, c);
        v_ldexp_f16(a: Half, n: i32) -> Half => ldexp(a, (n as i16).into());
        v_ldexp_f16(a: Half, n: i16) -> Half, Has(Gfx11Insts) => ldexp(a, n.into());
        v_fmac_f16(a: Half, b: Half, c: Half) -> Half, [Accumulate] => a * b + c;
        v_fmamk_f16(a: Half, b: Half, c: Half) -> Half, [LiteralFactor] => a * b + c;
        v_fmaak_f16(a: Half, b: Half, c: Half) -> Half, [LiteralAddend] => a * b + c;
        v_mad_legacy_f16(a: F, b: F, c: F) -> F => half_mad(a, b, c);
        v_fma_legacy_f16(a: Half, b: Half, c: Half) -> Half => a * b + c;
        v_mad_f16(a: F, b: F, c: F) -> F, [Halves] => half_mad(a, b, c);
        v_fma_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => a * b + c;
    }
}

fn extremes() -> Vec<Meaning> {
    vector_table! {
        v_min_f16(a: Half, b: Half) -> Half => min(a, b);
        v_max_f16(a: Half, b: Half) -> Half => max(a, b);
        v_min3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => min(min(a, b), c);
        v_max3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => max(max(a, b), c);
        v_minmax_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => max(min(a, b), c);
        v_maxmin_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => min(max(a, b), c);
        v_med3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => median([a, b, c], min, max);
        v_min_f32(a: f32, b: f32) -> f32 => min(a, b);
        v_max_f32(a: f32, b: f32) -> f32 => max(a, b);
        v_min3_f32(a: f32, b: f32, c: f32) -> f32 => min(min(a, b), c);
        v_max3_f32(a: f32, b: f32, c: f32) -> f32 => max(max(a, b), c);
        v_minmax_f32(a: f32, b: f32, c: f32) -> f32 => max(min(a, b), c);
        v_maxmin_f32(a: f32, b: f32, c: f32) -> f32 => min(max(a, b), c);
        v_med3_f32(a: f32, b: f32, c: f32) -> f32 => median([a, b, c], min, max);
        v_min_f64(a: f64, b: f64) -> f64 => min(a, b);
        v_max_f64(a: f64, b: f64) -> f64 => max(a, b);
        v_minimum_f16(a: Half, b: Half) -> Half => minimum(a, b);
        v_maximum_f16(a: Half, b: Half) -> Half => maximum(a, b);
        v_minimum3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => minimum(minimum(a, b), c);
        v_maximum3_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => maximum(maximum(a, b), c);
        v_minimummaximum_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => maximum(minimum(a, b), c);
        v_maximumminimum_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => minimum(maximum(a, b), c);
        v_minimum_f32(a: f32, b: f32) -> f32 => minimum(a, b);
        v_maximum_f32(a: f32, b: f32) -> f32 => maximum(a, b);
        v_minimum3_f32(a: f32, b: f32, c: f32) -> f32 => minimum(minimum(a, b), c);
        v_maximum3_f32(a: f32, b: f32, c: f32) -> f32 => maximum(maximum(a, b), c);
        v_minimummaximum_f32(a: f32, b: f32, c: f32) -> f32 => maximum(minimum(a, b), c);
        v_maximumminimum_f32(a: f32, b: f32, c: f32) -> f32 => minimum(maximum(a, b), c);
        v_minimum_f64(a: f64, b: f64) -> f64 => minimum(a, b);
        v_maximum_f64(a: f64, b: f64) -> f64 => maximum(a, b);
    }
}

fn numeric_extremes() -> Vec<Meaning> {
    vector_table! {
        v_min_num_f16(a: Half, b: Half) -> Half => min_num(a, b);
        v_max_num_f16(a: Half, b: Half) -> Half => max_num(a, b);
        v_min3_num_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => min_num(min_num(a, b), c);
        v_max3_num_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => max_num(max_num(a, b), c);
        v_minmax_num_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => max_num(min_num(a, b), c);
        v_maxmin_num_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => min_num(max_num(a, b), c);
        v_med3_num_f16(a: Half, b: Half, c: Half) -> Half, [Halves] => median([a, b, c], min_num, max_num);
        v_min_num_f32(a: f32, b: f32) -> f32 => min_num(a, b);
        v_max_num_f32(a: f32, b: f32) -> f32 => max_num(a, b);
        v_min3_num_f32(a: f32, b: f32, c: f32) -> f32 => min_num(min_num(a, b), c);
        v_max3_num_f32(a: f32, b: f32, c: f32) -> f32 => max_num(max_num(a, b), c);
        v_minmax_num_f32(a: f32, b: f32, c: f32) -> f32 => max_num(min_num(a, b), c);
        v_maxmin_num_f32(a: f32, b: f32, c: f32) -> f32 => min_num(max_num(a, b), c);
        v_med3_num_f32(a: f32, b: f32, c: f32) -> f32 => median([a, b, c], min_num, max_num);
        v_min_num_f64(a: f64, b: f64) -> f64 => min_num(a, b);
        v_max_num_f64(a: f64, b: f64) -> f64 => max_num(a, b);
    }
}

fn uniform() -> Vec<Meaning> {
    vector_table! {
        v_s_exp_f32(a: Flushed) -> Flushed, [Uniform] => f64::from(a).exp2() as f32;
        v_s_exp_f16(a: Half) -> Half, [Uniform] => a.exp2();
        v_s_log_f32(a: Flushed) -> Flushed, [Uniform] => f64::from(a).log2() as f32;
        v_s_log_f16(a: Half) -> Half, [Uniform] => a.log2();
        v_s_rcp_f32(a: Flushed) -> Flushed, [Uniform] => a.recip();
        v_s_rcp_f16(a: Half) -> Half, [Uniform] => a.recip();
        v_s_rsq_f32(a: Flushed) -> Flushed, [Uniform] => math::rsqrt(a.into()) as f32;
        v_s_rsq_f16(a: Half) -> Half, [Uniform] => math::rsqrt(a);
        v_s_sqrt_f32(a: Flushed) -> Flushed, [Uniform] => a.sqrt();
        v_s_sqrt_f16(a: Half) -> Half, [Uniform] => a.sqrt();
    }
}

fn division() -> Vec<Meaning> {
    vector_table! {
        v_div_fixup_f32(q: f32, d: f32, n: f32) -> f32 =>
            divide::fixup(q.into(), d.into(), n.into(), Format::Single) as f32;
        v_div_fixup_f64(q: f64, d: f64, n: f64) -> f64 => divide::fixup(q, d, n, Format::Double);
        v_div_fixup_legacy_f16(q: Half, d: Half, n: Half) -> Half => divide::fixup(q, d, n, Format::Half);
        v_div_fixup_f16(q: Half, d: Half, n: Half) -> Half, [Halves] => divide::fixup(q, d, n, Format::Half);
        v_div_scale_f32(a: f32, d: f32, n: f32) -> f32, [CarryOut] => {
            let (scaled, rescale) = divide::scale(a.into(), d.into(), n.into(), Format::Single);
            WithCarry(scaled as f32, rescale)
        };
        v_div_scale_f64(a: f64, d: f64, n: f64) -> f64, [CarryOut] => {
            let (scaled, rescale) = divide::scale(a, d, n, Format::Double);
            WithCarry(scaled, rescale)
        };
        v_div_fmas_f32(a: Raw32, b: Raw32, c: Raw32, rescale: bool) -> f32 =>
            divide::fmas([a, b, c].map(f32::from_bits), rescale);
        v_div_fmas_f64(a: Raw64, b: Raw64, c: Raw64, rescale: bool) -> f64 =>
            divide::fmas([a, b, c].map(f64::from_bits), rescale);
    }
}

/// Zero times anything is zero, as in Direct3D 9.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn legacy_fma(a: f32, b: f32, c: f32) -> f32 {
    if a == 0.0 || b == 0.0 { c } else { a.mul_add(b, c) }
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
