//! The first line of a function. Types stay text here, so that any header can be read.

use wavesmith_ir_text::{Cursor, Entity, Token};

use super::{Attributes, Module};

/// A parameter or result.
#[derive(Clone, Debug)]
pub struct Typed<'m> {
    /// Its type, as written.
    pub ty: &'m str,
    /// Its attributes. Those of a result begin with the function's linkage and calling convention.
    pub attributes: Attributes<'m>,
    /// Its name without `%` and quotes, if it has one.
    pub name: Option<&'m str>,
}

impl<'m> Typed<'m> {
    /// Reads the result of a function or call, whose attributes come before its type.
    pub(crate) fn read_result(cursor: &mut Cursor<'m>) -> Self {
        let mut attributes = Attributes::read(cursor, Token::starts_type);
        let ty = match cursor.peek() {
            Token::Global(_) => attributes.pop().unwrap_or_default(),
            _ => cursor.skip_type(),
        };
        Self { ty, attributes, name: None }
    }

    fn read_parameter(text: &'m str) -> Self {
        let cursor = &mut Cursor::new(text);
        let ty = cursor.skip_type();
        let attributes = Attributes::read(cursor, |_| false);
        let name = if let Token::Local(name) = cursor.peek() { Some(name) } else { None };
        Self { ty, attributes, name }
    }
}

/// The signature of a function.
#[derive(Clone, Debug)]
pub struct Header<'m> {
    /// Its result.
    pub result: Typed<'m>,
    /// Its parameters. The last has the type `...` if it takes any number.
    pub parameters: Vec<Typed<'m>>,
    /// Its function attributes, with those of its groups.
    pub attributes: Attributes<'m>,
    /// The text after the bracket that closes its parameters.
    pub tail: &'m str,
}

impl<'m> Header<'m> {
    /// Reads that of a `function` of `module`.
    pub fn read(module: &'m Module, function: &Entity) -> Self {
        let mut cursor = Cursor::new(module.source(&function.header));
        cursor.take();
        // A declaration's debug attachment comes first.
        while matches!(cursor.peek(), Token::Metadata(_)) {
            cursor.take();
        }
        let result = Typed::read_result(&mut cursor);
        while !matches!(cursor.take(), Token::Global(_) | Token::End) {}
        let list = Cursor::new(cursor.parenthesised().unwrap_or_default());
        let parameters = list.items().map(Typed::read_parameter).collect();
        let tail = cursor.rest();
        Self {
            result,
            parameters,
            attributes: Attributes::read_with_groups(&mut cursor, module),
            tail,
        }
    }
}
