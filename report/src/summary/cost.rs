//! The CPU time that a campaign spends on findings, as opposed to looking for them.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// What one finding has cost, or all of a campaign's. The seconds include those of the compilers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cost {
    /// How many failing kernels were triaged.
    pub triaged: u64,
    /// The CPU time of confirming, reducing, diagnosing and matching them, and of a baseline's replays.
    pub triage_seconds: f64,
    /// The CPU time of trying other configurations and compilers, and of writing the reports.
    pub report_seconds: f64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.triaged += other.triaged;
        self.triage_seconds += other.triage_seconds;
        self.report_seconds += other.report_seconds;
    }
}
