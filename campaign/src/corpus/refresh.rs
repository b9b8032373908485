//! Picks a small set of inputs that between them execute all that many do.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result};

use super::{FuzzInput, inputs_under};
use crate::harness::Harness;

/// An input costs as much as this many of its bytes, however short it is.
const OVERHEAD: usize = 500;

/// What a refresh did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refreshed {
    /// The inputs of wavesmith's own that were there.
    pub before: usize,
    /// Those that are now.
    pub after: usize,
    /// The other inputs, which were tried and left as they were.
    pub others: usize,
    /// The opcodes, modifiers, IR operations and atomic cells that they execute.
    pub covered: usize,
}

struct Candidate {
    fuzz_input: FuzzInput,
    passes: bool,
    covers: BTreeSet<String>,
}

/// Replaces the inputs in `folder` by the best `most` among them and `fresh` ones of this `seed`. Any
/// there that do not pass are kept too, since they may show a bug. One that wavesmith did not save
/// there is never removed, and is copied if it is among the best.
pub fn refresh(
    folder: &Path,
    harness: &Harness,
    (seed, fresh): (u64, u64),
    most: usize,
    jobs: NonZeroUsize,
) -> Result<Refreshed> {
    fs_err::create_dir_all(folder)?;
    let present = inputs_under(folder)?;
    let drawn = (0..fresh).map(|index| harness.trimmed(&FuzzInput::drawn(seed, index)));
    let fuzz_inputs = Vec::from_iter(present.iter().map(|(_, it)| it.clone()).chain(drawn));
    let mut candidates = try_all(harness, &fuzz_inputs, jobs)?;

    let is_ours = |(file, fuzz_input): &&(PathBuf, FuzzInput)| {
        *file == fuzz_input.file_in(folder) && !file.is_symlink()
    };
    let failing =
        present.iter().zip(&candidates).filter(|(it, tried)| is_ours(it) && !tried.passes);
    let mut chosen = BTreeSet::from_iter(failing.map(|(_, it)| it.fuzz_input.clone()));
    candidates.retain(|it| it.passes);
    let covered = pick(&mut candidates, most, &mut chosen);

    let kept = chosen.iter().map(|it| it.save_in(folder)).collect::<Result<BTreeSet<_>>>()?;
    let ours = Vec::from_iter(present.iter().filter(is_ours).map(|(file, _)| file));
    ours.iter().filter(|it| !kept.contains(**it)).try_for_each(fs_err::remove_file)?;
    let (before, others) = (ours.len(), present.len() - ours.len());
    Ok(Refreshed { before, after: kept.len(), others, covered })
}

fn try_all(
    harness: &Harness,
    fuzz_inputs: &[FuzzInput],
    jobs: NonZeroUsize,
) -> Result<Vec<Candidate>> {
    let try_one = |fuzz_input: &FuzzInput| {
        let attempt = harness.attempt(fuzz_input)?;
        Ok(Candidate {
            fuzz_input: fuzz_input.clone(),
            passes: attempt.is_pass(),
            covers: attempt.executed,
        })
    };
    thread::scope(|scope| {
        let parts = fuzz_inputs.chunks(fuzz_inputs.len().div_ceil(jobs.get()).max(1));
        let workers = parts.map(|part| {
            thread::Builder::new().spawn_scoped(scope, || Vec::from_iter(part.iter().map(try_one)))
        });
        workers
            .collect::<Result<Vec<_>, _>>()
            .context("cannot start a thread. Run fewer --jobs")?
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

/// Again and again adds the candidate that covers the most that is new for its size. Gives how much they cover.
fn pick(candidates: &mut [Candidate], most: usize, chosen: &mut BTreeSet<FuzzInput>) -> usize {
    let mut covered = 0;
    for _ in 0..most {
        let worth = |it: &&Candidate| {
            Reverse((it.covers.len() << 20) / (OVERHEAD + it.fuzz_input.bytes().len()))
        };
        let Some(best) = candidates.iter().filter(|it| !it.covers.is_empty()).min_by_key(worth)
        else {
            break;
        };
        let gained = best.covers.clone();
        chosen.insert(best.fuzz_input.clone());
        covered += gained.len();
        candidates.iter_mut().for_each(|it| it.covers.retain(|name| !gained.contains(name)));
    }
    covered
}
