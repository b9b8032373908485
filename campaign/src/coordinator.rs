//! Makes a campaign's decisions: what the workers do next, when to stop, and what is saved.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;
use wavesmith_oracle::Oracle;
use wavesmith_report::summary::{Change, FirstSeen, Summary};
use wavesmith_toolchain::Cancelled;
use wavesmith_triage::Finding;

use super::backlog::{Backlog, Slice};
use super::batch::Checked;
use super::deadline::Cutoff;
use super::folder::folder_of;
use super::sighting::Signature;
use super::workers::{Done, Ended, Job};
use super::{Campaign, Ledger, Observer, Settings};
use crate::Shard;

/// The ledger is large, so a job that ends sooner after its last saving does not save it at once.
const BETWEEN_SAVES: Duration = Duration::from_secs(1);
/// The triaged cases that are saved for each finding. A limit keeps a long campaign's folder small.
const MOST_MEMBERS: usize = 8;

pub(super) struct Coordinator<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    ledger: Ledger,
    backlog: Backlog<'a>,
    saved: Instant,
    is_dirty: bool,
    /// Whether earlier runs have used up its time, so that this one only finishes their work.
    is_used_up: bool,
    is_reporting: bool,
    /// Pending sightings with this ticket or a later one are not yet in a queue.
    next_ticket: u64,
    /// The jobs that come before further kernels, and those that come after the last.
    urgent: VecDeque<Job>,
    deferred: VecDeque<Job>,
}

impl<'a> Coordinator<'a> {
    /// Goes on from `ledger`.
    pub(super) fn new(
        campaign: &'a Campaign<'a>,
        mut ledger: Ledger,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let Campaign { settings, deadline, .. } = campaign;
        // The known list may have grown since the last run.
        for kept in ledger.kept.values_mut() {
            let before = kept.finding.known.take();
            settings.known.apply(&mut kept.finding);
            let folder = folder_of(&settings.out, &kept.finding.id);
            let is_current = kept.finding.known == before && folder.join(Finding::FILE).exists();
            kept.reported = kept.reported.filter(|_| is_current);
        }
        let summary = &mut ledger.summary;
        (summary.finished, summary.stalled) = (false, None);
        summary.max_inconclusive = settings.max_inconclusive;
        let is_used_up = deadline.resume_after(summary.seconds, summary.cpu_seconds);

        let replays = ledger.inherited.unreplayed().map(|it| Job::Replay(it.clone().into()));
        let lowering =
            ledger.summary.comparison.iter().filter(|it| it.lacks_lowering).map(|_| Job::Lowering);
        let mut coordinator = Self {
            campaign,
            observer,
            backlog: Backlog::new(campaign, &ledger),
            saved: Instant::now(),
            is_dirty: false,
            is_used_up: is_used_up && ledger.summary.kernels > 0,
            is_reporting: false,
            next_ticket: 0,
            urgent: replays.chain(lowering).collect(),
            deferred: VecDeque::new(),
            ledger,
        };
        coordinator.queue_pending();
        coordinator.update_summary();
        coordinator.save()?;
        observer.started(&coordinator.ledger.summary);
        Ok(coordinator)
    }

    fn settings(&self) -> &'a Settings {
        self.campaign.settings
    }

    /// The next job, and how long it may go on after a limit.
    pub(super) fn next_job(&mut self) -> Option<(Job, Cutoff)> {
        // Until a kernel has been checked, there is no report to leave time for.
        let is_first = self.ledger.summary.kernels == 0;
        if let Some(slice) = self.next_slice() {
            return Some((Job::Check(slice), if is_first { Cutoff::Late } else { Cutoff::Early }));
        }
        let cutoff = if self.is_reporting { Cutoff::Late } else { Cutoff::Early };
        if self.campaign.deadline.is_past(cutoff) {
            return None;
        }
        let deferred = || self.backlog.is_settled().then(|| self.deferred.pop_front()).flatten();
        let job = match self.urgent.pop_front().or_else(deferred)? {
            Job::Triage { ticket, sighting, .. } => Job::Triage {
                reduces: self.is_worth_reducing(&sighting.signature),
                ticket,
                sighting,
            },
            other => other,
        };
        Some((job, cutoff))
    }

    /// A campaign's first kernels come before all else, even if its set-up has used up its time.
    /// One that hunts for certain bugs may need no kernel at all.
    fn next_slice(&mut self) -> Option<Slice> {
        let Campaign { deadline, settings, .. } = self.campaign;
        let is_first = self.ledger.summary.kernels == 0
            && !self.backlog.has_begun()
            && settings.until.is_empty();
        let may_draw = !self.is_reporting
            && !deadline.is_interrupted()
            && (is_first || self.urgent.is_empty() && !self.has_reached_a_limit());
        may_draw
            .then(|| self.backlog.hand_out(deadline.seconds_left(settings.jobs.get())))
            .flatten()
    }

    fn has_reached_a_limit(&self) -> bool {
        let until = &self.settings().until;
        let labels = || self.ledger.findings().filter_map(|it| it.known.as_ref());
        self.is_used_up
            || self.campaign.deadline.is_reached()
            || !until.is_empty() && until.iter().all(|name| labels().any(|it| it.name == *name))
    }

    /// Reduction takes most of triage, so it is left out where nobody would read the result.
    fn is_worth_reducing(&self, Signature { key, compiler, change, .. }: &Signature) -> bool {
        let Settings { reduce, known, matrix, shard, .. } = self.settings();
        let is_known_crash = || {
            let major = matrix.compiler(compiler).map_or(0, |it| it.version().major);
            key.oracle == Oracle::Crash && known.label(key, major).is_some_and(|it| !it.returned)
        };
        *reduce
            && match change {
                Some(Change::Regressed) => true,
                // Only reduction can show that what looks like a regression is this same bug.
                // A shard cannot know what the others have seen.
                Some(Change::Shared) => {
                    self.ledger.has_regression_like(key)
                        || *shard != Shard::WHOLE && !key.names_cause()
                }
                _ => !is_known_crash(),
            }
    }

    pub(super) fn accept(&mut self, (done, panic): Ended) -> Result<()> {
        let mut kernel = None;
        match done {
            Done::Checked(slice, checked) => self.take(slice, Some(checked))?,
            Done::Triaged(ticket, finding) => {
                kernel = finding.origin.map(|it| it.index);
                self.keep(ticket, *finding)?;
            }
            Done::Replayed(id, mut finding, outcome) => {
                self.settings().known.apply(&mut finding);
                if self.ledger.settle(&id, (*finding).clone(), outcome) {
                    wavesmith_report::write_case(&finding, &self.campaign.room_for(&finding)?)?;
                }
            }
            Done::Lowering(changes) => {
                if let Some(it) = &mut self.ledger.summary.comparison {
                    (it.lowering, it.lacks_lowering) = (changes, false);
                }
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

    /// The work of any job that is cancelled stays in the ledger, for a later run.
    pub(super) fn accept_cancelled(&mut self, job: Job, cancelled: Cancelled) -> Result<()> {
        let Job::Check(slice) = job else { return Ok(()) };
        // One compile that outlasts all those of a whole batch may well be a hang.
        let has_stalled = cancelled.after > self.backlog.slowest.max(Duration::from_secs(10));
        if let Some(program) = cancelled.program.filter(|_| has_stalled) {
            self.ledger.summary.stalled = Some(format!(
                "{} had run for {} s on kernels {} to {} when it was stopped, so it may hang.",
                program.display(),
                cancelled.after.as_secs(),
                slice.indices.start,
                slice.indices.end - 1
            ));
        }
        self.take(slice, None)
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

    fn take(&mut self, slice: Slice, checked: Option<Checked>) -> Result<()> {
        self.backlog.take(slice, checked);
        while let Some((slice, checked)) = self.backlog.give_back() {
            let begun = self.ledger.batches..slice.batches;
            self.ledger.unchecked.extend(begun.flat_map(|it| self.campaign.nth_batch(it)));
            self.ledger.unchecked.retain(|it| !slice.indices.contains(it));
            self.ledger.batches = slice.batches;
            self.count(checked)?;
        }
        Ok(())
    }

    fn count(&mut self, checked: Checked) -> Result<()> {
        let Campaign { settings, seed, schedule, .. } = self.campaign;
        crate::counting::count(&mut self.ledger.summary, &checked);
        let mut sightings = Vec::new();
        for kernel in checked.kernels {
            let is_novel = self.ledger.summary.coverage.count(&kernel.executed);
            // The mutants of a kernel that fails would mostly show the same bug again.
            let is_sound = kernel.verdicts.iter().all(|it| it.is_pass());
            if let Some(folder) = settings.save_corpus.as_ref().filter(|_| is_novel && is_sound) {
                schedule.fuzz_input(*seed, kernel.index).save_in(folder)?;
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

    /// Whether the verdict may depend on its triage, so that this cannot wait until the end.
    fn is_urgent(&self, signature: &Signature) -> bool {
        signature.is_urgent || self.ledger.has_regression_like(&signature.key)
    }

    fn queue_pending(&mut self) {
        for (&ticket, sighting) in self.ledger.pending.range(self.next_ticket..) {
            let sighting = sighting.clone().into();
            self.deferred.push_back(Job::Triage { ticket, sighting, reduces: false });
            self.next_ticket = ticket + 1;
        }
        let (urgent, deferred): (VecDeque<_>, _) = std::mem::take(&mut self.deferred)
            .into_iter()
            .partition(|it| matches!(it, Job::Triage { sighting, .. } if self.is_urgent(&sighting.signature)));
        self.urgent.extend(urgent);
        self.deferred = deferred;
    }

    /// Saves a triaged case at once, so that it can be looked at while the campaign runs.
    fn keep(&mut self, ticket: u64, mut finding: Finding) -> Result<()> {
        self.settings().known.apply(&mut finding);
        if !self.ledger.kept.contains_key(&finding.id) {
            self.observer.found(&finding);
        }
        let folder = folder_of(&self.settings().out, &finding.id);
        let cpu_seconds = self.campaign.deadline.cpu().total();
        let kernel = finding.origin.map(|it| it.index);
        self.ledger.resolve(ticket, &finding.id);
        let (kept, is_best) = self.ledger.offer(finding.clone());
        kept.note(FirstSeen { compiler: finding.compiler.name.clone(), cpu_seconds, kernel });
        if is_best {
            wavesmith_report::write_case(&finding, &self.campaign.room_for(&finding)?)?;
        }
        if kept.members < MOST_MEMBERS {
            kept.members += 1;
            wavesmith_report::write_member(&finding, &folder)?;
        }
        Ok(())
    }

    /// Ends checks and triage, and queues the best case of each finding for its report. Those that
    /// matter most come first, in case time runs out.
    pub(super) fn start_reports(&mut self) {
        self.is_reporting = true;
        self.update_summary();
        let mut groups = Vec::<Vec<Finding>>::new();
        self.urgent.clear();
        for entry in self.ledger.summary.all_findings() {
            let kept = &self.ledger.kept[&entry.id];
            let finding = Finding { count: entry.count, ..kept.finding.clone() };
            if kept.reported == Some(entry.count) {
                continue;
            } else if finding.symptom.evidence.batch.is_some() || finding.flaky.is_some() {
                // One build of its kernel alone would pass anywhere.
                self.urgent.push_back(Job::Report(finding.into()));
            } else {
                let shares_builder = |it: &Finding| {
                    (&it.compiler.name, &it.config, &it.policy)
                        == (&finding.compiler.name, &finding.config, &finding.policy)
                };
                match groups.iter_mut().find(|it| shares_builder(&it[0])) {
                    Some(group) => group.push(finding),
                    None => groups.push(vec![finding]),
                }
            }
        }
        self.deferred = groups.into_iter().map(Job::Survey).collect();
    }

    /// Saves the final summary, and gives it.
    pub(super) fn finish(mut self) -> Result<Summary> {
        let Ledger { unchecked, batches, .. } = &self.ledger;
        let is_complete = unchecked.is_empty() && self.campaign.nth_batch(*batches).is_empty();
        let is_cut_short = self.campaign.deadline.is_interrupted();
        self.ledger.summary.finished = self.has_reached_a_limit() || is_complete && !is_cut_short;
        self.update_summary();
        self.campaign.wrap_up(&mut self.ledger)?;
        self.save()?;
        Ok(self.ledger.summary)
    }

    fn update_summary(&mut self) {
        let Campaign { settings, deadline, .. } = self.campaign;
        self.ledger.list_findings(&settings.out);
        self.ledger.summary.advance(deadline.seconds(), deadline.cpu());
    }

    fn save(&mut self) -> Result<()> {
        (self.saved, self.is_dirty) = (Instant::now(), false);
        self.ledger.summary.conclude();
        self.ledger.save(&self.settings().out)
    }
}
