//! Builds a source with one builder, and checks the result against the reference.

use std::path::Path;

use anyhow::Result;
use wavesmith_device::Site;
use wavesmith_ir::{Kernel, KernelError, Module};
use wavesmith_oracle::source::{AuthorChoices, SourceChecker, Undefined, check_unlaunched};
use wavesmith_oracle::{Artifacts, Symptom, Verdict};
use wavesmith_toolchain::{Build, Failure, FailureKind, Input, Ir, Start};

use super::author::Author;
use super::reference::{Missing, Reference};
use super::{Dump, LaunchFile, Source, Unsuitable, dump};
use crate::Builder;
use crate::outcome::nothing_checked;

/// A source with its reference, which is the unoptimised IR that one builder makes of it.
pub struct SourceRunner<'a> {
    source: &'a Source,
    builder: &'a Builder,
    /// The error is the crash or hang of the front end, which then leaves no reference.
    reference: Result<Reference, Box<Failure>>,
}

impl<'a> SourceRunner<'a> {
    /// Compiles the reference.
    pub fn new(source: &'a Source, builder: &'a Builder) -> Result<Result<Self, Unsuitable>> {
        let reference = match Reference::new(source, builder)? {
            Ok(reference) => Ok(reference),
            Err(Missing::Failed(failure)) => Err(failure),
            Err(Missing::Unsuitable(reason)) => return Ok(Err(reason)),
        };
        Ok(Ok(Self { source, builder, reference }))
    }

    /// The kernel's symbol, which is empty if the front end fails.
    pub fn symbol(&self) -> &str {
        self.reference.as_ref().map_or("", |it| &it.symbol)
    }

    /// What the compiler is given. IR is first brought up to this compiler's version.
    pub fn input(&self) -> Input<'_> {
        let upgraded = self.reference.as_ref().ok().filter(|_| self.source.is_ir());
        Input { text: upgraded.map_or(&self.source.text, |it| &it.ir), start: self.source.start }
    }

    /// Builds it from `start` and checks the result. A failure that the author has caused is left
    /// out, and makes the verdict inconclusive.
    pub fn run(&self, start: Start) -> Result<(Artifacts, Verdict)> {
        let artifacts = Artifacts::new(self.symbol(), self.build(start)?);
        let mut verdict = self.check(&artifacts);
        if let Ok(reference) = &self.reference {
            Author { reference, builder: self.builder }.take_blame(&mut verdict, &artifacts)?;
        }
        Ok((artifacts, verdict))
    }

    pub(crate) fn build(&self, start: Start) -> Result<Build> {
        let Builder { compiler, config, .. } = self.builder;
        let reference = match &self.reference {
            Ok(reference) => reference,
            Err(failure) => return Ok(Build { ir: Err(*failure.clone()), object: None }),
        };
        if !matches!(reference.kernel(), Ok(_) | Err(KernelError::Unsupported { .. })) {
            // The optimiser would hide what is wrong with the front end's IR.
            return Ok(Build { ir: Ok(reference.ir.clone()), object: None });
        }
        let build = |text: &str| {
            compiler.finish_build(compiler.ir_from(Input { text, start }, config)?, config)
        };
        let whole = build(self.input().text)?;
        // The other functions of a file of IR may be for other GPUs, or be there to fail.
        let may_be_theirs = |failure: &Failure| match &failure.function {
            Some(name) => reference.functions().iter().all(|it| it.name != name),
            None => failure.kind == FailureKind::Rejected,
        };
        if self.source.is_ir() && whole.failure().is_some_and(may_be_theirs) {
            let others = reference.other_functions();
            if !others.is_empty() {
                return Ok(build(&reference.ir.without(&others))?);
            }
        }
        Ok(whole)
    }

    /// The verdict of every oracle on `artifacts`.
    pub(crate) fn check(&self, artifacts: &Artifacts) -> Verdict {
        let target = self.builder.target();
        let Ok(reference) = &self.reference else {
            return check_unlaunched(
                (&[], AuthorChoices::NONE),
                target,
                artifacts,
                "the front end fails",
            );
        };
        let reason = match reference.kernel() {
            Ok(kernel) => {
                let mut checker = reference.checker(&kernel, self.builder, &reference.scenarios);
                return checker.check(artifacts, &reference.layouts);
            }
            Err(KernelError::Unsupported { construct, .. }) => {
                format!("unoptimised IR: unsupported {construct}")
            }
            // LLVM has accepted it, and no compiler has changed it.
            Err(error) if self.source.is_ir() => {
                return nothing_checked(format!(
                    "unoptimised IR: the interpreter refuses it ({error})"
                ));
            }
            Err(_) => "the front end's IR is invalid".into(),
        };
        check_unlaunched((&reference.functions(), reference.choices), target, artifacts, &reason)
    }

    /// Executes the reference and asks `question` about it, if the interpreter can run the kernel.
    pub(crate) fn ask<T>(&self, question: impl FnOnce(&Kernel, SourceChecker) -> T) -> Option<T> {
        let reference = self.reference.as_ref().ok()?;
        let kernel = reference.kernel().ok()?;
        Some(question(&kernel, reference.checker(&kernel, self.builder, &reference.scenarios)))
    }

    /// What the reference's execution shows of the kernel itself.
    pub fn behaviour(&self) -> Behaviour {
        let behaviour = self.ask(|kernel, checker| Behaviour {
            undefined: checker.undefined().cloned(),
            has_private_atomics: checker.has_private_atomics(),
            digest: Some(kernel.digest()),
        });
        behaviour.unwrap_or_default()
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
    /// whose line cannot be found is quoted instead.
    pub fn place(&self, site: Site) -> Option<String> {
        let (source, kernel) = (self.source, self.reference.as_ref().ok()?.kernel().ok()?);
        if !source.is_ir() {
            return Some(kernel.source_position(site)?.to_string().trim_start_matches("./").into());
        }
        Some(match self.line_of(site) {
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

    /// The source as a finding holds it, where `artifacts` were built from `start` and show `symptom`.
    /// It needs no other file of the user's, and has the one launch that shows the symptom. There is
    /// none if the preprocessor itself fails.
    pub fn standalone(
        &self,
        start: Start,
        artifacts: &Artifacts,
        symptom: &Symptom,
    ) -> Result<Option<Source>> {
        let (source, reference) = (self.source, self.reference.as_ref().ok());
        let Builder { compiler, config, .. } = self.builder;
        let text = match reference.filter(|_| source.is_ir()) {
            Some(it) => Ok(Ir::from(&*source.text).without(&it.other_functions()).to_string()),
            None => compiler.inline_headers(&source.text, config)?,
        };
        let launch = reference.and_then(|it| self.launch_that_shows(it, artifacts, symptom));
        let file = Path::new(&source.file).file_name().unwrap_or_default();
        Ok(text.ok().map(|text| Source {
            file: file.to_string_lossy().into(),
            lang: source.lang,
            start,
            text,
            kernel: reference.map(|it| it.symbol.clone()).or_else(|| source.kernel.clone()),
            launch: launch.or(source.launch.as_ref()).map(LaunchFile::detached),
        }))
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
            let fails =
                checker.check(artifacts, &reference.layouts).find_same_kind(symptom).is_some();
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
}
