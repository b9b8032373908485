//! Makes values divergent or uniform, which moves the code that uses them between the vector and the
//! scalar instructions.

use crate::editor::Editor;
use crate::header;
use crate::types::Type;

/// The bytes between the addresses of two lanes. It keeps every alignment, and room for a long vector.
const STRIDE: u32 = 256;

pub(super) fn divergent(editor: &mut Editor) -> Option<()> {
    let operand = editor.seek_operand(|_| true)?;
    let (ty, lane) = (operand.ty, editor.lane());
    let lane = editor.convert(&lane, Type::I32, ty);
    let opcode = editor.one_of(if ty.is_float { &["fadd", "fmul"] } else { &["add", "xor"] });
    let value = editor.emit(format!("{opcode} {ty} {}, {lane}", operand.text));
    editor.replace(&operand, value);
    Some(())
}

/// Reads the first lane of a value. Older releases can do that only for an `i32`.
pub(super) fn uniform(editor: &mut Editor) -> Option<()> {
    let operand = editor.seek_operand(|it| it.text.starts_with('%') && it.ty.total_bits() <= 64)?;
    let (word, suffix) = (Type::I32, if editor.release >= 19 { ".i32" } else { "" });
    let value = editor.convert(&operand.text, operand.ty, word);
    let first = editor.call(&format!("amdgcn.readfirstlane{suffix}"), word, &[(word, &value)]);
    let value = editor.convert(&first, word, operand.ty);
    editor.replace(&operand, value);
    Some(())
}

/// Gives each lane its own part of every buffer. Many tests have all lanes write one address, and can
/// otherwise be run only with a single lane.
pub(super) fn addresses(editor: &mut Editor) -> Option<()> {
    let stride = format!("getelementptr [{STRIDE} x i8]");
    editor.function().instructions().all(|it| !it.text.starts_with(&stride)).then_some(())?;
    let (parameters, used) =
        (header::parameters(&editor.function().header), editor.function().used_names());
    let mut buffers = Vec::from_iter(parameters.iter().map(|it| header::parts(it)));
    buffers.retain(|(ty, attributes, name)| {
        matches!(*ty, "ptr" | "ptr addrspace(1)")
            && !attributes.contains('(')
            && used.contains(*name)
    });
    (!buffers.is_empty()).then_some(())?;
    editor.at = (0, 0);
    let lane = editor.lane();
    for (ty, _, name) in buffers {
        let own = editor.fresh_name();
        editor.seed.function.instructions_mut().for_each(|it| it.rename(name, &own));
        editor.insert(Some(own), format!("{stride}, {ty} {name}, i32 {lane}"));
    }
    Some(())
}
