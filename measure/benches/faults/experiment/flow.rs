//! Assembly text as a graph of instructions.
//!
//! The rules of equivalence ask what can happen on any path, executed or not. They read the text
//! themselves, so that they owe nothing to the emulator or the oracles.

use std::collections::{HashMap, HashSet};
use std::ops::{RangeBounds, RangeInclusive};

/// The instructions that leave a function.
pub const CALLS: &str = "s_swappc s_setpc";

/// An instruction, or one operation of a dual-issue pair.
pub struct Instruction<'a> {
    /// The index of its line in the file.
    pub line: usize,
    pub function: &'a str,
    pub mnemonic: &'a str,
    /// Its mnemonic as GFX9 would spell it, which is what the rules go by.
    pub name: String,
    pub operands: Vec<&'a str>,
    pub modifiers: Vec<&'a str>,
    /// What stands before it and after it on its line, which is the rest of a pair.
    pub around: [&'a str; 2],
}

impl<'a> Instruction<'a> {
    /// The operations of a pair come in an order in which neither overwrites a source of the other.
    fn parse(line: usize, function: &'a str, text: &'a str) -> Vec<Self> {
        let text = text.strip_prefix('\t').filter(|it| it.starts_with(char::is_alphabetic));
        let Some(text) = text.and_then(|it| it.split(';').next()) else { return Vec::new() };
        let operation = |own: &'a str, around| {
            let mut words = own.split_whitespace();
            let (mnemonic, mut operands) = (words.next().unwrap_or_default(), Vec::new());
            for word in words.by_ref() {
                operands.push(word.trim_end_matches(','));
                if !word.ends_with(',') {
                    break;
                }
            }
            let (name, modifiers) = (oldest_name(mnemonic), words.collect());
            Self { line, function, mnemonic, name, operands, modifiers, around }
        };
        let Some((x, y)) = text.split_once(" :: ") else { return vec![operation(text, ["", ""])] };
        let [x, y] = [
            operation(x, ["", &text[x.len()..]]),
            operation(y, [&text[..text.len() - y.len()], ""]),
        ];
        if y.names(x.operands[0]) { vec![y, x] } else { vec![x, y] }
    }

    /// Whether its name has any of the space-separated `parts`.
    pub fn is(&self, parts: &str) -> bool {
        parts.split(' ').any(|it| self.name.contains(it))
    }

    pub fn is_returning_atomic(&self) -> bool {
        let returns = |it: &str| it == "glc" || it == "sc0" || it.ends_with("_RETURN");
        self.is("_atomic") && self.words().any(returns)
    }

    pub fn is_vector_alu(&self) -> bool {
        self.mnemonic.starts_with("v_")
    }

    /// The operands that it writes, other than the implicit ones.
    pub fn results(&self) -> &[&'a str] {
        let is_memory = self.is("_store _atomic ds_");
        let returns = self.is("_rtn _read permute swizzle") || self.is_returning_atomic();
        let count = match () {
            _ if is_memory && !returns || self.is("s_cmp s_bitcmp s_cbranch s_set s_wait") => 0,
            _ if self.is("v_cmpx") && self.operands.len() == 2 => 0,
            _ if self.is("_co_ div_scale mad_u64 mad_i64 _swap_b") => 2,
            _ => 1,
        };
        &self.operands[..count.min(self.operands.len())]
    }

    /// Whether it may change any register of the operand `other`.
    pub fn may_write(&self, other: &str) -> bool {
        self.is(CALLS) || self.is("gpr_idx") || self.names_in(..self.results().len(), other)
    }

    /// Whether it may turn on a lane that is off.
    pub fn may_widen_exec(&self) -> bool {
        match self.operands[..] {
            ["exec", "exec", _] | ["exec_lo", "exec_lo", _] if self.is("s_and") => false,
            [first, ..] if first.starts_with("exec") => true,
            _ => self.is("saveexec") && !self.is("s_and_saveexec"),
        }
    }

    /// The words after the mnemonic.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().chain(&self.modifiers).copied()
    }

    /// Whether it names any register of the operand `other`.
    pub fn names(&self, other: &str) -> bool {
        self.names_in(.., other)
    }

    /// Whether its operands at these `positions` do.
    pub fn names_in(&self, positions: impl RangeBounds<usize>, other: &str) -> bool {
        let Some((file, theirs)) = registers(other) else { return false };
        let chosen = self.operands.iter().enumerate().filter(|(at, _)| positions.contains(at));
        let mut ours = chosen.filter_map(|(_, it)| registers(it));
        ours.any(|(it, ours)| {
            it == file && ours.start() <= theirs.end() && theirs.start() <= ours.end()
        })
    }
}

/// `mnemonic` with its encoding, under the first name that its instruction had.
fn oldest_name(mnemonic: &str) -> String {
    let (name, suffix) = wavesmith_isa::split_encoding(mnemonic);
    format!("{}{suffix}", wavesmith_isa::synonyms(&name).next().unwrap_or_default())
}

/// The bits of an operand that is an integer.
pub fn number(operand: &str) -> Option<u32> {
    match operand.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => operand.parse().ok().map(i32::cast_unsigned),
    }
}

/// The file and numbers of `v3`, `s[4:7]`, `-|v1|`, `v1.h` or `sext(v2)`.
pub fn registers(operand: &str) -> Option<(char, RangeInclusive<u32>)> {
    let name = operand.trim_start_matches("sext(").trim_matches(['-', '|', ')']);
    let name = name.trim_end_matches(".l").trim_end_matches(".h");
    let numbers = name.strip_prefix(['v', 's', 'a'])?.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    Some((name.chars().next()?, first.parse().ok()?..=last.parse().ok()?))
}

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

pub struct Flow<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// For each direction, the neighbours of each instruction within its function.
    edges: [Vec<Vec<usize>>; 2],
}

impl<'a> Flow<'a> {
    pub fn new(assembly: &'a str) -> Self {
        let (mut instructions, mut labels, mut function) = (Vec::new(), HashMap::new(), "");
        for (line, text) in assembly.lines().enumerate() {
            match text.split(' ').next().and_then(|it| it.strip_suffix(':')) {
                Some(label) if label.starts_with(".L") => {
                    _ = labels.insert(label, instructions.len())
                }
                Some(name) => function = name,
                None => instructions.extend(Instruction::parse(line, function, text)),
            }
        }
        let mut edges = [(); 2].map(|()| vec![Vec::new(); instructions.len()]);
        for (from, it) in instructions.iter().enumerate() {
            let target = it.operands.first().and_then(|it| labels.get(it)).copied();
            let next = (!it.is("s_branch s_endpgm s_setpc")).then_some(from + 1);
            for to in target.into_iter().chain(next).filter(|&to| to < instructions.len()) {
                edges[Direction::Forward as usize][from].push(to);
                edges[Direction::Backward as usize][to].push(from);
            }
        }
        Self { instructions, edges }
    }

    /// The index of the first instruction of `function`.
    pub fn entry_of(&self, function: &str) -> usize {
        self.instructions.iter().take_while(|it| it.function != function).count()
    }

    /// What some path from the instruction `start` reaches before one at which it `stops`. The
    /// start is the one being removed, so it stops nothing.
    pub fn reach(
        &self,
        start: usize,
        direction: Direction,
        stops: impl Fn(&Instruction) -> bool,
    ) -> Vec<&Instruction<'a>> {
        let reached = self.reach_with_stops(start, direction, &stops).into_iter();
        let others = reached.filter(|&at| at != start).map(|at| &self.instructions[at]);
        others.filter(|it| !stops(it)).collect()
    }

    /// The indices of those, of the instructions at which the paths stop, and of a start in a loop.
    pub fn reach_with_stops(
        &self,
        start: usize,
        direction: Direction,
        stops: impl Fn(&Instruction) -> bool,
    ) -> Vec<usize> {
        let (mut seen, mut open, mut reached) = (HashSet::new(), vec![start], Vec::new());
        while let Some(from) = open.pop() {
            for &to in self.edges[direction as usize][from].iter().filter(|&&it| seen.insert(it)) {
                reached.push(to);
                open.extend((!stops(&self.instructions[to])).then_some(to));
            }
        }
        reached
    }
}
