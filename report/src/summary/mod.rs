//! What a campaign has counted. This is `campaign.json`, and the output of `--json`.

mod baseline;
mod blocks;
mod caveats;
mod cells;
mod comparison;
mod cost;
mod coverage;
mod entry;
mod mutants;
mod tallies;
mod time;
mod verdict;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_generator::Feature;
use wavesmith_oracle::Class;
use wavesmith_runner::{OverallVerdict, Steering};
use wavesmith_storage::Stored;
use wavesmith_toolchain::{CpuTime, Pipeline};
use wavesmith_triage::CompilerRecord;

use self::time::side_by_side;

pub use baseline::{Baseline, BaselineFinding, BaselineStatus};
pub use blocks::{
    BlockCounts, BlockCoverage, BlockSet, CompilerCoverage, FunctionCoverage, PassCoverage,
};
pub use caveats::{listed, unexecuted};
pub use cells::{CellCounts, Cells};
pub use comparison::{Change, Comparison};
pub use cost::Cost;
pub use coverage::{Coverage, Executed, Tally};
pub use entry::{FindingEntry, FirstSeen};
pub use mutants::{Counts, Mutants};
pub use tallies::{ConfigurationTally, InconclusiveReason, OracleTally};
pub use time::Snapshot;

/// The results of a campaign.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The overall verdict.
    #[serde(default)]
    pub verdict: OverallVerdict,
    /// What was asked for and not checked, in sentences. A pass has none.
    #[serde(default)]
    pub inconclusive_because: Vec<String>,
    /// The seed.
    pub seed: u64,
    /// The compilers.
    pub compilers: Vec<CompilerRecord>,
    /// What it was asked to focus on and to leave out.
    pub steering: Steering,
    /// The user's own flags for every compile.
    pub flags: Vec<String>,
    /// How many kernels were generated.
    pub kernels: u64,
    /// How many builds were checked. A build is one kernel in one configuration.
    pub checked: u64,
    /// How many of those some oracle could not check.
    pub inconclusive: u64,
    /// The percentage of a configuration's kernels that may be inconclusive in a pass.
    #[serde(default = "usual_max_inconclusive")]
    pub max_inconclusive: f64,
    /// How many distinct pieces of machine code were executed, counted for each kernel.
    pub code_objects: u64,
    /// The wall-clock time.
    pub seconds: f64,
    /// The CPU time.
    pub cpu_seconds: CpuTime,
    /// The part of it that went into triage and reports.
    #[serde(default)]
    pub cost: Cost,
    /// The findings: new before known, wrong before disputed, then the commonest first.
    pub findings: Vec<FindingEntry>,
    /// The counts for each configuration, over all levels.
    pub configurations: Vec<ConfigurationTally>,
    /// Each reason for an inconclusive check, the commonest first.
    pub inconclusive_reasons: Vec<InconclusiveReason>,
    /// How the counts grew.
    pub timeline: Vec<Snapshot>,
    /// What the kernels executed.
    pub coverage: Coverage,
    /// Whether it ran to its end, and in a merge, whether every shard did.
    pub finished: bool,
    /// The failing kernels that there was no time to triage.
    #[serde(default)]
    pub untriaged: Untriaged,
    /// How many findings have only a short report, for lack of time.
    #[serde(default)]
    pub unreported: usize,
    /// A sentence about a compile that seemed to hang when the campaign was stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stalled: Option<String>,
    /// The shards that it covers, if the campaign is split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shards: Option<Shards>,
    /// Findings that shards reduced, but that a single run would only have counted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_findings: Vec<FindingEntry>,
    /// What every front end accepted, of the constructs that some lack.
    pub accepted: BTreeSet<String>,
    /// How many kernels in HIP took each pipeline.
    pub pipelines: BTreeMap<Pipeline, u64>,
    /// What it could not test, in sentences.
    pub untested: Vec<String>,
    /// What has become of an earlier campaign's findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
    /// How the compilers differ, if it compares two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// What has become of the mutants, if its kernels are those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Mutants>,
    /// What has become of the cells, if it is a sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells: Option<Cells>,
    /// Where wavesmith itself panicked.
    #[serde(rename = "own_bugs")]
    pub panics: Vec<PanicRecord>,
}

/// How many failing kernels await triage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Untriaged {
    /// All of them.
    pub all: usize,
    /// Those whose triage may change the verdict.
    pub may_be_new: usize,
}

/// A place at which wavesmith has panicked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PanicRecord {
    /// The file and line.
    pub location: String,
    /// The first panic's message.
    pub message: String,
    /// How often it has.
    pub count: u64,
    /// The file that holds the first one's kernel.
    pub path: PathBuf,
}

/// Which shards a summary covers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shards {
    /// How many the campaign was split into.
    pub count: u32,
    /// The numbers of those that it has.
    pub present: Vec<u32>,
    /// Of those, the ones that were stopped before their end.
    pub unfinished: Vec<u32>,
    /// Those that a merge was not given.
    pub missing: Vec<u32>,
}

/// The percentage of inconclusive kernels that a pass may have, unless the user sets another.
pub fn usual_max_inconclusive() -> f64 {
    2.0
}

impl Stored for Summary {
    const FORMAT: u32 = 1;
    const KIND: &str = "campaign summary";
}

impl Summary {
    /// Its file's name in a campaign's folder.
    pub const FILE: &str = "campaign.json";

    /// Reads the summary in a campaign's folder.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut summary = Self::read(&folder.join(Self::FILE))?;
        // The first release stored no verdict.
        summary.conclude();
        Ok(summary)
    }

    /// Its findings, and then the further ones.
    pub fn all_findings(&self) -> impl Iterator<Item = &FindingEntry> {
        self.findings.iter().chain(&self.further_findings)
    }

    /// How many of its `wrong` findings are of each kind. Those that fail it come first.
    pub fn totals(&self) -> Vec<(usize, String)> {
        let count = |is: &dyn Fn(&FindingEntry) -> bool| {
            self.all_findings().filter(|it| it.class == Class::Wrong && is(it)).count()
        };
        let if_any = |total: (usize, String)| Some(total).filter(|(count, _)| *count > 0);
        if self.comparison.is_some() {
            let total =
                |change: Change| (count(&|it| it.change == Some(change)), change.to_string());
            let usual = [Change::Regressed, Change::Fixed, Change::Shared].map(total);
            return usual.into_iter().chain(if_any(total(Change::Undecided))).collect();
        }
        let is_old = |it: &FindingEntry| it.since_baseline == Some(BaselineStatus::StillPresent);
        let totals = [
            Some((count(&FindingEntry::fails_campaign), "new".into())),
            self.baseline.as_ref().map(|it| (it.still_present.len(), "still present".into())),
            Some((count(&|it| !it.is_new() && !is_old(it)), "known".into())),
            if_any((count(&|it| it.is_unidentified() && !is_old(it)), "unreduced".into())),
        ];
        totals.into_iter().flatten().collect()
    }

    /// Its totals in a line, as in `1 new, 4 known`.
    pub fn headline(&self) -> String {
        Vec::from_iter(self.totals().iter().map(|(count, kind)| format!("{count} {kind}")))
            .join(", ")
    }

    /// Each focused feature, with the number of kernels that executed it.
    pub fn focus(&self) -> impl Iterator<Item = (Feature, u64)> {
        let kernels = |it: Feature| self.coverage.features.executed.get(&it.to_string()).copied();
        self.steering.focus.iter().map(move |&it| (it, kernels(it).unwrap_or(0)))
    }

    /// Adds the counts of another shard, which ran beside this one. The findings are left as they are.
    pub fn absorb(&mut self, other: Self) {
        self.kernels += other.kernels;
        self.code_objects += other.code_objects;
        for (ours, theirs) in self.configurations.iter_mut().zip(&other.configurations) {
            ours.absorb(theirs);
        }
        self.add_up();
        for reason in other.inconclusive_reasons {
            reason.add_to(&mut self.inconclusive_reasons);
        }
        self.coverage.absorb(other.coverage);
        for (pipeline, kernels) in other.pipelines {
            *self.pipelines.entry(pipeline).or_default() += kernels;
        }
        self.panics.extend(other.panics);
        self.untriaged.all += other.untriaged.all;
        self.untriaged.may_be_new += other.untriaged.may_be_new;
        self.unreported += other.unreported;
        self.stalled = self.stalled.take().or(other.stalled);
        if let Some((ours, theirs)) = self.comparison.as_mut().zip(other.comparison) {
            ours.changed += theirs.changed;
            ours.lost_features.extend(theirs.lost_features);
            ours.lowering.extend(theirs.lowering);
        }
        if let Some((ours, theirs)) = self.mutants.as_mut().zip(other.mutants) {
            ours.absorb(theirs);
        }
        if let Some((ours, theirs)) = self.cells.as_mut().zip(other.cells) {
            ours.absorb(theirs);
        }
        if let Some((ours, theirs)) = self.baseline.as_mut().zip(other.baseline) {
            ours.absorb(theirs);
        }
        self.seconds = self.seconds.max(other.seconds);
        self.cpu_seconds = self.cpu_seconds + other.cpu_seconds;
        self.cost += other.cost;
        self.timeline = side_by_side(&self.timeline, &other.timeline);
    }

    /// Works out its totals from the counts of its configurations.
    pub fn add_up(&mut self) {
        self.checked = self.configurations.iter().map(|it| it.checked).sum();
        self.inconclusive = self.configurations.iter().map(|it| it.inconclusive).sum();
    }

    /// Replaces its findings, and puts them in order.
    pub fn list(&mut self, findings: Vec<FindingEntry>, further: Vec<FindingEntry>) {
        (self.findings, self.further_findings) = (findings, further);
        self.findings.sort_by_key(|it| {
            (it.class, it.change, !it.fails_campaign(), !it.is_new(), Reverse(it.count))
        });
    }

    /// Records the time used so far.
    pub fn advance(&mut self, seconds: f64, cpu: CpuTime) {
        (self.seconds, self.cpu_seconds) = (seconds, cpu);
        Snapshot { seconds, checked: self.checked, findings: self.findings.len() }
            .add_to(&mut self.timeline);
    }
}
