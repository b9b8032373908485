//! Where the hardware does what its manuals omit or misstate. Each entry has a public source; none
//! was observed on a GPU by this project.
//!
//! The tables also depart from the manuals' pseudocode in these places:
//!
//! | Instruction | Behaviour | Source |
//! |---|---|---|
//! | `v_sad_u32` | is unsigned | Mesa, `src/amd/compiler/README-ISA.md` |
//! | `v_bcnt_u32_b32` | adds its second source | the same |
//! | `v_alignbyte_b32` | uses two bits of its third source | the same |
//! | `s_bfe_*` | writes SCC | the same |
//! | `v_div_scale_*` | scales a huge denominator down when the quotient is tiny | only so does LLVM's `LowerFDIV32` divide |
//! | `v_div_fmas_*` | scales by 2^±64 (2^±128 for doubles), by the size of its addend | the same |
//! | `v_div_fixup_*` | gives infinity when the quotient, not the denominator, overflowed | the same |

use wavesmith_device::{AccessOp, Grain, Place};

use crate::Chip;
use crate::instruction::Instruction;
use crate::table::Kind;

pub const DPP_REVERSED_SOURCE: &str = "https://github.com/llvm/llvm-project/pull/216835";

/// Whether DPP permutes the second source in place of the first. Integer `*rev` opcodes swap their
/// sources before the permutation; float ones negate instead.
pub fn dpp_permutes_second_source(it: &Instruction) -> bool {
    let is_integer =
        matches!(it.opcode.kind, Kind::Vector(alu) if alu.signature.result.format().is_none());
    let name = &it.opcode.name;
    it.dpp().is_some() && is_integer && name.contains("rev_") && name != "v_bfrev_b32"
}

pub const FLAT_APERTURE_SOURCE: &str = "https://github.com/llvm/llvm-project/pull/165427";

/// Where a flat access goes. The aperture is chosen before the immediate offset is added.
#[inline]
pub fn flat_place(address: u64, offset: i64) -> Place {
    match Place::of_flat(address) {
        // The sum may leave the aperture, but not wrap around to its start.
        Place::Lds(at) => Place::Lds(at.saturating_add(offset as u32)),
        Place::Private(at) => Place::Private(at.saturating_add(offset as u32)),
        global => global.offset(offset),
    }
}

pub const PRIVATE_ATOMIC_SOURCE: &str = "https://github.com/llvm/llvm-project/pull/109407";

/// Whether an atomic does nothing because it is 64 bits wide and resolves to scratch.
pub fn drops_private_atomic(place: Place, bytes: u32) -> bool {
    matches!(place, Place::Private(_)) && bytes == 8
}

pub const FINE_GRAINED_SOURCE: &str = "ROCm documentation, Hardware atomics operation support";

/// Whether an atomic does nothing and returns zero, as float ones do on fine-grained memory.
pub fn drops_float_atomic(op: AccessOp, grain: Option<Grain>) -> bool {
    matches!(op, AccessOp::Rmw(op) if op.is_float()) && grain == Some(Grain::Fine)
}

/// Whether a 16-bit load clears the other half of its register, as it does where registers have
/// ECC. Source: `d16PreservesUnusedBits` in LLVM's `GCNSubtarget.h`.
pub fn d16_load_clears_other_half(chip: Chip) -> bool {
    chip.traits().has_register_ecc
}
