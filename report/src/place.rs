//! Where a finding's report can be written again without harm to anyone's own files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wavesmith_storage::{Stored, finding_folder, is_taken, set_aside};
use wavesmith_triage::Finding;

use super::rebuilt::Listings;
use super::{LAUNCH_FILE, REPORT_FILE, SCRIPT_FILE, output_files, source_file};

/// Words that every report has.
const SIGNATURE: &str = "Found by the wavesmith fuzzer";

/// Gives a folder for a new report of `finding`, which was read from `file`. That is the finding's
/// own, with the earlier report set aside since it may have been edited. If the new one would take
/// the name of a file that wavesmith did not write, it is a new folder beside `file`.
pub fn make_room(finding: &Finding, file: &Path) -> Result<PathBuf> {
    let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let present = Vec::from_iter(names(finding).filter(|it| is_taken(&folder.join(it))));
    if file.ends_with(Finding::FILE) && present.iter().all(|it| is_ours(it, finding, folder)) {
        set_aside(folder, &present)?;
        return Ok(folder.into());
    }
    let numbered = |number| file.with_extension(format!("reduced-{number}"));
    let fresh = (1u64..).map(numbered).find(|it| !is_taken(it)).unwrap_or_default();
    fs_err::create_dir(&fresh)?;
    Ok(fresh)
}

/// Whether `folder` holds a report, short or full.
pub fn has_report(folder: &Path) -> bool {
    is_taken(&folder.join(REPORT_FILE))
}

/// Moves any report in a campaign's `folder` for `finding` to `earlier/N` there. It is that of an
/// earlier run, so it may have been edited or added to.
pub fn set_aside_report(finding: &Finding, folder: &Path) -> Result<()> {
    let present =
        names(finding).chain([Finding::FILE.into()]).filter(|it| is_taken(&folder.join(it)));
    if has_report(folder) { set_aside(folder, &Vec::from_iter(present)) } else { Ok(()) }
}

/// The files that a report writes or removes, apart from the finding itself.
fn names(finding: &Finding) -> impl Iterator<Item = String> {
    let mut names = BTreeSet::from(output_files(finding));
    names.extend(["kernel", "batch"].map(|it| source_file(finding, it)));
    names.extend([REPORT_FILE, SCRIPT_FILE, Listings::FILE].map(String::from));
    names.extend(finding.program.source().map(|_| LAUNCH_FILE.into()));
    names.into_iter()
}

fn is_ours(name: &str, finding: &Finding, folder: &Path) -> bool {
    let text = |name: &str| fs_err::read_to_string(folder.join(name)).unwrap_or_default();
    let report = Some(text(REPORT_FILE)).filter(|it| it.contains(SIGNATURE));
    match name {
        REPORT_FILE => report.is_some(),
        Listings::FILE => Listings::read(&folder.join(name)).is_ok(),
        _ if name == source_file(finding, "kernel") => {
            report.is_some() || text(name) == finding.program.text()
        }
        _ if name == source_file(finding, "batch") => {
            finding.symptom.evidence.batch == Some(text(name))
        }
        // A report names the other files that were written with it.
        _ => report.is_some_and(|it| it.contains(&format!("`{name}`"))),
    }
}

/// The folder for `finding` among the findings of `out`, where no campaign keeps track of them. It is
/// a new one, or one that already holds this very finding.
pub fn own_folder(finding: &Finding, out: &Path) -> PathBuf {
    let suffixes = [String::new()].into_iter().chain((2u64..).map(|it| format!("-{it}")));
    let mut folders = suffixes.map(|it| finding_folder(out, &(finding.id.clone() + &it)));
    let holds_it = |folder: &Path| Finding::load(folder).is_ok_and(|it| it == *finding);
    folders.find(|it| !is_taken(it) || holds_it(it)).unwrap_or_default()
}
