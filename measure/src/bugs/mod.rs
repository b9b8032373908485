//! The bugs that wavesmith has found, and the page of the manual that lists them.
//!
//! `corpus/bugs.toml` describes each bug, and `corpus/survey.json` records where its reproducers fail.

mod page;
mod survey;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

pub use page::page;
pub use survey::{Presence, Survey, Surveyor};

/// What a bug does to a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// A valid program can give a wrong result.
    Miscompile,
    /// A valid program cannot be built.
    Crash,
    /// No harm is known, the manuals do not settle whether there is any, or it may be the same as another bug.
    Doubtful,
}

/// The parts of a GPU compiler that wavesmith is most concerned with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Area {
    Atomics,
    Images,
    CrossLane,
    Ordering,
}

/// What a reading of one bug has found.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// What it does to a user.
    pub harm: Harm,
    /// What it concerns, if that is one of these.
    pub area: Option<Area>,
    /// What goes wrong, in Markdown.
    pub summary: String,
}

/// The descriptions in the folder `corpus`, by the names of the bugs.
pub fn descriptions(corpus: &Path) -> Result<BTreeMap<String, Description>> {
    let file = corpus.join("bugs.toml");
    toml::from_str(&fs_err::read_to_string(&file)?)
        .with_context(|| format!("cannot read {}", file.display()))
}
