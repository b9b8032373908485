//! A campaign: batches of generated kernels over the matrix, with triage as it goes.
//!
//! Workers do all the compiling and executing. One coordinator takes their results in the order of
//! the batches and makes every decision, so the findings do not depend on the number of workers.

mod batch;
mod coverage;
mod groups;
mod summary;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
pub use coverage::{Coverage, Tally};
pub use summary::{
    ConfigurationTally, CpuTime, FindingEntry, FirstSeen, GapTally, Moment, OracleTally, Summary,
};

use crate::known::KnownList;
use crate::stored::Stored;
use crate::triage::Key;
use crate::{Finding, Matrix, Schedule, Steering, report};
use batch::{Checked, Sighting};
use groups::{Groups, SampleId};

/// The summary is large, so a batch that ends sooner after its last saving does not save it again.
const BETWEEN_SAVES: Duration = Duration::from_secs(5);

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
    let mut coordinator = Coordinator {
        settings,
        schedule: &campaign.schedule,
        observer,
        started: Instant::now(),
        cpu_before,
        saved: None,
        summary: Summary::new(settings, &campaign.schedule),
        first_seen: BTreeMap::new(),
        groups: Groups::new(settings.reduce),
        draws: true,
        next_batch: 0,
        next_to_merge: 0,
        early: BTreeMap::new(),
        queue: VecDeque::new(),
    };
    coordinator.consider(campaign.sweep()?);
    campaign.drive(&mut coordinator)?;
    coordinator.start_reports();
    campaign.drive(&mut coordinator)?;
    coordinator.update_summary();
    coordinator.save_summary()?;
    report::write_page(&settings.out)?;
    Ok(coordinator.summary)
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

struct Coordinator<'a> {
    settings: &'a Settings,
    schedule: &'a Schedule<'a>,
    observer: &'a dyn Observer,
    started: Instant,
    /// What the process had used before, as on other campaigns.
    cpu_before: CpuTime,
    saved: Option<Instant>,
    summary: Summary,
    first_seen: BTreeMap<Key, Vec<FirstSeen>>,
    groups: Groups,
    /// Whether it still starts batches.
    draws: bool,
    next_batch: u64,
    next_to_merge: u64,
    /// Batches that ended before an earlier one.
    early: BTreeMap<u64, Checked>,
    queue: VecDeque<Job>,
}

impl Coordinator<'_> {
    fn next_job(&mut self) -> Option<Job> {
        self.queue.pop_front().or_else(|| {
            (self.draws && !self.has_done_enough()).then(|| {
                self.next_batch += 1;
                Job::Check(self.next_batch - 1)
            })
        })
    }

    fn has_done_enough(&self) -> bool {
        let Settings { kernels, time, cpu_time, until, .. } = self.settings;
        let labels = || self.summary.findings.iter().filter_map(|it| it.known.as_ref());
        kernels.is_some_and(|all| self.schedule.kernels_of(self.next_batch).start >= all)
            || time.is_some_and(|limit| self.started.elapsed() >= limit)
            || cpu_time.is_some_and(|limit| self.cpu_used().total() >= limit.as_secs_f64())
            || !until.is_empty() && until.iter().all(|name| labels().any(|it| it.name == *name))
    }

    fn cpu_used(&self) -> CpuTime {
        CpuTime::so_far().since(self.cpu_before)
    }

    fn accept(&mut self, done: Done) -> Result<()> {
        let is_triage = matches!(done, Done::Triaged(..));
        match done {
            Done::Checked(batch, checked) => {
                self.early.insert(batch, checked);
                while let Some(checked) = self.early.remove(&self.next_to_merge) {
                    self.next_to_merge += 1;
                    self.summary.count(&checked);
                    self.consider(checked.sightings);
                }
            }
            Done::Triaged(id, finding) => self.keep(id, *finding)?,
            Done::Surveyed(findings) => {
                self.queue.extend(findings.into_iter().map(|it| Job::Report(it.into())))
            }
            Done::Reported => {}
        }
        self.update_summary();
        if is_triage || self.saved.is_none_or(|it| it.elapsed() >= BETWEEN_SAVES) {
            self.save_summary()?;
        }
        self.observer.progress(&self.summary, self.groups.pending());
        Ok(())
    }

    /// Ends the drawing of kernels, and queues the best case of each finding for its report.
    fn start_reports(&mut self) {
        self.draws = false;
        let mut by_point = BTreeMap::<_, Vec<Finding>>::new();
        for finding in self.groups.findings() {
            // One that needs its batch would pass everywhere alone.
            if finding.symptom.evidence.batch.is_some() {
                self.queue.push_back(Job::Report(finding.into()));
            } else {
                by_point
                    .entry((finding.compiler.name.clone(), finding.config.clone()))
                    .or_default()
                    .push(finding);
            }
        }
        self.queue.extend(by_point.into_values().map(Job::Survey));
    }

    fn consider(&mut self, sightings: Vec<Sighting>) {
        for sighting in sightings {
            if let Some(id) = self.groups.see(&sighting) {
                self.queue.push_back(Job::Triage(id, Box::new(sighting)));
            }
        }
    }

    /// Saves a triaged case at once, so that an interrupted campaign has lost nothing.
    fn keep(&mut self, id: SampleId, mut finding: Finding) -> Result<()> {
        self.settings.known.apply(&mut finding);
        let folder = folder_of(self.settings, &finding);
        report::write_member(&finding, &folder)?;
        if self.groups.find(&finding.key).is_none() {
            self.observer.found(&finding);
            report::write_case(&finding, &folder)?;
        }
        let cpu_seconds = self.cpu_used().total();
        let seen = self.first_seen.entry(finding.key.clone()).or_default();
        if !seen.iter().any(|it| it.compiler == finding.compiler.name) {
            let (compiler, kernel) =
                (finding.compiler.name.clone(), finding.origin.map(|it| it.index));
            seen.push(FirstSeen { compiler, cpu_seconds, kernel });
        }
        self.groups.resolve(id, finding);
        Ok(())
    }

    fn update_summary(&mut self) {
        let entries = self.groups.counted().map(|(finding, count)| {
            let first_seen = self.first_seen.get(&finding.key).cloned().unwrap_or_default();
            FindingEntry::new(finding, count, folder_of(self.settings, finding), first_seen)
        });
        self.summary.update(entries.collect(), self.started.elapsed(), self.cpu_used());
    }

    fn save_summary(&mut self) -> Result<()> {
        self.saved = Some(Instant::now());
        self.summary.write(&self.settings.out.join(Summary::FILE))
    }
}
