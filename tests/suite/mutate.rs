//! `run --mutate`: campaigns whose kernels are mutants of the functions in files of IR.

use std::path::Path;

use serde_json::Value;

use crate::common::{Ended, filtering, folder, path_of, read, results, wavesmith};

const SEEDS: &str = "\
define amdgpu_kernel void @scale(ptr addrspace(1) noalias %out, ptr addrspace(1) %in, i32 %n) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %a = load i32, ptr addrspace(1) %p
  %b = mul i32 %a, 3
  %c = sub i32 %b, %n
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %c, ptr addrspace(1) %q
  ret void
}

define i32 @mask(i32 %x, i32 %y) {
  %s = lshr i32 %x, 4
  %r = and i32 %s, %y
  ret i32 %r
}

declare i32 @llvm.amdgcn.workitem.id.x()
";

const OPTIONS: &str = "--json --seed 1 --jobs 1 --arch gfx90a --opt 2 --axis all=off --batch 8";

fn mutate(options: &str, seeds: &Path, out: &Path) -> Ended {
    wavesmith(&format!("run {OPTIONS} {options} --mutate"), &[seeds, "--out".as_ref(), out])
}

fn total(counts: &Value) -> u64 {
    counts.as_object().expect("counts").values().filter_map(Value::as_u64).sum()
}

#[test]
fn each_mutant_is_checked_or_discarded_however_its_file_is_spelled() {
    let dir = folder();
    let run = |name: &str, text: &str| {
        let file = dir.path().join(name);
        fs_err::write(&file, text).unwrap();
        mutate("--compiler clang@23 --kernels 8 --no-reduce", &file, &file.with_extension("out"))
    };
    let plain = run("plain.ll", SEEDS).json();
    let (mutants, checked) = (&plain["mutants"], plain["checked"].as_u64().unwrap());
    assert!(checked >= 5 && mutants["checked"] == checked, "{plain:#}");
    assert_eq!(checked + total(&mutants["discarded"]), 8);

    let windows = run("WINDOWS.LL", &format!("\u{feff}{}", SEEDS.replace('\n', "\r\n"))).json();
    assert_eq!((results(&windows), &windows["mutants"]), (results(&plain), mutants));
}

#[test]
fn a_campaign_counts_a_malformed_file_and_does_not_resume_on_other_files() {
    let (seeds, out) = (folder(), folder());
    fs_err::create_dir(seeds.path().join("deeper")).unwrap();
    fs_err::write(seeds.path().join("deeper/good.ll"), SEEDS).unwrap();
    fs_err::write(seeds.path().join("bad.ll"), "define void @f( {\n").unwrap();
    let run = || mutate("--compiler clang@23 --kernels 8 --no-reduce", seeds.path(), out.path());
    let first = run().json();
    assert!(first["mutants"]["skipped_seeds"].to_string().contains("bad.ll"), "{first:#}");
    assert_eq!(run().json()["mutants"], first["mutants"]);

    fs_err::write(seeds.path().join("deeper/good.ll"), SEEDS.replace("mul", "add")).unwrap();
    run().assert_refused(&["cannot resume", "--mutate", "--restart"]);
}

#[test]
fn a_miscompile_that_only_a_mutant_shows_is_reported_and_replayed() {
    let (dir, out) = (folder(), folder());
    let seeds = dir.path().join("seeds.ll");
    fs_err::write(&seeds, SEEDS).unwrap();
    // This back end gets the results wrong that a mutation has named, and the seeds have none of those.
    let edit = r"s/\(store\|ret\) i32 %m[0-9]*/\1 i32 77/";
    let plant = &format!(r#"case " $* " in *" -c "*) sed -i '{edit}' "$input" ;; esac"#);
    let clang = filtering(dir.path(), 23, plant);
    let options = format!("--compiler {} --kernels 16 --no-reduce", clang.display());
    let ended = mutate(&options, &seeds, out.path());
    assert_eq!(
        (ended.code, total(&ended.json()["mutants"]["skipped_seeds"])),
        (1, 0),
        "{ended:#?}"
    );
    let finding = path_of(&ended.findings()[0]);
    assert!(read(&finding, "input.ll").contains("i32 %m"));
    assert_eq!(wavesmith("replay", &[&finding]).code, 1);
    assert_eq!(wavesmith("replay --compiler clang@23", &[&finding]).code, 0);
}

#[test]
fn a_path_with_nothing_to_mutate_is_refused() {
    let (seeds, out) = (folder(), folder());
    let run = |options: &str, path: &Path| {
        mutate(&format!("--compiler clang@23 {options}"), path, out.path())
    };
    let file = seeds.path().join("only.ll");
    run("", &file).assert_refused(&["cannot read", "only.ll"]);
    run("", seeds.path()).assert_refused(&["no .ll file"]);
    for (text, phrase) in
        [("", "No file defines"), ("define nonsense", "refuses"), ("\0", "binary")]
    {
        fs_err::write(&file, text).unwrap();
        run("", seeds.path()).assert_refused(&["nothing to mutate", phrase]);
    }
    run("--focus images", &file).assert_refused(&["--focus", "--mutate"]);
}
