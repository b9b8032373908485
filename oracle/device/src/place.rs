//! Places in memory, and the apertures through which flat addresses reach LDS and scratch.

use crate::WaveId;

/// The flat address of LDS offset 0. Clang 15 can only name multiples of 2^48.
pub const SHARED_APERTURE: u64 = 1 << 48;
/// The flat address of private offset 0.
pub const PRIVATE_APERTURE: u64 = 2 << 48;
/// The null pointer of LDS and private memory.
pub const SEGMENT_NULL: u32 = u32::MAX;

/// A byte of memory, as the accessing lane names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
pub enum Place {
    /// An address in global memory.
    #[strum(to_string = "global address {0:#x}")]
    Global(u64),
    /// An offset in the group's LDS.
    #[strum(to_string = "LDS offset {0:#x}")]
    Lds(u32),
    /// An offset in the lane's scratch.
    #[strum(to_string = "private offset {0:#x}")]
    Private(u32),
}

/// A place that means the same to every thread: an LDS offset comes with its group.
pub type Location = (Option<u32>, Place);

/// Where `place` is when `wave` names it.
#[inline]
pub fn locate(wave: WaveId, place: Place) -> Location {
    (matches!(place, Place::Lds(_)).then_some(wave.group), place)
}

impl Place {
    /// Where a flat address leads.
    #[inline]
    pub fn of_flat(address: u64) -> Self {
        match address & !u64::from(u32::MAX) {
            SHARED_APERTURE => Self::Lds(address as u32),
            PRIVATE_APERTURE => Self::Private(address as u32),
            _ => Self::Global(address),
        }
    }

    /// The place `bytes` further on in the same space.
    #[inline]
    pub fn offset(self, bytes: i64) -> Self {
        match self {
            Self::Global(address) => Self::Global(address.wrapping_add_signed(bytes)),
            Self::Lds(offset) => Self::Lds(offset.wrapping_add(bytes as u32)),
            Self::Private(offset) => Self::Private(offset.wrapping_add(bytes as u32)),
        }
    }
}
