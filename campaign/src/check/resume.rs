//! Keeps the result of each file, so that a check that was stopped need not start again.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_runner::source::{Route, Source};
use wavesmith_storage::{Stored, digest};

use super::{Report, Request};

/// The subfolder of `--out` that holds the results.
const FOLDER: &str = "checked";

#[derive(Serialize, Deserialize)]
struct Saved {
    report: Report,
}

impl Stored for Saved {
    const FORMAT: u32 = 1;
    const KIND: &str = "result of a check";
    const IS_INDENTED: bool = false;
}

/// A digest of what decides the result of every file, including this build of wavesmith.
pub(super) fn settings(Request { oracles, known, .. }: &Request) -> Result<String> {
    let program = fs_err::metadata(std::env::current_exe()?)?;
    Ok(digest(format!("{oracles:?} {known:?} {} {:?}", program.len(), program.modified()?)))
}

/// Where the result for one source is kept. The name is a digest of all that decides the result, so
/// a result that is out of date is never found.
pub(super) struct Slot(PathBuf);

impl Slot {
    pub fn new(out: &Path, settings: &str, source: &Source, routes: &[Route]) -> Result<Self> {
        let mut key = format!("{settings} {}", serde_json::to_string(source)?);
        for builder in routes.iter().flat_map(|it| &it.builders) {
            let compiler = &builder.compiler;
            key += &format!(
                "{builder} {} {:?} {:?}",
                compiler.fingerprint(),
                compiler.libraries(),
                builder.policy
            );
            if !source.is_ir() {
                key += &digest(
                    compiler.preprocess(&source.text, &builder.config)?.unwrap_or_default(),
                );
            }
        }
        Ok(Self(out.join(FOLDER).join(digest(key)).with_extension("json")))
    }

    /// There is none if a report that it names has been deleted since.
    pub fn read(&self) -> Option<Report> {
        let Saved { report } = Saved::read(&self.0).ok()?;
        let mut folders = report.findings.iter().flat_map(|it| &it.entry.path);
        folders.all(|it| wavesmith_report::has_report(it)).then_some(report)
    }

    pub fn write(&self, report: Report) -> Result<Report> {
        self.0.parent().map(fs_err::create_dir_all).transpose()?;
        let saved = Saved { report };
        saved.write(&self.0)?;
        Ok(saved.report)
    }
}
