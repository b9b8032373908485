//! Happens-before: what each thread knows of the others' accesses.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavesmith_gpu::MAX_LANES;

use super::clock::{Clock, Clocks, Time};
use crate::{AccessOp, Atomicity, Fence, LaneAccess, Location, Scope, Shape};

/// The scopes through which threads can synchronise. A system has one agent here.
const SCOPES: [Scope; 3] = [Scope::Wavefront, Scope::Workgroup, Scope::Agent];

#[derive(Clone, Default)]
struct ThreadState {
    knows: Clock,
    /// Its last access that might race. Nothing later is worth telling another thread about.
    latest: Time,
    /// In each of [`SCOPES`], what its release fences pass on to its later atomic writes.
    fenced: [Clock; 3],
    /// In each of [`SCOPES`], what its atomic reads have seen, which a later acquire fence acquires.
    seen: [Clock; 3],
}

pub struct HappensBefore {
    pub clocks: Clocks,
    threads_per_group: usize,
    threads: Vec<ThreadState>,
    /// What the release sequence of a location has published, to each scope by its first thread.
    releases: FxHashMap<Location, FxHashMap<(Scope, usize), Clock>>,
}

impl HappensBefore {
    pub fn new(shape: Shape) -> Self {
        // Each wave has numbers for as many threads as the largest, so that it fills a leaf of a clock.
        let threads_per_group = shape.waves_per_group() as usize * MAX_LANES;
        let count = shape.group_count() as usize * threads_per_group;
        Self {
            clocks: Clocks::new(count),
            threads_per_group,
            threads: vec![ThreadState::default(); count],
            releases: FxHashMap::default(),
        }
    }

    /// The threads that `scope` holds when `thread` names it.
    pub fn members(&self, scope: Scope, thread: usize) -> Range<usize> {
        let count = match scope {
            Scope::SingleThread => 1,
            Scope::Wavefront => MAX_LANES,
            Scope::Workgroup => self.threads_per_group,
            Scope::Agent | Scope::System => self.threads.len(),
        };
        let first = thread - thread % count;
        first..first + count
    }

    /// For each other thread, its latest access that happens before what `thread` does next.
    pub fn known_to(&self, thread: usize) -> Clock {
        self.threads[thread].knows.clone()
    }

    /// Notes an access that might race.
    pub fn note_access(&mut self, thread: usize, time: Time) {
        self.threads[thread].latest = time;
    }

    /// What a release by `thread` publishes.
    fn snapshot(&mut self, thread: usize) -> Clock {
        let ThreadState { knows, latest, .. } = &mut self.threads[thread];
        self.clocks.advance(knows, thread, *latest);
        knows.clone()
    }

    /// Each of [`SCOPES`] around `thread`, with its first thread.
    fn instances(&self, thread: usize) -> [(Scope, usize); 3] {
        SCOPES.map(|scope| (scope, self.members(scope, thread).start))
    }

    /// The reading half of an atomic.
    pub fn read(
        &mut self,
        thread: usize,
        location: Location,
        atomicity: Atomicity,
        lane: &LaneAccess,
    ) {
        let order = atomicity.failure.filter(|_| lane.left.is_none()).unwrap_or(atomicity.order);
        let instances = self.instances(thread);
        let Some(releases) = self.releases.get(&location) else { return };
        let ThreadState { knows, seen, .. } = &mut self.threads[thread];
        for (instance @ &(scope, _), seen) in instances.iter().zip(seen) {
            let Some(published) = releases.get(instance) else { continue };
            let acquires = order.acquires() && scope <= atomicity.scope;
            self.clocks.merge(if acquires { knows } else { seen }, published);
        }
    }

    /// The writing half, if it has one.
    pub fn write(
        &mut self,
        thread: usize,
        location: Location,
        (op, atomicity): (AccessOp, Atomicity),
        lane: &LaneAccess,
    ) {
        if op == AccessOp::Store {
            // Only a read-modify-write continues a release sequence.
            self.releases.remove(&location);
        }
        if lane.left.is_none() {
            return;
        }
        for (level, instance @ (scope, _)) in self.instances(thread).into_iter().enumerate() {
            let published = match atomicity.order.releases() && scope <= atomicity.scope {
                true => self.snapshot(thread),
                false => self.threads[thread].fenced[level].clone(),
            };
            if !published.is_zero() {
                let sequence = self.releases.entry(location).or_default();
                self.clocks.merge(sequence.entry(instance).or_default(), &published);
            }
        }
    }

    pub fn fence(&mut self, thread: usize, fence: Fence) {
        let levels = SCOPES.partition_point(|&it| it <= fence.scope);
        if fence.order.acquires() {
            let ThreadState { knows, seen, .. } = &mut self.threads[thread];
            seen[..levels].iter_mut().for_each(|it| self.clocks.merge(knows, &std::mem::take(it)));
        }
        if fence.order.releases() {
            let snapshot = self.snapshot(thread);
            self.threads[thread].fenced[..levels].fill(snapshot);
        }
    }

    /// Each of `threads` learns all that the others have done and know.
    pub fn synchronise(&mut self, threads: impl Iterator<Item = usize> + Clone) {
        let mut joined = Clock::default();
        for thread in threads.clone() {
            self.clocks.merge(&mut joined, &self.threads[thread].knows);
        }
        for thread in threads.clone() {
            self.clocks.advance(&mut joined, thread, self.threads[thread].latest);
        }
        threads.for_each(|thread| self.threads[thread].knows = joined.clone());
    }
}
