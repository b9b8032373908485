//! Expressions, and the typing rule of each operation.

use serde::{Deserialize, Serialize};

use super::{ArrayId, Collective, Scalar, Type};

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

/// An operation. Each has the meaning, and the undefined cases, of its C++17 or clang spelling.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "the names are the usual ones, and `result` gives the types")]
pub enum Op {
    Negate,
    Complement,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalNot,
    LogicalAnd,
    LogicalOr,
    /// `a ? b : c`, which evaluates only the chosen operand.
    Select,
    Cast(Scalar),
    BitCast(Scalar),
    Min,
    Max,
    Abs,
    Fma,
    CopySign,
    Floor,
    Ceil,
    Trunc,
    Rint,
    PopCount,
    LeadingZeros,
    TrailingZeros,
    ByteSwap,
    BitReverse,
    RotateLeft,
    /// The mask of the wave's active lanes for which the operand holds.
    Ballot,
    /// The operand of the first active lane.
    ReadFirstLane,
    /// The first operand of the lane that the second names, which must be active, and the same in
    /// all lanes.
    ReadLane,
    /// The second operand of the lane whose number is a quarter of the first, which must be active.
    Permute,
    /// A library's wave operation.
    Collective(Collective),
    /// A pointer plus an integer.
    Offset,
    Load,
    VolatileLoad,
}

impl Op {
    /// The type that it gives for operands of these types, or `None` if it does not take them.
    pub fn result(self, operands: &[Type]) -> Option<Type> {
        use Type::{Pointer, Scalar as Value};
        match (self, operands) {
            (Self::Select, &[Value(Scalar::Bool), a, b]) if a == b => Some(a),
            (Self::Offset, &[pointer @ Pointer(_), Value(index)]) if index.is_integer() => {
                Some(pointer)
            }
            (Self::Load | Self::VolatileLoad, &[Pointer(element)]) => Some(element.into()),
            (_, &[Value(a)]) => self.unary_result(a).map(Value),
            (_, &[Value(a), Value(b)]) => self.binary_result(a, b).map(Value),
            (Self::Fma, &[a @ Value(Scalar::F32 | Scalar::F64), b, c]) if a == b && b == c => {
                Some(a)
            }
            _ => None,
        }
    }

    fn unary_result(self, a: Scalar) -> Option<Scalar> {
        let word = matches!(a, Scalar::U32 | Scalar::U64);
        let (takes, gives) = match self {
            Self::Negate => (!a.promotes(), a),
            Self::Complement => (a.is_integer() && !a.promotes(), a),
            Self::LogicalNot => (a == Scalar::Bool, a),
            Self::Cast(to) => (true, to),
            Self::BitCast(to) => {
                let sized = |ty: Scalar| !ty.is_long() && ty != Scalar::Bool;
                (sized(a) && sized(to) && a.least_bits() == to.least_bits(), to)
            }
            Self::Abs | Self::Floor | Self::Ceil | Self::Trunc | Self::Rint => {
                (matches!(a, Scalar::F32 | Scalar::F64), a)
            }
            Self::PopCount | Self::LeadingZeros | Self::TrailingZeros => (word, Scalar::I32),
            Self::ByteSwap | Self::BitReverse => (word, a),
            Self::Ballot => (a == Scalar::Bool, Scalar::U64),
            Self::ReadFirstLane => (a == Scalar::I32, a),
            Self::Collective(it) => (it.takes(a, None), a),
            _ => (false, a),
        };
        takes.then_some(gives)
    }

    fn binary_result(self, a: Scalar, b: Scalar) -> Option<Scalar> {
        let arithmetic = a == b && !a.promotes();
        let (takes, gives) = match self {
            Self::Add | Self::Subtract | Self::Multiply => (arithmetic, a),
            // Half division is approximate on this target, and its min and max have no builtin.
            Self::Divide | Self::Min | Self::Max => (arithmetic && a != Scalar::F16, a),
            Self::Remainder | Self::And | Self::Or | Self::Xor => (arithmetic && a.is_integer(), a),
            Self::ShiftLeft | Self::ShiftRight => {
                (a.is_integer() && !a.promotes() && b.is_integer(), a)
            }
            Self::LogicalAnd | Self::LogicalOr => (a == b && a == Scalar::Bool, a),
            Self::ReadLane | Self::Permute => (a == b && a == Scalar::I32, a),
            Self::Collective(it) => (it.takes(a, Some(b)), a),
            Self::CopySign => (a == b && matches!(a, Scalar::F32 | Scalar::F64), a),
            Self::RotateLeft => (a == b && matches!(a, Scalar::U32 | Scalar::U64), a),
            _ => (self.compares() && a == b, Scalar::Bool),
        };
        takes.then_some(gives)
    }

    /// The six comparisons.
    pub const COMPARISONS: [Self; 6] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
    ];

    /// Whether it is one of [`Op::COMPARISONS`].
    pub fn compares(self) -> bool {
        Self::COMPARISONS.contains(&self)
    }

    /// Whether its result depends on which other lanes execute it.
    pub fn is_wave_operation(self) -> bool {
        matches!(
            self,
            Self::Ballot
                | Self::ReadFirstLane
                | Self::ReadLane
                | Self::Permute
                | Self::Collective(_)
        )
    }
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

    /// Its operands.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Apply(_, operands) => operands,
            _ => &[],
        }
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

    /// Calls `visit` on itself and all that it contains, in the order of [`Expr::nodes`].
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        if let Self::Apply(_, operands) = self {
            operands.iter_mut().for_each(|operand| operand.visit_mut(visit));
        }
    }

    /// Whether its outermost operation is a wave operation.
    pub fn is_wave_operation(&self) -> bool {
        matches!(self, Self::Apply(op, _) if op.is_wave_operation())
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
