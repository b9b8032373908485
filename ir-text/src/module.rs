//! An index of a module's top-level entities. An entity is not tokenized until it is needed, so a
//! kernel costs nothing for the parts of its module that it does not use.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Cursor, ParseError, Statement, Token, statements, unescape};

/// What an [`Entity`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are those of LangRef")]
pub enum Kind {
    Function,
    Variable,
    Type,
    AttributeGroup,
    Metadata,
    Comdat,
    SourceFilename,
    /// The target, module-level assembly, a summary, or something from a newer LLVM.
    Other,
}

/// One definition or declaration at the top level of a module.
#[derive(Clone, Debug)]
pub struct Entity {
    /// What it defines.
    pub kind: Kind,
    /// Its name as the text spells it, without the sigil and quotes. It may be empty.
    pub name: Arc<str>,
    /// Its name in an object file.
    pub symbol: Arc<str>,
    /// The first statement of a function, or what follows the `=` of any other named entity.
    pub header: Statement,
    /// All of its text, up to and including the end of its last line.
    pub span: Range<usize>,
    /// Positions among the module's statements. Only a function's definition has them.
    body: Option<Range<usize>>,
    /// Each mention of an entity within `span`, with the position of that entity.
    references: OnceLock<Vec<(Range<usize>, usize)>>,
}

impl Entity {
    /// Whether it is the definition of a function.
    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }

    /// Whether it is an attribute group or a metadata node. LLVM numbers those afresh whenever it
    /// prints a module, and they mean nothing unless something refers to them.
    pub fn is_numbered(&self) -> bool {
        matches!(self.kind, Kind::AttributeGroup | Kind::Metadata) && is_number(&self.name)
    }
}

/// The text of a module, divided into its entities.
#[derive(Clone, Debug, Default)]
pub struct ModuleText {
    text: String,
    statements: Vec<Statement>,
    entities: Vec<Entity>,
    /// For each kind, the position of each name in `entities`.
    index: [FxHashMap<Arc<str>, usize>; Kind::Other as usize + 1],
}

impl ModuleText {
    /// Finds the entities of `text`, which must have one instruction to a line, as LLVM prints it.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let statements = statements::split(text)?;
        let mut module = Self { text: text.into(), statements, ..Self::default() };
        let mut position = 0;
        while let Some(&Statement { line, .. }) = module.statements.get(position) {
            position = module.add_entity(position).map_err(|reason| ParseError { line, reason })?;
        }
        Ok(module)
    }

    /// Adds the entity that starts at the statement `first`, and returns the position after it.
    fn add_entity(&mut self, first: usize) -> Result<usize, &'static str> {
        let mut header = self.statements[first].clone();
        let (start, mut body) = (header.span.start, None);
        let mut cursor = Cursor::new(self.source(&header));
        cursor.eat_word("attributes");
        let (kind, name) = match cursor.take() {
            Token::Word(keyword @ ("declare" | "define")) => {
                body = (keyword == "define").then(|| self.body_after(first)).transpose()?;
                (Kind::Function, function_name(cursor).ok_or("the function has no name")?)
            }
            Token::Global(name) => (Kind::Variable, name),
            Token::Local(name) => (Kind::Type, name),
            Token::Group(name) => (Kind::AttributeGroup, name),
            Token::Metadata(name) => (Kind::Metadata, name),
            Token::Word("target" | "module" | "uselistorder" | "uselistorder_bb") => {
                (Kind::Other, "")
            }
            _ if !cursor.rest().contains('=') => {
                return Err("this is not LLVM IR: expected a function, global, type or metadata");
            }
            Token::Word("source_filename") => (Kind::SourceFilename, ""),
            Token::Word(word) if word.starts_with('$') => (Kind::Comdat, ""),
            _ => (Kind::Other, ""),
        };
        if matches!(kind, Kind::Variable | Kind::Type | Kind::AttributeGroup | Kind::Metadata) {
            cursor.expect(b'=').map_err(|_| "expected `=` after the name")?;
            header.span.start = header.span.end - cursor.rest().len();
        }
        let name = Arc::<str>::from(name);
        let earlier = self.index[kind as usize].insert(name.clone(), self.entities.len());
        if kind == Kind::Function && earlier.is_some() {
            return Err("a function of this name already exists");
        }
        let last = body.as_ref().map_or(first, |it| it.end);
        let end = self.statements[last].span.end;
        let span = start..self.text[end..].find('\n').map_or(self.text.len(), |at| end + at + 1);
        let (symbol, references) = (symbol_of(&name), OnceLock::new());
        self.entities.push(Entity { kind, name, symbol, header, span, body, references });
        Ok(last + 1)
    }

    fn body_after(&self, header: usize) -> Result<Range<usize>, &'static str> {
        let source = |at: usize| self.statements.get(at).map_or("", |it| self.source(it));
        let start = match source(header + 1) {
            _ if source(header).ends_with('{') => header + 1,
            "{" => header + 2,
            _ => return Err("expected `{` at the end of the function's header"),
        };
        let mut body =
            (start..self.statements.len()).take_while(|&at| !source(at).starts_with("define "));
        Ok(start..body.find(|&at| source(at) == "}").ok_or("the function has no closing `}`")?)
    }

    /// The whole text, to which the spans refer.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text of a statement.
    pub fn source(&self, statement: &Statement) -> &str {
        &self.text[statement.span.clone()]
    }

    /// Every entity, in the order of the text.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The entity with this kind and name.
    pub fn find(&self, kind: Kind, name: &str) -> Option<&Entity> {
        self.index[kind as usize].get(name).map(|&at| &self.entities[at])
    }

    /// What follows the `=` of the entity with this kind and name.
    pub fn value(&self, kind: Kind, name: &str) -> Option<&str> {
        self.find(kind, name).map(|it| self.source(&it.header))
    }

    /// The statements between a function's braces.
    pub fn body(&self, function: &Entity) -> &[Statement] {
        &self.statements[function.body.clone().unwrap_or_default()]
    }

    /// Each mention of an entity in the text of `entity`, with its span there. Its own name counts.
    pub fn references<'a>(
        &'a self,
        entity: &'a Entity,
    ) -> impl Iterator<Item = (Range<usize>, &'a Entity)> {
        let position = |kind: Kind, name: &str| self.index[kind as usize].get(name).copied();
        let resolve = |token| match token {
            Token::Global(name) => {
                position(Kind::Function, name).or(position(Kind::Variable, name))
            }
            Token::Local(name) => position(Kind::Type, name),
            Token::Group(name) => position(Kind::AttributeGroup, name),
            Token::Metadata(name) if is_number(name) => position(Kind::Metadata, name),
            _ => None,
        };
        let references = entity.references.get_or_init(|| {
            let mut cursor = Cursor::new(&self.text[entity.span.clone()]);
            let tokens = std::iter::from_fn(|| cursor.take_with_span());
            tokens.filter_map(|(span, token)| Some((span, resolve(token)?))).collect()
        });
        references.iter().map(|(span, at)| (span.clone(), &self.entities[*at]))
    }

    /// `roots`, followed by all that they refer to, directly or not, in breadth-first order.
    pub fn reachable<'a>(&'a self, roots: impl Iterator<Item = &'a Entity>) -> Vec<&'a Entity> {
        let mut seen = FxHashSet::default();
        let mut reached = Vec::from_iter(roots.filter(|it| seen.insert(it.span.start)));
        let mut next = 0;
        while let Some(&entity) = reached.get(next) {
            let targets = self.references(entity).map(|(_, it)| it);
            reached.extend(targets.filter(|it| seen.insert(it.span.start)));
            next += 1;
        }
        reached
    }

    /// The entities that cannot be reached from those for which `is_root` holds.
    pub fn unreachable(&self, is_root: impl Fn(&Entity) -> bool) -> impl Iterator<Item = &Entity> {
        let reached = self.reachable(self.entities.iter().filter(|it| is_root(it)));
        let reached = FxHashSet::from_iter(reached.iter().map(|it| it.span.start));
        self.entities.iter().filter(move |it| !reached.contains(&it.span.start))
    }
}

fn is_number(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_digit())
}

fn function_name(mut header: Cursor<'_>) -> Option<&str> {
    loop {
        if let (_, Token::Global(name)) = header.take_with_span()? {
            return Some(name);
        }
    }
}

/// A name that starts with the byte 1 asks not to be mangled, and loses that byte.
fn symbol_of(name: &Arc<str>) -> Arc<str> {
    if !name.contains('\\') {
        return name.clone();
    }
    String::from_utf8_lossy(&unescape(name.strip_prefix(r"\01").unwrap_or(name))).into()
}
