//! Changes constants, operands and operations.

use rand::seq::SliceRandom;
use wavesmith_ir_edit::Instruction;

use crate::editor::Editor;
use crate::operands::operands;
use crate::operation::Operation;
use crate::types::Type;

const INTEGER_PREDICATES: &[&str] =
    &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: &[&str] = &[
    "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une",
    "uno",
];

/// In an instruction with one of these opcodes, each of these words can replace the others.
const KEYWORDS: [(&[&str], &[&str]); 7] = [
    (&["icmp"], INTEGER_PREDICATES),
    (&["fcmp"], FLOAT_PREDICATES),
    (&["zext", "sext"], &["zext", "sext"]),
    (&["uitofp", "sitofp"], &["uitofp", "sitofp"]),
    (&["fptoui", "fptosi"], &["fptoui", "fptosi"]),
    (&["atomicrmw"], &["add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"]),
    (&["atomicrmw"], &["fadd", "fsub", "fmax", "fmin"]),
];

pub(super) fn constant(editor: &mut Editor) -> Option<()> {
    let may_be_variable = editor.one_in(4);
    let operand = editor.seek_operand(|it| may_be_variable || !it.text.starts_with('%'))?;
    let constant = operand.ty.constant(operand.bound, &mut editor.rng);
    editor.current().text.replace_range(operand.span, &constant);
    Some(())
}

pub(super) fn operand(editor: &mut Editor) -> Option<()> {
    let operand = editor.seek_operand(|_| true)?;
    let value = editor.variable(operand.ty);
    editor.replace(&operand, value);
    Some(())
}

/// An operation, its type and its operands.
pub(super) fn read_operation(instruction: &Instruction) -> Option<(Operation, Type, Vec<String>)> {
    let (operation, operands) = (Operation::of(instruction)?, operands(instruction));
    let ty = Type::parse(&operands.first()?.value.ty)?;
    Some((
        operation,
        ty,
        operands.into_iter().take(operation.arity()).map(|it| it.value.text).collect(),
    ))
}

pub(super) fn opcode(editor: &mut Editor) -> Option<()> {
    let (old, ty, mut operands) = editor.seek(read_operation)?;
    let new = if editor.one_in(2) { old.relative(editor) } else { Operation::draw(editor, ty) };
    if editor.one_in(3) {
        operands.shuffle(&mut editor.rng);
    }
    let result = new.emit(editor, ty, operands);
    editor.replace_current(&result);
    Some(())
}

/// Changes a predicate, the sign of a cast, or the operation of an `atomicrmw`.
pub(super) fn keyword(editor: &mut Editor) -> Option<()> {
    let (old, words) = editor.seek(|it| {
        let mut rows = KEYWORDS.iter().filter(|(opcodes, _)| opcodes.contains(&it.opcode()));
        rows.find_map(|(_, words)| {
            let old = it.text.split(' ').find_map(|word| words.iter().find(|it| **it == word))?;
            Some((*old, *words))
        })
    })?;
    let (new, text) = (editor.one_of(words), &mut editor.current().text);
    let words =
        text.split(' ').filter(|it| *it != "nneg").map(|it| if it == old { new } else { it });
    *text = Vec::from_iter(words).join(" ");
    Some(())
}

pub(super) fn insert_operation(editor: &mut Editor) -> Option<()> {
    let operand = editor.seek_operand(|it| it.text.starts_with('%'))?;
    let operation = Operation::draw(editor, operand.ty);
    let result = operation.emit(editor, operand.ty, vec![operand.text.clone()]);
    editor.replace(&operand, result);
    Some(())
}

/// Half of these select between the values that they compare, as a minimum or a clamp does.
pub(super) fn insert_select(editor: &mut Editor) -> Option<()> {
    let operand = editor.seek_operand(|it| it.text.starts_with('%'))?;
    let (ty, value) = (operand.ty, &operand.text);
    let other = editor.any_value(ty);
    let condition = match editor.one_in(2) {
        true => format!("i1 {}", condition(editor)),
        false => {
            let flags = Type { is_float: false, bits: 1, ..ty };
            format!("{flags} {}", compare(editor, ty, value, &other))
        }
    };
    let result = editor.emit(format!("select {condition}, {ty} {value}, {ty} {other}"));
    editor.replace(&operand, result);
    Some(())
}

fn compare(editor: &mut Editor, ty: Type, left: &str, right: &str) -> String {
    let (opcode, predicates) =
        if ty.is_float { ("fcmp", FLOAT_PREDICATES) } else { ("icmp", INTEGER_PREDICATES) };
    let predicate = editor.one_of(predicates);
    editor.emit(format!("{opcode} {predicate} {ty} {left}, {right}"))
}

/// An `i32` below `bound`, which comes from the lane's number or from the function's values.
pub(super) fn small_number(editor: &mut Editor, bound: u32) -> String {
    let value = if editor.one_in(2) { editor.lane() } else { editor.variable(Type::I32) };
    editor.bounded(Type::I32, value, Some(bound))
}

/// An `i1` that is likely to be true for some lanes or inputs and false for others.
pub(super) fn condition(editor: &mut Editor) -> String {
    if let Some(existing) = editor.existing_value("i1").filter(|_| editor.one_in(2)) {
        return existing;
    }
    let (left, right) = (small_number(editor, 8), Type::I32.constant(Some(8), &mut editor.rng));
    compare(editor, Type::I32, &left, &right)
}
