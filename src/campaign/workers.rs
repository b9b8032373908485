//! The jobs of a campaign, and the threads that do them.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use wavesmith_toolchain::Compiler;

use super::batch::Checked;
use super::folder::folder_of;
use super::own_bug::{Panic, guarded};
use super::sighting::Sighting;
use super::{Campaign, Change, Coordinator};
use crate::point::units;
use crate::triage::{Failing, survey};
use crate::{Finding, Origin, Point, report};

/// How often the coordinator wakes while no job ends.
const HEARTBEAT: Duration = Duration::from_secs(1);

pub(super) enum Job {
    /// The shard's batch with this number.
    Check(u64),
    /// The pending sighting with this ticket.
    Triage(u64, Box<Sighting>),
    Survey(Vec<Finding>),
    Report(Box<Finding>),
}

pub(super) enum Done {
    Checked(u64, Checked),
    Triaged(u64, Box<Finding>),
    Surveyed(Vec<Finding>),
    Reported(Box<Finding>),
}

/// A job's result, and the panic for which that is less than it might be.
pub(super) type Ended = (Done, Option<Panic>);

impl Campaign<'_> {
    /// Keeps the workers busy until the coordinator has nothing more for them.
    pub(super) fn drive(&self, coordinator: &mut Coordinator) -> Result<()> {
        let (sender, results) = mpsc::channel();
        std::thread::scope(|scope| {
            let mut busy = 0;
            loop {
                while let Some(job) =
                    (busy < self.settings.jobs.get()).then(|| coordinator.next_job()).flatten()
                {
                    let sender = sender.clone();
                    scope.spawn(move || sender.send(guarded(|| self.perform(job))).is_ok());
                    busy += 1;
                }
                if busy == 0 {
                    return Ok(());
                }
                match results.recv_timeout(HEARTBEAT) {
                    Ok(ended) => {
                        busy -= 1;
                        // Nothing that another compiler may have had a part in is counted.
                        self.settings
                            .matrix
                            .compilers()
                            .try_for_each(Compiler::ensure_unchanged)?;
                        let unguarded =
                            |it: Panic| anyhow!("wavesmith panicked at {}", it.location);
                        coordinator.accept(ended.map_err(unguarded)??)?;
                    }
                    Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
                }
                coordinator.tick()?;
            }
        })
    }

    fn perform(&self, job: Job) -> Result<Ended> {
        Ok(match job {
            Job::Check(nth) => {
                let batch = self.schedule.batch_of(self.seed, self.settings.shard, nth);
                (Done::Checked(nth, self.check(batch)?), None)
            }
            Job::Triage(ticket, sighting) => {
                let as_seen = || self.failing(&sighting)?.into_finding(None, &[]);
                let (finding, panic) = or_else(|| self.triage(&sighting), as_seen)?;
                (
                    Done::Triaged(ticket, Finding { origin: sighting.origin, ..finding }.into()),
                    panic,
                )
            }
            Job::Survey(findings) => {
                let (findings, panic) =
                    or_else(|| self.survey(findings.clone()), || Ok(findings.clone()))?;
                (Done::Surveyed(findings), panic)
            }
            Job::Report(finding) => {
                let (point, folder) =
                    (self.point_of(&finding)?, folder_of(&self.settings.out, &finding.id));
                let whole = || report::write(&finding, &point, &folder);
                let ((), panic) = or_else(whole, || report::write_case(&finding, &folder))?;
                (Done::Reported(finding), panic)
            }
        })
    }

    fn failing(
        &self,
        Sighting { signature, config, case, symptom, .. }: &Sighting,
    ) -> Result<Failing> {
        let matrix = &self.settings.matrix;
        let point = matrix.point(matrix.compiler(&signature.compiler)?, config);
        Ok(Failing { point, case: case.clone(), symptom: symptom.clone() })
    }

    fn triage(&self, sighting: &Sighting) -> Result<Finding> {
        let mut seen = self.failing(sighting)?;
        let Some(alone) = Failing::confirm(&seen.point, &seen.case, &seen.symptom)? else {
            seen.symptom.evidence.batch.get_or_insert_with(|| self.batch_source(sighting.origin));
            return seen.into_finding(None, &[]);
        };
        let is_one_sided = sighting.signature.change.is_some_and(|it| it != Change::Shared);
        let mut compilers = self.settings.matrix.compilers();
        let rival = compilers.find(|it| is_one_sided && it.name() != sighting.signature.compiler);
        alone.triage(self.settings.reduce, rival)
    }

    /// The file that a kernel was in.
    fn batch_source(&self, origin: Option<Origin>) -> String {
        let (first, specimens) = match origin {
            Some(Origin { seed, index }) => {
                let indices = self.indices_of(self.schedule.batch_with(index));
                (indices.start, indices.map(|it| self.schedule.draw(seed, it)).collect())
            }
            None => (0, self.swept_specimens()),
        };
        units(first, specimens.iter().map(|it| &it.kernel))
            .into_iter()
            .map(|it| it.source)
            .collect()
    }

    /// Fills in the matrix of findings that share a compiler and a configuration: their neighbours,
    /// and that configuration on the other compilers.
    fn survey(&self, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let (matrix, own) = (&self.settings.matrix, self.point_of(&findings[0])?);
        let mut rivals = matrix.points(std::slice::from_ref(&own.config));
        rivals.retain(|it| it.compiler.name() != own.compiler.name());
        survey(&mut findings, &[own.neighbours(&matrix.axes().hosts), rivals].concat())?;
        Ok(findings)
    }

    fn point_of(&self, finding: &Finding) -> Result<Point> {
        let matrix = &self.settings.matrix;
        Ok(matrix.point(matrix.compiler(&finding.compiler.name)?, &finding.config))
    }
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
