//! What has become of the seeds and mutants of `run --mutate`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The counts of a campaign whose kernels are mutants. Each mutant is either checked or discarded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutants {
    /// How many files the seeds are drawn from.
    pub files: usize,
    /// How often a function was drawn as a seed and passed unmutated.
    pub seeds: u64,
    /// How often one was not mutated, for each reason.
    pub skipped_seeds: Counts,
    /// How many mutants were checked in at least one configuration.
    pub checked: u64,
    /// How many of those were discarded in another.
    pub partly_checked: u64,
    /// How many were checked in none, for each reason.
    pub discarded: Counts,
    /// How many of the checked mutants had each kind of mutation.
    pub mutations: Counts,
}

/// A count for each of some names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts(BTreeMap<String, u64>);

impl Counts {
    /// Adds `count` to that of `name`.
    pub fn add(&mut self, name: impl Into<String>, count: u64) {
        *self.0.entry(name.into()).or_default() += count;
    }

    /// The sum of all counts.
    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// Each name with its count, the commonest first.
    pub fn ranked(&self) -> Vec<(&str, u64)> {
        let mut all = Vec::from_iter(self.0.iter().map(|(name, count)| (name.as_str(), *count)));
        all.sort_by_key(|&(_, count)| Reverse(count));
        all
    }

    fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, count)| self.add(name, count));
    }
}

impl Mutants {
    /// Adds the counts of another shard.
    pub(super) fn absorb(&mut self, other: Self) {
        self.seeds += other.seeds;
        self.checked += other.checked;
        self.partly_checked += other.partly_checked;
        self.skipped_seeds.absorb(other.skipped_seeds);
        self.discarded.absorb(other.discarded);
        self.mutations.absorb(other.mutations);
    }
}
