//! Prints expressions, with the parentheses and casts that a careful person would write.

use super::{Printer, id_name, spelling, type_name};
use crate::syntax::{Constant, Expr, Op, Relation, Scalar, Type, WaveOp};

/// How tightly printed text holds together, from loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Conditional,
    Logical,
    Bitwise,
    Comparison,
    Additive,
    Multiplicative,
    Prefix,
    Primary,
}

pub(super) struct Printed {
    pub(super) text: String,
    precedence: Precedence,
}

impl Printed {
    fn new(precedence: Precedence, text: String) -> Self {
        Self { text, precedence }
    }

    /// The text, in parentheses unless it binds at least as tightly as `needed`.
    pub(super) fn at_least(self, needed: Precedence) -> String {
        if self.precedence >= needed { self.text } else { format!("({})", self.text) }
    }

    fn cast(self, to: &str) -> Self {
        Self::new(Precedence::Prefix, format!("({to}){}", self.at_least(Precedence::Prefix)))
    }
}

/// A C++ expression with exactly the constant's type and bits.
pub fn literal(constant: Constant) -> String {
    print_constant(constant).text
}

fn print_constant(constant: Constant) -> Printed {
    let suffix = match constant.ty {
        Scalar::Bool => return Printed::new(Precedence::Primary, (constant.bits != 0).to_string()),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => return print_float(constant),
        Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => {
            return print_integer(constant.integer(), "").cast(type_name(constant.ty));
        }
        Scalar::I32 => "",
        Scalar::U32 => "u",
        Scalar::Long => "L",
        Scalar::ULong => "UL",
        Scalar::I64 => "LL",
        Scalar::U64 => "ULL",
    };
    let value = constant.integer();
    // The magnitude of the most negative value does not fit its type.
    if value == -1 << (constant.ty.least_bits() - 1) {
        let above = print_integer(value + 1, suffix).text;
        return Printed::new(Precedence::Additive, format!("{above} - 1"));
    }
    print_integer(value, suffix)
}

fn print_integer(value: i128, suffix: &str) -> Printed {
    const LARGEST_DECIMAL: u128 = 2048;
    let (sign, precedence) =
        if value < 0 { ("-", Precedence::Prefix) } else { ("", Precedence::Primary) };
    let text = match value.unsigned_abs() {
        small @ 0..=LARGEST_DECIMAL => format!("{sign}{small}{suffix}"),
        large => format!("{sign}{large:#x}{suffix}"),
    };
    Printed::new(precedence, text)
}

fn print_float(Constant { ty, bits }: Constant) -> Printed {
    let value = ty.decode(bits);
    let (digits, suffix) = match ty {
        Scalar::F64 => (format!("{:?}", value.abs()), ""),
        _ => (format!("{:?}", value.abs() as f32), "f"),
    };
    if value.is_nan() {
        let bits = literal(Constant::new(ty.bits_type(), bits));
        let text = format!("__builtin_bit_cast({}, {bits})", type_name(ty));
        return Printed::new(Precedence::Primary, text);
    }
    let magnitude =
        if value.is_finite() { digits + suffix } else { format!("__builtin_inf{suffix}()") };
    let printed = match value.is_sign_negative() {
        true => Printed::new(Precedence::Prefix, format!("-{magnitude}")),
        false => Printed::new(Precedence::Primary, magnitude),
    };
    if ty == Scalar::F16 { printed.cast(type_name(ty)) } else { printed }
}

/// The two `operands` with the operator for `relation` between them.
pub(super) fn comparison(relation: Relation, operands: &[String]) -> String {
    let symbol = infix(relation.into()).map_or("", |it| it.0);
    format!("({}) {symbol} ({})", operands[0], operands[1])
}

fn infix(op: Op) -> Option<(&'static str, Precedence)> {
    Some(match op {
        Op::Add | Op::Offset => ("+", Precedence::Additive),
        Op::Subtract => ("-", Precedence::Additive),
        Op::Multiply => ("*", Precedence::Multiplicative),
        Op::Divide => ("/", Precedence::Multiplicative),
        Op::Remainder => ("%", Precedence::Multiplicative),
        Op::And => ("&", Precedence::Bitwise),
        Op::Or => ("|", Precedence::Bitwise),
        Op::Xor => ("^", Precedence::Bitwise),
        Op::ShiftLeft => ("<<", Precedence::Bitwise),
        Op::ShiftRight => (">>", Precedence::Bitwise),
        Op::Equal => ("==", Precedence::Comparison),
        Op::NotEqual => ("!=", Precedence::Comparison),
        Op::Less => ("<", Precedence::Comparison),
        Op::LessOrEqual => ("<=", Precedence::Comparison),
        Op::Greater => (">", Precedence::Comparison),
        Op::GreaterOrEqual => (">=", Precedence::Comparison),
        Op::LogicalAnd => ("&&", Precedence::Logical),
        Op::LogicalOr => ("||", Precedence::Logical),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn text(&self, expr: &Expr) -> String {
        self.expression(expr).text
    }

    pub(super) fn list<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<String> {
        exprs.into_iter().map(|expr| self.text(expr)).collect()
    }

    pub(super) fn expression(&self, expr: &Expr) -> Printed {
        let name = |text| Printed::new(Precedence::Primary, text);
        match expr {
            Expr::Constant(constant) => print_constant(*constant),
            Expr::Variable(variable) => name(self.locals.name(*variable)),
            Expr::Id(id) => name(id_name(*id).into()),
            Expr::Array(array) => name(self.array(array.id)),
            Expr::Apply(op, operands) => {
                let printed = self.application(*op, operands);
                // C++ may keep excess precision in half arithmetic, but not through a cast.
                let half = infix(*op).is_some() && expr.scalar_type() == Some(Scalar::F16);
                if half { printed.cast(type_name(Scalar::F16)) } else { printed }
            }
        }
    }

    fn application(&self, op: Op, operands: &[Expr]) -> Printed {
        let prefix = |symbol, operand| {
            let operand = self.expression(operand).at_least(Precedence::Primary);
            Printed::new(Precedence::Prefix, format!("{symbol}{operand}"))
        };
        match (op, operands, infix(op)) {
            (Op::Offset, [Expr::Array(array), index], _) => {
                let text = format!("&{}[{}]", self.array(array.id), self.unsuffixed(index).text);
                Printed::new(Precedence::Prefix, text)
            }
            (_, [left, right], Some((symbol, precedence))) => {
                let [left, right] = self.infix_operands(op, precedence, [left, right]);
                Printed::new(precedence, format!("{left} {symbol} {right}"))
            }
            (Op::Negate, [operand], _) => prefix('-', operand),
            (Op::Complement, [operand], _) => prefix('~', operand),
            (Op::LogicalNot, [operand], _) => prefix('!', operand),
            (Op::Vector | Op::VectorLoad(_) | Op::Split(_), ..)
            | (Op::Index | Op::Part(_) | Op::Record(_), ..) => self.compound(op, operands),
            (Op::Cast(_), [vector], _) if vector.scalar_type().is_none() => {
                self.compound(op, operands)
            }
            (Op::Cast(to), [operand], _) => self.expression(operand).cast(type_name(to)),
            (Op::Load, [pointer], _) => match self.special_load(pointer) {
                Some(call) => Printed::new(Precedence::Primary, call),
                None => self.lvalue(pointer, false),
            },
            (Op::VolatileLoad, [pointer], _) => self.lvalue(pointer, true),
            (Op::Select, [condition, then, otherwise], _) => {
                let [condition, then, otherwise] = [condition, then, otherwise]
                    .map(|part| self.expression(part).at_least(Precedence::Comparison));
                Printed::new(Precedence::Conditional, format!("{condition} ? {then} : {otherwise}"))
            }
            _ => self.function(op, operands),
        }
    }

    fn function(&self, op: Op, operands: &[Expr]) -> Printed {
        let first = operands.first().and_then(Expr::ty).unwrap_or(Scalar::I32.into());
        // Builtins that give 64 bits give `unsigned long` on Linux. That mixes with
        // `unsigned long long` everywhere but in the elementwise builtins.
        let gives_word = |it: &Expr| {
            matches!(it.op(), Some(Op::ByteSwap | Op::BitReverse | Op::RotateLeft))
                || it.is_wave_operation()
        };
        let strict = matches!(op, Op::Min | Op::Max | Op::AddSaturating | Op::SubtractSaturating)
            && self.kernel.language.is_bare()
            && matches!(first, Type::Scalar(Scalar::U64 | Scalar::I64));
        let argument = |operand: &Expr| match self.expression(operand) {
            printed if strict && operand.nodes().any(gives_word) => {
                printed.cast(&spelling(first)).text
            }
            printed => printed.text,
        };
        let arguments: Vec<String> = operands.iter().map(argument).collect();
        let call = match (first, op) {
            (
                Type::Vector(element, _),
                Op::Min | Op::Max | Op::Abs | Op::AddSaturating | Op::SubtractSaturating,
            ) => self.dialect.elementwise(op, element, &arguments),
            (_, Op::Convert(it)) => super::hip::conversion(it, &arguments),
            (_, Op::Ballot | Op::Wave(WaveOp::InverseBallot)) if self.kernel.language.is_bare() => {
                super::hip::ballot(op, self.kernel.grid.wave, &arguments[0])
            }
            _ => self.dialect.function(op, first.element().unwrap_or(Scalar::I32), &arguments),
        };
        Printed::new(Precedence::Primary, call)
    }

    /// An operation that makes, converts or takes apart a vector or record.
    fn compound(&self, op: Op, operands: &[Expr]) -> Printed {
        let types: Vec<Type> = operands.iter().filter_map(Expr::ty).collect();
        let ty = op.result(&types).unwrap_or(Scalar::I32.into());
        let (result, element) = (spelling(ty), ty.element().unwrap_or(Scalar::I32));
        let first = || self.expression(&operands[0]);
        let text = match op {
            Op::Vector => {
                let elements =
                    self.list(operands).into_iter().map(|it| self.dialect.to_library(element, it));
                format!("{result}{{{}}}", Vec::from_iter(elements).join(", "))
            }
            Op::VectorLoad(_) => {
                let pointer = first().cast(&(result + "*")).text;
                return Printed::new(Precedence::Prefix, format!("*{pointer}"));
            }
            Op::Split(_) => format!("__builtin_bit_cast({result}, {})", first().text),
            Op::Cast(_) => {
                self.dialect.convert(&first().at_least(Precedence::Primary), types[0], ty)
            }
            _ => match (self.selection(op, operands), types[0]) {
                ((text, _), Type::Vector(..)) => self.dialect.to_native(element, text),
                // A narrow bit-field would be promoted to `int`, whatever its type.
                ((text, true), _) => return Printed::new(Precedence::Primary, text).cast(&result),
                ((text, false), _) => text,
            },
        };
        Printed::new(Precedence::Primary, text)
    }

    /// A part of a vector or record, or a record of an array, and whether it is a bit-field.
    fn selection(&self, op: Op, operands: &[Expr]) -> (String, bool) {
        let (selector, is_bit_field) = match op {
            Op::Part(part) => self.selector(&operands[0], part),
            _ => (format!("[{}]", self.unsuffixed(&operands[1]).text), false),
        };
        (self.expression(&operands[0]).at_least(Precedence::Primary) + &selector, is_bit_field)
    }

    /// The two sides of an assignment of `value` to an expression that [is a place](Expr::is_place).
    pub(super) fn assignment(&self, place: &Expr, value: String) -> [String; 2] {
        let Expr::Apply(op, operands) = place else { return [self.text(place), value] };
        let value = match operands[0].ty() {
            Some(Type::Vector(element, _)) => self.dialect.to_library(element, value),
            _ => value,
        };
        [self.selection(*op, operands).0, value]
    }

    fn infix_operands(&self, op: Op, precedence: Precedence, operands: [&Expr; 2]) -> [String; 2] {
        let [left, right] = operands;
        // Only arithmetic relies on precedence; the bitwise operators' is too easily misread.
        let (left_needs, right_needs) = match precedence {
            Precedence::Additive => (Precedence::Additive, Precedence::Multiplicative),
            Precedence::Multiplicative => (Precedence::Multiplicative, Precedence::Prefix),
            Precedence::Comparison => (Precedence::Additive, Precedence::Additive),
            Precedence::Logical => (Precedence::Comparison, Precedence::Comparison),
            _ => (Precedence::Prefix, Precedence::Prefix),
        };
        let chained = precedence != Precedence::Comparison && left.op() == Some(op);
        let left_needs = if chained { precedence } else { left_needs };
        let shifts_or_offsets = matches!(op, Op::ShiftLeft | Op::ShiftRight | Op::Offset);
        // A small constant converts to the type of a left operand that is not itself promoted.
        let converts = left.scalar_type().is_some_and(|ty| !ty.promotes());
        let right = match shifts_or_offsets || converts {
            true => self.unsuffixed(right),
            false => self.promoted(right),
        };
        [self.promoted(left).at_least(left_needs), right.at_least(right_needs)]
    }

    /// Leaves out a cast that integer promotion makes anyway.
    fn promoted(&self, expr: &Expr) -> Printed {
        match expr {
            Expr::Apply(Op::Cast(Scalar::I32), operands)
                if operands[0].scalar_type().is_some_and(Scalar::promotes) =>
            {
                self.expression(&operands[0])
            }
            _ => self.expression(expr),
        }
    }

    /// Prints a small constant as a plain `int`, for a place where its type makes no difference.
    pub(super) fn unsuffixed(&self, expr: &Expr) -> Printed {
        match expr {
            Expr::Constant(it) if it.ty.is_integer() && it.integer().abs() <= i32::MAX.into() => {
                print_integer(it.integer(), "")
            }
            _ => self.promoted(expr),
        }
    }

    pub(super) fn pointer(&self, pointer: &Expr, volatile: bool) -> Printed {
        let printed = self.expression(pointer);
        match pointer.ty().and_then(Type::pointee).filter(|_| volatile) {
            Some(element) => printed.cast(&format!("volatile {}*", type_name(element))),
            None => printed,
        }
    }

    pub(super) fn lvalue(&self, pointer: &Expr, volatile: bool) -> Printed {
        let (base, index) = match pointer {
            Expr::Apply(Op::Offset, operands) => (&operands[0], self.unsuffixed(&operands[1]).text),
            _ => (pointer, "0".into()),
        };
        let base = self.pointer(base, volatile).at_least(Precedence::Primary);
        Printed::new(Precedence::Primary, format!("{base}[{index}]"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Kernel, Language, Stmt, Variable};

    #[test]
    fn sycl_saturates_vectors_of_long_long_in_the_fixed_width_type() {
        let pair = Expr::apply(Op::Vector, [1, 2].map(|it| Expr::whole(Scalar::I64, it)));
        let sum = pair.clone().with(Op::AddSaturating, pair);
        let body = vec![Stmt::assign(Variable { id: 0, ty: sum.ty().unwrap() }, sum)];
        let text = Kernel { language: Language::Sycl, body, ..Kernel::default() }.print("k").text;
        assert!(
            text.contains("sycl::add_sat((") && text.contains("convert<std::int64_t>"),
            "{text}"
        );
    }

    #[test]
    fn a_ballot_is_cast_where_its_exact_type_matters() {
        let ballot = Expr::apply(Op::Ballot, [Expr::whole(Scalar::Bool, 1)]);
        let least = ballot.with(Op::Min, Expr::whole(Scalar::U64, 3));
        let body = vec![Stmt::assign(Variable { id: 0, ty: Scalar::U64.into() }, least)];
        let kernel = Kernel { body, ..Kernel::default() };
        let text = kernel.print("k").text;
        assert!(text.contains("min((unsigned long long)__builtin_amdgcn_ballot_w64(true), 3ULL)"));
    }

    #[test]
    fn literals_keep_their_type_and_bits() {
        let cases = [
            (Scalar::I32, 0x8000_0000, "-0x7fffffff - 1"),
            (Scalar::Long, 0xffff_fffe, "-2L"),
            (Scalar::U64, u64::MAX, "0xffffffffffffffffULL"),
            (Scalar::I8, 0x80, "(signed char)-128"),
            (Scalar::F32, 0x8000_0000, "-0.0f"),
            (Scalar::F32, 1, "1e-45f"),
            (Scalar::F64, 0xfff0 << 48, "-__builtin_inf()"),
            (Scalar::F16, 0x3e00, "(_Float16)1.5f"),
            (Scalar::F16, 0x7e00, "__builtin_bit_cast(_Float16, (unsigned short)0x7e00)"),
        ];
        for (ty, bits, text) in cases {
            assert_eq!(literal(Constant::new(ty, bits)), text);
        }
    }
}
