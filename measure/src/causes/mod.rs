//! Measures how often triage finds the right cause, and whether it tells bugs apart.
//!
//! `corpus/labels.toml` says what is right for each reproducer of a known bug.

mod labels;
mod score;

use anyhow::{Context, Result};
use wavesmith_triage::known::KnownList;

pub use labels::{Labels, Reproducer, main_branch};
pub use score::{Grade, Measured, Scores, Tally};

/// Finds the cause of `reproducer`, and matches it against `known` with and without its own bug. It is
/// small already, but is reduced first if `reduces` says so.
pub fn measure(reproducer: &Reproducer, known: &KnownList, reduces: bool) -> Result<Measured> {
    let mut failing =
        reproducer.confirm().with_context(|| format!("cannot confirm {reproducer}"))?;
    // Both matches try the same cures.
    failing.builder.compiler = failing.builder.compiler.remembering();
    let builder = failing.builder.clone();
    let finding = if reduces { failing.triage(true, None)? } else { failing.diagnose(true)? };
    let builder = builder.with_config(finding.config.clone());
    let mut others = known.clone();
    others.remove(&reproducer.bug);
    let label = |list: &KnownList| {
        let mut finding = finding.clone();
        list.apply(&mut finding, &builder).map(|()| finding.known.map(|it| it.name))
    };
    let (known_as, mistaken_for) = (label(known)?, label(&others)?);
    Ok(Measured { reproducer: reproducer.clone(), finding, known_as, mistaken_for })
}
