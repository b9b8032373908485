//! A known bug excuses a finding only on evidence. The look-alikes are planted in clang 23.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::common::{ONE_CONFIGURATION, clang, folder, in_project, path_of, wavesmith};

/// Clang 23 selects `v_med3_f32` for this, which is wrong only for a NaN.
const MEDIAN: &str = r#"extern "C" __attribute__((global)) void k(float* out, const float* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float x = in[t];
  out[t] = __builtin_fmaxf(__builtin_fminf(__builtin_fmaxf(x, 7.0f), 2.0f), __builtin_fminf(x, 7.0f));
}
"#;
const NAN: u32 = 0x7fc0_0000;
const ONE: u32 = 0x3f80_0000;

/// The one finding of `check` on the median of this `input`.
fn check(dir: &Path, compiler: &Path, input: u32, options: &str) -> Value {
    let (file, launch) = (dir.join("k.hip"), dir.join("launch.json"));
    fs_err::write(&file, MEDIAN).expect("a file");
    let args = json!({"args": [{"words": 64}, {"words": 64, "values": [input]}]});
    fs_err::write(&launch, args.to_string()).expect("a file");
    let paths = [&file, Path::new("--launch"), &launch, Path::new("--compiler"), compiler];
    let ended = wavesmith(&format!("check --json {ONE_CONFIGURATION} {options}"), &paths);
    let [finding] = &ended.findings()[..] else { panic!("{ended:#?}") };
    finding.clone()
}

/// A clang 23 in `dir` whose back end has a bug, which is the sed script `edit` of its `ir` or `assembly`.
fn planted(dir: &Path, form: &str, edit: &str) -> PathBuf {
    let (dir, wrapper) = (dir.join(form), "planted-clang");
    fs_err::create_dir(&dir).expect("a folder");
    fs_err::write(dir.join(format!("{form}.sed")), edit).expect("a file");
    symlink(clang(23).path(), dir.join("clang")).expect("a link");
    fs_err::copy(in_project("measure/benches/plants").join(wrapper), dir.join(wrapper))
        .expect("a copy");
    dir.join(wrapper)
}

/// The same instruction from the same pass, but wrong for ordinary numbers.
fn with_wrong_bound(dir: &Path) -> PathBuf {
    planted(dir, "assembly", r"/v_med3_f32/s/\b2\.0\b/-4.0/")
}

#[test]
fn a_built_in_bug_excuses_its_own_fault_and_not_another_in_the_same_instruction() {
    let dir = folder();
    let real = check(dir.path(), "clang@23".as_ref(), NAN, "");
    assert_eq!(json!([real["id"], real["known"]["name"]]), json!(["med3-of-nan", "med3-of-nan"]));
    assert!(real["known"]["evidence"].as_str().unwrap().contains("NaN"), "{real:#}");
    assert_eq!(real["cause"]["pass"], "amdgpu-isel");

    let other = check(dir.path(), &with_wrong_bound(dir.path()), ONE, "");
    assert_eq!(other["known"], Value::Null, "{other:#}");
    assert!(other["resembles"].as_array().unwrap().contains(&"med3-of-nan".into()), "{other:#}");
}

#[test]
fn no_pass_is_blamed_for_ir_that_is_wrong_before_any_has_run() {
    let dir = folder();
    let compiler = planted(dir.path(), "ir", r"/= .*call /s/@llvm\.minnum\./@llvm.maxnum./");
    let found = check(dir.path(), &compiler, ONE, "");
    assert_eq!(json!([found["known"], found["cause"]["pass"]]), json!([null, null]), "{found:#}");
    assert!(found["cause"]["instruction"].as_str().unwrap().contains("maxnum"), "{found:#}");
}

#[test]
fn no_pass_is_blamed_for_a_code_object_that_differs_from_the_last_mir() {
    let dir = folder();
    let compiler = planted(dir.path(), "assembly", "s/v_med3_f32/v_min3_f32/");
    let found = check(dir.path(), &compiler, ONE, "");
    let cause = &found["cause"];
    assert_eq!(json!([cause["pass"], cause["operation"]]), json!([null, "v_med3"]), "{found:#}");
    assert!(cause["instruction"].as_str().unwrap().starts_with("v_min3_f32"), "{found:#}");
}

#[test]
fn atomics_that_lack_the_same_instruction_are_one_finding() {
    let dir = folder();
    let compiler = planted(dir.path(), "assembly", "/buffer_wbinvl1_vol/d");
    let id = |atomic: &str| {
        let file = dir.path().join("k.hip");
        let source = format!(
            r#"extern "C" __attribute__((global)) void k(unsigned* out, unsigned* flag, unsigned* in) {{
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = {atomic} ? in[t] : 0;
}}"#
        );
        fs_err::write(&file, source).unwrap();
        let paths = [&file, Path::new("--compiler"), &compiler];
        let ended = wavesmith(&format!("check --json {ONE_CONFIGURATION}"), &paths);
        let [finding] = &ended.findings()[..] else { panic!("{ended:#?}") };
        finding["id"].clone()
    };
    let [load, add] =
        ["__atomic_load_n(flag + t, 2)", "__atomic_fetch_add(flag + t, 1, 2)"].map(id);
    assert_eq!(load, add);
}

#[test]
fn known_add_derives_a_test_that_tells_the_two_apart() {
    let dir = folder();
    let (dir, shown) = (dir.path(), dir.path().display());
    let found = check(dir, "clang@23".as_ref(), NAN, &format!("--no-known --out {shown}/out"));
    let added = wavesmith("known add --name ours --to", &[&dir.join("known"), &path_of(&found)]);
    assert_eq!(added.code, 0, "{added:#?}");

    let options = format!("--no-known --known {shown}/known");
    assert_eq!(check(dir, "clang@23".as_ref(), NAN, &options)["known"]["name"], "ours");
    assert_eq!(check(dir, &with_wrong_bound(dir), ONE, &options)["known"], Value::Null);
}
