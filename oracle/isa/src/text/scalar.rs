//! Scalar arithmetic and program control.

use wavesmith_gpu::{Chip, Feature};

use super::Parts;
use super::operand::{plain, typed};
use crate::instruction::{HardwareField, Instruction, WaitCounts};
use crate::table::Control::{self, *};
use crate::table::{ScalarAlu, ScalarForm, Type};

pub fn arithmetic(it: &Instruction, alu: ScalarAlu) -> Parts {
    let last_is_implied = !matches!(alu.form, ScalarForm::Plain | ScalarForm::CompareImmediate);
    let named = alu.signature.sources.len() - usize::from(last_is_implied);
    let sources = it.sources.iter().zip(&alu.signature.sources[..named]);
    let sources = sources.filter_map(|(&operand, &kind)| match kind {
        Type::Bit => None,
        Type::Int16 => Some(format!("{:#x}", it.immediate)),
        _ => typed(operand, kind),
    });
    Parts::operands(plain(it.result).into_iter().chain(sources))
}

pub fn control(it: &Instruction, control: Control, chip: Chip) -> Parts {
    let (result, source, immediate) = (plain(it.result), plain(it.sources[0]), it.immediate);
    let operands = match control {
        Nop | Hint | Trap if immediate > 64 => [Some(format!("{immediate:#x}")), None],
        End if immediate == 0 => [None, None],
        Nop | Hint | Trap | End => [Some(immediate.to_string()), None],
        Branch(_) | Call => [result, Some(immediate.to_string())],
        Wait => [Some(wait_counts(immediate)), None],
        GetRegister => [result, Some(hardware_field(immediate, chip))],
        SetRegister | SetRegisterToLiteral => [Some(hardware_field(immediate, chip)), source],
        IndexOn | SetIndexMode => [source, Some(index_mode(immediate))],
        SwapPc | MoveToRelative(2) => [result, typed(it.sources[0], Type::Unsigned64)],
        _ => [result, source],
    };
    Parts::operands(operands.into_iter().flatten())
}

fn wait_counts(immediate: i32) -> String {
    let (counts, none) = (WaitCounts::of(immediate), WaitCounts::NONE);
    let counters = [
        ("vmcnt", counts.vector_memory, none.vector_memory),
        ("expcnt", counts.export, none.export),
        ("lgkmcnt", counts.lds_and_scalar, none.lds_and_scalar),
    ];
    let shown = counters.into_iter().filter(|(_, count, most)| count != most || counts == none);
    shown.map(|(name, count, _)| format!("{name}({count})")).collect::<Vec<_>>().join(" ")
}

fn hardware_field(immediate: i32, chip: Chip) -> String {
    let HardwareField { register, at, width } = HardwareField::of(immediate);
    // Registers 1 to 7, 15 to 19, and 20 to 24.
    let low = ["MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"];
    let high = ["SH_MEM_BASES", "TBA_LO", "TBA_HI", "TMA_LO", "TMA_HI"];
    let newer = [
        "XCC_ID",
        "SQ_PERF_SNAPSHOT_DATA",
        "SQ_PERF_SNAPSHOT_DATA1",
        "SQ_PERF_SNAPSHOT_PC_LO",
        "SQ_PERF_SNAPSHOT_PC_HI",
    ];
    let newer = (20..).zip(newer).filter(|_| chip.has(Feature::Gfx940Insts));
    let name =
        (1..).zip(low).chain((15..).zip(high)).chain(newer).find(|&(number, _)| number == register);
    let name = name.map_or(register.to_string(), |(_, name)| format!("HW_REG_{name}"));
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
