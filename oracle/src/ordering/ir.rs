//! From the source to IR, where every atomic and fence states its order and scope.

use wavesmith_device::{AccessOp, Atomicity, Fence, Order, Scope, Spaces};

use super::align::{Alignment, Anchor, Match};
use super::flaw::{Flaw, Kind, Operation};
use super::thread::{FenceAt, Touch};
use crate::policy::Dialect;

pub fn flaws(alignment: &Alignment, dialect: Dialect) -> impl Iterator<Item = Flaw> {
    let atomics = alignment.check_atomics(|matched, tested| {
        atomic(matched, tested, dialect).filter(|_| matched.demand.scope > Scope::SingleThread)
    });
    let fences = alignment.fences.iter().filter_map(|&it| fence(alignment, it));
    atomics.into_iter().chain(fences).chain(alignment.dropped())
}

fn covers(given: Order, asked: Order) -> bool {
    given >= asked && (given.acquires() || !asked.acquires())
}

fn atomic(matched: &Match, tested: &Touch, dialect: Dialect) -> Option<Flaw> {
    let (asked, given) = (matched.demand, tested.atomicity()?);
    let on_failure = |it: Atomicity| it.failure.unwrap_or(it.order);
    // The failures of a loop that stands for a read-modify-write are only retries.
    let may_fail = matched.source.access.op == AccessOp::CompareExchange;
    let (kind, detail) = if !covers(given.order, asked.order) {
        (Kind::Order, format!("is only {}", given.order))
    } else if may_fail && !covers(on_failure(given), on_failure(asked)) {
        (Kind::Order, format!("fails as {}, not {}", on_failure(given), on_failure(asked)))
    } else if given.scope < asked.scope {
        (Kind::Scope, format!("has only {} scope", given.scope))
    } else {
        let orders = asked.order.max(on_failure(asked)) > Order::Relaxed;
        return (given.one_address_space && orders && !asked.one_address_space).then(|| {
            let flaw =
                matched.flaw(Kind::OneAddressSpace, tested, "orders one address space alone");
            flaw.disputed_if(dialect.one_address_space)
        });
    };
    Some(matched.flaw(kind, tested, detail))
}

/// A fence releases what precedes it to the next atomic write, and acquires from the last atomic
/// read for what follows. Each half may be done by any tested fence between those bounds.
fn fence(alignment: &Alignment, source: FenceAt) -> Option<Flaw> {
    let order = source.fence.order;
    let before = |wanted: fn(&Anchor) -> bool| alignment.before(source.id, wanted);
    let after = |wanted: fn(&Anchor) -> bool| alignment.after(source.id, wanted);
    let (read, write) = (before(|it| it.reads), after(|it| it.writes));
    let (previous, next) = (before(|_| true), after(|_| true));
    let halves = [
        (order.releases(), Order::Release, [previous, write], write.is_some()),
        (order.acquires(), Order::Acquire, [read, next], read.is_some()),
        (order == Order::SeqCst, Order::SeqCst, [previous, next], previous.and(next).is_some()),
    ];
    halves.into_iter().filter(|half| half.0).find_map(|(_, order, [from, to], matters)| {
        let fences = &alignment.tested.fences;
        let start = fences.partition_point(|it| from.is_some_and(|from| it.id < from.earliest));
        let window = fences[start..].iter().take_while(|it| to.is_none_or(|to| it.id < to.latest));
        let flaws = window.map(|tested| {
            let (kind, detail) = shortfall(tested.fence, Fence { order, ..source.fence })?;
            Some(Flaw::new(kind, Operation::of_fence(source), detail).at(tested.site))
        });
        let closest = flaws.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|it| it.kind);
        let early = fences[..start].last().filter(|it| {
            let at_barrier = from.is_some_and(|from| {
                alignment.tested.barriers.iter().any(|&(id, _)| id == from.earliest)
            });
            at_barrier && order == Order::Acquire && shortfall(it.fence, source.fence).is_none()
        });
        let early = early.map(|it| {
            Flaw::new(Kind::EarlyAcquire, Operation::of_fence(source), "comes before its barrier")
                .at(it.site)
        });
        early.or(closest).or_else(|| {
            matters.then(|| Flaw::new(Kind::Order, Operation::of_fence(source), "is gone"))
        })
    })
}

fn shortfall(given: Fence, asked: Fence) -> Option<(Kind, String)> {
    let fewer_spaces = given.one_address_space && !asked.one_address_space
        || ![Spaces::All, asked.spaces].contains(&given.spaces);
    if !covers(given.order, asked.order) {
        Some((Kind::Order, format!("is only {}", given.order)))
    } else if given.scope < asked.scope {
        Some((Kind::Scope, format!("has only {} scope", given.scope)))
    } else {
        fewer_spaces.then(|| (Kind::OneAddressSpace, "orders fewer address spaces".into()))
    }
}
