//! The first line of a function. Types stay text here, so that any header can be read.

use wavesmith_ir_text::{Cursor, Entity, Token};

use super::{Attributes, Module};

/// A parameter or result.
#[derive(Clone, Debug)]
pub(crate) struct Typed<'m> {
    pub ty: &'m str,
    pub attributes: Attributes<'m>,
    pub name: Option<&'m str>,
}

impl<'m> Typed<'m> {
    /// Reads the result of a function or call, whose attributes come before its type.
    pub fn read_result(cursor: &mut Cursor<'m>) -> Self {
        let mut attributes = Attributes::read(cursor, Token::starts_type);
        let ty = match cursor.peek() {
            Token::Global(_) => attributes.pop().unwrap_or_default(),
            _ => cursor.skip_type(),
        };
        Self { ty, attributes, name: None }
    }

    fn read_parameter(cursor: &mut Cursor<'m>) -> Self {
        let ty = cursor.skip_type();
        let attributes = Attributes::read(cursor, |_| false);
        let name = if let Token::Local(name) = cursor.peek() { Some(name) } else { None };
        while !matches!(cursor.peek(), Token::Punctuation(b',') | Token::End) {
            cursor.skip_tree();
        }
        Self { ty, attributes, name }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Header<'m> {
    pub result: Typed<'m>,
    pub parameters: Vec<Typed<'m>>,
    pub attributes: Attributes<'m>,
}

impl<'m> Header<'m> {
    pub fn read(module: &'m Module, function: &Entity) -> Self {
        let mut cursor = Cursor::new(module.source(&function.header));
        cursor.take();
        // A declaration's debug attachment comes first.
        while matches!(cursor.peek(), Token::Metadata(_)) {
            cursor.take();
        }
        let result = Typed::read_result(&mut cursor);
        while !matches!(cursor.take(), Token::Global(_) | Token::End) {}
        let mut list = Cursor::new(cursor.parenthesised().unwrap_or_default());
        let mut parameters = Vec::new();
        while list.peek() != Token::End {
            parameters.push(Typed::read_parameter(&mut list));
            list.eat(b',');
        }
        Self { result, parameters, attributes: Attributes::read_with_groups(&mut cursor, module) }
    }
}
