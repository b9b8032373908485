//! Checks the functions of one file.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use wavesmith_ir_text::ModuleText;
use wavesmith_oracle::{Artifacts, Class, Oracle, Symptom, Verdict};
use wavesmith_runner::source::{
    FileKind, Route, Source, SourceModule, SourceRunner, Unsuitable, read_text,
};
use wavesmith_runner::{Builder, Matrix};
use wavesmith_toolchain::{Compiler, Lang, OptLevel};

use super::collector::Collector;
use super::resume::Slot;
use super::triage::Seen;
use super::{Check, FunctionName, FunctionVerdict, Input, Report};

/// A file's report, or what is wrong with the file.
type Checked = Result<Report, Error>;

impl Check<'_> {
    /// The outer error is one of the machine or of a compiler's set-up.
    pub(super) fn file(&self, input: &Input) -> Result<Checked> {
        let langs = input.lang.map_or(self.request.langs.clone(), |it| vec![it]);
        match self.file_in(input, &langs)? {
            Err(error)
                if langs.is_empty()
                    && matches!(error.downcast_ref(), Some(Refusal { needs_header: true, .. }))
                    && may_get_header(&input.path)
                    && let checked @ Ok(_) = self.file_in(input, &[Lang::HipApi])? =>
            {
                Ok(checked)
            }
            checked => Ok(checked),
        }
    }

    fn file_in(&self, input: &Input, langs: &[Lang]) -> Result<Checked> {
        let (source, matrix) = match self.load(input, langs) {
            Ok(loaded) => loaded,
            Err(error) => return Ok(Err(error)),
        };
        let mut routes = match self.planner.routes(&source, &matrix)? {
            Ok(routes) => routes,
            Err(reason) => return Ok(self.skipped(&source, &reason)),
        };
        // Each file's builds repeat some compiles, such as those that try an intrinsic alone.
        let compilers =
            HashMap::<_, _>::from_iter(matrix.compilers().map(|it| (it.name(), it.remembering())));
        for builder in routes.iter_mut().flat_map(|it| &mut it.builders) {
            builder.config.flags.splice(..0, input.flags.iter().cloned());
            builder.compiler = compilers[builder.compiler.name()].clone();
        }
        let out = self.request.out.as_deref().filter(|_| !self.request.dump);
        let slot = out.map(|it| Slot::new(it, &self.settings, &source, &routes)).transpose()?;
        if let Some(report) = slot.as_ref().and_then(Slot::read) {
            return Ok(Ok(report));
        }
        let file = File {
            check: self,
            source: &source,
            matrix: &matrix,
            functions: Vec::new(),
            refusals: Vec::new(),
        };
        Ok(match (file.run(routes)?, slot) {
            (Ok(report), Some(slot)) => Ok(slot.write(report)?),
            (checked, _) => checked,
        })
    }

    fn load(&self, Input { path, .. }: &Input, langs: &[Lang]) -> Result<(Source, Matrix)> {
        let source = if FileKind::of(path) == Some(FileKind::Bitcode) {
            let matrix = self.matrix(Lang::default())?;
            let newest = matrix.compilers().max_by_key(|it| it.version().major);
            let newest: &Compiler = newest.ok_or_else(|| anyhow!("there is no compiler"))?;
            Source::load_bitcode(path, newest, &matrix.axes().configs(OptLevel::O2)[0])?
        } else {
            Source::load(path, langs)?
        };
        let (kernel, launch) = (self.request.kernel.clone(), self.request.launch.clone());
        let matrix = self.matrix(source.lang)?;
        Ok((Source { kernel, launch, ..source }, matrix))
    }

    /// The report on a file of IR that no builder suits.
    fn skipped(&self, source: &Source, reason: &Unsuitable) -> Checked {
        self.refuse_if_alone(source, reason)?;
        let module = ModuleText::parse(&source.text).map_err(|it| anyhow!("{source}: {it}"))?;
        let symbols = module.entities().iter().filter(|it| it.has_body()).map(|it| &*it.symbol);
        let skip = |symbol: &str| {
            let mut collector = self.collector(source, symbol, None);
            collector.skip(reason.to_string());
            collector.finish()
        };
        Ok(Report::of_all(
            symbols.filter(|&it| source.kernel.as_ref().is_none_or(|name| name == it)).map(skip),
        ))
    }

    /// A user who names one file for a GPU, and then leaves that GPU out, has made a mistake.
    fn refuse_if_alone(&self, source: &Source, reason: &Unsuitable) -> Result<()> {
        match reason {
            Unsuitable::OtherGpu(gpu) if self.request.inputs.len() == 1 => {
                Err(anyhow!("{source} has {gpu}, which --arch leaves out"))
            }
            _ => Ok(()),
        }
    }

    fn collector(
        &self,
        source: &Source,
        symbol: &str,
        source_name: Option<String>,
    ) -> Collector<'_> {
        let name = FunctionName { file: source.file.clone(), name: symbol.into(), source_name };
        Collector::new(name, &self.request.known, &self.request.oracles)
    }
}

/// The check of one file, as far as it has come.
struct File<'a> {
    check: &'a Check<'a>,
    source: &'a Source,
    matrix: &'a Matrix,
    /// In the order in which they are checked.
    functions: Vec<Collector<'a>>,
    /// Why a builder has no verdict on the file or on some function, if that is the file's fault.
    refusals: Vec<(Builder, Unsuitable)>,
}

/// What one builder leaves to others.
#[derive(Default)]
struct Remainder {
    /// The functions that its GPU cannot build.
    unbuilt: Vec<String>,
    with_private_atomics: Vec<String>,
}

impl File<'_> {
    fn run(mut self, routes: Vec<Route>) -> Result<Checked> {
        let mut queue = VecDeque::from_iter(routes.into_iter().map(|it| (it, None)));
        while let Some((route, only)) = queue.pop_front() {
            let Remainder { unbuilt, with_private_atomics } =
                match self.with_builder(&route, only)? {
                    Ok(remainder) => remainder,
                    Err(error) => return Ok(Err(error)),
                };
            let in_scratch = with_arrays_in_scratch(&route.builders[0])
                .filter(|_| !with_private_atomics.is_empty());
            queue.extend(in_scratch.map(|it| {
                (Route { builders: vec![it], ..route.clone() }, Some(with_private_atomics))
            }));
            if !unbuilt.is_empty() {
                queue.push_front((
                    Route { builders: route.builders[1..].into(), ..route },
                    Some(unbuilt),
                ));
            }
        }
        if self.functions.iter().all(Collector::is_skipped) && !self.refusals.is_empty() {
            let (builder, reason) = self.refusals.swap_remove(0);
            if let Unsuitable::Refused { diagnostics, needs_header, .. } = &reason {
                let message =
                    format!("{builder} refuses {}:\n{}", self.source, diagnostics.trim_end());
                return Ok(Err(Refusal { message, needs_header: *needs_header }.into()));
            }
            if let Err(error) = self.check.refuse_if_alone(self.source, &reason) {
                return Ok(Err(error));
            }
        }
        self.finish().map(Ok)
    }

    /// Checks all functions, or `only` some, with the first builder of `route`.
    fn with_builder(
        &mut self,
        route: &Route,
        only: Option<Vec<String>>,
    ) -> Result<Result<Remainder, Error>> {
        let (builder, mut remainder) = (&route.builders[0], Remainder::default());
        let module = match SourceModule::new(self.source, builder)? {
            Ok(module) => module,
            Err(Unsuitable::Invalid(error)) => return Ok(Err(error)),
            Err(refusal) => {
                self.refusals.push((builder.clone(), refusal));
                return Ok(Ok(remainder));
            }
        };
        let symbols = match only.map_or_else(|| module.functions(), Ok) {
            Ok(symbols) => symbols,
            Err(error) => return Ok(Err(error)),
        };
        let has_stand_in = route.builders.len() > 1;
        for (symbol, runner) in symbols.iter().zip(module.runners(&symbols)?) {
            let at = self.functions.iter().position(|it| it.name().name == *symbol).unwrap_or_else(
                || {
                    self.functions.push(self.check.collector(
                        self.source,
                        symbol,
                        module.source_name(symbol),
                    ));
                    self.functions.len() - 1
                },
            );
            match runner {
                Ok(runner) => self.with_runner(at, route, &runner, &mut remainder)?,
                Err(Unsuitable::Invalid(error)) => return Ok(Err(error)),
                Err(Unsuitable::OtherGpu(_)) if has_stand_in => {
                    remainder.unbuilt.push(symbol.clone())
                }
                Err(reason) => {
                    self.functions[at].skip(reason.to_string());
                    self.refusals.push((builder.clone(), reason));
                }
            }
        }
        Ok(Ok(remainder))
    }

    fn with_runner(
        &mut self,
        at: usize,
        route: &Route,
        runner: &SourceRunner,
        remainder: &mut Remainder,
    ) -> Result<()> {
        let (collector, starts) = (&mut self.functions[at], self.source.starts());
        let (behaviour, runs) = runner.run_each(starts)?;
        if route.may_fail && runs.iter().any(|(it, _)| it.build.failure().is_some()) {
            collector.skip("the compiler fails, as the test expects".into());
            return Ok(());
        }
        if route.builders.len() > 1 && runs.iter().any(is_beyond_gpu) {
            remainder.unbuilt.push(collector.name().name.clone());
            return Ok(());
        }
        remainder
            .with_private_atomics
            .extend(behaviour.has_private_atomics.then(|| collector.name().name.clone()));
        // Triage must see a crash that does not come every time.
        let own = &route.builders[0];
        let builder =
            Builder { compiler: self.matrix.compiler(own.compiler.name())?.clone(), ..own.clone() };
        collector.begin(&builder);
        collector.assume(runner.assumptions().iter().chain(&route.assumptions));
        collector.observe(behaviour, |it| runner.place(it));
        for (&start, (artifacts, verdict)) in starts.iter().zip(runs) {
            for new in collector.add(verdict, &artifacts, |it| runner.place(it)) {
                let reproducers = runner.reproducers(start, &artifacts, &new.symptom)?;
                new.seen = Some(Seen {
                    builder: builder.clone(),
                    symptom: new.symptom.clone(),
                    reproducers,
                });
            }
            if self.check.request.dump {
                collector.report.executions.extend(runner.dumps(&artifacts));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Report> {
        let many = self.functions.len() > 1 || self.check.request.inputs.len() > 1;
        let (mut reports, mut callers) = (Vec::new(), HashMap::new());
        for mut collector in self.functions {
            for (builder, refusal) in
                self.refusals.iter().filter(|it| matches!(it.1, Unsuitable::Refused { .. }))
            {
                collector.begin(builder);
                collector.inconclusive(refusal.to_string());
            }
            for checked in &mut collector.report.findings {
                let Some(seen) = checked.seen.take() else { continue };
                self.check.triage(checked, seen, self.matrix, many)?;
            }
            let (callees, report) = (std::mem::take(&mut collector.callees), collector.finish());
            for function in report.functions.iter().filter(|it| it.verdict == FunctionVerdict::Pass)
            {
                callees
                    .iter()
                    .for_each(|it| _ = callers.entry(it.clone()).or_insert(function.name.clone()));
            }
            reports.push(report);
        }
        // A function may need arguments that only its own caller knows how to give.
        let settle = |report: Report| match callers.get(&report.functions[0].name.name) {
            Some(caller) => report.or_passed_through(caller),
            None => report,
        };
        Ok(Report::of_all(reports.into_iter().map(settle)))
    }
}

/// The error for a file that every compiler rejects.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Refusal {
    message: String,
    needs_header: bool,
}

/// HIP's header may come by way of the project's own. Code that began as CUDA takes it for granted.
fn may_get_header(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("cu"))
        || read_text(path).is_ok_and(|it| it.contains("#include"))
}

/// Whether a build has failed, although not through a fault of the compiler's.
fn is_beyond_gpu((artifacts, verdict): &(Artifacts, Verdict)) -> bool {
    let is_crash = |it: &Symptom| it.oracle == Oracle::Crash && it.class == Class::Wrong;
    artifacts.build.failure().is_some() && !verdict.symptoms.iter().any(is_crash)
}

/// Where LDS is to spare, the back end may move a private array there. That hides how it lowers an
/// atomic on scratch, until the kernel grows.
fn with_arrays_in_scratch(builder: &Builder) -> Option<Builder> {
    const OPTION: &str = "-disable-promote-alloca-to-lds";
    let config = &builder.config;
    let may_move = config.opt != OptLevel::O0 && !config.flags.iter().any(|it| it == OPTION);
    may_move.then(|| builder.with_config(config.with_llvm_options(&[OPTION])))
}
