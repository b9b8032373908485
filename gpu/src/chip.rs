//! The GPUs that the emulator models, and what distinguishes them.

use Feature::*;

use crate::Cache;

/// A GPU whose machine code the emulator can execute.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Chip {
    /// Vega 10.
    Gfx900,
    /// The MI200 series.
    Gfx90a,
}

/// A set of chips that share their instruction formats, and so a decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodingFamily {
    /// Vega and CDNA.
    Gfx9,
}

/// Something that only some GPUs have. The names are those of LLVM's subtarget features in
/// `AMDGPU.td`, or of the predicates in `GCNSubtarget.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(
    missing_docs,
    reason = "the opcode tables list the instructions that each of the rest adds"
)]
pub enum Feature {
    /// A wave can leave a barrier to handle a memory exception, so accesses may be outstanding there.
    BackOffBarrier,
    /// AGPRs share one register file with VGPRs, and memory instructions select them with the bit
    /// that is otherwise TFE. A work-group may span compute units (`tgsplit`). L2 may cache the
    /// memory of other agents, so system scope needs write-backs and invalidates.
    Gfx90aInsts,
    /// A `scratch_*` instruction page-faults if it adds a negative offset to an SGPR.
    NegativeScratchOffsetBug,
    /// The three ids of a work-item arrive packed in one register.
    PackedTid,
    /// A tuple of vector registers must start at an even register.
    RequiresAlignedVgprs,
    /// A 64-bit shift misreads an amount that is in the wave's last VGPR.
    Shift64HighRegBug,
    /// A load can ask for a status word after its data. LLVM has no name for this.
    TextureFailEnable,

    AtomicBufferGlobalPkAddF16Insts,
    AtomicFaddRtnInsts,
    AtomicFMinFMaxF64GlobalInsts,
    DlInsts,
    Dot1Insts,
    Dot2Insts,
    Dot3Insts,
    Dot4Insts,
    Dot5Insts,
    Dot6Insts,
    Dot7Insts,
    Dot10Insts,
    DsSrc2Insts,
    ExtendedImageInsts,
    FlatBufferGlobalAtomicFaddF64Inst,
    FmacF64Inst,
    FmaMixInsts,
    ImageInsts,
    MadMixInsts,
    MaiInsts,
    PackedFp32Ops,
    PkFmacF16Inst,
}

struct Description {
    elf_machine: u32,
    encoding: EncodingFamily,
    default_wave_size: usize,
    caches: &'static [Cache],
    features: u64,
}

const GFX900: Description = Description {
    elf_machine: 0x2c,
    encoding: EncodingFamily::Gfx9,
    default_wave_size: 64,
    caches: &[Cache::L1],
    features: set_of(&[
        DsSrc2Insts,
        ExtendedImageInsts,
        ImageInsts,
        MadMixInsts,
        NegativeScratchOffsetBug,
        TextureFailEnable,
    ]),
};

#[rustfmt::skip]
const GFX90A: Description = Description {
    elf_machine: 0x3f,
    encoding: EncodingFamily::Gfx9,
    default_wave_size: 64,
    caches: &[Cache::L1, Cache::L2],
    features: set_of(&[
        AtomicBufferGlobalPkAddF16Insts, AtomicFaddRtnInsts, AtomicFMinFMaxF64GlobalInsts,
        BackOffBarrier, DlInsts, Dot1Insts, Dot2Insts, Dot3Insts, Dot4Insts, Dot5Insts, Dot6Insts,
        Dot7Insts, Dot10Insts, FlatBufferGlobalAtomicFaddF64Inst, FmacF64Inst, FmaMixInsts,
        Gfx90aInsts, ImageInsts, MaiInsts, NegativeScratchOffsetBug, PackedFp32Ops, PackedTid,
        PkFmacF16Inst, RequiresAlignedVgprs, Shift64HighRegBug,
    ]),
};

/// One bit for each feature, because the emulator asks about some at every instruction.
const fn set_of(features: &[Feature]) -> u64 {
    match features {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u32 | set_of(rest),
    }
}

impl Chip {
    /// Every chip.
    pub const ALL: [Self; 2] = [Self::Gfx900, Self::Gfx90a];

    fn description(self) -> &'static Description {
        match self {
            Self::Gfx900 => &GFX900,
            Self::Gfx90a => &GFX90A,
        }
    }

    /// The chip with this `EF_AMDGPU_MACH` value in the flags of an ELF file.
    pub fn from_elf_machine(machine: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.description().elf_machine == machine)
    }

    /// Whether it has `feature`.
    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        self.description().features >> feature as u32 & 1 != 0
    }

    /// How its instructions are encoded.
    pub fn encoding(self) -> EncodingFamily {
        self.description().encoding
    }

    /// Its caches that are not coherent, from the innermost.
    pub fn caches(self) -> &'static [Cache] {
        self.description().caches
    }

    pub(crate) fn default_wave_size(self) -> usize {
        self.description().default_wave_size
    }
}
