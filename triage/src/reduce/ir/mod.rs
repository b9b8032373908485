//! Shrinks a module of IR by editing its instructions. It needs none of LLVM's tools.

mod edit;
mod function;
mod instruction;
mod module;
#[cfg(test)]
mod tests;

use anyhow::Result;

use super::search::{Reduction, Step, search};

pub(super) use module::{Change, Module};

/// The lines of IR that one reduction may have tested.
const BUDGET: usize = 20_000;
/// Starting a compiler costs about as much as compiling this many lines.
const START_UP: usize = 250;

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
    let mut reduction = Instructions { best, trail, batch_size, test, budget: BUDGET };
    search(&mut reduction)?;
    Ok(reduction.trail.split_off(1))
}

struct Instructions<T> {
    best: Module,
    /// The text of each module that has been the best.
    trail: Vec<String>,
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
        self.best.changes()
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

    /// The edits that work alone are made one on top of another, and the longest run that works is kept.
    fn test(&mut self, batch: Vec<(&Change, String)>) -> Result<Step> {
        let (changes, candidates): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        let working = changes.into_iter().zip(self.run_test(&candidates)?).filter(|(_, it)| *it);
        let (mut modules, mut texts) = (Vec::<Module>::new(), Vec::new());
        let mut worked = 0;
        for (change, _) in working {
            worked += 1;
            let module = modules.last().unwrap_or(&self.best).with(change);
            let text = module.print();
            if texts.last() != Some(&text) {
                modules.push(module);
                texts.push(text);
            }
        }
        let kept = match texts.len() {
            0 => return Ok(Step::Stuck),
            1 => 0,
            _ => self.run_test(&texts[1..])?.iter().rposition(|&it| it).map_or(0, |at| at + 1),
        };
        self.best = modules.swap_remove(kept);
        self.trail.push(texts.swap_remove(kept));
        Ok(Step::Shrunk(worked))
    }
}
