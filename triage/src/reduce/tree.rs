//! Shrinks a generated kernel. A candidate is adopted only if it is smaller, valid, defined, and
//! fails in the same way. Candidates are built in batches, and the edits that work are then tried
//! together. Starting the compiler costs more than a small kernel, so only the result is built alone.

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_oracle::{Artifacts, Oracle, Verdict};
use wavesmith_runner::{Builder, Program};

use super::candidate::{Requirement, is_defined, proposals};
use super::search::{Reduction, Step, search};
use super::trail::{Trail, find_alike};
use crate::Failing;

/// The candidates that one reduction may compile.
const BUDGET: usize = 2500;
/// A few bugs need so much of their kernel that almost no edit works, and those cost ten times the rest.
const BRIEF_BUDGET: usize = 120;
/// Each candidate that hangs costs the whole time limit.
const HANG_BUDGET: usize = 40;
const BATCH: usize = 24;
/// Starting the compiler costs as much as twenty kernels of this many statements, so for those all
/// the passes fill one batch.
const SMALL: usize = 8;

/// Also says whether it had to stop because it `is_brief`.
pub(super) fn shrink(case: Case, trail: Trail, is_brief: bool) -> Result<(Vec<Failing>, bool)> {
    let Failing { builder, symptom, .. } = &trail.best;
    let budget = match (symptom.is_resource_limit(), is_brief) {
        (true, _) => HANG_BUDGET,
        (false, true) => BRIEF_BUDGET,
        (false, false) => BUDGET,
    };
    let requirement = Requirement::to_replace(builder, &case, symptom);
    let artifacts = builder.build_for(&case.kernel, symptom)?;
    let mut tree = Tree { case, artifacts, requirement, trail, budget };
    search(&mut tree)?;
    let is_cut_short = is_brief && budget != HANG_BUDGET && !tree.has_budget();
    Ok((tree.trail.finish()?, is_cut_short))
}

struct Tree<'a> {
    /// The best case.
    case: Case,
    /// Its build, which candidates that change only the data can share.
    artifacts: Artifacts,
    requirement: Requirement,
    trail: Trail<'a>,
    budget: usize,
}

impl Reduction for Tree<'_> {
    /// Passes whose proposals share batches.
    type Pass = &'static [Pass];
    type Edit = Edit;
    type Candidate = Case;

    fn passes(&self) -> Vec<Self::Pass> {
        let is_small = self.case.kernel.statements().count() <= SMALL;
        match is_small && self.trail.best.symptom.oracle != Oracle::Crash {
            true => vec![Pass::VARIANTS],
            false => Pass::VARIANTS.chunks(1).collect(),
        }
    }

    fn propose(&self, passes: Self::Pass) -> Vec<Edit> {
        passes.iter().flat_map(|&it| proposals(&self.trail.best.builder, &self.case, it)).collect()
    }

    fn apply(&self, edit: &Edit) -> Case {
        self.case.with([edit])
    }

    fn is_promising(&self, case: &Case) -> bool {
        self.requirement.is_met_by(&self.trail.best.builder, case)
    }

    /// Each candidate that crashes costs its batch further compiles, and in the early passes most do.
    fn batch_size(&self, passes: Self::Pass) -> usize {
        let mostly_work = matches!(passes, [Pass::DeleteRuns | Pass::Delete | Pass::Hoist]);
        match (self.trail.best.symptom.oracle, mostly_work) {
            (Oracle::Crash, true) => 1,
            (Oracle::Crash, false) => BATCH / 6,
            _ if passes.len() > 1 => 3 * BATCH,
            _ => BATCH,
        }
    }

    fn has_budget(&self) -> bool {
        self.budget > 0
    }

    fn test(&mut self, batch: Vec<(&Edit, Case)>) -> Result<Step> {
        let (edits, cases): (Vec<&Edit>, Vec<Case>) = batch.into_iter().unzip();
        let builder = self.trail.best.builder.clone();
        let mut winners = self.winners(&builder, cases)?;
        // Edits that work alone may not together, so ever fewer are combined.
        let counts = std::iter::successors(Some(winners.len()), |count| Some(count / 2));
        let combined = |count| self.case.with(winners[..count].iter().map(|it| edits[it.position]));
        let combinations = counts.take_while(|&count| count > 1).map(combined);
        let combinations = Vec::from_iter(combinations.filter(|it| self.is_promising(it)));
        let worked = winners.len();
        winners.truncate(1);
        for winner in self.winners(&builder, combinations)?.into_iter().chain(winners) {
            if self.adopt(&builder, winner)? {
                return Ok(Step::Shrunk(worked));
            }
        }
        Ok(Step::Stuck)
    }

    fn simplify_config(&mut self) -> Result<bool> {
        for builder in self.trail.plainer_builders() {
            if is_defined(&builder, &self.case)
                && let Some(winner) = self.winners(&builder, vec![self.case.clone()])?.pop()
                && self.adopt(&builder, winner)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A candidate that fails alike.
struct Winner {
    /// Its place in its batch.
    position: usize,
    case: Case,
    artifacts: Artifacts,
    verdict: Verdict,
}

impl Tree<'_> {
    /// Builds `cases` in one file, and gives those that fail alike, the smallest first.
    fn winners(&mut self, builder: &Builder, cases: Vec<Case>) -> Result<Vec<Winner>> {
        let best = &self.trail.best;
        let is_built =
            |it: &Case| it.kernel == self.case.kernel && builder.config == best.builder.config;
        let kernels = Vec::from_iter(cases.iter().filter(|it| !is_built(it)).map(|it| &it.kernel));
        self.budget = self.budget.saturating_sub(kernels.len());
        let built = match kernels[..] {
            [] => Vec::new(),
            [only] => vec![builder.build_for(only, &best.symptom)?],
            _ => builder.build_all_for(kernels, &best.symptom)?,
        };
        let mut built = built.into_iter();
        let check = |(position, case): (usize, Case)| {
            let artifacts = if is_built(&case) { self.artifacts.clone() } else { built.next()? };
            let verdict = builder.check(&case, &artifacts);
            find_alike(&verdict, &best.symptom)?;
            Some(Winner { position, case, artifacts, verdict })
        };
        let mut winners = Vec::from_iter(cases.into_iter().enumerate().filter_map(check));
        winners.sort_by_key(|it| it.case.size());
        Ok(winners)
    }

    fn adopt(&mut self, builder: &Builder, winner: Winner) -> Result<bool> {
        let Winner { case, artifacts, verdict, .. } = winner;
        let is_adopted =
            self.trail.offer(builder.clone(), Program::Generated(case.clone()), &verdict)?;
        if is_adopted {
            self.requirement = Requirement::to_replace(builder, &case, &self.trail.best.symptom);
            (self.case, self.artifacts) = (case, artifacts);
        }
        Ok(is_adopted)
    }
}
