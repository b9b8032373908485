//! Fits a batch to the time that is left.
//!
//! A whole batch of SYCL takes minutes, and one that is cancelled counts for nothing. So near a limit
//! only a batch's first kernels are built, and the others wait.

use std::collections::BTreeMap;
use std::time::Duration;

use wavesmith_runner::{Builder, has_costly_header};
use wavesmith_toolchain::Lang;

/// With fewer, nearly all the time goes on starting the compiler.
const FEWEST_KERNELS: u64 = 4;

/// For each language, the seconds that one kernel-configuration took in its latest batch.
#[derive(Debug, Default)]
pub(super) struct Pace(BTreeMap<Lang, f64>);

impl Pace {
    /// Notes the time that so many `kernels` took with `builders`.
    pub(super) fn note(&mut self, builders: &[Builder], kernels: usize, took: Duration) {
        let each = took.as_secs_f64() / (builders.len() * kernels).max(1) as f64;
        self.0.extend(builders.first().map(|it| (it.config.lang, each)));
    }

    /// How many kernels can be checked with `builders` within `seconds`.
    pub(super) fn kernels_within(&self, builders: &[Builder], seconds: f64) -> u64 {
        let Some(lang) = builders.first().map(|it| it.config.lang) else { return u64::MAX };
        // Until one has been timed, these allow for a small batch on a slow machine.
        let guess = if has_costly_header(lang) { 0.8 } else { 0.1 };
        let each = self.0.get(&lang).copied().unwrap_or(guess);
        FEWEST_KERNELS.max((seconds / (each * builders.len() as f64)) as u64)
    }
}
