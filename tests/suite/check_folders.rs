//! `wavesmith check` on folders, projects and bitcode.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Ended, ONE_CONFIGURATION, clang, folder, wavesmith, wrapper};

const NEGATION: &str = "define float @NAME(float %x, float %y) {
  %n = fsub float 0.0, %x
  %r = fmul float %n, %y
  ret float %r
}
";

fn write(folder: &Path, name: &str, text: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().expect("a folder")).expect("a folder");
    std::fs::write(path, text).expect("a file");
}

fn check_all(options: &str, paths: &[&Path]) -> Ended {
    wavesmith(&format!("check --compiler clang@23 {ONE_CONFIGURATION} {options}"), paths)
}

/// Each function's name and verdict.
fn verdicts(ended: &Ended) -> Value {
    let report = ended.json();
    let functions = report["functions"].as_array().expect("functions").iter();
    functions.map(|it| json!([it["name"], it["verdict"]])).collect()
}

#[test]
fn every_function_of_a_folder_gets_a_verdict_although_one_file_is_malformed() {
    let dir = folder();
    let right = NEGATION.replace("fsub", "fadd").replace("NAME", "right");
    write(dir.path(), "a.ll", NEGATION.replace("NAME", "first") + &right);
    write(dir.path(), "b.ll", "define void @broken( {");
    write(dir.path(), "c/d.LL", NEGATION.replace("NAME", "second"));
    write(
        dir.path(),
        "e.ll",
        "define i32 @never() {\n unreachable\n}\ndefine i32 @newer() \"target-cpu\"=\"gfx1030\" {\n ret i32 1\n}\n",
    );
    write(dir.path(), "empty.ll", "");
    write(dir.path(), "host.cpp", "int main() {}");
    let ended = check_all("--json", &[dir.path()]);
    let expected = json!([
        ["first", "finding"],
        ["right", "pass"],
        ["second", "finding"],
        ["never", "undefined"],
        ["newer", "skipped"]
    ]);
    assert_eq!((ended.code, verdicts(&ended)), (1, expected), "{ended:#?}");
    let (findings, errors) = (ended.findings(), &ended.json()["errors"]);
    assert_eq!((findings.len(), &findings[0]["count"]), (1, &json!(2)), "{ended:#?}");
    assert!(errors[0]["file"].to_string().contains("b.ll") && errors[1].is_null(), "{errors}");

    let ended = check_all("", &[&dir.path().join("b.ll"), &dir.path().join("e.ll")]);
    assert_eq!(ended.code, 2, "{ended:#?}");
    for phrase in ["Cannot check", "target-cpu gfx1030", "0 passed", "1 file could not be checked"]
    {
        assert!(ended.stdout.contains(phrase), "{phrase}: {ended:#?}");
    }
}

#[test]
fn a_check_resumes_and_repeats_only_what_has_changed() {
    let (dir, tools) = (folder(), folder());
    let function = |name: &str| NEGATION.replace("fsub", "fadd").replace("NAME", name);
    write(dir.path(), "a.ll", function("kept"));
    write(dir.path(), "b.ll", function("before"));
    let (real, log) = (wrapper(&tools.path().join("real"), 23, ""), tools.path().join("log"));
    let spy = format!(
        "case \"$*\" in *' - '*) tee -a {} | {1} \"$@\" ;; *) exec {1} \"$@\" ;; esac",
        log.display(),
        real.display()
    );
    let spy = crate::common::script(&tools.path().join("spy"), &spy);
    let line = format!("check --json {ONE_CONFIGURATION} --compiler {} --out", spy.display());
    let run = || {
        std::fs::write(&log, "").expect("a log");
        let ended = wavesmith(&line, &[&dir.path().join("out"), dir.path()]);
        (
            verdicts(&ended),
            String::from_utf8_lossy(&std::fs::read(&log).expect("a log")).into_owned(),
        )
    };
    assert!(run().1.contains("@kept"));
    write(dir.path(), "b.ll", function("after"));
    let (verdicts, compiled) = run();
    assert_eq!(verdicts, json!([["kept", "pass"], ["after", "pass"]]));
    assert!(compiled.contains("@after") && !compiled.contains("@kept"));
}

#[test]
fn a_project_gives_each_file_its_includes_and_macros() {
    let dir = folder();
    write(dir.path(), "include/step.h", "#define STEP (2 * FACTOR)\n");
    let kernel = "#include <step.h>\nextern \"C\" __attribute__((global)) void k(int* out) { *out = STEP; }\n";
    write(dir.path(), "src/k.cu", kernel);
    write(dir.path(), "launch.json", r#"{"args": [{"words": 1, "expect": {"0": 6}}]}"#);
    let commands = json!([
        { "directory": dir.path().join("src"), "file": "k.cu", "command": "clang -x hip -nogpuinc -I ../include -DFACTOR=3 -c k.cu" },
        { "directory": dir.path(), "file": "absent.cpp", "arguments": ["c++", "-c", "absent.cpp"] },
    ]);
    write(dir.path(), "compile_commands.json", format!("\u{feff}{commands}\r\n"));
    let [database, launch] = ["compile_commands.json", "launch.json"].map(|it| dir.path().join(it));
    let ended = check_all("--json --project", &[&database, "--launch".as_ref(), &launch]);
    assert_eq!((ended.code, verdicts(&ended)), (0, json!([["k", "pass"]])), "{ended:#?}");
    check_all("--project", &[&launch]).assert_refused(&["not a compilation database"]);
}

#[test]
fn bitcode_is_checked_like_its_text() {
    let dir = folder();
    let arguments = "-x ir --target=amdgcn-amd-amdhsa -nogpulib -c -emit-llvm - -o -".split(' ');
    let bitcode = clang(18).run(arguments, NEGATION.as_bytes()).expect("a compiler").stdout;
    write(dir.path(), "f.bc", &bitcode);
    let ended = check_all("--json", &[&dir.path().join("f.bc")]);
    assert_eq!(verdicts(&ended), json!([["NAME", "finding"]]), "{ended:#?}");
    write(dir.path(), "f.bc", &bitcode[..bitcode.len() / 2]);
    check_all("", &[&dir.path().join("f.bc")]).assert_refused(&["cannot read", "f.bc"]);
}
