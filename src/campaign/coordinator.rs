//! Makes a campaign's decisions: what the workers do next, when to stop, and what is saved.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::batch::Checked;
use super::folder::folder_of;
use super::workers::{Done, Ended, Job};
use super::{Campaign, CpuTime, FirstSeen, Ledger, Observer, Settings, Summary};
use crate::{Finding, report};

/// The ledger is large, so a job that ends sooner after its last saving does not save it at once.
const BETWEEN_SAVES: Duration = Duration::from_secs(1);
/// The triaged cases that are saved for each finding. A limit keeps a long campaign's folder small.
const MOST_MEMBERS: usize = 8;

pub(super) struct Coordinator<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    ledger: Ledger,
    clock: Clock,
    saved: Instant,
    is_dirty: bool,
    /// Whether it still starts batches.
    draws: bool,
    next_batch: u64,
    /// Batches that ended before an earlier one.
    early: BTreeMap<u64, Checked>,
    /// Pending sightings with this ticket or a later one are not yet in a queue.
    next_ticket: u64,
    /// The jobs that come before further batches, and those that come after.
    urgent: VecDeque<Job>,
    deferred: VecDeque<Job>,
}

/// The time that a campaign has taken, over all its runs.
struct Clock {
    started: Instant,
    seconds_before: f64,
    /// The process's CPU time at which the campaign's would be zero.
    cpu_origin: CpuTime,
}

impl Clock {
    fn seconds(&self) -> f64 {
        self.seconds_before + self.started.elapsed().as_secs_f64()
    }

    fn cpu(&self) -> CpuTime {
        CpuTime::so_far() - self.cpu_origin
    }
}

impl<'a> Coordinator<'a> {
    /// Goes on from `ledger`. `cpu_before` is what the process had used on other things.
    pub(super) fn new(
        campaign: &'a Campaign<'a>,
        mut ledger: Ledger,
        observer: &'a dyn Observer,
        cpu_before: CpuTime,
    ) -> Result<Self> {
        // The known list may have grown since the last run.
        for kept in ledger.kept.values_mut() {
            let before = kept.finding.known.take();
            campaign.settings.known.apply(&mut kept.finding);
            let folder = folder_of(&campaign.settings.out, &kept.finding.id);
            let is_current = kept.finding.known == before && folder.join(Finding::FILE).exists();
            kept.reported = kept.reported.filter(|_| is_current);
        }
        let Summary { seconds, cpu_seconds, .. } = ledger.summary;
        let mut coordinator = Self {
            campaign,
            observer,
            clock: Clock {
                started: Instant::now(),
                seconds_before: seconds,
                cpu_origin: cpu_before - cpu_seconds,
            },
            saved: Instant::now(),
            is_dirty: false,
            draws: true,
            next_batch: ledger.batches,
            early: BTreeMap::new(),
            next_ticket: 0,
            urgent: VecDeque::new(),
            deferred: VecDeque::new(),
            ledger,
        };
        coordinator.ledger.summary.finished = false;
        coordinator.queue_pending();
        coordinator.update_summary();
        coordinator.save()?;
        observer.started(&coordinator.ledger.summary);
        Ok(coordinator)
    }

    fn settings(&self) -> &'a Settings {
        self.campaign.settings
    }

    pub(super) fn next_job(&mut self) -> Option<Job> {
        let may_draw = self.urgent.is_empty() && self.draws && !self.observer.wants_stop();
        if may_draw && !self.has_done_enough() {
            self.next_batch += 1;
            return Some(Job::Check(self.next_batch - 1));
        }
        self.urgent.pop_front().or_else(|| self.deferred.pop_front())
    }

    fn has_done_enough(&self) -> bool {
        let Campaign { settings, seed, schedule } = self.campaign;
        let Settings { time, cpu_time, until, shard, .. } = settings;
        let labels = || self.ledger.findings().filter_map(|it| it.known.as_ref());
        self.campaign.indices_of(schedule.batch_of(*seed, *shard, self.next_batch)).is_empty()
            || time.is_some_and(|limit| self.clock.seconds() >= limit.as_secs_f64())
            || cpu_time.is_some_and(|limit| self.clock.cpu().total() >= limit.as_secs_f64())
            || !until.is_empty() && until.iter().all(|name| labels().any(|it| it.name == *name))
    }

    pub(super) fn accept(&mut self, (done, panic): Ended) -> Result<()> {
        let mut kernel = None;
        match done {
            Done::Checked(nth, checked) => {
                self.early.insert(nth, checked);
                while let Some(checked) = self.early.remove(&self.ledger.batches) {
                    self.count(checked)?;
                }
            }
            Done::Triaged(ticket, finding) => {
                kernel = finding.origin.map(|it| it.index);
                self.keep(ticket, *finding)?;
            }
            Done::Surveyed(findings) => {
                self.urgent.extend(findings.into_iter().map(|it| Job::Report(it.into())))
            }
            Done::Reported(finding) => {
                kernel = finding.origin.map(|it| it.index);
                self.ledger
                    .kept
                    .entry(finding.id)
                    .and_modify(|it| it.reported = Some(finding.count));
            }
        }
        if let Some(panic) = panic {
            self.campaign.record(panic, kernel, &mut self.ledger.summary.own_bugs)?;
        }
        self.is_dirty = true;
        Ok(())
    }

    /// Saves and shows how things stand.
    pub(super) fn tick(&mut self) -> Result<()> {
        self.update_summary();
        if self.is_dirty && self.saved.elapsed() >= BETWEEN_SAVES {
            self.save()?;
        }
        self.observer.progress(&self.ledger.summary, self.ledger.pending.len());
        Ok(())
    }

    fn count(&mut self, checked: Checked) -> Result<()> {
        let Campaign { settings, seed, schedule } = self.campaign;
        self.ledger.batches += 1;
        self.ledger.summary.count(&checked);
        let mut sightings = Vec::new();
        for kernel in checked.kernels {
            let is_novel = self.ledger.summary.coverage.count(&kernel.executed);
            // The mutants of a kernel that fails would mostly show the same bug again.
            let is_sound = kernel.verdicts.iter().all(|it| it.is_pass());
            if let Some(folder) = settings.save_corpus.as_ref().filter(|_| is_novel && is_sound) {
                schedule.genome(*seed, kernel.index).save_in(folder)?;
            }
            if let Some(panic) = kernel.panic {
                self.campaign.record(
                    panic,
                    Some(kernel.index),
                    &mut self.ledger.summary.own_bugs,
                )?;
            }
            sightings.extend(kernel.sightings);
        }
        self.ledger.consider(sightings);
        self.queue_pending();
        Ok(())
    }

    fn queue_pending(&mut self) {
        for (&ticket, sighting) in self.ledger.pending.range(self.next_ticket..) {
            let queue =
                if sighting.signature.is_urgent { &mut self.urgent } else { &mut self.deferred };
            queue.push_back(Job::Triage(ticket, Box::new(sighting.clone())));
            self.next_ticket = ticket + 1;
        }
    }

    /// Saves a triaged case at once, so that it can be looked at while the campaign runs.
    fn keep(&mut self, ticket: u64, mut finding: Finding) -> Result<()> {
        self.settings().known.apply(&mut finding);
        if !self.ledger.kept.contains_key(&finding.id) {
            self.observer.found(&finding);
        }
        let folder = folder_of(&self.settings().out, &finding.id);
        let (cpu_seconds, kernel) = (self.clock.cpu().total(), finding.origin.map(|it| it.index));
        self.ledger.resolve(ticket, &finding.id);
        let (kept, is_best) = self.ledger.offer(finding.clone());
        kept.note(FirstSeen { compiler: finding.compiler.name.clone(), cpu_seconds, kernel });
        if is_best {
            report::write_case(&finding, &folder)?;
        }
        if kept.members < MOST_MEMBERS {
            kept.members += 1;
            report::write_member(&finding, &folder)?;
        }
        Ok(())
    }

    /// Ends the drawing of kernels, and queues the best case of each finding for its report.
    pub(super) fn start_reports(&mut self) {
        self.draws = false;
        self.update_summary();
        let mut by_point = BTreeMap::<_, Vec<Finding>>::new();
        for entry in &self.ledger.summary.findings {
            let kept = &self.ledger.kept[&entry.id];
            let finding = Finding { count: entry.count, ..kept.finding.clone() };
            if kept.reported == Some(entry.count) {
                continue;
            } else if finding.symptom.evidence.batch.is_some() {
                // One that needs its batch would pass everywhere alone.
                self.urgent.push_back(Job::Report(finding.into()));
            } else {
                by_point
                    .entry((finding.compiler.name.clone(), finding.config.clone()))
                    .or_default()
                    .push(finding);
            }
        }
        self.deferred.extend(by_point.into_values().map(Job::Survey));
    }

    /// Saves the final summary, and gives it.
    pub(super) fn finish(mut self) -> Result<Summary> {
        self.update_summary();
        self.ledger.summary.finished = self.has_done_enough();
        self.save()?;
        Ok(self.ledger.summary)
    }

    fn update_summary(&mut self) {
        self.ledger.list_findings(&self.campaign.settings.out);
        self.ledger.summary.advance(self.clock.seconds(), self.clock.cpu());
    }

    fn save(&mut self) -> Result<()> {
        (self.saved, self.is_dirty) = (Instant::now(), false);
        self.ledger.save(&self.settings().out)
    }
}
