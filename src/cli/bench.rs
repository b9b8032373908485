//! `wavesmith bench`.

use std::num::NonZeroUsize;

use anyhow::Result;
use serde_json::json;
use wavesmith_measure::bench::{Benchmark, LARGE_KERNEL_FACTOR, Measurement};

use super::{Status, show, table};
use crate::options::{MatrixArgs, SteeringArgs, allotted_jobs};

#[derive(clap::Args)]
pub struct Args {
    /// The seed that decides every kernel and input
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many kernels each campaign has [default: 768, 96 in hip-api, 192 in SYCL]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    kernels: Option<u64>,
    /// The number of workers to compare with a single worker [default: 2, if that many CPUs are allotted]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matrix: MatrixArgs,
    #[command(flatten)]
    steering: SteeringArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let two = NonZeroUsize::MIN.saturating_add(1);
        let jobs = self.jobs.map_or_else(|| allotted_jobs().map(|it| it.min(two)), Ok)?;
        let steering = self.steering.steering()?;
        let benchmark = Benchmark { seed: self.seed, kernels: self.kernels, jobs, steering };
        let (matrix, mut measurements) = (self.matrix.matrix()?, Vec::new());
        for &lang in &matrix.axes().langs {
            for compiler in matrix.compilers().filter(|it| it.supports(lang)) {
                let progress =
                    |part: &str| crate::note(format_args!("{} {lang}: {part}", compiler.name()));
                measurements.push(benchmark.measure(&matrix.of(compiler, lang), &progress)?);
            }
        }
        let as_json = json!({ "format": 1, "seed": self.seed, "measurements": measurements });
        show(if self.json { format!("{as_json:#}") } else { text(&measurements) })?;
        Ok(Status::Clean)
    }
}

/// A column for each measurement.
fn text(measurements: &[Measurement]) -> String {
    let columns = Vec::from_iter(measurements.iter().map(figures));
    let mut table = table([]);
    let names = measurements.iter().map(|it| format!("{} {}", it.compiler, it.lang));
    table.set_header([String::new()].into_iter().chain(names));
    for (row, (name, _)) in columns[0].iter().enumerate() {
        table.add_row([name].into_iter().chain(columns.iter().map(|it| &it[row].1)));
    }
    table.trim_fmt()
}

fn figures(measured: &Measurement) -> Vec<(String, String)> {
    let Measurement { campaigns, baseline_cpu_seconds, usual, .. } = measured;
    let alone = &campaigns[0];
    let rate = |count| format!("{:.1}", alone.per_cpu_second(count));
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let times = |factor: f64| format!("{factor:.2}x");
    let of_one_worker = [
        ("kernels", alone.kernels.to_string()),
        ("inputs per kernel, on average", format!("{:.2}", usual.mean_inputs())),
        ("instructions at -O2, median", usual.median_instructions().to_string()),
        ("builds per CPU second", rate(alone.checked)),
        ("distinct code objects per CPU second", rate(alone.code_objects)),
        ("the compiler's share", percent(1.0 - alone.own_share())),
        ("wavesmith's share", percent(alone.own_share())),
        ("baseline, per CPU second", format!("{:.2}", baseline_cpu_seconds.recip())),
        ("speed-up over the baseline", times(measured.gain())),
    ];
    let of_more = campaigns[1..].iter().map(|it| {
        (format!("speed-up of {} jobs over one", it.jobs), times(alone.seconds / it.seconds))
    });
    let growth = format!("wavesmith's time at {LARGE_KERNEL_FACTOR} times the size");
    let named = of_one_worker.into_iter().map(|(name, value)| (name.into(), value));
    named.chain(of_more).chain([(growth, times(measured.growth()))]).collect()
}
