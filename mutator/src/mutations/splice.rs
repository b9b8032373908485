//! Brings code of another function, the donor, into the one that is being mutated.

use std::collections::HashMap;

use rand::seq::IndexedRandom;
use wavesmith_ir_edit::Instruction;
use wavesmith_ir_text::splice as replace_spans;

use crate::Seed;
use crate::editor::Editor;
use crate::header::{self, Convention};
use crate::operands::{Replaceable, callee, operands};
use crate::seed::NUMBER;
use crate::types::Type;

/// How many levels of an expression are copied.
const DEPTH: usize = 5;

pub(super) fn splice(editor: &mut Editor, donors: &[&Seed]) -> Option<()> {
    let donor = *donors.choose(&mut editor.rng)?;
    let operand = editor.seek_operand(|it| it.text.starts_with('%'))?;
    let result = match editor.one_in(5) {
        true => call(editor, donor, &operand)?,
        false => Some(expression(editor, donor, &operand)?),
    };
    if let Some((ty, value)) = result {
        let value = editor.convert(&value, ty, operand.ty);
        editor.replace(&operand, value);
    }
    Some(())
}

/// Whether it only computes its result from numbers, and so means the same in any function.
fn is_portable(instruction: &Instruction) -> bool {
    let operands = operands(instruction);
    let is_call = instruction.opcode() == "call";
    let touches_memory =
        |name: &str| ["load", "store", "atomic", "image"].iter().any(|it| name.contains(it));
    !operands.is_empty()
        && operands.iter().all(|it| Type::parse(&it.value.ty).is_some())
        && !instruction.text.contains(NUMBER)
        && (!is_call || callee(instruction).is_some_and(|it| !touches_memory(it)))
}

/// Copies an expression of the donor. Its first input becomes `operand`, and the others any values.
fn expression(editor: &mut Editor, donor: &Seed, operand: &Replaceable) -> Option<(Type, String)> {
    let portable = donor.function.instructions().filter(|it| is_portable(it));
    let definitions =
        HashMap::from_iter(portable.filter_map(|it| Some((it.result.as_deref()?, it))));
    // The values that are stored or returned are the patterns that a test was written for.
    let users = donor.function.instructions().filter(|it| it.result.is_none() || !is_portable(it));
    let mut roots = Vec::from_iter(users.flat_map(Instruction::uses));
    roots.retain(|it| definitions.contains_key(it.name));
    let root = roots.choose(&mut editor.rng)?;
    let mut copier = Copier { donor, definitions, copies: HashMap::new(), input: Some(operand) };
    let ty = Type::parse(root.ty)?;
    Some((ty, copier.copy(editor, ty, root.name, DEPTH)?))
}

struct Copier<'a> {
    donor: &'a Seed,
    /// The portable instructions of the donor, by their results.
    definitions: HashMap<&'a str, &'a Instruction>,
    /// What each value of the donor has become.
    copies: HashMap<&'a str, String>,
    /// The value for the first input, until that has been reached.
    input: Option<&'a Replaceable>,
}

impl<'a> Copier<'a> {
    fn copy(
        &mut self,
        editor: &mut Editor,
        ty: Type,
        name: &'a str,
        depth: usize,
    ) -> Option<String> {
        if let Some(copy) = self.copies.get(name) {
            return Some(copy.clone());
        }
        let copy = if let Some(&instruction) = self.definitions.get(name).filter(|_| depth > 0) {
            let mut edits = Vec::new();
            for used in instruction.uses() {
                edits.push((
                    used.span,
                    self.copy(editor, Type::parse(used.ty)?, used.name, depth - 1)?,
                ));
            }
            if let Some(name) = callee(instruction) {
                editor
                    .seed
                    .declarations
                    .insert(name.into(), self.donor.declarations.get(name)?.clone());
            }
            editor.emit(replace_spans(&instruction.text, edits.into_iter()))
        } else if let Some(input) = self.input.take() {
            editor.convert(&input.text, input.ty, ty)
        } else {
            editor.variable(ty)
        };
        self.copies.insert(name, copy.clone());
        Some(copy)
    }
}

/// Calls a copy of the whole donor, which may be inlined. Gives its result, if that is a number.
fn call(
    editor: &mut Editor,
    donor: &Seed,
    operand: &Replaceable,
) -> Option<Option<(Type, String)>> {
    let headers = [&editor.function().header, &donor.function.header];
    let suits = |it: &&String| {
        header::convention(it) != Convention::Graphics
            && !it.contains("denormal")
            && !it.contains(" by")
    };
    // Only a kernel can read its own arguments through a pointer.
    let reads_arguments =
        donor.declarations.keys().any(|it| it.contains("arg.") || it.contains("dispatch"));
    (headers.iter().all(suits) && donor.support.is_empty() && !reads_arguments).then_some(())?;

    let (mut parameters, mut arguments, mut input) = (Vec::new(), Vec::new(), Some(operand));
    for parameter in header::parameters(&donor.function.header) {
        let (ty, _, name) = header::parts(&parameter);
        let text = match Type::parse(ty) {
            Some(ty) => match input.take() {
                Some(input) => editor.convert(&input.text, input.ty, ty),
                None => editor.any_value(ty),
            },
            None => match editor.existing_value(ty).filter(|_| editor.one_in(4)) {
                Some(existing) => existing,
                None => editor.new_parameter(ty),
            },
        };
        parameters.push(format!("{ty} {name}"));
        arguments.push(format!("{ty} {text}"));
    }
    let name = format!("@callee.{}_{NUMBER}", &editor.fresh_name()[1..]);
    let (ty, mut function) = (header::return_type(&donor.function.header), donor.function.clone());
    let inlining = editor.one_of(&["alwaysinline", "noinline"]);
    function.header =
        format!("define internal {ty} {name}({}) convergent {inlining}", parameters.join(", "));
    crate::promises::remove_broken(&mut function);
    editor.seed.support += &function.to_string();
    editor.seed.declarations.extend(donor.declarations.clone());

    let result = (ty != "void").then(|| editor.fresh_name());
    editor.insert(result.clone(), format!("call {ty} {name}({})", arguments.join(", ")));
    Some(Type::parse(ty).zip(result))
}
