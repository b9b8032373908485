//! One scenario on one schedule, with the unoptimised IR as its reference.

use std::borrow::Cow;
use std::cell::OnceCell;

use wavesmith_device::{AccessOp, Execution, Fault, FaultKind, Halt, Stop, Trace};
use wavesmith_generator::syntax::Scalar;
use wavesmith_gpu::MAX_LANES;
use wavesmith_ir::Kernel;

use super::contention::Contention;
use super::reference::{Inconclusive, Run, Source};
use super::replay::{Replay, Sums, Violation};
use super::results::{Results, agree_where_open};
use super::{NO_RESULTS, Scenario, any_order, expectation};
use crate::{
    Comparison, Mark, Oracle, Paths, RuleName, Setup, Stage, Strength, Symptom, Trial, Unchecked,
    value,
};

/// A higher limit would take minutes to reach.
const MAX_FUEL: u64 = 20_000_000;

pub(super) struct SourceTrial<'a> {
    pub scenario: &'a Scenario,
    pub results: Results,
    /// The most that any trial of the kernel leaves to compare.
    pub best_results: Results,
    source: Source<'a>,
    setup: Setup,
    run: Run,
    any_order: OnceCell<Option<Execution>>,
}

impl<'a> SourceTrial<'a> {
    pub fn new(source: Source<'a>, scenario: &'a Scenario, number: usize, run: Run) -> Self {
        let launch = (scenario.launch.clone(), &run.execution);
        let fuel = fuel(&run.execution).min(MAX_FUEL);
        let outputs = scenario.outputs.iter().map(|name| (name.clone(), Scalar::U32, 4));
        let setup = Setup::new(number, launch, run.schedule, fuel, outputs);
        let results = Results::of(source.kernel, scenario, &run.execution);
        let results = if run.has_open_path { results.on_open_path() } else { results };
        let any_order = OnceCell::new();
        Self { scenario, results, best_results: results, source, setup, run, any_order }
    }

    /// Whether correct machine code may use an undefined value as a condition or an address. A division
    /// may become branches and an `extractelement` a load, and either may have an undefined operand.
    pub fn may_decide_on_undefined(&self) -> bool {
        let has_no_result = self.best_results < Results::Changed || self.scenario.is_idle;
        self.run.computed_with_undefined && has_no_result
    }

    /// Replays the reference in the order that `actual` took.
    fn replay(&self, actual: &Execution, sums: Sums) -> Replay {
        Replay::new(self.source.kernel, &self.setup, &self.run.contention, actual, sums)
    }

    fn any_order(&self) -> Option<&Execution> {
        let (kernel, contention) = (self.source.kernel, &self.run.contention);
        let run = || any_order::run(kernel, self.launch(), self.scenario.fuel, contention);
        self.any_order.get_or_init(run).as_ref()
    }

    /// The trial's own run, if each thread takes its path on every schedule.
    fn fixed_path(&self) -> Option<Cow<'_, Execution>> {
        (!self.run.contention.exists() || self.any_order().is_some())
            .then(|| Cow::Borrowed(self.reference()))
    }

    /// Looks for an order of the contended atomics in which the reference does what `actual` did.
    fn find_order(&self, stage: Stage, actual: &Execution) -> Comparison<'_> {
        let differs = |expected: &Execution| value::compare(stage, self.views(), expected, actual);
        let explains = |it: &Replay| it.is_legal() && differs(&it.execution).is_none();
        let along = |it: Replay, outcome| Comparison {
            outcome,
            path: Some(Cow::Owned(self.source.as_written(it.execution))),
        };

        let symptom_of = |it: &Replay| {
            differs(&it.execution).or_else(|| Some(self.of_violation(stage, it.violation?)))
        };
        let mut replay = self.replay(actual, Sums::Serial);
        if explains(&replay) {
            return along(replay, Ok(None));
        }
        let mut symptom = symptom_of(&replay);
        if replay.has_rounded_sums {
            replay = self.replay(actual, Sums::Regrouped);
            if explains(&replay) {
                return along(replay, Ok(symptom.map(value::as_reassociated)));
            }
            symptom = symptom_of(&replay);
        }
        let path = self.fixed_path();
        let outcome = match self.any_order().and_then(differs) {
            Some(certain) => Ok(Some(certain)),
            None if path.is_some() && differs(self.reference()).is_none() => Ok(None),
            None if replay.is_certain && !replay.has_race() => Ok(symptom.map(no_serial_order)),
            None => Err(Unchecked::of_execution(
                stage,
                "the order of the contended atomics could not be determined",
            )),
        };
        match path {
            None if replay.is_legal() && replay.is_certain => along(replay, outcome),
            path => Comparison { outcome, path },
        }
    }

    fn of_violation(&self, stage: Stage, violation: Violation) -> Symptom {
        let Violation { thread: (wave, lane), place, seen, held, site, tested_site } = violation;
        let name = self.scenario.name_of(place, self.reference());
        let detail = format!(
            "lane {lane} of {wave} reads {seen:#x} from {name}, but the atomics before it left {held:#x} there"
        );
        let mut symptom = Symptom::new(Oracle::Value, stage, RuleName::NoSerialOrder, detail)
            .at(tested_site.map(|it| Mark::Site(it.0)));
        symptom.evidence.source_site = Some(site.0);
        symptom
    }

    /// If the halt of `actual` does not show a compiler bug, the reason why not.
    fn inconclusive_reason(&self, halt: &Halt, actual: &Execution) -> Option<&'static str> {
        match halt.stop {
            Stop::OutOfFuel
                if fuel(self.reference()) > MAX_FUEL || may_fill_trace(self.reference()) =>
            {
                Some("the launch runs too long to tell whether it would end")
            }
            // Unlike a generated kernel, a source may really need that much.
            Stop::Fault(Fault { kind: FaultKind::StackOverflow, .. }) => {
                Some("the kernel needs a stack of over 128 KiB")
            }
            Stop::Fault(_) if self.fixed_path().is_none() => {
                let replay = self.replay(actual, Sums::Serial);
                let faults =
                    matches!(replay.execution.halt, Some(Halt { stop: Stop::Fault(_), .. }));
                (faults && replay.violation.is_none())
                    .then_some("the source also faults when its atomics run in this order")
            }
            _ => None,
        }
    }
}

fn no_serial_order(symptom: Symptom) -> Symptom {
    Symptom { rule: RuleName::NoSerialOrder.into(), ..symptom }
}

/// Several times what the slowest correct code takes. A division is one instruction of IR, and some
/// hundreds of machine code.
fn fuel(reference: &Execution) -> u64 {
    const PROLOGUES: u64 = 100_000;
    const WIDEST_ACCESS: u64 = 16;
    const INSTRUCTIONS_PER_OPERATION: u64 = 100;
    // A `memcpy` may become a loop that moves one byte at a time.
    let sizes = reference.trace.accesses().map(|(_, it)| u64::from(it.size));
    let copied: u64 = sizes.filter(|&it| it > WIDEST_ACCESS).sum();
    PROLOGUES + INSTRUCTIONS_PER_OPERATION * (reference.steps + retries(reference) + copied / 4)
}

/// An upper bound on the retries, if read-modify-writes become compare-exchange loops. In each
/// iteration at least one lane succeeds, in this wave or another.
fn retries(reference: &Execution) -> u64 {
    let updates = reference.trace.accesses().filter(|(_, it)| matches!(it.op, AccessOp::Rmw(_)));
    let lanes: u64 = updates.map(|(_, it)| it.lanes.len() as u64).sum();
    lanes * reference.shape.waves().count() as u64
}

/// Whether correct code might fill the trace.
fn may_fill_trace(reference: &Execution) -> bool {
    const ACCESSES_PER_ACCESS: u64 = 16;
    ACCESSES_PER_ACCESS * reference.trace.lane_accesses() + MAX_LANES as u64 * retries(reference)
        > Trace::MOST_LANE_ACCESSES
}

impl Trial for SourceTrial<'_> {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn reference(&self) -> &Execution {
        &self.run.execution
    }

    fn paths(&self) -> Paths {
        if self.run.contention.exists() || self.run.has_open_path {
            Paths::Matched
        } else {
            Paths::Fixed
        }
    }

    fn strength(&self, actual: &Execution) -> Strength {
        let (views, reference) = (self.views(), self.reference());
        let agrees = || actual.halt.is_none() && agree_where_open(views, reference, actual);
        let no_results = || Unchecked::new([Oracle::Value], NO_RESULTS);
        if self.run.has_open_path
            && !(agrees() && value::compare(Stage::Ir, views, reference, actual).is_none())
        {
            return Strength::Void(Unchecked::of_source(Inconclusive::open_path().reason()));
        }
        match self.results {
            _ if self.results < self.best_results => Strength::Refuting(no_results()),
            Results::None => Strength::Refuting(no_results()),
            Results::Open if actual.halt.is_none() && !agrees() => Strength::Refuting(no_results()),
            Results::Unchanged | Results::Open | Results::Changed => Strength::Decisive,
        }
    }

    fn compare(&self, stage: Stage, actual: &Execution) -> Comparison<'_> {
        let tested = expectation::check(stage, self.scenario, actual, self.reference());
        let in_source = expectation::in_source(self.scenario, self.reference());
        let unmet = if stage == Stage::Ir { tested.or(in_source) } else { in_source.or(tested) };
        let outcome = match (unmet, &actual.halt) {
            (Some(symptom), _) => Ok(Some(symptom)),
            (None, None) if self.run.contention.exists() => return self.find_order(stage, actual),
            (None, halt) => match halt.as_ref().and_then(|it| self.inconclusive_reason(it, actual))
            {
                Some(reason) => Err(Unchecked::of_execution(stage, reason)),
                None => value::check(stage, self.views(), self.reference(), actual),
            },
        };
        Comparison { outcome, path: self.fixed_path() }
    }

    fn replay_ir<'e>(
        &self,
        ir: &Kernel,
        run: &'e Execution,
        actual: &Execution,
    ) -> Option<Cow<'e, Execution>> {
        if self.fixed_path().is_some() {
            return Some(Cow::Borrowed(run));
        }
        let replay = Replay::new(ir, &self.setup, &Contention::of(run), actual, Sums::Regrouped);
        replay.is_legal().then_some(Cow::Owned(replay.execution))
    }
}
