//! The wait counters: which memory operations of a wave a wait has proved complete.
//!
//! Vector memory operations complete in order, and so do LDS operations. Scalar loads complete in
//! any order. A wait for a count of N therefore proves an operation complete if N later ones of its
//! own kind have issued. A flat access counts only on the sides that its lanes really touched, as it
//! may leave the other counter at once.

use std::collections::VecDeque;

use wavesmith_device::{EventId, EventKind, Site, Unit};

use crate::instruction::{Span, WaitCounts, register};

/// The paths by which an operation goes to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Vector,
    /// It leaves the counter in order with [`Route::Vector`], but may write its registers out of order.
    Sampler,
    Lds,
    /// A flat access with lanes on both.
    VectorAndLds,
    Scalar,
}

impl Route {
    pub fn reaches_lds(self) -> bool {
        matches!(self, Self::Lds | Self::VectorAndLds)
    }

    /// Indices into [`Counters::queues`].
    fn queues(self) -> std::ops::Range<usize> {
        match self {
            Self::Vector | Self::Sampler => 0..1,
            Self::Lds => 1..2,
            Self::VectorAndLds => 0..2,
            Self::Scalar => 2..3,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Outstanding {
    site: Site,
    route: Route,
    result: Option<Span>,
    event: Option<EventId>,
    /// The second event of a load to LDS.
    lds_write: Option<EventId>,
    /// Its place in the [`Totals`] of its queue.
    serial: usize,
}

/// The counts of a queue as a compiler may model it, with every flat access in both queues.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    issued: usize,
    retired: usize,
}

/// An outstanding load into a register that is about to be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub load: Site,
    /// Whether a wait would have proved it complete, if flat accesses kept their places.
    pub assumes_flat_order: bool,
}

pub struct Counters {
    /// The vector, LDS and scalar operations not yet proved complete, oldest first.
    queues: [VecDeque<Outstanding>; 3],
    totals: [Totals; 3],
    /// For each register, how many entries of the queues will write it.
    loading: [u32; register::END as usize],
    /// How many entries will write any register.
    loads: usize,
}

impl Default for Counters {
    fn default() -> Self {
        Self { queues: Default::default(), totals: Default::default(), loading: [0; _], loads: 0 }
    }
}

impl Counters {
    pub fn issue(
        &mut self,
        site: Site,
        route: Route,
        result: Option<Span>,
        event: Option<EventId>,
    ) {
        for queue in route.queues() {
            let serial = self.totals[queue].issued;
            self.totals[queue].issued += 1;
            let issued = Outstanding { site, route, result, event, lds_write: None, serial };
            self.queues[queue].push_back(issued);
            if let Some(span) = result {
                self.loading[span.indices()].iter_mut().for_each(|count| *count += 1);
                self.loads += 1;
            }
        }
    }

    /// Notes that the latest access, which went by `route`, was a flat one.
    pub fn note_flat(&mut self, route: Route) {
        let untouched = Route::VectorAndLds.queues().filter(|it| !route.queues().contains(it));
        untouched.for_each(|queue| self.totals[queue].issued += 1);
    }

    /// Notes that the latest access, a vector load, also writes LDS.
    pub fn note_lds_write(&mut self, event: EventId) {
        if let Some(latest) = self.queues[0].back_mut() {
            latest.lds_write = Some(event);
        }
    }

    /// The writes of those loads to LDS that no wait has proved complete.
    pub fn lds_writes(&self) -> impl Iterator<Item = EventId> {
        self.queues[0].iter().filter_map(|it| it.lds_write)
    }

    /// Lets the event of the latest access complete with its LDS lanes alone.
    pub fn ignore_vector_lanes(&mut self) {
        if let Some(latest) = self.queues[0].back_mut() {
            latest.event = None;
        }
    }

    /// Retires what a wait proves complete, and passes on the events of those that were traced.
    /// The largest counts hold without any wait, since a counter can go no higher.
    pub fn wait(&mut self, counts: WaitCounts, mut completed: impl FnMut(EventKind)) {
        let scalars = if counts.lds_and_scalar == 0 { 0 } else { usize::MAX };
        let limits = [counts.vector_memory, counts.lds_and_scalar, scalars];
        for (queue, left) in limits.into_iter().enumerate() {
            let Totals { issued, retired } = &mut self.totals[queue];
            *retired = issued.saturating_sub(left).max(*retired);
            while self.queues[queue].len() > left
                && let Some(done) = self.queues[queue].pop_front()
            {
                if let Some(span) = done.result {
                    self.loading[span.indices()].iter_mut().for_each(|count| *count -= 1);
                    self.loads -= 1;
                }
                done.lds_write.map(EventKind::Completed).into_iter().for_each(&mut completed);
                let Some(event) = done.event else { continue };
                let other_side_pending = done.route == Route::VectorAndLds
                    && self.queues[1 - queue].iter().any(|other| other.event == done.event);
                completed(match other_side_pending {
                    true => EventKind::SideCompleted(event, [Unit::Vector, Unit::Lds][queue]),
                    false => EventKind::Completed(event),
                });
            }
        }
    }

    #[inline]
    pub fn any_load(&self) -> bool {
        self.loads > 0
    }

    /// Whether no wait has proved the operation at `site` complete.
    pub fn is_outstanding(&self, site: Site) -> bool {
        self.queues.iter().flatten().any(|it| it.site == site)
    }

    /// An operation of any kind that no wait has proved complete.
    pub fn any_outstanding(&self) -> Option<Site> {
        self.queues.iter().find_map(|queue| Some(queue.front()?.site))
    }

    /// An outstanding load into `span`, other than those that must complete before an operation
    /// which issues now by `route`.
    #[inline]
    pub fn conflict(&self, span: Span, route: Option<Route>) -> Option<Conflict> {
        if self.loading[span.indices()].iter().all(|&count| count == 0) {
            return None;
        }
        // The part of a flat access that is left on one side is in order with that side's later
        // operations, like any other there. Two flat accesses are, side by side.
        let in_order = |queue: usize, earlier: Route| match route {
            Some(Route::VectorAndLds) => earlier == Route::VectorAndLds,
            Some(Route::Scalar) | None => false,
            Some(Route::Sampler) => earlier == Route::Sampler,
            Some(side) => side.queues().contains(&queue) && earlier != Route::Sampler,
        };
        self.queues.iter().enumerate().find_map(|(queue, outstanding)| {
            let load = outstanding.iter().find(|it| {
                it.result.is_some_and(|result| result.overlaps(span)) && !in_order(queue, it.route)
            })?;
            let assumes_flat_order = load.serial < self.totals[queue].retired;
            Some(Conflict { load: load.site, assumes_flat_order })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_global_load_may_overwrite_a_flat_one_once_its_lds_lanes_are_done() {
        let (mut counters, v3) = (Counters::default(), Span { first: register::V0 + 3, count: 1 });
        let conflict = Some(Conflict { load: Site(7), assumes_flat_order: false });
        counters.issue(Site(7), Route::VectorAndLds, Some(v3), None);
        assert_eq!(counters.conflict(v3, Some(Route::Vector)), conflict);
        counters.wait(WaitCounts { vector_memory: 63, export: 7, lds_and_scalar: 0 }, |_| {});
        assert_eq!(counters.conflict(v3, Some(Route::Vector)), None);
        assert_eq!(counters.conflict(v3, Some(Route::Lds)), conflict);
        assert_eq!(counters.conflict(v3, None), conflict);
    }
}
