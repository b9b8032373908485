//! The hazards on SGPRs that the VALU has read and that are then written. Sets of SGPRs have a bit
//! for each.

use wavesmith_device::Site;

use super::{Found, is_call_or_return};
use crate::instruction::{AluCounter, Instruction, Span, register};
use crate::rules::Rule;
use crate::table::{Family, Kind, Type};

const VCC: u128 = 3 << register::VCC;

/// M0 and EXEC have none of these hazards.
fn sgprs(spans: impl Iterator<Item = Span>) -> u128 {
    let scalars = spans.filter(|it| it.first < register::M0);
    scalars.fold(0, |set, it| set | ((1 << it.count) - 1) << it.first)
}

/// The SGPRs whose writes by the VALU are complete once `it` issues. The SALU waits for them by itself.
fn valu_writes_awaited(it: &Instruction) -> u128 {
    let read = if it.is_scalar_alu() { sgprs(it.reads()) } else { 0 };
    let counters = [(AluCounter::VaVcc, VCC), (AluCounter::VaSdst, !VCC)].into_iter();
    let awaited = counters.filter(|&(counter, set)| it.drains(counter) || set & read != 0);
    awaited.fold(0, |all, (_, set)| all | set)
}

/// Writes that no wait has proved complete.
#[derive(Clone, Copy)]
struct Pending {
    sgprs: u128,
    /// For each SGPR, its latest writer.
    writers: [Site; u128::BITS as usize],
}

impl Default for Pending {
    fn default() -> Self {
        Self { sgprs: 0, writers: [Site(0); _] }
    }
}

impl Pending {
    fn add(&mut self, mut sgprs: u128, site: Site) {
        self.sgprs |= sgprs;
        while sgprs != 0 {
            self.writers[sgprs.trailing_zeros() as usize] = site;
            sgprs &= sgprs - 1;
        }
    }

    fn find(&self, read: u128, what: &'static str) -> Option<Found> {
        let first = *self.writers.get((self.sgprs & read).trailing_zeros() as usize)?;
        Some(Found { rule: Rule::AluWait, first, what })
    }
}

/// GFX11 in waves of 64: the VALU reads a lane mask, that is overwritten before the VALU reads
/// another scalar, and the new value is read.
#[derive(Default)]
pub struct MaskWrites {
    /// The mask of the latest VALU instruction that read any scalar.
    mask: u128,
    by_salu: Pending,
    by_valu: Pending,
}

impl MaskWrites {
    pub fn step(&mut self, site: Site, it: &Instruction) -> Option<Found> {
        if it.drains(AluCounter::SaSdst) || is_call_or_return(it) {
            (self.mask, self.by_salu.sgprs) = (0, 0);
        }
        self.by_valu.sgprs &= if is_call_or_return(it) { 0 } else { !valu_writes_awaited(it) };
        let (read, written) = (sgprs(it.reads()), sgprs(it.writes()));
        let what = "it reads an SGPR that the SALU wrote while it was a lane mask";
        let found =
            self.by_salu.find(read, what).filter(|_| it.is_vector_alu() || it.is_scalar_alu());
        if it.is_scalar_alu() {
            self.by_valu.sgprs &= !written;
            self.by_salu.add(written & self.mask, site);
            return found;
        }
        let what = "the VALU reads an SGPR that it wrote while that was a lane mask";
        let found = found.or(self.by_valu.find(read, what).filter(|_| it.is_vector_alu()));
        let reads_scalar = read != 0 || it.has_literal || it.reads().any(|it| it == Span::M0);
        if it.is_vector_alu() && !reads_scalar {
            self.by_valu.add(written & self.mask, site);
        }
        // LLVM's pull request 138663 ends the hazard at any other write.
        self.mask &= !written;
        if it.is_vector_alu() && reads_scalar {
            let types =
                if let Kind::Vector(alu) = it.opcode.kind { alu.signature.sources } else { &[] };
            let masks = it.sources.iter().zip(types).filter(|(_, kind)| **kind == Type::Bit);
            self.mask = sgprs(masks.filter_map(|(it, _)| it.span()));
        }
        found
    }
}

/// GFX12: once the VALU has read one of a pair of SGPRs, a new value of either needs a wait.
#[derive(Default)]
pub struct SgprWrites {
    tracked: u128,
    by_salu: Pending,
    by_valu: Pending,
}

impl SgprWrites {
    pub fn step(&mut self, site: Site, it: &Instruction) -> Option<Found> {
        use Family::{Buffer, Image, Smem, TypedBuffer};
        if matches!(it.opcode.family, Smem | Buffer | TypedBuffer | Image) {
            (self.by_salu.sgprs, self.by_valu.sgprs) = (0, 0);
        }
        if it.drains(AluCounter::SaSdst) {
            self.by_salu.sgprs = 0;
        }
        self.by_valu.sgprs &= !valu_writes_awaited(it);
        let (read, written) = (sgprs(it.reads()), sgprs(it.writes()));
        let after_salu = self.by_salu.find(read, "it reads an SGPR that the SALU wrote");
        if it.is_scalar_alu() {
            self.by_valu.sgprs &= !written;
            // LLVM waits before a call for every write but the call's own, of the return address.
            self.by_salu.add(if is_call_or_return(it) { 0 } else { written & self.tracked }, site);
            return after_salu;
        }
        if !it.is_vector_alu() {
            return None;
        }
        let after_valu = self.by_valu.find(read, "the VALU reads an SGPR that it wrote");
        let pairs = (read | read >> 1) & (u128::MAX / 3);
        self.tracked |= pairs * 3;
        self.by_salu.sgprs &= !(written & VCC);
        self.by_valu.add(written & self.tracked, site);
        after_salu.or(after_valu)
    }
}
