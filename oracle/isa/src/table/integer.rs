//! Vector moves and integer arithmetic. A `bool` source is the lane's bit of a mask.

use super::Form::{Agpr, CarryOut, Halves, Relative};
use super::Meaning;
use super::lane::{LaneId, Raw16, Raw32, TruthTable, Wide, WithCarry};
use crate::math::{bit_field, first_set, leading_signs, leading_zeros, low_bits};

pub fn meanings() -> Vec<Meaning> {
    [moves(), sums(), products(), extremes(), bits(), shorts(), bytes()].concat()
}

fn moves() -> Vec<Meaning> {
    vector_table! {
        v_mov_b32(a: u32) -> u32 => a;
        v_mov_b16(a: Raw16) -> u16 => a;
        v_movrels_b32(a: u32) -> u32, [Relative { source: true, result: false }] => a;
        v_movreld_b32(a: u32) -> u32, [Relative { source: false, result: true }] => a;
        v_movrelsd_b32(a: u32) -> u32, [Relative { source: true, result: true }] => a;
        v_cndmask_b16(a: Raw16, b: Raw16, c: bool) -> u16 => if c { b } else { a };
        v_mov_b64(a: u64) -> u64 => a;
        v_cndmask_b32(a: Raw32, b: Raw32, c: bool) -> u32 => if c { b } else { a };
        v_accvgpr_mov_b32(a: u32) -> u32, [Agpr { source: true, result: true }] => a;
        v_accvgpr_read_b32(a: u32) -> u32, [Agpr { source: true, result: false }] => a;
        v_accvgpr_write_b32(a: u32) -> u32, [Agpr { source: false, result: true }] => a;
    }
}

fn sums() -> Vec<Meaning> {
    vector_table! {
        v_add_co_u32(a: u32, b: u32) -> u32, [CarryOut] => Wide(a as i64 + b as i64);
        v_sub_co_u32(a: u32, b: u32) -> u32, [CarryOut] => Wide(a as i64 - b as i64);
        v_subrev_co_u32(a: u32, b: u32) -> u32, [CarryOut] => Wide(b as i64 - a as i64);
        v_addc_co_u32 | v_add_co_ci_u32(a: u32, b: u32, c: bool) -> u32, [CarryOut] => Wide(a as i64 + b as i64 + c as i64);
        v_subb_co_u32 | v_sub_co_ci_u32(a: u32, b: u32, c: bool) -> u32, [CarryOut] => Wide(a as i64 - b as i64 - c as i64);
        v_subbrev_co_u32 | v_subrev_co_ci_u32(a: u32, b: u32, c: bool) -> u32, [CarryOut] => Wide(b as i64 - a as i64 - c as i64);
        v_add_u32 | v_add_nc_u32(a: u32, b: u32) -> u32 => Wide(a as i64 + b as i64);
        v_sub_u32 | v_sub_nc_u32(a: u32, b: u32) -> u32 => Wide(a as i64 - b as i64);
        v_subrev_u32 | v_subrev_nc_u32(a: u32, b: u32) -> u32 => Wide(b as i64 - a as i64);
        v_add_i32 | v_add_nc_i32(a: i32, b: i32) -> i32 => Wide(a as i64 + b as i64);
        v_sub_i32 | v_sub_nc_i32(a: i32, b: i32) -> i32 => Wide(a as i64 - b as i64);
        v_xad_u32(a: u32, b: u32, c: u32) -> u32 => (a ^ b).wrapping_add(c);
        v_lshl_add_u32(a: u32, n: u32, c: u32) -> u32 => a.wrapping_shl(n).wrapping_add(c);
        v_lshl_add_u64(a: u64, n: u32, c: u64) -> u64 =>
            (if n & 7 <= 4 { a << (n & 7) } else { a }).wrapping_add(c);
        v_add_lshl_u32(a: u32, b: u32, n: u32) -> u32 => a.wrapping_add(b).wrapping_shl(n);
        v_add3_u32(a: u32, b: u32, c: u32) -> u32 => a.wrapping_add(b).wrapping_add(c);
    }
}

fn products() -> Vec<Meaning> {
    vector_table! {
        v_mul_i32_i24(a: i32, b: i32) -> i32 => Wide(i24(a) * i24(b));
        v_mul_hi_i32_i24(a: i32, b: i32) -> i32 => ((i24(a) * i24(b)) >> 32) as i32;
        v_mul_u32_u24(a: u32, b: u32) -> u32 => Wide(u24(a) * u24(b));
        v_mul_hi_u32_u24(a: u32, b: u32) -> u32 => ((u24(a) * u24(b)) >> 32) as u32;
        v_mad_i32_i24(a: i32, b: i32, c: i32) -> i32 => Wide(i24(a) * i24(b) + c as i64);
        v_mad_u32_u24(a: u32, b: u32, c: u32) -> u32 => Wide(u24(a) * u24(b) + c as i64);
        v_mad_u64_u32 | v_mad_co_u64_u32(a: u32, b: u32, c: u64) -> u64, [CarryOut] => {
            let (sum, carry) = c.overflowing_add(a as u64 * b as u64);
            WithCarry(sum, carry)
        };
        v_mad_i64_i32 | v_mad_co_i64_i32(a: i32, b: i32, c: i64) -> i64, [CarryOut] => {
            let sum = a as i128 * b as i128 + c as i128;
            WithCarry(sum as i64, sum < 0)
        };
        v_mad_u32_u16(a: u16, b: u16, c: u32) -> u32, [Halves] => Wide(a as i64 * b as i64 + c as i64);
        v_mad_i32_i16(a: i16, b: i16, c: i32) -> i32, [Halves] => Wide(a as i64 * b as i64 + c as i64);
        v_mul_lo_u32(a: u32, b: u32) -> u32 => a.wrapping_mul(b);
        v_mul_hi_u32(a: u32, b: u32) -> u32 => ((a as u64 * b as u64) >> 32) as u32;
        v_mul_hi_i32(a: i32, b: i32) -> i32 => ((a as i64 * b as i64) >> 32) as i32;
    }
}

fn extremes() -> Vec<Meaning> {
    vector_table! {
        v_min_i32(a: i32, b: i32) -> i32 => a.min(b);
        v_max_i32(a: i32, b: i32) -> i32 => a.max(b);
        v_min_u32(a: u32, b: u32) -> u32 => a.min(b);
        v_max_u32(a: u32, b: u32) -> u32 => a.max(b);
        v_max_u16(a: u16, b: u16) -> u16 => a.max(b);
        v_max_i16(a: i16, b: i16) -> i16 => a.max(b);
        v_min_u16(a: u16, b: u16) -> u16 => a.min(b);
        v_min_i16(a: i16, b: i16) -> i16 => a.min(b);
        v_min3_i32(a: i32, b: i32, c: i32) -> i32 => a.min(b).min(c);
        v_min3_u32(a: u32, b: u32, c: u32) -> u32 => a.min(b).min(c);
        v_max3_i32(a: i32, b: i32, c: i32) -> i32 => a.max(b).max(c);
        v_max3_u32(a: u32, b: u32, c: u32) -> u32 => a.max(b).max(c);
        v_med3_i32(a: i32, b: i32, c: i32) -> i32 => median(a, b, c);
        v_med3_u32(a: u32, b: u32, c: u32) -> u32 => median(a, b, c);
        v_minmax_i32(a: i32, b: i32, c: i32) -> i32 => a.min(b).max(c);
        v_maxmin_i32(a: i32, b: i32, c: i32) -> i32 => a.max(b).min(c);
        v_minmax_u32(a: u32, b: u32, c: u32) -> u32 => a.min(b).max(c);
        v_maxmin_u32(a: u32, b: u32, c: u32) -> u32 => a.max(b).min(c);
        v_min3_i16(a: i16, b: i16, c: i16) -> i16, [Halves] => a.min(b).min(c);
        v_min3_u16(a: u16, b: u16, c: u16) -> u16, [Halves] => a.min(b).min(c);
        v_max3_i16(a: i16, b: i16, c: i16) -> i16, [Halves] => a.max(b).max(c);
        v_max3_u16(a: u16, b: u16, c: u16) -> u16, [Halves] => a.max(b).max(c);
        v_med3_i16(a: i16, b: i16, c: i16) -> i16, [Halves] => median(a, b, c);
        v_med3_u16(a: u16, b: u16, c: u16) -> u16, [Halves] => median(a, b, c);
    }
}

fn bits() -> Vec<Meaning> {
    vector_table! {
        v_not_b32(a: u32) -> u32 => !a;
        v_bfrev_b32(a: u32) -> u32 => a.reverse_bits();
        v_ffbh_u32 | v_clz_i32_u32(a: u32) -> u32 => leading_zeros(a.into(), 32);
        v_ffbl_b32 | v_ctz_i32_b32(a: u32) -> u32 => first_set(a.into());
        v_ffbh_i32 | v_cls_i32(a: i32) -> u32 => leading_signs(a.into(), 32);
        v_lshrrev_b32(n: u32, a: u32) -> u32 => a.wrapping_shr(n);
        v_ashrrev_i32(n: u32, a: i32) -> i32 => a.wrapping_shr(n);
        v_lshlrev_b32(n: u32, a: u32) -> u32 => a.wrapping_shl(n);
        v_and_b32(a: u32, b: u32) -> u32 => a & b;
        v_or_b32(a: u32, b: u32) -> u32 => a | b;
        v_xor_b32(a: u32, b: u32) -> u32 => a ^ b;
        v_xnor_b32(a: u32, b: u32) -> u32 => !(a ^ b);
        v_bfe_u32(a: u32, at: u32, n: u32) -> u32 => a.wrapping_shr(at) & low_bits(n & 31) as u32;
        v_bfe_i32(a: i32, at: u32, n: u32) -> i32 => bit_field(a.into(), at & 31, n & 31) as i32;
        v_bfi_b32(mask: u32, a: u32, b: u32) -> u32 => mask & a | !mask & b;
        v_alignbit_b32(a: u32, b: u32, n: u32) -> u32, [Halves] => (join(a, b) >> (n & 31)) as u32;
        v_alignbyte_b32(a: u32, b: u32, n: u32) -> u32, [Halves] => (join(a, b) >> (8 * (n & 3))) as u32;
        v_alignbit_b32(a: u32, b: u32, n: u16) -> u32, [Halves], Has(Gfx11Insts) => (join(a, b) >> (n & 31)) as u32;
        v_alignbyte_b32(a: u32, b: u32, n: u16) -> u32, [Halves], Has(Gfx11Insts) => (join(a, b) >> (8 * (n & 3))) as u32;
        v_xor3_b32(a: u32, b: u32, c: u32) -> u32 => a ^ b ^ c;
        v_lshl_or_b32(a: u32, n: u32, c: u32) -> u32 => a.wrapping_shl(n) | c;
        v_and_or_b32(a: u32, b: u32, c: u32) -> u32 => a & b | c;
        v_or3_b32(a: u32, b: u32, c: u32) -> u32 => a | b | c;
        v_bitop3_b16(a: u16, b: u16, c: u16, table: TruthTable) -> u16, [Halves] =>
            look_up(table, [a, b, c].map(u32::from)) as u16;
        v_bitop3_b32(a: u32, b: u32, c: u32, table: TruthTable) -> u32 => look_up(table, [a, b, c]);
        v_prng_b32(a: u32) -> u32 => a << 1 ^ if a >> 31 == 0 { 0 } else { 197 };
        v_bcnt_u32_b32(a: u32, b: u32) -> u32 => a.count_ones().wrapping_add(b);
        v_mbcnt_lo_u32_b32(a: u32, b: u32, lane: LaneId) -> u32 =>
            (a & low_bits(lane) as u32).count_ones().wrapping_add(b);
        v_mbcnt_hi_u32_b32(a: u32, b: u32, lane: LaneId) -> u32 =>
            (a & (low_bits(lane) >> 32) as u32).count_ones().wrapping_add(b);
        v_lshlrev_b64(n: u32, a: u64) -> u64 => a.wrapping_shl(n);
        v_lshrrev_b64(n: u32, a: u64) -> u64 => a.wrapping_shr(n);
        v_ashrrev_i64(n: u32, a: i64) -> i64 => a.wrapping_shr(n);
        v_bfm_b32(n: u32, at: u32) -> u32 => (low_bits(n & 31) as u32).wrapping_shl(at);
    }
}

fn shorts() -> Vec<Meaning> {
    vector_table! {
        v_add_u16 | v_add_nc_u16(a: u16, b: u16) -> u16 => Wide(a as i64 + b as i64);
        v_sub_u16 | v_sub_nc_u16(a: u16, b: u16) -> u16 => Wide(a as i64 - b as i64);
        v_subrev_u16(a: u16, b: u16) -> u16 => Wide(b as i64 - a as i64);
        v_mul_lo_u16(a: u16, b: u16) -> u16 => a.wrapping_mul(b);
        v_lshlrev_b16(n: u16, a: u16) -> u16 => a << (n & 15);
        v_lshrrev_b16(n: u16, a: u16) -> u16 => a >> (n & 15);
        v_ashrrev_i16(n: u16, a: i16) -> i16 => a >> (n & 15);
        v_not_b16(a: u16) -> u16 => !a;
        v_and_b16(a: u16, b: u16) -> u16 => a & b;
        v_or_b16(a: u16, b: u16) -> u16 => a | b;
        v_xor_b16(a: u16, b: u16) -> u16 => a ^ b;
        v_mad_legacy_u16(a: u16, b: u16, c: u16) -> u16 => Wide(a as i64 * b as i64 + c as i64);
        v_mad_legacy_i16(a: i16, b: i16, c: i16) -> i16 => Wide(a as i64 * b as i64 + c as i64);
        v_mad_u16(a: u16, b: u16, c: u16) -> u16, [Halves] => Wide(a as i64 * b as i64 + c as i64);
        v_mad_i16(a: i16, b: i16, c: i16) -> i16, [Halves] => Wide(a as i64 * b as i64 + c as i64);
        v_add_i16 | v_add_nc_i16(a: i16, b: i16) -> i16, [Halves] => Wide(a as i64 + b as i64);
        v_sub_i16 | v_sub_nc_i16(a: i16, b: i16) -> i16, [Halves] => Wide(a as i64 - b as i64);
    }
}

fn bytes() -> Vec<Meaning> {
    vector_table! {
        v_lerp_u8(a: u32, b: u32, c: u32) -> u32 =>
            from_bytes(|i| (byte(a, i) + byte(b, i) + (byte(c, i) & 1)) / 2);
        v_sad_u8(a: u32, b: u32, c: u32) -> u32 => Wide(distance(a, b, false) + c as i64);
        v_sad_hi_u8(a: u32, b: u32, c: u32) -> u32 => Wide((distance(a, b, false) << 16) + c as i64);
        v_sad_u16(a: u32, b: u32, c: u32) -> u32 =>
            Wide((a as u16).abs_diff(b as u16) as i64 + (a >> 16).abs_diff(b >> 16) as i64 + c as i64);
        v_sad_u32(a: u32, b: u32, c: u32) -> u32 => Wide(a.abs_diff(b) as i64 + c as i64);
        v_msad_u8(a: u32, b: u32, c: u32) -> u32 => Wide(distance(a, b, true) + c as i64);
        v_qsad_pk_u16_u8(a: u64, b: u32, c: u64) -> u64 => sliding_distances(a, b, c, false);
        v_mqsad_pk_u16_u8(a: u64, b: u32, c: u64) -> u64 => sliding_distances(a, b, c, true);
        v_ashr_pk_i8_i32(a: i32, b: i32, n: u32) -> u16, [Halves] =>
            u16::from_le_bytes([a, b].map(|x| x.wrapping_shr(n).clamp(-128, 127) as u8));
        v_ashr_pk_u8_i32(a: i32, b: i32, n: u32) -> u16, [Halves] =>
            u16::from_le_bytes([a, b].map(|x| x.wrapping_shr(n).clamp(0, 255) as u8));
        v_perm_b32(a: u32, b: u32, selectors: u32) -> u32 =>
            from_bytes(|i| select_byte(join(a, b), byte(selectors, i)));
    }
}

fn i24(value: i32) -> i64 {
    (value << 8 >> 8).into()
}

fn u24(value: u32) -> i64 {
    (value & 0xff_ffff).into()
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Each bit of the result is the entry of `table` that the sources' bits number, the first highest.
fn look_up(table: u8, [a, b, c]: [u32; 3]) -> u32 {
    let entries = (0..8).filter(|entry| table >> entry & 1 != 0);
    entries.fold(0, |result, entry| {
        let equal = |source: u32, bit| if entry & bit == 0 { !source } else { source };
        result | equal(a, 4) & equal(b, 2) & equal(c, 1)
    })
}

fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

fn byte(value: u32, index: u32) -> u32 {
    value >> (8 * index) & 0xff
}

fn from_bytes(byte: impl Fn(u32) -> u32) -> u32 {
    (0..4).fold(0, |value, index| value | byte(index) << (8 * index))
}

fn select_byte(bytes: u64, selector: u32) -> u32 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u32 & 0xff,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) as u32 * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// The sum of the bytes' absolute differences. A masked sum skips the zero bytes of `reference`.
fn distance(value: u32, reference: u32, masked: bool) -> i64 {
    let counted = (0..4).filter(|&index| !masked || byte(reference, index) != 0);
    counted.map(|index| i64::from(byte(value, index).abs_diff(byte(reference, index)))).sum()
}

fn sliding_distances(window: u64, reference: u32, sums: u64, masked: bool) -> u64 {
    (0..4).fold(0, |result, index| {
        let distance = distance((window >> (8 * index)) as u32, reference, masked);
        let sum = ((sums >> (16 * index)) as u16).wrapping_add(distance as u16);
        result | u64::from(sum) << (16 * index)
    })
}
