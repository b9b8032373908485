//! A thread's volatile accesses to global memory are all performed, one after the other. In machine
//! code each must also go past the caches, and complete before the next issues.
//!
//! Constant memory is left out, because the emulator does not trace it.

use wavesmith_device::{EventId, Semantics};
use wavesmith_gpu::Chip;

use super::align::Alignment;
use super::machine::stops_at_cache;
use super::thread::{Cell, ThreadAccess};
use super::timeline::Timeline;
use super::violation::{Operation, Violation};
use crate::OrderingRule;

pub fn in_ir(alignment: &Alignment) -> Option<Violation> {
    let stays_volatile = |it: &ThreadAccess| it.access.semantics == Semantics::Volatile;
    first_unmatched(alignment, stays_volatile, |it| it.id)
        .map(|it| it.violation(OrderingRule::VolatileAccess, IS_MISSING))
}

/// The requirements are added one by one, so that the first that cannot be met names the rule.
pub fn in_machine_code(
    alignment: &Alignment,
    timeline: &Timeline,
    chip: Chip,
) -> Option<Violation> {
    let uncached = |it: &ThreadAccess| stops_at_cache(it, chip.caches()).is_none();
    let done = |it: &ThreadAccess| timeline.global.get(it.id).map_or(it.id, |issued| issued.done);
    if let Some(unmatched) = first_unmatched(alignment, |_| true, |it| it.id) {
        return Some(unmatched.violation(OrderingRule::VolatileAccess, IS_MISSING));
    }
    if let Some(unmatched) = first_unmatched(alignment, uncached, |it| it.id) {
        let rule = if unmatched.source.writes() {
            OrderingRule::CachedWrite
        } else {
            OrderingRule::CachedVolatileLoad
        };
        let detail = unmatched.nearest.and_then(|it| stops_at_cache(it, chip.caches()));
        return Some(unmatched.violation(rule, detail.as_deref().unwrap_or("can stop at a cache")));
    }
    let unmatched = first_unmatched(alignment, uncached, done)?;
    let detail = "does not wait for an earlier volatile access to complete";
    Some(unmatched.violation(OrderingRule::VolatileWait, detail).at(unmatched.previous?.site))
}

const IS_MISSING: &str = "was deleted, made non-volatile or reordered with another volatile access";

/// A volatile access of the source for which no tested access is left.
struct Unmatched<'a> {
    source: &'a ThreadAccess<'a>,
    /// The tested access that implements the one before it.
    previous: Option<&'a ThreadAccess<'a>>,
    /// The first that follows that one and resembles it.
    nearest: Option<&'a ThreadAccess<'a>>,
}

impl Unmatched<'_> {
    fn violation(&self, rule: OrderingRule, detail: &str) -> Violation {
        let violation = Violation::new(rule, Operation::of_volatile(self.source), detail);
        self.nearest.into_iter().fold(violation, |violation, it| violation.at(it.site))
    }
}

/// Gives each volatile access the earliest tested one that `fits` and issues after the `end` of the
/// one before. No other choice leaves more room for the rest.
fn first_unmatched<'a>(
    alignment: &Alignment<'a>,
    fits: impl Fn(&ThreadAccess) -> bool,
    end: impl Fn(&ThreadAccess) -> EventId,
) -> Option<Unmatched<'a>> {
    let is_global = |it: &&ThreadAccess| {
        it.access.semantics == Semantics::Volatile
            && it.cell != Cell::Lds
            && !alignment.sharing.is_constant(it)
    };
    let mut previous: Option<&ThreadAccess> = None;
    for source in alignment.source.accesses.iter().filter(is_global) {
        let tested = alignment.tested.accesses_to(source.cell);
        let alike_after = |id: Option<EventId>| {
            let later = tested[tested.partition_point(|it| Some(it.id) <= id)..].iter();
            later.filter(|it| it.access.op == source.access.op && it.may_overlap(source))
        };
        let Some(next) = alike_after(previous.map(&end)).find(|it| fits(it)) else {
            let nearest = alike_after(previous.map(|it| it.id)).next();
            return Some(Unmatched { source, previous, nearest });
        };
        previous = Some(next);
    }
    None
}
