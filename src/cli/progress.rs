//! Progress on standard error: a bar in a terminal, and a plain line now and then elsewhere.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use wavesmith::Finding;
use wavesmith::campaign::{Observer, Settings, Summary};
use wavesmith_toolchain::{Progress, Release};

const TICK: Duration = Duration::from_millis(200);
const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(30);

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("a valid template");
    let bar = ProgressBar::new(length).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(TICK);
    bar
}

#[derive(Default)]
pub struct InstallBar(OnceLock<ProgressBar>);

impl Progress for InstallBar {
    fn start(&self, release: &Release) {
        eprintln!("Installing {release} from conda-forge");
        release.licence().inspect(|licence| eprintln!("Its use is subject to {licence}."));
        self.0.get_or_init(|| bar(0, "{spinner} [{bar:30}] {bytes}/{total_bytes}"));
    }

    fn advance(&self, done: u64, total: u64) {
        if let Some(bar) = self.0.get() {
            bar.set_length(total);
            bar.set_position(done);
        }
    }

    fn finish(&self) {
        self.0.get().inspect(|bar| bar.finish_and_clear());
    }
}

pub struct CampaignBar {
    bar: ProgressBar,
    kernels: Option<u64>,
    time: Option<Duration>,
    cpu_time: Option<Duration>,
    last_line: Cell<Instant>,
}

impl CampaignBar {
    const STEPS: u64 = 1000;

    pub fn new(settings: &Settings) -> Self {
        Self {
            bar: bar(Self::STEPS, "{spinner} {elapsed:>4} [{bar:24}] {wide_msg}"),
            kernels: settings.kernels,
            time: settings.time,
            cpu_time: settings.cpu_time,
            last_line: Cell::new(Instant::now()),
        }
    }
}

impl Observer for CampaignBar {
    fn progress(&self, summary: &Summary, pending: usize) {
        let by_kernels = self.kernels.map_or(0.0, |limit| summary.kernels as f64 / limit as f64);
        let by_time = self.time.map_or(0.0, |limit| summary.seconds / limit.as_secs_f64());
        let cpu = summary.cpu_seconds.total();
        let by_cpu = self.cpu_time.map_or(0.0, |limit| cpu / limit.as_secs_f64());
        let share = by_kernels.max(by_time).max(by_cpu).min(1.0);
        self.bar.set_position((share * Self::STEPS as f64) as u64);
        let Summary { kernels, checked, inconclusive, findings, .. } = summary;
        let triage = if pending > 0 { format!(", {pending} in triage") } else { String::new() };
        let line = format!(
            "{kernels} kernels, {checked} checked, {inconclusive} inconclusive, {} findings{triage}",
            findings.len()
        );
        if self.bar.is_hidden() && self.last_line.get().elapsed() >= BETWEEN_PLAIN_LINES {
            self.last_line.set(Instant::now());
            eprintln!("{line}");
        }
        self.bar.set_message(line);
    }

    fn found(&self, finding: &Finding) {
        let label = super::summary::label(finding.known.as_ref());
        self.bar.suspend(|| eprintln!("Found ({}, {label}): {}", finding.key.class, finding.title));
    }
}

impl Drop for CampaignBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
