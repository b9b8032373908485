//! How large kernels are at -O2, and how our own time grows with that.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::Serialize;
use wavesmith_generator::Palette;
use wavesmith_oracle::Examiner;
use wavesmith_toolchain::{Config, OptLevel};

use super::ENLARGEMENT;
use crate::campaign::CpuTime;
use crate::language::batch_size;
use crate::{Matrix, Point, Schedule, Specimen};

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

/// The first point of a matrix of one language, at -O2.
pub(super) fn point(matrix: &Matrix) -> Point {
    let first = matrix.axes().configs(OptLevel::O2).swap_remove(0);
    matrix.points(&[Config { opt: OptLevel::O2, ..first }]).swap_remove(0)
}

/// About `kernels` of the usual size, and as much code in large ones. They take turns, so that a
/// machine whose speed drifts slows both alike.
pub(super) fn measure(
    schedule: &Schedule,
    point: &Point,
    seed: u64,
    kernels: u64,
) -> Result<[Sample; 2]> {
    let (usual, batch) = (schedule.palette_at(&point.config), batch_size(point.config.lang));
    let large = Palette { statements: ENLARGEMENT * usual.statements, ..usual.clone() };
    let mut samples = [Sample::default(), Sample::default()];
    for end in (1..=kernels.div_ceil(batch)).map(|it| kernels.min(it * batch)) {
        let ends = [(&usual, end), (&large, end.div_ceil(ENLARGEMENT.into()))];
        for (sample, (palette, end)) in samples.iter_mut().zip(ends) {
            sample.add(point, palette, seed, sample.drawn..end)?;
        }
    }
    ensure!(
        samples.iter().all(|it| !it.instructions.is_empty()),
        "too few kernels gave machine code that can be executed. Use more --kernels, and gfx900 or gfx90a."
    );
    Ok(samples)
}

impl Sample {
    fn add(&mut self, point: &Point, palette: &Palette, seed: u64, at: Range<u64>) -> Result<()> {
        self.drawn = at.end;
        let mut specimens = Vec::from_iter(at.map(|index| Specimen::draw(seed, index, palette)));
        // A very large kernel may outgrow the limits of the language.
        specimens.retain(|it| it.kernel.validate().is_ok());
        specimens.retain(|Specimen { kernel, inputs }| {
            let defined = Examiner::new(kernel, inputs).trials(point.target()).len();
            self.inputs += defined as u64;
            defined == Examiner::TRIALS
        });
        let (built, building) =
            CpuTime::of(|| point.build_all(specimens.iter().map(|it| &it.kernel)));
        self.own_cpu_seconds += building.own;
        for (Specimen { kernel, inputs }, artifacts) in specimens.iter().zip(&built?) {
            let Some(code) = artifacts.machine_kernel() else { continue };
            let (verdict, checking) =
                CpuTime::of(|| Examiner::new(kernel, inputs).examine(point.target(), artifacts));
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
