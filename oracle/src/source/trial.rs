//! One scenario on one schedule, with the unoptimised IR as its reference.

use std::borrow::Cow;
use std::cell::OnceCell;

use wavesmith_device::{
    Access, AccessOp, Binding, Certainty, Execution, Halt, LaneAccess, Launch, Place, Schedule,
    Stop, Trace, WAVE_SIZE,
};
use wavesmith_generator::syntax::Scalar;
use wavesmith_ir::Kernel;

use super::contention::Contention;
use super::reference::{Run, Source};
use super::replay::{Breach, Replay, Sums};
use super::{Scenario, blind, expectation};
use crate::{
    Account, Class, Mark, Oracle, Stage, Symptom, Trial, Unchecked, View, checker,
    make_fine_grained, value,
};

/// More would take minutes.
const MOST_FUEL: u64 = 20_000_000;

pub(super) struct IrTrial<'a> {
    pub scenario: &'a Scenario,
    source: Source<'a>,
    number: usize,
    launch: Launch,
    run: Run,
    views: Vec<View>,
    fuel: u64,
    blind: OnceCell<Option<Execution>>,
}

impl<'a> IrTrial<'a> {
    pub fn new(source: Source<'a>, scenario: &'a Scenario, number: usize, run: Run) -> Self {
        let mut launch = scenario.launch.clone();
        make_fine_grained(&mut launch, &run.execution);
        let addresses = run.execution.bindings.iter().flat_map(Binding::outputs);
        let view = |(name, &address): (&String, _)| View {
            name: name.clone(),
            address,
            element: Scalar::U32,
            size: 4,
        };
        let views = scenario.outputs.iter().zip(addresses).map(view).collect();
        let fuel = fuel(&run.execution);
        Self { scenario, source, number, launch, run, views, fuel, blind: OnceCell::new() }
    }

    /// Whether there is a word to compare: one that the launch expects, or one of an argument that
    /// the reference writes and leaves with a value that the language fixes.
    pub fn has_results(&self) -> bool {
        let reference = self.reference();
        // A NaN or a zero of either sign is fixed only as a whole float.
        let is_fixed = |address: u64| {
            [4, 8].into_iter().any(|size: usize| {
                let word = reference.memory.load(address - address % size as u64, size);
                word.is_ok_and(|it| it.certainty < Certainty::Open)
            })
        };
        let fixes = |access: &Access, lane: &LaneAccess| match lane.place {
            Place::Global(start) if lane.left.is_some() && reference.is_argument(start) => {
                (start..start + u64::from(access.size)).any(is_fixed)
            }
            _ => false,
        };
        !self.scenario.expectations.is_empty()
            || reference.trace.accesses().any(|(_, it)| it.lanes.iter().any(|lane| fixes(it, lane)))
    }

    fn replay(
        &self,
        kernel: &Kernel,
        contention: &Contention,
        actual: &Execution,
        sums: Sums,
    ) -> Replay {
        Replay::new(kernel, (&self.launch, self.fuel()), contention, actual, sums)
    }

    fn blind(&self) -> Option<&Execution> {
        let run = || {
            blind::run(self.source.kernel, &self.launch, self.scenario.fuel, &self.run.contention)
        };
        self.blind.get_or_init(run).as_ref()
    }

    /// The trial's own run, if each thread takes its path on every schedule.
    fn fixed_path(&self) -> Option<Cow<'_, Execution>> {
        (!self.run.contention.exists() || self.blind().is_some())
            .then(|| Cow::Borrowed(self.reference()))
    }

    /// Looks for an order of the contended atomics in which the reference does what `actual` did.
    fn explain(&self, stage: Stage, actual: &Execution) -> Account<'_> {
        let differs = |expected: &Execution| value::compare(stage, &self.views, expected, actual);
        let explains = |it: &Replay| it.is_legal() && differs(&it.execution).is_none();
        let follow = |sums| self.replay(self.source.kernel, &self.run.contention, actual, sums);
        let along = |it: Replay, outcome| Account {
            outcome,
            path: Some(Cow::Owned(self.source.as_written(it.execution))),
        };

        let mut replay = follow(Sums::Serial);
        if explains(&replay) {
            return along(replay, Ok(None));
        }
        let mut symptom =
            differs(&replay.execution).or_else(|| Some(self.of_breach(stage, replay.breach?)));
        if replay.has_rounded_sums {
            replay = follow(Sums::Regrouped);
            if explains(&replay) {
                return along(replay, Ok(symptom.map(reassociated)));
            }
            symptom =
                differs(&replay.execution).or_else(|| Some(self.of_breach(stage, replay.breach?)));
        }
        let path = self.fixed_path();
        let outcome = match self.blind().and_then(differs) {
            Some(certain) => Ok(Some(certain)),
            None if path.is_some() && differs(self.reference()).is_none() => Ok(None),
            None if replay.is_sure && !replay.has_race() => Ok(symptom.map(no_serial_order)),
            None => {
                Err(Unchecked::of_execution(stage, "the order of contended atomics is ambiguous"))
            }
        };
        match path {
            None if replay.is_legal() && replay.is_sure => along(replay, outcome),
            path => Account { outcome, path },
        }
    }

    fn of_breach(&self, stage: Stage, breach: Breach) -> Symptom {
        let Breach { thread: (wave, lane), place, seen, held, site, tested_site } = breach;
        let name = self.scenario.name_of(place, self.reference());
        let detail = format!(
            "lane {lane} of {wave} sees {seen:#x} in {name}, where the atomics before it leave {held:#x}"
        );
        let mut symptom = Symptom::new(Oracle::Value, stage, value::serial_order(), detail)
            .at(tested_site.map(|it| Mark::Site(it.0)));
        symptom.evidence.source_site = Some(site.0);
        symptom
    }

    /// Why a halt of `actual` is no evidence against the compiler, if it is none.
    fn excuse(&self, halt: &Halt, actual: &Execution) -> Option<&'static str> {
        match halt.stop {
            Stop::OutOfFuel if self.fuel > MOST_FUEL || may_fill_trace(self.reference()) => {
                Some("the launch runs too long")
            }
            Stop::Fault(_) if self.fixed_path().is_none() => {
                let replay =
                    self.replay(self.source.kernel, &self.run.contention, actual, Sums::Serial);
                let faults =
                    matches!(replay.execution.halt, Some(Halt { stop: Stop::Fault(_), .. }));
                (faults && replay.breach.is_none())
                    .then_some("the source faults in this order of its atomics")
            }
            _ => None,
        }
    }
}

fn no_serial_order(symptom: Symptom) -> Symptom {
    Symptom { rule: value::serial_order(), ..symptom }
}

fn reassociated(symptom: Symptom) -> Symptom {
    let rule = value::reassociated_sum();
    Symptom { subject: rule.name.clone(), rule, class: Class::Disputed, ..symptom }
}

/// Several times what the slowest correct code takes. A division is one instruction of IR, and some
/// hundreds of machine code.
fn fuel(reference: &Execution) -> u64 {
    const PROLOGUES: u64 = 100_000;
    const INSTRUCTIONS_PER_OPERATION: u64 = 100;
    PROLOGUES + INSTRUCTIONS_PER_OPERATION * (reference.steps + retries(reference))
}

/// How often waves may go round the loops that read-modify-writes can become: each round lets some
/// lane through, of this wave or another.
fn retries(reference: &Execution) -> u64 {
    let updates = reference.trace.accesses().filter(|(_, it)| matches!(it.op, AccessOp::Rmw(_)));
    let lanes: u64 = updates.map(|(_, it)| it.lanes.len() as u64).sum();
    lanes * reference.shape.waves().count() as u64
}

/// Whether correct code might fill the trace.
fn may_fill_trace(reference: &Execution) -> bool {
    const ACCESSES_PER_ACCESS: u64 = 16;
    ACCESSES_PER_ACCESS * reference.trace.lane_accesses() + WAVE_SIZE as u64 * retries(reference)
        > Trace::MOST_LANE_ACCESSES
}

impl Trial for IrTrial<'_> {
    fn number(&self) -> usize {
        self.number
    }

    fn launch(&self) -> &Launch {
        &self.launch
    }

    fn schedule(&self) -> Schedule {
        self.run.schedule
    }

    fn fuel(&self) -> u64 {
        self.fuel.min(MOST_FUEL)
    }

    fn reference(&self) -> &Execution {
        &self.run.execution
    }

    fn views(&self) -> &[View] {
        &self.views
    }

    fn account(&self, stage: Stage, actual: &Execution) -> Account<'_> {
        let tested = expectation::check(stage, self.scenario, actual, self.reference());
        let in_source = expectation::in_source(self.scenario, self.reference());
        let unmet = if stage == Stage::Ir { tested.or(in_source) } else { in_source.or(tested) };
        let outcome = match (unmet, &actual.halt) {
            (Some(symptom), _) => Ok(Some(symptom)),
            (None, None) if self.run.contention.exists() => return self.explain(stage, actual),
            (None, halt) => match halt.as_ref().and_then(|it| self.excuse(it, actual)) {
                Some(excuse) => Err(Unchecked::of_execution(stage, excuse)),
                None => checker::outcome(stage, self, actual),
            },
        };
        Account { outcome, path: self.fixed_path() }
    }

    fn retrace<'e>(
        &self,
        ir: &Kernel,
        run: &'e Execution,
        actual: &Execution,
    ) -> Option<Cow<'e, Execution>> {
        if self.fixed_path().is_some() {
            return Some(Cow::Borrowed(run));
        }
        let replay = self.replay(ir, &Contention::of(run), actual, Sums::Regrouped);
        replay.is_legal().then_some(Cow::Owned(replay.execution))
    }
}
