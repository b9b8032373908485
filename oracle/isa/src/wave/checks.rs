//! Holds each instruction to the rules before it executes, and records what it breaks.

use wavesmith_device::Site;
use wavesmith_gpu::Feature;

use super::Wavefront;
use super::bits::Bits;
use crate::instruction::{Instruction, Span};
use crate::rules::{Precheck, Route, Rule, VccWrite, Violation};
use crate::table::Kind;
use crate::text;

impl Wavefront<'_> {
    pub(super) fn check_rules(&mut self, it: &Instruction) {
        let precheck = &self.dispatch.kernel.prechecks[self.site.0 as usize];
        if let Some((rule, span)) = precheck.forbidden {
            self.report(rule, None, || format!("it names {}", text::registers(span)));
        }
        self.check_wait_states(it, precheck);
        self.check_vccz(precheck);
        if self.counters.any_load() {
            it.reads().for_each(|span| self.check_loaded(Rule::ReadBeforeWait, span, None));
            // A load's own result is checked as it issues, when its route is known.
            if !matches!(it.opcode.kind, Kind::Memory(_) | Kind::Shuffle(_)) {
                it.writes().for_each(|span| self.check_loaded(Rule::WriteBeforeWait, span, None));
            }
        }
        self.check_clause(it, precheck.clause);
    }

    fn check_wait_states(&mut self, it: &Instruction, precheck: &Precheck) {
        let kernel = self.dispatch.kernel;
        let early = self.history.too_close(it, precheck.roles, |site| kernel.instruction(site));
        if let Some((hazard, first, states)) = early {
            self.report(Rule::WaitStates, Some(first), || {
                format!("{} after {states} of {} wait states", hazard.what, hazard.states)
            });
        }
        self.history.push(self.site, precheck.roles);
    }

    fn check_vccz(&mut self, precheck: &Precheck) {
        if precheck.reads_vccz && self.half_vcc_write.is_some() {
            self.report(Rule::StaleVccz, self.half_vcc_write, || {
                "VCCZ is read after a write of half of VCC".to_owned()
            });
        }
        if let Some(write) = precheck.writes_vcc {
            self.half_vcc_write = (write == VccWrite::Half).then_some(self.site);
        }
    }

    pub(super) fn check_barrier(&self) {
        if !self.dispatch.kernel.chip().has(Feature::BackOffBarrier)
            && let Some(access) = self.counters.any_outstanding()
        {
            self.report(Rule::BarrierBeforeWait, Some(access), || {
                "a memory operation may still be outstanding".to_owned()
            });
        }
    }

    #[inline]
    pub(super) fn check_loaded(&self, rule: Rule, span: Span, route: Option<Route>) {
        if let Some(conflict) = self.counters.conflict(span, route) {
            let rule = if conflict.rests_on_flat_order { Rule::CountAfterFlat } else { rule };
            self.report(rule, Some(conflict.load), || {
                format!("a load into {} may still be outstanding", text::registers(span))
            });
        }
    }

    /// The real value of something that `rule` says must be defined.
    #[inline]
    pub(super) fn require(&self, bits: Bits, rule: Rule) -> u64 {
        if bits.doubt != 0 {
            self.report(rule, None, || {
                format!("bits {:#x} depend on undefined contents", bits.doubt)
            });
        }
        bits.value
    }

    #[cold]
    pub(super) fn report(
        &self,
        rule: Rule,
        related: Option<Site>,
        detail: impl FnOnce() -> String,
    ) {
        let (site, wave) = (self.site, self.id);
        let violation = || Violation { rule, site, related, wave, detail: detail() };
        self.dispatch.violations.borrow_mut().record(rule, site, violation);
    }
}
