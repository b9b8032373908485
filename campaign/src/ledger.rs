//! All that a campaign has decided and counted. This is `state.json`.
//!
//! It is replaced in one step, and every other file can be made again from it. Whatever was done since
//! it was last saved is done again after a kill, with the same results, so nothing is counted twice.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_oracle::Class;
use wavesmith_report::summary::{Change, FindingEntry, FirstSeen, Summary, Untriaged};
use wavesmith_runner::Outcome;
use wavesmith_storage::Stored;
use wavesmith_toolchain::OptLevel;
use wavesmith_triage::{Finding, Key};

use super::Plan;
use super::baseline::Inherited;
use super::buckets::Buckets;
use super::folder::folder_of;
use super::sighting::{Sighting, Signature};
use crate::Shard;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub plan: Plan,
    pub shard: Shard,
    pub summary: Summary,
    /// How many of the shard's batches have been begun.
    pub batches: u64,
    /// The kernels of those that have not been checked, for lack of time.
    #[serde(default)]
    pub unchecked: BTreeSet<u64>,
    buckets: Buckets,
    /// The sightings that await triage, by their tickets.
    pub pending: BTreeMap<u64, Sighting>,
    tickets: u64,
    /// By their tickets, the sightings that were pending when it last ended, as unreduced findings.
    #[serde(default)]
    pub untriaged: BTreeMap<u64, Finding>,
    /// In a comparison, what the other compiler did with the triaged kernels of each finding.
    #[serde(default)]
    changes: BTreeSet<(String, Change)>,
    #[serde(default)]
    pub inherited: Inherited,
    /// By their ids.
    pub kept: BTreeMap<String, Kept>,
}

/// The best case so far of one finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Kept {
    pub finding: Finding,
    pub first_seen: Vec<FirstSeen>,
    /// How many of its triaged cases are saved.
    pub members: usize,
    /// The count with which its folder was last written whole.
    pub reported: Option<u64>,
    /// Whether it only stands for sightings that are pending.
    #[serde(skip)]
    awaits_triage: bool,
}

impl Stored for Ledger {
    const FORMAT: u32 = 1;
    const KIND: &str = "campaign's state";
    const IS_INDENTED: bool = false;
}

impl Ledger {
    pub const FILE: &str = "state.json";

    pub(super) fn new(plan: Plan, summary: Summary, shard: Shard, reduces: bool) -> Self {
        let (unchecked, pending, untriaged, changes, inherited, kept) = Default::default();
        let (buckets, batches, tickets) = (Buckets::new(reduces), 0, 0);
        Self {
            plan,
            shard,
            summary,
            batches,
            unchecked,
            buckets,
            pending,
            tickets,
            untriaged,
            changes,
            inherited,
            kept,
        }
    }

    /// Reads and validates the ledger in a campaign's folder.
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let file = folder.join(Self::FILE);
        let ledger = Self::read(&file)?;
        ledger.validate().with_context(|| format!("cannot use {}", file.display()))?;
        Ok(ledger)
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            self.kept.iter().all(|(id, it)| *id == it.finding.id),
            "a finding is kept under another's id"
        );
        let others = self.untriaged.values().chain(self.inherited.findings());
        self.findings().chain(others).try_for_each(Finding::validate)?;
        Ok(self.pending.values().try_for_each(|it| it.case.validate())?)
    }

    /// Saves it, and then the summary, which is a part of it.
    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        self.write(&folder.join(Self::FILE))?;
        self.summary.write(&folder.join(Summary::FILE))
    }

    /// Why `shard` of a campaign with `plan` cannot go on from here.
    pub(super) fn obstacle(&self, plan: &Plan, shard: Shard) -> Option<String> {
        let other_shard = (shard != self.shard)
            .then(|| format!("--shard is {} there and {shard} now", self.shard));
        self.plan.difference(plan, "there", "now").or(other_shard)
    }

    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.kept.values().map(|it| &it.finding)
    }

    /// Counts the sightings of a batch, which must come in the order of their kernels, and keeps
    /// those that are to be triaged.
    pub(super) fn consider(&mut self, sightings: Vec<Sighting>) {
        let seen = Vec::from_iter(sightings.iter().map(|it| (&it.signature, it.origin)));
        let chosen = self.buckets.see(&seen);
        for (sighting, _) in sightings.into_iter().zip(chosen).filter(|(_, it)| *it) {
            self.pending.insert(self.tickets, sighting);
            self.tickets += 1;
        }
    }

    /// Takes what a pending sighting turned out to be.
    pub(super) fn resolve(&mut self, ticket: u64, finding: &str) {
        if let Some(Sighting { signature, origin, .. }) = self.pending.remove(&ticket) {
            self.buckets.resolve(&signature, origin, finding);
            self.changes.extend(signature.change.map(|it| (finding.into(), it)));
        }
    }

    /// Whether a regression has been seen that reduction may show to have the same cause as `key`.
    pub(super) fn has_regression_like(&self, key: &Key) -> bool {
        let is_alike = |it: &Signature| !it.key.names_cause() && it.key.stage == key.stage;
        let mut regressions =
            self.buckets.signatures().filter(|it| it.change == Some(Change::Regressed));
        !key.names_cause() && regressions.any(is_alike)
    }

    /// Takes what came of a baseline's reproducer. One that still fails becomes this campaign's own,
    /// so that it can be the next one's baseline. Tells whether it is the best case of its kind.
    pub(super) fn settle(&mut self, id: &str, finding: Finding, outcome: Outcome) -> bool {
        self.inherited.settle(id, &outcome);
        let fails = outcome == Outcome::Fails;
        match &mut self.summary.baseline {
            // Reduction has shown which bug it is, and the baseline may not have that.
            Some(baseline) if finding.id != id => baseline.unsettled.retain(|it| it.id != id),
            Some(baseline) => baseline.settle(id, outcome),
            None => {}
        }
        fails && self.offer(finding).1
    }

    /// Counts each pending sighting as the unreduced finding that it is so far. What results is for
    /// showing, and no campaign can go on from it.
    pub(super) fn show_untriaged(&mut self) {
        let reduces = self.buckets.resamples;
        let may_be_new = |it: &&Sighting| {
            let Signature { key, change, .. } = &it.signature;
            key.class == Class::Wrong
                && reduces
                && !key.names_cause()
                && !matches!(change, Some(Change::Fixed | Change::Shared))
        };
        self.summary.untriaged = Untriaged {
            all: self.pending.len(),
            may_be_new: self.pending.values().filter(may_be_new).count(),
        };
        for (ticket, finding) in std::mem::take(&mut self.untriaged) {
            if self.pending.contains_key(&ticket) {
                self.resolve(ticket, &finding.id);
                if !self.kept.contains_key(&finding.id) {
                    self.offer(finding).0.awaits_triage = reduces;
                }
            }
        }
    }

    /// Keeps `finding` if it is the best case of its kind so far. Gives what is kept, and whether it is.
    pub(super) fn offer(&mut self, finding: Finding) -> (&mut Kept, bool) {
        let is_best =
            self.kept.get(&finding.id).is_none_or(|it| rank(&finding) < rank(&it.finding));
        let kept = self.kept.entry(finding.id.clone()).or_insert_with(|| Kept {
            finding: finding.clone(),
            first_seen: Vec::new(),
            members: 0,
            reported: None,
            awaits_triage: false,
        });
        if is_best {
            (kept.finding, kept.reported) = (finding, None);
        }
        (kept, is_best)
    }

    /// Adds another shard's counts, and gives the ids of the findings whose best case is that shard's.
    pub(super) fn absorb(&mut self, other: Self) -> Vec<String> {
        self.summary.absorb(other.summary);
        self.buckets.absorb(other.buckets);
        self.changes.extend(other.changes);
        let mut taken = Vec::new();
        for (id, Kept { finding, first_seen, awaits_triage, .. }) in other.kept {
            let all_await = awaits_triage && self.kept.get(&id).is_none_or(|it| it.awaits_triage);
            let (kept, is_best) = self.offer(finding);
            kept.awaits_triage = all_await;
            first_seen.into_iter().for_each(|it| kept.note(it));
            taken.extend(is_best.then_some(id));
        }
        taken
    }

    /// Brings the summary's list of findings up to date, for a campaign in `folder`.
    pub(super) fn list_findings(&mut self, folder: &Path) {
        let (shares, summary) = (self.buckets.shares(), &mut self.summary);
        let (mut counted, mut further) = (Vec::new(), Vec::new());
        for (id, Kept { finding, first_seen, awaits_triage, .. }) in &self.kept {
            let share = shares.get(id.as_str());
            let is_carried =
                summary.baseline.as_ref().is_some_and(|it| it.still_present.contains(id));
            let changes = share.map(|it| it.changes.clone()).unwrap_or_else(|| {
                // A merge counts none of the kernels of a further finding.
                self.changes.iter().filter(|(it, _)| it == id).map(|&(_, it)| (it, 1)).collect()
            });
            let entry = FindingEntry {
                count: share.map_or(0, |it| it.kernels),
                first_seen: first_seen.clone(),
                awaits_triage: *awaits_triage,
                change: summary.comparison.as_ref().map(|_| Change::of(&changes)),
                since_baseline: summary.baseline.as_mut().map(|it| it.see(id)),
                ..FindingEntry::new(finding, folder_of(folder, id))
            };
            if share.is_some() || is_carried { &mut counted } else { &mut further }.push(entry);
        }
        summary.list(counted, further);
        if let Some(baseline) = &mut summary.baseline {
            let is_open = |it: &&Finding| baseline.unsettled.iter().any(|past| past.id == it.id);
            baseline.unreplayed = self.inherited.unreplayed().filter(is_open).count();
        }
    }
}

impl Kept {
    /// Notes a sighting, unless there was an earlier one on that compiler.
    pub(super) fn note(&mut self, seen: FirstSeen) {
        self.first_seen.push(seen);
        self.first_seen.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        let mut compilers = BTreeSet::new();
        self.first_seen.retain(|it| compilers.insert(it.compiler.clone()));
    }
}

/// The least is the best case.
fn rank(it: &Finding) -> impl Ord + use<> {
    // A regression in one compiler must not hide behind the label that it has in another.
    let is_explained = !it.is_new();
    // A title must not say that the fault needs a setting when it was also seen without.
    let needs = (it.config.pipeline, it.config.flags.len(), it.config.opt == OptLevel::Os);
    (
        is_explained,
        !it.reduced,
        it.flaky.is_some(),
        needs,
        it.origin.is_none(),
        it.program.case().map(|it| it.size()),
        it.origin,
        it.compiler.name.clone(),
    )
}
