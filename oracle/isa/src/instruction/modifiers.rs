//! The modifiers of vector ALU and memory instructions.

use wavesmith_gpu::{CacheSet, Sharers};

use crate::table::Select;

/// What a partial write does to the rest of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr, strum::Display)]
#[strum(serialize_all = "UPPERCASE", prefix = "UNUSED_")]
#[repr(u32)]
pub enum Unused {
    Pad,
    Sext,
    Preserve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sdwa {
    pub sources: [Select; 2],
    pub result: Select,
    pub unused: Unused,
}

/// The lane that DPP makes each lane read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permutation {
    Quad(u8),
    RowShiftLeft(u8),
    RowShiftRight(u8),
    RowRotateRight(u8),
    WaveShiftLeft,
    WaveRotateLeft,
    WaveShiftRight,
    WaveRotateRight,
    RowMirror,
    RowHalfMirror,
    Broadcast15,
    Broadcast31,
    RowBroadcast(u8),
    RowXor(u8),
    /// DPP8: three bits for each lane of eight.
    Octet(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    pub permutation: Permutation,
    pub row_mask: u8,
    pub bank_mask: u8,
    /// Whether a lane without a valid source reads zero, where it would otherwise not be written.
    pub bound_ctrl: bool,
    /// Whether an inactive lane is a valid source.
    pub fetches_inactive: bool,
    /// Whether it extends the long encoding.
    pub is_long: bool,
}

/// How a vector ALU instruction is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Short,
    Long,
    Sdwa(Sdwa),
    Dpp(Dpp),
}

/// One bit for each source, and in `op_sel` a fourth for the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerSource(pub u8);

impl PerSource {
    #[inline]
    pub fn has(self, source: usize) -> bool {
        self.0 >> source & 1 != 0
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }
}

/// The modifiers of a vector ALU instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AluModifiers {
    pub encoding: Encoding,
    pub neg: PerSource,
    pub neg_hi: PerSource,
    pub abs: PerSource,
    pub sext: PerSource,
    pub op_sel: PerSource,
    pub op_sel_hi: PerSource,
    pub clamp: bool,
    pub omod: u8,
    /// Whether every 16-bit result leaves the other half of its register alone, as on RDNA.
    pub keeps_half: bool,
}

/// A one-bit modifier of a memory instruction. They are printed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Flag {
    Idxen,
    Offen,
    Unorm,
    Glc,
    Slc,
    Dlc,
    Scc,
    Sc0,
    Nt,
    Sc1,
    R128,
    A16,
    Lds,
    Tfe,
    Lwe,
    Da,
    D16,
    Gds,
    /// A scalar load adds both a register and an immediate. It has no spelling of its own.
    Soe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

impl Flags {
    #[inline]
    pub fn has(self, flag: Flag) -> bool {
        self.0 >> flag as u32 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Flag> {
        <Flag as strum::VariantArray>::VARIANTS.iter().copied().filter(move |&it| self.has(it))
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | 1 << flag as u32))
    }
}

/// What GFX12 has in place of the flags that say how an access uses the caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CachePolicy {
    /// From 0 to 3: a compute unit, a shader engine, the device or the system.
    pub scope: u8,
    /// The temporal hint. In an atomic, its lowest bit asks for the old value.
    pub hint: u8,
}

impl CachePolicy {
    /// The caches that are narrower than its scope.
    pub fn caches(self) -> CacheSet {
        let outermost = [Sharers::ComputeUnit, Sharers::ShaderArray, Sharers::Agent];
        self.scope
            .checked_sub(1)
            .map_or(CacheSet::NONE, |it| CacheSet::up_to(outermost[usize::from(it)]))
    }
}
