//! Shrinks a case in a language whose header makes every compile costly.
//!
//! Each round builds the proposals of all passes in one file. The next file also holds several
//! combinations of those that worked, so a reduction takes a handful of compiles.

use std::collections::HashSet;

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_runner::Builder;

use super::reduce::{improves_on, is_defined, observe, plainer_configs};
use super::{Failing, slice};

/// The rounds of one reduction. Each compiles a file or two.
const ROUNDS: usize = 24;
/// The statements in one file, which then cost about as much as its header.
const STATEMENTS: usize = 2500;
const CANDIDATES: usize = 160;

/// Each case that was the best, from `failing` to the smallest found that fails alone.
pub(super) fn shrink(failing: Failing) -> Result<Vec<Failing>> {
    let guesses = slice::guesses(&failing);
    let mut rounds = Rounds { trail: vec![failing], tried: HashSet::new() };
    // The last guesses are the smallest and the cheapest, so more of them are tried.
    let from_end = (0..4).chain((2..).map(|it| 1 << it));
    rounds.try_all(from_end.map_while(|it| guesses.iter().nth_back(it).cloned()).collect())?;
    let limit = if rounds.best().symptom.is_limit() { 1 } else { ROUNDS };
    for _ in 0..limit {
        if !rounds.round()? {
            break;
        }
    }
    rounds.finish()
}

struct Rounds {
    trail: Vec<Failing>,
    tried: HashSet<Case>,
}

impl Rounds {
    fn best(&self) -> &Failing {
        &self.trail[self.trail.len() - 1]
    }

    /// Tries the next proposals, and tells whether there were any.
    fn round(&mut self) -> Result<bool> {
        let Failing { builder, case: base, .. } = self.best().clone();
        let proposals = Pass::VARIANTS
            .iter()
            .flat_map(|pass| pass.propose(&base, &|case, array| observe(&builder, case, array)));
        let width = (STATEMENTS / base.kernel.statements().count().max(1)).clamp(4, CANDIDATES);
        let candidates = proposals.map(|edit| (base.with([&edit]), edit));
        let fresh = candidates
            .filter(|(it, _)| self.tried.insert(it.clone()) && improves_on(&builder, &base, it));
        let (cases, edits): (Vec<Case>, Vec<Edit>) = fresh.take(width).unzip();
        let winners: Vec<&Edit> = self.try_all(cases)?.into_iter().map(|at| &edits[at]).collect();
        self.try_all(self.combinations(&base, &winners, width / 2))?;
        Ok(!edits.is_empty())
    }

    /// Ever more of `winners` applied to `base` together, leaving out those that do not fit in.
    fn combinations(&self, base: &Case, winners: &[&Edit], most: usize) -> Vec<Case> {
        let Failing { builder, case: best, .. } = self.best();
        let (mut taken, mut cases) = (Vec::new(), Vec::<Case>::new());
        for &edit in winners {
            let case = base.with(taken.iter().copied().chain([edit]));
            if taken.is_empty() || improves_on(builder, cases.last().unwrap_or(best), &case) {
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
        let built = builder.build_all_for(cases.iter().map(|it| &it.kernel), symptom)?;
        let judge = |(at, (case, artifacts)): (usize, (Case, _))| {
            let symptom = builder.judge(&case, &artifacts).like(symptom)?.clone();
            Some((at, Failing { builder: builder.clone(), case, symptom }))
        };
        let mut failing: Vec<_> =
            cases.into_iter().zip(built).enumerate().filter_map(judge).collect();
        failing.sort_by_key(|(_, it)| it.case.size());
        let (positions, failing): (Vec<_>, Vec<_>) = failing.into_iter().unzip();
        self.trail.extend(failing.into_iter().next());
        Ok(positions)
    }

    /// Goes back to the last case that fails alone, in the plainest configuration or else its own.
    fn finish(mut self) -> Result<Vec<Failing>> {
        loop {
            let Failing { builder, case, symptom } = self.best();
            let plainest = plainer_configs(&builder.config)
                .into_iter()
                .take(1)
                .map(|it| builder.with_config(it));
            let builders: Vec<Builder> =
                plainest.filter(|it| is_defined(it, case)).chain([builder.clone()]).collect();
            let alone =
                builders.iter().find_map(|it| Failing::confirm(it, case, symptom).transpose());
            match alone.transpose()? {
                Some(alone) => self.trail.push(alone),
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
