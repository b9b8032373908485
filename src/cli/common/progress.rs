//! Shows progress on standard error: as a bar in a terminal, and as occasional lines
//! in a log.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use wavesmith_campaign::{Deadline, Observer, Settings};
use wavesmith_report::summary::Summary;
use wavesmith_triage::known::Label;
use wavesmith_triage::{Finding, History};

use crate::note;
use crate::options::progress_bar;

/// The interval between lines in a log starts at `FIRST_WAIT` and doubles up to `LONGEST_WAIT`.
const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Tells the user that a campaign is being set up, unless the result is dropped within a moment.
pub fn setup_notice() -> Sender<()> {
    let (sender, dropped) = mpsc::channel();
    // If no thread can be started, the line is left out.
    let _ = std::thread::Builder::new().spawn(move || {
        if dropped.recv_timeout(FIRST_WAIT) == Err(RecvTimeoutError::Timeout) {
            note("Probing the compilers before the first kernel");
        }
    });
    sender
}

pub struct Bar {
    bar: ProgressBar,
    /// When the last plain line was printed, and the wait for the next.
    last_line: Mutex<(Instant, Duration)>,
}

impl Bar {
    pub fn new(length: u64) -> Self {
        let bar = progress_bar(length, "{spinner} {elapsed:>4} [{bar:24}] {wide_msg}");
        Self { bar, last_line: Mutex::new((Instant::now(), FIRST_WAIT)) }
    }

    fn print(&self, line: &str) {
        self.bar.suspend(|| note(line));
    }

    pub fn update(&self, position: u64, line: String) {
        if let Ok(mut last) = self.last_line.lock()
            && self.bar.is_hidden()
            && last.0.elapsed() >= last.1
        {
            *last = (Instant::now(), LONGEST_WAIT.min(2 * last.1));
            self.print(&line);
        }
        self.bar.set_position(position);
        self.bar.set_message(line);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub struct CampaignBar<'a> {
    bar: Bar,
    settings: &'a Settings,
    deadline: &'a Deadline,
    setup_notice: Cell<Option<Sender<()>>>,
    has_announced_stop: Cell<bool>,
}

impl<'a> CampaignBar<'a> {
    const STEPS: u64 = 1000;

    pub fn new(settings: &'a Settings, deadline: &'a Deadline, setup_notice: Sender<()>) -> Self {
        Self {
            bar: Bar::new(Self::STEPS),
            settings,
            deadline,
            setup_notice: Cell::new(Some(setup_notice)),
            has_announced_stop: Cell::new(false),
        }
    }

    /// How much of the campaign is done, by whichever limit is nearest.
    fn fraction_done(&self, summary: &Summary) -> f64 {
        let Settings { kernels, time, cpu_time, shard, .. } = self.settings;
        let by_kernels =
            kernels.map(|all| summary.kernels as f64 * f64::from(shard.count) / all as f64);
        let by_time = time.map(|limit| summary.seconds / limit.as_secs_f64());
        let by_cpu = cpu_time.map(|limit| summary.cpu_seconds.total() / limit.as_secs_f64());
        let by_cells = summary
            .cells
            .as_ref()
            .map(|it| 1.0 - it.counts.unreached() as f64 / it.counts.total.max(1) as f64);
        [by_kernels, by_time, by_cpu, by_cells].into_iter().flatten().fold(0.0, f64::max).min(1.0)
    }
}

impl Observer for CampaignBar<'_> {
    fn started(&self, Summary { seed, kernels, .. }: &Summary) {
        self.setup_notice.take();
        let resumed =
            if *kernels > 0 { format!(", resumed after {kernels} kernels") } else { String::new() };
        self.bar.print(&format!("Seed {seed}{resumed}"));
    }

    fn progress(&self, summary: &Summary, pending: usize) {
        if self.deadline.is_interrupted() && !self.has_announced_stop.replace(true) {
            self.bar.print("Stopping within 30 seconds. A second signal quits at once. Either way, the same command resumes the campaign.");
        }
        let Summary { kernels, checked, inconclusive, findings, .. } = summary;
        let triage = if pending > 0 { format!(", {pending} in triage") } else { String::new() };
        let line = format!(
            "{kernels} kernels, {checked} checked, {inconclusive} inconclusive, {} found{triage}",
            findings.len()
        );
        self.bar.update((self.fraction_done(summary) * Self::STEPS as f64) as u64, line);
    }

    fn found(&self, finding: &Finding) {
        let label = Label::describe(finding.known.as_ref());
        self.bar.print(&format!("Found ({}, {label}): {}", finding.key.class, finding.title));
    }

    fn compared(&self, finding: &Finding, History { kind, reason }: &History) {
        self.bar.print(&format!("Not in the baseline ({kind}): {}\n  {reason}", finding.title));
    }
}
