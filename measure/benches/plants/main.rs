//! Plants each bug of `plants.toml` in clang 23, fuzzes the result, and measures whether the bug is
//! reported as new and only once: `cargo bench --bench plants -- [FILTER]...`.
//!
//! A finding is the plant's if plain clang passes its reproducer. A known finding can also hide the
//! plant behind the reproducer of a real bug, so the same kernels are then run on plain clang too.

mod campaign;
mod plant;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use campaign::{Campaigns, Finding, Summary};
use clap::Parser;
use plant::Plant;
use wavesmith_toolchain::{Silent, Store};

/// A plant may give this many findings, since one fault can have two symptoms.
const MOST_FINDINGS: usize = 2;

#[derive(Parser)]
struct Args {
    /// Plant only the bugs whose names contain one of these
    filters: Vec<String>,
    /// The binary to measure
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/release/wavesmith"))]
    wavesmith: PathBuf,
    /// The file of plants
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/plants/plants.toml"))]
    plants: PathBuf,
    /// Decides every kernel and input
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The folder in which each run keeps its campaigns
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/plants"))]
    out: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// What a campaign made of one plant.
#[derive(Default)]
struct Outcome {
    /// The findings that the plant caused, each of which has an id of its own.
    findings: usize,
    /// The triaged kernels of those findings.
    kernels: usize,
    /// The known bugs that it was taken for.
    labels: Vec<String>,
    /// The passes that were named, although the fault lies outside all of them.
    passes: BTreeSet<String>,
    cpu_seconds: f64,
}

impl Outcome {
    fn meets_targets(&self) -> bool {
        (1..=MOST_FINDINGS).contains(&self.findings) && self.labels.is_empty()
    }
}

fn main() -> Result<ExitCode> {
    let Args { filters, wavesmith, plants, seed, out, .. } = Args::parse();
    let mut plants = Plant::load_all(&plants)?;
    plants.retain(|name, _| filters.is_empty() || filters.iter().any(|it| name.contains(it)));
    ensure!(!plants.is_empty(), "no plant matches the filters");
    let clang = Store::user()?.resolve(&"clang@23".parse()?, &Silent)?;
    let campaigns = Campaigns { wavesmith, seed };
    fs_err::create_dir_all(&out)?;
    let out = tempfile::Builder::new().prefix("run-").tempdir_in(std::path::absolute(out)?)?.keep();

    println!("{:24} kernels findings CPU s  labelled known; passes named", "plant");
    let (mut overlapping, mut others) = (Vec::new(), Vec::new());
    for (name, plant) in &plants {
        let outcome = measure(plant, &campaigns, clang.path(), &out.join(name))?;
        let Outcome { kernels, findings, cpu_seconds, .. } = outcome;
        let labels = outcome.labels.join(", ");
        let passes = Vec::from_iter(outcome.passes.iter().cloned()).join(", ");
        println!("{name:24} {kernels:7} {findings:8} {cpu_seconds:5.0}  {labels}; {passes}");
        if plant.resembles.is_some() { &mut overlapping } else { &mut others }.push(outcome);
    }
    print_totals("overlap a known bug", &overlapping);
    print_totals("do not", &others);
    println!("The campaigns are in {}.", out.display());
    let succeeds = overlapping.iter().chain(&others).all(Outcome::meets_targets);
    Ok(ExitCode::from(u8::from(!succeeds)))
}

fn measure(plant: &Plant, campaigns: &Campaigns, clang: &Path, folder: &Path) -> Result<Outcome> {
    fs_err::create_dir(folder)?;
    let run = |compiler: &Path, name| campaigns.run(compiler, plant, &folder.join(name));
    let Summary { findings, cpu_seconds } = run(&plant.install(clang, folder)?, "planted")?;
    let mut outcome =
        Outcome { cpu_seconds: cpu_seconds.compiler + cpu_seconds.own, ..Outcome::default() };
    let mut plain = None;
    for finding in &findings {
        if campaigns.passes(clang, finding)? {
            outcome.passes.extend(finding.pass()?);
        } else if finding.known.is_none() {
            continue;
        } else {
            let plain = match &plain {
                Some(summary) => summary,
                None => plain.insert(run(clang, "plain")?),
            };
            if !hides_plant(finding, plain)? {
                continue;
            }
        }
        outcome.findings += 1;
        outcome.kernels += finding.members()?.len();
        outcome.labels.extend(finding.known.iter().map(|it| it.name.clone()));
    }
    Ok(outcome)
}

/// Whether the finding of a real bug has taken in kernels that do not fail in the `plain` campaign.
fn hides_plant(finding: &Finding, plain: &Summary) -> Result<bool> {
    // Few kernels that break a rule are triaged, but all are counted. For a wrong value it is the
    // count that is an estimate.
    if finding.oracle != "value" {
        let same = plain.findings.iter().filter(|it| it.known == finding.known);
        return Ok(finding.count > same.map(|it| it.count).sum());
    }
    let mut failing = BTreeSet::new();
    for other in &plain.findings {
        failing.extend(other.members()?);
    }
    Ok(!finding.members()?.is_subset(&failing))
}

fn print_totals(kind: &str, outcomes: &[Outcome]) {
    let count = |holds: fn(&Outcome) -> bool| outcomes.iter().filter(|it| holds(it)).count();
    println!(
        "Of {} plants that {kind}, {} meet the targets. Never shown: {}. Labelled known: {}. \
         More than {MOST_FINDINGS} findings: {}. Blamed on a pass: {}.",
        outcomes.len(),
        count(Outcome::meets_targets),
        count(|it| it.findings == 0),
        count(|it| !it.labels.is_empty()),
        count(|it| it.findings > MOST_FINDINGS),
        count(|it| !it.passes.is_empty()),
    );
}
