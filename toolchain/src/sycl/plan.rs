//! The jobs that DPC++'s driver would run for the device, read from its `-###`.

use std::fs;
use std::path::Path;
use std::sync::PoisonError;

use crate::jobs::{Job, Pipeline};
use crate::libraries::libspirv_for;
use crate::{Compiler, Config, Error, Output, Result, Step};

/// The device's jobs, up to the one that links the code object.
pub(super) struct Plan {
    /// The compile of the source, which it reads from standard input.
    pub front_end: Job,
    pub back_end: Vec<Job>,
    /// Holds every file that the jobs name.
    pub folder: tempfile::TempDir,
}

impl Plan {
    /// The plan for a shared library, or else the driver's output if it fails.
    pub fn new(compiler: &Compiler, config: &Config) -> Result<Result<Self, Output>> {
        config.ensure_wave_size()?;
        let io_error = |cause| compiler.io_error(cause);
        let folder = tempfile::tempdir().map_err(io_error)?;
        let mut arguments = compiler.locations(config);
        let action = ["-###", "-w", "-fPIC", "-shared", "-"];
        arguments.extend(compiler.arguments(Step::FrontEnd, config, &action));
        let pipelines = || compiler.pipelines.0.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered = pipelines().get(&arguments).map(|it| it.jobs_in(folder.path()));
        let mut jobs = match remembered {
            Some(jobs) => jobs,
            None => {
                let driver = Job(compiler.command_line(arguments.clone()).argv);
                let printed = compiler.run_job(folder.path(), &driver, "")?;
                if !printed.success() || printed.stderr.contains("error: ") {
                    return Ok(Err(Output { exit: crate::Exit::Code(1), ..printed }));
                }
                let pipeline = Pipeline::read(&printed.stderr, config, folder.path())
                    .ok_or_else(|| Error::UnknownPipeline(compiler.name().into()))?;
                pipelines().entry(arguments).or_insert(pipeline).jobs_in(folder.path())
            }
        };
        // The driver has removed the folder that it made for them.
        let mut folders = jobs.iter().filter_map(|it| Path::new(it.output()).parent());
        folders.try_for_each(fs::create_dir_all).map_err(io_error)?;
        Ok(Ok(Self { front_end: jobs.remove(0), back_end: jobs, folder }))
    }
}

impl Pipeline {
    fn read(printed: &str, config: &Config, folder: &Path) -> Option<Self> {
        let lines = printed.lines().filter(|it| it.starts_with(" \""));
        let words = lines.filter_map(|it| shell_words::split(it).ok());
        let jobs = words.map(|it| {
            Job(it.iter().map(|word| libspirv_for(config.host, word)).collect()).unwrapped()
        });
        let mut jobs: Vec<Job> =
            jobs.filter(|it| !it.has("-fsycl-is-host") && !it.runs("append-file")).collect();
        jobs.truncate(
            jobs.iter().position(|it| it.has("elf64_amdgpu")).filter(|&link| link > 0)? + 1,
        );
        Some(Self { jobs, folder: folder.display().to_string() })
    }

    /// The jobs, with their files in another folder.
    fn jobs_in(&self, folder: &Path) -> Vec<Job> {
        let folder = folder.display().to_string();
        let moved = |Job(words): &Job| {
            Job(words.iter().map(|it| it.replace(&self.folder, &folder)).collect())
        };
        self.jobs.iter().map(moved).collect()
    }
}
