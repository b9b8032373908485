//! Checks that the [clause](crate::rules::Clause) which a wave is in could be replayed.

use wavesmith_device::{Place, Site};

use super::Wavefront;
use crate::instruction::{Instruction, Span};
use crate::object::Setting;
use crate::rules::{ClauseKind, Rule};
use crate::table::{Memory, Transfer};

/// The bytes that one lane accesses.
struct Footprint {
    lane: usize,
    place: Place,
    bytes: u32,
}

impl Footprint {
    fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = match (self.place, other.place) {
            (Place::Global(a), Place::Global(b)) => (a, b),
            (Place::Private(a), Place::Private(b)) if self.lane == other.lane => {
                (a.into(), b.into())
            }
            // LDS never page-faults.
            _ => return false,
        };
        theirs.wrapping_sub(ours) < self.bytes.into()
            || ours.wrapping_sub(theirs) < other.bytes.into()
    }
}

impl Wavefront<'_> {
    #[inline]
    pub(super) fn check_clause(&mut self, it: &Instruction, kind: Option<ClauseKind>) {
        if let Some(source) = self.clause.push(self.site, it, kind) {
            self.report_overwritten(source);
        } else if it.memory().is_some_and(|it| !matches!(it.transfer, Transfer::Load { .. })) {
            self.check_store_in_clause(it);
        }
    }

    #[cold]
    fn report_overwritten(&self, source: Span) {
        let kernel = self.dispatch.kernel;
        let (rule, source) = match self.clause.overwritten_nearby(self.site, &kernel.slots) {
            Some(source) => (Rule::SoftClause, source),
            // No release of LLVM avoids these, so only code that is sure to meet XNACK is held to it.
            None if kernel.object.target.xnack == Setting::On => (Rule::LongSoftClause, source),
            None => return,
        };
        let load = self.earlier_in_clause(|it| it.writes().any(|span| span.overlaps(source)));
        self.report(rule, load, format_args!("a clause overwrites its source {source}"));
    }

    /// The clause has overwritten none of its sources, so the addresses of its loads are still there.
    fn check_store_in_clause(&self, store: &Instruction) {
        let load = self.earlier_in_clause(|load| {
            load.result.span().is_some() && {
                let stored = self.footprints(store);
                self.footprints(load).iter().any(|read| stored.iter().any(|it| it.overlaps(read)))
            }
        });
        if load.is_some() {
            self.report(Rule::SoftClause, load, "a clause stores to what it has loaded");
        }
    }

    fn earlier_in_clause(&self, matches: impl Fn(&Instruction) -> bool) -> Option<Site> {
        let mut earlier = self.clause.loads_and_later(self.site);
        earlier.find(|&site| self.dispatch.kernel.instruction(site).is_some_and(&matches))
    }

    /// An image access has none. Nor has one that faults, which its execution reports.
    fn footprints(&self, it: &Instruction) -> Vec<Footprint> {
        let Some(Memory { bytes, texel: None, .. }) = it.memory() else {
            return Vec::new();
        };
        let footprint = |lane| {
            let place = self.place(it, self.origin(it).ok()?, lane).ok()?;
            Some(Footprint { lane, place, bytes })
        };
        self.registers.exec().iter().filter_map(footprint).collect()
    }
}
