//! Checks machine code against IR. Here ordering comes from waits and cache operations. The rules
//! ask what is outstanding when an access issues, so the compiler is free to merge, split or move
//! the waits, and to omit them when nothing is outstanding.

use wavesmith_device::{
    AccessOp, Atomicity, CacheOp, EventId, Fence, Order, Scope, Semantics, Site, Spaces, Unit,
};
use wavesmith_gpu::{Cache, CacheSet, Chip, Generation, Sharers};

use super::align::{Alignment, Match};
use super::assign::check_atomics;
use super::motion;
use super::thread::{Cell, FenceAt, ThreadAccess};
use super::timeline::{Issued, Timeline};
use super::violation::{Operation, Violation};
use crate::OrderingRule;

/// What decides the sequences that machine code needs.
#[derive(Clone, Copy, Debug)]
pub struct Hardware {
    pub chip: Chip,
    /// Whether a group may span compute units (`tgsplit`, or RDNA's WGP mode).
    pub splits_groups: bool,
    /// Whether the kernel's launch bounds allow only one wave in a group.
    pub is_single_wave: bool,
    /// Whether the source's atomics reach the back end as `one-as`, though its trace does not say so.
    pub implies_one_address_space: bool,
}

/// The parts of the memory system that an operation must synchronise.
#[derive(Clone, Copy)]
struct Needs {
    /// The caches of which its scope has more than one, from the innermost. If there are any, global
    /// accesses must complete.
    caches: &'static [Cache],
    /// Those that an acquire through LDS must invalidate, because the waves of a group do not share them.
    group_caches: &'static [Cache],
    /// It orders LDS against global memory.
    lds: bool,
    /// It publishes LDS, which a global load may be writing.
    loads_to_lds: bool,
    /// What the mnemonic of a wait starts with.
    wait: &'static str,
}

impl Needs {
    fn global(self) -> bool {
        !self.caches.is_empty()
    }
}

impl Hardware {
    fn needs(self, scope: Scope, one_address_space: bool, spaces: Spaces) -> Needs {
        // A group of one wave needs only what wavefront scope does, unless a load to LDS runs beside it.
        let spans_waves = scope > Scope::Workgroup || !self.is_single_wave;
        let is_split = |cache: &Cache| {
            let narrowest = match cache.sharers {
                Sharers::ComputeUnit if self.splits_groups => Scope::Workgroup,
                Sharers::ComputeUnit | Sharers::ShaderArray | Sharers::Die => Scope::Agent,
                Sharers::Agent => Scope::System,
            };
            scope >= narrowest && spaces != Spaces::Lds && spans_waves
        };
        let all = self.chip.caches();
        let lds = scope >= Scope::Workgroup && !one_address_space && spaces == Spaces::All;
        Needs {
            caches: &all[..all.partition_point(is_split)],
            group_caches: &all[..usize::from(self.splits_groups && lds && spans_waves)],
            wait: if self.chip.generation() >= Generation::Gfx12 { "s_wait_" } else { "s_waitcnt" },
            lds: lds && spans_waves,
            loads_to_lds: lds || scope >= Scope::Workgroup && spaces == Spaces::Lds,
        }
    }

    fn needs_of_atomic(self, it: Atomicity) -> Needs {
        let implied = self.implies_one_address_space && it.order != Order::SeqCst;
        self.needs(it.scope, it.one_address_space || implied, Spaces::All)
    }
}

pub fn violations(
    alignment: &Alignment,
    timeline: &Timeline,
    hardware: Hardware,
) -> impl Iterator<Item = Violation> {
    let atomics = check_atomics(&alignment.matches, &|matched, tested| {
        let needs = hardware.needs_of_atomic(matched.required);
        let operation = Operation::of(matched.source, matched.required);
        let retry = (tested.access.op == AccessOp::CompareExchange).then_some(tested.site);
        let sequence = Sequence { alignment, timeline, operation, needs, retry };
        sequence.atomic(matched, tested).map(|violation| violation.at(tested.site))
    });
    let fences = alignment.fences.iter().flat_map(move |&source| {
        let Fence { scope, one_address_space, spaces, .. } = source.fence;
        let needs = hardware.needs(scope, one_address_space, spaces);
        let operation = Operation::of_fence(source);
        let sequence = Sequence { alignment, timeline, operation, needs, retry: None };
        [sequence.release_fence(source), sequence.acquire_fence(source)]
    });
    atomics.into_iter().chain(fences.flatten()).chain(alignment.dropped())
}

/// What is wrong with a vector access that must go past `caches`, if it does not. A write may go
/// through a cache that keeps nothing back.
pub fn stops_at_cache(tested: &ThreadAccess, caches: &[Cache]) -> Option<String> {
    let Semantics::Machine { unit: Unit::Vector | Unit::Flat, bypasses, .. } =
        tested.access.semantics
    else {
        return None;
    };
    let op = tested.access.op;
    let matters = |it: &&Cache| op == AccessOp::Load || it.completes_writes;
    let mut missed =
        caches.iter().rev().filter(matters).filter(|it| !bypasses.contains(it.sharers));
    let (&Cache { name, sharers, .. }, modifiers) = missed.find_map(|it| Some((it, it.bypass?)))?;
    // An atomic has another use for `sc0`.
    let scope = modifiers.trim_start_matches("sc0 ");
    Some(match op {
        AccessOp::Load => format!("lacks {modifiers}, so it can read a stale line from {name}"),
        AccessOp::Store => format!("lacks {modifiers}, so its value can remain in {name}"),
        _ if sharers == Sharers::Agent => {
            format!("lacks {scope}, so it is atomic only within its own GPU")
        }
        _ => format!("lacks {scope}, so it is atomic only among the waves that share its {name}"),
    })
}

/// The obligations of one source operation.
struct Sequence<'a> {
    alignment: &'a Alignment<'a>,
    timeline: &'a Timeline,
    operation: Operation,
    needs: Needs,
    /// The site of a compare-exchange, whose retries need no ordering among themselves.
    retry: Option<Site>,
}

impl Sequence<'_> {
    fn violation(&self, rule: OrderingRule, detail: &str) -> Violation {
        Violation::new(rule, self.operation, detail)
    }

    fn is_other(&self, access: &Issued<AccessOp>) -> bool {
        Some(access.site) != self.retry
    }

    fn atomic(&self, matched: &Match, tested: &ThreadAccess) -> Option<Violation> {
        let Atomicity { order, failure, .. } = matched.required;
        // A compare-exchange has one sequence for both of its outcomes.
        let exchanges = tested.access.op == AccessOp::CompareExchange;
        let acquires = order.acquires() || failure.is_some_and(Order::acquires);
        let is_loop = exchanges && matches!(matched.source.access.op, AccessOp::Rmw(_));
        // LDS is uncached and in order, and a group's global accesses go through one L1.
        let global = tested.cell != Cell::Lds;
        let loads = global && tested.access.op == AccessOp::Load;
        let releases = global && order.releases() && matched.source.access.op != AccessOp::Load;
        let is_blind = matches!(
            tested.access.semantics,
            Semantics::Machine { unit: Unit::Vector | Unit::Flat, returns: false, .. }
        );
        let checks = [
            global.then(|| self.bypass(matched, tested)),
            (loads && order == Order::SeqCst).then(|| self.sequential(matched, tested)),
            (is_loop && is_blind).then(|| {
                let detail = "became a compare-exchange that returns nothing, so the loop cannot tell whether to retry";
                Some(self.violation(OrderingRule::NotAtomic, detail))
            }),
            (releases && (tested.writes() || exchanges))
                .then(|| self.release(tested.id, (tested.id, tested.site))),
            (acquires && matched.source.reads())
                .then(|| self.acquire(tested, EventId(tested.id.0 + 1))),
        ];
        checks.into_iter().flatten().flatten().max_by_key(|it| it.rule)
    }

    fn bypass(&self, matched: &Match, tested: &ThreadAccess) -> Option<Violation> {
        let is_load = tested.access.op == AccessOp::Load;
        let rule = if is_load { OrderingRule::CachedAtomicLoad } else { OrderingRule::CachedWrite };
        let detail = match tested.access.semantics {
            Semantics::Machine { unit: Unit::Scalar, bypasses: CacheSet::NONE, .. }
                if matched.required.scope >= Scope::Workgroup =>
            {
                "became a scalar load, so it can read a stale line from the scalar cache".into()
            }
            _ => stops_at_cache(tested, self.needs.caches)?,
        };
        Some(self.violation(rule, &detail))
    }

    fn sequential(&self, matched: &Match, load: &ThreadAccess) -> Option<Violation> {
        let earlier = self.alignment.matches_before(matched.source.id).find(|it| {
            let reach = if it.source.cell == Cell::Lds { Scope::Workgroup } else { Scope::Agent };
            it.required.order == Order::SeqCst
                && it.required.scope >= matched.required.scope.min(reach)
        })?;
        let id = earlier.earliest().id;
        let global = self.timeline.global.get(id).filter(|_| self.needs.global());
        let pending = global.or(self.timeline.lds.get(id).filter(|_| self.needs.lds))?;
        let detail = "does not wait for an earlier sequentially consistent access to complete";
        (id < load.id && load.id < pending.done)
            .then(|| self.violation(OrderingRule::SequentialLoad, detail).at(pending.site))
    }

    /// What issued before `cut` must be visible to the scope by the time that `by` issues.
    fn release(&self, cut: EventId, (by, site): (EventId, Site)) -> Option<Violation> {
        let Timeline { global, loads, stores, lds, loads_to_lds, .. } = self.timeline;
        let of_global = "does not wait for an earlier global access to complete";
        let sides = [
            (self.needs.global(), global, of_global),
            (self.needs.global(), loads, of_global),
            (self.needs.global(), stores, of_global),
            (self.needs.lds, lds, "does not wait for an earlier LDS access to complete"),
            (
                self.needs.loads_to_lds,
                loads_to_lds,
                "does not wait for an earlier load to LDS to complete",
            ),
        ];
        for (needed, queue, detail) in sides {
            let last = queue.before(cut).find(|it| self.is_other(it));
            if let Some(pending) = last.filter(|it| needed && it.done > by) {
                let violation =
                    self.violation(OrderingRule::ReleaseSequence, detail).lacking(self.needs.wait);
                let loop_carried = self.timeline.loops_between(pending, (by, site));
                return Some(violation.outstanding(pending.site, loop_carried));
            }
        }
        // To write back one cache is to write back those within it.
        let (cache, instruction) =
            self.needs.caches.iter().rev().find_map(|it| Some((it, it.write_back?)))?;
        let write = global.before(cut).find(|it| self.is_other(it) && it.op != AccessOp::Load);
        let since = write.map_or(EventId(0), |it| it.id);
        let cleans = |it: &Issued<CacheOp>| matches!(it.op, CacheOp::WriteBack(caches) if caches.contains(cache.sharers));
        let Some(write_back) = self.timeline.cache_operations(since, by).find(cleans) else {
            let detail =
                format!("has no {instruction}, so earlier writes can remain in {}", cache.name);
            return Some(
                self.violation(OrderingRule::ReleaseSequence, &detail).lacking(instruction),
            );
        };
        let mnemonic = instruction.split(' ').next().unwrap_or(instruction);
        let detail = &format!("does not wait for its {mnemonic} to complete");
        (write_back.done > by).then(|| {
            self.violation(OrderingRule::WriteBackWait, detail).unawaited(mnemonic, write_back.site)
        })
    }

    /// Global accesses that issue at `from` or later must see what `read` has acquired.
    fn acquire(&self, read: &ThreadAccess, from: EventId) -> Option<Violation> {
        let Timeline { global, lds, barriers, .. } = self.timeline;
        let in_lds = read.cell == Cell::Lds;
        let (needed, queue) =
            if in_lds { (self.needs.lds, lds) } else { (self.needs.global(), global) };
        if !needed {
            return None;
        }
        let issued = queue.get(read.id);
        let done = issued.map_or(read.id, |it| it.done);
        let mut later = global.since(from).filter(|it| self.is_other(it)).peekable();
        if let Some((pending, next)) = issued.zip(later.peek().filter(|it| it.id < done)) {
            let detail = "does not wait for its read, so a later access can overtake it";
            let loop_carried = self.timeline.loops_between(pending, (next.id, next.site));
            let violation = self.violation(OrderingRule::AcquireSequence, detail).at(next.site);
            return Some(
                violation.lacking(self.needs.wait).outstanding(pending.site, loop_carried),
            );
        }
        // After a barrier, the group's other waves rely on this one's invalidates.
        let load = later.find(|it| it.op != AccessOp::Store).map(|it| (it.id, it.site));
        let barrier = barriers.since(from).next().map(|it| (it.id, it.site));
        let (deadline, site) = load.into_iter().chain(barrier).min()?;
        let caches = if in_lds { self.needs.group_caches } else { self.needs.caches };
        Some(self.invalidates(caches, done, Some(deadline))?.at(site))
    }

    /// Between two events, each cache must be invalidated no earlier than the one beyond it, from
    /// which another wave could otherwise fill it again.
    fn invalidates(
        &self,
        caches: &[Cache],
        after: EventId,
        before: Option<EventId>,
    ) -> Option<Violation> {
        let first = |cache: &Cache, after| {
            let empties = |it: &Issued<CacheOp>| matches!(it.op, CacheOp::Invalidate(caches) if caches.contains(cache.sharers));
            let first = self.timeline.caches.since(after).find(empties).map(|it| it.id);
            first.filter(|&it| before.is_none_or(|before| it < before))
        };
        let violation = |cache: &Cache, detail: String| {
            Some(self.violation(OrderingRule::AcquireSequence, &detail).lacking(cache.invalidate))
        };
        let (mut since, mut outer) = (after, "");
        for cache in caches.iter().rev() {
            let name = cache.name;
            match (first(cache, after), first(cache, since)) {
                (_, Some(id)) => (since, outer) = (id, name),
                (None, _) => {
                    let instruction = cache.invalidate;
                    return violation(
                        cache,
                        format!(
                            "has no {instruction}, so a later load can read a stale line from {name}"
                        ),
                    );
                }
                (Some(_), None) => {
                    return violation(
                        cache,
                        format!(
                            "invalidates {name} before {outer}, so {name} can be refilled with a stale line"
                        ),
                    );
                }
            }
        }
        None
    }

    /// A fence is no instruction, so it is checked between the accesses that must surround it.
    fn release_fence(&self, source: FenceAt) -> Option<Violation> {
        let order = Some(source.fence.order).filter(|it| it.releases())?;
        let next = self.alignment.after(source.id, |it| it.writes || order == Order::SeqCst)?;
        let last = motion::last_before(self.alignment, source.id, next);
        let cut = last.map_or(EventId(0), |id| EventId(id.0 + 1)).min(next.latest);
        Some(self.release(cut, (next.latest, next.site))?.at(next.site))
    }

    fn acquire_fence(&self, source: FenceAt) -> Option<Violation> {
        if !source.fence.order.acquires() || !(self.needs.global() || self.needs.lds) {
            return None;
        }
        let after_read = [false, true].into_iter().find_map(|in_lds| {
            let mut earlier = self.alignment.matches_before(source.id);
            let read =
                earlier.find(|it| it.source.reads() && (it.source.cell == Cell::Lds) == in_lds)?;
            let read = read.earliest();
            let from = motion::first_after(self.alignment, source.id).filter(|&it| it > read.id)?;
            Some(self.acquire(read, from)?.at(read.site))
        });
        after_read.or_else(|| self.acquire_barrier(source.id))
    }

    /// After a barrier, a fence acquires what the group's other waves released before it.
    fn acquire_barrier(&self, fence: EventId) -> Option<Violation> {
        let Alignment { source, tested, .. } = self.alignment;
        let latest = source.barriers.partition_point(|it| it.0 < fence).checked_sub(1)?;
        let is_kept = source.barriers.len() == tested.barriers.len();
        let &(barrier, site) = tested.barriers.get(latest).filter(|_| is_kept)?;
        let load_since =
            |from| self.timeline.global.since(from).find(|it| it.op != AccessOp::Store);
        // A load of what never changes may come before the fence, so the first load need not be the deadline.
        let (first, from) = (load_since(barrier)?, motion::first_after(self.alignment, fence));
        let load = from.and_then(|it| load_since(it.max(barrier)));
        // The next barrier's invalidate comes too late for a load before that barrier.
        let next = tested.barriers.get(latest + 1).map(|it| it.0).filter(|&it| first.id < it);
        let deadline = load.map(|it| it.id).into_iter().chain(next).min();
        let violation = self.invalidates(self.needs.caches, barrier, deadline)?;
        Some(violation.at(site).at(load.unwrap_or(first).site))
    }
}
