//! Arithmetic, comparisons and casts. A constant expression is the same syntax with brackets.

use wavesmith_ir_text::Token;

use super::{Lowering, Operand};
use crate::arith::Approximation::{Exp, Exp10, Log, Log10};
use crate::arith::{
    Comparison, FastMath, Float, FloatOp, Format, IntFlags, IntOp, Integer, Pure, Resize, Space,
    Width,
};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::{Op, Slot};
use crate::types::{Scalar, Type};

/// In the order of LLVM's predicate numbers.
const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];

#[derive(Clone, Copy, Default)]
pub(super) struct Flags<'m> {
    pub int: IntFlags,
    pub math: FastMath,
    /// The last word that is not a flag. In a comparison, that is the predicate.
    pub predicate: &'m str,
}

impl<'m> Flags<'m> {
    pub fn add(&mut self, word: &'m str) {
        match word {
            "nsw" | "nusw" | "inbounds" => self.int.no_signed_wrap = true,
            "nuw" => self.int.no_unsigned_wrap = true,
            "exact" | "disjoint" | "nneg" | "samesign" => self.int.op_specific = true,
            "nnan" => self.math.no_nans = true,
            "ninf" => self.math.no_infinities = true,
            "nsz" => self.math.no_signed_zeros = true,
            "contract" => self.math.contract = true,
            "reassoc" => self.math.reassociate = true,
            "arcp" | "afn" => self.math.approximate = true,
            "fast" => "nnan ninf nsz contract reassoc afn".split(' ').for_each(|it| self.add(it)),
            _ => self.predicate = word,
        }
    }
}

/// A method that lowers the operands of an instruction, given its opcode and flags.
type Handler<'m> = fn(&mut Lowering<'m>, &str, Flags) -> Parsed<Operand>;

fn handler<'m>(opcode: &str) -> Option<Handler<'m>> {
    Some(match opcode {
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor"
        | "shl" | "lshr" | "ashr" => Lowering::integer_instruction,
        "fneg" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => Lowering::float_instruction,
        "icmp" | "fcmp" => Lowering::compare,
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
        | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => {
            Lowering::cast
        }
        "select" | "freeze" | "getelementptr" | "extractelement" | "insertelement"
        | "shufflevector" | "extractvalue" | "insertvalue" => Lowering::structural,
        _ => return None,
    })
}

pub(super) fn is_constant_expression(word: &str) -> bool {
    handler(word).is_some()
}

impl<'m> Lowering<'m> {
    /// Takes flags up to the first type. Ignoring an unknown one only makes more results defined.
    pub fn flags(&mut self) -> Flags<'m> {
        let mut flags = Flags::default();
        while let Token::Word(word) = self.cursor.peek()
            && !self.cursor.peek().starts_type()
        {
            self.cursor.take();
            flags.add(word);
            if word == "inrange" {
                self.cursor.parenthesised();
            }
        }
        flags
    }

    pub fn pure(&mut self, opcode: &str) -> Parsed<Operand> {
        let Some(lower) = handler(opcode) else {
            return unsupported(format!("instruction {opcode}"));
        };
        let flags = self.flags();
        if self.in_constant {
            self.cursor.expect(b'(')?;
        }
        let result = lower(self, opcode, flags)?;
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

    fn integer_instruction(&mut self, opcode: &str, flags: Flags) -> Parsed<Operand> {
        let [a, b] = self.operand_pair()?;
        let width = a.int_width(opcode)?;
        let op = opcode.parse().or_else(|_| unsupported(opcode))?;
        let signed = matches!(op, IntOp::SDiv | IntOp::SRem);
        if (signed || matches!(op, IntOp::UDiv | IntOp::URem)) && !self.in_constant {
            for (dividend, divisor) in a.leaves().zip(b.leaves()) {
                self.push(Op::CheckDivision { dividend, divisor, width, signed });
            }
        }
        self.map(a.ty.clone(), Pure::Integer(Integer { op, width, flags: flags.int }), &[&a, &b])
    }

    pub fn float(&self, op: FloatOp, format: Format, mut math: FastMath) -> Pure {
        // Before release 17 these were one scaled instruction, as they still are with `afn`.
        math.approximate |= matches!(op, FloatOp::Approximate(Exp | Exp10 | Log | Log10))
            && self.module.release.is_none_or(|it| it < 17);
        Pure::Float(Float { op, format, math, denormals: self.body.denormals })
    }

    fn float_instruction(&mut self, opcode: &str, flags: Flags) -> Parsed<Operand> {
        let mut math = flags.math;
        let op = opcode.parse().or_else(|_| unsupported(opcode))?;
        if op == FloatOp::FNeg {
            let a = self.typed_operand()?;
            return self.map(a.ty.clone(), self.float(op, a.float_format(opcode)?, math), &[&a]);
        }
        let [a, b] = self.operand_pair()?;
        self.attachments()?.relax(&mut math);
        self.map(a.ty.clone(), self.float(op, a.float_format(opcode)?, math), &[&a, &b])
    }

    /// The value of a `select` or `phi` that has fast-math flags.
    pub fn under_flags(&mut self, value: Operand, math: FastMath) -> Parsed<Operand> {
        let has_effect = math.no_nans || math.no_infinities || math.no_signed_zeros;
        let (Some(Scalar::Float(format)), true) = (value.ty.element(), has_effect) else {
            return Ok(value);
        };
        self.map(value.ty.clone(), self.float(FloatOp::Identity, format, math), &[&value])
    }

    fn compare(&mut self, opcode: &str, flags: Flags) -> Parsed<Operand> {
        let ([a, b], predicate) = (self.operand_pair()?, flags.predicate);
        let unknown = || unsupported(format!("predicate {opcode} {predicate}"));
        let function = if opcode == "fcmp" {
            let Some(number) = FLOAT_PREDICATES.iter().position(|it| *it == predicate) else {
                return unknown();
            };
            self.float(FloatOp::Compare(number as u8), a.float_format(opcode)?, flags.math)
        } else {
            let has_null = [&a, &b].iter().any(|it| self.known(it.slot) == Some(0));
            let width = match a.ty.element() {
                // An object may lie at address 0 there, if the compiler so chooses.
                Some(Scalar::Pointer(Space::Lds | Space::Private)) if has_null => {
                    return self.open(a.ty.with_element(Scalar::BOOL));
                }
                Some(Scalar::Pointer(space)) => space.width(),
                _ => a.int_width(opcode)?,
            };
            let Ok(predicate) = predicate.parse() else { return unknown() };
            Pure::Compare(Comparison { predicate, width, same_sign: flags.int.op_specific })
        };
        self.map(a.ty.with_element(Scalar::BOOL), function, &[&a, &b])
    }

    fn cast(&mut self, opcode: &str, flags: Flags) -> Parsed<Operand> {
        let value = self.typed_operand()?;
        self.cursor.expect_word("to")?;
        let ty = self.ty()?;
        self.convert(opcode, &value, ty, flags)
    }

    pub fn convert(
        &mut self,
        opcode: &str,
        value: &Operand,
        ty: Type,
        flags: Flags,
    ) -> Parsed<Operand> {
        let is_buffer = |ty: &Type| {
            ty.element() == Some(Scalar::RESOURCE) && opcode == "addrspacecast"
                || *ty == Type::FatPointer
        };
        if is_buffer(&value.ty) || is_buffer(&ty) {
            return match (&value.ty, &ty) {
                (Type::Scalar(Scalar::RESOURCE), Type::FatPointer) => {
                    self.gather(ty, [Slot::ZERO, value.slot])
                }
                _ => unsupported(format!("`{opcode}` of {} to {ty}", value.ty)),
            };
        }
        let function = match (value.ty.element(), ty.element()) {
            _ if opcode == "bitcast" => return self.reinterpret(value, ty),
            (Some(from), Some(to)) if ty == value.ty.with_element(to) => {
                self.conversion(opcode, from, to, flags)
            }
            _ => None,
        };
        match function {
            Some(function) => self.map(ty, function, &[value]),
            None => invalid(format!("`{opcode}` cannot turn {} into {ty}", value.ty)),
        }
    }

    fn conversion(&self, opcode: &str, from: Scalar, to: Scalar, flags: Flags) -> Option<Pure> {
        use Scalar::{Float, Int, Pointer};
        let Flags { int: flags, math, .. } = flags;
        let float = |op, format| self.float(op, format, math);
        let signed = matches!(opcode, "sext" | "fptosi" | "sitofp");
        let resize = Pure::Resize(Resize { from: from.width(), to: to.width(), signed, flags });
        let (narrows, widens) = (to.width() < from.width(), to.width() > from.width());
        Some(match (opcode, from, to) {
            ("trunc", Int(_), Int(_)) if narrows => resize,
            ("zext" | "sext", Int(_), Int(_)) if widens => resize,
            ("ptrtoint" | "ptrtoaddr", Pointer(_), Int(_)) => resize,
            ("inttoptr", Int(_), Pointer(_)) => resize,
            ("fptrunc", Float(from), Float(to)) if narrows => float(FloatOp::Convert(to), from),
            ("fpext", Float(from), Float(to)) if widens => float(FloatOp::Convert(to), from),
            ("fptoui" | "fptosi", Float(from), Int(width)) => {
                float(FloatOp::ToInt { width, signed, saturate: false }, from)
            }
            ("uitofp" | "sitofp", Int(width), Float(to)) => {
                float(FloatOp::FromInt { width, signed, non_negative: flags.op_specific }, to)
            }
            ("addrspacecast", Pointer(from), Pointer(to)) if from != to => {
                Pure::CastSpace { from, to }
            }
            _ => return None,
        })
    }

    /// Applies an operation without flags to integers of the first operand's type.
    pub fn integer_op(&mut self, op: IntOp, operands: &[&Operand]) -> Parsed<Operand> {
        let (ty, width) = (operands[0].ty.clone(), operands[0].int_width(self.body.operation)?);
        self.map(ty, Pure::integer(op, width), operands)
    }

    /// Zero-extends or truncates the bits of a scalar or vector to make a `ty`.
    pub fn resize(&mut self, value: &Operand, ty: Type) -> Parsed<Operand> {
        let [from, to] = [&value.ty, &ty].map(|it| it.element().map_or(Width::MAX, Scalar::width));
        let resize = Resize { from, to, signed: false, flags: IntFlags::default() };
        self.map(ty, Pure::Resize(resize), &[value])
    }
}
