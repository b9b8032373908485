//! The jobs that DPC++'s driver would run for the device, read from its `-###`.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::libraries::libspirv_for;
use crate::{Compiler, Config, Error, Output, Step, process};

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(super) struct Job(pub Vec<String>);

/// The device's jobs, up to the one that links the code object.
pub(super) struct Plan {
    /// The compile of the source, which it reads from standard input.
    pub front_end: Job,
    pub back_end: Vec<Job>,
    /// Holds every file that the jobs name.
    pub folder: tempfile::TempDir,
}

/// What a driver has answered for each list of arguments, so that it is asked once.
#[derive(Debug, Default)]
pub(crate) struct Pipelines(Mutex<HashMap<Vec<String>, Pipeline>>);

/// The device's jobs as the driver printed them.
#[derive(Debug)]
struct Pipeline {
    jobs: Vec<Job>,
    /// Where it put their files.
    folder: String,
}

impl Job {
    pub fn runs(&self, tool: &str) -> bool {
        Path::new(&self.0[0]).file_name() == Some(OsStr::new(tool))
    }

    pub fn has(&self, argument: &str) -> bool {
        self.0.iter().any(|it| it == argument)
    }

    pub fn output(&self) -> &str {
        self.0.iter().skip_while(|it| *it != "-o").nth(1).map_or("", String::as_str)
    }

    /// The job itself, or the one that it has `llvm-foreach` repeat. That one is written as if each
    /// list of files were a single file.
    fn unwrapped(mut self) -> Self {
        match self.0.iter().position(|it| it == "--").filter(|_| self.runs("llvm-foreach")) {
            Some(dashes) => Self(self.0.split_off(dashes + 1)),
            None => self,
        }
    }
}

impl Plan {
    /// The plan for a shared library, or else the driver's complaint.
    pub fn new(compiler: &Compiler, config: &Config) -> Result<Result<Self, Output>, Error> {
        config.ensure_waves_of_64()?;
        let io_error = |cause| compiler.io_error(cause);
        let folder = tempfile::tempdir().map_err(io_error)?;
        let mut arguments = compiler.locations(config);
        arguments.extend(compiler.arguments(
            Step::FrontEnd,
            config,
            &["-###", "-w", "-fPIC", "-shared", "-"],
        ));
        let pipelines = || compiler.pipelines.0.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered = pipelines().get(&arguments).map(|it| it.jobs_in(folder.path()));
        let mut jobs = match remembered {
            Some(jobs) => jobs,
            None => match Pipeline::ask(compiler, config, &arguments, folder.path())? {
                Ok(pipeline) => {
                    pipelines().entry(arguments).or_insert(pipeline).jobs_in(folder.path())
                }
                Err(complaint) => return Ok(Err(complaint)),
            },
        };
        // The driver has removed the folder that it made for them.
        let mut folders = jobs.iter().filter_map(|it| Path::new(it.output()).parent());
        folders.try_for_each(fs::create_dir_all).map_err(io_error)?;
        Ok(Ok(Self { front_end: jobs.remove(0), back_end: jobs, folder }))
    }
}

impl Pipeline {
    fn ask(
        compiler: &Compiler,
        config: &Config,
        arguments: &[String],
        folder: &Path,
    ) -> Result<Result<Self, Output>, Error> {
        let printed =
            process::run_in(folder, &[], compiler.path(), arguments, &[], compiler.limits())?;
        let printed = compiler.started(printed)?;
        if !printed.success() || printed.stderr.contains("error: ") {
            return Ok(Err(Output { exit: crate::Exit::Code(1), ..printed }));
        }
        let lines = printed.stderr.lines().filter(|it| it.starts_with(" \""));
        let words = lines.filter_map(|it| shell_words::split(it).ok());
        let jobs = words.map(|it| {
            Job(it.iter().map(|word| libspirv_for(config.host, word)).collect()).unwrapped()
        });
        let mut jobs: Vec<Job> =
            jobs.filter(|it| !it.has("-fsycl-is-host") && !it.runs("append-file")).collect();
        let Some(link @ 1..) = jobs.iter().position(|it| it.has("elf64_amdgpu")) else {
            return Err(Error::UnknownPipeline(compiler.name().into()));
        };
        jobs.truncate(link + 1);
        Ok(Ok(Self { jobs, folder: folder.display().to_string() }))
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
