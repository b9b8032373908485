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

/// GFX11 in waves of 64: the VALU reads a lane mask, the SALU is the next to overwrite it, and that is read.
#[derive(Default)]
pub struct MaskWrites {
    /// The mask of the latest VALU instruction that read any scalar.
    mask: u128,
    written: Pending,
}

impl MaskWrites {
    pub fn step(&mut self, site: Site, it: &Instruction) -> Option<Found> {
        if it.drains(AluCounter::SaSdst) || is_call_or_return(it) {
            (self.mask, self.written.sgprs) = (0, 0);
        }
        let (read, written) = (sgprs(it.reads()), sgprs(it.writes()));
        let what = "it reads an SGPR that the SALU wrote while it was a lane mask";
        let found =
            self.written.find(read, what).filter(|_| it.is_vector_alu() || it.is_scalar_alu());
        if it.is_scalar_alu() {
            self.written.add(written & self.mask, site);
            return found;
        }
        // LLVM's pull request 138663 ends the hazard at any other write.
        self.mask &= !written;
        if it.is_vector_alu()
            && (read != 0 || it.has_literal || it.reads().any(|it| it == Span::M0))
        {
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
        let drained = |counter, sgprs: u128| if it.drains(counter) { sgprs } else { 0 };
        self.by_salu.sgprs &= !drained(AluCounter::SaSdst, u128::MAX);
        self.by_valu.sgprs &=
            !(drained(AluCounter::VaSdst, !VCC) | drained(AluCounter::VaVcc, VCC));
        let (read, written) = (sgprs(it.reads()), sgprs(it.writes()));
        let after_salu = self.by_salu.find(read, "it reads an SGPR that the SALU wrote");
        if it.is_scalar_alu() {
            // The SALU waits for the VALU by itself.
            let awaited = [VCC, !VCC].into_iter().filter(|it| it & read != 0);
            self.by_valu.sgprs &= !awaited.fold(written, |all, it| all | it);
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
