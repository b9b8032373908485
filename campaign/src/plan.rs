//! All that decides a campaign's kernels and verdicts. Two runs with one plan are parts of one
//! campaign, so the second may resume the first, or be merged with it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::Policy;
use wavesmith_runner::KERNEL_NAME;
use wavesmith_storage::digest;
use wavesmith_toolchain::{Compiler, Config, OptLevel};

use super::baseline::EarlierNight;
use super::own_bug::guarded;
use super::{Campaign, Settings};
use crate::corpus::Corpus;

/// The kernels that stand for the generator, which may change between builds of one version.
const TELLTALE_KERNELS: u64 = 4;

/// Each thing by the name that a user knows it by, with its value. Causes come before their effects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Plan(Vec<(String, String)>);

impl Plan {
    pub(super) fn of(
        campaign: &Campaign,
        corpus: &Corpus,
        baseline: Option<&EarlierNight>,
    ) -> Self {
        let Campaign { settings, seed, schedule, .. } = campaign;
        let Settings { matrix, steering, .. } = settings;
        let (axes, configs) = (matrix.axes(), matrix.axes().configs(OptLevel::O2));
        let along =
            |axis: fn(&Config) -> String| list(BTreeSet::from_iter(configs.iter().map(axis)));
        let of_compilers = |fact: fn(&Compiler) -> String| list(matrix.compilers().map(fact));
        let source =
            |index| guarded(|| schedule.draw(*seed, index).kernel.print(KERNEL_NAME).text).ok();
        let entries = [
            ("the command", if settings.compares { "compare" } else { "run" }.into()),
            ("the version of wavesmith", env!("CARGO_PKG_VERSION").into()),
            ("the compiler's fingerprint", of_compilers(|it| it.fingerprint().into())),
            ("the compiler's name", of_compilers(|it| it.name().into())),
            (
                "the digest of the libraries' paths",
                of_compilers(|it| digest(format!("{:?}", it.libraries()))),
            ),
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
            ("the digest of --policy", digest_of(matrix.policy())),
            ("the digest of --corpus", list(corpus.digest())),
            ("the digest of --baseline", list(baseline.map(EarlierNight::digest))),
            (
                "the digest of the first kernels",
                digest(list((0..TELLTALE_KERNELS).filter_map(source))),
            ),
        ];
        Self(entries.map(|(name, value)| (name.into(), value)).into())
    }

    /// The first thing in which `other` differs, as a clause. `there` says where this one is from.
    pub(super) fn difference(&self, other: &Self, there: &str, here: &str) -> Option<String> {
        let value_in = |plan: &Self, name: &str| {
            let entry = plan.0.iter().find(|(it, _)| it == name);
            entry.map_or(UNSET.into(), |(_, value)| value.clone())
        };
        self.0.iter().chain(&other.0).find_map(|(name, _)| {
            let (ours, theirs) = (value_in(self, name), value_in(other, name));
            (ours != theirs).then(|| format!("{name} is {ours} {there} and {theirs} {here}"))
        })
    }
}

/// The built-in policy is a part of wavesmith, like the oracles, so a correction to it makes no other
/// campaign. It always has the digest of its first edition.
fn digest_of(policy: &Policy) -> String {
    if policy.is_built_in() { "b9b0204ce1b1d3f5".into() } else { digest(policy.rules()) }
}

const UNSET: &str = "not set";

fn list(values: impl IntoIterator<Item: ToString>) -> String {
    let values = Vec::from_iter(values.into_iter().map(|it| it.to_string()));
    if values.is_empty() { UNSET.into() } else { values.join(",") }
}
