//! The option `-opt-bisect-limit`, and the list of passes that it makes LLVM print.

use serde::{Deserialize, Serialize};

use crate::{Config, regex};

/// A limit that only makes LLVM print each pass.
pub(crate) const NO_LIMIT: usize = 1 << 30;

/// Before release 22, the optimiser reports a pass by its class. These are the classes whose pass has
/// another name than theirs in lower case with hyphens.
const RENAMED_PASSES: &[(&str, &str)] = &[
    ("AggressiveInstCombinePass", "aggressive-instcombine"),
    ("ConstantMergePass", "constmerge"),
    ("CorrelatedValuePropagationPass", "correlated-propagation"),
    ("DeadArgumentEliminationPass", "deadargelim"),
    ("GlobalOptPass", "globalopt"),
    ("IndVarSimplifyPass", "indvars"),
    ("InlinerPass", "inline"),
    ("InstCombinePass", "instcombine"),
    ("InstSimplifyPass", "instsimplify"),
    ("LoopFullUnrollPass", "loop-unroll-full"),
    ("LoopIdiomRecognizePass", "loop-idiom"),
    ("LoopLoadEliminationPass", "loop-load-elim"),
    ("MemCpyOptPass", "memcpyopt"),
    ("MergedLoadStoreMotionPass", "mldst-motion"),
    ("PostOrderFunctionAttrsPass", "function-attrs"),
    ("PromotePass", "mem2reg"),
    ("SimplifyCFGPass", "simplifycfg"),
];

/// The back end reports a pass by its description. These passes rewrite single operations, so that a
/// failure which one of them brings on is seldom a later pass's.
const DESCRIBED_PASSES: &[(&str, &str)] = &[
    ("AMDGPU DAG->DAG Pattern Instruction Selection", "amdgpu-isel"),
    ("AMDGPU IR late optimizations", "amdgpu-late-codegenprepare"),
    ("AMDGPU IR optimizations", "amdgpu-codegenprepare"),
    ("GCN DPP Combine", "gcn-dpp-combine"),
    ("SI Fold Operands", "si-fold-operands"),
    ("SI Peephole SDWA", "si-peephole-sdwa"),
];

pub(crate) const LIMIT_OPTION: &str = "-opt-bisect-limit";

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

impl PassRun {
    /// The name by which `llc` knows it, if it is one of the back end's passes that rewrite operations.
    pub fn rewriting_pass(&self) -> Option<&'static str> {
        DESCRIBED_PASSES.iter().find(|it| it.0 == self.name).map(|it| it.1)
    }
}

/// The name by which `opt` knows the pass that the optimiser reports as `reported`.
pub fn pass_argument(reported: &str) -> String {
    if let Some((_, name)) = RENAMED_PASSES.iter().find(|(class, _)| *class == reported) {
        return (*name).into();
    }
    let Some(class) = reported.strip_suffix("Pass") else { return reported.into() };
    let words = regex!(r"([a-z])([A-Z])|([A-Z])([A-Z][a-z])").replace_all(class, "$1$3-$2$4");
    words.to_lowercase()
}

/// The passes in a log. It may be that of several processes, so they are numbered afresh.
pub(crate) fn passes_run(log: &str) -> impl Iterator<Item = PassRun> {
    let runs = regex!(r"(?m)^BISECT: running pass \(\d+\) (.+?) on (.+)").captures_iter(log);
    runs.zip(1..).map(|(run, index)| PassRun { index, name: run[1].into(), target: run[2].into() })
}

pub(crate) fn limit_option(limit: usize) -> String {
    format!("{LIMIT_OPTION}={limit}")
}

pub(crate) fn limited(config: &Config, limit: usize) -> Config {
    config.with_llvm_options(&[&limit_option(limit)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_has_one_name_in_every_release() {
        let reported = ["EarlyCSEPass", "SLPVectorizerPass", "GVNPass", "InstCombinePass", "licm"];
        let names = ["early-cse", "slp-vectorizer", "gvn", "instcombine", "licm"];
        assert_eq!(reported.map(pass_argument), names);
    }
}
