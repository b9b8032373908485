//! What a campaign has counted. This is `campaign.json`, and the output of `--json`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_generator::Feature;
use wavesmith_oracle::Class;
use wavesmith_toolchain::{Lang, OptLevel, Pipeline};

use super::batch::Checked;
use super::time::side_by_side;
use super::{
    Baseline, Campaign, Change, Comparison, ConfigurationTally, Coverage, CpuTime, FindingEntry,
    GapTally, Moment, OwnBug, Shards,
};
use crate::stored::Stored;
use crate::{CompilerRecord, Shard, Steering, probe};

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
    /// How many of them had machine code that was executed and was unlike that of the others.
    #[serde(default)]
    pub code_objects: u64,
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
    /// Whether it ran to its end, and in a merge, whether every shard did.
    #[serde(default = "yes")]
    pub finished: bool,
    /// The shards that it covers, if the campaign is split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shards: Option<Shards>,
    /// What shards found in kernels that one run would have counted and not reduced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_findings: Vec<FindingEntry>,
    /// What every front end accepted, of the constructs that some lack.
    #[serde(default)]
    pub accepted: BTreeSet<String>,
    /// How many kernels in HIP took each pipeline.
    #[serde(default)]
    pub pipelines: BTreeMap<Pipeline, u64>,
    /// What it could not test, in sentences.
    #[serde(default)]
    pub untested: Vec<String>,
    /// What has become of an earlier campaign's findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
    /// How the compilers differ, if it compares two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// Where wavesmith itself panicked.
    #[serde(default)]
    pub own_bugs: Vec<OwnBug>,
}

fn yes() -> bool {
    true
}

impl Stored for Summary {
    const FORMAT: u32 = 1;
    const KIND: &str = "campaign summary";
}

impl Summary {
    /// Its file's name in a campaign's folder.
    pub const FILE: &str = "campaign.json";

    pub(super) fn new(campaign: &Campaign) -> Self {
        let Campaign { settings, seed, schedule } = campaign;
        let (langs, shard) = (&settings.matrix.axes().langs, settings.shard);
        let accepted =
            langs.iter().filter_map(|&it| Some(probe::named(it, schedule.capabilities(it)?)));
        let mut configurations = Vec::<ConfigurationTally>::new();
        for point in settings.matrix.points(&settings.matrix.axes().configs(OptLevel::O2)) {
            if !configurations.iter().any(|it| it.covers(&point)) {
                configurations.push(ConfigurationTally::new(&point, &settings.steering));
            }
        }
        Self {
            seed: *seed,
            compilers: settings.matrix.compilers().map(CompilerRecord::of).collect(),
            steering: settings.steering.clone(),
            flags: settings.matrix.axes().flags.clone(),
            coverage: Coverage::new(configurations.iter().map(|it| it.arch), schedule.palettes()),
            kernels: 0,
            checked: 0,
            inconclusive: 0,
            code_objects: 0,
            seconds: 0.0,
            cpu_seconds: CpuTime::default(),
            findings: Vec::new(),
            configurations,
            inconclusive_reasons: Vec::new(),
            timeline: Vec::new(),
            finished: false,
            shards: (shard != Shard::WHOLE).then(|| Shards {
                count: shard.count(),
                present: vec![shard.number()],
                unfinished: Vec::new(),
                missing: Vec::new(),
            }),
            further_findings: Vec::new(),
            accepted: accepted.flatten().collect(),
            pipelines: schedule.pipelines().into_iter().map(|it| (it, 0)).collect(),
            untested: campaign.untested(),
            baseline: None,
            comparison: None,
            own_bugs: Vec::new(),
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

    /// Its findings, and then the further ones.
    pub fn all_findings(&self) -> impl Iterator<Item = &FindingEntry> {
        self.findings.iter().chain(&self.further_findings)
    }

    /// How many of its `wrong` findings are of each kind, as in `1 new, 4 known`.
    pub fn headline(&self) -> String {
        let count = |is: &dyn Fn(&FindingEntry) -> bool| {
            self.all_findings().filter(|it| it.class == Class::Wrong && is(it)).count()
        };
        let (news, known) = (count(&FindingEntry::is_news), count(&|it| !it.is_new()));
        match (&self.comparison, &self.baseline) {
            (Some(_), _) => {
                let [fixed, shared] = [Change::Fixed, Change::Shared]
                    .map(|change| count(&|it| it.change == Some(change)));
                format!("{news} regressed, {fixed} fixed, {shared} shared")
            }
            (_, Some(_)) => format!(
                "{news} new, {} still present, {known} known",
                count(&|it| it.is_new() && !it.is_news())
            ),
            _ => format!("{news} new, {known} known"),
        }
    }

    /// Whether some finding [is news](FindingEntry::is_news), or a feature of the baseline is lost.
    pub fn has_news(&self) -> bool {
        self.all_findings().any(FindingEntry::is_news)
            || self.baseline.as_ref().is_some_and(|it| !it.lost_features.is_empty())
    }

    /// The largest share of any configuration's kernels that went unjudged. No oracle's is larger.
    pub fn worst_inconclusive_share(&self) -> f64 {
        let shares =
            self.configurations.iter().map(|it| it.inconclusive as f64 / it.checked.max(1) as f64);
        shares.fold(0.0, f64::max)
    }

    /// Whether that share is over `percent`.
    pub fn is_doubtful(&self, percent: f64) -> bool {
        100.0 * self.worst_inconclusive_share() > percent
    }

    /// Each focused feature, with the number of kernels that executed it.
    pub fn focus(&self) -> impl Iterator<Item = (Feature, u64)> {
        let focus = self.steering.focus.iter();
        focus.map(|&it| (it, self.coverage.features.kernels_of(&it.to_string())))
    }

    /// Counts the verdicts of a batch.
    pub(super) fn count(&mut self, Checked { points, kernels }: &Checked) {
        for kernel in kernels {
            for (point, verdict) in points.iter().zip(&kernel.verdicts) {
                self.configurations
                    .iter_mut()
                    .filter(|it| it.covers(point))
                    .for_each(|it| it.count(verdict));
                for gap in &verdict.gaps {
                    let tally = GapTally {
                        reason: gap.reason.clone(),
                        count: 1,
                        first_kernel: kernel.index,
                    };
                    tally.add_to(&mut self.inconclusive_reasons);
                }
            }
            self.code_objects += kernel.executed.code_objects();
            if let Some(comparison) = &mut self.comparison {
                comparison.changed += u64::from(!kernel.verdicts.is_empty());
            }
        }
        self.kernels += kernels.len() as u64;
        if let Some(config) = points.first().map(|it| &it.config).filter(|it| it.lang != Lang::Sycl)
        {
            *self.pipelines.entry(config.pipeline).or_default() += kernels.len() as u64;
        }
        self.add_up();
    }

    /// Adds the counts of another shard, which ran beside this one. The findings are left as they are.
    pub(super) fn absorb(&mut self, other: Self) {
        self.kernels += other.kernels;
        self.code_objects += other.code_objects;
        self.configurations
            .iter_mut()
            .zip(&other.configurations)
            .for_each(|(ours, theirs)| ours.absorb(theirs));
        self.add_up();
        other
            .inconclusive_reasons
            .into_iter()
            .for_each(|it| it.add_to(&mut self.inconclusive_reasons));
        self.coverage.absorb(other.coverage);
        other
            .pipelines
            .into_iter()
            .for_each(|(it, kernels)| *self.pipelines.entry(it).or_default() += kernels);
        self.own_bugs.extend(other.own_bugs);
        if let Some((ours, theirs)) = self.comparison.as_mut().zip(other.comparison) {
            ours.absorb(theirs);
        }
        self.seconds = self.seconds.max(other.seconds);
        self.cpu_seconds = self.cpu_seconds + other.cpu_seconds;
        self.timeline = side_by_side(&self.timeline, &other.timeline);
    }

    fn add_up(&mut self) {
        self.checked = self.configurations.iter().map(|it| it.checked).sum();
        self.inconclusive = self.configurations.iter().map(|it| it.inconclusive).sum();
    }

    pub(super) fn list(&mut self, findings: Vec<FindingEntry>, further: Vec<FindingEntry>) {
        (self.findings, self.further_findings) = (findings, further);
        self.findings.sort_by_key(|it| {
            (it.class, it.change, !it.is_news(), !it.is_new(), Reverse(it.count))
        });
    }

    pub(super) fn advance(&mut self, seconds: f64, cpu: CpuTime) {
        (self.seconds, self.cpu_seconds) = (seconds, cpu);
        Moment { seconds, checked: self.checked, findings: self.findings.len() }
            .add_to(&mut self.timeline);
    }
}
