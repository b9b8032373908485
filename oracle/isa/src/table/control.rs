//! Program control, and moves between lanes and scalars.

use wavesmith_gpu::Feature;

use super::{Kind, Meaning, Predicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Nop,
    /// It changes only timing, by its immediate.
    Hint,
    End,
    Branch(Condition),
    Barrier,
    /// The two halves of a barrier, from GFX12 on.
    BarrierSignal,
    BarrierWait,
    Wait(Awaited),
    /// It waits for earlier results of the ALUs.
    WaitAlu,
    Trap,
    GetPc,
    SetPc,
    SwapPc,
    Call,
    /// It gives the time as a scalar load gives data.
    Clock,
    Message,
    /// A message that is answered with this many dwords.
    Query(u16),
    GetRegister,
    SetRegister,
    SetRegisterToLiteral,
    /// It sets the four bits of MODE from this one on.
    SetModeField(u32),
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

/// A count of outstanding memory operations. Before GFX12, `lgkmcnt` covers the last two together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// `vmcnt` or `loadcnt`.
    Load,
    /// `vscnt` or `storecnt`.
    Store,
    Sample,
    Lds,
    Scalar,
}

impl Counter {
    pub const ALL: [Self; 5] = [Self::Load, Self::Store, Self::Sample, Self::Lds, Self::Scalar];
}

/// The counters for which the immediate of a wait gives a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// The fields of `s_waitcnt`.
    Fields,
    /// These, which all take the one count.
    Each(&'static [Counter]),
    /// This one in the high byte, and LDS in the low byte.
    WithLds(Counter),
    /// It has no immediate, and every counter must be zero.
    All,
}

/// A vector ALU instruction whose result does not depend only on each lane's own sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossLane {
    Nop,
    ReadFirstLane,
    ReadLane,
    WriteLane,
    Swap,
    /// Swaps two halves of registers.
    SwapHalves,
    /// Swaps the odd rows of the result with the even rows of the source. A row has this many lanes.
    SwapRows(usize),
    /// Each lane reads one of its own row of 16, or of the neighbouring row if it `crosses`. Its
    /// selector is in a VGPR if it `is_variable`, and otherwise in a table of two scalars.
    PermuteRow {
        crosses: bool,
        is_variable: bool,
    },
    /// Each lane reads its counterpart in the other half of a wave of 64.
    OtherHalf,
}

const fn wait_for(counters: &'static [Counter]) -> Control {
    Control::Wait(Awaited::Each(counters))
}

const CONTROL: &[(&str, Control)] = &[
    ("s_nop", Control::Nop),
    ("s_endpgm", Control::End),
    ("s_branch", Control::Branch(Condition::Always)),
    ("s_cbranch_scc0", Control::Branch(Condition::Scc(false))),
    ("s_cbranch_scc1", Control::Branch(Condition::Scc(true))),
    ("s_cbranch_vccz", Control::Branch(Condition::VccIsZero(true))),
    ("s_cbranch_vccnz", Control::Branch(Condition::VccIsZero(false))),
    ("s_cbranch_execz", Control::Branch(Condition::ExecIsZero(true))),
    ("s_cbranch_execnz", Control::Branch(Condition::ExecIsZero(false))),
    ("s_barrier", Control::Barrier),
    ("s_barrier_signal", Control::BarrierSignal),
    ("s_barrier_wait", Control::BarrierWait),
    ("s_waitcnt", Control::Wait(Awaited::Fields)),
    ("s_wait_idle", Control::Wait(Awaited::All)),
    ("s_waitcnt_vmcnt s_wait_loadcnt", wait_for(&[Counter::Load])),
    ("s_waitcnt_vscnt s_wait_storecnt", wait_for(&[Counter::Store])),
    ("s_waitcnt_lgkmcnt", wait_for(&[Counter::Lds, Counter::Scalar])),
    ("s_waitcnt_expcnt s_wait_expcnt", wait_for(&[])),
    ("s_wait_bvhcnt", wait_for(&[])),
    ("s_wait_samplecnt", wait_for(&[Counter::Sample])),
    ("s_wait_dscnt", wait_for(&[Counter::Lds])),
    ("s_wait_kmcnt", wait_for(&[Counter::Scalar])),
    ("s_wait_loadcnt_dscnt", Control::Wait(Awaited::WithLds(Counter::Load))),
    ("s_wait_storecnt_dscnt", Control::Wait(Awaited::WithLds(Counter::Store))),
    ("s_waitcnt_depctr s_wait_alu", Control::WaitAlu),
    ("s_sleep", Control::Hint),
    ("s_setprio", Control::Hint),
    ("s_incperflevel", Control::Hint),
    ("s_decperflevel", Control::Hint),
    ("s_clause", Control::Hint),
    ("s_delay_alu", Control::Hint),
    ("s_inst_prefetch s_set_inst_prefetch_distance", Control::Hint),
    ("s_trap", Control::Trap),
    ("s_set_gpr_idx_off", Control::IndexOff),
    ("s_set_gpr_idx_mode", Control::SetIndexMode),
    ("s_set_gpr_idx_on", Control::IndexOn),
    ("s_set_gpr_idx_idx", Control::SetIndex),
    ("s_getpc_b64", Control::GetPc),
    ("s_setpc_b64", Control::SetPc),
    ("s_swappc_b64", Control::SwapPc),
    ("s_call_b64", Control::Call),
    ("s_movrels_b32", Control::MoveFromRelative(1)),
    ("s_movrels_b64", Control::MoveFromRelative(2)),
    ("s_movreld_b32", Control::MoveToRelative(1)),
    ("s_movreld_b64", Control::MoveToRelative(2)),
    ("s_memtime", Control::Clock),
    ("s_memrealtime", Control::Clock),
    ("s_sendmsg_rtn_b32", Control::Query(1)),
    ("s_sendmsg_rtn_b64", Control::Query(2)),
    ("s_getreg_b32", Control::GetRegister),
    ("s_setreg_b32", Control::SetRegister),
    ("s_setreg_imm32_b32", Control::SetRegisterToLiteral),
    ("s_round_mode", Control::SetModeField(0)),
    ("s_denorm_mode", Control::SetModeField(4)),
];

const CROSS_LANE: &[(&str, CrossLane)] = &[
    ("v_nop", CrossLane::Nop),
    ("v_readfirstlane_b32", CrossLane::ReadFirstLane),
    ("v_readlane_b32", CrossLane::ReadLane),
    ("v_writelane_b32", CrossLane::WriteLane),
    ("v_swap_b32", CrossLane::Swap),
    ("v_swap_b16", CrossLane::SwapHalves),
    ("v_permlane16_swap_b32", CrossLane::SwapRows(16)),
    ("v_permlane32_swap_b32", CrossLane::SwapRows(32)),
    ("v_permlane16_b32", CrossLane::PermuteRow { crosses: false, is_variable: false }),
    ("v_permlanex16_b32", CrossLane::PermuteRow { crosses: true, is_variable: false }),
    ("v_permlane16_var_b32", CrossLane::PermuteRow { crosses: false, is_variable: true }),
    ("v_permlanex16_var_b32", CrossLane::PermuteRow { crosses: true, is_variable: true }),
    ("v_permlane64_b32", CrossLane::OtherHalf),
];

pub fn meanings() -> Vec<Meaning> {
    let control = CONTROL.iter().map(|&(names, it)| Meaning::new(names, Kind::Control(it)));
    let lanes = CROSS_LANE.iter().map(|&(names, it)| Meaning::new(names, Kind::CrossLane(it)));
    // Compute kernels send none before GFX11, where the messages were numbered again.
    let message = Meaning::new("s_sendmsg", Kind::Control(Control::Message));
    control.chain(lanes).chain([message.when(Predicate::Has(Feature::Gfx11Insts))]).collect()
}
