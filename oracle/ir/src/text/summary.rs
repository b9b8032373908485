//! What a function declares and contains, for checks that need no execution. It is read straight
//! from the text, so it is complete even where the interpreter would give up.

use rustc_hash::FxHashSet;
use wavesmith_device::{Order, Site};
use wavesmith_ir_text::{Cursor, Entity, Token};

use super::{Attributes, Header, Item, MemoryEffects, Module, Typed};

/// A definition or declaration.
#[derive(Clone, Debug)]
pub struct Function<'m> {
    /// Its name, without `@` and quotes.
    pub name: &'m str,
    /// What an object file calls it.
    pub symbol: &'m str,
    /// The line of its header.
    pub line: usize,
    /// The text of its header.
    pub header: &'m str,
    /// Whether it has a body.
    pub is_defined: bool,
    /// The type of its result, as written.
    pub return_type: &'m str,
    /// The types of its parameters, as written.
    pub parameter_types: Vec<&'m str>,
    /// Its function attributes, with those of its groups.
    pub attributes: Attributes<'m>,
    /// Its direct calls.
    pub calls: Vec<Call<'m>>,
    /// Whether it calls through a pointer.
    pub has_indirect_call: bool,
    /// The orders of its atomic loads, stores, read-modify-writes and compare-exchanges.
    pub atomics: Vec<Order>,
    /// Whether it holds a fence.
    pub has_fence: bool,
    /// Whether it holds a volatile access.
    pub has_volatile: bool,
    /// Its statements of inline assembly. The callee of each is its text, from after `asm`.
    pub assembly: Vec<Call<'m>>,
}

/// A direct call.
#[derive(Clone, Debug)]
pub struct Call<'m> {
    /// Its site, if the function came from [`crate::Kernel::functions`].
    pub site: Option<Site>,
    /// Its line.
    pub line: usize,
    /// The function that it calls.
    pub callee: &'m str,
    /// The function attributes at the call, without the callee's own.
    pub attributes: Attributes<'m>,
    pub(super) is_assembly: bool,
    pub(super) result_type: &'m str,
    /// The text between its brackets.
    pub(super) arguments: &'m str,
}

/// The part of a call between its opcode and its arguments.
pub(crate) struct Callee<'m> {
    pub result: Typed<'m>,
    pub target: Token<'m>,
}

impl<'m> Callee<'m> {
    pub fn read(cursor: &mut Cursor<'m>) -> Self {
        let result = Typed::read_result(cursor);
        // A variadic callee's whole type is spelled out.
        cursor.parenthesised();
        Self { result, target: cursor.take() }
    }
}

/// Takes the keywords, code and constraints of inline assembly.
fn assembly<'m>(cursor: &mut Cursor<'m>) -> &'m str {
    let text = cursor.rest();
    while !cursor.at(b'(') && cursor.take() != Token::End {}
    &text[..text.len() - cursor.rest().len()]
}

pub(crate) fn order_named(word: &str) -> Option<Order> {
    Some(match word {
        "unordered" | "monotonic" => Order::Relaxed,
        "acquire" => Order::Acquire,
        "release" => Order::Release,
        "acq_rel" => Order::AcqRel,
        "seq_cst" => Order::SeqCst,
        _ => return None,
    })
}

impl<'m> Function<'m> {
    pub(crate) fn read(module: &'m Module, function: &'m Entity, first: Option<Site>) -> Self {
        let header = Header::read(module, function);
        let mut summary = Self {
            name: &function.name,
            symbol: &function.symbol,
            line: function.header.line,
            header: module.source(&function.header).trim_end_matches([' ', '{']),
            is_defined: function.has_body(),
            return_type: header.result.ty,
            parameter_types: header.parameters.iter().map(|it| it.ty).collect(),
            attributes: header.attributes,
            calls: Vec::new(),
            has_indirect_call: false,
            atomics: Vec::new(),
            has_fence: false,
            has_volatile: false,
            assembly: Vec::new(),
        };
        let instructions = module.items(function).filter_map(|(line, item)| match item {
            Item::Instruction { cursor, .. } => Some((line, cursor)),
            Item::Label(_) => None,
        });
        for (index, (line, mut cursor)) in (0..).zip(instructions) {
            match cursor.take() {
                Token::Word("call") => {
                    let Callee { result, target } = Callee::read(&mut cursor);
                    let (calls, callee) = match target {
                        Token::Global(callee) => (&mut summary.calls, callee),
                        Token::Word("asm") => (&mut summary.assembly, assembly(&mut cursor)),
                        _ => {
                            summary.has_indirect_call = true;
                            continue;
                        }
                    };
                    let arguments = cursor.parenthesised().unwrap_or_default();
                    let attributes = Attributes::read_with_groups(&mut cursor, module);
                    let site = first.map(|first| Site(first.0 + index));
                    let is_assembly = target == Token::Word("asm");
                    calls.push(Call {
                        is_assembly,
                        site,
                        line,
                        callee,
                        attributes,
                        result_type: result.ty,
                        arguments,
                    });
                }
                Token::Word("fence") => summary.has_fence = true,
                Token::Word("load" | "store") if cursor.peek().starts_type() => {}
                Token::Word("load" | "store" | "atomicrmw" | "cmpxchg") => summary.note(cursor),
                _ => {}
            }
        }
        summary
    }

    fn note(&mut self, mut access: Cursor<'m>) {
        while access.peek() != Token::End {
            if let Token::Word(word) = access.take() {
                self.has_volatile |= word == "volatile";
                self.atomics.extend(order_named(word));
            }
        }
    }

    /// Whether it has the function attribute `name`.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.has(name)
    }

    /// What its attributes allow it to do to memory.
    pub fn memory(&self) -> MemoryEffects {
        self.attributes.memory()
    }
}

impl Module {
    /// Every definition and declaration, in the order of the text.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.definitions().map(|it| Function::read(self, it, None)).collect()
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
}
