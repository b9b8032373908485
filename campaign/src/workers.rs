//! The jobs of a campaign, and the threads that do them.

use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Scope};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use wavesmith_oracle::Oracle;
use wavesmith_report::lowering;
use wavesmith_report::summary::Change;
use wavesmith_runner::{Builder, Outcome, Program, units};
use wavesmith_toolchain::Compiler;
use wavesmith_triage::{Failing, Finding, Flaky, Origin, flakiness, survey};

use super::backlog::Slice;
use super::batch::Checked;
use super::own_bug::{Panic, guarded};
use super::sighting::Sighting;
use super::{Campaign, Coordinator, baseline, comparison};

/// How often the coordinator wakes while no job ends.
const HEARTBEAT: Duration = Duration::from_secs(1);

pub(super) enum Job {
    Check(Slice),
    Triage {
        ticket: u64,
        sighting: Box<Sighting>,
        reduces: bool,
    },
    /// A finding of the baseline.
    Replay(Box<Finding>),
    /// The atomics that a comparison's compilers lower differently.
    Lowering,
    Survey(Vec<Finding>),
    Report(Box<Finding>),
}

pub(super) enum Done {
    Checked(Slice, Checked),
    Triaged(u64, Box<Finding>),
    /// The id that the baseline gave it, and the finding as it is now.
    Replayed(String, Box<Finding>, Outcome),
    Lowering(Vec<lowering::Change>),
    Surveyed(Vec<Finding>),
    Reported(Box<Finding>),
}

/// A job's result, and the panic for which that is less than it might be.
pub(super) type Ended = (Done, Option<Panic>);

impl Campaign<'_> {
    /// Keeps the workers busy until the coordinator has nothing more for them.
    pub(super) fn drive(&self, coordinator: &mut Coordinator) -> Result<()> {
        std::thread::scope(|scope| {
            // The scope waits for the other workers, whose compilers may hang.
            self.drive_in(scope, coordinator).inspect_err(|_| self.deadline.abandon())
        })
    }

    fn drive_in<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        coordinator: &mut Coordinator,
    ) -> Result<()> {
        let ((sender, results), mut busy) = (mpsc::channel(), 0);
        loop {
            while let Some((job, cutoff)) =
                (busy < self.settings.jobs.get()).then(|| coordinator.next_job()).flatten()
            {
                let (sender, cancellation) = (sender.clone(), self.deadline.cancellation(cutoff));
                thread::Builder::new()
                    .spawn_scoped(scope, move || {
                        let ended = cancellation.apply_to(|| guarded(|| self.perform(&job)));
                        sender.send((job, ended)).is_ok()
                    })
                    .context("cannot start a worker. Run fewer --jobs")?;
                busy += 1;
            }
            if busy == 0 {
                return Ok(());
            }
            match results.recv_timeout(HEARTBEAT) {
                Ok((job, ended)) => {
                    busy -= 1;
                    // Nothing that another compiler may have had a part in is counted.
                    self.settings.matrix.compilers().try_for_each(Compiler::ensure_unchanged)?;
                    let unguarded = |it: Panic| anyhow!("wavesmith panicked at {}", it.location);
                    match ended {
                        Ok(ended) => coordinator.accept(ended.map_err(unguarded)??)?,
                        Err(cancelled) => coordinator.accept_cancelled(job, cancelled)?,
                    }
                }
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
            }
            coordinator.tick()?;
        }
    }

    fn perform(&self, job: &Job) -> Result<Ended> {
        let matrix = &self.settings.matrix;
        Ok(match job {
            Job::Check(slice) => {
                (Done::Checked(slice.clone(), self.check(slice.indices.clone())?), None)
            }
            Job::Triage { ticket, sighting, reduces } => {
                let (finding, panic) =
                    or_else(|| self.triage(sighting, *reduces), || self.as_seen(sighting))?;
                (Done::Triaged(*ticket, finding.into()), panic)
            }
            Job::Replay(finding) => {
                let (now, outcome) = baseline::replay(finding, self.settings)?;
                (Done::Replayed(finding.id.clone(), now.into(), outcome), None)
            }
            Job::Lowering => (Done::Lowering(comparison::lowering_changes(matrix)?), None),
            Job::Survey(findings) => {
                let (findings, panic) =
                    or_else(|| self.survey(findings.clone()), || Ok(findings.clone()))?;
                (Done::Surveyed(findings), panic)
            }
            Job::Report(finding) => {
                let (builder, folder) = (self.builder_of(finding)?, self.room_for(finding)?);
                let whole = || wavesmith_report::write(finding, &builder, &folder);
                let ((), panic) =
                    or_else(whole, || wavesmith_report::write_case(finding, &folder))?;
                (Done::Reported(finding.clone()), panic)
            }
        })
    }

    /// The finding for a sighting, before anything has been built again.
    pub(super) fn as_seen(&self, sighting: &Sighting) -> Result<Finding> {
        let Sighting { signature, config, case, symptom, origin, .. } = sighting;
        let matrix = &self.settings.matrix;
        let builder = matrix.builder(matrix.compiler(&signature.compiler)?, config);
        let failing = Failing {
            builder,
            program: Program::Generated(case.clone()),
            symptom: symptom.clone(),
        };
        Ok(Finding { origin: *origin, ..failing.into_finding(None) })
    }

    fn triage(&self, sighting: &Sighting, reduces: bool) -> Result<Finding> {
        let mut seen = self.as_seen(sighting)?;
        let builder = self.builder_of(&seen)?;
        let flaky = |it: &Finding| match it.symptom.oracle {
            Oracle::Crash => flakiness(it, &builder),
            _ => Ok(None),
        };
        let alone = match flaky(&seen)? {
            // A reducer would be led astray by the builds that pass.
            Some(flaky) if flaky.failed > 0 => return Ok(as_flaky(seen, Some(flaky))),
            Some(never) if seen.symptom.evidence.batch.is_some() => {
                return Ok(as_flaky(seen, Some(never)));
            }
            Some(_) => None,
            None => Failing::confirm(&builder, &seen.program, &seen.symptom)?,
        };
        let Some(alone) = alone else {
            if seen.symptom.evidence.batch.is_some() {
                return Ok(seen);
            }
            seen.symptom.evidence.batch =
                Some(self.batch_source(sighting.origin, sighting.file.clone()));
            let flaky = flaky(&seen)?;
            return Ok(as_flaky(seen, flaky));
        };
        let is_one_sided =
            matches!(sighting.signature.change, Some(Change::Regressed | Change::Fixed));
        let mut compilers = self.settings.matrix.compilers();
        let rival = compilers.find(|it| is_one_sided && it.name() != sighting.signature.compiler);
        Ok(Finding { origin: sighting.origin, ..alone.triage(reduces, rival)? })
    }

    /// The file that a kernel was in, which held the kernels of `file` or else its whole batch.
    fn batch_source(&self, origin: Option<Origin>, file: Option<Range<u64>>) -> String {
        let (first, generated) = match origin {
            Some(Origin { seed, index }) => {
                let indices = file.unwrap_or(self.indices_of(self.schedule.batch_with(index)));
                (indices.start, indices.map(|it| self.schedule.draw(seed, it)).collect())
            }
            None => (0, self.swept_kernels()),
        };
        units(first, generated.iter().map(|it| &it.kernel))
            .into_iter()
            .map(|it| it.source)
            .collect()
    }

    /// Fills in the matrix of findings that share a compiler and a configuration: their neighbours,
    /// and that configuration on the other compilers.
    fn survey(&self, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let builders = self.settings.matrix.around(&self.builder_of(&findings[0])?);
        survey(&mut findings, &builders)?;
        Ok(findings)
    }

    pub(super) fn builder_of(&self, finding: &Finding) -> Result<Builder> {
        let matrix = &self.settings.matrix;
        let builder = matrix.builder(matrix.compiler(&finding.compiler.name)?, &finding.config);
        Ok(finding.with_own_policy(builder))
    }
}

fn as_flaky(finding: Finding, flaky: Option<Flaky>) -> Finding {
    let suffix = flaky.map(|it| format!(" ({it})")).unwrap_or_default();
    Finding { title: finding.title + &suffix, flaky, ..finding }
}

/// The result of `work`, or if that panics, of something simpler.
fn or_else<T>(
    work: impl FnOnce() -> Result<T>,
    simpler: impl FnOnce() -> Result<T>,
) -> Result<(T, Option<Panic>)> {
    match guarded(work) {
        Ok(result) => Ok((result?, None)),
        Err(panic) => Ok((simpler()?, Some(panic))),
    }
}
