//! SYCL through the real DPC++. All of it is in the slow tier.

use std::collections::BTreeSet;
use std::path::Path;

use wavesmith_isa::CodeObject;
use wavesmith_oracle::Oracle;
use wavesmith_runner::units;
use wavesmith_toolchain::{Arch, Compiler, Config, Lang, OptLevel, Store};
use wavesmith_triage::Finding;

use crate::common::{
    self, Ended, ONE_CONFIGURATION, campaign, check, compiler, first_kernels, folder, in_project,
    matrix, path_of, read, wavesmith,
};

const DPCPP: &str = "dpcpp@2025.3.2";

fn dpcpp() -> Compiler {
    compiler(DPCPP)
}

fn sycl() -> Config {
    Config { lang: Lang::Sycl, ..Config::default() }
}

/// Has the driver itself build `source` as a shared library, and gives the library.
fn shared_library(source: &Path) -> Vec<u8> {
    let (dpcpp, file) = (dpcpp(), source.to_string_lossy());
    let argv = dpcpp.commands(&sycl(), &file).direct.argv;
    let built = dpcpp.run(argv[1..].iter().chain(&dpcpp.locations(&sycl())), &[]).expect("a start");
    assert!(built.success(), "{}", built.stderr);
    std::fs::read(source.with_extension("so")).expect("a library")
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn a_campaign_finds_the_faults_of_libspirv_and_reports_them() {
    let out = folder();
    let options =
        format!("--compiler {DPCPP} --seed 1 --kernels 96 --no-reduce {ONE_CONFIGURATION}");
    let ended = campaign(&options, out.path());
    assert_eq!(ended.json()["inconclusive"], 0, "{ended:#?}");
    let findings = ended.findings();
    let known = |name: &str| findings.iter().find(|it| it["known"]["name"] == name);
    for name in ["sycl-fadd-unsafe-by-default", "sycl-fmax-drops-order", "sycl-fmin-early-exit"] {
        assert!(known(name).is_some(), "{name}: {findings:#?}");
    }

    let finding = path_of(known("sycl-xor-scope-swapped").unwrap());
    assert_eq!(wavesmith("reduce", &[&finding]).code, 1);
    let reduced = Finding::load(&finding).unwrap().program;
    assert!(reduced.case().unwrap().kernel.print("k").body_lines <= 4, "{}", reduced.text());
    assert!(read(&finding, "report.md").starts_with("# [SYCL] "));
    assert_eq!(Ended::of(&duct::cmd!(finding.join("repro.sh"))).code, 1);
    assert!(shared_library(&finding.join("main.cpp")).starts_with(b"\x7fELF"));
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn the_copy_of_a_source_keeps_its_system_header() {
    let text = read(&in_project("corpus/cases/sycl-fmax-drops-order"), "kernel.cpp");
    let copy = dpcpp().inline_headers(&text, &sycl()).unwrap().unwrap();
    assert!(copy.starts_with("#include <sycl/sycl.hpp>\n") && copy.len() < 1000, "{copy}");
}

/// We run the driver's jobs ourselves, and join the modules that `sycl-post-link` has split.
#[test]
#[ignore = "slow tier: needs DPC++"]
fn our_route_gives_the_machine_code_that_the_driver_does() {
    let units = units(0, first_kernels(dpcpp(), 24).iter().map(|it| &it.kernel));
    let (symbols, source): (Vec<_>, String) =
        units.into_iter().map(|it| (it.name, it.source)).unzip();
    let ours = dpcpp().compile(&source, &sycl()).unwrap().object.unwrap().unwrap();
    let ours = CodeObject::load(&ours).unwrap();

    let folder = folder();
    std::fs::write(folder.path().join("batch.cpp"), source).unwrap();
    let library = shared_library(&folder.path().join("batch.cpp"));
    let starts = (1..library.len()).filter(|&at| library[at..].starts_with(b"\x7fELF"));
    let theirs: Vec<CodeObject> =
        starts.filter_map(|at| CodeObject::load(&library[at..]).ok()).collect();
    assert!(theirs.len() > 1, "nothing was split, so nothing was joined");
    let differs = |symbol: &&String| {
        let real = theirs.iter().find_map(|it| it.kernel(symbol).ok()).unwrap();
        real.digest() != ours.kernel(symbol).unwrap().digest()
    };
    assert_eq!(symbols.iter().filter(differs).collect::<BTreeSet<_>>(), BTreeSet::new());
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn an_unoptimised_retry_loop_of_libspirv_is_not_taken_for_endless() {
    let case = common::case("contended-library-loop");
    let config = Config { arch: Arch::GFX900, opt: OptLevel::O0, ..sycl() };
    let verdict = matrix(dpcpp()).builders(&[config])[0].run(&case).unwrap();
    assert!(verdict.unchecked.is_empty(), "{verdict:#?}");
    assert!(verdict.symptoms.iter().all(|it| it.oracle != Oracle::Value), "{verdict:#?}");
}

/// As in a source build: `clang++` beside its tools, and no library in a place that we know.
#[test]
#[ignore = "slow tier: needs DPC++"]
fn a_relocated_build_works_with_its_libraries_named() {
    let (dpcpp, store) = (dpcpp(), Store::user().unwrap());
    let root = dpcpp.path().ancestors().nth(2).unwrap();
    // Hard links need the cache's own file system.
    let elsewhere = tempfile::Builder::new().prefix("a build ").tempdir_in(store.dir()).unwrap();
    let [build, libraries, libspirv] =
        ["build", "rocm", "libspirv"].map(|it| elsewhere.path().join(it));
    duct::cmd!("cp", "-al", root, &build).run().unwrap();
    std::fs::rename(build.join("lib/amdgcn/bitcode"), &libraries).unwrap();
    std::fs::rename(build.join("lib/clc"), &libspirv).unwrap();

    let case = in_project("corpus/cases/sycl-xor-scope-swapped/kernel.cpp");
    let libspirv = libspirv.join("remangled-l64-signed_char.libspirv-amdgcn-amd-amdhsa.bc");
    let line = format!("check --json --fp-model precise {ONE_CONFIGURATION} --compiler");
    let common: [&Path; 4] = [&build.join("bin/icpx"), "--libspirv".as_ref(), &libspirv, &case];
    // A ROCm with nothing in it keeps the system's libraries out.
    for (option, path) in
        [("--device-libs", libraries.as_path()), ("--rocm-path", elsewhere.path())]
    {
        let ended = wavesmith(&line, &[&common[..], &[option.as_ref(), path]].concat());
        let rules: Vec<_> = ended.findings().iter().map(|it| it["rule"].clone()).collect();
        assert_eq!(rules, ["narrower-scope"], "{option}: {ended:#?}");
    }
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn check_passes_a_right_kernel_with_local_memory() {
    let file = in_project("tests/kernels/histogram.cpp");
    let options = format!(
        "--json --compiler {DPCPP} --fp-model precise --kernel histogram {ONE_CONFIGURATION}"
    );
    let ended = check(&options, &file, None);
    assert_eq!((ended.code, &ended.json()["inconclusive"]), (0, &0.into()), "{ended:#?}");
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn the_cpu_device_agrees_with_the_reference() {
    // The CPU device has bugs of its own, which some earlier kernels meet.
    let options = format!("--compiler {DPCPP} --first 8 --kernels 12");
    let ended = wavesmith(&format!("crosscheck --json {options}"), &[]);
    assert_eq!((ended.code, &ended.json()["agreed"]), (0, &12.into()), "{ended:#?}");
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn check_passes_maths_functions_images_and_group_algorithms() {
    let [file, launch] =
        ["cpp", "json"].map(|it| in_project(&format!("tests/kernels/builtins.{it}")));
    let options = format!("--json --compiler {DPCPP} --fp-model precise {ONE_CONFIGURATION}");
    let ended = check(&options, &file, Some(&launch));
    assert_eq!((ended.code, &ended.json()["inconclusive"]), (0, &0.into()), "{ended:#?}");
}
