//! Tries the reference on a made-up launch, and says what would make a better one.

use std::collections::{BTreeMap, BTreeSet};

use wavesmith_device::{AccessOp, Execution, Fault, Halt, LaneAccess, Place, Schedule, Site, Stop};
use wavesmith_ir::Kernel;

use super::contention::Contention;
use super::reference::{Inconclusive, Source, find_problem, problem_on_path};
use super::{AuthorChoices, Results, Scenario};
use crate::Target;

/// A buffer or an image of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Output {
    /// The position of the argument that leads to it.
    pub argument: usize,
    /// Its position among those of that argument.
    pub index: usize,
}

/// Why a launch is of little or no use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// Two accesses race.
    Race(Race),
    /// The interpreter cannot tell what the kernel does.
    Unknown,
    /// Some result is undefined. The others can be compared.
    UndefinedResult,
    /// An access lies outside this allocation, at this distance in bytes from its start.
    Overrun(Output, i64),
    /// Any other undefined behaviour.
    Undefined,
}

/// The accesses of a data race.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    /// Where they are.
    pub sites: Vec<Site>,
    /// The global addresses that the lanes of a wave first access there.
    pub addresses: BTreeSet<u64>,
}

impl Race {
    fn at(sites: Vec<Site>, execution: &Execution) -> Self {
        let first = |site: &Site| execution.trace.accesses().find(|(it, _)| it.site == *site);
        let lanes = sites.iter().filter_map(first).flat_map(|(_, access)| &access.lanes);
        let global =
            |it: &LaneAccess| if let Place::Global(at) = it.place { Some(at) } else { None };
        Self { addresses: lanes.filter_map(global).collect(), sites }
    }
}

/// What the reference does on one launch.
pub struct Probe {
    /// What is wrong with the launch.
    pub problem: Option<Problem>,
    /// What it leaves to compare.
    pub results: Results,
    /// Whether a value that the language leaves open decided a branch or an address.
    pub has_open_path: bool,
    /// The sites that ran.
    pub executed: Vec<Site>,
    /// The kinds of instruction that ran.
    pub operations: BTreeSet<String>,
    /// The first instruction that read each allocation.
    pub readers: BTreeMap<Output, Site>,
    /// Whether all lanes made the same accesses with the same values, as if none knew its number.
    pub is_uniform: bool,
    /// The instructions that all waves executed.
    pub steps: u64,
}

impl Probe {
    /// Runs `kernel` on `scenario`.
    pub fn new(
        kernel: &Kernel,
        choices: AuthorChoices,
        target: Target,
        scenario: &Scenario,
    ) -> Self {
        let source = Source::new(kernel, choices, target);
        let run = source.run(&scenario.launch, Schedule::InOrder, scenario.fuel);
        let execution = &run.execution;
        let has_open_path = run.relied_on_open_value.is_some();
        let contention = Contention::of(execution);
        let problem = match find_problem(kernel, &run, &contention, scenario) {
            // What goes wrong on an open path proves nothing, but it does tell how to guess better.
            Some(it) if has_open_path => Some(problem_of(
                problem_on_path(kernel, execution, &contention, scenario).unwrap_or(it),
                execution,
            )),
            Some(inconclusive) => Some(problem_of(inconclusive, execution)),
            None if scenario.launch.shape.waves().count() == 1
                && kernel.lds_variables().is_empty() =>
            {
                let stored = source.stored_undefined(execution, scenario);
                stored.filter(|_| !has_open_path).map(|_| Problem::UndefinedResult)
            }
            // Another schedule or layout may show what this one does not.
            None => match source.evaluate(scenario) {
                (runs, it) if runs.is_empty() => it.map(|it| problem_of(it, execution)),
                (_, stored) => stored.map(|_| Problem::UndefinedResult),
            },
        };
        let mut readers = BTreeMap::new();
        for (event, access) in execution.trace.accesses().filter(|it| it.1.op != AccessOp::Store) {
            if let Some((output, _)) = access.lanes.first().and_then(|it| at(it.place, execution)) {
                readers.entry(output).or_insert(event.site);
            }
        }
        let results = Results::of(kernel, scenario, execution);
        Self {
            problem,
            has_open_path,
            results: if has_open_path { results.on_open_path() } else { results },
            executed: execution.executed().collect(),
            readers,
            is_uniform: is_uniform(execution),
            steps: execution.steps,
            operations: run.operations,
        }
    }

    /// Whether compiled code can be compared with the reference on this launch.
    pub fn is_usable(&self) -> bool {
        matches!(self.problem, None | Some(Problem::UndefinedResult))
    }
}

fn is_uniform(execution: &Execution) -> bool {
    execution.trace.accesses().all(|(event, access)| {
        let alike =
            |[a, b]: &[LaneAccess; 2]| (a.place, a.seen, a.left) == (b.place, b.seen, b.left);
        access.lanes.len() == execution.shape.live_lanes(event.wave).iter().count()
            && access.lanes.array_windows().all(alike)
    })
}

fn problem_of(inconclusive: Inconclusive, execution: &Execution) -> Problem {
    let overrun = || match &execution.halt {
        Some(Halt { stop: Stop::Fault(Fault { place, .. }), .. }) => {
            at((*place)?, execution).map(|(output, at)| Problem::Overrun(output, at))
        }
        _ => None,
    };
    match (inconclusive.is_race(), inconclusive) {
        (_, Inconclusive::Unknown(_)) => Problem::Unknown,
        (true, Inconclusive::Undefined(race)) => Problem::Race(Race::at(race.sites, execution)),
        _ => overrun().unwrap_or(Problem::Undefined),
    }
}

/// The allocation of the launch that `place` is in or near, and its distance from the start of that.
fn at(place: Place, execution: &Execution) -> Option<(Output, i64)> {
    let Place::Global(address) = place else { return None };
    execution.bindings.iter().enumerate().find_map(|(argument, binding)| {
        let distances = binding.outputs().iter().map(|&it| address.wrapping_sub(it) as i64);
        let (index, distance) = distances.enumerate().find(|&(_, it)| i32::try_from(it).is_ok())?;
        Some((Output { argument, index }, distance))
    })
}
