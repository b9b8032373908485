//! What a campaign adds when it holds a new compiler to a base.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Artifacts, Symptom, Verdict};
use wavesmith_toolchain::{Build, Compiler, Lang, Modules, OptLevel};

use super::Campaign;
use crate::lowering::{self, Lowering};
use crate::{Matrix, Outcome, probe};

/// The scopes at which the lowering of atomics is compared. The narrower ones follow the agent's.
const SCOPES: [&str; 2] = ["agent", "system"];

/// What became of a finding between the base and the new compiler.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    /// The new one fails where the base passes.
    Regressed,
    /// The base fails where the new one passes.
    Fixed,
    /// Both have it.
    Shared,
    /// The new one fails where the base gives no verdict.
    Undecided,
}

/// How two compilers differ, beside their findings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// The base's name.
    pub base: String,
    /// The new compiler's.
    pub new: String,
    /// How many kernels they compile differently. Only those are checked.
    pub changed: u64,
    /// What the base's front end accepts and the new one's does not.
    pub lost_features: BTreeSet<String>,
    /// The atomics that become other instructions.
    pub lowering: Vec<lowering::Change>,
    /// Whether those have yet to be looked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_lowering: bool,
}

impl Change {
    /// That of a finding with so many sightings of each. A change that only moves code about makes
    /// an old bug come and go about equally, so a regression must outnumber the rest.
    pub(super) fn of(sightings: &BTreeMap<Self, u64>) -> Self {
        let [regressed, fixed, shared, undecided] =
            [Self::Regressed, Self::Fixed, Self::Shared, Self::Undecided]
                .map(|it| sightings.get(&it).copied().unwrap_or(0));
        if regressed > fixed + shared {
            Self::Regressed
        } else if fixed > 0 && regressed + shared + undecided == 0 {
            Self::Fixed
        } else if fixed + shared == 0 && undecided > 0 {
            Self::Undecided
        } else {
            Self::Shared
        }
    }
}

impl Comparison {
    /// What can be told before any kernel is drawn.
    pub(super) fn begin(campaign: &Campaign) -> Result<Self> {
        let matrix = &campaign.settings.matrix;
        let compilers = Vec::from_iter(matrix.compilers());
        let speaks_all = |it: &&Compiler| matrix.axes().langs.iter().all(|&lang| it.speaks(lang));
        ensure!(
            compilers.len() == 2 && compilers.iter().all(speaks_all),
            "--base and --new must both compile every language of --lang. Compare two of clang, or two of DPC++."
        );
        let (base, new) = (compilers[0], compilers[1]);
        let is_wanted =
            base.fingerprint() != new.fingerprint() && campaign.settings.shard.is_first();
        let accepted = |compiler| probe::accepted_names(matrix, compiler);
        Ok(Self {
            base: base.name().into(),
            new: new.name().into(),
            changed: 0,
            lost_features: if is_wanted {
                &accepted(base)? - &accepted(new)?
            } else {
                BTreeSet::new()
            },
            lowering: Vec::new(),
            lacks_lowering: is_wanted,
        })
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.changed += other.changed;
        self.lost_features.extend(other.lost_features);
        self.lowering.extend(other.lowering);
    }
}

/// The atomics that the two compilers of `matrix` lower differently.
pub(super) fn lowering_changes(matrix: &Matrix) -> Result<Vec<lowering::Change>> {
    let tables =
        matrix.compilers().map(|it| lowering_of(matrix, it)).collect::<Result<Vec<_>>>()?;
    Ok(tables[0].changes_to(&tables[1]))
}

/// The table for one host and level, on which no lowering depends.
fn lowering_of(matrix: &Matrix, compiler: &Compiler) -> Result<Lowering> {
    let mut configs = matrix.axes().configs(OptLevel::O2);
    configs.retain(|it| it.lang == Lang::Hip && wavesmith_oracle::emulated_chip(it.arch).is_some());
    let first = configs.first().map(|it| (it.host, it.opt, it.pipeline));
    configs.retain(|it| Some((it.host, it.opt, it.pipeline)) == first);
    for config in &mut configs {
        config.pipeline = Default::default();
    }
    let builders = Vec::from_iter(configs.iter().map(|it| matrix.builder(compiler, it)));
    let mut table = Lowering::default();
    for scope in SCOPES {
        table.update(Lowering::of(&builders, &[scope.into()])?);
    }
    Ok(table)
}

/// Something for each builder of a comparison: those of the base, then the same of the new compiler.
pub(super) struct Sides<'a, T> {
    base: &'a [T],
    new: &'a [T],
}

impl<'a, T> Sides<'a, T> {
    pub(super) fn of(all: &'a [T]) -> Self {
        let (base, new) = all.split_at(all.len() / 2);
        Self { base, new }
    }

    pub(super) fn is_new(&self, at: usize) -> bool {
        at >= self.base.len()
    }
}

impl Sides<'_, Verdict> {
    /// What the other compiler makes of the `symptom` with one builder.
    pub(super) fn change(&self, at: usize, symptom: &Symptom) -> Change {
        let (rival, alone) = match at.checked_sub(self.base.len()) {
            Some(at) => (&self.base[at], Change::Regressed),
            None => (&self.new[at], Change::Fixed),
        };
        match Outcome::of(rival, symptom) {
            Outcome::Passes => alone,
            Outcome::Fails => Change::Shared,
            Outcome::Inconclusive(_) => Change::Undecided,
        }
    }
}

impl<'a> Sides<'a, Vec<Artifacts>> {
    /// For each kernel of a batch, whether the two compilers make anything different of it.
    pub(super) fn changed_kernels(&self) -> Vec<bool> {
        let mut modules = Modules::default();
        let differs = |kernel: usize| {
            let mut pairs = self.base.iter().zip(self.new);
            pairs.any(|(base, new)| !is_same(&base[kernel], &new[kernel], &mut modules))
        };
        (0..self.base.first().map_or(0, Vec::len)).map(differs).collect()
    }
}

fn is_same<'a>(base: &'a Artifacts, new: &'a Artifacts, modules: &mut Modules<'a>) -> bool {
    let failure = |it: &'a Build| it.failure().map(|it| (it.step, &it.headline));
    let code = |it: &Artifacts| it.machine_kernel().map(|it| it.digest());
    let has_same_code = || match (code(base), code(new)) {
        // Code that cannot be decoded can only be compared with all its neighbours.
        (None, None) => base.build.failure().is_some() || base.build.object == new.build.object,
        (base, new) => base == new,
    };
    let has_same_ir = match (&base.build.ir, &new.build.ir) {
        (Ok(one), Ok(other)) => modules.agree_on(&base.name, [one, other]),
        _ => true,
    };
    failure(&base.build) == failure(&new.build) && has_same_ir && has_same_code()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_bug_that_comes_and_goes_is_no_regression() {
        let of = |regressed, fixed, shared| {
            Change::of(
                &[(Change::Regressed, regressed), (Change::Fixed, fixed), (Change::Shared, shared)]
                    .into(),
            )
        };
        assert_eq!([of(1, 0, 0), of(90, 0, 1)], [Change::Regressed; 2]);
        assert_eq!([of(1, 1, 0), of(2, 0, 9), of(0, 9, 1), of(0, 0, 0)], [Change::Shared; 4]);
        assert_eq!(Change::of(&[(Change::Undecided, 3)].into()), Change::Undecided);
        assert_eq!(of(0, 1, 0), Change::Fixed);
    }
}
