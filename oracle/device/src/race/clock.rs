//! Vector clocks that share what they have in common.
//!
//! One release sequence can tell each of 16,384 threads about all the others, so flat clocks would
//! take quadratic time and memory. These are persistent trees with a leaf for each wave: a copy is
//! free, and a join or a comparison visits only the subtrees that differ.

use std::array;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavesmith_gpu::MAX_LANES;

const FANOUT: usize = 16;
const MAX_CACHED_JOINS: usize = 1024;

/// The position of an event in its trace, from 1. So 0 is before every event.
pub type Time = u32;

/// A time for each thread, by its number in the dispatch. The default has 0 for all.
#[derive(Clone, Default)]
pub struct Clock(Option<Rc<Node>>);

#[derive(Clone)]
enum Node {
    Leaf([Time; MAX_LANES]),
    Branch([Clock; FANOUT]),
}

impl Clock {
    pub fn is_zero(&self) -> bool {
        self.0.is_none()
    }

    fn address(&self) -> *const Node {
        self.0.as_ref().map_or(std::ptr::null(), Rc::as_ptr)
    }

    fn is(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    fn child(&self, index: usize) -> &Self {
        match self.0.as_deref() {
            Some(Node::Branch(children)) => &children[index],
            _ => self,
        }
    }

    fn times(&self) -> &[Time; MAX_LANES] {
        match self.0.as_deref() {
            Some(Node::Leaf(times)) => times,
            _ => &[0; MAX_LANES],
        }
    }
}

/// The operations on the clocks of one dispatch.
pub struct Clocks {
    /// How many threads a root spans.
    span: usize,
    /// Recent joins of branches, since the lanes of a wave mostly repeat each other's. Each holds
    /// its operands, so that their addresses are not reused, and then its result.
    joins: FxHashMap<[*const Node; 2], [Clock; 3]>,
}

impl Clocks {
    pub fn new(threads: usize) -> Self {
        let mut span = MAX_LANES;
        while span < threads {
            span *= FANOUT;
        }
        Self { span, joins: FxHashMap::default() }
    }

    pub fn get(&self, mut clock: &Clock, thread: usize) -> Time {
        let mut span = self.span;
        while span > MAX_LANES {
            span /= FANOUT;
            clock = clock.child(thread / span % FANOUT);
        }
        clock.times()[thread % MAX_LANES]
    }

    /// Raises the time of `thread` to at least `time`.
    pub fn advance(&self, mut clock: &mut Clock, thread: usize, time: Time) {
        if self.get(clock, thread) >= time {
            return;
        }
        let mut span = self.span;
        loop {
            let blank = || match span {
                MAX_LANES => Rc::new(Node::Leaf([0; MAX_LANES])),
                _ => Rc::new(Node::Branch(Default::default())),
            };
            match Rc::make_mut(clock.0.get_or_insert_with(blank)) {
                Node::Leaf(times) => return times[thread % MAX_LANES] = time,
                Node::Branch(children) => {
                    span /= FANOUT;
                    clock = &mut children[thread / span % FANOUT];
                }
            }
        }
    }

    /// Raises each time of `clock` to at least that of `other`.
    pub fn merge(&mut self, clock: &mut Clock, other: &Clock) {
        *clock = self.join(clock, other);
    }

    /// An operand that is no earlier than the other is itself the result, which keeps it shared.
    fn join(&mut self, a: &Clock, b: &Clock) -> Clock {
        let (Some(ours), Some(_), false) = (a.0.as_deref(), &b.0, a.is(b)) else {
            return if a.is_zero() { b.clone() } else { a.clone() };
        };
        if let Node::Leaf(ours) = ours {
            let theirs = b.times();
            return match array::from_fn(|lane| ours[lane].max(theirs[lane])) {
                times if times == *theirs => b.clone(),
                times if times == *ours => a.clone(),
                times => Clock(Some(Rc::new(Node::Leaf(times)))),
            };
        }
        if let Some(known) = self.cached_join(a, b) {
            return known.clone();
        }
        let children: [Clock; FANOUT] = array::from_fn(|at| self.join(a.child(at), b.child(at)));
        let is_same = |it: &&Clock| (0..FANOUT).all(|at| children[at].is(it.child(at)));
        let same = [b, a].into_iter().find(is_same).cloned();
        let joined = same.unwrap_or_else(|| Clock(Some(Rc::new(Node::Branch(children)))));
        self.cache_join(a, b, &joined);
        joined
    }

    /// A thread outside `exempt` that is later in `clock` than in `bound`, with that time.
    pub fn first_later(
        &mut self,
        clock: &Clock,
        bound: &Clock,
        exempt: &Range<usize>,
    ) -> Option<(usize, Time)> {
        self.first_later_among(0..self.span, clock, bound, exempt)
    }

    fn first_later_among(
        &mut self,
        threads: Range<usize>,
        clock: &Clock,
        bound: &Clock,
        exempt: &Range<usize>,
    ) -> Option<(usize, Time)> {
        let exempted = threads.end.min(exempt.end).saturating_sub(threads.start.max(exempt.start));
        if clock.is_zero() || clock.is(bound) || exempted == threads.len() {
            return None;
        }
        if threads.len() == MAX_LANES {
            let mut lanes = threads.zip(clock.times().iter().zip(bound.times()));
            let later = lanes.find(|(it, (time, bound))| time > bound && !exempt.contains(it));
            return later.map(|(thread, (&time, _))| (thread, time));
        }
        if self.cached_join(clock, bound).is_some_and(|it| it.is(bound)) {
            return None;
        }
        let span = threads.len() / FANOUT;
        let later = threads.step_by(span).enumerate().find_map(|(at, first)| {
            self.first_later_among(first..first + span, clock.child(at), bound.child(at), exempt)
        });
        if later.is_none() && exempted == 0 {
            self.cache_join(clock, bound, bound);
        }
        later
    }

    fn cached_join(&self, a: &Clock, b: &Clock) -> Option<&Clock> {
        self.joins.get(&[a.address(), b.address()]).map(|[.., joined]| joined)
    }

    fn cache_join(&mut self, a: &Clock, b: &Clock, joined: &Clock) {
        if self.joins.len() == MAX_CACHED_JOINS {
            self.joins.clear();
        }
        self.joins.insert([a.address(), b.address()], [a, b, joined].map(Clock::clone));
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn shared_clocks_behave_as_flat_ones() {
        const THREADS: usize = 2100;
        let (mut clocks, mut rng) = (Clocks::new(THREADS), ChaCha8Rng::seed_from_u64(1));
        let mut pairs = vec![(Clock::default(), vec![0; THREADS]); 6];
        for time in 1..2000 {
            let (other, theirs) = pairs[rng.random_range(0..6)].clone();
            let (clock, ours) = &mut pairs[rng.random_range(0..6)];
            let thread = rng.random_range(0..THREADS);
            let exempt = thread..thread + rng.random_range(1..THREADS);
            let later = (0..THREADS).find(|it| theirs[*it] > ours[*it] && !exempt.contains(it));
            assert_eq!(
                clocks.first_later(&other, clock, &exempt),
                later.map(|it| (it, theirs[it]))
            );
            if rng.random() {
                clocks.advance(clock, thread, time);
                ours[thread] = time;
            } else {
                clocks.merge(clock, &other);
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = theirs.max(*ours));
            }
        }
        for (clock, flat) in &pairs {
            assert!((0..THREADS).all(|thread| clocks.get(clock, thread) == flat[thread]));
        }
    }
}
