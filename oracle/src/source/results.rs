//! Decides whether a run of the reference leaves anything that a compiler could get wrong.

use wavesmith_device::{Certainty, Device, Execution, LaneAccess, Place};
use wavesmith_ir::Kernel;

use super::Scenario;
use crate::View;

/// The words of the arguments that a run writes, and leaves with a value that the language fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Results {
    /// There are none.
    None,
    /// Each has the value that it had before, so code that stores nothing would pass.
    Unchanged,
    /// None has a new value, but some other word changes to a value that the language leaves open, as
    /// with fast-math, or such a value has decided a branch. The reference has picked one of the allowed values, so code that gives that
    /// very value is right. Of code that gives another, nothing can be said.
    Open,
    /// Some word has a new value, or the scenario says what to expect.
    Changed,
}

impl Results {
    /// What is left of them if an open value has decided the path that led to them.
    pub(super) fn on_open_path(self) -> Self {
        if self >= Self::Open { Self::Open } else { Self::None }
    }

    pub(super) fn of(kernel: &Kernel, scenario: &Scenario, reference: &Execution) -> Self {
        if !scenario.expectations.is_empty() {
            return Self::Changed;
        }
        let (initial, mut best) = (Device::new(&scenario.launch, 0).memory, Self::None);
        let mut has_written = false;
        // A NaN or a zero of either sign is fixed only as a whole float.
        let words =
            |address: u64| [2, 4, 8].map(|size: usize| (address - address % size as u64, size));
        for (event, access) in reference.trace.accesses() {
            // A harness copies memory back whether or not the function has written it.
            let may_be_idle = scenario.is_guess && kernel.operation(event.site) == "llvm.memcpy";
            let writes =
                |it: &LaneAccess| it.left.is_some() && !matches!(it.place, Place::Private(_));
            has_written |= !may_be_idle && access.lanes.iter().any(writes);
            let starts = access.lanes.iter().filter_map(|lane| match lane.place {
                Place::Global(at) if lane.left.is_some() && reference.is_argument(at) => Some(at),
                _ => None,
            });
            let addresses = starts.flat_map(|it| it..it + u64::from(access.size));
            for (start, size) in addresses.flat_map(words) {
                let (Ok(last), Ok(first)) =
                    (reference.memory.load(start, size), initial.load(start, size))
                else {
                    continue;
                };
                best = best.max(match last.certainty {
                    Certainty::Open if last.bits != first.bits => Self::Open,
                    Certainty::Open | Certainty::Undefined => Self::None,
                    _ if !last.allows(first, size) => return Self::Changed,
                    _ if may_be_idle => Self::None,
                    _ => Self::Unchanged,
                });
            }
        }
        if scenario.is_idle && !has_written { Self::Changed } else { best }
    }
}

/// Whether `actual` has the very bytes that `reference` has picked, wherever those are open.
pub(super) fn agree_where_open(views: &[View], reference: &Execution, actual: &Execution) -> bool {
    views.iter().all(|view| {
        let size = reference.memory.segment(view.address).map_or(0, |(it, _)| it.bytes().len());
        (view.address..view.address + size as u64).all(|at| match reference.memory.load(at, 1) {
            Ok(picked) if picked.certainty == Certainty::Open => actual
                .memory
                .load(at, 1)
                .is_ok_and(|it| it.bits == picked.bits && it.certainty < Certainty::Undefined),
            _ => true,
        })
    })
}
