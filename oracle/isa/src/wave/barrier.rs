//! Barriers. The device knows a barrier as one moment, so of GFX12's signal and wait only one stops
//! the wave. It is the signal, where a release must be complete, unless memory is accessed between.

use wavesmith_device::{Fault, Site, Stop};
use wavesmith_gpu::Feature;

use super::bits::Bits;
use super::{Flow, Wavefront, unsupported};
use crate::instruction::Instruction;
use crate::rules::Rule;
use crate::table::{Control, Kind};

/// The number of the work-group's barrier.
const WORK_GROUP: u16 = u16::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// The wave has stopped at the signal.
    Passed,
    /// It will stop at the wait.
    Pending,
}

impl Wavefront<'_> {
    pub(super) fn barrier(&self) -> Flow {
        if !self.dispatch.kernel.chip().has(Feature::BackOffBarrier)
            && let Some(access) = self.counters.any_outstanding()
        {
            let detail = "a memory operation may still be outstanding";
            self.report(Rule::BarrierBeforeWait, Some(access), detail);
        }
        Flow::Barrier
    }

    pub(super) fn signal_barrier(&mut self, it: &Instruction, number: Bits) -> Result<Flow, Stop> {
        if number.value as u16 != WORK_GROUP {
            return Err(unsupported(it, "another barrier than the work-group's"));
        }
        if self.signal.is_some() {
            return Err(
                Fault::undefined("a second signal of a barrier before the wait for it").into()
            );
        }
        let later = (self.site.0 + 1..).map_while(|it| self.dispatch.kernel.instruction(Site(it)));
        let is_local = |it: &&Instruction| {
            matches!(
                it.opcode.kind,
                Kind::Scalar(_)
                    | Kind::Vector(_)
                    | Kind::CrossLane(_)
                    | Kind::Control(
                        Control::Nop | Control::Hint | Control::Wait(_) | Control::WaitAlu
                    )
            )
        };
        let next = later.into_iter().find(|it| !is_local(it));
        let is_adjacent = next.and_then(Instruction::control) == Some(Control::BarrierWait);
        self.signal = Some(if is_adjacent { Signal::Passed } else { Signal::Pending });
        Ok(if is_adjacent { self.barrier() } else { Flow::Next })
    }

    pub(super) fn wait_at_barrier(&mut self, it: &Instruction) -> Result<Flow, Stop> {
        match self.signal.take() {
            _ if it.immediate as u16 != WORK_GROUP => {
                Err(unsupported(it, "another barrier than the work-group's"))
            }
            Some(Signal::Passed) => Ok(Flow::Next),
            Some(Signal::Pending) => Ok(self.barrier()),
            None => Err(Fault::undefined("a wait for a barrier that was not signalled").into()),
        }
    }
}
