//! Images, and the parts of the statements that access them.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{AtomicOp, Expr, Order, Scalar, Update, Yield};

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
    /// The type in which the kernel sees a channel. One of 16 bits makes its accesses `d16`, and
    /// one of 64 bits allows only atomics.
    pub element: Scalar,
    /// The type of a channel in memory, if it is another. An integer behind a float is normalised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<Scalar>,
    /// Whether its last axis numbers the layers of an array.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub layered: bool,
    /// What it has besides its axes.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub kind: ImageKind,
    /// Whether atomics of several threads may access the same texel; see [`super::Array::contended`].
    pub contended: bool,
}

/// What an image has besides its axes. Only bare HIP has any but the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageKind {
    /// Nothing.
    #[default]
    Plain,
    /// Its six layers are the faces of a cube.
    Cube,
    /// This many mip levels, each half as large along each axis as the one before.
    Mipmapped(u8),
    /// This many samples in each texel.
    Multisampled(u8),
}

impl Image {
    /// Each type that a kernel can see a channel in, with the others that it can be stored in.
    pub(crate) const FORMATS: [(Scalar, &[Scalar]); 8] = {
        use Scalar::{F16, F32, I8, I16, I32, I64, U8, U16, U32, U64};
        [
            (F32, &[F16, U8, I8, U16, I16]),
            (U32, &[U8, U16]),
            (I32, &[I8, I16]),
            (F16, &[F32]),
            (U16, &[U8]),
            (I16, &[I8]),
            (U64, &[]),
            (I64, &[]),
        ]
    };

    /// An image that stores its channels as they are, has no layers, and is not contended.
    pub fn plain(extent: Vec<u32>, channels: u8, element: Scalar) -> Self {
        let kind = ImageKind::Plain;
        Self { extent, channels, element, stored: None, layered: false, kind, contended: false }
    }

    /// Whether it is more than one row or one plane of texels.
    pub(crate) fn is_stacked(&self) -> bool {
        self.layered || self.extent.len() == 3 || self.kind != ImageKind::Plain
    }

    /// Its axes apart from that of its layers.
    pub fn spatial_axes(&self) -> usize {
        self.extent.len() - usize::from(self.layered)
    }

    /// How many mip levels or samples it has. Memory holds one after the other.
    pub fn levels(&self) -> u32 {
        match self.kind {
            ImageKind::Plain | ImageKind::Cube => 1,
            ImageKind::Mipmapped(count) | ImageKind::Multisampled(count) => count.into(),
        }
    }

    /// Its size along `axis`, at one of its levels.
    pub fn size_at(&self, level: u32, axis: usize) -> u32 {
        let shrinks = matches!(self.kind, ImageKind::Mipmapped(_)) && axis < self.spatial_axes();
        if shrinks { (self.extent[axis] >> level).max(1) } else { self.extent[axis] }
    }

    /// The texels of all the levels before `level`.
    pub fn texels_before(&self, level: u32) -> u32 {
        let texels =
            |it| (0..self.extent.len()).map(|axis| self.size_at(it, axis)).product::<u32>();
        (0..level).map(texels).sum()
    }

    /// The channels in which a query of its size gives an agreed value: its width, height and depth, or
    /// the layers of a two-dimensional array, and its mip levels.
    pub(crate) fn size_channels(&self) -> ChannelMask {
        let has_depth = self.extent.len() == 3 && self.kind != ImageKind::Cube;
        let has_levels = !matches!(self.kind, ImageKind::Multisampled(_));
        ChannelMask(
            ((1 << self.spatial_axes()) - 1) | u8::from(has_depth) << 2 | u8::from(has_levels) << 3,
        )
    }

    /// The type of a channel in memory.
    pub fn channel(&self) -> Scalar {
        self.stored.unwrap_or(self.element)
    }

    /// Whether its channels are 32 bits wide, both in memory and in the kernel.
    pub fn has_plain_format(&self) -> bool {
        self.stored.is_none() && self.element.least_bits() == 32
    }

    /// Every atomic that the hardware has for it.
    pub(crate) fn atomics(&self) -> impl Iterator<Item = AtomicOp> {
        let updates = Update::VARIANTS.iter().map(|&it| AtomicOp::Update(it, Yield::Old));
        let compare = AtomicOp::CompareExchange { weak: false, failure: Order::Relaxed };
        updates.chain([compare]).filter(|op| match op {
            AtomicOp::Update(Update::Nand, _) => false,
            AtomicOp::Update(Update::Inc | Update::Dec, _) if self.element.is_signed() => false,
            _ => self.takes_atomics(),
        })
    }

    pub(crate) fn takes_atomics(&self) -> bool {
        let channel = self.channel();
        self.channels == 1 && channel.is_integer() && !channel.promotes()
    }

    /// The channels of all its texels.
    pub fn channel_count(&self) -> usize {
        self.texels_before(self.levels()) as usize * usize::from(self.channels)
    }
}

/// A texel. Coordinates outside the image are undefined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TexelRef {
    /// The image.
    pub image: ImageId,
    /// An `unsigned` for each of its axes.
    pub coordinates: Vec<Expr>,
    /// An `unsigned` for its mip level, or for its sample in a multisampled image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<Box<Expr>>,
    /// What takes the image's place in some threads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alternative: Option<Box<Alternative>>,
}

/// A second image, which is like the first in all but its texels.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Alternative {
    /// Where it is chosen.
    pub condition: Expr,
    /// The image.
    pub image: ImageId,
}

impl TexelRef {
    /// A texel of one image.
    pub fn new(image: ImageId, coordinates: Vec<Expr>) -> Self {
        Self { image, coordinates, level: None, alternative: None }
    }

    /// Each image that it may lie in.
    pub fn images(&self) -> impl Iterator<Item = ImageId> {
        [self.image].into_iter().chain(self.alternative.iter().map(|it| it.image))
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &Expr> {
        let condition = self.alternative.iter().map(|it| &it.condition);
        self.coordinates.iter().chain(self.level.as_deref()).chain(condition)
    }

    pub(super) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let condition = self.alternative.iter_mut().map(|it| &mut it.condition);
        self.coordinates.iter_mut().chain(self.level.as_deref_mut()).chain(condition)
    }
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
