//! Inline assembly that does nothing, as tests use it to define, keep or hide a value.

use wavesmith_ir_text::{Token, unescape};

use super::{Lowering, Operand};
use crate::error::{Parsed, unsupported};
use crate::program::Op;
use crate::text::Attributes;
use crate::types::Type;

/// Whether a line has no instruction but a `nop`.
fn does_nothing(line: &str) -> bool {
    let code =
        [";", "//"].iter().fold(line, |code, comment| code.split(comment).next().unwrap_or(code));
    let first = code.split_whitespace().next();
    first.is_none_or(|it| it.starts_with('#') || matches!(it, "s_nop" | "v_nop" | "v_nop_e64"))
}

impl<'m> Lowering<'m> {
    /// An output is the input that is tied to it. Without one it is whatever its register held.
    pub fn inline_assembly(&mut self, ty: &'m str) -> Parsed<Option<Operand>> {
        Attributes::read(&mut self.cursor, |token| matches!(token, Token::Quoted(_)));
        let (Token::Quoted(code), _, Token::Quoted(constraints)) =
            (self.cursor.take(), self.cursor.take(), self.cursor.take())
        else {
            return unsupported("inline assembly");
        };
        if !String::from_utf8_lossy(&unescape(code)).lines().all(does_nothing) {
            return unsupported("inline assembly");
        }
        let (ty, arguments) = (self.type_of(ty)?, self.arguments(true)?);
        self.call_attributes();
        // An output to memory takes an argument, as an input does, and is no part of the result.
        let is_result = |constraint: &str| constraint.starts_with('=') && !constraint.contains('*');
        let constraints = constraints.split(',').filter(|it| !it.starts_with('~'));
        let (outputs, inputs): (Vec<_>, Vec<_>) =
            constraints.enumerate().partition(|it| is_result(it.1));
        let mut leaves = Vec::new();
        for (index, (number, _)) in (0..).zip(&outputs) {
            let member = ty.member(index).filter(|_| outputs.len() > 1);
            let output = member.map_or_else(|| ty.clone(), |it| it.ty);
            let tied = inputs.iter().zip(&arguments).find(|((_, constraint), input)| {
                constraint.parse() == Ok(*number) && input.ty == output
            });
            leaves.extend(match tied {
                Some((_, input)) => input.leaves(),
                None => {
                    self.push(Op::UnsetRegister);
                    self.open(output)?.leaves()
                }
            });
        }
        if ty == Type::Void { Ok(None) } else { self.gather(ty, leaves).map(Some) }
    }
}
