//! Measures how fast campaigns are, and where their time goes. docs/results.md has the figures.
//!
//! Times are those of the whole process and its children, so the parts run one after another.

mod baseline;
mod size;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use anyhow::Result;
use serde::Serialize;
use wavesmith_campaign::{Schedule, Settings};
use wavesmith_report::summary::Summary;
use wavesmith_runner::{Matrix, Steering, batch_size};
use wavesmith_toolchain::{CpuTime, Lang};

pub use size::Sample;

/// How many times the usual number of statements the large kernels draw.
pub const LARGE_KERNEL_FACTOR: u32 = 10;

/// What to measure.
#[derive(Clone, Debug)]
pub struct Benchmark {
    /// Decides every kernel.
    pub seed: u64,
    /// The kernels of each campaign, if not the usual number for its language.
    pub kernels: Option<u64>,
    /// The workers of a second campaign, which is left out if there is only one.
    pub jobs: NonZeroUsize,
    /// What the kernels focus on and leave out.
    pub steering: Steering,
}

/// What was measured for one compiler in one language.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    /// The compiler's name.
    pub compiler: String,
    /// The language.
    pub lang: Lang,
    /// A campaign with one worker, and then the same with more.
    pub campaigns: Vec<Throughput>,
    /// The CPU seconds for one build that is built in a file of its own, and checked.
    pub baseline_cpu_seconds: f64,
    /// Kernels of the usual size.
    pub usual: Sample,
    /// Kernels of [`LARGE_KERNEL_FACTOR`] times the statements.
    pub large: Sample,
}

/// The counts and times of one campaign, without reduction.
#[derive(Clone, Debug, Serialize)]
pub struct Throughput {
    /// Its workers.
    pub jobs: NonZeroUsize,
    /// Its kernels.
    pub kernels: u64,
    /// The builds that it checked.
    pub checked: u64,
    /// The distinct code objects that it executed.
    pub code_objects: u64,
    /// Its time on the clock.
    pub seconds: f64,
    /// Its time on the processors.
    pub cpu_seconds: CpuTime,
}

impl Benchmark {
    /// Measures a matrix [of one compiler and language](Matrix::of), and tells `progress` of each
    /// part as it starts.
    pub fn measure(&self, matrix: &Matrix, progress: &dyn Fn(&str)) -> Result<Measurement> {
        let builder = size::builder(matrix);
        let (compiler, lang) = (builder.compiler.name().into(), builder.config.lang);
        let schedule = Schedule::steered(matrix, &self.steering)?;
        let kernels = self.kernels.unwrap_or_else(|| usual_kernels(lang));

        let mut campaigns = Vec::new();
        for jobs in BTreeSet::from([NonZeroUsize::MIN, self.jobs]) {
            progress(&format!("a campaign of {kernels} kernels with --jobs {jobs}"));
            campaigns.push(self.campaign(matrix, kernels, jobs)?);
        }
        progress("the baseline");
        let baseline_cpu_seconds = baseline::measure(&schedule, lang, self.seed, kernels)?;
        progress("usual and large kernels");
        // One configuration is cheap in any language, and among few large kernels the busiest decides.
        let sized = self.kernels.unwrap_or_else(|| usual_kernels(Lang::Hip));
        let [usual, large] = size::measure(&schedule, &builder, self.seed, sized)?;
        Ok(Measurement { compiler, lang, campaigns, baseline_cpu_seconds, usual, large })
    }

    fn campaign(&self, matrix: &Matrix, kernels: u64, jobs: NonZeroUsize) -> Result<Throughput> {
        let out = tempfile::tempdir()?;
        let plain = Settings::new(matrix.clone(), out.path().into());
        let (kernels, steering) = (Some(kernels), self.steering.clone());
        let settings = Settings { kernels, steering, jobs, reduce: false, ..plain };
        let Summary { kernels, checked, code_objects, seconds, cpu_seconds, .. } =
            wavesmith_campaign::run_batches(&settings, self.seed)?;
        Ok(Throughput { jobs, kernels, checked, code_objects, seconds, cpu_seconds })
    }
}

/// In bare HIP, enough batches that neither worker idles for long. A batch with a header takes minutes.
fn usual_kernels(lang: Lang) -> u64 {
    batch_size(lang) * if lang == Lang::Hip { 24 } else { 2 }
}

impl Measurement {
    /// How many times the baseline's throughput the campaign with one worker has.
    pub fn gain(&self) -> f64 {
        let alone = &self.campaigns[0];
        alone.per_cpu_second(alone.checked) * self.baseline_cpu_seconds
    }

    /// How many times our own time a kernel takes that has [`LARGE_KERNEL_FACTOR`] times the instructions.
    pub fn growth(&self) -> f64 {
        f64::from(LARGE_KERNEL_FACTOR) * self.large.own_per_instruction()
            / self.usual.own_per_instruction()
    }
}

impl Throughput {
    /// The rate of something that it did `count` times.
    pub fn per_cpu_second(&self, count: u64) -> f64 {
        count as f64 / self.cpu_seconds.total()
    }

    /// The part of its CPU time that was not the compiler's.
    pub fn own_share(&self) -> f64 {
        self.cpu_seconds.own / self.cpu_seconds.total()
    }
}
