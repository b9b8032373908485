//! Tells a wrong result or hang that may be only a matter of where lanes rejoin.
//!
//! IR without convergence tokens does not promise that lanes rejoin between two branches, so jump
//! threading may lead them from one straight to the other; or after an inner loop, which may be
//! merged with the outer. Nor does it promise that a lane runs while another of its wave spins. A
//! kernel that counts on any of these is `disputed`.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{AccessOp, Execution, LaneMask, Place, Semantics, Site, WaveId};
use wavesmith_ir::{Guide, Kernel};

use super::reference::guided;
use crate::{Artifacts, Class, Oracle, Stage, Symptom, Trial, value};

/// Marks a symptom of the `value` oracle as disputed, if one of those cases covers it.
pub(super) fn reconsider(
    symptom: &mut Symptom,
    reference: &Kernel,
    trial: &dyn Trial,
    artifacts: &Artifacts,
) {
    if (symptom.oracle, symptom.class) != (Oracle::Value, Class::Wrong) {
        return;
    }
    let hangs = value::is_endless_loop(symptom);
    let watch = |kernel| {
        guided(kernel, trial.launch(), (trial.schedule(), trial.fuel()), Watcher::default()).1
    };
    let source = LazyCell::new(|| watch(reference));
    let ir = artifacts.ir_kernel().filter(|_| symptom.stage == Stage::Ir);
    let regroups = || ir.as_ref().is_some_and(|ir| !watch(ir).groups.is_subset(&source.groups));
    let reason = if ir.is_some() && source.has_twin_branches && (hangs || regroups()) {
        "a wave operation lies between two branches that part the same lanes"
    } else if reference.has_nested_loops() && regroups() {
        "it has wave operations, and nested loops that the optimiser may merge"
    } else if hangs && lanes_await_each_other(trial.reference()) {
        "lanes of one wave wait for each other"
    } else {
        return;
    };
    symptom.class = Class::Disputed;
    symptom.detail = format!("{}; the kernel relies on reconvergence, as {reason}", symptom.detail);
}

#[derive(Default)]
struct Watcher {
    /// The sets of lanes that executed a wave operation together.
    groups: FxHashSet<(WaveId, LaneMask)>,
    /// How many each wave has executed.
    counts: FxHashMap<WaveId, usize>,
    /// For each set of lanes that a branch sent off, the last such branch and the count by then.
    splits: FxHashMap<(WaveId, LaneMask), (Site, usize)>,
    has_twin_branches: bool,
}

impl Guide for Watcher {
    fn split(&mut self, wave: WaveId, site: Site, lanes: LaneMask) {
        let count = self.counts.get(&wave).copied().unwrap_or(0);
        let earlier = self.splits.insert((wave, lanes), (site, count));
        self.has_twin_branches |=
            earlier.is_some_and(|(other, then)| other != site && then < count);
    }

    fn wave_operation(&mut self, wave: WaveId, lanes: LaneMask) {
        self.groups.insert((wave, lanes));
        *self.counts.entry(wave).or_default() += 1;
    }
}

/// Whether an atomic read sees what another lane of its wave wrote at another site, as a lock or
/// flag does. A retry loop writes where it reads, and needs no lane to run.
fn lanes_await_each_other(reference: &Execution) -> bool {
    let mut writers = FxHashMap::<(WaveId, Place), (u8, Site)>::default();
    let atomics =
        reference.trace.accesses().filter(|(_, it)| matches!(it.semantics, Semantics::Atomic(_)));
    for (event, access) in atomics {
        for lane in &access.lanes {
            let key = (event.wave, lane.place);
            let awaited = writers
                .get(&key)
                .is_some_and(|&(other, site)| other != lane.lane && site != event.site);
            if awaited && access.op != AccessOp::Store {
                return true;
            }
            if lane.left.is_some() {
                writers.insert(key, (lane.lane, event.site));
            }
        }
    }
    false
}
