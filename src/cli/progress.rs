//! Follows a campaign on standard error: a bar in a terminal, and a plain line now and then elsewhere.

use std::cell::Cell;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use wavesmith::Finding;
use wavesmith::campaign::{Observer, Settings, Summary};
use wavesmith::known::Label;
use wavesmith::options::progress_bar;

const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(30);

pub struct CampaignBar<'a> {
    bar: ProgressBar,
    settings: &'a Settings,
    last_line: Cell<Instant>,
    is_signalled: Arc<AtomicBool>,
    has_answered: Cell<bool>,
}

impl<'a> CampaignBar<'a> {
    const STEPS: u64 = 1000;

    pub fn new(settings: &'a Settings) -> Self {
        Self {
            bar: progress_bar(Self::STEPS, "{spinner} {elapsed:>4} [{bar:24}] {wide_msg}"),
            settings,
            last_line: Cell::new(Instant::now()),
            is_signalled: Arc::default(),
            has_answered: Cell::new(false),
        }
    }

    /// Has the first Ctrl-C or SIGTERM end the campaign cleanly, and a second end the process.
    pub fn heeding_signals(self) -> Result<Self> {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&self.is_signalled))?;
            flag::register(signal, Arc::clone(&self.is_signalled))?;
        }
        Ok(self)
    }

    fn say(&self, line: &str) {
        // A terminal or a `tee` that has gone must not end a night's work.
        self.bar.suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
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
        let resumed =
            if *kernels > 0 { format!(", resumed after {kernels} kernels") } else { String::new() };
        self.say(&format!("Seed {seed}{resumed}"));
    }

    fn progress(&self, summary: &Summary, pending: usize) {
        if self.wants_stop() && !self.has_answered.replace(true) {
            self.say("Stopping after the work under way and the reports. A second signal quits at once; the same command resumes either way.");
        }
        self.bar.set_position((self.share(summary) * Self::STEPS as f64) as u64);
        let Summary { kernels, checked, inconclusive, findings, .. } = summary;
        let triage = if pending > 0 { format!(", {pending} in triage") } else { String::new() };
        let line = format!(
            "{kernels} kernels, {checked} checked, {inconclusive} inconclusive, {} found{triage}",
            findings.len()
        );
        if self.bar.is_hidden() && self.last_line.get().elapsed() >= BETWEEN_PLAIN_LINES {
            self.last_line.set(Instant::now());
            self.say(&line);
        }
        self.bar.set_message(line);
    }

    fn found(&self, finding: &Finding) {
        let label = Label::describe(finding.known.as_ref());
        self.say(&format!("Found ({}, {label}): {}", finding.key.class, finding.title));
    }

    fn wants_stop(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed)
    }
}

impl Drop for CampaignBar<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
