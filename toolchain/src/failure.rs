//! A compile that went wrong through the compiler's fault, read from what it printed.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::Display;
use wavesmith_ir_text::ModuleText;

use crate::{Exit, Output, headline, regex};

/// How much of each end of a long standard error is kept.
const KEPT_BYTES: usize = 8 << 10;

/// The headline when a program gives up with neither a signal nor one of LLVM's messages.
pub(crate) const UNEXPLAINED: &str = "failure without a message";

/// One of the two compiles that build a kernel.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Source to IR, with the optimiser.
    #[strum(serialize = "front end")]
    FrontEnd,
    /// IR to machine code.
    #[strum(serialize = "back end")]
    BackEnd,
}

/// The way in which a compile failed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FailureKind {
    /// A signal, a failed assertion or a fatal error.
    Crash,
    /// The time limit was reached.
    Timeout,
    /// The memory limit was reached.
    OutOfMemory,
    /// An ordinary error message.
    Rejected,
    /// LLVM's parser or verifier refused the IR.
    InvalidIr,
    /// LLVM's machine verifier refused the code.
    InvalidMachineCode,
}

/// A failed compile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The step that failed.
    pub step: Step,
    /// How it failed.
    pub kind: FailureKind,
    /// The message without what varies between kernels and runs: a key to group by.
    pub headline: String,
    /// The innermost pass that was running.
    pub pass: Option<String>,
    /// The symbol of the function that was being compiled.
    pub function: Option<String>,
    /// The line of the step's input that the first error points at, counted from 1.
    pub line: Option<usize>,
    /// Both ends of standard error, with addresses blanked.
    pub stderr: String,
    /// For a failure that no kernel shows alone, the smallest source found that does.
    pub batch: Option<String>,
}

impl Failure {
    pub(crate) fn new(step: Step, input: &str, output: &Output) -> Self {
        let stderr = regex!(r"(?m)^BISECT: .*\n").replace_all(&output.stderr, "");
        let stderr = regex!(r"\b0x(0000)?[5-7af][0-9a-f]{11}\b").replace_all(&stderr, "0x0");
        let pass = running_pass(&stderr);
        let line = error_line(&stderr);
        let function =
            named_function(&stderr).map(Into::into).or_else(|| enclosing_definition(input, line?));
        let (kind, headline) = classify(step, output.exit, &stderr, pass);
        Self {
            step,
            kind,
            headline,
            pass: pass.map(Into::into),
            function,
            line,
            stderr: both_ends(&stderr),
            batch: None,
        }
    }

    /// Whether a limit ended the compile, which a smaller input might stay within.
    pub fn hit_limit(&self) -> bool {
        matches!(self.kind, FailureKind::Timeout | FailureKind::OutOfMemory)
    }

    /// Whether GlobalISel says that it has no rule yet for something. SelectionDAG's own complaint
    /// begins with a capital.
    pub fn is_unsupported_by_global_isel(&self) -> bool {
        regex!(r"^(cannot select|unable to (legalize|map|translate|lower)\b)")
            .is_match(&self.headline)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.step, self.headline)
    }
}

impl std::error::Error for Failure {}

/// The most specific reading comes first: a failed assertion, for one, also ends in a signal.
fn classify(step: Step, exit: Exit, stderr: &str, pass: Option<&str>) -> (FailureKind, String) {
    let in_pass = |what: &str| pass.map_or_else(|| what.into(), |pass| format!("{what} in {pass}"));
    if exit == Exit::Timeout {
        return (FailureKind::Timeout, in_pass("time limit exceeded"));
    }
    if exit == Exit::Signal("SIGXFSZ") || is_out_of_memory(stderr) {
        return (FailureKind::OutOfMemory, in_pass("memory limit exceeded"));
    }
    if let Some(complaint) = headline::machine_verifier(stderr) {
        return (FailureKind::InvalidMachineCode, complaint);
    }
    if let Some(complaint) = headline::ir_verifier(stderr) {
        return (FailureKind::InvalidIr, complaint);
    }
    if let Some(message) = headline::internal_error(stderr) {
        return (FailureKind::Crash, message);
    }
    match (exit, headline::diagnostic(stderr)) {
        (Exit::Signal(signal), _) => (FailureKind::Crash, in_pass(signal)),
        // Only the IR parser knows lines of the back end's input.
        (_, Some(message)) if step == Step::BackEnd && error_line(stderr).is_some() => {
            (FailureKind::InvalidIr, message)
        }
        (_, Some(message)) => (FailureKind::Rejected, message),
        (_, None) => (FailureKind::Crash, in_pass(UNEXPLAINED)),
    }
}

pub(crate) fn is_out_of_memory(stderr: &str) -> bool {
    regex!(r"LLVM ERROR: out of memory|std::bad_alloc").is_match(stderr)
}

/// The stack dump lists passes from the outside in. The two pass managers quote differently.
fn running_pass(stderr: &str) -> Option<&str> {
    let passes = regex!(r#"Running pass ['"](.+?)['"](?: on |\.?\n)"#).captures_iter(stderr);
    let name = passes.last()?.get(1)?.as_str();
    // The new pass manager appends the pass's parameters.
    name.split('<').next()
}

fn named_function(stderr: &str) -> Option<&str> {
    let mention = regex!(
        r#"(?:\b(?:[Ii]n|on) function:?|- function:|for declaration|function body) +['"]?@?([\w.$:]*\w)"#
    );
    Some(mention.captures(stderr)?.get(1)?.as_str())
}

fn error_line(stderr: &str) -> Option<usize> {
    regex!(r"(?m)^<stdin>:(\d+):\d+: (?:fatal )?error: ").captures(stderr)?[1].parse().ok()
}

/// The function of an IR module in which `line` lies.
fn enclosing_definition(ir: &str, line: usize) -> Option<String> {
    let module = ModuleText::parse(ir).ok()?;
    let function = module.entities().iter().rfind(|it| it.has_body() && it.header.line <= line)?;
    Some(function.name.to_string())
}

fn both_ends(text: &str) -> String {
    if text.len() <= 2 * KEPT_BYTES {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(KEPT_BYTES)];
    let tail = &text[text.ceil_char_boundary(text.len() - KEPT_BYTES)..];
    format!("{head}\n[...]\n{tail}")
}

#[cfg(test)]
mod tests;
