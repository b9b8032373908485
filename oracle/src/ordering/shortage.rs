//! One good access cannot stand for two atomics. This finds the words that have too few, and the
//! atomic that went without.

use std::collections::BTreeMap;

use wavesmith_device::EventId;

use super::align::Match;
use super::flaw::{Flaw, Kind};
use super::thread::{Cell, Touch};

/// The flaw of a word whose atomics cannot each have an access of their own that passes `check`.
pub fn find(matches: &[Match], check: &impl Fn(&Match, &Touch) -> Option<Flaw>) -> Option<Flaw> {
    let mut words = BTreeMap::<Cell, Vec<&Match>>::new();
    for matched in matches.iter().filter(|it| it.is_in_doubt() && it.source.bytes().is_some()) {
        words.entry(matched.source.cell).or_default().push(matched);
    }
    let mut short = words.values().filter(|it| !has_enough(it, check));
    short.find_map(|atomics| likeliest(atomics, check)?.mildest)
}

/// Each atomic takes the first good access that is left. Most words need nothing dearer.
fn has_enough(atomics: &[&Match], check: &impl Fn(&Match, &Touch) -> Option<Flaw>) -> bool {
    let take = |taken, matched: &&Match| {
        matched.candidates(taken, check).find(|(_, flaw)| flaw.is_none()).map(|(id, _)| Some(id))
    };
    atomics.iter().try_fold(None, take).is_some()
}

/// A way to give each of a word's first atomics its own access, in order.
#[derive(Default)]
struct Pairing {
    last: Option<EventId>,
    /// Its flaws that are not disputed.
    wrongs: usize,
    flaws: usize,
    mildest: Option<Flaw>,
}

impl Pairing {
    fn then(&self, access: EventId, flaw: Option<Flaw>) -> Self {
        Self {
            last: Some(access),
            wrongs: self.wrongs + usize::from(flaw.as_ref().is_some_and(Flaw::is_wrong)),
            flaws: self.flaws + usize::from(flaw.is_some()),
            mildest: self.mildest.clone().into_iter().chain(flaw).min_by_key(Flaw::distance),
        }
    }

    fn cost(&self) -> (usize, usize, Option<Kind>) {
        (self.wrongs, self.flaws, self.mildest.as_ref().map(Flaw::distance))
    }
}

/// The pairing with the fewest flaws. Where the good accesses run out is no guide: an atomic that
/// lacks its own takes a later one's, and so moves the blame.
fn likeliest(
    atomics: &[&Match],
    check: &impl Fn(&Match, &Touch) -> Option<Flaw>,
) -> Option<Pairing> {
    // Each ends later than the one before it, and costs less.
    let mut pairings = vec![Pairing::default()];
    for matched in atomics {
        let mut longer = Vec::<Pairing>::new();
        for (access, flaw) in matched.candidates(None, check) {
            let earlier = &pairings[..pairings.partition_point(|it| it.last < Some(access))];
            let pairing = earlier.last().map(|it| it.then(access, flaw));
            let is_cheaper =
                |it: &Pairing| longer.last().is_none_or(|best| it.cost() < best.cost());
            longer.extend(pairing.filter(is_cheaper));
        }
        pairings = longer;
    }
    pairings.pop()
}
