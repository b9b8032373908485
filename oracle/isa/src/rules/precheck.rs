//! What the rules can tell of an instruction without running it.

use wavesmith_gpu::Feature;

use super::Rule;
use super::clause::ClauseKind;
use super::history::Roles;
use crate::errata;
use crate::instruction::{Instruction, Operand, Span, Special, register};
use crate::link::{Slot, named_registers};
use crate::object::{KernelDescriptor, Setting, TargetId};
use crate::table::{Condition, Control};

#[derive(Clone, Copy, Debug, Default)]
pub struct Precheck {
    pub roles: Roles,
    /// Registers that it must not name.
    pub forbidden: Option<(Rule, Span)>,
    /// The clause that it continues, if clauses may be replayed.
    pub clause: Option<ClauseKind>,
    pub reads_vccz: bool,
    /// The part of VCC that it writes.
    pub vcc_written: Option<Span>,
}

impl Precheck {
    /// One for each of a kernel's slots.
    pub fn of_all(slots: &[Slot], target: TargetId, descriptor: &KernelDescriptor) -> Vec<Self> {
        let sgprs = (descriptor.sgprs - special_sgprs(slots, target)).min(register::FLAT_SCRATCH);
        let misplaced = |span: Span| {
            let end = match span.first {
                0..register::FLAT_SCRATCH => sgprs,
                register::FLAT_SCRATCH..register::V0 => register::SCALARS,
                register::V0..register::A0 => register::V0 + descriptor.vgprs,
                register::A0.. => register::A0 + descriptor.agprs,
            };
            if span.end() > end {
                return Some((Rule::RegisterCount, span));
            }
            let is_odd_tuple = span.is_vector() && span.count > 1 && span.first % 2 == 1;
            (is_odd_tuple && target.chip.has(Feature::RequiresAlignedVgprs))
                .then_some((Rule::RegisterAlignment, span))
        };
        let misread_shift = |it: &Instruction| {
            let amount = errata::misread_shift_amount(it, target.chip, descriptor)?;
            Some((Rule::Shift64HighRegister, amount))
        };
        let of = |it: &Instruction| Self {
            roles: Roles::of(it, target.chip),
            forbidden: it.registers().find_map(misplaced).or_else(|| misread_shift(it)),
            clause: ClauseKind::of(it).filter(|_| target.xnack != Setting::Off),
            reads_vccz: it.sources.contains(&Operand::Special(Special::Vccz))
                || matches!(it.control(), Some(Control::Branch(Condition::VccIsZero(_)))),
            vcc_written: it.writes().find(|span| span.overlaps(Span::VCC)),
        };
        slots.iter().map(|slot| slot.instruction.as_ref().map(of).unwrap_or_default()).collect()
    }
}

/// How many of a wave's highest SGPRs are taken. From the top, they hold VCC, XNACK_MASK and
/// FLAT_SCRATCH, and the hardware does not see that such a register and its number are the same.
fn special_sgprs(slots: &[Slot], target: TargetId) -> u16 {
    let names = |special| named_registers(slots).any(|span| span.overlaps(special));
    if target.chip.has(Feature::ArchitectedFlatScratch) || names(Span::FLAT_SCRATCH) {
        6
    } else if target.xnack == Setting::On {
        4
    } else if names(Span::VCC) {
        2
    } else {
        0
    }
}
