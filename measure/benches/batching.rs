//! Measures what SYCL gains from putting many kernels in a file: `cargo bench --bench batching`.
//!
//! The same kernels are built to machine code and checked both ways, in one process and on one thread.

use std::time::Instant;

use anyhow::Result;
use wavesmith_campaign::Schedule;
use wavesmith_oracle::{Artifacts, TreeChecker};
use wavesmith_runner::{Axes, Builder, GeneratedKernel, Matrix};
use wavesmith_toolchain::{OptLevel, Silent, Store};

/// One kernel in this many is also built alone.
const STRIDE: usize = 8;

fn main() -> Result<()> {
    let dpcpp = Store::user()?.resolve(&"dpcpp@2025.3.2".parse()?, &Silent)?;
    let matrix = Matrix::new(vec![dpcpp], Axes { levels: vec![OptLevel::O2], ..Axes::default() })?;
    let schedule = Schedule::new(&matrix)?;
    let generated: Vec<GeneratedKernel> =
        schedule.kernels_of(0).map(|it| schedule.draw(1, it)).collect();
    let builder = &schedule.builders_of(1, 0)[0];

    let start = Instant::now();
    let built = builder.build_all(generated.iter().map(|it| &it.kernel))?;
    for (generated, artifacts) in generated.iter().zip(&built) {
        check(builder, generated, artifacts);
    }
    let together = start.elapsed().as_secs_f64() / generated.len() as f64;

    let (start, sample) = (Instant::now(), generated.iter().step_by(STRIDE));
    for generated in sample.clone() {
        check(builder, generated, &builder.build(&generated.kernel)?);
    }
    let alone = start.elapsed().as_secs_f64() / sample.len() as f64;

    println!("{builder}");
    println!("{} to a file: {together:.3} s a kernel", generated.len());
    println!("1 to a file: {alone:.3} s a kernel, over {}", sample.len());
    println!("Batches are {:.1} times as fast.", alone / together);
    Ok(())
}

fn check(builder: &Builder, generated: &GeneratedKernel, artifacts: &Artifacts) {
    let mut checker = TreeChecker::new(&generated.kernel, &generated.inputs);
    std::hint::black_box(checker.check(builder.target(), artifacts));
}
