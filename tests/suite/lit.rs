//! The lit tests under `corpus/findings`, run with FileCheck on bad and good compilers.
//!
//! `WAVESMITH_LIT_COMPILER` names one more compiler to try, such as a build of LLVM's main branch, and
//! `WAVESMITH_LIT_FINDINGS` names another folder of findings.

use std::env;
use std::path::{Path, PathBuf};

use wavesmith_oracle::{Artifacts, Stage};
use wavesmith_runner::{Builder, Outcome};
use wavesmith_toolchain::{Compiler, Config, Ir, Lang, RELEASES};
use wavesmith_triage::Finding;

use crate::common::{Ended, clang, compiler, folder, in_project, matrix};

const FILECHECK: &str = "FileCheck-22";

/// How a lit test ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Lit {
    Passes,
    /// A directive failed on output that has the kernel.
    CheckFails,
    /// The tool crashed, or gave up on valid input.
    ToolFails,
    /// The tool did not understand its input or its options, or FileCheck its directives.
    Broken(String),
}

/// Runs the RUN line of `test` as lit would, without the words `left_out`.
pub fn lit(test: &Path, compiler: &Compiler, left_out: &[String]) -> Lit {
    let text = fs_err::read_to_string(test).expect("a test");
    let (_, line) = text.lines().find_map(|it| it.split_once("RUN: ")).expect("a RUN line");
    let line = line.strip_suffix(" | FileCheck %s").expect("a pipe to FileCheck");
    let words = Vec::from_iter(line.split(' ').filter(|it| !left_out.iter().any(|out| out == it)));
    let printed = run_tool(&words, test, compiler);
    if printed.code != 0 {
        // A message about the input has its line and column.
        let is_refusal = |it: &str| {
            let is_syntax = it.split(':').filter(|it| it.parse::<u32>().is_ok()).count() >= 2
                && it.contains(": error:")
                && !it.contains("<unknown>");
            is_syntax || it.to_lowercase().contains("unknown ") || it.contains("not found")
        };
        let refusal = printed.stderr.lines().find(|it| is_refusal(it));
        return refusal.map_or(Lit::ToolFails, |it| Lit::Broken(it.into()));
    }
    let checked = Ended::of(&duct::cmd!(FILECHECK, test).stdin_bytes(printed.stdout));
    let complaint = checked.stderr.lines().next().unwrap_or_default();
    match checked.code {
        0 => Lit::Passes,
        1 if !complaint.contains("CHECK-LABEL") => Lit::CheckFails,
        _ => Lit::Broken(complaint.into()),
    }
}

/// Where a toolchain has no `llc` or `opt`, its clang runs the same passes.
fn run_tool(words: &[&str], test: &Path, compiler: &Compiler) -> Ended {
    let value = |option: &str| words.iter().find_map(|it| it.strip_prefix(option));
    let config = Config {
        arch: value("-mcpu=").map_or(Config::default().arch, |it| it.parse().expect("a GPU")),
        ..Config::default()
    };
    let mut rest = words[1..].join(" ");
    let program = match (words[0], compiler.tool(words[0])) {
        ("%clang_cc1", _) => {
            rest.insert_str(0, "-cc1 ");
            compiler.path().into()
        }
        ("%clang" | "%clangxx", _) => {
            let lang = if words[0] == "%clang" { Lang::HipApi } else { Lang::Sycl };
            let locations = compiler.locations(&Config { lang, ..config });
            rest.insert_str(0, &format!("{} ", locations.join(" ")));
            compiler.path().into()
        }
        (_, Some(tool)) => tool,
        ("llc", None) => {
            rest = llc_as_clang(words);
            compiler.path().into()
        }
        _ => {
            let passes = words.iter().find_map(|it| it.trim_matches('\'').strip_prefix("-passes="));
            return opt_as_clang(passes.expect("a pass"), test, compiler, &config);
        }
    };
    for name in ["clang-offload-bundler", "llvm-dis"] {
        let path = compiler.tool(name).unwrap_or_default();
        rest = rest.replace(name, &path.display().to_string());
    }
    let (rest, scratch) = (rest.replace("%s", r#""$1""#).replace("%t", r#""$2"/t"#), folder());
    let script = format!(r#"ulimit -c 0; "$0" {rest}; exit"#);
    Ended::of(&duct::cmd!("bash", "-o", "pipefail", "-c", script, program, test, scratch.path()))
}

fn llc_as_clang(words: &[&str]) -> String {
    let translate = |word: &&str| match word.split_once('=').unwrap_or((word, "")) {
        ("-mtriple", triple) => format!("--target={triple}"),
        ("-mattr", feature) => format!("-Xclang -target-feature -Xclang {feature}"),
        ("-mcpu" | "-O0" | "-O1" | "-O2" | "-O3" | "<" | "%s", _) => (*word).into(),
        _ => format!("-mllvm {word}"),
    };
    let options = Vec::from_iter(words[1..].iter().map(translate)).join(" ");
    format!(
        "-x ir -nogpulib -fno-crash-diagnostics -Xclang -disable-llvm-passes -S -o - - {options}"
    )
}

fn opt_as_clang(passes: &str, test: &Path, compiler: &Compiler, config: &Config) -> Ended {
    let name = passes.split('<').next().unwrap_or_default();
    let variants = compiler.variants_of_pass(config, name).expect("a pipeline");
    let Some(pass) = variants.iter().find(|it| it.spelling == passes).or(variants.first()) else {
        return Ended { code: 1, stdout: String::new(), stderr: format!("unknown pass {name}") };
    };
    let text = fs_err::read_to_string(test).expect("a test");
    match compiler.run_pass(&text, config, pass).expect("a compile") {
        Ok(ir) => Ended { code: 0, stdout: ir.to_string(), stderr: String::new() },
        Err(failure) => Ended { code: 1, stdout: String::new(), stderr: failure.stderr },
    }
}

fn stored_tests() -> Vec<PathBuf> {
    let named = env::var_os("WAVESMITH_LIT_FINDINGS").map(PathBuf::from);
    let folders = fs_err::read_dir(named.unwrap_or_else(|| in_project("corpus/findings")));
    let folders = folders.expect("a folder").map(|it| it.expect("an entry").path());
    let files =
        folders.flat_map(|it| ["test.ll", "test.hip", "test.cpp"].map(|name| it.join(name)));
    let mut tests = Vec::from_iter(files.filter(|it| it.exists()));
    tests.sort();
    tests
}

fn builder(finding: &Finding, compiler: &Compiler) -> Builder {
    matrix(compiler.clone()).builders(std::slice::from_ref(&finding.config)).swap_remove(0)
}

/// Whether `compiler` has the bug of `finding`, by the oracles.
fn outcome(finding: &Finding, compiler: &Compiler) -> Outcome {
    match finding.program.run(&builder(finding, compiler)) {
        Ok(verdict) => Outcome::of_fix(&verdict, &finding.symptom),
        Err(error) => Outcome::Inconclusive(error.to_string()),
    }
}

/// Whether the oracles see the back end of `compiler` get the IR of `test` wrong. A release may pass
/// the kernel only because its optimiser makes other IR of it.
fn miscompiles(finding: &Finding, compiler: &Compiler, test: &str) -> bool {
    let (builder, ir) = (builder(finding, compiler), Ir::from(test));
    let Ok(Ok(runner)) = finding.program.runner(&builder) else { return false };
    let build = compiler.finish_build(Ok(ir), &builder.config).expect("a compile");
    let symptoms = runner.check(&Artifacts::new(runner.symbol(), build)).symptoms;
    symptoms.iter().any(|it| it.stage == Stage::Isa)
}

/// What is wrong with `test`. It also prints a line of results.
fn faults(test: &Path, extra: Option<&Compiler>) -> Vec<String> {
    let (folder, mut faults) = (test.parent().expect("a folder"), Vec::new());
    // A bug that only `check` can show has no stored finding, and is one of the newest release.
    let finding = folder.join(Finding::FILE).exists().then(|| Finding::load(folder).expect("JSON"));
    let bad =
        finding.as_ref().map_or_else(|| clang(*RELEASES.end()), |it| compiler(&it.compiler.name));
    let text = fs_err::read_to_string(test).expect("a test");
    let has_pattern = text.lines().any(|it| it.contains(" CHECK") && !it.contains("-LABEL"));
    let on_bad = lit(test, &bad, &[]);
    if on_bad != if has_pattern { Lit::CheckFails } else { Lit::ToolFails } {
        faults.push(format!("{}: {on_bad:?} with {}", test.display(), bad.name()));
    }
    print!("{}: {on_bad:?} with {}", folder.display(), bad.name());
    if let Some(finding) = finding.filter(|it| it.config.lang != Lang::Sycl) {
        let good = RELEASES.rev().map(clang);
        let good = good.filter(|it| outcome(&finding, it) == Outcome::Passes);
        let is_for_llc = text.contains("RUN: llc ");
        let good = good.filter(|it| !(is_for_llc && miscompiles(&finding, it, &text)));
        let mut tried = Vec::new();
        let passes = good.map(|it| (lit(test, &it, &[]), it)).any(|(ended, compiler)| {
            tried.push(format!("{ended:?} with {}", compiler.name()));
            ended == Lit::Passes
        });
        print!("; good: {}", tried.join(", "));
        if !passes && !tried.is_empty() {
            faults.push(format!("{}: {}", test.display(), tried.join(", ")));
        }
        if let Some(extra) = extra {
            let (kernel, ended) = (outcome(&finding, extra), lit(test, extra, &[]));
            print!("; {}: the kernel {kernel}, {ended:?}", extra.name());
            if kernel == Outcome::Passes && ended != Lit::Passes {
                faults.push(format!("{}: {ended:?} with {}", test.display(), extra.name()));
            }
        }
    }
    println!();
    faults
}

#[test]
#[ignore = "slow tier: needs llvm-22-tools, DPC++ and every release of clang"]
fn each_stored_test_fails_on_its_bad_compiler_and_passes_on_a_good_one() {
    let extra = env::var("WAVESMITH_LIT_COMPILER").ok().map(|it| compiler(&it));
    let tests = stored_tests();
    assert!(!tests.is_empty(), "no finding has a lit test");
    let faults = Vec::from_iter(tests.iter().flat_map(|it| faults(it, extra.as_ref())));
    assert!(faults.is_empty(), "{faults:#?}");
}
