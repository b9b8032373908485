//! How large kernels are at -O2, and how our own time grows with that.

use anyhow::{Result, ensure};
use serde::Serialize;
use wavesmith_generator::Palette;
use wavesmith_oracle::Examiner;
use wavesmith_toolchain::{Config, OptLevel};

use crate::campaign::CpuTime;
use crate::language::batch_size;
use crate::{Matrix, Point, Specimen};

/// Kernels of one size, in one configuration at -O2. All but `mean_inputs` is of those that run on
/// every input, since the others would flatter our time.
#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    /// The inputs on which a kernel runs, as a mean over all that were drawn.
    pub mean_inputs: f64,
    /// How many kernels were measured.
    pub kernels: usize,
    /// The median of their machine instructions.
    pub median_instructions: usize,
    /// The sum of those.
    pub instructions: usize,
    /// Our own CPU time to draw, print and check them.
    pub own_cpu_seconds: f64,
}

/// The first point of a matrix of one language, at -O2.
pub(super) fn point(matrix: &Matrix) -> Point {
    let first = matrix.axes().configs(OptLevel::O2).swap_remove(0);
    matrix.points(&[Config { opt: OptLevel::O2, ..first }]).swap_remove(0)
}

impl Sample {
    pub(super) fn measure(point: &Point, palette: &Palette, seed: u64, count: u64) -> Result<Self> {
        let draw = |index| Specimen::draw(seed, index, palette);
        let inputs_of = |index| {
            let Specimen { kernel, inputs } = draw(index);
            let trials = |()| Examiner::new(&kernel, &inputs).trials(point.target()).len();
            kernel.validate().map_or(0, trials)
        };
        let inputs = Vec::from_iter((0..count).map(inputs_of));
        let whole = (0..count).zip(&inputs).filter(|(_, inputs)| **inputs == Examiner::TRIALS);
        let whole = Vec::from_iter(whole.map(|(index, _)| index));

        let (mut sizes, mut own_cpu_seconds) = (Vec::new(), 0.0);
        for batch in whole.chunks(batch_size(point.config.lang) as usize) {
            let (built, used) = CpuTime::of(|| {
                let specimens = Vec::from_iter(batch.iter().copied().map(draw));
                let built = point.build_all(specimens.iter().map(|it| &it.kernel))?;
                for (Specimen { kernel, inputs }, artifacts) in specimens.iter().zip(&built) {
                    let verdict = Examiner::new(kernel, inputs).examine(point.target(), artifacts);
                    std::hint::black_box(verdict);
                }
                anyhow::Ok(built)
            });
            own_cpu_seconds += used.own;
            sizes.extend(built?.iter().filter_map(|it| Some(it.machine_kernel()?.listing().count())));
        }
        ensure!(
            !sizes.is_empty(),
            "no kernel gave machine code that can be executed. Use more --kernels, and gfx900 or gfx90a."
        );
        sizes.sort_unstable();
        Ok(Self {
            mean_inputs: inputs.iter().sum::<usize>() as f64 / count as f64,
            kernels: sizes.len(),
            median_instructions: sizes[sizes.len() / 2],
            instructions: sizes.iter().sum(),
            own_cpu_seconds,
        })
    }

    pub(super) fn own_per_instruction(&self) -> f64 {
        self.own_cpu_seconds / self.instructions as f64
    }
}
