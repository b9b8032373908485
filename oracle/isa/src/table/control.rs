//! Program control, moves between lanes and scalars, and the ALU opcodes that are not modelled.

use wavesmith_gpu::Feature::*;

use super::Family::{Smem, Sop1, Sop2, Sopc, Sopk, Sopp, Vop1, Vop2, Vop3, Vop3p};
use super::Predicate::{self, Always, Has, Lacks};
use super::{Family, Kind, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Nop,
    /// It changes only timing, by its immediate.
    Hint,
    End,
    Branch(Condition),
    Barrier,
    Wait,
    Trap,
    GetPc,
    SetPc,
    SwapPc,
    Call,
    /// It gives the time as a scalar load gives data.
    Clock,
    GetRegister,
    SetRegister,
    SetRegisterToLiteral,
    /// A move of this many dwords whose source is M0 registers further on.
    MoveFromRelative(u16),
    /// The same, for its result.
    MoveToRelative(u16),
    IndexOn,
    IndexOff,
    SetIndex,
    SetIndexMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Scc(bool),
    VccIsZero(bool),
    ExecIsZero(bool),
}

/// A vector ALU instruction whose result does not depend only on each lane's own sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossLane {
    Nop,
    ReadFirstLane,
    ReadLane,
    WriteLane,
    Swap,
    /// Swaps the odd rows of the result with the even rows of the source. A row has this many lanes.
    SwapRows(usize),
}

const CONTROL: &[(Family, u16, &str, Control)] = &[
    (Sopp, 0, "s_nop", Control::Nop),
    (Sopp, 1, "s_endpgm", Control::End),
    (Sopp, 2, "s_branch", Control::Branch(Condition::Always)),
    (Sopp, 4, "s_cbranch_scc0", Control::Branch(Condition::Scc(false))),
    (Sopp, 5, "s_cbranch_scc1", Control::Branch(Condition::Scc(true))),
    (Sopp, 6, "s_cbranch_vccz", Control::Branch(Condition::VccIsZero(true))),
    (Sopp, 7, "s_cbranch_vccnz", Control::Branch(Condition::VccIsZero(false))),
    (Sopp, 8, "s_cbranch_execz", Control::Branch(Condition::ExecIsZero(true))),
    (Sopp, 9, "s_cbranch_execnz", Control::Branch(Condition::ExecIsZero(false))),
    (Sopp, 10, "s_barrier", Control::Barrier),
    (Sopp, 12, "s_waitcnt", Control::Wait),
    (Sopp, 14, "s_sleep", Control::Hint),
    (Sopp, 15, "s_setprio", Control::Hint),
    (Sopp, 18, "s_trap", Control::Trap),
    (Sopp, 20, "s_incperflevel", Control::Hint),
    (Sopp, 21, "s_decperflevel", Control::Hint),
    (Sopp, 28, "s_set_gpr_idx_off", Control::IndexOff),
    (Sopp, 29, "s_set_gpr_idx_mode", Control::SetIndexMode),
    (Sopc, 17, "s_set_gpr_idx_on", Control::IndexOn),
    (Sop1, 28, "s_getpc_b64", Control::GetPc),
    (Sop1, 29, "s_setpc_b64", Control::SetPc),
    (Sop1, 30, "s_swappc_b64", Control::SwapPc),
    (Sop1, 42, "s_movrels_b32", Control::MoveFromRelative(1)),
    (Sop1, 43, "s_movrels_b64", Control::MoveFromRelative(2)),
    (Sop1, 44, "s_movreld_b32", Control::MoveToRelative(1)),
    (Sop1, 45, "s_movreld_b64", Control::MoveToRelative(2)),
    (Sop1, 50, "s_set_gpr_idx_idx", Control::SetIndex),
    (Smem, 36, "s_memtime", Control::Clock),
    (Smem, 37, "s_memrealtime", Control::Clock),
    (Sopk, 17, "s_getreg_b32", Control::GetRegister),
    (Sopk, 18, "s_setreg_b32", Control::SetRegister),
    (Sopk, 20, "s_setreg_imm32_b32", Control::SetRegisterToLiteral),
    (Sopk, 21, "s_call_b64", Control::Call),
];

const CROSS_LANE: &[(Family, u16, &str, CrossLane, Predicate)] = &[
    (Vop1, 0, "v_nop", CrossLane::Nop, Always),
    (Vop1, 2, "v_readfirstlane_b32", CrossLane::ReadFirstLane, Always),
    (Vop1, 81, "v_swap_b32", CrossLane::Swap, Always),
    (Vop1, 89, "v_permlane16_swap_b32", CrossLane::SwapRows(16), Has(PermlaneSwap)),
    (Vop1, 90, "v_permlane32_swap_b32", CrossLane::SwapRows(32), Has(PermlaneSwap)),
    (Vop3, 649, "v_readlane_b32", CrossLane::ReadLane, Always),
    (Vop3, 650, "v_writelane_b32", CrossLane::WriteLane, Always),
];

/// The first and last number of each group.
const UNMODELLED: &[(Family, u16, u16, &str, Predicate)] = &[
    (Sopp, 3, 3, "s_wakeup", Always),
    (Sopp, 11, 11, "s_setkill", Always),
    (Sopp, 13, 13, "s_sethalt", Always),
    (Sopp, 16, 17, "s_sendmsg*", Always),
    (Sopp, 19, 19, "s_icache_inv", Always),
    (Sopp, 22, 22, "s_ttracedata", Always),
    (Sopp, 23, 26, "s_cbranch_cdbg*", Always),
    (Sopp, 27, 27, "s_endpgm_saved", Always),
    (Sopp, 30, 30, "s_endpgm_ordered_ps_done", Always),
    (Sopc, 16, 16, "s_setvskip", Always),
    (Sop1, 31, 31, "s_rfe_b64", Always),
    (Sop1, 46, 46, "s_cbranch_join", Always),
    (Sop2, 41, 41, "s_cbranch_g_fork", Always),
    (Sop2, 43, 43, "s_rfe_restore_b64", Always),
    (Sopk, 16, 16, "s_cbranch_i_fork", Always),
    (Vop1, 53, 53, "v_clrexcp", Always),
    (Vop1, 55, 55, "v_screen_partition_4se_b32", Always),
    (Vop2, 60, 60, "v_pk_fmac_f16", Has(PkFmacF16Inst)),
    (Vop3, 487, 487, "v_mqsad_u32_u8", Always),
    (Vop3, 496, 496, "v_cvt_pkaccum_u8_f32", Always),
    (Vop3, 624, 631, "v_interp_*", Lacks(Gfx90aInsts)),
    (Family::Interpolate, 0, 2, "v_interp_*", Lacks(Gfx90aInsts)),
    (Vop2, 22, 22, "v_dot2c_f32_bf16", Has(Gfx950Insts)),
    (Vop3p, 26, 26, "v_dot2_f32_bf16", Has(Gfx950Insts)),
    (Vop3, 565, 611, "v_cvt_scalef32_*", Has(Gfx950Insts)),
    (Vop3, 617, 618, "v_cvt_scalef32_*", Has(Gfx950Insts)),
    (Vop3, 676, 677, "v_cvt_sr_*", Has(Gfx940Insts)),
    (Vop3, 678, 679, "v_cvt_sr_*", Has(Gfx950Insts)),
    (Vop3p, 44, 46, "v_mfma_*", Has(Gfx950Insts)),
    (Vop3p, 53, 61, "v_mfma_*", Has(Gfx950Insts)),
    (Vop3p, 62, 63, "v_mfma_*", Has(Gfx940Insts)),
    (Vop3p, 64, 87, "v_mfma_*", Has(MaiInsts)),
    (Vop3p, 90, 98, "v_mfma_*", Has(Gfx940Insts)),
    (Vop3p, 99, 111, "v_mfma_*", Has(MaiInsts)),
    (Vop3p, 112, 127, "v_mfma_*", Has(Gfx940Insts)),
];

pub fn opcodes() -> Vec<Opcode> {
    let control = CONTROL
        .iter()
        .map(|&(family, number, name, it)| Opcode::new(family, number, name, Kind::Control(it)));
    let cross_lane = CROSS_LANE.iter().map(|&(family, number, name, it, predicate)| {
        Opcode::new(family, number, name, Kind::CrossLane(it)).when(predicate)
    });
    control.chain(cross_lane).chain(unmodelled(UNMODELLED)).collect()
}

pub(super) fn unmodelled(
    groups: &[(Family, u16, u16, &str, Predicate)],
) -> impl Iterator<Item = Opcode> {
    groups.iter().flat_map(|&(family, first, last, name, predicate)| {
        (first..=last)
            .map(move |it| Opcode::new(family, it, name, Kind::Unmodelled).when(predicate))
    })
}
