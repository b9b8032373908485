//! The loop of every reduction: run each pass in turn, until none makes the program smaller.
//!
//! A pass only proposes edits. A [`Reduction`] owns the best program so far, and decides which
//! candidates take its place.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, RandomState};

use anyhow::Result;

/// A program that is being made smaller, and the test that it must keep failing.
pub(super) trait Reduction {
    /// A kind of edit.
    type Pass: Copy;
    type Edit;
    type Candidate: Hash;

    /// The passes, in the order in which they run.
    fn passes(&self) -> Vec<Self::Pass>;

    /// The edits that `pass` proposes for the best program.
    fn propose(&self, pass: Self::Pass) -> Vec<Self::Edit>;

    /// The best program with `edit` made.
    fn apply(&self, edit: &Self::Edit) -> Self::Candidate;

    /// Whether `candidate` is smaller than the best, and worth testing.
    fn is_promising(&self, candidate: &Self::Candidate) -> bool;

    /// How many candidates to test at once.
    fn batch_size(&self, _: Self::Pass) -> usize {
        1
    }

    /// Whether it may test any more. Budgets count candidates and not seconds, so that every machine
    /// gives the same result.
    fn has_budget(&self) -> bool;

    /// Tests one or more candidates, and makes the most of those that still fail.
    fn test(&mut self, batch: Vec<(&Self::Edit, Self::Candidate)>) -> Result<Step>;

    /// Moves to a plainer configuration, if the best program fails in one.
    fn simplify_config(&mut self) -> Result<bool> {
        Ok(false)
    }
}

/// What came of testing a batch.
pub(super) enum Step {
    /// The best program is as it was.
    Stuck,
    /// It is smaller, and this many of the edits worked. The pass goes on after those that failed.
    Shrunk(usize),
    /// It is smaller, and the pass starts over.
    Restart,
}

impl Step {
    /// The step for a batch of one candidate.
    pub fn of_one(is_adopted: bool) -> Self {
        if is_adopted { Self::Shrunk(1) } else { Self::Stuck }
    }
}

/// Runs the passes of `reduction` until none helps or its budget is spent.
pub(super) fn search(reduction: &mut impl Reduction) -> Result<()> {
    let mut tried = Tried::default();
    loop {
        let mut has_shrunk = false;
        for pass in reduction.passes() {
            has_shrunk |= run_pass(reduction, pass, &mut tried)?;
        }
        if has_shrunk {
            continue;
        }
        // Each try costs a compile, and is likeliest to work on the smallest program.
        while reduction.simplify_config()? {
            (has_shrunk, tried) = (true, Tried::default());
        }
        if !has_shrunk {
            return Ok(());
        }
    }
}

/// The hashes of the candidates that have been seen in the present configuration.
#[derive(Default)]
struct Tried(HashSet<u64>, RandomState);

fn run_pass<R: Reduction>(reduction: &mut R, pass: R::Pass, tried: &mut Tried) -> Result<bool> {
    let (mut failed, mut has_shrunk) = (0, false);
    'proposals: while reduction.has_budget() {
        let edits = reduction.propose(pass);
        let mut rest = edits.iter().skip(failed);
        while reduction.has_budget() {
            let candidates = rest.by_ref().map(|edit| (edit, reduction.apply(edit)));
            let fresh = candidates.filter(|(_, it)| tried.0.insert(tried.1.hash_one(it)));
            let promising = fresh.filter(|(_, it)| reduction.is_promising(it));
            let batch = Vec::from_iter(promising.take(reduction.batch_size(pass)));
            if batch.is_empty() {
                break;
            }
            failed = match reduction.test(batch)? {
                Step::Stuck => continue,
                Step::Shrunk(worked) => edits.len() - rest.len() - worked,
                Step::Restart => 0,
            };
            has_shrunk = true;
            continue 'proposals;
        }
        break;
    }
    Ok(has_shrunk)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Deletes numbers from a list. It fails while it holds all that are `needed`. A list with only
    /// odd numbers stands for an invalid program.
    struct Numbers {
        best: Vec<u8>,
        needed: Vec<u8>,
        batch_size: usize,
        budget: usize,
    }

    impl Numbers {
        fn fails(&self, list: &[u8]) -> bool {
            self.needed.iter().all(|it| list.contains(it))
                && (list.is_empty() || list.iter().any(|it| it % 2 == 0))
        }
    }

    impl Reduction for Numbers {
        type Pass = ();
        type Edit = usize;
        type Candidate = Vec<u8>;

        fn passes(&self) -> Vec<()> {
            vec![()]
        }

        fn propose(&self, (): ()) -> Vec<usize> {
            (0..self.best.len()).collect()
        }

        fn apply(&self, &at: &usize) -> Vec<u8> {
            [&self.best[..at], &self.best[at + 1..]].concat()
        }

        fn is_promising(&self, _: &Vec<u8>) -> bool {
            true
        }

        fn batch_size(&self, (): ()) -> usize {
            self.batch_size
        }

        fn has_budget(&self) -> bool {
            self.budget > 0
        }

        fn test(&mut self, batch: Vec<(&usize, Vec<u8>)>) -> Result<Step> {
            self.budget -= 1;
            let mut failing = batch.into_iter().map(|(_, it)| it).filter(|it| self.fails(it));
            let (Some(winner), others) = (failing.next(), failing.count()) else {
                return Ok(Step::Stuck);
            };
            self.best = winner;
            Ok(if others == 0 { Step::Shrunk(1) } else { Step::Restart })
        }
    }

    proptest! {
        #[test]
        fn the_result_fails_and_is_minimal_unless_the_budget_ran_out(
            needed in prop::collection::vec(0..20u8, 0..4),
            others in prop::collection::vec(0..20u8, 0..30),
            batch_size in 1..6usize,
            budget in 0..200usize,
        ) {
            let best = [&others[..], &[0], &needed].concat();
            let mut numbers = Numbers { best, needed, batch_size, budget };
            search(&mut numbers).unwrap();
            prop_assert!(numbers.fails(&numbers.best));
            let smaller = numbers.propose(()).into_iter().map(|it| numbers.apply(&it));
            prop_assert!(numbers.budget == 0 || !smaller.into_iter().any(|it| numbers.fails(&it)));
        }
    }
}
