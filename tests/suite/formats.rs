//! The files that released versions have stored still open, whole. They are in `tests/formats`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use wavesmith_campaign::corpus::inputs_under;
use wavesmith_report::Stored;
use wavesmith_triage::Finding;
use wavesmith_triage::known::{Known, Status};

use crate::common::{Ended, ONE_CONFIGURATION, clang, command, folder, in_project, read};

/// The one finding of the stored campaign.
const ID: &str = "isa-rmw-became-load-40b6d800";
/// That of the build of clang 23 on which it ran.
const FINGERPRINT: &str = "b29b1ab050f85f8f";

/// A copy of the files, in which commands run.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        let (stored, copy) = (in_project("tests/formats/1/."), folder());
        duct::cmd!("cp", "-R", stored, copy.path()).run().expect("a copy");
        Self(copy)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Ended {
        Ended::of(&command(line, &[]).dir(self.0.path()))
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = read(self.0.path(), name);
        assert!(text.contains(from), "{name} lacks {from}");
        fs_err::write(self.path(name), text.replace(from, to)).expect("a file");
    }

    /// Goes on with a stored campaign, on whichever build of clang 23 is installed today.
    fn resume(&self, campaign: &str, options: &str) -> Value {
        self.edit(&format!("{campaign}/state.json"), FINGERPRINT, clang(23).fingerprint());
        // Its later kernels come from today's generator, and may fail an oracle that it leaves out.
        let ended =
            self.run(&format!("run --json --max-inconclusive 25 --out {campaign} {options}"));
        assert_eq!(ended.code, 0, "{ended:#?}");
        assert!(!self.path(campaign).join("earlier").exists(), "it began afresh");
        ended.json()
    }
}

#[track_caller]
fn assert_holds_the_campaign(summary: &Value, kernels: u64) {
    let counts = ["seed", "kernels", "checked"].map(|it| &summary[it]);
    assert_eq!(counts, [1, kernels, kernels], "{summary:#}");
    let findings = summary["findings"].as_array().expect("a list of findings").iter();
    let findings = findings.map(|it| json!([it["id"], it["count"], it["known"]["name"]]));
    assert_eq!(Vec::from_iter(findings), [json!([ID, 1, "idempotent-rmw-to-load"])]);
}

#[test]
fn a_campaign_resumes_under_its_settings_file() {
    let summary = Files::new().resume("campaign", "");
    assert_holds_the_campaign(&summary, 12);
    assert_eq!(summary["finished"], true);
    assert_eq!(summary["steering"]["focus"], json!(["integer-atomics"]));
    // Only the stored state can say so: a run that saw the kernel again would have its own time.
    assert_eq!(summary["findings"][0]["first_seen"][0]["cpu_seconds"], 2.603015);
}

#[test]
fn a_campaign_of_another_version_resumes_and_merges_with_a_caveat() {
    let files = Files::new();
    files.edit("campaign/state.json", r#""0.1.0""#, r#""0.0.9""#);
    let caveats =
        |summary: &Value| summary["untested"].to_string().matches("another generator").count();
    let resumed = files.resume("campaign", "");
    assert_eq!((&resumed["kernels"], caveats(&resumed)), (&json!(12), 1), "{resumed:#}");
    assert_eq!(caveats(&files.run("run --json --out campaign").json()), 1);
    assert!(files.run("merge campaign --out merged").stdout.contains("another generator"));
}

#[test]
fn a_campaign_resumes_its_triage_under_its_policy_file() {
    let files = Files::new();
    assert_holds_the_campaign(&files.resume("awaiting-triage", "--policy policy.toml"), 12);
    assert!(Finding::load(&files.path("awaiting-triage/findings").join(ID)).unwrap().reduced);
}

#[test]
fn a_campaign_is_reported_and_merged() {
    let files = Files::new();
    let merged = files.run("merge campaign --json --out merged");
    assert_eq!(merged.code, 3, "it is unfinished: {merged:#?}");
    assert_holds_the_campaign(&merged.json(), 4);
    for file in ["kernel.hip", "members/1-2.hip"].map(|it| format!("findings/{ID}/{it}")) {
        assert_eq!(read(&files.path("merged"), &file), read(&files.path("campaign"), &file));
    }

    assert_eq!(files.run("report campaign").code, 0);
    assert!(read(&files.path("campaign"), "summary.md").contains("4 kernels"));
    for file in ["report.html", "junit.xml"] {
        let text = read(&files.path("campaign"), file);
        assert!(text.contains("the relaxed atomic add at agent scope became a load"), "{file}");
    }
}

#[test]
fn a_campaign_serves_as_a_baseline() {
    // The compiler has not lost a feature just because wavesmith no longer probes for it.
    let files = Files::new();
    files.edit("campaign/campaign.json", r#""accepted": ["#, r#""accepted": ["hip: retired","#);
    let ended = files.run("run --json --kernels 1 --baseline campaign --out tonight");
    let baseline = &ended.json()["baseline"];
    assert_eq!(baseline["still_present"], json!([ID]), "{ended:#?}");
    assert_eq!(baseline["lost_features"], json!([]));
}

#[test]
fn a_finding_replays_and_its_known_bug_names_it_once_it_has_a_test() {
    let files = Files::new();
    let Known { title, links, status, affected, keys, .. } =
        Known::read(&files.path("known/our-bug.json")).unwrap();
    assert_eq!((&*title, status, affected), ("A bug of our own", Status::WontFix, vec![22, 23]));
    assert_eq!(links, ["https://example.org/1"]);
    let finding = Finding::load(&files.path("finding")).unwrap();
    assert_eq!((finding.origin.map(|it| it.index), finding.matrix.len()), (Some(214), 9));
    assert_eq!(keys, [finding.key]);

    let replay = || {
        let ended = files.run("replay finding --json --no-known --known known");
        let result = &ended.json()["results"][0];
        assert_eq!(
            json!([ended.code, result["id"], result["outcome"]]),
            json!([1, "isa-wrong-code-0dfb92a4", "fails"])
        );
        json!([result["known"]["name"], result["resembles"]])
    };
    // Its key only lists operations, until the changelog's upgrade step adds a test.
    assert_eq!(replay(), json!([null, ["our-bug"]]));
    assert_eq!(files.run("known add finding --name our-bug --to known").code, 0);
    assert_eq!(replay(), json!(["our-bug", null]));
    assert_eq!(Known::read(&files.path("known/our-bug.json")).unwrap().keys, keys);
}

#[test]
fn a_launch_file_gives_its_values_and_expectations() {
    let files = Files::new();
    let line =
        format!("check add.hip --launch launch.json --compiler clang@23 {ONE_CONFIGURATION}");
    let ended = files.run(&line);
    assert_eq!(ended.code, 0, "{ended:#?}");
    // Only the last work-item of the second group writes this word.
    files.edit("launch.json", "\"127\": 128", "\"127\": 129");
    let ended = files.run(&line);
    assert!(ended.code != 0 && ended.stdout.contains("127"), "{ended:#?}");
}

#[test]
fn an_input_of_a_corpus_replays() {
    let files = Files::new();
    let inputs = inputs_under(&files.path("inputs")).unwrap();
    assert_eq!(Vec::from_iter(inputs.iter().map(|(_, it)| it.bytes().len())), [209]);
    let ended = files.run(&format!("replay inputs --compiler clang@23 {ONE_CONFIGURATION}"));
    assert!(ended.code == 0 && ended.stdout.contains("1 of 1 inputs pass"), "{ended:#?}");
}
