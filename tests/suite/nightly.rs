//! Settings files, baselines, and the summaries for CI.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{
    self, Ended, ONE_CONFIGURATION, TINY, campaign, clang, command, folder, in_project, read,
    wrapper,
};

fn run_in(dir: &Path, settings: &str, options: &str) -> Ended {
    std::fs::write(dir.join("wavesmith.toml"), settings).expect("a file");
    Ended::of(&command(&format!("run --json {options}"), &[]).dir(dir))
}

#[test]
fn options_override_the_settings_file() {
    let dir = folder();
    let settings = "\u{feff}compiler = 'clang@23'\r\nSeed = 4\r\nkernels = 2\r\narch = ['gfx900', 'GFX90A']\r\n\
                    host = 'linux'\r\nfp_atomics = 'safe'\r\nopt = [1]\r\nno-reduce = true\r\nkeep-going = true\r\n";
    let summary = run_in(dir.path(), settings, "--arch gfx90a --kernels 3").json();
    assert_eq!([&summary["seed"], &summary["kernels"], &summary["checked"]], [4, 3, 3]);
    assert_eq!(summary["configurations"][0]["arch"], "gfx90a");
}

#[test]
fn its_paths_start_from_its_own_folder() {
    let dir = folder();
    let file = dir.path().join("night.toml");
    std::fs::create_dir(dir.path().join("bin")).unwrap();
    wrapper(&dir.path().join("bin/clang"), 23, "");
    std::fs::write(&file, "compiler = 'mine=bin/clang'\nout = 'results'\nscratch = 'tmp'\nkernels = 1\noracle = 'crash'").unwrap();
    let summary =
        common::wavesmith(&format!("run --json {ONE_CONFIGURATION} --settings"), &[&file]).json();
    assert_eq!(summary["compilers"][0]["name"], "mine");
    assert!(dir.path().join("results/campaign.json").is_file() && dir.path().join("tmp").is_dir());
}

#[test]
fn a_wrong_settings_file_is_named_with_the_cause() {
    let dir = folder();
    let cases: [(&str, &[&str]); 7] = [
        ("kernals = 5", &["`kernals` is not a setting", "`kernels`"]),
        ("format = 2\nfuture = 1", &["format 2"]),
        ("time = \"8", &["line 1"]),
        ("host = 'macos'", &["`host`", "linux, windows"]),
        ("no-reduce = 'yes'", &["true or false"]),
        ("seed = [1, 2]", &["`seed`"]),
        ("seed = 1\nSEED = 2", &["twice"]),
    ];
    for (settings, phrases) in cases {
        run_in(dir.path(), settings, "").assert_refused(&[phrases, &["wavesmith.toml"]].concat());
    }
    assert!(!dir.path().join("wavesmith-out").exists());
}

#[test]
fn a_baseline_tells_new_from_still_present_and_fixed() {
    let dir = folder();
    let night = |name: &str, release: u32, baseline: Option<&str>| {
        let baseline = baseline.map(|it| format!("--baseline {}", dir.path().join(it).display()));
        let options = format!(
            "--compiler clang@{release} --kernels 1 --seed 1 --oracle contract --no-known --no-reduce"
        );
        campaign(
            &format!("{options} --arch gfx90a {}", baseline.unwrap_or_default()),
            &dir.path().join(name),
        )
    };
    let marks = |ended: &Ended| {
        Vec::from_iter(ended.findings().iter().map(|it| it["since_baseline"].clone()))
    };

    assert_eq!(night("first", 17, None).code, 1);
    assert!(read(dir.path(), "first/junit.xml").contains("<failure type=\"atomic-nosync\""));

    let second = night("second", 17, Some("first"));
    assert_eq!((second.code, marks(&second)), (0, vec![json!("still-present"); 2]));
    assert!(!read(dir.path(), "second/junit.xml").contains("<failure"));

    let third = night("third", 18, Some("second"));
    assert_eq!(
        (third.code, third.json()["baseline"]["fixed"].as_array().map(Vec::len)),
        (0, Some(2))
    );
    assert!(read(dir.path(), "third/summary.md").contains("- fixed: "));

    let fourth = night("fourth", 17, Some("third"));
    assert_eq!((fourth.code, marks(&fourth)), (1, vec![json!("new"); 2]));
    assert!(second.findings().iter().all(|it| it.get("history").is_none()));
    assert_eq!(fourth.findings()[0]["history"]["kind"], "regression");
    assert!(fourth.stderr.contains("Not in the baseline (regression)"), "{fourth:#?}");
    let report = format!("findings/{}/report.md", fourth.findings()[0]["id"].as_str().unwrap());
    for file in ["summary.md", "junit.xml", "report.html", &report] {
        let text = read(&dir.path().join("fourth"), file).to_lowercase();
        assert!(text.contains("regression") && text.contains("passes the reproducer"), "{file}");
    }

    night("third", 18, Some("third")).assert_refused(&["--baseline and --out"]);
    night("fifth", 18, Some("none")).assert_refused(&["--baseline", "campaign.json"]);
}

/// A short campaign in `dir`. Clang 17 has two findings in it, and clang 18 none.
fn contract_night(dir: &Path, name: &str, options: &str) -> Ended {
    let usual = "--kernels 1 --seed 1 --oracle contract --no-known --no-reduce --statements 3";
    let line = format!("run --json {usual} {ONE_CONFIGURATION} --out {name} {options}");
    Ended::of(&command(&line, &[]).dir(dir))
}

fn compared(dir: &Path, line: &str) -> Ended {
    Ended::of(&command(&format!("report --json --no-known {line}"), &[]).dir(dir))
}

fn histories(ended: &Ended) -> BTreeSet<String> {
    let kind = |it: &Value| it["history"]["kind"].as_str().unwrap_or("none").into();
    ended.findings().iter().map(kind).collect()
}

#[test]
fn finished_campaigns_are_compared_with_whichever_compilers_are_left() {
    let folder = folder();
    let dir = folder.path();
    let (good, bad) = (wrapper(&dir.join("good"), 18, ""), wrapper(&dir.join("bad"), 17, ""));
    assert_eq!(contract_night(dir, "clean", "--compiler main=./good").code, 0);
    let ids = contract_night(dir, "broken", "--compiler main=./bad").findings().len();
    let files = |name: &str| {
        let listing = duct::cmd!("find", name, "-type", "f", "-exec", "cksum", "{}", "+");
        listing.dir(dir).read().unwrap()
    };

    let before = files("clean");
    let worse = compared(dir, "broken --baseline clean");
    assert_eq!((worse.code, histories(&worse)), (1, ["regression".into()].into()), "{worse:#?}");
    assert!(read(dir, "broken/summary.md").contains("new, regression"));
    assert_eq!(files("clean"), before);
    let better = compared(dir, "clean --baseline broken");
    let count = |ended: &Ended, list: &str| ended.json()["baseline"][list].as_array().map(Vec::len);
    assert_eq!((better.code, count(&better, "fixed")), (0, Some(ids)), "{better:#?}");

    // Tonight's build has replaced last night's, at the same path.
    std::fs::copy(bad, good).unwrap();
    let worse = compared(dir, "broken --baseline clean");
    assert_eq!((worse.code, histories(&worse)), (1, ["unknown".into()].into()));
    assert!(worse.stdout.contains("is no longer at"));
    let better = compared(dir, "clean --baseline broken");
    let counts = ["fixed", "unsettled"].map(|it| count(&better, it));
    assert_eq!((better.code, counts), (0, [Some(0), Some(ids)]), "{better:#?}");
    assert!(read(dir, "clean/summary.md").contains("- not seen again"));

    compared(dir, "clean --baseline clean").assert_refused(&["its own --baseline"]);
    compared(dir, "clean --baseline none").assert_refused(&["--baseline", "campaign.json"]);
}

#[test]
fn a_bug_that_the_baseline_missed_is_newly_discovered() {
    let folder = folder();
    let dir = folder.path();
    wrapper(&dir.join("old"), 17, "");
    let line =
        format!("run --compiler ./old --kernels 1 --oracle crash {TINY} {ONE_CONFIGURATION}");
    assert_eq!(Ended::of(&command(&format!("{line} --out blind"), &[]).dir(dir)).code, 0);
    let tonight = contract_night(dir, "tonight", "--compiler clang@17 --baseline blind");
    assert_eq!((tonight.code, histories(&tonight)), (1, ["newly-discovered".into()].into()));
    assert!(tonight.stdout.contains("fails the reproducer too"), "{tonight:#?}");

    let summary = tonight.json();
    let seconds = |it: &Value, part: &str| it["cost"][part].as_f64().unwrap();
    let whole = ["compiler", "own"].map(|it| summary["cpu_seconds"][it].as_f64().unwrap());
    for part in ["triage_seconds", "report_seconds"] {
        let each = Vec::from_iter(tonight.findings().iter().map(|it| seconds(it, part)));
        assert!(each.iter().all(|&it| it > 0.0) && seconds(&summary, part) < whole.iter().sum());
        assert!((each.iter().sum::<f64>() - seconds(&summary, part)).abs() < 1e-6, "{summary:#}");
    }
}

/// The first release's campaign in `dir/old`, with its stored wrong value added under each of `ids`.
fn first_release_with(dir: &Path, ids: [&str; 2]) {
    let (stored, old) = (in_project("tests/formats/1"), dir.join("old"));
    duct::cmd!("cp", "-R", stored.join("campaign"), &old).run().expect("a copy");
    let json =
        |folder: &Path, file| serde_json::from_str::<Value>(&read(folder, file)).expect("JSON");
    let (mut summary, mut finding) =
        (json(&old, "campaign.json"), json(&stored, "finding/finding.json"));
    for id in ids {
        let mut entry = summary["findings"][0].clone();
        (entry["id"], entry["key"], finding["id"]) = (id.into(), finding["key"].clone(), id.into());
        summary["findings"].as_array_mut().expect("a list").push(entry);
        let folder = old.join("findings").join(id);
        std::fs::create_dir(&folder).expect("a folder");
        std::fs::write(folder.join("finding.json"), finding.to_string()).expect("a file");
    }
    std::fs::write(old.join("campaign.json"), summary.to_string()).expect("a file");
}

#[test]
fn a_finding_whose_id_changes_is_still_present_after_a_replay_and_a_resume() {
    let folder = folder();
    let dir = folder.path();
    first_release_with(dir, ["one", "other"]);
    let present_id = |line: &str| {
        let ended = Ended::of(&command(line, &[]).dir(dir));
        let renamed = &ended.json()["baseline"]["renamed"];
        assert!(ended.code == 0 && renamed["one"] == renamed["other"], "{ended:#?}");
        let findings = ended.findings();
        let marks = Vec::from_iter(findings.iter().map(|it| &it["since_baseline"]));
        assert_eq!(marks, ["still-present"; 2], "{ended:#?}");
        renamed["one"].as_str().unwrap().to_owned()
    };
    let run = format!(
        "run --json --compiler clang@23 --kernels 1 --oracle crash {TINY} {ONE_CONFIGURATION} \
         --baseline old --out tonight --no-known"
    );
    let id = present_id(&run);
    assert_eq!(present_id("report tonight --json --no-known --baseline old"), id);

    let line = format!("known add tonight/findings/{id} --name ours --to known");
    assert_eq!(Ended::of(&command(&line, &[]).dir(dir)).code, 0);
    let known_id = present_id(&format!("{run} --known known"));
    assert!(read(dir, &format!("tonight/findings/{known_id}/report.md")).contains("ours"));

    // Without that file, it moves again.
    let built_in_id = present_id(&run.replace("--no-known", ""));
    let folders =
        [&known_id, &built_in_id].map(|it| dir.join("tonight/findings").join(it).exists());
    assert_eq!(folders, [false, true]);
}

#[test]
fn a_feature_that_the_compiler_no_longer_accepts_fails_the_campaign() {
    let dir = folder();
    let options = format!("--kernels 1 --seed 1 --oracle crash {ONE_CONFIGURATION}");
    let (first, second) = (dir.path().join("first"), dir.path().join("second"));
    assert_eq!(campaign(&format!("--compiler clang@23 {options}"), &first).code, 0);
    let lacking = wrapper(
        &dir.path().join("clang"),
        23,
        "-D__builtin_amdgcn_inverse_ballot_w64=gone -Qunused-arguments",
    );
    let ended = campaign(
        &format!("--compiler {} --baseline {} {options}", lacking.display(), first.display()),
        &second,
    );
    let lost: &Value = &ended.json()["baseline"]["lost_features"];
    assert!(
        ended.code == 1 && ended.findings().is_empty() && lost.to_string().contains("inverse"),
        "{lost}"
    );
    assert!(read(&second, "junit.xml").contains("lost-feature"));
}

#[test]
fn a_cache_is_only_read_when_it_has_the_compiler() {
    let cache = folder();
    let release = clang(23).path().ancestors().nth(2).unwrap().to_owned();
    std::fs::create_dir(cache.path().join("v1")).unwrap();
    std::os::unix::fs::symlink(release, cache.path().join("v1/clang-23")).unwrap();
    // A file in the way stands for a read-only mount, which binds even root.
    std::fs::write(cache.path().join("v1/digests"), "").unwrap();
    let options = format!(
        "--compiler clang@23 --offline --cache-dir {} --kernels 1 --seed 1",
        cache.path().display()
    );
    let summary = campaign(&format!("{options} {ONE_CONFIGURATION}"), folder().path()).json();
    assert!(
        summary["compilers"][0]["path"]
            .as_str()
            .unwrap()
            .starts_with(cache.path().to_str().unwrap())
    );
    assert_eq!(cache.path().join("v1").read_dir().unwrap().count(), 2);
}
