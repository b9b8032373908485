//! A function's blocks, and the changes to them that keep the IR valid.

use std::collections::HashSet;
use std::fmt;

use wavesmith_ir_text::splice;

use crate::instruction::{Id, Instruction, uses};

/// The definition of a function.
#[derive(Clone, Debug)]
pub struct Function {
    /// From `define` up to the opening brace.
    pub header: String,
    /// The entry block comes first.
    pub blocks: Vec<Block>,
}

/// A basic block.
#[derive(Clone, Debug)]
pub struct Block {
    /// Its name, with the `%`.
    pub label: String,
    /// The terminator comes last.
    pub instructions: Vec<Instruction>,
}

impl Block {
    /// The blocks that it branches to, once for each edge.
    pub fn successors(&self) -> impl Iterator<Item = &str> {
        self.instructions.last().into_iter().flat_map(Instruction::successors)
    }
}

impl Function {
    /// The instructions of all its blocks, in order.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|it| &it.instructions)
    }

    /// The same, to be changed.
    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|it| &mut it.instructions)
    }

    /// The instruction `id`, unless it has been removed.
    pub fn get_mut(&mut self, id: Id) -> Option<&mut Instruction> {
        self.instructions_mut().find(|it| it.id == id)
    }

    /// Whether `operand` is a constant, a parameter or the result of an instruction.
    pub fn has_value(&self, operand: &str) -> bool {
        !operand.starts_with('%')
            || uses(&self.header).iter().any(|it| it.name == operand)
            || self.instructions().any(|it| it.result.as_deref() == Some(operand))
    }

    /// The values and blocks that some instruction mentions.
    pub fn used_names(&self) -> HashSet<String> {
        self.instructions().flat_map(Instruction::uses).map(|it| it.name.into()).collect()
    }

    fn remove(&mut self, is_unwanted: impl Fn(&Instruction) -> bool) {
        self.blocks.iter_mut().for_each(|it| it.instructions.retain(|it| !is_unwanted(it)));
    }

    /// Removes an instruction, and puts `value` wherever its result was used.
    pub fn replace(&mut self, id: Id, value: Option<&str>) {
        if let Some((result, value)) = self.get_mut(id).and_then(|it| it.result.clone()).zip(value)
        {
            self.instructions_mut().for_each(|it| it.rename(&result, value));
        }
        self.remove(|it| it.id == id);
    }

    /// Changes the type of `pointer`, and of those that are computed from it, wherever they are used.
    pub fn retype(&mut self, pointer: &str, from: &str, to: &str) {
        let mut pending = vec![pointer.to_owned()];
        while let Some(pointer) = pending.pop() {
            for it in self.instructions_mut() {
                let starts = it.uses().into_iter().filter(|it| it.name == pointer);
                let before = starts
                    .filter_map(|used| it.text[..used.span.start].trim_end().strip_suffix(from));
                let spans = Vec::from_iter(before.map(|text| text.len()..text.len() + from.len()));
                if !spans.is_empty() && it.opcode() == "getelementptr" {
                    pending.extend(it.result.clone());
                }
                it.text = splice(&it.text, spans.into_iter().map(|span| (span, to)));
            }
        }
    }

    /// Removes what is no longer used, of the values that were `used_before`. Code that was dead from
    /// the start stays, since at -O0 it can be what the fault needs.
    pub fn remove_dead_code(&mut self, used_before: &HashSet<String>) {
        loop {
            let used = self.used_names();
            let has_died = |name: &String| used_before.contains(name) && !used.contains(name);
            let is_dead =
                |it: &Instruction| it.result.as_ref().is_some_and(has_died) && !it.has_effect();
            if !self.instructions().any(is_dead) {
                return;
            }
            self.remove(is_dead);
        }
    }

    /// Removes the blocks that cannot be reached, and the entries of phis whose edges are gone.
    pub fn prune(&mut self) {
        let mut reached = Vec::from_iter(self.blocks.first().map(|it| it.label.clone()));
        let mut edges = Vec::new();
        let mut next = 0;
        while let Some(from) = reached.get(next).cloned() {
            for to in self.blocks.iter().filter(|it| it.label == from).flat_map(Block::successors) {
                edges.push((from.clone(), to.to_owned()));
                if !reached.iter().any(|it| it == to) {
                    reached.push(to.into());
                }
            }
            next += 1;
        }
        self.blocks.retain(|it| reached.contains(&it.label));
        for Block { label, instructions } in &mut self.blocks {
            let predecessors = edges.iter().filter(|(_, to)| to == label);
            for phi in instructions {
                let Some((start, pairs)) = phi.incoming() else { break };
                let entries = predecessors.clone().filter_map(|(from, _)| {
                    let (value, _) = pairs.iter().find(|(_, block)| block == from)?;
                    Some(format!("[ {value}, {from} ]"))
                });
                phi.text = format!("{start}{}", Vec::from_iter(entries).join(", "));
            }
        }
    }

    /// The position of the block that can take in the block `label`: its only predecessor, if that
    /// has no other successor.
    pub fn sole_predecessor(&self, label: &str) -> Option<usize> {
        let leads_here = |at: &usize| self.blocks[*at].successors().any(|it| it == label);
        match Vec::from_iter((0..self.blocks.len()).filter(leads_here))[..] {
            [at] if self.blocks[at].successors().count() == 1 => Some(at),
            _ => None,
        }
    }

    /// Appends the block `label` to its sole predecessor.
    pub fn merge(&mut self, label: &str) -> Option<()> {
        let into = self.sole_predecessor(label)?;
        let at = self.blocks.iter().position(|it| it.label == label).filter(|&at| at != into)?;
        for phi in self.blocks[at].instructions.clone() {
            let Some((_, pairs)) = phi.incoming() else { break };
            self.replace(phi.id, pairs.first().map(|(value, _)| *value));
        }
        let moved = std::mem::take(&mut self.blocks[at].instructions);
        self.blocks[into].instructions.pop();
        self.blocks[into].instructions.extend(moved);
        let merged = self.blocks[into].label.clone();
        self.instructions_mut().for_each(|it| it.rename(label, &merged));
        self.blocks.remove(at);
        Some(())
    }

    /// Removes the unused parameters at the end of the list. The others keep their places in a launch.
    pub fn trim_parameters(&mut self) {
        let (parameters, used) = (uses(&self.header), self.used_names());
        let kept = parameters.iter().rfind(|it| used.contains(it.name));
        if let Some((kept, last)) = kept.zip(parameters.last()) {
            let unused = kept.span.end..last.span.end;
            self.header.replace_range(unused, "");
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {{", self.header)?;
        for Block { label, instructions } in &self.blocks {
            writeln!(f, "\n{}:", label.trim_start_matches('%'))?;
            for Instruction { result, text, .. } in instructions {
                match result {
                    Some(result) => writeln!(f, "  {result} = {text}")?,
                    None => writeln!(f, "  {text}")?,
                }
            }
        }
        writeln!(f, "}}")
    }
}
