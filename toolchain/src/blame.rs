//! The means to find the pass at fault, through LLVM's `-opt-bisect-limit`.
//!
//! Each step numbers its optional passes from 1, and under a limit skips those past it. The steps
//! are separate processes, so limiting one leaves the other as it was.

use std::fs;

use serde::{Deserialize, Serialize};

use crate::compiler::product;
use crate::{Compiled, Compiler, Config, Input, Ir, Result, Step, regex};

/// The first release with `-opt-bisect-print-ir-path`.
const PRINTS_IR_AT_LIMIT: u32 = 16;

/// A limit that only makes LLVM print each pass.
const NO_LIMIT: usize = 1 << 30;

/// One run of a pass that can be skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassRun {
    /// Its number in the step: the least limit under which it runs.
    pub index: usize,
    /// The pass, as this compiler spells it.
    pub name: String,
    /// What it ran on, such as `[module]`, `k` or `function (k)`.
    pub target: String,
}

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
            config.flags.extend(["-mllvm".into(), option]);
        }
        let at_end = self.ir_from(input, &config)?;
        let at_limit = fs::read_to_string(&file).map_err(io_error)?;
        Ok(if at_limit.is_empty() { at_end } else { Ok(at_limit.as_str().into()) })
    }
}

/// The passes in a log. It may be that of several processes, so they are numbered afresh.
pub(crate) fn passes_run(log: &str) -> impl Iterator<Item = PassRun> {
    let runs = regex!(r"(?m)^BISECT: running pass \(\d+\) (.+?) on (.+)").captures_iter(log);
    runs.zip(1..).map(|(run, index)| PassRun { index, name: run[1].into(), target: run[2].into() })
}

pub(crate) fn limit_option(limit: usize) -> [String; 2] {
    ["-mllvm".into(), format!("-opt-bisect-limit={limit}")]
}

pub(crate) fn limited(config: &Config, limit: usize) -> Config {
    let mut config = config.clone();
    config.flags.extend(limit_option(limit));
    config
}
