//! Arithmetic, comparisons and casts. A constant expression is the same syntax with brackets.

use super::{Lowering, Operand};
use crate::arith::{
    Comparison, FastMath, Float, FloatOp, Format, IntOp, Integer, Promises, Pure, Resize, Width,
};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::Op;
use crate::text::Token;
use crate::types::{Scalar, Type};

/// In the order of LLVM's predicate numbers.
const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub promises: Promises,
    pub math: FastMath,
}

impl Flags {
    /// Gives whether `word` is a flag that means something here.
    pub fn add(&mut self, word: &str) -> bool {
        let Self { promises, math } = self;
        match word {
            "nsw" => promises.no_signed_wrap = true,
            "nuw" => promises.no_unsigned_wrap = true,
            "exact" | "disjoint" | "nneg" | "samesign" => promises.particular = true,
            "nnan" => math.no_nans = true,
            "ninf" => math.no_infinities = true,
            "nsz" => math.no_signed_zeros = true,
            "contract" => math.contract = true,
            "reassoc" => math.reassociate = true,
            "arcp" | "afn" => math.approximate = true,
            "fast" => {
                return ["nnan", "ninf", "nsz", "contract", "reassoc", "afn"]
                    .iter()
                    .all(|it| self.add(it));
            }
            _ => return false,
        }
        true
    }
}

#[derive(Clone, Copy)]
enum Family {
    Integer,
    Float,
    Compare,
    Cast,
    Other,
}

fn family(opcode: &str) -> Option<Family> {
    Some(match opcode {
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor"
        | "shl" | "lshr" | "ashr" => Family::Integer,
        "fneg" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => Family::Float,
        "icmp" | "fcmp" => Family::Compare,
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
        | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => {
            Family::Cast
        }
        "select" | "freeze" | "getelementptr" | "extractelement" | "insertelement"
        | "shufflevector" | "extractvalue" | "insertvalue" => Family::Other,
        _ => return None,
    })
}

pub(super) fn is_constant_expression(word: &str) -> bool {
    family(word).is_some()
}

impl<'m> Lowering<'m> {
    /// Takes flags up to the first type. Unknown ones are dropped, which only makes more defined.
    pub(super) fn flags(&mut self) -> Flags {
        self.flags_and_word().0
    }

    /// Also gives the last word that is no flag, which is a comparison's predicate.
    fn flags_and_word(&mut self) -> (Flags, &'m str) {
        let (mut flags, mut other) = (Flags::default(), "");
        while let Token::Word(word) = self.cursor.peek()
            && !self.cursor.peek().starts_type()
        {
            self.cursor.take();
            if !flags.add(word) {
                other = word;
            }
            if word == "inrange" {
                self.cursor.parenthesised();
            }
        }
        (flags, other)
    }

    pub(super) fn pure(&mut self, opcode: &str) -> Parsed<Operand> {
        let Some(family) = family(opcode) else {
            return unsupported(format!("instruction {opcode}"));
        };
        let (flags, last_word) = self.flags_and_word();
        if self.in_constant {
            self.cursor.expect(b'(')?;
        }
        let result = match family {
            Family::Integer => self.integer_instruction(opcode, flags.promises),
            Family::Float => self.float_instruction(opcode, flags.math),
            Family::Compare => self.compare(opcode, last_word, flags),
            Family::Cast => self.cast(opcode, flags),
            Family::Other => self.structural(opcode, flags.math),
        }?;
        if self.in_constant {
            self.cursor.expect(b')')?;
        }
        Ok(result)
    }

    /// Two operands of one type, which a constant expression repeats.
    fn operand_pair(&mut self) -> Parsed<[Operand; 2]> {
        let first = self.typed_operand()?;
        self.cursor.expect(b',')?;
        let second =
            if self.in_constant { self.typed_operand() } else { self.operand(first.ty.clone()) }?;
        second.require(&first.ty).map(|()| [first, second])
    }

    fn integer_instruction(&mut self, opcode: &str, promises: Promises) -> Parsed<Operand> {
        let [a, b] = self.operand_pair()?;
        let width = a.int_width(opcode)?;
        let op = opcode.parse().or_else(|_| unsupported(opcode))?;
        let signed = matches!(op, IntOp::SDiv | IntOp::SRem);
        if (signed || matches!(op, IntOp::UDiv | IntOp::URem)) && !self.in_constant {
            for (dividend, divisor) in a.leaves().zip(b.leaves()) {
                self.push(Op::CheckDivision { dividend, divisor, width, signed });
            }
        }
        self.map(a.ty.clone(), Pure::Integer(Integer { op, width, promises }), &[&a, &b])
    }

    pub(super) fn float(&self, op: FloatOp, format: Format, math: FastMath) -> Pure {
        Pure::Float(Float { op, format, math, denormals: self.body.denormals })
    }

    fn float_instruction(&mut self, opcode: &str, mut math: FastMath) -> Parsed<Operand> {
        let op = opcode.parse().or_else(|_| unsupported(opcode))?;
        if op == FloatOp::FNeg {
            let a = self.typed_operand()?;
            return self.map(a.ty.clone(), self.float(op, a.float_format(opcode)?, math), &[&a]);
        }
        let [a, b] = self.operand_pair()?;
        math.approximate |= self.attachments()?.approximate;
        self.map(a.ty.clone(), self.float(op, a.float_format(opcode)?, math), &[&a, &b])
    }

    /// The value of a `select` or `phi` that has fast-math flags.
    pub(super) fn under_flags(&mut self, value: Operand, math: FastMath) -> Parsed<Operand> {
        match value.ty.element() {
            Some(Scalar::Float(format))
                if math.no_nans || math.no_infinities || math.no_signed_zeros =>
            {
                self.map(value.ty.clone(), self.float(FloatOp::Identity, format, math), &[&value])
            }
            _ => Ok(value),
        }
    }

    fn compare(&mut self, opcode: &str, predicate: &str, flags: Flags) -> Parsed<Operand> {
        let [a, b] = self.operand_pair()?;
        let unknown = || unsupported(format!("predicate {opcode} {predicate}"));
        let function = if opcode == "fcmp" {
            let Some(number) = FLOAT_PREDICATES.iter().position(|it| *it == predicate) else {
                return unknown();
            };
            self.float(FloatOp::Compare(number as u8), a.float_format(opcode)?, flags.math)
        } else {
            let width = match a.ty.element() {
                Some(Scalar::Pointer(space)) => space.width(),
                _ => a.int_width(opcode)?,
            };
            let Ok(predicate) = predicate.parse() else { return unknown() };
            Pure::Compare(Comparison { predicate, width, same_sign: flags.promises.particular })
        };
        self.map(a.ty.with_element(Scalar::BOOL), function, &[&a, &b])
    }

    fn cast(&mut self, opcode: &str, flags: Flags) -> Parsed<Operand> {
        let value = self.typed_operand()?;
        self.cursor.expect_word("to")?;
        let ty = self.ty()?;
        let function = match (value.ty.element(), ty.element()) {
            _ if opcode == "bitcast" => return self.reinterpret(&value, ty),
            (Some(from), Some(to)) if ty == value.ty.with_element(to) => {
                self.conversion(opcode, from, to, flags)
            }
            _ => None,
        };
        match function {
            Some(function) => self.map(ty, function, &[&value]),
            None => invalid(format!("`{opcode}` cannot turn {} into {ty}", value.ty)),
        }
    }

    fn conversion(&self, opcode: &str, from: Scalar, to: Scalar, flags: Flags) -> Option<Pure> {
        use Scalar::{Float, Int, Pointer};
        let Flags { promises, math } = flags;
        let signed = matches!(opcode, "sext" | "fptosi" | "sitofp");
        let resize = Pure::Resize(Resize { from: from.width(), to: to.width(), signed, promises });
        let (narrows, widens) = (to.width() < from.width(), to.width() > from.width());
        Some(match (opcode, from, to) {
            ("trunc", Int(_), Int(_)) if narrows => resize,
            ("zext" | "sext", Int(_), Int(_)) if widens => resize,
            ("ptrtoint" | "ptrtoaddr", Pointer(_), Int(_)) | ("inttoptr", Int(_), Pointer(_)) => {
                resize
            }
            ("fptrunc", Float(from), Float(to)) if narrows => {
                self.float(FloatOp::Convert(to), from, math)
            }
            ("fpext", Float(from), Float(to)) if widens => {
                self.float(FloatOp::Convert(to), from, math)
            }
            ("fptoui" | "fptosi", Float(from), Int(width)) => {
                self.float(FloatOp::ToInt { width, signed, saturate: false }, from, math)
            }
            ("uitofp" | "sitofp", Int(width), Float(to)) => {
                let non_negative = promises.particular;
                self.float(FloatOp::FromInt { width, signed, non_negative }, to, math)
            }
            ("addrspacecast", Pointer(from), Pointer(to)) if from != to => {
                Pure::CastSpace { from, to }
            }
            _ => return None,
        })
    }

    /// Applies an operation without flags to integers of the first operand's type.
    pub(super) fn integer_op(&mut self, op: IntOp, operands: &[&Operand]) -> Parsed<Operand> {
        let (ty, width) = (operands[0].ty.clone(), operands[0].int_width(self.body.operation)?);
        self.map(ty, Pure::Integer(Integer::new(op, width)), operands)
    }

    /// Zero-extends or truncates the bits of a scalar or vector to make a `ty`.
    pub(super) fn resize(&mut self, value: &Operand, ty: Type) -> Parsed<Operand> {
        let width = |ty: &Type| ty.element().map_or(Width::MAX, Scalar::width);
        let resize = Resize {
            from: width(&value.ty),
            to: width(&ty),
            signed: false,
            promises: Promises::default(),
        };
        self.map(ty, Pure::Resize(resize), &[value])
    }
}
