//! An index of a module's top-level entities. Each is read further only when a kernel needs it, so
//! what one kernel does not use cannot cost it anything.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cursor, Function, Statement, Token, statements, unescape};
use crate::{Kernel, KernelError, ParseError};

/// What clang 15 to 17 assume when no module flag says otherwise.
const DEFAULT_CODE_OBJECT_VERSION: u32 = 400;

/// A function's `define` or `declare`.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    /// As the text spells it, with any escapes.
    pub name: Box<str>,
    /// What an object file calls it.
    pub symbol: Box<str>,
    pub header: Statement,
    is_kernel: bool,
    /// Positions in [`Module::statements`]. A declaration has none.
    body: Option<Range<usize>>,
}

impl Definition {
    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }
}

/// A line of a function's body that means something.
pub(crate) enum Item<'m> {
    Label(&'m str),
    /// The name of the result, and a cursor at the opcode.
    Instruction {
        result: Option<&'m str>,
        text: &'m str,
        cursor: Cursor<'m>,
    },
}

/// Names, and the statement that follows the `=` of each.
type Index = FxHashMap<Box<str>, Statement>;

/// A module of LLVM IR.
#[derive(Clone, Debug, Default)]
pub struct Module {
    text: String,
    statements: Vec<Statement>,
    definitions: Vec<Definition>,
    definition_index: FxHashMap<Box<str>, usize>,
    types: Index,
    globals: Index,
    groups: Index,
    metadata: Index,
}

impl Module {
    /// Finds the entities of `text`, which has one instruction to a line as LLVM prints it.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let statements = statements::split(text)?;
        let mut module = Self { text: text.into(), statements, ..Self::default() };
        let mut position = 0;
        while let Some(statement) = module.statements.get(position).cloned() {
            let line = statement.line;
            position = module
                .add_entity(text, statement, position + 1)
                .map_err(|reason| ParseError { line, reason: reason.into() })?;
        }
        Ok(module)
    }

    /// Indexes the entity that `statement` opens, and gives the position after it.
    fn add_entity(
        &mut self,
        text: &str,
        statement: Statement,
        next: usize,
    ) -> Result<usize, &'static str> {
        let mut cursor = Cursor::new(&text[statement.span.clone()]);
        cursor.eat_word("attributes");
        let (index, name) = match cursor.take() {
            Token::Word("declare") => return self.add_function(statement, None).map(|()| next),
            Token::Word("define") => {
                let body = self.body_after(&statement, next)?;
                return self.add_function(statement, Some(body.clone())).map(|()| body.end + 1);
            }
            Token::Local(name) => (&mut self.types, name),
            Token::Global(name) => (&mut self.globals, name),
            Token::Group(name) => (&mut self.groups, name),
            Token::Metadata(name) => (&mut self.metadata, name),
            Token::Word("target" | "module" | "uselistorder" | "uselistorder_bb") => {
                return Ok(next);
            }
            // A file name, a comdat, a summary, or the like from a newer LLVM.
            _ if cursor.rest().contains('=') => return Ok(next),
            _ => return Err("this is not LLVM IR: expected a function, global, type or metadata"),
        };
        if !cursor.eat(b'=') {
            return Err("expected `=` after the name");
        }
        let span = statement.span.end - cursor.rest().len()..statement.span.end;
        index.insert(name.into(), Statement { span, ..statement });
        Ok(next)
    }

    fn body_after(&self, header: &Statement, next: usize) -> Result<Range<usize>, &'static str> {
        let start = match self.statements.get(next) {
            _ if self.source(header).ends_with('{') => next,
            Some(brace) if self.source(brace) == "{" => next + 1,
            _ => return Err("expected `{` at the end of the function's header"),
        };
        let mut body = self.statements[start..].iter().map(|it| self.source(it));
        match body.position(|line| line == "}" || line.starts_with("define ")) {
            Some(length) if self.source(&self.statements[start + length]) == "}" => {
                Ok(start..start + length)
            }
            _ => Err("the function has no closing `}`"),
        }
    }

    fn add_function(
        &mut self,
        header: Statement,
        body: Option<Range<usize>>,
    ) -> Result<(), &'static str> {
        let mut cursor = Cursor::new(self.source(&header));
        let mut is_kernel = false;
        let name: Box<str> = loop {
            match cursor.take() {
                Token::Global(name) => break name.into(),
                Token::Word("amdgpu_kernel") => is_kernel = body.is_some(),
                Token::End => return Err("the function has no name"),
                _ => {}
            }
        };
        if self.definition_index.insert(name.clone(), self.definitions.len()).is_some() {
            return Err("a function of this name already exists");
        }
        let symbol = symbol_of(&name).into();
        self.definitions.push(Definition { name, symbol, header, is_kernel, body });
        Ok(())
    }

    /// The symbols of the kernels, in the order of the text.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.iter().filter(|it| it.is_kernel).map(|it| &*it.symbol)
    }

    /// Type-checks and prepares a kernel and all that it reaches.
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>, KernelError> {
        let definition = self.definition_of(name).filter(|it| it.is_kernel);
        crate::lower::kernel(self, definition.ok_or_else(|| KernelError::Missing(name.into()))?)
    }

    /// Every definition and declaration, in the order of the text.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.definitions.iter().map(|it| Function::read(self, it, None)).collect()
    }

    /// The function `symbol`, then all that it calls, directly or not.
    pub fn reached_from(&self, symbol: &str) -> Vec<Function<'_>> {
        let mut pending = Vec::from_iter(self.definition_of(symbol));
        let mut seen = FxHashSet::from_iter(pending.iter().map(|it| &*it.name));
        let mut functions = Vec::new();
        while let Some(definition) = pending.pop() {
            let function = Function::read(self, definition, None);
            let callees = function.calls.iter().filter(|it| seen.insert(it.callee));
            pending.extend(callees.filter_map(|it| self.definition(it.callee)));
            functions.push(function);
        }
        functions
    }

    /// The symbols of the functions and variables that it declares, for another module to define.
    /// Intrinsics are among them, since LLVM calls one that it does not know like any function.
    pub fn undefined_symbols(&self) -> Vec<String> {
        let functions = self.definitions.iter().filter(|it| !it.has_body()).map(|it| &it.name);
        let variables = self.globals.iter().filter(|(_, it)| self.source(it).starts_with("extern"));
        let names = functions.chain(variables.map(|(name, _)| name));
        names.map(|it| symbol_of(it)).collect()
    }

    /// The line of each instruction of a function, with the name of its result.
    pub(crate) fn results(&self, function: &Definition) -> Vec<(usize, Option<&str>)> {
        let result = |(line, item)| match item {
            Item::Instruction { result, .. } => Some((line, result)),
            Item::Label(_) => None,
        };
        self.items(function).filter_map(result).collect()
    }

    pub(crate) fn definition_of(&self, symbol: &str) -> Option<&Definition> {
        self.definition(symbol).or_else(|| self.definitions.iter().find(|it| &*it.symbol == symbol))
    }

    pub(crate) fn source(&self, statement: &Statement) -> &str {
        &self.text[statement.span.clone()]
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Definition> {
        self.definition_index.get(name).map(|&index| &self.definitions[index])
    }

    pub(crate) fn named_type(&self, name: &str) -> Option<&str> {
        self.types.get(name).map(|it| self.source(it))
    }

    pub(crate) fn global(&self, name: &str) -> Option<&Statement> {
        self.globals.get(name)
    }

    pub(crate) fn attribute_group(&self, name: &str) -> Option<&str> {
        self.groups.get(name).map(|it| self.source(it))
    }

    pub(crate) fn metadata(&self, name: &str) -> Option<&str> {
        self.metadata.get(name).map(|it| self.source(it))
    }

    /// A hundred times the version, as the module flag has it.
    pub(crate) fn code_object_version(&self) -> u32 {
        let flags = self.metadata("llvm.module.flags").unwrap_or_default();
        let mut nodes = flags.split(['!', ',', '}']).filter_map(|name| self.metadata(name));
        let version = nodes.find_map(|node| {
            let (_, value) = node.split_once("_code_object_version\", i32 ")?;
            value.trim_end_matches('}').parse().ok()
        });
        version.unwrap_or(DEFAULT_CODE_OBJECT_VERSION)
    }

    /// The labels and instructions of a function with their lines, without debug information.
    pub(crate) fn items(&self, function: &Definition) -> impl Iterator<Item = (usize, Item<'_>)> {
        self.statements[function.body.clone().unwrap_or_default()].iter().flat_map(|statement| {
            let mut cursor = Cursor::new(self.source(statement));
            let label = match cursor.peek() {
                Token::Word(name) | Token::Quoted(name)
                    if cursor.peek_second() == Token::Punctuation(b':') =>
                {
                    cursor.take();
                    cursor.take();
                    Some(Item::Label(name))
                }
                _ => None,
            };
            label.into_iter().chain(instruction(cursor)).map(|item| (statement.line, item))
        })
    }
}

/// A name that starts with the byte 1 asks not to be mangled, and loses that byte.
fn symbol_of(name: &str) -> String {
    String::from_utf8_lossy(&unescape(name.strip_prefix(r"\01").unwrap_or(name))).into_owned()
}

fn instruction(mut cursor: Cursor<'_>) -> Option<Item<'_>> {
    let text = cursor.rest();
    let result = match cursor.peek() {
        Token::End | Token::Group(_) | Token::Word("uselistorder") => return None,
        Token::Word("call" | "tail") if text.contains("@llvm.dbg.") => return None,
        Token::Local(name) => {
            cursor.take();
            cursor.eat(b'=');
            Some(name)
        }
        _ => None,
    };
    if matches!(cursor.peek(), Token::Word("tail" | "musttail" | "notail")) {
        cursor.take();
    }
    Some(Item::Instruction { result, text, cursor })
}
