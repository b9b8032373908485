//! `wavesmith reduce`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wavesmith_oracle::Class;
use wavesmith_report::Stored;
use wavesmith_triage::{Failing, Finding, survey, survey_releases};

use super::{Status, show};
use crate::options::{KnownArgs, MatrixArgs};

#[derive(clap::Args)]
#[command(
    after_help = "It uses the finding's own compiler and configuration unless others are given. \
                        The finding as it was is kept as unreduced.json, and its report under earlier/. \
                        If other files are in the way, the results go to a new folder."
)]
pub struct Args {
    /// The finding's folder
    finding: PathBuf,
    #[command(flatten)]
    known: KnownArgs,
    #[command(flatten)]
    matrix: MatrixArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let (old, known) = (Finding::load(&self.finding)?, self.known.list()?);
        let builders = self.matrix.builders_for(&old, self.matrix.named()?.as_ref())?;
        let confirm = |it| Failing::confirm(it, &old.program, &old.symptom).transpose();
        let Some(failing) = builders.iter().find_map(confirm).transpose()? else {
            let (id, builder) = (&old.id, &builders[0]);
            bail!("{id} does not fail in that way with {builder}, so there is nothing to reduce.");
        };
        writeln!(io::stderr(), "Reducing {} with {}", old.id, failing.builder)?;
        let builder = failing.builder.clone();
        let mut new = failing.triage(true, None)?;
        let builder = builder.with_config(new.config.clone());
        survey(std::slice::from_mut(&mut new), &builder.neighbours(&self.matrix.axes()))?;
        let installed = self.matrix.compilers.machine.installed()?;
        survey_releases(std::slice::from_mut(&mut new), &builder, &installed)?;
        (new.count, new.origin) = (old.count, old.origin);
        known.apply(&mut new, &builder)?;
        new.suspect_functions(&builder)?;

        let folder = wavesmith_report::make_room(&old, &Finding::file_at(&self.finding))?;
        let original = folder.join("unreduced.json");
        if !original.exists() {
            old.write(&original).context("cannot keep the unreduced finding")?;
        }
        wavesmith_report::write(&new, &builder, &folder)?;
        show(format!("{}\n{}", new.title, folder.join("report.md").display()))?;
        Ok(Status::of(new.key.class == Class::Wrong, false))
    }
}
