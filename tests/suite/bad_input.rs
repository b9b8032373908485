//! Each fault of the set-up gives exit code 2, and one message with the cause and the cure.

use crate::common::{Ended, campaign, command, folder, wavesmith, wrapper};

#[test]
fn a_missing_compiler() {
    let out = folder();
    campaign("--compiler no-such-clang", out.path()).assert_refused(&["no-such-clang", "clang@"]);
    campaign("--compiler clang@3", out.path()).assert_refused(&["clang@3", "15"]);
}

#[test]
fn a_compiler_without_the_amdgpu_target() {
    // The real clang, with that target struck from the list that it prints.
    let dir = folder();
    let wrapper = wrapper(&dir.path().join("clang"), 23, "| grep -v -e amdgcn -e amdgpu");
    let ended = wavesmith("run --out", &[dir.path(), "--compiler".as_ref(), &wrapper]);
    ended.assert_refused(&["AMDGPU", "clang@"]);
}

#[test]
fn an_unknown_flag_value() {
    let out = folder();
    let cases: [(&str, &[&str]); 15] = [
        ("--arch gfx1", &["gfx1", "gfx90a or gfx942"]),
        ("--compiler clang@23 --arch gfx999", &["gfx999", "--arch"]),
        ("--compiler clang@23 --pipeline rdc", &["lld", "--pipeline direct"]),
        ("--shard 0/4 --seed 1", &["I/N", "from 1"]),
        ("--shard 1/4", &["--seed"]),
        (
            "--offline --cache-dir no-such-folder --compiler clang@23",
            &["no-such-folder", "toolchain install"],
        ),
        ("--host macos", &["macos", "linux, windows"]),
        ("--opt 4", &["0, 1, 2, 3, s"]),
        ("--lang cuda", &["cuda", "hip"]),
        ("--time 5", &["unit", "90s"]),
        ("--statements 101", &["--statements", "100"]),
        ("--batch 0", &["--batch"]),
        ("--jobs 0", &["--jobs"]),
        ("--compiler clang@23 --flag=-ffast-math", &["-ffast-math", "Leave it out"]),
        ("--compiler clang@23 --flag=-fno-such-flag", &["-fno-such-flag"]),
    ];
    for (options, phrases) in cases {
        campaign(options, out.path()).assert_refused(phrases);
    }
}

#[test]
fn an_unwritable_output_folder() {
    let file = tempfile::NamedTempFile::new().unwrap();
    campaign("--compiler clang@23", &file.path().join("out"))
        .assert_refused(&["cannot write to", "--out"]);
}

#[cfg(feature = "install")]
#[test]
fn no_network_during_an_install() {
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let cache = folder();
    let install = command("toolchain install clang@23", &[])
        .env("WAVESMITH_CACHE_DIR", cache.path())
        .env("HTTPS_PROXY", format!("http://{closed_port}"))
        .env_remove("https_proxy")
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    Ended::of(&install).assert_refused(&["clang@23", "network"]);
}

#[test]
fn a_file_that_is_no_finding() {
    let dir = folder();
    let file = dir.path().join("finding.json");
    Ended::of(&command("replay", &[dir.path()])).assert_refused(&["holds no finding.json"]);
    for (text, cause) in
        [("{\"format\": 1, \"id\"", "not a finding"), ("{\"format\": 99}", "Upgrade")]
    {
        std::fs::write(&file, text).unwrap();
        for line in ["replay", "reduce", "bisect", "known add"] {
            wavesmith(line, &[dir.path()]).assert_refused(&["finding.json", cause]);
        }
    }
}
