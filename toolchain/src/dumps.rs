//! The IR and MIR between the passes of the back end, as LLVM prints them.
//!
//! These dumps also cover the passes that `-opt-bisect-limit` cannot skip.

use wavesmith_ir_text::ModuleText;

use crate::pass_limit::{NO_LIMIT, pass_argument};
use crate::{Compiler, Config, Ir, Result, regex};

/// Each IR pass prints the whole module once for each function. Past this product of the module's
/// bytes and its functions, that would be hundreds of megabytes.
const LARGEST_MODULE: usize = 2 << 20;

/// The machine verifier runs as a pass of this name.
const VERIFIER: &str = "machineverifier";

/// The pass that rewrites branches in terms of lane masks.
const LOWERS_BRANCHES: &str = "si-annotate-control-flow";

/// The first release whose `-print-changed` gives the name of a pass that has changed nothing.
const NAMES_UNCHANGING_PASSES: u32 = 16;

/// The code after one run of a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump {
    /// The pass, by the name that `opt` and `llc` take.
    pub pass: String,
    /// The run's number under `-opt-bisect-limit`, unless it cannot be skipped.
    pub index: Option<usize>,
    /// The machine function that it shows. If there is none, it shows the whole IR module.
    pub machine_function: Option<String>,
    /// The IR or MIR.
    pub text: String,
}

/// What the back end printed while it compiled one module.
#[derive(Clone, Debug, Default)]
pub struct Dumps {
    /// The code after each pass, in order, up to the end or the first error.
    pub passes: Vec<Dump>,
    /// The machine verifier's first complaint, with the instruction and operand that it names.
    pub complaint: Option<String>,
}

impl Dumps {
    fn of(passes: Vec<Dump>, log: &str) -> Self {
        let complaint = regex!(r"(?m)^\*\*\* Bad machine code: .*(\n- .*)*").find(log);
        Self { passes, complaint: complaint.map(|it| it.as_str().into()) }
    }
}

impl Dump {
    /// Whether the pass is the machine verifier, which has then accepted the code.
    pub fn is_verified(&self) -> bool {
        self.pass == VERIFIER
    }
}

impl Compiler {
    /// The code after each pass of the second step. There is none if `ir` is too large to print.
    pub fn dumps(&self, ir: &Ir, config: &Config) -> Result<Dumps> {
        let log = self.print_passes(ir, config, &["-print-after-all", "-print-module-scope"])?;
        Ok(Dumps::of(with_whole_modules(dumps_in(&log)), &log))
    }

    /// The same for the machine passes, with only the last IR that can be executed before them. LLVM
    /// does not buffer `-print-after-all`, which makes that twenty times as slow as this.
    pub fn machine_dumps(&self, ir: &Ir, config: &Config) -> Result<Dumps> {
        if self.version().major < NAMES_UNCHANGING_PASSES {
            return self.dumps(ir, config);
        }
        let last_ir = format!("-print-before={LOWERS_BRANCHES}");
        let log =
            self.print_passes(ir, config, &["-print-changed", &last_ir, "-print-module-scope"])?;
        let mut passes = dumps_in(&log);
        passes.retain(|it| it.machine_function.is_some() || it.pass == LOWERS_BRANCHES);
        Ok(Dumps::of(passes, &log))
    }

    /// The pass that is running when the second step crashes or reports an error.
    pub fn failing_pass(&self, ir: &Ir, config: &Config) -> Result<Option<String>> {
        let log = self.print_passes(ir, config, &["-print-before-all", "-print-after-all"])?;
        let before = until_first_error(&log);
        // Nothing is printed around the assembly printer, so its errors follow a pass that has ended.
        let fails = before.len() < log.len()
            && before.rfind("*** IR Dump Before") > before.rfind("*** IR Dump After");
        Ok(dumps_in(&log).pop().filter(|it| fails && !it.is_verified()).map(|it| it.pass))
    }

    fn print_passes(&self, ir: &Ir, config: &Config, options: &[&str]) -> Result<String> {
        let module = ModuleText::parse(ir).unwrap_or_default();
        let functions = module.entities().iter().filter(|it| it.has_body()).count();
        if ir.len() * functions > LARGEST_MODULE {
            return Ok(String::new());
        }
        Ok(self.back_end(ir, &config.with_llvm_options(options), Some(NO_LIMIT))?.stderr)
    }
}

fn until_first_error(log: &str) -> &str {
    let error = regex!(
        r"(?m)^(?:# After |\S*:? ?(?:fatal )?error: |LLVM ERROR|PLEASE |Stack dump|UNREACHABLE|\S+ \S+ .*Assertion )"
    );
    error.find(log).map_or(log, |it| &log[..it.start()])
}

fn dumps_in(log: &str) -> Vec<Dump> {
    // The legacy pass manager gives a description with the name, and the new one gives a class.
    let header =
        regex!(r"^(?:[#;] )?\*\*\* IR Dump \w+ (?:.* \(([\w-]+)\) (?:on .*)?\*\*\*|(\S+))");
    let unchanged = regex!(r" on (.*) omitted because no change \*\*\*$");
    let (mut dumps, mut runs, mut index) = (Vec::<Dump>::new(), 0, None);
    for line in until_first_error(log).lines() {
        if line.starts_with("BISECT: ") {
            runs += 1;
            index = Some(runs);
        } else if let Some(name) = header.captures(line).and_then(|it| it.get(1).or(it.get(2))) {
            let (pass, index) = (pass_argument(name.as_str()), index.take());
            let fresh = Dump { pass, index, machine_function: None, text: String::new() };
            let Some((_, [function])) = unchanged.captures(line).map(|it| it.extract()) else {
                dumps.push(fresh);
                continue;
            };
            let last = dumps.iter().rfind(|it| it.machine_function.as_deref() == Some(function));
            dumps.extend(last.cloned().map(|it| Dump { pass: fresh.pass, index, ..it }));
        } else if let Some(dump) = dumps.last_mut() {
            match line.strip_prefix("# Machine code for function ") {
                Some(rest) => dump.machine_function = rest.split(": ").next().map(Into::into),
                None => dump.text.extend([line, "\n"]),
            }
        }
    }
    dumps
}

/// A region pass, such as the structurizer, prints only its own blocks. Its work first shows in full
/// in the next pass's dump, so that stands in for its own.
fn with_whole_modules(mut dumps: Vec<Dump>) -> Vec<Dump> {
    for at in (1..dumps.len()).rev() {
        let is_ir = |it: &Dump| it.machine_function.is_none();
        if dumps[at - 1..=at].iter().all(is_ir) && !dumps[at - 1].text.contains("\ndefine ") {
            dumps[at - 1].text = dumps[at].text.clone();
        }
    }
    dumps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_pass_that_changes_nothing_leaves_the_mir_of_the_last() {
        let log = "*** IR Dump After Early CSE (early-cse) on k omitted because no change ***\n\
                   *** IR Dump After Instruction Selection (amdgpu-isel) on k ***\n\
                   # Machine code for function k: IsSSA\nmir\n\
                   BISECT: running pass (1) SI Fold Operands on function (k)\n\
                   *** IR Dump After SI Fold Operands (si-fold-operands) on k omitted because no change ***\n";
        let dumps = dumps_in(log);
        let read = Vec::from_iter(dumps.iter().map(|it| (&*it.pass, it.index, &*it.text)));
        assert_eq!(read, [("amdgpu-isel", None, "mir\n"), ("si-fold-operands", Some(1), "mir\n")]);
    }

    #[test]
    fn dumps_are_read_from_both_pass_managers_up_to_the_first_error() {
        let log = "BISECT: running pass (1) InstCombinePass on k\n\
                   ; *** IR Dump After InstCombinePass on k ***\nfirst\n\
                   *** IR Dump After Structurize control flow (structurizecfg) *** (function: k)\nsecond\n\
                   BISECT: running pass (1) SI Fold Operands on function (k)\n\
                   # *** IR Dump After SI Fold Operands (si-fold-operands) ***:\n\
                   # Machine code for function k: IsSSA\nthird\n\
                   error: ran out of registers\n\
                   # *** IR Dump After Greedy Register Allocator (greedy) ***:\n";
        let dumps = dumps_in(log);
        let read =
            dumps.iter().map(|it| (&*it.pass, it.index, it.machine_function.as_deref(), &*it.text));
        assert_eq!(
            Vec::from_iter(read),
            [
                ("instcombine", Some(1), None, "first\n"),
                ("structurizecfg", None, None, "second\n"),
                ("si-fold-operands", Some(2), Some("k"), "third\n"),
            ]
        );
    }
}
