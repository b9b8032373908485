//! The commands that a lit test may run: `%clang_cc1`, `opt`, `llc`, and for a library's
//! headers the driver.

use std::fmt;

use anyhow::Result;
use wavesmith_oracle::Stage;
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Arch, Compiler, Config, FpAtomics, Lang, Llc, Output};

use crate::ir::Passes;
use crate::template::shell_line;

/// The driver flags that `-cc1` spells differently.
const CC1_SPELLINGS: &[(&str, &str)] = &[
    ("-Xclang", ""),
    ("-fcuda-flush-denormals-to-zero", "-fdenormal-fp-math-f32=preserve-sign"),
    ("-fgpu-flush-denormals-to-zero", "-fdenormal-fp-math-f32=preserve-sign"),
];

/// The flags that were target features until the GPU moved into the triple.
const FORMER_FEATURES: &[(&str, &str)] =
    &[("-mno-xnack", "-target-feature -xnack"), ("-mxnack", "-target-feature +xnack")];

/// A program that a test runs. As a string, it is the name that a RUN line gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    /// `clang -cc1`.
    #[strum(serialize = "%clang_cc1")]
    Clang,
    /// Clang's driver.
    #[strum(serialize = "%clang")]
    Driver,
    /// DPC++'s driver.
    #[strum(serialize = "%clangxx")]
    Clangxx,
    Opt,
    Llc,
}

/// A command that reads the test from standard input.
#[derive(Clone, Debug)]
pub struct RunLine {
    pub tool: Tool,
    arguments: Vec<String>,
    /// The options that it needs on this machine, which the test leaves out.
    locations: Vec<String>,
    /// For SYCL's IR, the part of the object file that holds it. Intel's releases print no IR text, and
    /// only a whole compile links the device's libraries in the right order.
    bundle: Option<String>,
}

impl Tool {
    pub fn takes_source(self) -> bool {
        !matches!(self, Self::Opt | Self::Llc)
    }
}

impl RunLine {
    /// The driver, from source to the text of `stage`.
    pub fn driver(Builder { compiler, config, .. }: &Builder, stage: Stage) -> Self {
        let commands = compiler.commands(config, "-");
        let ends = ["-S", "-fPIC", "--no-gpu-bundle-output"];
        let own = commands.direct.argv[1..].iter().take_while(|it| !ends.contains(&it.as_str()));
        let mut arguments: Vec<String> = own.chain(config.driver_flags()).cloned().collect();
        let is_sycl = config.lang == Lang::Sycl;
        let bundle = (is_sycl && stage == Stage::Ir)
            .then(|| format!("sycl-{}-{}", Arch::PLAIN_TRIPLE, config.target_id()));
        arguments.extend(words(match stage {
            Stage::Ir if is_sycl => "-c",
            Stage::Ir => "-S -emit-llvm -o -",
            Stage::Isa => "-S -o -",
        }));
        let tool = if is_sycl { Tool::Clangxx } else { Tool::Driver };
        Self { tool, arguments, locations: compiler.locations(config), bundle }
    }

    /// The front end, ending with `action`.
    pub fn cc1(Builder { compiler, config, .. }: &Builder, action: &[&str]) -> Self {
        let major = compiler.version().major;
        let (host, arch, level) = (config.host.triple(), config.arch, config.opt);
        let triple = arch.triple(major);
        let mut arguments = words(&format!(
            "-triple {triple} -aux-triple {host} -target-cpu {arch} -x hip -fcuda-is-device \
             -O{level} -ffp-contract=off"
        ));
        if config.fp_atomics == FpAtomics::Unsafe {
            arguments.push("-munsafe-fp-atomics".into());
        }
        if config.asks_for_wave64() {
            arguments.extend(words("-target-feature +wavefrontsize64"));
        }
        let features = if major < Arch::IN_TRIPLE_SINCE { FORMER_FEATURES } else { &[] };
        for flag in &config.flags {
            match CC1_SPELLINGS.iter().chain(features).find(|(driver, _)| driver == flag) {
                Some((_, cc1)) => arguments.extend(words(cc1)),
                None => arguments.push(flag.clone()),
            }
        }
        arguments.extend(action.iter().chain(&["-o", "-"]).map(|&it| it.into()));
        Self { tool: Tool::Clang, arguments, locations: Vec::new(), bundle: None }
    }

    pub fn opt(compiler: &Compiler, config: &Config, passes: &str) -> Self {
        Self::on_ir(Tool::Opt, compiler, config, &format!("-S -passes={passes}"))
    }

    /// The tool that runs `passes`.
    pub fn of_passes(Builder { compiler, config, .. }: &Builder, passes: &Passes) -> Self {
        let mut action = Llc::level_option(config);
        // Code is made for XNACK unless it is turned off.
        if config.target_id().ends_with('-') && compiler.version().major < Arch::IN_TRIPLE_SINCE {
            action += " -mattr=-xnack";
        }
        match passes {
            Passes::One(pass) => return Self::opt(compiler, config, &pass.spelling),
            Passes::BackEnd => {}
            Passes::Verified => action += " -verify-machineinstrs",
            Passes::UpTo(pass) => action += &format!(" -stop-after={pass}"),
        }
        Self::on_ir(Tool::Llc, compiler, config, &action)
    }

    fn on_ir(tool: Tool, compiler: &Compiler, config: &Config, action: &str) -> Self {
        let triple = config.arch.triple(compiler.version().major);
        let mut arguments = Llc::target_options(&triple, config);
        // LLVM's tests name the target, then the action, then any other option.
        arguments.splice(2..2, words(action));
        Self { tool, arguments, locations: Vec::new(), bundle: None }
    }

    /// `None` if the toolchain lacks the tool, and for SYCL, where each compile takes seconds.
    pub fn run(&self, compiler: &Compiler, input: &str) -> Result<Option<Output>> {
        let (arguments, input) = (self.arguments.iter().map(String::as_str), input.as_bytes());
        let locations = self.locations.iter().map(String::as_str);
        Ok(match self.tool {
            Tool::Clang => Some(compiler.run(["-cc1"].into_iter().chain(arguments), input)?),
            Tool::Driver => Some(compiler.run(arguments.chain(locations).chain(["-"]), input)?),
            Tool::Clangxx => None,
            _ if !self.is_available(compiler) => None,
            _ => Some(compiler.run_tool(self.tool.into(), arguments, input)?),
        })
    }

    pub fn is_available(&self, compiler: &Compiler) -> bool {
        match self.tool {
            Tool::Clang | Tool::Driver => true,
            // Intel's releases print no assembly.
            Tool::Clangxx => self.bundle.is_some(),
            Tool::Opt | Tool::Llc => compiler.tool(self.tool.into()).is_some(),
        }
    }
}

impl fmt::Display for RunLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = shell_line(&self.arguments).replace('%', "%%");
        let input = if self.tool.takes_source() { "%s" } else { "< %s" };
        write!(f, "{} {arguments} {input}", <&str>::from(self.tool))?;
        let Some(bundle) = &self.bundle else { return Ok(()) };
        write!(
            f,
            " -o %t.o && clang-offload-bundler -unbundle -type=o -targets={bundle} -input=%t.o \
             -output=- | llvm-dis"
        )
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(Into::into).collect()
}
