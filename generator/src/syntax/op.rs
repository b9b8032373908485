//! The operations of expressions, and the typing rule of each.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{
    Collective, Combiner, Conversion, Part, RecordId, Relation, Scalar, Scheduling, Type, WaveOp,
    WordOp,
};

/// An operation. Each has the meaning, and the undefined cases, of its C++17 or clang spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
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
    Convert(Conversion),
    Min,
    Max,
    Abs,
    Fma,
    /// `fmed3`, the middle one of three floats. It is unspecified if one is a NaN.
    Median,
    CopySign,
    Floor,
    Ceil,
    Trunc,
    Rint,
    Round,
    Sqrt,
    /// A float times two to the power of an `int`.
    Ldexp,
    /// The two results of `frexp`. An infinity or NaN has itself and 0.
    Mantissa,
    Exponent,
    /// Whether a float is in one of the classes that an `unsigned` lists, as `v_cmp_class` numbers them.
    Class,
    /// Whether the exact result lies outside the operands' type.
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
    AddSaturating,
    SubtractSaturating,
    /// The high half of a 128-bit product.
    MultiplyHigh,
    /// One of AMDGPU's instructions on words.
    Word(WordOp),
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
    /// The first operand of the lane that the second names, which must be the same in all lanes.
    ReadLane,
    /// The second operand of the lane whose number is a quarter of the first.
    Permute,
    /// A library's wave operation.
    Collective(Collective),
    /// One of AMDGPU's other wave operations.
    Wave(WaveOp),
    /// Its operand, after an empty piece of inline assembly that holds it in such a register.
    Opaque(RegisterFile),
    /// A condition, with the outcome that `__builtin_expect` calls likely.
    Expect(bool),
    /// Its first operand. It is undefined unless the second holds.
    Assume,
    /// Its operand, after a builtin that steers scheduling.
    Schedule(Scheduling),
    /// A pointer plus an integer.
    Offset,
    Load,
    VolatileLoad,
    /// The vector of its operands.
    Vector,
    /// The vector of this many elements at a pointer into a buffer, which must be aligned for it.
    VectorLoad(u8),
    /// The bits of a number as a vector of such elements. [`Op::BitCast`] joins them again.
    Split(Scalar),
    /// The element of a vector that an `unsigned` names.
    Index,
    /// A part of a vector or record.
    Part(Part),
    /// The record that an `unsigned` names in a buffer of them.
    Record(RecordId),
}

/// The registers that inline assembly asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegisterFile {
    /// VGPRs.
    Vector,
    /// AGPRs. On a GPU that has none, there is no assembly.
    Accumulation,
}

impl Op {
    /// The type that it gives for operands of these types, or `None` if it does not take them.
    pub fn result(self, operands: &[Type]) -> Option<Type> {
        use Type::{Pointer, Scalar as Value};
        let scalars = || operands.iter().map(|it| it.scalar()).collect::<Option<Vec<_>>>();
        match (self, operands) {
            (Self::Select, &[Value(Scalar::Bool), a, b]) if a == b => Some(a),
            (Self::Offset, &[pointer @ Pointer(_), Value(index)]) if index.is_integer() => {
                Some(pointer)
            }
            (Self::Load | Self::VolatileLoad, &[Pointer(element)]) => Some(element.into()),
            (Self::Wave(it), _) => it.result(&scalars()?).map(Value),
            (Self::Convert(it), _) => it.result(&scalars()?).map(Value),
            (Self::Vector, &[first @ Value(element), ..])
                if operands.iter().all(|it| *it == first) =>
            {
                Type::vector(element, operands.len())
            }
            (Self::VectorLoad(len @ (2 | 4 | 8)), &[Pointer(it)]) => Type::vector(it, len.into()),
            (Self::Split(element), &[Value(whole)]) if whole.is_fixed() => {
                Type::vector(element, (whole.least_bits() / element.least_bits()) as usize)
            }
            (Self::Part(part), [Type::Record(_)]) => Some(part.ty.into()),
            (Self::Record(id), [Pointer(Scalar::U8), Value(Scalar::U32)]) => Some(Type::Record(id)),
            (_, &[Type::Vector(element, len), ref rest @ ..]) => {
                self.vector_result(element, len, rest)
            }
            (_, &[Value(a)]) => self.unary_result(a).map(Value),
            (_, &[Value(a), Value(b)]) => self.binary_result(a, b).map(Value),
            (Self::Fma, &[a @ Value(ty), b, c]) if ty.is_float() && a == b && b == c => Some(a),
            (Self::Median, &[a @ Value(Scalar::F16 | Scalar::F32), b, c]) if a == b && b == c => {
                Some(a)
            }
            (Self::Word(_), &[a @ Value(Scalar::U32), b, c]) if a == b && b == c => Some(a),
            _ => None,
        }
    }

    /// Arithmetic on vectors works element by element.
    fn vector_result(self, element: Scalar, len: u8, rest: &[Type]) -> Option<Type> {
        let (own, is_integer) = (Type::Vector(element, len), element.is_integer());
        let width = element.least_bits() * u32::from(len);
        let (takes, gives) = match (self, rest) {
            (Self::Part(part), []) => (part.ty == element && part.index < len, element.into()),
            (Self::Index, [Type::Scalar(Scalar::U32)]) => (true, element.into()),
            (Self::Cast(to), []) => (to.is_fixed(), Type::Vector(to, len)),
            (Self::BitCast(to), []) => (to.is_fixed() && to.least_bits() == width, to.into()),
            (Self::Negate, []) => (true, own),
            (Self::Complement, []) => (is_integer, own),
            (Self::Abs, []) => (element.is_float(), own),
            (Self::Add | Self::Subtract | Self::Multiply | Self::Min | Self::Max, &[other]) => {
                (other == own, own)
            }
            (Self::Divide, &[other]) => (other == own && element != Scalar::F16, own),
            (Self::ShiftLeft | Self::ShiftRight, &[other]) => (other == own && is_integer, own),
            (_, &[other]) if self.is_integer_arithmetic() => (other == own && is_integer, own),
            _ => (false, own),
        };
        takes.then_some(gives)
    }

    fn unary_result(self, a: Scalar) -> Option<Scalar> {
        let word = matches!(a, Scalar::U32 | Scalar::U64);
        let (takes, gives) = match self {
            Self::Negate => (!a.promotes(), a),
            Self::Complement => (a.is_integer() && !a.promotes(), a),
            Self::Opaque(_) => (a.is_fixed() && a.least_bits() >= 32, a),
            Self::LogicalNot | Self::Expect(_) => (a == Scalar::Bool, a),
            Self::Schedule(_) => (true, a),
            Self::Cast(to) => (true, to),
            Self::BitCast(to) => {
                (a.is_fixed() && to.is_fixed() && a.least_bits() == to.least_bits(), to)
            }
            Self::Abs
            | Self::Floor
            | Self::Ceil
            | Self::Trunc
            | Self::Rint
            | Self::Round
            | Self::Sqrt
            | Self::Mantissa => (a.is_float(), a),
            Self::Exponent => (a.is_float(), Scalar::I32),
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
            Self::Add | Self::Subtract | Self::Multiply | Self::Min | Self::Max => (arithmetic, a),
            // Half division is approximate on this target.
            Self::Divide => (arithmetic && a != Scalar::F16, a),
            _ if self.is_integer_arithmetic() => (arithmetic && a.is_integer(), a),
            Self::AddOverflows | Self::SubtractOverflows | Self::MultiplyOverflows => {
                (a == b && a.is_integer(), Scalar::Bool)
            }
            Self::MultiplyHigh => (a == b && matches!(a, Scalar::U64 | Scalar::I64), a),
            Self::Ldexp => (a.is_float() && b == Scalar::I32, a),
            Self::Class => (a.is_float() && b == Scalar::U32, Scalar::Bool),
            Self::ShiftLeft | Self::ShiftRight => {
                (a.is_integer() && !a.promotes() && b.is_integer(), a)
            }
            Self::LogicalAnd | Self::LogicalOr => (a == b && a == Scalar::Bool, a),
            Self::ReadLane | Self::Permute => (a == b && a == Scalar::I32, a),
            Self::Collective(it) => (it.takes(a, Some(b)), a),
            Self::Assume => (b == Scalar::Bool, a),
            Self::CopySign => (a == b && a.is_float(), a),
            Self::RotateLeft => (a == b && matches!(a, Scalar::U32 | Scalar::U64), a),
            _ => (self.compares() && a == b, Scalar::Bool),
        };
        takes.then_some(gives)
    }

    /// Whether it combines two integers of one type, and does not take floats.
    fn is_integer_arithmetic(self) -> bool {
        use Op::{AddSaturating, And, Or, Remainder, SubtractSaturating, Xor};
        matches!(self, Remainder | And | Or | Xor | AddSaturating | SubtractSaturating)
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

    /// What a GPU must have for it, unless every GPU can do it.
    pub(crate) fn needs(self) -> Option<wavesmith_gpu::Feature> {
        match self {
            Self::Convert(it) => it.float8().map(|it| it.needs()),
            Self::Wave(WaveOp::Dpp(it)) => it.route.needs(),
            Self::Wave(WaveOp::Permute(it)) => Some(it.needs()),
            Self::Wave(WaveOp::Swap { .. }) => Some(wavesmith_gpu::Feature::PermlaneSwap),
            _ => None,
        }
    }

    /// Whether its result depends on which other lanes execute it.
    pub fn is_wave_operation(self) -> bool {
        use Op::{Ballot, Collective, Permute, ReadFirstLane, ReadLane, Wave};
        matches!(self, Ballot | ReadFirstLane | ReadLane | Permute | Collective(_) | Wave(_))
    }
}

impl From<Relation> for Op {
    fn from(relation: Relation) -> Self {
        Self::COMPARISONS[relation as usize]
    }
}

impl From<Combiner> for Op {
    fn from(combiner: Combiner) -> Self {
        match combiner {
            Combiner::Add => Self::Add,
            Combiner::Min => Self::Min,
            Combiner::Max => Self::Max,
            Combiner::And => Self::And,
            Combiner::Or => Self::Or,
            Combiner::Xor => Self::Xor,
        }
    }
}
