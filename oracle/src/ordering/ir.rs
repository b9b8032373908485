//! Checks IR against the source. In IR, every atomic and fence states its order and scope.

use wavesmith_device::{AccessOp, Atomicity, Fence, Order, Scope, Spaces};

use super::align::{Alignment, Anchor, Match};
use super::assign::check_atomics;
use super::thread::{FenceAt, ThreadAccess};
use super::violation::{Operation, Violation};
use crate::OrderingRule;
use crate::policy::Conventions;

pub fn violations(
    alignment: &Alignment,
    conventions: Conventions,
) -> impl Iterator<Item = Violation> {
    let atomics = check_atomics(&alignment.matches, |matched, tested| {
        atomic(matched, tested, conventions)
            .filter(|_| matched.required.scope > Scope::SingleThread)
    });
    let fences = alignment.fences.iter().filter_map(|&it| fence(alignment, it));
    atomics.into_iter().chain(fences).chain(alignment.dropped())
}

fn covers(given: Order, asked: Order) -> bool {
    given >= asked && (given.acquires() || !asked.acquires())
}

fn atomic(matched: &Match, tested: &ThreadAccess, conventions: Conventions) -> Option<Violation> {
    let (asked, given) = (matched.required, tested.atomicity()?);
    let on_failure = |it: Atomicity| it.failure.unwrap_or(it.order);
    // The failures of a loop that implements a read-modify-write are only retries.
    let may_fail = matched.source.access.op == AccessOp::CompareExchange;
    let (rule, detail) = if !covers(given.order, asked.order) {
        (OrderingRule::WeakerOrder, format!("was weakened to {}", given.order))
    } else if may_fail && !covers(on_failure(given), on_failure(asked)) {
        (
            OrderingRule::WeakerOrder,
            format!("has the failure order {} instead of {}", on_failure(given), on_failure(asked)),
        )
    } else if given.scope < asked.scope {
        (OrderingRule::NarrowerScope, format!("was narrowed to {} scope", given.scope))
    } else {
        let orders = asked.order.max(on_failure(asked)) > Order::Relaxed;
        return (given.one_address_space && orders && !asked.one_address_space).then(|| {
            let violation = matched.violation(
                OrderingRule::OneAddressSpace,
                tested,
                "has a one-as scope, so it orders only one address space",
            );
            violation.disputed_if(conventions.one_address_space)
        });
    };
    Some(matched.violation(rule, tested, detail))
}

/// A fence releases what precedes it to the next atomic write, and acquires from the last atomic
/// read for what follows. Each half may be done by any tested fence between those bounds.
fn fence(alignment: &Alignment, source: FenceAt) -> Option<Violation> {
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
        let violations = window.map(|tested| {
            let (rule, detail) = weakening(tested.fence, Fence { order, ..source.fence })?;
            Some(Violation::new(rule, Operation::of_fence(source), detail).at(tested.site))
        });
        let closest = violations.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|it| it.rule);
        let early = fences[..start].last().filter(|it| {
            let at_barrier = from.is_some_and(|from| {
                alignment.tested.barriers.iter().any(|&(id, _)| id == from.earliest)
            });
            at_barrier && order == Order::Acquire && weakening(it.fence, source.fence).is_none()
        });
        let early = early.map(|it| {
            Violation::new(
                OrderingRule::AcquireBeforeBarrier,
                Operation::of_fence(source),
                "was moved above its barrier",
            )
            .at(it.site)
        });
        early.or(closest).or_else(|| {
            matters.then(|| {
                Violation::new(
                    OrderingRule::WeakerOrder,
                    Operation::of_fence(source),
                    "was deleted or moved",
                )
            })
        })
    })
}

fn weakening(given: Fence, asked: Fence) -> Option<(OrderingRule, String)> {
    let fewer_spaces = given.one_address_space && !asked.one_address_space
        || ![Spaces::All, asked.spaces].contains(&given.spaces);
    if !covers(given.order, asked.order) {
        Some((OrderingRule::WeakerOrder, format!("was weakened to {}", given.order)))
    } else if given.scope < asked.scope {
        Some((OrderingRule::NarrowerScope, format!("was narrowed to {} scope", given.scope)))
    } else {
        fewer_spaces.then(|| {
            (OrderingRule::OneAddressSpace, "orders fewer address spaces than in the source".into())
        })
    }
}
