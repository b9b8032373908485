//! `check --out` reduces, blames and reports a source file or IR as a campaign does a generated kernel.

use std::path::{Path, PathBuf};

use wavesmith_runner::source::Source;
use wavesmith_toolchain::{Config, Start};
use wavesmith_triage::Finding;

use crate::common::{ONE_CONFIGURATION, clang, folder, in_project, path_of, read, wavesmith};

fn case(name: &str) -> PathBuf {
    in_project("corpus/cases").join(name)
}

/// Checks `file` with clang 17, and gives the folder of the finding that breaks `rule`.
fn checked(
    file: &Path,
    launch: Option<&Path>,
    rule: &str,
    out: &Path,
) -> (PathBuf, Finding, Source) {
    let mut paths = vec![out, file];
    paths.extend(launch.into_iter().flat_map(|it| ["--launch".as_ref(), it]));
    let ended =
        wavesmith(&format!("check --json --compiler clang@17 {ONE_CONFIGURATION} --out"), &paths);
    assert_eq!(ended.code, 1, "{ended:#?}");
    let path = path_of(ended.findings().iter().find(|it| it["rule"] == rule).expect("the rule"));
    let finding = Finding::load(&path).expect("a finding");
    assert!(finding.reduced);
    assert_eq!(wavesmith("replay", &[&path]).code, 1);
    let source = finding.program.source().expect("a source").clone();
    (path, finding, source)
}

#[test]
fn the_text_gives_the_cause_and_the_evidence_for_a_known_bug() {
    let file = in_project("corpus/findings/idempotent-rmw-to-load/kernel.hip");
    let text = |options: &str| {
        let line = format!("check --compiler clang@23 {ONE_CONFIGURATION} {options}");
        wavesmith(&line, &[&file]).stdout
    };
    let known = text("");
    for part in ["known as idempotent-rmw-to-load", "\n  evidence: ", "\n  Instruction: `"] {
        assert!(known.contains(part), "no {part:?} in:\n{known}");
    }
    let new = text("--no-known");
    assert!(new.contains(", new\n") && !new.contains("evidence: "), "{new}");
}

#[test]
fn a_source_is_reduced_to_a_finding_that_outlives_its_files() {
    let (own, out, case) = (folder(), folder(), case("carry-out-fold"));
    let (file, launch) = (own.path().join("kernel.hip"), case.join("launch.json"));
    let unused = "__attribute__((device)) int unused(int x) {\r\n  return x + 1;\r\n}\r\n";
    let header = format!("#pragma once\n#include \"all.h\"\n{}{unused}", read(&case, "kernel.hip"));
    std::fs::write(own.path().join("all.h"), header).unwrap();
    let includes = "#if 0\r\n#include \"all.h\"\r\n#endif\r\n#include \"all.h\" /* all */\r\n";
    std::fs::write(&file, format!("\u{feff}{includes}")).unwrap();

    let (path, finding, source) = checked(&file, Some(&launch), "wrong-result", out.path());
    assert!(!source.text.contains("unused") && !source.text.contains("//"), "{}", source.text);
    assert_eq!(finding.blame.unwrap().step, wavesmith_toolchain::Step::BackEnd);
    assert!(read(&path, "report.md").contains("was reduced from `kernel.hip`"));

    // A second run leaves the first one's report as the user has edited it.
    std::fs::write(path.join("report.md"), "notes").unwrap();
    assert_eq!(checked(&file, Some(&launch), "wrong-result", out.path()).0, path);
    assert_eq!(read(&path, "report.md"), "notes");

    drop(own);
    assert_eq!(wavesmith("replay", &[out.path()]).code, 1);
    assert_eq!(wavesmith("replay --compiler clang@23", &[out.path()]).code, 0);
    let again = format!("check --compiler clang@17 {ONE_CONFIGURATION} --launch");
    assert_eq!(wavesmith(&again, &[&path.join("launch.json"), &path.join("kernel.hip")]).code, 1);
}

#[test]
fn ir_is_reduced_on_the_one_guessed_launch_that_fails() {
    let (out, source) = (folder(), read(&case("fsub-zero-as-neg"), "kernel.hip"));
    let ir = clang(17).emit_ir(&source, &Config::default()).unwrap().unwrap();
    let file = out.path().join("k.ll");
    std::fs::write(&file, &*ir).unwrap();
    let (path, _, source) = checked(&file, None, "wrong-result", out.path());
    assert!(source.text.len() < ir.len() / 2, "{}", source.text);
    assert_eq!((source.start, read(&path, "input.ll")), (Start::BackEnd, source.text));
    assert!(read(&path, "test.ll").contains("\n; END.\n"));
    assert!(read(&path, "launch.json").len() < 1000);
}

#[test]
fn code_that_fails_only_its_expected_results_keeps_its_meaning() {
    let (out, case) = (folder(), case("union-padding-return"));
    let (file, launch) = (case.join("kernel.hip"), case.join("launch.json"));
    let (_, _, source) = checked(&file, Some(&launch), "unexpected-result", out.path());
    assert!(source.launch.unwrap().has_expectations());
    let statements = |text: &str| {
        text.lines().filter(|it| !it.trim().starts_with("//") && it.contains(';')).count()
    };
    assert_eq!(statements(&source.text), statements(&read(&case, "kernel.hip")));
}
