//! Edits of one value in an expression.

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use strum::VariantArray;

use super::Editor;
use crate::input::interesting;
use crate::syntax::{
    Block, Constant, Expr, Op, Scalar, Stmt, Type, statements, visit_expressions, visit_statements,
};

/// The operations that may take the place of another, beside those of the donor.
#[rustfmt::skip]
const OPERATIONS: &[Op] = {
    use Op::*;
    &[
        Negate, Complement, Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft,
        ShiftRight, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, LogicalAnd,
        LogicalOr, Min, Max, Abs, CopySign, Floor, Ceil, Trunc, Rint, Round, Sqrt, Mantissa,
        Exponent, AddOverflows, SubtractOverflows, MultiplyOverflows, AddSaturating,
        SubtractSaturating, MultiplyHigh, PopCount, LeadingZeros, TrailingZeros, ByteSwap,
        BitReverse, RotateLeft,
    ]
};

/// Whether the operands of `expr` say where something is. Another address is nearly always out of
/// bounds or in a race.
fn is_access(expr: &Expr) -> bool {
    let is_place = |it: &Expr| matches!(it.ty(), Some(Type::Pointer(_) | Type::Record(_)));
    expr.operands().first().is_some_and(is_place) || matches!(expr.op(), Some(Op::Index))
}

/// The nodes of `stmt` that are numbers or vectors and no part of an address.
fn values_of(stmt: &Stmt) -> impl Iterator<Item = &Expr> {
    let mut pending = stmt.operands();
    pending.retain(|it| it.ty().is_some_and(|it| it.element().is_some()));
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        pending.extend(node.operands().iter().filter(|_| !is_access(node)));
        Some(node)
    })
}

pub(super) fn values_in(block: &Block) -> impl Iterator<Item = &Expr> {
    statements(block).flat_map(values_of)
}

/// `value` as a `wanted`. A float keeps its bits where it can, since few are in an integer's range.
pub(super) fn converted(value: Expr, wanted: Type) -> Option<Expr> {
    match (value.ty()?, wanted) {
        (own, _) if own == wanted => Some(value),
        (Type::Scalar(own), Type::Scalar(to)) if own.is_float() && to.is_integer() => {
            Some(Expr::apply(Op::BitCast(own.bits_type()), [value]).cast(to))
        }
        (Type::Scalar(_), Type::Scalar(to)) => Some(value.cast(to)),
        (Type::Vector(_, own), Type::Vector(to, len)) if own == len => {
            Some(Expr::apply(Op::Cast(to), [value]))
        }
        (Type::Scalar(_), Type::Vector(to, len)) => {
            Some(Expr::apply(Op::Vector, vec![converted(value, to.into())?; len.into()]))
        }
        _ => None,
    }
}

impl<R: Rng> Editor<'_, R> {
    /// Replaces a value for which `suits` holds with what `make` gives for it, which is also given the
    /// other values of the function.
    fn replace_value(
        &mut self,
        suits: impl Fn(&Expr) -> bool,
        make: impl FnOnce(&mut Self, &Expr, &[&Expr]) -> Option<Expr>,
    ) -> Option<()> {
        let function = self.any_function();
        let mut body = std::mem::take(self.body(function));
        let values = Vec::from_iter(values_in(&body));
        let at = (0..values.len()).filter(|&it| suits(values[it])).choose(self.rng)?;
        // Those of nearby statements are the likeliest to have been assigned.
        let near = &values[at.saturating_sub(24)..values.len().min(at + 8)];
        let mut new = Some(converted(make(self, values[at], near)?, values[at].ty()?)?);
        let old = std::ptr::from_ref(values[at]);
        visit_statements(&mut body, &mut |stmt| {
            visit_expressions(stmt, &mut |it| {
                if std::ptr::eq(it, old)
                    && let Some(new) = new.take()
                {
                    *it = new;
                }
            });
        });
        *self.body(function) = body;
        Some(())
    }

    pub(super) fn change_operation(&mut self) -> Option<()> {
        self.replace_value(is_computed, |this, old, _| {
            let mut operands = old.operands().to_vec();
            if this.rng.random_ratio(1, 6) {
                operands.reverse();
            }
            let types = operands.iter().map(Expr::ty).collect::<Option<Vec<_>>>()?;
            let all =
                this.donor.expressions().filter_map(Expr::op).chain(OPERATIONS.iter().copied());
            let fitting = all.filter(|&it| Some(it) != old.op() && it.result(&types).is_some());
            Some(Expr::Apply(fitting.choose(this.rng)?, operands))
        })
    }

    /// Computes an operation, and those below it, in another type.
    pub(super) fn change_type(&mut self) -> Option<()> {
        self.replace_value(is_computed, |this, old, _| {
            let from = old.operands().last()?.ty()?;
            let element = this.any_scalar()?;
            let len = *[1, 1, 1, 1, 2, 2, 3, 4].choose(this.rng)?;
            let to = match from {
                Type::Vector(_, len) => Type::vector(element, len.into())?,
                _ => Type::vector(element, len).unwrap_or(element.into()),
            };
            let new = retyped(old, [from, to])?;
            Some(match (new.ty()?, from) {
                (Type::Vector(..), Type::Scalar(_)) => {
                    let index = Expr::whole(Scalar::U32, this.rng.random_range(0..len as i32));
                    new.with(Op::Index, index)
                }
                _ => new,
            })
        })
    }

    fn any_scalar(&mut self) -> Option<Scalar> {
        let has_floats = !self.config.small_floats;
        let usable =
            Scalar::VARIANTS.iter().filter(|it| it.is_fixed() && (has_floats || !it.is_float()));
        usable.copied().choose(self.rng)
    }

    /// Changes a constant, or makes a value one. Many combines apply to certain constants alone.
    pub(super) fn change_constant(&mut self) -> Option<()> {
        let wants_constant = self.rng.random_ratio(2, 3);
        let suits = |it: &Expr| matches!(it, Expr::Constant(_)) == wants_constant;
        self.replace_value(suits, |this, old, _| {
            let ty = old.scalar_type()?;
            let width = ty.least_bits();
            let bits = match this.rng.random_range(0..4) {
                _ if ty.is_float() && this.config.small_floats => return None,
                _ if ty.is_float() => interesting(this.rng, ty),
                0 => this.rng.random_range(0..width).into(),
                // A field of bits.
                1 => {
                    u64::MAX >> this.rng.random_range(64 - width..64)
                        << (this.rng.random_range(0..width) & !7)
                }
                _ => interesting(this.rng, ty),
            };
            Some(Expr::Constant(Constant::new(ty, bits)))
        })
    }

    /// Replaces an operand with another value of the function, which then has several uses.
    pub(super) fn reuse_value(&mut self) -> Option<()> {
        self.replace_value(
            |it| !is_computed(it),
            |this, old, near| this.nearby_value(near, old.ty()?),
        )
    }

    fn nearby_value(&mut self, near: &[&Expr], wanted: Type) -> Option<Expr> {
        let usable =
            near.iter().filter(|it| !matches!(it, Expr::Constant(_)) && it.nodes().count() < 16);
        let is_picky = self.rng.random_ratio(3, 4);
        let alike =
            usable.clone().filter(|it| is_picky && it.ty() == Some(wanted)).choose(self.rng);
        converted((*alike.or_else(|| usable.choose(self.rng))?).clone(), wanted)
    }

    /// Makes a value the operand of an expression from the donor, so that two patterns meet.
    pub(super) fn graft(&mut self) -> Option<()> {
        let donor = self.donor;
        self.replace_value(
            |it| !matches!(it, Expr::Constant(_)),
            |this, old, near| {
                let all = || donor.bodies().flat_map(values_in).filter(|it| is_computed(it));
                let is_picky = this.rng.random_ratio(3, 4);
                let alike = all().filter(|it| is_picky && it.ty() == old.ty()).choose(this.rng);
                let pattern = alike.or_else(|| all().choose(this.rng))?;
                this.imported(pattern, old, near, &mut Vec::new())
            },
        )
    }

    /// `pattern` with `first` for its first input, and nearby values for the others. Equal inputs get
    /// equal values, because a guard tests the operand that it protects.
    fn imported<'p>(
        &mut self,
        pattern: &'p Expr,
        first: &Expr,
        near: &[&Expr],
        inputs: &mut Vec<(&'p Expr, Expr)>,
    ) -> Option<Expr> {
        match pattern {
            Expr::Constant(_) | Expr::Id(_) => return Some(pattern.clone()),
            Expr::Apply(op, operands) if is_computed(pattern) => {
                let operands = operands.iter().map(|it| self.imported(it, first, near, inputs));
                return Some(Expr::Apply(*op, operands.collect::<Option<_>>()?));
            }
            _ => {}
        }
        if let Some((_, value)) = inputs.iter().find(|it| it.0 == pattern) {
            return Some(value.clone());
        }
        let value = match inputs.is_empty() {
            true => converted(first.clone(), pattern.ty()?),
            false => self.nearby_value(near, pattern.ty()?),
        }?;
        inputs.push((pattern, value.clone()));
        Some(value)
    }
}

fn is_computed(expr: &Expr) -> bool {
    expr.op().is_some() && !is_access(expr)
}

/// `expr` with each operand of type `from` computed as a `to`, if its operation takes those.
fn retyped(expr: &Expr, types @ [from, to]: [Type; 2]) -> Option<Expr> {
    let operand = |it: &Expr| match it {
        _ if it.ty() != Some(from) => Some(it.clone()),
        Expr::Constant(constant)
            if constant.ty.is_integer()
                && let Type::Scalar(to) = to
                && to.is_integer() =>
        {
            Some(Expr::constant(to, constant.integer() as u64))
        }
        _ => retyped(it, types)
            .filter(|it| it.ty() == Some(to))
            .or_else(|| converted(it.clone(), to)),
    };
    let op = expr.op().filter(|_| is_computed(expr))?;
    let new = Expr::Apply(op, expr.operands().iter().map(operand).collect::<Option<_>>()?);
    new.ty().map(|_| new)
}
