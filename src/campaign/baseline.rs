//! Holds a campaign to an earlier one: which of those findings are still there, and what is new.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_oracle::Class;

use super::Summary;
use super::folder::{folder_of, is_same};
use crate::stored::digest;
use crate::triage::{self, Failing};
use crate::{CompilerRecord, Finding, Matrix, Outcome, Point};

/// What has become of an earlier campaign's findings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// That campaign's folder.
    pub path: PathBuf,
    /// The ids of those whose reproducer still fails, or that were seen again.
    pub still_present: BTreeSet<String>,
    /// Those whose reproducer passes.
    pub fixed: Vec<Past>,
    /// Those whose reproducer gives no verdict.
    pub unsettled: Vec<Past>,
    /// What its compilers' front ends accepted, and these do not.
    pub lost_features: BTreeSet<String>,
}

/// A finding of the earlier campaign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Past {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Whether it was surely a bug.
    pub class: Class,
    /// What its reproducer does now.
    pub outcome: Outcome,
}

/// Whether the earlier campaign had a finding of this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It did not.
    New,
    /// It did.
    StillPresent,
}

impl Baseline {
    /// Takes note that the campaign has the finding `id`. Its old reproducer may pass and its cause remain.
    pub(super) fn see(&mut self, id: &str) -> Standing {
        let seen_again = [&mut self.fixed, &mut self.unsettled]
            .map(|it| it.extract_if(.., |it| it.id == id).count());
        self.still_present.extend(seen_again.iter().any(|&it| it > 0).then(|| id.into()));
        if self.still_present.contains(id) { Standing::StillPresent } else { Standing::New }
    }
}

/// An earlier campaign, read whole.
pub(super) struct EarlierNight {
    path: PathBuf,
    summary: Summary,
    findings: Vec<Finding>,
}

impl EarlierNight {
    /// Reads the baseline of a campaign in `out`.
    pub(super) fn load(path: &Path, out: &Path) -> Result<Self> {
        ensure!(
            !is_same(path, out),
            "--baseline and --out are both {}. Give each night a folder of its own.",
            path.display()
        );
        let read = || -> Result<Self> {
            let summary = Summary::load(path)?;
            let findings = summary
                .all_findings()
                .map(|it| Finding::load(&folder_of(path, &it.id).join(Finding::FILE)));
            Ok(Self { path: path.into(), findings: findings.collect::<Result<_>>()?, summary })
        };
        read().context("cannot use --baseline")
    }

    pub(super) fn digest(&self) -> String {
        digest(String::from_iter(self.findings.iter().map(|it| it.id.as_str())))
    }

    /// Tries each reproducer for the campaign that `tonight` begins. Those that still fail are given
    /// back as its own, so that it can be the next one's baseline.
    pub(super) fn replay(
        self,
        matrix: &Matrix,
        tonight: &Summary,
    ) -> Result<(Baseline, Vec<Finding>)> {
        let mut lost_features = &self.summary.accepted - &tonight.accepted;
        lost_features.retain(|name| {
            matrix.axes().langs.iter().any(|it| name.starts_with(&format!("{it}:")))
        });
        let (still_present, fixed, unsettled) = Default::default();
        let mut baseline =
            Baseline { path: self.path, still_present, fixed, unsettled, lost_features };
        let mut carried = Vec::new();
        for finding in self.findings {
            let point = point_for(&finding, matrix);
            let unbuilt =
                || Ok(Outcome::Inconclusive(format!("no compiler builds {}", finding.config)));
            let outcome = point.as_ref().map_or_else(unbuilt, |it| it.replay(&finding))?;
            let past = |outcome| Past {
                id: finding.id.clone(),
                title: finding.title.clone(),
                class: finding.key.class,
                outcome,
            };
            match (outcome, point) {
                (Outcome::Fails, Some(point)) => {
                    baseline.still_present.insert(finding.id.clone());
                    carried.push(moved_to(&point, finding)?);
                }
                (Outcome::Passes, _) => baseline.fixed.push(past(Outcome::Passes)),
                (outcome, _) => baseline.unsettled.push(past(outcome)),
            }
        }
        Ok((baseline, carried))
    }
}

/// The finding's configuration on the compiler of the same name, or else on the first that can build it.
fn point_for(finding: &Finding, matrix: &Matrix) -> Option<Point> {
    let points = matrix.points(std::slice::from_ref(&finding.config)).into_iter();
    let able = points.filter(|it| it.config.pipeline.is_direct() || it.compiler.has_lld());
    able.min_by_key(|it| it.compiler.name() != finding.compiler.name)
}

/// A finding that still fails at `point`, with the evidence and the blame that it has there.
fn moved_to(point: &Point, old: Finding) -> Result<Finding> {
    let mut finding =
        Finding { compiler: CompilerRecord::of(&point.compiler), matrix: Vec::new(), ..old };
    if let Some(failing) = Failing::confirm(point, &finding.case, &finding.symptom)? {
        finding.blame = finding.reduced.then(|| triage::blame(&failing)).transpose()?;
        finding.symptom = failing.symptom;
    }
    Ok(finding)
}
