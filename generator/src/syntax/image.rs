//! Images, and the parts of the statements that access them.

use serde::{Deserialize, Serialize};

use super::{Expr, Scalar};

/// The position of an image among the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImageId(pub u16);

/// An image that the host creates and passes by descriptor.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Image {
    /// Its size along each of its one to three axes.
    pub extent: Vec<u32>,
    /// The channels of a texel: 1, 2 or 4.
    pub channels: u8,
    /// The type of a channel: `i32`, `u32` or `f32`.
    pub element: Scalar,
    /// Whether atomics of several threads may meet on a texel; see [`super::Array::contended`].
    pub contended: bool,
}

impl Image {
    /// The channels of all its texels.
    pub fn channel_count(&self) -> usize {
        self.extent.iter().product::<u32>() as usize * usize::from(self.channels)
    }
}

/// A texel. Coordinates outside the image are undefined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TexelRef {
    /// The image.
    pub image: ImageId,
    /// An `unsigned` for each of its axes.
    pub coordinates: Vec<Expr>,
}

/// A `dmask`: some of red, green, blue and alpha, with red in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChannelMask(pub u8);

impl ChannelMask {
    /// The chosen channels, from red.
    pub fn channels(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |channel| self.0 >> channel & 1 != 0)
    }
}
