//! Decides which sightings are worth triage, and counts the others with them.
//!
//! Sightings with one signature share a bucket, and the first is triaged. Where the signature does
//! not name the cause, so are the first few of every batch. Such a sighting usually costs more to
//! find than to reduce, and this takes nearly all of them, yet a bug in every other kernel cannot
//! stall the campaign. The choice depends on the batch alone, so shards that never hear of each other
//! triage all that one run would.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wavesmith_report::summary::Change;
use wavesmith_runner::has_costly_header;
use wavesmith_triage::Origin;

use super::sighting::Signature;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Buckets {
    /// Without reduction, a second triage could tell nothing that the first did not.
    pub resamples: bool,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bucket {
    signature: Signature,
    count: u64,
    /// Its first sightings, in the order of their kernels.
    firsts: Vec<First>,
    /// For each finding, how many of the batches' first sightings turned out to be it.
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

    /// Counts the sightings of one batch, and tells which are to be triaged. They must come in the
    /// order of their kernels, and so must the batches.
    pub(super) fn see(&mut self, batch: &[(&Signature, Option<Origin>)]) -> Vec<bool> {
        let each = batch.iter().enumerate().map(|(at, &(signature, origin))| {
            let quota = self.quota(signature);
            let earlier = batch[..at].iter().filter(|(it, _)| *it == signature).count();
            let wins = self.may_win(signature, origin) && earlier < quota;
            let bucket = self.bucket(signature);
            bucket.count += 1;
            let is_first = bucket.firsts.len() < quota;
            bucket.firsts.extend(is_first.then_some(First { origin, finding: None }));
            is_first || wins
        });
        each.collect()
    }

    pub(super) fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.buckets.iter().map(|it| &it.signature)
    }

    /// Takes the result of a triage. Results may come in any order.
    pub(super) fn resolve(&mut self, signature: &Signature, origin: Option<Origin>, finding: &str) {
        let wins = self.may_win(signature, origin);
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
            let others = firsts.iter().filter(|it| !self.may_win(signature, it.origin));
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

    /// How many first sightings are triaged. A library's header makes a reduction cost as much as
    /// dozens of kernels.
    fn quota(&self, signature: &Signature) -> usize {
        if self.is_resampled(signature) && !has_costly_header(signature.lang) { 2 } else { 1 }
    }

    /// The sweep's kernels are in no batch.
    fn may_win(&self, signature: &Signature, origin: Option<Origin>) -> bool {
        origin.is_some() && self.is_resampled(signature)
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

    const BATCH: u64 = 16;

    /// Runs `batches`, in which a kernel fails if it has a cause, and gives how many were triaged.
    fn run(
        batches: impl Iterator<Item = u64>,
        cause: impl Fn(u64) -> Option<&'static str>,
    ) -> (Buckets, usize) {
        let (mut buckets, mut triaged) = (Buckets::new(true), 0);
        let signatures = [0, 1].map(signature);
        for batch in batches {
            let failing = (batch * BATCH..).take(BATCH as usize).filter(|&it| cause(it).is_some());
            let seen =
                Vec::from_iter(failing.map(|index| {
                    (&signatures[index as usize % 2], Some(Origin { seed: 1, index }))
                }));
            for (&(signature, origin), _) in seen.iter().zip(buckets.see(&seen)).filter(|it| it.1) {
                buckets.resolve(signature, origin, cause(origin.unwrap().index).unwrap());
                triaged += 1;
            }
        }
        (buckets, triaged)
    }

    fn every_third(index: u64) -> Option<&'static str> {
        let causes = ["rare", "common", "common", "common", "other"];
        index.is_multiple_of(3).then_some(causes[(index / 3 % 5) as usize])
    }

    #[test]
    fn shards_count_as_one_run_does() {
        let mut merged = Buckets::new(true);
        (0..4).for_each(|shard| merged.absorb(run((shard..60).step_by(4), every_third).0));
        assert_eq!(merged.shares(), run(0..60, every_third).0.shares());
    }

    #[test]
    fn each_sighting_is_counted_once_and_near_its_cause() {
        let (buckets, _) = run(0..1_875, every_third);
        let shares = buckets.shares();
        assert_eq!(shares.values().map(|it| it.kernels).sum::<u64>(), 10_000);
        assert!((5_500..6_500).contains(&shares["common"].kernels), "{shares:?}");
    }

    #[test]
    fn a_bug_that_comes_once_and_late_is_not_lost_among_its_look_alikes() {
        let cause = |index| match index {
            99_998 => Some("new"),
            _ => (index % 40 == 0).then_some("common"),
        };
        assert_eq!(run(0..6_250, cause).0.shares()["new"].kernels, 1);
    }

    #[test]
    fn a_bug_in_every_kernel_costs_a_few_reductions_a_batch() {
        assert_eq!(run(0..100, |_| Some("everywhere")).1, 400);
    }
}
