//! What a campaign would cost if it started the compiler as a lit test does: once for each kernel,
//! configuration and output. Nothing is executed, and only the compiler's time counts.

use anyhow::Result;
use wavesmith_toolchain::Lang;

use crate::campaign::CpuTime;
use crate::language::has_costly_header;
use crate::{KERNEL_NAME, Schedule};

/// Where a header takes seconds, one kernel in this many stands for the rest.
const STRIDE: usize = 36;

/// The CPU seconds for one kernel-configuration. Each of the campaign's `kernels` is built at one of
/// its points, and they take turns.
pub(super) fn measure(schedule: &Schedule, lang: Lang, seed: u64, kernels: u64) -> Result<f64> {
    let sample = (0..kernels).step_by(if has_costly_header(lang) { STRIDE } else { 1 });
    let (mut seconds, mut count) = (0.0, 0);
    for index in sample {
        let points = schedule.points_of(seed, schedule.batch_with(index));
        let point = &points[count % points.len()];
        let source = schedule.draw(seed, index).kernel.print(KERNEL_NAME).text;
        let (build, used) = CpuTime::of(|| point.compiler.compile(&source, &point.config));
        build?;
        (seconds, count) = (seconds + used.compiler, count + 1);
    }
    Ok(seconds / count as f64)
}
