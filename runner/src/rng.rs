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
    /// Where the turns of levels start.
    Start,
    /// Which shard has which round, in this block of rounds.
    Sharing(u64),
    /// The further axes of this batch.
    Batch(u64),
}

impl Stream {
    pub fn of(self, seed: u64) -> ChaCha8Rng {
        const APART: u64 = 1 << 61;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(match self {
            Self::Kernel(index) => index,
            Self::Mutation(index) => APART ^ index,
            Self::Sharing(block) => (3 * APART) ^ block,
            Self::Start => 4 * APART,
            Self::Batch(batch) => !batch,
        });
        rng
    }
}
