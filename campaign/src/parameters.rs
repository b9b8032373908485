//! The parameters that decide a campaign's kernels and verdicts. Two runs belong to one campaign if
//! their parameters do not conflict. One may then resume the other, or be merged with it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::Policy;
use wavesmith_report::summary::listed;
use wavesmith_storage::digest;
use wavesmith_toolchain::{Compiler, Config, OptLevel};

use crate::corpus::Corpus;
use crate::{Campaign, Settings};

/// The generator may change between builds of one version, which a digest of this many kernels detects.
const SAMPLE_KERNELS: u64 = 64;

/// These two parameters may differ within a campaign, so that it survives an upgrade of wavesmith.
const VERSION: &str = "the version of wavesmith";
const GENERATOR: &str = "the digest of the first kernels";

const GUIDANCE: &str = "--coverage guide";

const UNSET: &str = "not set";

/// Each parameter's name, as messages show it, and its value. Causes come before their effects, so
/// the first conflict is the one to report. Both are stored, so their spelling must not change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// `baseline` is the digest of that campaign, if there is one.
    pub(crate) fn of(campaign: &Campaign, corpus: &Corpus, baseline: Option<String>) -> Self {
        let Campaign { settings, seed, schedule, .. } = campaign;
        let Settings { matrix, steering, .. } = settings;
        let (axes, configs) = (matrix.axes(), matrix.axes().configs(OptLevel::O2));
        let along =
            |axis: fn(&Config) -> String| list(BTreeSet::from_iter(configs.iter().map(axis)));
        let of_compilers = |fact: fn(&Compiler) -> String| list(matrix.compilers().map(fact));
        let is_drawn = campaign.mutated.is_none() && settings.sweeps.is_empty();
        let generated = if is_drawn { SAMPLE_KERNELS } else { 0 };
        let sources = (0..generated).filter_map(|index| campaign.source_of(index));
        let libraries = of_compilers(|it| digest(format!("{:?}", it.libraries())));
        let entries = [
            ("the command", if settings.compares { "compare" } else { "run" }.into()),
            (VERSION, env!("CARGO_PKG_VERSION").into()),
            ("the compiler's fingerprint", of_compilers(|it| it.fingerprint().into())),
            ("the compiler's name", of_compilers(|it| it.name().into())),
            ("the digest of the libraries' paths", libraries),
            ("--seed", seed.to_string()),
            ("--kernels", list(settings.kernels)),
            ("--lang", list(&axes.langs)),
            ("--arch", along(|it| it.arch.to_string())),
            ("--host", along(|it| it.host.to_string())),
            ("--fp-atomics", along(|it| it.fp_atomics.to_string())),
            ("--fp-model", along(|it| it.fp_model.to_string())),
            ("--opt", list(&axes.levels)),
            ("--pipeline", list(schedule.pipelines())),
            ("--flag", list(&axes.flags)),
            ("--focus", list(&steering.focus)),
            ("--without", list(&steering.without)),
            ("--statements", list(steering.statements)),
            ("--batch", list(axes.langs.iter().map(|&it| steering.batch_size(it)))),
            ("--oracle", list(&steering.oracles)),
            ("--axis", list(&steering.axes)),
            ("--no-reduce", list((!settings.reduce).then_some("set"))),
            ("the digest of --policy", policy_digest(matrix.policy())),
            ("the digest of --corpus", list(corpus.digest())),
            ("the digest of --baseline", list(baseline)),
            (GENERATOR, digest(list(sources))),
        ];
        // Other campaigns have no entry for these, so their parameters are those of earlier releases.
        let own = [
            configs
                .iter()
                .any(|it| !it.wave.is_default())
                .then(|| ("--wave", along(|it| it.wave.to_string()))),
            steering.aim.as_ref().map(|it| ("the aim", it.to_string())),
            schedule.guide().map(|_| (GUIDANCE, "set".into())),
            campaign.mutated.as_ref().map(|it| ("the digest of --mutate", it.digest())),
            listed(&settings.sweeps).map(|it| ("the list of sweeps", it)),
            // Counts by cell cannot be carried over to a version of wavesmith that has other cells.
            schedule.sweep().map(|it| ("the digest of the cells", digest(format!("{it:?}")))),
        ];
        Self(
            own.into_iter()
                .flatten()
                .chain(entries)
                .map(|(name, value)| (name.into(), value))
                .collect(),
        )
    }

    /// Describes the first parameter that keeps `other` from being the same campaign. `there` and
    /// `here` say where `self` and `other` come from.
    pub(crate) fn conflict(&self, other: &Self, there: &str, here: &str) -> Option<String> {
        let names = self.0.iter().chain(&other.0).map(|(name, _)| name.as_str());
        names.filter(|it| ![VERSION, GENERATOR].contains(it)).find_map(|name| {
            let (ours, theirs) = (self.value(name), other.value(name));
            (ours != theirs).then(|| format!("{name} is {ours} {there} and {theirs} {here}"))
        })
    }

    fn value(&self, name: &str) -> &str {
        self.0.iter().find(|(it, _)| it == name).map_or(UNSET, |(_, value)| value)
    }
}

/// The built-in policy is a part of wavesmith, like the oracles, so correcting it must not keep a
/// campaign from resuming. It always has the digest that it had in release 0.1.0.
fn policy_digest(policy: &Policy) -> String {
    if policy.is_built_in() { "b9b0204ce1b1d3f5".into() } else { digest(policy.rules()) }
}

fn list(values: impl IntoIterator<Item: ToString>) -> String {
    listed(values).unwrap_or_else(|| UNSET.into())
}
