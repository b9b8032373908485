//! What GFX10 and later add: their instructions, their counters and their hazards.

use wavesmith_device::Grain;
use wavesmith_gpu::Chip::{self, Gfx1030, Gfx1100, Gfx1200};
use wavesmith_gpu::WaveSize::{self, Wave32, Wave64};
use wavesmith_isa::Rule::{self, *};

use crate::{run_assembly_in, words};

/// A rule, code with a hole, what breaks the rule there, and what keeps it.
type RuleCase = (Rule, &'static str, &'static str, &'static str);

#[rustfmt::skip]
pub const RULES: &[(Chip, WaveSize, &[RuleCase])] = &[
    (Gfx1030, Wave32, &[
        // A store has a counter of its own, so it proves nothing about an earlier load.
        (ReadBeforeWait, "global_load_dword v1, v15, s[8:9]; ?; s_waitcnt vmcnt(1); v_mov_b32 v2, v1", "global_store_dword v15, v0, s[8:9]", "global_load_dword v3, v15, s[8:9]"),
        (ReadBeforeWait, "global_load_short_d16_hi ?, v15, s[8:9]; global_store_short v15, v0, s[8:9] offset:256", "v0", "v1"),
        (WaitStates, "global_atomic_fmin v15, v0, s[8:9]; s_nop ?; s_denorm_mode 15", "1", "2"),
        (ExecHiInWave32, "v_mov_b32 v1, ?", "exec_hi", "exec_lo"),
    ]),
    (Gfx1100, Wave32, &[
        (ReadBeforeWait, "global_load_d16_hi_b16 v0, v15, s[8:9]; global_store_? v15, v0, s[8:9] offset:256", "d16_hi_b16", "b16"),
        (ReadBeforeWait, "global_load_d16_hi_b16 v0, v15, s[8:9]; ?", "v_mov_b16 v1.l, v0.l", "ds_store_b8 v15, v0"),
        (WriteBeforeWait, "global_load_d16_b16 v1, v15, s[8:9]; ds_load_u16_? v1, v15", "d16", "d16_hi"),
        (AluWait, "v_rcp_f32 v1, v0; ?; v_add_f32 v2, v1, v1", "s_nop 7", "s_waitcnt_depctr 0xfff"),
        (AluWait, "v_rcp_f32 v1, v0; .rept ?; v_mov_b32 v3, 0; .endr; v_add_f32 v2, v1, v1", "5", "6"),
        (AluWait, "v_sqrt_f16 v1.h, v0.l; v_add_f16 v2.l, 1.0, ?", "v1.h", "v1.l"),
        (WaitStates, "v_cmpx_le_u32 0, v0; ?; v_permlane16_b32 v1, v0, 0, 0", "v_nop", "v_mov_b32 v2, v0"),
        (WaitStates, "v_mov_b32 v1, 0; ?; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm", "s_mov_b32 s12, 0", "s_nop 0"),
        (DualIssueParity, "v_mov_b32 v2, 0; v_dual_mov_b32 v6, ? :: v_dual_mov_b32 v7, v2", "v0", "v15"),
        (DualIssueOperands, ".long 0xca100100, 0x0606010?", "4", "1"),
        (Mad64Overlap, "v_mov_b32 v2, 0; v_mad_u64_u32 v[?], null, v2, 3, 0", "2:3", "4:5"),
        (UndefinedResult, "v_mov_b32 v1, 0; v_mad_u64_u32 v[1:2], null, 3, 3, v[0:1]; global_store_b32 v15, ?, s[8:9]", "v2", "v1"),
    ]),
    (Gfx1100, Wave64, &[
        (AluWait, "s_mov_b64 s[12:13], 1; v_cndmask_b32 v1, 0, 1, s[12:13]; s_mov_b64 s[12:13], 0; ?; s_mov_b32 s14, s12", "s_nop 0", "s_waitcnt_depctr 0xfffe"),
        (AluWait, "s_mov_b64 vcc, 1; v_cndmask_b32 v1, 0, v0, vcc; v_cmp_eq_u32 ?, 0, v0; s_waitcnt_depctr 0xf1fd; s_mov_b64 vcc, 0; s_mov_b32 s14, vcc_lo", "s[12:13]", "vcc"),
        (AluWait, "s_mov_b64 vcc, 1; v_cndmask_b32 v1, 0, v0, vcc; v_cmp_eq_u32 vcc, 0, v0; s_waitcnt_depctr ?; v_cndmask_b32 v2, 0, v0, vcc", "0xf1ff", "0xfffd"),
        (AluWait, "v_mov_b32 v1, 0; ?; v_mov_b32 v2, 0; v_add_f32 v3, v1, v2", "s_mov_b64 exec, -1", "s_mov_b64 vcc, -1"),
    ]),
    (Gfx1200, Wave32, &[
        (ReadBeforeWait, "global_load_b32 v1, v15, s[8:9]; s_wait_? 0; v_mov_b32 v2, v1", "storecnt", "loadcnt"),
        (ReadBeforeWait, "s_load_b32 s12, s[8:9], 0; s_wait_? 0; s_mov_b32 s13, s12", "dscnt", "kmcnt"),
        (ReadBeforeWait, "ds_load_b32 v1, v15; s_wait_loadcnt_dscnt ?; v_mov_b32 v2, v1", "0x1", "0x100"),
        (WriteBeforeWait, "global_load_b32 v1, v15, s[8:9]; global_load_b32 ?, v15, s[8:9]", "v1", "v2"),
        (AluWait, "v_mov_b32 v1, s8; s_mov_b32 s9, 0; ?; v_mov_b32 v2, s9", "s_nop 0", "s_wait_alu 0xfffe"),
        (AluWait, "v_mov_b32 v1, s8; v_readfirstlane_b32 ?, v0; v_add_nc_u32 v2, s8, s12", "s8", "s12"),
    ]),
];

#[test]
fn each_rule_is_named_when_broken_and_only_then() {
    for &(chip, wave, cases) in RULES {
        for &(rule, code, broken, kept) in cases {
            for (filler, expected) in [(broken, vec![rule]), (kept, vec![])] {
                let code = code.replace('?', filler);
                let run = run_assembly_in(wave, chip, &code, Grain::Coarse);
                let broken = Vec::from_iter(run.violations.iter().map(|it| it.rule));
                assert_eq!((broken, run.execution.halt), (expected, None), "{chip}: {code}");
            }
        }
    }
}

/// What `code` leaves in `v4` of each lane. That starts as 99.
fn results(chip: Chip, wave: WaveSize, code: &str) -> Vec<u32> {
    let body = format!("v_mov_b32 v4, 99; {code}; global_store_dword v15, v4, s[8:9]");
    let execution = run_assembly_in(wave, chip, &body, Grain::Coarse).execution;
    assert_eq!(execution.halt, None, "{chip}: {code}");
    words(&execution, 0)[..wave.lanes()].into()
}

#[test]
fn lanes_are_permuted() {
    type Source = fn(u32) -> u32;
    let pull = "v_xor_b32 v1, 0x84, v15; ds_bpermute_b32 v4, v1, v0; s_waitcnt 0";
    let half_off = "s_mov_b32 exec_lo, 0xffff; v_mov_b32 v1, 0; v_permlanex16_b32 v4, v0, 0, 0";
    let cases: [(Chip, WaveSize, &str, Source); 11] = [
        (Gfx1030, Wave32, "v_mov_b32_dpp v4, v0 dpp8:[7,6,5,4,3,2,1,0]", |lane| lane ^ 7),
        (Gfx1030, Wave64, "v_mov_b32_dpp v4, v0 row_xmask:5", |lane| lane ^ 5),
        (Gfx1100, Wave32, "v_mov_b32_dpp v4, v0 row_share:3", |lane| lane & 16 | 3),
        (Gfx1100, Wave64, "v_permlanex16_b32 v4, v0, 0, 0", |lane| lane & 48 ^ 16),
        (Gfx1100, Wave32, &format!("{half_off}; s_mov_b32 exec_lo, -1"), |_| 99),
        (Gfx1100, Wave32, &format!("{half_off} op_sel:[1,0]; s_mov_b32 exec_lo, -1"), |lane| {
            if lane < 16 { 16 } else { 99 }
        }),
        (Gfx1100, Wave64, "v_permlane64_b32 v4, v0", |lane| lane ^ 32),
        (Gfx1200, Wave32, "v_xor_b32 v1, 2, v0; v_permlane16_var_b32 v4, v0, v1", |lane| lane ^ 2),
        // Before GFX12, each half of a wave of 64 is permuted by itself.
        (Gfx1030, Wave64, pull, |lane| lane ^ 1),
        (Gfx1100, Wave64, pull, |lane| lane ^ 1),
        (Gfx1200, Wave64, pull, |lane| lane ^ 33),
    ];
    for (chip, wave, code, source) in cases {
        let expected = Vec::from_iter((0..wave.lanes() as u32).map(source));
        assert_eq!(results(chip, wave, code), expected, "{chip}: {code}");
    }
}

#[test]
fn instructions_meet_their_corner_cases() {
    #[rustfmt::skip]
    let cases = [
        // Both operations of a pair read their sources before either writes.
        (Gfx1100, "v_mov_b32 v1, 5; v_dual_mov_b32 v1, v4 :: v_dual_add_nc_u32 v4, v1, v1", 10),
        (Gfx1100, "v_mov_b32 v1, 0x70002; v_add_nc_u16 v4.h, v1.l, v1.h", 0x9_0063),
        (Gfx1100, "v_mov_b32 v4, -1; v_mov_b16 v4.l, 0", 0xffff_0000),
        (Gfx1100, "v_mov_b32 v1, 9; v_minmax_u32 v4, v1, 4, 6", 6),
        (Gfx1030, "v_cmp_le_u32 s12, 0, v0; v_mov_b32 v4, s12", u32::MAX),
        (Gfx1200, "s_mov_b32 s12, 2.0; s_fmac_f32 s12, 0.5, 4.0; v_mov_b32 v4, s12", 4f32.to_bits()),
        (Gfx1200, "s_mov_b64 s[12:13], -1; s_mul_u64 s[12:13], s[12:13], 2; v_mov_b32 v4, s13", u32::MAX),
        (Gfx1200, "v_maximum_f32 v1, 0x7fc00000, 1.0; v_cmp_u_f32 vcc_lo, v1, v1; v_cndmask_b32 v4, 0, 1, vcc_lo", 1),
        (Gfx1200, "v_max_num_f32 v4, 0x7f800001, v0", 0),
        (Gfx1200, "s_barrier_signal -1; s_barrier_wait -1", 99),
    ];
    for (chip, code, expected) in cases {
        assert_eq!(results(chip, Wave32, code)[0], expected, "{chip}: {code}");
    }
}
