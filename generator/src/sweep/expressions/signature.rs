//! Every operation of the language that touches neither memory nor other lanes, with the types that it takes.

use strum::VariantArray;

use super::Groups;
use crate::Feature;
use crate::syntax::{Op, Part, Scalar, Type, WordOp};

#[derive(Clone)]
pub(super) struct Signature {
    pub op: Op,
    pub operands: Vec<Type>,
    pub result: Type,
}

impl Signature {
    pub fn all(groups: &Groups) -> Vec<Self> {
        // `long` is one of the other integer types on each host.
        let scalars =
            Vec::from_iter(groups.types().filter(|it| it.is_fixed()).chain([Scalar::Bool]));
        let lengths = [2, 3, 4].into_iter().filter(|_| groups.has(Feature::Vectors));
        let vectors =
            lengths.flat_map(|len| scalars.iter().filter_map(move |&it| Type::vector(it, len)));
        let types = Vec::from_iter(scalars.iter().map(|&it| it.into()).chain(vectors));
        let mut all = Vec::new();
        for (&first, op) in
            types.iter().flat_map(|ty| operations(*ty, &scalars).map(move |it| (ty, it)))
        {
            let element = first.element().unwrap_or(Scalar::U32);
            let typed = operand_lists(op, first).into_iter().filter_map(|operands| {
                let result = op.result(&operands).filter(|it| types.contains(it))?;
                Some(Self { op, operands, result })
            });
            all.extend(typed.filter(|_| groups.config.language.has_operation(op, element)));
        }
        all
    }

    /// The type that it works on, which for a `select` is not that of its condition.
    pub fn subject(&self) -> Type {
        self.operands[usize::from(self.op == Op::Select)]
    }
}

/// The operations that may work on `ty`.
fn operations(ty: Type, scalars: &[Scalar]) -> impl Iterator<Item = Op> {
    use Op::*;
    let plain = [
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
        LogicalNot,
        LogicalAnd,
        LogicalOr,
        Select,
        Min,
        Max,
        Abs,
        Fma,
        CopySign,
        Floor,
        Ceil,
        Trunc,
        Rint,
        Round,
        Sqrt,
        Ldexp,
        Mantissa,
        Exponent,
        Class,
        AddOverflows,
        SubtractOverflows,
        MultiplyOverflows,
        AddSaturating,
        SubtractSaturating,
        MultiplyHigh,
        PopCount,
        LeadingZeros,
        TrailingZeros,
        ByteSwap,
        BitReverse,
        RotateLeft,
        Vector,
        Index,
    ];
    let others = scalars.iter().copied().filter(move |&it| Some(it) != ty.element());
    let conversions = others.flat_map(|it| [Cast(it), BitCast(it), Split(it)]);
    let last = match ty {
        Type::Vector(ty, len) => Some(Part(self::Part { index: len - 1, ty })),
        _ => None,
    };
    let words = WordOp::VARIANTS.iter().copied().map(Word);
    plain.into_iter().chain(Op::COMPARISONS).chain(conversions).chain(last).chain(words)
}

/// The lists of operands to try for `op` on `ty`. Its typing rule refuses most of them.
fn operand_lists(op: Op, ty: Type) -> Vec<Vec<Type>> {
    let [condition, signed, unsigned] = [Scalar::Bool, Scalar::I32, Scalar::U32].map(Type::from);
    match op {
        Op::Select => vec![vec![condition, ty, ty]],
        Op::Ldexp => vec![vec![ty, signed]],
        Op::Class | Op::Index => vec![vec![ty, unsigned]],
        Op::ShiftLeft | Op::ShiftRight if !ty.is_compound() => vec![vec![ty, unsigned]],
        Op::Vector => vec![vec![ty; 2]],
        _ => (1..=3).map(|count| vec![ty; count]).collect(),
    }
}
