//! Operands that M0 indexes.

use wavesmith_gpu::Generation;

use super::Wavefront;
use super::bits::Bits;
use crate::instruction::{Instruction, Operand, Span, register};
use crate::math::insert;
use crate::rules::Rule;
use crate::table::{Form, Kind};

impl Wavefront<'_> {
    pub(super) fn set_m0_field(&mut self, at: u32, width: u32, field: Bits) {
        let m0 =
            self.registers.scalars(Span::M0).zip(field, |m0, field| insert(m0, at, width, field));
        self.registers.set_scalars(Span::M0, m0);
    }

    /// The SGPRs that `operand` stands for. To use them while they are loading breaks `rule`.
    pub(super) fn add_m0(&self, operand: Operand, rule: Rule) -> Operand {
        let m0 = self.address(self.registers.scalars(Span::M0));
        let end = if self.generation() == Generation::Gfx9 {
            register::GFX9_SGPRS
        } else {
            register::SGPRS
        };
        let moved = shifted(operand, m0, end);
        if let Some(span) = moved.span() {
            self.check_loaded(rule, span, None);
        }
        moved
    }

    /// Whether M0 indexes the VGPRs of `it`. GFX9 has a mode for that, and RDNA has opcodes.
    #[inline]
    pub(super) fn is_indexed(&self, it: &Instruction) -> bool {
        matches!(&it.opcode.kind, Kind::Vector(alu) if matches!(alu.form, Form::Relative { .. }))
            || self.registers.mode.indexes_vgprs() && it.is_vector_alu()
    }

    /// The instruction that an [indexed](Self::is_indexed) one stands for.
    pub(super) fn index_vgprs(&self, it: &Instruction) -> Instruction {
        let m0 = self.registers.scalars(Span::M0);
        let (index, is_moved) = match it.opcode.kind {
            Kind::Vector(alu) if let Form::Relative { source, result } = alu.form => {
                (self.address(m0), [source, false, false, result])
            }
            _ => {
                let m0 = self.address(m0.map(|m0| m0 & 0xf0ff));
                (m0 & 0xff, [12, 13, 14, 15].map(|bit| m0 >> bit & 1 != 0))
            }
        };
        let mut indexed = it.clone();
        let operands = indexed.sources[..3].iter_mut().chain([&mut indexed.result]);
        for (operand, is_moved) in operands.zip(is_moved) {
            if is_moved && operand.span().is_some_and(Span::is_vector) {
                *operand = shifted(*operand, index, register::A0);
            }
        }
        indexed
    }
}

/// The registers `by` further on, but not past `end`.
fn shifted(operand: Operand, by: u64, end: u16) -> Operand {
    let Some(Span { first, count }) = operand.span() else { return operand };
    let first = (u64::from(first) + by).min((end - count).into()) as u16;
    Operand::Registers(Span { first, count })
}
