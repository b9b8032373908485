//! The rediscovery benchmark.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{self, folder, wavesmith};

fn write_case(cases: &Path, name: &str, bad: &str) {
    let case = json!({ "format": 1, "title": name, "args": ["--opt", "2"], "bad": [bad] });
    std::fs::create_dir_all(cases.join(name)).expect("a folder");
    std::fs::write(cases.join(name).join("case.json"), case.to_string()).expect("a file");
}

fn statuses(score: &Value) -> Value {
    let cases = score["cases"].as_array().expect("cases").iter();
    cases.map(|it| (it["name"].as_str().expect("a name"), it["status"].clone())).collect()
}

#[test]
fn a_campaign_stops_at_its_cases_and_is_scored_again_without_a_compiler() {
    let (out, cases, known) = (folder(), folder(), folder());
    let line = "rediscover image-atomic-nosync windows-ballot-i32 --seed 1 --jobs 1 --json --out";
    let ended = wavesmith(line, &[out.path()]);
    let score = ended.json();
    assert_eq!((ended.code, &score["rediscovered"]), (0, &2.into()), "{ended:#?}");
    // The check of declarations finds both, before any kernel is drawn.
    let (campaign, first) = (&score["campaigns"][0], &score["cases"][0]["first"]);
    assert_eq!([&campaign["kernels"], &first["kernel"]], [&0.into(), &Value::Null]);
    let seconds = first["cpu_seconds"].as_f64().unwrap();
    assert!(0.0 < seconds && seconds <= campaign["cpu_seconds"].as_f64().unwrap());

    write_case(cases.path(), "renamed", "clang@17");
    write_case(cases.path(), "windows-ballot-i32", "clang@16");
    let rescore = |options: &str| {
        let paths = [cases.path(), "--known".as_ref(), known.path(), "--from".as_ref(), out.path()];
        let command = common::command(&format!("rediscover --json {options}"), &paths);
        common::Ended::of(&command.env("PATH", "").env("WAVESMITH_CACHE_DIR", "/missing"))
    };
    let unknown = rescore("--no-known");
    assert_eq!(unknown.code, 3);
    assert_eq!(
        statuses(&unknown.json()),
        json!({"renamed": "missed", "windows-ballot-i32": "untried"})
    );

    let finding = common::path_of(&unknown.json()["campaigns"][0]["unlabelled"][0]);
    assert_eq!(wavesmith("known add --name renamed --to", &[known.path(), &finding]).code, 0);
    assert_eq!(statuses(&rescore("--no-known").json())["renamed"], "found");
    assert_eq!(statuses(&rescore("--no-known --cpu-time 1ns").json())["renamed"], "late");
    // A label counts only in one of the case's bad compilers.
    assert_eq!(statuses(&rescore("").json())["windows-ballot-i32"], "untried");
}

#[test]
fn a_campaign_stops_when_its_cpu_time_is_spent() {
    let (out, cases) = (folder(), folder());
    write_case(cases.path(), "unheard-of", "clang@23");
    let ended = wavesmith("rediscover --cpu-time 1ns --out", &[out.path(), cases.path()]);
    assert_eq!(ended.code, 3, "{ended:#?}");
    assert!(ended.stdout.contains("missed (no known key)") && ended.stdout.contains(" 0 kernels"));
    assert!(out.path().join("rediscovery.json").exists());
}

#[test]
fn global_isel_has_a_campaign_of_its_own() {
    let line = "rediscover global-isel-ballot-in-loop structurizer-hoist --plan --json";
    let plan = wavesmith(line, &[]).json();
    let mut flags =
        Vec::from_iter(plan["campaigns"].as_array().unwrap().iter().map(|it| &it["flags"]));
    flags.sort_by_key(|it| it.as_array().map(Vec::len));
    assert_eq!(flags, [&json!([]), &json!(["-mllvm", "-global-isel"])]);
}

#[test]
fn a_case_of_another_gpu_has_a_campaign_on_that_gpu() {
    let plan = wavesmith("rediscover vopd-same-parity --plan --json", &[]).json();
    let campaign = &plan["campaigns"][0];
    assert_eq!([&campaign["arch"], &campaign["wave"]], [&json!("gfx1100"), &json!(32)]);
}

#[test]
fn what_is_no_case_or_no_campaign_is_refused() {
    let dir = folder();
    wavesmith("rediscover no-such-case", &[]).assert_refused(&["no-such-case", "built-in"]);
    wavesmith("rediscover", &[dir.path()]).assert_refused(&["holds no case.json"]);
    wavesmith("rediscover --from", &[dir.path()]).assert_refused(&["holds no campaign.json"]);
    wavesmith("rediscover fadd-first-lane --compiler clang@23", &[]).assert_refused(&["clang@18"]);
    write_case(dir.path(), "one", "clang@3");
    wavesmith("rediscover", &[dir.path()]).assert_refused(&["case.json", "clang@3"]);
}
