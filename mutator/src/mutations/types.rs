//! Changes the type in which a value is computed, loaded, stored or passed. Casts connect it with the
//! code around it.

use std::collections::HashMap;

use rand::Rng;
use regex::regex;
use wavesmith_ir_edit::Instruction;
use wavesmith_ir_text::Cursor;

use super::values::read_operation;
use crate::editor::Editor;
use crate::header;
use crate::operands::{address, operands};
use crate::types::Type;

/// Changes one operation, or all those of its type. No cast comes between two that are changed, so
/// a pattern of several instructions survives.
pub(super) fn operations(editor: &mut Editor) -> Option<()> {
    let (_, from, _) = editor.seek(read_operation)?;
    let (to, mut converted) = (from.varied(&mut editor.rng), HashMap::new());
    if editor.one_in(3) {
        return retype(editor, (from, to), &mut converted);
    }
    for block in 0..editor.function().blocks.len() {
        editor.at = (block, 0);
        while editor.at.1 < editor.function().blocks[block].instructions.len() {
            if retype(editor, (from, to), &mut converted).is_none() {
                editor.at.1 += 1;
            }
        }
    }
    Some(())
}

/// Changes the current instruction, if it is an operation on `from`. `converted` has the value in the
/// new type for each result that has been cast back.
fn retype(
    editor: &mut Editor,
    (from, to): (Type, Type),
    converted: &mut HashMap<String, String>,
) -> Option<()> {
    let (operation, _, operands) = read_operation(editor.current()).filter(|it| it.1 == from)?;
    let operand = |it: &String| match (converted.get(it), it.parse::<i128>()) {
        (Some(value), _) => value.clone(),
        (_, Ok(number)) => to.splat(&(number << (128 - to.bits) >> (128 - to.bits)).to_string()),
        _ => editor.convert(it, from, to),
    };
    let operands = operands.iter().map(operand).collect();
    let result = operation.emit(editor, to, operands);
    let back = editor.convert(&result, to, from);
    editor.replace_current(&back);
    converted.insert(back, result);
    Some(())
}

/// The type that a load or a store accesses, unless it is atomic.
pub(super) fn plain_access(instruction: &Instruction) -> Option<Type> {
    let start = regex!("^(load|store) (volatile )?").find(&instruction.text)?;
    Type::parse(Cursor::new(&instruction.text[start.end()..]).skip_type())
}

pub(super) fn access(editor: &mut Editor) -> Option<()> {
    let from = editor.seek(plain_access)?;
    let to = from.varied(&mut editor.rng);
    // The other bits of a byte that is partly written are unspecified.
    to.bits.is_multiple_of(8).then_some(())?;
    let old = editor.current().clone();
    let pointer = address(&old)?.value;
    // The interpreter does not notice an access that runs from one LDS variable into the next.
    let may_be_local = matches!(&*pointer.ty, "ptr" | "ptr addrspace(3)");
    (!may_be_local || to.total_bits() <= from.total_bits()).then_some(())?;
    let align = regex!(r", align \d+").find(&old.text).map_or("", |it| it.as_str());
    let place = format!("{} {}{align}", pointer.ty, pointer.text);
    if old.opcode() == "store" {
        let value = editor.convert(&operands(&old)[0].value.text, from, to);
        editor.current().text = format!("store {to} {value}, {place}");
    } else {
        let loaded = editor.emit(format!("load {to}, {place}"));
        let value = editor.convert(&loaded, to, from);
        editor.replace_current(&value);
    }
    Some(())
}

pub(super) fn parameter(editor: &mut Editor) -> Option<()> {
    let mut parameters = header::parameters(&editor.function().header);
    let at = (!parameters.is_empty()).then(|| editor.rng.random_range(0..parameters.len()))?;
    let old = parameters[at].clone();
    let (ty, attributes, name) = header::parts(&old);
    let from = Type::parse(ty).filter(|_| editor.function().used_names().contains(name))?;
    let (to, new) = (from.varied(&mut editor.rng), editor.fresh_name());
    parameters[at] =
        format!("{to} {}{new}", if attributes.contains("inreg") { "inreg " } else { "" });
    header::set_parameters(&mut editor.seed.function.header, &parameters);
    editor.at = (0, 0);
    let value = editor.convert(&new, to, from);
    editor.seed.function.instructions_mut().for_each(|it| it.rename(name, &value));
    Some(())
}
