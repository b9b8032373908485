//! Conversions. Like the hardware, Rust's `as` saturates and takes NaN to zero.

use super::Form::{Halves, Unpack};
use super::Meaning;
use super::lane::{Bfloat, Half, HalfPair};
use crate::math::{Float8, Format, truncate_to_half};

pub fn meanings() -> Vec<Meaning> {
    [common(), bfloats(), float8s()].concat()
}

fn common() -> Vec<Meaning> {
    vector_table! {
        v_cvt_i32_f64(a: f64) -> i32 => a as i32;
        v_cvt_f64_i32(a: i32) -> f64 => a as f64;
        v_cvt_f32_i32(a: i32) -> f32 => a as f32;
        v_cvt_f32_u32(a: u32) -> f32 => a as f32;
        v_cvt_u32_f32(a: f32) -> u32 => a as u32;
        v_cvt_i32_f32(a: f32) -> i32 => a as i32;
        v_cvt_f16_f32(a: f32) -> Half => a as f64;
        v_cvt_f32_f16(a: Half) -> f32 => a as f32;
        v_cvt_rpi_i32_f32 | v_cvt_nearest_i32_f32(a: f32) -> i32 => (a + 0.5).floor() as i32;
        v_cvt_flr_i32_f32 | v_cvt_floor_i32_f32(a: f32) -> i32 => a.floor() as i32;
        v_cvt_off_f32_i4(a: i32) -> f32 => (a << 28 >> 28) as f32 / 16.0;
        v_cvt_f32_f64(a: f64) -> f32 => a as f32;
        v_cvt_f64_f32(a: f32) -> f64 => a as f64;
        v_cvt_f32_ubyte0(a: u32) -> f32 => a as u8 as f32;
        v_cvt_f32_ubyte1(a: u32) -> f32 => (a >> 8) as u8 as f32;
        v_cvt_f32_ubyte2(a: u32) -> f32 => (a >> 16) as u8 as f32;
        v_cvt_f32_ubyte3(a: u32) -> f32 => (a >> 24) as f32;
        v_cvt_u32_f64(a: f64) -> u32 => a as u32;
        v_cvt_f64_u32(a: u32) -> f64 => a as f64;
        v_cvt_f16_u16(a: u16) -> Half => a as f64;
        v_cvt_f16_i16(a: i16) -> Half => a as f64;
        v_cvt_u16_f16(a: Half) -> u16 => a as u16;
        v_cvt_i16_f16(a: Half) -> i16 => a as i16;
        v_cvt_norm_i16_f16(a: Half) -> u16 => snorm(a);
        v_cvt_norm_u16_f16(a: Half) -> u16 => unorm(a);
        v_sat_pk_u8_i16(a: u32) -> u32 => to_byte(a as i16) | to_byte((a >> 16) as i16) << 8;
        v_sat_pk_u8_i16(a: u32) -> u16, Has(Gfx11Insts) => (to_byte(a as i16) | to_byte((a >> 16) as i16) << 8) as u16;
        v_cvt_i32_i16(a: i16) -> i32 => i32::from(a);
        v_cvt_u32_u16(a: u16) -> u32 => u32::from(a);
        v_cvt_pk_i16_f32(a: f32, b: f32) -> u32 => pack([a, b].map(|x| x as i16 as u16));
        v_cvt_pk_u16_f32(a: f32, b: f32) -> u32 => pack([a, b].map(|x| x as u16));
        v_cvt_pk_u8_f32(a: f32, index: u32, into: u32) -> u32 => {
            let shift = 8 * (index & 3);
            into & !(0xff << shift) | (a.round_ties_even() as u8 as u32) << shift
        };
        v_cvt_pk_f16_f32(a: f32, b: f32) -> HalfPair => [a, b].map(f64::from);
        v_cvt_pknorm_i16_f32 | v_cvt_pk_norm_i16_f32(a: f32, b: f32) -> u32 => pack([a, b].map(|x| snorm(x.into())));
        v_cvt_pknorm_u16_f32 | v_cvt_pk_norm_u16_f32(a: f32, b: f32) -> u32 => pack([a, b].map(|x| unorm(x.into())));
        v_cvt_pkrtz_f16_f32 | v_cvt_pk_rtz_f16_f32(a: f32, b: f32) -> HalfPair => [a, b].map(|x| truncate_to_half(x.into()));
        v_cvt_pk_u16_u32(a: u32, b: u32) -> u32 => pack([a, b].map(|x| x.min(0xffff) as u16));
        v_cvt_pk_i16_i32(a: i32, b: i32) -> u32 => pack([a, b].map(|x| x.clamp(-0x8000, 0x7fff) as u16));
        v_cvt_pknorm_i16_f16 | v_cvt_pk_norm_i16_f16(a: Half, b: Half) -> u32, [Halves] => pack([a, b].map(snorm));
        v_cvt_pknorm_u16_f16 | v_cvt_pk_norm_u16_f16(a: Half, b: Half) -> u32, [Halves] => pack([a, b].map(unorm));
        v_pack_b32_f16(a: Half, b: Half) -> HalfPair, [Halves] => [a, b];
    }
}

fn bfloats() -> Vec<Meaning> {
    vector_table! {
        v_cvt_f32_bf16(a: Bfloat) -> f32 => f32::from_bits(u32::from(a) << 16);
        v_cvt_pk_bf16_f32(a: f32, b: f32) -> u32 =>
            pack([a, b].map(|x| Format::Bfloat.round(x.into()) as u16));
    }
}

fn float8s() -> Vec<Meaning> {
    vector_table! {
        v_cvt_f32_fp8(a: u32) -> f32, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::FP8_FNUZ.widen(a as u8);
        v_cvt_pk_f32_fp8(a: u32) -> u64, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::FP8_FNUZ.widen_pair(a);
        v_cvt_pk_fp8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8FnuzConversionInsts) => Float8::FP8_FNUZ.round_pair(a, b);
        v_cvt_f32_bf8(a: u32) -> f32, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::BF8_FNUZ.widen(a as u8);
        v_cvt_pk_f32_bf8(a: u32) -> u64, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::BF8_FNUZ.widen_pair(a);
        v_cvt_pk_bf8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8FnuzConversionInsts) => Float8::BF8_FNUZ.round_pair(a, b);
        v_cvt_f32_fp8(a: u32) -> f32, [Unpack], Has(Fp8OcpConversionInsts) => Float8::FP8.widen(a as u8);
        v_cvt_pk_f32_fp8(a: u32) -> u64, [Unpack], Has(Fp8OcpConversionInsts) => Float8::FP8.widen_pair(a);
        v_cvt_pk_fp8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8OcpConversionInsts) => Float8::FP8.round_pair(a, b);
        v_cvt_f32_bf8(a: u32) -> f32, [Unpack], Has(Fp8OcpConversionInsts) => Float8::BF8.widen(a as u8);
        v_cvt_pk_f32_bf8(a: u32) -> u64, [Unpack], Has(Fp8OcpConversionInsts) => Float8::BF8.widen_pair(a);
        v_cvt_pk_bf8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8OcpConversionInsts) => Float8::BF8.round_pair(a, b);
        v_cvt_pk_f32_fp8(a: u16) -> u64, Has(Gfx12Insts) => Float8::FP8.widen_pair(a.into());
        v_cvt_pk_f32_bf8(a: u16) -> u64, Has(Gfx12Insts) => Float8::BF8.widen_pair(a.into());
    }
}

fn pack([low, high]: [u16; 2]) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

fn to_byte(value: i16) -> u32 {
    value.clamp(0, 255) as u32
}

fn snorm(value: f64) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unorm(value: f64) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}
