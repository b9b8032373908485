//! Reads and rewrites the header of a function.

use std::ops::Range;

use wavesmith_ir_text::{Cursor, Token};

/// Where the text between the parentheses of the parameters is.
fn list(header: &str) -> Range<usize> {
    let mut cursor = Cursor::new(header);
    while !matches!(cursor.take(), Token::Global(_) | Token::End) {}
    let start = header.len() - cursor.rest().len();
    cursor.parenthesised().map_or(start..start, |it| start + 1..start + 1 + it.len())
}

/// Each parameter, with its type, its attributes and any name.
pub(crate) fn parameters(header: &str) -> Vec<String> {
    Cursor::new(&header[list(header)]).items().map(String::from).collect()
}

pub(crate) fn set_parameters(header: &mut String, parameters: &[String]) {
    header.replace_range(list(header), &parameters.join(", "));
}

/// The type of a parameter, its attributes, and its name.
pub(crate) fn parts(parameter: &str) -> (&str, &str, &str) {
    let mut cursor = Cursor::new(parameter);
    let (ty, rest) = (cursor.skip_type(), cursor.rest());
    let (attributes, name) = rest.split_at(rest.rfind('%').unwrap_or(rest.len()));
    (ty, attributes, name)
}

pub(crate) fn return_type(header: &str) -> &str {
    let mut cursor = Cursor::new(header);
    while !cursor.peek().starts_type() && cursor.peek() != Token::End {
        cursor.skip_tree();
    }
    cursor.skip_type()
}

/// What follows the parameters.
pub(crate) fn attributes(header: &str) -> &str {
    header.get(list(header).end + 1..).unwrap_or_default()
}

/// What its calling convention makes of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    Kernel,
    /// A shader, or a function that shaders call. It has no work-item id.
    Graphics,
    Plain,
}

pub(crate) fn convention(header: &str) -> Convention {
    let mut words = header.split(' ').take_while(|it| !it.starts_with('@'));
    match words.find(|it| it.starts_with("amdgpu_") || *it == "spir_kernel") {
        Some("amdgpu_kernel" | "spir_kernel") => Convention::Kernel,
        Some(_) => Convention::Graphics,
        None => Convention::Plain,
    }
}
