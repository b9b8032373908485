//! Triages each reproducer of `corpus/labels.toml`, and compares the result with its labels:
//! `cargo bench --bench causes -- [FILTER]...`. It fails if a wrong pass or a wrong bug is named.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use wavesmith_measure::causes::{Labels, Scores, measure};
use wavesmith_storage::Stored;
use wavesmith_triage::known::KnownList;

#[derive(Parser)]
struct Args {
    /// Measure only the reproducers whose bug, file or options contain one of these
    filters: Vec<String>,
    /// Leave out those that contain one of these
    #[arg(long, value_delimiter = ',')]
    skip: Vec<String>,
    /// Reduce each reproducer before its cause is looked for, as a campaign would
    #[arg(long)]
    reduce: bool,
    /// Write each finding to a numbered file in this folder
    #[arg(long)]
    out: Option<PathBuf>,
    /// The folder with the labels, the reproducers and the known bugs
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus"))]
    corpus: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<ExitCode> {
    let Args { filters, skip, reduce, out, corpus, .. } = Args::parse();
    let Labels(mut reproducers) = Labels::load(&corpus)?;
    let unbuilt = reproducers.extract_if(.., |it| !it.can_be_built()).count();
    println!("{unbuilt} reproducers need a build of main, and are not measured.");
    reproducers.retain(|it| {
        let name = format!("{} {it}", it.bug);
        let has_any = |words: &[String]| words.iter().any(|word| name.contains(word));
        (filters.is_empty() || has_any(&filters)) && !has_any(&skip)
    });
    ensure!(!reproducers.is_empty(), "no reproducer matches the filters");
    let mut known = KnownList::default();
    known.add(&corpus.join("known"))?;
    out.iter().try_for_each(fs_err::create_dir_all)?;
    let mut all = Vec::new();
    for reproducer in &reproducers {
        match measure(reproducer, &known, reduce) {
            Ok(measured) => {
                println!("{measured}");
                let name = format!("{:03}-{}.json", all.len(), reproducer.bug);
                out.iter().try_for_each(|it| measured.finding.write(&it.join(&name)))?;
                all.push(measured);
            }
            Err(error) => println!("{}: ERROR: {error:#}", reproducer.bug),
        }
    }
    let (scores, missing) = (Scores::of(&all), reproducers.len() - all.len());
    println!("\n{scores}");
    ensure!(missing == 0, "{missing} of the reproducers could not be measured");
    Ok(ExitCode::from(u8::from(scores.misleads())))
}
