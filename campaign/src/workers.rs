//! Runs a campaign's jobs on threads.

use std::sync::mpsc;
use std::thread::{self, Scope};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wavesmith_toolchain::{Compiler, CpuTime};

use crate::Campaign;
use crate::coordinator::Coordinator;
use crate::panic::catch_panic;

/// How often the coordinator wakes up while no job ends.
const TICK: Duration = Duration::from_secs(1);

/// Keeps `--jobs` workers busy until the coordinator has nothing more for them.
pub(crate) fn run(campaign: &Campaign, coordinator: &mut Coordinator) -> Result<()> {
    // After an error the scope waits for the other workers, so cancel them: a compiler may hang.
    thread::scope(|scope| {
        run_in(scope, campaign, coordinator).inspect_err(|_| campaign.deadline.cancel_all())
    })
}

fn run_in<'s>(
    scope: &'s Scope<'s, '_>,
    campaign: &'s Campaign,
    coordinator: &mut Coordinator,
) -> Result<()> {
    let Campaign { settings, deadline, .. } = campaign;
    let ((sender, results), mut busy) = (mpsc::channel(), 0);
    loop {
        while busy < settings.jobs.get()
            && let Some((job, cutoff)) = coordinator.next_job()
        {
            let (sender, cancellation) = (sender.clone(), deadline.cancellation(cutoff));
            thread::Builder::new()
                .spawn_scoped(scope, move || {
                    let run = || cancellation.apply_to(|| catch_panic(|| job.run(campaign)));
                    let (result, cpu) = CpuTime::of_thread(run);
                    sender.send((job, result, cpu.total())).is_ok()
                })
                .context("cannot start a worker. Run fewer --jobs")?;
            busy += 1;
        }
        if busy == 0 {
            return Ok(());
        }
        if let Ok((job, result, seconds)) = results.recv_timeout(TICK) {
            busy -= 1;
            // A result must not be counted if a compiler was replaced while the job ran.
            settings.matrix.compilers().try_for_each(Compiler::ensure_unchanged)?;
            match result {
                Ok(Ok(result)) => coordinator.job_finished(&job, result?, seconds)?,
                Ok(Err(panic)) => bail!("wavesmith panicked at {}", panic.location),
                Err(cancelled) => coordinator.job_cancelled(job, cancelled, seconds)?,
            }
        }
        coordinator.tick()?;
    }
}
