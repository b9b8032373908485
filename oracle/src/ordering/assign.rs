//! Assigns tested accesses to the source's atomics. One correct access cannot implement two
//! atomics, so a word may have too few of them even though each atomic has a correct candidate.

use std::collections::BTreeMap;

use wavesmith_device::EventId;

use super::align::{Check, Match};
use super::thread::Cell;
use super::violation::Violation;
use crate::OrderingRule;

/// Checks each atomic. If none of its candidates has the same effect and passes `check`, the
/// violation of the closest candidate is returned.
pub fn check_atomics(matches: &[Match], check: Check) -> Vec<Violation> {
    let closest = |matched: &Match| {
        let violations = matched.candidates(None, check).map(|(_, violation)| violation);
        violations.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(Violation::severity)
    };
    let violations: Vec<_> = matches.iter().filter_map(closest).collect();
    if violations.is_empty() { Vec::from_iter(shortage(matches, check)) } else { violations }
}

/// The violation on a word whose atomics cannot each have their own access that passes `check`.
fn shortage(matches: &[Match], check: Check) -> Option<Violation> {
    let mut words = BTreeMap::<Cell, Vec<&Match>>::new();
    for matched in matches.iter().filter(|it| it.is_ambiguous() && it.source.bytes().is_some()) {
        words.entry(matched.source.cell).or_default().push(matched);
    }
    let mut short = words.values().filter(|it| !has_enough(it, check));
    short.find_map(|atomics| likeliest(atomics, check)?.mildest)
}

/// Gives each atomic the first correct access that is left. This is enough for most words.
fn has_enough(atomics: &[&Match], check: Check) -> bool {
    let take = |taken, matched: &&Match| {
        let (id, _) =
            matched.candidates(taken, check).find(|(_, violation)| violation.is_none())?;
        Some(Some(id))
    };
    atomics.iter().try_fold(None, take).is_some()
}

/// A way to give each of a word's first atomics its own access, in order.
#[derive(Default)]
struct Pairing {
    last: Option<EventId>,
    /// Its violations that are not disputed.
    undisputed: usize,
    violations: usize,
    mildest: Option<Violation>,
}

impl Pairing {
    fn then(&self, access: EventId, violation: Option<Violation>) -> Self {
        let is_wrong = violation.as_ref().is_some_and(Violation::is_wrong);
        let undisputed = self.undisputed + usize::from(is_wrong);
        let violations = self.violations + usize::from(violation.is_some());
        let mildest = self.mildest.iter().cloned().chain(violation).min_by_key(Violation::severity);
        Self { last: Some(access), undisputed, violations, mildest }
    }

    fn cost(&self) -> (usize, usize, Option<OrderingRule>) {
        (self.undisputed, self.violations, self.mildest.as_ref().map(Violation::severity))
    }
}

/// The pairing with the fewest violations. The point at which the correct accesses run out is
/// misleading, because an atomic that lacks its own access takes the access of a later one.
fn likeliest(atomics: &[&Match], check: Check) -> Option<Pairing> {
    // Each ends later than the one before it, and costs less.
    let mut pairings = vec![Pairing::default()];
    for matched in atomics {
        let mut longer = Vec::<Pairing>::new();
        for (access, violation) in matched.candidates(None, check) {
            let earlier = &pairings[..pairings.partition_point(|it| it.last < Some(access))];
            let pairing = earlier.last().map(|it| it.then(access, violation));
            let is_cheaper =
                |it: &Pairing| longer.last().is_none_or(|best| it.cost() < best.cost());
            longer.extend(pairing.filter(is_cheaper));
        }
        pairings = longer;
    }
    pairings.pop()
}
