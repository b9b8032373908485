//! Where the hardware does what its manuals omit or misstate. The [`Rule`](crate::Rule) for each
//! function here cites a public source. This project has not observed any of them on a GPU.
//!
//! The tables also depart from the manuals' pseudocode in these places:
//!
//! | Instruction | Behaviour | Source |
//! |---|---|---|
//! | `v_sad_u32` | is unsigned | Mesa, `src/amd/compiler/README-ISA.md` |
//! | `v_bcnt_u32_b32` | adds its second source | the same |
//! | `v_alignbyte_b32` | uses two bits of its third source | the same |
//! | `s_bfe_*` | writes SCC | the same |
//! | `v_div_scale_*` | decides by exponent fields alone, sets VCC for a zero operand too, and scales a huge denominator down | tinygrad's `test/amd/hw` and rocjitsu's `division.h`, both checked on RDNA GPUs |
//! | `v_div_fmas_*` | scales by 2^64 (2^128 for doubles) if its addend is at least 2, and else by the inverse | the same |
//! | `*_atomic_add_f32` from gfx942 and gfx1100 | keeps denormals | LLVM's `FeatureMemoryAtomicFAddF32DenormalSupport` |
//! | `v_div_fixup_*` | gives infinity when the quotient, not the denominator, overflowed | rocjitsu's `division.h` |

use wavesmith_device::{AccessOp, Grain, Place};
use wavesmith_gpu::{Chip, Feature};

use crate::instruction::{Instruction, Span, register, slot};
use crate::object::KernelDescriptor;
use crate::table::{Family, Kind};

/// Whether DPP permutes the second source in place of the first. Integer `*rev` opcodes swap their
/// sources before the permutation, though shifts no longer do from GFX11 on. Float ones negate instead.
#[inline]
pub fn dpp_permutes_second_source(it: &Instruction, chip: Chip) -> bool {
    let name = it.opcode.meaning;
    it.dpp().is_some()
        && matches!(it.opcode.kind, Kind::Vector(alu) if alu.signature.result.format().is_none())
        && (name.contains("brev_") || name.contains("rev_") && !chip.has(Feature::Gfx11Insts))
        && name != "v_bfrev_b32"
}

/// Where a flat access goes. The aperture is chosen before the immediate offset is added.
#[inline]
pub fn flat_place(address: u64, offset: i64) -> Place {
    match Place::of_flat(address) {
        // The sum may leave the aperture, but not wrap around in it.
        Place::Lds(at) => Place::Lds(at.saturating_add_signed(offset as i32)),
        Place::Private(at) => Place::Private(at.saturating_add_signed(offset as i32)),
        global => global.offset(offset),
    }
}

/// Whether an atomic does nothing because it is 64 bits wide and resolves to scratch.
pub fn drops_private_atomic(place: Place, bytes: u32) -> bool {
    matches!(place, Place::Private(_)) && bytes == 8
}

/// Whether an atomic does nothing and returns zero, as float ones may on fine-grained memory.
pub fn drops_float_atomic(op: AccessOp, grain: Option<Grain>, chip: Chip) -> bool {
    matches!(op, AccessOp::Rmw(op) if op.is_float())
        && grain == Some(Grain::Fine)
        && !chip.has(Feature::AgentScopeFineGrainedRemoteMemoryAtomics)
}

/// The amount of a 64-bit shift, if it is in the last register of the wave's allocation.
pub fn misread_shift_amount(
    it: &Instruction,
    chip: Chip,
    descriptor: &KernelDescriptor,
) -> Option<Span> {
    let shifts = matches!(it.opcode.meaning, "v_lshlrev_b64" | "v_lshrrev_b64" | "v_ashrrev_i64");
    // AGPRs follow the VGPRs in one allocation.
    let is_last =
        |amount: &Span| amount.end() == register::V0 + descriptor.vgprs && descriptor.agprs == 0;
    it.sources[0]
        .span()
        .filter(|amount| chip.has(Feature::Shift64HighRegBug) && shifts && is_last(amount))
}

/// Whether a `scratch_*` instruction page-faults because it adds a negative immediate to an SGPR.
pub fn faults_on_scratch_offset(it: &Instruction, chip: Chip) -> bool {
    chip.has(Feature::NegativeScratchOffsetBug)
        && it.opcode.family == Family::Scratch
        && it.immediate < 0
        && it.sources[slot::BASE].is_scalar_register()
}

/// The result of a 64-bit multiply-add, on a chip that misreads the sources which that overlaps.
fn mad_result(it: &Instruction, chip: Chip) -> Option<Span> {
    let is_mad = || matches!(it.opcode.meaning, "v_mad_u64_u32" | "v_mad_i64_i32");
    it.result.span().filter(|_| chip.has(Feature::MadIntraFwdBug) && is_mad())
}

/// Whether a 64-bit multiply-add misreads the high half of its addend, which spoils only that of its result.
/// LLVM makes such an overlap where it wants a product of 32 bits, and leaves that half undefined.
pub fn spoils_high_half(it: &Instruction, chip: Chip) -> bool {
    let both = mad_result(it, chip).zip(it.sources[2].span());
    both.is_some_and(|(result, addend)| result.first == addend.first + 1)
}

/// Any other source of a 64-bit multiply-add that its result overlaps.
pub fn overlapped_mad_source(it: &Instruction, chip: Chip) -> Option<Span> {
    let result = mad_result(it, chip)?;
    let sources = &it.sources[..if spoils_high_half(it, chip) { 2 } else { 3 }];
    sources.iter().filter_map(|it| it.span()).find(|source| source.overlaps(result))
}
