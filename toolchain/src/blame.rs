//! The means to find the pass at fault, through LLVM's `-opt-bisect-limit`.
//!
//! Each step numbers its optional passes from 1, and under a limit skips those past it. The steps
//! are separate processes, so limiting one leaves the other as it was.

use std::fs;

use serde::{Deserialize, Serialize};

use crate::compiler::{EMIT_IR, EMIT_OBJECT};
use crate::{Compiler, Config, Error, Failure, Step, regex};

/// The first release with `-opt-bisect-print-ir-path`.
const PRINTS_IR_AT_LIMIT: u32 = 16;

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
    /// The optional passes that `step` runs on `input`, up to the end or to a crash.
    pub fn passes(&self, step: Step, input: &str, config: &Config) -> Result<Vec<PassRun>, Error> {
        let action = match step {
            Step::FrontEnd => EMIT_IR,
            Step::BackEnd => EMIT_OBJECT,
        };
        let action = [action, &["-mllvm", "-opt-bisect-limit=-1"]].concat();
        let log = self.run_step(step, input, config, &action)?.stderr;
        let runs = regex!(r"(?m)^BISECT: running pass \((\d+)\) (.+?) on (.+)").captures_iter(&log);
        let runs = runs.filter_map(|run| {
            let (_, [index, name, target]) = run.extract();
            Some(PassRun { index: index.parse().ok()?, name: name.into(), target: target.into() })
        });
        Ok(runs.collect())
    }

    /// [`emit_ir`](Self::emit_ir) with only the first `limit` optional passes.
    pub fn emit_ir_limited(
        &self,
        source: &str,
        config: &Config,
        limit: usize,
    ) -> Result<Result<String, Failure>, Error> {
        self.emit_ir(source, &limited(config, limit))
    }

    /// [`emit_object`](Self::emit_object) with only the first `limit` optional passes.
    pub fn emit_object_limited(
        &self,
        ir: &str,
        config: &Config,
        limit: usize,
    ) -> Result<Result<Vec<u8>, Failure>, Error> {
        self.emit_object(ir, &limited(config, limit))
    }

    /// The module as the optimiser has it just before its pass `index`. Clang 15 cannot print
    /// that, and gives the module after the later passes that cannot be skipped.
    pub fn ir_before_pass(
        &self,
        source: &str,
        config: &Config,
        index: usize,
    ) -> Result<Result<String, Failure>, Error> {
        let io_error = |cause| Error::Run { program: self.path().into(), cause };
        let file = tempfile::NamedTempFile::new().map_err(io_error)?;
        let mut config = limited(config, index.saturating_sub(1));
        if self.version().major >= PRINTS_IR_AT_LIMIT {
            let option = format!("-opt-bisect-print-ir-path={}", file.path().display());
            config.flags.extend(["-mllvm".into(), option]);
        }
        let at_end = self.emit_ir(source, &config)?;
        let at_limit = fs::read_to_string(&file).map_err(io_error)?;
        Ok(if at_limit.is_empty() { at_end } else { Ok(at_limit) })
    }
}

fn limited(config: &Config, limit: usize) -> Config {
    let mut config = config.clone();
    config.flags.extend(["-mllvm".into(), format!("-opt-bisect-limit={limit}")]);
    config
}
