//! The GPUs that the emulator models.

use crate::Feature::{self, *};
use crate::WaveSize;
use crate::cache::{self, Cache};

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
    /// The MI300 series.
    Gfx942,
    /// The MI350 series.
    Gfx950,
}

/// A set of chips that share their instruction formats, and so a decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodingFamily {
    /// Vega and CDNA.
    Gfx9,
}

struct Description {
    elf_machine: u32,
    encoding: EncodingFamily,
    wave_sizes: &'static [WaveSize],
    lds_bytes: u32,
    caches: &'static [Cache],
    features: u64,
}

#[rustfmt::skip]
const GFX900: Description = Description {
    elf_machine: 0x2c,
    encoding: EncodingFamily::Gfx9,
    wave_sizes: &[WaveSize::Wave64],
    lds_bytes: 64 << 10,
    caches: &[cache::L1],
    features: set_of(&[
        DsSrc2Insts, ExtendedImageInsts, ImageInsts, MadMacF32Insts, MadMixInsts,
        NegativeScratchOffsetBug, TextureFailEnable,
    ]),
};

/// What gfx90a has and its successors keep.
#[rustfmt::skip]
const CDNA: u64 = set_of(&[
    AtomicBufferGlobalPkAddF16Insts, AtomicFaddRtnInsts, AtomicFMinFMaxF64GlobalInsts,
    BackOffBarrier, DlInsts, Dot1Insts, Dot2Insts, Dot3Insts, Dot4Insts, Dot5Insts, Dot6Insts,
    Dot7Insts, Dot10Insts, FlatBufferGlobalAtomicFaddF64Inst, FmacF64Inst, FmaMixInsts, Gfx90aInsts,
    MaiInsts, NegativeScratchOffsetBug, PackedFp32Ops, PackedTid, PkFmacF16Inst,
    RequiresAlignedVgprs,
]);

const GFX90A: Description = Description {
    elf_machine: 0x3f,
    caches: &[cache::L1, cache::L2],
    features: CDNA | set_of(&[ImageInsts, MadMacF32Insts, Shift64HighRegBug]),
    ..GFX900
};

/// What gfx942 adds and its successor keeps.
#[rustfmt::skip]
const CDNA3: u64 = CDNA | set_of(&[
    AgentScopeFineGrainedRemoteMemoryAtomics, ArchitectedFlatScratch, AtomicDsPkAdd16Insts,
    AtomicFlatPkAdd16Insts, AtomicGlobalPkAddBf16Inst, FlatAtomicFaddF32Inst, Gfx940Insts,
    LshlAddU64Inst, MemoryAtomicFaddF32DenormalSupport,
]);

const GFX942: Description = Description {
    elf_machine: 0x4c,
    caches: &cache::SCOPED,
    features: CDNA3 | set_of(&[Fp8FnuzConversionInsts]),
    ..GFX90A
};

#[rustfmt::skip]
const GFX950: Description = Description {
    elf_machine: 0x4f,
    lds_bytes: 160 << 10,
    features: CDNA3 | set_of(&[
        AshrPkInsts, AtomicBufferPkAddBf16Inst, Bf16ConversionInsts, BitOp3Insts, CvtPkF16F32Inst,
        Fp8OcpConversionInsts, Gfx950Insts, Minimum3Maximum3F32, Minimum3Maximum3PkF16,
        PermlaneSwap, PrngInst,
    ]),
    ..GFX942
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
    pub const ALL: [Self; 4] = [Self::Gfx900, Self::Gfx90a, Self::Gfx942, Self::Gfx950];

    fn description(self) -> &'static Description {
        match self {
            Self::Gfx900 => &GFX900,
            Self::Gfx90a => &GFX90A,
            Self::Gfx942 => &GFX942,
            Self::Gfx950 => &GFX950,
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

    /// The most LDS that a work-group can have.
    pub fn lds_bytes(self) -> u32 {
        self.description().lds_bytes
    }

    /// Its caches that are not coherent, from the innermost.
    pub fn caches(self) -> &'static [Cache] {
        self.description().caches
    }

    /// The wave sizes that it can run, with its default first.
    pub fn wave_sizes(self) -> &'static [WaveSize] {
        self.description().wave_sizes
    }
}
