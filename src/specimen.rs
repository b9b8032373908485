//! The kernels of a campaign. Each is a pure function of the seed, its index and the palette.

use rand::Rng;
use wavesmith_generator::shrink::Case;
use wavesmith_generator::{Input, Kernel, Palette, generate};
use wavesmith_oracle::{Examiner, Symptom};

use crate::Point;
use crate::dice::Stream;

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
        let mut dice = Stream::Kernel(index).of(seed);
        Self::of(&random_bytes(&mut dice), palette, dice)
    }

    /// The kernel that `bytes` give, with inputs that `dice` decide.
    pub(crate) fn of(bytes: &[u8], palette: &Palette, mut dice: impl Rng) -> Self {
        let kernel = generate(bytes, palette);
        let inputs =
            (0..CANDIDATE_INPUTS).map(|_| Input::candidate(&kernel, dice.random())).collect();
        Self { kernel, inputs }
    }

    /// The kernel with the input on which `examiner` saw `symptom` at `point`.
    pub(crate) fn case_for(
        &self,
        symptom: &Symptom,
        point: &Point,
        examiner: &mut Examiner,
    ) -> Case {
        // Reduction needs a defined input even where the symptom needs none.
        let defined = || Some(examiner.trials(point.target()).first()?.number());
        let trial = symptom.evidence.trial.or_else(defined).unwrap_or(0);
        Case { kernel: self.kernel.clone(), input: self.inputs[trial].clone() }
    }
}

/// Bytes for a kernel of any size.
pub(crate) fn random_bytes(dice: &mut impl Rng) -> Vec<u8> {
    let mut bytes = vec![0; BYTES];
    dice.fill_bytes(&mut bytes);
    bytes
}
