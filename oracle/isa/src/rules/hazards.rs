//! Pairs of instructions that software must keep apart on GFX9. Each instruction in between is one
//! wait state, and `s_nop N` is N + 1.

use wavesmith_device::Site;

use crate::instruction::{Flag, HardwareField, Instruction, Operand, Span, Special, slot};
use crate::link::{Slot, instruction_at};
use crate::table::{Control, CrossLane, Family, Kind};

/// The most wait states that any pair needs.
const MAX_WAIT_STATES: usize = 5;

pub struct Hazard {
    pub what: &'static str,
    pub states: u32,
    first: fn(&Instruction) -> bool,
    second: fn(&Instruction) -> bool,
    conflict: fn(&Instruction, &Instruction) -> bool,
}

const HAZARDS: &[Hazard] = &[
    Hazard {
        what: "a vector memory instruction reads an SGPR that the VALU wrote",
        states: 5,
        first: valu_writes_scalar,
        second: Instruction::is_vector_memory,
        conflict: |first, second| writes_any(first, scalars_of_access(second)),
    },
    Hazard {
        what: "a lane is selected by an SGPR that the VALU wrote",
        states: 4,
        first: valu_writes_scalar,
        second: |it| {
            matches!(it.opcode.kind, Kind::CrossLane(CrossLane::ReadLane | CrossLane::WriteLane))
        },
        conflict: |first, second| writes_any(first, second.sources[1].span()),
    },
    Hazard {
        what: "v_div_fmas reads a VCC that the VALU wrote",
        states: 4,
        first: valu_writes_scalar,
        second: |it| it.opcode.name.starts_with("v_div_fmas"),
        conflict: |first, _| writes_any(first, [Span::VCC]),
    },
    Hazard {
        what: "DPP reads a VGPR that the VALU wrote",
        states: 2,
        first: Instruction::is_vector_alu,
        second: |it| it.dpp().is_some(),
        conflict: |first, second| writes_any(first, second.reads().filter(|span| span.is_vector())),
    },
    Hazard {
        what: "DPP follows a VALU write of EXEC",
        states: 5,
        first: valu_writes_scalar,
        second: |it| it.dpp().is_some(),
        conflict: |first, _| writes_any(first, [Span::EXEC]),
    },
    Hazard {
        what: "the VALU reads VCCZ or EXECZ after it wrote the mask",
        states: 5,
        first: valu_writes_scalar,
        second: |it| it.is_vector_alu() && zero_tested(it).next().is_some(),
        conflict: |first, second| writes_any(first, zero_tested(second)),
    },
    Hazard {
        what: "the VALU overwrites the data of a store of over 64 bits",
        states: 1,
        first: reads_data_late,
        second: Instruction::is_vector_alu,
        conflict: |first, second| writes_any(second, first.sources[slot::DATA].span()),
    },
    Hazard {
        what: "a hardware register is used after s_setreg",
        states: 2,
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
        first: salu_writes_m0,
        second: reads_m0_early,
        conflict: |_, _| true,
    },
    Hazard {
        what: "the result of a dot product is read other than as the next one's sum",
        states: 3,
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
        first: is_dot,
        second: |it| it.writes().any(Span::is_vector),
        conflict: |first, second| {
            !std::ptr::eq(first.opcode, second.opcode) && writes_any(first, second.writes())
        },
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

fn is_dot(it: &Instruction) -> bool {
    it.opcode.name.starts_with("v_dot")
}

fn salu_writes_m0(it: &Instruction) -> bool {
    matches!(it.control(), Some(Control::IndexOn | Control::SetIndex | Control::SetIndexMode))
        || !it.is_vector_alu() && writes_any(it, [Span::M0])
}

fn reads_m0_early(it: &Instruction) -> bool {
    const NAMES: [&str; 6] =
        ["s_movrel", "s_sendmsg", "s_ttracedata", "v_interp", "ds_read_addtid", "ds_write_addtid"];
    NAMES.iter().any(|name| it.opcode.name.starts_with(name))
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

/// The hazards that an instruction can begin and end, one bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roles {
    first: u16,
    second: u16,
    states: u8,
}

impl Roles {
    pub fn of(it: &Instruction) -> Self {
        let bits = |role: fn(&Hazard) -> fn(&Instruction) -> bool| {
            HAZARDS.iter().rev().fold(0, |bits, hazard| bits << 1 | u16::from(role(hazard)(it)))
        };
        let states = match it.control() {
            Some(Control::Nop) => (it.immediate & 15) as u8 + 1,
            // Compilers take a call or a return to outlast every hazard.
            Some(Control::SetPc | Control::SwapPc | Control::Call) => MAX_WAIT_STATES as u8,
            _ => 1,
        };
        Self { first: bits(|hazard| hazard.first), second: bits(|hazard| hazard.second), states }
    }
}

/// The last few instructions of a wave, latest first.
#[derive(Default)]
pub struct History([(Site, Roles); MAX_WAIT_STATES]);

impl History {
    /// A hazard that `second` ends too early: the instruction that began it, and the states since.
    #[inline]
    pub fn find_hazard(
        &self,
        second: &Instruction,
        roles: Roles,
        slots: &[Slot],
    ) -> Option<(&'static Hazard, Site, u32)> {
        let mut states = 0;
        for &(site, earlier) in &self.0 {
            let mut candidates = earlier.first & roles.second;
            while candidates != 0 {
                let hazard = &HAZARDS[candidates.trailing_zeros() as usize];
                if states < hazard.states && (hazard.conflict)(instruction_at(slots, site)?, second)
                {
                    return Some((hazard, site, states));
                }
                candidates &= candidates - 1;
            }
            states += u32::from(earlier.states);
        }
        None
    }

    #[inline]
    pub fn push(&mut self, site: Site, roles: Roles) {
        self.0.copy_within(..MAX_WAIT_STATES - 1, 1);
        self.0[0] = (site, roles);
    }
}
