//! Looks for the earliest instruction whose output is not right and whose correction cures.

use rustc_hash::FxHashMap;
use wavesmith_device::{Role, Step, StepKind, ValueType};

use super::code::Code;
use super::experiment::{Change, Correction};
use super::matching::Match;
use super::recording::Port;
use super::right::Source;
use super::slice::{Criterion, Slice};
use super::standing::{Standings, is_reload, only_moves};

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
    /// Whether it could be chance, and was taken for want of a better one.
    pub is_weak: bool,
}

impl Cure {
    fn new(correction: Correction, position: usize) -> Self {
        Self { correction, position, only_inverts: false, is_weak: false }
    }
}

pub(super) struct Search<'a> {
    standings: &'a Standings<'a>,
    /// Those that the wrong word is computed from come first. Otherwise the earliest does.
    suspects: Vec<Suspect<'a>>,
    /// The slice of the wrong word alone.
    pub data: Slice,
    has_switch: bool,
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
        let is_switch = |it: &Step| it.kind == StepKind::Branch && it.inputs.len() > 1;
        let has_switch = matches!(standings.cases.wrong, Code::Machine(_))
            && own.right.steps.iter().any(is_switch);
        Self { standings, suspects, data, has_switch }
    }

    pub fn run(&self) -> Option<Cure> {
        let sound = self.earliest(usize::MAX, |it, change| !self.could_be_chance(it, change));
        let cure = match sound {
            Some(cure) => self.of_stale_input(cure).unwrap_or(cure),
            None => {
                let cure =
                    self.earliest(usize::MAX, |it, change| self.could_be_chance(it, change))?;
                Cure { is_weak: true, ..cure }
            }
        };
        let better = self
            .of_inverted_condition(cure)
            .or_else(|| self.last_to_keep_high_half(cure))
            .or_else(|| self.closer_to_value(cure));
        let cure = better.unwrap_or(cure);
        // Many a constant can be changed so that a fault is avoided.
        let is_constant = self.step_of(cure).inputs.iter().all(|it| it.registers.is_none());
        let is_output = matches!(cure.correction.change, Change::Output(..));
        (!(self.has_stopped() && is_output && is_constant)).then_some(cure)
    }

    fn has_stopped(&self) -> bool {
        self.standings.cases.own().errors.stop.is_some()
    }

    fn step_of(&self, cure: Cure) -> &Step {
        &self.standings.cases.own().wrong.steps[cure.position]
    }

    /// Whether a cure would say little. A constant can stand in for whatever is made of it, as the
    /// default value of a variable can. And the back end tests the cases of a `switch` in an order of
    /// its own, so that another order may merely avoid the bug.
    fn could_be_chance(&self, step: &Step, change: Change) -> bool {
        let Change::Output(index, claim) = change else { return self.has_switch };
        if is_control(step, index, claim) {
            return self.has_switch;
        }
        let standing = self.standings.of(step, Port::Output(index));
        let read = step.inputs.iter().enumerate().filter(|(_, it)| it.registers.is_some());
        let mut read = read.map(|(index, _)| self.standings.of(step, Port::Input(index)));
        let is_weak = claim.value.varies || claim.value.is_trivial;
        match standing.varies {
            true => only_moves(step) && !claim.value.varies,
            false => (is_weak || standing.holds.is_some()) && !read.any(|it| it.varies),
        }
    }

    /// The earliest cure that takes effect `before` a step.
    fn earliest(&self, before: usize, admits: impl Fn(&Step, Change) -> bool) -> Option<Cure> {
        let mut best: Option<Cure> = None;
        for &suspect in &self.suspects {
            let before = best.map_or(before, |it| it.position);
            if suspect.position < before {
                best = self.cure(suspect, before, |it| admits(suspect.step, it)).or(best);
            }
        }
        best
    }

    /// The first correction of `suspect` that works, among those that take effect `before` a step.
    fn cure(
        &self,
        Suspect { position, step, output }: Suspect,
        before: usize,
        admits: impl Fn(Change) -> bool,
    ) -> Option<Cure> {
        let (standings, cases) = (self.standings, self.standings.cases);
        let Some(index) = output else {
            let correction = Correction { site: step.site, change: Change::InvertedBranch };
            let works = admits(correction.change) && self.works(correction);
            // Any way round a fault or out of a loop would do.
            let is_weak = self.has_stopped();
            return works.then_some(Cure { is_weak, ..Cure::new(correction, position) });
        };
        let (operand, right_bits) = (&step.outputs[index], standings.right_bits(step, index));
        // An extended value can be wrong only in how it is extended.
        let is_extended = standings.is_explained(step, index);
        let claims = standings
            .matches(operand)
            .filter(|it| it.value.matters && (!is_extended || it.value.ty.bits() >= operand.width));
        let mut claims = Vec::from_iter(claims.filter(|&it| admits(Change::Output(index, it))));
        claims.sort_by_key(|it| it.is_negated || it.is_last);
        let inverse = self.condition(step, index).filter(|it| it.is_negated);
        let mut cures_own = FxHashMap::default();
        let is_arithmetic = !only_moves(step)
            && matches!(operand.ty, ValueType::Float(_))
            && step.memory.is_empty();
        for claim in claims {
            if cases.budget.is_spent() || right_bits.count_ones() >= operand.width && !is_arithmetic
            {
                break;
            }
            let correction = Correction { site: step.site, change: Change::Output(index, claim) };
            let difference = correction.difference(cases, cases.own());
            if let Some(position) = difference.first.filter(|&it| it < before)
                && (difference.bits & right_bits == 0
                    || is_arithmetic && self.is_corner_case(correction))
                && *cures_own
                    .entry(difference.digest)
                    .or_insert_with(|| correction.cures(cases, cases.own()))
                && correction.holds_when_perturbed(cases)
            {
                let only_inverts = inverse.is_some_and(|it| it.value == claim.value);
                return Some(Cure { only_inverts, ..Cure::new(correction, position) });
            }
        }
        None
    }

    /// Whether `correction` seldom changes anything, and then more than a sign. Such an instruction
    /// can equal the value before the one that it stands for, as `x - floor(x)` does before a clamp.
    fn is_corner_case(&self, correction: Correction) -> bool {
        let cases = self.standings.cases;
        self.is_seldom_needed(correction)
            && correction.difference(cases, cases.own()).bits.count_ones() > 1
    }

    fn is_seldom_needed(&self, correction: Correction) -> bool {
        let cases = self.standings.cases;
        let differences = cases.all.iter().map(|it| correction.difference(cases, it));
        let (pairs, wrong) =
            differences.fold((0, 0), |(pairs, wrong), it| (pairs + it.pairs, wrong + it.wrong));
        4 * wrong <= pairs
    }

    fn works(&self, correction: Correction) -> bool {
        let cases = self.standings.cases;
        !cases.budget.is_spent()
            && correction.cures(cases, cases.own())
            && correction.holds_when_perturbed(cases)
    }

    /// The `i1` of the right IR that an output always holds, or always holds the opposite of.
    fn condition(&self, step: &Step, index: usize) -> Option<Match> {
        let holds = self.standings.of(step, Port::Output(index)).holds;
        holds.filter(|it| it.value.ty.bits() == 1 && step.outputs[index].role != Role::Exec)
    }

    /// Where a computation is fed a stale value or a wrong reload, those are constant and so look
    /// like chance. They are not if they cure the same error with a value of their own.
    fn of_stale_input(&self, cure: Cure) -> Option<Cure> {
        let Change::Output(index, later) = cure.correction.change else { return None };
        // A loop whose counter is stuck has a wrong condition, and no wrong word to slice from.
        let (is_condition, has_stopped) = (later.value.ty.bits() == 1, self.has_stopped());
        if is_control(self.step_of(cure), index, later) || is_condition && !has_stopped {
            return None;
        }
        // A stale operand would make arithmetic wrong on most inputs.
        if matches!(later.value.ty, ValueType::Float(_)) && self.is_seldom_needed(cure.correction) {
            return None;
        }
        let is_stale = |step: &Step, change| {
            let Change::Output(index, claim) = change else { return false };
            let is_other = claim.value != later.value;
            (is_condition || self.data.sites.contains_key(&step.site))
                && step.inputs.iter().any(|it| it.registers.is_some() && it.role != Role::Exec)
                && !self.standings.of(step, Port::Output(index)).varies
                && if claim.value.varies { is_other } else { is_reload(step) }
                && !is_control(step, index, claim)
        };
        let is_stale_flag = |step: &Step, change| {
            matches!(change, Change::Output(at, _) if step.outputs[at].width == 1)
                && is_stale(step, change)
        };
        let mut earlier = self.suspects.iter().filter(|it| it.position < cure.position).rev();
        let cure_of =
            |&it: &Suspect| self.cure(it, cure.position, |change| is_stale(it.step, change));
        self.earliest(cure.position, is_stale_flag).or_else(|| earlier.find_map(cure_of))
    }

    /// Compilers invert conditions freely, so no experiment can tell an inverted comparison from an
    /// inverted use of it. To give one answer for one bug, a branch is preferred to the comparison,
    /// and the comparison to an update of EXEC.
    fn of_inverted_condition(&self, cure: Cure) -> Option<Cure> {
        let Change::Output(index, _) = cure.correction.change else { return None };
        if cure.only_inverts {
            return self.earliest(usize::MAX, |_, it| matches!(it, Change::InvertedBranch));
        }
        if self.step_of(cure).outputs[index].role != Role::Exec {
            return None;
        }
        let earlier = self.suspects.iter().filter(|it| it.position < cure.position);
        earlier.copied().find_map(|Suspect { position, step, output }| {
            let change = Change::Output(output?, self.condition(step, output?)?.negated());
            let correction = Correction { site: step.site, change };
            self.works(correction)
                .then_some(Cure { only_inverts: true, ..Cure::new(correction, position) })
        })
    }

    /// What a 16-bit instruction leaves in the other half does no harm until something reads it all.
    fn last_to_keep_high_half(&self, cure: Cure) -> Option<Cure> {
        let cases = self.standings.cases;
        let clears_kept_half = |step: &Step, change| {
            let correction = Correction { site: step.site, change };
            step.inputs.iter().any(|it| it.role == Role::Carried)
                && cases.all.iter().all(|it| correction.difference(cases, it).bits & 0xffff == 0)
        };
        if matches!(cases.wrong, Code::Ir(_))
            || !clears_kept_half(self.step_of(cure), cure.correction.change)
        {
            return None;
        }
        let later = self.suspects.iter().filter(|it| it.position > cure.position);
        later
            .rev()
            .find_map(|&it| self.cure(it, usize::MAX, |change| clears_kept_half(it.step, change)))
    }

    /// An instruction such as a clamp gives the right value if it is fed that value. So where a later
    /// instruction is cured by the same value and is less often wrong, it is the one that computes it.
    fn closer_to_value(&self, cure: Cure) -> Option<Cure> {
        let Change::Output(_, claim) = cure.correction.change else { return None };
        let cases = self.standings.cases;
        let count = |correction: Correction| {
            let differences = cases.all.iter().map(|it| correction.difference(cases, it));
            differences.fold((0, 0), |(pairs, wrong), it| (pairs + it.pairs, wrong + it.wrong))
        };
        let (pairs, wrong) = count(cure.correction);
        let is_same = |change| matches!(change, Change::Output(_, it) if it == claim);
        let later = self.suspects.iter().filter(|it| it.position > cure.position);
        let closer = later.filter_map(|&it| self.cure(it, usize::MAX, is_same));
        let counted = closer.map(|it| (count(it.correction), it));
        let fewer = counted.filter(|(counts, _)| counts.0 == pairs && counts.1 < wrong);
        fewer.min_by_key(|(counts, it)| (counts.1, it.position)).map(|(_, it)| it)
    }
}

/// Whether `claim` is about which lanes run.
fn is_control(step: &Step, index: usize, claim: Match) -> bool {
    step.outputs[index].role == Role::Exec || claim.value.source == Source::ActiveLanes
}
