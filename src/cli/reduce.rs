//! `wavesmith reduce`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wavesmith::options::{KnownArgs, MatrixArgs};
use wavesmith_oracle::Class;
use wavesmith_triage::{Failing, Finding};

use super::{Status, show};

#[derive(clap::Args)]
#[command(
    after_help = "It uses the finding's own compiler and configuration unless others are given. \
                        The case as it was is kept as unreduced.json, and its report under earlier/. \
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
        let confirmed = builders
            .iter()
            .filter_map(|it| Failing::confirm(it, &old.case, &old.symptom).transpose())
            .next();
        let Some(failing) = confirmed.transpose()? else {
            bail!(
                "{} does not fail in that way with {}, so there is nothing to reduce.",
                old.id,
                builders[0]
            );
        };
        writeln!(io::stderr(), "Reducing {} with {}", old.id, failing.builder)?;
        let (reduced, blame) = wavesmith_triage::shed_needless(failing)?.investigate()?;
        let builder = reduced.builder.clone();
        let mut new =
            reduced.into_finding(Some(blame), &builder.neighbours(&self.matrix.axes()))?;
        wavesmith_triage::state_needs(&mut new);
        (new.count, new.origin) = (old.count, old.origin);
        known.apply(&mut new);

        let folder = wavesmith_report::make_room(&old, &Finding::file_at(&self.finding))?;
        let original = folder.join("unreduced.json");
        if !original.exists() {
            old.save(&original).context("cannot keep the unreduced case")?;
        }
        wavesmith_report::write(&new, &builder, &folder)?;
        show(format!("{}\n{}", new.title, folder.join("report.md").display()))?;
        Ok(Status::of(new.key.class == Class::Wrong, false))
    }
}
