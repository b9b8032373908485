//! The few lines of IR or MIR that a pass changes, as a unified diff.

use std::borrow::Cow;

use regex::regex;
use similar::{Algorithm, ChangeTag, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::Cause;
use crate::operation;

/// A longer difference is cut down to the part around the wrong instruction.
const MOST_LINES: usize = 16;
/// The whole of a diff is kept up to this length, so that a stored finding stays small.
const MOST_KEPT: usize = 500;
const CONTEXT: usize = 2;

impl Cause {
    /// Records what differs between two versions of some code. `focus` is a line of `after` that must
    /// be shown.
    pub(super) fn with_change(self, before: &str, after: &str, focus: Option<&str>) -> Self {
        let lines = diff(before, after);
        let is_cut = (MOST_LINES + 1..=MOST_KEPT).contains(&lines.len());
        let whole_change = is_cut.then(|| lines.join("\n") + "\n");
        Self { change: excerpt(&lines, focus), whole_change, ..self }
    }
}

fn diff(before: &str, after: &str) -> Vec<String> {
    let (before, after) = (code_lines(before), code_lines(after));
    let mut lines = Vec::new();
    for hunk in group_diff_ops(differences(&before, &after), CONTEXT) {
        lines.extend((!lines.is_empty()).then(|| "@@".to_owned()));
        let changes = hunk.iter().flat_map(|it| it.iter_changes(&before, &after));
        lines.extend(changes.map(|it| format!("{}{}", it.tag(), shown(it.value()))));
    }
    lines
}

fn excerpt(lines: &[String], focus: Option<&str>) -> Option<String> {
    let focus =
        focus.and_then(|focus| lines.iter().rposition(|it| it.contains(shown(focus).trim())));
    // What leads up to the wrong instruction says more than what follows it.
    let end = focus.map_or(0, |it| it + 1 + CONTEXT).max(MOST_LINES).min(lines.len());
    let lines = &lines[end.saturating_sub(MOST_LINES)..end];
    (!lines.is_empty()).then(|| lines.join("\n") + "\n")
}

/// The diff for an instruction that becomes another, or is only lost or only added.
pub(super) fn replacement(old: Option<&str>, new: Option<&str>) -> String {
    let line = |sign, text: Option<&str>| Some(format!("{sign}  {}\n", shown(text?).trim()));
    line('-', old).into_iter().chain(line('+', new)).collect()
}

/// The first instruction of the IR `after` that is new or altered, if all such have one operation.
pub(super) fn only_operation_changed(before: &str, after: &str) -> Option<String> {
    let (before, after) = (code_lines(before), code_lines(after));
    let differences = differences(&before, &after);
    let changed = differences.iter().filter(|it| it.tag() != DiffTag::Equal);
    // The cases of a `switch` have lines of their own.
    let instruction = |at: usize| after[..=at].iter().rfind(|it| !it.starts_with("   "));
    let mut changed = changed.flat_map(DiffOp::new_range).filter_map(instruction);
    let first = changed.next().filter(|it| it.starts_with(' '))?;
    changed.all(|it| operation(it) == operation(first)).then(|| shown(first).trim().into())
}

/// The lines of either version that are not in the same place in the other.
pub(super) fn changed_lines<'a>(before: &'a str, after: &'a str) -> Vec<&'a str> {
    let (before, after) = (code_lines(before), code_lines(after));
    let differences = differences(&before, &after);
    let changes = differences.iter().flat_map(|it| it.iter_changes(&before, &after));
    changes.filter(|it| it.tag() != ChangeTag::Equal).map(|it| it.value()).collect()
}

/// A line without the annotations that passes update in passing.
pub(super) fn without_noise(line: &str) -> String {
    let noise = regex!(r"\b(killed|dead|renamable|undef|tail) |\(tied-def \d+\)|\s*; preds = .*");
    noise.replace_all(&shown(line), "").trim().into()
}

fn shown(line: &str) -> Cow<'_, str> {
    regex!(r"^\d+B\t|, ![\w.]+ !\d+| #\d+|, implicit \$(exec|mode)\b").replace_all(line, "")
}

/// The instructions and labels.
fn code_lines(text: &str) -> Vec<&str> {
    let code = regex!(r"^(define |(\d+B)?\s+\S|bb\.\d|[\w.]+:(\s|$))");
    let other = regex!(r"^\s*(;|successors:|liveins:|fi#|frame-setup CFI)");
    text.lines().filter(|it| code.is_match(it) && !other.is_match(it)).collect()
}

fn differences(before: &[&str], after: &[&str]) -> Vec<DiffOp> {
    // The IR's unnamed values are numbered afresh in each dump. MIR's registers have a class.
    let key = |it: &&str| {
        regex!(r"(%|^)\d+([^:\d]|:?$)").replace_all(&without_noise(it), "$1$2").into_owned()
    };
    let [before, after] = [before, after].map(|it| Vec::from_iter(it.iter().map(key)));
    capture_diff_slices(Algorithm::Patience, &before, &after)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(before: &str, after: &str, focus: Option<&str>) -> Option<String> {
        Cause::default().with_change(before, after, focus).change
    }

    #[test]
    fn what_is_cut_from_a_long_change_is_kept() {
        let after = String::from_iter((0..40).map(|it| format!("  add {it}\n")));
        let cause = Cause::default().with_change("  reduce\n", &after, Some("add 39"));
        let has_origin = |text: Option<String>| text.unwrap().contains("-  reduce");
        assert_eq!([cause.change, cause.whole_change].map(has_origin), [false, true]);
    }

    #[test]
    fn a_changed_case_is_a_change_to_its_switch() {
        let before =
            "  %2 = add i32 %1, 1\n  switch i32 %2, label %a [\n    i32 1, label %b\n  ]\n";
        let after = before.replace("i32 1, label", "i32 3, label");
        let changed = |after: &str| only_operation_changed(before, after);
        assert_eq!(changed(&after).unwrap(), "switch i32 %2, label %a [");
        assert_eq!([before, &after.replace("add", "sub")].map(changed), [None, None]);
    }

    #[test]
    fn renumbering_is_no_change_and_a_long_change_ends_near_the_focus() {
        let before =
            "define void @k() {\n  %1 = add i32 %0, 1\n  %2 = mul i32 %1, 2, !range !3\n}\n";
        assert_eq!(between(before, &before.replace("%1", "%7"), None), None);
        let shifted = between(before, &before.replace("mul", "shl"), None).unwrap();
        assert!(shifted.ends_with("-  %2 = mul i32 %1, 2\n+  %2 = shl i32 %1, 2\n"), "{shifted}");

        let long = String::from_iter((0..100).map(|it| format!("  %v{it} = xor i32 %a, {it}\n")));
        let change = between("", &long, Some("%v60 = xor i32 %a, 60")).unwrap();
        assert!(change.lines().count() == MOST_LINES && change.ends_with("%a, 62\n"), "{change}");
    }
}
