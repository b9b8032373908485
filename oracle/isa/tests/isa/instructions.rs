//! Single instructions, on the corner cases of their definitions in the manuals.

use wavesmith_device::{Grain, Stop};
use wavesmith_gpu::Chip;

use crate::{run_assembly, words};

/// Code, the first values of `v1`, `v2` and `v3`, and the last of `v4`, which starts as `OLD`.
type Case = (&'static str, [u32; 3], u32);

const OLD: u32 = 0xdead_beef;
const ONE: u32 = 0x3f80_0000;
const NAN: u32 = 0x7fc0_0000;
const TWO: u32 = 0x4000_0000;
const MINUS_ZERO: u32 = 0x8000_0000;

#[rustfmt::skip]
const BOTH_CHIPS: &[Case] = &[
    ("v_perm_b32 v4, v1, v2, v3", [0x8011_2233, 0x4455_6677, 0x0b0c_0500], 0xff00_2277),
    ("v_alignbyte_b32 v4, v1, v2, v3", [0x1122_3344, 0x5566_7788, 5], 0x4455_6677),
    ("v_bfe_i32 v4, v1, v2, v3", [0x8000_0000, 28, 8], 0xffff_fff8),
    ("v_bfe_u32 v4, v1, v2, v3", [0xff, 0, 32], 0),
    ("v_ffbh_i32 v4, v1", [0xffff_3333, 0, 0], 16),
    ("v_ffbh_i32 v4, v1", [u32::MAX, 0, 0], u32::MAX),
    ("v_sad_u32 v4, v1, v2, v3", [1, 0x8000_0002, 4], 0x8000_0005),
    ("v_msad_u8 v4, v1, v2, v3", [0x0909_0909, 0x0100_0a00, 1], 10),
    ("v_lerp_u8 v4, v1, v2, v3", [0xff01, 0xff02, 1], 0xff02),
    ("v_med3_i32 v4, v1, v2, v3", [5, u32::MAX, 9], 5),
    ("v_mul_hi_i32_i24 v4, v1, v2", [0x0080_0000, 0x007f_ffff, 0], 0xffff_c000),
    ("v_add_u32 v4, v1, v2 clamp", [u32::MAX, 2, 0], u32::MAX),
    ("v_sub_i16 v4, v1, v2 op_sel:[1,0,1] clamp", [0x8000_0000, 1, 0], 0x8000_beef),
    ("v_add_u16 v4, v1, v2", [0x1_ffff, 2, 0], 1),
    ("v_mad_u16 v4, v1, v2, v3", [3, 4, 5], 0xdead_0011),
    ("v_add_u32_sdwa v4, sext(v1), v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2 src1_sel:WORD_1", [0x00f0_0000, 0x1_0000, 0], 0xffff_f100),
    ("v_mov_b32_sdwa v4, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0", [0x42, 0, 0], 0xde42_beef),
    ("v_pk_sub_i16 v4, v1, v2 op_sel:[1,0] op_sel_hi:[0,1]", [0x0005_0009, 0x0002_0001, 0], 0x0007_0004),
    ("v_pk_add_f16 v4, v1, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]", [0x4000_4000, 0, 0], 0xbc00_4200),
    ("v_min_f32 v4, v1, v2", [0, MINUS_ZERO, 0], MINUS_ZERO),
    ("v_max_f32 v4, v1, v2", [NAN, ONE, 0], ONE),
    ("v_max_f32 v4, v1, v2", [ONE, 0x7f80_0001, 0], 0x7fc0_0001),
    ("v_med3_f32 v4, v1, v2, v3", [NAN, ONE, 0], 0),
    ("v_add_f32 v4, -|v1|, v2 clamp", [NAN, 0, 0], 0),
    ("v_mul_f32 v4, v1, v2 mul:2", [ONE, ONE, 0], ONE),
    ("v_mad_f32 v4, v1, v2, v3", [1, ONE, 0], 0),
    ("v_fma_f32 v4, v1, v2, v3", [1, ONE, 0], 1),
    ("v_mul_legacy_f32 v4, v1, v2", [NAN, 0, 0], 0),
    ("v_fract_f32 v4, v1", [0x8000_0001, 0, 0], 0x3f7f_ffff),
    ("v_frexp_exp_i32_f32 v4, v1", [1, 0, 0], -148i32 as u32),
    ("v_ldexp_f32 v4, v1, v2", [0x4040_0000, -150i32 as u32, 0], 2),
    ("v_rcp_f32 v4, v1", [0x4040_0000, 0, 0], 0x3eaa_aaab),
    ("v_rsq_f32 v4, v1", [MINUS_ZERO, 0, 0], 0xff80_0000),
    ("v_sin_f32 v4, v1", [0x3e80_0000, 0, 0], ONE),
    ("v_cos_f32 v4, v1", [0x3e80_0000, 0, 0], 0),
    ("v_exp_f32 v4, v1", [0xff80_0000, 0, 0], 0),
    ("v_cvt_i32_f32 v4, v1", [0x7f80_0000, 0, 0], 0x7fff_ffff),
    ("v_cvt_pkrtz_f16_f32 v4, v1, v2", [0x3f80_3fff, 0x7f00_0000, 0], 0x7bff_3c01),
    ("v_trig_preop_f64 v[6:7], 1.0, 0; v_mov_b32 v4, v7", [0; 3], 0x3fe4_5f30),
    ("v_cmp_class_f32 vcc, v1, v2; v_cndmask_b32 v4, 0, v3, vcc", [0x8000_0001, 1 << 4, 7], 7),
    ("s_mov_b32 s12, 0x80; s_bfe_i32 s12, s12, 0x40004; v_mov_b32 v4, s12", [0; 3], 0xffff_fff8),
    ("s_add_i32 s12, 0x7fffffff, 1; s_cselect_b32 s12, 3, 4; v_mov_b32 v4, s12", [0; 3], 3),
    ("s_mov_b64 s[12:13], 0x80000000; v_mov_b32 v4, s13", [0; 3], 0),
    ("s_mov_b32 s13, 6; s_mov_b32 m0, 1; s_nop 0; s_movrels_b32 s14, s12; v_mov_b32 v4, s14", [0; 3], 6),
    ("s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v4, v1; s_set_gpr_idx_off", [1, 2, 3], 3),
    ("ds_write_b32 v15, v1; ds_inc_u32 v15, v2; ds_read_b32 v4, v15; s_waitcnt 0", [7, 7, 0], 0),
    ("ds_write_b32 v15, v1; ds_cmpst_b32 v15, v2, v3; ds_read_b32 v4, v15; s_waitcnt 0", [7, 7, 9], 9),
    ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_add_f32 v4, v1, v2; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", [0x8000_0001, MINUS_ZERO, 0], MINUS_ZERO),
    ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1; ds_write_b32 v15, v1; ds_add_f32 v15, v2; ds_read_b32 v4, v15; s_waitcnt 0; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", [1, 2, 0], 0),
];

/// The rules are those that tinygrad's `test/amd/hw` and rocjitsu's `division.h` found on GPUs.
#[rustfmt::skip]
const DIVISION: &[Case] = &[
    // The denominator is `v1` and the numerator `v2`. Their exponents are 96 apart, or 95.
    (SCALED_DENOMINATOR, [ONE, power(96), 0], power(64)),
    (SCALED_NUMERATOR, [ONE, power(96), 0], power(96)),
    (SCALES_BACK, [ONE, power(95), 0], 0),
    (SCALED_NUMERATOR, [ONE, power(-96), 0], power(-32)),
    (SCALED_DENOMINATOR, [ONE, power(-96), 0], ONE),
    (SCALES_BACK, [ONE, power(-96), 0], 1),
    (SCALES_BACK, [ONE, power(-95), 0], 0),
    // A denominator whose reciprocal is tiny shrinks, and so does a numerator that is near it.
    (SCALED_DENOMINATOR, [power(126), ONE, 0], power(62)),
    (SCALED_NUMERATOR, [power(126), ONE, 0], ONE),
    (SCALED_NUMERATOR, [power(126), power(100), 0], power(36)),
    // Tiny operands grow together.
    (SCALED_DENOMINATOR, [power(-50), power(-103), 0], power(14)),
    (SCALED_DENOMINATOR, [power(-50), power(-102), 0], power(-50)),
    (SCALED_NUMERATOR, [1, power(-50), 0], power(14)),
    // A zero has the smallest exponent.
    (SCALED_NUMERATOR, [0, ONE, 0], MINUS_ZERO | NAN),
    (SCALES_BACK, [0, ONE, 0], 1),
    (SCALES_BACK, [ONE, 0, 0], 1),
    (SCALES_BACK, [0, 0, 0], 0),
    (FMAS, [ONE, TWO, TWO], power(66)),
    (FMAS, [ONE, ONE, ONE], power(-63)),
    (FMAS, [ONE, ONE, 0], power(-64)),
    (FMAS, [power(100), power(60), 0], power(96)),
    // Just over half the smallest denormal, and exactly half of it.
    (FMAS, [power(-60), power(-60), power(-86)], 1),
    (FMAS, [0, 0, power(-86)], 0),
];

const SCALED_DENOMINATOR: &str = "v_div_scale_f32 v4, vcc, v1, v1, v2";
const SCALED_NUMERATOR: &str = "v_div_scale_f32 v4, vcc, v2, v1, v2";
const SCALES_BACK: &str = "v_div_scale_f32 v4, vcc, v2, v1, v2; v_cndmask_b32 v4, 0, 1, vcc";
const FMAS: &str = "s_mov_b64 vcc, 1; v_div_fmas_f32 v4, v1, v2, v3";

const fn power(of_two: i32) -> u32 {
    ((of_two + 127) as u32) << 23
}

#[rustfmt::skip]
const GFX900: &[Case] = &[
    ("v_mad_mixhi_f16 v4, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,0]", [0x4000_0000, ONE, ONE], 0x4200_beef),
    ("ds_write_b32 v15, v1; ds_read_i8_d16_hi v4, v15; s_waitcnt 0", [0x80, 0, 0], 0xff80_beef),
];

#[rustfmt::skip]
const GFX90A: &[Case] = &[
    ("ds_write_b32 v15, v1; ds_read_i8_d16_hi v4, v15; s_waitcnt 0", [0x80, 0, 0], 0xff80_0000),
    ("v_dot4_i32_i8 v4, v1, v2, v3; s_nop 2", [0x0102_03ff, 0x0101_0105, 100], 101),
    ("v_dot2_f32_f16 v4, v1, v2, v3; s_nop 2", [0x4000_3c00, 0x4000_4000, ONE], 0x40e0_0000),
    ("v_pk_mov_b32 v[4:5], v[2:3], v[2:3] op_sel:[1,0]", [0, 1, 2], 2),
    ("v_pk_mul_f32 v[6:7], v[2:3], 2.0 op_sel_hi:[1,0]; v_mov_b32 v4, v7", [0, 0, ONE], 0x4000_0000),
    ("global_atomic_pk_add_f16 v15, v1, s[8:9] offset:2052; global_load_dword v4, v15, s[8:9] offset:2052; s_waitcnt 0", [0x1_0002, 0, 0], 0x1_0002),
    ("global_atomic_add_f32 v15, v1, s[8:9] offset:2048; global_load_dword v4, v15, s[8:9] offset:2048; s_waitcnt 0", [1, 0, 0], 0),
];

/// What gfx942 adds and gfx950 keeps.
#[rustfmt::skip]
const CDNA3: &[Case] = &[
    ("v_fmamk_f32 v4, v1, 0x40000000, v2", [ONE, ONE, 0], 0x4040_0000),
    ("v_mov_b32 v6, v1; v_mov_b32 v7, 0; v_lshl_add_u64 v[6:7], v[6:7], 4, -1; v_mov_b32 v4, v7", [0xf000_0001, 0, 0], 15),
    ("s_mov_b32 s12, 4; scratch_store_dword v1, v2, s12 offset:4; scratch_load_dword v4, off, off offset:16; s_waitcnt 0", [8, 7, 0], 7),
    ("ds_write_b32 v15, v1; ds_pk_add_bf16 v15, v2; ds_read_b32 v4, v15; s_waitcnt 0", [0x4380_4381, 0x3f80_3f80, 0], 0x4380_4382),
];

#[rustfmt::skip]
const GFX942: &[Case] = &[
    ("v_cvt_f32_fp8_sdwa v4, v1 src0_sel:BYTE_2", [0x40_0000, 0, 0], ONE),
    ("v_cvt_pk_bf8_f32 v4, v1, v2 op_sel:[0,0,1]", [ONE, MINUS_ZERO, 0], 0x0040_beef),
];

#[rustfmt::skip]
const GFX950: &[Case] = &[
    ("v_cvt_f32_fp8_sdwa v4, v1 src0_sel:BYTE_2", [0x40_0000, 0, 0], TWO),
    ("v_cvt_pk_bf8_f32 v4, v1, v2 op_sel:[0,0,1]", [ONE, MINUS_ZERO, 0], 0x803c_beef),
    ("v_bitop3_b32 v4, v1, v2, v3 bitop3:0x9c", [0xf0, 0xcc, 0xaa], 0x9c),
    ("v_bitop3_b16 v4, v1, v2, v3 bitop3:0xf op_sel:[1,0,0,1]", [0x1234_0000, 0, 0], 0xedcb_beef),
    ("v_ashr_pk_i8_i32 v4, v1, v2, v3", [0x1000, -6i32 as u32, 1], 0xdead_fd7f),
    ("v_cvt_pk_bf16_f32 v4, v1, v2", [0x4380_8000, 0x4381_8000, 0], 0x4382_4380),
    ("v_maximum3_f32 v4, v1, v2, v3", [ONE, NAN, TWO], NAN),
    ("v_minimum3_f32 v4, v1, v2, v3", [0, MINUS_ZERO, ONE], MINUS_ZERO),
];

#[test]
fn what_gfx942_and_gfx950_add_follows_their_manuals() {
    check(Chip::Gfx942, &[CDNA3, GFX942].concat());
    check(Chip::Gfx950, &[CDNA3, GFX950].concat());
}

#[test]
fn rows_are_swapped_between_two_registers() {
    for row in [16, 32] {
        let body = format!(
            "v_add_u32 v4, 64, v0; s_nop 1; v_permlane{row}_swap_b32 v4, v0
             global_store_dword v15, v4, s[8:9]; global_store_dword v15, v0, s[8:9] offset:256"
        );
        let first = (0..64).map(|lane| if lane & row == 0 { 64 + lane } else { lane - row });
        let second = (0..64).map(|lane| if lane & row == 0 { 64 + lane + row } else { lane });
        let execution = run_assembly(Chip::Gfx950, &body, Grain::Coarse).execution;
        assert_eq!(words(&execution, 0)[..128], Vec::from_iter(first.chain(second)));
    }
}

fn check(chip: Chip, cases: &[Case]) {
    let block = |(index, (code, [a, b, c], _)): (usize, &Case)| {
        format!(
            "v_mov_b32 v1, {a}; v_mov_b32 v2, {b}; v_mov_b32 v3, {c}; v_mov_b32 v4, {OLD}; {code}
             global_store_dword v15, v4, s[8:9] offset:{}\n",
            4 * index
        )
    };
    let body =
        "s_mov_b64 exec, 1\n".to_owned() + &cases.iter().enumerate().map(block).collect::<String>();
    let execution = run_assembly(chip, &body, Grain::Coarse).execution;
    assert_eq!(execution.halt, None);
    for ((code, sources, expected), actual) in cases.iter().zip(words(&execution, 0)) {
        assert_eq!(actual, *expected, "{chip}: `{code}` of {sources:x?} gave {actual:#x}");
    }
}

#[test]
fn instructions_meet_their_corner_cases() {
    check(Chip::Gfx900, &[BOTH_CHIPS, DIVISION, GFX900].concat());
    check(Chip::Gfx90a, &[BOTH_CHIPS, GFX90A].concat());
}

#[test]
fn lanes_are_permuted() {
    type Source = fn(u32) -> u32;
    let cases: [(&str, Source); 11] = [
        ("v_mov_b32_dpp v4, v0 quad_perm:[3,2,1,0]", |lane| lane ^ 3),
        ("v_mov_b32_dpp v4, v0 row_shl:2", |lane| if lane % 16 < 14 { lane + 2 } else { 64 }),
        ("v_mov_b32_dpp v4, v0 row_ror:1", |lane| lane & 48 | (lane + 15) & 15),
        ("v_mov_b32_dpp v4, v0 wave_shr:1 bound_ctrl:1", |lane| lane.saturating_sub(1)),
        ("v_mov_b32_dpp v4, v0 row_bcast:15 row_mask:0xa", |lane| {
            if lane & 16 != 0 { (lane & 48) - 1 } else { 64 }
        }),
        (
            "v_mov_b32_dpp v4, v0 row_mirror bank_mask:1",
            |lane| if lane % 16 < 4 { lane ^ 15 } else { 64 },
        ),
        ("ds_swizzle_b32 v4, v0 offset:swizzle(SWAP,8)", |lane| lane ^ 8),
        ("ds_swizzle_b32 v4, v0 offset:0xc420", |lane| lane & 32 | (lane + 31) & 31),
        ("ds_swizzle_b32 v4, v0 offset:0xe000", |lane| lane & 32 | lane.reverse_bits() >> 27),
        ("ds_bpermute_b32 v4, v15, v0 offset:4", |lane| (lane + 1) % 64),
        ("ds_permute_b32 v4, v15, v0 offset:4", |lane| (lane + 63) % 64),
    ];
    for (code, source) in cases {
        let body =
            format!("v_mov_b32 v4, 64; {code}; s_waitcnt 0; global_store_dword v15, v4, s[8:9]");
        let execution = run_assembly(Chip::Gfx900, &body, Grain::Coarse).execution;
        assert_eq!(words(&execution, 0)[..64], (0..64).map(source).collect::<Vec<_>>(), "{code}");
    }
}

#[test]
fn what_cannot_be_executed_stops_only_a_wave_that_reaches_it() {
    let stop =
        |body| run_assembly(Chip::Gfx900, body, Grain::Coarse).execution.halt.map(|it| it.stop);
    assert_eq!(stop("s_dcache_wb"), Some(Stop::Unsupported("s_dcache_wb".to_owned())));
    for body in [".long 0xffffffff", "s_trap 2", "buffer_store_dword v0, off, s[0:3], 0 offset:64"]
    {
        assert!(matches!(stop(body), Some(Stop::Fault(_))), "{body}");
    }
    assert_eq!(stop("s_branch 3; s_dcache_wb; .long 0xffffffff"), None);
}

#[test]
fn coverage_names_only_what_was_executed() {
    let body =
        "v_add_f32_dpp v1, -v0, v0 row_shr:1 bound_ctrl:1; v_or_b32 v1, 0x1234, v0; s_branch 2;
        v_mul_f32 v1, |v0|, v0 clamp; global_store_dword v15, v1, s[8:9] offset:4 slc; s_sendmsg 1";
    let run = run_assembly(Chip::Gfx900, body, Grain::Coarse);
    let executed = ["v_add_f32", "global_store_dword", "v_mul_f32", "s_sendmsg"];
    assert_eq!(executed.map(|it| run.opcodes.contains(it)), [true, true, false, false]);
    assert_eq!(run.modifiers, ["bound_ctrl", "dpp", "literal", "neg", "offset", "slc"].into());
}
