//! Measures how long reduction takes, and how small its results are: `cargo bench --bench reduction`.

use std::time::Instant;

use anyhow::Result;
use wavesmith_campaign::Settings;
use wavesmith_gpu::Arch;
use wavesmith_runner::{Axes, KERNEL_NAME, Matrix, Program};
use wavesmith_toolchain::{FpAtomics, Silent, Store};
use wavesmith_triage::{Failing, Finding};

const RELEASES: [&str; 3] = ["clang@16", "clang@18", "clang@22"];
const KERNELS: u64 = 192;

fn main() -> Result<()> {
    let lines = |it: &Program| it.case().map_or(0, |it| it.kernel.print(KERNEL_NAME).body_lines);
    let (mut times, mut sizes) = (Vec::new(), Vec::new());
    for release in RELEASES {
        let (matrix, findings) = unreduced(release)?;
        for Finding { title, config, program, symptom, .. } in findings {
            let (builder, before) = (matrix.builders(&[config]).swap_remove(0), lines(&program));
            let started = Instant::now();
            let (reduced, _) = Failing { builder, program, symptom }.reduce_and_blame(None)?;
            let (time, after) = (started.elapsed(), lines(&reduced.program));
            println!("{release} {time:5.1?} {before:4} -> {after:2} lines  {title}");
            times.push(time);
            sizes.push(after);
        }
    }
    times.sort();
    sizes.sort();
    let (count, time, size) = (times.len(), times[times.len() / 2], sizes[sizes.len() / 2]);
    println!("{count} findings: median {time:.1?}, median {size} lines of body");
    Ok(())
}

/// The findings of a short campaign, as they were generated.
fn unreduced(release: &str) -> Result<(Matrix, Vec<Finding>)> {
    let compiler = Store::user()?.resolve(&release.parse()?, &Silent)?;
    let axes =
        Axes { archs: vec![Arch::GFX90A], fp_atomics: vec![FpAtomics::Safe], ..Axes::default() };
    let out = tempfile::tempdir()?;
    let plain = Settings::new(Matrix::new(vec![compiler], axes)?, out.path().into());
    let settings = Settings { seed: Some(1), kernels: Some(KERNELS), reduce: false, ..plain };
    wavesmith_campaign::run(&settings, &settings.start_clock(), &())?;
    let files = Finding::files_under(out.path())?;
    Ok((settings.matrix, files.iter().map(|it| Finding::load(it)).collect::<Result<_>>()?))
}
