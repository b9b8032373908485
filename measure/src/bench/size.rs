//! How large kernels are at -O2, and how our own time grows with that.

use anyhow::{Result, ensure};
use serde::Serialize;
use wavesmith_campaign::Schedule;
use wavesmith_generator::GenConfig;
use wavesmith_oracle::TreeChecker;
use wavesmith_runner::{Builder, GeneratedKernel, Matrix, batch_size};
use wavesmith_toolchain::{Config, CpuTime, OptLevel};

use super::LARGE_KERNEL_FACTOR;

/// Kernels of one size, in one configuration at -O2. Only those are timed that compile and are
/// defined on enough inputs, since the others cost us little.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Sample {
    /// The kernels that were drawn.
    pub drawn: u64,
    /// The inputs on which they run, in all.
    pub inputs: u64,
    /// The machine instructions of each that was timed, in ascending order.
    pub instructions: Vec<usize>,
    /// Our own CPU time to print those, read the compiler's output and check it.
    pub own_cpu_seconds: f64,
}

/// The first builder of a matrix of one language, at -O2.
pub(super) fn builder(matrix: &Matrix) -> Builder {
    let first = matrix.axes().configs(OptLevel::O2).swap_remove(0);
    matrix.builders(&[Config { opt: OptLevel::O2, ..first }]).swap_remove(0)
}

/// About `kernels` of the usual size, and as much code in large ones. They take turns, so that a
/// machine whose speed drifts slows both alike.
pub(super) fn measure(
    schedule: &Schedule,
    builder: &Builder,
    seed: u64,
    kernels: u64,
) -> Result<[Sample; 2]> {
    let (usual, batch) = (schedule.gen_config_at(&builder.config), batch_size(builder.config.lang));
    let large = GenConfig { statements: LARGE_KERNEL_FACTOR * usual.statements, ..usual.clone() };
    let mut samples = [Sample::default(), Sample::default()];
    for end in (1..=kernels.div_ceil(batch)).map(|it| kernels.min(it * batch)) {
        let ends = [(&usual, end), (&large, end.div_ceil(LARGE_KERNEL_FACTOR.into()))];
        for (sample, (gen_config, end)) in samples.iter_mut().zip(ends) {
            let draw = |index| GeneratedKernel::draw(seed, index, gen_config);
            sample.add(builder, (sample.drawn..end).map(draw).collect())?;
        }
    }
    ensure!(
        samples.iter().all(|it| !it.instructions.is_empty()),
        "too few kernels gave machine code that can be executed. Use more --kernels, and an emulated GPU, such as gfx90a."
    );
    Ok(samples)
}

impl Sample {
    fn add(&mut self, builder: &Builder, mut generated: Vec<GeneratedKernel>) -> Result<()> {
        self.drawn += generated.len() as u64;
        // A very large kernel may outgrow the limits of the language.
        generated.retain(|it| it.kernel.validate().is_ok());
        generated.retain(|GeneratedKernel { kernel, inputs }| {
            let defined = TreeChecker::new(kernel, inputs).trials(builder.target()).len();
            self.inputs += defined as u64;
            defined == TreeChecker::TRIALS
        });
        let (built, building) =
            CpuTime::of(|| builder.build_all(generated.iter().map(|it| &it.kernel)));
        self.own_cpu_seconds += building.own;
        for (GeneratedKernel { kernel, inputs }, artifacts) in generated.iter().zip(&built?) {
            let Some(code) = artifacts.machine_kernel() else { continue };
            let (verdict, checking) =
                CpuTime::of(|| TreeChecker::new(kernel, inputs).check(builder.target(), artifacts));
            std::hint::black_box(verdict);
            self.own_cpu_seconds += checking.own;
            self.instructions.push(code.listing().count());
        }
        self.instructions.sort_unstable();
        Ok(())
    }

    /// The inputs on which a kernel runs, on average.
    pub fn mean_inputs(&self) -> f64 {
        self.inputs as f64 / self.drawn as f64
    }

    /// The instructions of the middle kernel.
    pub fn median_instructions(&self) -> usize {
        self.instructions[self.instructions.len() / 2]
    }

    pub(super) fn own_per_instruction(&self) -> f64 {
        self.own_cpu_seconds / self.instructions.iter().sum::<usize>() as f64
    }
}
