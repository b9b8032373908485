//! `wavesmith corpus`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wavesmith_campaign::harness::Harness;
use wavesmith_campaign::{Refreshed, corpus, fresh_seed, refresh_corpus};
use wavesmith_triage::Finding;
use wavesmith_triage::known::KnownList;

use super::{Status, show};
use crate::options::{MatrixArgs, SteeringArgs, allotted_jobs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Choose the inputs again by coverage, from the existing ones and newly generated ones
    Refresh(Box<Refresh>),
    /// Keep a finding's reproducer, report and lit test, for `wavesmith replay` to check on later compilers
    Add {
        /// The finding's folder
        finding: PathBuf,
        /// The folder to create for it, as in corpus/findings/NAME
        to: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Refresh {
    /// The folder of inputs
    #[arg(default_value = "corpus/inputs")]
    dir: PathBuf,
    /// How many new kernels to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    kernels: u64,
    /// The seed of the new kernels [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The largest number of inputs to keep
    #[arg(long, value_name = "N", default_value = "100")]
    keep: NonZeroUsize,
    /// How many compilers run at once [default: the CPUs allotted]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    matrix: MatrixArgs,
    #[command(flatten)]
    steering: SteeringArgs,
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Refresh(args) => args.run()?,
            Self::Add { finding: path, to } => {
                let finding = Finding::load(&path)?;
                ensure!(!to.exists(), "{} exists already. Name a folder to create.", to.display());
                corpus::keep_finding(finding.clone(), &to)?;
                wavesmith_report::copy_report(
                    &finding,
                    &Finding::file_at(&path).with_file_name(""),
                    &to,
                )?;
                show(format!("Wrote {}", to.display()))?;
            }
        }
        Ok(Status::Clean)
    }
}

impl Refresh {
    fn run(self) -> Result<()> {
        let (steering, matrix) = (self.steering.steering()?, self.matrix.matrix()?);
        let known = KnownList::default();
        let harness = Harness::new(&matrix, &steering, &known)?;
        let (seed, jobs) =
            (self.seed.map_or_else(fresh_seed, Ok)?, self.jobs.map_or_else(allotted_jobs, Ok)?);
        let (dir, kernels) = (self.dir.display(), self.kernels);
        crate::note(format_args!(
            "Trying the inputs in {dir} and {kernels} kernels of seed {seed}"
        ));
        let Refreshed { before, after, others, covered } =
            refresh_corpus(&self.dir, &harness, (seed, self.kernels), self.keep.get(), jobs)?;
        show(format!(
            "There were {before} inputs, and now there are {after}. They execute {covered} opcodes, modifiers, IR operations and atomic cells."
        ))?;
        if others > 0 {
            show(format!(
                "Another {others} inputs, which wavesmith did not save there, were tried and left as they were."
            ))?;
        }
        Ok(())
    }
}
