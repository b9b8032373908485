//! Checks one kernel that someone wrote, at every point of a matrix.
//!
//! At each point the [`Subject`] is compiled twice: once without the optimiser, which gives the
//! reference and the kernel's signature, and once as a user would. A [`LaunchFile`] or a few seeded
//! guesses then become scenarios for the oracles. docs/check.md is the manual.

mod arguments;
mod dump;
mod guess;
mod launch_file;
mod report;
mod spirv;
mod subject;

use std::collections::VecDeque;

use anyhow::{Context, Result, bail};
pub use dump::Dump;
pub use launch_file::LaunchFile;
pub use report::{CheckedFinding, Doubt, Excerpt, Report};
pub use subject::Subject;
use wavesmith_device::{Launch, Site};
use wavesmith_ir::{Kernel, KernelError, Module};
use wavesmith_oracle::handwritten::{Inspector, Scenario, inspect_unlaunched};
use wavesmith_oracle::{Artifacts, Gap, Oracle, Symptom, Verdict};
use wavesmith_toolchain::{Build, FailureKind, OptLevel};

use crate::known::KnownList;
use crate::{Matrix, Point};
use report::Collector;
use subject::Unoptimised;

/// What the back end says when a kernel asks for more than its target has.
const BEYOND_TARGET: [&str; 5] = [
    "exceeds limit",
    "unsupported",
    "not supported",
    "requires target feature",
    "needs target feature",
];

/// What to check.
pub struct Request {
    /// The source.
    pub subject: Subject,
    /// The kernel's name, which a file with one kernel can do without.
    pub kernel: Option<String>,
    /// Its launch, in place of the guesses.
    pub launch: Option<LaunchFile>,
    /// Whether to keep the final buffers and the traces.
    pub dump: bool,
}

/// Checks the kernel. An error is a fault of the input or the set-up.
pub fn check(request: &Request, matrix: &Matrix, known: &KnownList) -> Result<Report> {
    let mut points = VecDeque::from(matrix.points(&request.subject.configs(matrix.axes())?));
    let asked_for = points.len();
    let mut collector = Collector::new(known);
    let mut refusals = Vec::new();
    while let Some(point) = &points.pop_front() {
        collector.begin(point);
        match request.subject.unoptimised(point)? {
            Unoptimised::Ir(text) => {
                Visit {
                    request,
                    point,
                    text: &text,
                    collector: &mut collector,
                    pending: &mut points,
                }
                .run()?;
            }
            Unoptimised::Failed(failure) => {
                let artifacts = Artifacts::new("", Build { ir: Err(*failure), object: None });
                let verdict = inspect_unlaunched(point.target(), &artifacts, "the front end fails");
                collector.add(&verdict, &artifacts, |_| None);
            }
            // Another point may have the builtin or the syntax that this one lacks.
            Unoptimised::Refused { headline, diagnostics } => {
                collector.doubt(format!("the compiler refuses the source: {headline}"), Vec::new());
                refusals.push(format!("{point} refuses {}:\n{diagnostics}", request.subject));
            }
        }
    }
    if refusals.len() == asked_for {
        bail!("{}", refusals[0].trim_end());
    }
    Ok(collector.finish())
}

/// One of the launches that would be guessed for `kernel`.
pub(crate) fn any_launch(kernel: &Kernel) -> Option<Launch> {
    Some(guess::first(kernel)?.launch)
}

/// The launch of `kernel` that the text of a launch file describes.
pub(crate) fn launch_in(text: &str, kernel: &Kernel) -> Result<Launch> {
    Ok(launch_file::Plan::parse(text)?.scenario(kernel, 0)?.launch)
}

/// Where LDS is to spare, the back end may move a private array there. That hides how it lowers an
/// atomic on scratch, until the kernel grows.
fn with_arrays_in_scratch(point: &Point) -> Option<Point> {
    const OPTION: &str = "-disable-promote-alloca-to-lds";
    let mut config = point.config.clone();
    let may_move = config.opt != OptLevel::O0 && !config.flags.iter().any(|it| it == OPTION);
    config.flags.extend(["-mllvm", OPTION].map(String::from));
    may_move.then(|| point.with_config(config))
}

/// The check at one point.
struct Visit<'a, 'k> {
    request: &'a Request,
    point: &'a Point,
    /// The unoptimised IR.
    text: &'a str,
    collector: &'a mut Collector<'k>,
    /// The points that are still to be checked.
    pending: &'a mut VecDeque<Point>,
}

impl Visit<'_, '_> {
    fn run(mut self) -> Result<()> {
        let Request { subject, kernel, .. } = self.request;
        let module =
            Module::parse(self.text).with_context(|| format!("cannot read the IR of {subject}"))?;
        let symbol = subject.choose_kernel(&module, kernel.as_deref())?;
        let reason = match module.kernel(symbol) {
            Ok(reference) => return self.execute(symbol, &reference),
            Err(error @ KernelError::Invalid { .. }) if subject.is_ir() => {
                bail!("{subject}, {error}")
            }
            Err(KernelError::Unsupported { construct, .. }) => {
                format!("unoptimised IR: unsupported {construct}")
            }
            Err(_) => {
                let build = Build { ir: Ok(self.text.into()), object: None };
                self.judge_unlaunched(symbol, build, "the front end's IR is invalid");
                return Ok(());
            }
        };
        for build in subject.builds(self.point)? {
            self.judge_unlaunched(symbol, build, &reason);
        }
        Ok(())
    }

    fn judge_unlaunched(&mut self, symbol: &str, build: Build, reason: &str) {
        let artifacts = Artifacts::new(symbol, build);
        let verdict = inspect_unlaunched(self.point.target(), &artifacts, reason);
        self.collector.add(&self.without_authors_faults(verdict), &artifacts, |_| None);
    }

    fn execute(&mut self, symbol: &str, reference: &Kernel) -> Result<()> {
        let Request { subject, launch, dump, .. } = self.request;
        let (claims, target) = (subject.claims(self.point)?, self.point.target());
        let scenarios: Vec<Scenario> = match launch {
            Some(file) => vec![file.scenario(reference).with_context(|| {
                format!("{file} does not fit the kernel {symbol} for {}", self.point.config.host)
            })?],
            None => guess::scenarios(reference, |it| {
                Inspector::new(reference, claims, target, it).has_trials()
            })?,
        };
        let mut inspector = Inspector::new(reference, claims, target, &scenarios);
        let place = |site: Site| subject.place(reference, site);
        if let Some(undefined) = inspector.undefined() {
            let places = undefined.sites.iter().filter_map(|&it| place(it)).collect();
            self.collector.undefined(undefined.detail.clone(), places);
        }
        if inspector.has_private_atomics() {
            self.pending.extend(with_arrays_in_scratch(self.point));
        }
        let layouts = subject.record_layouts(self.point)?;
        for build in subject.builds(self.point)? {
            let artifacts = Artifacts::new(symbol, build);
            let verdict = self.without_authors_faults(inspector.inspect(&artifacts, &layouts));
            self.collector.add(&verdict, &artifacts, place);
            if *dump {
                let (scenario, execution) = inspector.sample();
                self.collector.keep(dump::stages(
                    self.point,
                    scenario,
                    (reference, execution),
                    &artifacts,
                ));
            }
        }
        Ok(())
    }

    /// A generated kernel always fits its target and defines all that it uses. This one may not, and
    /// then the compiler is right to fail.
    fn without_authors_faults(&self, mut verdict: Verdict) -> Verdict {
        let is_authors = |it: &mut Symptom| {
            let is_beyond_target = it.rule.name == FailureKind::Rejected.to_string()
                && BEYOND_TARGET.iter().any(|words| it.subject.contains(words));
            let is_external = !it.subject.starts_with("llvm.")
                && ["(", " ="]
                    .iter()
                    .any(|after| self.text.contains(&format!("@{}{after}", it.subject)));
            it.oracle == Oracle::Crash && (is_beyond_target || is_external)
        };
        let gaps = verdict.symptoms.extract_if(.., is_authors);
        verdict.gaps.extend(gaps.map(|it| Gap::new([it.oracle], it.detail)));
        verdict
    }
}
