//! Address spaces, and the casts between them.

use wavesmith_device::{PRIVATE_APERTURE, SEGMENT_NULL, SHARED_APERTURE};

use super::Width;

/// The memory that a pointer leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u32)]
pub(crate) enum Space {
    Flat = 0,
    Global = 1,
    Lds = 3,
    Constant = 4,
    Private = 5,
    /// Nothing is accessed through such a pointer. It is the descriptor of a buffer.
    BufferResource = 8,
}

impl Space {
    pub fn width(self) -> Width {
        Width(match self {
            Self::Lds | Self::Private => 32,
            Self::Flat | Self::Global | Self::Constant => 64,
            Self::BufferResource => 128,
        })
    }
}

pub(super) fn cast_space(pointer: u64, from: Space, to: Space) -> u64 {
    let aperture = |space| match space {
        Space::Lds => Some(SHARED_APERTURE),
        Space::Private => Some(PRIVATE_APERTURE),
        _ => None,
    };
    match (aperture(from), aperture(to)) {
        (Some(_), None) if pointer == u64::from(SEGMENT_NULL) => 0,
        (Some(base), None) => base | pointer,
        (None, Some(_)) if pointer == 0 => SEGMENT_NULL.into(),
        (None, Some(_)) => (pointer as u32).into(),
        _ => pointer,
    }
}
