//! Writes a lit test in LLVM's style, for the narrowest tool that reproduces the bug.
//!
//! A command is run before it is chosen, and the oracles must see the same symptom in its output.
//! Only then does the test get CHECK lines.

mod check;
mod run_line;

use anyhow::Result;
use regex::regex;
use serde::Serialize;
use wavesmith_oracle::{Oracle, Stage, Symptom};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Exit, Lang, PassRun};

use self::run_line::{RunLine, Tool};
use super::ir::{Reduced, tidy};
use super::rebuilt::{Fault, Rebuilt};
use super::source_file;
use super::template::comment;

pub(super) use check::Check;
pub(super) const IR_FILE: &str = "test.ll";

#[derive(Serialize)]
pub(super) struct LitTest {
    pub file: String,
    pub text: String,
    tool: Tool,
    /// Whether it has CHECK lines.
    checked: bool,
    /// Whether the toolchain lacks the tool.
    lacks_tool: bool,
}

/// A command and its input.
struct Draft {
    run: RunLine,
    body: String,
    /// The fault, if the command is known to show it.
    shows: Option<Fault>,
}

impl LitTest {
    pub fn new(rebuilt: &Rebuilt, reduced: Option<&Reduced>) -> Result<Self> {
        if rebuilt.is_linked() && !rebuilt.finding.program.is_ir() {
            let run = RunLine::driver(rebuilt.builder, rebuilt.symptom().stage);
            return Ok(Draft { run, body: rebuilt.source.clone(), shows: Some(rebuilt.fault()) }
                .finish(rebuilt));
        }
        let narrow = match (rebuilt.symptom().stage, rebuilt.blamed_pass()) {
            (Stage::Isa, _) => for_back_end(rebuilt, reduced)?,
            (Stage::Ir, Some(pass)) if !rebuilt.hangs() => for_pass(rebuilt, pass)?,
            (Stage::Ir, _) => None,
        };
        Ok(narrow.map_or_else(|| for_front_end(rebuilt), Ok)?.finish(rebuilt))
    }
}

fn for_back_end(rebuilt: &Rebuilt, reduced: Option<&Reduced>) -> Result<Option<Draft>> {
    let run = RunLine::llc(rebuilt.builder);
    if let Some(Reduced { text, fault }) = reduced {
        return Ok(Some(Draft { run, body: text.clone(), shows: Some(fault.clone()) }));
    }
    let Some(ir) = rebuilt.ir() else { return Ok(None) };
    let Builder { compiler, config, .. } = rebuilt.with_names();
    if !rebuilt.hangs()
        && let Ok(named) = compiler.ir_from(rebuilt.input(), &config)?
        && let Some((body, shows)) = tidied(&named, |it| rebuilt.fault_in(it))?
    {
        return Ok(Some(Draft { run, body, shows }));
    }
    Ok(Some(Draft { run, body: ir.into(), shows: Some(rebuilt.fault()) }))
}

fn for_pass(rebuilt: &Rebuilt, pass: &PassRun) -> Result<Option<Draft>> {
    let Builder { compiler, config, .. } = &rebuilt.with_names();
    let Ok(before) = compiler.ir_before_pass(rebuilt.input(), config, pass.index)? else {
        return Ok(None);
    };
    for spelling in run_line::spellings(compiler, config, &pass.name)? {
        let run = RunLine::opt(compiler, config, &spelling);
        if !run.is_available(compiler) {
            // Without the tool, we cannot tell whether an edit keeps the bug, only that the IR is
            // valid.
            let is_right = |it: &str| Ok(rebuilt.is_right(it));
            let body = tidy(&before, is_right)?.unwrap_or_else(|| before.to_string());
            return Ok(Some(Draft { run, body, shows: None }));
        }
        let tries = |it: &str| match rebuilt.is_right(it) {
            true => try_out(rebuilt, &run, it),
            false => Ok(None),
        };
        if let Some((body, shows)) = tidied(&before, tries)? {
            return Ok(Some(Draft { run, body, shows }));
        }
    }
    Ok(None)
}

fn for_front_end(rebuilt: &Rebuilt) -> Result<Draft> {
    let cc1 = |action| RunLine::cc1(rebuilt.builder, action);
    let body = rebuilt.source.clone();
    let Builder { compiler, config, .. } = rebuilt.builder;
    let runs = match config.lang {
        _ if rebuilt.finding.program.is_ir() => {
            vec![RunLine::opt(compiler, config, &format!("default<O{}>", config.opt))]
        }
        Lang::Hip => vec![cc1(&["-disable-llvm-passes", "-emit-llvm"]), cc1(&["-emit-llvm"])],
        _ => vec![RunLine::driver(rebuilt.builder, Stage::Ir)],
    };
    let whole = runs[runs.len() - 1].clone();
    if rebuilt.hangs() {
        return Ok(Draft { run: whole, body, shows: Some(rebuilt.fault()) });
    }
    for run in runs {
        if let shows @ Some(_) = try_out(rebuilt, &run, &body)? {
            return Ok(Draft { run, body, shows });
        }
    }
    Ok(Draft { run: whole, body, shows: None })
}

/// The tidied IR and what it shows, if `shows` sees the fault in it at all.
fn tidied(
    ir: &str,
    shows: impl Fn(&str) -> Result<Option<Fault>>,
) -> Result<Option<(String, Option<Fault>)>> {
    // The last candidate to be accepted is the one that is kept.
    let mut latest = None;
    let body = tidy(ir, |it| Ok(shows(it)?.map(|fault| latest = Some(fault)).is_some()))?;
    Ok(body.map(|body| (body, latest)))
}

/// What a command that prints IR shows of the fault.
fn try_out(rebuilt: &Rebuilt, run: &RunLine, input: &str) -> Result<Option<Fault>> {
    let compiler = &rebuilt.builder.compiler;
    let Some(output) = run.run(compiler, input)? else { return Ok(None) };
    match rebuilt.failure() {
        None if output.success() => rebuilt.fault_in(&output.text()),
        Some(_) if !output.success() => {
            // A command that the tool does not understand fails on any input.
            let is_fault = matches!(output.exit, Exit::Signal(_))
                || run.tool.takes_source() && run.run(compiler, "")?.is_some_and(|it| it.success());
            Ok(is_fault.then(|| rebuilt.fault()))
        }
        _ => Ok(None),
    }
}

impl Draft {
    fn finish(self, rebuilt: &Rebuilt) -> LitTest {
        let Self { run, body, shows } = self;
        let (symptom, symbol) = (rebuilt.symptom(), rebuilt.symbol());
        let check = shows.as_ref().and_then(|fault| match rebuilt.failure() {
            Some(_) => Some(Check::Compiles),
            None => Check::new(&fault.symptom, &fault.listing, &rebuilt.source),
        });
        let (file, leader) = if run.tool.takes_source() {
            (source_file(rebuilt.finding, "test"), "//")
        } else {
            (IR_FILE.into(), ";")
        };
        let label = match (run.tool, symptom.stage) {
            (Tool::Llc, _) | (Tool::Clangxx, Stage::Isa) => format!("{{{{^}}}}{symbol}:"),
            _ => format!("define {{{{.*}}}}@{symbol}("),
        };
        let case = rebuilt.finding.program.case();
        let has_helpers =
            case.is_none_or(|it| !it.kernel.helpers.is_empty()) || symptom.evidence.batch.is_some();
        let checks = match &check {
            Some(check) => check.directives(&label, has_helpers).join("\n"),
            None => {
                format!("Once this is fixed, add checks with llvm/utils/{}.", run.update_script())
            }
        };
        let requires = match run.tool {
            Tool::Clang | Tool::Driver => "REQUIRES: amdgpu-registered-target\n",
            Tool::Clangxx => "REQUIRES: hip\n",
            Tool::Opt | Tool::Llc => "",
        };
        let about = description(rebuilt, shows.as_ref().map_or(symptom, |it| &it.symptom));
        let paragraphs = [&format!("{requires}RUN: {run} | FileCheck %s"), &about, &checks];
        let mut header = paragraphs.map(|it| comment(it, leader)).join("\n\n");
        if case.is_none() {
            // A user's strings may look like commands, and lit reads none after this word.
            header += &format!("\n{leader} END.");
        }
        // The RUN line names the target.
        let body = regex!(r"(?m)^target triple = .*\n+").replace(&body, "");
        LitTest {
            file,
            text: format!("{header}\n\n{body}"),
            tool: run.tool,
            checked: check.is_some(),
            lacks_tool: !run.is_available(&rebuilt.builder.compiler),
        }
    }
}

/// The comment that explains what the test is for.
fn description(rebuilt: &Rebuilt, symptom: &Symptom) -> String {
    let Symptom { rule, detail, .. } = symptom;
    let mut launch = crate::launch_of(rebuilt.finding);
    if rebuilt.finding.program.case().is_some() {
        launch += &format!(" with the inputs of {}", source_file(rebuilt.finding, "main"));
    }
    let text = match symptom.oracle {
        Oracle::Crash => format!("This used to fail with: {}", symptom.subject),
        Oracle::Value => format!("{}\nOn {launch}, {detail}.", rebuilt.finding.title),
        _ => format!("{}\nIn the failing output, {detail}.", rule.statement),
    };
    // To lit and FileCheck, a word in capitals before a colon or a stop may be a directive.
    regex!(r"([A-Z]{3}(?:\{\w+\})?)([:.])").replace_all(&text, "$1 $2").into_owned()
}
