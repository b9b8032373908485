//! Values that take half a register. Instructions read and write either half in place, and must
//! keep the other.

use super::{Builder, ExprSpec, Feature, Position, unsigned};
use crate::syntax::{Block, Expr, Op, Part, Scalar, Stmt, Type};

impl Builder<'_> {
    /// `float` arithmetic on some `_Float16` operands, for a result of either type.
    pub(super) fn mixed_precision(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let [a, b, c] = [(); 3].map(|()| self.mixed_operand(spec.deeper()));
        let exact = match self.rng.below(6) {
            0..3 => Expr::apply(Op::Fma, [a, b, c]),
            3 => a.with(Op::Multiply, b).with(self.rng.pick(&[Op::Add, Op::Subtract]), c),
            _ => a.with(self.rng.pick(&[Op::Multiply, Op::Add, Op::Subtract]), b),
        };
        let signed = self.with_signs_changed(exact, Scalar::F32);
        let unit = |ty| [0, 1].map(|it| Expr::whole(ty, it));
        match self.rng.below(6) {
            4 if self.permits(Feature::Saturation) => {
                self.clamp(signed, unit(Scalar::F32)).cast(ty)
            }
            5 if self.permits(Feature::Saturation) => self.clamp(signed.cast(ty), unit(ty)),
            _ => signed.cast(ty),
        }
    }

    fn mixed_operand(&mut self, spec: ExprSpec) -> Expr {
        let wide = if self.rng.one_in(3) {
            self.value(Scalar::F32, spec)
        } else {
            let half = self.packed_half(Scalar::F16, spec);
            self.with_signs_changed(half, Scalar::F16).cast(Scalar::F32)
        };
        self.with_signs_changed(wide, Scalar::F32)
    }

    /// Mostly `value` itself. Modifiers apply in a fixed order, so two in a row are of interest.
    fn with_signs_changed(&mut self, value: Expr, ty: Scalar) -> Expr {
        match self.rng.below(8) {
            0..5 => value,
            5 => Expr::apply(Op::Abs, [value]),
            _ => self.with_sign_changed(value, ty),
        }
    }

    /// A 16-bit value that often lies beside another.
    fn packed_half(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if !self.permits(Feature::Vectors) || self.rng.one_in(2) {
            return self.value(ty, spec);
        }
        let part = Part { index: self.rng.pick(&[1, 1, 0]), ty };
        self.vector(ty, 2, spec).part(part)
    }

    /// Defines a word with a narrow load in one half or both, from any space.
    pub(super) fn load_into_half(&mut self, at: Position) -> Block {
        let mut halves = [self.narrow_load(at), self.operand(Scalar::U16, at)];
        if self.rng.one_in(2) {
            halves[1] = self.narrow_load(at);
        }
        halves.rotate_left(self.rng.below(2) as usize);
        let (word, ty) = if self.permits(Feature::Vectors) && self.rng.one_in(2) {
            (Expr::apply(Op::Vector, halves), Type::Vector(Scalar::U16, 2))
        } else {
            let [low, high] = halves.map(|it| it.cast(Scalar::U32));
            (low.with(Op::Or, high.with(Op::ShiftLeft, unsigned(16))), Scalar::U32.into())
        };
        vec![Stmt::assign(self.result_variable(ty, at), word)]
    }

    fn narrow_load(&mut self, at: Position) -> Expr {
        let ty = self.narrow_memory_type();
        self.owned_pointer(ty, at).load().cast(Scalar::U16)
    }

    /// Stores the high half of a word, or the low byte of that.
    pub(super) fn store_from_half(&mut self, at: Position) -> Block {
        let ty = self.narrow_memory_type();
        let high = self.operand(Scalar::U32, at).with(Op::ShiftRight, unsigned(16));
        vec![Stmt::store(self.owned_pointer(ty, at), high.cast(ty))]
    }

    fn narrow_memory_type(&mut self) -> Scalar {
        self.type_where(|it| it.is_integer() && it.least_bits() <= 16)
    }
}
