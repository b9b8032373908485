//! The parts of a campaign that are specific to comparing a new compiler with a base compiler.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use wavesmith_oracle::{Artifacts, Symptom, Verdict};
use wavesmith_report::lowering::{self, Lowering};
use wavesmith_report::summary::{Change, Comparison};
use wavesmith_runner::{Matrix, Outcome, probe};
use wavesmith_toolchain::{Build, Compiler, Lang, Modules, OptLevel};

use crate::Shard;

/// The scopes at which the lowering of atomics is compared. Narrower scopes are lowered like `agent`.
const SCOPES: [&str; 2] = ["agent", "system"];

/// Starts the summary of a comparison with what is known before any kernel is generated.
pub(crate) fn begin(matrix: &Matrix, shard: Shard) -> Result<Comparison> {
    let compilers = Vec::from_iter(matrix.compilers());
    let speaks_all = |it: &&Compiler| matrix.axes().langs.iter().all(|&lang| it.supports(lang));
    ensure!(
        compilers.len() == 2 && compilers.iter().all(speaks_all),
        "--base and --new must both compile every language of --lang. Compare two builds of clang, or two of DPC++."
    );
    let (base, new) = (compilers[0], compilers[1]);
    let is_needed = base.fingerprint() != new.fingerprint() && shard.is_first();
    let accepted = |compiler| probe::accepted_names(matrix, compiler);
    Ok(Comparison {
        base: base.name().into(),
        new: new.name().into(),
        changed: 0,
        lost_features: if is_needed { &accepted(base)? - &accepted(new)? } else { BTreeSet::new() },
        lowering: Vec::new(),
        lacks_lowering: is_needed,
    })
}

/// The atomics that the two compilers of `matrix` lower differently.
pub(crate) fn lowering_changes(matrix: &Matrix) -> Result<Vec<lowering::Change>> {
    let tables =
        matrix.compilers().map(|it| lowering_of(matrix, it)).collect::<Result<Vec<_>>>()?;
    Ok(tables[0].changes_to(&tables[1]))
}

/// Lowering depends on neither the host nor the optimisation level, so one of each is enough.
fn lowering_of(matrix: &Matrix, compiler: &Compiler) -> Result<Lowering> {
    let mut configs = matrix.axes().configs(OptLevel::O2);
    configs.retain(|it| it.lang == Lang::Hip && it.arch.is_emulated());
    let first = configs.first().map(|it| (it.host, it.opt, it.pipeline));
    configs.retain(|it| Some((it.host, it.opt, it.pipeline)) == first);
    configs.iter_mut().for_each(|it| it.pipeline = Default::default());
    let builders = Vec::from_iter(configs.iter().map(|it| matrix.builder(compiler, it)));
    let mut table = Lowering::default();
    for scope in SCOPES {
        table.update(Lowering::of(&builders, &[scope.into()])?);
    }
    Ok(table)
}

/// Splits one value for each builder of a comparison by compiler. The base compiler's builders come
/// first, and the new compiler's follow in the same order.
pub(crate) fn sides<T>(all: &[T]) -> (&[T], &[T]) {
    all.split_at(all.len() / 2)
}

/// Classifies a `symptom` of the builder at `at` by the verdict of the other compiler.
pub(crate) fn change(verdicts: &[Verdict], at: usize, symptom: &Symptom) -> Change {
    let (base, new) = sides(verdicts);
    let (other, if_other_passes) = match at.checked_sub(base.len()) {
        Some(at) => (&base[at], Change::Regressed),
        None => (&new[at], Change::Fixed),
    };
    match Outcome::of(other, symptom) {
        Outcome::Passes => if_other_passes,
        Outcome::Fails => Change::Shared,
        Outcome::Inconclusive(_) => Change::Undecided,
    }
}

/// For each kernel of a batch, whether the two compilers produce different output for it.
pub(crate) fn changed_kernels(built: &[Vec<Artifacts>]) -> Vec<bool> {
    let ((base, new), mut modules) = (sides(built), Modules::default());
    let differs = |kernel: usize| {
        base.iter().zip(new).any(|(base, new)| !is_same(&base[kernel], &new[kernel], &mut modules))
    };
    (0..base.first().map_or(0, Vec::len)).map(differs).collect()
}

fn is_same<'a>(base: &'a Artifacts, new: &'a Artifacts, modules: &mut Modules<'a>) -> bool {
    let failure = |it: &'a Build| it.failure().map(|it| (it.step, &it.headline));
    let code = |it: &Artifacts| it.machine_kernel().map(|it| it.digest());
    let has_same_code = || match (code(base), code(new)) {
        // Code that cannot be decoded can only be compared as a whole code object.
        (None, None) => base.build.failure().is_some() || base.build.object == new.build.object,
        (base, new) => base == new,
    };
    let has_same_ir = match (&base.build.ir, &new.build.ir) {
        (Ok(one), Ok(other)) => modules.agree_on(&base.name, [one, other]),
        _ => true,
    };
    failure(&base.build) == failure(&new.build) && has_same_ir && has_same_code()
}
