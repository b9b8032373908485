//! The unoptimised IR of a source, which says what it means.

use std::fmt;

use anyhow::{Context, Result};
use wavesmith_ir::{Function, Kernel, KernelError, Module};
use wavesmith_oracle::source::{AuthorChoices, Scenario, SourceChecker};
use wavesmith_toolchain::{Failure, FailureKind, Ir, Lang, RecordLayout};

use super::gpu::Wanted;
use super::{LaunchFile, Source, guess, spirv};
use crate::Builder;

/// They let messages name lines and parameters, and change no instruction.
const NAMES_AND_LINES: [&str; 2] = ["-gline-tables-only", "-fno-discard-value-names"];
/// Recent releases allow more than their stack can hold.
const NESTING_LIMIT: &str = "-fbracket-depth=256";
const HEADERS_HINT: &str =
    "This needs HIP's header. Include <hip/hip_runtime.h>, or give --lang hip-api.";

/// Why a builder cannot check a source. The compiler is not at fault.
#[derive(Debug)]
pub enum Unsuitable {
    /// The compiler rejects it. Another may have the builtin or the syntax that this one lacks.
    Refused {
        /// Its first error.
        headline: String,
        /// All that it printed.
        diagnostics: String,
    },
    /// The IR names another GPU.
    OtherGpu(String),
    /// It lacks the kernel, or the launch does not fit that.
    Invalid(anyhow::Error),
}

impl fmt::Display for Unsuitable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { headline, .. } => {
                write!(f, "the compiler refuses the source: {headline}")
            }
            Self::OtherGpu(gpu) => write!(f, "the IR has {gpu}"),
            Self::Invalid(error) => write!(f, "{error:#}"),
        }
    }
}

impl std::error::Error for Unsuitable {}

/// The unoptimised IR that one builder makes of a source, with the launches to run it on.
pub(super) struct Reference {
    pub ir: Ir,
    pub module: Module,
    pub symbol: String,
    pub choices: AuthorChoices,
    /// The layouts of the source's records on the device and on the host.
    pub layouts: Vec<[RecordLayout; 2]>,
    /// The user's launch or the guesses. There are none if the interpreter cannot run the kernel.
    pub launches: Vec<LaunchFile>,
    /// Those launches, bound to the kernel's parameters.
    pub scenarios: Vec<Scenario>,
}

/// Why a source has no reference.
pub(super) enum Missing {
    Unsuitable(Unsuitable),
    /// The front end crashes or hangs.
    Failed(Box<Failure>),
}

impl Reference {
    pub fn new(source: &Source, builder: &Builder) -> Result<Result<Self, Missing>> {
        let Builder { compiler, config, .. } = builder;
        let ir = match unoptimised(source, builder)? {
            Ok(ir) => ir,
            // Only invalid IR makes LLVM complain before any pass has changed it.
            Err(failure) if source.is_ir() || failure.kind == FailureKind::Rejected => {
                return Ok(Err(Missing::Unsuitable(refusal(source, failure))));
            }
            Err(failure) => return Ok(Err(Missing::Failed(failure.into()))),
        };
        let choices = match source.lang {
            _ if source.is_ir() => AuthorChoices::ALL,
            Lang::Sycl => AuthorChoices::NONE,
            _ => AuthorChoices::of_hip(&compiler.preprocess(&source.text, config)??),
        };
        let mut reference = match Self::read(source, builder, ir, choices) {
            Ok(reference) => reference,
            Err(unsuitable) => return Ok(Err(Missing::Unsuitable(unsuitable))),
        };
        // The records of a library's header are not the author's to get right.
        if source.lang == Lang::Hip && !source.is_ir() {
            reference.layouts = compiler.record_layouts(&source.text, config)?;
        }
        Ok(Ok(reference))
    }

    fn read(
        source: &Source,
        builder: &Builder,
        ir: Ir,
        choices: AuthorChoices,
    ) -> Result<Self, Unsuitable> {
        let module = Module::parse(&ir).with_context(|| format!("cannot read the IR of {source}"));
        let module = module.map_err(Unsuitable::Invalid)?;
        let symbol = source.choose_kernel(&module).map_err(Unsuitable::Invalid)?.to_owned();
        let functions = module.reached_from(&symbol);
        let mut wanted = functions.iter().filter_map(Wanted::by_function);
        if let Some(gpu) = wanted.find(|it| source.is_ir() && !it.admits(builder.config.arch)) {
            return Err(Unsuitable::OtherGpu(gpu.to_string()));
        }
        let launches = match (module.kernel(&symbol), &source.launch) {
            (Err(_), _) => Ok(Vec::new()),
            (Ok(kernel), Some(launch)) => {
                let host = builder.config.host;
                let misfit = || format!("{launch} does not fit the kernel {symbol} for {host}");
                launch.scenario(&kernel).with_context(misfit).map(|it| vec![(launch.clone(), it)])
            }
            (Ok(kernel), None) => guess::launches(&kernel, |it| {
                SourceChecker::new(&kernel, choices, builder.target(), it).has_trials()
            }),
        };
        let (launches, scenarios) = launches.map_err(Unsuitable::Invalid)?.into_iter().unzip();
        Ok(Self { ir, module, symbol, choices, layouts: Vec::new(), launches, scenarios })
    }

    pub fn kernel(&self) -> Result<Kernel<'_>, KernelError> {
        self.module.kernel(&self.symbol)
    }

    /// Executes `kernel`, which is [`Self::kernel`], on `scenarios`.
    pub fn checker<'a>(
        &self,
        kernel: &'a Kernel<'a>,
        builder: &'a Builder,
        scenarios: &'a [Scenario],
    ) -> SourceChecker<'a> {
        SourceChecker::new(kernel, self.choices, builder.target(), scenarios)
    }

    /// The kernel, then all that it calls.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.module.reached_from(&self.symbol)
    }

    /// The names of the functions that the file defines and the kernel does not reach.
    pub fn other_functions(&self) -> Vec<&str> {
        let reached = self.functions();
        let defined = self.module.functions().into_iter().filter(|it| it.is_defined);
        defined.map(|it| it.name).filter(|name| reached.iter().all(|it| it.name != *name)).collect()
    }
}

fn unoptimised(source: &Source, builder: &Builder) -> Result<Result<Ir, Failure>> {
    let Builder { compiler, config, .. } = builder;
    if source.is_ir() {
        return Ok(compiler.read_ir(&source.text, config)?);
    }
    let mut config = config.clone();
    config.flags.extend(NAMES_AND_LINES.into_iter().chain([NESTING_LIMIT]).map(String::from));
    Ok(compiler.emit_unoptimised_ir(&source.text, &config)?.map(|ir| match config.lang {
        Lang::Sycl => {
            spirv::define_builtins(&ir, builder.target().assumptions().waivers).as_str().into()
        }
        _ => ir,
    }))
}

fn refusal(source: &Source, Failure { headline, stderr, .. }: Failure) -> Unsuitable {
    let lines = stderr.lines().filter(|it| !it.starts_with("In file included from <stdin>"));
    let mut lines: Vec<String> = lines.map(|it| it.replace("<stdin>", &source.file)).collect();
    let needs_headers = (source.lang, source.is_ir()) == (Lang::Hip, false)
        && ["__global__", "threadIdx"].iter().any(|it| stderr.contains(it));
    lines.extend(needs_headers.then(|| HEADERS_HINT.into()));
    Unsuitable::Refused { headline, diagnostics: lines.join("\n") }
}
