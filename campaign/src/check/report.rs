//! Gathers the verdicts of all builders into findings and reasons for having no verdict.

use serde::Serialize;
use wavesmith_device::Site;
use wavesmith_oracle::{
    Artifacts, Class, ListingLine, Oracle, Symptom, Unchecked, UncheckedCause, Verdict,
};
use wavesmith_report::summary::FindingEntry;
use wavesmith_runner::source::Dump;
use wavesmith_runner::{Builder, Outcome, OverallVerdict};
use wavesmith_toolchain::{CpuTime, OptLevel};
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Cause, Failing, Finding, Key, title};

const FORMAT: u32 = 1;
/// The lines shown on each side of a marked one.
const CONTEXT: usize = 3;

/// The outcome of a check. This is the output of `--json`.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The version of this format.
    pub format: u32,
    /// What it all comes to, which decides the exit code.
    pub verdict: OverallVerdict,
    /// Always 1.
    pub kernels: u64,
    /// How many builders the kernel was checked at.
    pub checked: usize,
    /// At how many of them some oracle had no verdict.
    pub inconclusive: usize,
    /// The time on the processors.
    pub cpu_seconds: CpuTime,
    /// What the compilers did wrong, with the disputed last.
    pub findings: Vec<CheckedFinding>,
    /// What the kernel itself does wrong.
    pub undefined: Vec<Inconclusive>,
    /// Why checks could not be made.
    pub inconclusive_reasons: Vec<Inconclusive>,
    /// Each execution's buffers and trace, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub executions: Vec<Dump>,
}

/// A finding, with the evidence from the first builder that shows it.
#[derive(Debug, Serialize)]
pub struct CheckedFinding {
    /// The finding as a campaign lists it.
    #[serde(flatten)]
    pub entry: FindingEntry,
    /// The builders that show it.
    pub fails: Vec<String>,
    /// Those that do not.
    pub passes: Vec<String>,
    /// Those at which it could not be looked for.
    pub unchecked: Vec<String>,
    /// Where the compiler went wrong.
    pub cause: Cause,
    /// What was seen.
    pub symptom: Symptom,
    /// Where in the source, as `FILE:LINE`.
    pub place: Option<String>,
    /// The marked lines of the output at fault, in runs of consecutive lines.
    pub excerpt: Vec<Vec<ListingLine>>,
    /// What to triage.
    #[serde(skip)]
    pub failing: Option<Failing>,
    /// The compiler, and whether the level is -O0. Alike symptoms of two groups may be different bugs,
    /// so each group is triaged.
    #[serde(skip)]
    group: (String, bool),
}

impl CheckedFinding {
    /// Whether `other` is the same failure in another group.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.entry.id == other.entry.id && self.symptom.may_share_cause(&other.symptom)
    }

    /// Takes its identity and its cause from the `finding` that triage has made of it.
    pub(super) fn explain(&mut self, finding: Finding) {
        let Finding { id, title, key, known, resembles, cause, .. } = finding;
        self.entry = FindingEntry { id, title, key, known, resembles, ..self.entry.clone() };
        // The oracle has marked only the last write of a wrong value.
        if let Some(code) = cause.code.as_ref().filter(|_| self.symptom.subject.is_unknown()) {
            self.excerpt = vec![code.lines.clone()];
        }
        self.cause = cause;
    }
}

/// A reason why there is no verdict.
#[derive(Debug, Serialize)]
pub struct Inconclusive {
    /// The reason.
    pub reason: String,
    /// Where in the source, as `FILE:LINE`.
    pub places: Vec<String>,
    /// The builders at which it holds.
    #[serde(rename = "points")]
    pub builders: Vec<String>,
}

pub(super) struct Collector<'k> {
    known: &'k KnownList,
    /// The oracles whose results count. None means all.
    oracles: &'k [Oracle],
    pub report: Report,
    /// Each builder so far, with the verdicts on its builds. The last is the current one.
    builders: Vec<(Builder, Vec<Verdict>)>,
}

impl<'k> Collector<'k> {
    pub fn new(known: &'k KnownList, oracles: &'k [Oracle]) -> Self {
        let report = Report { format: FORMAT, kernels: 1, ..Report::default() };
        Self { known, oracles, report, builders: Vec::new() }
    }

    /// What follows is about `builder`.
    pub fn begin(&mut self, builder: &Builder) {
        self.builders.push((builder.clone(), Vec::new()));
    }

    fn current(&mut self) -> &mut (Builder, Vec<Verdict>) {
        self.builders.last_mut().expect("a builder has begun")
    }

    fn is_chosen(&self, oracle: Oracle) -> bool {
        self.oracles.is_empty() || self.oracles.contains(&oracle)
    }

    pub fn inconclusive(&mut self, reason: String) {
        let builder = self.current().0.to_string();
        note(&mut self.report.inconclusive_reasons, reason, Vec::new(), builder);
    }

    pub fn undefined(&mut self, reason: String, places: Vec<String>) {
        // It matters only to the oracles that execute the kernel.
        let executes = |it: &Oracle| it.executes();
        if self.oracles.is_empty() || self.oracles.iter().any(executes) {
            let builder = self.current().0.to_string();
            note(&mut self.report.undefined, reason, places, builder);
        }
    }

    /// Takes the verdict on `artifacts`, and gives the findings that are seen for the first time.
    /// `place` finds a site of the reference in the source.
    pub fn add(
        &mut self,
        mut verdict: Verdict,
        artifacts: &Artifacts,
        place: impl Fn(Site) -> Option<String>,
    ) -> &mut [CheckedFinding] {
        let earlier = self.report.findings.len();
        verdict.filter_by_oracle(|it| self.is_chosen(it));
        let builder = self.current().0.clone();
        self.current().1.push(verdict.clone());
        // A disputed failure to compile leaves as much unchecked as any other, and fails nothing.
        let mut crashes = verdict.symptoms.iter().filter(|it| it.oracle == Oracle::Crash);
        let is_disputed = crashes.any(|it| it.class == Class::Disputed);
        let counts = |it: &&Unchecked| {
            !it.is_consequence()
                || is_disputed && it.cause == UncheckedCause::Symptom(Oracle::Crash)
        };
        verdict.unchecked.iter().filter(counts).for_each(|it| self.inconclusive(it.reason.clone()));
        for symptom in &verdict.symptoms {
            let key = Key::new(symptom, &builder.config);
            let (id, known) = (key.id(), self.known.label(&key, builder.compiler.version().major));
            let group = (builder.compiler.name().to_owned(), builder.config.opt == OptLevel::O0);
            let mut findings = self.report.findings.iter_mut();
            if let Some(finding) = findings.find(|it| it.entry.id == id && it.group == group) {
                add_once(&mut finding.fails, builder.to_string());
                continue;
            }
            let title = title::of_symptom(symptom, &Cause::default(), builder.config.lang);
            self.report.findings.push(CheckedFinding {
                entry: FindingEntry { count: 1, ..FindingEntry::new(id, title, &key, known) },
                fails: vec![builder.to_string()],
                passes: Vec::new(),
                unchecked: Vec::new(),
                cause: Cause::default(),
                group,
                symptom: symptom.clone(),
                place: symptom.evidence.source_site.and_then(|it| place(Site(it))),
                excerpt: excerpt(artifacts.listing(key.stage, symptom)),
                failing: None,
            });
        }
        &mut self.report.findings[earlier..]
    }

    pub fn finish(self) -> Report {
        let Self { mut report, builders, .. } = self;
        for finding in std::mem::take(&mut report.findings) {
            match report.findings.iter_mut().find(|it| it.is_same_as(&finding)) {
                Some(first) => {
                    finding.fails.into_iter().for_each(|it| add_once(&mut first.fails, it))
                }
                None => report.findings.push(finding),
            }
        }
        for (builder, verdicts) in &builders {
            let name = builder.to_string();
            for finding in &mut report.findings {
                let passes = |it: &Verdict| Outcome::of(it, &finding.symptom) == Outcome::Passes;
                if !verdicts.is_empty() && verdicts.iter().all(passes) {
                    finding.passes.push(name.clone());
                } else if !finding.fails.contains(&name) {
                    finding.unchecked.push(name.clone());
                }
            }
            // Undefined behaviour is also a reason, wherever it kept an oracle from a verdict.
            let mut reasons = report.inconclusive_reasons.iter();
            report.inconclusive += usize::from(reasons.any(|it| it.builders.contains(&name)));
        }
        report.findings.sort_by_key(|it| it.entry.class);
        let is_wrong = report.findings.iter().any(|it| it.entry.class == Class::Wrong);
        let verdict = OverallVerdict::of(is_wrong, report.inconclusive > 0);
        Report { verdict, checked: builders.len(), cpu_seconds: CpuTime::so_far(), ..report }
    }
}

fn note(reasons: &mut Vec<Inconclusive>, reason: String, places: Vec<String>, builder: String) {
    match reasons.iter_mut().find(|it| (&it.reason, &it.places) == (&reason, &places)) {
        Some(it) => add_once(&mut it.builders, builder),
        None => reasons.push(Inconclusive { reason, places, builders: vec![builder] }),
    }
}

/// A builder with two builds may show a thing twice.
fn add_once(builders: &mut Vec<String>, builder: String) {
    if !builders.contains(&builder) {
        builders.push(builder);
    }
}

fn excerpt(listing: Vec<ListingLine>) -> Vec<Vec<ListingLine>> {
    let is_shown = |at: usize| {
        listing.iter().take(at + CONTEXT + 1).skip(at.saturating_sub(CONTEXT)).any(|it| it.marked)
    };
    let shown: Vec<usize> = (0..listing.len()).filter(|&at| is_shown(at)).collect();
    let runs = shown.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| run.iter().map(|&at| listing[at].clone()).collect()).collect()
}
