//! A campaign passes only if it checked what was asked for, and all its outputs say the same.

use std::path::Path;

use serde_json::Value;

use crate::common::{
    Ended, ONE_CONFIGURATION, TINY, campaign, filtering, folder, path_of, read, wavesmith,
};

/// Adds one to every result.
const MISCOMPILES: &str = r#"sed -i -E 's/(out[0-9]+\[[gt]\] = )(.*);/\1(\2) + 1;/' "$input""#;
const CRASHES: &str = r#"grep -q 'namespace k[0-9]' "$input" && kill -SEGV $$"#;
/// Crashes on a kernel that is alone in its file too, so that the crash can be reduced.
const ALWAYS_CRASHES: &str = r#"grep -q 'out[0-9]' "$input" && kill -SEGV $$"#;

/// The options of a campaign of one kernel, on a compiler in `dir` that has this `fault`.
fn one_kernel(dir: &Path, fault: &str) -> String {
    let compiler = filtering(dir, 23, fault);
    format!("{TINY} {ONE_CONFIGURATION} --kernels 1 --compiler {}", compiler.display())
}

/// Asserts that the exit code, the terminal and each file in `out` give `verdict`, and `reason` for it.
#[track_caller]
fn assert_verdict(ended: &Ended, out: &Path, verdict: &str, reason: &str) {
    let code = ["pass", "finding", "", "inconclusive"].iter().position(|it| *it == verdict);
    assert_eq!(Some(ended.code as usize), code, "{ended:#?}");
    let [json, junit, markdown, page] =
        ["campaign.json", "junit.xml", "summary.md", "report.html"].map(|it| read(out, it));
    assert!(ended.stdout.contains(&format!("Verdict: {verdict}.")), "{ended:#?}");
    assert!(json.contains(&format!(r#""verdict": "{verdict}""#)));
    assert!(
        markdown.contains(&format!("**{verdict}**")) && page.contains(&format!("<b>{verdict}</b>"))
    );
    assert_eq!(junit.contains("<failure"), verdict == "finding");
    assert_eq!(junit.contains("<error"), !reason.is_empty());
    for text in [&ended.stdout, &json, &junit, &markdown, &page] {
        assert!(text.contains(reason), "{reason}: {text}");
    }
}

fn tiny(command: &str, options: &str, out: &Path) -> Ended {
    wavesmith(&format!("{command} {TINY} --kernels 2 {options} --out"), &[out])
}

#[test]
fn a_gpu_whose_machine_code_is_not_executed_is_inconclusive() {
    let (out, matrix) =
        (folder(), "--compiler clang@23 --arch gfx908 --host linux --fp-atomics safe");
    let ended = tiny("run", &format!("{matrix} --max-inconclusive 100"), out.path());
    assert_verdict(&ended, out.path(), "inconclusive", "gfx908 was not executed");
    let row = ended.stdout.lines().find(|it| it.contains("gfx908 linux")).unwrap();
    assert_eq!(
        Vec::from_iter(row.split_whitespace().skip(5)),
        ["2", "0", "0", "n/a", "n/a", "n/a", "n/a"]
    );

    let ended = tiny("run", &format!("{matrix} --oracle crash,contract --restart"), out.path());
    assert_verdict(&ended, out.path(), "pass", "");
}

#[test]
fn a_configuration_that_no_kernel_reached_is_inconclusive() {
    let out = folder();
    let ended =
        tiny("run", &format!("--compiler clang@23 {ONE_CONFIGURATION} --shard 2/2"), out.path());
    let other = folder();
    let first =
        tiny("run", &format!("--compiler clang@23 {ONE_CONFIGURATION} --shard 1/2"), other.path());
    // One batch holds both kernels, so one of the shards has none.
    let (ended, out) = if first.code == 0 { (ended, out) } else { (first, other) };
    assert_verdict(&ended, out.path(), "inconclusive", "No kernel was checked.");
}

fn compare(dir: &Path, base: &str, new: &str, options: &str) -> Ended {
    let (one, other) = (folder(), folder());
    let (base, new) = (filtering(one.path(), 23, base), filtering(other.path(), 23, new));
    let sides = format!("--base {} --new {}", base.display(), new.display());
    tiny("compare", &format!("{sides} {ONE_CONFIGURATION} {options}"), &dir.join("out"))
}

#[test]
fn a_base_that_builds_nothing_is_inconclusive() {
    let dir = folder();
    let ended = compare(dir.path(), CRASHES, MISCOMPILES, "--no-reduce");
    assert_verdict(
        &ended,
        &dir.path().join("out"),
        "inconclusive",
        "The base compiler built no kernel",
    );
    assert!(ended.stdout.contains("0 shared, 1 undecided"), "{ended:#?}");
}

#[test]
fn a_bug_that_both_compilers_have_is_not_reduced() {
    let dir = folder();
    let ended = compare(dir.path(), MISCOMPILES, &MISCOMPILES.replace("+ 1", "+ 3"), "--json");
    let [finding] = &ended.findings()[..] else { panic!("{ended:#?}") };
    assert_eq!((ended.code, &finding["change"]), (0, &"shared".into()));
    assert!(read(&path_of(finding), "finding.json").contains(r#""reduced": false"#));
}

#[test]
fn a_crash_that_is_known_is_not_reduced() {
    let dir = folder();
    let options = one_kernel(dir.path(), ALWAYS_CRASHES) + " --oracle crash";
    let run = |name: &str, more: &str| {
        let ended = campaign(&format!("{options} {more}"), &dir.path().join(name));
        let finding = path_of(&ended.findings()[0]);
        let stored: Value = serde_json::from_str(&read(&finding, "finding.json")).unwrap();
        (ended.code, stored["reduced"].clone(), finding)
    };
    let (code, reduced, finding) = run("first", "");
    assert_eq!((code, reduced), (1, true.into()));
    let known = dir.path().join("known");
    assert_eq!(wavesmith("known add --to", &[&known, &finding]).code, 0);
    let (code, reduced, _) = run("second", &format!("--known {}", known.display()));
    assert_eq!((code, reduced), (0, false.into()));
}

#[test]
fn a_finding_is_shown_on_the_gpus_that_were_asked_for_and_is_merged_after_reduction() {
    let dir = folder();
    let (out, merged) = (dir.path().join("out"), dir.path().join("merged"));
    let ended =
        campaign(&(one_kernel(dir.path(), MISCOMPILES) + " --arch gfx908 --no-reduce"), &out);
    let finding = path_of(&ended.findings()[0]);
    assert!(read(&finding, "report.md").contains("gfx908 -O2"));

    assert_eq!(wavesmith("reduce", &[&finding]).code, 1);
    assert_verdict(&wavesmith("merge --out", &[&merged, &out]), &merged, "finding", "gfx908");
}

#[test]
fn a_baseline_does_not_excuse_a_wrong_result_that_nobody_has_reduced() {
    let dir = folder();
    let options = one_kernel(dir.path(), MISCOMPILES);
    let first = dir.path().join("first");
    campaign(&format!("{options} --oracle value --no-reduce"), &first);
    // Its own kernels can show no wrong value.
    let second = campaign(
        &format!("{options} --oracle crash --baseline {}", first.display()),
        &dir.path().join("second"),
    );
    let summary = second.json();
    assert_eq!((second.code, &summary["baseline"]["still_present"]), (1, &serde_json::json!([])));
    assert!(
        read(&path_of(&summary["further_findings"][0]), "finding.json")
            .contains(r#""reduced": true"#)
    );
}

#[test]
fn a_resumed_campaign_keeps_what_was_added_to_a_report() {
    let dir = folder();
    let options = one_kernel(dir.path(), ALWAYS_CRASHES) + " --oracle crash --no-reduce";
    let (out, known) = (dir.path().join("out"), dir.path().join("known"));
    let finding = path_of(&campaign(&options, &out).findings()[0]);
    std::fs::write(finding.join("reduced.ll"), "mine").unwrap();
    assert_eq!(wavesmith("known add --to", &[&known, &finding]).code, 0);
    assert_eq!(campaign(&format!("{options} --known {}", known.display()), &out).code, 0);
    assert_eq!(read(&finding, "earlier/1/reduced.ll"), "mine");
    assert!(read(&finding, "report.md").contains("Known bug"));
}

#[test]
fn lowerings_that_cannot_be_read_are_not_the_same() {
    let sides =
        "--compiler clang@18 --compiler clang@23 --arch gfx908 --host linux --fp-atomics safe";
    assert_eq!(wavesmith(&format!("lowering add f32 global agent {sides}"), &[]).code, 3);
}
