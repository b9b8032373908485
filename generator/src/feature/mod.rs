//! The parts of the language that a kernel may leave out or focus on.

mod usage;

use serde::{Deserialize, Serialize};
use strum::EnumMessage;
use wavesmith_gpu::Arch;

use crate::syntax::Language;

/// A part of the language. Each one's comment is its [description](Feature::description).
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumCount,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Feature {
    /// 8- and 16-bit integers.
    NarrowIntegers,
    /// 64-bit integers.
    WideIntegers,
    /// `long`, whose width depends on the host.
    Long,
    /// `_Float16`, and SYCL's functions on `half`.
    Half,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// Division and remainder.
    Division,
    /// Bit counts, rotates, reversals and casts between floats and their bits.
    BitTricks,
    /// Masks, bit-field extracts and inserts, byte packing and funnel shifts.
    Packing,
    /// 24-bit and wide multiplies, and dot products.
    Products,
    /// Overflow tests and carry chains.
    Carries,
    /// Clamps, medians and saturating arithmetic.
    Saturation,
    /// `sqrt`, `round`, `ldexp`, `frexp` and float classes.
    FloatFunctions,
    /// AMDGPU's builtins on words: `ubfe`, `perm`, `sad` and similar ones.
    WordBuiltins,
    /// Short vectors.
    Vectors,
    /// Structs, unions and bit-fields by value.
    Records,
    /// Structs, unions and bit-fields in buffers that the host lays out.
    SharedRecords,
    /// `if`, `?:` and the short-circuit operators.
    Branches,
    /// Loops.
    Loops,
    /// `break`, `continue` and early `return`.
    Jumps,
    /// `switch`, with fall-through.
    Switches,
    /// Forward `goto`.
    Gotos,
    /// Device functions, inlined and not.
    Calls,
    /// Ballot.
    Ballot,
    /// The older spellings of ballot, `read_exec`, inverse ballot and `mbcnt`, or SYCL's sub-group masks.
    LaneMasks,
    /// `readlane`, `readfirstlane` and permutes, and in bare HIP also swizzles, DPP and wave reductions.
    Shuffles,
    /// Waterfall loops, loops that end on a broadcast value, and branches of elected lanes.
    WaveLoops,
    /// Groups whose last wave lacks some lanes.
    PartialWaves,
    /// Launches in two and three dimensions.
    Dimensions,
    /// More live values than there are registers.
    Spills,
    /// Plain loads and stores of memory that a thread owns.
    Memory,
    /// LDS.
    Lds,
    /// Private arrays.
    PrivateArrays,
    /// Pointers chosen at run time.
    ChosenPointers,
    /// Volatile accesses.
    Volatile,
    /// Barriers, and data exchanged across them.
    Barriers,
    /// Atomics on integers.
    IntegerAtomics,
    /// Atomics on floats.
    FpAtomics,
    /// Atomics of many threads on one location.
    Contention,
    /// `[[clang::atomic]]`.
    AtomicOptions,
    /// Fences.
    Fences,
    /// Data passed between waves by release and acquire: directly, through a third wave, or by a release sequence.
    Messages,
    /// Spin locks.
    Locks,
    /// Two waves that each store and then load under `seq_cst`, so that one must see the other's store.
    StoreBuffering,
    /// Image loads and stores.
    Images,
    /// Image atomics.
    ImageAtomics,
    /// Images with narrow, half and normalised channels, `d16`, and 64-bit image atomics.
    ImageFormats,
    /// Three-dimensional images and arrays of images, and in bare HIP also cubes, mip levels and multisampling.
    ImageArrays,
    /// Image descriptors that are chosen at run time.
    ChosenImages,
    /// A library's votes, shuffles, reductions and scans.
    Collectives,
    /// Conversions to and from `__bf16`, with arithmetic between them.
    Bfloat,
    /// Conversions to and from floats of 8 bits.
    Float8,
    /// Bitwise expressions of three inputs that use an operand or a part of themselves twice.
    TernaryLogic,
    /// `permlane16_swap` and `permlane32_swap`.
    LaneSwaps,
    /// AMDGPU's builtins for an atomic add of a `float`, of two halves or of two `__bf16`.
    PackedAtomics,
    /// `permlane16`, `permlanex16`, `permlane64` and DPP8.
    Permlanes,
    /// Calls through pointers, which may come from a table or differ from lane to lane.
    IndirectCalls,
    /// Device functions that call themselves.
    Recursion,
    /// Device functions with more arguments than registers can pass.
    ManyArguments,
    /// Private arrays on the stacks of device functions, and in bare HIP also `alloca`.
    StackArrays,
    /// Numbers and arrays that a kernel is passed by value.
    KernelArguments,
    /// Constant memory, `__device__` variables, and LDS that device functions name themselves.
    GlobalVariables,
    /// Loads and stores through buffer resources.
    BufferIntrinsics,
    /// `__builtin_assume`, `__builtin_expect`, `__restrict__`, non-temporal accesses and scheduling barriers.
    Hints,
    /// Inline assembly that hides a value or an address, puts it in an AGPR, or is one SALU instruction.
    InlineAssembly,
    /// Loads from global memory that write LDS directly, which GFX11 has dropped.
    DirectToLds,
    /// `set.inactive` and `strict.wwm`, with arithmetic and DPP between them.
    WholeWave,
}

impl Feature {
    /// What it is, in a line.
    pub fn description(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// Whether `language` has it.
    pub fn exists_in(self, language: Language) -> bool {
        match self {
            // The attribute is lexical, so it does not reach the atomics in a library's functions.
            Self::WordBuiltins | Self::AtomicOptions | Self::ImageAtomics => language.is_bare(),
            Self::Float8 | Self::LaneSwaps | Self::PackedAtomics | Self::Permlanes => {
                language.is_bare()
            }
            Self::IndirectCalls
            | Self::Recursion
            | Self::KernelArguments
            | Self::GlobalVariables => language.is_bare(),
            Self::BufferIntrinsics | Self::Hints | Self::InlineAssembly => language.is_bare(),
            Self::DirectToLds | Self::WholeWave => language.is_bare(),
            Self::Collectives => !language.is_bare(),
            _ => true,
        }
    }

    /// Whether it is generated for `arch`. Some features work on any GPU, but test nothing new unless
    /// that has instructions for them.
    pub fn is_for(self, arch: Arch) -> bool {
        use wavesmith_gpu::Feature::*;
        match self {
            Self::Images | Self::ImageAtomics => arch.has(ImageInsts),
            Self::Permlanes => arch.has(Gfx10Insts),
            Self::DirectToLds => arch.has(VMemToLdsLoad),
            Self::Bfloat => arch.has(Gfx940Insts) || arch.has(Gfx11Insts),
            Self::Float8 => arch.has(Fp8FnuzConversionInsts) || arch.has(Fp8OcpConversionInsts),
            Self::TernaryLogic => arch.has(BitOp3Insts),
            Self::LaneSwaps => arch.has(PermlaneSwap),
            Self::PackedAtomics => arch.has(AtomicFlatPkAdd16Insts),
            _ => true,
        }
    }

    /// The features that it is made of, and so cannot appear without.
    pub(crate) fn prerequisites(self) -> &'static [Self] {
        match self {
            Self::SharedRecords => &[Self::Records],
            Self::WaveLoops => &[Self::Loops, Self::Jumps, Self::Shuffles],
            Self::IndirectCalls | Self::Recursion | Self::ManyArguments => &[Self::Calls],
            Self::StackArrays => &[Self::Memory, Self::PrivateArrays],
            Self::DirectToLds => &[Self::Memory, Self::Lds],
            Self::Spills => &[Self::Volatile],
            Self::FpAtomics | Self::Bfloat | Self::Float8 => &[Self::Float],
            Self::PackedAtomics => &[Self::FpAtomics],
            Self::Permlanes | Self::WholeWave => &[Self::Shuffles],
            Self::Messages | Self::Locks | Self::StoreBuffering => {
                &[Self::IntegerAtomics, Self::Fences]
            }
            _ => &[],
        }
    }

    /// The feature inside which it appears, if it cannot appear alone. A focus enables that one too.
    pub(crate) fn host_feature(self) -> Option<Self> {
        match self {
            Self::Jumps => Some(Self::Loops),
            Self::Permlanes => Some(Self::Shuffles),
            Self::FloatFunctions => Some(Self::Float),
            Self::ImageFormats | Self::ImageArrays | Self::ChosenImages => Some(Self::Images),
            Self::IndirectCalls | Self::Recursion | Self::ManyArguments => Some(Self::Calls),
            Self::Lds | Self::PrivateArrays | Self::Volatile => Some(Self::Memory),
            Self::Contention | Self::AtomicOptions => Some(Self::IntegerAtomics),
            _ => None,
        }
    }
}
