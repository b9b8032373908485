//! Chooses the lines of a long text that are worth a reader's first look.

use regex::regex;
use serde::Serialize;
use wavesmith_oracle::ListingLine;

/// Folding fewer lines than this saves nothing.
const LEAST_FOLD: usize = 4;
const MESSAGE_LINES: usize = 8;

/// How many lines to show around each mark.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub before: usize,
    pub after: usize,
}

/// Consecutive lines that are all shown or all folded away.
#[derive(Serialize)]
pub(super) struct Stretch<'a> {
    folded: bool,
    /// The number of its first line, from 1.
    first: usize,
    lines: &'a [ListingLine],
}

/// Cuts a listing into what is near a mark and what is not. With no mark, nothing is folded.
pub(super) fn stretches(lines: &[ListingLine], reach: Reach) -> Vec<Stretch<'_>> {
    let marks: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].marked).collect();
    let is_far = |at: usize| {
        !marks.is_empty() && marks.iter().all(|&it| at + reach.before < it || it + reach.after < at)
    };
    let far: Vec<bool> = (0..lines.len()).map(is_far).collect();
    let mut start = 0;
    let stretch = |run: &[bool]| {
        let (first, lines) = (start + 1, &lines[start..start + run.len()]);
        start += run.len();
        Stretch { folded: run[0] && run.len() >= LEAST_FOLD, first, lines }
    };
    far.chunk_by(|a, b| a == b).map(stretch).collect()
}

/// The marked lines and those near them, as text in a language whose comments begin with `leader`.
/// Each marked line ends with its `note`.
pub(super) fn around_marks(
    lines: &[ListingLine],
    reach: Reach,
    leader: &str,
    note: impl Fn(&ListingLine) -> &'static str,
) -> String {
    let line = |it: &ListingLine| match it.marked {
        true => format!("{}  {leader} <-- {}\n", it.text, note(it)),
        false => format!("{}\n", it.text),
    };
    let text = |stretch: Stretch| match stretch.folded {
        true => format!("  {leader} ...\n"),
        false => stretch.lines.iter().map(line).collect(),
    };
    stretches(lines, reach).into_iter().map(text).collect()
}

/// What a compiler said, without its boilerplate, its stack frames, its blanked addresses and
/// the folders of its paths.
pub(super) fn message(stderr: &str) -> String {
    let noise = regex!(
        r"^PLEASE |^Stack dump|Program arguments:|^ *#?\d+ +.*0x[0-9a-f]+|^Target:|^Thread model:|^InstalledDir:|^Configuration file:|clang version|\(use -v to see invocation\)|^\s*$"
    );
    let lines = stderr.lines().filter(|line| !noise.is_match(line));
    // Of the stack of activities, only the innermost pass matters.
    let (stack, lines): (Vec<&str>, Vec<&str>) =
        lines.partition(|it| regex!(r"^\d+\.\t").is_match(it));
    let pass = stack.iter().rfind(|line| line.contains("Running pass"));
    let (head, rest) = lines.split_at(lines.len().min(MESSAGE_LINES));
    let kept = head.iter().chain((!rest.is_empty()).then_some(&"...")).chain(pass);
    let text = kept.copied().collect::<Vec<_>>().join("\n").replace("0x0: ", "");
    // A release build names the nodes of a DAG by their addresses.
    let text = if text.contains("Cannot select") { text.replace(" 0x0", " _") } else { text };
    regex!(r#"(?m)(^|[\s'"(])/(?:[^/:\n]+/)+"#).replace_all(&text, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_stretches_far_from_a_mark_are_folded() {
        let line = |at: usize| ListingLine { text: at.to_string(), marked: [6, 10].contains(&at) };
        let lines: Vec<_> = (0..13).map(line).collect();
        assert_eq!(
            around_marks(&lines, Reach { before: 1, after: 0 }, ";", |_| "HERE"),
            "  ; ...\n5\n6  ; <-- HERE\n7\n8\n9\n10  ; <-- HERE\n11\n12\n"
        );
    }

    #[test]
    fn a_message_names_no_folder() {
        let stderr = "clang: /home/a b/llvm/X.cpp:7: Assertion `x' failed.\nPLEASE submit a report\n\
                      Stack dump:\n0.\tProgram arguments: /home/a b/clang -c\n1.\tRunning pass 'P'\n\
                      0  libLLVM.so 0x0 llvm::sys::PrintStackTrace\n";
        assert_eq!(message(stderr), "clang: X.cpp:7: Assertion `x' failed.\n1.\tRunning pass 'P'");
    }
}
