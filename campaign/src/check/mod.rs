//! Checks one kernel that someone wrote with every builder of a matrix, and triages what fails.

mod report;

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wavesmith_oracle::Oracle;
use wavesmith_runner::source::{Source, SourceRunner, Unsuitable};
use wavesmith_runner::{Builder, Matrix, Program};
use wavesmith_toolchain::OptLevel;
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Failing, Finding, Flaky, flakiness, survey, survey_releases};

use self::report::Collector;

pub use report::{CheckedFinding, Inconclusive, Report};

/// What to check.
pub struct Request {
    /// The kernel and its launch.
    pub source: Source,
    /// The oracles whose results count. None means all.
    pub oracles: Vec<Oracle>,
    /// Whether to keep the final buffers and the traces.
    pub dump: bool,
    /// The folder in which to reduce and report each finding.
    pub out: Option<PathBuf>,
}

/// Checks the kernel. An error is a fault of the input or the set-up.
pub fn check(request: &Request, matrix: &Matrix, known: &KnownList) -> Result<Report> {
    let Request { source, oracles, out, .. } = request;
    out.iter().try_for_each(fs_err::create_dir_all)?;
    let mut builders = VecDeque::from(matrix.builders(&source.configs(matrix.axes())?));
    let asked_for = builders.len();
    let mut collector = Collector::new(known, oracles);
    // Why the file does not suit a builder. If it suits none, the input is at fault.
    let mut misfits = Vec::new();
    while let Some(builder) = &builders.pop_front() {
        match SourceRunner::new(source, builder)? {
            Ok(runner) => builders.extend(check_with(request, builder, &runner, &mut collector)?),
            Err(Unsuitable::Invalid(error)) => return Err(error),
            Err(Unsuitable::OtherGpu(gpu)) => {
                misfits.push(format!("{source} has {gpu}, which --arch leaves out"));
            }
            Err(ref refusal @ Unsuitable::Refused { ref diagnostics, .. }) => {
                collector.begin(builder);
                collector.inconclusive(refusal.to_string());
                misfits.push(format!("{builder} refuses {source}:\n{diagnostics}"));
            }
        }
    }
    if misfits.len() == asked_for {
        bail!("{}", misfits[0].trim_end());
    }
    let mut folders = HashMap::new();
    for checked in &mut collector.report.findings {
        let Some(failing) = checked.failing.take() else { continue };
        let Some((mut finding, builder)) = triage(failing, request)? else { continue };
        known.apply(&mut finding, &builder)?;
        if let Some(out) = out {
            if !folders.contains_key(&finding.id) {
                let folder = write_finding(&mut finding, &builder, matrix, out)?;
                folders.insert(finding.id.clone(), folder);
            }
            checked.entry.path = folders.get(&finding.id).cloned();
        }
        checked.explain(finding);
    }
    Ok(collector.finish())
}

/// Checks the kernel with one builder, and gives another that this shows to be worth trying.
fn check_with(
    Request { source, dump, .. }: &Request,
    builder: &Builder,
    runner: &SourceRunner,
    collector: &mut Collector,
) -> Result<Option<Builder>> {
    collector.begin(builder);
    let behaviour = runner.behaviour();
    if let Some(undefined) = behaviour.undefined {
        let places = undefined.sites.iter().filter_map(|&it| runner.place(it)).collect();
        collector.undefined(undefined.detail, places);
    }
    for &start in source.starts() {
        let (artifacts, verdict) = runner.run(start)?;
        for new in collector.add(verdict, &artifacts, |it| runner.place(it)) {
            if let Some(copy) = runner.standalone(start, &artifacts, &new.symptom)? {
                let (builder, symptom) = (builder.clone(), new.symptom.clone());
                new.failing = Some(Failing { builder, program: Program::Source(copy), symptom });
            }
        }
        if *dump {
            collector.report.executions.extend(runner.dumps(&artifacts));
        }
    }
    Ok(with_arrays_in_scratch(builder).filter(|_| behaviour.has_private_atomics))
}

/// Where LDS is to spare, the back end may move a private array there. That hides how it lowers an
/// atomic on scratch, until the kernel grows.
fn with_arrays_in_scratch(builder: &Builder) -> Option<Builder> {
    const OPTION: &str = "-disable-promote-alloca-to-lds";
    let config = &builder.config;
    let may_move = config.opt != OptLevel::O0 && !config.flags.iter().any(|it| it == OPTION);
    may_move.then(|| builder.with_config(config.with_llvm_options(&[OPTION])))
}

/// Finds the cause of a failure, and reduces it as a campaign would if a report is wanted. There is
/// no finding if the self-contained copy does not fail, since `replay` would call that fixed.
fn triage(failing: Failing, request: &Request) -> Result<Option<(Finding, Builder)>> {
    let Failing { builder, program, symptom } = &failing;
    let (reduces, is_wrong_code) = (request.out.is_some(), symptom.subject.is_unknown());
    let seen = failing.clone().into_finding();
    if !reduces && !is_wrong_code && !failing.is_cheap_to_diagnose() {
        return Ok(Some((seen, builder.clone())));
    }
    if let flaky @ Some(Flaky { failed: 1.., .. }) = flakiness(&seen, builder)? {
        return Ok(Some((seen.with_flakiness(flaky), builder.clone())));
    }
    // A kernel of IR may fail only beside the other functions of its file.
    let whole = program.source().filter(|it| it.is_ir());
    let whole =
        whole.map(|it| Program::Source(Source { text: request.source.text.clone(), ..it.clone() }));
    let confirm = |it| Failing::confirm(builder, it, symptom).transpose();
    let Some(alone) = [program].into_iter().chain(&whole).find_map(confirm).transpose()? else {
        return Ok(None);
    };
    let finding = if reduces { alone.triage(true, None)? } else { alone.diagnose(false)? };
    let builder = builder.with_config(finding.config.clone());
    Ok(Some((finding, builder)))
}

/// Writes the report of `finding` under `out`, and gives its folder.
fn write_finding(
    finding: &mut Finding,
    builder: &Builder,
    matrix: &Matrix,
    out: &Path,
) -> Result<PathBuf> {
    survey(std::slice::from_mut(finding), &matrix.around(builder))?;
    survey_releases(std::slice::from_mut(finding), builder, matrix.installed())?;
    let folder = wavesmith_report::own_folder(finding, out);
    if !wavesmith_report::has_report(&folder) {
        finding.suspect_functions(builder)?;
        wavesmith_report::write(finding, builder, &folder)?;
    }
    Ok(folder)
}
