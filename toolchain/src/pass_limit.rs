//! The option `-opt-bisect-limit`, and the list of passes that it makes LLVM print.

use serde::{Deserialize, Serialize};

use crate::{Config, regex};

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
