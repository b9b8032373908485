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
use super::exhibit::{Exhibit, Fault};
use super::ir::{Reduced, tidy};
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
    pub fn new(exhibit: &Exhibit, reduced: Option<&Reduced>) -> Result<Self> {
        if exhibit.is_linked() && !exhibit.finding.program.is_ir() {
            let run = RunLine::driver(exhibit.builder, exhibit.symptom().stage);
            return Ok(Draft { run, body: exhibit.source.clone(), shows: Some(exhibit.fault()) }
                .finish(exhibit));
        }
        let narrow = match (exhibit.symptom().stage, exhibit.blamed_pass()) {
            (Stage::Isa, _) => for_back_end(exhibit, reduced)?,
            (Stage::Ir, Some(pass)) if !exhibit.hangs() => for_pass(exhibit, pass)?,
            (Stage::Ir, _) => None,
        };
        Ok(narrow.map_or_else(|| for_front_end(exhibit), Ok)?.finish(exhibit))
    }
}

fn for_back_end(exhibit: &Exhibit, reduced: Option<&Reduced>) -> Result<Option<Draft>> {
    let run = RunLine::llc(exhibit.builder);
    if let Some(Reduced { text, fault }) = reduced {
        return Ok(Some(Draft { run, body: text.clone(), shows: Some(fault.clone()) }));
    }
    let Some(ir) = exhibit.ir() else { return Ok(None) };
    let Builder { compiler, config, .. } = exhibit.with_names();
    if !exhibit.hangs()
        && let Ok(named) = compiler.ir_from(exhibit.input(), &config)?
        && let Some((body, shows)) = tidied(&named, |it| exhibit.fault_in(it))?
    {
        return Ok(Some(Draft { run, body, shows }));
    }
    Ok(Some(Draft { run, body: ir.into(), shows: Some(exhibit.fault()) }))
}

fn for_pass(exhibit: &Exhibit, pass: &PassRun) -> Result<Option<Draft>> {
    let Builder { compiler, config, .. } = &exhibit.with_names();
    let Ok(before) = compiler.ir_before_pass(exhibit.input(), config, pass.index)? else {
        return Ok(None);
    };
    for spelling in run_line::spellings(compiler, config, &pass.name)? {
        let run = RunLine::opt(compiler, config, &spelling);
        if !run.is_available(compiler) {
            // Without the tool, we cannot tell whether an edit keeps the bug, only that the IR is
            // valid.
            let is_right = |it: &str| Ok(exhibit.is_right(it));
            let body = tidy(&before, is_right)?.unwrap_or_else(|| before.to_string());
            return Ok(Some(Draft { run, body, shows: None }));
        }
        let tries = |it: &str| match exhibit.is_right(it) {
            true => try_out(exhibit, &run, it),
            false => Ok(None),
        };
        if let Some((body, shows)) = tidied(&before, tries)? {
            return Ok(Some(Draft { run, body, shows }));
        }
    }
    Ok(None)
}

fn for_front_end(exhibit: &Exhibit) -> Result<Draft> {
    let cc1 = |action| RunLine::cc1(exhibit.builder, action);
    let body = exhibit.source.clone();
    let Builder { compiler, config, .. } = exhibit.builder;
    let runs = match config.lang {
        _ if exhibit.finding.program.is_ir() => {
            vec![RunLine::opt(compiler, config, &format!("default<O{}>", config.opt))]
        }
        Lang::Hip => vec![cc1(&["-disable-llvm-passes", "-emit-llvm"]), cc1(&["-emit-llvm"])],
        _ => vec![RunLine::driver(exhibit.builder, Stage::Ir)],
    };
    let whole = runs[runs.len() - 1].clone();
    if exhibit.hangs() {
        return Ok(Draft { run: whole, body, shows: Some(exhibit.fault()) });
    }
    for run in runs {
        if let shows @ Some(_) = try_out(exhibit, &run, &body)? {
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
fn try_out(exhibit: &Exhibit, run: &RunLine, input: &str) -> Result<Option<Fault>> {
    let compiler = &exhibit.builder.compiler;
    let Some(output) = run.run(compiler, input)? else { return Ok(None) };
    match exhibit.failure() {
        None if output.success() => exhibit.fault_in(&output.text()),
        Some(_) if !output.success() => {
            // A command that the tool does not understand fails on any input.
            let is_fault = matches!(output.exit, Exit::Signal(_))
                || run.tool.takes_source() && run.run(compiler, "")?.is_some_and(|it| it.success());
            Ok(is_fault.then(|| exhibit.fault()))
        }
        _ => Ok(None),
    }
}

impl Draft {
    fn finish(self, exhibit: &Exhibit) -> LitTest {
        let Self { run, body, shows } = self;
        let (symptom, symbol) = (exhibit.symptom(), exhibit.symbol());
        let check = shows.as_ref().and_then(|fault| match exhibit.failure() {
            Some(_) => Some(Check::Compiles),
            None => Check::new(&fault.symptom, &fault.listing, &exhibit.source),
        });
        let (file, leader) = if run.tool.takes_source() {
            (source_file(exhibit.finding, "test"), "//")
        } else {
            (IR_FILE.into(), ";")
        };
        let label = match (run.tool, symptom.stage) {
            (Tool::Llc, _) | (Tool::Clangxx, Stage::Isa) => format!("{{{{^}}}}{symbol}:"),
            _ => format!("define {{{{.*}}}}@{symbol}("),
        };
        let case = exhibit.finding.program.case();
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
        let about = description(exhibit, shows.as_ref().map_or(symptom, |it| &it.symptom));
        let paragraphs = [&format!("{requires}RUN: {run} | FileCheck %s"), &about, &checks];
        let header = paragraphs.map(|it| comment(it, leader)).join("\n\n");
        // The RUN line names the target.
        let body = regex!(r"(?m)^target triple = .*\n+").replace(&body, "");
        LitTest {
            file,
            text: format!("{header}\n\n{body}"),
            tool: run.tool,
            checked: check.is_some(),
            lacks_tool: !run.is_available(&exhibit.builder.compiler),
        }
    }
}

/// The comment that explains what the test is for.
fn description(exhibit: &Exhibit, symptom: &Symptom) -> String {
    let Symptom { rule, detail, .. } = symptom;
    let mut launch = crate::launch_of(exhibit.finding);
    if exhibit.finding.program.case().is_some() {
        launch += &format!(" with the inputs of {}", source_file(exhibit.finding, "main"));
    }
    let text = match symptom.oracle {
        Oracle::Crash => format!("This used to fail with: {}", symptom.subject),
        Oracle::Value => format!("{}\nOn {launch}, {detail}.", exhibit.finding.title),
        _ => format!("{}\nIn the failing output, {detail}.", rule.statement),
    };
    // To lit and FileCheck, a word in capitals before a colon or a stop may be a directive.
    regex!(r"([A-Z]{3}(?:\{\w+\})?)([:.])").replace_all(&text, "$1 $2").into_owned()
}
