//! `wavesmith completions`.

use anyhow::Result;
use clap_complete::Shell;

use super::{Cli, Status, show};

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::with_help(), "wavesmith", &mut script);
        show(String::from_utf8(script)?)?;
        Ok(Status::Clean)
    }
}
