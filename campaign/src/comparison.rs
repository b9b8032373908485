//! What a campaign adds when it holds a new compiler to a base.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use wavesmith_oracle::{Artifacts, Symptom, Verdict};
use wavesmith_report::lowering::{self, Lowering};
use wavesmith_report::summary::{Change, Comparison};
use wavesmith_runner::{Matrix, Outcome, probe};
use wavesmith_toolchain::{Build, Compiler, Lang, Modules, OptLevel};

use super::Campaign;

/// The scopes at which the lowering of atomics is compared. The narrower ones follow the agent's.
const SCOPES: [&str; 2] = ["agent", "system"];

/// What can be told before any kernel is drawn.
pub(super) fn begin(campaign: &Campaign) -> Result<Comparison> {
    let matrix = &campaign.settings.matrix;
    let compilers = Vec::from_iter(matrix.compilers());
    let speaks_all = |it: &&Compiler| matrix.axes().langs.iter().all(|&lang| it.supports(lang));
    ensure!(
        compilers.len() == 2 && compilers.iter().all(speaks_all),
        "--base and --new must both compile every language of --lang. Compare two of clang, or two of DPC++."
    );
    let (base, new) = (compilers[0], compilers[1]);
    let is_wanted = base.fingerprint() != new.fingerprint() && campaign.settings.shard.is_first();
    let accepted = |compiler| probe::accepted_names(matrix, compiler);
    Ok(Comparison {
        base: base.name().into(),
        new: new.name().into(),
        changed: 0,
        lost_features: if is_wanted { &accepted(base)? - &accepted(new)? } else { BTreeSet::new() },
        lowering: Vec::new(),
        lacks_lowering: is_wanted,
    })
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
    configs.retain(|it| it.lang == Lang::Hip && it.arch.is_emulated());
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
