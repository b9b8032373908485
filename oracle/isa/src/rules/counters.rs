//! The wait counters: which memory operations of a wave a wait has proved complete.
//!
//! The operations on one counter complete in order, except that scalar loads complete in any order.
//! A wait for a count of N therefore proves an operation complete if N later ones have issued on its
//! counter. A flat access counts only on the sides that its lanes really touched, as it may leave
//! the other counter at once.

use std::collections::VecDeque;

use wavesmith_device::{EventId, EventKind, Site, Unit};
use wavesmith_gpu::Generation;

use crate::instruction::{Subregister, WaitCounts, register};
use crate::table::Counter;

/// The paths by which an operation goes to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Vector,
    /// It may write its registers out of order with [`Route::Vector`], even where they share a counter.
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
}

/// A memory operation as the counters see it.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub site: Site,
    pub route: Route,
    /// Whether it brings nothing back, so that RDNA counts it with the stores.
    pub is_write: bool,
    pub result: Option<Subregister>,
    pub event: Option<EventId>,
}

impl Operation {
    pub fn new(site: Site, route: Route) -> Self {
        Self { site, route, is_write: false, result: None, event: None }
    }
}

#[derive(Clone, Copy, Debug)]
struct Outstanding {
    operation: Operation,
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
    generation: Generation,
    /// For each [`Counter`], the operations not yet proved complete, oldest first.
    queues: [VecDeque<Outstanding>; Counter::ALL.len()],
    totals: [Totals; Counter::ALL.len()],
    /// The counter that the latest operation has, or would have, on the vector side.
    latest: Counter,
    /// For each register, how many entries of the queues will write it.
    loading: [u32; register::END as usize],
    /// How many entries will write any register.
    loads: usize,
}

impl Counters {
    pub fn new(generation: Generation) -> Self {
        let (queues, totals) = Default::default();
        Self { generation, queues, totals, latest: Counter::Load, loading: [0; _], loads: 0 }
    }

    pub fn issue(&mut self, operation: Operation) {
        self.latest = match (self.generation, operation.route) {
            (Generation::Gfx9, _) => Counter::Load,
            (Generation::Gfx12, Route::Sampler) => Counter::Sample,
            _ if operation.is_write => Counter::Store,
            _ => Counter::Load,
        };
        let counters: &[Counter] = match operation.route {
            Route::Vector | Route::Sampler => &[self.latest],
            Route::Lds => &[Counter::Lds],
            Route::VectorAndLds => &[self.latest, Counter::Lds],
            Route::Scalar => &[Counter::Scalar],
        };
        for queue in counters.iter().map(|&it| it as usize) {
            let serial = self.totals[queue].issued;
            self.totals[queue].issued += 1;
            self.queues[queue].push_back(Outstanding { operation, lds_write: None, serial });
            if let Some(Subregister { span, .. }) = operation.result {
                self.loading[span.indices()].iter_mut().for_each(|count| *count += 1);
                self.loads += 1;
            }
        }
    }

    /// Notes that the latest access, which went by `route`, was a flat one.
    pub fn note_flat(&mut self, route: Route) {
        match route {
            Route::VectorAndLds => {}
            Route::Lds => self.totals[self.latest as usize].issued += 1,
            _ => self.totals[Counter::Lds as usize].issued += 1,
        }
    }

    /// Notes that the latest access, a vector load, also writes LDS.
    pub fn note_lds_write(&mut self, event: EventId) {
        if let Some(latest) = self.queues[self.latest as usize].back_mut() {
            latest.lds_write = Some(event);
        }
    }

    /// The writes of those loads to LDS that no wait has proved complete.
    pub fn lds_writes(&self) -> impl Iterator<Item = EventId> {
        self.queues[Counter::Load as usize].iter().filter_map(|it| it.lds_write)
    }

    /// Lets the event of the latest access complete with its LDS lanes alone.
    pub fn ignore_vector_lanes(&mut self) {
        if let Some(latest) = self.queues[self.latest as usize].back_mut() {
            latest.operation.event = None;
        }
    }

    /// Retires what a wait proves complete, and passes on the events of those that were traced.
    pub fn wait(&mut self, counts: WaitCounts, mut completed: impl FnMut(EventKind)) {
        for counter in Counter::ALL {
            let (queue, left) = (counter as usize, counts.get(counter));
            if counter == Counter::Scalar && left != 0 {
                continue;
            }
            let Totals { issued, retired } = &mut self.totals[queue];
            *retired = issued.saturating_sub(left).max(*retired);
            while self.queues[queue].len() > left
                && let Some(Outstanding { operation: done, lds_write, .. }) =
                    self.queues[queue].pop_front()
            {
                if let Some(Subregister { span, .. }) = done.result {
                    self.loading[span.indices()].iter_mut().for_each(|count| *count -= 1);
                    self.loads -= 1;
                }
                lds_write.map(EventKind::Completed).into_iter().for_each(&mut completed);
                let Some(event) = done.event else { continue };
                let other_side_pending = done.route == Route::VectorAndLds
                    && self.operations().any(|it| it.event == done.event);
                let side = if counter == Counter::Lds { Unit::Lds } else { Unit::Vector };
                completed(match other_side_pending {
                    true => EventKind::SideCompleted(event, side),
                    false => EventKind::Completed(event),
                });
            }
        }
    }

    fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.queues.iter().flatten().map(|it| &it.operation)
    }

    #[inline]
    pub fn any_load(&self) -> bool {
        self.loads > 0
    }

    /// Whether no wait has proved the operation at `site` complete.
    pub fn is_outstanding(&self, site: Site) -> bool {
        self.operations().any(|it| it.site == site)
    }

    /// An operation of any kind that no wait has proved complete.
    pub fn any_outstanding(&self) -> Option<Site> {
        self.operations().next().map(|it| it.site)
    }

    /// An outstanding load into `used`, other than those that must complete before an operation
    /// which issues now by `route`.
    #[inline]
    pub fn conflict(&self, used: Subregister, route: Option<Route>) -> Option<Conflict> {
        if self.loading[used.span.indices()].iter().all(|&count| count == 0) {
            return None;
        }
        // From GFX11 on, a memory instruction may use one half of a register while the other loads. The VALU
        // may not, since a load writes all 32 bits back (LLVM's `D16Writes32BitVgpr`, and its pull request 194477).
        let used = if self.generation >= Generation::Gfx11 { used } else { used.span.into() };
        // The part of a flat access that is left on one side is in order with that side's later
        // operations, like any other there. Two flat accesses are, side by side.
        let in_order = |counter, earlier: Route| match route {
            Some(Route::Scalar) | None => false,
            Some(Route::Lds) => counter == Counter::Lds,
            // LLVM's `VmemWriteVgprInOrder` ends with GFX11.
            _ if self.generation >= Generation::Gfx12 => false,
            Some(Route::Vector) => counter == Counter::Load && earlier != Route::Sampler,
            Some(same) => earlier == same,
        };
        Counter::ALL.into_iter().find_map(|counter| {
            let load = self.queues[counter as usize].iter().find(
                |Outstanding { operation: it, .. }| {
                    it.result.is_some_and(|it| it.overlaps(used)) && !in_order(counter, it.route)
                },
            )?;
            let assumes_flat_order = load.serial < self.totals[counter as usize].retired;
            Some(Conflict { load: load.operation.site, assumes_flat_order })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instruction::Span;
    use crate::table::Awaited;

    #[test]
    fn a_global_load_may_overwrite_a_flat_one_once_its_lds_lanes_are_done() {
        let (mut counters, v3) =
            (Counters::new(Generation::Gfx9), Span { first: register::V0 + 3, count: 1 }.into());
        let conflict = Some(Conflict { load: Site(7), assumes_flat_order: false });
        counters
            .issue(Operation { result: Some(v3), ..Operation::new(Site(7), Route::VectorAndLds) });
        assert_eq!(counters.conflict(v3, Some(Route::Vector)), conflict);
        counters.wait(WaitCounts::of(Awaited::Each(&[Counter::Lds]), 0, Generation::Gfx9), |_| {});
        assert_eq!(counters.conflict(v3, Some(Route::Vector)), None);
        assert_eq!(counters.conflict(v3, Some(Route::Lds)), conflict);
        assert_eq!(counters.conflict(v3, None), conflict);
    }
}
