//! Writes a lit test in LLVM's style, for the narrowest tool that reproduces the bug.
//!
//! The oracles must see the fault in a command's output before the command is chosen, and a check must
//! fail on that output before it is written.

mod check;
mod draft;
mod output;
mod pattern;
mod run_line;

use anyhow::Result;
use regex::regex;
use serde::Serialize;
use wavesmith_oracle::{Oracle, Stage, Symptom};

use self::draft::Draft;
use self::run_line::Tool;
use super::ir::Reduced;
use super::rebuilt::Rebuilt;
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

impl LitTest {
    pub fn new(rebuilt: &Rebuilt, reduced: Option<&Reduced>) -> Result<Self> {
        let narrow = reduced.map(|it| Draft::of_ir(rebuilt, it)).transpose()?.flatten();
        let Draft { run, body, symptom, check, has_helpers } =
            narrow.map_or_else(|| Draft::of_source(rebuilt), Ok)?;
        let (file, leader) = if run.tool.takes_source() {
            (source_file(rebuilt.finding, "test"), "//")
        } else {
            (IR_FILE.into(), ";")
        };
        let symbol = rebuilt.symbol();
        let label = match symptom.stage {
            Stage::Isa => format!("{{{{^}}}}{symbol}:"),
            Stage::Ir => format!("define {{{{.*}}}}@{symbol}("),
        };
        // With no directive FileCheck fails, which is better than a test that passes on wrong code.
        let checks = check.as_ref().map_or_else(
            || "No pattern was found that only the wrong output has.".into(),
            |it| it.directives(&label, has_helpers).join("\n"),
        );
        let requires = match run.tool {
            Tool::Clang | Tool::Driver => "REQUIRES: amdgpu-registered-target\n",
            Tool::Clangxx => "REQUIRES: hip\n",
            Tool::Opt | Tool::Llc => "",
        };
        let about = description(rebuilt, &symptom);
        let paragraphs = [&format!("{requires}RUN: {run} | FileCheck %s"), &about, &checks];
        let mut header = paragraphs.map(|it| comment(it, leader)).join("\n\n");
        if rebuilt.finding.program.case().is_none() {
            // A user's strings may look like commands, and lit reads none after this word.
            header += &format!("\n{leader} END.");
        }
        // The RUN line names the target, and another release may crash on this one's layout.
        let body = regex!(r"(?m)^target (triple|datalayout) = .*\n+").replace_all(&body, "");
        Ok(Self {
            file,
            text: format!("{header}\n\n{body}"),
            tool: run.tool,
            checked: check.is_some(),
            lacks_tool: !run.is_available(&rebuilt.builder.compiler),
        })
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
