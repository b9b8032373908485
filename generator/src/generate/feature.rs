//! Swarm testing: each kernel draws its own subset of the language, and its own weights. Rare
//! features then meet, and one common bug cannot mask the rest.

use strum::{EnumCount, VariantArray};

use super::dice::Dice;
use crate::syntax::Language;
use crate::{Capability, Palette};

/// A part of the language that a kernel may leave out or dwell on.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    EnumCount,
    VariantArray,
    strum::Display,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    /// 8- and 16-bit integers.
    NarrowIntegers,
    /// 64-bit integers.
    WideIntegers,
    /// `long`, whose width depends on the host.
    Long,
    /// `_Float16`.
    Half,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// Division and remainder.
    Division,
    /// Bit counts, rotates, reversals and casts between floats and their bits.
    BitTricks,
    /// `if`, `?:` and the short-circuit operators.
    Branches,
    /// Loops.
    Loops,
    /// `break`, `continue` and early `return`.
    Jumps,
    /// Device functions, inlined and not.
    Calls,
    /// Ballot.
    Ballot,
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
    /// Data passed between waves by release and acquire.
    Messages,
    /// Image loads and stores.
    Images,
    /// Image atomics.
    ImageAtomics,
    /// A library's votes, shuffles, reductions and scans.
    Collectives,
}

impl Feature {
    /// Of eight kernels, how many have it.
    fn share(self) -> u32 {
        match self {
            Self::Branches => 7,
            Self::IntegerAtomics | Self::Loops | Self::Memory => 5,
            Self::Half | Self::Long | Self::Volatile | Self::Messages | Self::PrivateArrays => 2,
            Self::AtomicOptions | Self::ChosenPointers | Self::Fences | Self::Images => 2,
            Self::ImageAtomics => 2,
            Self::Collectives => 3,
            Self::Calls | Self::Barriers | Self::Ballot | Self::Double | Self::Jumps => 3,
            _ => 4,
        }
    }

    /// Whether `language` has it.
    pub fn exists_in(self, language: Language) -> bool {
        match self {
            Self::Half | Self::AtomicOptions | Self::ImageAtomics => language.is_bare(),
            Self::Collectives => !language.is_bare(),
            _ => true,
        }
    }

    fn is_in(self, palette: &Palette) -> bool {
        let needed = match self {
            Self::Half if palette.small_floats => return false,
            Self::Half => Some(Capability::Half),
            Self::Ballot => Some(Capability::Ballot),
            Self::AtomicOptions => Some(Capability::AtomicOptions),
            Self::Images if !palette.language.is_bare() => Some(Capability::Images),
            _ => None,
        };
        needed.is_none_or(|it| palette.has(it)) && !palette.without.contains(&self)
    }
}

/// The weight of each feature in one kernel. A weight of 0 leaves it out.
pub(super) struct Swarm([u32; Feature::COUNT]);

impl Swarm {
    pub(super) fn draw(dice: &mut Dice, palette: &Palette) -> Self {
        Self(std::array::from_fn(|index| {
            let feature = Feature::VARIANTS[index];
            if !feature.exists_in(palette.language) {
                return 0;
            }
            let wanted = dice.below(8) >= 8 - feature.share();
            let weight = dice.pick(&[1, 2, 2, 5]);
            if wanted && feature.is_in(palette) { weight } else { 0 }
        }))
    }

    pub(super) fn weight(&self, feature: Feature) -> u32 {
        self.0[feature as usize]
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.weight(feature) > 0
    }
}
