//! Everything that a campaign has decided and counted. It is stored as `state.json`.
//!
//! The file is replaced atomically, and every other file of the campaign can be rebuilt from it.
//! After a kill, the work since the last save is repeated with the same results, so nothing is
//! counted twice.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_oracle::Class;
use wavesmith_report::summary::{
    Baseline, BaselineStatus, Change, Cost, FindingEntry, FirstSeen, Summary, Untriaged,
};
use wavesmith_runner::Outcome;
use wavesmith_storage::{Stored, finding_folder};
use wavesmith_toolchain::OptLevel;
use wavesmith_triage::{Finding, History, Key};

use crate::buckets::Buckets;
use crate::feedback::Feedback;
use crate::parameters::Parameters;
use crate::pipeline::{Occurrence, Signature};
use crate::{Campaign, Shard};

/// The caveat of a campaign that more than one version of wavesmith has worked on.
const GENERATOR_CHANGED: &str = "More than one version of wavesmith has worked on this campaign. \
    Its later kernels may come from another generator, so its seed may not reproduce them all.";

/// The fields with a default are missing from the files of release 0.1.0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// The parameters with which the campaign was started.
    #[serde(rename = "plan")]
    pub parameters: Parameters,
    pub shard: Shard,
    pub summary: Summary,
    /// How many of the shard's batches have been started.
    #[serde(rename = "batches")]
    pub batches_started: u64,
    /// The kernels of those batches that there has been no time to check.
    #[serde(default)]
    pub unchecked: BTreeSet<u64>,
    buckets: Buckets,
    /// The occurrences that await triage, numbered in the order in which they were found.
    pub pending: BTreeMap<u64, Occurrence>,
    #[serde(rename = "tickets")]
    next_number: u64,
    /// The occurrences that were pending when the last run ended, as unreduced findings.
    #[serde(default)]
    pub untriaged: BTreeMap<u64, Finding>,
    /// In a comparison, each finding's id with how the compilers differed on its triaged kernels.
    #[serde(default)]
    changes: BTreeSet<(String, Change)>,
    #[serde(default)]
    pub inherited: Inherited,
    #[serde(default)]
    pub feedback: Feedback,
    /// The findings, by id.
    #[serde(rename = "kept")]
    pub records: BTreeMap<String, FindingRecord>,
}

/// What a campaign knows about one finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FindingRecord {
    /// The best reproducer so far.
    pub finding: Finding,
    pub first_seen: Vec<FirstSeen>,
    /// How many of its triaged kernels are saved in its folder.
    pub members: usize,
    /// The number of kernels that its full report states, if that has been written.
    #[serde(rename = "reported")]
    pub reported_count: Option<u64>,
    #[serde(default)]
    pub cost: Cost,
    /// Whether all of its occurrences are still pending.
    #[serde(skip)]
    awaits_triage: bool,
}

/// The findings of the baseline on which this campaign has no verdict yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inherited {
    pub findings: BTreeMap<String, Finding>,
    /// The ids of those whose replay was inconclusive.
    replayed: BTreeSet<String>,
}

impl Stored for State {
    const FORMAT: u32 = 1;
    const KIND: &str = "campaign state";
    const IS_INDENTED: bool = false;
}

impl State {
    pub const FILE: &str = "state.json";

    pub(crate) fn new(parameters: Parameters, campaign: &Campaign) -> Self {
        let (settings, summary) = (campaign.settings, campaign.empty_summary());
        let (shard, buckets) = (settings.shard, Buckets::new(settings.reduce));
        Self { parameters, shard, summary, buckets, ..Self::default() }
    }

    /// Reads and validates the state in a campaign's folder.
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        let file = folder.join(Self::FILE);
        let state = Self::read(&file)?;
        state.validate().with_context(|| format!("cannot use {}", file.display()))?;
        Ok(state)
    }

    fn validate(&self) -> Result<()> {
        let ids_agree = self.records.iter().all(|(id, it)| *id == it.finding.id);
        ensure!(ids_agree, "a finding is stored under the wrong id");
        let others = self.untriaged.values().chain(self.inherited.findings.values());
        self.findings().chain(others).try_for_each(Finding::validate)?;
        Ok(self
            .pending
            .values()
            .filter_map(|it| it.program.case())
            .try_for_each(|it| it.validate())?)
    }

    /// Saves the state, and then the summary, which is a copy of a part of it.
    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        self.write(&folder.join(Self::FILE))?;
        self.summary.write(&folder.join(Summary::FILE))
    }

    /// Accepts a run of `shard` with `parameters` as a continuation, or says why it is not one.
    pub(crate) fn resume(&mut self, parameters: &Parameters, shard: Shard) -> Result<(), String> {
        if let Some(conflict) = self.parameters.conflict(parameters, "there", "now") {
            return Err(conflict);
        }
        if shard != self.shard {
            return Err(format!("--shard is {} there and {shard} now", self.shard));
        }
        if self.parameters != *parameters {
            self.note_generator_change();
        }
        Ok(())
    }

    fn note_generator_change(&mut self) {
        if !self.summary.untested.iter().any(|it| it == GENERATOR_CHANGED) {
            self.summary.untested.push(GENERATOR_CHANGED.into());
        }
    }

    /// Whether the campaign reduces its findings.
    pub(crate) fn reduces(&self) -> bool {
        self.buckets.reduces
    }

    /// Adds `cost` to the campaign's, and to that of the finding `id` if there is one.
    pub(crate) fn charge(&mut self, id: Option<&str>, cost: Cost) {
        self.summary.cost += cost;
        if let Some(record) = id.and_then(|it| self.records.get_mut(it)) {
            record.cost += cost;
        }
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.records.values().map(|it| &it.finding)
    }

    /// Counts the occurrences of one batch, which must be in the order of their kernels. Those that
    /// are selected for triage become pending.
    pub(crate) fn add_occurrences(&mut self, mut occurrences: Vec<Occurrence>) {
        for occurrence in &mut occurrences {
            occurrence.is_probably_known =
                self.buckets.signatures().any(|it| *it == occurrence.signature);
        }
        let batch = Vec::from_iter(occurrences.iter().map(|it| (&it.signature, it.origin)));
        let selected = self.buckets.add_batch(&batch);
        for (occurrence, _) in occurrences.into_iter().zip(selected).filter(|(_, it)| *it) {
            self.pending.insert(self.next_number, occurrence);
            self.next_number += 1;
        }
    }

    /// Records that the pending occurrence with this `number` turned out to be the finding `id`.
    pub(crate) fn resolve(&mut self, number: u64, id: &str) {
        if let Some(Occurrence { signature, origin, .. }) = self.pending.remove(&number) {
            self.buckets.resolve(&signature, origin, id);
            self.changes.extend(signature.change.map(|it| (id.into(), it)));
        }
    }

    /// Whether some regression has been seen that may reduce to the same cause as `key`.
    pub(crate) fn has_regression_like(&self, key: &Key) -> bool {
        let is_alike = |it: &Signature| !it.key.names_cause() && it.key.stage == key.stage;
        let mut regressions =
            self.buckets.signatures().filter(|it| it.change == Some(Change::Regressed));
        !key.names_cause() && regressions.any(is_alike)
    }

    /// Records the replay of the baseline's finding `id`. One that still fails becomes a finding of
    /// this campaign, so that the next campaign inherits it. Returns whether it is now the best
    /// reproducer of that finding.
    pub(crate) fn record_replay(&mut self, id: &str, finding: Finding, outcome: Outcome) -> bool {
        let old = match outcome {
            Outcome::Inconclusive(_) => None,
            Outcome::Fails | Outcome::Passes => self.inherited.findings.remove(id),
        };
        self.inherited.replayed.extend(old.is_none().then(|| id.into()));
        let fails = outcome == Outcome::Fails;
        match (&mut self.summary.baseline, old) {
            (Some(baseline), Some(old)) if fails => baseline.record_failure(&old, &finding),
            (Some(baseline), _) => baseline.settle(id, outcome),
            (None, _) => {}
        }
        fails && self.add_finding(finding).1
    }

    /// Replaces the finding `id` by the same one under a new label, which may have changed its id. It
    /// then joins any finding that has that id already.
    pub(crate) fn relabel(&mut self, id: &str, finding: Finding) {
        let Some(old) = self.records.remove(id) else { return };
        let new_id = finding.id.clone();
        let is_current = (id, &old.finding.known) == (&new_id, &finding.known);
        self.buckets.rename(id, &new_id);
        let renamed =
            |(it, change): (String, _)| (if it == id { new_id.clone() } else { it }, change);
        self.changes = std::mem::take(&mut self.changes).into_iter().map(renamed).collect();
        self.summary.baseline.iter_mut().for_each(|it| it.rename(id, &new_id));

        let (record, _) = self.add_finding(finding);
        record.reported_count = old.reported_count.filter(|_| is_current);
        record.members = record.members.max(old.members);
        record.cost += old.cost;
        old.first_seen.into_iter().for_each(|it| record.add_first_seen(it));
    }

    /// Writes to `out` the baseline's findings that still have no verdict, for the next campaign.
    pub(crate) fn write_undecided(&self, out: &Path) -> Result<()> {
        let undecided = self.summary.baseline.iter().flat_map(|it| &it.unsettled);
        let mut findings = undecided.filter_map(|it| self.inherited.findings.get(&it.id));
        findings.try_for_each(|it| wavesmith_report::write_case(it, &finding_folder(out, &it.id)))
    }

    /// Counts each pending occurrence as an unreduced finding. The resulting state is only good for
    /// reporting: it must not be saved, because a resumed campaign would skip their triage.
    pub(crate) fn include_untriaged(&mut self) {
        let reduces = self.buckets.reduces;
        let may_be_new = |it: &&Occurrence| {
            let Signature { key, change, needs_cause, .. } = &it.signature;
            let is_old = matches!(change, Some(Change::Fixed | Change::Shared));
            key.class == Class::Wrong && (reduces && !key.names_cause() || *needs_cause) && !is_old
        };
        self.summary.untriaged = Untriaged {
            all: self.pending.len(),
            may_be_new: self.pending.values().filter(may_be_new).count(),
        };
        for (number, finding) in std::mem::take(&mut self.untriaged) {
            if let Some(needs_cause) = self.pending.get(&number).map(|it| it.signature.needs_cause)
            {
                self.resolve(number, &finding.id);
                if !self.records.contains_key(&finding.id) {
                    self.add_finding(finding).0.awaits_triage = reduces || needs_cause;
                }
            }
        }
    }

    /// Keeps `finding` if it is the best reproducer with its id so far. Returns the record for that
    /// id, and whether `finding` was kept.
    pub(crate) fn add_finding(&mut self, finding: Finding) -> (&mut FindingRecord, bool) {
        let is_best =
            self.records.get(&finding.id).is_none_or(|it| rank(&finding) < rank(&it.finding));
        let record = self.records.entry(finding.id.clone()).or_insert_with(|| FindingRecord {
            finding: finding.clone(),
            first_seen: Vec::new(),
            members: 0,
            reported_count: None,
            cost: Cost::default(),
            awaits_triage: false,
        });
        if is_best {
            (record.finding, record.reported_count) = (finding, None);
        }
        (record, is_best)
    }

    /// Adds the results of another shard. Returns the ids of the findings for which that shard has
    /// the better reproducer.
    pub(crate) fn merge(&mut self, other: Self) -> Vec<String> {
        let has_changed = other.summary.untested.iter().any(|it| it == GENERATOR_CHANGED);
        if has_changed || other.parameters != self.parameters {
            self.note_generator_change();
        }
        self.summary.absorb(other.summary);
        self.buckets.merge(other.buckets);
        self.changes.extend(other.changes);
        let mut improved = Vec::new();
        for (id, FindingRecord { finding, first_seen, cost, awaits_triage, .. }) in other.records {
            let both_await =
                awaits_triage && self.records.get(&id).is_none_or(|it| it.awaits_triage);
            let (record, is_best) = self.add_finding(finding);
            record.awaits_triage = both_await;
            record.cost += cost;
            first_seen.into_iter().for_each(|it| record.add_first_seen(it));
            improved.extend(is_best.then_some(id));
        }
        improved
    }

    /// Brings the summary's list of findings up to date, for a campaign in `folder`.
    pub(crate) fn list_findings(&mut self, folder: &Path) {
        let (counts, summary) = (self.buckets.counts(), &mut self.summary);
        let unreplayed = self.inherited.awaited_by(summary.baseline.as_ref());
        let (mut counted, mut uncounted) = (Vec::new(), Vec::new());
        for (id, FindingRecord { finding, first_seen, cost, awaits_triage, .. }) in &self.records {
            let count = counts.get(id.as_str());
            let is_from_baseline =
                summary.baseline.as_ref().is_some_and(|it| it.still_present.contains(id));
            let changes = count.map(|it| it.changes.clone()).unwrap_or_else(|| {
                // After a merge, a finding that only one shard triaged may have no kernels counted.
                self.changes.iter().filter(|(it, _)| it == id).map(|&(_, it)| (it, 1)).collect()
            });
            let Finding { title, key, known, history, .. } = finding;
            let since_baseline = summary.baseline.as_mut().map(|it| it.see(id));
            let is_new = since_baseline == Some(BaselineStatus::New);
            let not_tried =
                || History::unknown("There was no time to try the baseline's compiler.");
            let entry = FindingEntry {
                count: count.map_or(0, |it| it.kernels),
                first_seen: first_seen.clone(),
                awaits_triage: *awaits_triage,
                resembles: finding.resembles.clone(),
                change: summary.comparison.as_ref().map(|_| Change::of(&changes)),
                since_baseline,
                history: is_new.then(|| history.clone().unwrap_or_else(not_tried)),
                awaits_replay: is_new && unreplayed.iter().any(|it| may_be_renamed_to(it, key)),
                cost: *cost,
                path: Some(finding_folder(folder, id)),
                ..FindingEntry::new(id.clone(), title.clone(), key, known.clone())
            };
            if count.is_some() || is_from_baseline { &mut counted } else { &mut uncounted }
                .push(entry);
        }
        summary.list(counted, uncounted);
        if let Some(baseline) = &mut summary.baseline {
            baseline.unreplayed = self.inherited.awaited_by(Some(baseline)).len();
        }
    }
}

impl FindingRecord {
    /// Keeps `seen` unless the finding was seen earlier on the same compiler.
    pub(crate) fn add_first_seen(&mut self, seen: FirstSeen) {
        self.first_seen.push(seen);
        self.first_seen.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        let mut compilers = BTreeSet::new();
        self.first_seen.retain(|it| compilers.insert(it.compiler.clone()));
    }
}

impl Inherited {
    pub(crate) fn unreplayed(&self) -> impl Iterator<Item = &Finding> {
        self.findings.values().filter(|it| !self.replayed.contains(&it.id))
    }

    /// The unreplayed findings that have not been seen again either.
    fn awaited_by(&self, baseline: Option<&Baseline>) -> Vec<&Finding> {
        let unsettled = || baseline.iter().flat_map(|it| &it.unsettled);
        self.unreplayed().filter(|it| unsettled().any(|past| past.id == it.id)).collect()
    }
}

/// Whether a replay of `old` may give it `key`, although its compiler is the same. Release 0.1.0
/// keyed wrong code by the operations of the kernel, and recorded no cause.
pub(crate) fn may_be_renamed_to(old: &Finding, key: &Key) -> bool {
    let has_no_cause = old.reduced && !old.key.names_cause() && !old.is_diagnosed();
    has_no_cause && (old.key.stage, &old.key.rule) == (key.stage, &key.rule)
}

/// Orders the reproducers of one finding, with the best first.
fn rank(it: &Finding) -> impl Ord + use<> {
    // A regression in one compiler must not be hidden because the bug is known in another.
    let is_known = !it.is_new();
    // The title must not say that the bug needs a setting if it was also seen without that setting.
    let needs = (it.config.pipeline, it.config.flags.len(), it.config.opt == OptLevel::Os);
    let quality = (is_known, !it.reduced, it.flaky.is_some(), needs);
    let size = (it.program.case().map(|it| it.size()), it.program.source().map(|it| it.text.len()));
    (quality, it.origin.is_none(), size, it.origin, it.compiler.name.clone())
}
