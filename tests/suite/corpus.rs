//! The corpus: refreshing it, mutating it and replaying it.

use std::path::Path;

use crate::common::{
    self, Bug, ONE_CONFIGURATION, campaign, folder, in_project, results, wavesmith,
};

fn count(dir: &Path) -> usize {
    dir.read_dir().expect("a folder").count()
}

#[test]
fn the_committed_corpus_has_nothing_new_for_the_newest_clang() {
    let corpus = in_project("corpus");
    let ended = wavesmith("replay --compiler clang@23 --allow-known", &[&corpus]);
    assert_eq!(ended.code, 0, "{ended:#?}");
    let inputs = wavesmith_campaign::corpus::inputs_under(&corpus).unwrap().len();
    assert!(ended.stdout.contains(&format!("of {inputs} inputs pass")), "{ended:#?}");
}

#[test]
fn a_refresh_keeps_a_few_inputs_that_pass() {
    let dir = folder();
    let refresh = |options: &str| {
        wavesmith(&format!("corpus refresh --compiler clang@23 {options}"), &[dir.path()])
    };
    assert_eq!((refresh("--seed 1 --kernels 12 --keep 5").code, count(dir.path())), (0, 5));
    assert_eq!((refresh("--kernels 0 --keep 2").code, count(dir.path())), (0, 2));
    assert!(
        wavesmith("replay --compiler clang@23", &[dir.path()])
            .stdout
            .contains("2 of 2 inputs pass")
    );
}

#[test]
fn a_campaign_mutates_the_corpus_as_it_was_at_the_start() {
    let dir = folder();
    let corpus = dir.path().join("corpus");
    let run = |name: &str, more: &str| {
        let options =
            format!("--compiler clang@23 --seed 1 --kernels 16 --no-reduce {ONE_CONFIGURATION}");
        campaign(&format!("{options} {more} {}", corpus.display()), &dir.path().join(name))
    };
    run("empty", "--corpus").assert_refused(&["corpus"]);
    let plain = results(&run("plain", "--save-corpus").json());
    let saved = count(&corpus);
    assert!(saved >= 8);

    let both = format!("--corpus {} --save-corpus", corpus.display());
    let mutated = results(&run("mutated", &both).json());
    assert!(mutated != plain && count(&corpus) > saved);
    assert_eq!(count(&dir.path().join("mutated/frozen-corpus")), saved);
    assert_eq!(results(&run("mutated", &both).json()), mutated);
}

#[test]
fn a_kept_finding_replays_anywhere() {
    let dir = folder();
    let (found, kept) = (dir.path().join("found"), dir.path().join("kept"));
    Bug::new("image-atomic", "atomic-nosync", 17, 18).report(&found);
    assert_eq!(wavesmith("corpus add", &[&found, &kept]).code, 0);
    assert!(!common::read(&kept, "finding.json").contains("/bin/"));
    let report = common::read(&kept, "report.md");
    assert!(report.contains("nosync") && !report.contains("repro.sh"), "{report}");
    let replay = |options: &str| wavesmith(&format!("replay {options}"), &[&kept]).code;
    assert_eq!([replay(""), replay("--allow-known"), replay("--compiler clang@18")], [1, 0, 0]);
    wavesmith("corpus add", &[&found, &kept]).assert_refused(&["exists already"]);
}
