//! `wavesmith sweep`: campaigns whose kernels hold every small case of one kind.

use std::path::Path;

use serde_json::Value;

use crate::common::{Ended, ONE_CONFIGURATION, filtering, folder, path_of, read, wavesmith};

/// Only 2D and 1D images of plain integers are left, which makes a sweep of about 500 cells.
const SMALL: &str =
    "--seed 1 --without image-formats,image-arrays,image-atomics,chosen-images,float --batch 8";

fn run(command: &str, options: &str, out: &Path) -> Ended {
    wavesmith(&format!("{command} --json {ONE_CONFIGURATION} {SMALL} {options} --out"), &[out])
}

fn counts(summary: &Value) -> [u64; 4] {
    ["total", "checked", "failed", "inconclusive"]
        .map(|it| summary["cells"][it].as_u64().expect("a count"))
}

/// A compiler whose back end loads the green channel of a 2D image where the blue one was asked for.
fn with_wrong_dmask(dir: &Path) -> String {
    let edit = r"s/\(image.load.2d[^(]*(i32 noundef\) 4,/\1 2,/";
    let plant = format!(r#"case " $* " in *" -c "*) sed -i '{edit}' "$input" ;; esac"#);
    filtering(dir, 23, &plant).display().to_string()
}

#[test]
fn shards_check_every_cell_once_and_a_part_is_inconclusive() {
    let dir = folder();
    let [first, second, merged, part] = ["1", "2", "merged", "part"].map(|it| dir.path().join(it));
    for (shard, out) in [("1/2", &first), ("2/2", &second)] {
        let ended = run("sweep images", &format!("--compiler clang@23 --shard {shard}"), out);
        assert_eq!(ended.code, 0, "{ended:#?}");
    }
    let ended = wavesmith("merge --json", &[&first, &second, "--out".as_ref(), &merged]);
    let [total, checked, failed, inconclusive] = counts(&ended.json());
    assert!(total > 500 && [checked, failed, inconclusive] == [total, 0, 0], "{ended:#?}");
    assert!(read(&merged, "report.html").contains(&format!("{total} of {total} cells passing")));

    let ended = run("sweep images", "--compiler clang@23 --kernels 1", &part);
    assert!(
        ended.code == 3 && ended.stderr.contains(&format!("of the {total} cells")),
        "{ended:#?}"
    );
}

#[test]
fn only_the_cells_that_are_miscompiled_fail() {
    let (dir, out) = (folder(), folder());
    let options = format!("--compiler {} --no-reduce", with_wrong_dmask(dir.path()));
    let ended = run("sweep images", &options, out.path());
    let (summary, [total, checked, failed, _]) = (ended.json(), counts(&ended.json()));
    let row = &summary["cells"]["sweeps"]["images"]["load u32"];
    assert_eq!((ended.code, checked, &row["1d"]["failed"]), (1, total, &0.into()), "{ended:#?}");
    // The blue channel is loaded alone or is the only one used, and differs from green with 2 or 4 channels.
    assert_eq!((&row["2d"]["failed"], failed), (&4.into(), 8), "{row}");
    let finding = path_of(&ended.findings()[0]);
    assert_eq!(wavesmith("replay --compiler clang@23", &[&finding]).code, 0);
}

#[test]
fn a_comparison_checks_the_cells_whose_code_has_changed() {
    let (dir, out) = (folder(), folder());
    let options = format!("--base clang@23 --new {} --no-reduce", with_wrong_dmask(dir.path()));
    let ended = run("compare --sweep images", &options, out.path());
    let [total, checked, failed, _] = counts(&ended.json());
    assert_eq!((ended.code, failed), (1, 8), "{ended:#?}");
    assert_eq!(ended.json()["cells"]["unchanged"], total - checked);
}

#[test]
fn what_cannot_be_swept_is_refused() {
    let out = folder();
    let sweep = |options: &str| run("sweep", &format!("{options} --compiler clang@23"), out.path());
    sweep("fences").assert_refused(&["atomics", "expressions"]);
    sweep("waves --focus ballot").assert_refused(&["--focus", "sweep"]);
    sweep("images --without images").assert_refused(&["nothing to sweep"]);
}

#[test]
fn a_cell_is_built_only_for_the_gpus_that_have_its_instructions() {
    let out = folder();
    let options =
        "--json --compiler clang@23 --host linux --fp-atomics safe --seed 1 --batch 2 --shard 1/4";
    let without = "--without image-formats,image-atomics,chosen-images";
    let ended = wavesmith(&format!("sweep images {options} {without} --out"), &[out.path()]);
    let (summary, [total, checked, failed, _]) = (ended.json(), counts(&ended.json()));
    assert_eq!((ended.code, checked, failed), (0, total, 0), "{ended:#?}");
    let boxes = summary["cells"]["sweeps"]["images"].to_string();
    for name in ["load tfe", "load.mip", "store.mip", "msaa", "size", "sample.", "gather4"] {
        assert!(boxes.contains(name), "{name}");
    }
    let [gfx900, gfx90a] = [0, 1].map(|it| summary["configurations"][it]["checked"].as_u64());
    assert!(gfx900 > gfx90a && gfx90a > Some(0), "{summary:#}");
}
