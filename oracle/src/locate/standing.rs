//! Which operands of the wrong code hold a value of the right IR on every launch.

use std::cell::RefCell;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use wavesmith_device::{LaneMask, MemoryRange, Operand, Place, Role, Site, Step, StepKind};

use super::case::{Case, Cases};
use super::matching::{Fit, Match, Pair, Pairing};
use super::number::{Format, low_bits};
use super::recording::Port;
use super::right::{RightValue, Source};

/// What is known of one operand of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// The value that it always holds. One that varies is preferred, and then a wide one.
    pub holds: Option<Match>,
    /// Whether that value varies, so that the match is unlikely to be chance.
    pub is_certain: bool,
    /// Whether it differs between any two lanes, executions or launches.
    pub varies: bool,
}

pub(super) struct Standings<'a> {
    pub cases: &'a Cases<'a>,
    values: Vec<RightValue>,
    known: RefCell<FxHashMap<(Site, Port), Standing>>,
}

/// Visits each pair of `claim` in `case`, with the position of its step.
pub(super) fn visit_pairs<B>(
    case: &Case,
    (site, port): (Site, Port),
    claim: Match,
    mut visit: impl FnMut(usize, Pair) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut pairing = Pairing::new(claim, &case.right);
    for (position, step) in case.wrong.at(site) {
        if let Some(operand) = port.of(step) {
            pairing.next(step, operand).try_for_each(|pair| visit(position, pair))?;
        }
    }
    ControlFlow::Continue(())
}

impl<'a> Standings<'a> {
    pub fn new(cases: &'a Cases<'a>) -> Self {
        Self { cases, values: RightValue::all(cases), known: RefCell::default() }
    }

    /// Every way in which `operand` could hold a value of the right IR.
    pub fn matches(&self, operand: &Operand) -> impl Iterator<Item = Match> {
        self.values.iter().flat_map(|&value| Match::all(value, operand))
    }

    /// The standing of an operand that `step` has.
    pub fn of(&self, step: &Step, port: Port) -> Standing {
        let mut known = self.known.borrow_mut();
        *known.entry((step.site, port)).or_insert_with(|| self.work_out(step, port))
    }

    fn work_out(&self, step: &Step, port: Port) -> Standing {
        let mut standing = Standing { holds: None, is_certain: false, varies: false };
        let Some(operand) = port.of(step) else { return standing };
        let steps = self.cases.all.iter().flat_map(|it| it.wrong.at(step.site));
        let mut values = steps.filter_map(|(_, it)| port.of(it)).flat_map(|it| {
            let lanes = it.lanes.unwrap_or(LaneMask::only(0));
            lanes.iter().map(|lane| it.values.get(lane))
        });
        standing.varies = values.next().is_some_and(|first| values.any(|it| it != first));
        // A mask that is a condition may well be the lanes of a block too, which says less.
        let rank = |claim: Match, is_certain| {
            let is_value = claim.value.source != Source::ActiveLanes;
            (is_certain, is_value, !claim.is_negated, claim.ty(operand).bits())
        };
        for claim in self.matches(operand) {
            let best = standing.holds.map(|it| rank(it, standing.is_certain));
            let can_vary = standing.varies || claim.ty(operand).bits() == 1;
            if best >= Some(rank(claim, can_vary)) || self.cases.budget.is_spent() {
                continue;
            }
            if let Some(is_certain) = self.always_holds((step.site, port), operand, claim, &[])
                && best < Some(rank(claim, is_certain))
            {
                (standing.holds, standing.is_certain) = (Some(claim), is_certain);
            }
        }
        standing
    }

    /// If `claim` holds wherever it applies, whether the value varies. `ends` may give, for each
    /// launch, the position of the last step that counts.
    fn always_holds(
        &self,
        at: (Site, Port),
        operand: &Operand,
        claim: Match,
        ends: &[usize],
    ) -> Option<bool> {
        let (mut first, mut varies, mut count) = (None, false, 0);
        // The hardware quiets a NaN where the IR only passes it on.
        let are_nans = |it: &Pair| {
            let format = Format::of(operand.ty).filter(|format| format.width == it.ty.bits());
            it.actual.open == 0
                && format.is_some_and(|format| {
                    format.is_nan(it.actual.bits) && format.is_nan(it.expected.bits)
                })
        };
        let holds = self.cases.all.iter().enumerate().all(|(index, case)| {
            let flow = visit_pairs(case, at, claim, |position, pair| {
                if pair.is_extra || ends.get(index).is_some_and(|&end| position > end) {
                    return ControlFlow::Continue(());
                }
                count += 1;
                varies |= *first.get_or_insert(pair.expected.bits) != pair.expected.bits;
                if pair.is_wrong() && !are_nans(&pair) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            flow.is_continue() && first.is_some()
        });
        self.cases.budget.spend(1 + count / 16);
        holds.then_some(varies)
    }

    /// The bits of an output that are surely right.
    pub fn right_bits(&self, step: &Step, index: usize) -> u64 {
        let (output, standing) = (&step.outputs[index], self.of(step, Port::Output(index)));
        let Some(claim) = standing.holds.filter(|_| standing.is_certain) else { return 0 };
        let is_copy = step.kind == StepKind::Copy;
        // An operation that changes nothing has its input's value, which says nothing of its own.
        let passes_on = |input| {
            self.of(step, Port::Input(input)).holds.is_some_and(|it| {
                (it.value, it.is_negated) == (claim.value, claim.is_negated)
                    && (claim.fit != Fit::LaneBit || it.fit == claim.fit)
            })
        };
        let ty = claim.ty(output);
        match claim.fit {
            _ if output.role == Role::Exec => 0,
            _ if !is_copy && (claim.is_negated || (0..step.inputs.len()).any(passes_on)) => 0,
            Fit::LaneBit => u64::MAX,
            Fit::HighHalf => low_bits(ty.bits()) << ty.bits(),
            _ => low_bits(claim.value.ty.bits().min(ty.bits())),
        }
    }

    /// Whether a value of the right IR accounts for all of an output.
    pub fn is_explained(&self, step: &Step, index: usize) -> bool {
        let output = &step.outputs[index];
        let covers = |it: Match| it.fit == Fit::LaneBit || it.ty(output).bits() >= output.width;
        self.right_bits(step, index) != 0
            && self.of(step, Port::Output(index)).holds.is_some_and(covers)
    }

    /// Whether there is no need to look at where an operand comes from.
    pub fn is_right(&self, step: &Step, port: Port) -> bool {
        let standing = self.of(step, port);
        let is_extension = |it: Match| matches!(it.fit, Fit::ZeroExtended | Fit::SignExtended);
        match port {
            // The back end has a layout of its own for scratch, so no value of the IR is like these.
            Port::Input(_) => !standing.varies && step.memory.first().is_some_and(is_private),
            // The extension may be the wrong one, and it was made earlier.
            Port::Output(_) if only_moves(step) && standing.holds.is_some_and(is_extension) => {
                false
            }
            Port::Output(index) => self.is_explained(step, index),
        }
    }

    /// Whether everything that `step` computes with is a constant or a value of the right IR. In a
    /// loop its own mistakes come back to it, so only the steps up to `ends` count, if given.
    pub fn has_right_inputs(&self, step: &Step, ends: &[usize]) -> bool {
        step.inputs.iter().enumerate().all(|(index, input)| {
            let (port, is_perturbed) = (Port::Input(index), self.cases.all.len() > 1);
            let standing = self.of(step, port);
            let holds_until_end =
                |it| self.always_holds((step.site, port), input, it, ends) == Some(true);
            matches!(input.role, Role::Exec | Role::Carried)
                || input.registers.is_none()
                || !standing.varies && is_perturbed
                || standing.holds.is_some()
                || !ends.is_empty() && self.matches(input).any(holds_until_end)
        })
    }
}

fn is_private(range: &MemoryRange) -> bool {
    matches!(range.place, Place::Private(_))
}

/// Whether `step` loads from private memory.
pub(super) fn is_reload(step: &Step) -> bool {
    step.memory.first().is_some_and(|it| is_private(it) && !it.writes)
}

pub(super) fn only_moves(step: &Step) -> bool {
    step.kind == StepKind::Copy || is_reload(step)
}
