//! What the rules can tell of an instruction without running it.

use wavesmith_gpu::Feature;

use super::Rule;
use super::clause::ClauseKind;
use super::hazards::Roles;
use crate::errata;
use crate::instruction::{Instruction, Operand, Span, Supplied, register};
use crate::link::Slot;
use crate::object::{KernelDescriptor, Setting, TargetId};
use crate::table::{Condition, Control, Kind};

#[derive(Clone, Copy, Debug, Default)]
pub struct Precheck {
    pub roles: Roles,
    /// Registers that it must not name.
    pub forbidden: Option<(Rule, Span)>,
    /// The clause that it continues, if clauses may be replayed.
    pub clause: Option<ClauseKind>,
    pub reads_vccz: bool,
    pub writes_vcc: Option<VccWrite>,
}

/// How much of VCC an instruction writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VccWrite {
    Half,
    Whole,
}

impl Precheck {
    /// One for each of a kernel's slots.
    pub fn of_all(slots: &[Slot], target: TargetId, descriptor: &KernelDescriptor) -> Vec<Self> {
        let sgprs = (descriptor.sgprs - special_sgprs(slots, target)).min(register::FLAT_SCRATCH);
        let of = |it: &Instruction| Self {
            roles: Roles::of(it),
            forbidden: forbidden(it, target, descriptor, sgprs),
            clause: ClauseKind::of(it).filter(|_| target.xnack != Setting::Off),
            reads_vccz: it.sources.contains(&Operand::Supplied(Supplied::Vccz))
                || matches!(
                    it.opcode.kind,
                    Kind::Control(Control::Branch(Condition::VccIsZero(_)))
                ),
            writes_vcc: it
                .writes()
                .find(|span| span.overlaps(Span::VCC))
                .map(|span| if span.count == 1 { VccWrite::Half } else { VccWrite::Whole }),
        };
        slots.iter().map(|slot| slot.instruction.as_ref().map(of).unwrap_or_default()).collect()
    }
}

/// How many of a wave's highest SGPRs are taken. From the top, they hold VCC, XNACK_MASK and
/// FLAT_SCRATCH, and the hardware does not see that such a register and its number are the same.
fn special_sgprs(slots: &[Slot], target: TargetId) -> u16 {
    let names = |special: Span| {
        let instructions = slots.iter().filter_map(|slot| slot.instruction.as_ref());
        instructions.flat_map(Instruction::registers).any(|span| span.overlaps(special))
    };
    if names(Span::FLAT_SCRATCH) {
        6
    } else if target.xnack == Setting::On {
        4
    } else if names(Span::VCC) {
        2
    } else {
        0
    }
}

fn forbidden(
    it: &Instruction,
    target: TargetId,
    descriptor: &KernelDescriptor,
    sgprs: u16,
) -> Option<(Rule, Span)> {
    let misplaced = it.registers().find_map(|span| {
        let end = match span.first {
            0..register::FLAT_SCRATCH => sgprs,
            register::FLAT_SCRATCH..register::V0 => register::SCALARS,
            register::V0..register::A0 => register::V0 + descriptor.vgprs,
            register::A0.. => register::A0 + descriptor.agprs,
        };
        let odd_tuple = span.is_vector() && span.count > 1 && span.first % 2 == 1;
        if span.end() > end {
            Some((Rule::RegisterCount, span))
        } else {
            (odd_tuple && target.chip.has(Feature::RequiresAlignedVgprs))
                .then_some((Rule::RegisterAlignment, span))
        }
    });
    let amount = || errata::misread_shift_amount(it, target.chip, descriptor);
    misplaced.or_else(|| Some((Rule::Shift64HighRegister, amount()?)))
}
