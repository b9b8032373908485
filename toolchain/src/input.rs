//! What a compiler is given: source, or IR that enters before or after the optimiser.

use serde::{Deserialize, Serialize};
use wavesmith_ir_text::{splice, target_directives};

use crate::compiler::{EMIT_IR, EMIT_OBJECT, NO_PASSES, PIPED, STREAMS, product};
use crate::{
    Commands, Compiled, Compiler, Config, Error, Failure, Ir, Output, Result, Step, regex,
};

/// The first part of the compiler that an input goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// The input is HIP or SYCL.
    FrontEnd,
    /// The input is IR, which is optimised as `clang` would.
    Optimiser,
    /// The input is IR, which is compiled as it stands, as `llc` would.
    BackEnd,
}

/// The text that a compiler is given.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The source or IR.
    pub text: &'a str,
    /// Where it enters.
    pub start: Start,
}

impl<'a> Input<'a> {
    /// An input of HIP or SYCL.
    pub fn source(text: &'a str) -> Self {
        Self { text, start: Start::FrontEnd }
    }
}

impl Compiler {
    /// Has LLVM parse, upgrade, verify and print IR that someone wrote, and run no pass on it. The
    /// result has one spelling for each thing, and states this compiler's own triple and data
    /// layout, since its back end may crash on those of another release.
    pub fn read_ir(&self, text: &str, config: &Config) -> Result<Result<Ir, Failure>, Error> {
        let print = |text: &str| self.emit_text(Step::BackEnd, text, config, EMIT_IR);
        let key = self.arguments(Step::BackEnd, config, EMIT_IR);
        let empty = || self.run_step(Step::BackEnd, "", config, EMIT_IR);
        let empty = self.empty_modules.get_or_run(key, empty)?.text().to_string();
        // They must be in the text: the parser takes from the layout each alignment that is left
        // out, and the verifier has the GPU's rules only under its triple.
        let own =
            String::from_iter(target_directives(&empty).flat_map(|(at, ..)| [&empty[at], "\n"]));
        let flag = self.version_flag_for(text, config)?;
        let text = splice(text, target_directives(text).map(|(at, ..)| (at, "")));
        Ok(match print(&format!("{own}{text}\n{flag}"))? {
            Ok(printed) => Ok(Ir::from(&*printed)),
            // Messages should count the author's lines.
            Err(failure) => Err(print(&text)?.err().unwrap_or(failure)),
        })
    }

    /// The text of a module of bitcode.
    pub fn disassemble(&self, bitcode: &[u8], config: &Config) -> Compiled<String> {
        let args = self.arguments(Step::BackEnd, config, &[PIPED, EMIT_IR, STREAMS].concat());
        let text = product(Step::BackEnd, "", self.check_setup(self.run(args, bitcode)?)?);
        Ok(text.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Whether its back end takes `flags`, which it may be too old or too new for.
    pub fn accepts_flags(&self, flags: &[String], config: &Config) -> Result<bool> {
        let config = Config { flags: flags.into(), ..config.clone() };
        let args = self.arguments(Step::BackEnd, &config, &[PIPED, EMIT_OBJECT, STREAMS].concat());
        let output = self.run(args, b"")?;
        Ok(output.success() && !output.stderr.contains("not a recognized feature"))
    }

    /// A module flag with the default version of code objects, if `text` has none and reads the
    /// hidden arguments, whose layout depends on it.
    fn version_flag_for(&self, text: &str, config: &Config) -> Result<String, Error> {
        const EI_ABIVERSION: usize = 8;
        if !regex!(r"@llvm\.amdgcn\.(implicitarg|kernarg\.segment)\.ptr").is_match(text)
            || regex!(r#"!"amd(gpu|hsa)_code_object_version""#).is_match(text)
        {
            return Ok(String::new());
        }
        let output = self.run_step(Step::BackEnd, "", config, EMIT_OBJECT)?;
        let object = if output.success() { output.stdout } else { Vec::new() };
        // Later releases upgrade this older name.
        let flag = |&abi: &u8| {
            let version = 100 * (u32::from(abi) + 2);
            format!(
                "!llvm.module.flags = !{{!999999999}}\n\
                 !999999999 = !{{i32 1, !\"amdgpu_code_object_version\", i32 {version}}}\n"
            )
        };
        Ok(object.get(EI_ABIVERSION).map(flag).unwrap_or_default())
    }

    /// The first step for any input. It gives the IR that the back end will take.
    pub fn ir_from(&self, input: Input, config: &Config) -> Compiled<Ir> {
        match self.first_step(input, config)? {
            Some(output) => self.module_from(input.text, output),
            None => Ok(Ok(input.text.into())),
        }
    }

    /// Runs the first step, unless `input` enters after it.
    pub(crate) fn first_step(&self, input: Input, config: &Config) -> Result<Option<Output>> {
        let Input { text, start } = input;
        match start {
            Start::FrontEnd => self.front_end(text, config).map(Some),
            Start::Optimiser => {
                let args = self.arguments_on_ir(start, config, &[PIPED, EMIT_IR, STREAMS].concat());
                self.check_setup(self.run(args, text.as_bytes())?).map(Some)
            }
            Start::BackEnd => Ok(None),
        }
    }

    /// The commands that build `file`, which enters the compiler at `start`, as wavesmith does.
    pub fn commands_from(&self, start: Start, config: &Config, file: &str) -> Commands {
        if start == Start::FrontEnd {
            return self.commands(config, file);
        }
        let line = |at, rest: &[&str]| self.command_line(self.arguments_on_ir(at, config, rest));
        Commands {
            direct: line(start, &["-S", file, "-o", "kernel.s"]),
            front_end: line(start, &["-S", "-emit-llvm", file, "-o", "kernel.ll"]),
            back_end: line(Start::BackEnd, &["-c", "kernel.ll", "-o", "kernel.o"]),
        }
    }

    fn arguments_on_ir(&self, start: Start, config: &Config, rest: &[&str]) -> Vec<String> {
        let mut args = self.arguments(Step::BackEnd, config, rest);
        let at = args.windows(NO_PASSES.len()).position(|it| it == NO_PASSES);
        if let (Some(at), Start::Optimiser) = (at, start) {
            args.drain(at..at + NO_PASSES.len());
        }
        args
    }
}
