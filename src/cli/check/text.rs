//! Shows the result of a check as text.

use std::collections::BTreeMap;

use regex::regex;
use wavesmith_campaign::check::{
    CheckedFunction, FileError, FunctionVerdict, Inconclusive, Report, Request,
};
use wavesmith_oracle::Class;
use wavesmith_report::counted;

use super::super::table;
use super::finding;

/// With more functions than this, only the reasons are counted.
const MOST_LISTED: usize = 20;
/// The lines that are shown of a list that may be long.
const FEW: usize = 5;
/// The characters of a reason that a table shows.
const REASON_WIDTH: usize = 110;

pub fn text(report: &Report, request: &Request) -> String {
    let many = report.functions.len() + report.errors.len() > 1;
    let mut sections: Vec<String> =
        report.executions.iter().map(|it| it.to_string().trim_end().into()).collect();
    sections.extend(
        report.findings.iter().map(|it| finding::describe(it, request.out.is_some(), many)),
    );
    sections.extend(report.errors.iter().map(error));
    if report.functions.len() <= MOST_LISTED {
        sections.extend(details(report, request));
    }
    match &report.functions[..] {
        [function] if !many => sections.extend(assumptions(function)),
        [] => {}
        functions if functions.len() <= MOST_LISTED => sections.push(each_function(functions)),
        functions => sections.push(each_reason(functions)),
    }
    sections.push(if many { totals(report) } else { summary(report) });
    sections.join("\n\n")
}

fn error(FileError { file, message }: &FileError) -> String {
    paragraph(format!("Cannot check {file}"), first_few(message.lines().map(String::from)))
}

/// Each reason for having no verdict, with its places.
fn details(report: &Report, request: &Request) -> Vec<String> {
    let Report { checked, undefined, .. } = report;
    let heading = "Undefined behaviour in the kernel";
    let mut sections = Vec::from_iter(undefined.iter().map(|it| explained(heading, it, *checked)));
    // An undefined kernel's only reason is that.
    let reasons =
        report.inconclusive_reasons.iter().filter(|it| !it.reason.starts_with("the kernel has"));
    sections.extend(reasons.map(|it| explained("Inconclusive", it, *checked)));
    // No other reason would go away with other inputs.
    let starts = ["unoptimised IR: still running", "no result"];
    let is_of_inputs = |it: &Inconclusive| starts.iter().any(|start| it.reason.starts_with(start));
    let may_help = !undefined.is_empty() || report.inconclusive_reasons.iter().any(is_of_inputs);
    if request.launch.is_none() && may_help {
        let hint =
            "The inputs were guessed. If the kernel needs others, give them with --launch FILE.";
        sections.push(hint.into());
    }
    sections
}

fn assumptions(function: &CheckedFunction) -> Option<String> {
    let CheckedFunction { verdict, reason, assumptions, instructions, executed, .. } = function;
    if *verdict == FunctionVerdict::Skipped {
        return reason.as_ref().map(|it| format!("Skipped: {it}"));
    }
    let ran =
        (*executed > 0).then(|| format!("{executed} of its {instructions} instructions ran."));
    let lines = Vec::from_iter(assumptions.iter().cloned().chain(ran));
    (!lines.is_empty()).then(|| paragraph("How the function was run:".into(), lines))
}

fn each_function(functions: &[CheckedFunction]) -> String {
    let mut rows = table(["function", "verdict", "ran", "reason"]);
    for CheckedFunction { name, verdict, reason, instructions, executed, .. } in functions {
        let ran =
            (100 * executed).checked_div(*instructions).map_or("n/a".into(), |it| format!("{it}%"));
        rows.add_row([
            name.to_string(),
            verdict.to_string(),
            ran,
            shortened(reason.as_deref().unwrap_or("")),
        ]);
    }
    format!("{}\n\n{}", rows.trim_fmt(), each_assumption(functions))
}

/// How many functions have each verdict for each reason.
fn each_reason(functions: &[CheckedFunction]) -> String {
    let mut counts = BTreeMap::<_, (usize, _)>::new();
    for CheckedFunction { name, verdict, reason, .. } in functions {
        counts.entry((verdict, general(reason.as_deref().unwrap_or("")))).or_insert((0, name)).0 +=
            1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&((&verdict, _), (count, _))| (verdict, std::cmp::Reverse(count)));
    let mut rows = table(["verdict", "functions", "reason", "for example"]);
    for ((verdict, reason), (count, example)) in counts {
        rows.add_row([verdict.to_string(), count.to_string(), reason, example.to_string()]);
    }
    format!("{}\n\n{}", each_assumption(functions), rows.trim_fmt())
}

/// The most common assumptions.
fn each_assumption(functions: &[CheckedFunction]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for assumption in functions.iter().flat_map(|it| &it.assumptions) {
        *counts.entry(assumption).or_default() += 1;
    }
    let passed = functions.iter().filter(|it| it.verdict == FunctionVerdict::Pass);
    let (executed, all) =
        passed.fold((0, 0), |(ran, all), it| (ran + it.executed, all + it.instructions));
    let ran = (all > 0)
        .then(|| format!("Of the {all} instructions in the functions that pass, {executed} ran."));
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let lines = counts
        .into_iter()
        .take(MOST_LISTED)
        .map(|(it, count)| format!("{}: {it}", counted(count, "function")));
    paragraph("How the functions were run:".into(), lines.chain(ran).collect())
}

/// A reason without the names and numbers that are particular to one function.
fn general(reason: &str) -> String {
    let particular = regex!(r"`[^`]*`|@[^ ,)]+|\b0x[0-9a-f]+|\S+\[\d+\]|(?:^|\s)-?\d+\b");
    shortened(&particular.replace_all(
        reason,
        |it: &regex::Captures| if it[0].starts_with(' ') { " …" } else { "…" },
    ))
}

fn shortened(reason: &str) -> String {
    let line = reason.lines().next().unwrap_or_default();
    line.char_indices().nth(REASON_WIDTH).map_or(line.into(), |(at, _)| format!("{}…", &line[..at]))
}

fn findings(Report { findings, .. }: &Report) -> String {
    match findings.iter().filter(|it| it.entry.class == Class::Disputed).count() {
        0 => counted(findings.len(), "finding"),
        disputed => format!("{} ({disputed} disputed)", counted(findings.len(), "finding")),
    }
}

/// With no configuration fully checked, a count of no findings would claim too much.
fn summary(report @ Report { checked, inconclusive, .. }: &Report) -> String {
    let is_unknown = report.findings.is_empty() && inconclusive == checked;
    let found = if is_unknown { "findings n/a".into() } else { findings(report) };
    let configurations = counted(*checked, "configuration");
    format!("{configurations} checked in emulation: {found}, {inconclusive} inconclusive.")
}

fn totals(report @ Report { functions, errors, .. }: &Report) -> String {
    let count = |verdict| functions.iter().filter(|it| it.verdict == verdict).count();
    let unread = match errors.len() {
        0 => String::new(),
        count => format!(" {} could not be checked.", counted(count, "file")),
    };
    format!(
        "Of {} checked in emulation, {} passed, {} failed with {}, {} undefined, {} inconclusive, {} skipped.{unread}",
        counted(functions.len(), "function"),
        count(FunctionVerdict::Pass),
        count(FunctionVerdict::Finding),
        findings(report),
        count(FunctionVerdict::Undefined),
        count(FunctionVerdict::Inconclusive),
        count(FunctionVerdict::Skipped),
    )
}

/// The first of `lines`, and how many more there are.
pub fn first_few(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut shown = Vec::from_iter(lines.by_ref().take(FEW));
    shown.extend(Some(lines.count()).filter(|&it| it > 0).map(|it| format!("and {it} more")));
    shown
}

fn explained(heading: &str, inconclusive: &Inconclusive, checked: usize) -> String {
    let Inconclusive { reason, places, builders } = inconclusive;
    let places = places.iter().map(|place| format!("at {place}"));
    let named = builders.iter().filter(|_| builders.len() < checked);
    let builders = named.map(|builder| format!("n/a: {builder}"));
    paragraph(format!("{heading}: {reason}"), places.chain(builders).collect())
}

pub fn paragraph(heading: String, lines: Vec<String>) -> String {
    lines.iter().fold(heading, |text, line| format!("{text}\n{}", format!("  {line}").trim_end()))
}
