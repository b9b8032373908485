//! Decides a campaign's overall verdict, which the exit code and every summary use.

use std::collections::BTreeSet;

use wavesmith_oracle::{Class, Oracle};
use wavesmith_runner::OverallVerdict;

use super::caveats::{listed, unexecuted};
use super::{Change, ConfigurationTally, FindingEntry, Shards, Summary};

impl Summary {
    /// Brings its verdict up to date with its counts.
    pub fn conclude(&mut self) {
        let reasons = [
            self.unfinished(),
            self.unchecked(),
            self.undecided(),
            self.stalled.iter().cloned().collect(),
        ];
        self.inconclusive_because = reasons.concat();
        let has_lost_features =
            self.baseline.as_ref().is_some_and(|it| !it.lost_features.is_empty());
        let has_failures =
            has_lost_features || self.all_findings().any(FindingEntry::fails_campaign);
        self.verdict = OverallVerdict::of(has_failures, !self.inconclusive_because.is_empty());
    }

    fn unfinished(&self) -> Vec<String> {
        match &self.shards {
            Some(Shards { count, missing, unfinished, .. })
                if !(missing.is_empty() && unfinished.is_empty()) =>
            {
                let each = [("missing", missing), ("unfinished", unfinished)].into_iter();
                each.filter_map(|(kind, it)| {
                    Some(format!("Of the {count} shards, these are {kind}: {}.", listed(it)?))
                })
                .collect()
            }
            _ if self.finished => Vec::new(),
            _ => {
                vec!["The campaign is unfinished. Run the same command again to resume it.".into()]
            }
        }
    }

    /// The configurations in which too little was checked.
    fn unchecked(&self) -> Vec<String> {
        if self.checked == 0 {
            let reason = match (&self.comparison, &self.compilers[..]) {
                (Some(_), [base, new]) if base.fingerprint == new.fingerprint => {
                    "The two compilers are the same, so there is no change to check. Was the new one rebuilt?"
                }
                (Some(_), _) if self.kernels > 0 => {
                    "No kernel exercised the change: the two compilers produced the same code for all of them."
                }
                _ => "No kernel was checked.",
            };
            return vec![reason.into()];
        }
        let lacks_emulator = |it: &ConfigurationTally| {
            unexecuted(it.arch).filter(|_| self.steering.needs_execution())
        };
        let mut reasons = Vec::from_iter(BTreeSet::from_iter(
            self.configurations.iter().filter_map(lacks_emulator),
        ));
        // In a comparison, only the kernels that have changed are checked.
        let unreached =
            self.configurations.iter().find(|it| it.checked == 0 && self.comparison.is_none());
        reasons.extend(unreached.map(|it| format!("No kernel was checked with {it}.")));
        let percent =
            |it: &ConfigurationTally| 100.0 * it.inconclusive as f64 / it.checked.max(1) as f64;
        let others = self.configurations.iter().filter(|it| lacks_emulator(it).is_none());
        let worst = others.max_by(|a, b| percent(a).total_cmp(&percent(b)));
        reasons.extend(worst.filter(|it| percent(it) > self.max_inconclusive).map(|it| {
            format!(
                "With {it}, {} of {} kernels were inconclusive, which is more than the {}% allowed.",
                it.inconclusive, it.checked, self.max_inconclusive
            )
        }));
        reasons.extend(self.unexecuted_focus());
        reasons
    }

    /// A warning if no kernel executed a focused feature. There is none for a part of a campaign,
    /// which may be too small to reach the feature.
    pub fn unexecuted_focus(&self) -> Option<String> {
        let has_all = self.shards.as_ref().is_none_or(|it| it.present.len() == it.count as usize);
        let is_whole = self.finished && has_all && self.comparison.is_none();
        let (feature, _) = self.focus().find(|&(_, kernels)| kernels == 0 && is_whole)?;
        (self.checked > 0).then(|| {
            format!("No kernel executed {feature}, which is in --focus. Run more kernels.")
        })
    }

    /// The failures that have not been classified.
    fn undecided(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        if self.untriaged.may_be_new > 0 {
            reasons.push(format!(
                "Time ran out before {} of the failing kernels could be reduced, so it is not known whether they are new.",
                self.untriaged.may_be_new
            ));
        }
        let unreplayed = self.baseline.iter().map(|it| it.unreplayed).filter(|&it| it > 0);
        reasons.extend(
            unreplayed
                .map(|it| format!("There was no time to replay {it} of the baseline's findings.")),
        );
        let Some(comparison) = &self.comparison else { return reasons };
        let builds_nothing = |it: &&ConfigurationTally| {
            let crashes = it.oracles.get(&Oracle::Crash).map_or(0, |it| it.failed);
            it.compiler == comparison.base && it.checked > 0 && crashes == it.checked
        };
        // A patch that fixes a crash changes only the kernels that crashed.
        if comparison.changed == self.kernels {
            let broken = self.configurations.iter().find(builds_nothing);
            reasons
                .extend(broken.map(|it| format!("The base compiler built no kernel with {it}.")));
        }
        let is_undecided = |it: &&FindingEntry| {
            it.change == Some(Change::Undecided) && it.class == Class::Wrong && it.is_new()
        };
        reasons.extend(self.all_findings().filter(is_undecided).map(|it| {
            format!(
                "The base compiler gave no verdict on the kernels of {}, so that finding may be a regression.",
                it.id
            )
        }));
        reasons
    }
}
