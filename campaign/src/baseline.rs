//! Holds a campaign to an earlier one: which of those findings are still there, and what is new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_report::summary::{Baseline, BaselineFinding, Summary};
use wavesmith_runner::{Builder, Matrix, Outcome};
use wavesmith_storage::digest;
use wavesmith_triage::{CompilerRecord, Failing, Finding, Replay};

use super::folder::{folder_of, is_same};
use super::{Ledger, Settings};

/// The reproducers of a baseline that have given no verdict so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Inherited {
    findings: BTreeMap<String, Finding>,
    /// The ids of those that have been tried.
    replayed: BTreeSet<String>,
}

impl Inherited {
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.values()
    }

    pub(super) fn unreplayed(&self) -> impl Iterator<Item = &Finding> {
        self.findings().filter(|it| !self.replayed.contains(&it.id))
    }

    /// Takes note of what the reproducer of `id` does.
    pub(super) fn settle(&mut self, id: &str, outcome: &Outcome) {
        match outcome {
            Outcome::Inconclusive(_) => drop(self.replayed.insert(id.into())),
            Outcome::Fails | Outcome::Passes => drop(self.findings.remove(id)),
        }
    }

    /// Writes those that the campaign in `out` has not found again among its findings' folders.
    pub(super) fn write_beside(&self, summary: &Summary, out: &Path) -> Result<()> {
        let unsettled = summary.baseline.iter().flat_map(|it| &it.unsettled);
        let mut findings = unsettled.filter_map(|it| self.findings.get(&it.id));
        findings.try_for_each(|it| wavesmith_report::write_case(it, &folder_of(out, &it.id)))
    }
}

/// An earlier campaign, read whole.
pub(super) struct EarlierNight {
    path: PathBuf,
    summary: Summary,
    findings: Vec<Finding>,
    /// Those that it had no verdict on, with their reproducers if it kept them.
    unsettled: Vec<(BaselineFinding, Option<Finding>)>,
}

impl EarlierNight {
    /// Reads the baseline of a campaign in `out`.
    pub(super) fn load(path: &Path, out: &Path) -> Result<Self> {
        ensure!(
            !is_same(path, out),
            "--baseline and --out are both {}. Give each night a folder of its own.",
            path.display()
        );
        let file = |id: &str| folder_of(path, id).join(Finding::FILE);
        let read = || -> Result<Self> {
            let summary = Summary::load(path)?;
            let findings = summary.all_findings().map(|it| Finding::load(&file(&it.id)));
            // A campaign that was killed has them only in its ledger.
            let state =
                (!summary.finished && path.join(Ledger::FILE).exists()).then(|| Ledger::load(path));
            let inherited = state.transpose()?.map(|it| it.inherited).unwrap_or_default();
            let with_reproducer = |it: &BaselineFinding| {
                let kept = Some(file(&it.id)).filter(|it| it.exists());
                let kept = kept.as_deref().map(Finding::load).transpose()?;
                Ok((it.clone(), kept.or_else(|| inherited.findings.get(&it.id).cloned())))
            };
            let unsettled =
                summary.baseline.iter().flat_map(|it| &it.unsettled).map(with_reproducer);
            Ok(Self {
                path: path.into(),
                findings: findings.collect::<Result<_>>()?,
                unsettled: unsettled.collect::<Result<_>>()?,
                summary,
            })
        };
        read().context("cannot use --baseline")
    }

    pub(super) fn digest(&self) -> String {
        digest(String::from_iter(self.findings.iter().map(|it| it.id.as_str())))
    }

    /// What the campaign that `tonight` begins starts from, before it has replayed anything.
    pub(super) fn hand_on(self, matrix: &Matrix, tonight: &Summary) -> (Baseline, Inherited) {
        let mut lost_features = &self.summary.accepted - &tonight.accepted;
        lost_features.retain(|name| {
            matrix.axes().langs.iter().any(|it| name.starts_with(&format!("{it}:")))
        });
        let (mut findings, mut unsettled) = (self.findings, Vec::new());
        for (past, reproducer) in self.unsettled {
            match reproducer {
                Some(finding) => findings.push(finding),
                None => unsettled.push(past),
            }
        }
        let findings = BTreeMap::from_iter(findings.into_iter().map(|it| (it.id.clone(), it)));
        unsettled.extend(findings.values().map(BaselineFinding::unreplayed));
        let (still_present, fixed, unreplayed, replayed) = Default::default();
        (
            Baseline {
                path: self.path,
                still_present,
                fixed,
                unsettled,
                unreplayed,
                lost_features,
            },
            Inherited { findings, replayed },
        )
    }
}

/// Tries a baseline's reproducer. One that still fails is given back as it does so now.
pub(super) fn replay(finding: &Finding, settings: &Settings) -> Result<(Finding, Outcome)> {
    let Some(builder) = builder_for(finding, &settings.matrix) else {
        let reason = format!("no compiler builds {}", finding.config);
        return Ok((finding.clone(), Outcome::Inconclusive(reason)));
    };
    let Replay { outcome, flaky } = Replay::of(finding, &builder)?;
    let finding = Finding { flaky: flaky.or(finding.flaky), ..finding.clone() };
    Ok((
        if outcome == Outcome::Fails {
            moved_to(&builder, finding, settings.reduce)?
        } else {
            finding
        },
        outcome,
    ))
}

/// The finding's configuration on the compiler of the same name, or else on the first that can build it.
fn builder_for(finding: &Finding, matrix: &Matrix) -> Option<Builder> {
    let builders = matrix.builders(std::slice::from_ref(&finding.config)).into_iter();
    let able = builders.filter(|it| it.config.pipeline.is_direct() || it.compiler.has_lld());
    let builder = able.min_by_key(|it| it.compiler.name() != finding.compiler.name)?;
    Some(finding.with_own_policy(builder))
}

/// A finding that still fails with `builder`, with the evidence and the blame that it has there.
fn moved_to(builder: &Builder, old: Finding, reduces: bool) -> Result<Finding> {
    let mut finding =
        Finding { compiler: CompilerRecord::of(&builder.compiler), matrix: Vec::new(), ..old };
    if let Some(failing) = Failing::confirm(builder, &finding.program, &finding.symptom)? {
        // Its campaign had no time to tell which bug it is, and so never reported it as new.
        if reduces && !finding.reduced && !finding.key.names_cause() {
            return Ok(Finding { origin: finding.origin, ..failing.triage(true, None)? });
        }
        finding.blame = finding.reduced.then(|| wavesmith_triage::blame(&failing)).transpose()?;
        finding.symptom = failing.symptom;
    }
    Ok(finding)
}
