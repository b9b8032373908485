//! Operands: names, literals, aggregates and constant expressions.

use wavesmith_ir_text::{Token, is_literal, unescape};

use super::{Lowering, Operand, arithmetic, literal};
use crate::arith::{Value, Width};
use crate::error::{Parsed, invalid, unsupported};
use crate::types::{Member, Type};

/// Whether `token` starts an operand, and so is not an attribute of it.
pub(super) fn starts_operand(token: Token) -> bool {
    let Token::Word(word) = token else { return false };
    matches!(word, "undef" | "poison" | "zeroinitializer" | "splat" | "c")
        || is_literal(word)
        || arithmetic::is_constant_expression(word)
}

impl Lowering<'_> {
    pub fn typed_operand(&mut self) -> Parsed<Operand> {
        let ty = self.ty()?;
        self.operand(ty)
    }

    pub fn next_operand(&mut self) -> Parsed<Operand> {
        self.cursor.expect(b',')?;
        self.typed_operand()
    }

    pub fn operand(&mut self, ty: Type) -> Parsed<Operand> {
        if let Token::Local(name) = self.cursor.peek() {
            self.cursor.take();
            if self.in_constant {
                return invalid("a constant uses a local value");
            }
            return self.local(name, ty).inspect(|it| self.note_input(it, Some(name)));
        }
        let constant = self.as_constant(|this| this.constant(&ty))?;
        constant.require(&ty)?;
        self.note_input(&constant, None);
        Ok(constant)
    }

    pub fn as_constant(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<Operand>,
    ) -> Parsed<Operand> {
        let outer = std::mem::replace(&mut self.in_constant, true);
        let constant = self.nested(parse);
        self.in_constant = outer;
        constant
    }

    fn constant(&mut self, ty: &Type) -> Parsed<Operand> {
        if self.at_aggregate() {
            let result = self.fresh(ty.clone())?;
            self.elements(ty, |this, member| {
                let element = this.operand(member.ty)?;
                let slot = result.slot.plus(member.first_leaf as usize);
                this.copy(&Operand { slot, ty: element.ty.clone() }, element.leaves());
                Ok(())
            })?;
            return Ok(result);
        }
        match (self.cursor.take(), ty) {
            (Token::Global(name), _) => self.global(name),
            (Token::Word("zeroinitializer"), _) | (Token::Word("null"), Type::FatPointer) => {
                self.filled(ty, |_, _| Value::exact(0))
            }
            (Token::Word("undef"), _) => self.filled(ty, |_, width| Value::undef(width)),
            (Token::Word("poison"), _) => self.filled(ty, |_, width| Value::poison(width)),
            (Token::Word("c"), _) => {
                let bytes = self.string(ty)?;
                self.filled(ty, |leaf, _| Value::exact(bytes[leaf].into()))
            }
            (Token::Word("splat"), &Type::Vector(_, scalar)) => {
                self.cursor.expect(b'(')?;
                let element = self.typed_operand()?;
                element.require(&Type::Scalar(scalar))?;
                self.cursor.expect(b')')?;
                self.gather(ty.clone(), std::iter::repeat(element.slot))
            }
            (Token::Word(word), _) if arithmetic::is_constant_expression(word) => self.pure(word),
            (Token::Word(word), &Type::Scalar(scalar)) => {
                let Some(bits) = literal::bits(word, scalar, &mut self.cursor) else {
                    return unsupported(format!("spelling of a constant {ty}"));
                };
                Ok(Operand { ty: ty.clone(), slot: self.literal(Value::exact(bits)) })
            }
            _ => unsupported("syntax (expected a value)"),
        }
    }

    /// A constant whose leaves are made from their positions and widths.
    fn filled(&mut self, ty: &Type, value: impl Fn(usize, Width) -> Value) -> Parsed<Operand> {
        let result = self.fresh(ty.clone())?;
        for (leaf, field) in ty.fields().into_iter().enumerate() {
            self.kernel.program.constants[result.slot.index() + leaf] =
                Some(value(leaf, field.width));
        }
        Ok(result)
    }

    /// The bytes of the string after `c`.
    pub fn string(&mut self, ty: &Type) -> Parsed<Vec<u8>> {
        let Token::Quoted(text) = self.cursor.take() else {
            return unsupported("syntax (expected a string)");
        };
        let bytes = unescape(text);
        if *ty != Type::array(bytes.len() as u64, Type::int(8))? {
            return invalid(format!("a string of {} bytes is no {ty}", bytes.len()));
        }
        Ok(bytes)
    }

    pub fn at_aggregate(&self) -> bool {
        matches!(self.cursor.peek(), Token::Punctuation(b'<' | b'[' | b'{'))
    }

    /// Walks a bracketed constant. `element` parses each member's value, after its type.
    pub fn elements(
        &mut self,
        ty: &Type,
        mut element: impl FnMut(&mut Self, Member) -> Parsed<()>,
    ) -> Parsed<()> {
        let packed = self.cursor.at(b'<') && ty.element().is_none() && self.cursor.eat(b'<');
        let close = match self.cursor.take() {
            Token::Punctuation(b'[') => b']',
            Token::Punctuation(b'{') => b'}',
            _ => b'>',
        };
        let mismatch = || invalid(format!("the elements of a constant do not make a {ty}"));
        let mut count = 0;
        self.list(close, |this| {
            let written = this.ty()?;
            let Some(member) = ty.member(count).filter(|it| it.ty == written) else {
                return mismatch();
            };
            count += 1;
            element(this, member)
        })?;
        if ty.member(count).is_some() {
            return mismatch();
        }
        if packed { Ok(self.cursor.expect(b'>')?) } else { Ok(()) }
    }
}
