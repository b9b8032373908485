//! `wavesmith check`.

mod finding;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use wavesmith_campaign::check::{Input, Request, check};
use wavesmith_oracle::Oracle;
use wavesmith_runner::OverallVerdict;
use wavesmith_runner::source::LaunchFile;

use super::common::progress::Bar;
use super::{Status, show};
use crate::options::{KnownArgs, MatrixArgs, allotted_jobs, variant};

#[derive(clap::Args)]
#[command(
    after_help = "It compiles at -O2 unless --opt or a RUN line says otherwise. docs/check.md describes launch files."
)]
pub struct Args {
    /// Files of HIP (.hip, .cu), SYCL (.cpp) or LLVM IR (.ll, .bc), or folders of such files
    #[arg(value_name = "PATH", required_unless_present = "project")]
    paths: Vec<PathBuf>,
    /// Check the HIP and SYCL files of this compile_commands.json, with their includes and macros
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// The one kernel or other function to check [default: all]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The grid and arguments, as JSON. Whatever it leaves out is guessed
    #[arg(long, value_name = "FILE")]
    launch: Option<PathBuf>,
    /// Reduce each finding and write its report under this folder. The same command then resumes
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Report and count only these: crash, contract, value, ordering, fp-atomics, machine
    #[arg(long, value_delimiter = ',', value_name = "ORACLES", value_parser = variant::<Oracle>)]
    oracle: Vec<Oracle>,
    /// How many files are checked at once [default: the CPUs allotted]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also print the final buffers and the trace of each execution
    #[arg(long)]
    trace: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    known: KnownArgs,
    #[command(flatten)]
    matrix: MatrixArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let mut inputs = Input::all_in(&self.paths, self.out.as_deref())?;
        inputs.extend(self.project.as_deref().map_or(Ok(Vec::new()), Input::all_of_project)?);
        let request = Request {
            inputs,
            langs: self.matrix.lang.clone(),
            kernel: self.kernel,
            launch: self.launch.as_deref().map(LaunchFile::load).transpose()?,
            oracles: self.oracle,
            dump: self.trace,
            out: self.out,
            jobs: self.jobs.map_or_else(allotted_jobs, Ok)?,
            known: self.known.list()?,
            matrix: &|lang| self.matrix.part_in(lang),
        };
        let all = request.inputs.len();
        let (bar, done) = ((all > 1).then(|| Bar::new(all as u64)), Mutex::new((0, 0)));
        let report = check(&request, &|file| {
            let (Some(bar), Ok(mut done)) = (&bar, done.lock()) else { return };
            let (files, functions) = (done.0 + 1, done.1 + file.functions.len());
            *done = (files, functions);
            bar.update(files, format!("{files} of {all} files, {functions} functions"));
        })?;
        drop(bar);
        let as_json = || serde_json::to_string_pretty(&report);
        show(if self.json { as_json()? } else { text::text(&report, &request) })?;
        let is_bad_input = !report.errors.is_empty() && report.verdict != OverallVerdict::Finding;
        Ok(if is_bad_input { Status::BadInput } else { report.verdict.into() })
    }
}
