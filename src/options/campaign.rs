//! The options of `run`, `sweep` and `compare`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueHint;
use wavesmith_campaign::{CoverageMode, Deadline, Settings, Shard};
use wavesmith_generator::Sweep;
use wavesmith_runner::Matrix;
use wavesmith_toolchain::CompilerSpec;

use super::{AimArgs, KnownArgs, MatrixArgs, SettingsArgs, SteeringArgs, variant};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// What a campaign does, and where its results go.
#[derive(clap::Args)]
#[command(about = None)]
pub struct CampaignArgs {
    /// The seed that decides every kernel and input [default: that of an unfinished campaign in --out, or a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many kernels, in all shards together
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
    /// Do not reduce failing kernels
    #[arg(long)]
    no_reduce: bool,
    /// Exit with 3 if more than this share of any configuration is inconclusive
    #[arg(long, value_name = "PERCENT", default_value = "2%", value_parser = percentage)]
    max_inconclusive: f64,
    /// Run only shard I of N, to be combined later with `wavesmith merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// An earlier campaign, whose findings are replayed and do not count as new
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Whether the compiler's own coverage is off, is only measured, or guides the campaign: off, measure or guide [default: measure, or guide with an aim]
    #[arg(long, value_name = "MODE", value_parser = variant::<CoverageMode>)]
    coverage: Option<CoverageMode>,
    /// Make half the kernels by mutating these inputs, as they are at the start
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Save the passing kernels that reach new coverage in this folder
    #[arg(long, value_name = "DIR")]
    save_corpus: Option<PathBuf>,
    /// Test mutants of the functions in this LLVM IR file or folder, in place of generated kernels
    #[arg(long, value_name = "PATH")]
    mutate: Option<PathBuf>,
    #[command(flatten)]
    known: KnownArgs,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "wavesmith-out")]
    out: PathBuf,
    /// Move the campaign in that folder to earlier/ and start again, instead of resuming it
    #[arg(long)]
    restart: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    file: SettingsArgs,
    #[command(flatten)]
    matrix: MatrixArgs,
    #[command(flatten)]
    steering: SteeringArgs,
    #[command(flatten)]
    aim: AimArgs,
}

/// The two compilers of a comparison.
#[derive(clap::Args)]
#[command(about = None)]
pub struct ComparisonArgs {
    /// The compiler before the change
    #[arg(long, value_name = "[NAME=]C", value_hint = ValueHint::ExecutablePath)]
    base: CompilerSpec,
    /// The compiler after the change
    #[arg(long, value_name = "[NAME=]C", value_hint = ValueHint::ExecutablePath)]
    new: CompilerSpec,
    /// Compare the cells of these sweeps, in place of generated kernels
    #[arg(long, value_name = "SWEEP", value_delimiter = ',', value_parser = variant::<Sweep>)]
    sweep: Vec<Sweep>,
}

impl CampaignArgs {
    /// The settings of a campaign on the compilers of `--compiler`, with its clock running. It
    /// goes through `sweeps`, if there are any.
    pub fn settings(&self, sweeps: &[Sweep]) -> Result<(Settings, Deadline)> {
        ensure!(sweeps.is_empty() || self.mutate.is_none(), "sweep takes no --mutate. Use run.");
        self.matrix.require_compiler_for(&self.matrix.lang)?;
        let (settings, deadline) =
            self.settings_with(&self.matrix.compilers.specs, sweeps, || self.matrix.matrix())?;
        match &self.mutate {
            Some(path) => Ok((settings.mutating(path.clone())?, deadline)),
            None => Ok((settings, deadline)),
        }
    }

    /// The settings of a comparison, with its clock running.
    pub fn comparison_settings(&self, sides: &ComparisonArgs) -> Result<(Settings, Deadline)> {
        let ComparisonArgs { base, new, sweep } = sides;
        let compilers = &self.matrix.compilers;
        ensure!(compilers.specs.is_empty(), "compare takes --base and --new, and no --compiler.");
        ensure!(
            self.baseline.is_none(),
            "compare checks --new against --base, and takes no --baseline."
        );
        ensure!(self.mutate.is_none(), "compare takes no --mutate. Use run with --baseline.");
        let name_of = |it: &CompilerSpec| it.name.clone().unwrap_or_else(|| it.origin.to_string());
        let resolve = |(side, spec): (&str, &CompilerSpec)| {
            let name = if name_of(base) == name_of(new) { side.into() } else { name_of(spec) };
            compilers.resolve(&CompilerSpec { name: Some(name), ..spec.clone() })
        };
        let matrix = || {
            let sides = [("base", base), ("new", new)].into_iter().map(resolve);
            self.matrix.matrix_of(sides.collect::<Result<_>>()?, &self.matrix.lang)
        };
        let (settings, deadline) =
            self.settings_with(&[base.clone(), new.clone()], sweep, matrix)?;
        Ok((Settings { compares: true, ..settings }, deadline))
    }

    /// Validates the options before it installs `specs`, and starts the clock only after that.
    fn settings_with(
        &self,
        specs: &[CompilerSpec],
        sweeps: &[Sweep],
        matrix: impl FnOnce() -> Result<Matrix>,
    ) -> Result<(Settings, Deadline)> {
        let (steering, known) = (self.steering.steering()?, self.known.list()?);
        let (aim, shard) = (self.aim.aim()?, self.shard.unwrap_or_default());
        ensure!(
            shard == Shard::WHOLE || self.seed.is_some(),
            "--shard needs a --seed, the same for every shard."
        );
        wavesmith_campaign::prepare_folder(&self.out)?;
        let is_bounded = self.kernels.is_some() || self.cpu_time.is_some() || !sweeps.is_empty();
        let time = self.time.or((!is_bounded).then_some(DEFAULT_TIME));
        self.matrix.compilers.install(specs)?;
        let deadline = Deadline::start(time, self.cpu_time);
        let settings = Settings {
            steering,
            seed: self.seed,
            shard,
            kernels: self.kernels,
            time,
            cpu_time: self.cpu_time,
            jobs: self.jobs.map_or_else(allotted_jobs, Ok)?,
            reduce: !self.no_reduce,
            known,
            baseline: self.baseline.clone(),
            store: Some(self.matrix.compilers.machine.store()?),
            coverage: self.coverage,
            corpus: self.corpus.clone(),
            save_corpus: self.save_corpus.clone(),
            restart: self.restart,
            max_inconclusive: self.max_inconclusive,
            ..Settings::new(deadline.set_up(matrix)?, self.out.clone())
        };
        let settings = if sweeps.is_empty() {
            settings
        } else {
            settings.sweeping(sweeps.iter().copied().collect())?
        };
        Ok((aim.into_iter().try_fold(settings, Settings::aiming)?, deadline))
    }
}

/// The CPUs that this process may use. Slurm does not always confine a task to those that it allots.
pub fn allotted_jobs() -> Result<NonZeroUsize> {
    let allotted = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|it| it.parse().ok());
    Ok(std::thread::available_parallelism()?.min(allotted.unwrap_or(NonZeroUsize::MAX)))
}

/// Reads a time such as `90s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let parsed = humantime::parse_duration(&text.to_lowercase()).ok().filter(|it| !it.is_zero());
    parsed.ok_or_else(|| "give a time with its unit, as in 90s, 10m or 8h".into())
}

/// Reads a share such as `0.5%`.
pub fn percentage(text: &str) -> Result<f64, String> {
    let parsed = text.trim_end_matches('%').parse().ok().filter(|it| (0.0..=100.0).contains(it));
    parsed.ok_or_else(|| "give a percentage from 0 to 100, as in 0.5%".into())
}
