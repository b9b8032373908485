//! A campaign's page: one HTML file, with no script and nothing to fetch.
//!
//! It is made from the folder's JSON files alone, found by their place in it, so it needs no
//! compiler and the folder may have moved.

mod cells;
mod plot;
mod sweeps;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use minijinja::{Value, context};
use regex::regex;
use wavesmith_oracle::{Class, ListingLine, Stage};
use wavesmith_storage::{Stored, finding_folder};
use wavesmith_triage::{Explanation, Finding, Marked};

use self::plot::Plot;
use super::excerpt::{self, Reach, stretches};
use super::grid::Grid;
use super::rebuilt::Listings;
use super::{releases, template};
use crate::summary::{
    BaselineStatus, BlockCoverage, ConfigurationTally, FindingEntry, OracleTally, Summary,
};

pub(super) const PAGE_FILE: &str = "report.html";
const LINKED_FILES: [&str; 6] =
    ["report.md", "repro.sh", "test.ll", "test.hip", "reduced.ll", "main.hip"];
/// Enough lines to fill a pane, so that the marked line is visible without scrolling.
const REACH: Reach = Reach { before: 14, after: 6 };

/// Writes the page of the campaign in `folder`, and gives its path.
pub(super) fn write_page(folder: &Path, summary: &Summary) -> Result<PathBuf> {
    let elapsed = Duration::try_from_secs_f64(summary.seconds.ceil()).unwrap_or_default();
    let row = |it: &ConfigurationTally| {
        let cell = |(&oracle, tally): (_, &OracleTally)| (it.cell(oracle), tally.failed > 0);
        context! { name => it.to_string(), counts => it, cells => Vec::from_iter(it.oracles.iter().map(cell)) }
    };
    let blocks = BlockCoverage::load(folder)?;
    let context = context! {
        summary,
        wavesmith => env!("CARGO_PKG_VERSION"),
        elapsed => humantime::format_duration(elapsed).to_string(),
        caveats => summary.caveats(),
        headline => summary.headline(),
        totals => summary.totals(),
        oracles => Vec::from_iter(summary.steering.enabled_oracles()),
        rows => Vec::from_iter(summary.configurations.iter().map(row)),
        steering => summary.steering.to_string(),
        focus => Vec::from_iter(summary.focus()),
        projections => cells::projections(&summary.coverage.atomics),
        sweeps => summary.cells.as_ref().map(sweeps::grids).unwrap_or_default(),
        holes => cells::holes(&summary.coverage.atomics),
        passes => blocks.as_ref().map(|it| Vec::from_iter(it.by_pass())),
        findings => summary.all_findings().map(|it| card(folder, it)).collect::<Vec<_>>(),
        discovery => Plot::of_findings(&summary.timeline),
        throughput => Plot::of_throughput(&summary.timeline),
    };
    let page = folder.join(PAGE_FILE);
    fs_err::write(&page, template::render("page.html", context)?)?;
    Ok(page)
}

/// A finding that cannot be read is shown with its error, so that the others still appear.
fn card(campaign: &Path, entry: &FindingEntry) -> Value {
    let status = match (&entry.known, entry.change) {
        _ if entry.class == Class::Disputed => "disputed".into(),
        (_, Some(change)) => change.to_string(),
        _ if entry.since_baseline == Some(BaselineStatus::StillPresent) => "present".into(),
        _ if entry.is_unidentified() => "unreduced".into(),
        (None, _) => "new".into(),
        (Some(label), _) => String::from(if label.returned { "returned" } else { "known" }),
    };
    match details(campaign, &entry.id) {
        Ok(details) => context! { entry, status, details },
        Err(error) => context! { entry, status, error => format!("{error:#}") },
    }
}

/// The finding `id` of the campaign in a folder.
pub(super) fn finding_in(campaign: &Path, id: &str) -> Result<Finding> {
    ensure!(regex!(r"^[\w-]+$").is_match(id), "`{id}` cannot name a finding's folder");
    Finding::load(&finding_folder(campaign, id).join(Finding::FILE))
}

fn details(campaign: &Path, id: &str) -> Result<Value> {
    let (finding, folder) = (finding_in(campaign, id)?, finding_folder(campaign, id));
    // A campaign that was stopped has not built its findings again.
    let file = folder.join(Listings::FILE);
    let listings =
        if file.exists() { Listings::read(&file)? } else { Listings::of_source(&finding) };
    let Listings { source, ir, isa } = &listings;
    let Finding { cause, symptom, .. } = &finding;
    let output = |name, stage, lines| pane(name, stage, lines, Some(cause.marked(stage, symptom)));
    let intermediate = cause.code.as_ref().filter(|it| it.site.is_none());
    let panes = [
        pane("Source", "source", source, None),
        intermediate.and_then(|it| {
            pane("Where it first goes wrong", it.stage, &it.lines, Some(Marked::Fault))
        }),
        output("LLVM IR", Stage::Ir, ir),
        output("Machine code", Stage::Isa, isa),
    ];
    Ok(context! {
        symptom => finding.symptom,
        compiler => finding.compiler.name,
        config => finding.config.to_string(),
        launch => crate::launch_of(&finding),
        reduced => finding.reduced,
        explanation => Explanation::of(cause),
        change => cause.change,
        resembles => finding.resembles,
        releases => releases::describe(&finding.releases),
        message => finding.symptom.evidence.stderr.as_deref().map(excerpt::message),
        grid => Grid::new(&finding.matrix),
        panes => Vec::from_iter(panes.into_iter().flatten()),
        files => LINKED_FILES.iter().filter(|it| folder.join(it).exists()).collect::<Vec<_>>(),
    })
}

/// A listing, unless it is empty. `marked` says what its marked lines are.
fn pane(
    name: &str,
    stage: impl ToString,
    lines: &[ListingLine],
    marked: Option<Marked>,
) -> Option<Value> {
    let (stage, marked) = (stage.to_string(), marked.filter(|_| lines.iter().any(|it| it.marked)));
    (!lines.is_empty())
        .then(|| context! { name, stage, marked, stretches => stretches(lines, REACH) })
}
