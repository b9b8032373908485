//! The rules that correct machine code keeps and that the hardware does not enforce.
//!
//! The emulator completes every instruction at once, so breaking one of these seldom changes a
//! value here, though it would on a GPU. A violation is recorded and the wave goes on.

mod clause;
mod counters;
mod hazards;
mod precheck;
mod scalar_cache;

use rustc_hash::FxHashSet;
use wavesmith_device::{Site, WaveId};

pub use clause::{Clause, ClauseKind};
pub use counters::{Counters, Route};
pub use hazards::History;
pub use precheck::{Precheck, VccWrite};
pub use scalar_cache::ScalarCache;

use crate::errata;

/// A rule of the machine.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "`Rule::statement` says what each means")]
pub enum Rule {
    ReadBeforeWait,
    WriteBeforeWait,
    CountAfterFlat,
    BarrierBeforeWait,
    ScalarLoadOvertaken,
    WaitStates,
    SoftClause,
    LongSoftClause,
    StaleVccz,
    UndefinedBranch,
    UndefinedAddress,
    UndefinedResult,
    RegisterCount,
    RegisterAlignment,
    StaleScalarRead,
    DppReversedOperand,
    FlatOffsetAperture,
    NegativeScratchOffset,
    Shift64HighRegister,
    WidePrivateAtomic,
    FineGrainedFloatAtomic,
}

impl Rule {
    /// Its name in kebab case.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it demands, in one sentence.
    pub fn statement(self) -> &'static str {
        match self {
            Self::ReadBeforeWait => "A load's register may be read only after a wait for the load.",
            Self::WriteBeforeWait => {
                "A load's register may be overwritten only after a wait for the load, or by a load \
                 that completes after it."
            }
            Self::CountAfterFlat => {
                "Flat accesses may leave a wait counter out of order, so the number of them that \
                 follow a load does not prove it complete."
            }
            Self::BarrierBeforeWait => {
                "On gfx900 a wave cannot leave a barrier to handle an exception, so it must wait for \
                 all its memory operations first."
            }
            Self::ScalarLoadOvertaken => {
                "Scalar and vector accesses reach memory in any order, so a store must wait for an \
                 earlier scalar load of the same word."
            }
            Self::SoftClause => {
                "Unless XNACK is off, consecutive memory instructions may be replayed together, so \
                 they must not overwrite their sources, or the memory that they load."
            }
            Self::LongSoftClause => {
                "With XNACK on, consecutive memory instructions may be replayed together, so they \
                 must not overwrite their sources, however many of them there are."
            }
            Self::StaleVccz => {
                "A write of half of VCC does not update VCCZ, so a write of all of it must follow."
            }
            Self::WaitStates => {
                "Some pairs of dependent instructions need wait states between them."
            }
            Self::UndefinedBranch => {
                "An undefined value must not decide a branch or a bit of EXEC."
            }
            Self::UndefinedAddress => "An undefined value must not decide an address.",
            Self::UndefinedResult => {
                "An undefined value must not be stored where a result belongs."
            }
            Self::RegisterCount => "A wave has only the registers that its descriptor asks for.",
            Self::RegisterAlignment => {
                "On gfx90a, a vector register tuple starts at an even register."
            }
            Self::StaleScalarRead => {
                "The scalar cache does not see vector stores, so a scalar load must not supply data \
                 that the dispatch has changed."
            }
            Self::DppReversedOperand => {
                "DPP must not be used on an integer *rev opcode, where it permutes the other source."
            }
            Self::FlatOffsetAperture => {
                "A flat access's base must lie in the aperture of its target, which is chosen before \
                 the offset is added."
            }
            Self::NegativeScratchOffset => {
                "A scratch instruction must not add a negative offset to an SGPR, which page-faults."
            }
            Self::Shift64HighRegister => {
                "On gfx90a, the amount of a 64-bit shift must not be in the wave's last VGPR."
            }
            Self::WidePrivateAtomic => {
                "A 64-bit flat atomic must not reach scratch, which drops it."
            }
            Self::FineGrainedFloatAtomic => {
                "A float atomic instruction must not reach fine-grained memory, which drops it."
            }
        }
    }

    /// Where it is documented.
    pub fn source(self) -> &'static str {
        match self {
            Self::ReadBeforeWait | Self::WriteBeforeWait => {
                "AMD Instinct MI200 ISA, 4.4 Data Dependency Resolution"
            }
            Self::CountAfterFlat => "AMD Instinct MI200 ISA, 9.2.2 Important Timing Consideration",
            Self::BarrierBeforeWait => "LLVM AMDGPU.td, FeatureBackOffBarrier",
            Self::ScalarLoadOvertaken => "https://github.com/llvm/llvm-project/issues/203610",
            Self::SoftClause => "LLVM GCNHazardRecognizer, checkSoftClauseHazards",
            Self::LongSoftClause => "https://github.com/llvm/llvm-project/pull/220806",
            Self::StaleVccz => "LLVM GCNSubtarget.h, partialVCCWritesUpdateVCCZ",
            Self::NegativeScratchOffset => errata::SCRATCH_OFFSET_SOURCE,
            Self::Shift64HighRegister => errata::SHIFT64_SOURCE,
            Self::WaitStates => "AMD Instinct MI200 ISA, 4.5 Manually Inserted Wait States",
            Self::UndefinedBranch | Self::UndefinedAddress | Self::UndefinedResult => {
                "LLVM AMDGPUUsage, Initial Kernel Execution State"
            }
            Self::RegisterCount => "LLVM AMDGPUUsage, Kernel Descriptor",
            Self::RegisterAlignment => "AMD Instinct MI200 ISA, 3.6 GPRs and LDS",
            Self::StaleScalarRead => "LLVM AMDGPUUsage, Memory Model GFX6-GFX9",
            Self::DppReversedOperand => errata::DPP_REVERSED_SOURCE,
            Self::FlatOffsetAperture => errata::FLAT_APERTURE_SOURCE,
            Self::WidePrivateAtomic => errata::PRIVATE_ATOMIC_SOURCE,
            Self::FineGrainedFloatAtomic => errata::FINE_GRAINED_SOURCE,
        }
    }

    /// Whether correct code can trip it too, so that it can explain a wrong result but is no
    /// finding by itself. Correct code stores padding, seeds a compare-exchange loop with a stale
    /// value, loads more than it uses, and may have been told that no memory is fine-grained.
    pub fn only_explains(self) -> bool {
        matches!(
            self,
            Self::UndefinedResult
                | Self::StaleScalarRead
                | Self::ScalarLoadOvertaken
                | Self::FineGrainedFloatAtomic
        )
    }
}

/// One breach of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The instruction that broke it.
    pub site: Site,
    /// The earlier instruction that it conflicts with, if there is one.
    pub related: Option<Site>,
    /// The first wave that broke it there.
    pub wave: WaveId,
    /// A phrase for people, such as "v3 is still being loaded".
    pub detail: String,
}

#[derive(Debug, Default)]
pub struct Violations {
    seen: FxHashSet<(Rule, Site)>,
    list: Vec<Violation>,
}

impl Violations {
    /// Records what `violation` gives, unless `rule` has been broken at `site` before.
    pub fn record(&mut self, rule: Rule, site: Site, violation: impl FnOnce() -> Violation) {
        if self.seen.insert((rule, site)) {
            self.list.push(violation());
        }
    }

    pub fn into_vec(self) -> Vec<Violation> {
        self.list
    }
}
