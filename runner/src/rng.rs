//! The streams of random numbers that a seed has. Each decision has its own, so none depends on the
//! order in which the others are made, or on which shard makes it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// What a stream decides.
#[derive(Clone, Copy)]
pub enum Stream {
    /// The kernel at this index, and its inputs.
    Kernel(u64),
    /// Whether that kernel is made from one of the corpus, and how.
    Mutation(u64),
    /// The round at which the rotation of optimisation levels starts.
    Start,
    /// Which shard has which round, in this block of rounds.
    Sharing(u64),
    /// The sampled flags of this batch.
    Batch(u64),
    /// The GPUs that the batches of this round are for.
    Gpus(u64),
    /// Whose level and flags this guided batch takes.
    Guidance(u64),
    /// The one configuration that it is built in.
    Configuration(u64),
}

impl Stream {
    /// The random numbers of this stream under `seed`.
    pub fn of(self, seed: u64) -> ChaCha8Rng {
        const SPACING: u64 = 1 << 61;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(match self {
            Self::Kernel(index) => index,
            Self::Mutation(index) => SPACING ^ index,
            Self::Gpus(round) => (2 * SPACING) ^ round,
            Self::Sharing(block) => (3 * SPACING) ^ block,
            Self::Start => 4 * SPACING,
            Self::Guidance(batch) => (5 * SPACING) ^ batch,
            Self::Configuration(batch) => (6 * SPACING) ^ batch,
            Self::Batch(batch) => !batch,
        });
        rng
    }
}
