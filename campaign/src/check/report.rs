//! The result of a check: of one function, of a file, or of all files.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Class, ListingLine, Symptom};
use wavesmith_report::summary::FindingEntry;
use wavesmith_runner::OverallVerdict;
use wavesmith_runner::source::Dump;
use wavesmith_toolchain::CpuTime;
use wavesmith_triage::{Cause, Finding};

use super::triage::Seen;

const FORMAT: u32 = 1;

/// The outcome of a check. This is the output of `--json`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The version of this format.
    pub format: u32,
    /// What it all comes to, which decides the exit code.
    pub verdict: OverallVerdict,
    /// How many functions there are.
    pub kernels: u64,
    /// How many times a function was checked with a builder.
    pub checked: usize,
    /// In how many of those some oracle had no verdict.
    pub inconclusive: usize,
    /// The time on the processors.
    pub cpu_seconds: CpuTime,
    /// What the compilers did wrong, with the disputed last.
    pub findings: Vec<CheckedFinding>,
    /// What the functions themselves do wrong.
    pub undefined: Vec<Inconclusive>,
    /// Why checks could not be made.
    pub inconclusive_reasons: Vec<Inconclusive>,
    /// Each execution's buffers and trace, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty", skip_deserializing)]
    pub executions: Vec<Dump>,
    /// The verdict on each function.
    pub functions: Vec<CheckedFunction>,
    /// The files that could not be read.
    pub errors: Vec<FileError>,
}

/// A function of some file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionName {
    /// The file.
    pub file: String,
    /// Its symbol.
    pub name: String,
    /// What a source in HIP or SYCL calls it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_name: Option<String>,
}

impl fmt::Display for FunctionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.source_name.as_ref().unwrap_or(&self.name), self.file)
    }
}

/// What the checks of one function come to.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FunctionVerdict {
    /// Every check was made and none failed, apart from disputed findings.
    Pass,
    /// A compiler is wrong.
    Finding,
    /// It has undefined behaviour or a data race.
    Undefined,
    /// Some check could not be made.
    Inconclusive,
    /// It was not built at all.
    Skipped,
}

/// A function with its verdict.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckedFunction {
    /// Which it is.
    #[serde(flatten)]
    pub name: FunctionName,
    /// Its verdict.
    pub verdict: FunctionVerdict,
    /// Why, unless it simply passes.
    pub reason: Option<String>,
    /// What was made up in order to run it.
    pub assumptions: Vec<String>,
    /// How many instructions its unoptimised IR has, with that of the functions that it calls.
    pub instructions: usize,
    /// How many of them ran.
    pub executed: usize,
}

/// A file that has no verdict, because it is malformed or cannot be read.
#[derive(Debug, Serialize, Deserialize)]
pub struct FileError {
    /// The file.
    pub file: String,
    /// What is wrong.
    pub message: String,
}

impl Report {
    /// The reports on different functions, as one. Findings with one id become one.
    pub(super) fn of_all(reports: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for report in reports {
            all.checked += report.checked;
            all.inconclusive += report.inconclusive;
            report.findings.into_iter().for_each(|it| all.add_finding(it));
            all.undefined.extend(report.undefined);
            all.inconclusive_reasons.extend(report.inconclusive_reasons);
            all.executions.extend(report.executions);
            all.functions.extend(report.functions);
            all.errors.extend(report.errors);
        }
        all
    }

    pub(super) fn add_finding(&mut self, finding: CheckedFinding) {
        let Some(first) = self.findings.iter_mut().find(|it| it.is_same_as(&finding)) else {
            return self.findings.push(finding);
        };
        finding.fails.into_iter().for_each(|it| add_once(&mut first.fails, it));
        finding.functions.into_iter().for_each(|it| add_once(&mut first.functions, it));
        first.entry.count = first.functions.len() as u64;
        first.passes.retain(|it| !first.fails.contains(it));
        first.unchecked.retain(|it| !first.fails.contains(it));
    }

    /// The report on one function, which has run in a check of `caller` that passed. That counts if its
    /// own check has no verdict.
    pub(super) fn or_passed_through(mut self, caller: &FunctionName) -> Self {
        let function = &mut self.functions[0];
        if !matches!(function.verdict, FunctionVerdict::Undefined | FunctionVerdict::Inconclusive) {
            return self;
        }
        let caller = caller.source_name.as_ref().unwrap_or(&caller.name);
        function.verdict = FunctionVerdict::Pass;
        function.reason = Some(format!("it was checked only as `{caller}` calls it"));
        function.assumptions.clear();
        Self { functions: self.functions, findings: self.findings, ..Self::default() }
    }

    /// The report as the user gets it.
    pub(super) fn concluded(mut self) -> Result<Self> {
        ensure!(
            self.functions.len() + self.errors.len() > 0,
            "none of the files has a function to check"
        );
        self.findings.sort_by_key(|it| it.entry.class);
        let is_wrong = self.findings.iter().any(|it| it.entry.class == Class::Wrong);
        let is_skipped = self.functions.iter().any(|it| it.verdict == FunctionVerdict::Skipped);
        Ok(Self {
            format: FORMAT,
            verdict: OverallVerdict::of(
                is_wrong,
                self.inconclusive > 0 || is_skipped || !self.errors.is_empty(),
            ),
            kernels: self.functions.len() as u64,
            cpu_seconds: CpuTime::so_far(),
            undefined: merged(self.undefined),
            inconclusive_reasons: merged(self.inconclusive_reasons),
            ..self
        })
    }
}

/// Each reason once, with all its builders.
pub(super) fn merged(reasons: Vec<Inconclusive>) -> Vec<Inconclusive> {
    let (mut merged, mut positions) = (Vec::<Inconclusive>::new(), HashMap::new());
    for it in reasons {
        let at = *positions.entry((it.reason.clone(), it.places.clone())).or_insert(merged.len());
        match merged.get_mut(at) {
            Some(first) => it.builders.into_iter().for_each(|it| add_once(&mut first.builders, it)),
            None => merged.push(it),
        }
    }
    merged
}

pub(super) fn add_once<T: PartialEq>(all: &mut Vec<T>, item: T) {
    if !all.contains(&item) {
        all.push(item);
    }
}

/// A finding, with the evidence from the first builder that shows it.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckedFinding {
    /// The finding as a campaign lists it.
    #[serde(flatten)]
    pub entry: FindingEntry,
    /// The functions that show it. All else is about the first.
    pub functions: Vec<FunctionName>,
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
    pub(super) seen: Option<Seen>,
    /// The compiler, and whether the level is -O0. Alike symptoms of two groups may be different bugs,
    /// so each group is triaged.
    #[serde(skip)]
    pub(super) group: (String, bool),
}

impl CheckedFinding {
    /// Whether `other` is the same failure in another group or function.
    fn is_same_as(&self, other: &Self) -> bool {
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
#[derive(Debug, Serialize, Deserialize)]
pub struct Inconclusive {
    /// The reason.
    pub reason: String,
    /// Where in the source, as `FILE:LINE`.
    pub places: Vec<String>,
    /// The builders at which it holds.
    #[serde(rename = "points")]
    pub builders: Vec<String>,
}
