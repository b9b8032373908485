//! Tokens, read on demand. They borrow the text, so nothing is allocated.

use std::ops::Range;

/// The next token was not the one that the grammar requires.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct Expected(String);

/// A token, without its sigil and quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A keyword or a number.
    Word(&'a str),
    /// `%name`.
    Local(&'a str),
    /// `@name`.
    Global(&'a str),
    /// `!name`. The name is empty before a node or a string.
    Metadata(&'a str),
    /// `#0`.
    Group(&'a str),
    /// A string, with its escapes.
    Quoted(&'a str),
    /// Any other character.
    Punctuation(u8),
    /// The end of the text.
    End,
}

impl Token<'_> {
    /// Whether a type can start with it.
    pub fn starts_type(self) -> bool {
        match self {
            Self::Word(
                "void" | "ptr" | "half" | "bfloat" | "float" | "double" | "fp128" | "metadata"
                | "token" | "target",
            )
            | Self::Local(_)
            | Self::Punctuation(b'<' | b'[' | b'{') => true,
            Self::Word(word) => {
                word.strip_prefix(['i', 'b']).is_some_and(|it| it.parse::<u32>().is_ok())
            }
            _ => false,
        }
    }
}

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

/// A position in IR text, with one token of look-ahead.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    token: Token<'a>,
    token_start: usize,
    token_end: usize,
    previous_end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor at the first token of `text`.
    pub fn new(text: &'a str) -> Self {
        let mut cursor =
            Self { text, token: Token::End, token_start: 0, token_end: 0, previous_end: 0 };
        cursor.take();
        cursor
    }

    /// The next token.
    pub fn peek(&self) -> Token<'a> {
        self.token
    }

    /// The token after the next.
    pub fn peek_second(mut self) -> Token<'a> {
        self.take();
        self.token
    }

    /// Takes the next token.
    pub fn take(&mut self) -> Token<'a> {
        self.previous_end = self.token_end;
        self.skip_blanks();
        self.token_start = self.token_end;
        let next = self.scan();
        std::mem::replace(&mut self.token, next)
    }

    /// Takes the next token, if there is one, and also says where it is in the text.
    pub(crate) fn take_with_span(&mut self) -> Option<(Range<usize>, Token<'a>)> {
        (self.token != Token::End).then(|| (self.token_start..self.token_end, self.take()))
    }

    /// The text from the next token on.
    pub fn rest(&self) -> &'a str {
        &self.text[self.token_start..]
    }

    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.token_end).copied()
    }

    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let start = self.token_end;
        let rest = &self.text.as_bytes()[start..];
        self.token_end += rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len());
        &self.text[start..self.token_end]
    }

    fn skip_blanks(&mut self) {
        loop {
            self.run(|byte| byte.is_ascii_whitespace());
            let rest = &self.text[self.token_end..];
            let close = match rest.as_bytes() {
                [b';', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return,
            };
            self.token_end += rest.find(close).map_or(rest.len(), |at| at + close.len());
        }
    }

    fn scan_word(&mut self) -> &'a str {
        self.run(|byte| IN_WORD[usize::from(byte)])
    }

    fn scan_name(&mut self) -> &'a str {
        if self.byte() != Some(b'"') {
            return self.scan_word();
        }
        self.token_end += 1;
        let contents = self.run(|byte| byte != b'"');
        self.token_end = self.text.len().min(self.token_end + 1);
        contents
    }

    fn scan(&mut self) -> Token<'a> {
        match self.byte() {
            None => Token::End,
            Some(b'"') => Token::Quoted(self.scan_name()),
            Some(byte) if IN_WORD[usize::from(byte)] => Token::Word(self.scan_word()),
            Some(128..) => Token::Word(self.run(|byte| !byte.is_ascii())),
            Some(sigil) => {
                self.token_end += 1;
                match sigil {
                    b'%' => Token::Local(self.scan_name()),
                    b'@' => Token::Global(self.scan_name()),
                    b'!' => Token::Metadata(self.scan_word()),
                    b'#' => Token::Group(self.scan_word()),
                    _ => Token::Punctuation(sigil),
                }
            }
        }
    }

    /// Whether `punctuation` is next.
    pub fn at(&self, punctuation: u8) -> bool {
        self.token == Token::Punctuation(punctuation)
    }

    /// Takes `punctuation` if it is next.
    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        self.at(punctuation) && self.take() != Token::End
    }

    /// Takes `word` if it is next.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.token == Token::Word(word) && self.take() != Token::End
    }

    /// Takes a comma that another operand follows, and leaves one that starts the attachments.
    pub fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && !matches!(self.peek_second(), Token::Metadata(_)) && self.eat(b',')
    }

    /// Takes `punctuation`, which must be next.
    pub fn expect(&mut self, punctuation: u8) -> Result<(), Expected> {
        if self.eat(punctuation) { Ok(()) } else { expected(char::from(punctuation)) }
    }

    /// Takes `word`, which must be next.
    pub fn expect_word(&mut self, word: &str) -> Result<(), Expected> {
        if self.eat_word(word) { Ok(()) } else { expected(word) }
    }

    /// Takes a keyword.
    pub fn word(&mut self) -> Result<&'a str, Expected> {
        match self.take() {
            Token::Word(word) => Ok(word),
            _ => expected("a keyword"),
        }
    }

    /// Takes a number.
    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T, Expected> {
        self.word()?.parse().or_else(|_| expected("a number"))
    }

    /// Takes one token, or a bracket with all that it encloses, and gives the text.
    pub fn skip_tree(&mut self) -> &'a str {
        let start = self.token_start;
        let mut depth = 0usize;
        loop {
            match self.take() {
                Token::Punctuation(b'(' | b'[' | b'{' | b'<') => depth += 1,
                Token::Punctuation(b')' | b']' | b'}' | b'>') => depth = depth.saturating_sub(1),
                Token::End => depth = 0,
                _ => {}
            }
            if depth == 0 {
                return &self.text[start..self.previous_end];
            }
        }
    }

    /// Takes `(...)` if that is next, and gives what it encloses.
    pub fn parenthesised(&mut self) -> Option<&'a str> {
        self.at(b'(').then(|| self.skip_tree())?.strip_prefix('(')?.strip_suffix(')')
    }

    /// Takes the rest of a list, and gives the text between the commas that no bracket encloses.
    pub fn items(mut self) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || {
            let start = (self.peek() != Token::End).then_some(self.token_start)?;
            while !self.at(b',') && self.peek() != Token::End {
                self.skip_tree();
            }
            let item = &self.text[start..self.previous_end.max(start)];
            self.eat(b',');
            Some(item)
        })
    }

    /// Takes a type, known or not, and gives its text.
    pub fn skip_type(&mut self) -> &'a str {
        let start = self.token_start;
        if self.skip_tree() == "target" || self.eat_word("addrspace") {
            self.skip_tree();
        }
        &self.text[start..self.previous_end]
    }
}

#[cold]
fn expected<T>(what: impl std::fmt::Display) -> Result<T, Expected> {
    Err(Expected(what.to_string()))
}

/// The bytes that a string stands for.
pub fn unescape(quoted: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(quoted.len());
    let mut at = 0;
    while let Some(&byte) = quoted.as_bytes().get(at) {
        let hex = quoted.get(at + 1..at + 3).and_then(|it| u8::from_str_radix(it, 16).ok());
        let (byte, length) = match (byte, hex) {
            (b'\\', Some(escaped)) => (escaped, 3),
            (b'\\', None) => (byte, 2),
            _ => (byte, 1),
        };
        bytes.push(byte);
        at += length;
    }
    bytes
}

/// Whether `word` can start a scalar literal.
pub fn is_literal(word: &str) -> bool {
    matches!(word, "true" | "false" | "null")
        || word.starts_with(|it: char| it.is_ascii_digit() || it == '-' || it == '+')
        || word.starts_with("f0x")
}
