//! Values of any type: leaves, conditions and the choice among operations.

use super::{
    Builder, Divergent, ExprSpec, Feature, GroupUniform, Uniformity, WaveUniform, select, unsigned,
};
use crate::input::{interesting, small_float};
use crate::syntax::{Expr, Id, Op, Scalar, Type};

type Make<'a> = fn(&mut Builder<'a>, Scalar, ExprSpec) -> Expr;

/// Even a leaf may be a load whose index is another, so only this limit ends such a chain.
const MAX_VALUE_DEPTH: u32 = 6;

impl<'a> Builder<'a> {
    pub(super) fn value(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if ty == Scalar::Bool {
            return self.condition(spec);
        } else if self.value_depth == MAX_VALUE_DEPTH {
            return self.constant(ty);
        }
        self.value_depth += 1;
        let value = self.number(ty, spec);
        self.value_depth -= 1;
        value
    }

    fn number(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        if spec.depth == 0 {
            return self.leaf(ty, spec);
        }
        let arithmetic = if ty.is_float() { Self::float } else { Self::integer };
        let ballots = if ty.is_integer() { self.ballot_weight(spec) } else { 0 };
        let broadcasts =
            if ty.is_integer() { self.wave_weight(Feature::Shuffles, spec) } else { 0 };
        let assembly = self.wave_weight(Feature::InlineAssembly, spec).min(ty.is_integer().into());
        let extractions = if ty.is_fixed() { self.swarm.weight(Feature::Vectors) } else { 0 };
        let make = self.rng.weighted::<Make<'a>>(&[
            (3, Self::leaf),
            (12, arithmetic),
            (3, Self::conversion),
            (self.swarm.weight(Feature::Branches).min(2), Self::selection),
            (ballots, Self::mask_value),
            (broadcasts, Self::broadcast),
            (assembly, Self::scalar_assembly),
            (extractions, Self::extraction),
            (if ty.is_float() { self.narrow_float_weight() } else { 0 }, Self::widened),
        ]);
        let mut value = make(self, ty, spec.deeper());
        if self.sometimes(Feature::InlineAssembly, 24) {
            value = self.opaque(value);
        }
        self.remember(value, ty, spec.uniformity)
    }

    /// A second operand: often a constant, and now and then the first again or an earlier value.
    pub(super) fn next_operand(&mut self, first: &Expr, ty: Scalar, spec: ExprSpec) -> Expr {
        match self.rng.below(16) {
            0..4 => self.constant(ty),
            4 => first.clone(),
            5 | 6 => self.reused_value(ty, spec).unwrap_or_else(|| self.value(ty, spec)),
            _ => self.value(ty, spec),
        }
    }

    pub(super) fn constant(&mut self, ty: Scalar) -> Expr {
        let draw = if self.is_kept_small(ty) { small_float } else { interesting };
        let mut bits = draw(&mut self.rng, ty);
        if self.config.flushes && ty == Scalar::F32 && f32::from_bits(bits as u32).is_subnormal() {
            bits |= u64::from(f32::MIN_POSITIVE.to_bits());
        }
        self.remember(Expr::constant(ty, bits), ty, GroupUniform)
    }

    pub(super) fn is_kept_small(&self, ty: Scalar) -> bool {
        ty.is_float() && self.config.small_floats
    }

    fn leaf(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let ids = if ty.is_integer() { 1 } else { 0 };
        let make = self.rng.weighted::<Make<'a>>(&[
            (5, Self::input),
            (12, Self::variable),
            (1, |builder, ty, _| builder.constant(ty)),
            (2, |builder, ty, spec| {
                builder.reused_value(ty, spec).unwrap_or_else(|| builder.input(ty, spec))
            }),
            (ids, |builder, ty, spec| builder.thread_id(spec.uniformity).cast(ty)),
        ]);
        make(self, ty, spec)
    }

    fn variable(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        // Any other type would need a guard, which is not a leaf.
        let converts = |from: Scalar| from == ty || from.is_integer() && ty.is_integer();
        let usable =
            self.function.locals.iter().filter(|local| local.uniformity <= spec.uniformity);
        let numbers =
            usable.flat_map(|it| self.numbers_in(it.variable)).filter(|it| converts(it.1));
        match self.rng.pick_any(numbers.collect::<Vec<_>>()) {
            Some((wide, Scalar::U64 | Scalar::I64))
                if ty.least_bits() == 32 && self.rng.one_in(3) =>
            {
                wide.with(Op::ShiftRight, unsigned(32)).cast(ty)
            }
            Some((number, _)) => number.cast(ty),
            None => self.input(ty, spec),
        }
    }

    pub(super) fn thread_id(&mut self, uniformity: Uniformity) -> Expr {
        match uniformity {
            Divergent => Expr::Id(self.rng.pick(&[Id::Item, Id::Global])),
            WaveUniform if self.rng.one_in(2) => wave_in_group(self.lanes()),
            _ => Expr::Id(Id::Group),
        }
    }

    fn selection(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let then = self.value(ty, spec);
        if self.rng.one_in(3) {
            // The shape of min, max, clamp and saturation.
            let otherwise = self.next_operand(&then, ty, spec.deeper());
            let condition = then.clone().with(self.rng.pick(&Op::COMPARISONS), otherwise.clone());
            return select(condition, then, otherwise);
        }
        let otherwise = self.next_operand(&then, ty, spec);
        select(self.condition(spec), then, otherwise)
    }

    fn conversion(&mut self, to: Scalar, spec: ExprSpec) -> Expr {
        let from = if self.rng.one_in(6) { Scalar::Bool } else { self.any_type() };
        let value = self.value(from, spec);
        let reinterprets = from.is_float() != to.is_float()
            && Op::BitCast(to).result(&[from.into()]).is_some()
            && !self.config.small_floats
            && self.sometimes(Feature::BitTricks, 4);
        if reinterprets {
            Expr::apply(Op::BitCast(to), [value])
        } else if from.is_float() && to.is_integer() {
            self.truncation(value, from, to, spec)
        } else if from.is_integer() && self.is_kept_small(to) {
            value.cast(Scalar::U32).with(Op::And, unsigned(7)).cast(to)
        } else if from.is_integer() && to.is_float() && self.sometimes(Feature::Packing, 4) {
            self.byte_of(value).cast(to)
        } else {
            value.cast(to)
        }
    }

    pub(super) fn condition(&mut self, spec: ExprSpec) -> Expr {
        let nested = u32::from(spec.depth > 0);
        let make = self.rng.weighted::<Make<'a>>(&[
            (8, Self::comparison),
            (3, Self::bit_test),
            (2, Self::position_test),
            (3, Self::flag),
            (nested * self.swarm.weight(Feature::Branches), Self::logical_operation),
            (nested * self.ballot_weight(spec), Self::vote),
            (self.swarm.weight(Feature::Carries).min(nested * 2), Self::overflow),
            (nested * self.float_function_weight(), Self::class_test),
        ]);
        make(self, Scalar::Bool, spec.deeper())
    }

    pub(super) fn comparison(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let ty = self.any_type();
        let left = self.value(ty, spec);
        let right = self.next_operand(&left, ty, spec);
        // Two random values are seldom equal, which would leave one side of a branch unexecuted.
        let op = self.rng.weighted(&Op::COMPARISONS.map(|op| match op {
            Op::Equal | Op::NotEqual => (1, op),
            _ => (2, op),
        }));
        left.with(op, right)
    }

    pub(super) fn bit_test(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let bits = self.value(Scalar::U32, spec).with(Op::And, unsigned(self.rng.range(1..=7)));
        bits.with(self.rng.pick(&[Op::NotEqual, Op::Equal]), unsigned(0))
    }

    fn position_test(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let bound = if spec.uniformity == Divergent { self.rng.below(96) } else { 1 };
        let op = self.rng.pick(&[Op::Less, Op::GreaterOrEqual, Op::NotEqual, Op::Equal]);
        self.thread_id(spec.uniformity).with(op, unsigned(bound))
    }

    fn flag(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let flags = self.function.locals.iter();
        let flags =
            flags.filter(|it| it.uniformity <= spec.uniformity && it.variable.ty == Type::from(ty));
        match self.rng.pick_any(flags) {
            Some(local) => Expr::Variable(local.variable),
            None => self.comparison(ty, spec),
        }
    }

    fn logical_operation(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let first = self.condition(spec);
        match self.rng.pick(&[Op::LogicalAnd, Op::LogicalOr, Op::LogicalNot, Op::NotEqual]) {
            Op::LogicalNot => Expr::apply(Op::LogicalNot, [first]),
            op => first.with(op, self.condition(spec)),
        }
    }
}

pub(super) fn wave_in_group(lanes: u32) -> Expr {
    Expr::Id(Id::Item).with(Op::Divide, unsigned(lanes))
}

pub(super) fn lane_in_wave(lanes: u32) -> Expr {
    Expr::Id(Id::Item).with(Op::Remainder, unsigned(lanes))
}
