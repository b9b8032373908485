//! Decides a campaign's overall verdict, which the exit code and every summary use.

use std::collections::BTreeSet;

use wavesmith_oracle::{Class, Oracle};
use wavesmith_runner::OverallVerdict;

use super::caveats::{listed, unexecuted};
use super::{Cells, Change, ConfigurationTally, FindingEntry, Shards, Summary};

impl Summary {
    /// Brings its verdict up to date with its counts.
    pub fn conclude(&mut self) {
        self.inconclusive_because =
            [self.unfinished(), self.unchecked(), self.undecided()].concat();
        self.inconclusive_because.extend(self.stalled.clone().into_iter().chain(self.missed_aim()));
        let has_lost_features =
            self.baseline.as_ref().is_some_and(|it| !it.lost_features.is_empty());
        let has_failures =
            has_lost_features || self.all_findings().any(FindingEntry::fails_campaign);
        self.verdict = OverallVerdict::of(has_failures, !self.inconclusive_because.is_empty());
    }

    fn unfinished(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        if let Some(Shards { count, missing, unfinished, .. }) = &self.shards {
            for (kind, numbers) in [("missing", missing), ("unfinished", unfinished)] {
                let reason = |it| format!("Of the {count} shards, these are {kind}: {it}.");
                reasons.extend(listed(numbers).map(reason));
            }
        }
        if reasons.is_empty() && !self.finished {
            let reason = "The campaign is unfinished. Run the same command again to resume it.";
            reasons.push(reason.into());
        }
        if let Some(Cells { counts, .. }) = self.cells.as_ref().filter(|_| reasons.is_empty())
            && let left @ 1.. = counts.unreached()
        {
            reasons.push(format!(
                "The sweep stopped before it came to {left} of the {} cells. To go on, give it more time and --seed {}.",
                counts.total, self.seed
            ));
        }
        reasons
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
        let unexecuted = self.configurations.iter().filter_map(lacks_emulator);
        let mut reasons = Vec::from_iter(BTreeSet::from_iter(unexecuted));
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

    fn missed_aim(&self) -> Option<String> {
        let counts = self.coverage.compiler.as_ref().map(|it| it.total);
        let reason = match counts.map(|it| (it.blocks, it.reached)) {
            None => {
                "It is not known whether the aim ran, because the compiler's coverage was not measured."
            }
            Some((0, _)) => {
                "The aim has no function of the compiler, so it is not known whether the change ran."
            }
            Some((_, 0)) => "No kernel made the compiler enter a function of the aim.",
            Some(_) => return None,
        };
        self.steering.aim.is_some().then(|| reason.into())
    }

    /// The failures that have not been classified.
    fn undecided(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        if let count @ 1.. = self.untriaged.may_be_new {
            reasons.push(format!(
                "Time ran out before {count} of the failing kernels could be reduced, so it is not known whether they are new."
            ));
        }
        if let Some(it @ 1..) = self.baseline.as_ref().map(|it| it.unreplayed) {
            reasons.push(format!("There was no time to replay {it} of the baseline's findings."));
        }
        let may_be_new =
            |it: &&FindingEntry| it.awaits_replay && it.class == Class::Wrong && it.is_new();
        reasons.extend(self.all_findings().filter(may_be_new).map(|it| {
            format!(
                "The baseline may have {} under another id, and its findings were not all replayed.",
                it.id
            )
        }));
        let Some(comparison) = &self.comparison else { return reasons };
        let builds_nothing = |it: &&ConfigurationTally| {
            let crashes = it.oracles.get(&Oracle::Crash).map_or(0, |it| it.failed);
            it.compiler == comparison.base && it.checked > 0 && crashes == it.checked
        };
        // A patch that fixes a crash changes only the kernels that crashed.
        if comparison.changed == self.kernels {
            let reason = |it| format!("The base compiler built no kernel with {it}.");
            reasons.extend(self.configurations.iter().find(builds_nothing).map(reason));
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
