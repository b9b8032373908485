//! Follows a campaign on standard error: a bar in a terminal, and a plain line now and then elsewhere.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use wavesmith::note;
use wavesmith::options::progress_bar;
use wavesmith_campaign::{Deadline, Observer, Settings};
use wavesmith_report::summary::Summary;
use wavesmith_triage::Finding;
use wavesmith_triage::known::Label;

/// The wait for a plain line starts at the first, and doubles up to the second.
const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// While it lives, a campaign is being set up. It says so if that takes a while.
pub struct SettingUp {
    _until_dropped: Sender<()>,
}

impl SettingUp {
    pub fn begin() -> Self {
        let (sender, dropped) = mpsc::channel();
        // With no thread to spare, the line is left out.
        let _ = std::thread::Builder::new().spawn(move || {
            if dropped.recv_timeout(FIRST_WAIT) == Err(RecvTimeoutError::Timeout) {
                note("Probing the compilers before the first kernel");
            }
        });
        Self { _until_dropped: sender }
    }
}

pub struct CampaignBar<'a> {
    bar: ProgressBar,
    settings: &'a Settings,
    deadline: &'a Deadline,
    setting_up: Cell<Option<SettingUp>>,
    /// When the last plain line was printed, and the wait for the next.
    last_line: Cell<(Instant, Duration)>,
    has_answered: Cell<bool>,
}

impl<'a> CampaignBar<'a> {
    const STEPS: u64 = 1000;

    pub fn new(settings: &'a Settings, deadline: &'a Deadline, setting_up: SettingUp) -> Self {
        Self {
            bar: progress_bar(Self::STEPS, "{spinner} {elapsed:>4} [{bar:24}] {wide_msg}"),
            settings,
            deadline,
            setting_up: Cell::new(Some(setting_up)),
            last_line: Cell::new((Instant::now(), FIRST_WAIT)),
            has_answered: Cell::new(false),
        }
    }

    fn say(&self, line: &str) {
        self.bar.suspend(|| note(line));
    }

    /// How much of the campaign is done, by whichever limit is nearest.
    fn share(&self, summary: &Summary) -> f64 {
        let Settings { kernels, time, cpu_time, shard, .. } = self.settings;
        let by_kernels =
            kernels.map(|all| summary.kernels as f64 * f64::from(shard.count()) / all as f64);
        let by_time = time.map(|limit| summary.seconds / limit.as_secs_f64());
        let by_cpu = cpu_time.map(|limit| summary.cpu_seconds.total() / limit.as_secs_f64());
        [by_kernels, by_time, by_cpu].into_iter().flatten().fold(0.0, f64::max).min(1.0)
    }
}

impl Observer for CampaignBar<'_> {
    fn started(&self, Summary { seed, kernels, .. }: &Summary) {
        self.setting_up.take();
        let resumed =
            if *kernels > 0 { format!(", resumed after {kernels} kernels") } else { String::new() };
        self.say(&format!("Seed {seed}{resumed}"));
    }

    fn progress(&self, summary: &Summary, pending: usize) {
        if self.deadline.is_interrupted() && !self.has_answered.replace(true) {
            self.say("Stopping within 30 seconds. A second signal quits at once; the same command resumes either way.");
        }
        self.bar.set_position((self.share(summary) * Self::STEPS as f64) as u64);
        let Summary { kernels, checked, inconclusive, findings, .. } = summary;
        let triage = if pending > 0 { format!(", {pending} in triage") } else { String::new() };
        let line = format!(
            "{kernels} kernels, {checked} checked, {inconclusive} inconclusive, {} found{triage}",
            findings.len()
        );
        let (printed, wait) = self.last_line.get();
        if self.bar.is_hidden() && printed.elapsed() >= wait {
            self.last_line.set((Instant::now(), LONGEST_WAIT.min(2 * wait)));
            self.say(&line);
        }
        self.bar.set_message(line);
    }

    fn found(&self, finding: &Finding) {
        let label = Label::describe(finding.known.as_ref());
        self.say(&format!("Found ({}, {label}): {}", finding.key.class, finding.title));
    }
}

impl Drop for CampaignBar<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
