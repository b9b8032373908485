//! Finds the cause of each failure that a check has seen, and writes its report if one is wanted.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wavesmith_oracle::Symptom;
use wavesmith_runner::source::Source;
use wavesmith_runner::{Builder, Matrix, Program};
use wavesmith_triage::{Failing, Finding, Flaky, Key, flakiness, survey, survey_releases};

use super::{Check, CheckedFinding, lock};

/// A finding, with the folder of its report if it has one.
pub(super) type Triaged = (Finding, Option<PathBuf>);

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
    /// bug is likely to recur, so only its first failure is reduced, and only the first with a given message is diagnosed.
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
        let failing = Failing { builder, program, symptom };
        let mut alike = many.then(|| self.message_of(&failing)).flatten();
        let earlier = |id: &Option<String>| lock(&self.triaged).get(id.as_ref()?).cloned();
        let mut triaged = earlier(&alike);
        if triaged.is_none() && many && alike.is_none() && self.request.out.is_some() {
            alike = self.finding(&failing, &programs, false)?.map(|it| it.id);
            triaged = earlier(&alike);
        }
        if triaged.is_none() {
            let finding = self.finding(&failing, &programs, self.request.out.is_some())?;
            triaged =
                finding.map(|it| self.report(it, alike, &failing.builder, matrix)).transpose()?;
        }
        if let Some((finding, folder)) = triaged {
            checked.entry.path = folder;
            checked.explain(finding);
        }
        Ok(())
    }

    /// What all failures of one bug share, if the message or the rule says that much.
    fn message_of(&self, Failing { builder, symptom, .. }: &Failing) -> Option<String> {
        let key = Key::new(symptom, &builder.config);
        let is_enough = key.names_cause() && !self.request.known.needs_cause(&key);
        is_enough.then(|| format!("{} {}", builder.compiler.name(), key.id()))
    }

    /// The labelled finding for the first of `programs` that fails as `failing` does.
    fn finding(
        &self,
        failing: &Failing,
        programs: &[Program],
        reduces: bool,
    ) -> Result<Option<Finding>> {
        let (Failing { builder, symptom, .. }, seen) = (failing, failing.clone().into_finding());
        // Triage asks for many a build twice. Only the test for flakiness must really repeat them.
        let remembering = Builder { compiler: builder.compiler.remembering(), ..builder.clone() };
        let mut finding =
            if !reduces && !symptom.subject.is_unknown() && !failing.is_cheap_to_diagnose() {
                seen
            } else if let flaky @ Some(Flaky { failed: 1.., .. }) = flakiness(&seen, builder)? {
                seen.with_flakiness(flaky)
            } else {
                let confirm = |it| Failing::confirm(&remembering, it, symptom).transpose();
                let Some(alone) = programs.iter().find_map(confirm).transpose()? else {
                    return Ok(None);
                };
                if reduces { alone.triage(true, None)? } else { alone.diagnose(false)? }
            };
        let builder = remembering.with_config(finding.config.clone());
        self.request.known.apply(&mut finding, &builder)?;
        Ok(Some(finding))
    }

    /// Writes the report of `finding` if one is wanted and its id has none, and keeps the finding for
    /// the failures that are `alike`.
    fn report(
        &self,
        mut finding: Finding,
        alike: Option<String>,
        builder: &Builder,
        matrix: &Matrix,
    ) -> Result<Triaged> {
        // The lock also keeps two workers from writing one folder.
        let mut triaged = lock(&self.triaged);
        let builder = builder.with_config(finding.config.clone());
        let folder = match (triaged.get(&finding.id), &self.request.out) {
            (Some((_, folder)), _) => folder.clone(),
            (None, out) => out
                .as_ref()
                .map(|it| write_finding(&mut finding, &builder, matrix, it))
                .transpose()?,
        };
        for id in alike.into_iter().chain([finding.id.clone()]) {
            triaged.entry(id).or_insert_with(|| (finding.clone(), folder.clone()));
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
