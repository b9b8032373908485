//! Pairs of instructions that software must keep apart on GFX9. Each instruction in between is one
//! wait state, and `s_nop N` is N + 1.

use wavesmith_gpu::Feature::{Gfx940Insts, PermlaneSwap};

use crate::instruction::{
    Encoding, Flag, HardwareField, Instruction, Operand, Span, Special, slot,
};
use crate::table::Predicate::{self, Always, Has, Lacks};
use crate::table::{Control, CrossLane, Family, Kind, Select, Type};

pub struct Hazard {
    pub what: &'static str,
    pub states: u32,
    pub chips: Predicate,
    pub first: fn(&Instruction) -> bool,
    pub second: fn(&Instruction) -> bool,
    pub conflict: fn(&Instruction, &Instruction) -> bool,
}

const STORE_DATA: Hazard = Hazard {
    what: "the VALU overwrites the data of a store of over 64 bits",
    states: 1,
    chips: Lacks(Gfx940Insts),
    first: reads_data_late,
    second: Instruction::is_vector_alu,
    conflict: |first, second| writes_any(second, first.sources[slot::DATA].span()),
};

pub const HAZARDS: &[Hazard] = &[
    Hazard {
        what: "a vector memory instruction reads an SGPR that the VALU wrote",
        states: 5,
        chips: Always,
        first: valu_writes_scalar,
        second: Instruction::is_vector_memory,
        conflict: |first, second| writes_any(first, scalars_of_access(second)),
    },
    Hazard {
        what: "a lane is selected by an SGPR that the VALU wrote",
        states: 4,
        chips: Always,
        first: valu_writes_scalar,
        second: |it| matches!(it.cross_lane(), Some(CrossLane::ReadLane | CrossLane::WriteLane)),
        conflict: |first, second| writes_any(first, second.sources[1].span()),
    },
    Hazard {
        what: "v_div_fmas reads a VCC that the VALU wrote",
        states: 4,
        chips: Always,
        first: valu_writes_scalar,
        second: |it| it.opcode.meaning.starts_with("v_div_fmas"),
        conflict: |first, _| writes_any(first, [Span::VCC]),
    },
    Hazard {
        what: "DPP reads a VGPR that the VALU wrote",
        states: 2,
        chips: Always,
        first: Instruction::is_vector_alu,
        second: |it| it.dpp().is_some(),
        conflict: |first, second| writes_any(first, second.reads().filter(|span| span.is_vector())),
    },
    Hazard {
        what: "DPP follows a VALU write of EXEC",
        states: 5,
        chips: Always,
        first: valu_writes_scalar,
        second: |it| it.dpp().is_some(),
        conflict: |first, _| writes_any(first, [Span::EXEC]),
    },
    Hazard {
        what: "the VALU reads VCCZ or EXECZ after it wrote the mask",
        states: 5,
        chips: Always,
        first: valu_writes_scalar,
        second: |it| it.is_vector_alu() && zero_tested(it).next().is_some(),
        conflict: |first, second| writes_any(first, zero_tested(second)),
    },
    STORE_DATA,
    Hazard { states: 2, chips: Has(Gfx940Insts), ..STORE_DATA },
    Hazard {
        what: "a hardware register is used after s_setreg",
        states: 2,
        chips: Always,
        first: sets_register,
        second: |it| sets_register(it) || it.control() == Some(Control::GetRegister),
        conflict: |first, second| {
            HardwareField::of(first.immediate).register
                == HardwareField::of(second.immediate).register
        },
    },
    Hazard {
        what: "M0 is used after the SALU wrote it",
        states: 1,
        chips: Always,
        first: salu_writes_m0,
        second: reads_m0_early,
        conflict: |_, _| true,
    },
    Hazard {
        what: "the result of a dot product is read other than as the next one's sum",
        states: 3,
        chips: Always,
        first: is_dot,
        second: |it| it.reads().any(Span::is_vector),
        conflict: |first, second| {
            let count = if std::ptr::eq(first.opcode, second.opcode) { 2 } else { 4 };
            writes_any(first, second.sources[..count].iter().filter_map(|it| it.span()))
        },
    },
    Hazard {
        what: "another opcode overwrites the result of a dot product",
        states: 3,
        chips: Always,
        first: is_dot,
        second: |it| it.writes().any(Span::is_vector),
        conflict: |first, second| {
            !std::ptr::eq(first.opcode, second.opcode) && writes_any(first, second.writes())
        },
    },
    Hazard {
        what: "another kind of VALU instruction reads the result of a transcendental",
        states: 1,
        chips: Has(Gfx940Insts),
        first: Instruction::is_transcendental,
        second: |it| it.is_vector_alu() && !it.is_transcendental(),
        conflict: |first, second| writes_any(first, second.reads()),
    },
    Hazard {
        what: "the VALU reads a result that SDWA or op_sel has moved within its register",
        states: 1,
        chips: Has(Gfx940Insts),
        first: moves_result,
        second: Instruction::is_vector_alu,
        conflict: |first, second| {
            let kept = second.result.span().filter(|_| second.keeps_part());
            writes_any(first, second.reads().chain(kept))
        },
    },
    Hazard {
        what: "the VALU reads as a constant an SGPR that it wrote",
        states: 2,
        chips: Has(Gfx940Insts),
        first: valu_writes_scalar,
        second: |it| it.is_vector_alu() && scalar_constants(it).next().is_some(),
        conflict: |first, second| writes_any(first, scalar_constants(second)),
    },
    Hazard {
        what: "one lane is read or written after a VALU write of EXEC",
        states: 4,
        chips: Has(Gfx940Insts),
        first: valu_writes_scalar,
        second: |it| reads_one_lane(it) || it.cross_lane() == Some(CrossLane::WriteLane),
        conflict: |first, _| writes_any(first, [Span::EXEC]),
    },
    Hazard {
        what: "one lane is read from a VGPR that the VALU wrote",
        states: 1,
        chips: Has(Gfx940Insts),
        first: Instruction::is_vector_alu,
        second: reads_one_lane,
        conflict: |first, second| writes_any(first, second.sources[0].span()),
    },
    Hazard {
        what: "rows are swapped after a VALU write of EXEC",
        states: 4,
        chips: Has(PermlaneSwap),
        first: valu_writes_scalar,
        second: swaps_rows,
        conflict: |first, _| writes_any(first, [Span::EXEC]),
    },
    Hazard {
        what: "rows are swapped in a VGPR that the VALU wrote",
        states: 2,
        chips: Has(PermlaneSwap),
        first: Instruction::is_vector_alu,
        second: swaps_rows,
        conflict: |first, second| writes_any(first, second.reads()),
    },
];

fn writes_any(it: &Instruction, spans: impl IntoIterator<Item = Span>) -> bool {
    spans.into_iter().any(|span| it.writes().any(|written| written.overlaps(span)))
}

fn valu_writes_scalar(it: &Instruction) -> bool {
    it.is_vector_alu() && it.writes().any(|span| !span.is_vector())
}

/// The scalar registers that a vector memory instruction reads, whether it names them or not.
fn scalars_of_access(it: &Instruction) -> impl Iterator<Item = Span> {
    let may_reach_scratch = matches!(it.opcode.family, Family::Flat | Family::Scratch);
    let implicit = [Some(Span::EXEC), may_reach_scratch.then_some(Span::FLAT_SCRATCH)];
    it.reads().filter(|span| !span.is_vector()).chain(implicit.into_iter().flatten())
}

fn moves_result(it: &Instruction) -> bool {
    match it.alu.encoding {
        Encoding::Sdwa(sdwa) => sdwa.result != Select::Dword,
        _ => it.alu.op_sel.has(3),
    }
}

/// The SGPRs among the sources, other than a carry-in, for which the manuals ask no wait state though LLVM
/// inserts two. They do not mention the mask of `v_cndmask`. It is taken to be a carry-in, because
/// Composable Kernel's assembly reads it sooner than a constant may be read.
fn scalar_constants(it: &Instruction) -> impl Iterator<Item = Span> {
    let types = if let Kind::Vector(alu) = it.opcode.kind { alu.signature.sources } else { &[] };
    let values =
        it.sources.into_iter().enumerate().filter(|&(at, _)| types.get(at) != Some(&Type::Bit));
    values.filter_map(|(_, source)| source.span()).filter(|span| !span.is_vector())
}

fn reads_one_lane(it: &Instruction) -> bool {
    matches!(it.cross_lane(), Some(CrossLane::ReadLane | CrossLane::ReadFirstLane))
}

fn swaps_rows(it: &Instruction) -> bool {
    matches!(it.cross_lane(), Some(CrossLane::SwapRows(_)))
}

fn is_dot(it: &Instruction) -> bool {
    it.opcode.meaning.starts_with("v_dot")
}

fn salu_writes_m0(it: &Instruction) -> bool {
    matches!(it.control(), Some(Control::IndexOn | Control::SetIndex | Control::SetIndexMode))
        || !it.is_vector_alu() && writes_any(it, [Span::M0])
}

fn reads_m0_early(it: &Instruction) -> bool {
    const NAMES: [&str; 6] =
        ["s_movrel", "s_sendmsg", "s_ttracedata", "v_interp", "ds_read_addtid", "ds_write_addtid"];
    NAMES.iter().any(|name| it.opcode.meaning.starts_with(name))
        || it.flags.has(Flag::Gds)
        || it.flags.has(Flag::Lds)
        || it.sources.contains(&Operand::Special(Special::LdsDirect))
}

fn zero_tested(it: &Instruction) -> impl Iterator<Item = Span> {
    it.sources.into_iter().filter_map(|source| match source {
        Operand::Special(Special::Vccz) => Some(Span::VCC),
        Operand::Special(Special::Execz) => Some(Span::EXEC),
        _ => None,
    })
}

fn reads_data_late(it: &Instruction) -> bool {
    it.is_vector_memory()
        && it.opcode.family != Family::Image
        && it.sources[slot::DATA].span().is_some_and(|data| data.count > 2)
        && !it.sources[slot::SCALAR_OFFSET].is_scalar_register()
}

fn sets_register(it: &Instruction) -> bool {
    matches!(it.control(), Some(Control::SetRegister | Control::SetRegisterToLiteral))
}
