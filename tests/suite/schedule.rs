//! What a campaign's batches are built with.

use std::collections::BTreeSet;

use wavesmith_campaign::Schedule;
use wavesmith_runner::sampled::AXES;
use wavesmith_runner::{Axes, Matrix, Steering, language};
use wavesmith_toolchain::{Arch, Config, Host, Lang, OptLevel, WaveSize};
use wavesmith_triage::Failing;

use crate::common::{Bug, builder, clang, matrix};

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(Into::into).collect()
}

/// A configuration of each of the first batches of seed 1.
fn configs(majors: &[u32], flags: &str, choices: &str) -> Vec<Config> {
    configs_on(&[], majors, flags, choices)
}

fn configs_on(archs: &[Arch], majors: &[u32], flags: &str, choices: &str) -> Vec<Config> {
    let axes = Axes { archs: archs.into(), flags: words(flags), ..Axes::default() };
    let matrix = Matrix::new(majors.iter().map(|&it| clang(it)).collect(), axes).expect("a matrix");
    let axes = choices.split_whitespace().map(|it| it.parse().expect("a choice")).collect();
    let steering = Steering { axes, ..Steering::default() };
    let schedule = Schedule::steered(&matrix, &steering).expect("a schedule");
    (0..300).map(|batch| schedule.builders_of(1, batch).swap_remove(0).config).collect()
}

fn count(configs: &[Config], text: &str) -> usize {
    configs.iter().filter(|it| format!("{it} ").contains(&format!("{text} "))).count()
}

#[test]
fn each_axis_is_drawn_now_and_then_but_global_isel_only_when_asked_for() {
    let [usual, asked] =
        ["", "global-isel=sometimes"].map(|it| configs_on(&[Arch::GFX942], &[23], "", it));
    for axis in &AXES {
        for flags in axis.settings.iter().map(|it| it.flags.join(" ")) {
            assert!((1..asked.len() / 2).contains(&count(&asked, &flags)), "{flags}");
            assert_eq!(
                count(&usual, &flags),
                if axis.by_default { count(&asked, &flags) } else { 0 }
            );
        }
    }
}

#[test]
fn only_what_every_compiler_takes_is_drawn() {
    let drawn = configs(&[23, 17], "", "");
    assert_eq!(count(&drawn, "-mcode-object-version=6"), 0);
    assert!(count(&drawn, "-mcode-object-version=5") > 0 && count(&drawn, "-mxnack") > 0);
}

#[test]
fn an_axis_is_pinned_or_turned_off_by_a_choice_or_by_the_users_own_flag() {
    let chosen = configs(&[17], "", "xnack=minus all=off");
    assert!(chosen.iter().all(|it| it.flags == ["-mno-xnack"] && it.opt != OptLevel::Os));
    let flagged = configs(&[17], "-mcode-object-version=4", "");
    assert_eq!(count(&flagged, "-mcode-object-version=5"), 0);
}

#[test]
fn seeds_start_at_different_levels() {
    let matrix = matrix(clang(17));
    let schedule = Schedule::new(&matrix).unwrap();
    let first = |seed| schedule.builders_of(seed, 0)[0].config.opt;
    assert_eq!(BTreeSet::from_iter((0..32).map(first)).len(), 4);
}

#[test]
fn each_language_has_batches_of_its_own_size() {
    let axes = Axes { langs: vec![Lang::Hip, Lang::Sycl], ..Axes::default() };
    let matrix = Matrix::new(Vec::new(), axes).unwrap();
    let schedule = Schedule::new(&matrix).unwrap();
    assert_eq!([0, 1, 2].map(|it| schedule.kernels_of(it)), [0..32, 32..128, 128..160]);
    let drawn = [31, 32, 127, 128].map(|it| schedule.draw(1, it).kernel.language);
    assert_eq!(drawn, [Lang::Hip, Lang::Sycl, Lang::Sycl, Lang::Hip].map(language));
}

#[test]
fn a_finding_keeps_and_names_only_the_flags_that_it_needs() {
    // GlobalISel traps where a function that is not a kernel names a variable in LDS.
    let needed = "-mllvm -global-isel";
    let flags = words(&format!("-mno-xnack {needed} -mllvm -verify-machineinstrs"));
    let bug = Bug::new("lds-in-callee", "fault", 23, 18);
    let (finding, builder) =
        bug.with(Config { flags, opt: OptLevel::Os, ..Config::default() }).finding();
    let failing = Failing { builder, program: finding.program, symptom: finding.symptom };
    let finding = failing.triage(false, None).unwrap();
    assert_eq!(finding.config, Config { flags: words(needed), ..Config::default() });
    assert!(finding.title.ends_with(&format!("(needs {needed})")), "{}", finding.title);
}

#[test]
fn the_neighbours_of_a_builder_are_on_its_own_host_and_the_chosen_ones() {
    let hosts = |host, chosen: &[Host]| {
        let builder = builder(23, Config::default());
        let builder = builder.with_config(Config { lang: Lang::HipApi, host, ..Config::default() });
        let others = builder
            .neighbours(&Axes { hosts: chosen.into(), ..Axes::default() })
            .into_iter()
            .filter(|it| it.config.opt == OptLevel::O2);
        BTreeSet::from_iter(others.map(|it| it.config.host)).len()
    };
    assert_eq!(hosts(Host::Linux, &[]), 1);
    assert_eq!([hosts(Host::Linux, &[Host::Windows]), hosts(Host::Windows, &[])], [2, 2]);
}

#[test]
fn gpus_with_features_of_their_own_get_batches_of_their_own() {
    let axes = Axes { archs: Arch::EMULATED.into(), ..Axes::default() };
    let matrix = Matrix::new(vec![clang(23)], axes).expect("a matrix");
    let schedule = Schedule::new(&matrix).expect("a schedule");
    let mut sets = BTreeSet::new();
    for batch in 0..64 {
        let archs =
            BTreeSet::from_iter(schedule.builders_of(1, batch).iter().map(|it| it.config.arch));
        for index in schedule.kernels_of(batch).take(4) {
            let needed = schedule.draw(1, index).kernel.gpu_features();
            assert!(archs.iter().all(|arch| needed.iter().all(|&it| arch.has(it))), "{needed:?}");
        }
        sets.insert(Vec::from_iter(archs));
    }
    let (gfx9, rdna) = Arch::EMULATED.split_at(4);
    let alone = [Arch::GFX942, Arch::GFX950, Arch::GFX1030, Arch::GFX1100, Arch::GFX1200];
    let expected = [gfx9, rdna, &Arch::DEFAULTS].into_iter().chain(alone.chunks(1));
    assert_eq!(sets, expected.map(Vec::from).collect());
}

#[test]
fn each_batch_has_one_wave_size_and_the_gpus_that_can_run_it() {
    let (newer, [narrow, wide]) = ("gfx1100".parse().expect("a GPU"), WaveSize::ALL);
    let drawn = |waves: &[WaveSize], flags| {
        let archs = vec![Arch::GFX90A, newer];
        let axes = Axes { archs, waves: waves.into(), flags: words(flags), ..Axes::default() };
        let matrix = Matrix::new(vec![clang(23)], axes).expect("a matrix");
        let (schedule, mut pairs) = (Schedule::new(&matrix).expect("a schedule"), BTreeSet::new());
        for batch in 0..24 {
            let wave = schedule.draw(1, schedule.kernels_of(batch).start).kernel.grid.wave;
            for builder in schedule.builders_of(1, batch) {
                assert_eq!(builder.config.wave, wave);
                pairs.insert((builder.config.arch, wave));
            }
        }
        Vec::from_iter(pairs)
    };
    assert_eq!(drawn(&[], ""), [(Arch::GFX90A, wide), (newer, narrow)]);
    assert_eq!(drawn(&WaveSize::ALL, ""), [(Arch::GFX90A, wide), (newer, narrow), (newer, wide)]);
    assert_eq!(drawn(&[], "-mwavefrontsize64"), [(Arch::GFX90A, wide), (newer, wide)]);
}
