//! Shrinks a module of IR by editing its instructions. It needs none of LLVM's tools.

mod edit;
mod module;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use anyhow::Result;

use super::search::{Reduction, Step, search};

pub(super) use module::{Change, Module};

/// The lines of IR that one reduction may have tested, and how many more for each line of its input.
const BUDGET: usize = 3000;
const BUDGET_PER_LINE: usize = 40;
/// Starting a compiler costs about as much as compiling this many lines.
const START_UP: usize = 100;

/// Ever smaller forms of `ir` that pass `test`, with the smallest last. `test` is given at most
/// `batch_size` modules at once, and says of each whether its function `kernel` still shows the fault.
pub fn reduce_ir(
    ir: &str,
    kernel: &str,
    batch_size: usize,
    test: impl FnMut(&[String]) -> Result<Vec<bool>>,
) -> Result<Vec<String>> {
    let Some(best) = Module::parse(ir, kernel) else { return Ok(Vec::new()) };
    let trail = vec![best.print()];
    let budget = BUDGET + BUDGET_PER_LINE * ir.lines().count();
    let mut reduction =
        Instructions { best, trail, failed: HashSet::new(), batch_size, test, budget };
    search(&mut reduction)?;
    Ok(reduction.trail.split_off(1))
}

struct Instructions<T> {
    best: Module,
    /// The text of each module that has been the best.
    trail: Vec<String>,
    /// The edits that have failed and are not tried again.
    failed: HashSet<Change>,
    batch_size: usize,
    test: T,
    budget: usize,
}

impl<T: FnMut(&[String]) -> Result<Vec<bool>>> Instructions<T> {
    fn run_test(&mut self, candidates: &[String]) -> Result<Vec<bool>> {
        let lines: usize = candidates.iter().map(|it| it.lines().count()).sum();
        self.budget = self.budget.saturating_sub(START_UP + lines);
        (self.test)(candidates)
    }
}

impl<T: FnMut(&[String]) -> Result<Vec<bool>>> Reduction for Instructions<T> {
    type Pass = ();
    type Edit = Change;
    type Candidate = String;

    fn passes(&self) -> Vec<()> {
        vec![()]
    }

    fn propose(&self, (): ()) -> Vec<Change> {
        self.best.changes().into_iter().filter(|it| !self.failed.contains(it)).collect()
    }

    fn apply(&self, change: &Change) -> String {
        self.best.with(change).print()
    }

    fn is_promising(&self, candidate: &String) -> bool {
        self.trail.last() != Some(candidate)
    }

    fn batch_size(&self, (): ()) -> usize {
        self.batch_size
    }

    fn has_budget(&self) -> bool {
        self.budget > 0
    }

    /// The edits that work alone are made together, or else half of them, and so on.
    fn test(&mut self, batch: Vec<(&Change, String)>) -> Result<Step> {
        let (changes, candidates): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        let results = changes.into_iter().zip(self.run_test(&candidates)?);
        let (working, failed): (Vec<_>, Vec<_>) = results.partition(|(_, works)| *works);
        let failed = failed.into_iter().map(|(change, _)| change);
        self.failed.extend(failed.filter(|it| !it.may_work_later()).cloned());
        let halving = std::iter::successors(Some(working.len()), |it| Some(it / 2));
        let together = |count: usize| {
            working[..count].iter().fold(self.best.clone(), |it, (change, _)| it.with(change))
        };
        let mut modules = Vec::from_iter(halving.take_while(|&it| it > 0).map(together));
        let mut texts = Vec::from_iter(modules.iter().map(Module::print));
        let kept = match texts.len().checked_sub(1) {
            None => return Ok(Step::Stuck),
            Some(0) => 0,
            Some(last) => self.run_test(&texts[..last])?.iter().position(|&it| it).unwrap_or(last),
        };
        self.best = modules.swap_remove(kept);
        self.trail.push(texts.swap_remove(kept));
        Ok(Step::Restart)
    }
}
