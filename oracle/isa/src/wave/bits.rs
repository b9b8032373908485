//! Values that may be partly undefined.
//!
//! A wave computes two versions of each value, the real one and a shadow, which differ only in
//! what undefined registers and memory hold: the shadow has each such bit flipped. A result bit that
//! differs between them therefore depends on undefined contents, and no opcode needs a rule for how
//! they propagate. The shadow is computed only when a source has undefined bits.

use std::array;

use wavesmith_device::{Certainty, LaneMask, Word};
use wavesmith_gpu::MAX_LANES;

use crate::table::Lanes;

/// What undefined dwords hold in the real version. Zero would too often be right by luck.
const GARBAGE: u32 = 0xa5a5_a5a5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Real,
    Shadow,
}

/// Up to 64 bits, and which of them are different in the shadow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub value: u64,
    pub undef: u64,
}

impl Bits {
    pub const UNDEFINED: Self = Self { value: GARBAGE as u64, undef: u32::MAX as u64 };

    #[inline]
    pub fn new(real: u64, shadow: u64) -> Self {
        Self { value: real, undef: real ^ shadow }
    }

    #[inline]
    pub fn known(value: u64) -> Self {
        Self { value, undef: 0 }
    }

    #[inline]
    pub fn from_versions(value: impl Fn(Version) -> u64) -> Self {
        Self::new(value(Version::Real), value(Version::Shadow))
    }

    #[inline]
    pub fn get(self, version: Version) -> u64 {
        if version == Version::Shadow { self.value ^ self.undef } else { self.value }
    }

    #[inline]
    pub fn map(self, function: impl Fn(u64) -> u64) -> Self {
        Self::from_versions(|version| function(self.get(version)))
    }

    #[inline]
    pub fn zip(self, other: Self, function: impl Fn(u64, u64) -> u64) -> Self {
        Self::from_versions(|version| function(self.get(version), other.get(version)))
    }

    /// The dword with `high` above it.
    #[inline]
    pub fn join(self, high: Self) -> Self {
        Self { value: self.value | high.value << 32, undef: self.undef | high.undef << 32 }
    }

    #[inline]
    pub fn byte(self, index: usize) -> Self {
        self.map(|bits| bits >> (8 * index) & 0xff)
    }

    /// `size` bytes of memory, which knows only whether all of them are defined.
    #[inline]
    pub fn from_word(word: Word, size: usize) -> Self {
        let undefined = word.certainty == Certainty::Undefined;
        Self { value: word.bits, undef: if undefined { u64::MAX >> (64 - 8 * size) } else { 0 } }
    }

    #[inline]
    pub fn to_word(self) -> Word {
        let certainty = if self.undef == 0 { Certainty::Exact } else { Certainty::Undefined };
        Word { bits: self.value, certainty }
    }
}

/// One dword for each lane: a vector register, or a dword of every lane's scratch.
#[derive(Clone)]
pub struct Row {
    lanes: Lanes,
    /// It means something only in the lanes of `undef_lanes`.
    undef: Lanes,
    pub undef_lanes: LaneMask,
}

impl Row {
    pub const UNDEFINED: Self =
        Self { lanes: [GARBAGE; _], undef: [u32::MAX; _], undef_lanes: LaneMask::ALL };

    /// Whether the lanes of `mask` hold one defined value.
    #[inline]
    pub fn is_uniform(&self, mask: LaneMask) -> bool {
        let first = self.lanes[mask.first().unwrap_or(0)];
        ((nonzero(&self.lanes.map(|it| it ^ first)) | self.undef_lanes) & mask).is_empty()
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Bits {
        let undef = if self.undef_lanes.contains(lane) { self.undef[lane] } else { 0 };
        Bits { value: self.lanes[lane].into(), undef: undef.into() }
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, bits: Bits) {
        (self.lanes[lane], self.undef[lane]) = (bits.value as u32, bits.undef as u32);
        self.undef_lanes &= !LaneMask::only(lane);
        self.undef_lanes |= LaneMask(u64::from(bits.undef as u32 != 0) << lane);
    }

    #[inline]
    pub fn read(&self, version: Version, into: &mut Lanes) {
        *into = self.lanes;
        if version == Version::Shadow {
            let shadow = array::from_fn(|lane| self.lanes[lane] ^ self.undef[lane]);
            blend(into, self.undef_lanes, &shadow);
        }
    }

    /// Writes the lanes of `mask`. Without a `shadow` they are defined.
    #[inline]
    pub fn write(&mut self, mask: LaneMask, real: &Lanes, shadow: Option<&Lanes>) {
        blend(&mut self.lanes, mask, real);
        self.undef_lanes &= !mask;
        if let Some(shadow) = shadow {
            let undef = array::from_fn(|lane| real[lane] ^ shadow[lane]);
            blend(&mut self.undef, mask, &undef);
            self.undef_lanes |= mask & nonzero(&undef);
        }
    }

    #[inline]
    pub fn copy_from(&mut self, mask: LaneMask, source: &Self) {
        blend(&mut self.lanes, mask, &source.lanes);
        blend(&mut self.undef, mask & source.undef_lanes, &source.undef);
        self.undef_lanes = self.undef_lanes & !mask | source.undef_lanes & mask;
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
    LaneMask(half(&lanes[..MAX_LANES / 2]) | half(&lanes[MAX_LANES / 2..]) << 32)
}
