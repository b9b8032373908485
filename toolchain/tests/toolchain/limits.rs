//! Compilers that hang, grow or are killed.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use tempfile::TempDir;
use wavesmith_toolchain::{FailureKind, Limits};

use super::*;

/// A folder with the mock that misbehaves on request.
fn mock_dir() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    symlink(mock("clang"), dir.path().join("clang")).unwrap();
    symlink(clang(17).path(), dir.path().join("real")).unwrap();
    dir
}

fn mock_in(dir: &Path, time: Duration) -> Compiler {
    compiler(dir.join("clang")).with_limits(Limits { time, ..Limits::default() })
}

fn kind_of_failure(compiler: &Compiler, source: &str) -> FailureKind {
    compiler.emit_ir(source, &Config::default()).unwrap().unwrap_err().kind
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        holds()
    });
    assert!(held, "{what}");
}

fn recorded_pids(dir: &Path) -> Vec<String> {
    let pids = fs::read_to_string(dir.join("pids")).unwrap_or_default();
    pids.split_whitespace().map(Into::into).collect()
}

fn assert_all_end(pids: &[String]) {
    for pid in pids {
        // A zombie has ended; not every container's first process collects them.
        let stat = format!("/proc/{pid}/stat");
        eventually("it ends", || fs::read_to_string(&stat).map_or(true, |s| s.contains(") Z ")));
    }
}

#[test]
fn a_sleeping_compiler_times_out_and_takes_its_children_along() {
    let dir = mock_dir();
    let compiler = mock_in(dir.path(), Duration::from_millis(300));
    assert_eq!(kind_of_failure(&compiler, "mock hang"), FailureKind::Timeout);
    let pids = recorded_pids(dir.path());
    assert_eq!(pids.len(), 2);
    assert_all_end(&pids);
}

#[test]
fn temporary_files_that_a_compiler_leaves_are_removed() {
    let dir = mock_dir();
    let output = mock_in(dir.path(), Limits::default().time).run([""; 0], b"mock litter").unwrap();
    assert!(output.success(), "{output:?}");
    assert!(!Path::new(output.text().trim()).exists(), "{output:?}");
}

#[test]
fn a_spinning_compiler_times_out() {
    let dir = mock_dir();
    let compiler = mock_in(dir.path(), Duration::from_secs(1));
    assert_eq!(kind_of_failure(&compiler, "mock spin"), FailureKind::Timeout);
}

#[test]
fn a_real_compiler_is_held_to_both_limits() {
    let limited = |limits| clang(23).with_limits(limits);
    let slow = limited(Limits { time: Duration::from_secs(1), ..Limits::default() });
    let endless = "constexpr int f(int n) { return n ? f(n - 1) + f(n - 1) : 0; } int x = f(60);";
    let failure = slow.emit_ir(endless, &with_flags("-fconstexpr-steps=4000000000")).unwrap();
    assert_eq!(failure.unwrap_err().kind, FailureKind::Timeout);

    let small = limited(Limits { memory: 200 << 20, ..Limits::default() });
    let huge = "__attribute__((device)) int a[1 << 28] = {[(1 << 28) - 1] = 1};";
    assert_eq!(kind_of_failure(&small, huge), FailureKind::OutOfMemory);
}

#[test]
fn a_kill_from_outside_is_not_the_compilers_fault() {
    let dir = mock_dir();
    let compiler = mock_in(dir.path(), Limits::default().time);
    let run = |source| compiler.emit_ir(source, &Config::default());
    assert_eq!(run("mock killed once").unwrap().unwrap(), "; survived\n".into());
    assert!(matches!(run("mock killed"), Err(Error::Killed { signal: "SIGKILL", .. })));
}

#[test]
fn a_compiler_dies_with_its_parent() {
    if let Some(dir) = child_dir() {
        kind_of_failure(&mock_in(&dir, Limits::default().time), "mock wait");
        return;
    }
    let dir = mock_dir();
    let parent = this_test_as_child(dir.path()).unchecked().start().unwrap();
    eventually("the mock starts", || !recorded_pids(dir.path()).is_empty());
    parent.kill().unwrap();
    parent.wait().unwrap();
    assert_all_end(&recorded_pids(dir.path()));
}

#[test]
fn a_compiler_that_vanishes_is_a_fault_of_the_set_up() {
    let dir = mock_dir();
    let compiler = mock_in(dir.path(), Limits::default().time);
    for file in ["real", "clang"] {
        fs::remove_file(dir.path().join(file)).unwrap();
        assert!(matches!(compiler.emit_ir("", &Config::default()), Err(Error::Run { .. })));
    }
}
