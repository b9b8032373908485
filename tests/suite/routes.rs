//! Builds from source, the driver's pipelines, and GPUs that the emulator lacks.

use wavesmith_generator::GenConfig;
use wavesmith_generator::syntax::Language;
use wavesmith_oracle::Artifacts;
use wavesmith_runner::{GeneratedKernel, KERNEL_NAME};
use wavesmith_toolchain::{Build, Config, Host, Lang, Limits, Pipeline};

use crate::common::{self, campaign, clang, compiler, folder, matrix, script};

#[test]
fn a_slow_build_of_main_gets_more_time_and_no_other_releases_linker() {
    let dir = folder();
    let real = format!("'{}' \"$@\"", clang(23).path().display());
    let as_main = "sed 's/clang version 23[.0-9]*/clang version 22.0.0git/' >&2";
    let body =
        format!("case $1 in -###) {real} 2>&1 | {as_main} ;; *) sleep 0.25; exec {real} ;; esac");
    let matrix = matrix(compiler(&script(&dir.path().join("clang"), &body).to_string_lossy()));
    let paced = matrix.compilers().next().unwrap();
    assert!(paced.version().text.contains("22.0.0git") && !paced.has_lld());
    assert!(paced.limits().time >= 2 * Limits::default().time);
}

#[test]
fn another_gpu_gets_every_check_but_those_of_its_machine_code() {
    let options = "--compiler clang@23 --seed 1 --kernels 16 --host linux --fp-atomics safe --opt 2 --no-reduce";
    for arch in ["gfx908", "gfx1101"] {
        let summary = campaign(&format!("{options} --arch {arch}"), folder().path()).json();
        assert_eq!(
            [
                &summary["checked"],
                &summary["inconclusive"],
                &summary["coverage"]["opcodes"]["distinct"]
            ],
            [16, 16, 0]
        );
        assert!(summary["coverage"]["ir_operations"]["distinct"].as_u64() > Some(30));
        assert_eq!(summary["configurations"][0]["oracles"]["crash"]["failed"], 0);
        let untested = summary["untested"].to_string();
        assert!(
            untested.contains(&format!("{arch} was not executed"))
                && untested.contains("has no lld"),
            "{untested}"
        );
    }
}

#[test]
#[ignore = "needs clang 22 and its lld"]
fn each_pipeline_gives_the_code_that_the_driver_does() {
    let compiler = clang(22);
    let lld =
        std::fs::canonicalize(duct::cmd!("sh", "-c", "command -v lld-22").read().unwrap()).unwrap();
    let gen_config = GenConfig::of(
        Language::Hip,
        wavesmith_runner::capabilities(&compiler, Lang::Hip, Host::Linux).unwrap(),
    );
    let dir = folder();
    let (file, mut differing) = (dir.path().join("k.hip"), Vec::new());
    for (index, pipeline) in (0..6).zip([Pipeline::Driver, Pipeline::Rdc].into_iter().cycle()) {
        let (config, source) = (
            Config { pipeline, ..Config::default() },
            GeneratedKernel::draw(1, index, &gen_config).kernel.print(KERNEL_NAME),
        );
        std::fs::write(&file, &source.text).unwrap();
        let argv = compiler.commands(&config, file.to_str().unwrap()).direct.argv;
        let search = format!("-B{}", lld.parent().unwrap().display());
        assert!(compiler.run(argv[1..].iter().chain([&search]), &[]).unwrap().success());

        let ours = compiler.compile(&source.text, &config).unwrap();
        let theirs = Build {
            object: Some(Ok(std::fs::read(file.with_extension("o")).unwrap().into())),
            ..ours.clone()
        };
        let [ours, theirs] = [ours, theirs]
            .map(|it| Artifacts::new(&source.symbol, it).machine_kernel().unwrap().digest());
        differing.extend((ours != theirs).then_some((index, pipeline)));
    }
    // IR as text loses the order of a value's uses, which now and then changes the schedule.
    assert!(differing.len() <= 1, "{differing:?}");
}

#[test]
#[ignore = "needs clang 22 and its lld"]
fn a_campaign_takes_the_pipelines_in_turn() {
    let options = format!(
        "--compiler clang@22 --seed 1 --kernels 48 --batch 16 --opt 2 --no-reduce {}",
        common::ONE_CONFIGURATION
    );
    let summary =
        campaign(&format!("{options} --pipeline direct,driver,rdc"), folder().path()).json();
    assert_eq!(summary["pipelines"], serde_json::json!({ "direct": 16, "driver": 16, "rdc": 16 }));
    assert_eq!(
        (&summary["inconclusive"], &summary["untested"]),
        (&0.into(), &serde_json::json!([]))
    );
}
