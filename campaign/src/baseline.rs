//! Compares a campaign with an earlier one, to tell which findings are new and which are fixed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wavesmith_generator::Capability;
use wavesmith_report::summary::{Baseline, BaselineFinding, Summary};
use wavesmith_runner::{Builder, Outcome, language, probe};
use wavesmith_storage::{digest, finding_folder, is_same_folder};
use wavesmith_toolchain::Compiler;
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Cause, CompilerRecord, Failing, Finding, Replay};

use crate::Settings;
use crate::state::State;

/// The campaign that `--baseline` names.
pub(crate) struct BaselineCampaign {
    path: PathBuf,
    summary: Summary,
    findings: Vec<Finding>,
    /// The findings of its own baseline that it reached no verdict on, each with its reproducer if
    /// that was kept.
    undecided: Vec<(BaselineFinding, Option<Finding>)>,
}

impl BaselineCampaign {
    /// Reads the campaign at `path`, as the baseline of the one that writes to `out`.
    pub(crate) fn load(path: &Path, out: &Path) -> Result<Self> {
        ensure!(
            !is_same_folder(path, out),
            "--baseline and --out are both {}. Give each campaign a folder of its own.",
            path.display()
        );
        Self::read(path).context("cannot use --baseline")
    }

    fn read(path: &Path) -> Result<Self> {
        let file = |id: &str| finding_folder(path, id).join(Finding::FILE);
        let summary = Summary::load(path)?;
        let findings = summary.all_findings().map(|it| Finding::load(&file(&it.id)));
        // A campaign that was killed has the reproducers of its own baseline only in its state.
        let was_stopped = !summary.finished && path.join(State::FILE).exists();
        let state = was_stopped.then(|| State::load(path)).transpose()?;
        let inherited = state.map(|it| it.inherited.findings).unwrap_or_default();
        let with_reproducer = |it: &BaselineFinding| {
            let saved = file(&it.id).exists().then(|| Finding::load(&file(&it.id))).transpose()?;
            Ok((it.clone(), saved.or_else(|| inherited.get(&it.id).cloned())))
        };
        let undecided = summary.baseline.iter().flat_map(|it| &it.unsettled).map(with_reproducer);
        Ok(Self {
            path: path.into(),
            findings: findings.collect::<Result<_>>()?,
            undecided: undecided.collect::<Result<_>>()?,
            summary,
        })
    }

    pub(crate) fn digest(&self) -> String {
        digest(String::from_iter(self.findings.iter().map(|it| it.id.as_str())))
    }

    pub(crate) fn compilers(&self) -> &[CompilerRecord] {
        &self.summary.compilers
    }

    /// Begins a comparison with the campaign that has `summary`. Returns the findings to replay.
    pub(crate) fn compare_with(self, summary: &mut Summary) -> BTreeMap<String, Finding> {
        // A feature is lost only if this campaign probed for it. The baseline may have had other
        // languages, or may come from a version of wavesmith that probed for other features.
        let mut probed = Vec::new();
        for lang in BTreeSet::from_iter(summary.configurations.iter().map(|it| it.lang)) {
            probed.extend(probe::named(lang, &Capability::all(language(lang))));
        }
        let mut lost_features = &self.summary.accepted - &summary.accepted;
        lost_features.retain(|it| probed.contains(it));

        let (mut findings, mut unsettled) = (self.findings, Vec::new());
        for (past, reproducer) in self.undecided {
            match reproducer {
                Some(finding) => findings.push(finding),
                None => unsettled.push(past),
            }
        }
        let findings = BTreeMap::from_iter(findings.into_iter().map(|it| (it.id.clone(), it)));
        unsettled.extend(findings.values().map(BaselineFinding::unreplayed));
        let (path, compilers) = (self.path, self.summary.compilers);
        summary.baseline =
            Some(Baseline { path, compilers, unsettled, lost_features, ..Baseline::default() });
        findings
    }
}

/// Replays a finding of the baseline. If it still fails, the returned finding describes how it
/// fails on this campaign's compiler, and may have another id.
pub(crate) fn replay(finding: &Finding, settings: &Settings) -> Result<(Finding, Outcome)> {
    let matrix = &settings.matrix;
    let Some(compiler) = compiler_for(finding, matrix.compilers()) else {
        let reason = format!("no compiler builds {}", finding.config);
        return Ok((finding.clone(), Outcome::Inconclusive(reason)));
    };
    let builder = finding.with_own_policy(matrix.builder(compiler, &finding.config));
    replay_with(&builder, finding, &settings.known, settings.reduce)
}

/// [`replay`], once the builder has been chosen.
pub(crate) fn replay_with(
    builder: &Builder,
    finding: &Finding,
    known: &KnownList,
    reduce: bool,
) -> Result<(Finding, Outcome)> {
    let Replay { outcome, flaky } = Replay::of(finding, builder)?;
    let mut finding = Finding { flaky: flaky.or(finding.flaky), history: None, ..finding.clone() };
    if outcome == Outcome::Fails {
        finding = update_for(builder, finding, reduce)?;
        known.apply(&mut finding, builder)?;
    }
    Ok((finding, outcome))
}

/// The compiler with the name of the finding's own, or else the first that can build it.
pub(crate) fn compiler_for<'a>(
    finding: &Finding,
    compilers: impl IntoIterator<Item = &'a Compiler>,
) -> Option<&'a Compiler> {
    let able = compilers.into_iter().filter(|it| it.can_build(&finding.config));
    able.min_by_key(|it| it.name() != finding.compiler.name)
}

/// Gives a finding that still fails with `builder` the evidence and the cause that it has there.
fn update_for(builder: &Builder, old: Finding, reduce: bool) -> Result<Finding> {
    let (compiler, was_diagnosed) = (CompilerRecord::of(&builder.compiler), old.is_diagnosed());
    let mut finding = Finding { compiler, matrix: Vec::new(), cause: Cause::default(), ..old };
    if let Some(failing) = Failing::confirm(builder, &finding.program, &finding.symptom)? {
        // The baseline never found out which bug this is, so it never reported it as new.
        if reduce && !finding.reduced && !finding.key.names_cause() {
            return Ok(Finding { origin: finding.origin, ..failing.triage(true, None)? });
        }
        finding.symptom = failing.symptom;
    }
    let diagnosed = (finding.reduced || was_diagnosed).then(|| finding.rediagnose(builder));
    Ok(diagnosed.transpose()?.flatten().unwrap_or(finding))
}
