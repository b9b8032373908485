//! Ends work early by killing the compiler that it waits for.
//!
//! A reduction or a report starts compilers from deep inside itself, so a [`Cancellation`] is not
//! passed down to each start. It applies to all that one thread starts while a closure runs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::{Error, Result};

thread_local! {
    static CURRENT: RefCell<Cancellation> = RefCell::default();
}

/// A condition under which programs are killed and no more are started. The default never holds.
#[derive(Clone, Default)]
pub struct Cancellation(Option<Arc<Condition>>);

struct Condition {
    holds: Box<dyn Fn() -> bool + Send + Sync>,
    first: OnceLock<Cancelled>,
}

/// What was under way when work was cancelled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cancelled {
    /// The program that was killed, if one was running.
    pub program: Option<PathBuf>,
    /// How long it had run.
    pub after: Duration,
}

impl Cancellation {
    /// Cancels once `holds` does. It is called several times a second.
    pub fn when(holds: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(Condition { holds: Box::new(holds), first: OnceLock::new() })))
    }

    /// The one that applies to this thread, to hand on to a thread that shares its work.
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Does `work`. If any part of it is cancelled, its result cannot be trusted and is dropped.
    pub fn apply_to<T>(&self, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        let result = self.during(work);
        self.0.as_ref().and_then(|it| it.first.get()).cloned().map_or(Ok(result), Err)
    }

    /// Makes it the current one while `work` runs.
    pub(crate) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(self.clone());
        let result = work();
        CURRENT.set(outer);
        result
    }

    /// Lets long work that starts no program be cancelled here.
    pub fn check() -> Result<()> {
        Self::check_during(None, Duration::ZERO)
    }

    /// [`Cancellation::check`], while waiting for a `program` that has run for the time `after`.
    pub(crate) fn check_during(program: Option<&Path>, after: Duration) -> Result<()> {
        match Self::current().0 {
            Some(it) if it.first.get().is_some() || (it.holds)() => {
                it.first.get_or_init(|| Cancelled { program: program.map(Into::into), after });
                Err(Error::Cancelled)
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Limits, process};

    #[test]
    fn a_program_that_sleeps_is_killed_and_the_result_of_its_work_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let started = folder.path().join("started");
        let script = format!("touch '{}'; sleep 1000", started.display());
        let cancellation = Cancellation::when(move || started.exists());
        let sleep = || process::run("/bin/sh".as_ref(), ["-c", &script], &[], Limits::default());

        let cancelled = cancellation.apply_to(|| sleep().is_ok()).unwrap_err();
        assert_eq!(cancelled.program, Some("/bin/sh".into()));
        assert!(Cancellation::check().is_ok(), "the cancellation outlived its closure");
    }
}
