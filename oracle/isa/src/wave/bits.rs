//! Values that may be partly undefined.
//!
//! A wave computes in two worlds that differ only in what undefined registers and memory hold: each
//! such bit is flipped in the twin. A bit that differs between the worlds has therefore been shown to
//! depend on undefined contents, and no opcode needs a rule for how they spread. The twin is computed
//! only when a source is in doubt.

use std::array;

use wavesmith_device::{Certainty, LaneMask, Word};
use wavesmith_gpu::WAVE_SIZE;

use crate::table::Lanes;

/// What undefined dwords hold in the real world. Zero would too often be right by luck.
const GARBAGE: u32 = 0xa5a5_a5a5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    Real,
    Twin,
}

/// Up to 64 bits, and which of them are different in the twin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub value: u64,
    pub doubt: u64,
}

impl Bits {
    pub const UNDEFINED: Self = Self { value: GARBAGE as u64, doubt: u32::MAX as u64 };

    #[inline]
    pub fn known(value: u64) -> Self {
        Self { value, doubt: 0 }
    }

    #[inline]
    pub fn from_worlds(value: impl Fn(World) -> u64) -> Self {
        let real = value(World::Real);
        Self { value: real, doubt: real ^ value(World::Twin) }
    }

    #[inline]
    pub fn get(self, world: World) -> u64 {
        if world == World::Twin { self.value ^ self.doubt } else { self.value }
    }

    #[inline]
    pub fn map(self, function: impl Fn(u64) -> u64) -> Self {
        Self::from_worlds(|world| function(self.get(world)))
    }

    #[inline]
    pub fn zip(self, other: Self, function: impl Fn(u64, u64) -> u64) -> Self {
        Self::from_worlds(|world| function(self.get(world), other.get(world)))
    }

    /// The dword with `high` above it.
    #[inline]
    pub fn join(self, high: Self) -> Self {
        Self { value: self.value | high.value << 32, doubt: self.doubt | high.doubt << 32 }
    }

    #[inline]
    pub fn byte(self, index: usize) -> Self {
        self.map(|bits| bits >> (8 * index) & 0xff)
    }

    /// `size` bytes of memory, which knows only whether all of them are defined.
    #[inline]
    pub fn from_word(word: Word, size: usize) -> Self {
        let undefined = word.certainty == Certainty::Undefined;
        Self { value: word.bits, doubt: if undefined { u64::MAX >> (64 - 8 * size) } else { 0 } }
    }

    #[inline]
    pub fn to_word(self) -> Word {
        let certainty = if self.doubt == 0 { Certainty::Exact } else { Certainty::Undefined };
        Word { bits: self.value, certainty }
    }
}

/// One dword for each lane: a vector register, or a dword of every lane's scratch.
#[derive(Clone)]
pub struct Row {
    lanes: Lanes,
    /// It means something only in the lanes of `doubtful`.
    doubt: Lanes,
    doubtful: LaneMask,
}

impl Row {
    pub const UNDEFINED: Self =
        Self { lanes: [GARBAGE; _], doubt: [u32::MAX; _], doubtful: LaneMask::ALL };

    #[inline]
    pub fn doubtful(&self) -> LaneMask {
        self.doubtful
    }

    /// Whether the lanes of `mask` hold one defined value.
    #[inline]
    pub fn is_uniform(&self, mask: LaneMask) -> bool {
        let first = self.lanes[mask.first().unwrap_or(0)];
        ((nonzero(&self.lanes.map(|it| it ^ first)) | self.doubtful) & mask).is_empty()
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Bits {
        let doubt = if self.doubtful.contains(lane) { self.doubt[lane] } else { 0 };
        Bits { value: self.lanes[lane].into(), doubt: doubt.into() }
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, bits: Bits) {
        (self.lanes[lane], self.doubt[lane]) = (bits.value as u32, bits.doubt as u32);
        self.doubtful &= !LaneMask::only(lane);
        self.doubtful |= LaneMask(u64::from(bits.doubt as u32 != 0) << lane);
    }

    #[inline]
    pub fn read(&self, world: World, into: &mut Lanes) {
        *into = self.lanes;
        if world == World::Twin {
            blend(into, self.doubtful, &array::from_fn(|lane| self.lanes[lane] ^ self.doubt[lane]));
        }
    }

    /// Writes the lanes of `mask`. Without a `twin` they are defined.
    #[inline]
    pub fn write(&mut self, mask: LaneMask, real: &Lanes, twin: Option<&Lanes>) {
        blend(&mut self.lanes, mask, real);
        self.doubtful &= !mask;
        if let Some(twin) = twin {
            let doubt = array::from_fn(|lane| real[lane] ^ twin[lane]);
            blend(&mut self.doubt, mask, &doubt);
            self.doubtful |= mask & nonzero(&doubt);
        }
    }

    #[inline]
    pub fn copy_from(&mut self, mask: LaneMask, source: &Self) {
        blend(&mut self.lanes, mask, &source.lanes);
        blend(&mut self.doubt, mask & source.doubtful, &source.doubt);
        self.doubtful = self.doubtful & !mask | source.doubtful & mask;
    }
}

/// Each lane's bit within its half of a mask. Testing against a table vectorises; shifting does not.
const LANE_BITS: [u32; 32] = {
    let mut bits = [1; 32];
    let mut lane = 1;
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// Copies the lanes of `mask`.
#[inline]
pub fn blend(into: &mut Lanes, mask: LaneMask, from: &Lanes) {
    if mask == LaneMask::ALL {
        *into = *from;
    } else if !mask.is_empty() {
        for half in 0..2 {
            let bits = (mask.0 >> (32 * half)) as u32;
            for (index, bit) in LANE_BITS.into_iter().enumerate() {
                let (lane, taken) = (32 * half + index, u32::from(bits & bit != 0).wrapping_neg());
                into[lane] = from[lane] & taken | into[lane] & !taken;
            }
        }
    }
}

/// The lanes that are not zero.
#[inline]
pub fn nonzero(lanes: &Lanes) -> LaneMask {
    let half = |lanes: &[u32]| {
        let bits = lanes.iter().zip(LANE_BITS).map(|(&lane, bit)| if lane != 0 { bit } else { 0 });
        u64::from(bits.fold(0, |all, bit| all | bit))
    };
    LaneMask(half(&lanes[..WAVE_SIZE / 2]) | half(&lanes[WAVE_SIZE / 2..]) << 32)
}
