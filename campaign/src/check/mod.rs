//! Checks one kernel that someone wrote, with every builder of a matrix.
//!
//! with each builder the [`Subject`] is compiled twice: once without the optimiser, which gives the
//! reference and the kernel's signature, and once as a user would. A [`LaunchFile`] or a few seeded
//! guesses then become scenarios for the oracles. docs/check.md is the manual.

mod arguments;
mod author;
mod dump;
mod gpu;
mod guess;
mod launch_file;
mod report;
mod spirv;
mod subject;

use std::collections::VecDeque;

use anyhow::{Context, Result, bail};
use wavesmith_device::{Launch, Site};
use wavesmith_ir::{Kernel, KernelError, Module};
use wavesmith_oracle::source::{Claims, Scenario, SourceChecker, check_unlaunched};
use wavesmith_oracle::{Artifacts, Oracle, Verdict};
use wavesmith_runner::{Builder, Matrix};
use wavesmith_toolchain::{Build, OptLevel};
use wavesmith_triage::known::KnownList;

use self::author::Author;
use self::gpu::Wanted;
use self::report::Collector;
use self::subject::{Reference, Unoptimised};

pub use dump::Dump;
pub use launch_file::LaunchFile;
pub use report::{CheckedFinding, Doubt, Excerpt, Report};
pub use subject::Subject;
/// What to check.
pub struct Request {
    /// The source.
    pub subject: Subject,
    /// The kernel's name, which a file with one kernel can do without.
    pub kernel: Option<String>,
    /// Its launch, in place of the guesses.
    pub launch: Option<LaunchFile>,
    /// The oracles to hear. None means all.
    pub oracles: Vec<Oracle>,
    /// Whether to keep the final buffers and the traces.
    pub dump: bool,
}

/// Checks the kernel. An error is a fault of the input or the set-up.
pub fn check(request: &Request, matrix: &Matrix, known: &KnownList) -> Result<Report> {
    let Request { subject, kernel, oracles, .. } = request;
    let mut builders = VecDeque::from(matrix.builders(&subject.configs(matrix.axes())?));
    let asked_for = builders.len();
    let mut collector = Collector::new(known, oracles);
    // Why the file does not suit a builder. If it suits none, the input is at fault.
    let mut misfits = Vec::new();
    while let Some(builder) = &builders.pop_front() {
        match subject.unoptimised(builder)? {
            Unoptimised::Ir(ir) => {
                let module = &Module::parse(&ir)
                    .with_context(|| format!("cannot read the IR of {subject}"))?;
                let symbol = subject.choose_kernel(module, kernel.as_deref())?;
                let reference = &Reference { ir: &ir, module, symbol };
                let functions = reference.functions();
                let mut wanted = functions.iter().filter_map(Wanted::by_function);
                if let Some(gpu) =
                    wanted.find(|it| subject.is_ir() && !it.admits(builder.config.arch))
                {
                    misfits.push(format!("{subject} has {gpu}, which --arch leaves out"));
                    continue;
                }
                collector.begin(builder);
                Visit {
                    request,
                    builder,
                    reference,
                    collector: &mut collector,
                    pending: &mut builders,
                }
                .run()?;
            }
            Unoptimised::Failed(failure) => {
                let artifacts = Artifacts::new("", Build { ir: Err(*failure), object: None });
                let (source, reason) = ((&[][..], Claims::NONE), "the front end fails");
                let verdict = check_unlaunched(source, builder.target(), &artifacts, reason);
                collector.begin(builder);
                collector.add(verdict, &artifacts, |_| None);
            }
            // Another builder may have the builtin or the syntax that this one lacks.
            Unoptimised::Refused { headline, diagnostics } => {
                collector.begin(builder);
                collector.doubt(format!("the compiler refuses the source: {headline}"));
                misfits.push(format!("{builder} refuses {subject}:\n{diagnostics}"));
            }
        }
    }
    if misfits.len() == asked_for {
        bail!("{}", misfits[0].trim_end());
    }
    Ok(collector.finish())
}

/// One of the launches that would be guessed for `kernel`.
pub fn any_launch(kernel: &Kernel) -> Option<Launch> {
    Some(guess::first(kernel)?.launch)
}

/// The launch of `kernel` that the text of a launch file describes.
pub fn launch_in(text: &str, kernel: &Kernel) -> Result<Launch> {
    Ok(launch_file::Plan::parse(text)?.scenario(kernel, 0)?.launch)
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

/// The check with one builder.
struct Visit<'a, 'k> {
    request: &'a Request,
    builder: &'a Builder,
    reference: &'a Reference<'a>,
    collector: &'a mut Collector<'k>,
    /// The builders that are still to be checked.
    pending: &'a mut VecDeque<Builder>,
}

impl Visit<'_, '_> {
    fn run(mut self) -> Result<()> {
        let (subject, Reference { ir, module, symbol }) = (&self.request.subject, *self.reference);
        let claims = subject.claims(self.builder)?;
        let (builds, reason) = match module.kernel(symbol) {
            Ok(kernel) => return self.execute(&kernel, claims),
            Err(KernelError::Unsupported { construct, .. }) => (
                subject.builds(self.builder, self.reference)?,
                format!("unoptimised IR: unsupported {construct}"),
            ),
            // LLVM has accepted it, and no compiler has changed it.
            Err(error) if subject.is_ir() => {
                self.collector
                    .doubt(format!("unoptimised IR: the interpreter refuses it ({error})"));
                return Ok(());
            }
            Err(_) => (
                vec![Build { ir: Ok(ir.clone()), object: None }],
                "the front end's IR is invalid".into(),
            ),
        };
        let source = (&self.reference.functions()[..], claims);
        for build in builds {
            let artifacts = Artifacts::new(symbol, build);
            let verdict = check_unlaunched(source, self.builder.target(), &artifacts, &reason);
            self.record(verdict, &artifacts, |_| None)?;
        }
        Ok(())
    }

    fn execute(&mut self, reference: &Kernel, claims: Claims) -> Result<()> {
        let Request { subject, launch, dump, .. } = self.request;
        let (symbol, target) = (self.reference.symbol, self.builder.target());
        let scenarios: Vec<Scenario> = match launch {
            Some(file) => vec![file.scenario(reference).with_context(|| {
                format!("{file} does not fit the kernel {symbol} for {}", self.builder.config.host)
            })?],
            None => guess::scenarios(reference, |it| {
                SourceChecker::new(reference, claims, target, it).has_trials()
            })?,
        };
        let mut checker = SourceChecker::new(reference, claims, target, &scenarios);
        let place = |site: Site| subject.place(reference, site);
        if let Some(undefined) = checker.undefined() {
            let places = undefined.sites.iter().filter_map(|&it| place(it)).collect();
            self.collector.undefined(undefined.detail.clone(), places);
        }
        if checker.has_private_atomics() {
            self.pending.extend(with_arrays_in_scratch(self.builder));
        }
        let layouts = subject.record_layouts(self.builder)?;
        for build in subject.builds(self.builder, self.reference)? {
            let artifacts = Artifacts::new(symbol, build);
            self.record(checker.check(&artifacts, &layouts), &artifacts, place)?;
            if *dump {
                let (scenario, execution) = checker.sample();
                self.collector.keep(dump::stages(
                    self.builder,
                    scenario,
                    (reference, execution),
                    &artifacts,
                ));
            }
        }
        Ok(())
    }

    fn record(
        &mut self,
        mut verdict: Verdict,
        artifacts: &Artifacts,
        place: impl Fn(Site) -> Option<String>,
    ) -> Result<()> {
        Author { reference: self.reference, builder: self.builder }
            .take_blame(&mut verdict, artifacts)?;
        self.collector.add(verdict, artifacts, place);
        Ok(())
    }
}
