//! The jobs that a campaign's workers do.

use anyhow::Result;
use wavesmith_generator::Kernel;
use wavesmith_report::lowering;
use wavesmith_report::summary::Cost;
use wavesmith_runner::{Outcome, unit};
use wavesmith_triage::{CompilerRecord, Finding, History, Origin};

use crate::batch::CheckedBatch;
use crate::folder::make_room_for;
use crate::panic::{Panic, catch_panic};
use crate::pipeline::Occurrence;
use crate::queue::Chunk;
use crate::{Campaign, baseline, comparison};

pub(crate) enum Job {
    /// Generates, builds and checks some kernels.
    Check(Chunk),
    /// Turns the pending occurrence with this number into a finding.
    Triage { number: u64, occurrence: Box<Occurrence>, reduce: bool },
    /// Replays a finding of the baseline.
    Replay(Box<Finding>),
    /// Gives a finding that the baseline lacks to its counterpart among the baseline's compilers.
    TryEarlier(Box<Finding>, Vec<CompilerRecord>),
    /// Finds the atomics that the two compilers of a comparison lower differently.
    CompareLowering,
    /// Finds where else these findings fail. They share a builder, so they can share a file.
    Survey(Vec<Finding>),
    /// Writes a finding's folder in full.
    Report(Box<Finding>),
}

pub(crate) enum JobOutput {
    Checked(Chunk, CheckedBatch),
    Triaged { number: u64, finding: Box<Finding> },
    Replayed { baseline_id: String, finding: Box<Finding>, outcome: Outcome },
    TriedEarlier { id: String, history: History },
    ComparedLowering(Vec<lowering::Change>),
    Surveyed(Vec<Finding>),
    Reported(Box<Finding>),
}

impl JobOutput {
    /// The ids of the findings that the job worked on.
    pub(crate) fn ids(&self) -> Vec<String> {
        match self {
            Self::Checked(..) | Self::ComparedLowering(_) => Vec::new(),
            Self::Triaged { finding, .. }
            | Self::Replayed { finding, .. }
            | Self::Reported(finding) => {
                vec![finding.id.clone()]
            }
            Self::TriedEarlier { id, .. } => vec![id.clone()],
            Self::Surveyed(findings) => findings.iter().map(|it| it.id.clone()).collect(),
        }
    }
}

impl Job {
    /// How `seconds` of CPU time count if this job took them.
    pub(crate) fn cost(&self, seconds: f64) -> Cost {
        match self {
            Self::Check(_) | Self::CompareLowering => Cost::default(),
            Self::Triage { .. } | Self::Replay(_) | Self::TryEarlier(..) => {
                Cost { triage_seconds: seconds, ..Cost::default() }
            }
            Self::Survey(_) | Self::Report(_) => {
                Cost { report_seconds: seconds, ..Cost::default() }
            }
        }
    }

    /// Does the job. If a panic is returned too, the output comes from a simpler fallback.
    pub(crate) fn run(&self, campaign: &Campaign) -> Result<(JobOutput, Option<Panic>)> {
        let Campaign { settings, seed, schedule, tester, .. } = campaign;
        Ok(match self {
            Self::Check(chunk) => {
                let draw = |index| schedule.draw(*seed, index);
                let checked = match (&campaign.mutated, schedule.sweep()) {
                    (Some(files), _) => campaign.check_mutants(chunk.indices.clone(), files)?,
                    (_, Some(plan)) => campaign.check_cells(chunk.indices.clone(), plan)?,
                    _ => campaign.check_batch(chunk.indices.clone(), draw)?,
                };
                (JobOutput::Checked(chunk.clone(), checked), None)
            }
            Self::Triage { number, occurrence, reduce } => {
                let (finding, panic) = with_fallback(
                    || {
                        tester.triage(occurrence, *reduce, |own| {
                            batch_source(campaign, occurrence, own)
                        })
                    },
                    || tester.untriaged(occurrence),
                )?;
                (JobOutput::Triaged { number: *number, finding: finding.into() }, panic)
            }
            Self::Replay(old) => {
                let failed =
                    || Ok((*old.clone(), Outcome::Inconclusive("wavesmith panicked".into())));
                let ((finding, outcome), panic) =
                    with_fallback(|| baseline::replay(old, settings), failed)?;
                let finding = finding.into();
                (JobOutput::Replayed { baseline_id: old.id.clone(), finding, outcome }, panic)
            }
            Self::TryEarlier(finding, earlier) => {
                let history = History::of(finding, earlier, settings.store.as_ref());
                (JobOutput::TriedEarlier { id: finding.id.clone(), history }, None)
            }
            Self::CompareLowering => {
                (JobOutput::ComparedLowering(comparison::lowering_changes(&settings.matrix)?), None)
            }
            Self::Survey(findings) => {
                let (findings, panic) =
                    with_fallback(|| tester.survey(findings.clone()), || Ok(findings.clone()))?;
                (JobOutput::Surveyed(findings), panic)
            }
            Self::Report(finding) => {
                let builder = tester.builder_of(finding)?;
                let folder = make_room_for(finding, &settings.out)?;
                let mut reported = finding.clone();
                let ((), panic) = with_fallback(
                    || {
                        reported.suspect_functions(&builder)?;
                        wavesmith_report::write(&reported, &builder, &folder)
                    },
                    || wavesmith_report::write_case(finding, &folder),
                )?;
                (JobOutput::Reported(reported), panic)
            }
        })
    }
}

/// Regenerates the file in which `occurrence` was seen. Its `own` kernel always goes into it,
/// because the generator may have changed since the campaign was started.
fn batch_source(campaign: &Campaign, occurrence: &Occurrence, own: &Kernel) -> String {
    let schedule = &campaign.schedule;
    let Some(Origin { seed, index }) = occurrence.origin else {
        let mut kernels =
            Vec::from_iter(campaign.declaration_kernels().into_iter().map(|it| it.kernel));
        if !kernels.contains(own) {
            kernels.push(own.clone());
        }
        return (0..).zip(&kernels).map(|(at, kernel)| unit(at, kernel).source).collect();
    };
    let kernel = |at| if at == index { own.clone() } else { schedule.draw(seed, at).kernel };
    let file = occurrence.file.clone().unwrap_or(campaign.indices_of(schedule.batch_with(index)));
    file.map(|at| unit(at, &kernel(at)).source).collect()
}

/// Returns the result of `work`, or of `fallback` if `work` panics.
fn with_fallback<T>(
    work: impl FnOnce() -> Result<T>,
    fallback: impl FnOnce() -> Result<T>,
) -> Result<(T, Option<Panic>)> {
    match catch_panic(work) {
        Ok(result) => Ok((result?, None)),
        Err(panic) => Ok((fallback()?, Some(panic))),
    }
}
