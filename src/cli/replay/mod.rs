//! `wavesmith replay`.

mod git_bisect;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wavesmith_campaign::corpus::{self, FuzzInput};
use wavesmith_campaign::harness::Harness;
use wavesmith_oracle::Class;
use wavesmith_runner::{Builder, Matrix, Outcome, Steering};
use wavesmith_toolchain::Config;
use wavesmith_triage::known::{KnownList, Label};
use wavesmith_triage::{Finding, Flaky, Replay};

use super::{Status, show};
use crate::note;
use crate::options::{KnownArgs, MatrixArgs};

#[derive(clap::Args)]
#[command(
    after_help = "It uses each finding's own compiler and configuration unless others are given."
)]
pub struct Args {
    /// Findings' folders, inputs of a corpus, or folders that hold either
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Exit with 1 only for a failure that the known list does not explain
    #[arg(long)]
    allow_known: bool,
    #[command(flatten)]
    known: KnownArgs,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bisect: git_bisect::Args,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    flaky: Option<Flaky>,
    known: Option<Label>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resembles: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        if self.bisect.git_bisect {
            return self.bisect.run(&self.paths, &self.matrix);
        }
        let (mut findings, mut inputs) = (Vec::new(), Vec::new());
        for path in &self.paths {
            let here = corpus::inputs_under(path)?;
            let files = match here.is_empty() {
                true => Finding::files_under(path)?,
                false if path.is_dir() => Finding::files_under(path).unwrap_or_default(),
                false => Vec::new(),
            };
            for file in files {
                findings.push((Finding::load(&file)?, file));
            }
            inputs.extend(here);
        }
        let (named, known) = (self.matrix.named()?, self.known.list()?);
        let mut results = self.replay_findings(findings, named.as_ref(), &known)?;
        if !inputs.is_empty() {
            let matrix = named.map_or_else(|| self.matrix.matrix(), Ok)?;
            let steering = Steering::default();
            let harness = Harness::new(&matrix, &steering, &known)?;
            results.extend(self.replay_inputs(&inputs, &harness)?);
        }
        if self.json {
            show(format!("{:#}", serde_json::json!({ "format": 1, "results": results })))?;
        }
        let counts =
            |it: &&Replayed| !self.allow_known || it.known.as_ref().is_none_or(|it| it.returned);
        let fails = |it: &Replayed| it.outcome == Outcome::Fails && it.class == Class::Wrong;
        let inconclusive = results.iter().any(|it| matches!(it.outcome, Outcome::Inconclusive(_)));
        Ok(Status::of(results.iter().filter(counts).any(fails), inconclusive))
    }

    fn replay_findings(
        &self,
        mut findings: Vec<(Finding, PathBuf)>,
        named: Option<&Matrix>,
        known: &KnownList,
    ) -> Result<Vec<Replayed>> {
        // A corpus has findings in every language, and one compiler seldom speaks them all.
        let unspoken = |it: &Finding| named.and_then(|matrix| matrix.require(it.config.lang).err());
        if findings.iter().all(|(it, _)| unspoken(it).is_some()) {
            findings.first().and_then(|(it, _)| unspoken(it)).map_or(Ok(()), Err)?;
        }
        let is_asked_for = |it: &Finding| match &self.matrix.lang[..] {
            // The question is then what is new in these compilers, and not what is fixed.
            [] => !self.allow_known,
            chosen => chosen.contains(&it.config.lang),
        };
        let left_out =
            findings.extract_if(.., |(it, _)| unspoken(it).is_some() && !is_asked_for(it));
        for (Finding { id, config, .. }, _) in left_out {
            let lang = config.lang;
            note(format_args!("{id}: left out, since no compiler that was named compiles {lang}"));
        }
        let mut results = Vec::new();
        for (finding, path) in findings {
            let id = &finding.id;
            if unspoken(&finding).is_some() {
                let reason = format!("no compiler that was named compiles {}", finding.config.lang);
                let result = Replayed::new(&finding, path, Outcome::Inconclusive(reason));
                self.tell(format!("{id}: {}\n  {}", result.outcome, result.described()))?;
                results.push(result);
                continue;
            }
            for builder in self.matrix.builders_for(&finding, named)? {
                let Replay { outcome, flaky } = Replay::of(&finding, &builder)?;
                let Finding { known, resembles, .. } =
                    known.relabel(&finding, &builder, &outcome)?;
                let result = Replayed::new(&finding, path.clone(), outcome).at(&builder);
                let result = Replayed { known, resembles, flaky, ..result };
                let state = match &result.outcome {
                    Outcome::Fails => "still failing".into(),
                    Outcome::Passes => "fixed".into(),
                    other => other.to_string(),
                };
                let flaky = flaky.map(|it| format!(" ({it})")).unwrap_or_default();
                self.tell(format!(
                    "{id}: {state} with {builder}{flaky}\n  {}",
                    result.described()
                ))?;
                results.push(result);
            }
        }
        Ok(results)
    }

    /// A result for each failure, and each check that was not made. The inputs that pass are only counted.
    fn replay_inputs(
        &self,
        inputs: &[(PathBuf, FuzzInput)],
        harness: &Harness,
    ) -> Result<Vec<Replayed>> {
        let (mut results, mut passed) = (Vec::new(), 0);
        for (path, fuzz_input) in inputs {
            let attempt = harness.check(fuzz_input)?;
            passed += usize::from(attempt.is_pass());
            let (builder, first) = (&attempt.builder, results.len());
            for occurrence in &attempt.occurrences {
                let finding = harness.identify(occurrence)?;
                results.push(Replayed::new(&finding, path.clone(), Outcome::Fails).at(builder));
            }
            let unchecked = attempt.unchecked.into_iter().filter(|it| !it.is_consequence());
            results.extend(unchecked.map(|it| Replayed {
                id: String::new(),
                title: "An input of the corpus".into(),
                class: Class::Wrong,
                path: path.clone(),
                compiler: builder.compiler.name().into(),
                config: builder.config.clone(),
                outcome: Outcome::Inconclusive(it.reason),
                flaky: None,
                known: None,
                resembles: Vec::new(),
            }));
            for result in &results[first..] {
                let (outcome, described) = (&result.outcome, result.described());
                self.tell(format!("{}: {outcome} with {builder}\n  {described}", path.display()))?;
            }
        }
        self.tell(format!("{passed} of {} inputs pass.", inputs.len()))?;
        Ok(results)
    }

    fn tell(&self, text: String) -> Result<()> {
        if self.json { Ok(()) } else { show(text) }
    }
}

impl Replayed {
    fn new(finding: &Finding, path: PathBuf, outcome: Outcome) -> Self {
        Self {
            id: finding.id.clone(),
            title: finding.title.clone(),
            class: finding.key.class,
            path,
            compiler: finding.compiler.name.clone(),
            config: finding.config.clone(),
            outcome,
            flaky: None,
            known: finding.known.clone(),
            resembles: finding.resembles.clone(),
        }
    }

    fn at(self, builder: &Builder) -> Self {
        Self { compiler: builder.compiler.name().into(), config: builder.config.clone(), ..self }
    }

    fn described(&self) -> String {
        match self.outcome {
            Outcome::Fails if !self.resembles.is_empty() => {
                format!(
                    "{} (new, although it resembles {})",
                    self.title,
                    self.resembles.join(" and ")
                )
            }
            Outcome::Fails => format!("{} ({})", self.title, Label::describe(self.known.as_ref())),
            _ => self.title.clone(),
        }
    }
}
