//! The clang command lines. Those that wavesmith runs and those that reports show come from the
//! same two lists of options.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::compiler::NO_PASSES;
use crate::{Compiler, Config, FpAtomics, Step};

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

/// What a person would type to build `NAME.hip`.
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
        let line = |step, rest: &[&str]| {
            let mut argv = vec![self.path().display().to_string()];
            argv.extend(self.arguments(step, config, rest));
            CommandLine { argv }
        };
        Commands {
            direct: line(Step::FrontEnd, &["-S", source_file, "-o", &assembly]),
            front_end: line(Step::FrontEnd, &["-S", "-emit-llvm", source_file, "-o", &ir]),
            back_end: line(Step::BackEnd, &["-c", &ir, "-o", &object]),
        }
    }

    /// The arguments of `step`. `rest` names the action, the input and the output.
    pub(crate) fn arguments(&self, step: Step, config: &Config, rest: &[&str]) -> Vec<String> {
        let mut args = match step {
            Step::FrontEnd => front_end_options(config),
            Step::BackEnd => back_end_options(config, self.version().major),
        };
        // HIP fuses multiplies and adds by default, which would leave float results open.
        args.extend([format!("-O{}", config.opt), "-ffp-contract=off".into()]);
        args.extend(words(rest));
        args.extend_from_slice(&config.flags);
        args
    }
}

fn front_end_options(config: &Config) -> Vec<String> {
    let arch = format!("--offload-arch={}", config.arch);
    let host = format!("--target={}", config.host.triple());
    let mut options =
        words(&["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", &arch, &host]);
    if config.fp_atomics == FpAtomics::Unsafe {
        options.push("-munsafe-fp-atomics".into());
    }
    options
}

fn back_end_options(config: &Config, major: u32) -> Vec<String> {
    let arch = format!("-mcpu={}", config.arch);
    let mut options = words(&["-x", "ir", "--target=amdgcn-amd-amdhsa", &arch, "-nogpulib"]);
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
