//! Puts runs of instructions under branches and into loops. Conditions and trip counts may be uniform
//! or divergent, and every new loop ends.

use rand::Rng;
use rand::seq::IndexedRandom;
use wavesmith_ir_edit::{Block, Instruction};
use wavesmith_ir_text::splice;

use super::values::{condition, small_number};
use crate::editor::{Editor, TRIP};
use crate::header;
use crate::types::Type;

const LONGEST_RUN: usize = 8;
const MOST_TRIPS: u32 = 4;

/// Moves to the start of a run of instructions before a terminator, and gives its length.
fn seek_run(editor: &mut Editor) -> Option<usize> {
    editor.seek(|_| Some(()))?;
    let rest = &editor.function().blocks[editor.at.0].instructions[editor.at.1..];
    // Outside the entry block, it would allocate dynamically.
    let has_alloca = rest.iter().any(|it| it.opcode() == "alloca");
    let longest = LONGEST_RUN.min(rest.len() - 1);
    (longest > 0 && !has_alloca).then(|| editor.rng.random_range(1..=longest))
}

/// Moves the current instruction and those after it to a new block, and goes there. The old block
/// ends with what `branch` makes of the new label. Gives the labels of both.
fn split(editor: &mut Editor, branch: impl FnOnce(&str) -> String) -> (String, String) {
    let (new, (at, index)) = (editor.fresh_name(), editor.at);
    let function = &mut editor.seed.function;
    let old = function.blocks[at].label.clone();
    let instructions = function.blocks[at].instructions.split_off(index);
    function.blocks.insert(at + 1, Block { label: new.clone(), instructions });
    let phis = function.instructions_mut().filter(|it| it.opcode() == "phi");
    phis.for_each(|it| it.rename(&old, &new));
    editor.insert(None, branch(&new));
    editor.at = (at + 1, 0);
    (old, new)
}

/// Makes a run of instructions conditional, by a branch or a switch.
pub(super) fn guard(editor: &mut Editor) -> Option<()> {
    let length = seek_run(editor)?;
    let (types, join) = (editor.result_types(), editor.fresh_name());
    let run = &editor.function().blocks[editor.at.0].instructions[editor.at.1..][..length];
    let results = Vec::from_iter(run.iter().filter_map(|it| it.result.clone()));
    // Each result has another value where the run is skipped.
    let mut merged = Vec::new();
    for (result, ty) in results.into_iter().filter_map(|it| types.get(&it).map(|ty| (it, ty))) {
        let other = match Type::parse(ty) {
            Some(ty) => editor.any_value(ty),
            None => editor.existing_value(ty)?,
        };
        merged.push((result, editor.fresh_name(), ty, other));
    }
    let (head, body) = if editor.one_in(4) {
        let value = small_number(editor, 4);
        split(editor, |body| {
            format!(
                "switch i32 {value}, label {join} [\n    i32 0, label {body}\n    i32 3, label {body}\n  ]"
            )
        })
    } else {
        let condition = condition(editor);
        split(editor, |body| format!("br i1 {condition}, label {body}, label {join}"))
    };
    for instruction in &mut editor.seed.function.blocks[editor.at.0].instructions[..length] {
        for (result, inner, ..) in &merged {
            instruction.rename(result, inner);
            instruction
                .result
                .iter_mut()
                .filter(|it| *it == result)
                .for_each(|it| it.clone_from(inner));
        }
    }
    editor.at.1 = length;
    let (_, rest) = split(editor, |rest| format!("br label {rest}"));
    editor.seed.function.instructions_mut().for_each(|it| it.rename(&join, &rest));
    for (result, inner, ty, other) in merged {
        editor.insert(Some(result), format!("phi {ty} [ {inner}, {body} ], [ {other}, {head} ]"));
    }
    Some(())
}

/// Puts a run of instructions in a loop. If it can, one trip passes a result to an operand of the next.
pub(super) fn repeat(editor: &mut Editor) -> Option<()> {
    let length = seek_run(editor)?;
    let last = small_number(editor, MOST_TRIPS);
    let (head, body) = split(editor, |body| format!("br label {body}"));
    let [trip, next, again] = ["", ".next", ".again"].map(|it| format!("{body}{it}{TRIP}"));
    let (types, carried) = (editor.result_types(), editor.fresh_name());
    let run = &editor.function().blocks[editor.at.0].instructions[..length];
    let mut pairs = Vec::new();
    for operand in
        Editor::replaceable(&editor.seed, &run[0]).into_iter().filter(|it| it.bound.is_none())
    {
        let results = run.iter().filter_map(|it| it.result.clone());
        let alike = results.filter(|it| types.get(it) == Some(&operand.ty.to_string()));
        pairs.extend(alike.map(|it| (operand.clone(), it)));
    }
    if let Some((operand, result)) = pairs.choose(&mut editor.rng) {
        editor.replace(operand, carried.clone());
        let phi = format!("phi {} [ {}, {head} ], [ {result}, {body} ]", operand.ty, operand.text);
        editor.insert(Some(carried), phi);
    }
    editor.insert(Some(trip.clone()), format!("phi i32 [ 0, {head} ], [ {next}, {body} ]"));
    editor.at.1 += length;
    editor.insert(Some(next), format!("add i32 {trip}, 1"));
    editor.insert(Some(again.clone()), format!("icmp ult i32 {trip}, {last}"));
    let at = editor.at.0;
    let (_, rest) = split(editor, |rest| format!("br i1 {again}, label {body}, label {rest}"));
    // The edge back to the start has stayed with the loop.
    let phis = editor.seed.function.blocks[at].instructions.iter_mut();
    phis.filter(|it| it.opcode() == "phi").for_each(|it| it.rename(&rest, &body));
    Some(())
}

pub(super) fn early_return(editor: &mut Editor) -> Option<()> {
    seek_run(editor)?;
    let result = match header::return_type(&editor.function().header).to_owned().as_str() {
        "void" => "void".into(),
        ty => format!("{ty} {}", editor.any_value(Type::parse(ty)?)),
    };
    let (condition, exit) = (condition(editor), editor.fresh_name());
    split(editor, |rest| format!("br i1 {condition}, label {exit}, label {rest}"));
    editor.at = (editor.function().blocks.len(), 0);
    editor.seed.function.blocks.push(Block { label: exit, instructions: Vec::new() });
    editor.insert(None, format!("ret {result}"));
    Some(())
}

pub(super) fn swap_targets(editor: &mut Editor) -> Option<()> {
    let swapped = editor.seek(|branch: &Instruction| {
        let labels = Vec::from_iter(branch.uses().into_iter().filter(|it| it.ty == "label"));
        let [first, .., last] = &labels[..] else { return None };
        let edits = [(first.span.clone(), last.name), (last.span.clone(), first.name)];
        Some(splice(&branch.text, edits.into_iter()))
    })?;
    editor.current().text = swapped;
    Some(())
}
