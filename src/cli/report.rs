//! `wavesmith report`.

use std::path::PathBuf;

use anyhow::Result;

use super::{Status, show};

#[derive(clap::Args)]
#[command(
    after_help = "It needs no compiler, and writes report.html, summary.md and junit.xml in DIR. `run` writes them too when it ends."
)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        show(wavesmith_report::write_overviews(&self.dir)?.display())?;
        Ok(Status::Clean)
    }
}
