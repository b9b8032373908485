//! An upper bound on each integer of some IR, given the grid that its kernel is launched on. It reads
//! the text itself, so that it owes nothing to the interpreter.

use std::collections::HashMap;

use regex::regex;
use wavesmith_generator::syntax::Grid;

/// The bounds of the values of one function, as far as its lines have been read.
pub struct Ranges<'a> {
    grid: Grid,
    largest: HashMap<&'a str, u128>,
}

impl<'a> Ranges<'a> {
    /// Those that hold at the last of `lines`.
    pub fn at_end_of(lines: &[&'a str], grid: Grid) -> Self {
        let start = lines.iter().rposition(|it| it.starts_with("define ")).unwrap_or(0);
        let mut ranges = Self { grid, largest: HashMap::new() };
        for (name, instruction) in
            lines[start..].iter().filter_map(|it| it.trim().split_once(" = "))
        {
            if let Some(largest) = ranges.bound(instruction) {
                ranges.largest.insert(name, largest);
            }
        }
        ranges
    }

    /// Whether `operand`, an integer of this many bits, is never negative.
    pub fn is_non_negative(&self, operand: &str, bits: u32) -> bool {
        self.of(operand, bits) < 1 << (bits - 1)
    }

    fn of(&self, operand: &str, bits: u32) -> u128 {
        operand.parse().ok().or(self.largest.get(operand).copied()).unwrap_or((1 << bits) - 1)
    }

    fn bound(&self, instruction: &str) -> Option<u128> {
        if let Some(id) = regex!(r"@llvm\.amdgcn\.work(item|group)\.id").captures(instruction) {
            return Some(
                u128::from(if &id[1] == "item" { self.grid.block } else { self.grid.groups }) - 1,
            );
        }
        let (_, [op, bits, a, b]) = regex!(
            r"^(?:tail call [^@]*@llvm\.|)([a-z]+)(?:\.i\d+\(| i1 [^,]+, |[a-z ]* )i(\d+) (?:noundef )?([^ ,]+)(?:, | to )(?:i\d+ )?(?:noundef )?([^ ,)]+)"
        )
        .captures(instruction)?
        .extract();
        let bits = bits.parse().ok().filter(|it| (2..=64).contains(it))?;
        let (shift, a, b) =
            (b.parse::<u32>().ok().filter(|&it| it < bits), self.of(a, bits), self.of(b, bits));
        let largest = match op {
            "add" => a + b,
            "mul" => a * b,
            "shl" => a << shift?,
            "lshr" => a >> shift.unwrap_or(0),
            "and" | "umin" | "urem" => a.min(b),
            "or" | "xor" => (a.max(b) + 1).next_power_of_two() - 1,
            "select" | "umax" => a.max(b),
            "udiv" | "zext" => a,
            _ => return None,
        };
        (largest < 1 << bits).then_some(largest)
    }
}
