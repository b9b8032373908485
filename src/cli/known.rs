//! `wavesmith known`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wavesmith::options::KnownArgs;
use wavesmith_triage::Finding;
use wavesmith_triage::known::{self, Known, KnownList};

use super::{Status, show, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the known bugs
    List(KnownArgs),
    /// Record a finding as a known bug, or add its key to one of that name
    Add(Add),
}

#[derive(clap::Args)]
pub struct Add {
    /// The finding's folder
    finding: PathBuf,
    /// The folder of known bugs, which --known then takes
    #[arg(long, value_name = "DIR", default_value = "known")]
    to: PathBuf,
    /// The bug's name [default: the finding's id]
    #[arg(long)]
    name: Option<String>,
    /// What is wrong, in a line [default: the finding's title]
    #[arg(long)]
    title: Option<String>,
    /// A public report. Repeats
    #[arg(long, value_name = "URL")]
    link: Vec<String>,
    /// open, fixed or wont-fix [default: open]
    #[arg(long, value_parser = status)]
    status: Option<known::Status>,
    /// The major versions of clang that have it, beside the finding's
    #[arg(long, value_delimiter = ',', value_name = "N")]
    affected: Vec<u32>,
}

fn status(text: &str) -> Result<known::Status, &'static str> {
    text.parse().map_err(|_| "use one of: open, fixed, wont-fix")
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
        table.add_row([
            name.clone(),
            status.to_string(),
            super::bisect::ranges(affected),
            title.clone(),
        ]);
    }
    show(table.trim_fmt())
}

impl Add {
    fn run(self) -> Result<()> {
        let finding = Finding::load(&self.finding)?;
        ensure!(
            finding.key.names_cause() || finding.reduced,
            "until it is reduced, this finding looks like any other wrong value. Run `wavesmith reduce` on it first."
        );
        let name = self.name.unwrap_or(finding.id);
        let plain =
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
        ensure!(plain, "`{name}` cannot name a file. Use letters, digits, - and _.");
        let (file, present) = entry_in(&self.to, &name)?;
        let mut known = present.unwrap_or_else(|| Known {
            name,
            title: finding.title,
            links: Vec::new(),
            status: known::Status::Open,
            affected: Vec::new(),
            keys: Vec::new(),
            cores: Vec::new(),
            others: Default::default(),
        });
        known.title = self.title.unwrap_or(known.title);
        known.status = self.status.unwrap_or(known.status);
        unite(&mut known.links, self.link);
        unite(&mut known.affected, self.affected.into_iter().chain([finding.compiler.major]));
        known.affected.sort_unstable();
        unite(&mut known.keys, [finding.key]);
        fs_err::create_dir_all(&self.to)?;
        known.save(&file)?;
        show(format!("Wrote {}", file.display()))?;
        Ok(writeln!(io::stderr(), "A run reads it when given --known {}", self.to.display())?)
    }
}

/// The file in `folder` for the bug called `name`, and that bug as a run with this folder would have
/// it. The file replaces a built-in bug of its name, so it must begin with all of that one.
fn entry_in(folder: &Path, name: &str) -> Result<(PathBuf, Option<Known>)> {
    let own = folder.is_dir().then(|| Known::load_all(folder)).transpose()?.unwrap_or_default();
    if let Some((file, known)) = own.into_iter().rfind(|(_, it)| it.name == name) {
        return Ok((file, Some(known)));
    }
    let file = folder.join(format!("{name}.json"));
    ensure!(!file.exists(), "{} holds another bug. Choose another --name.", file.display());
    Ok((file, KnownList::built_in()?.entries().iter().find(|it| it.name == name).cloned()))
}

/// Appends those that are new, and keeps the order that the file's author chose.
fn unite<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}
