//! `wavesmith merge`.

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::common::summary;
use crate::options::percentage;

#[derive(clap::Args)]
#[command(
    after_help = "It needs no compiler. If there is no new finding, it exits with 3 if a shard is missing or unfinished."
)]
pub struct Args {
    /// The shards' folders
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Exit with 3 if more than this share of any configuration is inconclusive [default: the first shard's]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    max_inconclusive: Option<f64>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let merged = wavesmith_campaign::merge(&self.folders, &self.out, self.max_inconclusive)?;
        summary::show(&merged, self.json)
    }
}
