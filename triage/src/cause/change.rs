//! The few lines of IR or MIR that a pass changes, as a unified diff.

use std::borrow::Cow;

use regex::regex;
use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices, group_diff_ops};

/// A longer difference is cut down to the part around the wrong instruction.
const MOST_LINES: usize = 16;
const CONTEXT: usize = 2;

/// What differs between two versions of some code. `focus` is a line of `after` that must be shown.
pub(super) fn between(before: &str, after: &str, focus: Option<&str>) -> Option<String> {
    let (before, after) = (code_lines(before), code_lines(after));
    let mut lines = Vec::new();
    for hunk in group_diff_ops(differences(&before, &after), CONTEXT) {
        lines.extend((!lines.is_empty()).then(|| "@@".to_owned()));
        let changes = hunk.iter().flat_map(|it| it.iter_changes(&before, &after));
        lines.extend(changes.map(|it| format!("{}{}", it.tag(), shown(it.value()))));
    }
    let focus =
        focus.and_then(|focus| lines.iter().rposition(|it| it.contains(shown(focus).trim())));
    // What leads up to the wrong instruction says more than what follows it.
    let end = focus.map_or(0, |it| it + 1 + CONTEXT).max(MOST_LINES).min(lines.len());
    let lines = &lines[end.saturating_sub(MOST_LINES)..end];
    (!lines.is_empty()).then(|| lines.join("\n") + "\n")
}

/// The diff of a pass that turns the IR instruction `source` into the machine instruction `made`.
pub(super) fn replacement(source: Option<&str>, made: &str) -> String {
    let source = source.map(|it| format!("-  {}\n", shown(it).trim()));
    format!("{}+  {}\n", source.unwrap_or_default(), shown(made).trim())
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
