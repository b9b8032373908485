//! What the tests of the command share. They run the real binary on real compilers, which they
//! install on first use.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use wavesmith_campaign::Schedule;
use wavesmith_generator::shrink::Case;
use wavesmith_runner::{Axes, Builder, GeneratedKernel, Matrix, Program};
use wavesmith_toolchain::{Compiler, Config, Silent, Store};
use wavesmith_triage::{Failing, Finding};

pub const WAVESMITH: &str = env!("CARGO_BIN_EXE_wavesmith");

/// Keeps results from depending on which other releases happen to be installed.
pub const NO_RELEASES: &str = "WAVESMITH_NO_RELEASES";

/// Narrows the matrix to one configuration, for tests that are not about the matrix.
pub const ONE_CONFIGURATION: &str = "--arch gfx90a --host linux --fp-atomics safe";

/// Makes a campaign as cheap as it can be, for tests that are not about its kernels.
pub const TINY: &str =
    "--seed 1 --batch 2 --statements 3 --opt 2 --jobs 1 --axis all=off --without images";

/// A file or folder of the repository.
pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn compiler(spec: &str) -> Compiler {
    let spec = spec.parse().expect("a release or a path");
    Store::user().and_then(|store| store.resolve(&spec, &Silent)).expect("a compiler")
}

pub fn clang(major: u32) -> Compiler {
    compiler(&format!("clang@{major}"))
}

/// The default matrix of one compiler.
pub fn matrix(compiler: Compiler) -> Matrix {
    Matrix::new(vec![compiler], Axes::default()).expect("a matrix")
}

pub fn builder(major: u32, config: Config) -> Builder {
    matrix(clang(major)).builders(&[config]).swap_remove(0)
}

/// The first kernels of seed 1, as a campaign on `compiler` draws them.
pub fn first_kernels(compiler: Compiler, count: u64) -> Vec<GeneratedKernel> {
    let matrix = matrix(compiler);
    let schedule = Schedule::new(&matrix).expect("a schedule");
    (0..count).map(|index| schedule.draw(1, index)).collect()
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
    duct::cmd(WAVESMITH, words.chain(paths.iter().map(|it| it.as_os_str()))).env(NO_RELEASES, "1")
}

pub fn wavesmith(line: &str, paths: &[&Path]) -> Ended {
    Ended::of(&command(line, paths))
}

/// Runs a campaign with `options` into `out`, and has it print JSON.
pub fn campaign(options: &str, out: &Path) -> Ended {
    wavesmith(&format!("run --json {} --out", untraced(options)), &[out])
}

/// Reading the compiler's blocks would take longer than most tests' kernels, so a test has to ask for it.
fn untraced(options: &str) -> String {
    let asks = ["--coverage", "--aim"].iter().any(|it| options.contains(it));
    if asks { options.into() } else { format!("{options} --coverage off") }
}

/// All of a summary that must not depend on how its campaign was run.
pub fn results(summary: &Value) -> Value {
    let findings = summary["findings"].as_array().expect("a list of findings").iter();
    let findings = Vec::from_iter(findings.map(|it| json!([it["id"], it["count"], it["known"]])));
    let counts = [
        "kernels",
        "checked",
        "inconclusive",
        "configurations",
        "inconclusive_reasons",
        "coverage",
    ];
    json!([findings, counts.map(|it| &summary[it])])
}

/// Writes a shell script that can be run.
pub fn script(file: &Path, body: &str) -> PathBuf {
    fs_err::write(file, format!("#!/bin/sh\n{body}\n")).expect("a script");
    fs_err::set_permissions(file, Permissions::from_mode(0o755)).expect("a script");
    file.into()
}

/// A script that stands for a release of clang.
pub fn wrapper(file: &Path, major: u32, more: &str) -> PathBuf {
    script(file, &format!("exec '{}' \"$@\" {more}", clang(major).path().display()))
}

/// A `clang` in `dir` that runs the shell commands `before` on each input that it is to compile, in the file
/// `$input`, and then hands that to a release of clang.
pub fn filtering(dir: &Path, major: u32, before: &str) -> PathBuf {
    let real = format!("exec '{}' \"$@\"", clang(major).path().display());
    let probes = r#"*" -### "* | *" --print-targets "* | *" -fsyntax-only "*"#;
    let save = r#"input=$(mktemp) && cat > "$input""#;
    script(
        &dir.join("clang"),
        &format!(
            "case \" $* \" in {probes}) {real} ;; esac\n{save}\n{before}\n{real} < \"$input\""
        ),
    )
}

/// A campaign in the background, which has got as far as its first batch.
pub struct Running {
    child: Child,
    stderr: BufReader<ChildStderr>,
}

impl Running {
    pub fn start(options: &str, out: &Path) -> Self {
        let mut command = Command::new(WAVESMITH);
        command.env(NO_RELEASES, "1");
        command.args(["run", "--json", "--out"]).arg(out);
        command.args(untraced(options).split_whitespace());
        let mut child =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("a start");
        let mut stderr = BufReader::new(child.stderr.take().expect("a pipe"));
        let said = stderr.by_ref().lines().map_while(Result::ok).find(|it| it.starts_with("Seed "));
        assert!(said.is_some(), "it ended before it began: {options}");
        Self { child, stderr }
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).expect("a live process");
    }

    pub fn kill(mut self) {
        self.child.kill().and_then(|()| self.child.wait()).expect("a kill");
    }

    pub fn wait(mut self) -> Ended {
        let output = self.child.wait_with_output().expect("an end");
        Ended {
            code: output.status.code().expect("an exit, not a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: std::io::read_to_string(&mut self.stderr).expect("text"),
        }
    }
}

pub fn folder() -> tempfile::TempDir {
    tempfile::tempdir().expect("a temporary folder")
}

/// The folder of a finding of a campaign's JSON.
pub fn path_of(finding: &Value) -> PathBuf {
    finding["path"].as_str().expect("a path").into()
}

/// The kernel and inputs of this name in `tests/cases`.
pub fn case(name: &str) -> Case {
    serde_json::from_str(&read(&in_project("tests/cases"), &format!("{name}.json")))
        .expect("a case")
}

/// A small kernel of `tests/cases` that breaks a rule in one release and not in another.
pub struct Bug {
    pub case: &'static str,
    pub rule: &'static str,
    pub bad: u32,
    pub good: u32,
    pub config: Config,
}

impl Bug {
    pub fn new(case: &'static str, rule: &'static str, bad: u32, good: u32) -> Self {
        Self { case, rule, bad, good, config: Config::default() }
    }

    pub fn with(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// Its finding, as a campaign would have it after reduction.
    pub fn finding(&self) -> (Finding, Builder) {
        let case = case(self.case);
        let builder = builder(self.bad, self.config.clone());
        let symptoms = builder.run(&case).expect("a verdict").symptoms;
        let symptom = symptoms.iter().find(|it| it.rule.name.to_string() == self.rule).cloned();
        let symptom = symptom.unwrap_or_else(|| panic!("no {}: {symptoms:#?}", self.rule));
        let failing =
            Failing { builder: builder.clone(), program: Program::Generated(case), symptom };
        let others = [builder.clone(), self::builder(self.good, self.config.clone())];
        let mut finding = failing.diagnose(true).expect("a cause");
        wavesmith_triage::survey(std::slice::from_mut(&mut finding), &others).expect("outcomes");
        (finding, builder)
    }

    /// Writes its whole folder.
    pub fn report(&self, folder: &Path) {
        let (finding, builder) = self.finding();
        wavesmith_report::write(&finding, &builder, folder).expect("a report");
    }
}

pub fn read(folder: &Path, file: &str) -> String {
    fs_err::read_to_string(folder.join(file)).expect("a file of the folder")
}

/// Runs `check` with `options` on a file, and on a launch file if there is one.
pub fn check(options: &str, file: &Path, launch: Option<&Path>) -> Ended {
    match launch {
        Some(launch) => wavesmith(&format!("check {options} --launch"), &[launch, file]),
        None => wavesmith(&format!("check {options}"), &[file]),
    }
}

/// Runs `check` in one configuration of clang 23, on a new file with this name and text.
pub fn check_text(
    options: &str,
    name: &str,
    text: impl AsRef<[u8]>,
    launch: Option<&str>,
) -> Ended {
    let folder = folder();
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).expect("a file");
        folder.path().join(name)
    };
    let launch = launch.map(|it| write("launch.json", it.as_bytes()));
    let options = format!("--compiler clang@23 {ONE_CONFIGURATION} {options}");
    check(&options, &write(name, text.as_ref()), launch.as_deref())
}
