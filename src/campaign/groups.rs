//! Decides which sightings are worth triage, and gathers the results into findings.
//!
//! Sightings with one signature share a bucket. Where the signature names the cause, the first
//! stands for all. Elsewhere the bucket goes on being sampled, ever more thinly, so that a common
//! bug cannot hide a new one and yet costs only the logarithm of its count.

use std::collections::BTreeMap;

use wavesmith_toolchain::OptLevel;

use super::batch::{Sighting, Signature};
use crate::Finding;
use crate::language::kernels_per_reduction;
use crate::triage::Key;

/// Beyond the first of each bucket, a campaign earns its samples by checking kernels. It starts with
/// the credit of this many.
const FREE_KERNELS: u64 = 128;
/// A bucket's next sample is due when its count has grown by one part in this many.
const THINNING: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct SampleId(usize);

/// A sighting that was sent to triage.
struct Sample {
    /// Itself and the later sightings of its bucket that were not.
    weight: u64,
    key: Option<Key>,
}

struct Bucket {
    count: u64,
    next_due: u64,
    latest: SampleId,
}

pub(super) struct Groups {
    resamples: bool,
    buckets: BTreeMap<Signature, Bucket>,
    samples: Vec<Sample>,
    best: BTreeMap<Key, Finding>,
}

impl Groups {
    /// Without `reduction`, a second sample could tell nothing that the first did not.
    pub(super) fn new(reduction: bool) -> Self {
        Self {
            resamples: reduction,
            buckets: BTreeMap::new(),
            samples: Vec::new(),
            best: BTreeMap::new(),
        }
    }

    /// Counts a sighting, and gives it an id if it is to be triaged. Sightings must come in the
    /// order of their kernels.
    pub(super) fn see(&mut self, sighting: &Sighting) -> Option<SampleId> {
        let id = SampleId(self.samples.len());
        let taken = (self.samples.len() - self.buckets.len()) as u64;
        let credit = FREE_KERNELS + sighting.origin.map_or(0, |it| it.index);
        let affordable = taken < credit / kernels_per_reduction(sighting.failing.point.config.lang);
        let weight = u64::from(sighting.origin.is_some());
        let wanted = self.resamples && affordable && !sighting.signature.key.names_cause();
        let bucket = self.buckets.entry(sighting.signature.clone()).or_insert(Bucket {
            count: 0,
            next_due: 0,
            latest: id,
        });
        bucket.count += 1;
        if bucket.count > 1 && !(wanted && bucket.count >= bucket.next_due) {
            self.samples[bucket.latest.0].weight += weight;
            return None;
        }
        (bucket.latest, bucket.next_due) = (id, bucket.count + 1 + bucket.count / THINNING);
        self.samples.push(Sample { weight, key: None });
        Some(id)
    }

    /// Takes the result of a triage. Results may come in any order.
    pub(super) fn resolve(&mut self, id: SampleId, finding: Finding) {
        self.samples[id.0].key = Some(finding.key.clone());
        // A regression in one compiler must not hide behind the label that it has in another.
        let rank = |it: &Finding| {
            let explained = it.known.as_ref().is_some_and(|label| !label.returned);
            (
                explained,
                !it.reduced,
                // A title must not say that the fault needs a flag when it was also seen without.
                (it.config.flags.len(), it.config.opt == OptLevel::Os),
                it.origin.is_none(),
                it.case.size(),
                it.origin,
                it.compiler.name.clone(),
            )
        };
        if self.find(&finding.key).is_none_or(|best| rank(&finding) < rank(best)) {
            self.best.insert(finding.key.clone(), finding);
        }
    }

    pub(super) fn find(&self, key: &Key) -> Option<&Finding> {
        self.best.get(key)
    }

    /// How many triages have no result yet.
    pub(super) fn pending(&self) -> usize {
        self.samples.iter().filter(|it| it.key.is_none()).count()
    }

    /// The best case of each finding, and the number of its sightings.
    pub(super) fn counted(&self) -> impl Iterator<Item = (&Finding, u64)> {
        let members = |key| self.samples.iter().filter(move |it| it.key.as_ref() == Some(key));
        self.best
            .iter()
            .map(move |(key, finding)| (finding, members(key).map(|it| it.weight).sum()))
    }

    pub(super) fn findings(&self) -> Vec<Finding> {
        self.counted().map(|(finding, count)| Finding { count, ..finding.clone() }).collect()
    }
}
