//! Checks each instruction against the rules before it executes, and records what it breaks.

use wavesmith_device::Site;

use super::Wavefront;
use super::bits::Bits;
use crate::instruction::{Instruction, Subregister};
use crate::rules::{Route, Rule, Violation};
use crate::table::Kind;

impl Wavefront<'_> {
    pub(super) fn check_rules(&mut self, it: &Instruction) {
        let kernel = self.dispatch.kernel;
        let precheck = &kernel.prechecks[self.site.0 as usize];
        if let Some((rule, span)) = precheck.forbidden {
            self.report(rule, None, format_args!("it names {span}"));
        }

        if let Some((hazard, first, states)) =
            self.history.find_hazard(it, precheck.roles, &kernel.slots)
        {
            let detail =
                format_args!("{} after {states} of {} wait states", hazard.what, hazard.states);
            self.report(Rule::WaitStates, Some(first), detail);
        }
        self.history.push(self.site, precheck.roles);

        if let Some(hazards) = &mut self.alu_hazards
            && let Some(found) = hazards.step(self.site, it, &kernel.slots)
        {
            self.report(found.rule, Some(found.first), found.what);
        }

        if precheck.reads_vccz && self.half_vcc_write.is_some() {
            let detail = "VCCZ is read after a write of half of VCC";
            self.report(Rule::StaleVccz, self.half_vcc_write, detail);
        }
        if let Some(written) = precheck.vcc_written {
            self.half_vcc_write = (written.count == 1).then_some(self.site);
        }

        if self.counters.any_load() {
            it.subregisters_read()
                .for_each(|used| self.check_loaded(Rule::ReadBeforeWait, used, None));
            // A load's own result is checked as it issues, when its route is known.
            if !matches!(it.opcode.kind, Kind::Memory(_) | Kind::Shuffle(_)) {
                it.writes().for_each(|span| self.check_loaded(Rule::WriteBeforeWait, span, None));
            }
        }
        self.check_clause(it, precheck.clause);
    }

    #[inline]
    pub(super) fn check_loaded(
        &self,
        rule: Rule,
        used: impl Into<Subregister>,
        route: Option<Route>,
    ) {
        let used @ Subregister { span, .. } = used.into();
        if let Some(conflict) = self.counters.conflict(used, route) {
            let rule = if conflict.assumes_flat_order { Rule::CountAfterFlat } else { rule };
            let detail = format_args!("a load into {span} may still be outstanding");
            self.report(rule, Some(conflict.load), detail);
        }
    }

    /// The real value of something that `rule` says must be defined.
    #[inline]
    pub(super) fn require(&self, Bits { value, undef }: Bits, rule: Rule) -> u64 {
        if undef != 0 {
            self.report(rule, None, format_args!("bits {undef:#x} depend on undefined contents"));
        }
        value
    }

    /// Records a violation, unless this instruction has broken `rule` before.
    #[cold]
    pub(super) fn report(&self, rule: Rule, related: Option<Site>, detail: impl ToString) {
        let Self { dispatch, site, id: wave, .. } = *self;
        if dispatch.reported.borrow_mut().insert((rule, site)) {
            let violation = Violation { rule, site, related, wave, detail: detail.to_string() };
            dispatch.violations.borrow_mut().push(violation);
        }
    }
}
