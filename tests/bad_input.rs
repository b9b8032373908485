//! Each fault of the set-up gives exit code 2, and one message with the cause and the cure.

mod common;

use std::os::unix::fs::PermissionsExt;

use common::{Ended, campaign, clang, command, folder, wavesmith};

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
    let wrapper = dir.path().join("clang");
    let script = format!(
        "#!/bin/sh\n'{}' \"$@\" | grep -v -e amdgcn -e amdgpu\n",
        clang(23).path().display()
    );
    std::fs::write(&wrapper, script).unwrap();
    std::fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o755)).unwrap();
    let ended = wavesmith("run --out", &[dir.path(), "--compiler".as_ref(), &wrapper]);
    ended.assert_refused(&["AMDGPU", "clang@"]);
}

#[test]
fn an_unknown_flag_value() {
    let out = folder();
    let cases: [(&str, &[&str]); 8] = [
        ("--arch gfx1", &["gfx1", "gfx900, gfx90a"]),
        ("--host macos", &["macos", "linux, windows"]),
        ("--opt 4", &["0, 1, 2, 3, s"]),
        ("--lang cuda", &["cuda", "hip"]),
        ("--time 5", &["unit", "90s"]),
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
