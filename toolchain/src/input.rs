//! What a compiler is given: source, or IR that enters before or after the optimiser.

use serde::{Deserialize, Serialize};

use crate::compiler::{EMIT_IR, NO_PASSES, PIPED, STREAMS};
use crate::{Commands, Compiled, Compiler, Config, Ir, Output, Result, Step};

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
