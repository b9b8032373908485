//! Moves accesses and values between the flat, global, constant, local and private address spaces.

use rand::seq::IteratorRandom;
use wavesmith_ir_edit::{Function, Instruction};

use super::values::small_number;
use crate::editor::Editor;
use crate::header::{self, Convention};
use crate::operands::address;
use crate::seed::NUMBER;

const FLAT: &str = "ptr";
const GLOBAL: &str = "ptr addrspace(1)";
const LOCAL: &str = "ptr addrspace(3)";
const CONSTANT: &str = "ptr addrspace(4)";
const PRIVATE: &str = "ptr addrspace(5)";

/// One element for each work-item of the group that is launched.
const LOCAL_ELEMENTS: u32 = 64;
const PRIVATE_ELEMENTS: u32 = 4;

/// Makes one access through a flat pointer. A constant pointer stays, or it could come to be written.
pub(super) fn flat_access(editor: &mut Editor) -> Option<()> {
    (editor.convention() != Convention::Graphics).then_some(())?;
    let can_be_flat = |ty: &str| [GLOBAL, LOCAL, PRIVATE].contains(&ty);
    let pointer = editor.seek(|it| address(it).filter(|it| can_be_flat(&it.value.ty)))?;
    let (ty, span) = (&pointer.value.ty, pointer.span);
    let start = editor.current().text[..span.start].rfind(ty)?;
    let flat = editor.emit(format!("addrspacecast {ty} {} to ptr", pointer.value.text));
    editor.current().text.replace_range(start..span.end, &format!("ptr {flat}"));
    Some(())
}

/// Changes the address space of a parameter, and of the addresses that are computed from it.
pub(super) fn parameter(editor: &mut Editor) -> Option<()> {
    let mut parameters = header::parameters(&editor.function().header);
    let is_buffer = |it: &&mut String| {
        matches!(header::parts(it), (FLAT | GLOBAL | CONSTANT, "" | "inreg " | "noundef ", _))
    };
    let parameter = parameters.iter_mut().filter(is_buffer).choose(&mut editor.rng)?;
    let old = parameter.clone();
    let (from, attributes, name) = header::parts(&old);
    let accesses = accesses(editor.function(), name).filter(|it| !it.is_empty())?;
    let is_only_read = accesses.iter().all(|it| it.opcode() == "load");
    let to = editor.one_of(&[FLAT, GLOBAL, if is_only_read { CONSTANT } else { FLAT }]);
    *parameter = format!("{to} {attributes}{name}");
    header::set_parameters(&mut editor.seed.function.header, &parameters);
    editor.seed.function.retype(name, from, to);
    Some(())
}

/// The accesses through `pointer` and through offsets from it, unless it has some other use.
fn accesses<'a>(function: &'a Function, pointer: &str) -> Option<Vec<&'a Instruction>> {
    let mut found = Vec::new();
    for instruction in function.instructions() {
        for used in instruction.uses().into_iter().filter(|it| it.name == pointer) {
            if instruction.opcode() == "getelementptr" && !instruction.text.contains(", <") {
                found.extend(accesses(function, instruction.result.as_ref()?)?);
            } else {
                address(instruction).filter(|it| it.span == used.span)?;
                found.push(instruction);
            }
        }
    }
    Some(found)
}

/// Stores a value in a local or private array, and loads it again.
pub(super) fn round_trip(editor: &mut Editor) -> Option<()> {
    let operand =
        editor.seek_operand(|it| it.ty.bits.is_multiple_of(8) && it.ty.total_bits() <= 256)?;
    let (ty, mut array) = (operand.ty, editor.fresh_name());
    let (space, index) = if editor.convention() == Convention::Kernel && editor.one_in(2) {
        array = format!("@lds.{}_{NUMBER}", &array[1..]);
        editor.seed.support +=
            &format!("{array} = internal addrspace(3) global [{LOCAL_ELEMENTS} x {ty}] undef\n");
        (LOCAL, editor.lane())
    } else {
        let (block, index) = std::mem::take(&mut editor.at);
        let alloca = format!("alloca [{PRIVATE_ELEMENTS} x {ty}], addrspace(5)");
        editor.insert(Some(array.clone()), alloca);
        editor.at = (block, index + usize::from(block == 0));
        (PRIVATE, small_number(editor, PRIVATE_ELEMENTS))
    };
    let element = editor.emit(format!("getelementptr {ty}, {space} {array}, i32 {index}"));
    // Otherwise the stored value is nearly always forwarded to the load.
    let volatile = if editor.one_in(3) { "" } else { "volatile " };
    editor.insert(None, format!("store {ty} {}, {space} {element}", operand.text));
    let loaded = editor.emit(format!("load {volatile}{ty}, {space} {element}"));
    editor.replace(&operand, loaded);
    Some(())
}
