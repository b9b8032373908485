//! Compares a campaign with an earlier one, to tell which findings are new and which are fixed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wavesmith_generator::Capability;
use wavesmith_report::summary::{Baseline, BaselineFinding, Summary};
use wavesmith_runner::{Builder, Matrix, Outcome, language, probe};
use wavesmith_storage::{digest, finding_folder, is_same_folder};
use wavesmith_triage::{CompilerRecord, Failing, Finding, Replay};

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

    /// Gives the findings to the `state` of a new campaign, which will replay them.
    pub(crate) fn pass_to(self, state: &mut State, matrix: &Matrix) {
        // A feature is lost only if this campaign probed for it. The baseline may have had other
        // languages, or may come from a version of wavesmith that probed for other features.
        let mut probed = Vec::new();
        for &lang in &matrix.axes().langs {
            probed.extend(probe::named(lang, &Capability::all(language(lang))));
        }
        let mut lost_features = &self.summary.accepted - &state.summary.accepted;
        lost_features.retain(|it| probed.contains(it));

        let (mut findings, mut unsettled) = (self.findings, Vec::new());
        for (past, reproducer) in self.undecided {
            match reproducer {
                Some(finding) => findings.push(finding),
                None => unsettled.push(past),
            }
        }
        state.inherited.findings.extend(findings.into_iter().map(|it| (it.id.clone(), it)));
        unsettled.extend(state.inherited.findings.values().map(BaselineFinding::unreplayed));
        state.summary.baseline =
            Some(Baseline { path: self.path, unsettled, lost_features, ..Baseline::default() });
    }
}

/// Replays a finding of the baseline. If it still fails, the returned finding describes how it
/// fails on this campaign's compiler.
pub(crate) fn replay(finding: &Finding, settings: &Settings) -> Result<(Finding, Outcome)> {
    let Some(builder) = builder_for(finding, &settings.matrix) else {
        let reason = format!("no compiler builds {}", finding.config);
        return Ok((finding.clone(), Outcome::Inconclusive(reason)));
    };
    let Replay { outcome, flaky } = Replay::of(finding, &builder)?;
    let mut finding = Finding { flaky: flaky.or(finding.flaky), ..finding.clone() };
    if outcome == Outcome::Fails {
        finding = update_for(&builder, finding, settings.reduce)?;
    }
    Ok((finding, outcome))
}

/// The finding's configuration on the compiler of the same name, or else on the first that can build it.
fn builder_for(finding: &Finding, matrix: &Matrix) -> Option<Builder> {
    let builders = matrix.builders(std::slice::from_ref(&finding.config)).into_iter();
    let able = builders.filter(|it| it.config.pipeline.is_direct() || it.compiler.has_lld());
    let builder = able.min_by_key(|it| it.compiler.name() != finding.compiler.name)?;
    Some(finding.with_own_policy(builder))
}

/// Gives a finding that still fails with `builder` the evidence and the blame that it has there.
fn update_for(builder: &Builder, old: Finding, reduce: bool) -> Result<Finding> {
    let mut finding =
        Finding { compiler: CompilerRecord::of(&builder.compiler), matrix: Vec::new(), ..old };
    if let Some(failing) = Failing::confirm(builder, &finding.program, &finding.symptom)? {
        // The baseline never found out which bug this is, so it never reported it as new.
        if reduce && !finding.reduced && !finding.key.names_cause() {
            return Ok(Finding { origin: finding.origin, ..failing.triage(true, None)? });
        }
        finding.blame = finding.reduced.then(|| wavesmith_triage::blame(&failing)).transpose()?;
        finding.symptom = failing.symptom;
    }
    Ok(finding)
}
