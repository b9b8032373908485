//! Measures what SYCL gains from putting many kernels in a file: `cargo bench --bench batching`.
//!
//! The same kernels are built to machine code and judged both ways, in one process and on one thread.

use std::time::Instant;

use anyhow::Result;
use wavesmith::{Axes, Matrix, Point, Schedule, Specimen};
use wavesmith_oracle::{Artifacts, Examiner};
use wavesmith_toolchain::{OptLevel, Silent, Store};

/// One kernel in this many is also built alone.
const STRIDE: usize = 8;

fn main() -> Result<()> {
    let dpcpp = Store::user()?.resolve(&"dpcpp@2025.3.2".parse()?, &Silent)?;
    let matrix = Matrix::new(vec![dpcpp], Axes { levels: vec![OptLevel::O2], ..Axes::default() })?;
    let schedule = Schedule::new(&matrix)?;
    let specimens: Vec<Specimen> = schedule.kernels_of(0).map(|it| schedule.draw(1, it)).collect();
    let point = &schedule.points_of(1, 0)[0];

    let start = Instant::now();
    let built = point.build_all(specimens.iter().map(|it| &it.kernel))?;
    specimens
        .iter()
        .zip(&built)
        .for_each(|(specimen, artifacts)| judge(point, specimen, artifacts));
    let together = start.elapsed().as_secs_f64() / specimens.len() as f64;

    let (start, sample) = (Instant::now(), specimens.iter().step_by(STRIDE));
    for specimen in sample.clone() {
        judge(point, specimen, &point.build(&specimen.kernel)?);
    }
    let alone = start.elapsed().as_secs_f64() / sample.len() as f64;

    println!("{point}");
    println!("{} to a file: {together:.3} s a kernel", specimens.len());
    println!("1 to a file: {alone:.3} s a kernel, over {}", sample.len());
    println!("Batches are {:.1} times as fast.", alone / together);
    Ok(())
}

fn judge(point: &Point, specimen: &Specimen, artifacts: &Artifacts) {
    std::hint::black_box(
        Examiner::new(&specimen.kernel, &specimen.inputs).examine(point.target(), artifacts),
    );
}
