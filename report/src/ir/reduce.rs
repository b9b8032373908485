//! Reduces the IR of a back-end fault with the toolchain's `llvm-reduce`.
//!
//! Left to itself, `llvm-reduce` soon makes IR with undefined behaviour, for which any code is
//! right. So each candidate is first interpreted, and what it does is then asked of its machine
//! code. If the kernel's atomics contend, no one execution says what is right, and the candidate
//! must instead still do what the source does.
//!
//! The test that `llvm-reduce` starts is one line of shell. It passes each candidate's path through
//! a FIFO to this process, which keeps the count of steps and the best candidate.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::Result;
use nix::sys::stat::Mode;
use regex::regex;
use serde::Serialize;
use wavesmith_ir::Module;
use wavesmith_oracle::{Artifacts, Checker, Stage, Trial};
use wavesmith_toolchain::{Build, Cancellation, Compiler, Error, Ir};

use super::tidy;
use super::trial::{IrTrial, has_data_race};
use crate::rebuilt::{Fault, Rebuilt};

const TOOL: &str = "llvm-reduce";
/// The candidates that may be compiled, and those that may be looked at.
const COMPILES: usize = 120;
const CANDIDATES: usize = 1000;
const TEST: &str = r#"echo "$2" >"$0" && read -r status <"$1" && exit "$status""#;

/// IR that fails as a finding does.
pub struct Reduced {
    pub text: String,
    pub fault: Fault,
}

/// Why a finding has no reduced IR.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skipped {
    NotBackEnd,
    Known,
    Unreduced,
    Linked,
    NoTool,
    Hangs,
    Elusive,
}

pub fn reduce(rebuilt: &Rebuilt) -> Result<Result<Reduced, Skipped>> {
    let (finding, named) = (rebuilt.finding, rebuilt.with_names());
    let obstacles = [
        (finding.symptom.stage != Stage::Isa, Skipped::NotBackEnd),
        (finding.known.as_ref().is_some_and(|it| !it.returned), Skipped::Known),
        (!finding.reduced, Skipped::Unreduced),
        (rebuilt.is_linked(), Skipped::Linked),
        (named.compiler.tool(TOOL).is_none(), Skipped::NoTool),
        (rebuilt.hangs(), Skipped::Hangs),
    ];
    if let Some((_, reason)) = obstacles.into_iter().find(|(applies, _)| *applies) {
        return Ok(Err(reason));
    }
    let Ok(ir) = named.compiler.ir_from(rebuilt.input(), &named.config)? else {
        return Ok(Err(Skipped::Elusive));
    };
    rebuilt.runner.with_trial(|source| run_tool(rebuilt, source, &ir))
}

fn run_tool(
    rebuilt: &Rebuilt,
    source: Option<&dyn Trial>,
    ir: &Ir,
) -> Result<Result<Reduced, Skipped>> {
    let mut test = Test::new(rebuilt, source, ir);
    let Some(plain) = tidy(ir, |it| test.accepts(it))? else { return Ok(Err(Skipped::Elusive)) };
    let mut best = plain.clone();
    drive(&rebuilt.builder.compiler, &plain, |candidate| {
        let accepted = test.can_afford(candidate) && test.accepts(candidate)?;
        if accepted {
            candidate.clone_into(&mut best);
        }
        Ok(accepted)
    })?;
    // The tool prints attributes and comments of its own.
    let text = tidy(&best, |it| test.accepts(it))?.unwrap_or(plain);
    let fault = test.results.remove(&text).flatten();
    Ok(fault.map(|fault| Reduced { text, fault }).ok_or(Skipped::Elusive))
}

/// What a candidate's machine code is held to.
#[derive(Clone, Copy)]
enum Expectation<'a> {
    /// Only that there is some, for a crash on IR that has no one meaning.
    Compiles,
    /// What the candidate itself does on this trial's launch.
    Own(&'a dyn Trial),
    /// What the source does on it.
    Source(&'a dyn Trial),
}

struct Test<'a> {
    rebuilt: &'a Rebuilt<'a>,
    expectation: Expectation<'a>,
    /// How often the first IR says `undef`, `poison` or `null`. Even where they are not executed,
    /// more would make a poor test.
    undefined_operands: usize,
    compiles: usize,
    results: HashMap<String, Option<Fault>>,
}

impl<'a> Test<'a> {
    fn new(rebuilt: &'a Rebuilt<'a>, source: Option<&'a dyn Trial>, ir: &str) -> Self {
        let expectation = match source {
            Some(it) if IrTrial::new(&rebuilt.artifacts, it).is_some() => Expectation::Own(it),
            Some(it) if rebuilt.failure().is_none() => Expectation::Source(it),
            _ => Expectation::Compiles,
        };
        let undefined_operands = undefined_operands(ir);
        Self { rebuilt, expectation, undefined_operands, compiles: 0, results: HashMap::new() }
    }

    fn can_afford(&self, ir: &str) -> bool {
        self.results.contains_key(ir) || self.compiles < COMPILES && self.results.len() < CANDIDATES
    }

    fn accepts(&mut self, ir: &str) -> Result<bool> {
        if !self.results.contains_key(ir) {
            let result = self.fault_in(ir)?;
            self.results.insert(ir.into(), result);
        }
        Ok(self.results[ir].is_some())
    }

    fn fault_in(&mut self, ir: &str) -> Result<Option<Fault>> {
        let rebuilt = self.rebuilt;
        let unbuilt = Artifacts::new(rebuilt.symbol(), Build { ir: Ok(ir.into()), object: None });
        let is_kernel = Module::parse(ir).is_ok_and(|it| it.kernel_names().next().is_some());
        if !is_kernel || undefined_operands(ir) > self.undefined_operands {
            return Ok(None);
        }
        let own = match self.expectation {
            Expectation::Own(source) => match IrTrial::new(&unbuilt, source) {
                None => return Ok(None),
                trial => trial,
            },
            Expectation::Source(it) if !rebuilt.is_right(ir) || has_data_race(&unbuilt, it) => {
                return Ok(None);
            }
            Expectation::Source(_) | Expectation::Compiles => None,
        };
        self.compiles += 1;
        let Some(trial) = own else { return rebuilt.fault_in(ir) };
        let artifacts = rebuilt.build_from(ir)?;
        let verdict = Checker::new(vec![trial]).check(rebuilt.builder.target(), &artifacts);
        Ok(rebuilt.fault_of(&verdict, &artifacts))
    }
}

fn undefined_operands(ir: &str) -> usize {
    regex!(r"\b(undef|poison|null)\b").find_iter(ir).count()
}

/// Runs the tool on `ir`, with `accepts` as its test. If the tool crashes, as old ones do, the
/// candidates that were accepted by then are still good.
fn drive(
    compiler: &Compiler,
    ir: &str,
    mut accepts: impl FnMut(&str) -> Result<bool>,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name).display().to_string();
    let [input, output, questions, answers] = ["in.ll", "out.ll", "questions", "answers"].map(path);
    fs_err::write(&input, ir)?;
    let (asked, mut answering) = (fifo(questions.as_ref())?, fifo(answers.as_ref())?);
    let test = ["-c", TEST, &questions, &answers].map(|word| format!("--test-arg={word}"));
    let rest = ["--test=/bin/sh", "--max-pass-iterations=2", "-o", &output, &input];
    let cancellation = Cancellation::current();
    std::thread::scope(|scope| {
        let tool = scope.spawn(|| {
            let arguments = test.iter().map(String::as_str).chain(rest);
            let ended = cancellation.apply_to(|| compiler.run_tool(TOOL, arguments, &[]));
            let ended = ended.unwrap_or(Err(Error::Cancelled));
            // An empty line ends the loop below.
            writeln!(&asked).map(|()| ended)
        });
        // After an error the tool is refused everything, so that it soon ends.
        let mut state = Ok(false);
        for candidate in BufReader::new(&asked).lines().map_while(Result::ok) {
            if candidate.is_empty() {
                break;
            }
            state = state.and_then(|_| accepts(&fs_err::read_to_string(candidate)?));
            writeln!(answering, "{}", u8::from(!matches!(state, Ok(true))))?;
        }
        tool.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))??;
        state.map(drop)
    })
}

/// Opened at both ends, a FIFO never blocks another's `open` and never reaches its end.
fn fifo(path: &Path) -> Result<fs_err::File> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    Ok(fs_err::OpenOptions::new().read(true).write(true).open(path)?)
}
