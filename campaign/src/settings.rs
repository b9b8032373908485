//! What a campaign is asked to do.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use rand::TryRngCore;
use wavesmith_report::summary::{Summary, usual_max_inconclusive};
use wavesmith_runner::{Matrix, Steering};
use wavesmith_triage::known::KnownList;

use super::Deadline;
use crate::Shard;

/// What a campaign does.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where each kernel is built.
    pub matrix: Matrix,
    /// Whether the matrix has two compilers, a base and a new one, and only what differs is checked.
    pub compares: bool,
    /// What it dwells on and leaves out.
    pub steering: Steering,
    /// Decides every kernel, level, input and schedule. With none, it is that of an unfinished
    /// campaign in the folder, or else a fresh one.
    pub seed: Option<u64>,
    /// Its part of the kernels.
    pub shard: Shard,
    /// Stop after this many kernels, in all shards together.
    pub kernels: Option<u64>,
    /// Stop after this long.
    pub time: Option<Duration>,
    /// Stop once it has used this much CPU time, with its compilers.
    pub cpu_time: Option<Duration>,
    /// Start no new batch once the known bugs of these names, if there are any, have all been seen.
    pub until: BTreeSet<String>,
    /// How many workers run at once.
    pub jobs: NonZeroUsize,
    /// Whether findings are reduced and blamed.
    pub reduce: bool,
    /// The percentage of a configuration's kernels that may be inconclusive in a pass.
    pub max_inconclusive: f64,
    /// The bugs that are not news.
    pub known: KnownList,
    /// The folder of an earlier campaign, whose findings are not news either.
    pub baseline: Option<PathBuf>,
    /// The inputs from which some kernels are made.
    pub corpus: Option<PathBuf>,
    /// The folder for the kernels that reach new coverage.
    pub save_corpus: Option<PathBuf>,
    /// The folder for the results.
    pub out: PathBuf,
    /// Whether a campaign in that folder is set aside even if it could be resumed.
    pub restart: bool,
}

impl Settings {
    /// A plain campaign with one worker, no end and no known bugs.
    pub fn new(matrix: Matrix, out: PathBuf) -> Self {
        Self {
            matrix,
            compares: false,
            steering: Steering::default(),
            seed: None,
            shard: Shard::WHOLE,
            kernels: None,
            time: None,
            cpu_time: None,
            until: BTreeSet::new(),
            jobs: NonZeroUsize::MIN,
            reduce: true,
            max_inconclusive: usual_max_inconclusive(),
            known: KnownList::default(),
            baseline: None,
            corpus: None,
            save_corpus: None,
            out,
            restart: false,
        }
    }

    /// Starts the clock for its limits of time.
    pub fn start_clock(&self) -> Deadline {
        Deadline::start(self.time, self.cpu_time)
    }

    /// Whether they ask for the campaign that is in their folder, and not for one after it.
    pub(super) fn resumes(&self, present: &Summary) -> bool {
        !self.restart && (!present.finished || self.seed == Some(present.seed))
    }
}

/// A seed that is short enough to type.
pub fn fresh_seed() -> Result<u64> {
    Ok(rand::rngs::OsRng.try_next_u32().map_err(anyhow::Error::msg)?.into())
}
