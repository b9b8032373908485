//! Evaluates a kernel, and decides whether the result can be trusted.

use std::collections::BTreeMap;

use wavesmith_device::{
    Device, EventKind, Execution, Halt, Launch, Place, Race, RaceRules, Schedule, Semantics,
    first_race,
};
use wavesmith_generator::{Input, Kernel};

use crate::contention::{Contention, Round};
use crate::layout::{Layout, launch};
use crate::wave::{Program, TreeWave};
use crate::{Conditions, Violation};

/// The statements that all waves may execute. Generated kernels take a few hundred.
const FUEL: u64 = 20_000;

/// Why a kernel has no defined result on an input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    /// It has undefined behaviour, depends on an open value, or runs too long.
    #[error("{0}")]
    Halted(Halt),
    /// It has a data race.
    #[error("{0}")]
    Race(Race),
    /// The waves of a group execute different barriers.
    #[error("the waves of a group execute different barriers")]
    UnevenBarriers,
    /// An await can be ended in more than one way, or only by its own wave.
    #[error("a spin loop is not ended by exactly one operation of another wave")]
    AmbiguousAwait,
}

/// What every correct compilation of a kernel does on one input.
#[derive(Debug)]
pub struct Evaluation {
    /// The launch that it holds for.
    pub launch: Launch,
    /// One execution. Its memory marks what others may do differently; its sites are positions in
    /// [`Kernel::statements`].
    pub execution: Execution,
    /// A measure of all that the waves did, in units of about one simple operation of one wave,
    /// with each contended atomic counted as a retry loop.
    pub work: u64,
    rounds: Vec<Round>,
}

impl Evaluation {
    /// The first contended element for which no order of its atomics explains `actual`.
    pub fn find_violation(&self, actual: &Execution) -> Option<Violation> {
        self.rounds.iter().find_map(|round| round.check(&actual.memory))
    }
}

/// Evaluates a valid kernel on an input that fits it.
pub fn evaluate(
    kernel: &Kernel,
    input: &Input,
    conditions: Conditions,
) -> Result<Evaluation, Undefined> {
    let launch = launch(kernel, input, conditions.model);
    let device = Device::new(&launch, Layout::lds_bytes(kernel, conditions.model));
    let program =
        Program::new(kernel, conditions, Layout::new(kernel, conditions.model, device.bindings()));
    let waves =
        launch.shape.waves().map(|id| TreeWave::new(&program, id, launch.shape.live_lanes(id)));
    let execution = device.run(waves.collect(), Schedule::InOrder, FUEL);
    let Program { layout, contention, work, .. } = program;
    let contention = contention.into_inner();

    if let Some(halt) = execution.halt {
        return Err(Undefined::Halted(halt));
    }
    if !barriers_match(&execution) {
        return Err(Undefined::UnevenBarriers);
    }
    if !contention.awaits_are_determined() {
        return Err(Undefined::AmbiguousAwait);
    }
    if let Some(race) = first_race(&execution, &Rules { layout: &layout, contention: &contention })
    {
        return Err(Undefined::Race(race));
    }
    let work = execution.steps + work.get() + retries(&execution, &layout);
    Ok(Evaluation { launch, execution, work, rounds: contention.rounds })
}

/// An upper bound on the retries, if each atomic becomes a compare-exchange loop.
fn retries(execution: &Execution, layout: &Layout) -> u64 {
    /// The bytes of a word, each of which may be another thread's.
    const NEIGHBOURS: u64 = 4;
    let waves = execution.shape.waves().count() as u64;
    let accesses = execution.trace.accesses().map(|(_, access)| access);
    let atomics = accesses.filter(|it| matches!(it.semantics, Semantics::Atomic(_)));
    let contenders = atomics.map(|it| it.lanes.iter().filter(|it| layout.is_contended(it.place)));
    // Each retry lets some lane through, of this wave or another.
    contenders.map(|lanes| NEIGHBOURS + lanes.count() as u64 * waves).sum()
}

fn barriers_match(execution: &Execution) -> bool {
    let mut passed: BTreeMap<_, Vec<_>> =
        execution.shape.waves().map(|it| (it, Vec::new())).collect();
    for event in execution.trace.events().iter().filter(|it| it.kind == EventKind::Barrier) {
        passed.entry(event.wave).or_default().push(event.site);
    }
    let neighbours = passed.iter().zip(passed.iter().skip(1));
    neighbours.into_iter().all(|((a, theirs), (b, ours))| a.group != b.group || theirs == ours)
}

struct Rules<'a> {
    layout: &'a Layout,
    contention: &'a Contention,
}

impl RaceRules for Rules<'_> {
    fn atomics_may_meet(&self, place: Place) -> bool {
        self.layout.is_contended(place)
    }

    /// Any other atomic might read from a different write on another schedule.
    fn synchronises(&self, place: Place) -> bool {
        self.contention.is_watched(place)
    }
}
