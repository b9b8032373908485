//! Makes a campaign's decisions: what the workers do next, when to stop, and what is saved.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::batch::{Checked, Sighting};
use super::groups::{Groups, SampleId};
use super::{CpuTime, Done, FindingEntry, FirstSeen, Job, Observer, Settings, Summary, folder_of};
use crate::stored::Stored;
use crate::triage::Key;
use crate::{Finding, Schedule, report};

/// The summary is large, so a batch that ends sooner after its last saving does not save it again.
const BETWEEN_SAVES: Duration = Duration::from_secs(5);

pub(super) struct Coordinator<'a> {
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

impl<'a> Coordinator<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        schedule: &'a Schedule<'a>,
        observer: &'a dyn Observer,
        cpu_before: CpuTime,
    ) -> Self {
        Self {
            settings,
            schedule,
            observer,
            started: Instant::now(),
            cpu_before,
            saved: None,
            summary: Summary::new(settings, schedule),
            first_seen: BTreeMap::new(),
            groups: Groups::new(settings.reduce),
            draws: true,
            next_batch: 0,
            next_to_merge: 0,
            early: BTreeMap::new(),
            queue: VecDeque::new(),
        }
    }

    /// Saves the final summary, and gives it.
    pub(super) fn finish(mut self) -> Result<Summary> {
        self.update_summary();
        self.save_summary()?;
        Ok(self.summary)
    }

    pub(super) fn next_job(&mut self) -> Option<Job> {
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

    pub(super) fn accept(&mut self, done: Done) -> Result<()> {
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
    pub(super) fn start_reports(&mut self) {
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

    pub(super) fn consider(&mut self, sightings: Vec<Sighting>) {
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
