//! Runs the wrong code again with one instruction corrected, to see whether that cures it.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;

use rustc_hash::FxHasher;
use wavesmith_device::{LaneValues, Observer, Operand, Site, Step, WaveId};

use super::case::{Case, Cases};
use super::matching::{Match, Pair, Pairing};
use super::recording::Port;
use super::standing::visit_pairs;

/// A change to what one instruction does, each time that it runs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Correction {
    pub site: Site,
    pub change: Change,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    /// The output at this position gets a value of the right IR.
    Output(usize, Match),
    /// The branch goes the other way.
    InvertedBranch,
}

/// What a correction changes in a recorded run.
#[derive(Default)]
pub(super) struct Difference {
    /// The position of the first step that it changes.
    pub first: Option<usize>,
    /// The bits of the output that it changes in any lane.
    pub bits: u64,
    /// In how many lanes and executions it applies.
    pub pairs: usize,
    /// In how many of those it changes something.
    pub wrong: usize,
    /// Corrections of one output with the same digest do the same.
    pub digest: u64,
}

/// An execution of the corrected instruction, with the lanes in which it was wrong.
pub(super) struct Mistake {
    pub step: Step,
    pub lanes: Vec<Pair>,
}

struct Corrector<'a> {
    correction: Correction,
    only: Option<WaveId>,
    pairing: Option<Pairing<'a>>,
    /// Only kept when they are to be described.
    mistakes: Option<Vec<Mistake>>,
}

impl Observer for Corrector<'_> {
    fn watches(&self, wave: WaveId, site: Site) -> bool {
        site == self.correction.site && self.only.is_none_or(|it| it == wave)
    }

    fn inverts_branches(&self) -> bool {
        matches!(self.correction.change, Change::InvertedBranch)
    }

    fn observe(&mut self, step: Step) -> Option<Operand> {
        let Change::Output(index, _) = self.correction.change else { return None };
        let actual = step.outputs.get(index)?;
        let lanes =
            Vec::from_iter(self.pairing.as_mut()?.next(&step, actual).filter(Pair::is_wrong));
        lanes.first()?;
        let mut output = actual.clone();
        for pair in &lanes {
            let value = pair.correct(output.values.get(pair.lane));
            match output.lanes {
                Some(_) => output.values.set(pair.lane, value),
                None => output.values = LaneValues::uniform(value),
            }
        }
        if let Some(mistakes) = self.mistakes.as_mut().filter(|it| it.len() < MAX_MISTAKES) {
            mistakes.push(Mistake { step, lanes });
        }
        Some(output)
    }
}

/// How many wrong executions of one run are kept.
const MAX_MISTAKES: usize = 1_000;

impl Correction {
    pub fn difference(&self, cases: &Cases, case: &Case) -> Difference {
        let Change::Output(index, claim) = self.change else {
            let first = case.wrong.at(self.site).next().map(|it| it.0);
            return Difference { first, ..Difference::default() };
        };
        let (mut difference, mut hasher) = (Difference::default(), FxHasher::default());
        let _: ControlFlow<()> =
            visit_pairs(case, (self.site, Port::Output(index)), claim, |position, pair| {
                difference.pairs += 1;
                if pair.is_wrong() {
                    difference.first.get_or_insert(position);
                    difference.bits |= pair.wrong_bits() << pair.shift;
                    difference.wrong += 1;
                    (position, pair.lane, (pair.actual.bits ^ pair.expected.bits) << pair.shift)
                        .hash(&mut hasher);
                    pair.actual.undefined.hash(&mut hasher);
                }
                ControlFlow::Continue(())
            });
        cases.budget.spend(1 + difference.pairs as u64 / 16);
        Difference { digest: hasher.finish(), ..difference }
    }

    fn corrector<'a>(self, cases: &Cases, case: &'a Case) -> Corrector<'a> {
        let pairing = match self.change {
            Change::Output(_, claim) => Some(Pairing::new(claim, &case.right)),
            Change::InvertedBranch => None,
        };
        Corrector { correction: self, only: cases.only, pairing, mistakes: None }
    }

    pub fn cures(self, cases: &Cases, case: &Case) -> bool {
        let after = cases.rerun(case, &mut self.corrector(cases, case));
        after.is_some_and(|it| cases.is_cured(case, &it))
    }

    /// Whether it also cures the perturbed launches. Those may meet a second bug, so it may miss a few.
    pub fn holds_when_perturbed(self, cases: &Cases) -> bool {
        let perturbed = &cases.all[1..];
        let misses =
            |case: &&Case| self.difference(cases, case).first.is_some() && !self.cures(cases, case);
        perturbed.iter().filter(misses).nth(perturbed.len() / 10).is_none()
    }

    /// Where the instruction itself is wrong, first on the trial's own launch. They come from the
    /// corrected runs, in which no earlier mistake of its own has spoilt its inputs.
    pub fn mistakes(self, cases: &Cases) -> Vec<Mistake> {
        let of_case = |case| {
            let mut corrector =
                Corrector { mistakes: Some(Vec::new()), ..self.corrector(cases, case) };
            let after = cases.rerun(case, &mut corrector)?;
            corrector.mistakes.filter(|_| cases.is_cured(case, &after))
        };
        cases.all.iter().filter_map(of_case).flatten().collect()
    }
}
