//! Measures how often triage finds the right cause, and whether it tells bugs apart.
//!
//! `corpus/labels.toml` says what is right for each reproducer of a known bug.

mod labels;
mod score;

use std::path::Path;

use anyhow::{Context, Result};
use wavesmith_triage::Finding;
use wavesmith_triage::known::{Known, KnownList};

pub use labels::{Labels, Reproducer};
pub use score::{Grade, Measured, Scores, Tally};

/// Triages `reproducer`, and matches it against the known bugs in `corpus`, with and without its own.
pub fn measure(reproducer: &Reproducer, corpus: &Path) -> Result<Measured> {
    let failing = reproducer.confirm().with_context(|| format!("cannot confirm {reproducer}"))?;
    let builder = failing.builder.clone();
    let finding = failing.triage(true, None)?;
    let builder = builder.with_config(finding.config.clone());
    let (mut all, mut others) = (KnownList::default(), KnownList::default());
    for (file, known) in Known::load_all(&corpus.join("known"))? {
        all.add(&file)?;
        if known.name != reproducer.bug {
            others.add(&file)?;
        }
    }
    let label = |list: &KnownList| {
        let mut finding = Finding::clone(&finding);
        list.apply(&mut finding, &builder).map(|()| finding.known.map(|it| it.name))
    };
    let (known_as, mistaken_for) = (label(&all)?, label(&others)?);
    Ok(Measured { reproducer: reproducer.clone(), finding, known_as, mistaken_for })
}
