//! The immediates that hold several fields.

use wavesmith_gpu::Generation;

use crate::table::{Awaited, Counter};

/// How many operations each [`Counter`] may leave outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitCounts([u8; Counter::ALL.len()]);

impl WaitCounts {
    pub const ZERO: Self = Self([0; _]);

    /// The largest counts, which hold without any wait because a counter can go no higher.
    pub fn largest(generation: Generation) -> Self {
        let lds = if generation == Generation::Gfx9 { 15 } else { 63 };
        Self([63, 63, 63, lds, lds])
    }

    pub fn of(awaited: Awaited, immediate: i32, generation: Generation) -> Self {
        let mut counts = Self::largest(generation);
        let mut limit =
            |counter: Counter, count: i32| counts.0[counter as usize] = count as u8 & 63;
        match awaited {
            // GFX12 keeps the opcode, but waits for everything whatever the immediate is.
            Awaited::Fields if generation >= Generation::Gfx12 => return Self::ZERO,
            Awaited::All => return Self::ZERO,
            Awaited::Fields => {
                let [vmcnt, _, lgkmcnt] = wait_fields(immediate, generation);
                limit(Counter::Load, vmcnt);
                limit(Counter::Lds, lgkmcnt);
                limit(Counter::Scalar, lgkmcnt);
            }
            Awaited::Each(counters) => counters.iter().for_each(|&it| limit(it, immediate)),
            Awaited::WithLds(counter) => {
                limit(counter, immediate >> 8);
                limit(Counter::Lds, immediate);
            }
        }
        counts
    }

    #[inline]
    pub fn get(self, counter: Counter) -> usize {
        self.0[counter as usize].into()
    }
}

/// `vmcnt`, `expcnt` and `lgkmcnt`, from the immediate of `s_waitcnt`.
pub fn wait_fields(bits: i32, generation: Generation) -> [i32; 3] {
    let split_vmcnt = bits & 15 | (bits >> 14 & 3) << 4;
    match generation {
        Generation::Gfx9 => [split_vmcnt, bits >> 4 & 7, bits >> 8 & 15],
        Generation::Gfx10 => [split_vmcnt, bits >> 4 & 7, bits >> 8 & 63],
        _ => [bits >> 10 & 63, bits & 7, bits >> 4 & 63],
    }
}

/// A field of `s_waitcnt_depctr`. The values are their bits in its immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum AluCounter {
    HoldCnt = 0x80,
    /// Writes of SGPRs by the SALU.
    SaSdst = 0x1,
    /// Writes of VGPRs by the VALU.
    VaVdst = 0xf000,
    /// Writes of SGPRs by the VALU.
    VaSdst = 0xe00,
    VaSsrc = 0x100,
    /// Writes of VCC by the VALU.
    VaVcc = 0x2,
    VmVsrc = 0x1c,
}

impl AluCounter {
    pub fn count(self, immediate: i32) -> i32 {
        (immediate & self as i32) >> (self as i32).trailing_zeros()
    }
}

/// The messages that a compute kernel sends.
pub mod message {
    pub const DEALLOC_VGPRS: i32 = 3;
    pub const GET_REALTIME: i32 = 131;
}

/// The immediate of `s_getreg` and `s_setreg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareField {
    pub register: u32,
    pub at: u32,
    pub width: u32,
}

impl HardwareField {
    pub const MODE: u32 = 1;
    pub const HARDWARE_ID: u32 = 4;
    pub const MEMORY_BASES: u32 = 15;
    /// These are RDNA's.
    pub const FLAT_SCRATCH_LO: u32 = 20;
    pub const FLAT_SCRATCH_HI: u32 = 21;
    pub const HARDWARE_ID_1: u32 = 23;
    pub const CYCLES: u32 = 29;
    pub const CYCLES_HI: u32 = 30;

    pub fn of(immediate: i32) -> Self {
        let bits = immediate as u32;
        Self { register: bits & 63, at: bits >> 6 & 31, width: (bits >> 11 & 31) + 1 }
    }
}
