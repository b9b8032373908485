//! Expresses a broken rule as a check on a tool's output.
//!
//! A check must fail on the wrong output and pass on any correct output. No pattern can guarantee
//! that for a rule that depends on values or on the path that a wave takes, so such a rule is
//! left to [`super::pattern`].

use regex::{Regex, regex};
use serde::Serialize;
use wavesmith_oracle::OrderingRule::*;
use wavesmith_oracle::RuleName::*;
use wavesmith_oracle::{ListingLine, MachineRule, Mark, Oracle, Stage, Symptom};

/// A requirement on the output. The patterns are regular expressions that mean the same to
/// FileCheck, `grep -E` and `awk`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The tool produces an output.
    Compiles,
    /// No line matches.
    Absent(String),
    /// Some line matches.
    Present(String),
    /// A function's attributes match, or do not.
    Attribute { function: String, pattern: &'static str, required: bool },
    /// After the only line that matches `from`, one matches `wanted` before any matches `not`.
    Sequence { from: &'static str, not: &'static str, wanted: &'static str },
    /// Nothing matches this pattern, which is in FileCheck's own syntax and may span lines.
    Forbidden(String),
}

impl Check {
    fn of_contract(symptom: &Symptom, output: &[ListingLine]) -> Option<Self> {
        let Some(Mark::Function(function)) = symptom.evidence.marks.first() else { return None };
        let (pattern, required) = match symptom.rule.name {
            LaneMaskWidth => return Some(Self::Absent(format!("call.* i32 @{}", symptom.subject))),
            NotConvergent => ("convergent", true),
            AtomicNosync => ("nosync", false),
            MemoryEffects if symptom.detail.ends_with("read memory") => {
                ("readnone|writeonly|memory[(]([a-z]+: )?(none|write)[)]", false)
            }
            MemoryEffects => ("readnone|readonly|memory[(]([a-z]+: )?(none|read)[)]", false),
            _ => return None,
        };
        // Memory effects have more spellings than a short pattern covers.
        let header = output.iter().rposition(|it| it.marked)?;
        let attributes = &output.get(header.checked_sub(1)?)?.text;
        let fails = Regex::new(pattern).ok()?.is_match(attributes) != required;
        fails.then(|| Self::Attribute { function: function.clone(), pattern, required })
    }

    /// The check for `symptom`, given the marked output that shows it and the source behind that.
    pub fn new(symptom: &Symptom, output: &[ListingLine], source: &str) -> Option<Self> {
        if symptom.oracle == Oracle::Contract {
            return Self::of_contract(symptom, output);
        }
        let marked = &output.iter().rfind(|it| it.marked)?.text;
        let count = |pattern: &str, counts: fn(&ListingLine) -> bool| {
            let pattern = Regex::new(pattern).ok()?;
            Some(output.iter().filter(|it| counts(it) && pattern.is_match(&it.text)).count())
        };
        // If an unmarked line matches, correct code may have such a line too.
        let forbid = |it: &str| {
            let is_specific =
                count(it, |line| line.marked)? > 0 && count(it, |line| !line.marked)? == 0;
            is_specific.then(|| Self::Absent(it.into()))
        };
        let require = |it: &str| (count(it, |_| true)? == 0).then(|| Self::Present(it.into()));
        let opcode = || marked.split_whitespace().next();
        let in_ir = symptom.stage == Stage::Ir;
        match symptom.rule.name {
            Ordering(OneAddressSpace) if in_ir && !source.contains("one-as") => {
                marked.contains("one-as").then(|| Self::Absent("one-as".into()))
            }
            Ordering(WeakerOrder | NarrowerScope) if in_ir => forbid(&synchronisation(marked)?),
            UnpermittedMarker => forbid(symptom.subject.as_str().split(' ').next()?),
            Ordering(RmwBecameLoad) if in_ir => require("atomicrmw|cmpxchg"),
            Ordering(RmwBecameLoad) => require("_atomic_|ds_[a-z]+_rtn"),
            // For a scalar load, adding `glc` is not the only fix.
            Ordering(CachedAtomicLoad) if !opcode()?.starts_with("s_") => {
                require("(global|flat)_(load|atomic).* (glc|sc1|scope)")
            }
            Machine(MachineRule::DppReversedOperand) => Some(Self::Absent(opcode()?.into())),
            UnpermittedFloatInstruction | UnpermittedIntegerInstruction | UnpermittedFlush => {
                forbid(opcode()?)
            }
            Ordering(WriteBackWait) => {
                let (from, wanted) = match count("global_wb", |_| true)? {
                    0 => ("buffer_wbl2", "s_waitcnt.* vmcnt"),
                    _ => ("global_wb", "s_wait_storecnt"),
                };
                let not = "_store_|_atomic_";
                (count(from, |_| true)? == 1).then_some(Self::Sequence { from, not, wanted })
            }
            _ => None,
        }
    }

    /// FileCheck's directives. `label` matches the start of the kernel. A helper may come before it.
    pub fn directives(&self, label: &str, has_helpers: bool) -> Vec<String> {
        let line = |kind: &str, pattern: &str| match pattern.contains(['*', '+', '|', '[', '(']) {
            true => format!("CHECK{kind}: {{{{{pattern}}}}}"),
            false => format!("CHECK{kind}: {pattern}"),
        };
        let label = format!("CHECK-LABEL: {label}");
        let absent = |not: String| {
            has_helpers.then(|| not.clone()).into_iter().chain([label.clone(), not]).collect()
        };
        let mut lines = match self {
            Self::Compiles => return vec![label],
            Self::Absent(it) => return absent(line("-NOT", it)),
            Self::Forbidden(it) => return absent(format!("CHECK-NOT: {it}")),
            Self::Present(it) => vec![line("", it)],
            Self::Sequence { from, not, wanted } => {
                vec![line("", from), line("-NOT", not), line("", wanted)]
            }
            Self::Attribute { function, pattern, required } => {
                let header = format!("{{{{^(declare|define) .*}}}}@{function}({{{{.*}}}}");
                return vec![
                    format!("CHECK: {header} #[[ATTRS:[0-9]+]]"),
                    "CHECK: attributes #[[ATTRS]] = {".into(),
                    line(if *required { "-SAME" } else { "-NOT" }, pattern),
                    "CHECK-SAME: }".into(),
                ];
            }
        };
        if !has_helpers {
            lines.insert(0, label);
        }
        lines
    }
}

/// A pattern for the kind, scope and order of the atomic or fence on a line of IR.
fn synchronisation(line: &str) -> Option<String> {
    let parts = regex!(
        r#"(atomicrmw|cmpxchg|load atomic|store atomic|fence).*?( syncscope\("[^"]*"\))?((?: (?:monotonic|acquire|release|acq_rel|seq_cst))+)"#
    );
    let found = parts.captures(line)?;
    // With no scope it is the system's, and the order must then follow an operand.
    let scope = match found.get(2) {
        Some(scope) => format!(".*{}", scope.as_str().replace('(', "[(]").replace(')', "[)]")),
        None => "(.*[^)])?".into(),
    };
    Some(format!("{}{scope}{}", &found[1], &found[3]))
}

#[cfg(test)]
mod tests;
