//! The kernels of a campaign. Each is a pure function of the seed, its index and the palette.

use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_generator::{Input, Kernel, Palette, generate};

/// Enough for the largest kernel that the generator makes.
const BYTES: usize = 16 << 10;
/// Twice as many as are run, since the kernel may be undefined on some.
const CANDIDATE_INPUTS: usize = 8;

/// A generated kernel with its candidate inputs.
#[derive(Clone, Debug)]
pub struct Specimen {
    /// The kernel.
    pub kernel: Kernel,
    /// Inputs for it, in the order in which they are tried.
    pub inputs: Vec<Input>,
}

impl Specimen {
    /// The kernel at `index` of the campaign with this `seed`.
    pub fn draw(seed: u64, index: u64, palette: &Palette) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(index);
        let mut bytes = vec![0; BYTES];
        rng.fill_bytes(&mut bytes);
        let kernel = generate(&bytes, palette);
        let inputs =
            (0..CANDIDATE_INPUTS).map(|_| Input::candidate(&kernel, rng.random())).collect();
        Self { kernel, inputs }
    }
}
