//! Gives an expression the cross product of its operands' boundary values, with one row for each thread.

use std::collections::BTreeSet;

use rand::Rng;

use super::boundaries::{FOREMOST, boundaries, in_order};
use super::builder::Slice;
use crate::input::interesting;
use crate::syntax::{Constant, Expr, Scalar, Type, Variable};
use crate::{Input, Kernel};

/// Tells for each row whether an expression is defined on it. A row has the bits of each part of
/// each variable.
pub type IsDefined<'a> = &'a dyn Fn(&Expr, &[Variable], &[Vec<u64>]) -> Vec<bool>;

/// How many rows apart the elements of a vector take their values. It is a prime.
const STRIDE: usize = 397;

/// An expression, and where each of its variables is loaded from.
pub(super) struct Table {
    pub expr: Expr,
    pub variables: Vec<Variable>,
    pub slices: Vec<Slice>,
}

pub(super) fn parts(ty: Type) -> usize {
    if let Type::Vector(_, len) = ty { len.into() } else { 1 }
}

/// Whether `expr` is defined on some row that every table for it has. `x / (y - y)` is not.
pub(super) fn can_be_defined(expr: &Expr, is_defined: IsDefined) -> bool {
    let variables = Vec::from_iter(BTreeSet::from_iter(expr.variables()));
    let foremost = |it: &Variable| in_order(element(it)).into_iter().take(FOREMOST).collect();
    let values = Vec::from_iter(variables.iter().map(foremost));
    let splat = |tuple: Vec<u64>| {
        let parts_of = |(bits, it): (u64, &Variable)| std::iter::repeat_n(bits, parts(it.ty));
        tuple.into_iter().zip(&variables).flat_map(parts_of).collect()
    };
    // Nearly all are defined on one of the first few rows.
    [4, FOREMOST.pow(3)].into_iter().any(|count| {
        let rows = Vec::from_iter(combinations(&values, count).into_iter().map(splat));
        is_defined(expr, &variables, &rows).contains(&true)
    })
}

fn element(variable: &Variable) -> Scalar {
    variable.ty.element().unwrap_or(Scalar::U32)
}

impl Table {
    pub fn fill(
        &self,
        kernel: &Kernel,
        input: &mut Input,
        rng: &mut impl Rng,
        is_defined: IsDefined,
    ) {
        let rows = self.defined_rows(kernel.grid.threads() as usize, rng, is_defined);
        let mut column = 0;
        for (variable, Slice { array, start }) in self.variables.iter().zip(&self.slices) {
            let (pattern, parts) =
                (&mut input.arrays[usize::from(array.id.0)].0, parts(variable.ty));
            pattern.resize(kernel[array.id].len as usize, 0);
            let values = rows.iter().flat_map(|it| &it[column..column + parts]);
            pattern[*start as usize..].iter_mut().zip(values).for_each(|(to, from)| *to = *from);
            column += parts;
        }
    }

    /// One undefined thread would spoil the whole launch, so such a row gives way to another.
    fn defined_rows(
        &self,
        count: usize,
        rng: &mut impl Rng,
        is_defined: IsDefined,
    ) -> Vec<Vec<u64>> {
        let elements = self.variables.iter().map(element);
        let tuples = cross_product(&Vec::from_iter(elements), count, rng);
        let row = |at: usize, stride: usize| {
            let parts_of = |(column, variable): (usize, &Variable)| {
                let tuples = &tuples;
                (0..parts(variable.ty))
                    .map(move |part| tuples[(at + part * stride) % count][column])
            };
            Vec::from_iter(self.variables.iter().enumerate().flat_map(parts_of))
        };
        let mut rows = Vec::from_iter((0..count).map(|at| row(at, STRIDE)));
        let undefined = |rows: &[Vec<u64>]| {
            let defined = is_defined(&self.expr, &self.variables, rows);
            Vec::from_iter((0..count).filter(|&at| !defined[at]))
        };
        let mut failing = undefined(&rows);
        // The first element may be defined where another is not.
        if !failing.is_empty() && rows[0].len() > self.variables.len() {
            failing.iter().for_each(|&at| rows[at] = row(at, 0));
            failing = undefined(&rows);
        }
        if let Some(stand_in) = (0..count).find(|at| failing.binary_search(at).is_err()) {
            failing.iter().for_each(|&at| rows[at] = rows[stand_in].clone());
        }
        rows
    }
}

/// As many combinations of boundary values as fit into `count` rows, and then random ones.
fn cross_product(types: &[Scalar], count: usize, rng: &mut impl Rng) -> Vec<Vec<u64>> {
    let values = Vec::from_iter(types.iter().map(|&it| boundaries(it, rng)));
    let mut rows = combinations(&values, count);
    let mut random = |&ty: &Scalar| match ty {
        Scalar::Bool => rng.random_range(0..2),
        _ => Constant::new(ty, interesting(rng, ty)).bits,
    };
    rows.resize_with(count, || types.iter().map(&mut random).collect());
    rows
}

/// Every combination of the first few of each list of `values`, with at most `count` in all.
fn combinations(values: &[Vec<u64>], count: usize) -> Vec<Vec<u64>> {
    let mut sizes = vec![1; values.len()];
    let can_grow = |sizes: &[usize], at: usize| {
        sizes[at] < values[at].len()
            && sizes.iter().product::<usize>() / sizes[at] * (sizes[at] + 1) <= count
    };
    while let Some(at) =
        (0..values.len()).filter(|&at| can_grow(&sizes, at)).min_by_key(|&at| sizes[at])
    {
        sizes[at] += 1;
    }
    let combination = |mut number: usize| {
        let digit = |(values, &size): (&Vec<u64>, &usize)| {
            let value = values[number % size];
            number /= size;
            value
        };
        values.iter().zip(&sizes).map(digit).collect()
    };
    (0..sizes.iter().product()).map(combination).collect()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn two_operands_meet_in_every_pair_of_boundary_values() {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let rows = cross_product(&[Scalar::I16, Scalar::F64], 1024, rng);
        let (integers, floats) = (boundaries(Scalar::I16, rng), boundaries(Scalar::F64, rng));
        assert!(integers.contains(&0x8000) && floats.contains(&f64::NEG_INFINITY.to_bits()));
        for pair in integers.iter().flat_map(|&a| floats.iter().map(move |&b| vec![a, b])) {
            assert!(rows.contains(&pair), "{pair:x?}");
        }
    }
}
