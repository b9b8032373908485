//! Where each generation keeps the fields of an image descriptor, after the section "Image Resource"
//! of its ISA manual.

use wavesmith_gpu::Generation;

/// A field's lowest bit and its width. None crosses the middle of the descriptor.
type Field = (u32, u32);
const ABSENT: Field = (0, 0);
const BASE: Field = (0, 40);
const SELECTS: Field = (96, 12);
const DIMENSION: Field = (124, 4);
const DEPTH: Field = (128, 13);

/// The numbers that a descriptor holds.
pub(crate) struct Fields {
    pub base: u64,
    pub format: u32,
    pub selects: u32,
    pub dimension: u32,
    pub sizes: [u32; 3],
    pub last_level: u32,
}

pub(crate) struct Layout {
    /// The low four bits of the format, and the rest.
    format: [Field; 2],
    width: Field,
    height: Field,
    pitch: Field,
    /// That of the view, and that of the resource.
    last_level: [Field; 2],
    /// A bit that must be set.
    resource_level: Field,
}

impl Layout {
    #[rustfmt::skip]
    pub fn of(generation: Generation) -> Self {
        let rdna = Self {
            format: [(52, 4), (56, 4)], width: (62, 14), height: (78, 14), pitch: ABSENT,
            last_level: [(112, 4), (48, 4)], resource_level: ABSENT,
        };
        match generation {
            Generation::Gfx9 => Self {
                format: [(52, 4), (58, 4)], width: (64, 14), pitch: (141, 16),
                last_level: [(112, 4), (188, 4)], ..rdna
            },
            Generation::Gfx10 => Self { last_level: [(112, 4), (164, 4)], resource_level: (95, 1), ..rdna },
            Generation::Gfx11 => rdna,
            Generation::Gfx12 => Self { format: [(49, 4), (53, 4)], last_level: [(111, 5), (44, 5)], ..rdna },
        }
    }

    pub fn pack(&self, it: Fields) -> [u32; 8] {
        let [width, height, depth] = it.sizes.map(|size| size - 1);
        let fields = [
            (self.format[0], it.format),
            (self.format[1], it.format >> 4),
            (self.width, width),
            (self.height, height),
            (DEPTH, depth),
            (self.pitch, width),
            (SELECTS, it.selects),
            (DIMENSION, it.dimension),
            (self.last_level[0], it.last_level),
            (self.last_level[1], it.last_level),
            (self.resource_level, 1),
        ];
        let mut halves = [u128::from(it.base >> 8), 0];
        for ((at, width), value) in fields {
            halves[at as usize / 128] |= (u128::from(value) & ((1 << width) - 1)) << (at % 128);
        }
        std::array::from_fn(|word| (halves[word / 4] >> (32 * (word % 4))) as u32)
    }

    pub fn unpack(&self, words: [u32; 8]) -> Fields {
        let get = |(at, width): Field| {
            let half = words[at as usize / 128 * 4..][..4].iter();
            let half = half.rfold(0, |bits, &word| bits << 32 | u128::from(word));
            (half >> (at % 128)) as u64 & ((1 << width) - 1)
        };
        let narrow = |field| get(field) as u32;
        Fields {
            base: get(BASE) << 8,
            format: narrow(self.format[0]) | narrow(self.format[1]) << 4,
            selects: narrow(SELECTS),
            dimension: narrow(DIMENSION),
            sizes: [self.width, self.height, DEPTH].map(|it| narrow(it) + 1),
            last_level: narrow(self.last_level[0]),
        }
    }
}
