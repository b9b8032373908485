//! Looks for the earliest instruction whose output is not right and whose correction cures.

use rustc_hash::FxHashMap;
use wavesmith_device::{Role, Step, StepKind};

use super::experiment::{Change, Correction};
use super::matching::Match;
use super::recording::Port;
use super::slice::{Criterion, Slice};
use super::standing::Standings;

/// One output of an instruction in the slice, at its first execution.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    position: usize,
    step: &'a Step,
    /// `None` for a branch.
    output: Option<usize>,
}

/// A correction that works.
#[derive(Clone, Copy)]
pub(super) struct Cure {
    pub correction: Correction,
    /// The position of the first step that it changes.
    pub position: usize,
    /// Whether the instruction computes a condition or its opposite, and so may be right while the
    /// one that uses it is not.
    pub only_inverts: bool,
}

pub(super) struct Search<'a> {
    standings: &'a Standings<'a>,
    /// Those that the wrong word is computed from come first. Otherwise the earliest does.
    suspects: Vec<Suspect<'a>>,
    pub data: Slice,
}

impl<'a> Search<'a> {
    pub fn new(standings: &'a Standings<'a>) -> Self {
        let own = standings.cases.own();
        let slice = |it| {
            Slice::new(&own.wrong, (&own.errors, it), |step, port| standings.is_right(step, port))
        };
        let (data, whole) = (slice(Criterion::Data), slice(Criterion::DataAndControl));
        let mut suspects = Vec::new();
        for (&site, outputs) in &whole.sites {
            let Some((position, step)) = own.wrong.at(site).next() else { continue };
            let outputs = outputs.iter().filter(|&&it| it < step.outputs.len()).copied().map(Some);
            let branch = (step.kind == StepKind::Branch).then_some(None);
            suspects.extend(outputs.chain(branch).map(|output| Suspect { position, step, output }));
        }
        suspects
            .sort_by_key(|it| (!data.sites.contains_key(&it.step.site), it.position, it.output));
        Self { standings, suspects, data }
    }

    pub fn run(&self) -> Option<Cure> {
        let plausible = self.earliest(|it, claim| !self.could_be_chance(it, claim));
        let cure =
            plausible.or_else(|| self.earliest(|it, claim| self.could_be_chance(it, claim)))?;
        Some(
            self.of_inverted_condition(cure).or_else(|| self.closer_to_value(cure)).unwrap_or(cure),
        )
    }

    /// Whether a cure would say little, because the suspect's output is a constant that could stand
    /// in for anything later. The default value of a variable is one.
    fn could_be_chance(&self, Suspect { step, output, .. }: Suspect, claim: Match) -> bool {
        let Some(index) = output.filter(|&it| step.outputs[it].role != Role::Exec) else {
            return false;
        };
        let standing = self.standings.of(step, Port::Output(index));
        let read = step.inputs.iter().enumerate().filter(|(_, it)| it.registers.is_some());
        let mut read =
            read.map(|(index, _)| self.standings.of(step, Port::Input(index))).peekable();
        match read.peek() {
            _ if standing.varies => false,
            None => claim.value.varies,
            Some(_) => standing.holds.is_some() && !read.any(|it| it.varies),
        }
    }

    fn earliest(&self, admits: impl Fn(Suspect, Match) -> bool) -> Option<Cure> {
        let mut best: Option<Cure> = None;
        for &suspect in &self.suspects {
            let before = best.map_or(usize::MAX, |it| it.position);
            if suspect.position < before {
                best = self.cure(suspect, before, |it| admits(suspect, it)).or(best);
            }
        }
        best
    }

    /// The first correction of `suspect` that works, among those that take effect `before` a step.
    fn cure(
        &self,
        suspect: Suspect,
        before: usize,
        admits: impl Fn(Match) -> bool,
    ) -> Option<Cure> {
        let (cases, Suspect { position, step, output }) = (self.standings.cases, suspect);
        let Some(index) = output else {
            let correction = Correction { site: step.site, change: Change::InvertedBranch };
            return self.works(correction).then_some(Cure {
                correction,
                position,
                only_inverts: false,
            });
        };
        let right_bits = self.standings.right_bits(step, index);
        let inverse = self.condition(suspect).filter(|it| it.is_negated);
        let mut cures_own = FxHashMap::default();
        let claims = self.standings.matches(&step.outputs[index]);
        for claim in claims.filter(|&it| it.value.matters && admits(it)) {
            if cases.budget.is_spent() || right_bits.count_ones() >= step.outputs[index].width {
                break;
            }
            let correction = Correction { site: step.site, change: Change::Output(index, claim) };
            let difference = correction.difference(cases, cases.own());
            if let Some(position) = difference.first.filter(|&it| it < before)
                && difference.bits & right_bits == 0
                && *cures_own
                    .entry(difference.digest)
                    .or_insert_with(|| correction.cures(cases, cases.own()))
                && correction.holds_when_perturbed(cases)
            {
                let only_inverts = inverse.is_some_and(|it| it.value == claim.value);
                return Some(Cure { correction, position, only_inverts });
            }
        }
        None
    }

    fn works(&self, correction: Correction) -> bool {
        let cases = self.standings.cases;
        !cases.budget.is_spent()
            && correction.cures(cases, cases.own())
            && correction.holds_when_perturbed(cases)
    }

    /// The `i1` of the right IR that a suspect always holds, or always holds the opposite of.
    fn condition(&self, Suspect { step, output, .. }: Suspect) -> Option<Match> {
        let index = output.filter(|&it| step.outputs[it].role != Role::Exec)?;
        self.standings.of(step, Port::Output(index)).holds.filter(|it| it.value.ty.bits() == 1)
    }

    /// Compilers invert conditions freely, so no experiment can tell an inverted comparison from an
    /// inverted use of it. To give one answer for one bug, a branch is preferred to the comparison,
    /// and the comparison to an update of EXEC.
    fn of_inverted_condition(&self, cure: Cure) -> Option<Cure> {
        let Change::Output(index, _) = cure.correction.change else { return None };
        if cure.only_inverts {
            let branches = self.suspects.iter().filter(|it| it.output.is_none());
            return branches.into_iter().find_map(|&it| self.cure(it, usize::MAX, |_| true));
        }
        let step = &self.standings.cases.own().wrong.steps[cure.position];
        let earlier = self.suspects.iter().filter(|it| it.position < cure.position);
        earlier.filter(|_| step.outputs[index].role == Role::Exec).find_map(|&it| {
            let change = Change::Output(it.output?, self.condition(it)?.negated());
            let correction = Correction { site: it.step.site, change };
            self.works(correction).then_some(Cure {
                correction,
                position: it.position,
                only_inverts: true,
            })
        })
    }

    /// An instruction such as a clamp gives the right value if it is fed that value. So where a later
    /// instruction is cured by the same value and is less often wrong, it is the one that computes it.
    fn closer_to_value(&self, cure: Cure) -> Option<Cure> {
        let (cases, Change::Output(_, claim)) = (self.standings.cases, cure.correction.change)
        else {
            return None;
        };
        let count = |correction: Correction| {
            let differences = cases.all.iter().map(|it| correction.difference(cases, it));
            differences.fold((0, 0), |(pairs, wrong), it| (pairs + it.pairs, wrong + it.wrong))
        };
        let (pairs, wrong) = count(cure.correction);
        let later =
            self.suspects.iter().filter(|it| it.position > cure.position && it.output.is_some());
        let closer = later.filter_map(|&it| self.cure(it, usize::MAX, |it| it == claim));
        let counted = closer.map(|it| (count(it.correction), it));
        let fewer = counted.filter(|(counts, _)| counts.0 == pairs && counts.1 < wrong);
        fewer.min_by_key(|(counts, it)| (counts.1, it.position)).map(|(_, it)| it)
    }
}
