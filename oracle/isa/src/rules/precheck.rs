//! What the rules can tell of an instruction without running it.

use wavesmith_gpu::{Feature, Generation, WaveSize};

use super::Rule;
use super::clause::ClauseKind;
use super::dual_issue;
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
    /// The part of VCC that it writes, if writing half of it leaves VCCZ behind.
    pub vcc_written: Option<Span>,
}

impl Precheck {
    /// One for each of a kernel's slots.
    pub fn of_all(slots: &[Slot], target: TargetId, descriptor: &KernelDescriptor) -> Vec<Self> {
        let (chip, is_gfx9) = (target.chip, target.chip.generation() == Generation::Gfx9);
        let sgprs = descriptor.sgprs - if is_gfx9 { special_sgprs(slots, target) } else { 0 };
        let misplaced = |span: Span| {
            let end = match span.first {
                0..register::SGPRS => sgprs,
                register::SGPRS..register::V0 => register::V0,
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
        let misread = |it: &Instruction| {
            let found = [
                (Rule::Shift64HighRegister, errata::misread_shift_amount(it, chip, descriptor)),
                (Rule::Mad64Overlap, errata::overlapped_mad_source(it, chip)),
                (Rule::DualIssueOperands, dual_issue::illegal_source(it, chip, descriptor.wave)),
                (Rule::ExecHiInWave32, exec_hi(it).filter(|_| descriptor.wave == WaveSize::Wave32)),
            ];
            found.into_iter().find_map(|(rule, span)| Some((rule, span?)))
        };
        let of = |it: &Instruction| Self {
            roles: Roles::of(it, target.chip),
            forbidden: it.registers().find_map(misplaced).or_else(|| misread(it)),
            clause: ClauseKind::of(it).filter(|_| target.xnack != Setting::Off),
            reads_vccz: it.sources.contains(&Operand::Special(Special::Vccz))
                || matches!(it.control(), Some(Control::Branch(Condition::VccIsZero(_)))),
            vcc_written: it.writes().find(|span| is_gfx9 && span.overlaps(Span::VCC)),
        };
        slots.iter().map(|slot| slot.instruction.as_ref().map(of).unwrap_or_default()).collect()
    }
}

/// The upper half of EXEC, if `it` takes that as data. No lane of a wave of 32 counts its bits.
fn exec_hi(it: &Instruction) -> Option<Span> {
    let reads = it.reads().any(|span| span.overlaps(Span::EXEC_HI));
    (reads && it.opcode.meaning != "v_mbcnt_hi_u32_b32").then_some(Span::EXEC_HI)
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
