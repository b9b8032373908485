//! A module, and the look-ups that lowering needs.

use std::ops::Deref;

use wavesmith_ir_text::{Cursor, Entity, Kind, ModuleText, ParseError, Token};

/// What clang 15 to 17 assume when no module flag says otherwise.
const DEFAULT_CODE_OBJECT_VERSION: u32 = 400;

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

/// A module of LLVM IR.
#[derive(Clone, Debug)]
pub struct Module {
    text: ModuleText,
    /// The major version of the LLVM that compiles it, if that is known.
    pub(crate) release: Option<u32>,
}

impl Deref for Module {
    type Target = ModuleText;

    fn deref(&self) -> &ModuleText {
        &self.text
    }
}

impl Module {
    /// Finds the entities of `text`, which must have one instruction to a line, as LLVM prints it.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        ModuleText::parse(text).map(|text| Self { text, release: None })
    }

    /// The same module, with the accuracy that this major version of LLVM gives to its intrinsics.
    pub fn for_release(self, major: u32) -> Self {
        Self { release: Some(major), ..self }
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = &Entity> {
        self.entities().iter().filter(|it| it.kind == Kind::Function)
    }

    /// Whether `function` is the definition of a kernel.
    pub fn is_kernel(&self, function: &Entity) -> bool {
        let mut header = Cursor::new(self.source(&function.header));
        let mut keywords = std::iter::repeat_with(|| header.take())
            .take_while(|it| !matches!(it, Token::Global(_) | Token::End));
        function.has_body() && keywords.any(|it| it == Token::Word("amdgpu_kernel"))
    }

    /// The symbols of the kernels, in the order of the text.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.definitions().filter(|it| self.is_kernel(it)).map(|it| &*it.symbol)
    }

    /// The functions that have a body, in the order of the text.
    pub fn defined_functions(&self) -> impl Iterator<Item = &Entity> {
        self.definitions().filter(|it| it.has_body())
    }

    /// The symbols of the functions and variables that it leaves to another module or to the linker.
    /// Intrinsics are among them, since LLVM calls one that it does not know like any function.
    pub fn undefined_symbols(&self) -> Vec<String> {
        let is_external = |it: &&Entity| {
            it.kind == Kind::Variable
                && ["extern", "available_externally", "common"]
                    .iter()
                    .any(|word| self.source(&it.header).starts_with(word))
        };
        let functions = self.definitions().filter(|it| !it.has_body());
        functions
            .chain(self.entities().iter().filter(is_external))
            .map(|it| it.symbol.to_string())
            .collect()
    }

    /// The line of each instruction of a function, with the name of its result.
    pub(crate) fn results(&self, function: &Entity) -> Vec<(usize, Option<&str>)> {
        let result = |(line, item)| match item {
            Item::Instruction { result, .. } => Some((line, result)),
            Item::Label(_) => None,
        };
        self.items(function).filter_map(result).collect()
    }

    /// A function, by its name in the text or in an object file.
    pub fn definition_of(&self, symbol: &str) -> Option<&Entity> {
        self.definition(symbol).or_else(|| self.definitions().find(|it| &*it.symbol == symbol))
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Entity> {
        self.find(Kind::Function, name)
    }

    pub(crate) fn metadata(&self, name: &str) -> Option<&str> {
        self.value(Kind::Metadata, name)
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
    pub(crate) fn items(&self, function: &Entity) -> impl Iterator<Item = (usize, Item<'_>)> {
        self.body(function).iter().flat_map(|statement| {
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
