//! Short vectors, whose narrow elements share registers.

use super::{Builder, Divergent, ExprSpec, Feature, Position, select};
use crate::syntax::{Block, Expr, Op, Part, Scalar, Stmt, Type, Variable};

impl Builder<'_> {
    pub(super) fn vector_type(&mut self) -> (Scalar, u8) {
        let element = self.type_where(Scalar::is_fixed);
        (element, self.vector_length(element))
    }

    fn vector_length(&mut self, element: Scalar) -> u8 {
        let longest = if element.least_bits() == 64 { 2 } else { 8 };
        self.rng.pick(&[2, 2, 2, 4, 4, 3, longest])
    }

    pub(super) fn vector_definition(&mut self, at: Position) -> Block {
        let ((element, len), uniformity) = (self.vector_type(), self.any_uniformity());
        let spec = at.spec(uniformity, self.rng.below(3));
        let value = self.vector(element, len, spec);
        let declared = if self.rng.one_in(2) { Divergent } else { uniformity };
        vec![Stmt::assign(self.define(Type::Vector(element, len), declared), value)]
    }

    /// A new value for a vector variable, or for one of its elements.
    pub(super) fn vector_update(
        &mut self,
        variable: Variable,
        element: Scalar,
        len: u8,
        spec: ExprSpec,
    ) -> Stmt {
        if self.rng.one_in(2) {
            return Stmt::assign(variable, self.vector(element, len, spec));
        }
        let place = self.element_of(Expr::Variable(variable), element, len, spec);
        Stmt::update(place, self.value(element, spec))
    }

    /// A number that comes out of a vector.
    pub(super) fn extraction(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let narrow = self.type_where(|it| it.is_fixed() && it.least_bits() < ty.least_bits());
        match Op::Split(narrow).result(&[ty.into()]) {
            Some(Type::Vector(_, len)) if self.rng.one_in(2) && !ty.is_float() => {
                Expr::apply(Op::BitCast(ty), [self.vector(narrow, len, spec)])
            }
            _ => {
                let len = self.vector_length(ty);
                let vector = self.vector(ty, len, spec);
                self.element_of(vector, ty, len, spec)
            }
        }
    }

    fn element_of(&mut self, vector: Expr, ty: Scalar, len: u8, spec: ExprSpec) -> Expr {
        match self.rng.one_in(3) {
            true => vector.with(Op::Index, self.below(len.into(), ExprSpec { depth: 0, ..spec })),
            false => vector.part(Part { index: self.rng.below(len.into()) as u8, ty }),
        }
    }

    pub(super) fn vector(&mut self, element: Scalar, len: u8, spec: ExprSpec) -> Expr {
        if spec.depth == 0 {
            return self.vector_leaf(element, len, spec);
        }
        let spec = spec.deeper();
        if element.is_integer() && element.promotes() && self.sometimes(Feature::Saturation, 8) {
            return self.narrowing(element, len, spec);
        }
        match self.rng.below(11) {
            0 => {
                let from =
                    self.type_where(|it| it.is_fixed() && (element.is_float() || !it.is_float()));
                let source = self.vector(from, len, spec);
                if from == element { source } else { Expr::apply(Op::Cast(element), [source]) }
            }
            1 if self.swarm.has(Feature::Branches) => {
                let [then, otherwise] = [(); 2].map(|()| self.vector(element, len, spec));
                select(self.condition(spec), then, otherwise)
            }
            8 => self.rearrangement(element, len, spec),
            9 => self.vector_of(len, |it| it.value(element, ExprSpec { depth: 1, ..spec })),
            10 => self.unrolled(element, len, spec),
            _ => self.elementwise(element, len, spec),
        }
    }

    /// Elements of two other vectors in any order, which packed instructions pick and negate singly.
    fn rearrangement(&mut self, ty: Scalar, len: u8, spec: ExprSpec) -> Expr {
        let from = if self.rng.one_in(3) { self.vector_length(ty) } else { len };
        let sources = [(); 2].map(|()| self.vector_leaf(ty, from, ExprSpec { depth: 0, ..spec }));
        self.vector_of(len, |it| {
            let source = sources[usize::from(it.rng.one_in(3))].clone();
            let part = source.part(Part { index: it.rng.below(from.into()) as u8, ty });
            if ty.is_float() && it.rng.one_in(3) { it.with_sign_changed(part, ty) } else { part }
        })
    }

    /// One operation that vectors lack, spelt for each element, for the optimiser to join.
    fn unrolled(&mut self, ty: Scalar, len: u8, spec: ExprSpec) -> Expr {
        let sources = [(); 3].map(|()| self.vector_leaf(ty, len, ExprSpec { depth: 0, ..spec }));
        let floats = [Op::Fma, Op::Fma, Op::CopySign, Op::Floor, Op::Rint];
        let op = self.rng.pick(if ty.is_float() { &floats } else { &[Op::Min] });
        let test = self.sometimes(Feature::Branches, 4).then(|| self.rng.pick(&Op::COMPARISONS));
        let each = |index| {
            let [a, b, c] = sources.clone().map(|it| it.part(Part { index, ty }));
            let wide = if ty.promotes() { Scalar::I32 } else { ty };
            match (test, op) {
                (Some(test), _) => select(a.clone().with(test, b), c, a),
                (_, Op::Fma) => Expr::apply(op, [a, b, c]),
                (_, Op::CopySign) => a.with(op, b),
                (_, Op::Min) => {
                    a.cast(wide).with(Op::Max, b.cast(wide)).with(op, c.cast(wide)).cast(ty)
                }
                _ => Expr::apply(op, [a]),
            }
        };
        Expr::apply(Op::Vector, (0..len).map(each).collect::<Vec<_>>())
    }

    /// Wider integers, each clamped to about the range of `element`.
    fn narrowing(&mut self, element: Scalar, len: u8, spec: ExprSpec) -> Expr {
        let twice = if element.least_bits() == 8 { Scalar::I16 } else { Scalar::I32 };
        let wide = if self.rng.one_in(3) { twice.unsigned() } else { twice };
        let span = 1 << element.least_bits();
        let lowest = if element.is_signed() && wide.is_signed() { -span / 2 } else { 0 };
        let highest = lowest + span - self.rng.pick(&[1, 1, 1, 0, 2]);
        let splat = |it| Expr::apply(Op::Vector, vec![Expr::whole(wide, it); len.into()]);
        let source = self.vector(wide, len, spec);
        Expr::apply(Op::Cast(element), [self.clamp(source, [lowest, highest].map(splat))])
    }

    fn vector_leaf(&mut self, element: Scalar, len: u8, spec: ExprSpec) -> Expr {
        let ty = Type::Vector(element, len);
        let locals = self.function.locals.iter();
        let local = self
            .rng
            .pick_any(locals.filter(|it| it.variable.ty == ty && it.uniformity <= spec.uniformity));
        let splits = |whole: &Scalar| Op::Split(element).result(&[(*whole).into()]) == Some(ty);
        let whole = [Scalar::U16, Scalar::U32, Scalar::U64].into_iter().find(splits);
        match (self.rng.below(8), local.map(|it| it.variable), whole) {
            (0..4, Some(variable), _) => Expr::Variable(variable),
            (0..5, ..) if len.is_power_of_two() => self.vector_input(element, len, spec.uniformity),
            (5, _, Some(whole)) => Expr::apply(Op::Split(element), [self.value(whole, spec)]),
            _ => self.vector_of(len, |it| match it.rng.one_in(3) {
                true => it.constant(element),
                false => it.value(element, spec),
            }),
        }
    }

    fn vector_of(&mut self, len: u8, mut each: impl FnMut(&mut Self) -> Expr) -> Expr {
        let splats = self.rng.one_in(4).then(|| each(self));
        let elements = (0..len).map(|_| splats.clone().unwrap_or_else(|| each(self)));
        Expr::apply(Op::Vector, elements.collect::<Vec<_>>())
    }

    fn elementwise(&mut self, element: Scalar, len: u8, spec: ExprSpec) -> Expr {
        use Op::{
            Abs, Add, AddSaturating, And, Complement, Divide, Max, Min, Multiply, Negate, Or,
            Remainder, ShiftLeft, ShiftRight, Subtract, SubtractSaturating, Xor,
        };
        let ty = Type::Vector(element, len);
        let unary = [Negate, Complement, Abs].map(|op| (op, 1));
        let arithmetic = [Add, Add, Subtract, Multiply, Multiply, Min, Max];
        let bitwise = [And, Or, Xor, ShiftLeft, ShiftRight];
        let rare = [AddSaturating, SubtractSaturating, Divide, Remainder];
        let binary = arithmetic.into_iter().chain(bitwise).chain(rare);
        let divides = self.swarm.has(Feature::Division) && element.least_bits() < 64;
        let options = unary.into_iter().chain(binary.map(|op| (op, 2))).filter(|&(op, arity)| {
            op.result(&vec![ty; arity]).is_some() && (divides || !matches!(op, Divide | Remainder))
        });
        let (op, arity) = self.rng.pick_any(options).unwrap_or((Add, 2));
        let overflows = matches!(op, Negate | Add | Subtract | Multiply | ShiftLeft);
        let within = if overflows { element.unsigned() } else { element };
        let splat = |bits| Expr::apply(Op::Vector, vec![Expr::constant(within, bits); len.into()]);
        let mut operands = vec![self.vector(within, len, spec)];
        if arity == 2 {
            let other = match self.rng.one_in(3) {
                true => self.vector_of(len, |it| it.constant(within)),
                false => self.vector(within, len, spec),
            };
            operands.push(match op {
                ShiftLeft | ShiftRight => other.with(And, splat((within.least_bits() - 1).into())),
                // Odd and not -1.
                Divide | Remainder if within.is_integer() => {
                    other.with(And, splat(!2)).with(Or, splat(1))
                }
                _ => other,
            });
        }
        let value = Expr::apply(op, operands);
        if within == element { value } else { Expr::apply(Op::Cast(element), [value]) }
    }
}
