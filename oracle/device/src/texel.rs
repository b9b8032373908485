//! How the texels of an image, or the elements of a formatted buffer, are stored.

use wavesmith_gpu::Generation;

/// A descriptor's data formats, each with its number of channels and the bytes of one.
const DATA_FORMATS: [(u32, (usize, usize)); 10] = [
    (1, (1, 1)),
    (2, (1, 2)),
    (3, (2, 1)),
    (4, (1, 4)),
    (5, (2, 2)),
    (10, (4, 1)),
    (11, (2, 4)),
    (12, (4, 2)),
    (13, (3, 4)),
    (14, (4, 4)),
];

/// The data format and the number format that a typed buffer instruction or a descriptor names with
/// one number. GFX9 packs the two, and later generations number the pairs that exist.
pub fn split_format(format: u32, generation: Generation) -> Option<[u32; 2]> {
    match generation {
        Generation::Gfx9 => Some([format & 15, format >> 4]),
        _ => unified_formats(generation).nth(format as usize),
    }
}

fn unified_formats(generation: Generation) -> impl Iterator<Item = [u32; 2]> {
    let has_fewer = generation >= Generation::Gfx11;
    (0..15).flat_map(move |data_format| {
        let numbers: &[u32] = match data_format {
            0 => &[0],
            6 | 7 if has_fewer => &[7],
            8 if has_fewer => &[0, 1, 4, 5],
            1 | 3 | 8..=10 => &[0, 1, 2, 3, 4, 5],
            4 | 11 | 13 | 14 => &[4, 5, 7],
            _ => &[0, 1, 2, 3, 4, 5, 7],
        };
        numbers.iter().map(move |&number| [data_format, number])
    })
}

/// How a channel's bits are read. The values are the descriptor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u32)]
pub enum NumberFormat {
    /// As a fraction from 0 to 1.
    Unorm = 0,
    /// As a fraction from -1 to 1.
    Snorm = 1,
    /// As an unsigned integer.
    Uint = 4,
    /// As a signed integer.
    Sint = 5,
    /// As a float of 16 or 32 bits.
    Float = 7,
}

impl NumberFormat {
    /// Whether a kernel sees the channel as an integer, and not as a float.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Uint | Self::Sint)
    }
}

/// How one channel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelFormat {
    /// How its bits are read.
    pub number: NumberFormat,
    /// Its size: 1, 2 or 4.
    pub bytes: usize,
}

impl ChannelFormat {
    /// Its size in bits.
    pub fn bits(self) -> u32 {
        8 * self.bytes as u32
    }

    /// Its number among HSA's channel types.
    pub(crate) fn hsa_type(self) -> u32 {
        let narrowest = match self.number {
            NumberFormat::Snorm => 0,
            NumberFormat::Unorm => 2,
            NumberFormat::Sint => 8,
            NumberFormat::Uint => 11,
            NumberFormat::Float => 13,
        };
        narrowest + self.bytes as u32 / 2
    }
}

/// How one texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelFormat {
    /// How many channels it has, from red on.
    pub channels: usize,
    /// How each is stored.
    pub channel: ChannelFormat,
    /// Whether an alpha that it lacks reads as 1. Any other channel that it lacks reads as 0.
    pub alpha_is_one: bool,
}

impl TexelFormat {
    /// The format that a runtime gives an image.
    pub(crate) const fn of_image(channels: usize, channel: ChannelFormat) -> Self {
        Self { channels, channel, alpha_is_one: channels < 4 }
    }

    /// Reads the number of a format, as [`split_format`] takes it, if that format is modelled.
    pub(crate) fn decode(format: u32, generation: Generation) -> Option<Self> {
        let [data_format, number] = split_format(format, generation)?;
        let (_, (channels, bytes)) = DATA_FORMATS.into_iter().find(|it| it.0 == data_format)?;
        let number = NumberFormat::from_repr(number)?;
        let exists = number != NumberFormat::Float || bytes > 1;
        exists.then_some(Self::of_image(channels, ChannelFormat { number, bytes }))
    }

    /// The number that [`decode`](Self::decode) reads.
    pub(crate) fn encode(self, generation: Generation) -> u32 {
        let listed = DATA_FORMATS.iter().find(|it| it.1 == (self.channels, self.channel.bytes));
        let pair @ [data_format, number] =
            [listed.map_or(0, |it| it.0), self.channel.number as u32];
        match generation {
            Generation::Gfx9 => data_format | number << 4,
            _ => unified_formats(generation).position(|it| it == pair).unwrap_or(0) as u32,
        }
    }

    /// A descriptor's four `dst_sel` fields, of three bits each.
    pub(crate) fn selects(self) -> u32 {
        let select = |channel: usize| match channel {
            _ if channel < self.channels => 4 + channel as u32,
            3 => self.alpha_is_one.into(),
            _ => 0,
        };
        (0..4).fold(0, |bits, channel| bits | select(channel) << (3 * channel))
    }

    /// The bytes of one texel.
    pub fn size(self) -> usize {
        self.channels * self.channel.bytes
    }

    /// The address of each channel of the texel at `address`.
    pub fn channel_addresses(self, address: u64) -> impl Iterator<Item = u64> {
        (address..).step_by(self.channel.bytes).take(self.channels)
    }
}
