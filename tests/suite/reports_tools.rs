//! The lit tests and GPU programs of reports, put to the tools that they are written for.

use wavesmith_toolchain::{Config, Host, OptLevel};

use crate::common::{Bug, Ended, clang, folder, read};
use crate::lit::{Lit, lit};

/// A fault that a flag plants in a good compiler, for the rules that no release is known to break.
fn planted(case: &'static str, rule: &'static str, major: u32, flag: &str) -> Bug {
    Bug::new(case, rule, major, major)
        .with(Config { flags: vec![flag.into()], ..Config::default() })
}

#[test]
#[ignore = "slow tier: needs llvm-22-tools, and clang@15"]
fn each_check_fails_on_its_bad_compiler_and_passes_on_a_good_one() {
    let windows = Config { host: Host::Windows, ..Config::default() };
    let bugs = [
        ("%clang_cc1", Bug::new("ballot", "lane-mask-width", 17, 18).with(windows)),
        ("%clang_cc1", Bug::new("image-atomic", "atomic-nosync", 17, 18)),
        ("%clang_cc1", Bug::new("float-min-fetch", "invalid-ir", 18, 23)),
        ("%clang_cc1", Bug::new("acquire-exchange", "one-address-space", 17, 23)),
        ("%clang_cc1", planted("acquire-exchange", "weaker-order", 23, "-D__ATOMIC_ACQUIRE=0")),
        (
            "%clang_cc1",
            planted("acquire-exchange", "narrower-scope", 23, "-D__HIP_MEMORY_SCOPE_AGENT=3"),
        ),
        ("opt", Bug::new("idempotent-or", "rmw-became-load", 15, 17)),
        ("llc", Bug::new("idempotent-or", "rmw-became-load", 17, 15)),
        ("llc", Bug::new("ballot-of-float-compare", "crash", 17, 18)),
        ("llc", Bug::new("system-release", "write-back-wait", 18, 17)),
    ];
    for (tool, bug) in bugs {
        let out = folder();
        bug.report(out.path());
        let file = if tool == "%clang_cc1" { "test.hip" } else { "test.ll" };
        let (test, text) = (out.path().join(file), read(out.path(), file));
        assert!(text.contains(&format!("RUN: {tool} ")) && text.contains(" CHECK"), "{text}");
        let on_bad = lit(&test, &clang(bug.bad), &[]);
        assert!(matches!(on_bad, Lit::CheckFails | Lit::ToolFails), "{on_bad:?}\n{text}");
        assert_eq!(lit(&test, &clang(bug.good), &bug.config.flags), Lit::Passes, "{text}");
    }
}

#[test]
#[ignore = "slow tier: needs libamdhip64-dev"]
fn the_gpu_program_compiles_against_real_hip_headers() {
    let unoptimised = Config { opt: OptLevel::O0, ..Config::default() };
    let bugs = [
        Bug::new("empty-branch", "wrong-result", 17, 18).with(unoptimised),
        Bug::new("image-atomic", "atomic-nosync", 17, 18),
        Bug::new("system-release", "write-back-wait", 18, 17),
    ];
    for bug in bugs {
        let out = folder();
        bug.report(out.path());
        // A whole build would need a linker for the device, so each half is compiled alone.
        for half in ["--cuda-host-only", "--cuda-device-only"] {
            let options =
                "-x hip --rocm-path=/usr -nogpulib --offload-arch=gfx90a -Wall -Werror -S";
            let words = options.split(' ').chain([half, "main.hip", "-o", "main.s"]);
            let ended = Ended::of(&duct::cmd(clang(18).path(), words).dir(out.path()));
            assert_eq!(ended.code, 0, "{}\n{}", read(out.path(), "main.hip"), ended.stderr);
        }
        assert!(read(out.path(), "main.s").contains(".amdhsa_kernel k\n"));
    }
}
