//! What a campaign has counted. This is `campaign.json`, and the output of `--json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_generator::Feature;
use wavesmith_oracle::{Class, Oracle, Stage, Verdict};
use wavesmith_toolchain::{Arch, FpAtomics, Host, Lang, OptLevel};

use super::batch::Checked;
use super::{Coverage, Settings};
use crate::known::Label;
use crate::stored::Stored;
use crate::triage::Key;
use crate::{CompilerRecord, Finding, Point, Schedule, Steering};

/// Moments lie at least this part of the elapsed time apart, so the timeline grows as its logarithm.
const TIMELINE_PARTS: f64 = 100.0;

/// The results of a campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The seed.
    pub seed: u64,
    /// The compilers.
    pub compilers: Vec<CompilerRecord>,
    /// What it was asked to dwell on and to leave out.
    #[serde(default)]
    pub steering: Steering,
    /// The user's own flags for every compile.
    #[serde(default)]
    pub flags: Vec<String>,
    /// How many kernels were generated.
    pub kernels: u64,
    /// How many kernel-configurations were checked.
    pub checked: u64,
    /// How many of those some oracle could not judge.
    pub inconclusive: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// The time on the processors.
    pub cpu_seconds: CpuTime,
    /// The findings: new before known, wrong before disputed, then the commonest first.
    pub findings: Vec<FindingEntry>,
    /// The counts for each configuration, over all levels.
    pub configurations: Vec<ConfigurationTally>,
    /// Each reason for an inconclusive check, the commonest first.
    pub inconclusive_reasons: Vec<GapTally>,
    /// How the counts grew.
    pub timeline: Vec<Moment>,
    /// What the kernels executed.
    #[serde(default)]
    pub coverage: Coverage,
}

/// CPU seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CpuTime {
    /// In compilers and their tools.
    pub compiler: f64,
    /// In wavesmith.
    pub own: f64,
}

/// A finding in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingEntry {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Whether it is surely a bug.
    pub class: Class,
    /// The oracle that saw it.
    pub oracle: Oracle,
    /// The name of the rule that it breaks.
    pub rule: String,
    /// The output at fault.
    pub stage: Stage,
    /// The known bug that it matches.
    pub known: Option<Label>,
    /// How many kernels showed it.
    pub count: u64,
    /// Its folder, if it has one.
    pub path: Option<PathBuf>,
    /// Its key, by which it can be labelled again. Older summaries have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
    /// When a campaign first identified it in each compiler, the earliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_seen: Vec<FirstSeen>,
}

/// The end of the first triage that gave a finding's key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstSeen {
    /// The compiler's name.
    pub compiler: String,
    /// The campaign's CPU time by then, in compilers and its own.
    pub cpu_seconds: f64,
    /// The index of the kernel, or `None` for one of the sweep.
    pub kernel: Option<u64>,
}

/// The counts for one compiler, language, architecture, host and mode of atomics.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigurationTally {
    /// The compiler's name.
    pub compiler: String,
    /// The language.
    #[serde(default)]
    pub lang: Lang,
    /// The GPU.
    pub arch: Arch,
    /// The host.
    pub host: Host,
    /// The mode of floating-point atomics.
    pub fp_atomics: FpAtomics,
    /// The kernels checked.
    pub checked: u64,
    /// Those that some oracle could not judge.
    pub inconclusive: u64,
    /// What each oracle made of them.
    pub oracles: BTreeMap<Oracle, OracleTally>,
}

/// The kernels that did not pass one oracle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OracleTally {
    /// Those in which it found a fault, disputed or not.
    pub failed: u64,
    /// Those that it could not judge.
    pub inconclusive: u64,
}

/// One reason for inconclusive checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GapTally {
    /// The reason, such as an unknown instruction.
    pub reason: String,
    /// The kernel-configurations that it affected.
    pub count: u64,
    /// The index of the first kernel among them.
    pub first_kernel: u64,
}

/// The counts at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The time since the start.
    pub seconds: f64,
    /// The kernel-configurations checked by then.
    pub checked: u64,
    /// The distinct findings by then.
    pub findings: usize,
}

impl Stored for Summary {
    const FORMAT: u32 = 1;
    const KIND: &str = "campaign summary";
}

impl CpuTime {
    /// What this process and its children have used.
    pub fn so_far() -> Self {
        let used = wavesmith_toolchain::cpu_seconds();
        Self { compiler: used.compiler, own: used.own }
    }

    pub(super) fn since(self, earlier: Self) -> Self {
        Self { compiler: self.compiler - earlier.compiler, own: self.own - earlier.own }
    }

    /// Both together.
    pub fn total(self) -> f64 {
        self.compiler + self.own
    }
}

impl FindingEntry {
    pub(super) fn new(
        finding: &Finding,
        count: u64,
        path: PathBuf,
        first_seen: Vec<FirstSeen>,
    ) -> Self {
        let Finding { id, title, key, known, .. } = finding;
        Self {
            id: id.clone(),
            title: title.clone(),
            class: key.class,
            oracle: key.oracle,
            rule: key.rule.clone(),
            stage: key.stage,
            known: known.clone(),
            count,
            path: Some(path),
            key: Some(key.clone()),
            first_seen,
        }
    }

    /// Whether it is no known bug, or one that should have been gone.
    pub fn is_new(&self) -> bool {
        self.known.as_ref().is_none_or(|label| label.returned)
    }
}

impl Summary {
    /// Its file's name in a campaign's folder.
    pub const FILE: &str = "campaign.json";

    pub(super) fn new(settings: &Settings, schedule: &Schedule) -> Self {
        let mut configurations = Vec::<ConfigurationTally>::new();
        for point in settings.matrix.points(&settings.matrix.axes().configs(OptLevel::O2)) {
            if !configurations.iter().any(|it| it.covers(&point)) {
                configurations.push(ConfigurationTally::new(&point, &settings.steering));
            }
        }
        Self {
            seed: settings.seed,
            compilers: settings.matrix.compilers().map(CompilerRecord::of).collect(),
            steering: settings.steering.clone(),
            flags: settings.matrix.axes().flags.clone(),
            coverage: Coverage::new(configurations.iter().map(|it| it.arch), schedule.palettes()),
            kernels: 0,
            checked: 0,
            inconclusive: 0,
            seconds: 0.0,
            cpu_seconds: CpuTime::default(),
            findings: Vec::new(),
            configurations,
            inconclusive_reasons: Vec::new(),
            timeline: Vec::new(),
        }
    }

    /// Reads the summary in a campaign's folder.
    pub fn load(folder: &Path) -> Result<Self> {
        Self::read(&folder.join(Self::FILE))
    }

    /// Its JSON, with the version of the format.
    pub fn json(&self) -> Result<String> {
        self.to_json()
    }

    /// Whether it has a new finding that is surely a bug.
    pub fn has_news(&self) -> bool {
        self.findings.iter().any(|it| it.class == Class::Wrong && it.is_new())
    }

    /// The largest share of any configuration's kernels that went unjudged. No oracle's is larger.
    pub fn worst_inconclusive_share(&self) -> f64 {
        let shares =
            self.configurations.iter().map(|it| it.inconclusive as f64 / it.checked.max(1) as f64);
        shares.fold(0.0, f64::max)
    }

    /// Each focused feature, with the number of kernels that executed it.
    pub fn focus(&self) -> impl Iterator<Item = (Feature, u64)> {
        let focus = self.steering.focus.iter();
        focus.map(|&it| (it, self.coverage.features.kernels_of(&it.to_string())))
    }

    pub(super) fn count(&mut self, batch: &Checked) {
        batch.executed.iter().for_each(|it| self.coverage.count(it));
        for row in &batch.verdicts {
            for (point, verdict) in batch.points.iter().zip(row) {
                self.configurations
                    .iter_mut()
                    .filter(|it| it.covers(point))
                    .for_each(|it| it.count(verdict));
            }
            for gap in row.iter().flat_map(|verdict| &verdict.gaps) {
                match self.inconclusive_reasons.iter_mut().find(|it| it.reason == gap.reason) {
                    Some(tally) => tally.count += 1,
                    None => self.inconclusive_reasons.push(GapTally {
                        reason: gap.reason.clone(),
                        count: 1,
                        first_kernel: self.kernels,
                    }),
                }
            }
            self.kernels += 1;
        }
        self.inconclusive_reasons.sort_by_key(|it| Reverse(it.count));
        self.checked = self.configurations.iter().map(|it| it.checked).sum();
        self.inconclusive = self.configurations.iter().map(|it| it.inconclusive).sum();
    }

    pub(super) fn update(
        &mut self,
        mut findings: Vec<FindingEntry>,
        elapsed: Duration,
        cpu: CpuTime,
    ) {
        findings.sort_by_key(|it| (it.class, !it.is_new(), Reverse(it.count)));
        self.findings = findings;
        self.seconds = elapsed.as_secs_f64();
        self.cpu_seconds = cpu;
        let now =
            Moment { seconds: self.seconds, checked: self.checked, findings: self.findings.len() };
        // The last moment is provisional until it is far enough from the one before.
        if let [.., before, last] = self.timeline[..]
            && last.seconds - before.seconds < self.seconds / TIMELINE_PARTS
        {
            self.timeline.pop();
        }
        self.timeline.push(now);
    }
}

impl ConfigurationTally {
    fn new(Point { compiler, config, .. }: &Point, steering: &Steering) -> Self {
        Self {
            compiler: compiler.name().into(),
            lang: config.lang,
            arch: config.arch,
            host: config.host,
            fp_atomics: config.fp_atomics,
            checked: 0,
            inconclusive: 0,
            oracles: steering.heard().map(|it| (it, OracleTally::default())).collect(),
        }
    }

    fn covers(&self, Point { compiler, config, .. }: &Point) -> bool {
        (&*self.compiler, self.lang, self.arch, self.host, self.fp_atomics)
            == (compiler.name(), config.lang, config.arch, config.host, config.fp_atomics)
    }

    fn count(&mut self, verdict: &Verdict) {
        self.checked += 1;
        self.inconclusive += u64::from(!verdict.gaps.is_empty());
        for (oracle, tally) in &mut self.oracles {
            tally.failed += u64::from(verdict.symptoms.iter().any(|it| it.oracle == *oracle));
            tally.inconclusive +=
                u64::from(verdict.gaps.iter().any(|it| it.oracles.contains(oracle)));
        }
    }
}
