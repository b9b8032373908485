//! A finding's folder says what is wrong, and its script shows that again.

use std::path::Path;

use serde_json::Value;
use wavesmith_oracle::{Condition, Mark, Operand, Reason, Stage, Values};
use wavesmith_toolchain::{Config, Host, InstalledReleases, OptLevel, Store};
use wavesmith_triage::known::{Label, Status};
use wavesmith_triage::{Cause, Code, Component, Finding, Origin, Reasons, survey_releases};

use crate::common::{Bug, Ended, WAVESMITH, clang, folder, read};

fn narrow_ballot() -> Bug {
    Bug::new("ballot", "lane-mask-width", 17, 18)
        .with(Config { host: Host::Windows, ..Config::default() })
}

fn crash() -> Bug {
    Bug::new("ballot-of-float-compare", "crash", 17, 18)
}

fn wrong_result() -> Bug {
    Bug::new("empty-branch", "wrong-result", 17, 18)
        .with(Config { opt: OptLevel::O0, ..Config::default() })
}

/// A known bug's IR is not reduced, which saves the tests that are not about that some seconds.
fn write_as_known(mut finding: Finding, builder: &wavesmith_runner::Builder, folder: &Path) {
    let links = vec!["https://example.org/1".into()];
    finding.known = Some(Label {
        name: "old".into(),
        status: Status::Open,
        links,
        returned: false,
        evidence: "It passes with `-old`.".into(),
    });
    wavesmith_report::write(&finding, builder, folder).expect("a report");
}

#[track_caller]
fn assert_holds(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|it| assert!(text.contains(it), "no {it:?} in:\n{text}"));
}

#[test]
fn each_script_tells_a_bad_compiler_from_a_good_one() {
    let bugs = [
        (narrow_ballot(), false),
        (Bug::new("image-atomic", "atomic-nosync", 17, 18), false),
        (Bug::new("float-min-fetch", "invalid-ir", 18, 23), false),
        (crash(), false),
        (wrong_result(), true),
        // A disputed finding, with which `replay` itself exits with 0.
        (Bug::new("acquire-exchange", "one-address-space", 17, 23), true),
    ];
    for (bug, executes) in bugs {
        let (root, elsewhere) = (folder(), folder());
        let (finding, builder) = bug.finding();
        write_as_known(finding, &builder, &root.path().join("first"));
        let moved = root.path().join("it's \"here\" $(now) =");
        std::fs::rename(root.path().join("first"), &moved).unwrap();
        let script = duct::cmd!(moved.join("repro.sh"))
            .dir(elsewhere.path())
            .env("WAVESMITH", if executes { WAVESMITH } else { "/missing" });

        let bad = Ended::of(&script.env_remove("CLANG"));
        assert_eq!(bad.code, 1, "{}: {bad:#?}", bug.rule);
        assert!(bad.stdout.starts_with("clang -x hip "), "{bad:#?}");
        std::os::unix::fs::symlink(clang(bug.good).path(), elsewhere.path().join("a b")).unwrap();
        let good = Ended::of(&script.env("CLANG", "./a b"));
        assert_eq!(good.code, 0, "{}: {good:#?}", bug.rule);
        Ended::of(&script.env("CLANG", "/missing")).assert_refused(&["Set CLANG"]);
        assert_eq!(std::fs::read_dir(elsewhere.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_wrong_result_is_shown_by_lane_with_reduced_ir() {
    let out = folder();
    wrong_result().report(out.path());
    let text = read(out.path(), "report.md");
    assert_holds(
        &text,
        &[
            "in emulation",
            "buf0[t] = 0ULL;  // <-- wrong result",
            "; <-- HERE",
            "\nclang -x hip ",
            "1 group of 64 threads",
            "| `buf0[1]` | lane 1 of wave 0 of group 0 | `0 (0x0000000000000000)` |",
            "| `clang@17 gfx90a -O0` | **fails** |",
            "| `clang@18 gfx90a -O0` | passes |",
            "as-if rule",
            "It should show the wrong values above.",
        ],
    );
    assert_holds(&read(out.path(), "listings.json"), &["s_cbranch_execz .LBB0_1", "\".LBB0_1:"]);
    let (full, reduced) = (read(out.path(), "kernel.ll"), read(out.path(), "reduced.ll"));
    assert!(reduced.lines().count() < full.lines().count() * 3 / 4, "{reduced}");
    for unwanted in ["poison", "undef", "target-features", "llvm.module.flags", "%0"] {
        assert!(!reduced.contains(unwanted), "{reduced}");
    }
    let test = read(out.path(), "test.ll");
    assert_holds(&test, &["; RUN: llc ", "; CHECK-LABEL: {{^}}k:\n; CHECK-NOT: "]);
    assert!(test.ends_with(&reduced[reduced.find("define").unwrap()..]), "{test}");
    assert_holds(&read(out.path(), "kernel.s"), &["s_endpgm"]);
    assert_holds(&read(out.path(), "main.hip"), &["{{0, 8, 64, 0x0, Exact}}"]);

    // A later report in the same folder leaves nothing of this one.
    narrow_ballot().report(out.path());
    assert!(!out.path().join("test.ll").exists() && !out.path().join("reduced.ll").exists());
    let text = read(out.path(), "report.md");
    assert_holds(&text, &["@llvm.amdgcn.ballot.i32(i1) #", "; <-- HERE", "**Seen with it:**"]);
    assert_holds(&read(out.path(), "test.hip"), &["%clang_cc1", "-aux-triple x86_64-pc-windows"]);
}

#[test]
fn the_wrong_instruction_is_marked_in_place_of_the_last_write() {
    let ((mut finding, builder), out) = (wrong_result().finding(), folder());
    let artifacts = builder.build(&finding.program.case().unwrap().kernel).unwrap();
    let first = artifacts.machine_kernel().unwrap().listing().next().unwrap().text;
    let operand = |name: &str| Operand { name: name.into(), value: "7".into() };
    finding.cause = Cause {
        operation: None,
        component: Some(Component::BackEnd),
        pass: Some("si-wqm".into()),
        instruction: Some(first.clone()),
        functions: Some(vec!["lower<int>".into()]),
        reasons: Reasons { pass: Some(Reason::likely("It adds it.")), ..Reasons::default() },
        values: Some(Values {
            thread: "lane 3".into(),
            inputs: vec![operand("v1")],
            actual: operand("v2"),
            expected: Some("8".into()),
            implements: None,
            conditions: [Condition::OffByOne].into(),
        }),
        code: Some(Code { stage: Stage::Isa, site: Some(0), lines: Vec::new() }),
        whole_change: None,
        change: Some("-before\n+after\n".into()),
    };
    (finding.resembles, finding.reduced) = (vec!["similar".into()], false);
    wavesmith_report::write(&finding, &builder, out.path()).unwrap();
    let text = read(out.path(), "report.md");
    let (first_screen, cause) = text.split_once("## Cause").unwrap();
    assert_holds(
        first_screen,
        &[
            "# [AMDGPU] ",
            "resembles `similar`",
            &format!("{first}  ; <-- HERE"),
            "- **In:** `v1` = `7`\n- **Out:** `v2` = `7`, in lane 3\n- **Should be:** `8`\n",
        ],
    );
    assert_holds(
        cause,
        &["`si-wqm`, in the back end (likely). It adds it.", "`lower<int>`", "+after"],
    );
    assert_eq!((text.matches("HERE").count(), text.matches("last write").count()), (1, 0));
    let listings: Value = serde_json::from_str(&read(out.path(), "listings.json")).unwrap();
    let marked = listings["isa"].as_array().unwrap().iter().filter(|it| it["marked"] == true);
    assert_eq!(Vec::from_iter(marked.map(|it| &it["text"])), [&format!("  0000  {first}")]);
}

#[test]
fn a_finding_is_tried_on_the_installed_releases_that_work() {
    let ((mut finding, builder), cache, out) = (narrow_ballot().finding(), folder(), folder());
    let prefix = |major: u32| cache.path().join(format!("v1/clang-{major}"));
    // Release 20 is broken, and 21 is still being installed.
    [20, 21].into_iter().try_for_each(|it| std::fs::create_dir_all(prefix(it))).unwrap();
    std::fs::write(prefix(20).join(".complete"), "").unwrap();
    for major in [17, 23] {
        let compiler = clang(major);
        let installed = compiler.path().ancestors().nth(2).unwrap();
        std::os::unix::fs::symlink(installed, prefix(major)).unwrap();
    }
    let installed = InstalledReleases::of(Store::at(cache.path()));
    survey_releases(std::slice::from_mut(&mut finding), &builder, &installed).unwrap();
    write_as_known(finding, &builder, out.path());
    let releases = "**Releases:** It fails on clang 17. It passes on clang 23.\n";
    assert_holds(&read(out.path(), "report.md"), &[releases]);
    assert_eq!(Finding::load(out.path()).unwrap().releases.len(), 2);
}

#[test]
fn a_crash_is_shown_by_llc_and_names_no_path_of_this_machine() {
    let ((finding, builder), out) = (crash().finding(), folder());
    let installed = builder.compiler.path().parent().unwrap().parent().unwrap().to_str().unwrap();
    assert!(finding.symptom.evidence.stderr.as_ref().unwrap().contains(installed));
    write_as_known(finding, &builder, out.path());
    let text = read(out.path(), "report.md");
    assert!(!text.contains(installed), "{text}");
    let command = text.lines().find_map(|it| it.strip_prefix("llc ")).expect("an llc command");
    let llc = duct::cmd(builder.compiler.tool("llc").unwrap(), command.split(' '));
    let crashed = llc.dir(out.path()).stderr_capture().unchecked().run().unwrap();
    assert_holds(&String::from_utf8_lossy(&crashed.stderr), &["Cannot select"]);
    assert_holds(
        &text,
        &[
            "Cannot select",
            "Running pass",
            "It passes with `-old`.",
            "https://example.org/1",
            "`reduced.ll` is the back end's input, reduced",
        ],
    );
}

#[test]
fn hostile_text_stays_text() {
    let ((mut finding, builder), out) = (crash().finding(), folder());
    finding.title = "a\ntouch planted\n<img src=x> RUN: false \\".into();
    finding.symptom.subject = finding.title.as_str().into();
    finding.symptom.evidence.stderr = Some("```\n<img src=y>".into());
    write_as_known(finding, &builder, out.path());
    assert_holds(
        &read(out.path(), "report.md"),
        &[r"a touch planted \<img src=x> RUN: false \\", "````text\n```\n<img src=y>\n````\n"],
    );
    assert_eq!(read(out.path(), "test.hip").matches("RUN:").count(), 1);
    assert_eq!(
        Ended::of(&duct::cmd!("sh", "repro.sh").dir(out.path()).env_remove("CLANG")).code,
        1
    );
    assert!(!out.path().join("planted").exists());
}

#[test]
fn a_finding_that_needs_its_batch_keeps_it() {
    let ((mut finding, builder), out) = (crash().finding(), folder());
    let batch =
        format!("namespace k3 {{\n{}}}\n", finding.program.case().unwrap().kernel.print("k3").text);
    finding.symptom.evidence.batch = Some(batch.clone());
    (finding.origin, finding.reduced) = (Some(Origin { seed: 1, index: 3 }), false);
    wavesmith_report::write(&finding, &builder, out.path()).unwrap();
    assert_eq!(read(out.path(), "batch.hip"), batch);
    assert_holds(&read(out.path(), "report.md"), &["fails as `k3`", "-S batch.hip"]);
    std::fs::remove_file(out.path().join("kernel.hip")).unwrap();
    assert_eq!(Ended::of(&duct::cmd!(out.path().join("repro.sh")).env_remove("CLANG")).code, 1);
}

#[test]
fn the_last_write_is_called_that_and_a_mark_from_another_build_marks_nothing() {
    let bug = Bug::new("ballot-after-inner-loop", "wrong-result", 23, 17);
    let ((mut finding, builder), out) = (bug.finding(), folder());
    finding.cause = Cause::default();
    write_as_known(finding.clone(), &builder, out.path());
    assert_holds(&read(out.path(), "report.md"), &["is not known.", "; <-- the last write"]);
    finding.symptom.evidence.marks = vec![Mark::Site(u32::MAX)];
    write_as_known(finding, &builder, out.path());
    let text = read(out.path(), "report.md");
    assert_holds(&text, &["define protected amdgpu_kernel"]);
    let listings: Value = serde_json::from_str(&read(out.path(), "listings.json")).unwrap();
    assert!(listings["ir"].as_array().unwrap().iter().all(|it| it["marked"] == false));
}

#[test]
fn the_commands_of_a_report_show_ir_that_only_the_verifier_refuses() {
    let ((finding, builder), out) =
        (Bug::new("short-subtract", "invalid-ir", 18, 17).finding(), folder());
    write_as_known(finding, &builder, out.path());
    let text = read(out.path(), "report.md");
    let commands: Vec<&str> = text.lines().filter_map(|it| it.strip_prefix("clang ")).collect();
    let run = |it: &str| {
        let words = it.split(' ').chain(["-fno-crash-diagnostics"]);
        Ended::of(&duct::cmd(builder.compiler.path(), words).dir(out.path()))
    };
    let ended: Vec<Ended> = commands.into_iter().map(run).collect();
    assert!(ended.iter().any(|it| it.stderr.contains("Broken function found")), "{ended:#?}");
}
