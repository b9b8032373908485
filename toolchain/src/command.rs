//! The clang command lines. Those that wavesmith runs and those that reports show come from the
//! same two lists of options.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::compiler::NO_PASSES;
use crate::link::LINKED;
use crate::{Compiler, Config, FpModel, Host, Lang, Step};

/// Later releases always verify the IR that they read, and earlier ones cannot be asked to.
const VERIFIES_ON_REQUEST: RangeInclusive<u32> = 18..=20;

/// A program and its arguments, displayed as a shell would need them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandLine {
    /// The program, then each argument.
    pub argv: Vec<String>,
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_words::join(&self.argv))
    }
}

/// What a person would type to build a source file, apart from [`Compiler::locations`]. DPC++ prints
/// neither IR nor assembly, so for SYCL they make bitcode and a shared library. A pipeline that links
/// goes from the source to the code object in one command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commands {
    /// From the source to the assembly in `NAME.s`, in one compile.
    pub direct: CommandLine,
    /// From the source to the IR in `NAME.ll`.
    pub front_end: CommandLine,
    /// From `NAME.ll` to the code object in `NAME.o`.
    pub back_end: CommandLine,
}

impl Compiler {
    /// The commands that build `source_file` as wavesmith does.
    pub fn commands(&self, config: &Config, source_file: &str) -> Commands {
        let beside = |extension| Path::new(source_file).with_extension(extension);
        let [assembly, ir, object] = ["s", "ll", "o"].map(|e| beside(e).display().to_string());
        let line = |step, rest: &[&str]| self.command_line(self.arguments(step, config, rest));
        if config.lang == Lang::Sycl {
            let [bitcode, library] = ["bc", "so"].map(|e| beside(e).display().to_string());
            let link = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", "libspirv.bc"];
            let action = [&["-fsycl-device-only"], &link[..], &[source_file, "-o", &bitcode]];
            let front_end = line(Step::FrontEnd, &action.concat());
            let direct = line(Step::FrontEnd, &["-fPIC", "-shared", source_file, "-o", &library]);
            return Commands { back_end: direct.clone(), direct, front_end };
        }
        let front_end = line(Step::FrontEnd, &["-S", "-emit-llvm", source_file, "-o", &ir]);
        if !config.pipeline.is_direct() {
            let direct = line(Step::FrontEnd, &[LINKED, &[source_file, "-o", &object]].concat());
            return Commands { back_end: direct.clone(), direct, front_end };
        }
        Commands {
            direct: line(Step::FrontEnd, &["-S", source_file, "-o", &assembly]),
            front_end,
            back_end: line(Step::BackEnd, &["-c", &ir, "-o", &object]),
        }
    }

    pub(crate) fn command_line(&self, arguments: Vec<String>) -> CommandLine {
        CommandLine { argv: [vec![self.path().display().to_string()], arguments].concat() }
    }

    /// The arguments of `step`. `rest` names the action, the input and the output.
    pub(crate) fn arguments(&self, step: Step, config: &Config, rest: &[&str]) -> Vec<String> {
        let mut args = match step {
            Step::FrontEnd => self.front_end_options(config),
            Step::BackEnd => back_end_options(config, self.version().major),
        };
        args.push(format!("-O{}", config.opt));
        args.extend(self.float_options(config));
        args.extend(config.asks_for_wave64().then(|| "-mwavefrontsize64".into()));
        args.extend(words(rest));
        args.extend(config.driver_flags().cloned());
        args
    }

    /// The options that choose the floating-point model.
    pub fn float_options(&self, config: &Config) -> Vec<String> {
        let name = if self.identity.is_intel_release() { "-fp-model" } else { "-ffp-model" };
        let model = (config.lang == Lang::Sycl).then(|| format!("{name}={}", config.fp_model));
        // Multiplies and adds are fused by default, which would leave float results open.
        let unfused = (config.fp_model == FpModel::Precise).then(|| "-ffp-contract=off".into());
        model.into_iter().chain(unfused).collect()
    }

    fn front_end_options(&self, config: &Config) -> Vec<String> {
        let mut options = words(match config.lang {
            Lang::Hip => &["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc"],
            Lang::HipApi => &["-x", "hip", "--cuda-device-only"],
            Lang::Sycl => &[
                "-x",
                "c++",
                "-fsycl",
                "-fsycl-targets=amdgcn-amd-amdhsa",
                "-Xsycl-target-backend=amdgcn-amd-amdhsa",
            ],
        });
        options.push(format!("--offload-arch={}", config.target_id()));
        options.push(format!("--target={}", self.host_triple(config)));
        if (config.lang, config.host) == (Lang::Sycl, Host::Windows) {
            // ROCm's libraries refuse to link with a module whose `wchar_t` has 16 bits.
            options.extend(words(&["-Xclang", "-fwchar-type=int", "-Xclang", "-fsigned-wchar"]));
        }
        options.extend(words(config.fp_atomics_options()));
        options.extend(words(self.lto_options(config.pipeline)));
        options
    }
}

fn back_end_options(config: &Config, major: u32) -> Vec<String> {
    let arch = format!("-mcpu={}", config.target_id());
    let target = format!("--target={}", config.arch.triple(major));
    let mut options = words(&["-x", "ir", &target, &arch, "-nogpulib"]);
    // The front end's step has already run the optimiser.
    options.extend(words(NO_PASSES));
    if VERIFIES_ON_REQUEST.contains(&major) {
        options.push("-fverify-intermediate-code".into());
    }
    if !config.flags.is_empty() {
        // The driver knows best which flags matter to code generation, and ignores the others.
        options.push("-Qunused-arguments".into());
    }
    options
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}
