//! One process of `cargo fuzz run differential`: which failures are worth its time, and which are news.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use wavesmith_oracle::Class;
use wavesmith_triage::{Failing, Finding, Key};

use super::Harness;

/// Of failures that look alike until they are reduced, the first this many are, and then one in as many.
/// Otherwise the fuzzer would do little but reduce the compiler's commonest bug.
const SAMPLED: u64 = 6;

/// A harness with a memory.
pub struct Session<'a> {
    harness: Harness<'a>,
    sightings: BTreeMap<Key, u64>,
    met: BTreeSet<String>,
}

impl<'a> Session<'a> {
    /// One that has seen nothing yet.
    pub fn new(harness: Harness<'a>) -> Self {
        Self { harness, sightings: BTreeMap::new(), met: BTreeSet::new() }
    }

    /// Its harness.
    pub fn harness(&self) -> &Harness<'a> {
        &self.harness
    }

    /// The findings among `failures` that are surely bugs, known or not, and that it has not met before.
    pub fn first_met(&mut self, failures: Vec<Failing>) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for failing in failures.into_iter().filter(|it| it.symptom.class == Class::Wrong) {
            let key = Key::new(&failing.symptom, &failing.builder.config, None);
            let count = self.sightings.entry(key).or_default();
            *count += 1;
            if *count <= SAMPLED || count.is_multiple_of(SAMPLED) {
                findings.push(self.harness.identify(failing)?);
            }
        }
        findings.retain(|it| it.key.class == Class::Wrong && self.met.insert(it.id.clone()));
        Ok(findings)
    }
}
