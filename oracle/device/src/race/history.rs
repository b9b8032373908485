//! The earlier accesses to one granule that a later one may race with.

use super::clock::{Clock, Clocks, Time};
use super::order::HappensBefore;
use crate::Scope;

/// A clock takes more room than a list of this many threads.
const MAX_LISTED: usize = 16;

/// All that decides whether two threads' accesses conflict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub bytes: u8,
    pub writes: bool,
    /// The threads whose atomics it may meet. For a plain access, that is its own thread alone.
    pub scope: Scope,
}

/// Each thread's latest access of one kind.
enum Accesses {
    Few(Vec<(usize, Time)>),
    Many(Clock),
}

impl Accesses {
    fn add(&mut self, clocks: &Clocks, thread: usize, time: Time) {
        match self {
            Self::Many(clock) => clocks.advance(clock, thread, time),
            Self::Few(list) => {
                list.retain(|&(other, _)| other != thread);
                list.push((thread, time));
                if list.len() > MAX_LISTED {
                    let mut clock = Clock::default();
                    list.iter()
                        .for_each(|&(thread, time)| clocks.advance(&mut clock, thread, time));
                    *self = Self::Many(clock);
                }
            }
        }
    }
}

/// Accesses are kept by kind, so that a read need not look at the other reads, nor an atomic at the
/// other atomics.
#[derive(Default)]
pub struct History(Vec<(Kind, Accesses)>);

impl History {
    /// The thread and time of an access that conflicts with a new one by `thread`, and is not `known`.
    pub fn find_conflict(
        &self,
        order: &mut HappensBefore,
        (thread, kind): (usize, Kind),
        known: &Clock,
    ) -> Option<(usize, Time)> {
        let conflicts =
            |other: Kind| kind.bytes & other.bytes != 0 && (kind.writes || other.writes);
        self.0.iter().filter(|(other, _)| conflicts(*other)).find_map(|(other, accesses)| {
            let exempt = order.members(kind.scope.min(other.scope), thread);
            match accesses {
                Accesses::Many(clock) => order.clocks.first_later(clock, known, &exempt),
                Accesses::Few(list) => list.iter().copied().find(|&(other_thread, time)| {
                    !exempt.contains(&other_thread) && order.clocks.get(known, other_thread) < time
                }),
            }
        })
    }

    /// Adds an access that has no [conflict](Self::find_conflict).
    pub fn add(&mut self, clocks: &Clocks, (thread, kind): (usize, Kind), time: Time) {
        // A plain write follows all that it covers, so whatever races with that races with it too.
        if kind.writes && kind.scope == Scope::SingleThread {
            self.0.retain(|(other, _)| other.bytes & !kind.bytes != 0);
        }
        match self.0.iter_mut().find(|(other, _)| *other == kind) {
            Some((_, accesses)) => accesses.add(clocks, thread, time),
            None => self.0.push((kind, Accesses::Few(vec![(thread, time)]))),
        }
    }
}
