//! `wavesmith report`.

use std::path::PathBuf;

use anyhow::Result;
use wavesmith_report::Stored;
use wavesmith_report::summary::Summary;

use super::common::summary;
use super::{Status, show};
use crate::options::{KnownArgs, MachineArgs};

#[derive(clap::Args)]
#[command(
    after_help = "It needs no compiler, and writes report.html, summary.md and junit.xml in DIR. `run` writes them too when it ends.\n\n\
                  With --baseline, it exits as `run --baseline` would have. It replays reproducers on those of the two \
                  campaigns' compilers that are still here, and downloads none. Give it the campaign's --known and --no-known."
)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
    /// An earlier campaign to compare it with
    #[arg(long, value_name = "EARLIER")]
    baseline: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    known: KnownArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let Some(earlier) = &self.baseline else {
            let page = wavesmith_report::write_overviews(&self.dir)?.display().to_string();
            show(if self.json { Summary::load(&self.dir)?.to_json()? } else { page })?;
            return Ok(Status::Clean);
        };
        let (known, store) = (self.known.list()?, self.machine.store()?);
        let compared = wavesmith_campaign::compare_finished(&self.dir, earlier, &known, &store)?;
        wavesmith_report::write_overviews_of(&compared, &self.dir)?;
        summary::show(&compared, self.json)
    }
}
