//! `wavesmith bisect`. It tries every compiler, since bugs come and go more than once.

use std::path::PathBuf;

use anyhow::Result;
use wavesmith_oracle::Class;
use wavesmith_runner::Outcome;
use wavesmith_triage::{Finding, Replay};

use super::{Status, show};
use crate::options::MatrixArgs;

#[derive(clap::Args)]
#[command(after_help = "With no --compiler it tries every release of clang, or for SYCL of DPC++.")]
pub struct Args {
    /// The finding's folder
    finding: PathBuf,
    #[command(flatten)]
    matrix: MatrixArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let finding = Finding::load(&self.finding)?;
        let releases = || self.matrix.releases(finding.config.lang);
        let matrix = self.matrix.named()?.map_or_else(releases, Ok)?;
        let mut builders = self.matrix.builders_for(&finding, Some(&matrix))?;
        builders.sort_by(|a, b| a.compiler.version().cmp(b.compiler.version()));
        show(&finding.title)?;
        let (mut bad, mut good, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for builder in builders {
            let replay = Replay::of(&finding, &builder)?;
            show(format!("  {builder}: {replay}"))?;
            let releases = match replay.outcome {
                Outcome::Fails => &mut bad,
                Outcome::Passes => &mut good,
                Outcome::Inconclusive(_) => &mut unknown,
            };
            releases.push(builder.compiler.version().major);
        }
        // A release is good only if it passes in every configuration that was tried.
        good.retain(|it| !bad.contains(it) && !unknown.contains(it));
        if !unknown.is_empty() {
            show(format!("No verdict: {}", ranges(&unknown)))?;
        }
        show(format!("Bad releases: {}\nGood releases: {}", ranges(&bad), ranges(&good)))?;
        Ok(Status::of(!bad.is_empty() && finding.key.class == Class::Wrong, !unknown.is_empty()))
    }
}

/// Ascending numbers as "15, 18-22".
pub fn ranges(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|a, b| b.saturating_sub(*a) <= 1).map(|run| {
        match (run[0], run[run.len() - 1]) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        }
    });
    if numbers.is_empty() { "none".into() } else { runs.collect::<Vec<_>>().join(", ") }
}
