//! Images: resource descriptors over linear texel memory.
//!
//! This is the texture unit's addressing, which does not depend on the compiler. Each executor
//! decides for itself which registers hold the channels (`dmask`), and how their values convert.

use wavesmith_gpu::Generation;

use crate::image_layout::{Fields, Layout};
use crate::{BufferResource, ChannelFormat, Fault, NumberFormat, Stop, TexelFormat};

/// The sampler of every library handle. It takes the nearest texel, by coordinates that count
/// texels, and clamps them to the edge.
pub const POINT_SAMPLER: [u32; 4] = [2 | 2 << 3 | 2 << 6 | 1 << 15, 0, 0, 0];
/// The same for coordinates from 0 to 1, and with the nearest mip level of all.
const NORMALISED_SAMPLER: [u32; 4] = [2 | 2 << 3 | 2 << 6, 0xfff << 12, 1 << 24 | 1 << 26, 0];

/// How an image is addressed. The values are the descriptor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u32)]
pub enum Dimension {
    /// By an index, through a buffer descriptor (a V#), as HIP binds linear memory to a texture.
    Buffer = 0,
    /// By x.
    One = 8,
    /// By x and y.
    Two = 9,
    /// By x, y and z.
    Three = 10,
    /// By x, y and a face.
    Cube = 11,
    /// By x and a layer.
    OneArray = 12,
    /// By x, y and a layer.
    TwoArray = 13,
    /// By x, y and a sample.
    TwoMsaa = 14,
    /// By x, y, a layer and a sample.
    TwoArrayMsaa = 15,
}

impl Dimension {
    /// How many coordinates name a texel, without its mip level or sample.
    pub fn coordinates(self) -> usize {
        match self {
            Self::Buffer | Self::One => 1,
            Self::Two | Self::OneArray | Self::TwoMsaa => 2,
            Self::Three | Self::Cube | Self::TwoArray | Self::TwoArrayMsaa => 3,
        }
    }

    /// Whether its last coordinate is a layer.
    pub fn is_array(self) -> bool {
        matches!(self, Self::Cube | Self::OneArray | Self::TwoArray | Self::TwoArrayMsaa)
    }

    /// How many of its coordinates are not a layer.
    pub fn spatial(self) -> usize {
        self.coordinates() - usize::from(self.is_array())
    }

    /// Whether it has samples in place of mip levels.
    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::TwoMsaa | Self::TwoArrayMsaa)
    }

    /// Takes an extent to the descriptor's width, height and depth, or back. Layers count as depth.
    fn swap_layers(self, [width, second, third]: [u32; 3]) -> [u32; 3] {
        if self == Self::OneArray { [width, third, second] } else { [width, second, third] }
    }
}

/// An image of the launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// How it is addressed.
    pub dimension: Dimension,
    /// Its width, height and depth; 1 along an axis that it lacks. An array has its layers along
    /// the axis after its last spatial one.
    pub extent: [u32; 3],
    /// How many mip levels or samples it has.
    pub levels: u32,
    /// The channels of a texel: 1, 2 or 4.
    pub channels: usize,
    /// The bytes of each: 1, 2 or 4.
    pub channel_bytes: usize,
    /// How they are read.
    pub number: NumberFormat,
    /// Its texels, level by level and row by row, with no padding.
    pub texels: Vec<u8>,
}

/// A 256-bit image resource descriptor (a T#).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    base: u64,
    dimension: Dimension,
    extent: [u32; 3],
    levels: u32,
    format: TexelFormat,
}

/// The operands with which a lane samples an image.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The sampler's descriptor.
    pub sampler: [u32; 4],
    /// Whether the instruction has its coordinates count texels, whatever the sampler says.
    pub is_unnormalised: bool,
    /// The coordinates.
    pub position: [f64; 3],
    /// The mip level, unless it follows from derivatives.
    pub level: Option<f64>,
    /// Six signed bits for each axis, a byte apart.
    pub offsets: u32,
    /// For a gather, a corner of the square around the position, anticlockwise from the lower left.
    pub corner: Option<usize>,
}

impl Descriptor {
    /// The bytes that a descriptor takes in memory.
    pub const SIZE: usize = 32;

    pub(crate) fn new(image: &Image, base: u64) -> Self {
        let &Image { dimension, extent, levels, channels, channel_bytes: bytes, number, .. } =
            image;
        let format = TexelFormat::of_image(channels, ChannelFormat { number, bytes });
        Self { base, dimension, extent, levels, format }
    }

    /// The words that the hardware reads. Missing channels are selected as 0, and alpha as 1.
    pub fn encode(&self, generation: Generation) -> [u32; 8] {
        if self.dimension == Dimension::Buffer {
            let (stride, records) = (self.format.size() as u16, self.extent[0]);
            let resource =
                BufferResource::new(self.base, (stride, records), self.format, generation);
            return std::array::from_fn(|word| {
                resource.bits.unbounded_shr(32 * word as u32) as u32
            });
        }
        let last_level =
            if self.dimension.is_multisampled() { self.levels.ilog2() } else { self.levels - 1 };
        Layout::of(generation).pack(Fields {
            base: self.base,
            format: self.format.encode(generation),
            selects: self.format.selects(),
            dimension: self.dimension as u32,
            sizes: self.dimension.swap_layers(self.extent),
            last_level,
        })
    }

    /// The words that ROCm's runtime stores for an image: the hardware's, and then the channel type,
    /// channel order and width, numbered as in HSA, which the device libraries read. A texture
    /// has its sampler after those.
    pub fn encode_for_library(&self, generation: Generation) -> [u32; 16] {
        let channel_order = [1, 3, 8][self.format.channels.ilog2() as usize];
        let mut words = [0; 16];
        words[..8].copy_from_slice(&self.encode(generation));
        words[8..11].copy_from_slice(&[
            self.format.channel.hsa_type(),
            channel_order,
            self.extent[0],
        ]);
        words[12..].copy_from_slice(&POINT_SAMPLER);
        words
    }

    /// Reads a descriptor. Launches make only the ones that [`Descriptor::encode`] gives, so any
    /// other has been corrupted on its way to the instruction.
    pub fn decode(words: [u32; 8], generation: Generation) -> Result<Self, Stop> {
        let Fields { base, format, dimension, sizes, last_level, .. } =
            Layout::of(generation).unpack(words);
        Dimension::from_repr(dimension)
            .filter(|&it| it != Dimension::Buffer)
            .zip(TexelFormat::decode(format, generation))
            .map(|(dimension, format)| Self {
                base,
                dimension,
                extent: dimension.swap_layers(sizes),
                levels: if dimension.is_multisampled() { 1 << last_level } else { last_level + 1 },
                format,
            })
            .filter(|descriptor| descriptor.encode(generation) == words)
            .ok_or_else(|| {
                let detail = format!("an image operation on the invalid descriptor {words:08x?}");
                Fault::undefined(detail).into()
            })
    }

    /// How the image is addressed.
    pub fn dimension(&self) -> Dimension {
        self.dimension
    }

    /// How its texels are stored.
    pub fn format(&self) -> TexelFormat {
        self.format
    }

    fn extent_at(&self, level: u32) -> [u32; 3] {
        std::array::from_fn(|axis| {
            match axis < self.dimension.spatial() && !self.dimension.is_multisampled() {
                true => (self.extent[axis] >> level).max(1),
                false => self.extent[axis],
            }
        })
    }

    /// What `image_get_resinfo` gives: the width, height and depth at `level`, and the number of levels.
    pub fn size(&self, level: u32) -> [u32; 4] {
        let levels = if self.dimension.is_multisampled() { 1 } else { self.levels };
        let extent = if level < levels { self.extent_at(level) } else { [0; 3] };
        let [width, height, depth] = self.dimension.swap_layers(extent);
        [width, height, depth, levels]
    }

    /// The address of a texel at a mip level or in a sample, or `None` outside the image, where reads
    /// give zero and writes are dropped. Coordinates beyond the image's own are ignored.
    pub fn texel_address(&self, coordinates: [u32; 3], level: u32) -> Option<u64> {
        let extent = (level < self.levels).then(|| self.extent_at(level))?;
        let axes = extent.iter().zip(coordinates).take(self.dimension.coordinates());
        let index = axes.rev().try_fold(0, |index, (&size, at)| {
            (at < size).then(|| index * u64::from(size) + u64::from(at))
        })?;
        let texels = |level| self.extent_at(level).into_iter().map(u64::from).product::<u64>();
        Some(self.base + ((0..level).map(texels).sum::<u64>() + index) * self.format.size() as u64)
    }

    /// The address of the texel that `sample` takes.
    pub fn sample(&self, sample: Sample) -> Result<Option<u64>, Stop> {
        const CORNERS: [[f64; 3]; 4] =
            [[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [0.5, -0.5, 0.0], [-0.5, -0.5, 0.0]];
        let Sample { sampler, is_unnormalised, position, level, offsets, corner } = sample;
        let unsupported = |what: &str| Err(Stop::Unsupported(what.into()));
        let level = match (sampler, level) {
            _ if self.dimension == Dimension::Cube || self.dimension.is_multisampled() => {
                return unsupported("a sample of a cube or a multisampled image");
            }
            (POINT_SAMPLER, _) => 0,
            (NORMALISED_SAMPLER, _) if self.levels == 1 => 0,
            (NORMALISED_SAMPLER, Some(level)) if level.fract() == 0.0 => {
                (level as u32).min(self.levels - 1)
            }
            (NORMALISED_SAMPLER, _) => {
                return unsupported("a mip level that is not given as a whole number");
            }
            _ => return unsupported("a sampler that filters or wraps"),
        };
        let (extent, is_scaled) =
            (self.extent_at(level), sampler == NORMALISED_SAMPLER && !is_unnormalised);
        let coordinate = |axis: usize| {
            let scale = if is_scaled { extent[axis].into() } else { 1.0 };
            let offset = f64::from((offsets as i32) << (26 - 8 * axis) >> 26);
            let at = match axis < self.dimension.spatial() {
                true => {
                    position[axis] * scale + offset + corner.map_or(0.0, |it| CORNERS[it][axis])
                }
                false => position[axis].round_ties_even(),
            };
            (at as u32).min(extent[axis].saturating_sub(1))
        };
        Ok(self.texel_address(std::array::from_fn(coordinate), level))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Generation::*;

    const PLANE: Descriptor = Descriptor {
        base: 0x7000_ffff_ff00,
        dimension: Dimension::Two,
        extent: [16, 8, 1],
        levels: 1,
        format: TexelFormat::of_image(2, ChannelFormat { number: NumberFormat::Float, bytes: 4 }),
    };

    #[test]
    fn a_descriptor_has_the_hardware_layout() {
        let words = [0x00ff_ffff, 0x1cb0_0070, 0x0001_c00f, 0x9000_022c, 0x0001_e000, 0, 0, 0];
        assert_eq!(PLANE.encode(Gfx9), words);
        assert_eq!(Descriptor::decode(words, Gfx9), Ok(PLANE));
        assert!(Descriptor::decode([0; 8], Gfx9).is_err());
    }

    #[test]
    fn each_generation_of_rdna_has_a_layout_of_its_own() {
        let mipmapped = Descriptor { levels: 3, ..PLANE };
        for (generation, words) in [
            (Gfx10, [0x00ff_ffff, 0xc400_0070, 0x8001_c003, 0x9002_022c, 0, 0x20, 0, 0]),
            (Gfx11, [0x00ff_ffff, 0xc322_0070, 0x0001_c003, 0x9002_022c, 0, 0, 0, 0]),
            (Gfx12, [0x00ff_ffff, 0xc064_2070, 0x0001_c003, 0x9001_022c, 0, 0, 0, 0]),
        ] {
            assert_eq!(mipmapped.encode(generation), words, "{generation:?}");
            assert_eq!(Descriptor::decode(words, generation), Ok(mipmapped));
            assert!(Descriptor::decode(words, Gfx9).is_err());
        }
    }

    #[test]
    fn the_layers_of_an_array_are_its_depth() {
        let format =
            TexelFormat::of_image(2, ChannelFormat { number: NumberFormat::Snorm, bytes: 1 });
        let rows = Descriptor { dimension: Dimension::OneArray, format, ..PLANE };
        let words = [0x00ff_ffff, 0x0430_0070, 0x0000_000f, 0xc000_022c, 0x0001_e007, 0, 0, 0];
        assert_eq!(rows.encode(Gfx9), words);
        assert_eq!(Descriptor::decode(words, Gfx9), Ok(rows));
        assert_eq!(rows.texel_address([3, 2, 99], 0), Some(PLANE.base + 35 * 2));
    }

    #[test]
    fn texels_lie_row_by_row() {
        assert_eq!(PLANE.texel_address([3, 2, 99], 0), Some(PLANE.base + 35 * 8));
        assert_eq!(PLANE.texel_address([16, 0, 0], 0), None);
    }

    #[test]
    fn mip_levels_shrink_and_samples_do_not() {
        let mipmapped = Descriptor { levels: 3, ..PLANE };
        let multisampled = Descriptor { dimension: Dimension::TwoMsaa, levels: 4, ..PLANE };
        for (it, word) in [(mipmapped, 0x9002_022c), (multisampled, 0xe002_022c)] {
            assert_eq!(
                (it.encode(Gfx9)[3], Descriptor::decode(it.encode(Gfx9), Gfx9)),
                (word, Ok(it))
            );
        }
        assert_eq!(mipmapped.size(2), [4, 2, 1, 3]);
        assert_eq!(mipmapped.texel_address([3, 1, 0], 2), Some(PLANE.base + (128 + 32 + 7) * 8));
        assert_eq!([2, 3].map(|level| mipmapped.texel_address([4, 0, 0], level)), [None; 2]);
        assert_eq!(
            multisampled.texel_address([15, 0, 0], 3),
            Some(PLANE.base + (3 * 128 + 15) * 8)
        );
    }

    #[test]
    fn a_sample_is_scaled_to_its_level_then_offset_then_clamped() {
        let mipmapped = Descriptor { levels: 2, ..PLANE };
        let (sampler, position) = (NORMALISED_SAMPLER, [0.5, 0.99, 0.0]);
        let sample = Sample {
            sampler,
            is_unnormalised: false,
            position,
            level: Some(1.0),
            offsets: 0x013f,
            corner: None,
        };
        assert_eq!(mipmapped.sample(sample), Ok(mipmapped.texel_address([3, 3, 0], 1)));
        assert!(mipmapped.sample(Sample { level: None, ..sample }).is_err());
    }
}
