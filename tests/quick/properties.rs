//! The properties of the fuzz targets, on their seeds and on mutants of those.

use std::cell::Cell;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use wavesmith_measure::properties;

/// The committed inputs of a target. Those that libFuzzer has added on this machine have no extension.
fn seeds(target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(target);
    let entries = folder.read_dir().expect("a corpus").flatten();
    let mut files =
        Vec::from_iter(entries.map(|it| it.path()).filter(|it| it.extension().is_some()));
    files.sort();
    files.iter().map(|it| fs_err::read(it).expect("a seed")).collect()
}

#[derive(Clone, Debug)]
enum Mutation {
    /// Other digits leave text well formed, and take its numbers out of range.
    Digit(u8),
    Overwrite(Vec<u8>),
    Copy(Index, usize),
}

fn mutations() -> impl Strategy<Value = Vec<(Index, Mutation)>> {
    let mutation = prop_oneof![
        2 => (b'0'..=b'9').prop_map(Mutation::Digit),
        1 => prop::collection::vec(any::<u8>(), 1..12).prop_map(Mutation::Overwrite),
        1 => (any::<Index>(), 1..12usize).prop_map(|(from, len)| Mutation::Copy(from, len)),
    ];
    prop::collection::vec((any::<Index>(), mutation), 1..4)
}

fn mutate(bytes: &mut [u8], (at, mutation): (Index, Mutation)) {
    let (at, from) = (at.index(bytes.len()), |it: Index| &bytes[it.index(bytes.len())..]);
    let (skipped, new) = match mutation {
        Mutation::Digit(it) => {
            (bytes[at..].iter().take_while(|it| !it.is_ascii_digit()).count(), vec![it])
        }
        Mutation::Overwrite(new) => (0, new),
        Mutation::Copy(start, len) => (0, from(start).iter().copied().take(len).collect()),
    };
    bytes[at + skipped..].iter_mut().zip(new).for_each(|(old, new)| *old = new);
}

/// Every seed must be accepted, and at least `percent` of the mutants.
fn check(target: &str, property: fn(&[u8]) -> bool, cases: u32, percent: u32) {
    let (seeds, accepted) = (seeds(target), Cell::new(0));
    assert_eq!(seeds.iter().position(|it| !property(it)), None, "a seed is refused");
    let rng_seed = RngSeed::Fixed(1);
    let config =
        ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() };
    let result =
        TestRunner::new(config).run(&(0..seeds.len(), mutations()), |(seed, mutations)| {
            let mut bytes = seeds[seed].clone();
            mutations.into_iter().for_each(|it| mutate(&mut bytes, it));
            accepted.set(accepted.get() + u32::from(property(&bytes)));
            Ok(())
        });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(100 * accepted.get() >= percent * cases, "{} of {cases} are accepted", accepted.get());
}

#[test]
fn ir_is_refused_or_run() {
    check("ir", properties::ir_is_refused_or_run, 500, 60);
}

#[test]
fn code_is_refused_or_run() {
    check("code_object", properties::code_is_refused_or_run, 1500, 60);
}

#[test]
fn a_launch_is_refused_or_fits() {
    check("launch_file", properties::launch_is_refused_or_fits, 1000, 20);
}

#[test]
fn a_finding_is_refused_or_usable() {
    check("finding_file", properties::finding_is_refused_or_usable, 1000, 15);
}

#[test]
fn a_kernel_is_defined() {
    check("defined", properties::kernel_is_defined, 200, 95);
}
