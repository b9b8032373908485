//! Reads the functions from the backtrace of a crash.

use anyhow::Result;
use regex::regex;
use wavesmith_oracle::{Reason, RuleName};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Compiler, FailureKind, Function, Input, Instrumentation};

use crate::Finding;

/// Has the compiler crash once more, since the stored backtrace has lost its addresses.
pub(super) fn functions(
    finding: &Finding,
    Builder { compiler, config, .. }: &Builder,
) -> Result<Option<(Vec<String>, Reason)>> {
    // A verifier's backtrace would only name the verifier.
    let is_crash = finding.symptom.rule.name == RuleName::Compile(FailureKind::Crash);
    let Some(symbols) = is_crash.then(|| compiler.symbols()).flatten() else { return Ok(None) };
    let text = finding.program.text();
    let text = finding.symptom.evidence.batch.as_deref().unwrap_or(&text);
    let input = Input { text, start: finding.program.start() };
    let build = |it: &Compiler| it.finish_build(it.ir_from(input, config)?, config);
    let Some((_, trace)) = compiler.trace(Instrumentation::default(), build)? else {
        return Ok(None);
    };
    let frames = trace.backtrace.iter().filter_map(|&it| symbols.function_at(it));
    let names = own_frames(frames.map(Function::name));
    let because = "The compiler crashes in the first of these, which is called through the others.";
    Ok((!names.is_empty()).then(|| (names, Reason::likely(because))))
}

/// The frames between the handlers of the crash and the pass manager. There are none if instruction
/// selection has met a node that it cannot select, since something else has made that node.
fn own_frames(frames: impl Iterator<Item = String>) -> Vec<String> {
    let handler = regex!(
        r"^(sys::|CrashRecovery|report_?[fF]atal|llvm_unreachable|__|(abort|raise|gsignal)$)|(Signal|Error)Handler$"
    );
    let manager = regex!(
        r"PassManager|PassModel|PassAdaptor|^MachineFunctionPass::|Legacy::run|::CannotYetSelect"
    );
    let mut names = Vec::new();
    for name in frames.skip_while(|it| handler.is_match(it)).take_while(|it| !manager.is_match(it))
    {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(frames: &str) -> Vec<String> {
        own_frames(frames.split(' ').map(String::from))
    }

    #[test]
    fn handlers_pass_managers_and_recursion_are_left_out() {
        let frames = "sys::PrintStackTrace CrashRecoverySignalHandler abort __assert_fail \
                      walk step walk Fold::run FoldLegacy::runOnFunction FPPassManager::runOnFunction main";
        assert_eq!(own(frames), ["walk", "step", "Fold::run"]);
    }

    #[test]
    fn a_node_that_cannot_be_selected_names_nothing() {
        let frames = "sys::Process::Exit LLVMErrorHandler report_fatal_error \
                      SelectionDAGISel::CannotYetSelect SelectionDAGISel::SelectCodeCommon";
        assert_eq!(own(frames), [""; 0]);
    }
}
