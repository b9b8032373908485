//! Accesses to images and to the formatted elements of buffers.

use wavesmith_device::{AccessOp, Dimension};

use super::{BufferAddress, Slot, Update};
use crate::arith::{Format, Width};

#[derive(Debug, Hash)]
pub(crate) struct ImageAccess {
    pub op: AccessOp,
    pub descriptor: Slot,
    pub address: TexelAddress,
    /// That of one element of the data.
    pub width: Width,
    pub action: ImageAction,
}

/// The shape of image that an intrinsic is for. The hardware goes by the descriptor's.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Axes {
    pub spatial: usize,
    pub has_layers: bool,
    pub has_samples: bool,
    /// Whether the number of coordinates decides where another operand is.
    pub place_others: bool,
}

impl Axes {
    pub fn count(self) -> usize {
        self.spatial + usize::from(self.has_layers)
    }

    /// Whether each operand that the hardware reads for such an image means what the intrinsic says.
    pub fn suit(self, image: Dimension) -> bool {
        let has_spare = image.spatial() < self.spatial && !image.is_array() && !self.place_others;
        (image.spatial() == self.spatial || has_spare)
            && (self.has_samples || !image.is_multisampled())
    }
}

/// How a lane names its texel.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum TexelAddress {
    /// By integers, and a mip level or a sample.
    Coordinates { axes: Axes, coordinates: [Slot; 3], level: Slot },
    /// By floats and packed `offsets`, through the four words of a sampler. A gather has one access
    /// for each `corner`. Without a `level`, derivatives decide it.
    Sampled {
        axes: Axes,
        position: [Slot; 3],
        level: Option<Slot>,
        is_unnormalised: bool,
        format: Format,
        offsets: Slot,
        corner: Option<usize>,
        sampler: Slot,
    },
    /// It names none, and a load gives the image's size at a mip level.
    Size { level: Slot },
    /// As an element of a buffer, whose descriptor is one slot. A `typed` access has its own format.
    Element { address: BufferAddress, typed: Option<u8>, channels: usize },
}

#[derive(Debug, Hash)]
pub(crate) enum ImageAction {
    /// Loads all four channels to consecutive slots.
    Load(Slot),
    /// Writes the whole texel, even the channels that it has no data for.
    Store([Option<Slot>; 4]),
    Atomic {
        result: Slot,
        update: Update,
    },
}
