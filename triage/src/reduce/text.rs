//! Shrinks a source file or a module of IR by deleting lines, and IR also by editing its
//! instructions. Only the compiler checks the syntax, and the reference is compiled anew from each candidate.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use regex::regex;
use strum::VariantArray;
use wavesmith_runner::source::{Behaviour, LaunchFile, Source, SourceRunner};
use wavesmith_runner::{Builder, Program, has_costly_header};

use super::ir::{Change, Module};
use super::search::{Reduction, Step, search};
use super::trail::Trail;
use crate::Failing;

/// The candidates that one reduction may compile.
const BUDGET: usize = 400;
/// The same, where each takes seconds for a library's header or the whole time limit for a hang.
const COSTLY_BUDGET: usize = 16;

pub(super) fn shrink(source: Source, trail: Trail) -> Result<Vec<Failing>> {
    let Failing { builder, symptom, .. } = &trail.best;
    let is_costly = symptom.is_resource_limit() || has_costly_header(builder.config.lang);
    let runner = SourceRunner::new(&source, builder)??;
    let (behaviour, symbol) = (runner.behaviour(), runner.symbol().to_owned());
    drop(runner);
    let budget = if is_costly { COSTLY_BUDGET } else { BUDGET };
    let mut text = Text { source, symbol, behaviour, trail, budget };
    search(&mut text)?;
    text.trail.finish()
}

#[derive(Clone, Copy, VariantArray)]
enum Pass {
    /// Drops the results that the launch expects, which hold only for the code as it is.
    Expectations,
    /// Deletes every comment and empty line at once.
    Comments,
    /// Edits the instructions of IR.
    Instructions,
    /// Deletes a block in braces, or only its first and last lines.
    Blocks,
    /// Deletes runs of lines, from long ones down to single lines.
    Lines,
    /// Shortens the data.
    Data,
}

enum Edit {
    /// Deletes these runs of lines, which are in order.
    Delete(Vec<Range<usize>>),
    Change(Rc<Module>, Change),
    Launch(LaunchFile),
}

struct Text<'a> {
    /// The best source.
    source: Source,
    /// Its kernel's symbol.
    symbol: String,
    /// What its reference does.
    behaviour: Behaviour,
    trail: Trail<'a>,
    budget: usize,
}

impl Reduction for Text<'_> {
    type Pass = Pass;
    type Edit = Edit;
    type Candidate = Source;

    fn passes(&self) -> Vec<Pass> {
        Pass::VARIANTS.into()
    }

    fn propose(&self, pass: Pass) -> Vec<Edit> {
        let (source, lines) = (&self.source, Vec::from_iter(self.source.text.lines()));
        let launches = |with_expectations| {
            let launch =
                source.launch.iter().filter(|it| it.has_expectations() == with_expectations);
            launch.flat_map(LaunchFile::simplifications).map(Edit::Launch).collect()
        };
        let deletions = match pass {
            Pass::Expectations => return launches(true),
            Pass::Data => return launches(false),
            Pass::Instructions => return self.changes(),
            Pass::Comments => vec![comments(&lines, if source.is_ir() { ";" } else { "//" })],
            Pass::Blocks => blocks(&lines),
            Pass::Lines => runs(&lines),
        };
        deletions.into_iter().map(Edit::Delete).collect()
    }

    fn apply(&self, edit: &Edit) -> Source {
        let source = self.source.clone();
        match edit {
            Edit::Delete(runs) => Source { text: without(&source.text, runs), ..source },
            Edit::Change(module, it) => Source { text: module.with(it).print(), ..source },
            Edit::Launch(launch) => Source { launch: Some(launch.clone()), ..source },
        }
    }

    fn is_promising(&self, source: &Source) -> bool {
        *source != self.source
    }

    fn has_budget(&self) -> bool {
        self.budget > 0
    }

    fn test(&mut self, mut batch: Vec<(&Edit, Source)>) -> Result<Step> {
        self.budget -= 1;
        self.adopt(self.trail.best.builder.clone(), batch.swap_remove(0).1).map(Step::of_one)
    }

    fn simplify_config(&mut self) -> Result<bool> {
        for builder in self.trail.plainer_builders() {
            if self.adopt(builder, self.source.clone())? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Text<'_> {
    fn changes(&self) -> Vec<Edit> {
        let module = self.source.is_ir().then(|| Module::parse(&self.source.text, &self.symbol));
        let Some(module) = module.flatten().map(Rc::new) else { return Vec::new() };
        module.changes().into_iter().map(|it| Edit::Change(module.clone(), it)).collect()
    }

    fn adopt(&mut self, builder: Builder, source: Source) -> Result<bool> {
        let Ok(runner) = SourceRunner::new(&source, &builder)? else { return Ok(false) };
        let behaviour = runner.behaviour();
        // Expected results hold only for the code as written, so that code must not change.
        let has_expectations = source.launch.as_ref().is_some_and(LaunchFile::has_expectations);
        if has_expectations && behaviour.digest != self.behaviour.digest
            || behaviour.undefined.is_some() && self.behaviour.undefined.is_none()
        {
            return Ok(false);
        }
        let (_, verdict) = runner.run(source.start)?;
        let is_adopted = self.trail.offer(builder, Program::Source(source.clone()), &verdict)?;
        if is_adopted {
            (self.source, self.behaviour) = (source, behaviour);
        }
        Ok(is_adopted)
    }
}

fn without(text: &str, runs: &[Range<usize>]) -> String {
    let mut is_kept = vec![true; text.lines().count()];
    runs.iter().for_each(|run| is_kept[run.clone()].fill(false));
    // New releases declare an intrinsic by themselves, but a bisection also needs the old ones.
    let names = |line| regex!(r"@llvm\.[\w.]+").find_iter(line).map(|it| it.as_str());
    let kept = text.lines().zip(&is_kept).filter(|(_, kept)| **kept);
    let used: HashSet<&str> = kept.flat_map(|(line, _)| names(line)).collect();
    for (line, kept) in text.lines().zip(&mut is_kept) {
        *kept |=
            line.trim_start().starts_with("declare ") && names(line).any(|it| used.contains(it));
    }
    text.split_inclusive('\n')
        .zip(is_kept)
        .filter_map(|(line, kept)| kept.then_some(line))
        .collect()
}

fn comments(lines: &[&str], leader: &str) -> Vec<Range<usize>> {
    let is_comment = |line: &str| line.is_empty() || line.starts_with(leader);
    (0..lines.len()).filter(|&at| is_comment(lines[at].trim())).map(|at| at..at + 1).collect()
}

/// How many braces are open before each line, and after the last.
fn depths(lines: &[&str]) -> Vec<isize> {
    let opens =
        |line: &str| line.matches('{').count() as isize - line.matches('}').count() as isize;
    let after = lines.iter().scan(0, |depth, line| {
        *depth += opens(line);
        Some(*depth)
    });
    [0].into_iter().chain(after).collect()
}

/// Each block whole, from the longest, and then the first and last line of each.
fn blocks(lines: &[&str]) -> Vec<Vec<Range<usize>>> {
    let (depths, mut open, mut blocks) = (depths(lines), Vec::new(), Vec::new());
    for at in 0..lines.len() {
        if depths[at + 1] > depths[at] {
            open.push(at);
        }
        while let Some(first) = open.pop_if(|first| depths[*first] >= depths[at + 1]) {
            blocks.extend((depths[first] == depths[at + 1]).then_some(first..at + 1));
        }
    }
    blocks.sort_by_key(|it| std::cmp::Reverse(it.len()));
    let nested = blocks.iter().filter(|it| depths[it.start] > 0);
    let unwrapped = nested.map(|it| vec![it.start..it.start + 1, it.end - 1..it.end]);
    blocks.iter().map(|it| vec![it.clone()]).chain(unwrapped).collect()
}

/// Runs of each power of two in length that leave the braces balanced. Later lines come first,
/// since they use what earlier ones define.
fn runs(lines: &[&str]) -> Vec<Vec<Range<usize>>> {
    let depths = depths(lines);
    let lengths = (0..=lines.len().max(1).ilog2()).rev().map(|it| 1 << it);
    let ends = |length: usize| (length..=lines.len()).rev().step_by(length);
    let all = lengths.flat_map(|length| ends(length).map(move |end| end - length..end));
    all.filter(|it| depths[it.start] == depths[it.end]).map(|it| vec![it]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_block_is_deleted_whole_or_unwrapped() {
        let text = "void k() {\r\n  if (a) {\r\n    b;\r\n  } else {\r\n    c;\r\n  }\r\n}";
        let results =
            blocks(&Vec::from_iter(text.lines())).into_iter().map(|it| without(text, &it));
        assert_eq!(
            Vec::from_iter(results),
            ["", "void k() {\r\n}", "void k() {\r\n    b;\r\n  } else {\r\n    c;\r\n}"]
        );
    }

    #[test]
    fn an_intrinsic_that_is_still_called_keeps_its_declaration() {
        let text = "call @llvm.a()\ndeclare @llvm.a()\ndeclare @llvm.b()\n";
        assert_eq!(without(text, &[1..2, 2..3]), "call @llvm.a()\ndeclare @llvm.a()\n");
    }

    proptest! {
        #[test]
        fn every_edit_shortens_any_text_and_keeps_its_balance(text in "[a{}\r\n]{0,60}") {
            let lines = Vec::from_iter(text.lines());
            let balance = |text: &str| depths(&[text])[1];
            let whole_blocks = blocks(&lines).into_iter().filter(|it| it.len() == 1);
            for edit in runs(&lines).into_iter().chain(whole_blocks) {
                let shorter = without(&text, &edit);
                prop_assert!(shorter.len() < text.len());
                prop_assert_eq!(balance(&shorter), balance(&text));
            }
        }
    }
}
