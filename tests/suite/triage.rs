//! Reduction, blame, the known list, replay and bisection, on real bugs.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wavesmith_oracle::{Class, RuleName, Stage};
use wavesmith_runner::Program;
use wavesmith_toolchain::Config;
use wavesmith_triage::{Failing, Finding, blame};

use crate::common::{self, ONE_CONFIGURATION, campaign, folder, in_project, path_of, wavesmith};

/// Clang 17 reloads registers at -O0 before it restores EXEC, which breaks most branches.
fn unoptimised_17(options: &str, out: &Path) -> common::Ended {
    let matrix = format!("--compiler clang@17 --opt 0 {ONE_CONFIGURATION}");
    campaign(&format!("{matrix} --seed 1 --kernels 8 --no-known {options}"), out)
}

fn first_where(findings: &[Value], field: &str, value: &str) -> PathBuf {
    path_of(
        findings.iter().find(|it| it[field] == value).unwrap_or_else(|| panic!("{findings:#?}")),
    )
}

#[test]
fn a_saved_finding_is_reduced_blamed_replayed_and_bisected() {
    let out = folder();
    let path =
        first_where(&unoptimised_17("--no-reduce", out.path()).findings(), "oracle", "value");
    let lines = |finding: &Finding| finding.program.case().unwrap().kernel.print("k").body_lines;
    let before = Finding::load(&path).unwrap();
    wavesmith("known add", &[&path]).assert_refused(&["wavesmith reduce"]);

    assert_eq!(wavesmith("reduce", &[&path]).code, 1);
    let after = Finding::load(&path).unwrap();
    assert!(
        after.reduced && lines(&after) <= 12 && lines(&after) < lines(&before),
        "{}",
        lines(&after)
    );
    assert!(after.symptom.is_same_kind(&before.symptom));
    let blame = after.blame.unwrap();
    assert_eq!((blame.pass, blame.cure.as_deref()), (None, Some("-optimize-regalloc")));
    assert_eq!(Finding::load(&path.join("unreduced.json")).unwrap(), before);

    let replayed = wavesmith("replay", &[&path]);
    assert!(replayed.code == 1 && replayed.stdout.contains("still failing"), "{replayed:#?}");
    let replayed = wavesmith("replay --compiler clang@23", &[&path]);
    assert!(replayed.code == 0 && replayed.stdout.contains("fixed"), "{replayed:#?}");
    let bisected = wavesmith("bisect --compiler clang@23 --compiler clang@17", &[&path]).stdout;
    assert!(bisected.ends_with("Bad releases: 17\nGood releases: 23\n"), "{bisected}");
}

#[test]
fn a_known_bug_does_not_fail_the_run_unless_it_has_returned() {
    let (out, known) = (folder(), folder());
    let options =
        format!("--compiler clang@17 --opt 2 --seed 1 --kernels 1 --no-known {ONE_CONFIGURATION}");
    let run = || {
        wavesmith(
            &format!("run --json {options} --out"),
            &[out.path(), "--known".as_ref(), known.path()],
        )
    };
    let first = run();
    assert_eq!(first.code, 1);
    for finding in first.findings().iter().filter(|it| it["class"] == "wrong") {
        let added = wavesmith(
            "known add --status fixed --affected 16 --to",
            &[known.path(), &path_of(finding)],
        );
        assert!(added.code == 0 && added.stderr.contains("--known"), "{added:#?}");
    }
    let second = run();
    assert_eq!((second.code, second.findings().len()), (0, first.findings().len()));

    // As an editor on Windows would save it, and now fixed before this release.
    let nosync = second.findings().into_iter().find(|it| it["rule"] == "atomic-nosync").unwrap();
    let file = known.path().join(format!("{}.json", nosync["id"].as_str().unwrap()));
    let mut entry: Value = serde_json::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
    entry["affected"] = [16].into();
    std::fs::write(&file, format!("\u{feff}{entry:#}").replace('\n', "\r\n")).unwrap();
    let third = run();
    assert_eq!((third.code, &third.findings()[0]["known"]["returned"]), (1, &true.into()));
    let report = std::fs::read_to_string(path_of(&third.findings()[0]).join("report.md")).unwrap();
    assert!(report.contains("**Possible regression:**"), "{report}");
}

#[test]
fn one_cause_with_many_symptoms_is_one_finding() {
    let out = folder();
    // Clang 17's `sqrt` has a bug of its own, which would keep the cure from curing.
    let findings = unoptimised_17("--without float-functions", out.path()).findings();
    let executed = |it: &&Value| {
        it["stage"] == "isa" && ["value", "machine"].contains(&it["oracle"].as_str().unwrap())
    };
    let [only] = findings.iter().filter(executed).collect::<Vec<_>>()[..] else {
        panic!("{findings:#?}")
    };
    assert!(std::fs::read_dir(path_of(only).join("members")).unwrap().count() >= 2);
    // Known lists and dashboards rely on an id staying what it is.
    assert_eq!(only["id"], "isa-wrong-code-be8c7cb7");
}

#[test]
fn wrong_code_that_the_machine_verifier_rejects_is_keyed_by_its_complaint() {
    let dir = folder();
    let kept = in_project("corpus/findings/scc-def-dropped");
    std::fs::copy(kept.join(Finding::FILE), dir.path().join(Finding::FILE)).unwrap();
    wavesmith("reduce --compiler clang@23", &[dir.path()]);
    let Finding { key, symptom, .. } = Finding::load(dir.path()).unwrap();
    assert_eq!(
        key.subject.as_str(),
        "Bad machine code: Using an undefined physical register: $scc"
    );
    assert_eq!((&key.rule, &symptom.rule.name), (&RuleName::WrongCode, &RuleName::WrongResult));
    let report = std::fs::read_to_string(dir.path().join("report.md")).unwrap();
    assert!(report.contains("-verify-machineinstrs`:** Bad machine code"), "{report}");
}

#[test]
fn lanes_that_rejoin_otherwise_in_merged_loops_are_disputed() {
    let (builder, case) =
        (common::builder(23, Config::default()), common::case("ballot-after-inner-loop"));
    let symptom = builder.run(&case).unwrap().symptoms.remove(0);
    let failing = Failing { builder, program: Program::Generated(case), symptom };
    let blame = blame(&failing).unwrap();
    assert_eq!(blame.pass_name(), Some("simplifycfg"));
    let key = |stage, ir_unchecked| {
        let mut failing = failing.clone();
        (failing.symptom.stage, failing.symptom.evidence.ir_unchecked) = (stage, ir_unchecked);
        failing.diagnose(true).unwrap().key
    };
    assert_eq!(key(Stage::Ir, false).class, Class::Disputed);

    // Once the IR has run correctly, wrong machine code is wrong whatever the kernel looks like.
    let (settled, unsettled) = (key(Stage::Isa, false), key(Stage::Isa, true));
    assert_eq!((settled.class, unsettled.class), (Class::Wrong, Class::Disputed));
}
