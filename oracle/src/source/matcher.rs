//! Matches the source's atomics with the accesses of a tested execution, to learn when each atomic
//! took place and what it read.
//!
//! The compiler may widen an atomic, turn it into a retry loop, or have one lane act for its wave.
//! It also chooses the addresses of LDS and `__device__` variables, so their words are paired with
//! the reference's when they are first used. [`Matcher::is_certain`] tells whether any match was a
//! guess.

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{
    AccessOp, EventKind, Execution, Place, RmwOp, Semantics, Site, Unit, locate,
};
use wavesmith_gpu::MAX_LANES;
use wavesmith_ir::{Request, Turn};

use super::contention::{Thread, position, word};

/// One lane's access in the tested execution.
#[derive(Clone, Copy)]
struct Step {
    time: u64,
    is_alone: bool,
    site: Site,
    op: AccessOp,
    place: Place,
    size: u64,
    seen: Option<u64>,
    left: Option<u64>,
    is_matched: bool,
}

impl Step {
    /// Nothing but an atomic of the source compiles to this.
    fn is_update(&self) -> bool {
        self.seen.is_some() && self.left.is_some()
    }

    fn is_retried_by(&self, next: &Self) -> bool {
        self.op == AccessOp::CompareExchange
            && self.left.is_none()
            && (self.site, self.place) == (next.site, next.place)
    }
}

/// The steps of one thread.
#[derive(Default)]
struct History {
    steps: Vec<Step>,
    /// The steps before this index have been matched or skipped.
    next: usize,
    /// The words at which a step that writes nothing was matched.
    observed: FxHashSet<Place>,
}

/// The tested access that implements a turn, narrowed to the turn's bytes.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub time: u64,
    pub site: Site,
    pub seen: Option<u64>,
    pub left: Option<u64>,
    /// Whether no other lane took part, from its first try on.
    pub is_alone: bool,
    index: usize,
    word: Place,
}

pub(super) struct Matcher<'a> {
    tested: &'a Execution,
    threads: FxHashMap<Thread, History>,
    /// The words at which a load or store may implement a contended atomic.
    contended: FxHashSet<Place>,
    /// The tested word for each of the reference's that is in no argument.
    words: FxHashMap<Place, Place>,
    /// Each tested word among those, and whether the pairing is certain.
    paired: FxHashMap<Place, bool>,
}

impl<'a> Matcher<'a> {
    pub fn new(tested: &'a Execution) -> Self {
        let contended = contended_words(tested);
        let (mut threads, mut time) = (FxHashMap::<Thread, History>::default(), 0);
        for (event, access) in tested.trace.accesses() {
            let is_scalar =
                matches!(access.semantics, Semantics::Machine { unit: Unit::Scalar, .. });
            for entry in access.lanes.iter().filter(|it| !matches!(it.place, Place::Private(_))) {
                let readers = match is_scalar {
                    _ if access.size > 8 => continue,
                    true if contended.contains(&word(entry.place)) => 0..MAX_LANES as u8,
                    true => continue,
                    false => entry.lane..entry.lane + 1,
                };
                time += 1;
                for lane in readers {
                    let steps = &mut threads.entry((event.wave, lane)).or_default().steps;
                    let mut step = Step {
                        time,
                        is_alone: access.lanes.len() == 1,
                        site: event.site,
                        op: access.op,
                        place: entry.place,
                        size: access.size.into(),
                        seen: entry.seen,
                        left: entry.left,
                        is_matched: false,
                    };
                    if let Some(last) = steps.last().filter(|last| last.is_retried_by(&step)) {
                        step.is_alone = last.is_alone;
                    }
                    steps.push(step);
                }
            }
        }
        let (words, paired) = Default::default();
        Self { tested, threads, contended, words, paired }
    }

    /// The thread's next access that could implement `turn`. It is never beyond another atomic.
    pub fn find(&self, request: &Request, turn: &Turn) -> Option<Match> {
        use RmwOp::{Add, Or, Sub, Xor};
        // One that changes nothing may have become a load.
        let is_idle =
            matches!(request.op, AccessOp::Rmw(Add | Sub | Or | Xor)) && turn.operand.bits == 0;
        let as_load = || self.find_as(AccessOp::Load, request, turn).filter(|_| is_idle);
        self.find_as(request.op, request, turn).or_else(as_load)
    }

    fn find_as(&self, op: AccessOp, request: &Request, turn: &Turn) -> Option<Match> {
        let History { steps, next, .. } = self.threads.get(&(request.wave, turn.lane))?;
        for (index, step) in steps.iter().enumerate().skip(*next) {
            if let Some(place) = self.counterpart(turn.place, step)
                && let Some(offset) = position(place).checked_sub(position(step.place))
                && offset + request.size as u64 <= step.size
            {
                let mask = u64::MAX >> (64 - 8 * request.size) << (8 * offset);
                let [seen, left] =
                    [step.seen, step.left].map(|it| Some((it? & mask) >> (8 * offset)));
                if may_implement((op, turn.operand.bits), (step.op, left))
                    && !is_widened_retry(steps, index, mask)
                {
                    let (Step { time, site, is_alone, .. }, word) = (*step, word(place));
                    return Some(Match { time, site, seen, left, is_alone, index, word });
                }
            }
            if step.is_update() {
                break;
            }
        }
        None
    }

    /// Consumes the access that [`Matcher::find`] returned.
    pub fn accept(&mut self, request: &Request, turn: &Turn, matched: &Match) {
        let history = self.threads.entry((request.wave, turn.lane)).or_default();
        let step = &mut history.steps[matched.index];
        (step.is_matched, history.next) = (true, matched.index + 1);
        if !step.is_update() {
            history.observed.insert(matched.word);
        }
        // A variable narrower than a word may lie anywhere in it.
        let is_certain = step.is_update() && request.size >= 4;
        if !self.is_argument(turn.place) {
            self.words.insert(word(turn.place), matched.word);
            *self.paired.entry(matched.word).or_default() |= is_certain;
        }
    }

    /// Whether the matches so far are the only possible ones, and no tested atomic is left over.
    pub fn is_certain(&self) -> bool {
        let is_spare = |history: &History, index: usize| {
            let (step, next) = (&history.steps[index], history.steps.get(index + 1));
            let starts_loop =
                next.is_some_and(|it| it.op == AccessOp::CompareExchange && it.place == step.place);
            let is_alternative = history.observed.contains(&word(step.place)) && !starts_loop;
            !step.is_matched && (step.is_update() || is_alternative)
        };
        self.paired.values().all(|&is_certain| is_certain)
            && !self.threads.values().any(|it| (0..it.steps.len()).any(|index| is_spare(it, index)))
    }

    fn is_argument(&self, place: Place) -> bool {
        matches!(place, Place::Global(address) if self.tested.is_argument(address))
    }

    /// Where the tested code has the reference's `place`, or would have if `step` were there.
    fn counterpart(&self, place: Place, step: &Step) -> Option<Place> {
        let same_space = |a, b| matches!(a, Place::Lds(_)) == matches!(b, Place::Lds(_));
        if !same_space(place, step.place) || self.is_argument(place) {
            return Some(place).filter(|&it| same_space(it, step.place));
        }
        let candidate = word(step.place);
        let is_free = !self.paired.contains_key(&candidate) && !self.is_argument(candidate);
        let is_likely = step.is_update() || self.contended.contains(&candidate);
        let paired = self.words.get(&word(place)).copied();
        let word = paired.or((is_free && is_likely).then_some(candidate))?;
        Some(word.offset(position(place) as i64 & 3))
    }
}

/// Whether a source access with this operand can be a tested one that `left` this in its bytes.
fn may_implement(
    (ours, operand): (AccessOp, u64),
    (theirs, left): (AccessOp, Option<u64>),
) -> bool {
    match (ours, theirs) {
        (AccessOp::Store | AccessOp::Rmw(RmwOp::Xchg), AccessOp::Store) => left == Some(operand),
        (AccessOp::Rmw(_), AccessOp::Rmw(_) | AccessOp::CompareExchange) => left.is_some(),
        _ => ours == theirs,
    }
}

/// Whether a word-wide compare-exchange is tried again because bytes outside `mask` had changed.
fn is_widened_retry(steps: &[Step], index: usize, mask: u64) -> bool {
    let step = &steps[index];
    let assumed = steps[..index].iter().rfind(|it| it.place == step.place).and_then(|it| it.seen);
    steps.get(index + 1).is_some_and(|next| step.is_retried_by(next))
        && assumed.zip(step.seen).is_some_and(|(assumed, seen)| (assumed ^ seen) & !mask != 0)
}

/// The words that one thread writes and another accesses, with no barrier in between.
fn contended_words(tested: &Execution) -> FxHashSet<Place> {
    let (mut barriers, mut uses) = (FxHashMap::default(), FxHashMap::default());
    for event in tested.trace.events() {
        let passed = barriers.entry(event.wave).or_insert(0u32);
        match &event.kind {
            EventKind::Barrier => *passed += 1,
            EventKind::Access(access) => {
                for lane in &access.lanes {
                    let (at, thread) =
                        (locate(event.wave, word(lane.place)), (event.wave, lane.lane));
                    // Barriers do not order the groups, which share all but LDS.
                    let (first, is_shared, is_written) =
                        uses.entry((at, at.0.map(|_| *passed))).or_insert((thread, false, false));
                    *is_shared |= *first != thread;
                    *is_written |= lane.left.is_some();
                }
            }
            _ => {}
        }
    }
    let contended =
        uses.into_iter().filter(|(_, (_, is_shared, is_written))| is_shared & is_written);
    contended.map(|(((_, word), _), _)| word).collect()
}
