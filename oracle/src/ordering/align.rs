//! Finds, for each atomic of a source thread, the tested accesses that can stand for it.
//!
//! A thread's atomics on one cell stay in order, so they are a subsequence of its tested accesses
//! to that cell. Matching greedily from the front gives the earliest place that each can have, and
//! from the back the latest. Seed loads, retries and plain neighbours only widen that window.

use std::collections::BTreeMap;
use std::ops::Range;

use wavesmith_device::{AccessOp, Atomicity, EventId, RmwOp, Scope, Semantics, Site};

use super::flaw::{Flaw, Kind, Operation};
use super::sharing::Sharing;
use super::shortage;
use super::thread::{Cell, FenceAt, Thread, Touch};

/// How much a tested access must resemble a source atomic to stand for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    /// As for `Kind`, and a load or store has the same value. This stands in for an address.
    Value,
    /// It is an access of a kind that a correct compiler might use.
    Kind,
    /// It has the atomic's effect on memory, by whatever means.
    Effect,
    /// As for `Kind`, or it is a load in place of a minimum or maximum. A library may skip the write
    /// when that would change nothing, which at a contended place depends on the schedule.
    EarlyExit,
}

impl Likeness {
    /// Those to try in `cell`, in turn.
    fn tiers(cell: Cell) -> [Self; 3] {
        match cell {
            Cell::Word(_) => [Self::Kind, Self::Effect, Self::EarlyExit],
            Cell::Variables | Cell::Lds => [Self::Value, Self::Kind, Self::EarlyExit],
        }
    }

    fn holds(self, source: &Touch, tested: &Touch) -> bool {
        let (ours, theirs) = (source.lane, tested.lane);
        let plain = matches!(tested.access.semantics, Semantics::Plain | Semantics::Volatile);
        let settled = |bits: Option<u64>| bits.map(|it| without_open_bits(it, source.access.size));
        let same = |a, b| self != Self::Value || settled(a) == settled(b);
        let fits = match source.access.op {
            _ if self == Self::Effect => tested.writes() || !source.changes(),
            _ if plain => false,
            AccessOp::Load => tested.reads() && same(ours.seen, theirs.seen),
            // A store to a variable that nothing else reads may be deleted, and without an address
            // another variable's read-modify-write must not be taken for it.
            AccessOp::Store if source.bytes().is_none() && tested.reads() => false,
            AccessOp::Store => tested.writes() && same(ours.left, theirs.left),
            AccessOp::CompareExchange => tested.access.op == AccessOp::CompareExchange,
            AccessOp::Rmw(op) => match tested.access.op {
                AccessOp::Rmw(_) | AccessOp::CompareExchange => tested.writes(),
                AccessOp::Load => {
                    let exits_early = self == Self::EarlyExit && keeps_an_extreme(op);
                    (exits_early || !source.changes()) && !tested.is_scalar()
                }
                AccessOp::Store => may_become_store(source) && ours.left == theirs.left,
            },
        };
        fits && source.may_overlap(tested)
    }
}

fn keeps_an_extreme(op: RmwOp) -> bool {
    use RmwOp::{FMax, FMin, Max, Min, UMax, UMin};
    matches!(op, Min | Max | UMin | UMax | FMin | FMax)
}

/// Should `bits` be a float, two right executions may differ in the sign of a zero and in a NaN's
/// payload. A trace has no types, so every value is taken for one.
fn without_open_bits(bits: u64, size: u32) -> u64 {
    let infinity = match size {
        2 => 0x7c00,
        4 => f32::INFINITY.to_bits().into(),
        8 => f64::INFINITY.to_bits(),
        _ => return bits,
    };
    match bits & !(1 << (8 * size - 1)) {
        0 => 0,
        magnitude if magnitude > infinity => infinity + 1,
        _ => bits,
    }
}

/// Whether it is a read-modify-write that, for some operand, leaves a value that does not depend
/// on the old one. If that is unused, a store will do.
fn may_become_store(source: &Touch) -> bool {
    use RmwOp::{Add, Sub, Xor};
    !matches!(source.access.op, AccessOp::Rmw(Add | Sub | Xor) | AccessOp::CompareExchange)
        && source.atomicity().is_some_and(|it| !it.order.acquires())
}

/// A source atomic, and the tested accesses among which its counterpart is.
pub struct Match<'a> {
    pub source: &'a Touch<'a>,
    /// What it asks for. LDS reaches no further than the group.
    pub demand: Atomicity,
    window: &'a [Touch<'a>],
    likeness: Likeness,
}

impl<'a> Match<'a> {
    pub fn earliest(&self) -> &'a Touch<'a> {
        &self.window[0]
    }

    pub fn latest(&self) -> &'a Touch<'a> {
        &self.window[self.window.len() - 1]
    }

    /// Whether more than one access could be its counterpart.
    pub fn is_in_doubt(&self) -> bool {
        self.window.len() > 1
    }

    pub fn flaw(&self, kind: Kind, tested: &Touch, detail: impl Into<String>) -> Flaw {
        Flaw::new(kind, Operation::of(self.source, self.demand), detail).at(tested.site)
    }

    /// The candidates that follow `after`, each with its worst flaw.
    pub fn candidates(
        &self,
        after: Option<EventId>,
        check: &impl Fn(&Match, &Touch) -> Option<Flaw>,
    ) -> impl Iterator<Item = (EventId, Option<Flaw>)> {
        let later = &self.window[self.window.partition_point(|it| Some(it.id) <= after)..];
        later.iter().filter(|it| self.likeness.holds(self.source, it)).map(move |tested| {
            let flaws = self.check_kind(tested).into_iter().chain(check(self, tested));
            (tested.id, flaws.max_by_key(|it| it.kind))
        })
    }

    fn check_kind(&self, tested: &Touch) -> Option<Flaw> {
        let updates = !matches!(self.source.access.op, AccessOp::Load | AccessOp::Store);
        let is_relaxed = tested.atomicity().is_some_and(|it| !it.order.acquires());
        let (kind, detail) = match tested.access.op {
            _ if self.demand.scope == Scope::SingleThread => return None,
            _ if matches!(tested.access.semantics, Semantics::Plain | Semantics::Volatile) => {
                (Kind::NotAtomic, "became a plain access")
            }
            AccessOp::Store if updates && !may_become_store(self.source) => {
                (Kind::NotAtomic, "became a separate store")
            }
            AccessOp::Load if updates && self.source.writes() && self.demand.order.releases() => {
                (Kind::NotAtomic, "became a load, which cannot release")
            }
            AccessOp::Load
                if updates
                    && self.demand.failure.is_none()
                    && self.demand.order.acquires()
                    && is_relaxed =>
            {
                (Kind::NotAtomic, "became a load that does not acquire")
            }
            AccessOp::Load if updates => (Kind::BecameLoad, "became a load"),
            _ => return None,
        };
        Some(self.flaw(kind, tested, detail))
    }
}

/// A source atomic or barrier, and the bounds on its place in the tested trace.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub source: EventId,
    pub earliest: EventId,
    pub latest: EventId,
    /// The tested instruction at `latest`.
    pub site: Site,
    pub reads: bool,
    pub writes: bool,
}

/// Why some of a thread's synchronisation could not be checked.
#[derive(Clone, Copy, strum::Display)]
pub enum Doubt {
    #[strum(to_string = "a thread may have taken another path than in the source")]
    OtherPath,
    #[strum(to_string = "an atomic of the source has no counterpart")]
    Unmatched,
    #[strum(to_string = "a wave passes another number of barriers than in the source")]
    Barriers,
}

/// One thread in the source and in the tested code.
pub struct Alignment<'a> {
    pub source: &'a Thread<'a>,
    pub tested: &'a Thread<'a>,
    pub sharing: &'a Sharing<'a>,
    /// In the source's order, as are the lists below.
    pub matches: Vec<Match<'a>>,
    /// The source's fences that the tested thread must also have passed.
    pub fences: Vec<FenceAt>,
    pub doubt: Option<Doubt>,
    anchors: Vec<Anchor>,
    /// Releases to a buffer of which nothing is left.
    dropped: Vec<&'a Touch<'a>>,
}

impl<'a> Alignment<'a> {
    pub fn new([source, tested]: &'a [Thread<'a>; 2], sharing: &'a Sharing<'a>) -> Self {
        let (cells, retries) = atomics_by_cell(source, sharing);
        let keeps_barriers = source.barriers.len() == tested.barriers.len();
        let (mut matches, mut unmatched) = (Vec::new(), Vec::new());
        for (cell, mut atomics) in cells {
            let embed = |atomics: &[&'a Touch<'a>]| {
                Likeness::tiers(cell).into_iter().find_map(|tier| {
                    // The schedule decides the values at a contended place.
                    let likeness = |it: &Touch| match tier {
                        Likeness::Value if sharing.is_contended(source.wave, it) => Likeness::Kind,
                        Likeness::EarlyExit if !sharing.is_contended(source.wave, it) => {
                            Likeness::Kind
                        }
                        _ => tier,
                    };
                    embed(atomics, tested.touches_of(cell), likeness, keeps_barriers)
                })
            };
            let found = embed(&atomics).or_else(|| {
                atomics.retain(|it| !may_be_deleted(source, it, sharing));
                embed(&atomics)
            });
            match found {
                Some(found) => matches.extend(found),
                None => unmatched.extend(atomics),
            }
        }
        matches.sort_by_key(|it| it.source.id);
        let mut fences = source.fences.clone();
        fences.retain(|it| {
            it.fence.scope > Scope::SingleThread
                && !retries.iter().any(|span| span.contains(&it.id))
        });
        // Where the schedule may decide a path, what is missing may lie on another.
        let is_lost = !unmatched.is_empty() && sharing.waves_meet();
        if is_lost {
            fences.clear();
        }
        let is_dropped = |it: &mut &Touch| {
            let gone = it.bytes().is_some() && tested.touches_of(it.cell).is_empty();
            !is_lost && gone && it.writes() && it.atomicity().is_some_and(|it| it.order.releases())
        };
        let dropped = unmatched.extract_if(.., is_dropped).collect();
        let doubt = match unmatched[..] {
            [_, ..] => Some(Doubt::Unmatched),
            [] => (!keeps_barriers && sharing.needs_barriers()).then_some(Doubt::Barriers),
        };
        let barriers = source.barriers.iter().zip(&tested.barriers).filter(|_| keeps_barriers);
        let anchors = anchors(&matches, barriers);
        Self { source, tested, sharing, matches, fences, doubt, anchors, dropped }
    }

    /// Whether there is a sign that the schedule led the two threads along different paths.
    pub fn may_have_diverged(&self) -> bool {
        !write_the_same_words(self.source, self.tested) && self.sharing.waves_meet()
    }

    /// For each atomic with no candidate that does what it does and passes `check`, the flaw of the
    /// one that comes closest.
    pub fn check_atomics(&self, check: impl Fn(&Match, &Touch) -> Option<Flaw>) -> Vec<Flaw> {
        let closest = |matched: &Match| {
            let flaws = matched.candidates(None, &check).map(|(_, flaw)| flaw);
            flaws.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(Flaw::distance)
        };
        let flaws: Vec<_> = self.matches.iter().filter_map(closest).collect();
        if flaws.is_empty() { Vec::from_iter(shortage::find(&self.matches, &check)) } else { flaws }
    }

    /// The nearest anchor that is `wanted` before the source event `id`.
    pub fn before(&self, id: EventId, wanted: impl Fn(&Anchor) -> bool) -> Option<Anchor> {
        let end = self.anchors.partition_point(|it| it.source < id);
        self.anchors[..end].iter().copied().rfind(wanted)
    }

    /// The nearest anchor that is `wanted` after the source event `id`.
    pub fn after(&self, id: EventId, wanted: impl Fn(&Anchor) -> bool) -> Option<Anchor> {
        let start = self.anchors.partition_point(|it| it.source <= id);
        self.anchors[start..].iter().copied().find(wanted)
    }

    /// The matches before the source event `id`, nearest first.
    pub fn matches_before(&self, id: EventId) -> impl Iterator<Item = &Match<'a>> {
        self.matches[..self.matches.partition_point(|it| it.source.id < id)].iter().rev()
    }

    /// The flaws of the releases that are gone.
    pub fn dropped(&self) -> impl Iterator<Item = Flaw> {
        self.dropped.iter().filter_map(|source| {
            Some(Flaw::new(Kind::NotAtomic, Operation::of(source, source.atomicity()?), "is gone"))
        })
    }
}

/// Whether no other thread can synchronise with an atomic of `thread`. The optimiser deletes a
/// variable that is only written, with its atomic stores.
fn may_be_deleted(thread: &Thread, atomic: &Touch, sharing: &Sharing) -> bool {
    let is_unread = || atomic.bytes().is_none() && !sharing.is_observed(thread.wave, atomic);
    atomic.atomicity().is_some_and(|it| it.scope == Scope::SingleThread) || is_unread()
}

fn write_the_same_words(source: &Thread, tested: &Thread) -> bool {
    let within = |ours: &Thread, theirs: &Thread| {
        let stores = ours.touches.iter().filter(|it| it.access.op == AccessOp::Store);
        let mut cells = stores.map(|it| it.cell).filter(|it| matches!(it, Cell::Word(_)));
        cells.all(|cell| !theirs.touches_of(cell).is_empty())
    };
    within(source, tested) && within(tested, source)
}

type ByCell<'a> = BTreeMap<Cell, Vec<&'a Touch<'a>>>;

/// The thread's atomics. How often it polls or retries a contended place depends on the schedule,
/// so only the last try is kept, and the stretches between tries are given too.
fn atomics_by_cell<'a>(source: &'a Thread, sharing: &Sharing) -> (ByCell<'a>, Vec<Range<EventId>>) {
    let (mut cells, mut retries) = (ByCell::new(), Vec::<Range<EventId>>::new());
    for touch in source.touches.iter().filter(|it| it.atomicity().is_some()) {
        let atomics = cells.entry(touch.cell).or_default();
        let may_retry = || touch.bytes().is_none() || sharing.is_contended(source.wave, touch);
        if let Some(first) = start_of_try(atomics, touch).filter(|_| may_retry()) {
            let tried = atomics[first].id;
            let start = retries.pop_if(|it| it.end == tried).map_or(tried, |it| it.start);
            retries.push(start..touch.id);
            atomics.truncate(first);
        }
        atomics.push(touch);
    }
    (cells, retries)
}

/// Where the try that `next` repeats starts among `earlier`. A try changes nothing: it is one
/// access, or a load and then a compare-exchange, as a library spells a read-modify-write.
fn start_of_try(earlier: &[&Touch], next: &Touch) -> Option<usize> {
    let is_idle =
        |it: &Touch| (it.epoch, it.lane.place) == (next.epoch, next.lane.place) && !it.changes();
    let exchanges = |it: &Touch| it.access.op == AccessOp::CompareExchange;
    match *earlier {
        [.., last] if is_idle(last) && last.site == next.site => Some(earlier.len() - 1),
        [.., load, last]
            if is_idle(load) && load.site == next.site && is_idle(last) && exchanges(last) =>
        {
            Some(earlier.len() - 2)
        }
        _ => None,
    }
}

fn embed<'a>(
    atomics: &[&'a Touch<'a>],
    tested: &'a [Touch<'a>],
    likeness: impl Fn(&Touch) -> Likeness,
    keeps_barriers: bool,
) -> Option<Vec<Match<'a>>> {
    let fits = |source: &Touch, index: usize| {
        (!keeps_barriers || source.epoch == tested[index].epoch)
            && likeness(source).holds(source, &tested[index])
    };
    let (mut forward, mut backward) = (0..tested.len(), 0..tested.len());
    let earliest = atomics.iter().map(|source| forward.find(|&it| fits(source, it)));
    let earliest: Vec<usize> = earliest.collect::<Option<_>>()?;
    let matches = atomics.iter().zip(earliest).rev().map(|(&source, earliest)| {
        let latest = backward.rfind(|&it| fits(source, it))?;
        let mut demand = source.atomicity()?;
        if source.cell == Cell::Lds {
            demand.scope = demand.scope.min(Scope::Workgroup);
        }
        Some(Match {
            source,
            demand,
            window: &tested[earliest..=latest],
            likeness: likeness(source),
        })
    });
    matches.collect()
}

fn anchors<'a>(
    matches: &[Match],
    barriers: impl Iterator<Item = (&'a (EventId, Site), &'a (EventId, Site))>,
) -> Vec<Anchor> {
    let atomics = matches.iter().map(|it| Anchor {
        source: it.source.id,
        earliest: it.earliest().id,
        latest: it.latest().id,
        site: it.latest().site,
        reads: it.source.reads(),
        writes: it.source.writes(),
    });
    let barriers = barriers.map(|(&(source, _), &(tested, site))| Anchor {
        source,
        earliest: tested,
        latest: tested,
        site,
        reads: true,
        writes: true,
    });
    let mut anchors: Vec<_> = atomics.chain(barriers).collect();
    anchors.sort_by_key(|it| it.source);
    anchors
}
