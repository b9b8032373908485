//! Strips IR of what LLVM's reviewers ask to have removed from a test.
//!
//! Each edit is a plain substitution, and any of them may hide the fault or break the module. The
//! caller's test decides which are kept.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::Result;
use regex::{Regex, regex};
use wavesmith_ir::with_portable_floats;
use wavesmith_ir_text::{Entity, Kind, ModuleText, splice};

/// Each edit's pattern and replacement.
const EDITS: &[(&str, &str)] = &[
    (r"(?m)^@(llvm\.compiler\.used|__hip_cuid_\w*|__oclc_ABI_version) = .*\n", ""),
    (r"(?m)^!(llvm\.ident|opencl\.\S+|llvm\.errno\.tbaa|llvm\.linker\.options) = .*\n", ""),
    (r"(?m)^!llvm\.module\.flags = .*\n", ""),
    // The RUN line names the target, and another release may crash on this one's layout.
    (r"(?m)^target (datalayout|triple) = .*\n", ""),
    (r"(?m)^\$.* = comdat .*\n| comdat\b| weak_odr\b", ""),
    (r"(?m)^!(nvvm|amdgcn|sycl|spirv|sycl_\w+)\b.* = .*\n", ""),
    (r"(?m)^(define [^!\n]*)(?: ![\w.]+ !\d+)+ \{", "$1 {"),
    (r", !(tbaa|tbaa\.struct|llvm\.loop|noundef|srcloc) !\d+", ""),
    (r", !(range|invariant\.load|amdgpu\.noclobber) !\d+", ""),
    (
        r" (dso_local|protected|hidden|local_unnamed_addr|unnamed_addr|noundef|tail|nocapture)\b| captures\([^)]*\)",
        "",
    ),
    (r" (range|nofpclass)\([^)]*\)| initializes\(\(.*?\)\)| (readnone|writeonly)\b", ""),
    // Older releases lack most of these flags.
    (r" (nuw|nsw|nusw|nneg|disjoint|samesign)\b", ""),
    (
        r#" "(target-features|target-cpu|no-trapping-math|stack-protector-buffer-size|frame-pointer)"="[^"]*""#,
        "",
    ),
    (r#" "amdgpu-no-[^"]*""#, ""),
    (r#" "(amdgpu-flat-work-group-size|uniform-work-group-size)"(="[^"]*")?"#, ""),
    (r#" "amdgpu-[^"]*"(="[^"]*")?"#, ""),
    (r" (mustprogress|nofree|norecurse|nounwind|willreturn|nocallback|nosync|uwtable)\b", ""),
    (r" memory\([^)]*\)", ""),
    // LLVM knows an intrinsic's attributes.
    (r"(?m)(@llvm\..*\)) #\d+$", "$1"),
    (r"(?m)^(define .*) #\d+", "$1"),
    (r"(%\w+)\.coerce\b", "$1"),
    // LLVM's update scripts need names.
    (r"(?m)(%)(\d+)\b|^(\d+:)", "${1}i$2$3"),
];

/// Applies as many of the edits as keep `ir` failing. Returns `None` if it does not fail at all.
pub fn tidy(ir: &str, mut failing: impl FnMut(&str) -> Result<bool>) -> Result<Option<String>> {
    static COMPILED: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        EDITS.iter().map(|&(from, to)| (Regex::new(from).expect("a valid pattern"), to)).collect()
    });
    let mut best = clean_up(&with_portable_floats(ir));
    let mut is_confirmed = false;
    // Nearly always every edit can be made, so they are tried together before they are split.
    let mut groups = vec![&COMPILED[..]];
    while let Some(group) = groups.pop() {
        let edit = |text: String, (from, to): &(Regex, &str)| from.replace_all(&text, *to).into();
        let candidate = clean_up(&group.iter().fold(best.clone(), edit));
        if candidate == best {
            continue;
        } else if failing(&candidate)? {
            (best, is_confirmed) = (candidate, true);
        } else if !is_confirmed && !failing(&best)? {
            return Ok(None);
        } else {
            is_confirmed = true;
            let (front, back) = group.split_at(group.len() / 2);
            groups.extend([back, front].into_iter().filter(|_| group.len() > 1));
        }
    }
    Ok((is_confirmed || failing(&best)?).then_some(best))
}

/// Removes comments, and the attribute groups and metadata that are empty or unused.
pub fn clean_up(ir: &str) -> String {
    let comments = regex!(r"(?m)^(;|source_filename = ).*\n| +; preds = .*| +; No predecessors!");
    let mut text = comments.replace_all(ir, "").into_owned();
    // Dropping the mentions of an empty group leaves it unused, and so it goes in the second step.
    for step in [mentions_of_empty_groups, unused_entities] {
        let Ok(module) = ModuleText::parse(&text) else { break };
        text = splice(module.as_str(), step(&module).into_iter().map(|it| (it, "")));
    }
    regex!(r"\n{3,}").replace_all(text.trim(), "\n\n").into_owned() + "\n"
}

fn unused_entities(module: &ModuleText) -> Vec<Range<usize>> {
    module.unreachable(|it| !it.is_numbered()).map(|it| it.span.clone()).collect()
}

/// Where functions and variables name an empty attribute group, with the space before each name.
fn mentions_of_empty_groups(module: &ModuleText) -> Vec<Range<usize>> {
    let is_empty = |it: &Entity| module.source(&it.header).trim_matches(['{', ' ', '}']).is_empty();
    let mut spans = Vec::new();
    for user in module.entities().iter().filter(|it| !it.is_numbered()) {
        let groups = module
            .references(user)
            .filter(|(_, it)| it.kind == Kind::AttributeGroup && is_empty(it));
        let before =
            |at: usize| module.as_str()[..user.span.start + at].trim_end_matches(' ').len();
        spans.extend(groups.map(|(at, _)| before(at.start)..user.span.start + at.end));
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = r#"; ModuleID = '-'
define protected amdgpu_kernel void @k(ptr noundef %p.coerce) #0 {
entry:
  %0 = load i32, ptr %p.coerce, !tbaa !1
  ret void
}

attributes #0 = { nounwind "target-cpu"="gfx90a" }

!llvm.ident = !{!0}
!0 = !{!"clang"}
!1 = !{!2}
!2 = distinct !{!2}
"#;

    #[test]
    fn only_what_the_failure_needs_is_kept() {
        let plain = "define amdgpu_kernel void @k(ptr %p) {\nentry:\n  %i0 = load i32, ptr %p\n  ret void\n}\n";
        assert_eq!(tidy(MODULE, |_| Ok(true)).unwrap().unwrap(), plain);
        let with_types =
            plain.replace("%p\n", "%p, !tbaa !1\n") + "\n!1 = !{!2}\n!2 = distinct !{!2}\n";
        assert_eq!(tidy(MODULE, |it| Ok(it.contains("!tbaa"))).unwrap().unwrap(), with_types);
        assert_eq!(tidy(MODULE, |_| Ok(false)).unwrap(), None);
    }
}
