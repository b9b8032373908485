//! `wavesmith lowering`.

use crate::common::{ONE_CONFIGURATION, folder, wavesmith};

#[test]
fn the_opt_in_turns_a_loop_into_the_native_float_add() {
    let ended = wavesmith("lowering add F32 global --compiler clang@18 --host linux --json", &[]);
    let atomics = &ended.json()["atomics"];
    let (looped, native) = ("global_atomic_cmpswap loop", "global_atomic_add_f32");
    assert_eq!(atomics["add f32 global agent"]["gfx90a linux safe -O2"], looped);
    assert_eq!(atomics["add f32 global agent"]["gfx90a linux unsafe -O2"], native);
    assert_eq!(atomics["add f32 global agent"]["gfx900 linux unsafe -O2"], looped);
    assert_eq!(atomics["add f32 global system"]["gfx90a linux unsafe -O2"], looped);
    assert_eq!(ended.code, 0);
}

#[test]
fn a_changed_default_is_one_difference_to_review() {
    let dir = folder();
    let file = dir.path().join("lowering.json");
    let against_file = |options| {
        wavesmith(
            &format!("lowering add f64 global {ONE_CONFIGURATION} {options} --expect"),
            &[&file],
        )
    };
    against_file("--compiler clang@18").assert_refused(&["lowering.json"]);
    assert_eq!(against_file("--compiler clang@18 --update").code, 0);
    assert_eq!(against_file("--compiler clang@18").code, 0);

    let changed = against_file("--compiler clang@23");
    assert_eq!((changed.code, changed.stdout.lines().count()), (1, 2), "{changed:#?}");
    assert!(changed.stdout.contains("global_atomic_cmpswap_x2 loop -> global_atomic_add_f64"));
    let both = format!(
        "lowering add f64 global {ONE_CONFIGURATION} --compiler clang@18 --compiler clang@23"
    );
    assert_eq!(wavesmith(&both, &[]).stdout, changed.stdout);

    assert_eq!(against_file("--compiler clang@23 --update").code, 0);
    assert_eq!(against_file("--compiler clang@23").code, 0);
}

#[test]
fn words_that_name_no_atomic_are_refused() {
    wavesmith("lowering add f33 --compiler clang@23", &[])
        .assert_refused(&["no atomic", "add f32"]);
}
