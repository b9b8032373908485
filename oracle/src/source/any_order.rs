//! Finds the results that no order of the atomics can change.
//!
//! The reference runs once more, with every value that a contended atomic reads marked as
//! unspecified. If no such value decides a branch or an address, each thread takes the same path on
//! every schedule, and the results that are still exact are the same on all schedules.

use wavesmith_device::{
    AccessOp, Certainty, Execution, Launch, Schedule, Semantics, Site, Word, locate,
};
use wavesmith_ir::{Guide, Kernel, Request};

use super::contention::Contention;
use super::reference::guided;

/// An execution whose memory allows that of every schedule, unless the path depends on the schedule.
pub(super) fn run(
    kernel: &Kernel,
    launch: &Launch,
    fuel: u64,
    contention: &Contention,
) -> Option<Execution> {
    let guide = HideContendedValues { contention, held: Word::exact(0) };
    let (run, _) = guided(kernel, launch, (Schedule::InOrder, fuel), guide);
    let is_determined = run.relied_on_open_value.is_none() && run.execution.halt.is_none();
    (is_determined && !contention.has_mixed_sizes).then_some(run.execution)
}

struct HideContendedValues<'a> {
    contention: &'a Contention,
    /// What memory held before the current turn.
    held: Word,
}

impl Guide for HideContendedValues<'_> {
    fn steers(&self, site: Site, op: AccessOp, semantics: Semantics) -> bool {
        self.contention.is_atomic(site, op, semantics)
    }

    fn before(&mut self, request: &Request, index: usize, held: Word) -> Word {
        self.held = held;
        match self.contention.is_contended(locate(request.wave, request.turns[index].place)) {
            true => Word { certainty: Certainty::Open, ..held },
            false => held,
        }
    }

    fn after(&mut self, request: &Request, index: usize, left: Word) -> Word {
        let turn = request.turns[index];
        let at = locate(request.wave, turn.place);
        let certainty = match request.op {
            _ if !self.contention.is_contended(at) => left.certainty,
            AccessOp::Load => self.held.certainty,
            _ if self.contention.commutes(at) => self.held.certainty.max(turn.operand.certainty),
            _ => Certainty::Open,
        };
        Word { certainty, ..left }
    }
}
