//! The error that an approximate float may have.

use std::ops::RangeInclusive;

/// How far an approximate float may be from the one that was picked for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Tolerance {
    /// This many units in the last place.
    Ulps(u8),
    /// A double that is as accurate as a float.
    SinglePrecision,
}

impl Tolerance {
    /// The tolerance for an error of `ulps` from the true result, unless that is too large.
    pub fn of_ulps(ulps: f64) -> Option<Self> {
        u8::try_from(ulps.ceil() as u64).ok().map(Self::Ulps)
    }

    /// The least tolerance within which the normal float `picked` has `other`, unless that is too large.
    pub fn between(picked: u64, other: u64, size: usize) -> Option<Self> {
        let power = power_below(picked, size);
        let ulps = match power.checked_sub(other) {
            Some(below) => picked - power + below / 2,
            None => picked.abs_diff(other),
        };
        u8::try_from(ulps).ok().map(Self::Ulps)
    }

    /// Its size in units in the last place.
    pub fn ulps(self) -> u64 {
        match self {
            Self::Ulps(ulps) => ulps.into(),
            Self::SinglePrecision => 1 << 29,
        }
    }

    /// The bits of the floats that it allows around the normal float `picked`.
    pub fn range(self, picked: u64, size: usize) -> RangeInclusive<u64> {
        let (power, ulps) = (power_below(picked, size), self.ulps());
        // Floats are twice as dense below the power. Half a unit is left over for the rounding of the picked one.
        let least = match ulps.checked_sub(picked - power) {
            Some(beyond) => power.saturating_sub(2 * beyond + 1),
            None => picked - ulps,
        };
        least..=picked.saturating_add(ulps)
    }
}

/// The bits of infinity in a float of `size` bytes.
pub(crate) fn infinity(size: usize) -> u64 {
    match size {
        2 => 0x7c00,
        4 => 0x7f80_0000,
        _ => 0x7ff0_0000_0000_0000,
    }
}

/// The float without its fraction.
fn power_below(bits: u64, size: usize) -> u64 {
    bits & u64::MAX << infinity(size).trailing_zeros()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_just_the_floats_that_are_near_enough() {
        for (picked, other) in (0xbbf0..0xbc10).flat_map(|a| (0xbbc0..0xbc40).map(move |b| (a, b)))
        {
            let is_near = Tolerance::between(picked, other, 2).unwrap().ulps() <= 3;
            assert_eq!(Tolerance::Ulps(3).range(picked, 2).contains(&other), is_near);
        }
        assert_eq!(Tolerance::between(0x8400, 0x7bff, 2), None);
    }
}
