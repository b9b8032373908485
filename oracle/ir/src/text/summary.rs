//! What a function declares and contains, for checks that need no execution. It is read straight
//! from the text, so it is complete even where the interpreter would give up.

use wavesmith_device::{Order, Site};

use super::{
    Attributes, Cursor, Definition, Header, Item, MemoryEffects, Module, Token, Typed, is_literal,
};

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
    /// The orders of its atomic loads, stores, read-modify-writes and compare-exchanges.
    pub atomics: Vec<Order>,
    /// Whether it holds a fence.
    pub has_fence: bool,
    /// Whether it holds a volatile access.
    pub has_volatile: bool,
    /// Whether it holds inline assembly.
    pub has_inline_assembly: bool,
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
    result_type: &'m str,
    /// The text between its brackets.
    arguments: &'m str,
}

impl Call<'_> {
    /// A module whose one kernel has these function `attributes`, makes this call, and stores the
    /// result. The call's literal operands stay, and the others become the kernel's parameters.
    pub fn in_kernel_of_its_own(&self, attributes: &str) -> String {
        let Self { callee, result_type, .. } = self;
        let (mut types, mut arguments, mut parameters) = (Vec::new(), Vec::new(), String::new());
        let mut list = Cursor::new(self.arguments);
        while list.peek() != Token::End {
            let (ty, mut value) = (list.skip_type(), "");
            while !list.eat(b',') && list.peek() != Token::End {
                value = list.skip_tree();
            }
            arguments.push(format!("{ty} {value}"));
            if !is_literal(value) {
                arguments[types.len()] = format!("{ty} %a{}", types.len());
                parameters += &format!(", {}", arguments[types.len()]);
            }
            types.push(ty);
        }
        let call = format!("call {result_type} @{callee}({})", arguments.join(", "));
        let body = match *result_type {
            "void" => call,
            _ => format!("%r = {call}\n  store volatile {result_type} %r, ptr addrspace(1) %out"),
        };
        format!(
            "declare {result_type} @{callee}({})\n\
             define amdgpu_kernel void @k(ptr addrspace(1) %out{parameters}) {attributes} {{\n  \
             {body}\n  ret void\n}}\n",
            types.join(", ")
        )
    }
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
    pub(crate) fn read(module: &'m Module, function: &'m Definition, first: Option<Site>) -> Self {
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
            atomics: Vec::new(),
            has_fence: false,
            has_volatile: false,
            has_inline_assembly: false,
        };
        let instructions = module.items(function).filter_map(|(line, item)| match item {
            Item::Instruction { cursor, .. } => Some((line, cursor)),
            Item::Label(_) => None,
        });
        for (index, (line, mut cursor)) in (0..).zip(instructions) {
            match cursor.take() {
                Token::Word("call") => {
                    let Callee { result, target } = Callee::read(&mut cursor);
                    summary.has_inline_assembly |= target == Token::Word("asm");
                    let Token::Global(callee) = target else { continue };
                    let arguments = cursor.parenthesised().unwrap_or_default();
                    let attributes = Attributes::read_with_groups(&mut cursor, module);
                    let site = first.map(|first| Site(first.0 + index));
                    summary.calls.push(Call {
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
