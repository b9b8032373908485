//! What a campaign would cost if it started the compiler as a lit test does: once for each kernel,
//! configuration and output. The back end is still given the IR, and so is spared the front end.

use anyhow::Result;
use wavesmith_campaign::Schedule;
use wavesmith_oracle::TreeChecker;
use wavesmith_runner::{GeneratedKernel, has_costly_header};
use wavesmith_toolchain::{CpuTime, Lang};

/// Where a header takes seconds, one kernel in this many stands for the rest.
const STRIDE: usize = 12;

/// The CPU seconds for one build. Each of the campaign's `kernels` is built at one of
/// its builders, and they take turns.
pub(super) fn measure(schedule: &Schedule, lang: Lang, seed: u64, kernels: u64) -> Result<f64> {
    let sample = (0..kernels).step_by(if has_costly_header(lang) { STRIDE } else { 1 });
    let (mut seconds, mut count) = (0.0, 0);
    for index in sample {
        let builders = schedule.builders_of(seed, schedule.batch_with(index));
        let builder = &builders[count % builders.len()];
        let (verdict, used) = CpuTime::of(|| {
            let GeneratedKernel { kernel, inputs } = schedule.draw(seed, index);
            let artifacts = builder.build(&kernel)?;
            anyhow::Ok(TreeChecker::new(&kernel, &inputs).check(builder.target(), &artifacts))
        });
        std::hint::black_box(verdict?);
        (seconds, count) = (seconds + used.total(), count + 1);
    }
    Ok(seconds / count as f64)
}
