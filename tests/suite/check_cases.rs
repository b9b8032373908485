//! `wavesmith check` finds the known bugs of corpus/cases on a compiler that has each, and not on one
//! that lacks it.

use std::path::PathBuf;

use serde::Deserialize;

use crate::common::{check, in_project};

const DEFAULT_TIER: [&str; 3] = ["clang@17", "clang@18", "clang@23"];

#[derive(Deserialize)]
struct Case {
    class: String,
    args: Vec<String>,
    bad: Vec<String>,
    good: Vec<String>,
    rules: Vec<String>,
    #[serde(skip)]
    folder: PathBuf,
}

fn cases() -> Vec<Case> {
    let root = in_project("corpus/cases");
    let folders = root.read_dir().expect("the cases").map(|it| it.expect("an entry").path());
    let read = |folder: PathBuf| {
        let text = std::fs::read_to_string(folder.join("case.json")).expect("a case");
        Case { folder, ..serde_json::from_str(&text).expect("a valid case") }
    };
    folders.filter(|it| it.is_dir()).map(read).collect()
}

impl Case {
    fn assert_found(&self, compiler: &str, expected: bool) {
        let options =
            format!("--json --fp-atomics safe --compiler {compiler} {}", self.args.join(" "));
        let launch = Some(self.folder.join("launch.json")).filter(|it| it.exists());
        let files = ["kernel.hip", "kernel.cpp", "kernel.ll"].map(|it| self.folder.join(it));
        let ended = check(
            &options,
            files.iter().find(|it| it.exists()).expect("a kernel"),
            launch.as_deref(),
        );
        let is_fault = |it: &serde_json::Value| {
            it["class"] == *self.class && self.rules.iter().any(|rule| it["rule"] == **rule)
        };
        let code = i32::from(expected && self.class == "wrong");
        assert_eq!(
            (ended.findings().iter().any(is_fault), ended.code),
            (expected, code),
            "{} with {compiler}: {ended:#?}",
            self.folder.display()
        );
    }

    /// Tries the newest bad and the newest good compiler among those `allowed`. Gives whether there
    /// was a bad one.
    fn try_on(&self, allowed: impl Fn(&&String) -> bool) -> bool {
        let Some(bad) = self.bad.iter().rfind(&allowed) else { return false };
        self.assert_found(bad, true);
        self.good
            .iter()
            .rfind(&allowed)
            .into_iter()
            .for_each(|good| self.assert_found(good, false));
        true
    }
}

#[test]
fn the_cases_of_three_releases_are_found() {
    let cases = cases();
    let tried = cases.iter().filter(|case| case.try_on(|it| DEFAULT_TIER.contains(&it.as_str())));
    assert!(tried.count() >= 20);
}

#[test]
#[ignore = "slow tier: needs most releases of clang, and DPC++"]
fn every_case_is_found() {
    let cases = cases();
    assert!(cases.len() >= 31 && cases.iter().all(|case| case.try_on(|_| true)));
}
