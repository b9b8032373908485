//! Sets of lanes within one wave.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use wavesmith_gpu::MAX_LANES;

/// A set of lanes, with lane 0 in the lowest bit. It iterates in ascending order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaneMask(pub u64);

impl LaneMask {
    /// No lane.
    pub const NONE: Self = Self(0);
    /// Every lane.
    pub const ALL: Self = Self(u64::MAX);

    /// The lowest `count` lanes.
    pub fn lowest(count: usize) -> Self {
        if count >= MAX_LANES { Self::ALL } else { Self((1 << count) - 1) }
    }

    /// One lane.
    #[inline]
    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// Whether `lane` is in the set.
    #[inline]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// Whether the set has no lane.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lowest lane of the set.
    #[inline]
    pub fn first(self) -> Option<usize> {
        (!self.is_empty()).then_some(self.0.trailing_zeros() as usize)
    }

    /// The lanes of the set, in ascending order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lane = self.first()?;
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }

    /// The lanes of the set for which `keep` holds.
    #[inline]
    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |bits, lane| bits | u64::from(keep(lane)) << lane))
    }
}

impl BitAnd for LaneMask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for LaneMask {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitAndAssign for LaneMask {
    #[inline]
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOrAssign for LaneMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
