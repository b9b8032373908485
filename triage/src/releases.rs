//! Finds out which of the installed releases fail on a finding's reproducer.

use anyhow::Result;
use wavesmith_runner::{Builder, Outcome};
use wavesmith_toolchain::{Error, InstalledReleases, Libraries};

use crate::{Finding, ReleaseOutcome, survey};

/// Gives each of `findings`, which all fail with `own`, its outcome on each installed release.
pub fn survey_releases(
    findings: &mut [Finding],
    own: &Builder,
    installed: &InstalledReleases,
) -> Result<()> {
    findings.iter_mut().for_each(|it| it.releases.clear());
    // A large kernel would meet the other bugs of each release, and a hang would take the whole limit.
    let is_worth_trying = |it: &&mut Finding| it.reduced && !it.symptom.is_resource_limit();
    let mut chosen = Vec::from_iter(findings.iter_mut().filter(is_worth_trying));
    if chosen.is_empty() {
        return Ok(());
    }
    // Each release of DPC++ has its own libspirv, which is often where the bug is.
    let libraries = Libraries { libspirv: None, ..own.compiler.libraries().clone() };
    for (release, compiler) in installed.supporting(own.config.lang) {
        let builder =
            Builder { compiler: compiler.with_libraries(libraries.clone()), ..own.clone() };
        let is_own =
            compiler.path() == own.compiler.path() && libraries == *own.compiler.libraries();
        let outcomes =
            if is_own { vec![Outcome::Fails; chosen.len()] } else { outcomes(&chosen, builder)? };
        for (finding, outcome) in chosen.iter_mut().zip(outcomes) {
            finding.releases.push(ReleaseOutcome { release: release.to_string(), outcome });
        }
    }
    Ok(())
}

/// Nobody asked for this compiler, so if it is broken or refuses a flag, that is no error.
fn outcomes(findings: &[&mut Finding], builder: Builder) -> Result<Vec<Outcome>> {
    let untried = |it: &&mut Finding| Finding { matrix: Vec::new(), ..(**it).clone() };
    let mut copies = Vec::from_iter(findings.iter().map(untried));
    match survey(&mut copies, &[builder]) {
        Ok(()) => Ok(copies.into_iter().flat_map(|it| it.matrix).map(|it| it.outcome).collect()),
        Err(error) if matches!(error.downcast_ref(), Some(Error::Cancelled)) => Err(error),
        Err(error) => Ok(vec![Outcome::Inconclusive(error.to_string()); findings.len()]),
    }
}
