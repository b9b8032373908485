//! Finds the operands of an instruction, constants included.

use std::ops::Range;

use wavesmith_ir_edit::Instruction;
use wavesmith_ir_text::{Cursor, Token};

use crate::types::Type;

/// The words that may follow an operand without a comma.
const AFTER_OPERAND: [&str; 8] =
    ["to", "syncscope", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
/// The second operand of these is written without a type.
const BINARY: [&str; 20] = [
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp",
];
/// An index below this stays inside a buffer.
const INDICES: u32 = 16;

/// A value and its type, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub ty: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub value: Value,
    /// Where the value is in the text of the instruction.
    pub span: Range<usize>,
}

/// An integer or float operand that any other value of its type can replace.
#[derive(Clone, Debug)]
pub(crate) struct Replaceable {
    pub ty: Type,
    pub text: String,
    pub span: Range<usize>,
    /// What an index or the amount of a shift has to stay below.
    pub bound: Option<u32>,
}

/// The name of the function that `instruction` calls directly.
pub(crate) fn callee(instruction: &Instruction) -> Option<&str> {
    arguments(instruction).map(|(name, _)| name)
}

/// The callee, and a cursor at the first argument.
fn arguments(instruction: &Instruction) -> Option<(&str, Cursor<'_>)> {
    let mut cursor = (instruction.opcode() == "call").then(|| Cursor::new(&instruction.text))?;
    loop {
        match cursor.peek() {
            Token::End => return None,
            Token::Global(name) => {
                cursor.take();
                return cursor.eat(b'(').then_some((name, cursor));
            }
            _ => _ = cursor.skip_tree(),
        }
    }
}

/// The operands in order. Blocks are left out, and so are the operands of a phi or an indirect call.
pub(crate) fn operands(instruction: &Instruction) -> Vec<Operand> {
    let (text, opcode) = (&instruction.text, instruction.opcode());
    let mut cursor = match (opcode, arguments(instruction)) {
        (_, Some((_, cursor))) => cursor,
        ("call" | "phi" | "alloca", _) => return Vec::new(),
        _ => Cursor::new(text),
    };
    while matches!(cursor.peek(), it @ Token::Word(word) if word != "label" && !it.starts_type()) {
        cursor.take();
    }
    if matches!(opcode, "load" | "getelementptr") {
        cursor.skip_type();
        cursor.eat(b',');
    }
    let (mut operands, mut ty) = (Vec::new(), "");
    loop {
        if operands.len() != 1 || !BINARY.contains(&opcode) {
            if !cursor.peek().starts_type() {
                return operands;
            }
            ty = cursor.skip_type();
        }
        let Some(span) = value_span(text, &mut cursor) else { return operands };
        operands.push(Operand {
            value: Value { ty: ty.into(), text: text[span.clone()].into() },
            span,
        });
        if !cursor.eat(b',') {
            return operands;
        }
    }
}

/// Takes a value with the attributes before it, and says where in `text` the value is.
fn value_span(text: &str, cursor: &mut Cursor) -> Option<Range<usize>> {
    let (mut span, mut keyword) = (None, None);
    loop {
        let start = text.len() - cursor.rest().len();
        match cursor.peek() {
            Token::End | Token::Punctuation(b',' | b')') => return span,
            Token::Word(word) if AFTER_OPERAND.contains(&word) => return span,
            _ => {}
        }
        let tree = cursor.skip_tree();
        // The brackets of `splat` or of a constant expression belong to the words before them.
        let first = keyword.filter(|_| tree.starts_with('(')).unwrap_or(start);
        if !matches!(tree, "inbounds" | "nuw" | "nusw" | "nsw") {
            keyword = Some(start);
        }
        span = Some(first..start + tree.len());
    }
}

/// The pointer through which `instruction` accesses memory, if it is a load, a store or an atomic.
pub(crate) fn address(instruction: &Instruction) -> Option<Operand> {
    let position = match instruction.opcode() {
        "load" | "atomicrmw" | "cmpxchg" => 0,
        "store" => 1,
        _ => return None,
    };
    operands(instruction).into_iter().nth(position)
}

/// The operands that can be replaced. `declaration` is that of the callee, if it is an intrinsic.
pub(crate) fn replaceable(
    instruction: &Instruction,
    declaration: Option<&str>,
) -> Vec<Replaceable> {
    let all = operands(instruction);
    let first = all.first().and_then(|it| Type::parse(&it.value.ty));
    let parameters = declaration.map(crate::header::parameters).unwrap_or_default();
    let each = all.into_iter().enumerate().filter_map(|(at, Operand { value, span })| {
        let ty = Type::parse(&value.ty)?;
        let bound = match (instruction.opcode(), at) {
            ("shufflevector", 2) | ("getelementptr", 2..) => return None,
            _ if parameters.get(at).is_some_and(|it| it.contains("immarg")) => return None,
            // The interpreter checks the bounds of LDS, but not those of each variable in it.
            ("getelementptr", _) if instruction.text.contains("addrspace(3)") => return None,
            ("getelementptr", _) => Some(INDICES),
            ("shl" | "lshr" | "ashr", 1) => Some(ty.bits),
            ("extractelement", 1) | ("insertelement", 2) => Some(first?.length?),
            _ => None,
        };
        let fits = bound.is_none_or(|it| it.ilog2() < ty.bits);
        fits.then_some(Replaceable { ty, text: value.text, span, bound })
    });
    each.collect()
}
