//! What a change to a compiler broke, and which commit it was.

use std::path::Path;

use serde_json::Value;

use crate::common::{
    Bug, Ended, ONE_CONFIGURATION, WAVESMITH, clang, folder, read, script, wavesmith, wrapper,
};

fn compare(options: &str, out: &Path) -> Ended {
    wavesmith(&format!("compare --seed 1 {options} --out"), &[out])
}

fn change_of(findings: &[Value], name: &str) -> Vec<Value> {
    findings
        .iter()
        .filter(|it| it["known"]["name"] == name)
        .map(|it| it["change"].clone())
        .collect()
}

#[test]
fn a_compiler_does_not_differ_from_itself() {
    let ended =
        compare("--base clang@17 --new clang@17 --kernels 16 --arch gfx90a", folder().path());
    assert_eq!(ended.code, 3, "{ended:#?}");
    assert!(ended.stdout.contains("The two compilers are the same"), "{ended:#?}");
    assert!(ended.stdout.contains(": 0 kernels changed, of 16."), "{ended:#?}");
    assert!(ended.stdout.contains("0 regressed, 0 fixed, 0 shared"), "{ended:#?}");
}

#[test]
fn only_a_regression_fails_a_comparison() {
    let out = folder();
    let options = "--json --kernels 1 --oracle contract --arch gfx90a --fp-atomics safe";
    let forward = compare(&format!("--base clang@17 --new clang@18 {options}"), folder().path());
    let backward = compare(&format!("--base clang@18 --new clang@17 {options}"), out.path());
    for name in ["image-atomic-nosync", "windows-ballot-i32"] {
        assert_eq!(change_of(&forward.findings(), name), ["fixed"]);
        assert_eq!(change_of(&backward.findings(), name), ["regressed"]);
    }
    assert_eq!((forward.code, backward.code), (0, 1));
    let comment = read(out.path(), "summary.md");
    for phrase in ["2 regressed", "no longer accepts", "__scoped_atomic_fetch_add", "```cpp"] {
        assert!(comment.contains(phrase), "{phrase}: {comment}");
    }
}

#[test]
fn a_compiler_that_skips_invalidates_regresses_on_gfx942() {
    let dir = folder();
    let skips = "-mllvm -amdgcn-skip-cache-invalidations -Qunused-arguments";
    let patched = wrapper(&dir.path().join("clang"), 23, skips);
    let options = format!(
        "--json --base clang@23 --new {} --kernels 4 --focus messages --opt 2 --axis all=off --no-reduce \
         --arch gfx942 --host linux --fp-atomics safe",
        patched.display()
    );
    let ended = compare(&options, &dir.path().join("out"));
    assert_eq!(ended.code, 1, "{ended:#?}");
    let is_for_it = |it: &Value| {
        it["change"] == "regressed" && it["title"].to_string().contains("has no buffer_inv s")
    };
    assert!(ended.findings().iter().any(is_for_it), "{ended:#?}");
}

#[test]
fn a_patch_is_checked_only_on_the_kernels_that_it_changes() {
    // It stands for a patch that turns the opt-in on for everyone.
    let dir = folder();
    let patched = wrapper(&dir.path().join("clang"), 18, "-munsafe-fp-atomics -Qunused-arguments");
    let options = format!(
        "--json --base clang@18 --new {} --kernels 16 --focus fp-atomics --oracle fp-atomics --opt 2 --axis all=off --no-reduce",
        patched.display()
    );
    let ended = compare(&format!("{options} {ONE_CONFIGURATION}"), &dir.path().join("out"));
    assert_eq!(ended.code, 1, "{ended:#?}");
    assert!(
        ended
            .findings()
            .iter()
            .any(|it| it["change"] == "regressed" && it["oracle"] == "fp-atomics")
    );
    let lowering = ended.json()["comparison"]["lowering"].to_string();
    assert!(lowering.contains("add f32 global agent") && !lowering.contains("u32"), "{lowering}");
}

/// Has git find the first commit at which `line` fails, among commits that each make `./clang` one
/// release, or a build that is broken. Gives that commit's subject.
fn bisect(releases: &[Option<u32>], line: &str, finding: &Path) -> String {
    let repository = folder();
    let git = |words: &[&str]| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        let command =
            duct::cmd("git", [&identity, words].concat()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let ended = Ended::of(&command.dir(repository.path()));
        assert_eq!(ended.code, 0, "{ended:#?}");
        ended.stdout
    };
    git(&["init"]);
    for (at, release) in releases.iter().enumerate() {
        let file = repository.path().join("clang");
        release.map_or_else(|| script(&file, "exit 1"), |it| wrapper(&file, it, ""));
        git(&["add", "clang"]);
        git(&["commit", "--allow-empty", "--message", &format!("commit {at}")]);
    }
    git(&["bisect", "start", "HEAD", &format!("HEAD~{}", releases.len() - 1)]);
    let run = ["bisect", "run", WAVESMITH, "replay", finding.to_str().expect("text")];
    let options = format!("--git-bisect --compiler ./clang {line}");
    git(&Vec::from_iter(run.into_iter().chain(options.split_whitespace())));
    assert!(git(&["bisect", "log"]).contains("# skip:"), "the broken commit was never tried");
    assert_eq!(git(&["status", "--porcelain"]), "");
    git(&["log", "-1", "--format=%s", "refs/bisect/bad"]).trim().into()
}

#[test]
#[ignore = "needs clang 15 and 16"]
fn git_bisect_names_the_commits_that_broke_and_fixed_it() {
    let finding = folder();
    Bug::new("image-atomic", "atomic-nosync", 17, 18).report(finding.path());
    let breaking = [Some(15), Some(15), Some(16), None, Some(16), Some(17), Some(17)];
    assert_eq!(bisect(&breaking, "", finding.path()), "commit 2");
    let fixing = [Some(16), Some(16), Some(17), None, Some(17), Some(18), Some(23)];
    assert_eq!(bisect(&fixing, "--invert", finding.path()), "commit 5");
}

#[test]
fn llc_alone_can_be_bisected() {
    let finding = folder();
    Bug::new("ballot-of-float-compare", "crash", 17, 18).report(finding.path());
    let with = |llc: &Path| wavesmith("replay --git-bisect --llc", &[llc, finding.path()]).code;
    let [bad, good] = [17, 18].map(|it| clang(it).tool("llc").unwrap());
    let crashing = script(&finding.path().join("llc"), "kill -SEGV $$");
    assert_eq!(
        [with(&bad), with(&good), with(&crashing), with("no-such-llc".as_ref())],
        [1, 0, 125, 125]
    );
    assert_eq!(wavesmith("replay --git-bisect no-such-finding", &[]).code, 128);
}
