//! Expressions.

use serde::{Deserialize, Serialize};

use super::{ArrayId, Op, Part, Scalar, Type};

/// A value with no side effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expr {
    /// A literal.
    Constant(Constant),
    /// The current value of a variable.
    Variable(Variable),
    /// Part of the thread's position in the grid.
    Id(Id),
    /// A pointer to the first element of an array.
    Array(ArrayRef),
    /// An operation on its operands.
    Apply(Op, Vec<Expr>),
}

/// A literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constant {
    /// Its type.
    pub ty: Scalar,
    /// Its representation in [`Scalar::least_bits`] bits, so a `long` means the same on every host.
    pub bits: u64,
}

impl Constant {
    /// The constant with the low bits of `bits`.
    pub fn new(ty: Scalar, bits: u64) -> Self {
        Self { ty, bits: bits & u64::MAX >> (64 - ty.least_bits()) }
    }

    /// The float `mantissa * 2^exponent`, which must be zero or a normal number of type `ty`.
    pub fn float(ty: Scalar, mantissa: i32, exponent: i32) -> Self {
        let (width, fraction) = (ty.least_bits(), ty.fraction_bits());
        let magnitude = u64::from(mantissa.unsigned_abs());
        let Some(top) = magnitude.checked_ilog2() else { return Self::new(ty, 0) };
        let bias = (1 << (width - fraction - 2)) - 1;
        let biased = (bias + top as i32 + exponent) as u64;
        let sign = u64::from(mantissa < 0) << (width - 1);
        Self::new(ty, sign | biased << fraction | (magnitude ^ 1 << top) << (fraction - top))
    }

    /// A small whole number in any type.
    pub fn whole(ty: Scalar, value: i32) -> Self {
        if ty.is_float() { Self::float(ty, value, 0) } else { Self::new(ty, value as u64) }
    }

    /// The value of an integer constant.
    pub fn integer(self) -> i128 {
        let unused = 128 - self.ty.least_bits();
        let bits = i128::from(self.bits);
        if self.ty.is_signed() { bits << unused >> unused } else { bits }
    }
}

/// A local variable of the enclosing function. It is zero, or null, until it is assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Variable {
    /// Tells it from the function's other variables.
    pub id: u16,
    /// Its type.
    pub ty: Type,
}

/// A mention of an array. It repeats the element type so that an expression can be typed alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArrayRef {
    /// The array.
    pub id: ArrayId,
    /// The type of its elements.
    pub element: Scalar,
}

impl ArrayRef {
    /// A pointer to the element at `index`.
    pub fn at(self, index: Expr) -> Expr {
        Expr::Array(self).with(Op::Offset, index)
    }
}

/// An `unsigned` that locates the thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Id {
    /// The thread's number within its group.
    Item,
    /// The group's number.
    Group,
    /// The thread's number within the grid.
    Global,
}

impl Expr {
    /// `op` applied to `operands`.
    pub fn apply(op: Op, operands: impl Into<Vec<Self>>) -> Self {
        Self::Apply(op, operands.into())
    }

    /// The constant of type `ty` with the low bits of `bits`.
    pub fn constant(ty: Scalar, bits: u64) -> Self {
        Self::Constant(Constant::new(ty, bits))
    }

    /// A small whole number in any type.
    pub fn whole(ty: Scalar, value: i32) -> Self {
        Self::Constant(Constant::whole(ty, value))
    }

    /// `self op other`.
    pub fn with(self, op: Op, other: Self) -> Self {
        Self::apply(op, [self, other])
    }

    /// The value converted to `to`, with no cast where it already has that type.
    pub fn cast(self, to: Scalar) -> Self {
        if self.ty() == Some(to.into()) { self } else { Self::apply(Op::Cast(to), [self]) }
    }

    /// The value that this pointer points to.
    pub fn load(self) -> Self {
        Self::apply(Op::Load, [self])
    }

    /// One of its parts.
    pub fn part(self, part: Part) -> Self {
        Self::apply(Op::Part(part), [self])
    }

    /// Whether it names a record in memory, a part of one, or a part of a variable.
    pub fn is_place(&self) -> bool {
        match (self, self.operands()) {
            (Self::Apply(Op::Record(_), _), _) => true,
            (Self::Apply(Op::Part(_) | Op::Index, _), [whole, ..]) => {
                matches!(whole, Self::Variable(_) | Self::Apply(Op::Record(_), _))
            }
            _ => false,
        }
    }

    /// Its type, or `None` if it is ill-typed.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Constant(constant) => Some(constant.ty.into()),
            Self::Variable(variable) => Some(variable.ty),
            Self::Id(_) => Some(Scalar::U32.into()),
            Self::Array(array) => Some(Type::Pointer(array.element)),
            Self::Apply(op, operands) => {
                op.result(&operands.iter().map(Self::ty).collect::<Option<Vec<_>>>()?)
            }
        }
    }

    /// Its type, if that is a number or `bool`.
    pub(crate) fn scalar_type(&self) -> Option<Scalar> {
        self.ty()?.scalar()
    }

    /// The array that it names.
    pub fn array(&self) -> Option<ArrayId> {
        if let Self::Array(array) = self { Some(array.id) } else { None }
    }

    /// Its outermost operation.
    pub fn op(&self) -> Option<Op> {
        if let Self::Apply(op, _) = self { Some(*op) } else { None }
    }

    /// Its operands.
    pub fn operands(&self) -> &[Self] {
        if let Self::Apply(_, operands) = self { operands } else { &[] }
    }

    /// Itself and all that it contains, each before its operands.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.operands().iter().rev());
            Some(node)
        })
    }

    /// Each mention of a variable in it.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.nodes().filter_map(|it| if let Self::Variable(it) = it { Some(*it) } else { None })
    }

    /// Calls `visit` on itself and all that it contains, in the order of [`Expr::nodes`].
    pub(crate) fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        if let Self::Apply(_, operands) = self {
            operands.iter_mut().for_each(|operand| operand.visit_mut(visit));
        }
    }

    /// Itself with what `replace` gives for each variable, from left to right.
    pub(crate) fn substituted(&self, replace: &mut impl FnMut(Variable) -> Self) -> Self {
        match self {
            Self::Variable(variable) => replace(*variable),
            Self::Apply(op, operands) => {
                Self::Apply(*op, operands.iter().map(|it| it.substituted(replace)).collect())
            }
            _ => self.clone(),
        }
    }

    /// Whether its outermost operation is a wave operation.
    pub fn is_wave_operation(&self) -> bool {
        self.op().is_some_and(Op::is_wave_operation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_constants_have_the_ieee_encoding() {
        assert_eq!(Constant::float(Scalar::F32, -5, -1).bits, u64::from((-2.5f32).to_bits()));
        assert_eq!(Constant::float(Scalar::F64, 3, 40).bits, (3.0 * 2f64.powi(40)).to_bits());
        assert_eq!(Constant::whole(Scalar::F16, 1).bits, 0x3c00);
    }

    #[test]
    fn nothing_converts_implicitly() {
        let sum = |a, b| Expr::whole(a, 1).with(Op::Add, Expr::whole(b, 1)).ty();
        assert_eq!(sum(Scalar::Long, Scalar::Long), Some(Scalar::Long.into()));
        assert_eq!(sum(Scalar::Long, Scalar::U32), None);
        assert_eq!(sum(Scalar::U8, Scalar::U8), None);
    }
}
