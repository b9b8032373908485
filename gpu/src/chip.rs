//! The GPUs that the emulator models.

use crate::Feature::{self, *};
use crate::cache::{self, Cache};
use crate::{Generation, WaveSize};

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
    /// The Radeon RX 6800 and 6900.
    Gfx1030,
    /// The Radeon RX 7900.
    Gfx1100,
    /// The Radeon RX 9060.
    Gfx1200,
}

struct Description {
    elf_machine: u32,
    generation: Generation,
    wave_sizes: &'static [WaveSize],
    lds_bytes: u32,
    caches: &'static [Cache],
    features: u128,
}

#[rustfmt::skip]
const GFX900: Description = Description {
    elf_machine: 0x2c,
    generation: Generation::Gfx9,
    wave_sizes: &[WaveSize::Wave64],
    lds_bytes: 64 << 10,
    caches: &[cache::L1],
    features: set_of(&[
        CoarseImageInsts, DppWavefrontShifts, DsSrc2Insts, ExtendedImageInsts, ImageInsts,
        MadMacF32Insts, MadMixInsts, NegativeScratchOffsetBug, SupportsXnack, TextureFailEnable,
        VMemToLdsLoad,
    ]),
};

/// What gfx90a has and its successors keep.
#[rustfmt::skip]
const CDNA: u128 = set_of(&[
    AtomicBufferGlobalPkAddF16Insts, AtomicFaddRtnInsts, AtomicFMinFMaxF64GlobalInsts,
    BackOffBarrier, DlInsts, Dot1Insts, Dot2Insts, Dot3Insts, Dot4Insts, Dot5Insts, Dot6Insts,
    Dot7Insts, Dot10Insts, DppWavefrontShifts, FlatBufferGlobalAtomicFaddF64Inst, FmacF64Inst,
    FmaMixInsts, Gfx90aInsts, MaiInsts, NegativeScratchOffsetBug, PackedFp32Ops, PackedTid,
    PkFmacF16Inst, RequiresAlignedVgprs, SupportsXnack, VMemToLdsLoad,
]);

const GFX90A: Description = Description {
    elf_machine: 0x3f,
    caches: &[cache::L1, cache::L2],
    features: CDNA | set_of(&[ImageInsts, MadMacF32Insts, Shift64HighRegBug]),
    ..GFX900
};

/// What gfx942 adds and its successor keeps.
#[rustfmt::skip]
const CDNA3: u128 = CDNA | set_of(&[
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

/// What every generation of RDNA has.
#[rustfmt::skip]
const RDNA: u128 = set_of(&[
    AtomicFMinFMaxF32GlobalInsts, BackOffBarrier, ExtendedImageInsts, Gfx10Insts, ImageInsts,
    TextureFailEnable,
]);

const GFX1030: Description = Description {
    elf_machine: 0x36,
    generation: Generation::Gfx10,
    wave_sizes: &WaveSize::ALL,
    lds_bytes: 64 << 10,
    caches: &cache::GFX10,
    features: RDNA
        | set_of(&[
            AtomicFMinFMaxF64GlobalInsts,
            CoarseImageInsts,
            FpAtomicToDenormModeHazard,
            VMemToLdsLoad,
        ]),
};

/// What gfx1100 adds and its successor keeps.
#[rustfmt::skip]
const RDNA3: u128 = RDNA | set_of(&[
    ArchitectedFlatScratch, AtomicFaddRtnInsts, FlatAtomicFaddF32Inst, Gfx11Insts,
    MemoryAtomicFaddF32DenormalSupport, PackedTid, VcmpxPermlaneHazard,
]);

#[rustfmt::skip]
const GFX1100: Description = Description {
    elf_machine: 0x41,
    generation: Generation::Gfx11,
    caches: &cache::GFX11,
    features: RDNA3 | set_of(&[
        MadIntraFwdBug, ValuMaskWriteHazard, ValuPartialForwardingHazard, ValuTransUseHazard,
        VopdInterlockHazard,
    ]),
    ..GFX1030
};

#[rustfmt::skip]
const GFX1200: Description = Description {
    elf_machine: 0x48,
    generation: Generation::Gfx12,
    caches: &cache::GFX12,
    features: RDNA3 | set_of(&[
        AgentScopeFineGrainedRemoteMemoryAtomics, ArchitectedSgprs, AtomicBufferGlobalPkAddF16Insts,
        AtomicBufferPkAddBf16Inst, AtomicDsPkAdd16Insts, AtomicFlatPkAdd16Insts,
        AtomicGlobalPkAddBf16Inst, Fp8OcpConversionInsts, Gfx12Insts, ValuReadSgprHazard,
    ]),
    ..GFX1100
};

/// One bit for each feature, because the emulator asks about some at every instruction.
const fn set_of(features: &[Feature]) -> u128 {
    match features {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u32 | set_of(rest),
    }
}

impl Chip {
    /// Every chip.
    pub const ALL: [Self; 7] = [
        Self::Gfx900,
        Self::Gfx90a,
        Self::Gfx942,
        Self::Gfx950,
        Self::Gfx1030,
        Self::Gfx1100,
        Self::Gfx1200,
    ];

    fn description(self) -> &'static Description {
        match self {
            Self::Gfx900 => &GFX900,
            Self::Gfx90a => &GFX90A,
            Self::Gfx942 => &GFX942,
            Self::Gfx950 => &GFX950,
            Self::Gfx1030 => &GFX1030,
            Self::Gfx1100 => &GFX1100,
            Self::Gfx1200 => &GFX1200,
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

    /// The generation that it belongs to.
    #[inline]
    pub fn generation(self) -> Generation {
        self.description().generation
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
