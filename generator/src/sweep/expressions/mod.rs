//! The cells of the sweep of expressions.
//!
//! Every expression of one or two operations is there on plain variables. One operation is also there
//! with each way to extend or truncate its operands. Those of two come again, and a sample of those of
//! three comes once, with operands that are drawn at random: extended, truncated, repeated or constant.

mod signature;

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IndexedRandom;

use self::signature::Signature;
use super::boundaries::boundaries;
use super::builder::{Builder, THREAD, storable, unsigned};
use super::table::{IsDefined, Table, can_be_defined, parts};
use super::{Cell, Groups};
use crate::syntax::{Contents, Expr, Grid, Op, Part, Scalar, Stmt, Type, Variable};

const CELLS_PER_KERNEL: usize = 16;
/// Enough for 32 values of each of two operands, or 10 of each of three.
const GRID: [u32; 2] = [4, 256];
/// How many expressions of three operations are drawn for each outermost one.
const SAMPLE: usize = 16;

pub(super) fn enumerate(groups: &mut Groups, rng: &mut impl Rng, is_defined: IsDefined) {
    let all = Signature::all(groups);
    let mut producers = BTreeMap::<Type, Vec<&Signature>>::new();
    all.iter().for_each(|it| producers.entry(it.result).or_default().push(it));
    let mut enumerator = Enumerator { producers, rng };
    for outer in &all {
        let expressions =
            enumerator.ending_in(outer).into_iter().filter(|it| can_be_defined(it, is_defined));
        let cells =
            expressions.map(|expr| Arc::new(move |it: &mut Builder| add(it, &expr)) as Cell);
        let column = match outer.subject() {
            Type::Vector(element, len) => format!("{element}x{len}"),
            scalar => scalar.scalar().map(|it| it.to_string()).unwrap_or_default(),
        };
        let grid = Grid::linear(GRID[0], GRID[1]);
        groups.add([outer.op.into(), &column], grid, CELLS_PER_KERNEL, cells.collect());
    }
}

struct Enumerator<'a, R> {
    /// The operations that give each type.
    producers: BTreeMap<Type, Vec<&'a Signature>>,
    rng: &'a mut R,
}

/// A variable that is yet to be numbered.
fn leaf(ty: Type) -> Expr {
    Expr::Variable(Variable { id: 0, ty })
}

/// `signature` on leaves, or on `inner` at one position.
fn apply(signature: &Signature, inner: Option<(usize, Expr)>) -> Expr {
    let mut operands = Vec::from_iter(signature.operands.iter().copied().map(leaf));
    inner.into_iter().for_each(|(at, inner)| operands[at] = inner);
    Expr::apply(signature.op, operands)
}

/// `expr` with a variable of its own for each leaf.
fn numbered(expr: &Expr) -> Expr {
    let mut ids = 0..;
    expr.substituted(&mut |it| Expr::Variable(Variable { id: ids.next().unwrap_or(0), ..it }))
}

impl<'a, R: Rng> Enumerator<'a, R> {
    /// The expressions whose outermost operation is `outer`.
    fn ending_in(&mut self, outer: &Signature) -> Vec<Expr> {
        let mut all = vec![Vec::new()];
        for &ty in &outer.operands {
            let operands = Vec::from_iter([leaf(ty)].into_iter().chain(self.resized(ty)));
            // Three operands are resized alike, which keeps their combinations few.
            let extend = |(at, first): (usize, Vec<Expr>)| {
                let fitting = operands.iter().enumerate();
                let fitting = fitting.filter(|it| first.len() < 2 || it.0 == at % operands.len());
                Vec::from_iter(
                    fitting.map(|(_, it)| [&first[..], std::slice::from_ref(it)].concat()),
                )
            };
            all = all.into_iter().enumerate().flat_map(extend).collect();
        }
        let mut all =
            Vec::from_iter(all.into_iter().map(|it| numbered(&Expr::apply(outer.op, it))));
        all.extend([(); 4].map(|()| self.with_drawn_leaves(&apply(outer, None))));
        for (at, ty) in outer.operands.iter().enumerate() {
            for inner in self.producers.get(ty).cloned().unwrap_or_default() {
                let pair = apply(outer, Some((at, apply(inner, None))));
                all.extend([numbered(&pair), self.with_drawn_leaves(&pair)]);
            }
        }
        for _ in 0..SAMPLE {
            let mut triple = apply(outer, None);
            (0..2).for_each(|_| triple = self.with_one_more_operation(&triple));
            all.push(self.with_drawn_leaves(&triple));
        }
        all
    }

    /// Each way to get `ty` by extending or truncating a scalar of its kind.
    fn resized(&self, ty: Type) -> Vec<Expr> {
        let is_resized = |from: Scalar, to: Scalar| {
            let is_alike =
                from.is_float() == to.is_float() && from != Scalar::Bool && to != Scalar::Bool;
            // The sign of a wider integer makes no difference.
            is_alike
                && (from.least_bits() < to.least_bits()
                    || from.least_bits() > to.least_bits() && !from.is_signed())
        };
        let casts = self.producers.get(&ty).into_iter().flatten().filter(|it| {
            match (it.op, it.operands[0]) {
                (Op::Cast(to), Type::Scalar(from)) => is_resized(from, to),
                _ => false,
            }
        });
        casts.map(|it| apply(it, None)).collect()
    }

    fn with_one_more_operation(&mut self, expr: &Expr) -> Expr {
        let expr = numbered(expr);
        let chosen = self.rng.random_range(0..expr.variables().count()) as u16;
        expr.substituted(&mut |it| {
            let inner = self.producers.get(&it.ty).filter(|_| it.id == chosen);
            inner
                .and_then(|it| it.choose(self.rng))
                .map_or(Expr::Variable(it), |it| apply(it, None))
        })
    }

    /// `expr` with some of its leaves resized, made constant, or made the same as an earlier one.
    fn with_drawn_leaves(&mut self, expr: &Expr) -> Expr {
        let mut earlier = Vec::<Expr>::new();
        let mut drawn = numbered(expr).substituted(&mut |variable| {
            let plain = Expr::Variable(variable);
            let alike = Vec::from_iter(earlier.iter().filter(|it| it.ty() == Some(variable.ty)));
            let other = match self.rng.random_range(0..6) {
                0 | 1 => self.resized(variable.ty).choose(self.rng).map(|cast| {
                    cast.substituted(&mut |it| Expr::Variable(Variable { id: variable.id, ..it }))
                }),
                2 | 3 if !earlier.is_empty() => Some(self.constant(variable.ty)),
                4 => alike.choose(self.rng).copied().cloned(),
                _ => None,
            };
            earlier.push(other.unwrap_or(plain));
            earlier[earlier.len() - 1].clone()
        });
        drawn.visit_mut(&mut keep_in_range);
        drawn
    }

    fn constant(&mut self, ty: Type) -> Expr {
        let element = ty.element().unwrap_or(Scalar::U32);
        let values = boundaries(element, self.rng);
        let mut one = || Expr::constant(element, *values.choose(self.rng).unwrap_or(&0));
        match ty {
            Type::Vector(_, len) => {
                Expr::apply(Op::Vector, Vec::from_iter((0..len).map(|_| one())))
            }
            _ => one(),
        }
    }
}

/// Changes a constant divisor, shift or index with which `expr` would always be undefined.
fn keep_in_range(expr: &mut Expr) {
    let Expr::Apply(op, operands) = expr else { return };
    let [first, last] = &mut operands[..] else { return };
    let (Some(ty), None) = (first.ty(), last.variables().next()) else {
        return;
    };
    let width = ty.element().map_or(1, Scalar::least_bits);
    last.visit_mut(&mut |it| {
        let Expr::Constant(constant) = it else { return };
        match op {
            Op::Divide | Op::Remainder if constant.bits == 0 && constant.ty.is_integer() => {
                constant.bits = 5
            }
            Op::ShiftLeft | Op::ShiftRight => constant.bits %= u64::from(width),
            Op::Index => constant.bits %= parts(ty) as u64,
            _ => {}
        }
    });
}

fn add(builder: &mut Builder, template: &Expr) {
    let mut renamed = BTreeMap::new();
    let expr = template.substituted(&mut |it| {
        Expr::Variable(*renamed.entry(it).or_insert_with(|| builder.variable(it.ty)))
    });
    let variables = Vec::from_iter(renamed.into_values());
    let first_part = |ty| match parts(ty) as u32 {
        1 => THREAD,
        parts => THREAD.with(Op::Multiply, unsigned(parts)),
    };
    let part = |pointer: &Expr, at: u8| match at {
        0 => pointer.clone(),
        _ => pointer.clone().with(Op::Offset, unsigned(at.into())),
    };
    let mut slices = Vec::new();
    for &variable in &variables {
        let len = builder.threads() * parts(variable.ty) as u32;
        let slice = builder.global(Contents::Zero, storable(&Expr::Variable(variable)), len);
        let pointer = slice.at(first_part(variable.ty));
        builder.push(Stmt::assign(
            variable,
            match variable.ty {
                Type::Vector(_, len) if len.is_power_of_two() => {
                    Expr::apply(Op::VectorLoad(len), [pointer])
                }
                Type::Vector(_, len) => Expr::apply(
                    Op::Vector,
                    Vec::from_iter((0..len).map(|at| part(&pointer, at).load())),
                ),
                scalar => pointer.load().cast(scalar.scalar().unwrap_or(Scalar::U32)),
            },
        ));
        slices.push(slice);
    }
    if let Some(whole @ Type::Vector(ty, len)) = expr.ty() {
        let (result, elements) = (builder.variable(whole), builder.threads() * u32::from(len));
        let pointer = builder.global(Contents::Blank, ty, elements).at(first_part(whole));
        builder.push(Stmt::assign(result, expr.clone()));
        for index in 0..len {
            builder.push(Stmt::store(
                part(&pointer, index),
                Expr::Variable(result).part(Part { index, ty }),
            ));
        }
    } else {
        let store = builder.observe(expr.clone());
        builder.push(store);
    }
    builder.tables.push(Table { expr, variables, slices });
}
