//! Whether a real GPU could show a fault on a given input.
//!
//! The oracles also reject poison that happens to come out right, and a missing wait between accesses
//! that leave memory as it was. Those are bugs, but such an input would convince nobody.

use std::collections::{BTreeMap, HashMap};

use wavesmith_device::{Device, Location, Place, Site, WaveId, locate};

use crate::{Artifacts, Stage, Trial};

/// Whether the machine code faults, hangs, or leaves a definitely wrong value on `trial`.
pub fn machine_code_shows_fault(trial: &dyn Trial, artifacts: &Artifacts) -> bool {
    let kernel = artifacts.machine_kernel();
    let run = kernel.and_then(|it| it.execute(trial.launch(), trial.schedule(), trial.fuel()).ok());
    let wrong = run.and_then(|it| trial.compare(Stage::Isa, &it.execution).outcome.ok().flatten());
    wrong.is_some_and(|it| !it.evidence.indefinite)
}

/// How far the reference's writes are from making a stale or reordered access give another value.
/// A statement counts 2 if it never changes memory, and 1 if it writes words that other waves
/// access and changes none of those.
pub fn silent_writes(trial: &dyn Trial) -> usize {
    let initial = Device::new(trial.launch(), 0).memory;
    let mut words = HashMap::<Location, WordState>::new();
    let mut writes = BTreeMap::<Site, Vec<(Location, bool)>>::new();
    for (event, access) in trial.reference().trace.accesses() {
        for lane in access.lanes.iter().filter(|it| !matches!(it.place, Place::Private(_))) {
            let location = locate(event.wave, lane.place);
            let word = words.entry(location).or_insert_with(|| {
                let value = match lane.place {
                    Place::Global(at) => initial.load(at, (access.size as usize).min(8)).ok(),
                    _ => None,
                };
                WordState { value: value.map(|it| it.bits), first: event.wave, is_shared: false }
            });
            word.is_shared |= word.first != event.wave;
            if lane.left.is_some() {
                let changes = lane.left != lane.seen.or(word.value);
                writes.entry(event.site).or_default().push((location, changes));
                word.value = lane.left;
            }
        }
    }
    let silence = |writes: &Vec<(Location, bool)>| {
        let mut shared = writes.iter().filter(|(it, _)| words[it].is_shared).peekable();
        match writes.iter().any(|&(_, changes)| changes) {
            true => usize::from(shared.peek().is_some() && !shared.any(|&(_, changes)| changes)),
            false => 2,
        }
    };
    writes.values().map(silence).sum()
}

struct WordState {
    /// What it holds. LDS starts with nothing.
    value: Option<u64>,
    /// The first wave to access it.
    first: WaveId,
    /// Whether another has.
    is_shared: bool,
}
