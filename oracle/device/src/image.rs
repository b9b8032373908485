//! Images: GFX9 resource descriptors over linear texel memory.
//!
//! This is the texture unit's addressing, which does not depend on the compiler. Each executor
//! decides for itself which registers hold the channels (`dmask`), and how their values convert.

use crate::{BufferResource, ChannelFormat, Fault, NumberFormat, Stop, TexelFormat};

/// The sampler of every library handle. It takes the nearest texel, by coordinates that count
/// texels, and clamps them to the edge.
pub const POINT_SAMPLER: [u32; 4] = [2 | 2 << 3 | 2 << 6 | 1 << 15, 0, 0, 0];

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
    /// By x and a layer.
    OneArray = 12,
    /// By x, y and a layer.
    TwoArray = 13,
}

impl Dimension {
    /// How many coordinates name a texel.
    pub fn coordinates(self) -> usize {
        match self {
            Self::Buffer | Self::One => 1,
            Self::Two | Self::OneArray => 2,
            Self::Three | Self::TwoArray => 3,
        }
    }

    /// Whether its last coordinate is a layer.
    pub fn is_array(self) -> bool {
        matches!(self, Self::OneArray | Self::TwoArray)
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
    /// The channels of a texel: 1, 2 or 4.
    pub channels: usize,
    /// The bytes of each: 1, 2 or 4.
    pub channel_bytes: usize,
    /// How they are read.
    pub number: NumberFormat,
    /// Its texels, row by row with no padding.
    pub texels: Vec<u8>,
}

/// A 256-bit image resource descriptor (a T#).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    base: u64,
    dimension: Dimension,
    extent: [u32; 3],
    format: TexelFormat,
}

impl Descriptor {
    /// The bytes that a descriptor takes in memory.
    pub const SIZE: usize = 32;

    pub(crate) fn new(image: &Image, base: u64) -> Self {
        let &Image { dimension, extent, channels, channel_bytes: bytes, number, .. } = image;
        let format = TexelFormat::of_image(channels, ChannelFormat { number, bytes });
        Self { base, dimension, extent, format }
    }

    /// The words that the hardware reads. Missing channels are selected as 0, and alpha as 1.
    pub fn encode(&self) -> [u32; 8] {
        if self.dimension == Dimension::Buffer {
            let stride = self.format.size() as u16;
            let resource = BufferResource::new(self.base, stride, self.extent[0], self.format);
            return std::array::from_fn(|word| resource.0.unbounded_shr(32 * word as u32) as u32);
        }
        let ([data_format, number], selects) = (self.format.encode(), self.format.selects());
        let [width, height, depth] = self.dimension.swap_layers(self.extent).map(|size| size - 1);
        [
            (self.base >> 8) as u32,
            (self.base >> 40) as u32 | data_format << 20 | number << 26,
            width | height << 14,
            selects | (self.dimension as u32) << 28,
            depth | width << 13,
            0,
            0,
            0,
        ]
    }

    /// The words that ROCm's runtime stores for an image: the hardware's, and then the channel type,
    /// channel order and width, numbered as in HSA, which the device libraries read. A texture
    /// has its sampler after those.
    pub fn encode_for_library(&self) -> [u32; 16] {
        let channel_order = [1, 3, 8][self.format.channels.ilog2() as usize];
        let mut words = [0; 16];
        words[..8].copy_from_slice(&self.encode());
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
    pub fn decode(words: [u32; 8]) -> Result<Self, Stop> {
        let field = |word: usize, shift: u32, bits: u32| words[word] >> shift & ((1 << bits) - 1);
        let base = u64::from(words[0]) << 8 | u64::from(field(1, 0, 8)) << 40;
        let sizes = [field(2, 0, 14), field(2, 14, 14), field(4, 0, 13)].map(|last| last + 1);
        Dimension::from_repr(field(3, 28, 4))
            .filter(|&it| it != Dimension::Buffer)
            .zip(TexelFormat::decode([field(1, 20, 6), field(1, 26, 4)]))
            .map(|(dimension, format)| Self {
                base,
                dimension,
                extent: dimension.swap_layers(sizes),
                format,
            })
            .filter(|descriptor| descriptor.encode() == words)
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

    /// The address of a texel, or `None` outside the image, where reads give zero and writes are
    /// dropped. Coordinates beyond the image's own are ignored.
    pub fn texel_address(&self, coordinates: [u32; 3]) -> Option<u64> {
        let axes = self.extent.iter().zip(coordinates).take(self.dimension.coordinates());
        let index = axes.rev().try_fold(0, |index, (&size, at)| {
            (at < size).then(|| index * u64::from(size) + u64::from(at))
        })?;
        Some(self.base + index * self.format.size() as u64)
    }

    /// Where a sample at `position` really looks. `offsets` has six signed bits for each axis, a byte
    /// apart. A gather takes each `corner` of the square around it, anticlockwise from the lower left.
    pub fn displace(&self, position: [f64; 3], offsets: u32, corner: Option<usize>) -> [f64; 3] {
        const CORNERS: [[f64; 3]; 4] =
            [[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [0.5, -0.5, 0.0], [-0.5, -0.5, 0.0]];
        let spatial = self.dimension.coordinates() - usize::from(self.dimension.is_array());
        std::array::from_fn(|axis| {
            let offset = f64::from((offsets as i32) << (26 - 8 * axis) >> 26);
            let shift = offset + corner.map_or(0.0, |it| CORNERS[it][axis]);
            position[axis] + if axis < spatial { shift } else { 0.0 }
        })
    }

    /// The coordinates of the texel that `sampler` takes for `position`.
    pub fn sample(&self, sampler: [u32; 4], position: [f64; 3]) -> Result<[u32; 3], Stop> {
        if sampler != POINT_SAMPLER {
            return Err(Stop::Unsupported("a sampler that filters, scales or wraps".into()));
        }
        Ok(std::array::from_fn(|axis| {
            let is_layer = self.dimension.is_array() && axis + 1 == self.dimension.coordinates();
            let at = if is_layer { position[axis].round_ties_even() } else { position[axis] };
            (at as u32).min(self.extent[axis].saturating_sub(1))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLANE: Descriptor = Descriptor {
        base: 0x7000_ffff_ff00,
        dimension: Dimension::Two,
        extent: [16, 8, 1],
        format: TexelFormat::of_image(2, ChannelFormat { number: NumberFormat::Float, bytes: 4 }),
    };

    #[test]
    fn a_descriptor_has_the_hardware_layout() {
        let words = [0x00ff_ffff, 0x1cb0_0070, 0x0001_c00f, 0x9000_022c, 0x0001_e000, 0, 0, 0];
        assert_eq!(PLANE.encode(), words);
        assert_eq!(Descriptor::decode(words), Ok(PLANE));
        assert!(Descriptor::decode([0; 8]).is_err());
    }

    #[test]
    fn the_layers_of_an_array_are_its_depth() {
        let format =
            TexelFormat::of_image(2, ChannelFormat { number: NumberFormat::Snorm, bytes: 1 });
        let rows = Descriptor { dimension: Dimension::OneArray, format, ..PLANE };
        let words = [0x00ff_ffff, 0x0430_0070, 0x0000_000f, 0xc000_022c, 0x0001_e007, 0, 0, 0];
        assert_eq!(rows.encode(), words);
        assert_eq!(Descriptor::decode(words), Ok(rows));
        assert_eq!(rows.texel_address([3, 2, 99]), Some(PLANE.base + 35 * 2));
    }

    #[test]
    fn texels_lie_row_by_row() {
        assert_eq!(PLANE.texel_address([3, 2, 99]), Some(PLANE.base + 35 * 8));
        assert_eq!(PLANE.texel_address([16, 0, 0]), None);
    }
}
