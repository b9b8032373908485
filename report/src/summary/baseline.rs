//! What has become of the findings of an earlier campaign.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::Class;
use wavesmith_runner::Outcome;
use wavesmith_triage::{CompilerRecord, Finding};

/// What has become of an earlier campaign's findings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// That campaign's folder.
    pub path: PathBuf,
    /// Its compilers.
    #[serde(default)]
    pub compilers: Vec<CompilerRecord>,
    /// The present ids of the findings whose reproducer still fails, or that were found again.
    pub still_present: BTreeSet<String>,
    /// For those that had another id in the baseline, that id and the present one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// Those that this campaign does not list, because it was compared only after it had ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only_replayed: Vec<BaselineFinding>,
    /// The findings whose reproducer passes.
    pub fixed: Vec<BaselineFinding>,
    /// The findings whose reproducer is inconclusive. The next campaign tries them again.
    pub unsettled: Vec<BaselineFinding>,
    /// How many of the inconclusive findings there was no time to replay.
    #[serde(default)]
    pub unreplayed: usize,
    /// The features that the earlier compilers accepted and the present ones reject.
    pub lost_features: BTreeSet<String>,
}

/// A finding of the earlier campaign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BaselineFinding {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Whether it was surely a bug.
    pub class: Class,
    /// What its reproducer does now.
    pub outcome: Outcome,
}

/// Whether the earlier campaign had a finding of this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaselineStatus {
    /// It did not.
    New,
    /// It did.
    StillPresent,
}

impl BaselineFinding {
    /// `finding`, before its reproducer has been tried.
    pub fn unreplayed(finding: &Finding) -> Self {
        let outcome = Outcome::Inconclusive("there was no time to replay it".into());
        let (id, title) = (finding.id.clone(), finding.title.clone());
        Self { id, title, class: finding.key.class, outcome }
    }
}

impl Baseline {
    /// Records the outcome of replaying `id`, unless the campaign has already found that bug again.
    pub fn settle(&mut self, id: &str, outcome: Outcome) {
        let Some(at) = self.unsettled.iter().position(|it| it.id == id) else { return };
        self.unsettled[at].outcome = outcome;
        match self.unsettled[at].outcome {
            Outcome::Fails => drop(self.still_present.insert(self.unsettled.remove(at).id)),
            Outcome::Passes => self.fixed.push(self.unsettled.remove(at)),
            Outcome::Inconclusive(_) => {}
        }
        self.fixed.sort_by(|a, b| a.id.cmp(&b.id));
    }

    /// Records that the reproducer of `old` still fails, and is now the finding `new`.
    pub fn record_failure(&mut self, old: &Finding, new: &Finding) {
        self.unsettled.retain(|it| it.id != old.id);
        // Only now has reduction shown which bug it is, so the baseline never reported that bug.
        if new.id != old.id && new.reduced && !old.reduced {
            return;
        }
        // One bug may be fixed while its reproducer runs into another.
        let has_moved =
            old.cause.pass != new.cause.pass && old.key.instruction != new.key.instruction;
        let has_lost_label = old.known.is_some() && new.known.is_none() && old.key != new.key;
        if new.id != old.id && old.is_diagnosed() && (has_moved || has_lost_label) {
            return;
        }
        self.keep_as(&old.id, &new.id);
    }

    /// Records that the baseline's finding `old` is still present, with the id `new`.
    pub fn keep_as(&mut self, old: &str, new: &str) {
        self.fixed.retain(|it| it.id != old);
        self.unsettled.retain(|it| it.id != old);
        self.still_present.insert(new.into());
        self.renamed.extend((old != new).then(|| (old.into(), new.into())));
    }

    /// Follows a finding of this campaign whose id has changed.
    pub fn rename(&mut self, old: &str, new: &str) {
        if self.still_present.remove(old) {
            let is_original = self.renamed.values().all(|it| it != old);
            self.renamed.values_mut().filter(|it| *it == old).for_each(|it| *it = new.into());
            self.renamed.extend(is_original.then(|| (old.into(), new.into())));
            self.renamed.retain(|before, now| before != now);
            self.still_present.insert(new.into());
        }
    }

    /// Adds what another shard has learnt, which may have had time for more replays.
    pub(super) fn absorb(&mut self, other: Self) {
        other.renamed.iter().for_each(|(old, new)| self.keep_as(old, new));
        other.still_present.iter().for_each(|id| self.keep_as(id, id));
        other.fixed.into_iter().for_each(|it| self.settle(&it.id, it.outcome));
    }

    /// Records that this campaign found `id`. The bug may remain even if its old reproducer passes.
    pub fn see(&mut self, id: &str) -> BaselineStatus {
        let seen_again = [&mut self.fixed, &mut self.unsettled]
            .map(|it| it.extract_if(.., |it| it.id == id).count());
        self.still_present.extend(seen_again.iter().any(|&it| it > 0).then(|| id.into()));
        let is_present = self.still_present.contains(id);
        if is_present { BaselineStatus::StillPresent } else { BaselineStatus::New }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn finding(id: &str, reduced: bool) -> Finding {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/findings/fmin-leaks-nsz");
        Finding { id: id.into(), reduced, ..Finding::load(&folder).unwrap() }
    }

    fn baseline(findings: &[&Finding]) -> Baseline {
        let unsettled = findings.iter().map(|it| BaselineFinding::unreplayed(it)).collect();
        Baseline { unsettled, ..Baseline::default() }
    }

    #[test]
    fn findings_that_get_one_new_id_are_still_present_under_it_and_any_later_one() {
        let [one, other, new] = ["one", "other", "new"].map(|it| finding(it, true));
        let mut baseline = baseline(&[&one, &other]);
        baseline.record_failure(&one, &new);
        baseline.record_failure(&other, &new);
        assert_eq!(
            (baseline.see("new"), baseline.unsettled.len()),
            (BaselineStatus::StillPresent, 0)
        );

        baseline.rename("new", "known");
        assert_eq!(baseline.still_present, ["known".into()].into());
        assert_eq!(baseline.renamed, [one.id, other.id].map(|it| (it, "known".into())).into());
    }

    #[test]
    fn a_bug_that_only_tonights_reduction_identifies_is_new() {
        let old = finding("vague", false);
        let mut baseline = baseline(&[&old]);
        baseline.record_failure(&old, &finding("exact", true));
        assert_eq!((baseline.see("exact"), baseline.unsettled.len()), (BaselineStatus::New, 0));
    }

    #[test]
    fn a_reproducer_that_runs_into_another_bug_does_not_excuse_that_one() {
        let old = Finding { known: None, ..finding("fixed", true) };
        let mut other = Finding { id: "other".into(), ..old.clone() };
        (other.cause.pass, other.key.instruction) = (Some("gvn".into()), Some("fmul".into()));
        let mut baseline = baseline(&[&old]);
        baseline.record_failure(&old, &other);
        assert_eq!(baseline.see("other"), BaselineStatus::New);
    }

    #[test]
    fn one_shards_replays_settle_those_that_another_had_no_time_for() {
        let [failing, fixed, new] = ["failing", "fixed", "new"].map(|it| finding(it, true));
        let [mut idle, mut busy] = [(); 2].map(|()| baseline(&[&failing, &fixed]));
        busy.record_failure(&failing, &new);
        busy.settle("fixed", Outcome::Passes);
        idle.absorb(busy.clone());
        assert_eq!(idle, busy);
    }
}
