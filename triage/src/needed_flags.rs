//! Tells the settings that a fault needs from those that its batch happened to have.

use anyhow::Result;
use wavesmith_runner::sampled::{OPTIMIZE_FOR_SIZE, Setting};
use wavesmith_toolchain::{Config, OptLevel, Pipeline};

use crate::{Failing, Finding};

/// Takes away each setting without which the program fails alike. It must fail alone.
pub(crate) fn drop_needless(mut failing: Failing) -> Result<Failing> {
    let settings = Setting::all_in(&failing.builder.config);
    for setting in settings {
        let mut config = failing.builder.config.clone();
        setting.remove_from(&mut config.flags);
        failing = failing.moved_to(config)?;
    }
    if !failing.builder.config.pipeline.is_direct() {
        let config = Config { pipeline: Pipeline::Direct, ..failing.builder.config.clone() };
        failing = failing.moved_to(config)?;
    }
    if failing.builder.config.opt == OptLevel::Os {
        let config = Config { opt: OptLevel::O2, ..failing.builder.config.clone() };
        failing = failing.moved_to(config)?;
    }
    Ok(failing)
}

/// Names in its title the settings that a finding has kept through [`drop_needless`].
pub(crate) fn with_needs(mut finding: Finding) -> Finding {
    let level = (finding.config.opt == OptLevel::Os).then_some(OPTIMIZE_FOR_SIZE);
    let flags = Setting::all_in(&finding.config).into_iter().flat_map(|it| it.flags).copied();
    let pipeline = format!("--pipeline {}", finding.config.pipeline);
    let pipeline = (!finding.config.pipeline.is_direct()).then_some(pipeline.as_str());
    let needed: Vec<&str> = pipeline.into_iter().chain(level).chain(flags).collect();
    if !needed.is_empty() {
        finding.title += &format!(" (needs {})", needed.join(" "));
    }
    finding
}
