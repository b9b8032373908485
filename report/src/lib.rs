//! Writes a finding's folder, and a campaign's overviews. docs/reporting.md lists each file.
//!
//! A finding is first [`Rebuilt`], and each file is made from that build. Rust gathers the
//! facts, and the templates beside it hold the words.

mod excerpt;
mod grid;
mod html;
mod ir;
mod lit;
pub mod lowering;
mod markdown;
mod overview;
mod place;
mod program;
mod rebuilt;
mod releases;
mod reproducer;
mod script;
pub mod summary;
mod tag;
mod template;

use std::fs::Permissions;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use wavesmith_runner::Builder;
use wavesmith_triage::Finding;

use self::lit::LitTest;
use self::rebuilt::{Listings, Rebuilt};

pub use overview::{OVERVIEWS, write_overviews, write_overviews_of};
pub use place::{has_report, make_room, own_folder, set_aside_report};
pub use releases::release_ranges;
pub use script::replay_with;
pub use template::counted;
pub use wavesmith_storage::Stored;

const REPORT_FILE: &str = "report.md";
const SCRIPT_FILE: &str = "repro.sh";
const LAUNCH_FILE: &str = "launch.json";

/// The name of one of a finding's files that is in the language of its program.
fn source_file(finding: &Finding, stem: &str) -> String {
    match (finding.program.is_ir(), stem) {
        // `kernel.ll` is what the back end was given, which the optimiser may have changed.
        (true, "kernel") => "input.ll".into(),
        (true, _) => format!("{stem}.ll"),
        (false, _) => format!("{stem}.{}", finding.program.language().extension()),
    }
}

/// The grid on which a finding's kernel ran, as a phrase.
fn launch_of(finding: &Finding) -> String {
    let grid = finding.program.case().map(|it| it.kernel.grid.to_string());
    grid.unwrap_or_else(|| format!("the grid and arguments of {LAUNCH_FILE}"))
}

/// Writes all of a finding's folder. `builder` is the one at which it fails.
pub fn write(finding: &Finding, builder: &Builder, folder: &Path) -> Result<()> {
    write_case(finding, folder)?;
    let rebuilt = Rebuilt::new(finding, builder)?;
    let reduced = ir::reduce(&rebuilt)?;
    let test = LitTest::new(&rebuilt, reduced.as_ref().ok())?;
    let program = program::render(&rebuilt)?;
    let report = markdown::render(&rebuilt, &test, &reduced, program.is_some())?;
    let test_named = |file: &str| (test.file == file).then_some(test.text.as_str());
    let assembly = rebuilt.assembly()?;
    let outputs = [
        rebuilt.ir(),
        assembly.as_deref(),
        reduced.as_ref().ok().map(|it| it.text.as_str()),
        test_named(lit::IR_FILE),
        test_named(&source_file(finding, "test")),
        program.as_deref(),
    ];
    let script = script::render(finding, builder, Some(&rebuilt))?;
    write_report(finding, folder, [&report, &script], outputs)?;
    rebuilt.listings.write(&folder.join(Listings::FILE))
}

/// Writes a finding's folder with a short report, for which nothing is compiled.
pub fn write_brief(finding: &Finding, builder: &Builder, folder: &Path) -> Result<()> {
    write_case(finding, folder)?;
    let (report, script) =
        (markdown::render_brief(finding, builder)?, script::render(finding, builder, None)?);
    write_report(finding, folder, [&report, &script], Default::default())
}

/// Takes back what [`write_brief`] wrote, unless `reduce` or a person has changed it since.
pub fn remove_brief(finding: &Finding, builder: &Builder, folder: &Path) -> Result<()> {
    let written = [
        (REPORT_FILE.into(), markdown::render_brief(finding, builder)?),
        (SCRIPT_FILE.into(), script::render(finding, builder, None)?),
        (source_file(finding, "kernel"), finding.program.text().into()),
    ];
    let holds =
        |name, text: &str| std::fs::read(folder.join(name)).is_ok_and(|it| it == text.as_bytes());
    if written.iter().all(|(name, text)| holds(name, text)) {
        let sources = ["kernel", "batch"].map(|it| source_file(finding, it));
        let others = [REPORT_FILE, SCRIPT_FILE, Finding::FILE].map(String::from);
        sources.iter().chain(&others).try_for_each(|it| replace(&folder.join(it), None))?;
        // It stays if it holds anything else.
        let _ = std::fs::remove_dir(folder);
    }
    Ok(())
}

/// The files that are made of a compiler's output, where a finding has them.
fn output_files(finding: &Finding) -> [String; 6] {
    let [test, main] = ["test", "main"].map(|it| source_file(finding, it));
    ["kernel.ll", "kernel.s", "reduced.ll", lit::IR_FILE, &test, &main].map(Into::into)
}

fn write_report(
    finding: &Finding,
    folder: &Path,
    [report, script]: [&str; 2],
    outputs: [Option<&str>; 6],
) -> Result<()> {
    let mut files = output_files(finding).into_iter().zip(outputs);
    files.try_for_each(|(name, text)| replace(&folder.join(name), text))?;
    fs_err::write(folder.join(REPORT_FILE), report)?;
    fs_err::write(folder.join(SCRIPT_FILE), script)?;
    Ok(fs_err::set_permissions(folder.join(SCRIPT_FILE), Permissions::from_mode(0o755))?)
}

/// Writes the part of a finding's folder that needs no compiler.
pub fn write_case(finding: &Finding, folder: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    fs_err::write(folder.join(source_file(finding, "kernel")), &*finding.program.text())?;
    if let Some(launch) = finding.program.source().and_then(|it| it.launch.as_ref()) {
        fs_err::write(folder.join(LAUNCH_FILE), serde_json::to_string(launch)? + "\n")?;
    }
    let batch = finding.symptom.evidence.batch.as_deref();
    replace(&folder.join(source_file(finding, "batch")), batch)?;
    // They may be those of an earlier case.
    replace(&folder.join(Listings::FILE), None)?;
    finding.write(&folder.join(Finding::FILE))
}

/// The report in `folder`, without its list of the files that lie beside it.
pub fn report_alone(folder: &Path) -> Result<String> {
    Ok(markdown::without_files(&fs_err::read_to_string(folder.join(REPORT_FILE))?).into())
}

/// Copies any report and lit test of `finding` in the folder `from`. The report loses its list of the
/// files that lie beside it.
pub fn copy_report(finding: &Finding, from: &Path, to: &Path) -> Result<()> {
    for name in [REPORT_FILE, lit::IR_FILE, &source_file(finding, "test")] {
        let file = from.join(name);
        let text = file.exists().then(|| fs_err::read_to_string(file)).transpose()?;
        replace(&to.join(name), text.as_deref().map(markdown::without_files))?;
    }
    Ok(())
}

/// Keeps one of the triaged cases that a finding stands for, so that its grouping can be checked.
pub fn write_member(finding: &Finding, folder: &Path) -> Result<()> {
    let Some(origin) = finding.origin else { return Ok(()) };
    let members = folder.join("members");
    fs_err::create_dir_all(&members)?;
    let note = format!("{} {}: {}", finding.compiler.name, finding.config, finding.symptom.detail);
    let comment: String = note.lines().map(|line| format!("// {line}\n")).collect();
    let name = source_file(finding, &format!("{}-{}", origin.seed, origin.index));
    Ok(fs_err::write(members.join(name), comment + &finding.program.text())?)
}

/// Writes `text` to `file`. With no text, it removes what an earlier report left there.
fn replace(file: &Path, text: Option<&str>) -> Result<()> {
    match text.map_or_else(|| fs_err::remove_file(file), |text| fs_err::write(file, text)) {
        Err(error) if text.is_none() && error.kind() == ErrorKind::NotFound => Ok(()),
        result => Ok(result?),
    }
}
