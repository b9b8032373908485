//! One instruction, as text. Only the few forms that an edit rewrites are understood, so the IR of
//! a newer release can be reduced too.

use std::ops::Range;

use regex::regex;
use wavesmith_ir_text::{Cursor, Token, splice};

/// Names an instruction through any number of edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub usize);

/// One instruction of a function.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// Its identity within that function.
    pub id: Id,
    /// The name of its result, with the `%`.
    pub result: Option<String>,
    /// What follows the `=`.
    pub text: String,
}

/// A mention of a value or a block.
pub struct Use<'a> {
    /// The type that the text gives it. That of a block is `label`, except in a phi.
    pub ty: &'a str,
    /// Its name, with the `%`.
    pub name: &'a str,
    /// Where the name is in the text.
    pub span: Range<usize>,
}

impl Instruction {
    /// Reads one statement of a function's body.
    pub fn parse(id: Id, statement: &str) -> Self {
        let (result, text) = match statement.split_once(" = ") {
            Some((name, text)) if name.starts_with('%') => (Some(name.into()), text),
            _ => (None, statement),
        };
        Self { id, result, text: text.into() }
    }

    /// Its opcode, which is `call` for a tail call too.
    pub fn opcode(&self) -> &str {
        self.text.split_whitespace().find(|it| !it.ends_with("tail")).unwrap_or_default()
    }

    /// The values and blocks that it mentions.
    pub fn uses(&self) -> Vec<Use<'_>> {
        uses(&self.text)
    }

    /// The blocks that it branches to, once for each edge.
    pub fn successors(&self) -> impl Iterator<Item = &str> {
        self.uses().into_iter().filter(|it| it.ty == "label").map(|it| it.name)
    }

    /// Whether it must stay even if its result is unused.
    pub fn has_effect(&self) -> bool {
        let is_shared = ["atomic", "volatile", "cmpxchg"].iter().any(|it| self.text.contains(it));
        let is_opaque = self.opcode() == "call" && !self.text.contains("@llvm.");
        self.result.is_none() || is_shared || is_opaque
    }

    /// Puts `to` wherever it mentions `from`.
    pub fn rename(&mut self, from: &str, to: &str) {
        if self.text.contains(from) {
            let spans = self.uses().into_iter().filter(|it| it.name == from);
            self.text = splice(&self.text, spans.map(|it| (it.span, to)));
        }
    }

    /// Its text without flags, attributes and metadata.
    pub fn stripped(&self) -> String {
        let optional = regex!(
            r" (nuw|nsw|nusw|nneg|exact|disjoint|samesign|inbounds|noundef|nonnull|fast|nnan|ninf|nsz|arcp|contract|afn|reassoc|#\d+)\b|, ![\w.]+ !\d+"
        );
        optional.replace_all(&self.text, "").into()
    }

    /// For a phi, the text before its list, and each value with the block that it comes from.
    pub fn incoming(&self) -> Option<(&str, Vec<(&str, &str)>)> {
        let mut cursor = Cursor::new(&self.text);
        cursor.eat_word("phi").then_some(())?;
        while !cursor.peek().starts_type() && cursor.take() != Token::End {}
        cursor.skip_type();
        let (start, mut pairs) = (self.text.strip_suffix(cursor.rest())?, Vec::new());
        while cursor.at(b'[') {
            let (value, block) = cursor.skip_tree().strip_prefix('[')?.rsplit_once(',')?;
            pairs.push((value.trim(), block.trim_matches([' ', ']'])));
            cursor.eat(b',');
        }
        Some((start, pairs))
    }

    /// For a store through a named pointer, its type, its value and that pointer.
    pub fn stored(&self) -> Option<(&str, &str, &str)> {
        let mut cursor = Cursor::new(&self.text);
        cursor.eat_word("store").then_some(())?;
        let (ty, rest) = (cursor.skip_type(), cursor.rest());
        while !cursor.at(b',') && cursor.peek() != Token::End {
            cursor.skip_tree();
        }
        Some((ty, rest.strip_suffix(cursor.rest())?, self.uses().pop()?.name))
    }
}

/// The local names in an instruction or a function's header. Each has the last type before it, which
/// is right for every form of operand list.
pub fn uses(text: &str) -> Vec<Use<'_>> {
    let (mut cursor, mut ty, mut uses) = (Cursor::new(text), "", Vec::new());
    loop {
        let start = text.len() - cursor.rest().len();
        match (cursor.peek(), cursor.peek_second()) {
            (Token::End, _) => return uses,
            (Token::Local(_), Token::Local(_)) | (Token::Word("label"), _) => {
                ty = cursor.skip_tree();
            }
            (Token::Local(_), _) => {
                let name = cursor.skip_tree();
                uses.push(Use { ty, name, span: start..start + name.len() });
            }
            (Token::Punctuation(b'<' | b'['), _) if is_sequence_type(cursor) => {
                ty = cursor.skip_type();
            }
            (Token::Punctuation(b'['), _) => _ = cursor.take(),
            (Token::Punctuation(b'<'), _) => _ = cursor.skip_tree(),
            (token, _) if token.starts_type() => ty = cursor.skip_type(),
            // An attribute or a constant expression may hold types of its own.
            (Token::Word(_), Token::Punctuation(b'(')) => {
                cursor.take();
                cursor.skip_tree();
            }
            _ => _ = cursor.take(),
        }
    }
}

/// Whether a vector or array type is next, and not a constant or the entry of a phi.
fn is_sequence_type(mut cursor: Cursor) -> bool {
    cursor.take();
    cursor.peek_second() == Token::Word("x")
}
