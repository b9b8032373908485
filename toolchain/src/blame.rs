//! The means to find the pass at fault, through LLVM's `-opt-bisect-limit`.
//!
//! Each step numbers its optional passes from 1, and under a limit skips those past it. The steps
//! are separate processes, so limiting one leaves the other as it was.

use std::fs;

use crate::compiler::product;
use crate::pass_limit::{NO_LIMIT, PassRun, limited, passes_run};
use crate::{Compiled, Compiler, Config, Input, Ir, Result, Step};

/// The first release with `-opt-bisect-print-ir-path`.
const PRINTS_IR_AT_LIMIT: u32 = 16;

impl Compiler {
    /// The optional passes that the first step runs on `input`, up to the end or to a crash.
    pub fn front_end_passes(&self, input: Input, config: &Config) -> Result<Vec<PassRun>> {
        let output = self.first_step(input, &limited(config, NO_LIMIT))?;
        Ok(output.iter().flat_map(|it| passes_run(&it.stderr)).collect())
    }

    /// Those that the second step runs on `ir`.
    pub fn back_end_passes(&self, ir: &Ir, config: &Config) -> Result<Vec<PassRun>> {
        Ok(passes_run(&self.back_end(ir, config, Some(NO_LIMIT))?.stderr).collect())
    }

    /// [`ir_from`](Self::ir_from) with only the first `limit` optional passes.
    pub fn emit_ir_limited(&self, input: Input, config: &Config, limit: usize) -> Compiled<Ir> {
        self.ir_from(input, &limited(config, limit))
    }

    /// [`emit_object`](Self::emit_object) with only the first `limit` optional passes.
    pub fn emit_object_limited(&self, ir: &Ir, config: &Config, limit: usize) -> Compiled<Vec<u8>> {
        Ok(product(Step::BackEnd, ir, self.back_end(ir, config, Some(limit))?))
    }

    /// The module as the optimiser has it just before its pass `index`. Clang 15 cannot print
    /// that, and gives the module after the later passes that cannot be skipped.
    pub fn ir_before_pass(&self, input: Input, config: &Config, index: usize) -> Compiled<Ir> {
        let io_error = |cause| self.io_error(cause);
        let file = tempfile::NamedTempFile::new().map_err(io_error)?;
        let mut config = limited(config, index.saturating_sub(1));
        if self.version().major >= PRINTS_IR_AT_LIMIT {
            let option = format!("-opt-bisect-print-ir-path={}", file.path().display());
            config = config.with_llvm_options(&[&option]);
        }
        let at_end = self.ir_from(input, &config)?;
        let at_limit = fs::read_to_string(&file).map_err(io_error)?;
        Ok(if at_limit.is_empty() { at_end } else { Ok(at_limit.as_str().into()) })
    }
}
