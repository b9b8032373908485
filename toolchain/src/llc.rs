//! LLVM's back end as a program of its own, for those who rebuild only that.

use std::path::PathBuf;

use wavesmith_ir_text::target_triple;

use crate::compiler::product;
use crate::setup::{self, Product};
use crate::{Arch, Compiled, Config, Error, Limits, OptLevel, Step};

/// An `llc`, by its path or its name on PATH.
#[derive(Clone, Debug)]
pub struct Llc(pub PathBuf);

impl Llc {
    /// The options that stand for `config`, apart from its level, with this target `triple`.
    pub fn target_options(triple: &str, config: &Config) -> Vec<String> {
        let target = [format!("-mtriple={triple}"), format!("-mcpu={}", config.arch)];
        let for_llvm = config.flags.windows(2).filter(|pair| pair[0] == "-mllvm");
        target.into_iter().chain(for_llvm.map(|pair| pair[1].clone())).collect()
    }

    /// The option for the level of `config`. The size of the code is asked for by an attribute.
    pub fn level_option(config: &Config) -> String {
        format!("-O{}", if config.opt == OptLevel::Os { OptLevel::O2 } else { config.opt })
    }

    /// The second step: IR to a code object.
    pub fn emit_object(&self, ir: &str, config: &Config) -> Compiled<Vec<u8>> {
        let triple = target_triple(ir).filter(|it| !it.is_empty()).unwrap_or(Arch::PLAIN_TRIPLE);
        let mut arguments = Self::target_options(triple, config);
        arguments.push(Self::level_option(config));
        arguments.extend(["-filetype=obj", "-relocation-model=pic", "-o", "-"].map(String::from));
        let program = which::which(&self.0).map_err(|_| Error::MissingCompiler(self.0.clone()))?;
        let output = setup::run(&program, arguments, ir.as_bytes(), Limits::default())?;
        Product::Object.check(&program, &output)?;
        Ok(product(Step::BackEnd, ir, output))
    }
}
