//! Decides when a campaign must stop.
//!
//! A campaign starts no more kernels once it reaches `--time` or `--cpu-time`, or gets a signal. A
//! grace period follows, which is a tenth of the limit or 30 seconds, whichever is longer. Each kind
//! of work is cancelled at a fixed fraction of the grace period, so that the process ends within it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use wavesmith_toolchain::{Cancellation, Cancelled, CpuTime, running_time};

const MIN_GRACE_SECONDS: f64 = 30.0;

/// A campaign's clock and its limits. Clones share the same clock.
#[derive(Clone, Debug)]
pub struct Deadline(Arc<Mutex<Clock>>);

#[derive(Debug)]
struct Clock {
    time: Option<Duration>,
    cpu_time: Option<Duration>,
    started: Instant,
    /// The wall-clock time that earlier runs of the campaign took.
    seconds_before: f64,
    /// The process's CPU time at which the campaign's would be zero.
    cpu_origin: CpuTime,
    /// When a limit was first seen to be reached, and the grace period that began then.
    reached: Option<(Instant, f64)>,
    interrupted: Option<Instant>,
    is_cancelled: bool,
}

/// A campaign was stopped while it was still probing its compilers.
#[derive(Debug)]
pub struct NotStarted(Cancelled);

impl fmt::Display for NotStarted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cancelled { program, after } = &self.0;
        f.write_str(
            "the campaign was stopped while it was probing its compilers, and checked no kernel.",
        )?;
        let Some(program) = program else { return Ok(()) };
        write!(f, " {} had run for {} s.", program.display(), after.as_secs())
    }
}

impl std::error::Error for NotStarted {}

/// How far some work may run into the grace period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cutoff {
    /// The work must leave time for the reports.
    Early,
    /// The work need only leave time to save the results.
    Late,
}

impl Deadline {
    /// Starts the clock.
    pub fn start(time: Option<Duration>, cpu_time: Option<Duration>) -> Self {
        Self(Arc::new(Mutex::new(Clock {
            time,
            cpu_time,
            started: Instant::now(),
            seconds_before: 0.0,
            cpu_origin: CpuTime::so_far(),
            reached: None,
            interrupted: None,
            is_cancelled: false,
        })))
    }

    fn clock(&self) -> MutexGuard<'_, Clock> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the grace period now, because of a signal. Returns whether this is the first call.
    pub fn interrupt(&self) -> bool {
        let mut clock = self.clock();
        let is_first = clock.interrupted.is_none();
        // This records whether a limit was reached before the signal.
        clock.grace_used();
        clock.interrupted.get_or_insert_with(Instant::now);
        is_first
    }

    /// Whether a signal has interrupted the campaign.
    pub fn is_interrupted(&self) -> bool {
        self.clock().interrupted.is_some()
    }

    /// Cancels all work at once, since its results can no longer be used.
    pub(crate) fn cancel_all(&self) {
        self.clock().is_cancelled = true;
    }

    /// Adds the time that earlier runs took, and returns whether they used up a limit. If so, this
    /// run gets the whole limit again, to finish their triage and reports.
    pub(crate) fn resume_after(&self, seconds: f64, cpu: CpuTime) -> bool {
        let mut clock = self.clock();
        let is_over =
            |limit: Option<Duration>, used| limit.is_some_and(|it| used >= it.as_secs_f64());
        let is_used_up = is_over(clock.time, seconds) || is_over(clock.cpu_time, cpu.total());
        if is_used_up {
            let duration = |used| Duration::try_from_secs_f64(used).unwrap_or_default();
            clock.time = clock.time.map(|it| it.saturating_add(duration(seconds)));
            clock.cpu_time = clock.cpu_time.map(|it| it.saturating_add(duration(cpu.total())));
        }
        (clock.seconds_before, clock.cpu_origin) = (seconds, clock.cpu_origin - cpu);
        is_used_up
    }

    /// The campaign's wall-clock time, over all its runs.
    pub(crate) fn seconds(&self) -> f64 {
        self.clock().seconds()
    }

    /// The campaign's CPU time, over all its runs.
    pub(crate) fn cpu(&self) -> CpuTime {
        self.clock().cpu()
    }

    /// Whether the campaign has reached `--time` or `--cpu-time`, and did so before any signal.
    pub(crate) fn is_reached(&self) -> bool {
        let mut clock = self.clock();
        clock.grace_used();
        clock.reached.is_some_and(|(at, _)| clock.interrupted.is_none_or(|it| at <= it))
    }

    /// How many seconds each of `jobs` workers has left before a limit is reached, if there is one.
    pub(crate) fn seconds_left(&self, jobs: usize) -> Option<f64> {
        let clock = self.clock();
        let by_time = clock.time.map(|it| it.as_secs_f64() - clock.seconds());
        let by_cpu =
            clock.cpu_time.map(|it| (it.as_secs_f64() - clock.cpu_at_most()) / jobs as f64);
        by_time.into_iter().chain(by_cpu).reduce(f64::min)
    }

    /// Whether work with this `cutoff` must end.
    pub(crate) fn is_past(&self, cutoff: Cutoff) -> bool {
        let mut clock = self.clock();
        let of_signal = clock.interrupted.map(|it| it.elapsed().as_secs_f64() / MIN_GRACE_SECONDS);
        let mut overruns = of_signal.into_iter().chain(clock.grace_used());
        let fraction_of_grace = if cutoff == Cutoff::Early { 0.5 } else { 0.75 };
        clock.is_cancelled || overruns.any(|it| it >= fraction_of_grace)
    }

    pub(crate) fn cancellation(&self, cutoff: Cutoff) -> Cancellation {
        let deadline = self.clone();
        Cancellation::when(move || deadline.is_past(cutoff))
    }

    /// Runs `work` that comes before the first kernel, and cancels it if time runs out.
    pub fn set_up<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.cancellation(Cutoff::Late).apply_to(work).map_err(NotStarted)?
    }
}

impl Clock {
    fn seconds(&self) -> f64 {
        self.seconds_before + self.started.elapsed().as_secs_f64()
    }

    fn cpu(&self) -> CpuTime {
        CpuTime::so_far() - self.cpu_origin
    }

    /// A compiler that is still running is assumed to have been busy the whole time.
    fn cpu_at_most(&self) -> f64 {
        self.cpu().total() + running_time().as_secs_f64()
    }

    /// The fraction of the grace period that has passed, if a limit has been reached.
    fn grace_used(&mut self) -> Option<f64> {
        let beyond = |limit: Duration, used: f64| {
            let grace = MIN_GRACE_SECONDS.max(limit.as_secs_f64() / 10.0);
            Some(((used - limit.as_secs_f64()) / grace, grace)).filter(|(part, _)| *part >= 0.0)
        };
        let by_time = self.time.and_then(|it| beyond(it, self.seconds()));
        let by_cpu = self.cpu_time.and_then(|it| beyond(it, self.cpu_at_most()));
        self.reached =
            self.reached.or(by_time.or(by_cpu).map(|(_, grace)| (Instant::now(), grace)));
        let since_reached = self.reached.map(|(at, grace)| at.elapsed().as_secs_f64() / grace);
        let parts = [by_time, by_cpu].into_iter().flatten().map(|(part, _)| part);
        parts.chain(since_reached).reduce(f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    /// A campaign with a limit of ten hours, this many minutes after it reached the limit.
    fn overrun_by(minutes: f64) -> Deadline {
        let deadline = Deadline::start(Some(10 * HOUR), None);
        deadline.clock().seconds_before = 36_000.0 + 60.0 * minutes;
        deadline
    }

    #[test]
    fn work_is_cancelled_in_two_steps_within_a_tenth_of_the_limit() {
        let state = |minutes| {
            let it = overrun_by(minutes);
            (it.is_reached(), it.is_past(Cutoff::Early), it.is_past(Cutoff::Late))
        };
        assert_eq!(state(-60.0), (false, false, false));
        assert_eq!(state(1.0), (true, false, false));
        assert_eq!(state(40.0), (true, true, false));
        assert_eq!(state(55.0), (true, true, true));
    }

    #[test]
    fn a_limit_that_passes_after_a_signal_does_not_finish_the_campaign() {
        let (early, late) = (overrun_by(-1.0), overrun_by(1.0));
        assert!(early.interrupt() && late.interrupt() && !late.interrupt());
        early.clock().seconds_before += 120.0;
        assert_eq!([early.is_reached(), late.is_reached()], [false, true]);
    }

    #[test]
    fn a_resumed_campaign_has_what_is_left_or_else_the_whole_limit_again() {
        let left_after = |hours: f64| {
            let deadline = Deadline::start(Some(10 * HOUR), None);
            let is_used_up = deadline.resume_after(3600.0 * hours, CpuTime::default());
            (is_used_up, (deadline.seconds_left(1).unwrap() / 3600.0).round())
        };
        assert_eq!([left_after(4.0), left_after(11.0)], [(false, 6.0), (true, 10.0)]);
    }
}
