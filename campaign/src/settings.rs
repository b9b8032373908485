//! A campaign's settings.

use std::collections::BTreeSet;
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rand::TryRngCore;
use wavesmith_generator::Sweep;
use wavesmith_report::summary::usual_max_inconclusive;
use wavesmith_runner::sampled::AxisChoice;
use wavesmith_runner::{Aim, Matrix, Steering};
use wavesmith_toolchain::{FpModel, Lang, Store};
use wavesmith_triage::known::KnownList;

use crate::{CoverageMode, Deadline, Shard};

/// Mutants are smaller than generated kernels, so it takes more to outweigh the compiler's start-up.
const MUTANTS_PER_BATCH: u8 = 64;
/// A kernel of a sweep is larger, and a file must compile well within the time limit even in SYCL.
const SWEPT_KERNELS_PER_BATCH: u8 = 24;
/// In small batches, a kernel that reaches the aim is mutated sooner.
const AIMED_KERNELS_PER_BATCH: u8 = 8;

/// What a campaign is asked to do.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The compilers and configurations that each kernel is built with.
    pub matrix: Matrix,
    /// Whether the matrix has two compilers, a base and a new one, and only what differs is checked.
    pub compares: bool,
    /// The features, oracles and sampled flags to focus on or to leave out.
    pub steering: Steering,
    /// Decides every kernel, level, input and schedule. The default is the seed of an unfinished
    /// campaign in the folder, or else a random one.
    pub seed: Option<u64>,
    /// The part of the campaign's kernels that this run checks.
    pub shard: Shard,
    /// Stop after this many kernels, in all shards together.
    pub kernels: Option<u64>,
    /// Stop after this long.
    pub time: Option<Duration>,
    /// Stop after this much CPU time, including the compilers'.
    pub cpu_time: Option<Duration>,
    /// If this is not empty, stop once the known bugs with these names have all been found.
    pub until: BTreeSet<String>,
    /// How many workers run at once.
    pub jobs: NonZeroUsize,
    /// Whether findings are reduced and blamed.
    pub reduce: bool,
    /// The percentage of a configuration's kernels that may be inconclusive in a pass.
    pub max_inconclusive: f64,
    /// The bugs that do not count as new.
    pub known: KnownList,
    /// The folder of an earlier campaign, whose findings do not count as new either.
    pub baseline: Option<PathBuf>,
    /// Where to look for that campaign's compilers.
    pub store: Option<Store>,
    /// What is done with the compiler's coverage. By default it is measured, and guides only toward an aim.
    pub coverage: Option<CoverageMode>,
    /// A folder of fuzz inputs, which are mutated to make some of the kernels.
    pub corpus: Option<PathBuf>,
    /// The folder for the kernels that reach new coverage.
    pub save_corpus: Option<PathBuf>,
    /// A file or folder of LLVM IR. The kernels are then mutants of its functions, and none is generated.
    pub mutate: Option<PathBuf>,
    /// If this is not empty, the kernels hold the cells of these sweeps, and none is generated.
    pub sweeps: BTreeSet<Sweep>,
    /// The folder for the results.
    pub out: PathBuf,
    /// Whether a campaign in that folder is set aside even if it could be resumed.
    pub restart: bool,
}

impl Settings {
    /// A plain campaign with one worker, no end and no known bugs.
    pub fn new(matrix: Matrix, out: PathBuf) -> Self {
        Self {
            matrix,
            compares: false,
            steering: Steering::default(),
            seed: None,
            shard: Shard::WHOLE,
            kernels: None,
            time: None,
            cpu_time: None,
            until: BTreeSet::new(),
            jobs: NonZeroUsize::MIN,
            reduce: true,
            max_inconclusive: usual_max_inconclusive(),
            known: KnownList::default(),
            baseline: None,
            store: None,
            coverage: Some(CoverageMode::Off),
            corpus: None,
            save_corpus: None,
            mutate: None,
            sweeps: BTreeSet::new(),
            out,
            restart: false,
        }
    }

    /// The same campaign, on mutants of the IR at `path`. It refuses the settings that apply only to
    /// generated kernels.
    pub fn mutating(mut self, path: PathBuf) -> Result<Self> {
        let axes = self.matrix.axes();
        let conflicts = [
            ("--without", !self.steering.without.is_empty()),
            ("A language other than hip", axes.langs != [Lang::Hip]),
            ("A pipeline other than direct", axes.pipelines.iter().any(|it| !it.is_direct())),
        ];
        self.refuse_for_generated_kernels("--mutate", &conflicts)?;
        // Many of LLVM's tests are written for GlobalISel.
        let global_isel: AxisChoice = "global-isel=sometimes".parse()?;
        if !self.steering.axes.iter().any(|it| it.covers_axis_of(&global_isel)) {
            self.steering.axes.push(global_isel);
        }
        self.steering.batch = self.steering.batch.or(NonZeroU8::new(MUTANTS_PER_BATCH));
        Ok(Self { matrix: self.matrix.for_ir(), mutate: Some(path), ..self })
    }

    /// The same campaign, on every cell of `sweeps`. It refuses the settings that apply only to
    /// generated kernels.
    pub fn sweeping(mut self, sweeps: BTreeSet<Sweep>) -> Result<Self> {
        let is_fast = self.matrix.axes().fp_models.contains(&FpModel::Fast);
        self.refuse_for_generated_kernels("a sweep", &[("--fp-model fast", is_fast)])?;
        if !self.steering.axes.iter().any(|it| it.covers_axis_of(&AxisChoice::ALL_OFF)) {
            self.steering.axes.push(AxisChoice::ALL_OFF);
        }
        self.steering.batch = self.steering.batch.or(NonZeroU8::new(SWEPT_KERNELS_PER_BATCH));
        Ok(Self { matrix: self.matrix.without_rotation(), sweeps, ..self })
    }

    /// The same campaign, counting and seeking only the blocks of `aim`.
    pub fn aiming(mut self, aim: Aim) -> Result<Self> {
        ensure!(
            self.coverage != Some(CoverageMode::Off),
            "an aim needs the compiler's coverage. Leave out --coverage off."
        );
        self.steering.batch = self.steering.batch.or(NonZeroU8::new(AIMED_KERNELS_PER_BATCH));
        self.steering.aim = Some(aim);
        Ok(self)
    }

    /// Refuses the options that steer the generator, and each of `others` that is given.
    fn refuse_for_generated_kernels(&self, instead: &str, others: &[(&str, bool)]) -> Result<()> {
        let steering = [
            ("--focus", !self.steering.focus.is_empty()),
            ("--statements", self.steering.statements.is_some()),
            ("--corpus", self.corpus.is_some()),
            ("--save-corpus", self.save_corpus.is_some()),
        ];
        if let Some((option, _)) = steering.iter().chain(others).find(|(_, is_given)| *is_given) {
            bail!(
                "{option} applies only to generated kernels, so it cannot be used with {instead}."
            );
        }
        Ok(())
    }

    pub(crate) fn coverage_mode(&self) -> CoverageMode {
        let is_aimed = self.steering.aim.is_some();
        self.coverage.unwrap_or(if is_aimed { CoverageMode::Guide } else { CoverageMode::Measure })
    }

    /// Starts the clock for the time limits.
    pub fn start_clock(&self) -> Deadline {
        Deadline::start(self.time, self.cpu_time)
    }
}

/// A random seed that is short enough to type.
pub fn fresh_seed() -> Result<u64> {
    Ok(rand::rngs::OsRng.try_next_u32().map_err(anyhow::Error::msg)?.into())
}
