//! Shows one finding of a check.

use wavesmith_campaign::check::CheckedFinding;
use wavesmith_oracle::{Difference, Evidence};
use wavesmith_triage::known::Label;
use wavesmith_triage::{Explanation, Marked, Statement};

use super::super::table;
use super::text::{first_few, paragraph};

/// The lines of a compiler's message that are shown.
const STDERR_LINES: usize = 12;

/// Among `many` functions, it names those that show it.
pub fn describe(finding: &CheckedFinding, has_out: bool, many: bool) -> String {
    let CheckedFinding { entry, fails, passes, unchecked, symptom, place, .. } = finding;
    let mut lines =
        vec![format!("{}, {}, {}", entry.oracle, entry.id, Label::describe(entry.known.as_ref()))];
    lines.extend(identity(finding));
    lines.extend(first_few(finding.functions.iter().filter(|_| many).map(|it| format!("in {it}"))));
    lines.extend((!entry.title.contains(&symptom.detail)).then(|| symptom.detail.clone()));
    lines.extend(place.iter().map(|place| format!("at {place}")));
    lines.push(format!("{} ({})", symptom.rule.statement, symptom.rule.source));
    lines.extend(symptom.evidence.related.iter().map(|it| format!("also: {}", it.detail)));
    lines.extend(fails.iter().map(|builder| format!("fails:  {builder}")));
    lines.extend(passes.iter().map(|builder| format!("passes: {builder}")));
    lines.extend(unchecked.iter().map(|builder| format!("n/a:    {builder}")));
    lines.extend(differences(&symptom.evidence));
    lines.extend(interleaving(&symptom.evidence));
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

fn interleaving(evidence: &Evidence) -> Vec<String> {
    let mut table = table(["in this order", "instruction", "what it does"]);
    table.add_rows(evidence.interleaving.iter().map(|it| [&it.wave, &it.instruction, &it.effect]));
    if table.is_empty() {
        Vec::new()
    } else {
        [String::new()].into_iter().chain(table.lines()).collect()
    }
}
