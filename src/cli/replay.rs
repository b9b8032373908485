//! `wavesmith replay`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wavesmith::{Finding, Outcome};
use wavesmith_oracle::Class;
use wavesmith_toolchain::Config;

use super::matrix::MatrixArgs;
use super::{Status, show};

#[derive(clap::Args)]
#[command(
    after_help = "It uses each finding's own compiler and configuration unless others are given."
)]
pub struct Args {
    /// Findings' folders, or folders that hold them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matrix: MatrixArgs,
}

#[derive(Serialize)]
struct Replayed {
    id: String,
    title: String,
    class: Class,
    path: PathBuf,
    compiler: String,
    config: Config,
    outcome: Outcome,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let files = self
            .paths
            .iter()
            .map(|it| Finding::files_under(it))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let findings = files.iter().map(|it| Finding::load(it)).collect::<Result<Vec<_>>>()?;
        let named = self.matrix.named()?;
        let mut results = Vec::new();
        for (path, finding) in files.into_iter().zip(findings) {
            for point in self.matrix.points_for(&finding, named.as_ref())? {
                let outcome = point.replay(&finding)?;
                if !self.json {
                    let state = match &outcome {
                        Outcome::Fails => "still failing".into(),
                        Outcome::Passes => "fixed".into(),
                        other => other.to_string(),
                    };
                    show(format!("{}: {state} with {point}\n  {}", finding.id, finding.title))?;
                }
                results.push(Replayed {
                    id: finding.id.clone(),
                    title: finding.title.clone(),
                    class: finding.key.class,
                    path: path.clone(),
                    compiler: point.compiler.name().into(),
                    config: point.config,
                    outcome,
                });
            }
        }
        if self.json {
            show(format!("{:#}", serde_json::json!({ "format": 1, "results": results })))?;
        }
        let failing =
            results.iter().any(|it| it.outcome == Outcome::Fails && it.class == Class::Wrong);
        Ok(Status::of(
            failing,
            results.iter().any(|it| matches!(it.outcome, Outcome::Inconclusive(_))),
        ))
    }
}
