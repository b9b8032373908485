//! The one reader of textual LLVM IR. It knows the layout of a module, but no instruction or type,
//! so it also reads the output of releases that are newer than wavesmith.
//!
//! [`ModuleText`] finds the top-level entities and the references between them, which is enough to
//! compare kernels or to cut a module down. The interpreter reads further with a [`Cursor`].

mod lexer;
mod module;
mod statements;

use std::ops::Range;

pub use lexer::{Cursor, Expected, Token, is_literal, unescape};
pub use module::{Entity, Kind, ModuleText};
pub use statements::{ParseError, Statement};

/// Replaces spans of `text`. They must be in ascending order and must not overlap.
pub fn splice(text: &str, edits: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        result.extend([&text[copied..span.start], replacement.as_ref()]);
        copied = span.end;
    }
    result + &text[copied..]
}

/// The span, keyword and value of each `target triple` and `target datalayout`. It looks only at
/// tokens, because hand-written IR may not be laid out as [`ModuleText::parse`] requires.
pub fn target_directives(text: &str) -> impl Iterator<Item = (Range<usize>, &str, &str)> {
    let mut cursor = Cursor::new(text);
    std::iter::from_fn(move || {
        loop {
            let (first, token) = cursor.take_with_span()?;
            if token == Token::Word("target")
                && let Token::Word(key @ ("triple" | "datalayout")) = cursor.take()
                && cursor.eat(b'=')
                && let (last, Token::Quoted(value)) = cursor.take_with_span()?
            {
                return Some((first.start..last.end, key, value));
            }
        }
    })
}

/// The target triple that `text` states.
pub fn target_triple(text: &str) -> Option<&str> {
    target_directives(text).find_map(|(_, key, value)| (key == "triple").then_some(value))
}
