//! The compiler's own coverage: how it is shown, aimed at and used.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use wavesmith_campaign::corpus::FuzzInput;
use wavesmith_campaign::fuzzer::Fuzzer;
use wavesmith_campaign::fuzzer::server::Feedback;
use wavesmith_campaign::harness::Harness;
use wavesmith_runner::Steering;
use wavesmith_triage::known::KnownList;

use crate::common::{
    Ended, ONE_CONFIGURATION, Running, TINY, campaign, clang, command, folder, matrix, read,
    results, script, wavesmith,
};

fn run(options: &str, out: &Path) -> Ended {
    campaign(&format!("--compiler clang@23 {ONE_CONFIGURATION} {TINY} {options}"), out)
}

fn blocks(ended: &Ended) -> Value {
    ended.json()["coverage"]["compiler"].clone()
}

fn count(value: &Value) -> u64 {
    value.as_u64().expect("a count")
}

#[test]
fn blocks_are_counted_by_pass_and_add_up_across_shards_and_nights() {
    let dir = folder();
    let [first, second, merged, later] =
        ["1", "2", "merged", "later"].map(|it| dir.path().join(it));
    let shard = |number, out| {
        blocks(&run(&format!("--coverage measure --kernels 4 --shard {number}/2"), out))
    };
    let (one, two) = (shard(1, &first), shard(2, &second));
    let reached_in = |file| {
        let passes = one["passes"].as_array().unwrap();
        count(&passes.iter().find(|it| it["file"] == file).expect(file)["reached"])
    };
    // Only RDNA needs `s_delay_alu`, but every pass is registered.
    assert!(reached_in("SIFoldOperands.cpp") > 5 * reached_in("AMDGPUInsertDelayAlu.cpp"));
    assert!(read(&first, "report.html").contains("Never entered:"));

    let both = blocks(&wavesmith("merge --json --out", &[&merged, &first, &second]));
    let [one, two, both] = [one, two, both].map(|it| count(&it["reached"]));
    assert!(one.max(two) < both && both < one + two, "{one} and {two} gave {both}");

    let options = format!("--coverage measure --kernels 1 --baseline {}", merged.display());
    let night = blocks(&run(&options, &later));
    assert!(count(&night["reached"]) < both && count(&night["reached_ever"]) >= both, "{night}");
}

#[test]
fn a_guided_campaign_is_the_same_with_more_jobs_and_after_a_kill() {
    let options = |more: &str| {
        let kernels = "--seed 1 --kernels 48 --batch 2 --statements 6 --opt 2 --aim SIFoldOperands";
        format!("--compiler clang@23 {ONE_CONFIGURATION} {kernels} --oracle crash {more}")
    };
    let (whole, killed, unguided) = (folder(), folder(), folder());
    let expected = results(&campaign(&options("--jobs 1"), whole.path()).json());
    let running = Running::start(&options("--jobs 2"), killed.path());
    std::thread::sleep(Duration::from_secs(3));
    running.kill();
    assert_eq!(results(&campaign(&options("--jobs 9"), killed.path()).json()), expected);

    let corpus = |out: &Path| {
        let files = out.join("coverage-corpus").read_dir().unwrap();
        BTreeSet::from_iter(files.map(|it| it.unwrap().file_name()))
    };
    assert!(corpus(whole.path()).len() > 2 && corpus(whole.path()) == corpus(killed.path()));
    let measured = campaign(&options("--coverage measure"), unguided.path());
    assert_ne!(results(&measured.json()), expected);
}

#[test]
fn a_run_is_inconclusive_if_nothing_in_its_aim_ran() {
    let dir = folder();
    let patch = dir.path().join("change.patch");
    let aim_at = |file: &str, function: &str| {
        let text = format!("--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@ bool {function}(\n+  f();\n");
        fs_err::write(&patch, text).unwrap();
        run(
            &format!("--kernels 2 --restart --aim-patch {}", patch.display()),
            &dir.path().join("out"),
        )
    };
    let hit = aim_at("SIISelLowering.cpp", "SITargetLowering::LowerFormalArguments");
    assert_eq!((hit.code, &blocks(&hit)["entered"]), (0, &json!(1)), "{hit:#?}");

    let missed = aim_at("R600ISelLowering.cpp", "R600TargetLowering::LowerOperation");
    assert_eq!(missed.code, 3, "{missed:#?}");
    assert_eq!(blocks(&missed)["never_entered"], json!(["R600TargetLowering::LowerOperation"]));

    run("--kernels 2 --aim NoSuchPass", &dir.path().join("none"))
        .assert_refused(&["--aim NoSuchPass matches no function"]);
}

#[test]
fn a_compiler_that_cannot_be_traced_is_tested_without_coverage() {
    let dir = folder();
    let body = format!("'{}' \"$@\"\nexit $?", clang(23).path().display());
    let wrapper = script(&dir.path().join("clang"), &body);
    let run = |options: &str| {
        let common = format!("--kernels 2 --restart {ONE_CONFIGURATION} {TINY}");
        let out = dir.path().join("out");
        campaign(&format!("--compiler {} {common} {options}", wrapper.display()), &out)
    };
    let plain = run("--coverage guide");
    assert_eq!((plain.code, blocks(&plain)), (0, Value::Null), "{plain:#?}");
    assert!(plain.json()["untested"].to_string().contains("was not measured"), "{plain:#?}");
    assert_eq!(run("--aim SIFoldOperands").code, 3);
}

#[test]
fn the_fuzzers_mutants_replay_alone_and_report_each_block_once() {
    let (matrix, known) = (matrix(clang(23)), KnownList::default());
    let steering = Steering { statements: Some(4), ..Steering::default() };
    let mut fuzzer = Fuzzer::new(Harness::new(&matrix, &steering, &known).unwrap()).unwrap();
    let (mut input, mut reached, mut finders) = (FuzzInput::from(&[7; 99][..]), BTreeSet::new(), 0);
    for seed in 0..12 {
        input = fuzzer.mutate(input, 4096, seed).unwrap();
        let tested = fuzzer.test(&input).unwrap();
        assert_eq!(tested.checked.executed, fuzzer.harness.check(&input).unwrap().executed);
        finders += usize::from(!tested.blocks.is_empty());
        assert!(tested.blocks.into_iter().all(|it| reached.insert(it)));
    }
    assert!(finders > 2, "{finders}");
}

#[test]
fn the_fuzz_server_saves_a_new_finding_and_says_whether_to_stop() {
    let out = folder();
    let artifact = out.path().join("crash-1");
    // Nearly every kernel with a ballot is wrong on this release for Windows.
    let options = "--compiler clang@17 --host windows --focus ballot --statements 6 --no-known";
    let test = |byte: u8| {
        let input = Vec::from_iter((0..200).map(|at: u8| at.wrapping_mul(at).wrapping_add(byte)));
        json!({ "test": { "input": input, "artifact": artifact } }).to_string() + "\n"
    };
    let server = command("fuzz-server", &[]).env("WAVESMITH_OPTIONS", options);
    let ended = Ended::of(&server.stdin_bytes(String::from_iter((0..8).map(test))));
    let answers = Vec::from_iter(
        ended.stdout.lines().skip(1).map(|it| serde_json::from_str::<Feedback>(it).unwrap()),
    );
    assert_eq!((ended.code, answers.len()), (0, 8), "{ended:#?}");
    assert!(answers.iter().any(|it| it.is_fatal) && !answers[0].counters.is_empty(), "{ended:#?}");
    assert!(answers.iter().all(|it| !(it.is_fatal && it.is_worth_mutating)));
    assert!(artifact.is_file() && out.path().join("crash-1.finding/finding.json").is_file());
}
