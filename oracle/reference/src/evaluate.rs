//! Evaluates a kernel, and decides whether the result can be trusted.

use std::collections::BTreeMap;

use itertools::Itertools;
use wavesmith_device::{
    Binding, Device, EventKind, Execution, Halt, Launch, Place, Race, RaceRules, Schedule, Segment,
    Semantics, Site, first_race,
};
use wavesmith_generator::syntax::Stmt;
use wavesmith_generator::{Input, Kernel};

use crate::contention::{Contention, Round};
use crate::layout::{Layout, launch};
use crate::lock::Lock;
use crate::outcomes::Outcomes;
use crate::store_buffering::StoreBuffering;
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
    #[error("a spin loop is not ended by a fixed set of operations of other waves")]
    AmbiguousAwait,
    /// What it does depends on the order in which waves get its lock.
    #[error("the result depends on which wave gets the lock first")]
    LockOrder,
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
    store_buffering: Vec<StoreBuffering>,
}

impl Evaluation {
    /// The first contended element for which no order of its atomics explains `actual`.
    pub fn find_violation(&self, actual: &Execution) -> Option<Violation> {
        let serial = self.rounds.iter().find_map(|round| round.check(&actual.memory));
        serial.or_else(|| self.store_buffering.iter().find_map(|it| it.check(&actual.memory)))
    }

    /// Whether each wave makes the same accesses as in `other`, and they leave the same results.
    fn is_equivalent_to(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|Self { execution, rounds, .. }| {
            let accesses = execution.trace.accesses().flat_map(|(event, access)| {
                access.lanes.iter().map(|it| (event.wave, event.site, it.lane, it.place))
            });
            let contenders = rounds.iter().flat_map(|it| &it.contenders);
            let operands =
                contenders.map(|it| (it.wave, it.lane, it.effect.operands.map(|it| it.bits)));
            let buffers = execution.bindings.iter().flat_map(Binding::outputs);
            let results = buffers.map(|&it| execution.memory.segment(it).map(|it| it.0));
            (
                // A spin loop loads its operands as often as it spins.
                accesses.unique().sorted_by_key(|it| it.0).collect_vec(),
                operands.sorted().collect_vec(),
                results.collect_vec(),
            )
        });
        let allows =
            |(a, b): (&Option<&Segment>, _)| a.zip(b).is_some_and(|(a, b)| a.means_the_same_as(b));
        (ours.0, ours.1) == (theirs.0, theirs.1) && ours.2.iter().zip(theirs.2).all(allows)
    }
}

/// Evaluates a valid kernel on an input that fits it.
pub fn evaluate(
    kernel: &Kernel,
    input: &Input,
    conditions: Conditions,
) -> Result<Evaluation, Undefined> {
    let (evaluation, lock) = evaluate_with(kernel, input, conditions, Lock::default())?;
    for lock in lock.other_orders() {
        if !evaluate_with(kernel, input, conditions, lock)?.0.is_equivalent_to(&evaluation) {
            return Err(Undefined::LockOrder);
        }
    }
    Ok(evaluation)
}

/// The outcomes of one execution, unless that halts. Races are not looked for, since few depend on the input.
pub(crate) fn evaluate_noting(
    kernel: &Kernel,
    input: &Input,
    conditions: Conditions,
) -> Option<Outcomes> {
    let (_, execution, program) =
        run(kernel, input, conditions, |it| it.outcomes = Some(Default::default()));
    Some(program.outcomes?.into_inner()).filter(|_| execution.halt.is_none())
}

fn run<'k>(
    kernel: &'k Kernel,
    input: &Input,
    conditions: Conditions,
    set_up: impl FnOnce(&mut Program),
) -> (Launch, Execution, Program<'k>) {
    let launch = launch(kernel, input, conditions);
    let device = Device::new(&launch, Layout::lds_bytes(kernel, conditions.model));
    let mut program = Program::new(
        kernel,
        conditions,
        Layout::new(kernel, input, conditions.model, device.bindings()),
    );
    set_up(&mut program);
    let waves =
        launch.shape.waves().map(|id| TreeWave::new(&program, id, launch.shape.live_lanes(id)));
    let execution = device.run(waves.collect(), Schedule::InOrder, FUEL);
    (launch, execution, program)
}

/// Also gives `lock` as the waves have left it.
fn evaluate_with(
    kernel: &Kernel,
    input: &Input,
    conditions: Conditions,
    lock: Lock,
) -> Result<(Evaluation, Lock), Undefined> {
    let (launch, execution, program) = run(kernel, input, conditions, |it| it.lock = lock.into());
    let Program { layout, contention, lock, work, .. } = program;
    let (contention, lock) = (contention.into_inner(), lock.into_inner());
    let lock_place = lock.location().map(|it| it.1);

    if let Some(halt) = execution.halt {
        return Err(Undefined::Halted(halt));
    }
    if !barriers_match(&execution) {
        return Err(Undefined::UnevenBarriers);
    }
    if !contention.awaits_are_determined()
        || contention.rounds.iter().any(|it| Some(it.place) == lock_place)
    {
        return Err(Undefined::AmbiguousAwait);
    }
    let awaits =
        (0..).map(Site).zip(kernel.statements()).filter(|it| matches!(it.1, Stmt::Await(_)));
    let rules = Rules {
        layout: &layout,
        contention: &contention,
        lock: lock_place,
        awaits: awaits.map(|it| it.0).collect(),
    };
    if let Some(race) = first_race(&execution, &rules) {
        return Err(Undefined::Race(race));
    }
    let work = execution.steps + work.get() + retries(&execution, &layout);
    let store_buffering = StoreBuffering::find_all(&contention.rounds, &execution.trace);
    Ok((Evaluation { launch, execution, work, rounds: contention.rounds, store_buffering }, lock))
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
    lock: Option<Place>,
    awaits: Vec<Site>,
}

impl RaceRules for Rules<'_> {
    fn atomics_may_meet(&self, place: Place) -> bool {
        self.layout.is_contended(place)
    }

    /// Any other atomic might read from a different write on another schedule.
    fn synchronises(&self, place: Place) -> bool {
        self.contention.is_watched(place) || self.lock == Some(place)
    }

    /// Of several signals, each sees the others only by luck.
    fn can_acquire(&self, site: Site) -> bool {
        self.awaits.contains(&site)
    }

    fn has_untraced_tries(&self, site: Site) -> bool {
        self.awaits.contains(&site)
    }
}
