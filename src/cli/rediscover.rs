//! `wavesmith rediscover`.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use wavesmith_campaign::{Schedule, Settings, fresh_seed};
use wavesmith_measure::rediscover::{
    self, Appearance, CampaignScore, Candidate, CaseScore, FinishedCampaign, KnownCase,
    PlannedCampaign, Score,
};
use wavesmith_report::Stored;
use wavesmith_runner::{Axes, Matrix};
use wavesmith_toolchain::{Compiler, Lang, Release, Store};
use wavesmith_triage::known::KnownList;

use super::common::progress::{CampaignBar, setup_notice};
use super::{Status, show, table};
use crate::note;
use crate::options::{CompilerArgs, KnownArgs, SteeringArgs, allotted_jobs, duration};

#[derive(clap::Args)]
#[command(
    after_help = "It chooses among the compilers that are named, or else among the releases of \
                        clang and the installed ones of DPC++. It exits with 3 unless every case \
                        is found in time."
)]
pub struct Args {
    /// A case's folder, a folder of them, or a built-in case's name [default: all the built-in cases]
    cases: Vec<PathBuf>,
    /// Only the cases in these languages: hip, hip-api, sycl
    #[arg(long, value_delimiter = ',')]
    lang: Vec<Lang>,
    /// The CPU time of each campaign, within which a case must appear
    #[arg(long, value_name = "TIME", default_value = "15m", value_parser = duration)]
    cpu_time: Duration,
    /// The seed of every campaign [default: a fresh one for each, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many compilers run at once [default: the CPUs allotted]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the campaigns that would be run, without running them
    #[arg(long)]
    plan: bool,
    /// Score the finished campaigns in or under these folders, without running any
    #[arg(long, value_name = "DIR", num_args = 1..)]
    #[arg(conflicts_with_all = ["seed", "jobs", "plan", "out", "specs", "SteeringArgs"])]
    from: Vec<PathBuf>,
    #[command(flatten)]
    known: KnownArgs,
    /// The folder for the campaigns and the score
    #[arg(long, value_name = "DIR", default_value = "wavesmith-rediscovery")]
    out: PathBuf,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compilers: CompilerArgs,
    #[command(flatten)]
    steering: SteeringArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let (cases, known) = (self.cases()?, self.known.list()?);
        let score = if self.from.is_empty() {
            let named = self.compilers.named()?;
            let plan =
                rediscover::plan(&cases, &candidates(&named, &self.compilers.machine.store()?));
            ensure!(
                !plan.is_empty(),
                "no available compiler has any of these cases. Name one that does with --compiler, such as {}.",
                cases[0].bad[0]
            );
            if self.plan {
                let as_json =
                    serde_json::to_string_pretty(&json!({ "format": 1, "campaigns": plan }))?;
                show(if self.json { as_json } else { plan_text(&plan) })?;
                return Ok(Status::Clean);
            }
            self.run_plan(&plan, &named, &cases, &known)?
        } else {
            let found = self.from.iter().map(|it| FinishedCampaign::under(it));
            let found = found.collect::<Result<Vec<_>>>()?;
            Score::new(&cases, &found.concat(), &known, self.cpu_time)
        };
        show(if self.json { score.to_json()? } else { score_text(&score) })?;
        Ok(Status::of(false, score.rediscovered < score.cases.len()))
    }

    fn cases(&self) -> Result<Vec<KnownCase>> {
        let named = &self.cases;
        let mut cases =
            if named.is_empty() { KnownCase::built_in()? } else { KnownCase::gather(named)? };
        cases.retain(|it| self.lang.is_empty() || self.lang.contains(&it.lang));
        ensure!(!cases.is_empty(), "no case is in the languages of --lang. Leave it out.");
        Ok(cases)
    }

    /// Runs the campaigns one after another, so that each one's CPU time can be measured.
    fn run_plan(
        &self,
        plan: &[PlannedCampaign],
        named: &[Compiler],
        cases: &[KnownCase],
        known: &KnownList,
    ) -> Result<Score> {
        // An error in the set-up should show now, and not after the first campaigns have run.
        let all =
            plan.iter().map(|it| self.settings(it, named, known)).collect::<Result<Vec<_>>>()?;
        let (mut finished, mut score) = (Vec::new(), Score::new(cases, &[], known, self.cpu_time));
        for (planned, mut settings) in plan.iter().zip(all) {
            settings.until.retain(|it| !score.has_found(it));
            if settings.until.is_empty() {
                continue;
            }
            note(format_args!("{planned}, for {}", listed(&settings.until)));
            let deadline = settings.start_clock();
            let bar = CampaignBar::new(&settings, &deadline, setup_notice());
            let summary = wavesmith_campaign::run(&settings, &deadline, &bar)?;
            finished.push(FinishedCampaign { folder: settings.out.clone(), summary });
            score = Score::new(cases, &finished, known, self.cpu_time);
            score.save(&self.out)?;
        }
        Ok(score)
    }

    fn settings(
        &self,
        planned: &PlannedCampaign,
        named: &[Compiler],
        known: &KnownList,
    ) -> Result<Settings> {
        let (steering, seed) = (self.steering.steering()?, self.seed.map_or_else(fresh_seed, Ok)?);
        let compiler = match named.iter().find(|it| it.name() == planned.compiler) {
            Some(compiler) => compiler.clone(),
            None => self.compilers.resolve(&planned.compiler.parse()?)?,
        };
        let axes = Axes {
            langs: vec![planned.lang],
            archs: Vec::from_iter(planned.gpu.map(|it| it.arch)),
            waves: Vec::from_iter(planned.gpu.map(|it| it.wave)),
            flags: planned.flags.clone(),
            ..Axes::default()
        };
        let matrix = Matrix::new(vec![compiler], axes)?;
        Schedule::steered(&matrix, &steering)?;
        Ok(Settings {
            steering,
            seed: Some(seed),
            cpu_time: Some(self.cpu_time),
            until: planned.cases.clone(),
            jobs: self.jobs.map_or_else(allotted_jobs, Ok)?,
            known: known.clone(),
            ..Settings::new(matrix, self.out.join(planned.folder_name(seed)))
        })
    }
}

/// DPC++ is installed only when asked for, so it is a candidate only if it is there or named.
fn candidates(named: &[Compiler], store: &Store) -> Vec<Candidate> {
    if !named.is_empty() {
        return named.iter().map(Candidate::from).collect();
    }
    let installed = store.installed();
    let releases = Release::all().filter(|it| it.licence().is_none() || installed.contains(it));
    releases.map(|it| Candidate::from(&it)).collect()
}

fn listed(names: &BTreeSet<String>) -> String {
    Vec::from_iter(names.iter().map(String::as_str)).join(", ")
}

fn plan_text(plan: &[PlannedCampaign]) -> String {
    let line = |it: &PlannedCampaign| format!("{it}: {}\n", listed(&it.cases));
    plan.iter().map(line).collect()
}

fn score_text(score: &Score) -> String {
    let mut cases = table(["case", "status", "CPU s", "kernel", "compiler", "seed"]);
    for CaseScore { name, status, has_keys, first, .. } in &score.cases {
        let note = if *has_keys { "" } else { " (no known key)" };
        let when = first.iter().flat_map(|Appearance { seen, seed, .. }| {
            let kernel = seen.kernel.map_or("set-up".into(), |it| it.to_string());
            [format!("{:.0}", seen.cpu_seconds), kernel, seen.compiler.clone(), seed.to_string()]
        });
        cases.add_row([name.clone(), format!("{status}{note}")].into_iter().chain(when));
    }
    let (found, all, budget) = (score.rediscovered, score.cases.len(), score.budget_seconds);
    let total = format!("Rediscovered {found} of {all} cases within {budget:.0} CPU seconds.");
    let campaigns = score.campaigns.iter().map(campaign_text);
    Vec::from_iter(campaigns.chain([cases.trim_fmt(), total])).join("\n\n")
}

fn campaign_text(campaign: &CampaignScore) -> String {
    let CampaignScore { path, seed, compilers, flags, steering, kernels, cpu_seconds, unlabelled } =
        campaign;
    let options = [compilers.join(", "), flags.join(" "), steering.to_string()];
    let options = Vec::from_iter(options.into_iter().filter(|it| !it.is_empty())).join(" ");
    let mut lines = vec![format!(
        "{}: {options}, seed {seed}, {kernels} kernels in {cpu_seconds:.0} CPU s",
        path.display()
    )];
    lines.extend(unlabelled.iter().map(|Appearance { id, title, class, seen, .. }| {
        format!("  unlabelled at {:.0} s, {class}: {id}  {title}", seen.cpu_seconds)
    }));
    lines.join("\n")
}
