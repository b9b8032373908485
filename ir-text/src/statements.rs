//! Cuts text into statements. A statement is a line without its comment, and goes on over further
//! lines only inside round or square brackets, as a `switch` does.

use std::ops::Range;

/// Text that is not an LLVM module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub reason: &'static str,
}

/// Where a statement is in the module's text.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Its first line, counted from 1.
    pub line: usize,
    pub(crate) span: Range<usize>,
}

pub(crate) fn split(text: &str) -> Result<Vec<Statement>, ParseError> {
    let mut statements = Vec::new();
    let mut open: Option<Statement> = None;
    let mut depth = 0;
    let mut line_start = 0;
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        let Some(code) = without_comment(content, &mut depth) else {
            return Err(ParseError {
                line,
                reason: "a string or comment is not closed on its line",
            });
        };
        let span = code.len() - code.trim_ascii_start().len()..code.trim_ascii_end().len();
        if !span.is_empty() {
            let first = Statement { line, span: line_start + span.start..0 };
            open.get_or_insert(first).span.end = line_start + span.end;
        }
        if depth == 0 {
            statements.extend(open.take());
        }
        line_start += content.len();
    }
    match open {
        Some(Statement { line, .. }) => Err(ParseError { line, reason: "a bracket is not closed" }),
        None => Ok(statements),
    }
}

/// Counts the brackets of `line` into `depth`. Gives `None` if the line ends inside a string or a
/// `/* */` comment.
fn without_comment<'a>(line: &'a str, depth: &mut usize) -> Option<&'a str> {
    let mut bytes = line.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => _ = bytes.find(|&(_, byte)| byte == b'"')?,
            b'/' if line[at..].starts_with("/*") => _ = bytes.nth(line[at..].find("*/")?),
            b';' => return Some(&line[..at]),
            b'(' | b'[' => *depth += 1,
            b')' | b']' => *depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(line)
}
