//! Selects which occurrences are triaged, and estimates how many kernels each finding accounts for.
//!
//! Occurrences with the same signature share a bucket, and the first in each bucket is triaged. If
//! the signature does not name the cause, the bucket may hide several bugs, so the first few
//! occurrences of every batch are sampled too. Such an occurrence usually costs more to find than to
//! reduce. Sampling by batch takes nearly all of them, yet a bug that is in every other kernel cannot
//! stall the campaign. The sample depends only on the batch, so independent shards together triage
//! everything that a single run would.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wavesmith_report::summary::Change;
use wavesmith_runner::has_costly_header;
use wavesmith_triage::Origin;

use crate::pipeline::Signature;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Buckets {
    /// Whether the campaign reduces. If not, a second triage in a bucket would tell nothing new.
    #[serde(rename = "resamples")]
    pub reduces: bool,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bucket {
    signature: Signature,
    count: u64,
    /// Its first occurrences, in the order of their kernels.
    firsts: Vec<FirstOccurrence>,
    /// For each finding's id, how many of the occurrences sampled from batches turned out to be it.
    #[serde(rename = "winners")]
    samples: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FirstOccurrence {
    origin: Option<Origin>,
    /// The id of its finding, once it has one.
    finding: Option<String>,
}

/// The estimated number of occurrences of one finding.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct FindingCount {
    /// The occurrences in the kernels of the campaign's batches.
    pub kernels: u64,
    /// In a comparison, all occurrences by how the other compiler differed.
    pub changes: BTreeMap<Change, u64>,
}

impl Buckets {
    pub(crate) fn new(reduces: bool) -> Self {
        Self { reduces, buckets: Vec::new() }
    }

    /// Counts the occurrences of one batch, and returns whether to triage each. Occurrences and
    /// batches must both come in the order of their kernels.
    pub(crate) fn add_batch(&mut self, batch: &[(&Signature, Option<Origin>)]) -> Vec<bool> {
        let each = batch.iter().enumerate().map(|(at, &(signature, origin))| {
            let quota = self.quota(signature);
            let earlier = batch[..at].iter().filter(|(it, _)| *it == signature).count();
            let is_sampled = self.may_be_sampled(signature, origin) && earlier < quota;
            let bucket = self.bucket(signature);
            bucket.count += 1;
            let is_first = bucket.firsts.len() < quota;
            bucket.firsts.extend(is_first.then_some(FirstOccurrence { origin, finding: None }));
            is_first || is_sampled
        });
        each.collect()
    }

    pub(crate) fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.buckets.iter().map(|it| &it.signature)
    }

    /// Records which finding an occurrence turned out to be. Results may come in any order.
    pub(crate) fn resolve(&mut self, signature: &Signature, origin: Option<Origin>, finding: &str) {
        let is_sampled = self.may_be_sampled(signature, origin);
        let bucket = self.bucket(signature);
        for first in bucket.firsts.iter_mut().filter(|it| it.origin == origin) {
            first.finding = Some(finding.into());
        }
        if is_sampled {
            *bucket.samples.entry(finding.into()).or_default() += 1;
        }
    }

    /// Counts the occurrences of the finding `old` for `new`.
    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        for Bucket { firsts, samples, .. } in &mut self.buckets {
            let ids = firsts.iter_mut().flat_map(|it| &mut it.finding);
            ids.filter(|it| *it == old).for_each(|it| *it = new.into());
            if let Some(hits) = samples.remove(old) {
                *samples.entry(new.into()).or_default() += hits;
            }
        }
    }

    /// Adds another shard's buckets, with the same result as one run over the kernels of both.
    pub(crate) fn merge(&mut self, other: Self) {
        for Bucket { signature, count, firsts, samples } in other.buckets {
            let (quota, ours) = (self.quota(&signature), self.bucket(&signature));
            ours.count += count;
            ours.firsts.extend(firsts);
            ours.firsts.sort_by_key(|it| it.origin);
            ours.firsts.truncate(quota);
            samples.into_iter().for_each(|(id, hits)| *ours.samples.entry(id).or_default() += hits);
        }
    }

    /// The count of each finding, by id. A bucket is divided in the proportions of its triaged
    /// occurrences.
    pub(crate) fn counts(&self) -> BTreeMap<&str, FindingCount> {
        let mut counts = BTreeMap::<&str, FindingCount>::new();
        for Bucket { signature, count, firsts, samples } in &self.buckets {
            let mut triaged =
                BTreeMap::from_iter(samples.iter().map(|(id, hits)| (id.as_str(), *hits)));
            let others = firsts.iter().filter(|it| !self.may_be_sampled(signature, it.origin));
            for id in others.flat_map(|it| it.finding.as_deref()) {
                *triaged.entry(id).or_default() += 1;
            }
            for (id, part) in apportion(*count, &triaged) {
                let total = counts.entry(id).or_default();
                total.kernels += if signature.is_uncounted { 0 } else { part };
                if let Some(change) = signature.change {
                    *total.changes.entry(change).or_default() += part;
                }
            }
        }
        counts
    }

    fn bucket(&mut self, signature: &Signature) -> &mut Bucket {
        let at = self.buckets.iter().take_while(|it| it.signature != *signature).count();
        if at == self.buckets.len() {
            let (signature, firsts, samples) = (signature.clone(), Vec::new(), BTreeMap::new());
            self.buckets.push(Bucket { signature, count: 0, firsts, samples });
        }
        &mut self.buckets[at]
    }

    fn samples_batches(&self, signature: &Signature) -> bool {
        self.reduces && signature.is_ambiguous() && signature.is_urgent
    }

    /// How many occurrences are triaged from the start of a bucket, and from each batch. With a
    /// library's header, one reduction costs as much as dozens of kernels.
    fn quota(&self, signature: &Signature) -> usize {
        if self.samples_batches(signature) && !has_costly_header(signature.lang) { 2 } else { 1 }
    }

    /// Whether an occurrence can be in its batch's sample. The kernels for declarations are in no batch.
    fn may_be_sampled(&self, signature: &Signature, origin: Option<Origin>) -> bool {
        origin.is_some() && self.samples_batches(signature)
    }
}

/// Divides `total` in proportion to `weights`, into integers that add up to it.
fn apportion<'a>(total: u64, weights: &BTreeMap<&'a str, u64>) -> Vec<(&'a str, u64)> {
    let all: u128 = weights.values().map(|&it| u128::from(it)).sum();
    let (mut weight_so_far, mut given) = (0, 0);
    let part = |(&id, &weight): (&&'a str, &u64)| {
        weight_so_far += u128::from(weight);
        let due = (u128::from(total) * weight_so_far).checked_div(all).unwrap_or(0) as u64;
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
            failing_configs: vec![level == 0],
            is_uncounted: false,
            change: None,
            is_urgent: true,
            needs_cause: false,
        }
    }

    const BATCH: u64 = 16;

    /// Runs `batches`, in which a kernel fails if it has a cause, and returns how many were triaged.
    fn run(
        batches: impl Iterator<Item = u64>,
        cause: impl Fn(u64) -> Option<&'static str>,
    ) -> (Buckets, usize) {
        let (mut buckets, mut triaged) = (Buckets::new(true), 0);
        let signatures = [0, 1].map(signature);
        for batch in batches {
            let failing = (batch * BATCH..).take(BATCH as usize).filter(|&it| cause(it).is_some());
            let at = |index| (&signatures[index as usize % 2], Some(Origin { seed: 1, index }));
            let seen = Vec::from_iter(failing.map(at));
            let selected = seen.iter().zip(buckets.add_batch(&seen)).filter(|it| it.1);
            for (&(signature, origin), _) in selected {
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
        (0..4).for_each(|shard| merged.merge(run((shard..60).step_by(4), every_third).0));
        assert_eq!(merged.counts(), run(0..60, every_third).0.counts());
    }

    #[test]
    fn counts_add_up_and_are_close_to_the_true_ones() {
        let (buckets, _) = run(0..1_875, every_third);
        let counts = buckets.counts();
        assert_eq!(counts.values().map(|it| it.kernels).sum::<u64>(), 10_000);
        assert!((5_500..6_500).contains(&counts["common"].kernels), "{counts:?}");
    }

    #[test]
    fn a_bug_that_comes_once_and_late_is_not_lost_among_its_look_alikes() {
        let cause = |index| match index {
            99_998 => Some("new"),
            _ => (index % 40 == 0).then_some("common"),
        };
        assert_eq!(run(0..6_250, cause).0.counts()["new"].kernels, 1);
    }

    #[test]
    fn a_bug_in_every_kernel_costs_a_few_reductions_a_batch() {
        assert_eq!(run(0..100, |_| Some("everywhere")).1, 400);
    }
}
