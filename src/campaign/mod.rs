//! A campaign: batches of generated kernels over the matrix, with triage as it goes.
//!
//! Workers do all the compiling and executing. One coordinator takes their results in the order of
//! the batches and makes every decision, so the findings do not depend on the number of workers.

mod batch;
mod coordinator;
mod coverage;
mod groups;
mod summary;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail};
pub use coverage::{Coverage, Tally};
pub use summary::{
    ConfigurationTally, CpuTime, FindingEntry, FirstSeen, GapTally, Moment, OracleTally, Summary,
};

use crate::known::KnownList;
use crate::{Finding, Matrix, Schedule, Steering, report};
use batch::{Checked, Sighting};
use coordinator::Coordinator;
use groups::SampleId;

/// What a campaign does.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where each kernel is built.
    pub matrix: Matrix,
    /// What it dwells on and leaves out.
    pub steering: Steering,
    /// Decides every kernel, level, input and schedule.
    pub seed: u64,
    /// Stop after this many kernels.
    pub kernels: Option<u64>,
    /// Start no new batch after this long.
    pub time: Option<Duration>,
    /// Start no new batch once it has used this much CPU time, with its compilers.
    pub cpu_time: Option<Duration>,
    /// Start no new batch once the known bugs of these names, if there are any, have all been seen.
    pub until: BTreeSet<String>,
    /// How many workers run at once.
    pub jobs: NonZeroUsize,
    /// Whether findings are reduced and blamed.
    pub reduce: bool,
    /// The bugs that are not news.
    pub known: KnownList,
    /// The folder for the results.
    pub out: PathBuf,
}

/// Follows a campaign.
pub trait Observer {
    /// A batch or a triage has ended. `pending` triages are queued or under way.
    fn progress(&self, _summary: &Summary, _pending: usize) {}
    /// A finding has been seen for the first time.
    fn found(&self, _finding: &Finding) {}
}

/// Follows nothing.
impl Observer for () {}

/// Runs a campaign to its end, and writes its folder.
pub fn run(settings: &Settings, observer: &dyn Observer) -> Result<Summary> {
    let cpu_before = CpuTime::so_far();
    prepare_folder(&settings.out)?;
    refuse_inexact_floats(&settings.matrix.axes().flags)?;
    let schedule = Schedule::steered(&settings.matrix, &settings.steering)?;
    let campaign = Campaign { settings, schedule };
    let mut coordinator = Coordinator::new(settings, &campaign.schedule, observer, cpu_before);
    coordinator.consider(campaign.sweep()?);
    campaign.drive(&mut coordinator)?;
    coordinator.start_reports();
    campaign.drive(&mut coordinator)?;
    let summary = coordinator.finish()?;
    report::write_page(&settings.out)?;
    Ok(summary)
}

/// Creates the folder for a campaign, so that no work is done whose results could not be kept.
pub fn prepare_folder(out: &Path) -> Result<()> {
    let findings = out.join("findings");
    let writable =
        std::fs::create_dir_all(&findings).and_then(|()| tempfile::tempfile_in(&findings));
    let cure = |cause| {
        anyhow::anyhow!(
            "cannot write to {}: {cause}. Choose another folder with --out.",
            out.display()
        )
    };
    writable.map(drop).map_err(cure)
}

fn refuse_inexact_floats(flags: &[String]) -> Result<()> {
    match flags.iter().find(|it| makes_floats_inexact(it)) {
        Some(flag) => bail!(
            "{flag} changes the results of float arithmetic, which generated kernels rely on. Leave it out, or use it with `wavesmith check`."
        ),
        None => Ok(()),
    }
}

/// The reference computes floats exactly, so a flag that frees the compiler from that would only
/// raise false alarms.
pub(crate) fn makes_floats_inexact(flag: &str) -> bool {
    const INEXACT: [&str; 15] = [
        "-Ofast",
        "-fapprox-func",
        "-fassociative-math",
        "-fdenormal-fp-math",
        "-ffast-math",
        "-ffinite-math-only",
        "-ffp-contract=fast",
        "-ffp-contract=on",
        "-ffp-model=",
        "-fp-model",
        "-fno-hip-fp32-correctly-rounded-divide-sqrt",
        "-fno-honor-",
        "-fno-signed-zeros",
        "-freciprocal-math",
        "-funsafe-math-optimizations",
    ];
    INEXACT.iter().any(|it| flag.starts_with(it))
}

fn folder_of(settings: &Settings, finding: &Finding) -> PathBuf {
    settings.out.join("findings").join(&finding.id)
}

enum Job {
    Check(u64),
    Triage(SampleId, Box<Sighting>),
    Survey(Vec<Finding>),
    Report(Box<Finding>),
}

enum Done {
    Checked(u64, Checked),
    Triaged(SampleId, Box<Finding>),
    Surveyed(Vec<Finding>),
    Reported,
}

/// What the workers share.
struct Campaign<'a> {
    settings: &'a Settings,
    schedule: Schedule<'a>,
}

impl Campaign<'_> {
    /// Keeps the workers busy until the coordinator has nothing more for them.
    fn drive(&self, coordinator: &mut Coordinator) -> Result<()> {
        let (sender, results) = mpsc::channel();
        std::thread::scope(|scope| {
            let mut busy = 0;
            loop {
                while let Some(job) =
                    (busy < self.settings.jobs.get()).then(|| coordinator.next_job()).flatten()
                {
                    let sender = sender.clone();
                    scope.spawn(move || {
                        sender.send(catch_unwind(AssertUnwindSafe(|| self.perform(job)))).is_ok()
                    });
                    busy += 1;
                }
                if busy == 0 {
                    return Ok(());
                }
                let done = results.recv()?.unwrap_or_else(|panic| resume_unwind(panic));
                busy -= 1;
                coordinator.accept(done?)?;
            }
        })
    }

    fn perform(&self, job: Job) -> Result<Done> {
        Ok(match job {
            Job::Check(batch) => Done::Checked(batch, self.check(batch)?),
            Job::Triage(id, sighting) => Done::Triaged(id, Box::new(self.triage(*sighting)?)),
            Job::Survey(mut findings) => {
                self.survey(&mut findings)?;
                Done::Surveyed(findings)
            }
            Job::Report(finding) => {
                let (point, _) = self.points_for(&finding)?;
                report::write(&finding, &point, &folder_of(self.settings, &finding))?;
                Done::Reported
            }
        })
    }
}
