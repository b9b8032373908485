//! A failure of one kernel, as it is known before triage.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Symptom, Verdict};
use wavesmith_report::summary::Change;
use wavesmith_runner::{Builder, Program};
use wavesmith_toolchain::{Config, Lang};
use wavesmith_triage::{Key, Origin};

use super::Tester;
use crate::comparison;

/// One symptom in one kernel, with one configuration in which it shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occurrence {
    /// `None` for a kernel of the fuzz harness, or one that checks a declaration.
    pub(crate) origin: Option<Origin>,
    /// The indices of the kernels that shared its file, if that held only a part of its batch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<Range<u64>>,
    pub(crate) signature: Signature,
    pub(crate) config: Config,
    #[serde(flatten)]
    pub(crate) program: Program,
    pub(crate) symptom: Symptom,
    /// Whether it is probably a known bug, as when an earlier batch had an occurrence with its signature.
    #[serde(rename = "is_repeat", default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_probably_known: bool,
    /// Whether the kernel holds a single cell of a sweep, and so is small without being reduced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_cell: bool,
}

impl Occurrence {
    /// Whether its cause is worth looking for before it is reduced. A message or a single cell is enough
    /// to show a known bug as it stands.
    pub(crate) fn may_show_known_cause(&self) -> bool {
        // Each further build of a hang would take the whole limit.
        self.is_probably_known
            && (self.is_cell || self.signature.needs_cause)
            && !self.symptom.is_resource_limit()
    }
}

/// The properties that tell occurrences apart before they are reduced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub key: Key,
    pub compiler: String,
    pub lang: Lang,
    /// Whether each configuration of the compiler fails. It is empty if the key names the cause.
    #[serde(rename = "failing_points")]
    pub failing_configs: Vec<bool>,
    /// Whether the kernel is outside the campaign's batches, and so is not counted among its kernels.
    #[serde(rename = "swept")]
    pub is_uncounted: bool,
    /// In a comparison, how the other compiler differs.
    pub change: Option<Change>,
    /// Whether it is triaged before more kernels are checked. In a comparison, only regressions are.
    pub is_urgent: bool,
    /// Whether the key's message is not enough, as when a known bug has it but asks for more evidence.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_cause: bool,
}

impl Signature {
    /// Whether the occurrences that have it may turn out to be different findings.
    pub fn is_ambiguous(&self) -> bool {
        !self.key.names_cause() || self.needs_cause
    }
}

impl Tester<'_> {
    /// Turns a kernel's `verdicts`, one for each of `builders`, into occurrences. Symptoms of one
    /// compiler that may share a cause give a single occurrence. `program` gives the kernel with the
    /// input that shows a symptom with the builder at some position.
    pub(crate) fn occurrences(
        &self,
        origin: Option<Origin>,
        builders: &[Builder],
        verdicts: &[Verdict],
        mut program: impl FnMut(&Symptom, usize) -> Option<Program>,
    ) -> Vec<Occurrence> {
        let first_new = if self.compares { comparison::sides(verdicts).0.len() } else { 0 };
        let mut symptoms = Vec::new();
        for (at, verdict) in verdicts.iter().enumerate() {
            for symptom in &verdict.symptoms {
                let change = self.compares.then(|| comparison::change(verdicts, at, symptom));
                // A symptom that both compilers show is recorded for the new one.
                if at >= first_new || change == Some(Change::Fixed) {
                    symptoms.push((at, symptom, change));
                }
            }
        }
        symptoms.sort_by_key(|&(_, _, change)| change);

        let mut found: Vec<Occurrence> = Vec::new();
        for (at, symptom, change) in symptoms {
            let Builder { compiler, config, .. } = &builders[at];
            let is_duplicate = |it: &Occurrence| {
                it.signature.compiler == compiler.name() && it.symptom.may_share_cause(symptom)
            };
            if found.iter().any(is_duplicate) {
                continue;
            }
            let Some(program) = program(symptom, at) else { continue };
            let key = Key::new(symptom, config);
            let all = builders.iter().zip(verdicts);
            let of_compiler = all.filter(|(it, _)| it.compiler.name() == compiler.name());
            let fails =
                |(_, it): (_, &Verdict)| it.symptoms.iter().any(|it| it.may_share_cause(symptom));
            let signature = Signature {
                failing_configs: of_compiler.filter(|_| !key.names_cause()).map(fails).collect(),
                needs_cause: key.needs_pass() || self.known.needs_cause(&key),
                key,
                compiler: compiler.name().into(),
                lang: config.lang,
                is_uncounted: origin.is_none(),
                change,
                is_urgent: !self.compares || change == Some(Change::Regressed),
            };
            found.push(Occurrence {
                origin,
                file: None,
                signature,
                config: config.clone(),
                program,
                symptom: symptom.clone(),
                is_probably_known: false,
                is_cell: false,
            });
        }
        found
    }
}
