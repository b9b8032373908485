//! Finds data races in the trace of a source or IR execution.
//!
//! Each lane is a thread. Happens-before is program order, barriers, and release and acquire of
//! sufficient scope, over all address spaces at once. Nothing orders two threads' image operations.

mod clock;
mod granule;
mod history;
mod order;

use std::fmt;

use rustc_hash::FxHashMap;
use wavesmith_gpu::MAX_LANES;

use crate::{
    Access, AccessOp, Event, EventKind, Execution, LaneAccess, Place, Scope, Semantics, Site,
    WaveId, locate,
};
use clock::{Clock, Time};
use granule::{Granule, granules, race_candidates};
use history::{History, Kind};
use order::HappensBefore;

/// What the program's language says about atomics. The defaults are those of C++.
pub trait RaceRules {
    /// Whether unordered atomics of sufficient scope may meet at `place`.
    fn atomics_may_meet(&self, _place: Place) -> bool {
        true
    }

    /// Whether release and acquire through `place` order other accesses.
    fn synchronises(&self, _place: Place) -> bool {
        true
    }

    /// Whether the atomic at `site` is sure to read what it has read, and so can acquire by it.
    fn can_acquire(&self, _site: Site) -> bool {
        true
    }

    /// Whether the atomic at `site` is the last try of a spin loop, whose others are not in the trace.
    fn has_untraced_tries(&self, _site: Site) -> bool {
        false
    }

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
    let histories: FxHashMap<_, _> =
        race_candidates(execution, rules).map(|it| (it, History::default())).collect();
    if histories.is_empty() {
        return None;
    }
    let mut detector = Detector {
        execution,
        rules,
        histories,
        order: HappensBefore::new(execution.shape),
        at_barrier: vec![false; execution.shape.waves().count()],
    };
    (1..).zip(execution.trace.events()).find_map(|(time, event)| detector.step(time, event))
}

/// The scope of `access`, if it may meet other atomics at `place`.
fn atomic_scope(access: &Access, place: Place, rules: &impl RaceRules) -> Option<Scope> {
    let scope = match (access.semantics, access.op) {
        (Semantics::Atomic(atomicity), _) => atomicity.scope,
        (Semantics::Image, AccessOp::Rmw(_) | AccessOp::CompareExchange) => Scope::Agent,
        _ => return None,
    };
    rules.atomics_may_meet(place).then_some(scope)
}

struct Detector<'a, Rules> {
    execution: &'a Execution,
    rules: &'a Rules,
    /// Only for the [`race_candidates`].
    histories: FxHashMap<Granule, History>,
    order: HappensBefore,
    /// For each wave, whether it has arrived at a barrier that its group has not been seen to pass.
    at_barrier: Vec<bool>,
}

impl<Rules: RaceRules> Detector<'_, Rules> {
    fn step(&mut self, time: Time, event: &Event) -> Option<Race> {
        let wave = self.execution.shape.position(event.wave);
        let first = wave * MAX_LANES;
        // A wave goes on only once its whole group has arrived or ended.
        if self.at_barrier[wave] {
            let group = self.order.members(Scope::Workgroup, first);
            self.at_barrier[group.start / MAX_LANES..group.end / MAX_LANES].fill(false);
            self.order.synchronise(group);
        }
        match &event.kind {
            EventKind::Access(access) => {
                return access.lanes.iter().find_map(|lane| {
                    self.access((first + usize::from(lane.lane), time), event, access, lane)
                });
            }
            &EventKind::Fence(fence, lanes) => {
                let threads = Vec::from_iter(lanes.iter().map(|lane| first + lane));
                threads.iter().for_each(|&thread| self.order.fence(thread, fence));
                if fence.scope == Scope::Wavefront && self.rules.wave_fences_order_lanes() {
                    self.order.synchronise(threads.into_iter());
                }
            }
            EventKind::Barrier => self.at_barrier[wave] = true,
            EventKind::Cache(_) | EventKind::Completed(_) | EventKind::SideCompleted(..) => {}
        }
        None
    }

    fn access(
        &mut self,
        (thread, time): (usize, Time),
        event: &Event,
        access: &Access,
        lane: &LaneAccess,
    ) -> Option<Race> {
        let Self { execution, rules, histories, order, .. } = self;
        let (place, scope) = (lane.place, atomic_scope(access, lane.place, *rules));
        let granules = || granules(event.wave, place, access.size);
        if granules().any(|(granule, _)| histories.contains_key(&granule)) {
            order.note_access(thread, time);
        }
        // A spin loop's first try has acquired nothing, so its races are judged by the clock before the acquire.
        let known_to_first_try =
            rules.has_untraced_tries(event.site).then(|| order.known_to(thread));
        if let (Semantics::Atomic(atomicity), Some(_)) = (access.semantics, scope)
            && rules.synchronises(place)
        {
            let location = locate(event.wave, place);
            if access.op != AccessOp::Store && rules.can_acquire(event.site) {
                order.read(thread, location, atomicity, lane);
            }
            order.write(thread, location, (access.op, atomicity), lane);
        }
        for (granule, bytes) in granules() {
            let Some(history) = histories.get_mut(&granule) else { continue };
            let (writes, scope) =
                (access.op != AccessOp::Load, scope.unwrap_or(Scope::SingleThread));
            let new = (thread, Kind { bytes, writes, scope });
            let known = match access.semantics {
                Semantics::Image => Clock::default(),
                _ => known_to_first_try.clone().unwrap_or_else(|| order.known_to(thread)),
            };
            if let Some((other_thread, then)) = history.find_conflict(order, new, &known) {
                let earlier = &execution.trace.events()[then as usize - 1];
                let accesses = [
                    (earlier.wave, (other_thread % MAX_LANES) as u8, earlier.site),
                    (event.wave, lane.lane, event.site),
                ];
                return Some(Race { place, accesses });
            }
            history.add(&order.clocks, new, time);
        }
        None
    }
}

#[cfg(test)]
mod tests;
