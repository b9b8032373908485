//! `wavesmith run`.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use rand::TryRngCore;
use wavesmith::campaign::{self, Settings};

use super::known::KnownArgs;
use super::matrix::MatrixArgs;
use super::progress::CampaignBar;
use super::steering::SteeringArgs;
use super::{Status, show, summary};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Decides every kernel and input [default: a fresh one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many kernels
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    kernels: Option<u64>,
    /// Stop after this long, as in 90s or 8h [default: 1m, unless --kernels or --cpu-time is given]
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// Stop after this much CPU time, in compilers and wavesmith together
    #[arg(long, value_name = "TIME", value_parser = duration)]
    cpu_time: Option<Duration>,
    /// How many compilers run at once [default: the CPUs allotted]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Keep findings as they were generated
    #[arg(long)]
    no_reduce: bool,
    /// Exit with 3 if more than this share of any configuration is inconclusive
    #[arg(long, value_name = "PERCENT", default_value = "2%", value_parser = percentage)]
    max_inconclusive: f64,
    #[command(flatten)]
    known: KnownArgs,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "wavesmith-out")]
    out: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matrix: MatrixArgs,
    #[command(flatten)]
    steering: SteeringArgs,
}

/// `chosen`, or else a fresh seed that is short enough to type.
pub fn seed(chosen: Option<u64>) -> Result<u64> {
    chosen.map_or_else(
        || Ok(rand::rngs::OsRng.try_next_u32().map_err(anyhow::Error::msg)?.into()),
        Ok,
    )
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let parsed = humantime::parse_duration(&text.to_lowercase()).ok().filter(|it| !it.is_zero());
    parsed.ok_or_else(|| "give a time with its unit, as in 90s, 10m or 8h".into())
}

fn percentage(text: &str) -> Result<f64, String> {
    let parsed = text.trim_end_matches('%').parse().ok().filter(|it| (0.0..=100.0).contains(it));
    parsed.ok_or_else(|| "give a percentage from 0 to 100, as in 0.5%".into())
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let (seed, steering) = (seed(self.seed)?, self.steering.steering()?);
        let is_bounded = self.kernels.is_some() || self.cpu_time.is_some();
        campaign::prepare_folder(&self.out)?;
        let settings = Settings {
            known: self.known.list()?,
            matrix: self.matrix.matrix()?,
            steering,
            seed,
            kernels: self.kernels,
            time: self.time.or((!is_bounded).then_some(DEFAULT_TIME)),
            cpu_time: self.cpu_time,
            until: BTreeSet::new(),
            jobs: self.jobs.map_or_else(std::thread::available_parallelism, Ok)?,
            reduce: !self.no_reduce,
            out: self.out,
        };
        eprintln!("Seed {seed}");
        let results = campaign::run(&settings, &CampaignBar::new(&settings))?;
        show(if self.json { results.json()? } else { summary::text(&results) })?;
        if let Some((feature, _)) = results.focus().find(|&(_, kernels)| kernels == 0) {
            bail!("no kernel executed {feature}, which is in --focus. Run more kernels.");
        }
        let doubtful = 100.0 * results.worst_inconclusive_share() > self.max_inconclusive;
        Ok(Status::of(results.has_news(), doubtful))
    }
}
