//! The rules that correct machine code follows and that the hardware does not enforce.
//!
//! The emulator completes every instruction at once, so breaking one of these seldom changes a
//! value here, though it would on a GPU. A violation is recorded and the wave goes on.
//!
//! They cover what LLVM 21 does for the chips that are emulated:
//!
//! | In LLVM | Here |
//! |---|---|
//! | `GCNHazardRecognizer`'s VMEM, RWLane, DivFMas, DPP, VALU, GetReg, SetReg, ReadM0, Permlane, forwarding and dot-product hazards | `wait-states` |
//! | `checkSoftClauseHazards` | `soft-clause`, and `long-soft-clause` for what LLVM does not look for |
//! | `SIInsertWaitcnts`' waits for registers, and its `VmemType` | `read-before-wait`, `write-before-wait` |
//! | `SIInsertWaitcnts`' waits for loads to LDS | `lds-before-wait` |
//! | `hasPendingFlat`, `SLoadAddresses` | `count-after-flat`, `scalar-load-overtaken` |
//! | `FeatureBackOffBarrier`, `partialVCCWritesUpdateVCCZ` | `barrier-before-wait`, `stale-vccz` |
//! | `fixShift64HighRegBug`, `FeatureNegativeScratchOffsetBug` | `shift64-high-register`, `negative-scratch-offset` |
//! | `fixVcmpxPermlaneHazards`, `checkFPAtomicToDenormModeHazard` | `wait-states` |
//! | `fixVALUTransUseHazard`, `fixVALUPartialForwardingHazard`, `fixVALUMaskWriteHazard`, `AMDGPUWaitSGPRHazards` | `alu-wait` |
//! | `checkVOPDRegConstraints`, `FeatureMADIntraFwdBug` | `dual-issue-operands`, `mad64-overlap` |
//!
//! LLVM's other hazards belong to other GPUs, or to instructions that the emulator does not support.
//! LLVM also waits for the destination of a DPP instruction, and from gfx942 on for a carry or a mask
//! and after a packed instruction. The manuals list none of these. Like LLVM, the emulator
//! assumes that a call or a return outlasts every hazard.

mod alu;
mod clause;
mod counters;
mod dual_issue;
mod hazards;
mod history;
mod precheck;
mod scalar_cache;

use serde::{Deserialize, Serialize};
use wavesmith_device::{Site, WaveId};

pub use alu::AluHazards;
pub use clause::{Clause, ClauseKind};
pub use counters::{Counters, Operation, Route};
pub use history::History;
pub use precheck::Precheck;
pub use scalar_cache::ScalarCache;

/// A rule that machine code must follow. Reports print a variant's doc comment as the statement of
/// the rule, and its `message` as the place where the rule is documented.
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
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    /// A load's register may be read only after a wait for the load.
    #[strum(message = "AMD Instinct MI200 ISA, 4.4 Data Dependency Resolution")]
    ReadBeforeWait,
    /// A load's register may be overwritten only after a wait for the load, or by a load that
    /// completes after it.
    #[strum(message = "AMD Instinct MI200 ISA, 4.4 Data Dependency Resolution")]
    WriteBeforeWait,
    /// A lane may access the LDS that its own load writes only after a wait for the load.
    #[strum(message = "LLVM SIInsertWaitcnts, LDS DMA stores")]
    LdsBeforeWait,
    /// Flat accesses may leave a wait counter out of order, so the number of them that follow a
    /// load does not prove it complete.
    #[strum(message = "AMD Instinct MI200 ISA, 9.2.2 Important Timing Consideration")]
    CountAfterFlat,
    /// On gfx900 a wave cannot leave a barrier to handle an exception, so it must wait for all its
    /// memory operations first.
    #[strum(message = "LLVM AMDGPU.td, FeatureBackOffBarrier")]
    BarrierBeforeWait,
    /// Scalar and vector accesses reach memory in any order, so a store must wait for an earlier
    /// scalar load of the same word.
    #[strum(message = "https://github.com/llvm/llvm-project/issues/203610")]
    ScalarLoadOvertaken,
    /// Some pairs of dependent instructions need wait states between them.
    #[strum(message = "AMD Instinct MI200 ISA, 4.5 Manually Inserted Wait States")]
    WaitStates,
    /// On gfx1100 and gfx1200, some results may be read only after an `s_waitcnt_depctr` or
    /// `s_wait_alu`, because the hardware does not wait for them by itself.
    #[strum(message = "LLVM GCNHazardRecognizer and AMDGPUWaitSGPRHazards")]
    AluWait,
    /// A dual-issue instruction needs a wave of 32, and its two halves must not read the same bank of
    /// VGPRs through the same port.
    #[strum(message = "RDNA 3 ISA, 7.6 Dual Issue VALU")]
    DualIssueOperands,
    /// On gfx1100, the two first sources of a dual-issue instruction must differ in parity, and so
    /// must the two second sources. Otherwise it may not wait for one that is still being written.
    #[strum(message = "https://github.com/llvm/llvm-project/pull/220348")]
    DualIssueParity,
    /// On gfx1100, the result of a 64-bit multiply-add must not overlap its sources.
    #[strum(message = "LLVM AMDGPU.td, FeatureMADIntraFwdBug")]
    Mad64Overlap,
    /// A wave of 32 ignores the upper half of EXEC, so it must not take that half to be zero.
    #[strum(message = "https://github.com/llvm/llvm-project/pull/201358")]
    ExecHiInWave32,
    /// Unless XNACK is off, consecutive memory instructions may be replayed together, so they must
    /// not overwrite their sources, or the memory that they load.
    #[strum(message = "LLVM GCNHazardRecognizer, checkSoftClauseHazards")]
    SoftClause,
    /// With XNACK on, consecutive memory instructions may be replayed together, so they must not
    /// overwrite their sources, however many of them there are.
    #[strum(message = "https://github.com/llvm/llvm-project/pull/220806")]
    LongSoftClause,
    /// A write of half of VCC does not update VCCZ, so a write of all of it must follow.
    #[strum(message = "LLVM GCNSubtarget.h, partialVCCWritesUpdateVCCZ")]
    StaleVccz,
    /// An undefined value must not decide a branch or a bit of EXEC.
    #[strum(message = "LLVM AMDGPUUsage, Initial Kernel Execution State")]
    UndefinedBranch,
    /// An undefined value must not decide an address.
    #[strum(message = "LLVM AMDGPUUsage, Initial Kernel Execution State")]
    UndefinedAddress,
    /// An undefined value must not be stored where a result belongs.
    #[strum(message = "LLVM AMDGPUUsage, Initial Kernel Execution State")]
    UndefinedResult,
    /// A wave has only the registers that its descriptor asks for.
    #[strum(message = "LLVM AMDGPUUsage, Kernel Descriptor")]
    RegisterCount,
    /// From gfx90a on, a vector register tuple starts at an even register.
    #[strum(message = "AMD Instinct MI200 ISA, 3.6 GPRs and LDS")]
    RegisterAlignment,
    /// The scalar cache does not see vector stores, so a scalar load must not supply data that the
    /// dispatch has changed.
    #[strum(message = "LLVM AMDGPUUsage, Memory Model GFX6-GFX9")]
    StaleScalarRead,
    /// DPP must not be used on an integer *rev opcode, where it permutes the other source.
    #[strum(message = "https://github.com/llvm/llvm-project/pull/216835")]
    DppReversedOperand,
    /// A flat access's base must lie in the aperture of its target, which is chosen before the
    /// offset is added.
    #[strum(message = "https://github.com/llvm/llvm-project/pull/165427")]
    FlatOffsetAperture,
    /// A scratch instruction must not add a negative offset to an SGPR, which page-faults.
    #[strum(message = "LLVM AMDGPU.td, FeatureNegativeScratchOffsetBug")]
    NegativeScratchOffset,
    /// On gfx90a, the amount of a 64-bit shift must not be in the wave's last VGPR.
    #[strum(message = "LLVM GCNHazardRecognizer, fixShift64HighRegBug")]
    Shift64HighRegister,
    /// A 64-bit flat atomic must not reach scratch, which drops it.
    #[strum(message = "https://github.com/llvm/llvm-project/pull/109407")]
    WidePrivateAtomic,
    /// Before gfx942 and gfx1200, a float atomic instruction must not reach fine-grained memory, which drops it.
    #[strum(message = "ROCm documentation, Hardware atomics operation support")]
    FineGrainedFloatAtomic,
}

impl Rule {
    /// Its name in kebab case.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the people who maintain LLVM disagree on it.
    pub fn is_disputed(self) -> bool {
        self == Self::ExecHiInWave32
    }

    /// Whether breaking it leaves the emulator's values and its other rules as they would be, and is
    /// so common that it would otherwise hide them.
    pub fn is_independent(self) -> bool {
        matches!(self, Self::AluWait | Self::DualIssueParity | Self::ExecHiInWave32)
    }

    /// Whether correct code can break it too, so that it can explain a wrong result but is not a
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

/// One violation of a rule.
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
