//! The options that choose the known bugs.

use std::path::PathBuf;

use anyhow::Result;
use wavesmith_triage::known::KnownList;

/// Which bugs do not count as new.
#[derive(clap::Args)]
#[command(about = None)]
pub struct KnownArgs {
    /// A file with another known bug, or a folder of such files. May be repeated
    #[arg(long = "known", value_name = "PATH")]
    known: Vec<PathBuf>,
    /// Leave out the known bugs that come with wavesmith
    #[arg(long)]
    no_known: bool,
}

impl KnownArgs {
    /// Loads the known bugs.
    pub fn list(&self) -> Result<KnownList> {
        let mut list = if self.no_known { KnownList::default() } else { KnownList::built_in()? };
        self.known.iter().try_for_each(|path| list.add(path))?;
        Ok(list)
    }
}
