//! wavesmith deletes, moves or overwrites only what it wrote.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::Value;
use wavesmith_report::Stored;
use wavesmith_triage::Finding;
use wavesmith_triage::known::{Known, KnownList};

use crate::common::{Ended, ONE_CONFIGURATION, command, folder, in_project, read};

const MINE: &str = "mine";

fn run(dir: &Path, line: &str) -> Ended {
    Ended::of(&command(line, &[]).dir(dir))
}

fn tiny_campaign(dir: &Path, more: &str) -> Ended {
    let size = "--kernels 1 --statements 1 --oracle contract --without images --axis all=off";
    run(dir, &format!("run --compiler clang@23 --seed 1 {size} {ONE_CONFIGURATION} {more}"))
}

fn put(dir: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let file = dir.join(name);
    fs_err::create_dir_all(file.parent().expect("a folder")).expect("a folder");
    fs_err::write(file, bytes).expect("a file");
}

fn put_finding(dir: &Path, name: &str) {
    put(
        dir,
        name,
        read(&in_project("corpus/findings/subword-idempotent-rmw-crash"), Finding::FILE),
    );
}

fn plant(dir: &Path, names: &[&str]) {
    names.iter().for_each(|it| put(dir, it, MINE));
}

#[track_caller]
fn assert_intact(dir: &Path, names: &[&str]) {
    names.iter().for_each(|it| assert_eq!(read(dir, it), MINE, "{it}"));
}

#[test]
fn a_refresh_removes_only_the_inputs_that_it_saved_there() {
    let (dir, own) = (folder(), ["0002922b71a950ad.bin", "03c468a3a134281f.bin"]);
    let (dir, hash) = (dir.path(), "a".repeat(40));
    let mine = ["table.bin", "0123456789abcdef.bin", "deep/er.BIN", &hash];
    plant(dir, &mine);
    for name in own {
        let bytes = fs_err::read(in_project("corpus/inputs").join(name)).unwrap();
        put(dir, name, &bytes);
        put(dir, &format!("copies/{name}"), &bytes);
    }
    let line =
        format!("corpus refresh . --kernels 0 --keep 1 --compiler clang@23 {ONE_CONFIGURATION}");
    let ended = run(dir, &format!("{line} --statements 2"));
    assert!(ended.stdout.contains("were 2 inputs, and now there are 1"), "{ended:#?}");
    assert_intact(dir, &mine);
    assert!(own.iter().any(|it| !dir.join(it).exists()));
    assert!(own.iter().all(|it| dir.join("copies").join(it).exists()));
}

#[test]
fn reduce_leaves_a_findings_neighbours_alone_and_keeps_an_edited_report() {
    let dir = folder();
    let (dir, mine) = (dir.path(), ["kernel.hip", "batch.hip", "report.md", "finding.json.part"]);
    plant(dir, &mine);
    put_finding(dir, Finding::FILE);
    let reduce = |path: &str| run(dir, &format!("reduce {path} --compiler clang@23 --host linux"));
    let ended = reduce(".");
    assert!(ended.stdout.contains("finding.reduced-1/report.md"), "{ended:#?}");
    assert_intact(dir, &mine);

    let own = dir.join("finding.reduced-1");
    let edited = read(&own, "report.md") + MINE;
    put(&own, "report.md", &edited);
    let finding = Finding::load(&own).unwrap();
    let room = |file: &str| wavesmith_report::make_room(&finding, &own.join(file)).unwrap();
    assert_eq!(room("renamed.json"), own.join("renamed.reduced-1"));
    plant(&own, &["test.hip"]);
    assert_eq!(room(Finding::FILE), own.join("finding.reduced-1"));
    fs_err::remove_file(own.join("test.hip")).unwrap();
    assert_eq!(room(Finding::FILE), own);
    assert_eq!(read(&own, "earlier/1/report.md"), edited);
}

#[test]
fn a_campaign_and_a_merge_leave_other_files_where_they_are() {
    let dir = folder();
    let (dir, out) = (dir.path(), dir.path().join("out"));
    let mine =
        [".lock", "state.json.part", "findings/notes.md", "our-bugs/a.txt", "frozen-corpus/a.bin"];
    plant(&out, &mine);
    assert_eq!(tiny_campaign(dir, "--out out").code, 0);
    assert_eq!(tiny_campaign(dir, "--out out --restart").code, 0);
    let stored = in_project("tests/formats/1/campaign");
    for _ in 0..2 {
        assert_eq!(Ended::of(&command("merge --out", &[&out, &stored])).code, 3);
    }
    let inputs = in_project("tests/formats/1/inputs");
    tiny_campaign(dir, &format!("--out out --corpus {}", inputs.display()))
        .assert_refused(&["frozen-corpus/a.bin", "not belong to a campaign"]);
    assert_intact(&out, &mine);
    assert_eq!(Finding::files_under(&out.join("earlier/3")).unwrap().len(), 1);
    assert!(!out.join("earlier/4").exists());
}

#[test]
fn a_folder_with_results_but_no_campaign_is_refused() {
    let stored = in_project("tests/formats/1/campaign");
    let merge = |out: &Path| Ended::of(&command("merge --out", &[out, &stored]));
    let [kept, linked] = [folder(), folder()];
    put_finding(kept.path(), "findings/kept/finding.json");
    merge(kept.path()).assert_refused(&["findings/kept", "not belong to a campaign"]);
    symlink("not-yet-there", linked.path().join("report.html")).unwrap();
    merge(linked.path()).assert_refused(&["report.html", "not belong to a campaign"]);
}

#[test]
fn known_add_loses_nothing_of_the_bug_that_it_adds_to() {
    let dir = folder();
    let (dir, name) = (dir.path(), "image-atomic-nosync");
    put_finding(dir, Finding::FILE);
    let add = |options: &str| run(dir, &format!("known add . {options}"));
    assert_eq!(add(&format!("--name {name}")).code, 0);
    let list = KnownList::built_in().unwrap();
    let built_in = list.entries().iter().find(|it| it.name == name).unwrap();
    let added = Known::read(&dir.join(format!("known/{name}.json"))).unwrap();
    assert_eq!((&added.title, &added.links), (&built_in.title, &built_in.links));
    assert_eq!(added.keys.len(), built_in.keys.len() + 1);

    // One under another file's name, behind a link, with a note and permissions of its owner's.
    let stored = read(&in_project("tests/formats/1/known"), "our-bug.json");
    put(dir, "team.json", stored.replacen('{', "{ \"note\": \"mine\",", 1));
    fs_err::set_permissions(dir.join("team.json"), PermissionsExt::from_mode(0o660)).unwrap();
    symlink("../team.json", dir.join("known/link.json")).unwrap();
    assert_eq!(add("--name our-bug").code, 0);
    let shared: Value = serde_json::from_str(&read(dir, "team.json")).unwrap();
    assert_eq!((&shared["note"], shared["keys"].as_array().unwrap().len()), (&MINE.into(), 2));
    assert_eq!(dir.join("team.json").metadata().unwrap().permissions().mode() & 0o777, 0o660);
    add("--name link").assert_refused(&["link.json", "another bug"]);
}

#[test]
fn an_install_does_not_clear_a_folder_that_it_did_not_make() {
    let (dir, mine) = (folder(), ["v1/clang-17/notes.md"]);
    plant(dir.path(), &mine);
    run(dir.path(), "toolchain install clang@17 --cache-dir .").assert_refused(&["v1/clang-17"]);
    assert_intact(dir.path(), &mine);
}

#[test]
fn a_path_in_the_settings_may_start_from_home_and_holds_no_variable() {
    let dir = folder();
    let refusal = |setting: &str| {
        put(dir.path(), "wavesmith.toml", setting);
        Ended::of(&command("run", &[]).dir(dir.path()).env("HOME", dir.path().join("home")))
    };
    let in_home = dir.path().join("home/missing").display().to_string();
    refusal("known = '~/missing'").assert_refused(&[&in_home]);
    refusal("compiler = 'new=~/missing'").assert_refused(&[&in_home]);
    for path in ["~someone/results", "$HOME/results", "night-${DAY}"] {
        refusal(&format!("out = '{path}'")).assert_refused(&["`out`", path]);
    }
}
