//! The one lock that a kernel may have. Waves get it in no fixed order, so a kernel has a result only
//! if it does the same in each.

use itertools::Itertools;
use wavesmith_device::{Location, Stop, WaveId};

/// Every order of them is run.
const MOST_TAKERS: usize = 3;

#[derive(Default)]
pub(crate) struct Lock {
    location: Option<Location>,
    is_held: bool,
    /// The waves that have taken it, in order.
    takers: Vec<WaveId>,
    /// The order in which they must, if one is set.
    turns: Vec<WaveId>,
}

impl Lock {
    /// A lock for each other order in which the same waves can take it.
    pub(crate) fn other_orders(&self) -> impl Iterator<Item = Self> {
        let orders = self.takers.iter().copied().permutations(self.takers.len());
        orders.skip(1).map(|turns| Self { turns, ..Self::default() })
    }

    pub(crate) fn location(&self) -> Option<Location> {
        self.location
    }

    /// Whether `wave` gets the lock at `location` now.
    pub(crate) fn try_take(&mut self, wave: WaveId, location: Location) -> Result<bool, Stop> {
        if *self.location.get_or_insert(location) != location
            || self.takers.len() == MOST_TAKERS
            || self.takers.contains(&wave)
        {
            return Err(Stop::Unspecified);
        }
        let succeeds =
            !self.is_held && self.turns.get(self.takers.len()).is_none_or(|&it| it == wave);
        self.is_held |= succeeds;
        self.takers.extend(succeeds.then_some(wave));
        Ok(succeeds)
    }

    /// Only its holder may.
    pub(crate) fn release(&mut self, wave: WaveId) -> Result<(), Stop> {
        let is_holder = std::mem::take(&mut self.is_held) && self.takers.last() == Some(&wave);
        if is_holder { Ok(()) } else { Err(Stop::Unspecified) }
    }
}
