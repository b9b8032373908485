//! Decides which sightings are worth triage, and counts the others with them.
//!
//! Sightings with one signature share a bucket. The first few of each are triaged. Where the
//! signature does not name the cause, so are the winners of a lottery, so that a common bug cannot
//! hide a new one. The lottery depends on the kernel alone, so shards that never hear of each other
//! triage all that one run would.

use std::collections::BTreeMap;

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::Change;
use super::sighting::Signature;
use crate::Origin;
use crate::dice::Stream;
use crate::language::has_costly_header;

/// One in this many wins the lottery: at first, and in the end.
const ODDS: [u64; 2] = [2, 32];
/// The odds lengthen by one with each of this many kernels, as the common bugs become known.
const KERNELS_PER_STEP: u64 = 500;
/// The odds where a library's header makes a reduction cost as much as dozens of kernels.
const COSTLY_ODDS: u64 = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Buckets {
    /// Without reduction, a second triage could tell nothing that the first did not.
    resamples: bool,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bucket {
    signature: Signature,
    count: u64,
    /// Its first sightings, in the order of their kernels.
    firsts: Vec<First>,
    /// For each finding, how many winners of the lottery turned out to be it.
    winners: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct First {
    origin: Option<Origin>,
    /// The id of its finding, once it has one.
    finding: Option<String>,
}

/// The sightings that one finding stands for.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Share {
    /// Those in generated kernels.
    pub kernels: u64,
    /// In a comparison, all of them by what the other compiler did.
    pub changes: BTreeMap<Change, u64>,
}

impl Buckets {
    pub(super) fn new(resamples: bool) -> Self {
        Self { resamples, buckets: Vec::new() }
    }

    /// Counts a sighting, and tells whether it is to be triaged. Sightings must come in the order of
    /// their kernels.
    pub(super) fn see(&mut self, signature: &Signature, origin: Option<Origin>) -> bool {
        let (quota, wins) = (self.quota(signature), self.wins(signature, origin));
        let bucket = self.bucket(signature);
        bucket.count += 1;
        let is_first = bucket.firsts.len() < quota;
        bucket.firsts.extend(is_first.then_some(First { origin, finding: None }));
        is_first || wins
    }

    /// Takes the result of a triage. Results may come in any order.
    pub(super) fn resolve(&mut self, signature: &Signature, origin: Option<Origin>, finding: &str) {
        let wins = self.wins(signature, origin);
        let bucket = self.bucket(signature);
        for first in bucket.firsts.iter_mut().filter(|it| it.origin == origin) {
            first.finding = Some(finding.into());
        }
        if wins {
            *bucket.winners.entry(finding.into()).or_default() += 1;
        }
    }

    /// Adds another shard's. The result is what one run of both their kernels would have.
    pub(super) fn absorb(&mut self, other: Self) {
        for Bucket { signature, count, firsts, winners } in other.buckets {
            let (quota, ours) = (self.quota(&signature), self.bucket(&signature));
            ours.count += count;
            ours.firsts.extend(firsts);
            ours.firsts.sort_by_key(|it| it.origin);
            ours.firsts.truncate(quota);
            winners.into_iter().for_each(|(id, wins)| *ours.winners.entry(id).or_default() += wins);
        }
    }

    /// The share of each finding, by its id. A bucket is divided as its triaged sightings are.
    pub(super) fn shares(&self) -> BTreeMap<&str, Share> {
        let mut shares = BTreeMap::<&str, Share>::new();
        for Bucket { signature, count, firsts, winners } in &self.buckets {
            let mut triaged =
                BTreeMap::from_iter(winners.iter().map(|(id, wins)| (id.as_str(), *wins)));
            let others = firsts.iter().filter(|it| !self.wins(signature, it.origin));
            others
                .flat_map(|it| it.finding.as_deref())
                .for_each(|id| *triaged.entry(id).or_default() += 1);
            for (id, part) in apportion(*count, &triaged) {
                let share = shares.entry(id).or_default();
                share.kernels += if signature.swept { 0 } else { part };
                if let Some(change) = signature.change {
                    *share.changes.entry(change).or_default() += part;
                }
            }
        }
        shares
    }

    fn bucket(&mut self, signature: &Signature) -> &mut Bucket {
        let at =
            self.buckets.iter().position(|it| it.signature == *signature).unwrap_or_else(|| {
                let (signature, firsts, winners) = (signature.clone(), Vec::new(), BTreeMap::new());
                self.buckets.push(Bucket { signature, count: 0, firsts, winners });
                self.buckets.len() - 1
            });
        &mut self.buckets[at]
    }

    fn is_resampled(&self, signature: &Signature) -> bool {
        self.resamples && !signature.key.names_cause() && signature.is_urgent
    }

    /// How many of a bucket's first sightings are triaged.
    fn quota(&self, signature: &Signature) -> usize {
        if self.is_resampled(signature) && !has_costly_header(signature.lang) { 2 } else { 1 }
    }

    fn wins(&self, signature: &Signature, origin: Option<Origin>) -> bool {
        origin.filter(|_| self.is_resampled(signature)).is_some_and(|Origin { seed, index }| {
            let usual = (ODDS[0] + index / KERNELS_PER_STEP).min(ODDS[1]);
            let odds = if has_costly_header(signature.lang) { COSTLY_ODDS } else { usual };
            Stream::Lottery(index).of(seed).random_range(0..odds) == 0
        })
    }
}

/// `total` in proportion to `weights`, in whole parts that add up to it.
fn apportion<'a>(total: u64, weights: &BTreeMap<&'a str, u64>) -> Vec<(&'a str, u64)> {
    let all: u128 = weights.values().map(|&it| u128::from(it)).sum();
    let (mut weighed, mut given) = (0, 0);
    let part = |(&id, &weight): (&&'a str, &u64)| {
        weighed += u128::from(weight);
        let due = (u128::from(total) * weighed).checked_div(all).unwrap_or(0) as u64;
        (id, due - std::mem::replace(&mut given, due))
    };
    weights.iter().map(part).collect()
}

#[cfg(test)]
mod tests {
    use wavesmith_toolchain::Lang;

    use super::*;

    fn signature(level: u64) -> Signature {
        let key = r#"{"oracle": "value", "rule": "result", "stage": "isa", "class": "wrong"}"#;
        Signature {
            key: serde_json::from_str(key).unwrap(),
            compiler: "clang".into(),
            lang: Lang::Hip,
            failing_points: vec![level == 0],
            swept: false,
            change: None,
            is_urgent: true,
        }
    }

    /// Every third kernel fails, in one of two buckets, for one of three causes.
    fn run(seed: u64, kernels: impl Iterator<Item = u64>) -> Buckets {
        let mut buckets = Buckets::new(true);
        for index in kernels.filter(|it| it % 3 == 0) {
            let (signature, origin) = (signature(index % 2), Some(Origin { seed, index }));
            let cause = ["rare", "common", "common", "common", "other"][(index / 3 % 5) as usize];
            if buckets.see(&signature, origin) {
                buckets.resolve(&signature, origin, cause);
            }
        }
        buckets
    }

    #[test]
    fn shards_count_as_one_run_does() {
        for seed in 0..20 {
            let mut merged = Buckets::new(true);
            (0..4).for_each(|shard| {
                merged.absorb(run(seed, (0..900).filter(|it| it / 16 % 4 == shard)))
            });
            assert_eq!(merged.shares(), run(seed, 0..900).shares());
        }
    }

    #[test]
    fn each_sighting_is_counted_once_and_near_its_cause() {
        let buckets = run(1, 0..30_000);
        let shares = buckets.shares();
        assert_eq!(shares.values().map(|it| it.kernels).sum::<u64>(), 10_000);
        assert!((5_500..6_500).contains(&shares["common"].kernels), "{shares:?}");
    }
}
