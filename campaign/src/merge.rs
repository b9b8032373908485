//! Merges the shards of a campaign.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavesmith_report::summary::{BlockCoverage, FindingEntry, Shards, Summary};
use wavesmith_storage::{Stored, files_under, finding_folder, is_same_folder};
use wavesmith_triage::Finding;

use crate::corpus::Corpus;
use crate::folder::OutputFolder;
use crate::state::State;

/// Merges the shards in `folders`, and writes to `out` the results that a single run over all their
/// kernels would have given. No compiler is needed.
pub fn merge(folders: &[PathBuf], out: &Path, max_inconclusive: Option<f64>) -> Result<Summary> {
    let mut shards = load(folders, out)?;
    shards.iter_mut().for_each(|(_, it)| it.include_untriaged());
    let count = shards.first().context("there is nothing to merge")?.1.shard.count;
    let numbers = |wanted: fn(&State) -> bool| {
        Vec::from_iter(shards.iter().filter(|(_, it)| wanted(it)).map(|(_, it)| it.shard.number))
    };
    let (present, unfinished) = (numbers(|_| true), numbers(|it| !it.summary.finished));
    let missing = Vec::from_iter((1..=count).filter(|it| present.binary_search(it).is_err()));

    let (first, mut merged) = shards[0].clone();
    let mut best_folders = BTreeMap::from_iter(merged.records.keys().map(|id| (id.clone(), first)));
    for (folder, shard) in &shards[1..] {
        best_folders.extend(merged.merge(shard.clone()).into_iter().map(|id| (id, *folder)));
    }
    let coverages =
        shards.iter().filter_map(|(folder, it)| it.feedback.coverage_in(folder).transpose());
    let coverage = coverages.collect::<Result<Vec<_>>>()?.into_iter().reduce(|mut all, it| {
        all.absorb(&it);
        all
    });
    merged.list_findings(out);
    let summary = &mut merged.summary;
    summary.coverage.compiler =
        coverage.as_ref().map(|it| it.totals(summary.steering.aim.is_some()));
    summary.finished = missing.is_empty() && unfinished.is_empty();
    summary.shards = Some(Shards { count, present, unfinished, missing });
    summary.max_inconclusive = max_inconclusive.unwrap_or(summary.max_inconclusive);
    summary.conclude();
    let best = |entry: &FindingEntry| {
        let finding =
            Finding::load(&finding_folder(best_folders[&entry.id], &entry.id).join(Finding::FILE))?;
        Ok(Finding { count: entry.count, ..finding })
    };
    let findings = summary.all_findings().map(best).collect::<Result<Vec<_>>>()?;

    let folder = OutputFolder::lock(out)?;
    // This refuses a folder that holds damaged or foreign files.
    folder.load_state()?;
    folder.clear(&Corpus::default())?;
    summary.write(&out.join(Summary::FILE))?;
    // `wavesmith reduce` may have changed the id in a finding's file, but not its folder's name.
    for (FindingEntry { id, .. }, finding) in summary.all_findings().zip(findings) {
        copy(&finding_folder(best_folders[id], id), &finding_folder(out, id))?;
        finding.write(&finding_folder(out, id).join(Finding::FILE))?;
    }
    coverage.map(|it| it.write(&out.join(BlockCoverage::FILE))).transpose()?;
    merged.write_undecided(out)?;
    wavesmith_report::write_overviews(out)?;
    Ok(merged.summary)
}

/// Loads each shard's state, in the order of the shards. They must all belong to one campaign.
fn load<'a>(folders: &'a [PathBuf], out: &Path) -> Result<Vec<(&'a Path, State)>> {
    let mut shards: Vec<(&Path, State)> = Vec::new();
    for folder in folders {
        let name = folder.display();
        ensure!(
            !is_same_folder(folder, out),
            "{name} is both a shard and --out. Choose another folder for the result."
        );
        ensure!(
            folder.join(State::FILE).exists(),
            "{name} has no {}. Name the folders that `wavesmith run --shard I/N --out` wrote.",
            State::FILE
        );
        if folder.join(Summary::FILE).exists() {
            Summary::load(folder)?;
        }
        let state = State::load(folder)?;
        for (other, earlier) in &shards {
            let (there, here) = (format!("in {}", other.display()), format!("in {name}"));
            let (one, another) = (earlier.shard, state.shard);
            if let Some(conflict) = earlier.parameters.conflict(&state.parameters, &there, &here) {
                bail!("these are not shards of one campaign: {conflict}.");
            }
            ensure!(
                one.count == another.count,
                "these are not shards of one campaign: --shard is {one} {there} and {another} {here}."
            );
            ensure!(one != another, "shard {one} is both {there} and {here}. Leave one out.");
        }
        shards.push((folder, state));
    }
    shards.sort_by_key(|(_, it)| it.shard.number);
    Ok(shards)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in files_under(from)? {
        let target = to.join(file.strip_prefix(from)?);
        fs_err::create_dir_all(target.parent().unwrap_or(to))?;
        fs_err::copy(file, target)?;
    }
    Ok(())
}
