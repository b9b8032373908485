//! Checks the functions of files that people wrote, with every builder that suits them, and triages
//! what fails.

mod collector;
mod file;
mod inputs;
mod project;
mod report;
mod resume;
mod triage;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow};
use wavesmith_oracle::Oracle;
use wavesmith_runner::Matrix;
use wavesmith_runner::source::{LaunchFile, NoFunction, Planner};
use wavesmith_toolchain::Lang;
use wavesmith_triage::known::KnownList;

use crate::panic::catch_panic;

pub use inputs::Input;
pub use report::{
    CheckedFinding, CheckedFunction, FileError, FunctionName, FunctionVerdict, Inconclusive, Report,
};

/// What to check.
pub struct Request<'a> {
    /// The files.
    pub inputs: Vec<Input>,
    /// Their language, if the user has named it.
    pub langs: Vec<Lang>,
    /// The one function that is meant.
    pub kernel: Option<String>,
    /// The launch, or a part of it.
    pub launch: Option<LaunchFile>,
    /// The oracles whose results count. None means all.
    pub oracles: Vec<Oracle>,
    /// Whether to keep the final buffers and the traces.
    pub dump: bool,
    /// The folder in which to reduce and report each finding, and to keep each file's result.
    pub out: Option<PathBuf>,
    /// How many files are checked at once.
    pub jobs: NonZeroUsize,
    /// The bugs that do not count as new.
    pub known: KnownList,
    /// Gives the matrix for a language.
    pub matrix: &'a (dyn Fn(Lang) -> Result<Matrix> + Sync),
}

/// What the checks of all files share.
struct Check<'a> {
    request: &'a Request<'a>,
    planner: Planner,
    matrices: Mutex<HashMap<Lang, Matrix>>,
    /// The findings so far, by their id and by what their failures shared before triage.
    triaged: Mutex<HashMap<String, triage::Triaged>>,
    /// See [`resume::settings`].
    settings: String,
}

/// Checks the files, and tells `progress` the result of each as it ends. A fault of the only file or
/// of the set-up is an error. Among several files, a bad one is listed in the report.
pub fn check(request: &Request, progress: &(dyn Fn(&Report) + Sync)) -> Result<Report> {
    request.out.iter().try_for_each(fs_err::create_dir_all)?;
    let (planner, matrices, triaged) = Default::default();
    let check = Check { request, planner, matrices, triaged, settings: resume::settings(request)? };
    let mut waiting = Vec::from_iter(request.inputs.iter().enumerate());
    // The largest are taken first, so that none is left to run alone at the end.
    waiting.sort_by_cached_key(|(_, it)| it.path.metadata().map_or(0, |it| it.len()));
    let waiting = Mutex::new(waiting);
    let work = || {
        let next = || lock(&waiting).pop();
        let reports = std::iter::from_fn(next).map(|(position, input)| {
            let report = check.any_file(input).inspect_err(|_| lock(&waiting).clear())?;
            progress(&report);
            anyhow::Ok((position, report))
        });
        reports.collect::<Result<Vec<_>>>()
    };
    let mut reports = thread::scope(|scope| {
        let workers = (1..request.jobs.get().min(request.inputs.len()))
            .map(|_| thread::Builder::new().spawn_scoped(scope, work))
            .collect::<Result<Vec<_>, _>>()
            .context("cannot start a worker. Run fewer --jobs")?;
        let mut reports = work()?;
        for worker in workers {
            reports.extend(worker.join().map_err(|_| anyhow!("a worker has panicked"))??);
        }
        anyhow::Ok(reports)
    })?;
    reports.sort_by_key(|(position, _)| *position);
    Report::of_all(reports.into_iter().map(|(_, it)| it)).concluded()
}

impl Check<'_> {
    fn any_file(&self, input: &Input) -> Result<Report> {
        let result = catch_panic(|| self.file(input))
            .unwrap_or_else(|it| Ok(Err(anyhow!("wavesmith panicked at {}", it.location))))?;
        match result {
            Ok(report) => Ok(report),
            Err(error) if self.request.inputs.len() == 1 => Err(error),
            Err(error)
                if error.is::<NoFunction>()
                    && (!input.is_named || self.request.kernel.is_some()) =>
            {
                Ok(Report::default())
            }
            Err(error) => {
                let error = FileError {
                    file: input.path.display().to_string(),
                    message: format!("{error:#}"),
                };
                Ok(Report { errors: vec![error], ..Report::default() })
            }
        }
    }

    fn matrix(&self, lang: Lang) -> Result<Matrix> {
        let mut matrices = lock(&self.matrices);
        if let Some(matrix) = matrices.get(&lang) {
            return Ok(matrix.clone());
        }
        Ok(matrices.entry(lang).or_insert((self.request.matrix)(lang)?).clone())
    }
}

/// No lock guards data that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
