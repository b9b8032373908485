//! A whole campaign in one file each: for a browser, for a CI system, and for a comment.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use minijinja::{Value, context};
use wavesmith_oracle::Class;
use wavesmith_triage::Finding;

use super::{html, template};
use crate::lowering::table_of_changes;
use crate::summary::{FindingEntry, Summary};

const MARKDOWN_FILE: &str = "summary.md";
const JUNIT_FILE: &str = "junit.xml";

/// Their names in a campaign's folder.
pub const OVERVIEWS: [&str; 3] = [html::PAGE_FILE, MARKDOWN_FILE, JUNIT_FILE];

/// A longer listing would crowd a comment.
const MOST_LINES: usize = 40;

/// Writes them for the campaign in `folder`, and gives the page's path.
pub fn write_overviews(folder: &Path) -> Result<PathBuf> {
    ensure!(
        folder.join(Summary::FILE).exists(),
        "{} is not a campaign's folder: it has no {}. Name the folder that `wavesmith run --out` wrote.",
        folder.display(),
        Summary::FILE
    );
    write_overviews_of(&Summary::load(folder)?, folder)
}

/// [`write_overviews`], with `summary` in place of the folder's own.
pub fn write_overviews_of(summary: &Summary, folder: &Path) -> Result<PathBuf> {
    let page = html::write_page(folder, summary)?;
    let lowering = summary.comparison.as_ref().map(|it| &it.lowering).filter(|it| !it.is_empty());
    let context = context! {
        summary,
        headline => summary.headline(),
        caveats => summary.caveats(),
        findings => Vec::from_iter(summary.all_findings().map(|it| row(folder, it))),
        lowering => lowering.map(|it| shortened(&table_of_changes(it))),
        lost_features => summary.comparison.as_ref().map(|it| &it.lost_features).or(summary.baseline.as_ref().map(|it| &it.lost_features)),
    };
    for name in [MARKDOWN_FILE, JUNIT_FILE] {
        fs_err::write(folder.join(name), template::render(name, context.clone())?)?;
    }
    Ok(page)
}

fn row(folder: &Path, entry: &FindingEntry) -> Value {
    // The page says so if a finding cannot be read.
    let case = entry.fails_campaign().then(|| html::finding_in(folder, &entry.id).ok()).flatten();
    let case = case.map(|Finding { program, compiler, config, symptom, .. }| {
        let source = shortened(&program.text());
        context! { source, builder => format!("{} {config}", compiler.name), detail => symptom.detail }
    });
    context! { entry, case, status => entry.status(), fails_campaign => entry.fails_campaign(), is_wrong => entry.class == Class::Wrong }
}

fn shortened(text: &str) -> String {
    let more = text.lines().count().saturating_sub(MOST_LINES);
    let note = (more > 0).then(|| format!("... and {more} more lines"));
    Vec::from_iter(text.lines().take(MOST_LINES).chain(note.as_deref())).join("\n")
}
