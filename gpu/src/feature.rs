//! What distinguishes one GPU from another.

/// Something that only some GPUs have. The names are those of LLVM's subtarget features in
/// `AMDGPU.td`, or of the predicates in `GCNSubtarget.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[expect(
    missing_docs,
    reason = "the opcode tables list the instructions that each of the rest adds"
)]
pub enum Feature {
    /// Atomics work on fine-grained memory, unless it is remote and their scope is the system.
    AgentScopeFineGrainedRemoteMemoryAtomics,
    /// The hardware points FLAT_SCRATCH at the wave's scratch.
    ArchitectedFlatScratch,
    /// The ids of a work-group arrive in the trap handler's SGPRs.
    ArchitectedSgprs,
    /// A wave can leave a barrier to handle a memory exception, so accesses may be outstanding there.
    BackOffBarrier,
    /// It samples with coarse derivatives, and gathers with an offset at any level. GFX11 dropped these, and LLVM
    /// has no name for them.
    CoarseImageInsts,
    /// DPP can shift a whole wave, and broadcast from one row to the next.
    DppWavefrontShifts,
    /// `s_denorm_mode` must not closely follow a float atomic.
    FpAtomicToDenormModeHazard,
    /// It converts floats of 8 bits that have one NaN and no negative zero. LLVM has one name for this
    /// and the next.
    Fp8FnuzConversionInsts,
    /// It converts those of the Open Compute Project.
    Fp8OcpConversionInsts,
    /// AGPRs share one register file with VGPRs, and memory instructions select them with the bit
    /// that is otherwise TFE. A work-group may span compute units (`tgsplit`). L2 may cache the
    /// memory of other agents, so system scope needs write-backs and invalidates.
    Gfx90aInsts,
    /// The bits `sc0` and `sc1` give an access or a cache operation its scope. The VALU forwards fewer
    /// results, so more pairs of instructions need wait states.
    Gfx940Insts,
    /// A 64-bit multiply-add misreads a source that its result overlaps.
    MadIntraFwdBug,
    /// An atomic add of a `float` keeps denormals outside LDS too.
    MemoryAtomicFaddF32DenormalSupport,
    /// A `scratch_*` instruction page-faults if it adds a negative offset to an SGPR.
    NegativeScratchOffsetBug,
    /// The three ids of a work-item arrive packed in one register.
    PackedTid,
    /// A tuple of vector registers must start at an even register.
    RequiresAlignedVgprs,
    /// A 64-bit shift misreads an amount that is in the wave's last VGPR.
    Shift64HighRegBug,
    /// It can replay a memory access after a page fault.
    SupportsXnack,
    /// A load can ask for a status word after its data. LLVM has no name for this.
    TextureFailEnable,
    /// In a wave of 64, a scalar write of what the VALU has read as a lane mask needs a wait.
    ValuMaskWriteHazard,
    /// In a wave of 64, results from both sides of a write of EXEC need a wait to be read together.
    ValuPartialForwardingHazard,
    /// Once the VALU has read an SGPR, each new value of it needs a wait.
    ValuReadSgprHazard,
    /// The result of a transcendental needs a wait.
    ValuTransUseHazard,
    /// `v_permlane*` must not be the next VALU instruction after `v_cmpx`.
    VcmpxPermlaneHazard,
    /// A load from global memory can write LDS in place of a register.
    VMemToLdsLoad,
    /// A dual-issue pair may not wait for a source that has the parity of its counterpart.
    VopdInterlockHazard,

    AshrPkInsts,
    AtomicBufferGlobalPkAddF16Insts,
    AtomicBufferPkAddBf16Inst,
    AtomicDsPkAdd16Insts,
    AtomicFaddRtnInsts,
    AtomicFlatPkAdd16Insts,
    AtomicFMinFMaxF32GlobalInsts,
    AtomicFMinFMaxF64GlobalInsts,
    AtomicGlobalPkAddBf16Inst,
    Bf16ConversionInsts,
    BitOp3Insts,
    CvtPkF16F32Inst,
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
    FlatAtomicFaddF32Inst,
    FlatBufferGlobalAtomicFaddF64Inst,
    FmacF64Inst,
    FmaMixInsts,
    Gfx10Insts,
    Gfx11Insts,
    Gfx12Insts,
    Gfx950Insts,
    ImageInsts,
    LshlAddU64Inst,
    MadMacF32Insts,
    MadMixInsts,
    MaiInsts,
    Minimum3Maximum3F32,
    Minimum3Maximum3PkF16,
    PackedFp32Ops,
    PermlaneSwap,
    PkFmacF16Inst,
    PrngInst,
}
