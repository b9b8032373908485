//! Changes the flags of an instruction. The interpreter finds out whether a new flag makes poison.

use regex::regex;

use super::types::plain_access;
use crate::editor::Editor;
use crate::operands::operands;
use crate::operation::Operation;
use crate::types::Type;

/// The opcodes that take a flag, and the release of LLVM that allows it.
const POISON_FLAGS: [(&[&str], &str, u32); 9] = [
    (&["add", "sub", "mul", "shl"], "nuw", 0),
    (&["add", "sub", "mul", "shl"], "nsw", 0),
    (&["udiv", "sdiv", "lshr", "ashr"], "exact", 0),
    (&["or"], "disjoint", 18),
    (&["zext"], "nneg", 18),
    (&["uitofp"], "nneg", 19),
    (&["trunc"], "nuw", 19),
    (&["trunc"], "nsw", 19),
    (&["icmp"], "samesign", 20),
];

/// The other fast-math flags allow so many results that none could be compared.
const FAST_MATH_FLAGS: [&str; 4] = ["nnan", "ninf", "nsz", "contract"];

/// Removes `flag` from the current instruction, or else adds it after the opcode and any `atomic`.
fn toggle(editor: &mut Editor, flag: &str) {
    let instruction = editor.current();
    let mut words = Vec::from_iter(instruction.text.split(' '));
    if let Some(at) = words.iter().position(|it| *it == flag) {
        words.remove(at);
    } else {
        let leads = |it: &&&str| {
            **it == instruction.opcode()
                || it.ends_with("tail")
                || matches!(**it, "atomic" | "weak")
        };
        words.insert(words.iter().take_while(leads).count(), flag);
    }
    instruction.text = words.join(" ");
}

pub(super) fn poison(editor: &mut Editor) -> Option<()> {
    let release = editor.release;
    let flags = editor.seek(|it| {
        let rows =
            POISON_FLAGS.iter().filter(|row| row.0.contains(&it.opcode()) && row.2 <= release);
        Some(Vec::from_iter(rows.map(|(_, flag, _)| *flag))).filter(|it| !it.is_empty())
    })?;
    let flag = editor.one_of(&flags);
    toggle(editor, flag);
    Some(())
}

pub(super) fn fast_math(editor: &mut Editor) -> Option<()> {
    editor.seek(|it| {
        let takes_flags = Operation::of(it).is_some() || matches!(it.opcode(), "fcmp" | "select");
        (takes_flags && Type::parse(&operands(it).last()?.value.ty)?.is_float).then_some(())
    })?;
    for flag in FAST_MATH_FLAGS {
        if editor.one_in(2) {
            toggle(editor, flag);
        }
    }
    Some(())
}

pub(super) fn volatile(editor: &mut Editor) -> Option<()> {
    editor.seek(crate::operands::address)?;
    toggle(editor, "volatile");
    Some(())
}

/// The interpreter checks the alignment of each access.
pub(super) fn alignment(editor: &mut Editor) -> Option<()> {
    editor.seek(plain_access)?;
    let (align, text) = (editor.one_of(&[1, 2, 4, 8, 16]), &mut editor.current().text);
    *text = regex!(r", align \d+").replace(text, format!(", align {align}")).into();
    Some(())
}
