//! Finds the cause of each failure that a check has seen, and writes its report if one is wanted.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wavesmith_oracle::Symptom;
use wavesmith_runner::source::Source;
use wavesmith_runner::{Builder, Matrix, Program};
use wavesmith_triage::{Failing, Finding, Flaky, flakiness, survey, survey_releases};

use super::{Check, CheckedFinding, lock};

/// A failure as it was seen, before any copy of the source has been tried.
#[derive(Debug)]
pub(super) struct Seen {
    pub builder: Builder,
    pub symptom: Symptom,
    /// The copies of the source that may show it, with the smallest first.
    pub reproducers: Vec<Source>,
}

impl Check<'_> {
    /// Gives `checked` the identity and the cause of what was `seen`. They stay as they are if no copy
    /// of the source fails, since `replay` would call such a finding fixed. Among `many` functions a
    /// bug is likely to recur, so only its first failure is reduced.
    pub(super) fn triage(
        &self,
        checked: &mut CheckedFinding,
        seen: Seen,
        matrix: &Matrix,
        many: bool,
    ) -> Result<()> {
        let Seen { builder, symptom, reproducers } = seen;
        let programs = Vec::from_iter(reproducers.into_iter().map(Program::Source));
        let Some(program) = programs.first().cloned() else { return Ok(()) };
        let (failing, out) = (
            Failing { builder: builder.clone(), program, symptom: symptom.clone() },
            &self.request.out,
        );
        let label = |mut finding: Finding| {
            let builder = builder.with_config(finding.config.clone());
            self.request.known.apply(&mut finding, &builder).map(|_| finding)
        };
        let plain = failing.clone().into_finding();
        let mut unreduced_id = None;
        let finding = if out.is_none()
            && !symptom.subject.is_unknown()
            && !failing.is_cheap_to_diagnose()
        {
            label(plain)?
        } else if let flaky @ Some(Flaky { failed: 1.., .. }) = flakiness(&plain, &builder)? {
            label(plain.with_flakiness(flaky))?
        } else {
            let confirm = |it| Failing::confirm(&builder, it, &symptom).transpose();
            let Some(alone) = programs.iter().find_map(confirm).transpose()? else { return Ok(()) };
            if out.is_none() {
                label(alone.diagnose(false)?)?
            } else {
                unreduced_id = many
                    .then(|| label(alone.clone().diagnose(false)?))
                    .transpose()?
                    .map(|it| it.id);
                let earlier =
                    unreduced_id.as_ref().and_then(|id| lock(&self.reported).get(id).cloned());
                earlier.map_or_else(|| label(alone.triage(true, None)?), |(it, _)| Ok(it))?
            }
        };
        let finding = match out {
            Some(out) => {
                let (finding, folder) =
                    self.report(finding, unreduced_id, (&builder, matrix), out)?;
                checked.entry.path = Some(folder);
                finding
            }
            None => finding,
        };
        checked.explain(finding);
        Ok(())
    }

    /// Writes the report of `finding` under `out` unless its id has one, and gives the folder.
    fn report(
        &self,
        mut finding: Finding,
        unreduced_id: Option<String>,
        (builder, matrix): (&Builder, &Matrix),
        out: &Path,
    ) -> Result<(Finding, PathBuf)> {
        // The lock also keeps two workers from writing one folder.
        let mut reported = lock(&self.reported);
        let folder = match reported.get(&finding.id) {
            Some((_, folder)) => folder.clone(),
            None => {
                let builder = builder.with_config(finding.config.clone());
                write_finding(&mut finding, &builder, matrix, out)?
            }
        };
        for id in unreduced_id.into_iter().chain([finding.id.clone()]) {
            reported.entry(id).or_insert_with(|| (finding.clone(), folder.clone()));
        }
        Ok((finding, folder))
    }
}

fn write_finding(
    finding: &mut Finding,
    builder: &Builder,
    matrix: &Matrix,
    out: &Path,
) -> Result<PathBuf> {
    survey(std::slice::from_mut(finding), &matrix.around(builder))?;
    survey_releases(std::slice::from_mut(finding), builder, matrix.installed())?;
    let folder = wavesmith_report::own_folder(finding, out);
    if !wavesmith_report::has_report(&folder) {
        finding.suspect_functions(builder)?;
        wavesmith_report::write(finding, builder, &folder)?;
    }
    Ok(folder)
}
