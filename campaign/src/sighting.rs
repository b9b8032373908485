//! A symptom in one kernel, before triage, and what can be told of its cause so far.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Symptom, TreeChecker, Verdict};
use wavesmith_report::summary::Change;
use wavesmith_runner::{Builder, GeneratedKernel};
use wavesmith_toolchain::{Config, Lang};
use wavesmith_triage::{Key, Origin};

use super::Campaign;
use super::comparison::Sides;

/// One kind of symptom in one kernel, with one builder of a compiler that shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sighting {
    /// `None` for a kernel of the sweep.
    pub origin: Option<Origin>,
    /// The kernels that shared its file, if they were not its whole batch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Range<u64>>,
    pub signature: Signature,
    pub config: Config,
    pub case: Case,
    pub symptom: Symptom,
}

/// What tells sightings apart without reduction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Signature {
    pub key: Key,
    pub compiler: String,
    pub lang: Lang,
    /// For a symptom that does not name its cause, which of the compiler's builders fail.
    pub failing_points: Vec<bool>,
    /// Whether it came of the sweep, whose kernels are not counted.
    pub swept: bool,
    /// In a comparison, what the other compiler does.
    pub change: Option<Change>,
    /// Whether it comes before further kernels. In a comparison only a regression does.
    pub is_urgent: bool,
}

impl Campaign<'_> {
    /// For each compiler, one sighting of each cause that a kernel's `verdicts` with `builders` may show.
    pub(super) fn sightings(
        &self,
        origin: Option<Origin>,
        generated: &GeneratedKernel,
        (builders, verdicts): (&[Builder], &[Verdict]),
        checker: &mut TreeChecker,
    ) -> Vec<Sighting> {
        let sides = self.settings.compares.then(|| Sides::of(verdicts));
        let each = verdicts
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.symptoms.iter().map(move |it| (at, it)));
        let changes =
            each.map(|(at, it)| (at, it, sides.as_ref().map(|sides| sides.change(at, it))));
        // What both compilers do is seen on the new one.
        let mut all = Vec::from_iter(changes.filter(|&(at, _, change)| {
            sides.as_ref().is_none_or(|sides| sides.is_new(at) || change == Some(Change::Fixed))
        }));
        all.sort_by_key(|&(_, _, change)| change);

        let mut found: Vec<Sighting> = Vec::new();
        for (at, symptom, change) in all {
            let Builder { compiler, config, .. } = &builders[at];
            let is_seen = |it: &Sighting| {
                it.signature.compiler == compiler.name() && it.symptom.may_share_cause(symptom)
            };
            if found.iter().any(is_seen) {
                continue;
            }
            let key = Key::new(symptom, config, None);
            let siblings = builders
                .iter()
                .zip(verdicts)
                .filter(|(it, _)| it.compiler.name() == compiler.name());
            let fails =
                |(_, it): (_, &Verdict)| it.symptoms.iter().any(|it| it.may_share_cause(symptom));
            let signature = Signature {
                failing_points: siblings.filter(|_| !key.names_cause()).map(fails).collect(),
                key,
                compiler: compiler.name().into(),
                lang: config.lang,
                swept: origin.is_none(),
                change,
                is_urgent: sides.is_none() || change == Some(Change::Regressed),
            };
            let case = generated.case_for(symptom, &builders[at], checker);
            found.push(Sighting {
                origin,
                file: None,
                signature,
                config: config.clone(),
                case,
                symptom: symptom.clone(),
            });
        }
        found
    }
}
