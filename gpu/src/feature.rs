//! What distinguishes one GPU from another.

/// Something that only some GPUs have. The names are those of LLVM's subtarget features in
/// `AMDGPU.td`, or of the predicates in `GCNSubtarget.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(
    missing_docs,
    reason = "the opcode tables list the instructions that each of the rest adds"
)]
pub enum Feature {
    /// Atomics work on fine-grained memory, unless it is remote and their scope is the system.
    AgentScopeFineGrainedRemoteMemoryAtomics,
    /// The hardware points FLAT_SCRATCH at the wave's scratch.
    ArchitectedFlatScratch,
    /// A wave can leave a barrier to handle a memory exception, so accesses may be outstanding there.
    BackOffBarrier,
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
    /// A load can ask for a status word after its data. LLVM has no name for this.
    TextureFailEnable,

    AshrPkInsts,
    AtomicBufferGlobalPkAddF16Insts,
    AtomicBufferPkAddBf16Inst,
    AtomicDsPkAdd16Insts,
    AtomicFaddRtnInsts,
    AtomicFlatPkAdd16Insts,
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
