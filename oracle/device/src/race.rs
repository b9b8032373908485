//! Finds data races in the trace of a source or IR execution.
//!
//! Each lane is a thread. Happens-before is program order, barriers, and release and acquire of
//! sufficient scope, over all address spaces at once. Nothing orders two threads' image operations.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{
    Access, AccessOp, EventKind, Execution, Fence, LaneAccess, Location, Place, Scope, Semantics,
    Site, WaveId, locate,
};

/// What the program's language says about atomics.
pub trait RaceRules {
    /// Whether unordered atomics of sufficient scope may meet at `place`.
    fn atomics_may_meet(&self, place: Place) -> bool;

    /// Whether release and acquire through `place` order other accesses.
    fn synchronises(&self, place: Place) -> bool;

    /// Whether lanes that execute a wavefront-scope fence together are ordered by it, which is how
    /// `__syncwarp` works.
    fn wave_fences_order_lanes(&self) -> bool {
        false
    }
}

/// Two conflicting accesses that nothing orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Race {
    /// Where they meet.
    pub place: Place,
    /// The wave, lane and site of the earlier access and of the later.
    pub accesses: [(WaveId, u8, Site); 2],
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [(a, a_lane, _), (b, b_lane, _)] = self.accesses;
        write!(f, "a data race between lane {a_lane} of {a} and lane {b_lane} of {b}")
    }
}

/// The first race of an execution.
pub fn first_race(execution: &Execution, rules: &impl RaceRules) -> Option<Race> {
    let history: FxHashMap<_, _> = contested(execution).map(|it| (it, Vec::new())).collect();
    if history.is_empty() {
        return None;
    }
    let mut detector = Detector { history, ..Detector::default() };
    for (time, event) in (0..).zip(execution.trace.events()) {
        let epoch = detector.epochs.get(&event.wave).copied().unwrap_or(0);
        let moment = |lane| Moment { thread: Thread { wave: event.wave, lane }, time, epoch };
        match &event.kind {
            EventKind::Access(access) => {
                for lane in &access.lanes {
                    let now = moment(lane.lane);
                    if let Some(race) = detector.access(now, event.site, access, lane, rules) {
                        return Some(race);
                    }
                }
            }
            EventKind::Fence(fence, lanes) => {
                lanes.iter().for_each(|lane| detector.fence(moment(lane as u8), *fence));
                if fence.scope == Scope::Wavefront && rules.wave_fences_order_lanes() {
                    detector.join(lanes.iter().map(|lane| moment(lane as u8)).collect());
                }
            }
            EventKind::Barrier => detector.barrier(event.wave, epoch),
            EventKind::Cache(_) | EventKind::Completed(_) => {}
        }
    }
    None
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Thread {
    wave: WaveId,
    lane: u8,
}

/// Whether `scope`, as named by a thread of one wave, holds other threads of another.
fn reaches(scope: Scope, from: WaveId, to: WaveId) -> bool {
    match scope {
        Scope::SingleThread => false,
        Scope::Wavefront => from == to,
        Scope::Workgroup => from.group == to.group,
        Scope::Agent | Scope::System => true,
    }
}

/// A point in one thread's execution.
#[derive(Clone, Copy)]
struct Moment {
    thread: Thread,
    time: u32,
    /// The barriers that the thread had passed.
    epoch: u32,
}

impl Moment {
    /// Whether program order and barriers alone put `self` no later than `later`.
    fn precedes(self, later: Self) -> bool {
        self.thread == later.thread && self.time <= later.time
            || self.thread.wave.group == later.thread.wave.group && self.epoch < later.epoch
    }
}

/// For other threads, the latest moment known to have happened before.
#[derive(Clone, Default)]
struct Knowledge(FxHashMap<Thread, Moment>);

impl Knowledge {
    fn learn(&mut self, moments: impl IntoIterator<Item = Moment>) {
        for moment in moments {
            let known = self.0.entry(moment.thread).or_insert(moment);
            if known.time < moment.time {
                *known = moment;
            }
        }
    }

    fn moments(&self) -> impl Iterator<Item = Moment> {
        self.0.values().copied()
    }
}

/// What releases have published, by the releasing wave and scope.
type Releases = FxHashMap<(WaveId, Scope), Knowledge>;

#[derive(Default)]
struct ThreadState {
    knows: Knowledge,
    /// What its release fences pass on to its later atomic writes.
    fenced: Vec<(Scope, Knowledge)>,
    /// What its atomic reads have seen, for a later acquire fence to claim.
    seen: Releases,
}

/// Eight aligned bytes, with the group if they are in LDS.
type Granule = (Option<u32>, u64);

/// The granules under an access, each with the mask of its bytes that the access covers.
fn granules(wave: WaveId, place: Place, size: u32) -> impl Iterator<Item = (Granule, u8)> {
    let (space, start, size) = match place {
        Place::Global(address) => (None, address, size),
        Place::Lds(offset) => (Some(wave.group), offset.into(), size),
        Place::Private(_) => (None, 0, 0),
    };
    let end = start + u64::from(size);
    (start / 8..end.div_ceil(8)).map(move |granule| {
        let below = |edge: u64| (1u16 << edge.saturating_sub(granule * 8).min(8)) - 1;
        ((space, granule), (below(end) & !below(start)) as u8)
    })
}

/// The threads that use one half of a granule.
#[derive(Clone, Copy, Default, PartialEq)]
enum Users {
    #[default]
    None,
    One(Thread),
    Several,
}

/// The granules that are written and have a half that two threads use. No other can have a race,
/// and most have one thread for each half.
fn contested(execution: &Execution) -> impl Iterator<Item = Granule> {
    let mut written = FxHashMap::<Granule, [Users; 2]>::default();
    for writes in [true, false] {
        let accesses = execution.trace.accesses();
        for (event, access) in accesses.filter(|(_, it)| (it.op != AccessOp::Load) == writes) {
            for lane in &access.lanes {
                let user = Users::One(Thread { wave: event.wave, lane: lane.lane });
                for (granule, bytes) in granules(event.wave, lane.place, access.size) {
                    let halves = match writes {
                        true => Some(written.entry(granule).or_default()),
                        false => written.get_mut(&granule),
                    };
                    let Some([low, high]) = halves else { continue };
                    for (users, used) in [(low, bytes & 0x0f), (high, bytes & 0xf0)] {
                        if used != 0 && *users != user {
                            *users = if *users == Users::None { user } else { Users::Several };
                        }
                    }
                }
            }
        }
    }
    written.into_iter().filter(|(_, halves)| halves.contains(&Users::Several)).map(|(it, _)| it)
}

/// An earlier access to a granule.
#[derive(Clone, Copy)]
struct Record {
    moment: Moment,
    site: Site,
    bytes: u8,
    writes: bool,
    /// Its scope, if it may meet other atomics.
    scope: Option<Scope>,
}

impl Record {
    fn conflicts(&self, other: &Self) -> bool {
        let (a, b) = (self.moment.thread, other.moment.thread);
        let atomic =
            self.scope.zip(other.scope).is_some_and(|(x, y)| reaches(x.min(y), a.wave, b.wave));
        a != b && self.bytes & other.bytes != 0 && (self.writes || other.writes) && !atomic
    }

    /// Whether all that races with `earlier` also races with this.
    fn supersedes(&self, earlier: &Self) -> bool {
        self.moment.thread == earlier.moment.thread
            && earlier.bytes & !self.bytes == 0
            && self.writes >= earlier.writes
            && self.scope <= earlier.scope
    }
}

#[derive(Default)]
struct Detector {
    /// Only for the [contested] granules.
    history: FxHashMap<Granule, Vec<Record>>,
    epochs: FxHashMap<WaveId, u32>,
    threads: FxHashMap<Thread, ThreadState>,
    /// What a group's threads knew at its barriers, and the epoch from which all of them know it.
    shared: FxHashMap<u32, Vec<(u32, Knowledge)>>,
    releases: FxHashMap<Location, Releases>,
}

impl Detector {
    /// What the thread has learnt from others by `now`.
    fn known(&self, now: Moment) -> impl Iterator<Item = Moment> {
        let own = self.threads.get(&now.thread).map(|state| &state.knows);
        let shared = self.shared.get(&now.thread.wave.group).into_iter().flatten();
        let shared = shared.filter(move |(epoch, _)| *epoch <= now.epoch).map(|(_, known)| known);
        own.into_iter().chain(shared).flat_map(Knowledge::moments)
    }

    fn snapshot(&self, now: Moment) -> Knowledge {
        let mut snapshot = Knowledge::default();
        snapshot.learn(self.known(now).chain([now]));
        snapshot
    }

    fn access(
        &mut self,
        now: Moment,
        site: Site,
        access: &Access,
        lane: &LaneAccess,
        rules: &impl RaceRules,
    ) -> Option<Race> {
        let place = lane.place;
        let scope = match (access.semantics, access.op) {
            (Semantics::Atomic(atomicity), _) => Some(atomicity.scope),
            (Semantics::Image, AccessOp::Rmw(_) | AccessOp::CompareExchange) => Some(Scope::Agent),
            _ => None,
        };
        let scope = scope.filter(|_| rules.atomics_may_meet(place));
        if scope.is_some() && rules.synchronises(place) {
            self.synchronise(now, access, lane);
        }
        for (granule, bytes) in granules(now.thread.wave, place, access.size) {
            let Some(records) = self.history.get(&granule) else { continue };
            let new =
                Record { moment: now, site, bytes, writes: access.op != AccessOp::Load, scope };
            let ordered = |earlier: Moment| {
                access.semantics != Semantics::Image
                    && (earlier.precedes(now) || self.known(now).any(|it| earlier.precedes(it)))
            };
            if let Some(old) = records.iter().find(|it| it.conflicts(&new) && !ordered(it.moment)) {
                let side = |it: &Record| (it.moment.thread.wave, it.moment.thread.lane, it.site);
                return Some(Race { place, accesses: [side(old), side(&new)] });
            }
            let records = self.history.get_mut(&granule)?;
            records.retain(|old| !new.supersedes(old));
            records.push(new);
        }
        None
    }

    fn synchronise(&mut self, now: Moment, access: &Access, lane: &LaneAccess) {
        let Semantics::Atomic(atomicity) = access.semantics else { return };
        let wave = now.thread.wave;
        let key = locate(wave, lane.place);
        let order = atomicity.failure.filter(|_| lane.left.is_none()).unwrap_or(atomicity.order);
        let mut releases = self.releases.remove(&key).unwrap_or_default();
        let state = self.threads.entry(now.thread).or_default();
        if access.op == AccessOp::Store {
            // Only a read-modify-write continues a release sequence.
            releases.clear();
        }
        for (&source, published) in &releases {
            state.seen.entry(source).or_default().learn(published.moments());
        }
        if order.acquires() {
            state.knows.learn(acquired(&releases, wave, atomicity.scope));
        }
        if lane.left.is_some() {
            for (scope, fenced) in &state.fenced {
                releases.entry((wave, *scope)).or_default().learn(fenced.moments());
            }
            if order.releases() {
                let published = releases.entry((wave, atomicity.scope)).or_default();
                published.learn(self.known(now).chain([now]));
            }
        }
        self.releases.insert(key, releases);
    }

    fn fence(&mut self, now: Moment, fence: Fence) {
        let ThreadState { knows, seen, .. } = self.threads.entry(now.thread).or_default();
        if fence.order.acquires() {
            knows.learn(acquired(seen, now.thread.wave, fence.scope));
        }
        if fence.order.releases() {
            let snapshot = self.snapshot(now);
            let fenced = &mut self.threads.entry(now.thread).or_default().fenced;
            fenced.retain(|(scope, _)| *scope > fence.scope);
            fenced.push((fence.scope, snapshot));
        }
    }

    /// Each of some threads learns all that the others have done and know.
    fn join(&mut self, moments: Vec<Moment>) {
        let mut pooled = Knowledge::default();
        moments.iter().for_each(|&now| pooled.learn(self.known(now).chain([now])));
        for now in moments {
            self.threads.entry(now.thread).or_default().knows = pooled.clone();
        }
    }

    fn barrier(&mut self, wave: WaveId, epoch: u32) {
        self.epochs.insert(wave, epoch + 1);
        let mut pooled = Knowledge::default();
        for (_, state) in self.threads.iter().filter(|(thread, _)| thread.wave == wave) {
            pooled.learn(state.knows.moments());
        }
        if !pooled.0.is_empty() {
            self.shared.entry(wave.group).or_default().push((epoch + 1, pooled));
        }
    }
}

/// What an acquire of `scope` by a thread of `wave` learns from `releases`.
fn acquired(releases: &Releases, wave: WaveId, scope: Scope) -> impl Iterator<Item = Moment> {
    let within =
        releases.iter().filter(move |((from, theirs), _)| reaches(scope.min(*theirs), *from, wave));
    within.flat_map(|(_, published)| published.moments())
}
