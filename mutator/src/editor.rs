//! A function that is being mutated, with a position in it at which instructions are inserted.

use std::collections::{HashMap, HashSet};

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use wavesmith_ir_edit::{Function, Id, Instruction, uses};

use crate::header::{self, Convention};
use crate::operands::{Replaceable, Value, callee, replaceable};
use crate::types::{Type, one_of};
use crate::{Seed, promises};

/// Ends the names of the values that make a new loop end.
pub(crate) const TRIP: &str = ".trip";

pub(crate) struct Editor {
    pub seed: Seed,
    /// The release of LLVM that must be able to read the result.
    pub release: u32,
    pub rng: ChaCha8Rng,
    /// The positions of a block and of the current instruction in it. New ones go before that.
    pub at: (usize, usize),
    /// The values that have had a use, or that a mutation has made. They go once they are unused.
    removable: HashSet<String>,
    names: usize,
}

impl Editor {
    pub fn new(seed: Seed, release: u32, rng: ChaCha8Rng) -> Self {
        let removable = seed.function.used_names();
        Self { seed, release, rng, at: (0, 0), removable, names: 0 }
    }

    /// Makes an edit, or else leaves the function as it was.
    pub fn attempt(&mut self, edit: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let before = self.seed.clone();
        if edit(self).is_none() || self.function().to_string() == before.function.to_string() {
            self.seed = before;
            return None;
        }
        // A later mutation would be wasted on dead code.
        self.seed.function.remove_dead_code(&self.removable);
        Some(())
    }

    pub fn finish(mut self) -> Seed {
        promises::remove_broken(&mut self.seed.function);
        self.seed
    }

    pub fn function(&self) -> &Function {
        &self.seed.function
    }

    pub fn convention(&self) -> Convention {
        header::convention(&self.function().header)
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        one_of(&mut self.rng, choices)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.random_ratio(1, count)
    }

    pub fn current(&mut self) -> &mut Instruction {
        &mut self.seed.function.blocks[self.at.0].instructions[self.at.1]
    }

    /// Moves to a random instruction for which `find` has a result, and gives that. It is never a phi,
    /// so instructions can be inserted before it, and never one that makes a new loop end.
    pub fn seek<T>(&mut self, find: impl Fn(&Instruction) -> Option<T>) -> Option<T> {
        let is_open = |it: &Instruction| {
            it.opcode() != "phi" && !it.result.as_ref().is_some_and(|it| it.ends_with(TRIP))
        };
        let mut found = Vec::new();
        for (block, it) in self.seed.function.blocks.iter().enumerate() {
            let others = it.instructions.iter().enumerate().filter(|(_, it)| is_open(it));
            found.extend(others.filter_map(|(index, it)| Some(((block, index), find(it)?))));
        }
        let chosen = (!found.is_empty()).then(|| self.rng.random_range(0..found.len()))?;
        let (at, result) = found.swap_remove(chosen);
        self.at = at;
        Some(result)
    }

    /// The operands of `instruction` that any other value can replace.
    pub fn replaceable(seed: &Seed, instruction: &Instruction) -> Vec<Replaceable> {
        let declaration = callee(instruction).and_then(|it| seed.declarations.get(it));
        replaceable(instruction, declaration.map(String::as_str))
    }

    /// Moves to a random instruction that has a wanted operand, and gives that operand.
    pub fn seek_operand(
        &mut self,
        is_wanted: impl Fn(&Replaceable) -> bool,
    ) -> Option<Replaceable> {
        let seed = self.seed.clone();
        let operands = self.seek(|it| {
            let wanted =
                Vec::from_iter(Self::replaceable(&seed, it).into_iter().filter(&is_wanted));
            (!wanted.is_empty()).then_some(wanted)
        })?;
        operands.choose(&mut self.rng).cloned()
    }

    /// Replaces an operand of the current instruction by `value`, which is brought within its bound.
    pub fn replace(&mut self, Replaceable { ty, span, bound, .. }: &Replaceable, value: String) {
        let value = self.bounded(*ty, value, *bound);
        self.current().text.replace_range(span.clone(), &value);
    }

    pub fn bounded(&mut self, ty: Type, value: String, bound: Option<u32>) -> String {
        let (opcode, constant) = match bound {
            Some(bound) if bound.is_power_of_two() => ("and", bound - 1),
            Some(bound) => ("urem", bound),
            None => return value,
        };
        self.emit(format!("{opcode} {ty} {value}, {}", ty.splat(&constant.to_string())))
    }

    /// A name for a value or a block that the function does not have yet.
    pub fn fresh_name(&mut self) -> String {
        loop {
            self.names += 1;
            let (name, function) = (format!("%m{}", self.names), self.function());
            if !function.has_value(&name) && function.blocks.iter().all(|it| it.label != name) {
                self.removable.insert(name.clone());
                return name;
            }
        }
    }

    /// Inserts an instruction. Mutations go by position, so its id does not matter.
    pub fn insert(&mut self, result: Option<String>, text: String) {
        let (block, index) = self.at;
        let instruction = Instruction { id: Id(usize::MAX), result, text };
        self.seed.function.blocks[block].instructions.insert(index, instruction);
        self.at.1 += 1;
    }

    /// Inserts an instruction that has a result, and gives the name of that.
    pub fn emit(&mut self, text: String) -> String {
        let name = self.fresh_name();
        self.insert(Some(name.clone()), text);
        name
    }

    /// Removes the current instruction, and puts `value` wherever its result was used.
    pub fn replace_current(&mut self, value: &str) {
        let removed = self.seed.function.blocks[self.at.0].instructions.remove(self.at.1);
        if let Some(result) = removed.result {
            self.seed.function.instructions_mut().for_each(|it| it.rename(&result, value));
        }
    }

    /// Inserts a call of the intrinsic `llvm.{name}`, and declares that.
    pub fn call(&mut self, name: &str, result: Type, arguments: &[(Type, &str)]) -> String {
        let name = format!("llvm.{name}");
        // An `i1` is the flag of `abs`, `ctlz` or `cttz`, unless the result is one too.
        let parameter = |(ty, _): &(Type, _)| match ty.bits == 1 && result.bits > 1 {
            true => format!("{ty} immarg"),
            false => ty.to_string(),
        };
        let parameters = Vec::from_iter(arguments.iter().map(parameter)).join(", ");
        let declaration = format!("declare {result} @{name}({parameters})");
        self.seed.declarations.entry(name.clone()).or_insert(declaration);
        let arguments = Vec::from_iter(arguments.iter().map(|(ty, it)| format!("{ty} {it}")));
        self.emit(format!("call {result} @{name}({})", arguments.join(", ")))
    }

    /// Adds a parameter, which the launch will fill.
    pub fn new_parameter(&mut self, ty: &str) -> String {
        let name = self.fresh_name();
        let mut parameters = header::parameters(&self.function().header);
        parameters.push(format!("{ty} {name}"));
        header::set_parameters(&mut self.seed.function.header, &parameters);
        name
    }

    /// The type of each result that is used. The text of an instruction does not always state it.
    pub fn result_types(&self) -> HashMap<String, String> {
        let all = self.function().instructions().flat_map(Instruction::uses);
        all.map(|it| (it.name.into(), it.ty.into())).collect()
    }

    /// The parameters, and the results that dominate the current instruction.
    pub fn values(&self) -> Vec<Value> {
        let (function, types) = (self.function(), self.result_types());
        let parameters = uses(&function.header).into_iter();
        let mut values =
            Vec::from_iter(parameters.map(|it| Value { ty: it.ty.into(), text: it.name.into() }));
        let successors = successors(function);
        for (at, block) in function.blocks.iter().enumerate() {
            let count = match at == self.at.0 {
                true => self.at.1,
                false if dominates(&successors, at, self.at.0) => block.instructions.len(),
                false => 0,
            };
            let results = block.instructions[..count].iter().flat_map(|it| it.result.clone());
            values.extend(
                results.filter_map(|text| Some(Value { ty: types.get(&text)?.clone(), text })),
            );
        }
        values
    }

    /// A random one of [`Self::values`] that has exactly the type `ty`.
    pub fn existing_value(&mut self, ty: &str) -> Option<String> {
        let values = Vec::from_iter(self.values().into_iter().filter(|it| it.ty == ty));
        values.choose(&mut self.rng).map(|it| it.text.clone())
    }

    /// A value of type `ty` that is not a constant.
    pub fn variable(&mut self, ty: Type) -> String {
        if let Some(value) = self.existing_value(&ty.to_string()).filter(|_| !self.one_in(4)) {
            return value;
        }
        let values = self.values().into_iter();
        let numbers = Vec::from_iter(values.filter_map(|it| Some((Type::parse(&it.ty)?, it.text))));
        match numbers.choose(&mut self.rng).filter(|_| !self.one_in(4)) {
            Some((from, value)) => self.convert(value, *from, ty),
            None => {
                let from = Type { is_float: ty.is_float, ..Type::I32 };
                let parameter = self.new_parameter(&from.to_string());
                self.convert(&parameter, from, ty)
            }
        }
    }

    /// A constant or a variable.
    pub fn any_value(&mut self, ty: Type) -> String {
        if self.rng.random() { ty.constant(None, &mut self.rng) } else { self.variable(ty) }
    }

    /// An `i32` that differs in each lane.
    pub fn lane(&mut self) -> String {
        let i32 = Type::I32;
        if self.convention() != Convention::Graphics {
            return self.call("amdgcn.workitem.id.x", i32, &[]);
        }
        let low = self.call("amdgcn.mbcnt.lo", i32, &[(i32, "-1"), (i32, "0")]);
        self.call("amdgcn.mbcnt.hi", i32, &[(i32, "-1"), (i32, &low)])
    }
}

/// For each block, the positions of its successors.
fn successors(function: &Function) -> Vec<Vec<usize>> {
    let position = |label: &str| function.blocks.iter().position(|it| it.label == label);
    function.blocks.iter().map(|it| it.successors().filter_map(position).collect()).collect()
}

/// Whether every path from the entry to `block` leads through `dominator`.
fn dominates(successors: &[Vec<usize>], dominator: usize, block: usize) -> bool {
    let (mut is_reached, mut pending) = (vec![false; successors.len()], vec![0]);
    while let Some(next) = pending.pop() {
        if next != dominator && !std::mem::replace(&mut is_reached[next], true) {
            pending.extend(&successors[next]);
        }
    }
    !is_reached[block]
}
