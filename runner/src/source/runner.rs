//! Builds a source with one builder, and checks the result against the reference.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use wavesmith_device::Site;
use wavesmith_ir::{Kernel, KernelError, Module};
use wavesmith_oracle::source::{AuthorChoices, SourceChecker, Undefined, check_unlaunched};
use wavesmith_oracle::{Artifacts, Symptom, Verdict};
use wavesmith_toolchain::{Build, Failure, Input, Ir, Start};

use super::author::Author;
use super::reference::Reference;
use super::{Dump, LaunchFile, Source, SourceModule, Unsuitable, dump};
use crate::Builder;
use crate::outcome::nothing_checked;

/// One function of a source with its reference, which is the unoptimised IR that one builder makes.
pub struct SourceRunner<'a> {
    pub(super) source: &'a Source,
    pub(super) builder: &'a Builder,
    /// The error is the crash or hang of the front end, which then leaves no reference.
    pub(super) reference: Result<Reference, Box<Failure>>,
}

impl<'a> SourceRunner<'a> {
    /// Compiles the reference of the one function that `source` names or has.
    pub fn new(source: &'a Source, builder: &'a Builder) -> Result<Result<Self, Unsuitable>> {
        SourceModule::new(source, builder)?.map_or_else(|it| Ok(Err(it)), |it| it.only_runner())
    }

    /// The kernel's symbol, which is empty if the front end fails.
    pub fn symbol(&self) -> &str {
        self.reference.as_ref().map_or("", |it| &it.symbol)
    }

    /// What was made up in order to run the function, in sentences for the user.
    pub fn assumptions(&self) -> &[String] {
        self.reference.as_ref().map_or(&[], |it| &it.assumptions)
    }

    /// What the compiler is given.
    pub fn input(&self) -> Input<'_> {
        self.input_from(self.source.start)
    }

    /// IR is first brought up to this compiler's version. A harness is IR in any language.
    fn input_from(&self, start: Start) -> Input<'_> {
        match self.reference.as_ref().map(|it| &it.unit) {
            Ok(unit) if self.source.is_ir() => Input { text: &unit.unoptimised.ir, start },
            Ok(unit) if unit.harness.text.is_some() => {
                Input { text: &unit.unoptimised.ir, start: Start::Optimiser }
            }
            _ => Input { text: &self.source.text, start },
        }
    }

    /// Builds it from `start` and checks the result. A failure that the author has caused is left
    /// out, and makes the verdict inconclusive.
    pub fn run(&self, start: Start) -> Result<(Artifacts, Verdict)> {
        Ok(self.run_each(&[start])?.1.swap_remove(0))
    }

    /// [`Self::behaviour`], and [`Self::run`] from each of `starts`, with one execution of the reference.
    pub fn run_each(&self, starts: &[Start]) -> Result<(Behaviour, Vec<(Artifacts, Verdict)>)> {
        let builds = starts.iter().map(|&it| self.build(it)).collect::<Result<Vec<_>>>()?;
        let (behaviour, verdicts) = self.check_each(&builds);
        let mut runs = Vec::from_iter(builds.into_iter().zip(verdicts));
        if let Ok(reference) = &self.reference {
            for (artifacts, verdict) in &mut runs {
                Author { reference, builder: self.builder }.take_blame(verdict, artifacts)?;
            }
        }
        Ok((behaviour, runs))
    }

    pub(crate) fn build(&self, start: Start) -> Result<Artifacts> {
        let unbuilt = |ir| Ok(Artifacts::new(self.symbol(), Build { ir, object: None }));
        match &self.reference {
            Err(failure) => unbuilt(Err(*failure.clone())),
            Ok(it) if matches!(it.kernel(), Ok(_) | Err(KernelError::Unsupported { .. })) => {
                it.unit.build(self.builder, self.input_from(start), &it.symbol)
            }
            // The optimiser would hide what is wrong with the front end's IR.
            Ok(it) => unbuilt(Ok(it.unit.unoptimised.ir.clone())),
        }
    }

    /// The verdict of every oracle on `artifacts`.
    pub(crate) fn check(&self, artifacts: &Artifacts) -> Verdict {
        self.check_each(std::slice::from_ref(artifacts)).1.swap_remove(0)
    }

    fn check_each(&self, builds: &[Artifacts]) -> (Behaviour, Vec<Verdict>) {
        let unlaunched = |source, reason: &str| {
            let check = |it| check_unlaunched(source, self.builder.target(), it, reason);
            (Behaviour::default(), builds.iter().map(check).collect())
        };
        let Ok(reference) = &self.reference else {
            return unlaunched((&[], AuthorChoices::NONE), "the front end fails");
        };
        let unoptimised = &reference.unit.unoptimised;
        let reason = match reference.kernel() {
            Ok(kernel) => {
                let mut checker = reference.checker(&kernel, self.builder, &reference.scenarios);
                let verdicts =
                    builds.iter().map(|it| checker.check(it, &unoptimised.layouts)).collect();
                return (Behaviour::of(reference, &kernel, &checker), verdicts);
            }
            Err(KernelError::Unsupported { construct, .. }) => {
                format!("unoptimised IR: unsupported {construct}")
            }
            // LLVM has accepted it, and no compiler has changed it.
            Err(error) if self.source.is_ir() => {
                let reason = format!("unoptimised IR: the interpreter refuses it ({error})");
                return (Behaviour::default(), vec![nothing_checked(reason); builds.len()]);
            }
            Err(_) => "the front end's IR is invalid".into(),
        };
        let functions = reference.functions();
        unlaunched((&functions, unoptimised.choices), &reason)
    }

    /// Executes the reference and asks `question` about it, if the interpreter can run the kernel.
    pub(crate) fn ask<T>(&self, question: impl FnOnce(&Kernel, SourceChecker) -> T) -> Option<T> {
        let reference = self.reference.as_ref().ok()?;
        let kernel = reference.kernel().ok()?;
        Some(question(&kernel, reference.checker(&kernel, self.builder, &reference.scenarios)))
    }

    /// What the reference's execution shows of the kernel itself.
    pub fn behaviour(&self) -> Behaviour {
        self.check_each(&[]).0
    }

    /// The final buffers and the trace of the reference and of each stage of `artifacts`.
    pub fn dumps(&self, artifacts: &Artifacts) -> Vec<Dump> {
        let dumps = self.ask(|kernel, checker| {
            let (scenario, execution) = checker.sample();
            dump::stages(self.builder, scenario, (kernel, execution), artifacts)
        });
        dumps.unwrap_or_default()
    }

    /// Where a site of the reference is in the user's files, as `FILE:LINE`. An instruction of IR
    /// whose line cannot be found is placed at the start of its function, or else quoted.
    pub fn place(&self, site: Site) -> Option<String> {
        let (source, reference) = (self.source, self.reference.as_ref().ok()?);
        let kernel = reference.kernel().ok()?;
        if !source.is_ir() {
            return Some(kernel.source_position(site)?.to_string().trim_start_matches("./").into());
        }
        let start = || {
            let module = Module::parse(&source.text).ok()?;
            let own = module.definition_of(kernel.function_at(site));
            Some(own.or(module.definition_of(&reference.function))?.header.line)
        };
        Some(match self.line_of(site).or_else(start) {
            Some(line) => format!("{source}:{line}"),
            None => format!("{source}: `{}`", kernel.text(site)),
        })
    }

    /// The line of the source's own text that a site of the reference comes from. A stored site may
    /// be that of another compiler, and so be missing here.
    pub(crate) fn line_of(&self, site: Site) -> Option<usize> {
        let kernel = self.reference.as_ref().ok()?.kernel().ok();
        let kernel = kernel.filter(|it| (site.0 as usize) < it.site_count())?;
        match self.source.is_ir() {
            true => kernel.line_in(&Module::parse(&self.source.text).ok()?, site),
            false => {
                kernel.source_position(site).filter(|it| it.file == "<stdin>").map(|it| it.line)
            }
        }
    }

    /// The forms in which a finding could hold the source, where `artifacts` were built from `start`
    /// and show `symptom`. Each needs no other file of the user's, and has the one launch that shows the
    /// symptom. The smallest comes first, but it may not fail. There is none if the preprocessor fails.
    pub fn reproducers(
        &self,
        start: Start,
        artifacts: &Artifacts,
        symptom: &Symptom,
    ) -> Result<Vec<Source>> {
        let (source, reference) = (self.source, self.reference.as_ref().ok());
        let Builder { compiler, config, .. } = self.builder;
        let launch = reference.and_then(|it| self.launch_that_shows(it, artifacts, symptom));
        let file = Path::new(&source.file).file_name().unwrap_or_default();
        let copy = |start, text: &str, kernel: Option<&String>| Source {
            file: file.to_string_lossy().into(),
            lang: source.lang,
            start,
            text: text.into(),
            kernel: kernel.or(source.kernel.as_ref()).cloned(),
            launch: launch.or(source.launch.as_ref()).map(LaunchFile::detached),
        };
        let (mut forms, start) = (Vec::new(), self.input_from(start).start);
        if let Some(Reference { unit, symbol, .. }) = reference.filter(|_| start != Start::FrontEnd)
        {
            let whole = unit.harness.text.as_deref().unwrap_or(&source.text);
            let alone = Ir::from(whole).without(&unit.other_functions(symbol));
            forms.extend([&*alone, whole].map(|it| copy(start, it, Some(symbol))));
            forms.dedup();
        }
        if !source.is_ir()
            && let Ok(text) = compiler.inline_headers(&source.text, config)?
        {
            forms.push(copy(Start::FrontEnd, &text, reference.map(|it| &it.function)));
        }
        Ok(forms)
    }

    fn launch_that_shows<'r>(
        &self,
        reference: &'r Reference,
        artifacts: &Artifacts,
        symptom: &Symptom,
    ) -> Option<&'r LaunchFile> {
        let kernel = reference.kernel().ok()?;
        let shows = |scenario: &[_]| {
            let mut checker = reference.checker(&kernel, self.builder, scenario);
            // A launch on which the kernel is defined is worth more to a report.
            let fails = checker
                .check(artifacts, &reference.unit.unoptimised.layouts)
                .find_same_kind(symptom)
                .is_some();
            fails.then(|| checker.undefined().is_some())
        };
        let outcomes = reference.launches.iter().zip(reference.scenarios.chunks(1).map(shows));
        let failing = outcomes.filter_map(|(launch, is_undefined)| Some((launch, is_undefined?)));
        Some(failing.min_by_key(|(_, is_undefined)| *is_undefined)?.0)
    }
}

/// What the execution of the reference shows about the kernel itself.
#[derive(Default)]
pub struct Behaviour {
    /// Its undefined behaviour or race, if it has any.
    pub undefined: Option<Undefined>,
    /// Whether it aims an atomic at private memory.
    pub has_private_atomics: bool,
    /// A hash of its unoptimised code, if the interpreter can run that.
    pub digest: Option<u64>,
    /// How many instructions it has, with those of the functions that it calls.
    pub instructions: usize,
    /// How many of them ran on some input whose results were compared.
    pub executed: usize,
    /// The symbols of the functions that those are in.
    pub functions: BTreeSet<String>,
}

impl Behaviour {
    fn of(reference: &Reference, kernel: &Kernel, checker: &SourceChecker) -> Self {
        let is_harness = |site: &Site| {
            reference.symbol != reference.function && kernel.function_at(*site) == reference.symbol
        };
        let own = (0..kernel.site_count() as u32).map(Site).filter(|it| !is_harness(it));
        let executed = Vec::from_iter(checker.executed().into_iter().filter(|it| !is_harness(it)));
        let functions = BTreeSet::from_iter(executed.iter().map(|&it| kernel.function_at(it)));
        Self {
            undefined: checker.undefined().cloned(),
            has_private_atomics: checker.has_private_atomics(),
            digest: Some(kernel.digest()),
            instructions: own.count(),
            executed: executed.len(),
            functions: functions.into_iter().map(Into::into).collect(),
        }
    }
}
