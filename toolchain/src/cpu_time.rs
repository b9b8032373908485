//! Measures CPU time: that of the process, or that of one thread with the programs that it ran.

use std::cell::Cell;
use std::ops::{Add, Sub};
use std::sync::{Mutex, PoisonError};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

/// The seconds of ended programs that have been charged to some thread.
static CHARGED: Mutex<f64> = Mutex::new(0.0);

thread_local! {
    /// This thread's part of them.
    static CHARGED_HERE: Cell<f64> = const { Cell::new(0.0) };
}

fn seconds(who: UsageWho) -> f64 {
    let usage = getrusage(who).expect("getrusage fails only on a bad argument");
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// Charges this thread for the program that it has just waited for. The system only keeps a sum, so
/// if two threads' programs end within microseconds of each other, one thread pays for both.
pub(crate) fn charge_ended_programs() {
    let mut charged = CHARGED.lock().unwrap_or_else(PoisonError::into_inner);
    let total = seconds(UsageWho::RUSAGE_CHILDREN);
    CHARGED_HERE.set(CHARGED_HERE.get() + total - *charged);
    *charged = total;
}

/// CPU time used so far, user and system together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CpuTime {
    /// By the compilers and tools that have ended.
    pub compiler: f64,
    /// By this process.
    pub own: f64,
}

impl CpuTime {
    /// What this process and its children have used.
    pub fn so_far() -> Self {
        Self { compiler: seconds(UsageWho::RUSAGE_CHILDREN), own: seconds(UsageWho::RUSAGE_SELF) }
    }

    /// The result of `work`, and what it used. Nothing else may run in the process meanwhile.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (before, result) = (Self::so_far(), work());
        (result, Self::so_far() - before)
    }

    /// The result of `work`, and what this thread and the programs that it ran used for it.
    pub fn of_thread<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let so_far =
            || Self { compiler: CHARGED_HERE.get(), own: seconds(UsageWho::RUSAGE_THREAD) };
        let (before, result) = (so_far(), work());
        (result, so_far() - before)
    }

    /// Both together.
    pub fn total(self) -> f64 {
        self.compiler + self.own
    }
}

impl Add for CpuTime {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { compiler: self.compiler + other.compiler, own: self.own + other.own }
    }
}

impl Sub for CpuTime {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { compiler: self.compiler - other.compiler, own: self.own - other.own }
    }
}
