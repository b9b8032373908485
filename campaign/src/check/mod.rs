//! Checks one kernel that someone wrote with every builder of a matrix, and triages what fails.

mod report;

use std::collections::VecDeque;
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
    for finding in &mut collector.report.findings {
        if let Some((out, failing)) = out.as_ref().zip(finding.failing.take()) {
            finding.entry.path = write_finding(failing, source, matrix, known, out)?;
        }
    }
    Ok(collector.finish())
}

/// Checks the kernel with one builder, and gives another that this shows to be worth trying.
fn check_with(
    Request { source, dump, out, .. }: &Request,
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
            if out.is_some()
                && let Some(copy) = runner.standalone(start, &artifacts, &new.symptom)?
            {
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
    let mut config = builder.config.clone();
    let may_move = config.opt != OptLevel::O0 && !config.flags.iter().any(|it| it == OPTION);
    config.flags.extend(["-mllvm", OPTION].map(String::from));
    may_move.then(|| builder.with_config(config))
}

/// Triages a failure of `original` as a campaign would, writes its report, and gives the folder.
/// There is none if the self-contained copy does not fail, since `replay` would call that fixed.
fn write_finding(
    failing: Failing,
    original: &Source,
    matrix: &Matrix,
    known: &KnownList,
    out: &Path,
) -> Result<Option<PathBuf>> {
    let Failing { builder, program, symptom } = &failing;
    let seen = failing.clone().into_finding(None);
    let flaky = flakiness(&seen, builder)?;
    // A kernel of IR may fail only beside the other functions of its file.
    let whole = program.source().filter(|it| it.is_ir());
    let whole =
        whole.map(|it| Program::Source(Source { text: original.text.clone(), ..it.clone() }));
    let confirm = |it| Failing::confirm(builder, it, symptom).transpose();
    let mut finding = match flaky {
        Some(Flaky { failed: 1.., .. }) => Finding { flaky, ..seen },
        _ => match [program].into_iter().chain(&whole).find_map(confirm) {
            Some(alone) => alone?.triage(true, None)?,
            None => return Ok(None),
        },
    };
    known.apply(&mut finding);
    let builder = builder.with_config(finding.config.clone());
    survey(std::slice::from_mut(&mut finding), &matrix.around(&builder))?;
    survey_releases(std::slice::from_mut(&mut finding), &builder, matrix.installed())?;
    let folder = wavesmith_report::own_folder(&finding, out);
    if !wavesmith_report::has_report(&folder) {
        wavesmith_report::write(&finding, &builder, &folder)?;
    }
    Ok(Some(folder))
}
