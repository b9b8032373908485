//! The syntax of types.

use wavesmith_ir_text::{Kind, Token};

use super::{Lowering, MAX_LEAVES};
use crate::arith::{Space, Width};
use crate::error::{Parsed, invalid, unsupported};
use crate::types::{Scalar, Type};

pub(super) fn space_numbered(number: &str) -> Parsed<Space> {
    let space = number.trim().parse().ok().and_then(Space::from_repr);
    space.map_or_else(|| unsupported(format!("address space {number}")), Ok)
}

impl<'m> Lowering<'m> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let ty = match self.cursor.take() {
            Token::Word("void") => Type::Void,
            Token::Word("ptr") => self.pointer_type()?,
            Token::Word(word) => Type::Scalar(scalar_named(word)?),
            Token::Local(name) => self.named_type(name)?,
            Token::Punctuation(open) => self.nested(|this| this.composite(open, None))?,
            _ => return unsupported("syntax (expected a type)"),
        };
        if self.cursor.at(b'*') { unsupported("typed pointer") } else { Ok(ty) }
    }

    pub fn type_of(&mut self, text: &'m str) -> Parsed<Type> {
        self.within(text, Self::ty)
    }

    /// Takes `addrspace(N)`, if that is next.
    fn pointer_type(&mut self) -> Parsed<Type> {
        if !self.cursor.eat_word("addrspace") {
            return Ok(Type::pointer(Space::Flat));
        }
        match self.cursor.parenthesised().unwrap_or_default().trim() {
            "7" => Ok(Type::FatPointer),
            number => space_numbered(number).map(Type::pointer),
        }
    }

    fn named_type(&mut self, name: &'m str) -> Parsed<Type> {
        if let Some(ty) = self.named_types.get(name) {
            return Ok(ty.clone());
        }
        let Some(text) = self.module.value(Kind::Type, name) else {
            return invalid(format!("the type %{name} is not defined"));
        };
        let ty = self.within(text, |this| {
            this.cursor.expect_word("type")?;
            match this.cursor.take() {
                Token::Punctuation(open) => this.nested(|this| this.composite(open, Some(name))),
                _ => unsupported("opaque type"),
            }
        })?;
        self.named_types.insert(name, ty.clone());
        Ok(ty)
    }

    fn composite(&mut self, open: u8, name: Option<&str>) -> Parsed<Type> {
        if open == b'{' {
            return Type::structure(name, self.list(b'}', Self::ty)?, false);
        }
        if open == b'<' && self.cursor.eat(b'{') {
            let fields = self.list(b'}', Self::ty)?;
            self.cursor.expect(b'>')?;
            return Type::structure(name, fields, true);
        }
        let count: u64 = self.cursor.number()?;
        self.cursor.expect_word("x")?;
        let element = self.ty()?;
        self.cursor.expect(if open == b'[' { b']' } else { b'>' })?;
        match (open, element) {
            (b'[', element) => Type::array(count, element),
            _ if count > MAX_LEAVES => unsupported(format!("vector of over {MAX_LEAVES} elements")),
            (b'<', Type::Scalar(scalar)) if count > 0 => Ok(Type::Vector(count as u32, scalar)),
            (_, Type::FatPointer) => unsupported("vector of buffer fat pointers"),
            (_, element) => invalid(format!("there is no vector of {count} x {element}")),
        }
    }
}

/// A byte type is an integer, since those track undefined bits one by one too.
fn scalar_named(word: &str) -> Parsed<Scalar> {
    match (word.strip_prefix(['i', 'b']).map(str::parse), word.parse()) {
        (Some(Ok(bits)), _) if (1..=Width::MAX.0).contains(&bits) => Ok(Scalar::Int(Width(bits))),
        (_, Ok(format)) => Ok(Scalar::Float(format)),
        _ => unsupported(format!("type {word}")),
    }
}
