//! Shrinks a generated kernel. A candidate is adopted only if it is smaller, valid, defined, and
//! fails alone in the same way. Candidates are built in batches, and the edits that work are then
//! tried together.

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_oracle::{Artifacts, Oracle};
use wavesmith_runner::{Builder, Program};

use super::candidate::{Requirement, is_defined, proposals};
use super::search::{Reduction, Step, search};
use super::trail::{Trail, find_alike};
use crate::Failing;

/// The candidates that one reduction may compile.
const BUDGET: usize = 2500;
/// Each candidate that hangs costs the whole time limit.
const HANG_BUDGET: usize = 40;
const BATCH: usize = 24;
/// Starting the compiler costs as much as twenty kernels of this many statements, so for those all
/// the passes fill one batch.
const SMALL: usize = 8;

pub(super) fn shrink(case: Case, trail: Trail) -> Result<Vec<Failing>> {
    let Failing { builder, symptom, .. } = &trail.best;
    let budget = if symptom.is_resource_limit() { HANG_BUDGET } else { BUDGET };
    let requirement = Requirement::to_replace(builder, &case, symptom);
    let artifacts = builder.build_for(&case.kernel, symptom)?;
    let mut tree = Tree { case, artifacts, requirement, trail, budget };
    search(&mut tree)?;
    tree.trail.finish()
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
        let winners = match batch[..] {
            // Adoption builds it alone, which is all the test that it needs.
            [(only, _)] => {
                self.budget -= 1;
                vec![only]
            }
            _ => self.winners(batch)?,
        };
        // Edits that work alone may not together, so ever fewer are tried.
        let counts = std::iter::successors(Some(winners.len()), |count| Some(count / 2));
        for count in counts.take_while(|&count| count > 0) {
            let case = self.case.with(winners[..count].iter().copied());
            if self.is_promising(&case) && self.adopt(self.trail.best.builder.clone(), case)? {
                return Ok(Step::Shrunk(winners.len()));
            }
        }
        Ok(Step::Stuck)
    }

    fn simplify_config(&mut self) -> Result<bool> {
        for builder in self.trail.plainer_builders() {
            if is_defined(&builder, &self.case) && self.adopt(builder, self.case.clone())? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Tree<'_> {
    /// The edits whose candidates fail alike, the most effective first.
    fn winners<'e>(&mut self, batch: Vec<(&'e Edit, Case)>) -> Result<Vec<&'e Edit>> {
        let Failing { builder, symptom, .. } = &self.trail.best;
        let (same_code, new_code): (Vec<_>, Vec<_>) =
            batch.into_iter().partition(|(_, it)| it.kernel == self.case.kernel);
        self.budget = self.budget.saturating_sub(new_code.len());
        let built = builder.build_all_for(new_code.iter().map(|(_, it)| &it.kernel), symptom)?;
        let all =
            new_code.iter().zip(&built).chain(same_code.iter().map(|it| (it, &self.artifacts)));
        let failing = all.filter(|((_, case), artifacts)| {
            find_alike(&builder.check(case, artifacts), symptom).is_some()
        });
        let mut winners: Vec<_> = failing.map(|((edit, case), _)| (case.size(), *edit)).collect();
        winners.sort_by_key(|(size, _)| *size);
        Ok(winners.into_iter().map(|(_, edit)| edit).collect())
    }

    fn adopt(&mut self, builder: Builder, case: Case) -> Result<bool> {
        let best = &self.trail.best;
        let artifacts = match (&case.kernel, &builder.config) {
            same if same == (&self.case.kernel, &best.builder.config) => self.artifacts.clone(),
            _ => builder.build_for(&case.kernel, &best.symptom)?,
        };
        let verdict = builder.check(&case, &artifacts);
        let is_adopted = self.trail.offer(builder, Program::Generated(case.clone()), &verdict)?;
        if is_adopted {
            let Failing { builder, symptom, .. } = &self.trail.best;
            self.requirement = Requirement::to_replace(builder, &case, symptom);
            (self.case, self.artifacts) = (case, artifacts);
        }
        Ok(is_adopted)
    }
}
