//! The launches on which the wrong code is compared with the right IR.

use rustc_hash::FxHashSet;
use wavesmith_device::{
    Certainty, Execution, Launch, Observer, Place, Schedule, Site, Stop, WaveId, Word,
};

use super::code::{Budget, Code, Run};
use super::perturb;
use super::recording::{LARGEST, Recording};
use crate::{Trial, View, value};

/// A longer launch could not be repeated often enough.
const MAX_STEPS: u64 = 200_000;
/// Of a longer launch, only the wave that goes wrong is recorded.
const MAX_STEPS_OF_ALL_WAVES: u64 = 5_000;
const PERTURBED_LAUNCHES: usize = 16;
/// The right IR is undefined on many of them.
const ATTEMPTS: u64 = 64;
/// About how many instructions of IR one step of the reference stands for.
const STEPS_PER_STATEMENT: u64 = 10;
/// Loading and comparing this many bytes takes as long as one instruction.
const BYTES_PER_STEP: usize = 16;

/// A word of a result that the source does not allow.
#[derive(Clone, Copy)]
pub(super) struct WrongWord {
    /// The position of its allocation among the trial's views.
    pub view: usize,
    pub address: u64,
    pub size: usize,
    pub expected: Word,
    pub actual: Word,
}

/// All that is wrong with one run.
pub(super) struct Errors {
    /// See [`Run::stop`].
    pub stop: Option<(WaveId, Site)>,
    /// In ascending order. There are none if it stopped.
    pub words: Vec<WrongWord>,
}

impl Errors {
    fn has(&self, word: &WrongWord) -> bool {
        self.words.binary_search_by_key(&word.address, |it| it.address).is_ok()
    }
}

/// One launch, with both executions of it.
pub(super) struct Case {
    launch: Launch,
    /// The right IR's execution, unless the reference's stands for it.
    expected: Option<Execution>,
    pub errors: Errors,
    /// The thread that should write each wrong word.
    writers: Vec<Option<(WaveId, u8)>>,
    pub wrong: Recording,
    pub right: Recording,
}

/// The trial's own launch, and then the perturbed ones.
pub(super) struct Cases<'a> {
    pub trial: &'a dyn Trial,
    pub wrong: &'a Code<'a>,
    pub right: Option<&'a Code<'a>>,
    pub budget: &'a Budget,
    pub all: Vec<Case>,
    /// The wave that the recordings are limited to.
    pub only: Option<WaveId>,
    /// The trial's views, with wide elements split so that half of one can be put right.
    views: Vec<View>,
    limits: (Schedule, u64),
    /// The cost of a run, beside its instructions.
    overhead: u64,
}

impl<'a> Cases<'a> {
    /// Gives `None` if `wrong` does not fail on `trial`, or runs too long to be recorded.
    pub fn new(
        trial: &'a dyn Trial,
        (right, wrong): (Option<&'a Code<'a>>, &'a Code<'a>),
        budget: &'a Budget,
    ) -> Option<Self> {
        let (launch, schedule) = (trial.launch(), trial.schedule());
        let fuel = if matches!(wrong, Code::Ir(_)) { trial.setup().ir_fuel } else { trial.fuel() };
        let views =
            trial.views().iter().map(|it| View { size: it.size.min(4), ..it.clone() }).collect();
        let overhead = (100 + perturb::size(launch) / BYTES_PER_STEP) as u64;
        let limits = (schedule, fuel.min(MAX_STEPS));
        let mut cases =
            Self { trial, wrong, right, budget, all: vec![], only: None, views, limits, overhead };

        let run = wrong.run(launch, limits, None)?;
        let is_endless = run.execution.halt.as_ref().is_some_and(|it| it.stop == Stop::OutOfFuel);
        let right_run = match right {
            Some(right) => Some(right.run(launch, limits, None).filter(|it| it.stop.is_none())?),
            None => None,
        };
        let right_steps = right_run
            .as_ref()
            .map_or(trial.reference().steps * STEPS_PER_STATEMENT, |it| it.execution.steps);
        if is_endless && fuel > MAX_STEPS && right_steps > MAX_STEPS / 100 {
            return None;
        }
        // An experiment can make a loop endless, and must not take the whole budget when it does.
        let steps = if is_endless { 0 } else { run.execution.steps };
        cases.limits.1 = limits.1.min(2_000 + 4 * steps + 40 * right_steps);
        let errors = cases.errors(None, &run);
        let wave = errors.stop.map(|it| it.0).or_else(|| {
            let writer = |it| value::last_write(it, errors.words.first()?.address);
            Some(writer(&run.execution).or_else(|| writer(trial.reference()))?.0.wave)
        })?;
        let has_many_waves = launch.shape.waves().nth(1).is_some();
        let is_long = steps.max(right_steps) > MAX_STEPS_OF_ALL_WAVES || is_endless;
        cases.only = (has_many_waves && is_long).then_some(wave);

        let own = cases.record(launch.clone(), true)?;
        if !own.right.is_complete() || !own.wrong.is_complete() && !is_endless {
            return None;
        }
        cases.all.push(own);
        cases.add_perturbed(4 * right_steps + 1_000);
        // IR that has gained `nsz` allows the wrong zero, although it gives the right one.
        let allows = |word: &WrongWord| {
            let given =
                right_run.as_ref().map(|it| it.execution.memory.load(word.address, word.size));
            given.is_some_and(|it| it.is_ok_and(|it| it.allows(word.actual, word.size)))
        };
        if errors.words.first().is_some_and(allows) {
            cases.all.iter_mut().for_each(|it| it.right.settle_signs());
        }
        Some(cases)
    }

    pub fn own(&self) -> &Case {
        &self.all[0]
    }

    fn add_perturbed(&mut self, right_fuel: u64) {
        let Some(right) = self.right else { return };
        for seed in 0..ATTEMPTS {
            let size = |it: &Case| it.wrong.size + it.right.size + self.overhead as usize;
            let total: usize = self.all.iter().map(size).sum();
            if self.all.len() > PERTURBED_LAUNCHES || total > LARGEST || self.budget.is_spent() {
                break;
            }
            let launch = perturb::perturbed(self.trial.launch(), self.trial.views(), seed);
            if self.all.iter().any(|it| it.launch == launch) {
                continue;
            }
            let run = right.run(&launch, (self.limits.0, right_fuel), None);
            self.budget.spend(self.overhead + run.as_ref().map_or(0, |it| it.execution.steps));
            if run.is_some_and(|it| it.stop.is_none() && !it.is_one_of_many) {
                let case = self.record(launch, false);
                self.all.extend(case);
            }
        }
    }

    fn record(&self, launch: Launch, is_own: bool) -> Option<Case> {
        let (mut right, mut wrong) = (Recording::new(self.only), Recording::new(self.only));
        let mut expected = None;
        if let Some(code) = self.right {
            let run = self.run(code, &launch, &mut right)?;
            expected = (!is_own).then_some(run.execution);
        } else {
            right = Recording::of_trace(self.trial.reference(), self.only);
        }
        let errors = self.errors(expected.as_ref(), &self.run(self.wrong, &launch, &mut wrong)?);
        let writers = writers(&errors.words, expected.as_ref().unwrap_or(self.trial.reference()));
        Some(Case { launch, expected, errors, writers, wrong, right })
    }

    fn run(&self, code: &Code, launch: &Launch, observer: &mut dyn Observer) -> Option<Run> {
        let run = code.run(launch, self.limits, Some(observer));
        self.budget.spend(self.overhead + run.as_ref().map_or(0, |it| it.execution.steps));
        run
    }

    /// What is wrong with the wrong code's run of `case` under `observer`.
    pub fn rerun(&self, case: &Case, observer: &mut dyn Observer) -> Option<Errors> {
        Some(self.errors(case.expected.as_ref(), &self.run(self.wrong, &case.launch, observer)?))
    }

    fn errors(&self, expected: Option<&Execution>, run: &Run) -> Errors {
        let reference = self.trial.reference();
        let of_view = |(view, it)| {
            let wrong = value::wrong_elements(it, expected.unwrap_or(reference), &run.execution);
            wrong.map(move |it| {
                let (address, size, expected, actual) =
                    (it.address(), it.size, it.expected, it.actual);
                WrongWord { view, address, size, expected, actual }
            })
        };
        // Only the reference knows which words depend on the order of the atomics.
        let is_fixed = |it: &WrongWord| {
            reference
                .memory
                .load(it.address, it.size)
                .is_ok_and(|it| it.certainty < Certainty::Open)
        };
        let views = self.views.iter().enumerate().filter(|_| run.stop.is_none());
        Errors { stop: run.stop, words: views.flat_map(of_view).filter(is_fixed).collect() }
    }

    /// Whether a run of `case` that ends with `after` has lost the error under investigation, and
    /// has gained no other. Others may remain, as the other elements of a vector do. But a change
    /// that helps only some of the threads does so by chance.
    pub fn is_cured(&self, case: &Case, after: &Errors) -> bool {
        let before = &case.errors;
        let view = self.own().errors.words.first().map(|it| it.view);
        let words = before.words.iter().zip(&case.writers);
        let words = words.filter(|(it, _)| view.is_none_or(|view| view == it.view));
        if after.stop.is_some()
            || words.clone().next().is_some_and(|(it, _)| after.has(it))
            || !after.words.iter().all(|it| before.has(it))
        {
            return false;
        }
        let threads = FxHashSet::from_iter(words.clone().map(|it| it.1));
        let helped = FxHashSet::from_iter(words.filter(|it| !after.has(it.0)).map(|it| it.1));
        5 * helped.len() >= 4 * threads.len()
    }
}

/// The thread that writes each of `words` last in `execution`.
fn writers(words: &[WrongWord], execution: &Execution) -> Vec<Option<(WaveId, u8)>> {
    let mut writers = vec![None; words.len()];
    for (event, access) in execution.trace.accesses() {
        for lane in access.lanes.iter().filter(|it| it.left.is_some()) {
            let Place::Global(start) = lane.place else { continue };
            let before = |end: u64| words.partition_point(|it| it.address < end);
            writers[before(start)..before(start.saturating_add(access.size.into()))]
                .fill(Some((event.wave, lane.lane)));
        }
    }
    writers
}
