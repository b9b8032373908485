//! Compares two finished campaigns, as if the earlier had been the other's baseline.

use std::path::Path;

use anyhow::{Result, ensure};
use wavesmith_oracle::Policy;
use wavesmith_report::summary::{Baseline, BaselineFinding, BaselineStatus, FindingEntry, Summary};
use wavesmith_runner::{Builder, Outcome};
use wavesmith_storage::{finding_folder, is_same_folder, is_taken};
use wavesmith_toolchain::{Compiler, Store};
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Finding, History};

use crate::baseline::{BaselineCampaign, compiler_for, replay_with};
use crate::state::{State, may_be_renamed_to};

/// The summary of the campaign in `folder`, with `earlier` as its baseline. Reproducers are replayed
/// on those of the two campaigns' compilers that are still here. Neither's stored summary changes.
pub fn compare_finished(
    folder: &Path,
    earlier: &Path,
    known: &KnownList,
    store: &Store,
) -> Result<Summary> {
    let name = folder.display();
    ensure!(!is_same_folder(folder, earlier), "{name} cannot be its own --baseline.");
    let mut summary = Summary::load(folder)?;
    ensure!(
        summary.comparison.is_none(),
        "{name} holds a comparison of two compilers, which takes no --baseline."
    );
    let findings = BaselineCampaign::load(earlier, folder)?.compare_with(&mut summary);
    let mut baseline = summary.baseline.take().unwrap_or_default();
    let replayer = Replayer::new(folder, &summary, known, store)?;

    let mut unreplayed = Vec::new();
    for old in findings.values() {
        let same = summary.all_findings().filter(|it| is_same(it, old));
        same.for_each(|it| baseline.keep_as(&old.id, &it.id));
        match replayer.replay(old)? {
            Some((new, Outcome::Fails)) => {
                add_failure(folder, &mut summary, &mut baseline, old, new)?
            }
            Some((_, outcome)) => baseline.settle(&old.id, outcome),
            None => {
                baseline.settle(&old.id, Outcome::Inconclusive(replayer.why_not(old)));
                unreplayed.extend((!replayer.missing.is_empty()).then_some(old));
            }
        }
    }

    let [mut listed, mut further] = [summary.findings.clone(), summary.further_findings.clone()];
    for entry in listed.iter_mut().chain(&mut further) {
        let status = baseline.see(&entry.id);
        let is_new = status == BaselineStatus::New;
        entry.since_baseline = Some(status);
        entry.awaits_replay =
            is_new && unreplayed.iter().any(|it| may_be_renamed_to(it, &entry.key));
        let history = || -> Result<_> {
            let finding = Finding::load(&finding_folder(folder, &entry.id).join(Finding::FILE))?;
            Ok(History::of(&finding, &baseline.compilers, Some(store)))
        };
        entry.history = is_new.then(history).transpose()?;
    }
    summary.list(listed, further);
    summary.baseline = Some(baseline);
    summary.conclude();
    Ok(summary)
}

/// An id changes when its bug joins the known list, but the key stays. Two known bugs can share a key.
fn is_same(entry: &FindingEntry, finding: &Finding) -> bool {
    entry.id == finding.id || entry.key == finding.key && finding.known.is_none()
}

/// Records that the reproducer of `old` still fails, as the finding `new`.
fn add_failure(
    folder: &Path,
    summary: &mut Summary,
    baseline: &mut Baseline,
    old: &Finding,
    new: Finding,
) -> Result<()> {
    let listed = |finding| summary.all_findings().find(|it| is_same(it, finding));
    if let Some(entry) =
        listed(&new).or_else(|| listed(old).filter(|_| old.reduced && !old.is_diagnosed()))
    {
        baseline.record_failure(old, &Finding { id: entry.id.clone(), ..new.clone() });
        return Ok(());
    }
    let is_first = !baseline.still_present.contains(&new.id);
    baseline.record_failure(old, &new);
    if baseline.still_present.contains(&new.id) {
        let past = BaselineFinding { outcome: Outcome::Fails, ..BaselineFinding::unreplayed(&new) };
        baseline.only_replayed.extend(is_first.then_some(past));
        return Ok(());
    }
    // It has turned out to be a bug that neither campaign lists, so the user needs the reproducer.
    let path = finding_folder(folder, &new.id);
    if !is_taken(&path) {
        wavesmith_report::write_case(&new, &path)?;
    }
    let entry = FindingEntry::new(new.id, new.title, &new.key, new.known);
    summary.findings.push(FindingEntry { path: Some(path), ..entry });
    Ok(())
}

/// Replays the earlier findings on the later campaign's compilers.
struct Replayer<'a> {
    present: Vec<Compiler>,
    /// The names of the compilers that have gone or changed.
    missing: Vec<String>,
    known: &'a KnownList,
    reduces: bool,
}

impl<'a> Replayer<'a> {
    fn new(folder: &Path, summary: &Summary, known: &'a KnownList, store: &Store) -> Result<Self> {
        let (mut present, mut missing) = (Vec::new(), Vec::new());
        for record in &summary.compilers {
            match record.find_unchanged(store) {
                Some(compiler) => present.push(compiler),
                None => missing.push(record.name.clone()),
            }
        }
        // A merged campaign has no state.
        let reduces = !folder.join(State::FILE).exists() || State::load(folder)?.reduces();
        Ok(Self { present, missing, known, reduces })
    }

    /// `None` if the compiler on which a campaign would have replayed it may be a missing one.
    fn replay(&self, old: &Finding) -> Result<Option<(Finding, Outcome)>> {
        let is_right = |it: &&Compiler| self.missing.is_empty() || it.name() == old.compiler.name;
        let Some(compiler) = compiler_for(old, &self.present).filter(is_right) else {
            return Ok(None);
        };
        let (config, policy) = (old.config.clone(), Policy::built_in().clone().into());
        let builder = old.with_own_policy(Builder { compiler: compiler.clone(), config, policy });
        let replayed = replay_with(&builder, old, self.known, self.reduces)?;
        compiler.ensure_unchanged()?;
        Ok(Some(replayed))
    }

    fn why_not(&self, old: &Finding) -> String {
        match &self.missing[..] {
            [] => format!("no compiler builds {}", old.config),
            names => {
                format!("it was not replayed, because {} has gone or changed", names.join(" or "))
            }
        }
    }
}
