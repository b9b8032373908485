//! Asks LLVM's optimiser whether a changed opcode is equivalent. It is if the optimiser, once it knows
//! the grid, makes the same code of the mutant as of the original.

use std::collections::BTreeMap;

use anyhow::Result;
use regex::regex;

use super::ir::without_poison_flags;
use super::original::{File, Original};

/// The optimised functions of a file, by name. There are none if its IR is invalid.
pub struct Optimised(BTreeMap<String, String>);

impl Optimised {
    /// `ir` is that of `file`, with some lines changed.
    pub fn new(file: &File, ir: &str) -> Result<Self> {
        // With these flags a mutant may give poison, which the optimiser is free to replace.
        let mut lines = Vec::from_iter(ir.lines().map(without_poison_flags));
        for kernel in &file.kernels {
            let [groups, block] = kernel.generated.kernel.grid.extents();
            for &line in &kernel.executed_ir {
                let id = regex!(r"@llvm\.amdgcn\.work(item|group)\.id\.([xyz])");
                let Some(id) = id.captures(&lines[line]) else { continue };
                let sizes = if &id[1] == "item" { block } else { groups };
                let size = sizes[usize::from(id[2].as_bytes()[0] - b'x')];
                lines[line] += &format!(", !range !{{i32 0, i32 {size}}}");
            }
        }
        let options = "-x ir --target=amdgcn-amd-amdhsa -nogpulib -O2 -S -emit-llvm - -o -";
        let output = file.builder.compiler.run(options.split(' '), lines.join("\n").as_bytes())?;
        let text = output.text();
        let functions = regex!(r"(?ms)^define [^@]*@([\w.]+)[^\n]*(.*?)^\}").captures_iter(&text);
        Ok(Self(functions.map(|it| (it[1].into(), operations(&it[2]))).collect()))
    }

    /// Whether `kernel` of `file`, with the functions that it calls, is the same in both.
    pub fn agrees(&self, other: &Self, file: &File, kernel: &Original) -> bool {
        let (mut function, mut compared) = ("", false);
        for (line, text) in file.ir.lines().enumerate() {
            if let Some(name) = regex!(r"^define [^@]*@([\w.]+)").captures(text) {
                function = name.extract::<1>().1[0];
            } else if kernel.executed_ir.contains(&line) {
                let ours = self.0.get(function);
                if ours != other.0.get(function) {
                    return false;
                }
                compared |= ours.is_some();
            }
        }
        compared
    }
}

/// `body` without what the optimiser has only inferred about its values.
fn operations(body: &str) -> String {
    let body = regex!(r", ![\w.]+ !\d+| #\d+| range\([^)]*\)").replace_all(body, "");
    regex!(r"\s+").replace_all(&without_poison_flags(&body), " ").into()
}

/// Whether the result at `line` of `ir` is used with a flag, so that a change may make poison there.
pub fn may_poison_user(ir: &str, line: usize) -> bool {
    let mut rest = ir.lines().skip(line).take_while(|it| *it != "}");
    let result = rest.next().and_then(|it| it.split_whitespace().next());
    let uses = |text: &&str| text.split([' ', ',']).any(|it| Some(it) == result);
    // These pass on every bit, so the optimiser cannot overlook a change.
    let keeps_bits = regex!(" (getelementptr|zext|uitofp) ");
    rest.filter(uses).any(|it| !keeps_bits.is_match(it) && without_poison_flags(it) != it)
}
