//! Reads line tables, to speak of the source.

use std::fmt;

use super::{Module, unescape};

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file, as the compiler named it.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Module {
    /// What the source calls a function, if the module has line tables.
    pub fn source_name(&self, symbol: &str) -> Option<String> {
        let header = self.source(&self.definition_of(symbol)?.header);
        string_after(self.node_after(header, "!dbg !")?, "(name: \"")
    }

    pub(crate) fn source_position(&self, instruction: &str) -> Option<SourcePosition> {
        let location = self.node_after(instruction, "!dbg !")?;
        let file = self.node_after(self.node_after(location, "scope: !")?, "file: !")?;
        Some(SourcePosition {
            file: string_after(file, "filename: \"")?,
            line: digits_after(location, "line: ")?.parse().ok().filter(|&line| line > 0)?,
        })
    }

    pub(crate) fn node_after(&self, text: &str, prefix: &str) -> Option<&str> {
        self.metadata(digits_after(text, prefix)?)
    }
}

fn digits_after<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    text.split_once(prefix)?.1.split(|it: char| !it.is_ascii_digit()).next()
}

fn string_after(text: &str, prefix: &str) -> Option<String> {
    let escaped = text.split_once(prefix)?.1.split_once('"')?.0;
    Some(String::from_utf8_lossy(&unescape(escaped)).into_owned())
}
