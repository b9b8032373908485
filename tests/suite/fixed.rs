//! A finding is fixed only when the check that it failed has run again and passed.

use std::path::{Path, PathBuf};

use crate::common::{
    Bug, Ended, ONE_CONFIGURATION, TINY, campaign, clang, filtering, folder, in_project, path_of,
    read, wavesmith,
};

/// A finding in the machine code of clang 23, which only optimisation brings out.
fn wrong_fract(folder: &Path) -> PathBuf {
    let kept = in_project("corpus/findings/fract-of-infinity");
    std::fs::create_dir(folder.join("finding")).expect("a folder");
    std::fs::copy(kept.join("finding.json"), folder.join("finding/finding.json")).expect("a copy");
    folder.join("finding")
}

/// The exit codes of `replay`, of `bisect`, and for git.
fn codes(options: &str, finding: &Path) -> [i32; 3] {
    ["replay", "bisect", "replay --git-bisect"]
        .map(|command| wavesmith(&format!("{command} {options}"), &[finding]).code)
}

#[test]
fn machine_code_that_was_not_checked_is_not_fixed() {
    let dir = folder();
    let finding = wrong_fract(dir.path());
    assert_eq!(codes("--compiler clang@23", &finding), [1, 1, 1]);
    assert_eq!(codes("--compiler clang@23 --opt 0", &finding), [0, 0, 0]);
    assert_eq!(codes("--compiler clang@23 --arch gfx908", &finding), [3, 3, 125]);
    let wrong_ir = filtering(dir.path(), 23, r#"sed -i 's/out1\[t\] = .*/out1[t] = 7;/' "$input""#);
    assert_eq!(codes(&format!("--compiler {}", wrong_ir.display()), &finding), [3, 3, 125]);
}

#[test]
fn a_usage_error_aborts_a_git_bisection_and_a_broken_build_does_not() {
    let dir = folder();
    let finding = wrong_fract(dir.path());
    let code =
        |options: &str| wavesmith(&format!("replay --git-bisect {options}"), &[&finding]).code;
    for options in [
        "--compilr x",
        "--opt 7",
        "--policy missing.toml",
        "--json",
        "--compiler clang@99",
        "--compiler clang@23 --flag=-fno-such-flag",
        "--compiler clang@23 --arch gfx999",
    ] {
        assert_eq!(code(options), 128, "{options}");
    }
    assert_eq!(code("--compiler ./not-built"), 125);
}

#[test]
fn a_finding_keeps_its_policy() {
    let dir = folder();
    let policy = dir.path().join("strict.toml");
    let text = "format = 1\n[clang]\noptions = []\n[[clang.releases]]\nname = 'all'\ngranted = []\natomic_attribute = true\n";
    std::fs::write(&policy, text).unwrap();
    let options = format!(
        "{TINY} --compiler clang@23 --no-reduce --arch gfx90a --host linux --fp-atomics unsafe --focus fp-atomics --oracle fp-atomics"
    );
    let out = dir.path().join("out");
    let found = campaign(&format!("{options} --kernels 16 --policy {}", policy.display()), &out);
    assert_eq!(found.code, 1, "{found:#?}");
    std::fs::remove_file(policy).unwrap();

    let finding = path_of(&found.findings()[0]);
    assert_eq!(wavesmith("replay", &[&finding]).code, 1);
    assert_eq!(Ended::of(&duct::cmd!(finding.join("repro.sh")).env_remove("CLANG")).code, 1);
    let next = campaign(
        &format!("{options} --kernels 1 --baseline {}", out.display()),
        &dir.path().join("next"),
    );
    assert_eq!(next.json()["baseline"]["fixed"], serde_json::json!([]));

    // The first release cited a finding's policy, and did not store it.
    let mut stored: serde_json::Value =
        serde_json::from_str(&read(&finding, "finding.json")).unwrap();
    stored.as_object_mut().unwrap().remove("policy").unwrap();
    std::fs::write(finding.join("finding.json"), stored.to_string()).unwrap();
    let replayed = wavesmith("replay", &[&finding]);
    assert!(replayed.code == 3 && replayed.stdout.contains("--policy"), "{replayed:#?}");
}

#[test]
fn a_crash_that_comes_and_goes_is_flaky_and_not_fixed() {
    let dir = folder();
    let (finding, count) = (dir.path().join("finding"), dir.path().join("count"));
    Bug::new("ballot-of-float-compare", "crash", 17, 18).report(&finding);
    // Every third build of the kernel is by the release that crashes.
    let every_third = format!(
        r#"grep -q 'call.*llvm.amdgcn.ballot' "$input" && echo >> '{0}' &&
            [ $(($(wc -l < '{0}') % 3)) != 0 ] && exec '{1}' "$@" < "$input""#,
        count.display(),
        clang(18).path().display()
    );
    let compiler = filtering(dir.path(), 17, &every_third);
    let replayed = wavesmith("replay --compiler", &[&compiler, &finding]);
    assert!(
        replayed.code == 1 && replayed.stdout.contains("flaky: it showed in 2 of 8"),
        "{replayed:#?}"
    );
}

#[test]
fn a_crash_that_never_repeats_is_counted_and_shown() {
    let dir = folder();
    let once = format!(
        r#"grep -q 'namespace k0' "$input" && mkdir '{}' && kill -SEGV $$"#,
        dir.path().join("crashed").display()
    );
    let compiler = filtering(dir.path(), 23, &once);
    let ended = campaign(
        &format!(
            "{TINY} {ONE_CONFIGURATION} --kernels 2 --oracle crash --compiler {}",
            compiler.display()
        ),
        &dir.path().join("out"),
    );
    let [finding] = &ended.findings()[..] else { panic!("{ended:#?}") };
    assert!(finding["title"].as_str().unwrap().contains("flaky: it did not repeat"), "{finding}");
    assert_eq!(
        (ended.code, &ended.json()["configurations"][0]["oracles"]["crash"]["failed"]),
        (1, &1.into())
    );
}

#[test]
fn a_baseline_finding_with_no_verdict_stays_in_the_chain() {
    let dir = folder();
    let night = |name: &str, compiler: &Path, baseline: Option<&str>| {
        let baseline = baseline.map(|it| format!("--baseline {}", dir.path().join(it).display()));
        let options = format!(
            "{TINY} {ONE_CONFIGURATION} --kernels 1 --oracle contract --no-known --no-reduce --compiler {} {}",
            compiler.display(),
            baseline.unwrap_or_default()
        );
        campaign(&options.replace("--without images", ""), &dir.path().join(name)).json()
    };
    let id = night("monday", "clang@17".as_ref(), None)["findings"][0]["id"].clone();
    // Clang 23 has mended it, but this one cannot build the reproducer.
    let crashing = filtering(
        dir.path(),
        23,
        r#"grep -q 'void k(' "$input" && grep -q image "$input" && kill -SEGV $$"#,
    );
    for (name, baseline) in [("tuesday", "monday"), ("wednesday", "tuesday")] {
        assert_eq!(night(name, &crashing, Some(baseline))["baseline"]["unsettled"][0]["id"], id);
    }
    assert_eq!(
        night("thursday", "clang@23".as_ref(), Some("wednesday"))["baseline"]["fixed"][0]["id"],
        id
    );
}
