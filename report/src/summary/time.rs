//! How a campaign's counts grow over time.

use serde::{Deserialize, Serialize};

/// Snapshots are at least one part in this many of the elapsed time apart, so the timeline grows
/// logarithmically.
const TIMELINE_PARTS: f64 = 100.0;

/// The counts at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The time since the start.
    pub seconds: f64,
    /// The number of builds checked by then.
    pub checked: u64,
    /// The distinct findings by then.
    pub findings: usize,
}

impl Snapshot {
    pub(super) fn add_to(self, timeline: &mut Vec<Self>) {
        // The last snapshot is provisional until it is far enough from the one before it.
        if let [.., before, last] = timeline[..]
            && last.seconds - before.seconds < self.seconds / TIMELINE_PARTS
        {
            timeline.pop();
        }
        timeline.push(self);
    }
}

/// The timeline of two shards that started together. They have at least as many findings as either.
pub(super) fn side_by_side(one: &[Snapshot], other: &[Snapshot]) -> Vec<Snapshot> {
    let end = |it: &[Snapshot]| it.last().map_or(0.0, |it| it.seconds);
    let (longer, shorter) = if end(one) < end(other) { (other, one) } else { (one, other) };
    let joined = |&now: &Snapshot| match shorter.iter().rfind(|it| it.seconds <= now.seconds) {
        Some(then) => Snapshot {
            checked: now.checked + then.checked,
            findings: now.findings.max(then.findings),
            ..now
        },
        None => now,
    };
    longer.iter().map(joined).collect()
}
