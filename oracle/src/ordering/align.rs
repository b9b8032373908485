//! Finds, for each atomic of a source thread, the tested accesses that could implement it.
//!
//! A thread's atomics on one cell stay in order, so they are a subsequence of its tested accesses
//! to that cell. Greedy matching from the front gives the earliest position that each can have, and
//! from the back it gives the latest. Retries, the initial loads of loops and plain accesses to the
//! same cell only widen that window.

use std::collections::BTreeMap;
use std::ops::Range;

use wavesmith_device::{AccessOp, Atomicity, EventId, RmwOp, Scope, Site};

use super::sharing::Sharing;
use super::thread::{Cell, FenceAt, Thread, ThreadAccess};
use super::violation::{Operation, Violation};
use crate::OrderingRule;

/// How much a tested access must resemble a source atomic to be matched with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MatchLevel {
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

impl MatchLevel {
    /// The levels to try for `cell`, in order.
    fn in_order(cell: Cell) -> [Self; 3] {
        match cell {
            Cell::Word(_) => [Self::Kind, Self::Effect, Self::EarlyExit],
            Cell::Variables | Cell::Lds => [Self::Value, Self::Kind, Self::EarlyExit],
        }
    }

    fn holds(self, source: &ThreadAccess, tested: &ThreadAccess) -> bool {
        let (ours, theirs) = (source.lane, tested.lane);
        let settled = |bits: Option<u64>| bits.map(|it| without_open_bits(it, source.access.size));
        let same = |a, b| self != Self::Value || settled(a) == settled(b);
        let fits = match source.access.op {
            _ if self == Self::Effect => tested.writes() || !source.changes(),
            _ if tested.is_plain() => false,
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

/// If `bits` is a float, two correct executions may differ in the sign of a zero or in the payload
/// of a NaN. A trace has no types, so every value is treated as a float.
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
fn may_become_store(source: &ThreadAccess) -> bool {
    use RmwOp::{Add, Sub, Xor};
    !matches!(source.access.op, AccessOp::Rmw(Add | Sub | Xor) | AccessOp::CompareExchange)
        && source.atomicity().is_some_and(|it| !it.order.acquires())
}

/// Checks whether a tested access is a correct implementation of a source atomic.
pub type Check<'a> = &'a dyn Fn(&Match, &ThreadAccess) -> Option<Violation>;

/// A source atomic, and the tested accesses among which its counterpart is.
pub struct Match<'a> {
    pub source: &'a ThreadAccess<'a>,
    /// The order and scope that it requires. An atomic on LDS needs at most work-group scope.
    pub required: Atomicity,
    window: &'a [ThreadAccess<'a>],
    level: MatchLevel,
}

impl<'a> Match<'a> {
    pub fn earliest(&self) -> &'a ThreadAccess<'a> {
        &self.window[0]
    }

    pub fn latest(&self) -> &'a ThreadAccess<'a> {
        &self.window[self.window.len() - 1]
    }

    /// Whether more than one access could be its counterpart.
    pub fn is_ambiguous(&self) -> bool {
        self.window.len() > 1
    }

    pub fn violation(&self, rule: OrderingRule, tested: &ThreadAccess, detail: &str) -> Violation {
        Violation::new(rule, Operation::of(self.source, self.required), detail).at(tested.site)
    }

    /// The candidates that follow `after`, each with its worst violation.
    pub fn candidates(
        &self,
        after: Option<EventId>,
        check: Check,
    ) -> impl Iterator<Item = (EventId, Option<Violation>)> {
        let later = &self.window[self.window.partition_point(|it| Some(it.id) <= after)..];
        later.iter().filter(|it| self.level.holds(self.source, it)).map(move |tested| {
            let violations = self.check_kind(tested).into_iter().chain(check(self, tested));
            (tested.id, violations.max_by_key(|it| it.rule))
        })
    }

    fn check_kind(&self, tested: &ThreadAccess) -> Option<Violation> {
        let updates = !matches!(self.source.access.op, AccessOp::Load | AccessOp::Store);
        let is_relaxed = tested.atomicity().is_some_and(|it| !it.order.acquires());
        let Atomicity { order, failure, scope, .. } = self.required;
        let (rule, detail) = match tested.access.op {
            _ if scope == Scope::SingleThread => return None,
            _ if tested.is_plain() => (OrderingRule::NotAtomic, "became a non-atomic access"),
            AccessOp::Store if updates && !may_become_store(self.source) => (
                OrderingRule::NotAtomic,
                "became a store, so its read and write are no longer indivisible",
            ),
            AccessOp::Load if updates && self.source.writes() && order.releases() => {
                (OrderingRule::NotAtomic, "became a load, which cannot have release semantics")
            }
            AccessOp::Load if updates && failure.is_none() && order.acquires() && is_relaxed => {
                (OrderingRule::NotAtomic, "became a load without acquire semantics")
            }
            AccessOp::Load if updates => (OrderingRule::RmwBecameLoad, "became a load"),
            _ => return None,
        };
        Some(self.violation(rule, tested, detail))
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
pub enum Inconclusive {
    #[strum(to_string = "a thread may have taken a different path than in the source")]
    OtherPath,
    #[strum(to_string = "an atomic of the source could not be matched with any access")]
    Unmatched,
    #[strum(to_string = "a wave executes a different number of barriers than in the source")]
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
    pub inconclusive: Option<Inconclusive>,
    anchors: Vec<Anchor>,
    /// The releasing writes to a buffer that the tested code does not perform at all.
    dropped: Vec<&'a ThreadAccess<'a>>,
}

impl<'a> Alignment<'a> {
    pub fn new([source, tested]: &'a [Thread<'a>; 2], sharing: &'a Sharing<'a>) -> Self {
        let (cells, retries) = atomics_by_cell(source, sharing);
        let keeps_barriers = source.barriers.len() == tested.barriers.len();
        let (mut matches, mut unmatched) = (Vec::new(), Vec::new());
        for (cell, mut atomics) in cells {
            let embed = |atomics: &[&'a ThreadAccess<'a>]| {
                MatchLevel::in_order(cell).into_iter().find_map(|attempt| {
                    // The schedule decides the values at a contended place.
                    let contended = |it: &ThreadAccess| sharing.is_contended(source.wave, it);
                    let level = |it: &ThreadAccess| match attempt {
                        MatchLevel::Value if contended(it) => MatchLevel::Kind,
                        MatchLevel::EarlyExit if !contended(it) => MatchLevel::Kind,
                        _ => attempt,
                    };
                    embed(atomics, tested.accesses_to(cell), level, keeps_barriers)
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
        // If the schedule can decide the path, the missing atomic may be on a path that was not
        // taken.
        let may_be_on_other_path = !unmatched.is_empty() && sharing.waves_contend();
        if may_be_on_other_path {
            fences.clear();
        }
        let is_dropped = |it: &mut &ThreadAccess| {
            let gone = it.bytes().is_some() && tested.accesses_to(it.cell).is_empty();
            !may_be_on_other_path
                && gone
                && it.writes()
                && it.atomicity().is_some_and(|it| it.order.releases())
        };
        let dropped = unmatched.extract_if(.., is_dropped).collect();
        let inconclusive = match unmatched[..] {
            [_, ..] => Some(Inconclusive::Unmatched),
            [] => (!keeps_barriers && sharing.needs_barriers()).then_some(Inconclusive::Barriers),
        };
        let barriers = source.barriers.iter().zip(&tested.barriers).filter(|_| keeps_barriers);
        let anchors = anchors(&matches, barriers);
        Self { source, tested, sharing, matches, fences, inconclusive, anchors, dropped }
    }

    /// Whether there is a sign that the schedule led the two threads along different paths.
    pub fn may_have_diverged(&self) -> bool {
        !write_the_same_words(self.source, self.tested) && self.sharing.waves_contend()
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

    /// The violations for the releases that were deleted.
    pub fn dropped(&self) -> impl Iterator<Item = Violation> {
        self.dropped.iter().filter_map(|source| {
            let operation = Operation::of(source, source.atomicity()?);
            Some(Violation::new(OrderingRule::NotAtomic, operation, "was deleted"))
        })
    }
}

/// Whether no other thread can synchronise with an atomic of `thread`. The optimiser deletes a
/// variable that is only written, with its atomic stores.
fn may_be_deleted(thread: &Thread, atomic: &ThreadAccess, sharing: &Sharing) -> bool {
    let is_unread = || atomic.bytes().is_none() && !sharing.is_observed(thread.wave, atomic);
    atomic.atomicity().is_some_and(|it| it.scope == Scope::SingleThread) || is_unread()
}

fn write_the_same_words(source: &Thread, tested: &Thread) -> bool {
    let within = |ours: &Thread, theirs: &Thread| {
        let stores = ours.accesses.iter().filter(|it| it.access.op == AccessOp::Store);
        let mut cells = stores.map(|it| it.cell).filter(|it| matches!(it, Cell::Word(_)));
        cells.all(|cell| !theirs.accesses_to(cell).is_empty())
    };
    within(source, tested) && within(tested, source)
}

type ByCell<'a> = BTreeMap<Cell, Vec<&'a ThreadAccess<'a>>>;

/// The thread's atomics. The schedule decides how often it polls or retries a contended address, so
/// only the last attempt is kept. The ranges of events between attempts are returned too. A loop in
/// which some other atomic changes memory is doing work, and does not poll.
fn atomics_by_cell<'a>(source: &'a Thread, sharing: &Sharing) -> (ByCell<'a>, Vec<Range<EventId>>) {
    let (mut cells, mut retries) = (ByCell::new(), Vec::<Range<EventId>>::new());
    let mut last_change = None;
    for access in source.accesses.iter().filter(|it| it.atomicity().is_some()) {
        let atomics = cells.entry(access.cell).or_default();
        let may_retry = || {
            access.bytes().is_none()
                || sharing.has_retries && sharing.is_contended(source.wave, access)
        };
        let first = start_of_attempt(atomics, access);
        if let Some(first) = first.filter(|&it| Some(atomics[it].id) > last_change && may_retry()) {
            let tried = atomics[first].id;
            let start = retries.pop_if(|it| it.end == tried).map_or(tried, |it| it.start);
            retries.push(start..access.id);
            atomics.truncate(first);
        }
        atomics.push(access);
        last_change = access.changes().then_some(access.id).or(last_change);
    }
    (cells, retries)
}

/// The index in `earlier` of the failed attempt that `next` repeats. A failed attempt changes
/// nothing. It is one access, or a load and a compare-exchange, which is how a library may
/// implement a read-modify-write.
fn start_of_attempt(earlier: &[&ThreadAccess], next: &ThreadAccess) -> Option<usize> {
    let is_idle = |it: &ThreadAccess| {
        (it.epoch, it.lane.place) == (next.epoch, next.lane.place) && !it.changes()
    };
    let exchanges = |it: &ThreadAccess| it.access.op == AccessOp::CompareExchange;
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
    atomics: &[&'a ThreadAccess<'a>],
    tested: &'a [ThreadAccess<'a>],
    level: impl Fn(&ThreadAccess) -> MatchLevel,
    keeps_barriers: bool,
) -> Option<Vec<Match<'a>>> {
    let fits = |source: &ThreadAccess, index: usize| {
        (!keeps_barriers || source.epoch == tested[index].epoch)
            && level(source).holds(source, &tested[index])
    };
    let (mut forward, mut backward) = (0..tested.len(), 0..tested.len());
    let earliest = atomics.iter().map(|source| forward.find(|&it| fits(source, it)));
    let earliest: Vec<usize> = earliest.collect::<Option<_>>()?;
    let matches = atomics.iter().zip(earliest).rev().map(|(&source, earliest)| {
        let latest = backward.rfind(|&it| fits(source, it))?;
        let mut required = source.atomicity()?;
        if source.cell == Cell::Lds {
            required.scope = required.scope.min(Scope::Workgroup);
        }
        Some(Match { source, required, window: &tested[earliest..=latest], level: level(source) })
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
