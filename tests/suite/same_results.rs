//! However a campaign is run, split or interrupted, it gives the same verdicts and counts.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::common::{
    self, Ended, ONE_CONFIGURATION, Running, campaign, folder, in_project, path_of, read, results,
    wavesmith,
};

fn options(more: &str) -> String {
    format!("--compiler clang@17 --seed 5 --kernels 32 --batch 4 {ONE_CONFIGURATION} {more}")
}

/// The summary of a run, and the text of each finding.
fn outcome(ended: &Ended) -> (Value, Vec<String>) {
    (
        results(&ended.json()),
        ended.findings().iter().map(|it| read(&path_of(it), "finding.json")).collect(),
    )
}

static UNBROKEN: LazyLock<(Value, Vec<String>)> = LazyLock::new(|| {
    let out = folder();
    let unbroken = outcome(&campaign(&options("--jobs 1"), out.path()));
    assert!(unbroken.1.len() >= 3, "too few findings to compare");
    unbroken
});

#[test]
fn twenty_kills_and_more_jobs_change_nothing() {
    let (out, mut rng) = (folder(), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..20 {
        let running = Running::start(&options("--jobs 2"), out.path());
        std::thread::sleep(Duration::from_millis(rng.random_range(0..2000)));
        running.kill();
    }
    assert_eq!(outcome(&campaign(&options("--jobs 2"), out.path())), *UNBROKEN);
}

#[test]
fn four_shards_merge_into_one_run() {
    let dir = folder();
    let shards = Vec::from_iter((1..=4).map(|it| dir.path().join(it.to_string())));
    for (number, out) in (1..).zip(&shards) {
        let ended = campaign(&options(&format!("--shard {number}/4")), out);
        assert_eq!(ended.json()["kernels"], 8);
    }
    let out = dir.path().join("merged");
    let merge = |parts: &[&PathBuf]| {
        let paths = [&out].into_iter().chain(parts.iter().copied()).map(PathBuf::as_path);
        wavesmith("merge --json --out", &Vec::from_iter(paths))
    };
    let merged = merge(&[&shards[2], &shards[0], &shards[3], &shards[1]]);
    assert_eq!(results(&merged.json()), UNBROKEN.0);
    for finding in merged.findings() {
        assert!(
            path_of(&finding).starts_with(&out) && path_of(&finding).join("report.md").is_file()
        );
    }

    let partial = merge(&[&shards[0], &shards[2]]);
    assert_eq!(partial.json()["shards"]["missing"], json!([2, 4]));
    assert!(
        partial.code != 0 && read(&out, "summary.md").contains("4 shards, these are missing: 2,4.")
    );
    merge(&[&shards[0], &shards[0]]).assert_refused(&["shard 1/4 is both"]);
    merge(&[&shards[0], &dir.path().into()]).assert_refused(&["has no state.json"]);
}

#[test]
fn shards_of_other_compilers_or_settings_are_not_merged() {
    let dir = folder();
    let shard = |name: &str, options: &str| {
        let options = format!("--seed 1 --kernels 1 --oracle crash {ONE_CONFIGURATION} {options}");
        campaign(&options, &dir.path().join(name)).json();
        dir.path().join(name)
    };
    let (out, first) =
        (dir.path().join("merged"), shard("first", "--compiler clang@23 --shard 1/2"));
    for (options, cause) in [
        ("--compiler clang@18 --shard 2/2", "fingerprint"),
        ("--compiler clang@23 --shard 2/2 --opt 1", "--opt"),
        ("--compiler clang@23 --shard 2/3", "--shard"),
    ] {
        let other = shard(cause, options);
        wavesmith("merge --out", &[&out, &first, &other])
            .assert_refused(&[cause, "not shards of one campaign"]);
    }
    assert!(!out.exists());
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_slurm_task_that_is_killed_and_requeued_changes_nothing() {
    let (cluster, out) = (folder(), folder());
    let listeners = [(); 3].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = listeners.map(|it| it.local_addr().unwrap().port().to_string()).join(" ");
    let scripts = in_project("tests/slurm");
    let (unbroken, _) = &*UNBROKEN;
    let words = [cluster.path(), ports.as_ref(), &scripts.join("requeue.sh"), out.path()]
        .map(PathBuf::from);
    let words = Vec::from_iter(
        words.into_iter().chain(options("--coverage off").split_whitespace().map(Into::into)),
    );
    let ended = Ended::of(
        &duct::cmd(scripts.join("cluster.sh"), words)
            .env("WAVESMITH", common::WAVESMITH)
            .env(common::NO_RELEASES, "1"),
    );
    assert_eq!(ended.code, 0, "{ended:#?}");

    assert!(read(out.path(), "logs/shard-2.log").contains("resumed after"));
    let merged: Value = serde_json::from_str(&read(out.path(), "merged/campaign.json")).unwrap();
    assert_eq!(results(&merged), *unbroken);
    assert_eq!(merged["finished"], true);
}
