//! Unites the shards of a campaign.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavesmith_report::summary::{FindingEntry, Shards, Summary};
use wavesmith_storage::{Stored, files_under};
use wavesmith_triage::Finding;

use super::folder::{folder_of, is_same};
use super::{Folder, Ledger};
use crate::corpus::Corpus;

/// Writes to `out` the results that one run of the kernels of all these shards would have. It needs no compiler.
pub fn merge(folders: &[PathBuf], out: &Path, max_inconclusive: Option<f64>) -> Result<Summary> {
    let mut parts = load(folders, out)?;
    parts.iter_mut().for_each(|(_, it)| it.show_untriaged());
    let count = parts.first().context("there is nothing to merge")?.1.shard.count();
    let numbers = |wanted: fn(&Ledger) -> bool| {
        Vec::from_iter(parts.iter().filter(|(_, it)| wanted(it)).map(|(_, it)| it.shard.number()))
    };
    let (present, unfinished) = (numbers(|_| true), numbers(|it| !it.summary.finished));
    let missing = Vec::from_iter((1..=count).filter(|it| present.binary_search(it).is_err()));

    let (first, mut whole) = parts[0].clone();
    let mut holders = BTreeMap::from_iter(whole.kept.keys().map(|id| (id.clone(), first)));
    for (folder, part) in &parts[1..] {
        holders.extend(whole.absorb(part.clone()).into_iter().map(|id| (id, *folder)));
    }
    whole.list_findings(out);
    let mut summary = whole.summary;
    summary.finished = missing.is_empty() && unfinished.is_empty();
    summary.shards = Some(Shards { count, present, unfinished, missing });
    summary.max_inconclusive = max_inconclusive.unwrap_or(summary.max_inconclusive);
    summary.conclude();
    let best = |entry: &FindingEntry| {
        let finding = Finding::load(&folder_of(holders[&entry.id], &entry.id).join(Finding::FILE))?;
        Ok(Finding { count: entry.count, ..finding })
    };
    let findings = summary.all_findings().map(best).collect::<Result<Vec<_>>>()?;

    let folder = Folder::claim(out)?;
    folder.ledger()?;
    folder.clear(&Corpus::default())?;
    summary.write(&out.join(Summary::FILE))?;
    // `reduce` gives a finding another id, and leaves its folder's name as it was.
    for (FindingEntry { id, .. }, finding) in summary.all_findings().zip(findings) {
        copy(&folder_of(holders[id], id), &folder_of(out, id))?;
        finding.save(&folder_of(out, id).join(Finding::FILE))?;
    }
    whole.inherited.write_beside(&summary, out)?;
    wavesmith_report::write_overviews(out)?;
    Ok(summary)
}

/// The ledgers in the order of their shards. Refuses any that are not parts of one campaign.
fn load<'a>(folders: &'a [PathBuf], out: &Path) -> Result<Vec<(&'a Path, Ledger)>> {
    let mut parts: Vec<(&Path, Ledger)> = Vec::new();
    for folder in folders {
        let name = folder.display();
        ensure!(
            !is_same(folder, out),
            "{name} is both a shard and --out. Choose another folder for the result."
        );
        ensure!(
            folder.join(Ledger::FILE).exists(),
            "{name} has no {}. Name the folders that `wavesmith run --shard I/N --out` wrote.",
            Ledger::FILE
        );
        if folder.join(Summary::FILE).exists() {
            Summary::load(folder)?;
        }
        let ledger = Ledger::load(folder)?;
        for (other, earlier) in &parts {
            let (there, here) = (format!("in {}", other.display()), format!("in {name}"));
            let (one, another) = (earlier.shard, ledger.shard);
            if let Some(difference) = earlier.plan.difference(&ledger.plan, &there, &here) {
                bail!("these are not shards of one campaign: {difference}.");
            }
            ensure!(
                one.count() == another.count(),
                "these are not shards of one campaign: --shard is {one} {there} and {another} {here}."
            );
            ensure!(one != another, "shard {one} is both {there} and {here}. Leave one out.");
        }
        parts.push((folder, ledger));
    }
    parts.sort_by_key(|(_, it)| it.shard.number());
    Ok(parts)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in files_under(from)? {
        let target = to.join(file.strip_prefix(from)?);
        fs_err::create_dir_all(target.parent().unwrap_or(to))?;
        fs_err::copy(file, target)?;
    }
    Ok(())
}
