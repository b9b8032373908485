//! Images: GFX9 resource descriptors over linear texel memory with 32-bit channels.
//!
//! This is the texture unit's addressing, which no compiler has a say in. Which registers supply
//! and receive the channels (`dmask`) is the compiler's business, so each executor does that itself.

use crate::{Fault, GlobalMemory, Stop, Word};

const CHANNEL_BYTES: usize = 4;
/// The descriptor's data format for each number of 32-bit channels.
const DATA_FORMATS: [(u32, usize); 3] = [(4, 1), (11, 2), (14, 4)];

/// The red, green, blue and alpha of a texel, 32 bits each.
pub type Texel = [Word; 4];

/// How an image is addressed. The values are the descriptor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u32)]
pub enum Dimension {
    /// By x.
    One = 8,
    /// By x and y.
    Two = 9,
    /// By x, y and z.
    Three = 10,
}

impl Dimension {
    /// How many coordinates name a texel.
    pub fn coordinates(self) -> usize {
        match self {
            Self::One => 1,
            Self::Two => 2,
            Self::Three => 3,
        }
    }
}

/// How a channel's bits are read. The values are the descriptor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u32)]
pub enum NumberFormat {
    /// As an unsigned integer.
    Uint = 4,
    /// As a signed integer.
    Sint = 5,
    /// As a float.
    Float = 7,
}

/// An image of the launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// How it is addressed.
    pub dimension: Dimension,
    /// Its width, height and depth; 1 along an axis that it lacks.
    pub extent: [u32; 3],
    /// The channels of a texel: 1, 2 or 4.
    pub channels: usize,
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
    channels: usize,
    number: NumberFormat,
}

impl Descriptor {
    /// The bytes that a descriptor takes in memory.
    pub const SIZE: usize = 32;

    pub(crate) fn new(image: &Image, base: u64) -> Self {
        let &Image { dimension, extent, channels, number, .. } = image;
        Self { base, dimension, extent, channels, number }
    }

    /// The words that the hardware reads. Missing channels are selected as 0, and alpha as 1.
    pub fn encode(&self) -> [u32; 8] {
        let data_format = DATA_FORMATS.iter().find(|(_, channels)| *channels == self.channels);
        let select = |channel: usize| match channel {
            _ if channel < self.channels => 4 + channel as u32,
            3 => 1,
            _ => 0,
        };
        let selects = (0..4).fold(0, |bits, channel| bits | select(channel) << (3 * channel));
        let [width, height, depth] = self.extent.map(|size| size - 1);
        [
            (self.base >> 8) as u32,
            (self.base >> 40) as u32
                | data_format.map_or(0, |(code, _)| code << 20)
                | (self.number as u32) << 26,
            width | height << 14,
            selects | (self.dimension as u32) << 28,
            depth | width << 13,
            0,
            0,
            0,
        ]
    }

    /// The words that ROCm's runtime stores for an image: the hardware's, and then the channel type,
    /// channel order and width, numbered as in HSA, which the device libraries read.
    pub fn encode_for_library(&self) -> [u32; 12] {
        let channel_type = match self.number {
            NumberFormat::Sint => 10,
            NumberFormat::Uint => 13,
            NumberFormat::Float => 15,
        };
        let channel_order = [1, 3, 8][self.channels.ilog2() as usize];
        let mut words = [0; 12];
        words[..8].copy_from_slice(&self.encode());
        words[8..11].copy_from_slice(&[channel_type, channel_order, self.extent[0]]);
        words
    }

    /// Reads a descriptor. Launches make only the ones that [`Descriptor::encode`] gives, so any
    /// other has been corrupted on its way to the instruction.
    pub fn decode(words: [u32; 8]) -> Result<Self, Stop> {
        Self::parse(words).filter(|descriptor| descriptor.encode() == words).ok_or_else(|| {
            Fault::undefined(format!("an image operation on the invalid descriptor {words:08x?}"))
                .into()
        })
    }

    fn parse(words: [u32; 8]) -> Option<Self> {
        let field = |word: usize, shift: u32, bits: u32| words[word] >> shift & ((1 << bits) - 1);
        Some(Self {
            base: u64::from(words[0]) << 8 | u64::from(field(1, 0, 8)) << 40,
            dimension: Dimension::from_repr(field(3, 28, 4))?,
            extent: [field(2, 0, 14), field(2, 14, 14), field(4, 0, 13)].map(|last| last + 1),
            channels: DATA_FORMATS.iter().find(|(code, _)| *code == field(1, 20, 6))?.1,
            number: NumberFormat::from_repr(field(1, 26, 4))?,
        })
    }

    /// How the image is addressed.
    pub fn dimension(&self) -> Dimension {
        self.dimension
    }

    /// How its channels are read.
    pub fn number(&self) -> NumberFormat {
        self.number
    }

    /// The bytes of one texel.
    pub fn texel_size(&self) -> usize {
        self.channels * CHANNEL_BYTES
    }

    /// The address of a texel, or `None` outside the image, where reads give zero and writes are
    /// dropped. Coordinates beyond the image's own are ignored.
    pub fn texel_address(&self, coordinates: [u32; 3]) -> Option<u64> {
        let axes = self.extent.iter().zip(coordinates).take(self.dimension.coordinates());
        let index = axes.rev().try_fold(0, |index, (&size, at)| {
            (at < size).then(|| index * u64::from(size) + u64::from(at))
        })?;
        Some(self.base + index * self.texel_size() as u64)
    }

    /// Reads the texel at `address`, widened to four channels.
    pub fn load(&self, memory: &GlobalMemory, address: u64) -> Result<Texel, Fault> {
        let one = if self.number == NumberFormat::Float { 1f32.to_bits() } else { 1 };
        let mut texel = [0, 0, 0, one.into()].map(Word::exact);
        for (channel, word) in texel.iter_mut().enumerate().take(self.channels) {
            *word = memory.load(address + (channel * CHANNEL_BYTES) as u64, CHANNEL_BYTES)?;
        }
        Ok(texel)
    }

    /// Writes every channel that the texel at `address` has.
    pub fn store(
        &self,
        memory: &mut GlobalMemory,
        address: u64,
        texel: Texel,
    ) -> Result<(), Fault> {
        texel.into_iter().enumerate().take(self.channels).try_for_each(|(channel, word)| {
            memory.store(address + (channel * CHANNEL_BYTES) as u64, CHANNEL_BYTES, word)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLANE: Descriptor = Descriptor {
        base: 0x7000_ffff_ff00,
        dimension: Dimension::Two,
        extent: [16, 8, 1],
        channels: 2,
        number: NumberFormat::Float,
    };

    #[test]
    fn a_descriptor_has_the_hardware_layout() {
        let words = [0x00ff_ffff, 0x1cb0_0070, 0x0001_c00f, 0x9000_022c, 0x0001_e000, 0, 0, 0];
        assert_eq!(PLANE.encode(), words);
        assert_eq!(Descriptor::decode(words), Ok(PLANE));
        assert!(Descriptor::decode([0; 8]).is_err());
    }

    #[test]
    fn texels_lie_row_by_row() {
        assert_eq!(PLANE.texel_address([3, 2, 99]), Some(PLANE.base + 35 * 8));
        assert_eq!(PLANE.texel_address([16, 0, 0]), None);
    }
}
