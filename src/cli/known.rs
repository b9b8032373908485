//! `wavesmith known`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wavesmith_report::Stored;
use wavesmith_triage::Finding;
use wavesmith_triage::known::{self, Known, KnownList};

use super::bisect::ranges;
use super::{Status, show, table};
use crate::options::{KnownArgs, MatrixArgs, variant};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the known bugs
    List(KnownArgs),
    /// Record a finding as a known bug, or add it to the known bug of that name
    Add(Box<Add>),
}

#[derive(clap::Args)]
pub struct Add {
    /// The finding's folder
    finding: PathBuf,
    /// The folder of known bugs, to be given to --known later
    #[arg(long, value_name = "DIR", default_value = "known")]
    to: PathBuf,
    /// The bug's name [default: the finding's id]
    #[arg(long)]
    name: Option<String>,
    /// What is wrong, in a line [default: the finding's title]
    #[arg(long)]
    title: Option<String>,
    /// A link to a public report. May be repeated
    #[arg(long, value_name = "URL")]
    link: Vec<String>,
    /// open, fixed or wont-fix [default: open]
    #[arg(long, value_parser = variant::<known::Status>)]
    status: Option<known::Status>,
    /// The major versions of clang that have the bug, besides the finding's
    #[arg(long, value_delimiter = ',', value_name = "N")]
    affected: Vec<u32>,
    #[command(flatten)]
    matrix: MatrixArgs,
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::List(args) => list(&args.list()?)?,
            Self::Add(add) => add.run()?,
        }
        Ok(Status::Clean)
    }
}

fn list(known: &KnownList) -> Result<()> {
    let mut table = table(["name", "status", "clang", "title"]);
    for Known { name, status, affected, title, .. } in known.entries() {
        table.add_row([name.clone(), status.to_string(), ranges(affected), title.clone()]);
    }
    show(table.trim_fmt())
}

impl Add {
    /// A test is made from the finding's cause, which the files of release 0.1.0 lack.
    fn with_cause(&self, finding: &Finding) -> Result<Finding> {
        if !finding.reduced || finding.is_diagnosed() || finding.key.names_cause() {
            return Ok(finding.clone());
        }
        let builders = self.matrix.builders_for(finding, self.matrix.named()?.as_ref())?;
        let diagnosed = builders.iter().find_map(|it| finding.rediagnose(it).transpose());
        diagnosed.with_context(|| {
            format!(
                "{} does not fail with {}, so its cause cannot be found. Name a compiler that has the bug with --compiler.",
                finding.id, builders[0]
            )
        })?
    }

    fn run(self) -> Result<()> {
        let finding = Finding::load(&self.finding)?;
        let name = self.name.as_ref().unwrap_or(&finding.id);
        let (file, mut known) = Known::with_finding(&self.to, name, &self.with_cause(&finding)?)?;
        known.title = self.title.unwrap_or(known.title);
        known.status = self.status.unwrap_or(known.status);
        known.add_details(self.link, self.affected);
        fs_err::create_dir_all(&self.to)?;
        known.write(&file)?;
        show(format!("Wrote {}", file.display()))?;
        crate::note(format_args!("To use it, run with --known {}", self.to.display()));
        Ok(())
    }
}
