//! Picks a small set of inputs that between them execute all that many do.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::path::Path;

use anyhow::Result;

use super::{Genome, inputs_under};
use crate::desk::Desk;

/// An input costs as much as this many of its bytes, however short it is.
const OVERHEAD: usize = 500;

/// What a refresh did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refreshed {
    /// The inputs that were there.
    pub before: usize,
    /// Those that are now.
    pub after: usize,
    /// The opcodes, modifiers, IR operations and atomic cells that they execute.
    pub covered: usize,
}

struct Candidate {
    genome: Genome,
    passes: bool,
    covers: BTreeSet<String>,
}

/// Replaces the inputs in `folder` by the best `most` among them and `fresh` ones of this `seed`. Any
/// there that do not pass are kept too, since they may show a bug.
pub fn refresh(
    folder: &Path,
    desk: &Desk,
    (seed, fresh): (u64, u64),
    most: usize,
    jobs: NonZeroUsize,
) -> Result<Refreshed> {
    fs_err::create_dir_all(folder)?;
    let present = inputs_under(folder)?;
    let drawn = (0..fresh).map(|index| desk.trimmed(&Genome::drawn(seed, index)));
    let genomes = Vec::from_iter(present.iter().map(|(_, it)| it.clone()).chain(drawn));
    let mut candidates = try_all(desk, &genomes, jobs)?;

    let failing = candidates[..present.len()].iter().filter(|it| !it.passes);
    let mut chosen = BTreeSet::from_iter(failing.map(|it| it.genome.clone()));
    candidates.retain(|it| it.passes);
    let covered = pick(&mut candidates, most, &mut chosen);

    let kept = chosen.iter().map(|it| it.save_in(folder)).collect::<Result<BTreeSet<_>>>()?;
    present
        .iter()
        .filter(|(file, _)| !kept.contains(file))
        .try_for_each(|(file, _)| fs_err::remove_file(file))?;
    Ok(Refreshed { before: present.len(), after: kept.len(), covered })
}

fn try_all(desk: &Desk, genomes: &[Genome], jobs: NonZeroUsize) -> Result<Vec<Candidate>> {
    let try_one = |genome: &Genome| {
        let attempt = desk.attempt(genome)?;
        Ok(Candidate {
            genome: genome.clone(),
            passes: attempt.is_pass(),
            covers: attempt.executed,
        })
    };
    std::thread::scope(|scope| {
        let parts = genomes.chunks(genomes.len().div_ceil(jobs.get()).max(1));
        let workers = Vec::from_iter(
            parts.map(|part| scope.spawn(|| Vec::from_iter(part.iter().map(try_one)))),
        );
        workers
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

/// Again and again adds the candidate that covers the most that is new for its size. Gives how much they cover.
fn pick(candidates: &mut [Candidate], most: usize, chosen: &mut BTreeSet<Genome>) -> usize {
    let mut covered = 0;
    for _ in 0..most {
        let worth = |it: &&Candidate| {
            Reverse((it.covers.len() << 20) / (OVERHEAD + it.genome.bytes().len()))
        };
        let Some(best) = candidates.iter().filter(|it| !it.covers.is_empty()).min_by_key(worth)
        else {
            break;
        };
        let gained = best.covers.clone();
        chosen.insert(best.genome.clone());
        covered += gained.len();
        candidates.iter_mut().for_each(|it| it.covers.retain(|name| !gained.contains(name)));
    }
    covered
}
