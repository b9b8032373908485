//! A campaign ends at its limits whatever its compiler does, and loses nothing by it. The compilers
//! here would sleep for hours, so a limit that does not hold shows as a test that never ends.

use std::path::Path;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::common::{
    ONE_CONFIGURATION, Running, TINY, campaign, filtering, folder, path_of, read, wavesmith,
};

fn options(compiler: &Path, more: &str) -> String {
    format!("{TINY} {ONE_CONFIGURATION} --compiler {} {more}", compiler.display())
}

#[test]
fn a_compiler_that_hangs_on_one_batch_does_not_hold_up_the_others_or_pass() {
    let dir = folder();
    let compiler = filtering(dir.path(), 23, r#"grep -q 'namespace k0 ' "$input" && sleep 10000"#);
    let options =
        options(&compiler, "--kernels 6 --time 10s --oracle crash").replace("--jobs 1", "--jobs 2");
    let ended = campaign(&options, &dir.path().join("out"));
    assert_eq!(ended.code, 3, "{ended:#?}");
    assert!(ended.json()["stalled"].as_str().unwrap().contains("kernels 0 to 1"), "{ended:#?}");
    assert!(ended.stderr.contains(" checked, "), "no progress was shown: {ended:#?}");
}

#[test]
fn a_compiler_that_hangs_before_the_first_kernel_is_inconclusive() {
    let dir = folder();
    let compiler = filtering(dir.path(), 23, "sleep 10000");
    let ended = campaign(&options(&compiler, "--cpu-time 1s"), &dir.path().join("out"));
    assert!(ended.code == 3 && ended.stderr.contains("checked no kernel"), "{ended:#?}");
}

#[test]
fn triage_that_a_signal_cuts_short_is_shown_unreduced_and_resumed() {
    let dir = folder();
    let (asleep, awake) = (dir.path().join("asleep"), dir.path().join("awake"));
    // It miscompiles everything, and at first sleeps on a kernel that is alone, as in triage.
    let body = format!(
        r#"sed -i -E 's/(out[0-9]+\[[gt]\] = )(.*);/\1(\2) + 1;/' "$input"
        [ ! -e '{}' ] && grep -q 'void k(' "$input" && grep -q 'buf[0-9]' "$input" && touch '{}' && sleep 10000"#,
        awake.display(),
        asleep.display()
    );
    let (compiler, out) = (filtering(dir.path(), 23, &body), dir.path().join("out"));
    let options = options(&compiler, "--kernels 1 --oracle value");
    let running = Running::start(&options, &out);
    wait_until(|| asleep.exists());
    running.signal(Signal::SIGTERM);
    let stopped = running.wait();
    let [finding] = &stopped.findings()[..] else { panic!("{stopped:#?}") };
    assert_eq!((stopped.code, &finding["awaits_triage"]), (3, &true.into()));
    assert!(read(&out, "summary.md").contains("| unreduced |"));
    assert!(read(&path_of(finding), "report.md").contains("The kernel is not reduced."));

    std::fs::write(awake, "").unwrap();
    assert_eq!(wavesmith("replay", &[&out]).code, 1);
    let resumed = campaign(&options, &out);
    let [reduced] = &resumed.findings()[..] else { panic!("{resumed:#?}") };
    assert_eq!((resumed.code, &resumed.json()["kernels"]), (1, &1.into()));
    assert!(read(&path_of(reduced), "finding.json").contains(r#""reduced": true"#));
    assert!(!path_of(finding).exists());
}

#[test]
fn a_second_signal_ends_what_a_wrapper_has_started() {
    let dir = folder();
    let file = dir.path().join("child");
    let body = format!(
        r#"grep -q 'namespace k0' "$input" && {{ sleep 10000 & echo $! > '{}'; wait; }}"#,
        file.display()
    );
    let compiler = filtering(dir.path(), 23, &body);
    let running =
        Running::start(&options(&compiler, "--kernels 2 --oracle crash"), &dir.path().join("out"));
    let child = || std::fs::read_to_string(&file).ok()?.trim().parse().ok().map(Pid::from_raw);
    wait_until(|| child().is_some());
    running.signal(Signal::SIGTERM);
    running.signal(Signal::SIGINT);
    let child = child().unwrap();
    let is_zombie = || {
        std::fs::read_to_string(format!("/proc/{child}/stat")).is_ok_and(|it| it.contains(") Z "))
    };
    wait_until(|| kill(child, None).is_err() || is_zombie());
    assert!(!dir.path().join("out/report.html").exists(), "it stopped gracefully");
    running.kill();
}

fn wait_until(holds: impl Fn() -> bool) {
    while !holds() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
