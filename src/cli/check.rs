//! `wavesmith check`.

use std::path::PathBuf;

use anyhow::Result;
use wavesmith::options::{KnownArgs, MatrixArgs, variant};
use wavesmith_campaign::check::{CheckedFinding, Inconclusive, Report, Request, check};
use wavesmith_oracle::{Class, Difference, Evidence, Oracle};
use wavesmith_report::counted;
use wavesmith_runner::source::{LaunchFile, Source};
use wavesmith_triage::known::Label;
use wavesmith_triage::{Explanation, Marked, Statement};

use super::{Status, show, table};

/// The lines of a compiler's message that are shown.
const STDERR_LINES: usize = 12;

#[derive(clap::Args)]
#[command(
    after_help = "It compiles at -O2 unless --opt is given. docs/check.md describes launch files."
)]
pub struct Args {
    /// HIP (.hip), SYCL (.cpp) or LLVM IR (.ll)
    file: PathBuf,
    /// The kernel to check, if the file has several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The grid and arguments, as JSON [default: one group of 64, on seeded inputs]
    #[arg(long, value_name = "FILE")]
    launch: Option<PathBuf>,
    /// Reduce each finding, blame a pass, and write its report under this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Report and count only these: crash, contract, value, ordering, fp-atomics, machine
    #[arg(long, value_delimiter = ',', value_name = "ORACLES", value_parser = variant::<Oracle>)]
    oracle: Vec<Oracle>,
    /// Also print the final buffers and the trace of each execution
    #[arg(long)]
    trace: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    known: KnownArgs,
    #[command(flatten)]
    matrix: MatrixArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let source = Source::load(&self.file, &self.matrix.lang)?;
        let launch = self.launch.as_deref().map(LaunchFile::load).transpose()?;
        let known = self.known.list()?;
        let matrix = self.matrix.matrix_in(&[source.lang])?;
        let request = Request {
            source: Source { kernel: self.kernel, launch, ..source },
            oracles: self.oracle,
            dump: self.trace,
            out: self.out,
        };
        let report = check(&request, &matrix, &known)?;
        let as_json = || serde_json::to_string_pretty(&report);
        show(if self.json { as_json()? } else { text(&report, &request) })?;
        Ok(report.verdict.into())
    }
}

fn text(report: &Report, Request { source, out, .. }: &Request) -> String {
    let Report { checked, findings, undefined, .. } = report;
    let mut sections: Vec<String> =
        report.executions.iter().map(|it| it.to_string().trim_end().into()).collect();
    sections.extend(findings.iter().map(|it| finding(it, out.is_some())));
    let heading = "Undefined behaviour in the kernel";
    sections.extend(undefined.iter().map(|it| explained(heading, it, *checked)));
    // An undefined kernel's only reason is that.
    let reasons =
        report.inconclusive_reasons.iter().filter(|it| !it.reason.starts_with("the kernel has"));
    sections.extend(reasons.map(|it| explained("Inconclusive", it, *checked)));
    // No other reason would go away with other inputs.
    let starts = ["unoptimised IR: still running", "no result"];
    let is_of_inputs = |it: &Inconclusive| starts.iter().any(|start| it.reason.starts_with(start));
    let may_help = !undefined.is_empty() || report.inconclusive_reasons.iter().any(is_of_inputs);
    if source.launch.is_none() && may_help {
        let hint =
            "The inputs were guessed. If the kernel needs others, give them with --launch FILE.";
        sections.push(hint.into());
    }
    sections.push(summary(report));
    sections.join("\n\n")
}

/// With no configuration fully checked, a count of no findings would claim too much.
fn summary(Report { checked, inconclusive, findings, .. }: &Report) -> String {
    let disputed = findings.iter().filter(|it| it.entry.class == Class::Disputed).count();
    let found = match findings.len() {
        0 if inconclusive == checked => "findings n/a".into(),
        count if disputed > 0 => format!("{} ({disputed} disputed)", counted(count, "finding")),
        count => counted(count, "finding"),
    };
    let configurations = counted(*checked, "configuration");
    format!("{configurations} checked in emulation: {found}, {inconclusive} inconclusive.")
}

fn finding(finding: &CheckedFinding, has_out: bool) -> String {
    let CheckedFinding { entry, fails, passes, unchecked, symptom, place, .. } = finding;
    let mut lines =
        vec![format!("{}, {}, {}", entry.oracle, entry.id, Label::describe(entry.known.as_ref()))];
    lines.extend(identity(finding));
    lines.extend((!entry.title.contains(&symptom.detail)).then(|| symptom.detail.clone()));
    lines.extend(place.iter().map(|place| format!("at {place}")));
    lines.push(format!("{} ({})", symptom.rule.statement, symptom.rule.source));
    lines.extend(symptom.evidence.related.iter().map(|it| format!("also: {}", it.detail)));
    lines.extend(fails.iter().map(|builder| format!("fails:  {builder}")));
    lines.extend(passes.iter().map(|builder| format!("passes: {builder}")));
    lines.extend(unchecked.iter().map(|builder| format!("n/a:    {builder}")));
    lines.extend(differences(&symptom.evidence));
    lines.extend(cause(finding));
    lines.extend(excerpt(finding));
    let stderr = symptom.evidence.stderr.iter().flat_map(|it| it.lines()).take(STDERR_LINES);
    lines.extend(stderr.map(|line| format!("| {line}")));
    lines.extend(has_out.then(String::new));
    lines.extend(has_out.then(|| match &entry.path {
        Some(folder) => format!("The report is in {}", folder.join("report.md").display()),
        None => {
            "There is no report, because a copy of the source does not fail in this way.".into()
        }
    }));
    paragraph(format!("{}: {}", entry.class, entry.title), lines)
}

/// Why it is a known bug, or else which ones it only looks like.
fn identity(CheckedFinding { entry, .. }: &CheckedFinding) -> Option<String> {
    let resembles = &entry.resembles;
    match &entry.known {
        Some(label) => {
            (!label.evidence.is_empty()).then(|| format!("evidence: {}", label.evidence))
        }
        None => (!resembles.is_empty()).then(|| {
            format!("resembles {}, but no test shows it to be a known bug", resembles.join(", "))
        }),
    }
}

fn cause(CheckedFinding { cause, entry, .. }: &CheckedFinding) -> Vec<String> {
    let Explanation { parts, values } = Explanation::of(cause);
    let line = |Statement { heading, text, reason }: Statement| match reason {
        Some(it) => format!("{heading}: {text} ({}). {}", it.confidence, it.because),
        None => format!("{heading}: {text}"),
    };
    if parts.is_empty() {
        return Vec::new();
    }
    let scope = entry.path.as_ref().map(|_| "The cause, as the reduced kernel shows it:".into());
    let statements = parts.into_iter().chain(values).map(line);
    [String::new()].into_iter().chain(scope).chain(statements).collect()
}

fn excerpt(CheckedFinding { cause, symptom, excerpt, .. }: &CheckedFinding) -> Vec<String> {
    let caption = match cause.marked(symptom.stage, symptom) {
        _ if excerpt.is_empty() || cause.code.is_some() => None,
        Marked::Fault => None,
        Marked::LastWrite => Some("This is the last write of the first wrong word:"),
        Marked::Consequence => Some("This is where the fault shows:"),
    };
    let caption =
        caption.map(|it| [String::new(), format!("The wrong instruction is not known. {it}")]);
    let mut lines = Vec::from_iter(caption.into_iter().flatten());
    let marker = |marked| if marked { '>' } else { ' ' };
    for run in excerpt {
        lines.push(String::new());
        lines.extend(run.iter().map(|it| format!("{} {}", marker(it.marked), it.text)));
    }
    lines
}

fn differences(evidence: &Evidence) -> Vec<String> {
    let mut table = table(["word", "expected", "actual", "written by"]);
    for Difference { element, writer, expected, actual } in &evidence.differences {
        table.add_row([element, expected, actual, writer.as_ref().unwrap_or(&String::new())]);
    }
    if table.is_empty() {
        return Vec::new();
    }
    let more = evidence.difference_count.saturating_sub(evidence.differences.len());
    let rest = (more > 0).then(|| format!(" and {more} more"));
    [String::new()].into_iter().chain(table.lines()).chain(rest).collect()
}

fn explained(heading: &str, inconclusive: &Inconclusive, checked: usize) -> String {
    let Inconclusive { reason, places, builders } = inconclusive;
    let places = places.iter().map(|place| format!("at {place}"));
    let named = builders.iter().filter(|_| builders.len() < checked);
    let builders = named.map(|builder| format!("n/a: {builder}"));
    paragraph(format!("{heading}: {reason}"), places.chain(builders).collect())
}

fn paragraph(heading: String, lines: Vec<String>) -> String {
    lines.iter().fold(heading, |text, line| format!("{text}\n{}", format!("  {line}").trim_end()))
}
