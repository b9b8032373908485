//! DPC++'s two steps. No option makes its driver stop between them, so we run its jobs ourselves,
//! as it would, and skip the host's.
//!
//! The first step is the device's compile, which links libspirv. The second is all that follows:
//! `llvm-link`, `sycl-post-link`, a second run of the optimiser, and `lld`.
//!
//! Intel's releases have no `llvm-dis`, so upstream's is used to read their bitcode. It resets the
//! attributes of intrinsics, so the `contract` oracle cannot see Intel's own. The second step is always
//! given the original bitcode.

mod cpu;
mod plan;
mod shortcuts;

use std::fs;
use std::path::Path;

pub use cpu::CpuProgram;
use plan::Plan;

use crate::jobs::Job;
use crate::pass_limit::{limit_option, passes_run};
use crate::{Compiler, Config, Error, Ir, Output, Result, process};

impl Compiler {
    /// Runs the first step's job with further `options`. Its standard output is the bitcode.
    fn parse_sycl(&self, source: &str, config: &Config, options: &[&str]) -> Result<Output> {
        let mut plan = match Plan::new(self, config)? {
            Ok(plan) => plan,
            Err(output) => return Ok(output),
        };
        plan.front_end.0.extend(options.iter().map(|&it| it.into()));
        let output = self.run_job(plan.folder.path(), &plan.front_end, source)?;
        self.with_product(output, &plan.front_end)
    }

    /// The second step, with only `limit` optional passes in all its jobs together. Its standard
    /// output is the code object.
    pub(crate) fn link_sycl(
        &self,
        ir: &Ir,
        config: &Config,
        mut limit: Option<usize>,
    ) -> Result<Output> {
        let plan = match Plan::new(self, config)? {
            Ok(plan) => plan,
            Err(output) => return Ok(output),
        };
        fs::write(plan.front_end.output(), ir.bytes()).map_err(|it| self.io_error(it))?;
        let (mut log, mut jobs) = (String::new(), plan.back_end.iter().cloned().peekable());
        while let Some(mut job) = jobs.next() {
            let is_last = jobs.peek().is_none();
            if let Some(limit) = limit.filter(|_| is_last || job.has("-cc1")) {
                job.0.extend(["-mllvm".into(), limit_option(limit)]);
                // Threads would number the passes differently in each run.
                job.0.retain(|it| !it.starts_with("--lto-partitions"));
            }
            if is_last && ir.has_unlinked_symbols() {
                // The oracles see which kernels need them, and the others can still be checked.
                job.0.push("--noinhibit-exec".into());
            }
            let mut output = self.run_job(plan.folder.path(), &job, "")?;
            if output.success() && job.runs("file-table-tform") {
                output = self.join_modules(&plan, &job)?;
            }
            limit = limit.map(|it| it.saturating_sub(passes_run(&output.stderr).count()));
            log += &output.stderr;
            if is_last || !output.success() {
                return self.with_product(Output { stderr: log, ..output }, &job);
            }
        }
        Err(Error::UnknownPipeline(self.name().into()))
    }

    /// `sycl-post-link` sorts kernels into modules by the features that they need, and `job` has
    /// listed those. This replaces the list by one module, so that each later job starts once.
    fn join_modules(&self, plan: &Plan, job: &Job) -> Result<Output> {
        let list = fs::read_to_string(job.output()).map_err(|it| self.io_error(it))?;
        let linker = Path::new(&job.0[0]).with_file_name("llvm-link").display().to_string();
        let words =
            [&linker, "--suppress-warnings", "-o", job.output()].into_iter().chain(list.lines());
        self.run_job(plan.folder.path(), &Job(words.map(String::from).collect()), "")
    }

    fn run_job(&self, folder: &Path, Job(argv): &Job, input: &str) -> Result<Output> {
        let (program, stdin) = (argv[0].as_ref(), input.as_bytes());
        self.check_setup(process::run_in(folder, &[], program, &argv[1..], stdin, self.limits())?)
    }

    /// Puts the file that `job` wrote in place of its standard output.
    fn with_product(&self, mut output: Output, job: &Job) -> Result<Output> {
        if output.success() {
            output.stdout = fs::read(job.output()).map_err(|it| self.io_error(it))?;
        }
        Ok(output)
    }
}
