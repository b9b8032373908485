//! Recognises a wrong result or a hang that may be caused only by lanes reconverging elsewhere.
//!
//! IR without convergence tokens does not guarantee that lanes reconverge between two branches,
//! which jump threading may join, or after an inner loop, which may be merged with the outer one.
//! Nor does it guarantee that a lane makes progress while another lane of its wave spins. A symptom
//! in a kernel that relies on any of these is `disputed`.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{AccessOp, Execution, LaneMask, Place, Semantics, Site, WaveId};
use wavesmith_ir::{Guide, Kernel};

use super::reference::guided;
use crate::{Artifacts, Class, Oracle, RuleName, Stage, Symptom, Trial};

/// Marks a symptom of the `value` oracle as disputed, if one of those cases covers it.
pub(super) fn mark_if_disputed(
    symptom: &mut Symptom,
    reference: &Kernel,
    trial: &dyn Trial,
    artifacts: &Artifacts,
) {
    if (symptom.oracle, symptom.class) != (Oracle::Value, Class::Wrong) {
        return;
    }
    let hangs = symptom.rule.name == RuleName::EndlessLoop;
    let track = |kernel| {
        let tracker = DivergenceTracker::default();
        guided(kernel, trial.launch(), (trial.schedule(), trial.fuel()), tracker).1
    };
    let source = LazyCell::new(|| track(reference));
    let ir = artifacts.ir_kernel().filter(|_| symptom.stage == Stage::Ir);
    let regroups = || ir.as_ref().is_some_and(|ir| !track(ir).groups.is_subset(&source.groups));
    let reason = if ir.is_some() && source.has_equal_branches && (hangs || regroups()) {
        "a wave operation lies between two branches that diverge with the same lane mask"
    } else if reference.has_nested_loops() && regroups() {
        "it has wave operations in nested loops, which the optimiser may merge"
    } else if hangs && lanes_await_each_other(trial.reference()) {
        "lanes of one wave wait for each other"
    } else {
        return;
    };
    symptom.class = Class::Disputed;
    symptom.detail += "; the kernel relies on reconvergence that LLVM does not guarantee, because ";
    symptom.detail += reason;
}

#[derive(Default)]
struct DivergenceTracker {
    /// The sets of lanes that executed a wave operation together.
    groups: FxHashSet<(WaveId, LaneMask)>,
    /// How many wave operations each wave has executed.
    counts: FxHashMap<WaveId, usize>,
    /// For each set of lanes that diverged, the last branch at which it did and the count then.
    splits: FxHashMap<(WaveId, LaneMask), (Site, usize)>,
    has_equal_branches: bool,
}

impl Guide for DivergenceTracker {
    fn split(&mut self, wave: WaveId, site: Site, lanes: LaneMask) {
        let count = self.counts.get(&wave).copied().unwrap_or(0);
        let earlier = self.splits.insert((wave, lanes), (site, count));
        self.has_equal_branches |=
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
