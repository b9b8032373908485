//! Asks a compiler what it accepts, before a campaign relies on it.
//!
//! Questions about the language go to the front end alone. A probe that generated code would turn
//! off exactly the features on which the compiler crashes.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::failure::UNEXPLAINED;
use crate::{
    Arch, Compiler, Config, Error, Failure, FailureKind, Host, Lang, Limits, Output, Result, Step,
    WaveSize, regex,
};

/// A kernel that does nothing, after its language's header.
fn empty_kernel(lang: Lang) -> &'static str {
    match lang {
        Lang::Hip | Lang::HipApi => r#"extern "C" __attribute__((global)) void empty() {}"#,
        Lang::Sycl => "void launch(sycl::handler& it) { it.single_task<class empty>([] {}); }",
    }
}

/// How the symbol of a kernel's descriptor ends.
const KERNEL_DESCRIPTOR: &[u8] = b".kd\0";

/// A key in a code object's metadata, which is MessagePack. Its value follows in one byte.
const WAVE_SIZE_KEY: &[u8] = b"\xaf.wavefront_size";

/// Enough to take a compiler through its optimiser and its back end.
const SMALL_KERNEL: &str = r#"extern "C" __attribute__((global)) void k(unsigned* p, unsigned n) {
  for (unsigned i = __builtin_amdgcn_workitem_id_x(); i < n; i += 64) p[i] = p[i + 1] / n + p[i + 2] % i;
}"#;

/// More than a release takes for [`SMALL_KERNEL`], even on a slow machine.
const USUAL_TIME: Duration = Duration::from_millis(250);

/// The largest slowdown that we allow for. It suits a debug build with assertions.
const SLOWEST: f64 = 30.0;

impl Compiler {
    /// The same compiler, with its time limit scaled by how much slower it is than a release.
    pub fn with_calibrated_limits(&self) -> Result<Self> {
        let started = Instant::now();
        if self.supports(Lang::Hip) {
            self.compile(SMALL_KERNEL, &Config::default())?;
        }
        let slowness = started.elapsed().div_duration_f64(USUAL_TIME).clamp(1.0, SLOWEST);
        Ok(self.with_limits(Limits { time: self.limits().time.mul_f64(slowness), ..self.limits() }))
    }

    /// Which of these snippets the front end takes after `header`. Each is put in a namespace of its
    /// own, so its brackets must balance.
    pub fn accepts(&self, config: &Config, header: &str, snippets: &[&str]) -> Result<Vec<bool>> {
        let mut accepted = vec![false; snippets.len()];
        let mut groups = vec![Vec::from_iter(0..snippets.len())];
        while let Some(mut group) = groups.pop() {
            if group.is_empty() {
                continue;
            }
            let source: String = group.iter().map(|&i| labelled(i, snippets[i])).collect();
            let output = self.check_syntax(&format!("{header}{source}"), config)?;
            if output.success() {
                group.iter().for_each(|&i| accepted[i] = true);
            } else if group.len() > 1 {
                let Errors { own, clashes } = Errors::read(&output.stderr);
                let size = group.len();
                group.retain(|i| !own.contains(i) && !clashes.contains(i));
                if group.len() == size {
                    groups.push(group.split_off(size / 2));
                }
                // One error can hide another, so the rest are asked again.
                groups.push(group);
                groups.extend(clashes.into_iter().map(|i| vec![i]));
            }
        }
        Ok(accepted)
    }

    /// Whether the compiler knows a flag, which may be several words, as in `-mllvm -global-isel`.
    pub fn accepts_flag(&self, flag: &str) -> Result<bool> {
        let flags = flag.split_whitespace().map(Into::into).collect();
        self.accepts_config(&Config { flags, ..Config::default() })
    }

    /// Whether the compiler takes the options of `config`, with nothing to compile.
    pub fn accepts_config(&self, config: &Config) -> Result<bool> {
        Ok(self.check_syntax("", config)?.success())
    }

    /// Refuses a configuration under which no kernel with this `header` could be built. A crash is let
    /// through, for the campaign to report.
    pub fn validate(&self, config: &Config, header: &str) -> Result<()> {
        if config.lang == Lang::HipApi && (self.rocm().is_none() || self.device_libs().is_none()) {
            return Err(Error::NoRocm);
        }
        let build = self.compile(&format!("{header}{}", empty_kernel(config.lang)), config)?;
        let has = |bytes: &[u8]| match &build.object {
            Some(Ok(object)) => object.windows(bytes.len()).any(|it| it == bytes),
            _ => false,
        };
        // A wrapper, a configuration file or a flag that names another GPU may all change the size.
        let is_built = |size: &WaveSize| has(&[WAVE_SIZE_KEY, &[size.lanes() as u8]].concat());
        if let Some(asked) = WaveSize::ALL.into_iter().find(|it| *it != config.wave && is_built(it))
        {
            let by = format!("The set-up of {} for {config}", self.name());
            return Err(Error::OtherWaveSize { by, asked });
        }
        let reason = match (build.failure(), &build.ir) {
            (Some(failure), _) if is_set_up_at_fault(failure) => {
                let error = failure.stderr.lines().find(|it| it.contains("error"));
                error.or(failure.stderr.lines().next()).unwrap_or(&failure.headline)
            }
            (_, Ok(ir)) if !ir.contains("amdgpu_kernel") => "the IR lacks the kernel",
            (None, _) if !has(KERNEL_DESCRIPTOR) => "the code object lacks the kernel",
            _ => return Ok(()),
        };
        let (compiler, reason) = (self.name().into(), reason.into());
        Err(if config.flags.is_empty() {
            let fix = match (config.lang, config.host) {
                _ if !Arch::DEFAULTS.contains(&config.arch) => "Choose another --arch",
                (Lang::Hip, _) => "Check any wrapper and `ulimit -a`, or use another build",
                (Lang::HipApi, Host::Linux) => {
                    "Use a compiler that suits these headers, or name others with --rocm-path"
                }
                (Lang::HipApi, Host::Windows) => {
                    "Use --host linux, or name a ROCm for Windows with --rocm-path"
                }
                (Lang::Sycl, Host::Linux) => "Name its libraries with --libspirv and --device-libs",
                (Lang::Sycl, Host::Windows) => {
                    "Use --host linux, install MinGW, or name Microsoft's headers with --msvc-headers"
                }
            };
            Error::Unusable { compiler, config: config.to_string(), reason, fix }
        } else {
            Error::BadFlags { compiler, flags: shell_words::join(&config.flags), reason }
        })
    }

    fn check_syntax(&self, source: &str, config: &Config) -> Result<Output> {
        let action = ["-fsyntax-only", "-ferror-limit=0"];
        let output = self.run_step(Step::FrontEnd, source, config, &action)?;
        let error = regex!(r"(?m)^\S+:\d+:\d+: (fatal )?error: .*").find(&output.stderr);
        let Some(error) = error.filter(|_| output.success()) else { return Ok(output) };
        Err(Error::LostStatus { program: self.path().into(), message: error.as_str().into() })
    }
}

/// Whether this failure on an empty kernel says that nothing can be built, and not where a bug is.
fn is_set_up_at_fault(failure: &Failure) -> bool {
    match failure.kind {
        FailureKind::Rejected | FailureKind::OutOfMemory => true,
        // The parser gives a line, and the verifier none.
        FailureKind::InvalidIr => failure.line.is_some(),
        FailureKind::Crash => failure.headline == UNEXPLAINED,
        FailureKind::Timeout | FailureKind::InvalidMachineCode => false,
    }
}

/// A snippet under a file name that diagnostics will carry.
fn labelled(index: usize, snippet: &str) -> String {
    format!("#line 1 \"snippet{index}\"\nnamespace snippet{index} {{\n{snippet}\n}}\n")
}

/// The snippets that have errors.
#[derive(Default)]
struct Errors {
    own: BTreeSet<usize>,
    /// Those whose error has a note in another snippet, as when both define one `extern "C"` name.
    clashes: BTreeSet<usize>,
}

impl Errors {
    fn read(stderr: &str) -> Self {
        let mut errors = Self::default();
        let mut current: Option<usize> = None;
        let diagnostics = regex!(r"(?m)^snippet(\d+):\d+:\d+: (?:fatal )?(error|note): ");
        for (_, [snippet, level]) in diagnostics.captures_iter(stderr).map(|d| d.extract()) {
            let snippet = snippet.parse().ok();
            if level == "error" {
                current = snippet;
                errors.own.extend(current);
            } else if snippet != current {
                errors.clashes.extend(current);
            }
        }
        errors
    }
}
