//! Program control, and the names within its immediates.

use strum::VariantArray;
use wavesmith_gpu::{Chip, Feature, Generation};

use super::Parts;
use super::operand::{plain, typed};
use crate::instruction::{AluCounter, HardwareField, Instruction, message, wait_fields};
use crate::table::Control::{self, *};
use crate::table::{Awaited, Type};

pub fn control(it: &Instruction, control: Control, chip: Chip) -> Parts {
    let (result, source, immediate) = (plain(it.result), plain(it.sources[0]), it.immediate);
    let (hex, decimal) = (Some(format!("{immediate:#x}")), Some(immediate.to_string()));
    let operands = match control {
        Hint if it.opcode.meaning == "s_delay_alu" => [Some(delay(immediate)), None],
        Hint if matches!(it.opcode.meaning, "s_clause" | "s_inst_prefetch") => [hex, None],
        SetModeField(0) => [hex, None],
        Nop | Hint | Trap | SetModeField(_) if immediate > 64 => [hex, None],
        End if immediate == 0 => [None, None],
        Nop | Hint | Trap | End | SetModeField(_) | Branch(_) | Call => [result, decimal],
        BarrierWait if (-16..=64).contains(&(immediate as i16)) => {
            [Some((immediate as i16).to_string()), None]
        }
        BarrierWait => [hex, None],
        Wait(Awaited::Fields) => [Some(wait_counts(immediate, chip.generation())), None],
        Wait(Awaited::All) => [None, None],
        Wait(_) => [source, hex],
        WaitAlu => [Some(alu_counts(immediate)), None],
        Message | Query(_) => [result, Some(message_name(immediate))],
        GetRegister => [result, Some(hardware_field(immediate, chip))],
        SetRegister | SetRegisterToLiteral => [Some(hardware_field(immediate, chip)), source],
        IndexOn | SetIndexMode => [source, Some(index_mode(immediate))],
        SwapPc | MoveToRelative(2) => [result, typed(it.sources[0], Type::Unsigned64)],
        _ => [result, source],
    };
    Parts::operands(operands.into_iter().flatten())
}

/// The counts that are not at their largest, or else all of them.
fn counts(named: Vec<(String, i32, i32)>) -> String {
    let is_idle = named.iter().all(|(_, count, most)| count == most);
    let shown = named.into_iter().filter(|(_, count, most)| count != most || is_idle);
    Vec::from_iter(shown.map(|(name, count, _)| format!("{name}({count})"))).join(" ")
}

fn wait_counts(immediate: i32, generation: Generation) -> String {
    let [given, most] = [immediate, 0xffff].map(|it| wait_fields(it, generation));
    let names = ["vmcnt", "expcnt", "lgkmcnt"];
    counts((0..3).map(|at| (names[at].into(), given[at], most[at])).collect())
}

fn alu_counts(immediate: i32) -> String {
    if AluCounter::VARIANTS.iter().fold(immediate, |rest, &it| rest & !(it as i32)) != 0 {
        return format!("{immediate:#x}");
    }
    let named = |it: &AluCounter| (format!("depctr_{it}"), it.count(immediate), it.count(0xffff));
    counts(AluCounter::VARIANTS.iter().map(named).collect())
}

fn delay(immediate: i32) -> String {
    let dependency = |id: i32| match id {
        1..=4 => format!("VALU_DEP_{id}"),
        5..=7 => format!("TRANS32_DEP_{}", id - 4),
        8 => "FMA_ACCUM_CYCLE_1".into(),
        _ => format!("SALU_CYCLE_{}", id - 8),
    };
    let skip = |it: i32| if it == 1 { "NEXT".into() } else { format!("SKIP_{}", it - 1) };
    type Print = fn(i32) -> String;
    let fields: [(_, _, Print); 3] = [
        ("instid0", immediate & 15, dependency),
        ("instskip", immediate >> 4 & 7, skip),
        ("instid1", immediate >> 7 & 15, dependency),
    ];
    let used = fields.into_iter().filter(|it| it.1 != 0);
    let text = Vec::from_iter(used.map(|(name, value, text)| format!("{name}({})", text(value))));
    if text.is_empty() { "0".into() } else { text.join(" | ") }
}

/// LLVM also has names for the messages of graphics shaders and trap handlers.
fn message_name(immediate: i32) -> String {
    match immediate {
        message::DEALLOC_VGPRS => "sendmsg(MSG_DEALLOC_VGPRS)".into(),
        message::GET_REALTIME => "sendmsg(MSG_RTN_GET_REALTIME)".into(),
        0..256 => format!("sendmsg({immediate}, 0, 0)"),
        _ => immediate.to_string(),
    }
}

fn register_name(register: u32, chip: Chip) -> Option<&'static str> {
    use Generation::{Gfx9, Gfx10, Gfx11, Gfx12};
    let gfx940 = [
        "XCC_ID",
        "SQ_PERF_SNAPSHOT_DATA",
        "SQ_PERF_SNAPSHOT_DATA1",
        "SQ_PERF_SNAPSHOT_PC_LO",
        "SQ_PERF_SNAPSHOT_PC_HI",
    ];
    let snapshot = ["PERF_SNAPSHOT_DATA", "PERF_SNAPSHOT_PC_LO", "PERF_SNAPSHOT_PC_HI"];
    let gfx12 = [
        "PERF_SNAPSHOT_DATA1",
        "PERF_SNAPSHOT_DATA2",
        "EXCP_FLAG_PRIV",
        "EXCP_FLAG_USER",
        "TRAP_CTRL",
        "SCRATCH_BASE_LO",
        "SCRATCH_BASE_HI",
    ];
    let from = |first: u32, names: &[&'static str]| names[(register - first) as usize];
    Some(match (register, chip.generation()) {
        (1..=2, _) => from(1, &["MODE", "STATUS"]),
        (3, Gfx9 | Gfx10 | Gfx11) => "TRAPSTS",
        (4, Gfx9) => "HW_ID",
        (4, Gfx12) => "STATE_PRIV",
        (5..=7, _) => from(5, &["GPR_ALLOC", "LDS_ALLOC", "IB_STS"]),
        (10..=12, Gfx12) => from(10, &snapshot),
        (15..=21, Gfx12) => from(15, &gfx12),
        (15, _) => "SH_MEM_BASES",
        (16..=19, Gfx9 | Gfx10) => from(16, &["TBA_LO", "TBA_HI", "TMA_LO", "TMA_HI"]),
        (18..=19, Gfx11) => from(17, &snapshot),
        (20..=24, Gfx9) if chip.has(Feature::Gfx940Insts) => from(20, &gfx940),
        (_, Gfx9) => return None,
        (20..=21, _) => from(20, &["FLAT_SCR_LO", "FLAT_SCR_HI"]),
        (23..=24, _) => from(23, &["HW_ID1", "HW_ID2"]),
        (25, Gfx10) => "POPS_PACKER",
        (27, Gfx11) => snapshot[0],
        (29..=32, Gfx12) => {
            from(29, &["SHADER_CYCLES_LO", "SHADER_CYCLES_HI", "DVGPR_ALLOC_LO", "DVGPR_ALLOC_HI"])
        }
        (29, _) => "SHADER_CYCLES",
        _ => return None,
    })
}

fn hardware_field(immediate: i32, chip: Chip) -> String {
    let HardwareField { register, at, width } = HardwareField::of(immediate);
    let name =
        register_name(register, chip).map_or(register.to_string(), |it| format!("HW_REG_{it}"));
    if (at, width) == (0, 32) {
        format!("hwreg({name})")
    } else {
        format!("hwreg({name}, {at}, {width})")
    }
}

fn index_mode(mode: i32) -> String {
    if mode > 15 {
        return format!("{mode:#x}");
    }
    let operands = ["SRC0", "SRC1", "SRC2", "DST"].into_iter().enumerate();
    let indexed: Vec<_> = operands.filter(|(bit, _)| mode >> bit & 1 != 0).map(|it| it.1).collect();
    format!("gpr_idx({})", indexed.join(","))
}
