//! What a campaign's kernels executed, and what they never did.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_generator::{AtomicCell, Feature, GenConfig};
use wavesmith_oracle::TreeChecker;
use wavesmith_toolchain::Arch;

use super::CompilerCoverage;

/// What was executed. It is stored by name, so that it survives changes to the kernel language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The machine code's mnemonics, out of those that the emulator has for the matrix's GPUs.
    pub opcodes: Tally,
    /// The modifiers of those instructions.
    pub modifiers: Tally,
    /// The IR's instructions and intrinsics.
    pub ir_operations: Tally,
    /// The features that the reference executed, out of those that could be generated.
    pub features: Tally,
    /// The same for the cells of operation, type, order, scope and address space.
    pub atomics: Tally,
    /// The compiler's own blocks, if they were measured.
    #[serde(default)]
    pub compiler: Option<CompilerCoverage>,
}

/// How often each thing of one kind was executed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// How many different ones were.
    pub distinct: usize,
    /// The number of kernels that executed each.
    pub executed: BTreeMap<String, u64>,
    /// The ones that no kernel executed, if the full list is known.
    pub never: BTreeSet<String>,
}

/// What one kernel executed, over all its configurations and trials.
#[derive(Default)]
pub struct Executed {
    output: wavesmith_oracle::Coverage,
    features: BTreeSet<Feature>,
    atomics: BTreeSet<AtomicCell>,
}

impl Executed {
    /// What `checker` has executed so far.
    pub fn by(checker: &TreeChecker) -> Self {
        Self {
            output: checker.coverage(),
            features: checker.executed_features(),
            atomics: checker.executed_atomics(),
        }
    }

    /// How many different pieces of machine code ran.
    pub fn code_objects(&self) -> u64 {
        self.output.machine_code.len() as u64
    }

    /// The opcodes, modifiers, IR operations and atomic cells, each with its kind.
    pub fn names(&self) -> BTreeSet<String> {
        let wavesmith_oracle::Coverage { opcodes, modifiers, operations, .. } = &self.output;
        let opcodes = opcodes.iter().map(|it| format!("opcode {it}"));
        let modifiers = modifiers.iter().map(|it| format!("modifier {it}"));
        let operations = operations.iter().map(|it| format!("ir {it}"));
        let atomics = self.atomics.iter().map(|it| format!("atomic {it}"));
        opcodes.chain(modifiers).chain(operations).chain(atomics).collect()
    }
}

impl Coverage {
    /// Empty coverage, out of everything that these GPUs and generator configurations allow.
    pub fn new<'a>(
        archs: impl Iterator<Item = Arch>,
        gen_configs: impl Iterator<Item = &'a GenConfig>,
    ) -> Self {
        let mut coverage = Self::default();
        for arch in BTreeSet::from_iter(archs) {
            coverage.opcodes.expect(wavesmith_oracle::Coverage::possible_opcodes(arch));
        }
        for gen_config in gen_configs {
            coverage.features.expect(Feature::VARIANTS.iter().filter(|it| it.is_in(gen_config)));
            coverage.atomics.expect(AtomicCell::all(gen_config));
        }
        coverage
    }

    /// Counts one kernel, and tells whether it executed anything that none before it had.
    pub fn count(&mut self, Executed { output, features, atomics }: &Executed) -> bool {
        let before = self.tallies().map(|it| it.distinct);
        self.opcodes.count(&output.opcodes);
        self.modifiers.count(&output.modifiers);
        self.ir_operations.count(&output.operations);
        self.features.count(features);
        self.atomics.count(atomics);
        self.tallies().map(|it| it.distinct) != before
    }

    /// Adds what another shard executed.
    pub(super) fn absorb(&mut self, mut other: Self) {
        for (ours, theirs) in self.tallies().into_iter().zip(other.tallies()) {
            theirs.executed.iter().for_each(|(name, &kernels)| ours.add(name.clone(), kernels));
        }
    }

    fn tallies(&mut self) -> [&mut Tally; 5] {
        let Self { opcodes, modifiers, ir_operations, features, atomics, .. } = self;
        [opcodes, modifiers, ir_operations, features, atomics]
    }
}

impl Tally {
    fn expect(&mut self, members: impl IntoIterator<Item: ToString>) {
        self.never.extend(members.into_iter().map(|it| it.to_string()));
    }

    fn count(&mut self, of_one_kernel: impl IntoIterator<Item: ToString>) {
        of_one_kernel.into_iter().for_each(|it| self.add(it.to_string(), 1));
    }

    fn add(&mut self, name: String, kernels: u64) {
        self.never.remove(&name);
        *self.executed.entry(name).or_default() += kernels;
        self.distinct = self.executed.len();
    }
}
