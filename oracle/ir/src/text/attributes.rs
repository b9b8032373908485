//! Attribute lists. They are kept as names and text, so an unknown attribute is never an error.

use wavesmith_ir_text::{Cursor, Kind, Token};

use super::Module;

/// The attributes of a function, call, parameter or result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes<'m>(Vec<(&'m str, &'m str)>);

/// What attributes allow a function to do to memory of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects {
    /// Whether it may read.
    pub may_read: bool,
    /// Whether it may write.
    pub may_write: bool,
    /// Whether it reaches memory only through its pointer arguments, if at all.
    pub arguments_only: bool,
}

impl<'m> Attributes<'m> {
    /// Reads attributes up to a token that cannot be one, or for which `stop` holds.
    pub(crate) fn read(cursor: &mut Cursor<'m>, stop: impl Fn(Token<'m>) -> bool) -> Self {
        let mut list = Vec::new();
        while let Token::Word(name) | Token::Quoted(name) = cursor.peek()
            && !stop(cursor.peek())
        {
            cursor.take();
            let value = match cursor.parenthesised() {
                Some(enclosed) => enclosed,
                None if cursor.eat(b'=') || name == "align" => cursor.skip_tree().trim_matches('"'),
                None => "",
            };
            list.push((name, value));
        }
        Self(list)
    }

    /// Reads the attributes that follow a parameter list, with those of the groups that they name.
    pub(crate) fn read_with_groups(cursor: &mut Cursor<'m>, module: &'m Module) -> Self {
        let mut all = Self::read(cursor, |_| false);
        while let Token::Group(name) = cursor.peek() {
            cursor.take();
            let mut group =
                Cursor::new(module.value(Kind::AttributeGroup, name).unwrap_or_default());
            group.eat(b'{');
            all.0.extend(Self::read(&mut group, |_| false).0);
            all.0.extend(Self::read(cursor, |_| false).0);
        }
        all
    }

    /// Removes the last name, which turned out to be an unknown type.
    pub(crate) fn pop(&mut self) -> Option<&'m str> {
        self.0.pop().map(|(name, _)| name)
    }

    /// Their names, in the order of the text.
    pub fn names(&self) -> impl Iterator<Item = &'m str> {
        self.0.iter().map(|&(name, _)| name)
    }

    /// The text of those for whose name `is_wanted` holds, each after a space.
    pub fn spelled(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let spell = |&(name, value): &(&str, &str)| match (name.contains(['-', '.']), value) {
            (true, "") => format!(r#" "{name}""#),
            (true, _) => format!(r#" "{name}"="{value}""#),
            (false, "") => format!(" {name}"),
            _ if name == "align" => format!(" align {value}"),
            _ => format!(" {name}({value})"),
        };
        self.0.iter().filter(|(name, _)| is_wanted(name)).map(spell).collect()
    }

    /// Whether `name`, without quotes, is among them.
    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// What follows `name`, without its quotes or brackets.
    pub fn value(&self, name: &str) -> Option<&'m str> {
        self.0.iter().find(|(it, _)| *it == name).map(|&(_, value)| value)
    }

    /// The effects on memory, whether spelled `memory(...)` or as before LLVM 16.
    pub fn memory(&self) -> MemoryEffects {
        let Some(entries) = self.value("memory") else {
            let none = self.has("readnone");
            return MemoryEffects {
                may_read: !none && !self.has("writeonly"),
                may_write: !none && !self.has("readonly"),
                arguments_only: none || self.has("argmemonly"),
            };
        };
        let mut effects = MemoryEffects { may_read: false, may_write: false, arguments_only: true };
        for entry in entries.split(',') {
            let (location, access) = entry.split_once(':').unwrap_or(("", entry));
            effects.may_read |= access.contains("read");
            effects.may_write |= access.contains("write");
            effects.arguments_only &= location.trim() == "argmem" || access.trim() == "none";
        }
        effects
    }
}
