//! The ways to read an image: by a texel's coordinates, through a sampler, or for its size.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use wavesmith_gpu::Feature;

use super::{ChannelMask, Image, Scalar, TexelRef, Variable};

/// A statement that reads an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageLoad {
    /// Where.
    pub texel: TexelRef,
    /// The channels that it reads.
    pub channels: ChannelMask,
    /// One for each of those, or four for a gather.
    pub results: Vec<Variable>,
    /// How.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub lookup: Lookup,
    /// The `unsigned` that receives the status of `tfe`. That is zero, since every image is resident.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Variable>,
}

/// How an image is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lookup {
    /// The texel itself.
    #[default]
    Texel,
    /// The width, height, depth and number of levels, at the texel's level. It has no coordinates.
    Size,
    /// Through a sampler that takes the nearest texel and level, and clamps to the edge. The
    /// coordinates name a texel of level 0, and the sample is taken three quarters of the way across it.
    Sample(Sampling),
    /// One channel of the four texels around that point, anticlockwise from the lower left.
    Gather(Sampling),
}

/// The variant of a sample or a gather.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampling {
    /// What decides its mip level.
    pub lod: Lod,
    /// The texels that it moves along each axis, from -8 to 7.
    pub offsets: Option<[i8; 3]>,
    /// Whether its floats are passed as halves.
    pub a16: bool,
}

/// What decides a mip level. Only the first two do so exactly, so the others need an image with one level.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Lod {
    /// It is 0.
    Zero,
    /// The texel's own.
    Explicit,
    /// The coordinates of neighbouring lanes.
    #[default]
    Implicit,
    /// Those and a clamp.
    Clamp,
    /// Those and a bias.
    Bias,
    /// Those, a bias and a clamp.
    BiasClamp,
    /// Derivatives.
    Derivatives,
    /// Derivatives and a clamp.
    DerivativesClamp,
    /// Coarse derivatives.
    CoarseDerivatives,
}

impl Lod {
    /// What it adds to an intrinsic's name.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Zero => ".lz",
            Self::Explicit => ".l",
            Self::Implicit => "",
            Self::Clamp => ".cl",
            Self::Bias => ".b",
            Self::BiasClamp => ".b.cl",
            Self::Derivatives => ".d",
            Self::DerivativesClamp => ".d.cl",
            Self::CoarseDerivatives => ".cd",
        }
    }

    pub(crate) fn is_exact(self) -> bool {
        matches!(self, Self::Zero | Self::Explicit)
    }

    pub(crate) fn has_bias(self) -> bool {
        matches!(self, Self::Bias | Self::BiasClamp)
    }

    pub(crate) fn has_derivatives(self) -> bool {
        matches!(self, Self::Derivatives | Self::DerivativesClamp | Self::CoarseDerivatives)
    }

    pub(crate) fn has_clamp(self) -> bool {
        matches!(self, Self::Clamp | Self::BiasClamp | Self::DerivativesClamp)
    }
}

impl Lookup {
    /// How far across its texel a sample is taken. No level or gather then lies on a border between two.
    pub const INSET: f64 = 0.75;

    /// Its variant, if it goes through a sampler.
    pub fn sampling(self) -> Option<Sampling> {
        match self {
            Self::Sample(it) | Self::Gather(it) => Some(it),
            Self::Texel | Self::Size => None,
        }
    }

    /// Whether every language and GPU that has images has it.
    pub(crate) fn is_portable(self) -> bool {
        self == Self::Texel || self == Self::Sample(Sampling::default())
    }

    /// What a GPU must have for it, besides images.
    pub(crate) fn needs(self) -> Option<Feature> {
        use Lod::{CoarseDerivatives, Implicit, Zero};
        match self {
            Self::Texel | Self::Size => None,
            Self::Sample(Sampling { lod: Implicit, offsets: None, .. }) => None,
            Self::Sample(Sampling { lod: CoarseDerivatives, .. }) => {
                Some(Feature::CoarseImageInsts)
            }
            Self::Gather(Sampling { lod, offsets: Some(_), .. })
                if !matches!(lod, Implicit | Zero) =>
            {
                Some(Feature::CoarseImageInsts)
            }
            Self::Sample(_) | Self::Gather(_) => Some(Feature::ExtendedImageInsts),
        }
    }

    /// How many values it gives for `channels`.
    pub(crate) fn results(self, channels: ChannelMask) -> usize {
        if matches!(self, Self::Gather(_)) { 4 } else { channels.channels().count() }
    }

    /// The type of each.
    pub(crate) fn result_type(self, image: &Image) -> Scalar {
        if self == Self::Size { Scalar::U32 } else { image.element }
    }
}

impl ImageLoad {
    /// A load of the texel itself.
    pub fn plain(texel: TexelRef, channels: ChannelMask, results: Vec<Variable>) -> Self {
        Self { texel, channels, results, lookup: Lookup::Texel, status: None }
    }

    /// What a GPU must have for it, besides images.
    pub(crate) fn needs(&self) -> impl Iterator<Item = Feature> + use<> {
        let status = self.status.map(|_| Feature::TextureFailEnable);
        self.lookup.needs().into_iter().chain(status)
    }
}
