//! A compiler, its two steps and its tools.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::fingerprint::{Parts, with_libspirv};
use crate::identity::Identity;
use crate::jobs::Pipelines;
use crate::memo::{Memo, Outputs};
use crate::pass_limit::limited;
use crate::setup::{self, Product};
use crate::trace::{self, Instrumentation, Recorder, Symbols, Trace, Tracer};
use crate::{
    Args, Compiled, Config, Error, Failure, Ir, Lang, Libraries, Limits, Output, Result, Step,
    Version, process,
};

/// Options that keep a compile to one process, and its output the same from run to run.
pub(crate) const PIPED: &[&str] =
    &["-fintegrated-cc1", "-fno-crash-diagnostics", "-fno-color-diagnostics"];

/// The action that ends the front end's step.
pub(crate) const EMIT_IR: &[&str] = &["-S", "-emit-llvm"];

/// Options that turn the optimiser off, whatever the level.
pub(crate) const NO_PASSES: &[&str] = &["-Xclang", "-disable-llvm-passes"];

/// From standard input to standard output.
pub(crate) const STREAMS: &[&str] = &["-", "-o", "-"];

/// The action that ends the back end's step.
pub(crate) const EMIT_OBJECT: &[&str] = &["-c"];

/// A clang or DPC++ with the AMDGPU target. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Compiler {
    name: Arc<str>,
    pub(crate) identity: Arc<Identity>,
    /// The files that it consists of.
    parts: Arc<Parts>,
    fingerprint: Arc<str>,
    limits: Limits,
    libraries: Arc<Libraries>,
    /// See [`Compiler::for_drafts`].
    pub(crate) is_for_drafts: bool,
    /// See [`Compiler::remembering`].
    pub(crate) memo: Option<Arc<Memo>>,
    /// What it prints for an empty module, by its arguments.
    pub(crate) empty_modules: Arc<Outputs<Vec<String>>>,
    crashes: Arc<AtomicU64>,
    pub(crate) pipelines: Arc<Pipelines>,
    tracer: Option<Arc<Tracer>>,
    recorder: Option<Arc<Recorder>>,
}

impl Compiler {
    pub(crate) fn new(name: String, identity: Identity, parts: Parts) -> Self {
        Self {
            name: name.into(),
            identity: identity.into(),
            fingerprint: parts.fingerprint().into(),
            parts: parts.into(),
            limits: Limits::default(),
            libraries: Arc::default(),
            is_for_drafts: false,
            memo: None,
            empty_modules: Arc::default(),
            crashes: Arc::default(),
            pipelines: Arc::default(),
            tracer: None,
            recorder: None,
        }
    }

    /// The `NAME` that the user gave it, or else the spec as typed.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The absolute path of the program.
    pub fn path(&self) -> &Path {
        &self.identity.path
    }

    /// The version that it reports.
    pub fn version(&self) -> &Version {
        &self.identity.version
    }

    /// Sixteen hexadecimal digits that depend on its code alone, not on its path or version.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The limits on each run.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The same compiler under other limits.
    #[must_use]
    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { limits, ..self.clone() }
    }

    /// The same compiler, except that it does not repeat a run that succeeded, and starts the others from
    /// a fork server. It holds the outputs until its last clone is dropped, and would hide a crash that
    /// does not come every time.
    #[must_use]
    pub fn remembering(&self) -> Self {
        let mut compiler = self.clone();
        compiler.memo.get_or_insert_with(Arc::default);
        compiler
    }

    /// The same compiler, with the blocks that it reaches going to `recorder`, which must be for it.
    #[must_use]
    pub fn recorded_by(&self, recorder: Arc<Recorder>) -> Self {
        Self { recorder: Some(recorder), ..self.clone() }
    }

    /// The headers and libraries that the user has named for it.
    pub fn libraries(&self) -> &Libraries {
        &self.libraries
    }

    /// The same compiler with other headers and libraries.
    #[must_use]
    pub fn with_libraries(&self, libraries: Libraries) -> Self {
        let fingerprint = self.fingerprint_with(&libraries).into();
        Self { libraries: libraries.into(), fingerprint, ..self.clone() }
    }

    fn fingerprint_with(&self, libraries: &Libraries) -> String {
        match libraries.libspirv.as_ref().filter(|_| self.supports(Lang::Sycl)) {
            Some(libspirv) => with_libspirv(&self.parts.fingerprint(), libspirv),
            None => self.parts.fingerprint(),
        }
    }

    /// Fails if the compiler's files have changed since its fingerprint was taken.
    pub fn ensure_unchanged(&self) -> Result<()> {
        let libspirv = || {
            let differs = self.fingerprint_with(&self.libraries) != *self.fingerprint;
            self.libraries.libspirv.as_deref().filter(|_| differs)
        };
        match self.parts.changed().or_else(libspirv) {
            Some(file) => Err(Error::Changed { compiler: self.name().into(), file: file.into() }),
            None => Ok(()),
        }
    }

    /// Whether it compiles `lang` at all.
    pub fn supports(&self, lang: Lang) -> bool {
        match lang {
            Lang::Hip | Lang::HipApi => !self.identity.is_intel_release(),
            Lang::Sycl => self.identity.has_sycl,
        }
    }

    /// Whether it has the language of `config`, and the linker if that is needed.
    pub fn can_build(&self, config: &Config) -> bool {
        self.supports(config.lang) && (config.pipeline.is_direct() || self.has_lld())
    }

    /// The first step: source to optimised IR.
    pub fn emit_ir(&self, source: &str, config: &Config) -> Compiled<Ir> {
        self.module_from(source, self.front_end(source, config)?)
    }

    /// The front end's IR before any pass has run, with the device libraries linked.
    pub fn emit_unoptimised_ir(&self, source: &str, config: &Config) -> Compiled<Ir> {
        let output = match config.lang {
            Lang::Sycl => self.unoptimised_sycl(source, config),
            _ => self.run_step(Step::FrontEnd, source, config, &[EMIT_IR, NO_PASSES].concat()),
        }?;
        self.module_from(source, output)
    }

    /// The source with its includes and macros expanded.
    pub fn preprocess(&self, source: &str, config: &Config) -> Compiled<String> {
        self.emit_text(Step::FrontEnd, source, config, &["-E", "-P"])
    }

    /// The second step: IR to a code object.
    pub fn emit_object(&self, ir: &Ir, config: &Config) -> Compiled<Vec<u8>> {
        Ok(product(Step::BackEnd, ir, self.back_end(ir, config, None)?))
    }

    /// The second step, with assembly text in place of the object. SYCL has no such step.
    pub fn emit_assembly(&self, ir: &str, config: &Config) -> Compiled<String> {
        self.emit_text(Step::BackEnd, ir, config, &["-S"])
    }

    /// The path of a tool of the same toolchain, such as `llvm-reduce`.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let Identity { path, binary, version, .. } = &*self.identity;
        let versioned = format!("{name}-{}", version.major);
        // Beside a link in a shared folder, a plain name may belong to any other release.
        let beside = [(binary, &*versioned), (binary, name), (path, &*versioned)];
        let mut candidates = beside.into_iter().map(|(file, name)| file.with_file_name(name));
        // Intel ships few of LLVM's tools, so those of the same upstream release stand in.
        let on_path = || which::which(&versioned).ok().filter(|_| self.identity.is_intel_release());
        candidates.find(|it| it.is_file()).or_else(on_path)
    }

    /// Runs a tool of the same toolchain under this compiler's limits.
    pub fn run_tool(&self, name: &str, args: impl Args, stdin: &[u8]) -> Result<Output> {
        let missing = || Error::MissingTool { compiler: self.name().into(), tool: name.into() };
        process::run(&self.tool(name).ok_or_else(missing)?, args, stdin, self.limits)
    }

    /// Runs the compiler itself under its limits, with exactly these arguments.
    pub fn run(&self, args: impl Args, stdin: &[u8]) -> Result<Output> {
        if let Some(tracer) = &self.tracer {
            return tracer.run(self.path(), args, stdin, self.limits);
        }
        let args = Vec::from_iter(args.into_iter().map(|it| it.as_ref().to_owned()));
        let run = || match &self.recorder {
            Some(recorder) => self.run_recorded(recorder, &args, stdin),
            None if self.memo.is_some() => self.run_forked(&args, stdin),
            None => process::run(self.path(), &args, stdin, self.limits),
        };
        let output = match &self.memo {
            Some(memo) => memo.commands.get_or_run((args.clone(), stdin.into()), run)?,
            None => run()?,
        };
        let has_crashed = matches!(output.exit, crate::Exit::Signal(_));
        self.crashes.fetch_add(has_crashed.into(), Ordering::Relaxed);
        Ok(output)
    }

    /// How often [`Compiler::run`] has ended in a crash, in this compiler and its clones.
    pub fn crashes(&self) -> u64 {
        self.crashes.load(Ordering::Relaxed)
    }

    /// Its own functions, unless it is stripped or this machine is not x86-64.
    pub fn symbols(&self) -> Option<Arc<Symbols>> {
        let files = self.parts.paths().filter(|&it| Some(it) != self.identity.lld.as_deref());
        trace::symbols(self.fingerprint(), files.map(Into::into).collect())
    }

    /// Does one `step` with an instrumented copy of the compiler, and gives its result and the
    /// trace. There are none if the compiler cannot be traced here, or does not survive it well
    /// enough to give a result. The only error is a cancellation.
    pub fn trace<T>(
        &self,
        instrumentation: Instrumentation,
        step: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Option<(T, Trace)>> {
        let Some(symbols) = self.symbols() else { return Ok(None) };
        let tracer = Arc::new(Tracer::new(self.identity.binary.clone(), symbols, instrumentation));
        match step(&Self { tracer: Some(tracer.clone()), ..self.clone() }) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            result => Ok(result.ok().zip(tracer.take_trace())),
        }
    }

    pub(crate) fn emit_text(
        &self,
        step: Step,
        input: &str,
        config: &Config,
        action: &[&str],
    ) -> Compiled<String> {
        let bytes = product(step, input, self.run_step(step, input, config, action)?);
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    pub(crate) fn module_from(&self, input: &str, output: Output) -> Compiled<Ir> {
        Product::Module.check(self.path(), &output)?;
        match product(Step::FrontEnd, input, output) {
            Ok(bytes) => self.read_module(bytes).map(Ok),
            Err(failure) => Ok(Err(failure)),
        }
    }

    /// The module in a step's output, which is bitcode or text.
    fn read_module(&self, output: Vec<u8>) -> Result<Ir, Error> {
        if !output.starts_with(b"BC\xc0\xde") {
            return Ok(Ir::from(&*String::from_utf8_lossy(&output)));
        }
        let text = self.run_tool("llvm-dis", ["-", "-o", "-"], &output)?;
        if !text.success() {
            let reason = text.stderr.lines().next().unwrap_or_default().into();
            return Err(Error::UnreadableBitcode { compiler: self.name().into(), reason });
        }
        Ok(Ir { text: text.text().into(), bitcode: Some(output.into()) })
    }

    pub(crate) fn front_end(&self, source: &str, config: &Config) -> Result<Output> {
        match config.lang {
            Lang::Sycl => self.compile_sycl(source, config),
            _ => self.run_step(Step::FrontEnd, source, config, EMIT_IR),
        }
    }

    /// Runs the second step, with only its first `limit` optional passes.
    pub(crate) fn back_end(
        &self,
        ir: &Ir,
        config: &Config,
        limit: Option<usize>,
    ) -> Result<Output> {
        let for_hip = || limit.map_or_else(|| config.clone(), |limit| limited(config, limit));
        let output = match config.lang {
            Lang::Sycl => self.link_sycl(ir, config, limit),
            _ if !config.pipeline.is_direct() => self.link_hip(ir, &for_hip()),
            _ => self.run_step(Step::BackEnd, ir, &for_hip(), EMIT_OBJECT),
        }?;
        Product::Object.check(self.path(), &output)?;
        Ok(output)
    }

    /// Runs `step` from standard input to standard output, so that no path reaches the result.
    pub(crate) fn run_step(
        &self,
        step: Step,
        input: &str,
        config: &Config,
        action: &[&str],
    ) -> Result<Output> {
        config.ensure_wave_size()?;
        let own: &[&str] = match (step, config.lang) {
            (Step::FrontEnd, Lang::Sycl) => &["-fsycl-device-only", "-w"],
            // The unit's ID hashes the options, and would make equal code look different.
            (Step::FrontEnd, _) => &["-fuse-cuid=none", "-w"],
            (Step::BackEnd, _) => &[],
        };
        let mut arguments =
            if step == Step::FrontEnd { self.locations(config) } else { Vec::new() };
        arguments.extend(self.arguments(step, config, &[PIPED, own, action, STREAMS].concat()));
        self.check_setup(self.run(arguments, input.as_bytes())?)
    }

    /// Turns a failure that the machine caused, and not the input, into an error.
    pub(crate) fn check_setup(&self, output: Output) -> Result<Output> {
        setup::check_output(self.path(), self.limits, output)
    }

    pub(crate) fn io_error(&self, cause: io::Error) -> Error {
        Error::Run { program: self.path().into(), cause }
    }
}

/// What a step wrote, or how it failed.
#[expect(clippy::result_large_err, reason = "it is made once for each compile")]
pub(crate) fn product(step: Step, input: &str, output: Output) -> Result<Vec<u8>, Failure> {
    if output.success() { Ok(output.stdout) } else { Err(Failure::new(step, input, &output)) }
}
