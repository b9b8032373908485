//! Minimises a corpus: picks a few inputs that together cover as much as possible.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result};

use crate::corpus::{FuzzInput, inputs_under};
use crate::harness::Harness;

/// The fixed cost of an input, in bytes, which is added to its length.
const OVERHEAD: usize = 500;

/// What a refresh did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refreshed {
    /// How many inputs saved by wavesmith the folder held before.
    pub before: usize,
    /// How many it holds now.
    pub after: usize,
    /// How many other inputs it holds. They were tried, and left as they were.
    pub others: usize,
    /// How many opcodes, modifiers, IR operations and atomic cells the chosen inputs execute.
    pub covered: usize,
}

struct Candidate {
    input: FuzzInput,
    passes: bool,
    covers: BTreeSet<String>,
}

/// Replaces the inputs in `folder` by the best `keep` among them and `fresh` new ones from `seed`.
/// Existing inputs that do not pass are kept too, since they may show a bug. An input that wavesmith
/// did not save is never removed, and is copied if it is among the best.
pub fn refresh_corpus(
    folder: &Path,
    harness: &Harness,
    (seed, fresh): (u64, u64),
    keep: usize,
    jobs: NonZeroUsize,
) -> Result<Refreshed> {
    fs_err::create_dir_all(folder)?;
    let present = inputs_under(folder)?;
    let drawn = (0..fresh).map(|index| FuzzInput::drawn(seed, index));
    let drawn = drawn.map(|it| it.trimmed(&harness.schedule.selected_by(&it).1));
    let inputs = Vec::from_iter(present.iter().map(|(_, it)| it.clone()).chain(drawn));
    let mut candidates = check_all(harness, &inputs, jobs.get())?;

    let is_ours = |(file, input): &&(PathBuf, FuzzInput)| {
        *file == input.file_in(folder) && !file.is_symlink()
    };
    let failing =
        present.iter().zip(&candidates).filter(|(it, tried)| is_ours(it) && !tried.passes);
    let mut chosen = BTreeSet::from_iter(failing.map(|(_, it)| it.input.clone()));
    candidates.retain(|it| it.passes);
    let covered = pick(&mut candidates, keep, &mut chosen);

    let kept = chosen.iter().map(|it| it.save_in(folder)).collect::<Result<BTreeSet<_>>>()?;
    let ours = Vec::from_iter(present.iter().filter(is_ours).map(|(file, _)| file));
    ours.iter().filter(|it| !kept.contains(**it)).try_for_each(fs_err::remove_file)?;
    let (before, others) = (ours.len(), present.len() - ours.len());
    Ok(Refreshed { before, after: kept.len(), others, covered })
}

fn check_all(harness: &Harness, inputs: &[FuzzInput], jobs: usize) -> Result<Vec<Candidate>> {
    let check_one = |input: &FuzzInput| {
        let checked = harness.check(input)?;
        Ok(Candidate { input: input.clone(), passes: checked.is_pass(), covers: checked.executed })
    };
    let check_part = |part: &[FuzzInput]| Vec::from_iter(part.iter().map(check_one));
    thread::scope(|scope| {
        let parts = inputs.chunks(inputs.len().div_ceil(jobs).max(1));
        let spawn = |part| thread::Builder::new().spawn_scoped(scope, move || check_part(part));
        let workers = parts.map(spawn).collect::<Result<Vec<_>, _>>();
        let workers = workers.context("cannot start a thread. Run fewer --jobs")?.into_iter();
        workers.flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    })
}

/// Greedily adds the candidate with the most new coverage for its size. Returns the total coverage.
fn pick(candidates: &mut [Candidate], keep: usize, chosen: &mut BTreeSet<FuzzInput>) -> usize {
    let mut covered = 0;
    for _ in 0..keep {
        let score = |it: &&Candidate| {
            Reverse((it.covers.len() << 20) / (OVERHEAD + it.input.bytes().len()))
        };
        let useful = candidates.iter().filter(|it| !it.covers.is_empty());
        let Some(best) = useful.min_by_key(score) else { break };
        let gained = best.covers.clone();
        chosen.insert(best.input.clone());
        covered += gained.len();
        candidates.iter_mut().for_each(|it| it.covers.retain(|name| !gained.contains(name)));
    }
    covered
}
