//! Makes a campaign's decisions: what the workers do next, when to stop, and what to save.

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;
use wavesmith_oracle::Oracle;
use wavesmith_report::summary::{Baseline, BlockCoverage, Change, Cost, FirstSeen, Summary};
use wavesmith_storage::finding_folder;
use wavesmith_toolchain::Cancelled;
use wavesmith_triage::{Finding, History, HistoryKind};

use crate::batch::CheckedBatch;
use crate::deadline::Cutoff;
use crate::folder::make_room_for;
use crate::job::{Job, JobOutput};
use crate::panic::Panic;
use crate::pipeline::Signature;
use crate::queue::{Chunk, KernelQueue};
use crate::relabel::relabel;
use crate::state::State;
use crate::{Campaign, Observer, Shard, counting, unfinished};

/// The state is large, so it is saved no more often than this.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// How many triaged kernels are saved for each finding. The limit keeps a campaign's folder small.
const MAX_MEMBERS: usize = 8;

pub(crate) struct Coordinator<'a> {
    campaign: &'a Campaign<'a>,
    observer: &'a dyn Observer,
    state: State,
    coverage: Option<BlockCoverage>,
    last_saved: Instant,
    is_dirty: bool,
    /// Whether earlier runs used up the time limit, so that this one only finishes their work.
    is_out_of_time: bool,
    /// Whether checking and triage are over, and reports are being written.
    is_reporting: bool,
    kernels: KernelQueue<'a>,
    /// The jobs that come before any more kernels, triage or surveys.
    urgent: VecDeque<Job>,
    /// The numbers of the occurrences that have been given to a worker.
    triage_started: BTreeSet<u64>,
    /// Groups of findings that need a survey before their reports.
    surveys: VecDeque<Vec<Finding>>,
}

impl<'a> Coordinator<'a> {
    /// Continues the campaign from `state`.
    pub(crate) fn new(
        campaign: &'a Campaign<'a>,
        mut state: State,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let Campaign { settings, deadline, .. } = campaign;
        relabel(&mut state, campaign)?;
        let coverage = campaign.resume_coverage(&mut state)?;
        let summary = &mut state.summary;
        (summary.finished, summary.stalled) = (false, None);
        summary.max_inconclusive = settings.max_inconclusive;
        let is_out_of_time = deadline.resume_after(summary.seconds, summary.cpu_seconds);

        let replays = state.inherited.unreplayed().map(|it| Job::Replay(it.clone().into()));
        let lacks_lowering = state.summary.comparison.as_ref().is_some_and(|it| it.lacks_lowering);
        let mut coordinator = Self {
            campaign,
            observer,
            last_saved: Instant::now(),
            is_dirty: false,
            is_out_of_time: is_out_of_time && state.summary.kernels > 0,
            is_reporting: false,
            kernels: KernelQueue::new(campaign, &state),
            urgent: replays.chain(lacks_lowering.then_some(Job::CompareLowering)).collect(),
            triage_started: BTreeSet::new(),
            surveys: VecDeque::new(),
            state,
            coverage,
        };
        coordinator.update_summary();
        coordinator.save()?;
        observer.started(&coordinator.state.summary);
        Ok(coordinator)
    }

    /// The next job, and how far into the grace period it may run.
    pub(crate) fn next_job(&mut self) -> Option<(Job, Cutoff)> {
        if let Some(chunk) = self.next_chunk() {
            // Until a kernel has been checked, there is no report to leave time for.
            let cutoff = if self.state.summary.kernels == 0 { Cutoff::Late } else { Cutoff::Early };
            return Some((Job::Check(chunk), cutoff));
        }
        let cutoff = if self.is_reporting { Cutoff::Late } else { Cutoff::Early };
        if self.campaign.deadline.is_past(cutoff) {
            return None;
        }
        let job = match self.urgent.pop_front() {
            Some(job) => job,
            None if self.is_reporting => Job::Survey(self.surveys.pop_front()?),
            None => self.next_triage()?,
        };
        Some((job, cutoff))
    }

    fn next_chunk(&mut self) -> Option<Chunk> {
        let Campaign { deadline, settings, .. } = self.campaign;
        // A campaign's first kernels come before all else, even if its set-up used up its time. One
        // that only looks for certain known bugs may not need any kernel.
        let is_first = self.state.summary.kernels == 0
            && !self.kernels.has_started()
            && settings.until.is_empty();
        let has_urgent_work = !self.urgent.is_empty() || self.find_triage(true).is_some();
        let may_check = !self.is_reporting
            && !deadline.is_interrupted()
            && (is_first || !has_urgent_work && !self.has_reached_a_limit());
        may_check.then(|| self.kernels.next_chunk(deadline.seconds_left(settings.jobs.get())))?
    }

    /// Triage that cannot affect the verdict waits until no more kernels are being checked.
    fn next_triage(&mut self) -> Option<Job> {
        let deferred = || self.find_triage(false).filter(|_| self.kernels.is_idle());
        let number = self.find_triage(true).or_else(deferred)?;
        self.triage_started.insert(number);
        let occurrence = Box::new(self.state.pending[&number].clone());
        let reduce = self.is_worth_reducing(&occurrence.signature);
        Some(Job::Triage { number, occurrence, reduce })
    }

    /// The number of the oldest pending occurrence that no worker has been given.
    fn find_triage(&self, urgent_only: bool) -> Option<u64> {
        let is_urgent = |it: &Signature| it.is_urgent || self.state.has_regression_like(&it.key);
        let mut waiting =
            self.state.pending.iter().filter(|it| !self.triage_started.contains(it.0));
        waiting.find(|(_, it)| !urgent_only || is_urgent(&it.signature)).map(|(&number, _)| number)
    }

    fn has_reached_a_limit(&self) -> bool {
        let until = &self.campaign.settings.until;
        let labels = || self.state.findings().filter_map(|it| it.known.as_ref());
        self.is_out_of_time
            || self.campaign.deadline.is_reached()
            || !until.is_empty() && until.iter().all(|name| labels().any(|it| it.name == *name))
    }

    /// Reduction takes most of the time of triage, so it is skipped if nobody would read the result.
    fn is_worth_reducing(&self, signature @ Signature { key, .. }: &Signature) -> bool {
        let Campaign { settings, tester, .. } = self.campaign;
        settings.reduce
            && match signature.change {
                Some(Change::Regressed) => true,
                // Only reduction can show that an apparent regression is really this shared bug, and
                // a shard cannot know which regressions the other shards have seen.
                Some(Change::Shared) => {
                    self.state.has_regression_like(key)
                        || settings.shard != Shard::WHOLE && !key.names_cause()
                }
                _ => !(key.oracle == Oracle::Crash && tester.is_known(signature)),
            }
    }

    pub(crate) fn job_finished(
        &mut self,
        job: &Job,
        (output, panic): (JobOutput, Option<Panic>),
        seconds: f64,
    ) -> Result<()> {
        let (mut kernel, ids) = (None, output.ids());
        match output {
            JobOutput::Checked(chunk, checked) => self.complete_chunk(chunk, Some(checked))?,
            JobOutput::Triaged { number, finding } => {
                kernel = finding.origin.map(|it| it.index);
                self.add_finding(number, *finding)?;
            }
            JobOutput::Replayed { baseline_id, finding, outcome } => {
                if self.state.record_replay(&baseline_id, (*finding).clone(), outcome) {
                    let folder = make_room_for(&finding, &self.campaign.settings.out)?;
                    wavesmith_report::write_case(&finding, &folder)?;
                }
            }
            JobOutput::TriedEarlier { id, history } => self.set_history(&id, Some(history)),
            JobOutput::ComparedLowering(changes) => {
                if let Some(it) = &mut self.state.summary.comparison {
                    (it.lowering, it.lacks_lowering) = (changes, false);
                }
            }
            JobOutput::Surveyed(findings) => {
                self.urgent.extend(findings.into_iter().map(|it| Job::Report(it.into())))
            }
            JobOutput::Reported(finding) => {
                kernel = finding.origin.map(|it| it.index);
                if let Some(record) = self.state.records.get_mut(&finding.id) {
                    record.reported_count = Some(finding.count);
                    // The report has added the compiler's functions to the cause.
                    record.finding.cause = finding.cause;
                }
            }
        }
        if let Some(panic) = panic {
            self.campaign.record_panic(panic, kernel, &mut self.state.summary)?;
        }
        for id in &ids {
            self.state.charge(Some(id), job.cost(seconds / ids.len() as f64));
        }
        self.is_dirty = true;
        Ok(())
    }

    /// The work of a cancelled job stays in the state, so that a later run can do it.
    pub(crate) fn job_cancelled(
        &mut self,
        job: Job,
        cancelled: Cancelled,
        seconds: f64,
    ) -> Result<()> {
        self.state.charge(None, job.cost(seconds));
        let Job::Check(chunk) = job else { return Ok(()) };
        // A single compile that takes longer than any whole batch has taken may well be a hang.
        let has_stalled = cancelled.after > self.kernels.slowest.max(Duration::from_secs(10));
        if let Some(program) = cancelled.program.filter(|_| has_stalled) {
            self.state.summary.stalled = Some(format!(
                "{} had run for {} s on kernels {} to {} when it was stopped, so it may hang.",
                program.display(),
                cancelled.after.as_secs(),
                chunk.indices.start,
                chunk.indices.end - 1
            ));
        }
        self.complete_chunk(chunk, None)
    }

    /// Saves the state if that is due, and reports progress.
    pub(crate) fn tick(&mut self) -> Result<()> {
        self.update_summary();
        if self.is_dirty && self.last_saved.elapsed() >= SAVE_INTERVAL {
            self.save()?;
        }
        self.observer.progress(&self.state.summary, self.state.pending.len());
        Ok(())
    }

    fn complete_chunk(&mut self, chunk: Chunk, result: Option<CheckedBatch>) -> Result<()> {
        self.kernels.complete(chunk, result);
        while let Some((chunk, checked)) = self.kernels.next_result() {
            let started = self.state.batches_started..chunk.batches_started;
            self.state.unchecked.extend(started.flat_map(|it| self.campaign.nth_batch(it)));
            self.state.unchecked.retain(|it| !chunk.indices.contains(it));
            self.state.batches_started = chunk.batches_started;
            self.count(checked)?;
        }
        Ok(())
    }

    fn count(&mut self, mut checked: CheckedBatch) -> Result<()> {
        let Campaign { settings, seed, schedule, .. } = self.campaign;
        counting::count(&mut self.state.summary, &checked);
        let next_round = self.kernels.next_round();
        let finders =
            self.campaign.add_blocks(&mut self.state.feedback, &mut checked, next_round)?;
        if let Some(coverage) = self.coverage.as_mut().filter(|_| !checked.blocks.is_empty()) {
            self.campaign.total_coverage(&mut self.state, coverage);
        }
        for (index, panic) in checked.panics {
            self.campaign.record_panic(panic, Some(index), &mut self.state.summary)?;
        }
        for panic in checked.seeds.panics {
            self.campaign.record_panic(panic, None, &mut self.state.summary)?;
        }
        let mut occurrences = checked.seeds.occurrences;
        for (index, kernel) in checked.kernels {
            let adds_coverage = self.state.summary.coverage.count(&kernel.executed);
            let is_kept = (adds_coverage || finders.contains(&index)) && kernel.is_worth_mutating();
            if let Some(folder) = settings.save_corpus.as_ref().filter(|_| is_kept) {
                schedule.fuzz_input(*seed, index)?.save_in(folder)?;
            }
            occurrences.extend(kernel.occurrences);
            // A sweep meets each cell only once, so it samples the failures of every kernel.
            if kernel.swept.is_some() {
                self.state.add_occurrences(std::mem::take(&mut occurrences));
            }
        }
        self.state.add_occurrences(occurrences);
        Ok(())
    }

    /// Records the finding that an occurrence turned out to be. Its kernel is saved at once, so that
    /// the user can look at it while the campaign runs.
    fn add_finding(&mut self, number: u64, finding: Finding) -> Result<()> {
        let out = &self.campaign.settings.out;
        if !self.state.records.contains_key(&finding.id) {
            self.observer.found(&finding);
        }
        self.state.resolve(number, &finding.id);
        let (record, is_best) = self.state.add_finding(finding.clone());
        record.add_first_seen(FirstSeen {
            compiler: finding.compiler.name.clone(),
            cpu_seconds: self.campaign.deadline.cpu().total(),
            kernel: finding.origin.map(|it| it.index),
        });
        if is_best {
            wavesmith_report::write_case(&finding, &make_room_for(&finding, out)?)?;
        }
        if record.members < MAX_MEMBERS {
            record.members += 1;
            wavesmith_report::write_member(&finding, &finding_folder(out, &finding.id))?;
        }
        self.state.charge(Some(&finding.id), Cost { triaged: 1, ..Cost::default() });
        Ok(())
    }

    /// Ends checking and triage. The reproducers are now final, so each one that the baseline lacks
    /// can go to the baseline's compiler.
    pub(crate) fn start_histories(&mut self) {
        self.is_reporting = true;
        self.update_summary();
        self.urgent.clear();
        let Some(Baseline { compilers, .. }) = self.state.summary.baseline.clone() else { return };
        for entry in Vec::from_iter(self.state.summary.all_findings().cloned()) {
            match entry.history {
                // The compiler may have come back since the last run.
                Some(History { kind: HistoryKind::Unknown, .. }) => {
                    let finding = self.state.records[&entry.id].finding.clone();
                    self.urgent.push_back(Job::TryEarlier(finding.into(), compilers.clone()));
                }
                Some(_) => {}
                None => self.set_history(&entry.id, None),
            }
        }
    }

    fn set_history(&mut self, id: &str, history: Option<History>) {
        let Some(record) = self.state.records.get_mut(id) else { return };
        history.iter().for_each(|it| self.observer.compared(&record.finding, it));
        if record.finding.history != history {
            (record.finding.history, record.reported_count) = (history, None);
        }
    }

    /// Queues a report for each finding that lacks a current one. The most important findings come
    /// first, in case time runs out.
    pub(crate) fn start_reports(&mut self) {
        self.update_summary();
        self.urgent.clear();
        for entry in self.state.summary.all_findings() {
            let record = &self.state.records[&entry.id];
            if record.reported_count == Some(entry.count) {
                continue;
            }
            let finding = Finding { count: entry.count, ..record.finding.clone() };
            let shares_builder = |it: &Finding| {
                (&it.compiler.name, &it.config, &it.policy)
                    == (&finding.compiler.name, &finding.config, &finding.policy)
            };
            if finding.symptom.evidence.batch.is_some() || finding.flaky.is_some() {
                // A survey builds the kernel once and without its batch, so it would pass everywhere.
                self.urgent.push_back(Job::Report(finding.into()));
            } else if let Some(group) = self.surveys.iter_mut().find(|it| shares_builder(&it[0])) {
                group.push(finding);
            } else {
                self.surveys.push_back(vec![finding]);
            }
        }
    }

    /// Saves and returns the final summary.
    pub(crate) fn finish(mut self) -> Result<Summary> {
        let State { unchecked, batches_started, .. } = &self.state;
        let is_complete =
            unchecked.is_empty() && self.campaign.nth_batch(*batches_started).is_empty();
        let is_interrupted = self.campaign.deadline.is_interrupted();
        self.state.summary.finished = self.has_reached_a_limit() || is_complete && !is_interrupted;
        self.update_summary();
        unfinished::write(&mut self.state, &self.campaign.tester, &self.campaign.settings.out)?;
        if let Some(coverage) = &mut self.coverage {
            self.campaign.write_coverage(&mut self.state, coverage)?;
        }
        self.save()?;
        Ok(self.state.summary)
    }

    fn update_summary(&mut self) {
        let Campaign { settings, deadline, .. } = self.campaign;
        self.state.list_findings(&settings.out);
        self.state.summary.advance(deadline.seconds(), deadline.cpu());
    }

    fn save(&mut self) -> Result<()> {
        (self.last_saved, self.is_dirty) = (Instant::now(), false);
        self.state.summary.conclude();
        self.state.save(&self.campaign.settings.out)
    }
}
