//! The experiment: build correct kernels, list every fault that could be planted in what their
//! trials execute, draw a sample of each kind, and check each mutant with the ordinary oracles.

mod assembly;
mod demanded_bits;
mod executed;
mod flow;
mod ir;
mod known_bits;
mod mutation;
mod nop;
mod optimiser;
mod origin;
mod original;
mod pointer;
mod round;
mod wait;

use std::collections::BTreeMap;

use anyhow::Result;
use wavesmith_toolchain::{Arch, Compiler};

pub use mutation::{Kind, Mutation};

/// What to plant.
pub struct Plan {
    pub seed: u64,
    /// The one GPU to build for, in place of the usual ones.
    pub arch: Option<Arch>,
    pub kernels: usize,
    /// The most mutants of each kind.
    pub mutants: usize,
    pub kinds: Vec<Kind>,
    /// Whether the kernels hold nothing but waves that synchronise, so that each wait, invalidate and
    /// write-back matters to a result.
    pub only_sync: bool,
}

/// What the oracles made of a mutant.
#[derive(Debug, PartialEq, Eq, strum::Display)]
pub enum Outcome {
    #[strum(to_string = "caught by {0}")]
    Caught(String),
    /// It passes on the inputs that a campaign runs, but others prove it wrong.
    #[strum(to_string = "caught only on other inputs")]
    CaughtOnOtherInputs,
    #[strum(to_string = "inconclusive ({0})")]
    Inconclusive(String),
    #[strum(to_string = "survived")]
    Survived,
}

/// A mutant that was checked.
pub struct MutantResult {
    /// A hash of the kernel's source and the changed instruction.
    pub id: String,
    pub mutation: Mutation,
    pub outcome: Outcome,
    /// Whether it breaks a rule of the `ordering` or the `machine` oracle.
    pub breaks_rule: bool,
    /// Whether executing it gives a wrong value, a fault or an endless loop.
    pub goes_wrong: bool,
    /// The mutated code and its source, for a reader.
    pub context: String,
}

/// Mutants that prove not to be valid code are left out of the results.
pub fn run(compiler: Compiler, plan: &Plan) -> Result<Vec<MutantResult>> {
    let files = original::build(compiler, plan)?;
    let mut ids = BTreeMap::<Kind, Vec<&str>>::new();
    for (id, mutation) in files.iter().flat_map(|it| &it.kernels).flat_map(|it| &it.mutations) {
        ids.entry(mutation.kind).or_default().push(id);
    }
    // IDs are hashes, so the lowest are a uniform sample.
    ids.retain(|kind, ids| {
        ids.sort_unstable();
        ids.truncate(plan.mutants);
        plan.kinds.contains(kind)
    });
    let chosen = ids.into_values().flatten().collect();
    let results = files.iter().map(|file| round::check_mutants(file, &chosen));
    Ok(results.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
