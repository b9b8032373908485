//! Decides whether a run of the reference leaves anything that a compiler could get wrong.

use wavesmith_device::{Access, Certainty, Device, Execution, LaneAccess, Place};

use super::Scenario;

/// Whether there is a word to compare: one that the launch expects, or one of an argument that
/// `reference` writes and leaves with a value that the language fixes. On made-up inputs the word
/// must also change, or else code that stores nothing would pass.
pub(super) fn exist(scenario: &Scenario, reference: &Execution) -> bool {
    let initial = scenario.is_guess.then(|| Device::new(&scenario.launch, 0).memory);
    // A NaN or a zero of either sign is fixed only as a whole float.
    let is_result = |address: u64| {
        [2, 4, 8].into_iter().any(|size: usize| {
            let start = address - address % size as u64;
            reference.memory.load(start, size).is_ok_and(|last| {
                let first = initial.as_ref().and_then(|it| it.load(start, size).ok());
                last.certainty < Certainty::Open && first.is_none_or(|it| !last.allows(it, size))
            })
        })
    };
    let fixes = |access: &Access, lane: &LaneAccess| match lane.place {
        Place::Global(start) if lane.left.is_some() && reference.is_argument(start) => {
            (start..start + u64::from(access.size)).any(is_result)
        }
        _ => false,
    };
    !scenario.expectations.is_empty()
        || reference.trace.accesses().any(|(_, it)| it.lanes.iter().any(|lane| fixes(it, lane)))
}
