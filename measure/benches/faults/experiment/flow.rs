//! Assembly text as a graph of instructions.
//!
//! The rules of equivalence ask what can happen on any path, executed or not. They read the text
//! themselves, so that they owe nothing to the emulator or the oracles.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

/// A line of assembly that is an instruction.
pub struct Instruction<'a> {
    /// Its index in the file.
    pub line: usize,
    pub function: &'a str,
    pub mnemonic: &'a str,
    pub operands: Vec<&'a str>,
    pub modifiers: Vec<&'a str>,
}

impl<'a> Instruction<'a> {
    fn parse(line: usize, function: &'a str, text: &'a str) -> Option<Self> {
        let text = text.strip_prefix('\t').filter(|it| it.starts_with(char::is_alphabetic))?;
        let mut words = text.split(';').next()?.split_whitespace();
        let (mnemonic, mut operands) = (words.next()?, Vec::new());
        for word in words.by_ref() {
            operands.push(word.trim_end_matches(','));
            if !word.ends_with(',') {
                break;
            }
        }
        Some(Self { line, function, mnemonic, operands, modifiers: words.collect() })
    }

    /// Whether the mnemonic has any of the space-separated `parts`.
    pub fn is(&self, parts: &str) -> bool {
        parts.split(' ').any(|it| self.mnemonic.contains(it))
    }

    /// The words after the mnemonic.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().chain(&self.modifiers).copied()
    }

    /// Whether it names any register of the operand `other`.
    pub fn names(&self, other: &str) -> bool {
        let Some((file, theirs)) = registers(other) else { return false };
        let mut ours = self.operands.iter().filter_map(|it| registers(it));
        ours.any(|(it, ours)| {
            it == file && ours.start() <= theirs.end() && theirs.start() <= ours.end()
        })
    }
}

/// The file and numbers of `v3`, `s[4:7]`, `-|v1|` or `sext(v2)`.
fn registers(operand: &str) -> Option<(char, RangeInclusive<u32>)> {
    let name = operand.trim_start_matches("sext(").trim_matches(['-', '|', ')']);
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

    /// What some path from the instruction `start` reaches before one at which it `stops`. The
    /// start is the one being removed, so it stops nothing.
    pub fn reach(
        &self,
        start: usize,
        direction: Direction,
        stops: impl Fn(&Instruction) -> bool,
    ) -> Vec<&Instruction<'a>> {
        let (mut seen, mut open, mut reached) = (HashSet::from([start]), vec![start], Vec::new());
        while let Some(from) = open.pop() {
            for &to in &self.edges[direction as usize][from] {
                if seen.insert(to) && !stops(&self.instructions[to]) {
                    open.push(to);
                    reached.push(&self.instructions[to]);
                }
            }
        }
        reached
    }
}
