//! The programs that this process is waiting for.
//!
//! Each leads a process group of its own, which a signal to wavesmith does not reach.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

static GROUPS: Mutex<Vec<(Pid, Instant)>> = Mutex::new(Vec::new());

fn groups() -> MutexGuard<'static, Vec<(Pid, Instant)>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A program's process group, which is killed when this is dropped.
pub(crate) struct Group(Pid);

impl Group {
    pub(crate) fn led_by(leader: Pid) -> Self {
        groups().push((leader, Instant::now()));
        Self(leader)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        groups().retain(|(leader, _)| *leader != self.0);
        kill(self.0);
    }
}

fn kill(leader: Pid) {
    // This fails when the group is already empty, as it nearly always is.
    let _ = killpg(leader, Signal::SIGKILL);
}

/// How long the running programs have run, all added up. Their CPU time is known only once they end.
pub fn running_time() -> Duration {
    groups().iter().map(|(_, started)| started.elapsed()).sum()
}

/// Kills the running programs and their children, and keeps them from being started again while
/// `exit` ends the process.
pub fn kill_running_then<T>(exit: impl FnOnce() -> T) -> T {
    let groups = groups();
    groups.iter().for_each(|(leader, _)| kill(*leader));
    exit()
}
