//! Each rule, broken once and kept once by code that differs only in what the rule demands.

use wavesmith_device::{CacheOp, EventKind, Grain};
use wavesmith_gpu::Chip;
use wavesmith_isa::Rule::{self, *};

use crate::{run_assembly, words};

/// A rule, code with a hole, what breaks the rule there, and what keeps it.
#[rustfmt::skip]
const CASES: &[(Rule, &str, &str, &str)] = &[
    (ReadBeforeWait, "global_load_dword v1, v15, s[8:9]; s_nop 0; global_store_dword v15, v0, s[8:9]; s_waitcnt vmcnt(?); v_mov_b32 v2, v1", "2", "1"),
    (ReadBeforeWait, "global_load_dword v1, v15, s[8:9]; s_nop 0; ?; s_waitcnt vmcnt(1); v_mov_b32 v2, v1", "buffer_wbinvl1_vol", "buffer_store_dword v0, off, s[0:3], 0"),
    (ReadBeforeWait, "s_load_dword s12, s[8:9], 0; s_load_dword s13, s[8:9], 4; s_waitcnt lgkmcnt(?); s_mov_b32 s14, s12", "1", "0"),
    (ReadBeforeWait, "ds_read_b32 v1, v15; ?; s_waitcnt lgkmcnt(1); v_mov_b32 v2, v1", "s_load_dword s12, s[8:9], 0", "ds_read_b32 v3, v15"),
    (ReadBeforeWait, "s_mov_b64 s[12:13], src_shared_base; v_mov_b32 v2, 0; v_mov_b32 v3, s13; flat_load_dword v1, v[2:3]; s_waitcnt ?(0); v_mov_b32 v2, v1", "vmcnt", "lgkmcnt"),
    (WriteBeforeWait, "global_load_dword v1, v15, s[8:9]; ?", "v_mov_b32 v1, 0", "global_load_dword v1, v15, s[8:9]"),
    (WriteBeforeWait, "global_load_dword v1, v15, s[8:9]; ds_read_b32 ?, v15", "v1", "v2"),
    (LdsBeforeWait, "s_mov_b32 m0, 0; s_nop 0; global_load_dword v15, s[8:9] lds; s_waitcnt ?(0); ds_read_b32 v1, v15", "lgkmcnt", "vmcnt"),
    (LdsBeforeWait, "s_mov_b32 m0, ?; s_nop 0; global_load_dword v15, s[8:9] lds; ds_write_b32 v15, v0", "0", "256"),
    (CountAfterFlat, "v_mov_b32 v2, s8; v_mov_b32 v3, s9; ds_read_b32 v1, v15; flat_load_dword v4, v[2:3]; s_waitcnt lgkmcnt(?); v_mov_b32 v5, v1", "1", "0"),
    (CountAfterFlat, "v_mov_b32 v2, s8; v_mov_b32 v3, s9; ds_read_b32 v1, v15; .rept 15; ?; .endr; v_mov_b32 v5, v1", "flat_load_dword v4, v[2:3]", "ds_read_b32 v4, v15"),
    (ReadBeforeWait, "s_mov_b32 m0, ?; s_load_dword s13, s[8:9], 0; s_movrels_b32 s16, s12", "1", "2"),
    (ScalarLoadOvertaken, "s_load_dword s12, s[8:9], 4; s_waitcnt ?(0); global_store_dword v15, v0, s[8:9]", "vmcnt", "lgkmcnt"),
    (ScalarLoadOvertaken, "s_load_dwordx2 s[12:13], s[8:9], ?; global_atomic_add v15, v0, s[8:9] offset:8", "8", "0"),
    (SoftClause, "v_mov_b32 v1, v15; global_load_dword v1, v1, s[8:9]; ?; global_load_dword v2, v15, s[8:9]", "", "s_nop 0"),
    (SoftClause, "global_store_dword v15, v0, s[8:9]; global_load_dword v2, v15, s[8:9]; global_load_dword ?, v15, s[8:9]", "v0", "v1"),
    (SoftClause, "s_load_dword s12, s[8:9], 0; s_load_dword ?, s[8:9], 4", "s9", "s13"),
    (SoftClause, "v_mov_b32 v1, v15; global_load_dword v2, v1, s[8:9]; .rept 4; global_load_dword v3, v15, s[8:9]; .endr; global_load_dword ?, v15, s[8:9]", "v1", "v4"),
    (SoftClause, "global_load_dword v1, v15, s[8:9]; ?; global_store_dword v15, v0, s[8:9]", "", "s_load_dword s12, s[4:5], 0"),
    (SoftClause, "buffer_load_dword v1, off, s[0:3], 0 offset:4; buffer_store_byte v0, off, s[0:3], 0 offset:?", "7", "8"),
    (StaleVccz, "s_mov_b64 vcc, 0; s_mov_b32 vcc_hi, 1; ?; s_cbranch_vccz 0", "s_nop 7", "s_mov_b64 vcc, vcc"),
    (StaleVccz, "s_mov_b64 vcc, 0; v_readfirstlane_b32 ?, v0; s_nop 4; v_mov_b32 v1, src_vccz", "vcc_lo", "s12"),
    (WaitStates, "v_cmpx_ne_u32 vcc, 0, v0; s_nop ?; global_store_dword v15, v0, s[8:9]", "3", "4"),
    (WaitStates, "v_swap_b32 v2, v0; s_nop ?; v_mov_b32_dpp v3, v0 row_shr:1", "0", "1"),
    (WaitStates, "v_dot4_u32_u8 v1, v0, v0, v0; s_nop ?; v_mov_b32 v1, 0", "1", "2"),
    (WaitStates, "v_dot4_u32_u8 v1, v0, v0, v0; ?", "ds_read_b32 v1, v15", "v_dot4_u32_u8 v1, v0, v0, 1"),
    (WaitStates, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; s_nop ?; s_getreg_b32 s12, hwreg(HW_REG_MODE)", "0", "1"),
    (WaitStates, "s_mov_b32 m0, 1; ?; s_movrels_b32 s14, s8", "", "s_nop 0"),
    (WaitStates, "s_mov_b32 m0, 1; ?; s_sendmsg 1", "", "s_nop 0"),
    (WaitStates, "v_readfirstlane_b32 s12, v0; s_nop ?; buffer_store_dword v0, off, s[0:3], s12", "3", "4"),
    (WaitStates, "v_readfirstlane_b32 s12, v0; s_nop ?; v_readlane_b32 s13, v0, s12", "2", "3"),
    (WaitStates, "v_cmp_eq_u32 vcc, 0, v0; s_nop ?; v_div_fmas_f32 v1, v0, v0, v0", "2", "3"),
    (WaitStates, "v_mov_b32 v1, 0; s_nop ?; v_mov_b32_dpp v2, v1 row_shr:1", "0", "1"),
    (WaitStates, "v_cmpx_ne_u32 vcc, 0, v0; s_nop ?; v_mov_b32_dpp v2, v0 row_shr:1", "3", "4"),
    (WaitStates, "buffer_store_dwordx4 v[0:3], off, s[0:3], 0; v_mov_b32 ?, 0", "v3", "v4"),
    (WaitStates, "v_dot4_u32_u8 v1, v0, v0, v0; v_dot4_u32_u8 v2, v0, ?", "v1, v0", "v0, v1"),
    (UndefinedBranch, "?; s_cbranch_vccz 0", "s_and_b32 vcc_lo, s12, 1; s_and_b64 vcc, vcc, 1", "s_andn2_b64 vcc, s[12:13], exec"),
    (UndefinedBranch, "v_and_b32 v1, ?, v1; v_cmp_eq_u16 vcc, 0, v1; s_and_saveexec_b64 s[12:13], vcc", "0x10001", "0x10000"),
    (UndefinedAddress, "s_mov_b64 exec, 1; v_mov_b32 v1, 0; s_mov_b64 exec, ?; v_and_b32 v1, 4, v1; ds_read_b32 v2, v1", "3", "1"),
    (UndefinedResult, "buffer_store_byte v0, off, s[0:3], 0; buffer_load_dword v1, off, s[0:3], 0; s_waitcnt 0; global_store_? v15, v1, s[8:9]", "short", "byte"),
    (RegisterCount, "v_mov_b32 ?, 0", "v16", "v14"),
    (RegisterCount, "s_mov_b32 ?, 0", "s26", "s25"),
    (Shift64HighRegister, "v_lshlrev_b64 v[2:3], ?, 1", "v15", "v7"),
    (NegativeScratchOffset, "s_mov_b32 s12, 8; scratch_store_dword off, v0, s12 offset:?", "-4", "4"),
    (RegisterAlignment, ".long 0xd28f000?, 0x00010081", "1", "2"),
    (StaleScalarRead, "s_load_dword s12, s[8:9], 0; s_waitcnt 0; global_store_dword v15, v0, s[8:9]; s_waitcnt 0; ?; s_load_dword s12, s[8:9], 4", "s_nop 0", "s_dcache_inv"),
    (DppReversedOperand, "? v1, v0, v15 row_shr:1", "v_subrev_u32_dpp", "v_subrev_f32_dpp"),
    (FlatOffsetAperture, "s_mov_b64 s[12:13], src_shared_base; s_sub_u32 s12, s12, ?; s_subb_u32 s13, s13, 0; v_mov_b32 v2, s12; v_mov_b32 v3, s13; flat_load_dword v1, v[2:3] offset:4", "4", "0"),
    (WidePrivateAtomic, "s_mov_b64 s[12:13], src_private_base; v_mov_b32 v2, 0; v_mov_b32 v3, s13; ?", "flat_atomic_add_x2 v[2:3], v[2:3]", "flat_atomic_add v[2:3], v2"),
    (FineGrainedFloatAtomic, "global_atomic_? v15, v0, s[8:9]", "add_f32", "add"),
];

/// The same, on gfx900. `SAMPLE` and `LOAD` read an image into `v1`, with no lane active.
#[rustfmt::skip]
const GFX900_CASES: &[(Rule, &str, &str, &str)] = &[
    (BarrierBeforeWait, "global_store_dword v15, v0, s[8:9]; s_waitcnt ?(0); s_barrier", "lgkmcnt", "vmcnt"),
    (BarrierBeforeWait, "ds_write_b32 v15, v0; s_waitcnt ?(0); s_barrier", "vmcnt", "lgkmcnt"),
    (BarrierBeforeWait, "s_load_dword s12, s[8:9], 0; s_waitcnt lgkmcnt(?); s_barrier", "1", "0"),
    (WriteBeforeWait, "SAMPLE; ?", "LOAD", "SAMPLE"),
    (WriteBeforeWait, "global_load_dword v1, v15, s[8:9]; ?", "SAMPLE", "LOAD"),
    (ReadBeforeWait, "SAMPLE; global_load_dword v2, v15, s[8:9]; s_waitcnt vmcnt(?); v_mov_b32 v3, v1", "2", "1"),
];

/// The same, with XNACK on.
#[rustfmt::skip]
const XNACK_CASES: &[(Rule, &str, &str, &str)] = &[
    (LongSoftClause, LONG_CLAUSE, "v1", "v4"),
];

/// The same, for what gfx942 adds.
#[rustfmt::skip]
const GFX942_CASES: &[(Rule, &str, &str, &str)] = &[
    (ReadBeforeWait, "global_load_dword v1, v15, s[8:9]; s_nop 0; ?; s_waitcnt vmcnt(1); v_mov_b32 v2, v1", "s_nop 0", "buffer_inv sc1"),
    (LdsBeforeWait, "s_mov_b32 m0, 0; s_nop 0; global_load_lds_dword v15, s[8:9]; s_waitcnt ?(0); ds_read_b32 v1, v15", "lgkmcnt", "vmcnt"),
    (WaitStates, "scratch_store_dwordx4 off, v[0:3], off; s_nop 0; ?; v_mov_b32 v3, 0", "", "s_nop 0"),
    (WaitStates, "v_rcp_f32 v1, v0; ? v2, v1", "v_floor_f32", "v_sqrt_f32"),
    (WaitStates, "v_mov_b32_sdwa v1, v0 dst_sel:? dst_unused:UNUSED_PAD; v_mov_b32 v2, v1", "WORD_1", "DWORD"),
    (WaitStates, "v_add_i16 v1, v0, v0 op_sel:[0,0,1]; v_add_i16 ?, v0, v0", "v1", "v2"),
    (WaitStates, "v_readfirstlane_b32 s12, v0; s_nop ?; v_mov_b32 v1, s12", "0", "1"),
    (WaitStates, "v_cmp_eq_u32 vcc, 0, v0; ?", "v_mov_b32 v1, vcc_lo", "v_cndmask_b32 v1, v0, v0, vcc"),
    (WaitStates, "v_cmpx_ne_u32 vcc, 0, v0; s_nop ?; v_readfirstlane_b32 s12, v0", "2", "3"),
    (WaitStates, "v_mov_b32 v1, 0; v_readlane_b32 s12, ?, 0", "v1", "v0"),
];

/// The same, for what gfx950 adds to that.
#[rustfmt::skip]
const GFX950_CASES: &[(Rule, &str, &str, &str)] = &[
    (WaitStates, "v_cmpx_eq_u32 vcc, v0, v0; s_nop ?; v_permlane16_swap_b32 v0, v15", "2", "3"),
    (WaitStates, "v_mov_b32 v1, 0; s_nop ?; v_permlane32_swap_b32 v1, v0", "0", "1"),
];

const LONG_CLAUSE: &str = "v_mov_b32 v1, v15; global_load_dword v2, v1, s[8:9]
    .rept 5; global_load_dword v3, v15, s[8:9]; .endr; global_load_dword ?, v15, s[8:9]";

fn broken_rules(target: &str, code: &str) -> Vec<Rule> {
    let code = code
        .replace("SAMPLE", "s_mov_b64 exec, 0; image_sample v1, v0, s[12:19], s[20:23] dmask:1")
        .replace("LOAD", "s_mov_b64 exec, 0; image_load v1, v0, s[12:19] dmask:1");
    run_assembly(target, &code, Grain::Fine).violations.iter().map(|it| it.rule).collect()
}

#[test]
fn each_rule_is_named_when_broken_and_only_then() {
    let tables = [
        ("gfx90a", CASES),
        ("gfx900", GFX900_CASES),
        ("gfx90a:xnack+", XNACK_CASES),
        ("gfx942", GFX942_CASES),
        ("gfx950", GFX942_CASES),
        ("gfx950", GFX950_CASES),
    ];
    for (target, cases) in tables {
        for &(rule, code, broken, kept) in cases {
            for (filler, expected) in [(broken, vec![rule]), (kept, vec![])] {
                let code = code.replace('?', filler);
                assert_eq!(broken_rules(target, &code), expected, "{code}");
            }
        }
    }
    let all = tables.iter().map(|it| it.1).chain(crate::rdna::RULES.iter().map(|it| it.2));
    let covered = |rule: &Rule| all.clone().flatten().any(|case| case.0 == *rule);
    assert!(<Rule as strum::VariantArray>::VARIANTS.iter().all(covered));
}

#[test]
fn a_rule_holds_only_on_the_targets_that_need_it() {
    let clause = "s_load_dword s12, s[8:9], 0; s_load_dword s9, s[8:9], 4";
    assert_eq!(broken_rules("gfx900:xnack+", clause), [SoftClause]);
    assert_eq!(broken_rules("gfx900:xnack-", clause), []);
    assert_eq!(broken_rules("gfx90a", &LONG_CLAUSE.replace('?', "v1")), []);
    assert_eq!(broken_rules("gfx90a", "ds_write_b32 v15, v0; s_barrier"), []);
    assert_eq!(broken_rules("gfx90a", "v_rcp_f32 v1, v0; v_floor_f32 v2, v1"), []);
    assert_eq!(broken_rules("gfx942", "global_atomic_add_f32 v15, v0, s[8:9]"), []);
    assert_eq!(broken_rules("gfx900", "v_lshlrev_b64 v[2:3], v15, 1"), []);
}

#[test]
fn the_target_id_says_what_a_d16_load_leaves_in_the_other_half() {
    let code = "v_mov_b32 v1, 0x1234; global_load_short_d16_hi v1, v15, s[8:9]; s_waitcnt 0
                global_store_dword v15, v1, s[8:9]";
    let left = |target| {
        let run = run_assembly(target, code, Grain::Coarse);
        run.violations.is_empty().then(|| words(&run.execution, 0)[0])
    };
    let targets = ["gfx900", "gfx90a:sramecc-", "gfx90a:sramecc+", "gfx90a"];
    assert_eq!(targets.map(left), [Some(0x1234), Some(0x1234), Some(0), None]);
}

#[test]
fn an_overtaken_scalar_load_gives_the_new_value() {
    let code = "s_load_dword s12, s[8:9], 20; global_store_dword v15, v0, s[8:9]; s_waitcnt 0
                v_mov_b32 v1, s12; global_store_dword v15, v1, s[8:9]";
    assert_eq!(words(&run_assembly(Chip::Gfx900, code, Grain::Coarse).execution, 0)[0], 5);
}

#[test]
fn a_stale_scalar_load_gives_the_old_value() {
    let code = "s_load_dword s12, s[8:9], 0; global_store_dword v15, v0, s[8:9]; s_waitcnt 0
                s_load_dword s12, s[8:9], 8; s_load_dword s13, s[8:9], 68; s_waitcnt 0
                s_add_u32 s12, s12, s13; v_mov_b32 v1, s12; global_store_dword v15, v1, s[8:9]";
    assert_eq!(words(&run_assembly(Chip::Gfx900, code, Grain::Coarse).execution, 0)[0], 17);
}

#[test]
fn waits_complete_events_in_the_counters_order() {
    let code = "global_store_dword v15, v0, s[8:9]; buffer_wbl2; ds_write_b32 v15, v0
                s_waitcnt vmcnt(1); buffer_invl2; s_waitcnt lgkmcnt(0); s_barrier";
    let trace = run_assembly(Chip::Gfx90a, code, Grain::Coarse).execution.trace;
    let describe = |kind: &EventKind| match kind {
        EventKind::Access(_) => "access".to_owned(),
        EventKind::Cache(CacheOp::WriteBack(_)) => "write-back".to_owned(),
        EventKind::Completed(event) => format!("done {}", event.0),
        _ => "other".to_owned(),
    };
    let events: Vec<String> = trace.events().iter().map(|event| describe(&event.kind)).collect();
    assert_eq!(
        events,
        ["access", "write-back", "access", "done 0", "other", "done 2", "other", "done 1"]
    );
}
