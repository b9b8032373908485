//! Checks IR against the source. In IR, every atomic and fence states its order and scope.

use wavesmith_device::{AccessOp, Fence, Order, Scope, Spaces};

use super::align::{Alignment, Anchor, Match};
use super::assign::check_atomics;
use super::motion;
use super::thread::{FenceAt, ThreadAccess};
use super::violation::{Operation, Violation};
use crate::OrderingRule::{
    self, AcquireBeforeBarrier, NarrowerScope, OneAddressSpace, WeakerOrder,
};
use crate::policy::Conventions;

pub fn violations(
    alignment: &Alignment,
    conventions: Conventions,
) -> impl Iterator<Item = Violation> {
    let atomics = check_atomics(&alignment.matches, &|matched, tested| {
        atomic(matched, tested, conventions)
            .filter(|_| matched.required.scope > Scope::SingleThread)
    });
    let fences = alignment.fences.iter().filter_map(|&it| fence(alignment, it));
    atomics.into_iter().chain(fences).chain(alignment.dropped())
}

/// A broken rule, and the words that describe it.
type Weakening = (OrderingRule, String);

fn weaker_order(what: &str, given: Order, asked: Order) -> Option<Weakening> {
    let covers = given >= asked && (given.acquires() || !asked.acquires());
    (!covers).then(|| (WeakerOrder, format!("had its {what} weakened to {given}")))
}

fn narrower_scope(given: Scope, asked: Scope) -> Option<Weakening> {
    (given < asked).then(|| (NarrowerScope, format!("was narrowed to {given} scope")))
}

fn atomic(matched: &Match, tested: &ThreadAccess, conventions: Conventions) -> Option<Violation> {
    let (asked, given) = (matched.required, tested.atomicity()?);
    let [asked_failure, given_failure] = [asked, given].map(|it| it.failure.unwrap_or(it.order));
    // The failures of a loop that implements a read-modify-write are only retries.
    let may_fail = matched.source.access.op == AccessOp::CompareExchange;
    let orders = asked.order.max(asked_failure) > Order::Relaxed;
    let one_space = given.one_address_space && orders && !asked.one_address_space;
    let one_as = "has a one-as scope, so it orders only one address space";
    let (rule, detail) = weaker_order("order", given.order, asked.order)
        .or_else(|| {
            weaker_order("failure order", given_failure, asked_failure).filter(|_| may_fail)
        })
        .or_else(|| narrower_scope(given.scope, asked.scope))
        .or_else(|| one_space.then(|| (OneAddressSpace, one_as.into())))?;
    let is_disputed = rule == OneAddressSpace && conventions.one_address_space;
    Some(matched.violation(rule, tested, &detail).disputed_if(is_disputed))
}

/// A fence releases what precedes it to the next atomic write, and acquires from the last atomic
/// read for what follows. Each half may be done by any tested fence between those bounds.
fn fence(alignment: &Alignment, source: FenceAt) -> Option<Violation> {
    let order = source.fence.order;
    let before = |wanted: fn(&Anchor) -> bool| alignment.before(source.id, wanted);
    let after = |wanted: fn(&Anchor) -> bool| alignment.after(source.id, wanted);
    let (read, write) = (before(|it| it.reads), after(|it| it.writes));
    let (previous, next) = (before(|_| true), after(|_| true));
    let violation = |rule, detail: &str| Violation::new(rule, Operation::of_fence(source), detail);
    // One fence can do the work of another only if no shared access lies between them.
    let [last_shared, next_shared] = match alignment.fences.len() {
        1 => [None; 2],
        _ => motion::among_shared(alignment, source.id),
    };
    let halves = [
        (order.releases(), Order::Release, [previous, write], write.is_some()),
        (order.acquires(), Order::Acquire, [read, next], read.is_some()),
        (order == Order::SeqCst, Order::SeqCst, [previous, next], previous.and(next).is_some()),
    ];
    halves.into_iter().filter(|half| half.0).find_map(|(_, order, [from, to], matters)| {
        let fences = &alignment.tested.fences;
        let start = fences.partition_point(|it| from.is_some_and(|from| it.id < from.earliest));
        let window = fences[start..].iter().take_while(|it| to.is_none_or(|to| it.id < to.latest));
        let window = window.filter(|it| match order {
            Order::Release => last_shared.is_none_or(|access| access < it.id),
            Order::Acquire => next_shared.is_none_or(|access| it.id < access),
            _ => true,
        });
        let violations = window.map(|tested| {
            let (rule, detail) = weakening(tested.fence, Fence { order, ..source.fence })?;
            Some(violation(rule, &detail).at(tested.site))
        });
        let closest = violations.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|it| it.rule);
        let early = fences[..start].last().filter(|it| {
            let at_barrier = from.is_some_and(|from| {
                alignment.tested.barriers.iter().any(|&(id, _)| id == from.earliest)
            });
            at_barrier && order == Order::Acquire && weakening(it.fence, source.fence).is_none()
        });
        let early = early
            .map(|it| violation(AcquireBeforeBarrier, "was moved above its barrier").at(it.site));
        early
            .or(closest)
            .or_else(|| matters.then(|| violation(WeakerOrder, "was deleted or moved")))
    })
}

fn weakening(given: Fence, asked: Fence) -> Option<Weakening> {
    let fewer_spaces = given.one_address_space && !asked.one_address_space
        || ![Spaces::All, asked.spaces].contains(&given.spaces);
    let detail = "orders fewer address spaces than in the source";
    weaker_order("order", given.order, asked.order)
        .or_else(|| narrower_scope(given.scope, asked.scope))
        .or_else(|| fewer_spaces.then(|| (OneAddressSpace, detail.into())))
}
