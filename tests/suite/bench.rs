//! The benchmark's counts. Its times are the machine's, and are held to nothing.

use crate::common::wavesmith;

#[test]
fn both_campaigns_do_the_same_work_and_equal_code_is_counted_once() {
    let options = "--compiler clang@23 --arch gfx90a --host linux --without fp-atomics";
    let ended = wavesmith(&format!("bench --json --kernels 12 --batch 6 --jobs 2 {options}"), &[]);
    let measured = &ended.json()["measurements"][0];
    for (campaign, jobs) in measured["campaigns"].as_array().unwrap().iter().zip([1, 2]) {
        let counts = ["jobs", "kernels", "checked", "code_objects"].map(|it| &campaign[it]);
        // The two modes of atomics differ only for floats.
        assert_eq!(counts, [jobs, 12, 24, 12], "{ended:#?}");
    }
    let largest = |size: &str| measured[size]["instructions"].as_array()?.last()?.as_u64();
    assert!(largest("large") > largest("usual"), "{ended:#?}");
}

#[test]
fn a_gpu_whose_code_is_not_executed_is_refused() {
    let options = "--compiler clang@23 --arch gfx908 --host linux --fp-atomics safe";
    wavesmith(&format!("bench --kernels 1 --jobs 1 {options}"), &[]).assert_refused(&["gfx90a"]);
}
