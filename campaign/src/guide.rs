//! Makes kernels from those that reached new blocks of the compiler.
//!
//! A guided batch is built in one configuration, because its kernels are there to explore, and a new
//! kernel shows more than the same kernel with another host. The first batches, and some after them,
//! are those of an unguided campaign and go through the whole matrix.
//!
//! The corpus only grows, and the round in which an entry comes into use follows from its own. So each
//! kernel still follows from the seed and its index, however the workers are timed.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result};
use rand::Rng;
use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};
use wavesmith_generator::{GenConfig, Kernel};
use wavesmith_runner::{GeneratedKernel, Stream, random_bytes};

use crate::Shard;
use crate::corpus::FuzzInput;

/// How a campaign's rounds are shared between the whole matrix and guided batches.
#[derive(Clone, Copy, Debug)]
struct Rhythm {
    /// How many come before the first guided one.
    opening: u64,
    /// After those, one in this many is not guided.
    period: u64,
    /// The fewest rounds by which the corpus lags.
    lag: u64,
    /// The lag grows by one in this many rounds, because it limits how many workers can be busy. It
    /// must not depend on their number, or the kernels would.
    slope: u64,
    /// Of three kernels in a guided batch, how many are mutants. The others are generated, with
    /// features of an entry in focus.
    mutants_in_three: u32,
}

const USUAL: Rhythm = Rhythm { opening: 8, period: 8, lag: 16, slope: 4, mutants_in_three: 1 };
/// An aim is small, and its user is waiting.
const AIMED: Rhythm = Rhythm { opening: 1, period: 24, lag: 6, slope: 8, mutants_in_three: 2 };

/// Enough for the largest machines.
const MAX_LAG: u64 = 512;

const FOCUSED_FEATURES: usize = 4;
/// How many entries are drawn in search of one that suits a batch.
const DRAWS: usize = 8;

/// What a campaign's state holds of a kernel that reached new blocks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The digest that names its file.
    pub digest: String,
    /// The batch whose level, flags and GPUs it was built with.
    pub built_as: u64,
    /// The first of the shard's rounds that may use it.
    pub usable_from: u64,
}

#[derive(Debug)]
pub(crate) struct Guide {
    rhythm: Rhythm,
    shard: Shard,
    /// In the order in which they come into use.
    corpus: RwLock<Vec<(Entry, Arc<Kernel>)>>,
}

impl Guide {
    pub fn new(is_aimed: bool, shard: Shard) -> Self {
        Self { rhythm: if is_aimed { AIMED } else { USUAL }, shard, corpus: RwLock::default() }
    }

    /// The first of the shard's rounds that may use what its round at `position` has found.
    pub fn first_user_of(&self, position: u64) -> u64 {
        position + (position / self.rhythm.slope).clamp(self.rhythm.lag, MAX_LAG)
    }

    /// The position of `round` among those of the shard.
    pub fn own_round(&self, round: u64) -> u64 {
        round / u64::from(self.shard.count)
    }

    pub fn guides(&self, round: u64) -> bool {
        let own = self.own_round(round);
        own >= self.rhythm.opening
            && !(own + 1 - self.rhythm.opening).is_multiple_of(self.rhythm.period)
    }

    pub fn add(&self, entry: Entry, kernel: Kernel) {
        self.corpus.write().unwrap_or_else(PoisonError::into_inner).push((entry, kernel.into()));
    }

    /// Adds the `entries` of a campaign that is resumed, whose files are in `folder`.
    pub fn load(&self, entries: &[Entry], folder: &Path) -> Result<()> {
        for entry in entries {
            let kernel = FuzzInput::named(&entry.digest, folder)
                .and_then(|it| it.tree().context("it holds no kernel"));
            let problem = || {
                format!(
                    "cannot resume without the corpus in {}. Start again with --restart",
                    folder.display()
                )
            };
            self.add(entry.clone(), kernel.with_context(problem)?);
        }
        Ok(())
    }

    /// An entry that `round` may use. The later ones are preferred, since they reached rarer code.
    fn draw(&self, round: u64, rng: &mut impl Rng) -> Option<(u64, Arc<Kernel>)> {
        let corpus = self.corpus.read().unwrap_or_else(PoisonError::into_inner);
        let usable = corpus.partition_point(|it| it.0.usable_from <= self.own_round(round));
        let at = [(); 3].map(|()| (0..usable).choose(rng)).into_iter().max()??;
        Some((corpus[at].0.built_as, corpus[at].1.clone()))
    }

    /// The batch whose level, flags and GPUs the guided `batch` of `round` takes. That of an entry is
    /// the likeliest to lead to the same code again.
    pub fn built_as(&self, seed: u64, batch: u64, round: u64) -> u64 {
        let mut rng = Stream::Guidance(batch).of(seed);
        let follows_entry = rng.random();
        self.draw(round, &mut rng).filter(|_| follows_entry).map_or(batch, |it| it.0)
    }

    /// The kernel at `index`, which is in a guided batch of `round`, unless no entry suits `config`.
    pub fn kernel(
        &self,
        seed: u64,
        index: u64,
        round: u64,
        config: &GenConfig,
    ) -> Option<GeneratedKernel> {
        let mut rng = Stream::Mutation(index).of(seed);
        let mut draws = (0..DRAWS).filter_map(|_| self.draw(round, &mut rng)).map(|it| it.1);
        let (parent, partner) = (draws.find(|it| it.fits(config))?, draws.next());
        if rng.random_ratio(self.rhythm.mutants_in_three, 3) {
            return GeneratedKernel::mutant(
                [&parent, partner.as_ref().unwrap_or(&parent)],
                config,
                &mut rng,
                Stream::Kernel(index).of(seed),
            );
        }
        let features = parent.features().into_iter().filter(|it| it.is_in(config));
        let mut config = config.clone();
        config.focus.extend(features.choose_multiple(&mut rng, FOCUSED_FEATURES));
        Some(GeneratedKernel::of(&random_bytes(&mut rng), &config, rng))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shard_starts_with_the_whole_matrix_and_comes_back_to_it() {
        let guide = Guide::new(true, "2/3".parse().unwrap());
        let unguided = Vec::from_iter((0..150).filter(|&it| !guide.guides(it)));
        assert_eq!(unguided, [0, 1, 2, 72, 73, 74, 144, 145, 146]);
    }

    #[test]
    fn an_entry_is_not_used_before_its_round() {
        let guide = Guide::new(false, Shard::WHOLE);
        guide.add(Entry { digest: String::new(), built_as: 3, usable_from: 19 }, Kernel::default());
        let follows = |round| (100..120).any(|batch| guide.built_as(1, batch, round) == 3);
        assert_eq!([18, 19].map(follows), [false, true]);
    }
}
