//! Spares the back end a module that it has compiled before. The host and the mode of atomics are
//! options of the front end alone, and often leave the IR as it was.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::{Build, Compiler, Config, Error, Ir, Lang, Step};

/// The builds so far, each under all that its second step depends on.
#[derive(Debug, Default)]
pub struct BuildCache(HashMap<BackEndInput, Build>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct BackEndInput {
    fingerprint: String,
    arguments: Vec<String>,
    ir: Ir,
}

impl BuildCache {
    /// [`Compiler::compile`], without the second step if its result is here.
    pub fn compile(
        &mut self,
        compiler: &Compiler,
        source: &str,
        config: &Config,
    ) -> Result<Build, Error> {
        let ir = match compiler.emit_ir(source, config)? {
            // The jobs of SYCL's second step are planned from every option of the first.
            Ok(ir) if config.lang != Lang::Sycl => ir,
            other => return compiler.finish_build(other, config),
        };
        let input = BackEndInput {
            fingerprint: compiler.fingerprint().into(),
            arguments: compiler.arguments(Step::BackEnd, config, &[]),
            ir: ir.clone(),
        };
        Ok(match self.0.entry(input) {
            Entry::Occupied(built) => built.get().clone(),
            Entry::Vacant(new) => new.insert(compiler.finish_build(Ok(ir), config)?).clone(),
        })
    }
}
