//! Conversions. Like the hardware, Rust's `as` saturates and takes NaN to zero.

use super::Form::{Halves, Unpack};
use super::Opcode;
use super::lane::{Bfloat, Half, HalfPair};
use crate::math::{Float8, Format, truncate_to_half};

pub fn opcodes() -> Vec<Opcode> {
    [common(), bfloats(), float8s()].concat()
}

fn common() -> Vec<Opcode> {
    vector_table! {
        Vop1 3 v_cvt_i32_f64(a: f64) -> i32 => a as i32;
        Vop1 4 v_cvt_f64_i32(a: i32) -> f64 => a as f64;
        Vop1 5 v_cvt_f32_i32(a: i32) -> f32 => a as f32;
        Vop1 6 v_cvt_f32_u32(a: u32) -> f32 => a as f32;
        Vop1 7 v_cvt_u32_f32(a: f32) -> u32 => a as u32;
        Vop1 8 v_cvt_i32_f32(a: f32) -> i32 => a as i32;
        Vop1 10 v_cvt_f16_f32(a: f32) -> Half => a as f64;
        Vop1 11 v_cvt_f32_f16(a: Half) -> f32 => a as f32;
        Vop1 12 v_cvt_rpi_i32_f32(a: f32) -> i32 => (a + 0.5).floor() as i32;
        Vop1 13 v_cvt_flr_i32_f32(a: f32) -> i32 => a.floor() as i32;
        Vop1 14 v_cvt_off_f32_i4(a: i32) -> f32 => (a << 28 >> 28) as f32 / 16.0;
        Vop1 15 v_cvt_f32_f64(a: f64) -> f32 => a as f32;
        Vop1 16 v_cvt_f64_f32(a: f32) -> f64 => a as f64;
        Vop1 17 v_cvt_f32_ubyte0(a: u32) -> f32 => a as u8 as f32;
        Vop1 18 v_cvt_f32_ubyte1(a: u32) -> f32 => (a >> 8) as u8 as f32;
        Vop1 19 v_cvt_f32_ubyte2(a: u32) -> f32 => (a >> 16) as u8 as f32;
        Vop1 20 v_cvt_f32_ubyte3(a: u32) -> f32 => (a >> 24) as f32;
        Vop1 21 v_cvt_u32_f64(a: f64) -> u32 => a as u32;
        Vop1 22 v_cvt_f64_u32(a: u32) -> f64 => a as f64;
        Vop1 57 v_cvt_f16_u16(a: u16) -> Half => a as f64;
        Vop1 58 v_cvt_f16_i16(a: i16) -> Half => a as f64;
        Vop1 59 v_cvt_u16_f16(a: Half) -> u16 => a as u16;
        Vop1 60 v_cvt_i16_f16(a: Half) -> i16 => a as i16;
        Vop1 77 v_cvt_norm_i16_f16(a: Half) -> u16 => snorm(a);
        Vop1 78 v_cvt_norm_u16_f16(a: Half) -> u16 => unorm(a);
        Vop1 79 v_sat_pk_u8_i16(a: u32) -> u32 => to_byte(a as i16) | to_byte((a >> 16) as i16) << 8;
        Vop3 477 v_cvt_pk_u8_f32(a: f32, index: u32, into: u32) -> u32 => {
            let shift = 8 * (index & 3);
            into & !(0xff << shift) | (a.round_ties_even() as u8 as u32) << shift
        };
        Vop3 615 v_cvt_pk_f16_f32(a: f32, b: f32) -> HalfPair, Has(CvtPkF16F32Inst) => [a, b].map(f64::from);
        Vop3 660 v_cvt_pknorm_i16_f32(a: f32, b: f32) -> u32 => pack([a, b].map(|x| snorm(x.into())));
        Vop3 661 v_cvt_pknorm_u16_f32(a: f32, b: f32) -> u32 => pack([a, b].map(|x| unorm(x.into())));
        Vop3 662 v_cvt_pkrtz_f16_f32(a: f32, b: f32) -> HalfPair => [a, b].map(|x| truncate_to_half(x.into()));
        Vop3 663 v_cvt_pk_u16_u32(a: u32, b: u32) -> u32 => pack([a, b].map(|x| x.min(0xffff) as u16));
        Vop3 664 v_cvt_pk_i16_i32(a: i32, b: i32) -> u32 => pack([a, b].map(|x| x.clamp(-0x8000, 0x7fff) as u16));
        Vop3 665 v_cvt_pknorm_i16_f16(a: Half, b: Half) -> u32, [Halves] => pack([a, b].map(snorm));
        Vop3 666 v_cvt_pknorm_u16_f16(a: Half, b: Half) -> u32, [Halves] => pack([a, b].map(unorm));
        Vop3 672 v_pack_b32_f16(a: Half, b: Half) -> HalfPair, [Halves] => [a, b];
    }
}

fn bfloats() -> Vec<Opcode> {
    vector_table! {
        Vop1 91 v_cvt_f32_bf16(a: Bfloat) -> f32, Has(Bf16ConversionInsts) => f32::from_bits(u32::from(a) << 16);
        Vop3 616 v_cvt_pk_bf16_f32(a: f32, b: f32) -> u32, Has(Bf16ConversionInsts) =>
            pack([a, b].map(|x| Format::Bfloat.round(x.into()) as u16));
    }
}

fn float8s() -> Vec<Opcode> {
    vector_table! {
        Vop1 84 v_cvt_f32_fp8(a: u32) -> f32, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::FP8_FNUZ.widen(a as u8);
        Vop1 86 v_cvt_pk_f32_fp8(a: u32) -> u64, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::FP8_FNUZ.widen_pair(a);
        Vop3 674 v_cvt_pk_fp8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8FnuzConversionInsts) => Float8::FP8_FNUZ.round_pair(a, b);
        Vop1 85 v_cvt_f32_bf8(a: u32) -> f32, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::BF8_FNUZ.widen(a as u8);
        Vop1 87 v_cvt_pk_f32_bf8(a: u32) -> u64, [Unpack], Has(Fp8FnuzConversionInsts) => Float8::BF8_FNUZ.widen_pair(a);
        Vop3 675 v_cvt_pk_bf8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8FnuzConversionInsts) => Float8::BF8_FNUZ.round_pair(a, b);
        Vop1 84 v_cvt_f32_fp8(a: u32) -> f32, [Unpack], Has(Fp8OcpConversionInsts) => Float8::FP8.widen(a as u8);
        Vop1 86 v_cvt_pk_f32_fp8(a: u32) -> u64, [Unpack], Has(Fp8OcpConversionInsts) => Float8::FP8.widen_pair(a);
        Vop3 674 v_cvt_pk_fp8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8OcpConversionInsts) => Float8::FP8.round_pair(a, b);
        Vop1 85 v_cvt_f32_bf8(a: u32) -> f32, [Unpack], Has(Fp8OcpConversionInsts) => Float8::BF8.widen(a as u8);
        Vop1 87 v_cvt_pk_f32_bf8(a: u32) -> u64, [Unpack], Has(Fp8OcpConversionInsts) => Float8::BF8.widen_pair(a);
        Vop3 675 v_cvt_pk_bf8_f32(a: f32, b: f32) -> u16, [Halves], Has(Fp8OcpConversionInsts) => Float8::BF8.round_pair(a, b);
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
