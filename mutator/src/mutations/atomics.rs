//! Changes the orderings and scopes of atomics and fences, and adds new ones.

use std::ops::Range;

use regex::regex;
use wavesmith_ir_edit::Instruction;

use super::types::plain_access;
use crate::editor::Editor;
use crate::operands::{address, operands};

const LOADS: &[&str] = &["monotonic", "acquire", "seq_cst"];
const STORES: &[&str] = &["monotonic", "release", "seq_cst"];
const FENCES: &[&str] = &["acquire", "release", "acq_rel", "seq_cst"];
const UPDATES: &[&str] = &["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
/// The empty name is the system's scope.
const SCOPES: [&str; 5] = ["", "agent", "workgroup", "wavefront", "singlethread"];

/// Where the scope of an atomic or a fence is, and where its orderings are. Each starts with a space.
fn synchronisation(instruction: &Instruction) -> Option<(Range<usize>, Range<usize>)> {
    let pattern = regex!(
        r#"((?: syncscope\("[^"]*"\))?)((?: (?:unordered|monotonic|acquire|release|acq_rel|seq_cst)\b)+)"#
    );
    let found = pattern.captures(&instruction.text).filter(|_| instruction.opcode() != "call")?;
    Some((found.get(1)?.range(), found.get(2)?.range()))
}

fn any_scope(editor: &mut Editor) -> String {
    match (editor.one_of(&SCOPES), editor.one_in(4)) {
        ("", false) => String::new(),
        ("", true) => r#" syncscope("one-as")"#.into(),
        (scope, false) => format!(r#" syncscope("{scope}")"#),
        (scope, true) => format!(r#" syncscope("{scope}-one-as")"#),
    }
}

fn any_ordering(editor: &mut Editor, opcode: &str) -> String {
    match opcode {
        "load" => format!(" {}", editor.one_of(LOADS)),
        "store" => format!(" {}", editor.one_of(STORES)),
        "fence" => format!(" {}", editor.one_of(FENCES)),
        "cmpxchg" => format!(" {} {}", editor.one_of(UPDATES), editor.one_of(LOADS)),
        _ => format!(" {}", editor.one_of(UPDATES)),
    }
}

pub(super) fn order(editor: &mut Editor) -> Option<()> {
    let (_, span) = editor.seek(synchronisation)?;
    let opcode = editor.current().opcode().to_owned();
    let ordering = any_ordering(editor, &opcode);
    editor.current().text.replace_range(span, &ordering);
    Some(())
}

pub(super) fn scope(editor: &mut Editor) -> Option<()> {
    let (span, _) = editor.seek(synchronisation)?;
    let scope = any_scope(editor);
    editor.current().text.replace_range(span, &scope);
    Some(())
}

pub(super) fn fence(editor: &mut Editor) -> Option<()> {
    editor.seek(address)?;
    editor.at.1 += usize::from(editor.one_in(2));
    let text = format!("fence{}{}", any_scope(editor), any_ordering(editor, "fence"));
    editor.insert(None, text);
    Some(())
}

/// Makes a load or a store atomic, or turns a store into an `atomicrmw`.
pub(super) fn make_atomic(editor: &mut Editor) -> Option<()> {
    let (ty, pointer) = editor.seek(|it| {
        let (ty, pointer) = (plain_access(it)?, address(it)?.value);
        let is_shared = matches!(&*pointer.ty, "ptr" | "ptr addrspace(1)" | "ptr addrspace(3)");
        let fits = ty.length.is_none() && matches!(ty.bits, 8 | 16 | 32 | 64);
        (is_shared && fits).then_some((ty, format!("{} {}", pointer.ty, pointer.text)))
    })?;
    let old = editor.current().clone();
    let value = format!("{ty} {}", operands(&old)[0].value.text);
    let (opcode, rest) = match old.opcode() {
        "load" => ("load", format!("atomic {ty}, {pointer}")),
        _ if editor.one_in(3) => ("store", format!("atomic {value}, {pointer}")),
        _ => {
            editor.current().result = Some(editor.fresh_name());
            let operation = if ty.is_float { "fmax" } else { "add" };
            ("atomicrmw", format!("{} {pointer}, {value}", editor.one_of(&[operation, "xchg"])))
        }
    };
    let (scope, ordering) = (any_scope(editor), any_ordering(editor, opcode));
    editor.current().text = format!("{opcode} {rest}{scope}{ordering}, align {}", ty.bits / 8);
    Some(())
}
