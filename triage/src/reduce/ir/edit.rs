//! The edits that make a function smaller.
//!
//! Nearly all keep the IR valid, so that one candidate cannot spoil the compile of a whole batch. Each names
//! what it changes, and not its position, so that the edits that work can be made together.

use std::collections::HashMap;

use wavesmith_ir_edit::{Block, Function, Id, Instruction, Use, uses};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Edit {
    /// Makes a branch go to this block always.
    Fold(Id, String),
    /// Deletes an instruction whose result is unused.
    Delete(Id),
    /// Deletes an instruction, and uses this value for its result.
    Replace(Id, String),
    /// Replaces a flat pointer by this one, which has this type.
    Uncast(Id, String, String),
    /// In one instruction, replaces the first value by the second.
    Operand(Id, String, String),
    /// Appends this block to its only predecessor.
    Merge(String),
    /// Drops an instruction's flags, attributes and metadata.
    Strip(Id),
    /// Drops the unused parameters at the end of a kernel's list.
    TrimParameters,
}

impl Edit {
    /// The edits for `function`. Within each kind the later instructions come first, since all that
    /// only they use goes with them.
    pub fn all(function: &Function) -> Vec<Self> {
        let every_use = Vec::from_iter(function.instructions().flat_map(Instruction::uses));
        let types: HashMap<_, _> = every_use.iter().map(|it| (it.name, it.ty)).collect();
        let is_shared = |name| every_use.iter().filter(|it| it.name == name).count() > 1;
        let [mut cuts, mut values, mut details] = [const { Vec::new() }; 3];
        for block in function.blocks.iter().rev() {
            for (at, it) in block.instructions.iter().enumerate().rev() {
                match it.result.as_deref().and_then(|name| types.get(name)) {
                    Some(ty) => {
                        let found = replacements(function, block, at, ty).into_iter();
                        values.extend(found.map(|value| Self::Replace(it.id, value)));
                        if *ty == "ptr" {
                            let origins = origins(function, it).into_iter();
                            values.extend(
                                origins.map(|to| Self::Uncast(it.id, to.name.into(), to.ty.into())),
                            );
                        }
                    }
                    None if at + 1 < block.instructions.len() => cuts.push(Self::Delete(it.id)),
                    None if it.successors().count() > 1 => {
                        cuts.extend(it.successors().map(|to| Self::Fold(it.id, to.into())));
                    }
                    None => {}
                }
                for Use { ty, name, .. } in it.uses() {
                    if let Some(zero) = zero(ty).filter(|_| is_shared(name))
                        && function.has_value(name)
                    {
                        details.push(Self::Operand(it.id, name.into(), zero.into()));
                    }
                }
                details.extend((it.stripped() != it.text).then_some(Self::Strip(it.id)));
            }
            let merges = function.sole_predecessor(&block.label).is_some();
            cuts.extend(merges.then(|| Self::Merge(block.label.clone())));
        }
        details.extend(function.header.contains("amdgpu_kernel").then_some(Self::TrimParameters));
        [cuts, values, details].concat()
    }

    /// Makes the edit, unless an earlier one has removed something that it names.
    pub fn apply(&self, function: &mut Function) -> Option<()> {
        let used = function.used_names();
        match self {
            Self::Fold(id, to) => {
                let branch = function.get_mut(*id)?;
                branch.successors().find(|it| it == to)?;
                branch.text = format!("br label {to}");
                function.prune();
            }
            Self::Delete(id) => {
                let result = &function.get_mut(*id)?.result;
                result.as_ref().is_none_or(|it| !used.contains(it)).then_some(())?;
                function.replace(*id, None);
            }
            Self::Replace(id, value) => {
                function.has_value(value).then(|| function.replace(*id, Some(value)))?;
            }
            Self::Uncast(id, pointer, ty) => {
                let flat = function.get_mut(*id)?.result.clone()?;
                function.has_value(pointer).then(|| function.retype(&flat, "ptr", ty))?;
                function.replace(*id, Some(pointer));
            }
            Self::Operand(id, from, to) => function.get_mut(*id)?.rename(from, to),
            Self::Merge(label) => function.merge(label)?,
            Self::Strip(id) => {
                let instruction = function.get_mut(*id)?;
                instruction.text = instruction.stripped();
            }
            Self::TrimParameters => function.trim_parameters(),
        }
        function.remove_dead_code(&used);
        Some(())
    }
}

/// The values of type `ty` that may stand for the instruction `at` of `block`. Each dominates it.
fn replacements(function: &Function, block: &Block, at: usize, ty: &str) -> Vec<String> {
    let instruction = &block.instructions[at];
    let mut values = Vec::from_iter(zero(ty));
    values.extend((ty == "i1").then_some("true"));
    if let Some((_, pairs)) = instruction.incoming() {
        let incoming = pairs.iter().map(|(value, _)| *value);
        values.extend(incoming.filter(|it| pairs.len() == 1 || !it.starts_with('%')));
        return values.into_iter().map(Into::into).collect();
    }
    // Looking through an operand undoes a pair of casts.
    let mut operands = instruction.uses();
    let defines_operand = |it: &&Instruction| {
        operands.iter().any(|operand| Some(operand.name) == it.result.as_deref())
    };
    let definitions = function.instructions().filter(defines_operand);
    let deeper = definitions.filter(|it| it.opcode() != "phi").flat_map(Instruction::uses);
    operands.extend(Vec::from_iter(deeper));
    if instruction.opcode() == "load" {
        let pointer = operands.first().map(|it| it.name);
        let mut stores = block.instructions[..at].iter().rev().filter_map(Instruction::stored);
        let last = stores.find(|(.., to)| Some(*to) == pointer);
        values.extend(last.filter(|(stored, ..)| *stored == ty).map(|(_, value, _)| value));
        operands.extend(uses(&function.header));
    }
    values.extend(operands.iter().filter(|it| it.ty == ty).map(|it| it.name));
    values.into_iter().map(Into::into).collect()
}

/// The pointers into one address space that the flat pointer from `instruction` may have been made of.
/// Clang passes a kernel's pointers through memory or through an integer.
fn origins<'a>(function: &'a Function, instruction: &'a Instruction) -> Vec<Use<'a>> {
    let mut pointers = match instruction.opcode() {
        "addrspacecast" => instruction.uses(),
        "load" | "inttoptr" => uses(&function.header),
        _ => Vec::new(),
    };
    pointers.retain(|it| it.ty.starts_with("ptr "));
    pointers
}

/// A null pointer would make a poor test, even where it is never used.
fn zero(ty: &str) -> Option<&'static str> {
    match ty {
        "i1" => Some("false"),
        "half" | "bfloat" | "float" | "double" => Some("0.0"),
        _ if ty.contains("ptr") => None,
        _ if ty.starts_with('i') => Some("0"),
        _ => ty.starts_with(['<', '[']).then_some("zeroinitializer"),
    }
}
