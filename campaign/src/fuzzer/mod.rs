//! Gives libFuzzer mutants of trees, and the compiler's blocks as their coverage.
//!
//! libFuzzer asks for one input at a time, and starting clang costs more than compiling a kernel. So
//! mutants are made ahead in batches, and a whole batch is checked when the first of it comes back.

pub mod server;

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use rand::Rng;
use rand::seq::IteratorRandom;
use wavesmith_generator::{GenConfig, generate};
use wavesmith_report::summary::BlockSet;
use wavesmith_runner::{GeneratedKernel, Stream, random_bytes};
use wavesmith_toolchain::BlockId;

use crate::corpus::FuzzInput;
use crate::coverage::{Meter, Recording};
use crate::harness::{CheckedInput, Harness};

const BATCH: usize = 24;
/// One kernel in this many is generated, as in an aimed campaign.
const GENERATED_ODDS: u32 = 3;
/// A kernel draws this many times fewer statements than in a campaign, because its mutants grow.
const SMALLER_BY: u32 = 3;
/// How many of the inputs that libFuzzer has chosen lately serve as parents.
const PARENTS: usize = 32;

/// A [`Harness`] that also mutates, and watches the compiler.
pub struct Fuzzer<'a> {
    /// What checks and triages the inputs.
    pub harness: Harness<'a>,
    /// Sentences about what is left out of the compiler's coverage.
    pub caveats: Vec<String>,
    meter: Option<Meter>,
    reached: BlockSet,
    parents: VecDeque<FuzzInput>,
    /// The mutants that have not been handed out, and the last one that has.
    unsent: Vec<FuzzInput>,
    sent: Option<FuzzInput>,
    /// The latest batch of mutants, until it is checked. They select the same configuration.
    unchecked: Vec<(FuzzInput, GeneratedKernel)>,
    results: BTreeMap<FuzzInput, Tested>,
}

/// The result of one input.
pub struct Tested {
    /// What the oracles made of it.
    pub checked: CheckedInput,
    /// The blocks of the compiler that it was the first to reach.
    pub blocks: Vec<BlockId>,
}

impl<'a> Fuzzer<'a> {
    /// Watches the aim of the harness, or else the AMDGPU back end.
    pub fn new(harness: Harness<'a>) -> Result<Self> {
        let (tester, mut caveats) = (harness.tester, Vec::new());
        let meter = Meter::new(tester.matrix, tester.steering.aim.as_ref(), true, &mut caveats)?;
        let (reached, parents, unsent, sent, unchecked, results) = Default::default();
        Ok(Self { harness, caveats, meter, reached, parents, unsent, sent, unchecked, results })
    }

    /// The next input to try, of at most `max_size` bytes. `chosen` joins the parents of later ones.
    pub fn mutate(&mut self, chosen: FuzzInput, max_size: usize, seed: u32) -> Result<FuzzInput> {
        let mut rng = Stream::Mutation(0).of(seed.into());
        // libFuzzer also stacks mutations, whatever the last one has shown.
        if self.sent.as_ref() != Some(&chosen) {
            self.parents.truncate(PARENTS - 1);
            self.parents.push_front(chosen);
        }
        if self.unsent.is_empty() {
            self.results.clear();
            self.unchecked = self.next_batch(max_size, &mut rng)?;
            self.unsent = self.unchecked.iter().map(|it| it.0.clone()).collect();
        }
        // If no tree is small enough, the generator's bytes will do.
        let bytes = || FuzzInput::from(&Vec::from_iter(rng.random_iter().take(max_size))[..]);
        Ok(self.sent.insert(self.unsent.pop().unwrap_or_else(bytes)).clone())
    }

    fn next_batch(
        &self,
        max_size: usize,
        rng: &mut impl Rng,
    ) -> Result<Vec<(FuzzInput, GeneratedKernel)>> {
        let inherited = self.parents.front().filter(|_| rng.random()).map(FuzzInput::header);
        let header = inherited.unwrap_or_else(|| rng.random());
        let selector = FuzzInput::from(&header[..]);
        let usual = self.harness.schedule.selected_by(&selector).1;
        let config =
            GenConfig { statements: usual.statements.div_ceil(SMALLER_BY), ..usual.clone() };
        let mut batch = Vec::new();
        for _ in 0..BATCH {
            let is_mutant = !rng.random_ratio(1, GENERATED_ODDS);
            let parents = [(); 2].map(|()| {
                // A small kernel is checked sooner, and its mutants differ more from it.
                let drawn = self.parents.iter().choose_multiple(rng, 2);
                drawn
                    .into_iter()
                    .min_by_key(|it| it.bytes().len())
                    .filter(|_| is_mutant)
                    .map(|it| it.kernel(&usual))
            });
            let mutant = match &parents {
                [Some(parent), Some(partner)] => GeneratedKernel::mutant(
                    [parent, partner],
                    &config,
                    rng,
                    selector.random_numbers(),
                ),
                _ => None,
            };
            let generated = mutant.unwrap_or_else(|| {
                GeneratedKernel::of_tree(
                    generate(&random_bytes(rng), &config),
                    selector.random_numbers(),
                )
            });
            let input = FuzzInput::of_tree(u32::from_le_bytes(header), &generated.kernel)?;
            // Bytes that hold a tree which does not fit would give another kernel when they are replayed.
            if input.bytes().len() <= max_size && generated.kernel.fits(&config) {
                batch.push((input, generated));
            }
        }
        Ok(batch)
    }

    /// Checks `input`, with the rest of its batch if it is a mutant.
    pub fn test(&mut self, input: &FuzzInput) -> Result<Tested> {
        if let Some(tested) = self.results.remove(input) {
            return Ok(tested);
        }
        let (builder, config) = self.harness.schedule.selected_by(input);
        let (inputs, kernels): (Vec<_>, Vec<_>) =
            match self.unchecked.iter().any(|it| it.0 == *input) {
                true => self.unchecked.drain(..).unzip(),
                false => (vec![input.clone()], vec![input.generated(&config)]),
            };
        let (recording, mut builders) = (Recording::start(self.meter.as_ref()), [builder]);
        recording.attach(&mut builders);
        let checked = self.harness.check_together(&kernels, &builders[0])?;
        let mut blocks = vec![Vec::new(); inputs.len()];
        for (block, kernel) in recording.finish(0..inputs.len() as u64) {
            self.reached.insert(block);
            blocks[kernel.unwrap_or(0) as usize].push(block);
        }
        self.meter.iter().for_each(|it| it.set_reached(&self.reached));
        let tested =
            checked.into_iter().zip(blocks).map(|(checked, blocks)| Tested { checked, blocks });
        self.results.extend(inputs.into_iter().zip(tested));
        self.test(input)
    }
}
