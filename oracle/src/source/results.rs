//! Decides whether a run of the reference leaves anything that a compiler could get wrong.

use wavesmith_device::{Certainty, Device, Execution, LaneAccess, Place};
use wavesmith_ir::Kernel;

use super::Scenario;

/// The words of the arguments that a run writes, and leaves with a value that the language fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Results {
    /// There are none.
    None,
    /// Each has the value that it had before, so code that stores nothing would pass.
    Unchanged,
    /// Some word has a new value, or the scenario says what to expect.
    Changed,
}

impl Results {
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
                let last = reference.memory.load(start, size).ok();
                match (last.filter(|it| it.certainty < Certainty::Open), initial.load(start, size))
                {
                    (Some(last), Ok(first)) if !last.allows(first, size) => return Self::Changed,
                    (Some(_), _) if !may_be_idle => best = Self::Unchanged,
                    _ => {}
                }
            }
        }
        if scenario.is_idle && !has_written { Self::Changed } else { best }
    }
}
