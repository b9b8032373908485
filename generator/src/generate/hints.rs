//! Values about which the compiler is told more, or less, than it could work out.

use strum::VariantArray;

use super::wave::{first_lane_of, wave};
use super::{Builder, Divergent, ExprSpec, Feature, GroupUniform, Position};
use crate::Capability;
use crate::syntax::RegisterFile::{Accumulation, Vector};
use crate::syntax::{Block, Combiner, Expr, Op, Scalar, Scheduling, Stmt, WaveOp};

impl Builder<'_> {
    /// Defines a value, hides how it came about, and tells the compiler one fact about it.
    pub(super) fn assumption(&mut self, at: Position) -> Block {
        let ty = self.type_where(|it| matches!(it, Scalar::U32 | Scalar::U64));
        let width = ty.least_bits();
        let mask = Expr::constant(ty, u64::MAX >> self.rng.range(65 - width..=63));
        let (value, hidden) = (self.operand(ty, at), self.new_variable(ty));
        let (own, zero) = (Expr::Variable(hidden), Expr::whole(ty, 0));
        let (value, fact) = match self.rng.below(3) {
            0 => (value.with(Op::And, mask.clone()), own.clone().with(Op::LessOrEqual, mask)),
            1 => (value.with(Op::Or, mask), own.clone().with(Op::NotEqual, zero)),
            _ => {
                let high = Expr::apply(Op::Complement, [mask.clone()]);
                (value.with(Op::And, high), own.clone().with(Op::And, mask).with(Op::Equal, zero))
            }
        };
        let value = if self.permits(Feature::InlineAssembly) { self.opaque(value) } else { value };
        vec![
            Stmt::assign(hidden, value),
            Stmt::assign(self.define(ty, Divergent), own.with(Op::Assume, fact)),
        ]
    }

    /// Defines a value after some advice on how to schedule the code around it.
    pub(super) fn scheduling_hint(&mut self, at: Position) -> Block {
        let ty = self.any_type();
        let mut value = self.operand(ty, at);
        for _ in 0..self.rng.range(1..=2) {
            // Each of the ten bits stands for a kind of instruction.
            let mask = (1 << self.rng.below(10) | 1 << self.rng.below(10)) as u16;
            let hint = match self.rng.below(8) {
                0 => Scheduling::WaveBarrier,
                1 => Scheduling::Priority(self.rng.below(4) as u8),
                2 => Scheduling::Barrier(0),
                3..6 if self.config.has(Capability::SchedGroupBarrier) => {
                    Scheduling::Group { mask, size: self.rng.range(1..=4) as u8 }
                }
                _ => Scheduling::Barrier(mask),
            };
            value = Expr::apply(Op::Schedule(hint), [value]);
        }
        vec![Stmt::assign(self.define(ty, Divergent), value)]
    }

    /// A SALU instruction on two uniform values. Careful code reads each from the first lane.
    pub(super) fn scalar_assembly(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let operands = [(); 2].map(|()| {
            let value = self.value(Scalar::U32, ExprSpec { uniformity: GroupUniform, ..spec });
            let is_careful = self.permits(Feature::Shuffles) && !self.rng.one_in(8);
            if is_careful { first_lane_of(value) } else { value }
        });
        wave(WaveOp::ScalarAssembly(self.rng.pick(Combiner::VARIANTS)), operands).cast(ty)
    }

    /// `value` after an empty piece of assembly, if a register can hold it.
    pub(super) fn opaque(&mut self, value: Expr) -> Expr {
        let hidden =
            Expr::apply(Op::Opaque(self.rng.pick(&[Vector, Accumulation])), [value.clone()]);
        if hidden.ty().is_some() { hidden } else { value }
    }
}
