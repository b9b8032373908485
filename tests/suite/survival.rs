//! What a campaign does about signals, a full disk, a rebuilt compiler and a folder that is not empty.

use std::path::Path;

use nix::sys::signal::Signal;

use crate::common::{
    self, Ended, ONE_CONFIGURATION, Running, campaign, clang, folder, read, results, script,
    wrapper,
};

fn quick(more: &str) -> String {
    format!("--no-reduce --oracle value --jobs 1 {ONE_CONFIGURATION} {more}")
}

fn on_clang_23(more: &str, out: &Path) -> Ended {
    campaign(&quick(&format!("--compiler clang@23 {more}")), out)
}

#[test]
fn a_signal_ends_a_campaign_with_its_reports_and_the_same_command_resumes_it() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let out = folder();
        let running = Running::start(&quick("--compiler clang@23 --time 1h"), out.path());
        on_clang_23("", out.path()).assert_refused(&["another campaign is running"]);
        running.signal(signal);
        let stopped = running.wait();
        assert_ne!(stopped.code, 0);
        let stopped = stopped.json();
        assert_eq!(stopped["finished"], false);
        assert!(read(out.path(), "report.html").contains("unfinished"));

        on_clang_23("--opt 1", out.path()).assert_refused(&["cannot resume", "--opt", "--restart"]);
        campaign(&quick("--compiler clang@18"), out.path()).assert_refused(&["fingerprint"]);
        let resumed = on_clang_23("--cpu-time 1ms", out.path()).json();
        assert_eq!((&resumed["seed"], &resumed["finished"]), (&stopped["seed"], &true.into()));
    }
}

#[test]
fn a_full_disk_loses_nothing() {
    let (whole, out) = (folder(), folder());
    let options = quick("--compiler clang@23 --seed 2 --kernels 32 --batch 16");
    let running = Running::start(&options, out.path());
    let (link, summary) = (out.path().join("link"), out.path().join("campaign.json"));
    std::os::unix::fs::symlink("/dev/full", &link).unwrap();
    std::fs::rename(link, &summary).unwrap();
    running.wait().assert_refused(&["campaign.json", "No space left"]);
    std::fs::remove_file(summary).unwrap();
    let [resumed, unbroken] =
        [&out, &whole].map(|it| results(&campaign(&options, it.path()).json()));
    assert_eq!(resumed, unbroken);
}

#[test]
fn a_compiler_that_changes_stops_the_campaign() {
    let dir = folder();
    let (compiler, out) = (wrapper(&dir.path().join("clang"), 23, ""), dir.path().join("out"));
    let running =
        Running::start(&quick(&format!("--compiler {} --time 1h", compiler.display())), &out);
    std::fs::rename(wrapper(&dir.path().join("rebuilt"), 18, ""), compiler).unwrap();
    running.wait().assert_refused(&["has changed while in use", "--restart"]);
}

#[test]
fn an_earlier_campaign_is_set_aside_and_never_overwritten() {
    let out = folder();
    let first = on_clang_23("--seed 1 --kernels 1", out.path()).json();
    let again = on_clang_23("--seed 1 --kernels 1", out.path()).json();
    assert_eq!((results(&again), &again["untested"]), (results(&first), &first["untested"]));
    on_clang_23("--seed 1 --kernels 2", out.path())
        .assert_refused(&["--kernels is 1 there and 2 now"]);
    assert_eq!(on_clang_23("--seed 1 --kernels 2 --restart", out.path()).json()["kernels"], 2);
    assert_eq!(on_clang_23("--seed 2 --kernels 3", out.path()).json()["kernels"], 3);
    assert!(read(out.path(), "earlier/1/campaign.json").contains("\"kernels\": 1,"));
    assert!(read(out.path(), "earlier/2/campaign.json").contains("\"kernels\": 2,"));

    for name in ["state.json", "campaign.json"] {
        let (file, whole) = (out.path().join(name), read(out.path(), name));
        let newer = whole.replacen('1', "2", 1);
        for (text, cause) in
            [(&whole[..whole.len() / 2], "EOF"), ("{}", "it is not a"), (&newer, "Upgrade")]
        {
            std::fs::write(&file, text).unwrap();
            on_clang_23("--restart", out.path()).assert_refused(&[name, cause]);
            common::wavesmith("merge --out", &[folder().path(), out.path()])
                .assert_refused(&[name, cause]);
            assert_eq!(read(out.path(), name), text);
        }
        std::fs::write(&file, whole).unwrap();
    }

    let foreign = folder();
    std::fs::write(foreign.path().join("summary.md"), "mine").unwrap();
    on_clang_23("", foreign.path()).assert_refused(&["summary.md", "would be overwritten"]);
}

#[test]
fn a_campaign_that_fails_its_self_test_does_not_start() {
    // A compiler that corrects the planted fault leaves the oracles nothing to see.
    let dir = folder();
    let body = format!("sed 's/t + 2;/t + 1;/' | '{}' \"$@\"", clang(23).path().display());
    let compiler = script(&dir.path().join("clang"), &body);
    campaign(
        &quick(&format!("--kernels 1 --compiler {}", compiler.display())),
        &dir.path().join("out"),
    )
    .assert_refused(&["self-test", "no oracle saw it"]);
}
