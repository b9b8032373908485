//! Gathers the verdicts of all builders on one function into findings and reasons for having no verdict.

use std::collections::BTreeSet;

use wavesmith_device::Site;
use wavesmith_oracle::{Artifacts, Class, ListingLine, Oracle, Unchecked, UncheckedCause, Verdict};
use wavesmith_report::summary::FindingEntry;
use wavesmith_runner::source::Behaviour;
use wavesmith_runner::{Builder, Outcome};
use wavesmith_toolchain::OptLevel;
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Cause, Key, title};

use super::report::{add_once, merged};
use super::{CheckedFinding, CheckedFunction, FunctionName, FunctionVerdict, Inconclusive, Report};

/// The lines shown on each side of a marked one.
const CONTEXT: usize = 3;

pub(super) struct Collector<'k> {
    function: CheckedFunction,
    known: &'k KnownList,
    /// The oracles whose results count. None means all.
    oracles: &'k [Oracle],
    pub report: Report,
    /// The symbols of the functions that have run with it.
    pub callees: BTreeSet<String>,
    /// Each builder so far, with the verdicts on its builds. The last is the current one.
    builders: Vec<(Builder, Vec<Verdict>)>,
}

impl<'k> Collector<'k> {
    pub fn new(name: FunctionName, known: &'k KnownList, oracles: &'k [Oracle]) -> Self {
        let function = CheckedFunction {
            name,
            verdict: FunctionVerdict::Skipped,
            reason: None,
            assumptions: Vec::new(),
            instructions: 0,
            executed: 0,
        };
        let (report, callees, builders) = Default::default();
        Self { function, known, oracles, report, callees, builders }
    }

    pub fn name(&self) -> &FunctionName {
        &self.function.name
    }

    /// Notes why a builder does not suit it, which matters if none does.
    pub fn skip(&mut self, reason: String) {
        self.function.reason.get_or_insert(reason);
    }

    pub fn is_skipped(&self) -> bool {
        self.builders.is_empty()
    }

    /// What follows is about `builder`.
    pub fn begin(&mut self, builder: &Builder) {
        self.builders.push((builder.clone(), Vec::new()));
    }

    pub fn assume<'a>(&mut self, assumptions: impl Iterator<Item = &'a String>) {
        assumptions.for_each(|it| add_once(&mut self.function.assumptions, it.clone()));
    }

    fn current(&mut self) -> &mut (Builder, Vec<Verdict>) {
        self.builders.last_mut().expect("a builder has begun")
    }

    fn is_chosen(&self, oracle: Oracle) -> bool {
        self.oracles.is_empty() || self.oracles.contains(&oracle)
    }

    fn reason(&mut self, reason: String, places: Vec<String>) -> Inconclusive {
        Inconclusive { reason, places, builders: vec![self.current().0.to_string()] }
    }

    pub fn inconclusive(&mut self, reason: String) {
        let reason = self.reason(reason, Vec::new());
        self.report.inconclusive_reasons.push(reason);
    }

    /// Takes what the reference has shown. `place` finds one of its sites in the source.
    pub fn observe(&mut self, behaviour: Behaviour, place: impl Fn(Site) -> Option<String>) {
        let Behaviour { undefined, instructions, executed, functions, .. } = behaviour;
        if self.builders.len() == 1 {
            (self.function.instructions, self.function.executed) = (instructions, executed);
        }
        // The rest matters only to the oracles that execute the function.
        if self.oracles.is_empty() || self.oracles.iter().any(|it| it.executes()) {
            self.callees.extend(functions);
            let undefined = undefined
                .map(|it| self.reason(it.detail, it.sites.into_iter().filter_map(place).collect()));
            self.report.undefined.extend(undefined);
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
                functions: vec![self.function.name.clone()],
                fails: vec![builder.to_string()],
                passes: Vec::new(),
                unchecked: Vec::new(),
                cause: Cause::default(),
                group,
                symptom: symptom.clone(),
                place: symptom.evidence.source_site.and_then(|it| place(Site(it))),
                excerpt: excerpt(artifacts.listing(key.stage, symptom)),
                seen: None,
            });
        }
        &mut self.report.findings[earlier..]
    }

    pub fn finish(self) -> Report {
        let Self { function, mut report, builders, .. } = self;
        std::mem::take(&mut report.findings).into_iter().for_each(|it| report.add_finding(it));
        report.undefined = merged(report.undefined);
        report.inconclusive_reasons = merged(report.inconclusive_reasons);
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
        let (verdict, reason) = match builders.is_empty() {
            true => (FunctionVerdict::Skipped, function.reason.clone()),
            false => verdict_of(&report),
        };
        let functions = vec![CheckedFunction { verdict, reason, ..function }];
        Report { checked: builders.len(), functions, ..report }
    }
}

/// The verdict on the one function of `report`, with its reason.
fn verdict_of(report: &Report) -> (FunctionVerdict, Option<String>) {
    let first = |reasons: &[Inconclusive]| reasons.first().map(|it| it.reason.clone());
    let finding = report.findings.first().map(|it| &it.entry);
    match finding {
        Some(it) if it.class == Class::Wrong => (FunctionVerdict::Finding, Some(it.title.clone())),
        _ if report.inconclusive == 0 => {
            (FunctionVerdict::Pass, finding.map(|it| format!("disputed: {}", it.title)))
        }
        _ if !report.undefined.is_empty() => (FunctionVerdict::Undefined, first(&report.undefined)),
        Some(it) if it.oracle == Oracle::Crash => {
            (FunctionVerdict::Inconclusive, Some(it.title.clone()))
        }
        _ => (FunctionVerdict::Inconclusive, first(&report.inconclusive_reasons)),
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
