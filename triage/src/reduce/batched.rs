//! Shrinks a generated kernel in a language whose header makes every compile costly.
//!
//! Each round builds the proposals of all passes in one file. The next file holds several
//! combinations of those that worked, so a reduction takes a handful of compiles.

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_runner::Program;

use super::candidate::{Requirement, is_defined, proposals};
use super::restore::restore;
use super::search::{Reduction, Step, search};
use super::slice;
use super::trail::{find_alike, plainer_configs};
use crate::Failing;
use crate::needed_flags::drop_needless;

/// The rounds of one reduction. Each compiles a file or two.
const ROUNDS: usize = 24;
/// The statements in one file, which then cost about as much as its header.
const STATEMENTS: usize = 2500;
const CANDIDATES: usize = 160;

pub(super) fn shrink(case: Case, failing: Failing) -> Result<Vec<Failing>> {
    let guesses = slice::guesses(&failing.builder, &case, &failing.symptom)?;
    let rounds = if failing.symptom.is_resource_limit() { 1 } else { ROUNDS };
    let requirement = Requirement::to_replace(&failing.builder, &case, &failing.symptom);
    let mut batched = Batched { case, requirement, trail: vec![failing], rounds };
    // The last guesses are the smallest and the cheapest, so more of them are tried.
    let from_end = (0..4).chain((2..).map(|it| 1 << it));
    batched.try_all(from_end.map_while(|it| guesses.iter().nth_back(it).cloned()).collect())?;
    search(&mut batched)?;
    batched.finish()
}

struct Batched {
    /// The best case.
    case: Case,
    requirement: Requirement,
    /// Each case that was the best. They fail in a draft of a batch, and may not in a plain compile.
    trail: Vec<Failing>,
    /// The rounds that are left.
    rounds: usize,
}

impl Reduction for Batched {
    type Pass = ();
    type Edit = Edit;
    type Candidate = Case;

    fn passes(&self) -> Vec<()> {
        vec![()]
    }

    fn propose(&self, (): ()) -> Vec<Edit> {
        Pass::VARIANTS
            .iter()
            .flat_map(|&it| proposals(&self.best().builder, &self.case, it))
            .collect()
    }

    fn apply(&self, edit: &Edit) -> Case {
        self.case.with([edit])
    }

    fn is_promising(&self, case: &Case) -> bool {
        self.requirement.is_met_by(&self.best().builder, case)
    }

    fn batch_size(&self, (): ()) -> usize {
        (STATEMENTS / self.case.kernel.statements().count().max(1)).clamp(4, CANDIDATES)
    }

    fn has_budget(&self) -> bool {
        self.rounds > 0
    }

    fn test(&mut self, batch: Vec<(&Edit, Case)>) -> Result<Step> {
        self.rounds -= 1;
        let (base, most) = (self.case.clone(), self.batch_size(()) / 2);
        let (edits, cases): (Vec<&Edit>, Vec<Case>) = batch.into_iter().unzip();
        let winners = Vec::from_iter(self.try_all(cases)?.into_iter().map(|at| edits[at]));
        self.try_all(self.combinations(&base, &winners, most))?;
        Ok(if winners.is_empty() { Step::Stuck } else { Step::Restart })
    }
}

impl Batched {
    fn best(&self) -> &Failing {
        &self.trail[self.trail.len() - 1]
    }

    /// Ever more of `winners` applied to `base` together, leaving out those that do not fit in.
    fn combinations(&self, base: &Case, winners: &[&Edit], most: usize) -> Vec<Case> {
        let (builder, best) = (&self.best().builder, &self.case);
        let (mut taken, mut cases) = (Vec::new(), Vec::<Case>::new());
        for &edit in winners {
            let case = base.with(taken.iter().copied().chain([edit]));
            let requirement = self.requirement.below(cases.last().unwrap_or(best));
            if taken.is_empty() || requirement.is_met_by(builder, &case) {
                cases.extend((!taken.is_empty()).then_some(case));
                taken.push(edit);
            }
        }
        let stride = cases.len().div_ceil(most).max(1);
        cases.into_iter().rev().step_by(stride).collect()
    }

    /// Builds `cases` in one file and adopts the smallest that fails alike. Gives the positions of all
    /// that do, the smallest first.
    fn try_all(&mut self, cases: Vec<Case>) -> Result<Vec<usize>> {
        let Failing { builder, symptom, .. } = self.best();
        let built =
            builder.for_drafts().build_all_for(cases.iter().map(|it| &it.kernel), symptom)?;
        let check = |(at, (case, artifacts)): (usize, (Case, _))| {
            Some((at, find_alike(&builder.check(&case, &artifacts), symptom)?.clone(), case))
        };
        let mut failing =
            Vec::from_iter(cases.into_iter().zip(built).enumerate().filter_map(check));
        failing.sort_by_key(|(.., case)| case.size());
        let positions = failing.iter().map(|(at, ..)| *at).collect();
        if let Some((_, symptom, case)) = failing.into_iter().next() {
            let (builder, program) = (builder.clone(), Program::Generated(case.clone()));
            self.requirement = Requirement::to_replace(&builder, &case, &symptom);
            self.trail.push(Failing { builder, program, symptom });
            self.case = case;
        }
        Ok(positions)
    }

    /// Goes back to the last case that fails alone, in the plainest configuration or else its own.
    fn finish(mut self) -> Result<Vec<Failing>> {
        let builder = self.best().builder.clone();
        let restored = restore(&self.best().for_drafts())?;
        self.trail.extend(restored.map(|it| Failing { builder, ..it }));
        loop {
            let best @ Failing { builder, program, .. } = self.best();
            let plainest = plainer_configs(&builder.config).into_iter().next();
            let plainest = plainest.map(|it| builder.with_config(it));
            let plainest =
                plainest.filter(|it| program.case().is_some_and(|case| is_defined(it, case)));
            let alone = plainest.iter().chain([builder]).find_map(|it| best.with(it).transpose());
            match alone.transpose()? {
                Some(alone) => self.trail.push(drop_needless(alone)?),
                None if self.trail.len() > 1 => {
                    self.trail.pop();
                    continue;
                }
                None => {}
            }
            return Ok(self.trail);
        }
    }
}
