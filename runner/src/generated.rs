//! The kernels of a campaign. Each is a pure function of the seed, its index and the generator configuration.

use rand::Rng;
use wavesmith_generator::shrink::Case;
use wavesmith_generator::{GenConfig, Group, Input, Kernel, Sweep, generate, mutate};
use wavesmith_oracle::{Symptom, TreeChecker};
use wavesmith_reference::{is_defined, is_defined_on, rank_inputs};

use crate::{Builder, Stream};

/// Enough for the largest kernel that the generator makes.
const BYTES: usize = 16 << 10;
/// The best few are run.
const CANDIDATE_INPUTS: usize = 12;
/// An edit is dropped if it leaves a kernel undefined on this many of them.
const TRIED_INPUTS: usize = 2;

/// A generated kernel with its candidate inputs.
#[derive(Clone, Debug)]
pub struct GeneratedKernel {
    /// The kernel.
    pub kernel: Kernel,
    /// Inputs for it, in the order in which they are tried.
    pub inputs: Vec<Input>,
}

impl GeneratedKernel {
    /// The kernel at `index` of the campaign with this `seed`.
    pub fn draw(seed: u64, index: u64, gen_config: &GenConfig) -> Self {
        let mut rng = Stream::Kernel(index).of(seed);
        Self::of(&random_bytes(&mut rng), gen_config, rng)
    }

    /// The kernel that `bytes` give, with inputs that `rng` decide.
    pub fn of(bytes: &[u8], gen_config: &GenConfig, rng: impl Rng) -> Self {
        Self::of_tree(generate(bytes, gen_config), rng)
    }

    /// A valid `kernel`, with inputs that `rng` decide.
    pub fn of_tree(kernel: Kernel, mut rng: impl Rng) -> Self {
        Self::with_candidates(kernel, [(); CANDIDATE_INPUTS].map(|()| rng.random()))
    }

    /// A mutant of the first of `parents`, if one is found that is defined on some of the inputs that
    /// `inputs` decide.
    pub fn mutant(
        parents: [&Kernel; 2],
        gen_config: &GenConfig,
        edits: &mut impl Rng,
        mut inputs: impl Rng,
    ) -> Option<Self> {
        let seeds = [(); CANDIDATE_INPUTS].map(|()| inputs.random());
        let is_defined = |it: &Kernel| {
            seeds[..TRIED_INPUTS].iter().any(|&seed| is_defined_on(it, &Input::candidate(it, seed)))
        };
        Some(Self::with_candidates(mutate(parents, gen_config, edits, is_defined)?, seeds))
    }

    fn with_candidates(kernel: Kernel, seeds: [u64; CANDIDATE_INPUTS]) -> Self {
        let inputs = seeds.map(|it| Input::candidate(&kernel, it)).into();
        Self { inputs: rank_inputs(&kernel, inputs), kernel }
    }

    /// The kernel of `group`, with the inputs for the kernel at `index` of a sweep with this `seed`.
    pub fn of_cells(group: &Group, seed: u64, index: u64) -> Self {
        let rng = Stream::Kernel(index).of(seed);
        let (kernel, inputs) = group.instantiate(rng, &is_defined);
        Self { kernel, inputs }
    }

    /// The kernel with the input on which `checker` saw `symptom` with `builder`.
    pub fn case_for(
        &self,
        symptom: &Symptom,
        builder: &Builder,
        checker: &mut TreeChecker,
    ) -> Case {
        // Reduction needs a defined input even where the symptom needs none.
        let defined = || Some(checker.trials(builder.target()).first()?.number());
        let trial = symptom.evidence.trial.or_else(defined).unwrap_or(0);
        Case { kernel: self.kernel.clone(), input: self.inputs[trial].clone() }
    }
}

/// The cells of `sweep`, grouped into kernels.
pub fn groups_of(sweep: Sweep, gen_config: &GenConfig, seed: u64) -> Vec<Group> {
    sweep.groups(gen_config, seed, &is_defined)
}

/// Bytes for a kernel of any size.
pub fn random_bytes(rng: &mut impl Rng) -> Vec<u8> {
    let mut bytes = vec![0; BYTES];
    rng.fill_bytes(&mut bytes);
    bytes
}
