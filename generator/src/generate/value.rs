//! Values of any type: leaves, conditions and the choice among operations.

use super::{Builder, Demand, Feature, Spread, select, unsigned};
use crate::input::{interesting, small_float};
use crate::syntax::{Expr, Id, Op, Scalar, Type};

type Make<'a> = fn(&mut Builder<'a>, Scalar, Demand) -> Expr;

/// Even a leaf may be a load whose index is another, so only this limit ends such a chain.
const MOST_OPEN_VALUES: u32 = 6;

impl<'a> Builder<'a> {
    pub(super) fn value(&mut self, ty: Scalar, demand: Demand) -> Expr {
        if ty == Scalar::Bool {
            return self.condition(demand);
        } else if self.open_values == MOST_OPEN_VALUES {
            return self.constant(ty);
        }
        self.open_values += 1;
        let value = self.number_of_any_shape(ty, demand);
        self.open_values -= 1;
        value
    }

    fn number_of_any_shape(&mut self, ty: Scalar, demand: Demand) -> Expr {
        if demand.depth == 0 {
            return self.leaf(ty, demand);
        }
        let arithmetic = if ty.is_float() { Self::float } else { Self::integer };
        let ballots = if ty.is_integer() { self.ballot_weight(demand) } else { 0 };
        let broadcasts =
            if ty.is_integer() { self.wave_weight(Feature::Shuffles, demand) } else { 0 };
        let extractions = if ty.is_fixed() { self.swarm.weight(Feature::Vectors) } else { 0 };
        let make = self.dice.weighted::<Make<'a>>(&[
            (3, Self::leaf),
            (12, arithmetic),
            (3, Self::conversion),
            (self.swarm.weight(Feature::Branches).min(2), Self::choice),
            (ballots, Self::tally),
            (broadcasts, Self::broadcast),
            (extractions, Self::extraction),
        ]);
        let value = make(self, ty, demand.deeper());
        self.remember(value, ty, demand.spread)
    }

    /// A second operand: often a constant, and now and then the first again or an earlier value.
    pub(super) fn partner(&mut self, first: &Expr, ty: Scalar, demand: Demand) -> Expr {
        match self.dice.below(16) {
            0..4 => self.constant(ty),
            4 => first.clone(),
            5 | 6 => self.echo(ty, demand).unwrap_or_else(|| self.value(ty, demand)),
            _ => self.value(ty, demand),
        }
    }

    pub(super) fn constant(&mut self, ty: Scalar) -> Expr {
        let draw = if self.is_kept_small(ty) { small_float } else { interesting };
        let constant = Expr::constant(ty, draw(&mut self.dice, ty));
        self.remember(constant, ty, Spread::Groups)
    }

    pub(super) fn is_kept_small(&self, ty: Scalar) -> bool {
        ty.is_float() && self.gen_config.small_floats
    }

    fn leaf(&mut self, ty: Scalar, demand: Demand) -> Expr {
        let ids = if ty.is_integer() { 1 } else { 0 };
        let make = self.dice.weighted::<Make<'a>>(&[
            (5, Self::input),
            (12, Self::variable),
            (1, |builder, ty, _| builder.constant(ty)),
            (2, |builder, ty, demand| {
                builder.echo(ty, demand).unwrap_or_else(|| builder.input(ty, demand))
            }),
            (ids, |builder, ty, demand| builder.thread_id(demand.spread).cast(ty)),
        ]);
        make(self, ty, demand)
    }

    fn variable(&mut self, ty: Scalar, demand: Demand) -> Expr {
        // Any other type would need a guard, which is not a leaf.
        let converts = |from: Scalar| from == ty || from.is_integer() && ty.is_integer();
        let usable = self.function.locals.iter().filter(|local| local.spread <= demand.spread);
        let numbers =
            usable.flat_map(|it| self.numbers_in(it.variable)).filter(|it| converts(it.1));
        match self.dice.pick_any(numbers.collect::<Vec<_>>()) {
            Some((wide, Scalar::U64 | Scalar::I64))
                if ty.least_bits() == 32 && self.dice.one_in(3) =>
            {
                wide.with(Op::ShiftRight, unsigned(32)).cast(ty)
            }
            Some((number, _)) => number.cast(ty),
            None => self.input(ty, demand),
        }
    }

    pub(super) fn thread_id(&mut self, spread: Spread) -> Expr {
        match spread {
            Spread::Lanes => Expr::Id(self.dice.pick(&[Id::Item, Id::Global])),
            Spread::Waves if self.dice.one_in(2) => wave_in_group(),
            _ => Expr::Id(Id::Group),
        }
    }

    fn choice(&mut self, ty: Scalar, demand: Demand) -> Expr {
        let then = self.value(ty, demand);
        if self.dice.one_in(3) {
            // The shape of min, max, clamp and saturation.
            let otherwise = self.partner(&then, ty, demand.deeper());
            let condition = then.clone().with(self.dice.pick(&Op::COMPARISONS), otherwise.clone());
            return select(condition, then, otherwise);
        }
        let otherwise = self.partner(&then, ty, demand);
        select(self.condition(demand), then, otherwise)
    }

    fn conversion(&mut self, to: Scalar, demand: Demand) -> Expr {
        let from = if self.dice.one_in(6) { Scalar::Bool } else { self.any_type() };
        let value = self.value(from, demand);
        let reinterprets = from.is_float() != to.is_float()
            && Op::BitCast(to).result(&[from.into()]).is_some()
            && !self.gen_config.small_floats
            && self.sometimes(Feature::BitTricks, 4);
        if reinterprets {
            Expr::apply(Op::BitCast(to), [value])
        } else if from.is_float() && to.is_integer() {
            self.truncation(value, from, to, demand)
        } else if from.is_integer() && self.is_kept_small(to) {
            value.cast(Scalar::U32).with(Op::And, unsigned(7)).cast(to)
        } else if from.is_integer() && to.is_float() && self.sometimes(Feature::Packing, 4) {
            self.byte_of(value).cast(to)
        } else {
            value.cast(to)
        }
    }

    pub(super) fn condition(&mut self, demand: Demand) -> Expr {
        let nested = u32::from(demand.depth > 0);
        let make = self.dice.weighted::<Make<'a>>(&[
            (8, Self::comparison),
            (3, Self::bit_test),
            (2, Self::position_test),
            (3, Self::flag),
            (nested * self.swarm.weight(Feature::Branches), Self::connective),
            (nested * self.ballot_weight(demand), Self::vote),
            (self.swarm.weight(Feature::Carries).min(nested * 2), Self::overflow),
            (nested * self.float_function_weight(), Self::class_test),
        ]);
        make(self, Scalar::Bool, demand.deeper())
    }

    pub(super) fn comparison(&mut self, _: Scalar, demand: Demand) -> Expr {
        let ty = self.any_type();
        let left = self.value(ty, demand);
        let right = self.partner(&left, ty, demand);
        // Two random values are seldom equal, which would leave one side of a branch unexecuted.
        let op = self.dice.weighted(&Op::COMPARISONS.map(|op| match op {
            Op::Equal | Op::NotEqual => (1, op),
            _ => (2, op),
        }));
        left.with(op, right)
    }

    fn bit_test(&mut self, _: Scalar, demand: Demand) -> Expr {
        let bits = self.value(Scalar::U32, demand).with(Op::And, unsigned(self.dice.range(1..=7)));
        bits.with(self.dice.pick(&[Op::NotEqual, Op::Equal]), unsigned(0))
    }

    fn position_test(&mut self, _: Scalar, demand: Demand) -> Expr {
        let bound = if demand.spread == Spread::Lanes { self.dice.below(96) } else { 1 };
        let op = self.dice.pick(&[Op::Less, Op::GreaterOrEqual, Op::NotEqual, Op::Equal]);
        self.thread_id(demand.spread).with(op, unsigned(bound))
    }

    fn flag(&mut self, ty: Scalar, demand: Demand) -> Expr {
        let flags = self.function.locals.iter();
        let flags =
            flags.filter(|it| it.spread <= demand.spread && it.variable.ty == Type::from(ty));
        match self.dice.pick_any(flags) {
            Some(local) => Expr::Variable(local.variable),
            None => self.comparison(ty, demand),
        }
    }

    fn connective(&mut self, _: Scalar, demand: Demand) -> Expr {
        let first = self.condition(demand);
        match self.dice.pick(&[Op::LogicalAnd, Op::LogicalOr, Op::LogicalNot, Op::NotEqual]) {
            Op::LogicalNot => Expr::apply(Op::LogicalNot, [first]),
            op => first.with(op, self.condition(demand)),
        }
    }
}

pub(super) fn wave_in_group() -> Expr {
    Expr::Id(Id::Item).with(Op::Divide, unsigned(64))
}

pub(super) fn lane_in_wave() -> Expr {
    Expr::Id(Id::Item).with(Op::Remainder, unsigned(64))
}
