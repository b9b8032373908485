//! Runs IR in the order that a tested execution took.
//!
//! Each atomic gets the time and the value that the [`Matcher`] finds for it. Waves run in the
//! order of those times, so data that is protected by a lock or flag follows the same order. The
//! values are then checked: in time order, each atomic on a cell must read what the previous one
//! wrote, as this IR computes it. A replay that passes is a legal execution, even if some of its
//! matches were guesses.

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{
    AccessOp, Certainty, Execution, Location, Place, RmwOp, Schedule, Semantics, Site, WaveId,
    Word, locate,
};
use wavesmith_ir::{Guide, Kernel, Request};

use super::contention::{Contention, Thread};
use super::matcher::{Match, Matcher};
use super::reference::{guided, race};
use super::rounding::may_be_regrouped;
use crate::Setup;

/// Later than any tested access.
const END_OF_TRACE: u64 = 1 << 62;

/// How to treat floating-point atomics that the tested code combined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sums {
    /// As the source says: one at a time.
    Serial,
    /// Their results are unspecified, if a different rounding can explain the tested sum.
    Regrouped,
}

/// An atomic that read a value that the previous one did not write.
#[derive(Clone, Copy)]
pub(super) struct Violation {
    pub thread: Thread,
    pub place: Place,
    pub seen: u64,
    pub held: u64,
    /// Its site in the replayed IR.
    pub site: Site,
    pub tested_site: Option<Site>,
}

pub(super) struct Replay {
    pub execution: Execution,
    pub violation: Option<Violation>,
    /// Whether this is certainly the order of the tested execution, so that no other need be tried.
    pub is_certain: bool,
    /// Whether [`Sums::Regrouped`] makes a difference.
    pub has_rounded_sums: bool,
}

impl Replay {
    /// `contention` is that of an ordinary run of `kernel`.
    pub fn new(
        kernel: &Kernel,
        setup: &Setup,
        contention: &Contention,
        tested: &Execution,
        sums: Sums,
    ) -> Self {
        let guide = ReplayGuide {
            matcher: Matcher::new(tested),
            contention,
            sums,
            plans: FxHashMap::default(),
            chains: FxHashMap::default(),
            unmatched: FxHashSet::default(),
            violation: None,
            has_rounded_sums: false,
            clock: END_OF_TRACE,
        };
        let (run, guide) = guided(kernel, &setup.launch, (Schedule::InOrder, setup.fuel), guide);
        let ReplayGuide { matcher, chains, unmatched, violation, has_rounded_sums, .. } = guide;
        let met = Contention::of(&run.execution);
        let is_certain = matcher.is_certain()
            && run.relied_on_open_value.is_none()
            && run.execution.halt.is_none()
            && !met.has_mixed_sizes
            && !unmatched.into_iter().any(|it| met.is_contended(it))
            && !met.contended_sites().any(|it| contention.is_uncontended(it));
        let violation = violation.or_else(|| chains.into_values().find_map(Chain::violation));
        Self { execution: run.execution, violation, is_certain, has_rounded_sums }
    }

    /// Whether it is an execution that the IR allows, to its end.
    pub fn is_legal(&self) -> bool {
        self.violation.is_none() && self.execution.halt.is_none()
    }

    /// Whether the kernel races in this order, which leaves any result possible.
    pub fn has_race(&self) -> bool {
        race(&self.execution, &Contention::of(&self.execution)).is_some()
    }
}

/// The value that one lane's part in an atomic is to read.
#[derive(Clone, Copy)]
struct Plan {
    /// The tested access that performs this turn, alone or combined with others.
    matched: Option<Match>,
    /// The turn just before it in a combined atomic.
    follows: Option<usize>,
    is_rounded: bool,
    /// What it saw and left, once it has.
    seen: Word,
    left: Word,
}

/// The atomics on one cell since it was last written by other means.
struct Chain {
    first: Word,
    size: usize,
    /// The time of the latest atomic, and what it left.
    last: (u64, Word),
    links: Vec<Link>,
}

struct Link {
    time: u64,
    /// What would be wrong, if it read the cell.
    read: Option<Violation>,
    left: Word,
}

impl Chain {
    fn new(first: Word, size: usize) -> Self {
        Self { first, size, last: (0, first), links: Vec::new() }
    }

    fn violation(mut self) -> Option<Violation> {
        self.links.sort_by_key(|link| link.time);
        let held = std::iter::once(self.first).chain(self.links.iter().map(|link| link.left));
        self.links.iter().zip(held).find_map(|(link, held)| {
            let read = link.read.filter(|it| !held.allows(Word::exact(it.seen), self.size))?;
            Some(Violation { held: held.bits, ..read })
        })
    }
}

struct ReplayGuide<'a> {
    matcher: Matcher<'a>,
    contention: &'a Contention,
    sums: Sums,
    /// For the access at which each wave stands, a plan for each turn.
    plans: FxHashMap<WaveId, Vec<Plan>>,
    chains: FxHashMap<Location, Chain>,
    unmatched: FxHashSet<Location>,
    violation: Option<Violation>,
    has_rounded_sums: bool,
    /// Lets the waves that have no match run in turn.
    clock: u64,
}

impl ReplayGuide<'_> {
    /// A wave's read-modify-writes on one address may be one atomic of its first lane, with the
    /// results handed out in the order of the lanes.
    fn match_turns(&mut self, request: &Request) -> Vec<Plan> {
        let combines = matches!(request.op, AccessOp::Rmw(op) if op != RmwOp::Xchg);
        let mut plans: Vec<Plan> = Vec::new();
        for (index, turn) in request.turns.iter().enumerate() {
            let previous = request.turns[..index].iter().rposition(|it| it.place == turn.place);
            let leader =
                previous.and_then(|it| plans[it].matched).filter(|it| combines && it.is_alone);
            let matched = leader.or_else(|| self.matcher.find(request, turn));
            match (leader, matched) {
                (None, Some(own)) => self.matcher.accept(request, turn, &own),
                (None, None) => _ = self.unmatched.insert(locate(request.wave, turn.place)),
                (Some(_), _) => {}
            }
            let (follows, unknown) = (leader.and(previous), Word::exact(0));
            plans.push(Plan { matched, follows, is_rounded: false, seen: unknown, left: unknown });
        }
        plans
    }

    fn mark_rounded(&mut self, request: &Request, plans: &mut [Plan]) {
        let AccessOp::Rmw(op @ (RmwOp::FAdd | RmwOp::FSub)) = request.op else { return };
        let time = |plan: &Plan| plan.matched.map(|it| it.time);
        for leader in 0..plans.len() {
            let own = plans[leader].matched.filter(|_| plans[leader].follows.is_none());
            let Some(Match { seen: Some(start), left: Some(total), .. }) = own else { continue };
            let group: Vec<usize> = (leader..plans.len())
                .filter(|&it| time(&plans[it]) == time(&plans[leader]))
                .collect();
            let terms: Vec<u64> = group.iter().map(|&it| request.turns[it].operand.bits).collect();
            if group.len() > 1
                && may_be_regrouped(request.element_size, start, &terms, total, op == RmwOp::FSub)
            {
                self.has_rounded_sums = true;
                let is_rounded = self.sums == Sums::Regrouped;
                group.into_iter().for_each(|it| plans[it].is_rounded = is_rounded);
            }
        }
    }
}

impl Guide for ReplayGuide<'_> {
    fn steers(&self, site: Site, op: AccessOp, semantics: Semantics) -> bool {
        // A read-modify-write must always consume its match. An atomic load or store is hard to
        // tell from a plain one, so it is matched only if it is contended.
        let is_update = matches!(op, AccessOp::Rmw(_) | AccessOp::CompareExchange);
        is_update
            || self.contention.is_atomic(site, op, semantics)
                && !self.contention.is_uncontended(site)
    }

    fn plan(&mut self, request: &Request) -> u64 {
        let mut plans = self.match_turns(request);
        self.mark_rounded(request, &mut plans);
        let latest = plans.iter().filter_map(|it| it.matched).map(|it| it.time).max();
        self.plans.insert(request.wave, plans);
        self.clock += 1;
        latest.unwrap_or(self.clock)
    }

    fn before(&mut self, request: &Request, index: usize, held: Word) -> Word {
        let fresh = || Chain::new(held, request.size);
        let cell = locate(request.wave, request.turns[index].place);
        let chain = self.chains.entry(cell).or_insert_with(fresh);
        if chain.last.1 != held {
            self.violation = self.violation.or(std::mem::replace(chain, fresh()).violation());
        }
        let plans = self.plans.entry(request.wave).or_default();
        plans[index].seen =
            match (plans[index].follows, plans[index].matched.and_then(|it| it.seen)) {
                (Some(previous), _) => plans[previous].left,
                (None, Some(bits)) if bits != held.bits => Word::exact(bits),
                (None, _) => held,
            };
        plans[index].seen
    }

    fn after(&mut self, request: &Request, index: usize, mut left: Word) -> Word {
        let (turn, plan) =
            (request.turns[index], &mut self.plans.entry(request.wave).or_default()[index]);
        let fresh = || Chain::new(left, request.size);
        let chain = self.chains.entry(locate(request.wave, turn.place)).or_insert_with(fresh);
        // The initial load of a compare-exchange loop is allowed to be stale.
        if self.contention.is_initial_load(request.site) {
            return chain.last.1;
        }
        if plan.is_rounded {
            left.certainty = Certainty::Open;
        }
        plan.left = left;
        let time = plan.matched.map_or(chain.last.0, |it| it.time);
        let reads = plan.matched.map_or(request.op != AccessOp::Store, |it| it.seen.is_some());
        let read = reads.then_some(Violation {
            thread: (request.wave, turn.lane),
            place: turn.place,
            seen: plan.seen.bits,
            held: plan.seen.bits,
            site: request.site,
            tested_site: plan.matched.map(|it| it.site),
        });
        chain.links.push(Link { time, read, left });
        if time >= chain.last.0 {
            chain.last = (time, left);
        }
        chain.last.1
    }
}
