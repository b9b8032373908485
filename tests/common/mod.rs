//! What the tests of the command share. They run the real binary on real compilers, which they
//! install on first use.

#![allow(dead_code, reason = "each test crate uses its own part")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde_json::Value;
use wavesmith::{Axes, Matrix, Point};
use wavesmith_toolchain::{Compiler, Config, Silent, Store};

pub const WAVESMITH: &str = env!("CARGO_BIN_EXE_wavesmith");

/// Narrows the matrix to one configuration, for tests that are not about the matrix.
pub const ONE_CONFIGURATION: &str = "--arch gfx90a --host linux --fp-atomics safe";

pub fn clang(major: u32) -> Compiler {
    let spec = format!("clang@{major}").parse().expect("a release");
    Store::user().and_then(|store| store.resolve(&spec, &Silent)).expect("a compiler")
}

pub fn point(major: u32, config: Config) -> Point {
    let matrix = Matrix::new(vec![clang(major)], Axes::default()).expect("a matrix");
    matrix.points(&[config]).swap_remove(0)
}

/// How a run of the command ended.
#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn of(command: &duct::Expression) -> Self {
        let output = command.stdout_capture().stderr_capture().unchecked().run().expect("a start");
        Self {
            code: output.status.code().expect("an exit, not a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().expect("a list of findings").clone()
    }

    /// Asserts exit code 2, no output, and a message that holds each of `phrases`.
    #[track_caller]
    pub fn assert_refused(&self, phrases: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{self:#?}");
        assert!(phrases.iter().all(|phrase| self.stderr.contains(phrase)), "{self:#?}");
    }
}

/// The command with the words of `line`, then `paths`.
pub fn command(line: &str, paths: &[&Path]) -> duct::Expression {
    let words = line.split_whitespace().map(OsStr::new);
    duct::cmd(WAVESMITH, words.chain(paths.iter().map(|it| it.as_os_str())))
}

pub fn wavesmith(line: &str, paths: &[&Path]) -> Ended {
    Ended::of(&command(line, paths))
}

/// Runs a campaign with `options` into `out`, and has it print JSON.
pub fn campaign(options: &str, out: &Path) -> Ended {
    wavesmith(&format!("run --json {options} --out"), &[out])
}

pub fn folder() -> tempfile::TempDir {
    tempfile::tempdir().expect("a temporary folder")
}

/// The folder of a finding of a campaign's JSON.
pub fn path_of(finding: &Value) -> PathBuf {
    finding["path"].as_str().expect("a path").into()
}
