//! Whole campaigns on real compilers.

use serde_json::Value;

use crate::common::{self, campaign, folder, path_of, wavesmith};

fn with_rule<'a>(findings: &'a [Value], rule: &str) -> Vec<&'a Value> {
    findings.iter().filter(|it| it["rule"] == rule).collect()
}

#[test]
fn clang_17_has_the_narrow_ballot_and_the_nosync_image_atomic() {
    let out = folder();
    let ended =
        campaign("--compiler clang@17 --seed 1 --kernels 32 --batch 16 --no-reduce", out.path());
    let (summary, findings) = (ended.json(), ended.findings());
    assert_eq!([&summary["format"], &summary["kernels"], &summary["checked"]], [1, 32, 256]);
    assert!(summary["inconclusive"].as_u64().unwrap() <= 4, "{}", summary["inconclusive_reasons"]);

    for (rule, name) in
        [("lane-mask-width", "windows-ballot-i32"), ("atomic-nosync", "image-atomic-nosync")]
    {
        let [finding] = with_rule(&findings, rule)[..] else { panic!("{rule}: {findings:#?}") };
        assert_eq!(
            [&finding["oracle"], &finding["stage"], &finding["class"]],
            ["contract", "ir", "wrong"]
        );
        assert_eq!(finding["known"]["name"], name);
        for file in ["kernel.hip", "finding.json", "report.md", "repro.sh"] {
            assert!(path_of(finding).join(file).is_file(), "{file}");
        }
    }
    // The narrow ballot also crashes the back end, which is no finding of its own.
    assert!(!findings.iter().any(|it| it["title"].as_str().unwrap().contains("i32 = SETCC")));
    for row in summary["configurations"].as_array().unwrap() {
        let linux = &summary["configurations"][0]["oracles"]["contract"]["failed"];
        assert_eq!(row["oracles"]["contract"]["failed"] == *linux, row["host"] == "linux");
    }
}

#[test]
fn clang_18_has_neither() {
    let out = folder();
    let options = "--compiler clang@18 --seed 1 --kernels 32 --batch 16 --no-reduce";
    let ended = campaign(&format!("{options} --fp-atomics safe"), out.path());
    assert_eq!(ended.json()["checked"], 128);
    assert!(ended.findings().iter().all(|it| it["oracle"] != "contract"), "{}", ended.stdout);
    assert!(ended.json()["inconclusive"].as_u64().unwrap() <= 2);
}

#[test]
fn generate_prints_the_same_compilable_kernel_each_time() {
    let line = "generate --seed 7 --index 3 --compiler clang@23";
    let source = wavesmith(line, &[]).stdout;
    assert_eq!(source, wavesmith(line, &[]).stdout);
    assert_ne!(source, wavesmith("generate --seed 8 --index 3 --compiler clang@23", &[]).stdout);
    let ir = common::clang(23).emit_ir(&source, &Default::default()).unwrap().unwrap();
    assert!(ir.contains("amdgpu_kernel void @k("));
}

#[test]
fn the_probe_tells_releases_apart() {
    let lacks_scoped = |release| {
        wavesmith(&format!("toolchain probe {release}"), &[])
            .stdout
            .contains("lacks __scoped_atomic_fetch_add on integers")
    };
    assert!(lacks_scoped("clang@17"));
    assert!(!lacks_scoped("clang@18"));
    // Else `generate`, with no compiler named, would print what none can compile.
    assert!(!wavesmith("toolchain probe clang@23", &[]).stdout.contains("lacks"));
}
