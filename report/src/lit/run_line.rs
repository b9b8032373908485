//! The commands that a lit test may run: `%clang_cc1`, `opt`, `llc`, and for a library's
//! headers the driver.

use std::fmt;

use anyhow::Result;
use regex::regex;
use wavesmith_oracle::Stage;
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Arch, Compiler, Config, FpAtomics, Lang, Llc, Output};

use crate::template::shell_line;

/// Before release 22, passes are reported by class. These are the ones whose name in a pipeline is
/// not that of their class.
const RENAMED_PASSES: &[(&str, &str)] = &[
    ("ConstantMergePass", "constmerge"),
    ("CorrelatedValuePropagationPass", "correlated-propagation"),
    ("DeadArgumentEliminationPass", "deadargelim"),
    ("IndVarSimplifyPass", "indvars"),
    ("InlinerPass", "inline"),
    ("LoopFullUnrollPass", "loop-unroll-full"),
    ("LoopIdiomRecognizePass", "loop-idiom"),
    ("LoopLoadEliminationPass", "loop-load-elim"),
    ("MergedLoadStoreMotionPass", "mldst-motion"),
    ("PostOrderFunctionAttrsPass", "function-attrs"),
    ("PromotePass", "mem2reg"),
];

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
        arguments.extend(words(if stage == Stage::Ir { "-S -emit-llvm -o -" } else { "-S -o -" }));
        let tool = if config.lang == Lang::Sycl { Tool::Clangxx } else { Tool::Driver };
        Self { tool, arguments, locations: compiler.locations(config) }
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
        if config.arch.defaults_to_wave32() {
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
        Self { tool: Tool::Clang, arguments, locations: Vec::new() }
    }

    pub fn opt(compiler: &Compiler, config: &Config, passes: &str) -> Self {
        Self::on_ir(Tool::Opt, compiler, config, &format!("-S -passes={passes}"))
    }

    pub fn llc(Builder { compiler, config, .. }: &Builder) -> Self {
        Self::on_ir(Tool::Llc, compiler, config, &Llc::level_option(config))
    }

    fn on_ir(tool: Tool, compiler: &Compiler, config: &Config, action: &str) -> Self {
        let triple = config.arch.triple(compiler.version().major);
        let mut arguments = Llc::target_options(&triple, config);
        // LLVM's tests name the target, then the action, then any other option.
        arguments.splice(2..2, words(action));
        Self { tool, arguments, locations: Vec::new() }
    }

    /// `None` if the toolchain lacks the tool.
    pub fn run(&self, compiler: &Compiler, input: &str) -> Result<Option<Output>> {
        let (arguments, input) = (self.arguments.iter().map(String::as_str), input.as_bytes());
        let locations = self.locations.iter().map(String::as_str);
        Ok(match self.tool {
            Tool::Clang => Some(compiler.run(["-cc1"].into_iter().chain(arguments), input)?),
            Tool::Driver => Some(compiler.run(arguments.chain(locations).chain(["-"]), input)?),
            _ if !self.is_available(compiler) => None,
            _ => Some(compiler.run_tool(self.tool.into(), arguments, input)?),
        })
    }

    pub fn is_available(&self, compiler: &Compiler) -> bool {
        match self.tool {
            Tool::Clang | Tool::Driver => true,
            Tool::Clangxx => false,
            Tool::Opt | Tool::Llc => compiler.tool(self.tool.into()).is_some(),
        }
    }

    /// LLVM's script that writes the CHECK lines of such a test.
    pub fn update_script(&self) -> &'static str {
        match self.tool {
            Tool::Clang | Tool::Driver | Tool::Clangxx => "update_cc_test_checks.py",
            Tool::Opt => "update_test_checks.py",
            Tool::Llc => "update_llc_test_checks.py",
        }
    }
}

impl fmt::Display for RunLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = shell_line(&self.arguments).replace('%', "%%");
        let input = if self.tool.takes_source() { "%s" } else { "< %s" };
        write!(f, "{} {arguments} {input}", <&str>::from(self.tool))
    }
}

/// The ways to ask `opt` for the pass that `-opt-bisect-limit` calls `reported`: by its bare name,
/// then with each set of parameters that the standard pipeline gives it.
pub fn spellings(compiler: &Compiler, config: &Config, reported: &str) -> Result<Vec<String>> {
    let renamed = RENAMED_PASSES.iter().find(|(class, _)| *class == reported);
    let name = renamed.map_or(reported, |(_, name)| name);
    let mut list = RunLine::opt(compiler, config, &format!("default<O{}>", config.opt));
    list.arguments.extend(words("-print-pipeline-passes -disable-output"));
    let Some(pipeline) = list.run(compiler, "")?.map(|it| it.text()) else {
        let is_pipeline_name = !name.contains(char::is_uppercase);
        return Ok(Vec::from_iter(is_pipeline_name.then(|| name.into())));
    };
    let letters = |it: &str| it.trim_end_matches("Pass").replace('-', "").to_lowercase();
    let mut found = Vec::new();
    for pass in regex!(r"([\w-]+)(<[^>]*>)?").captures_iter(&pipeline) {
        for spelling in [&pass[1], &pass[0]] {
            if letters(&pass[1]) == letters(name) && !found.iter().any(|it| it == spelling) {
                found.push(spelling.to_owned());
            }
        }
    }
    Ok(found)
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(Into::into).collect()
}
