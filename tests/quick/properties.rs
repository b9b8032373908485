//! The properties of the fuzz targets, on their seeds and on seeded mutants of those.

use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_measure::properties;

/// The committed inputs of a target. What libFuzzer has added at this harness has no extension.
fn seeds(target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(target);
    let mut files =
        Vec::from_iter(folder.read_dir().expect("a corpus").flatten().map(|it| it.path()));
    files.retain(|it| it.extension().is_some());
    files.sort();
    files.iter().map(|it| fs_err::read(it).expect("a seed")).collect()
}

fn mutant(seed: &[u8], rng: &mut impl Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..rng.random_range(1..4) {
        let [at, from] = [(); 2].map(|()| rng.random_range(0..=bytes.len()));
        let [span, source] = [at, from].map(|it| it..bytes.len().min(it + rng.random_range(1..12)));
        let new = match rng.random_range(0..4) {
            0 => bytes[source].to_vec(),
            1 => span.clone().map(|_| rng.random()).collect(),
            // Other digits leave text well formed, and take its numbers out of range.
            _ => bytes[span.clone()]
                .iter()
                .map(|&it| if it.is_ascii_digit() { rng.random_range(b'0'..=b'9') } else { it })
                .collect(),
        };
        bytes.splice(span, new);
    }
    bytes
}

fn hold(target: &str, property: fn(&[u8]), mutants: usize) {
    let (seeds, mut rng) = (seeds(target), ChaCha8Rng::seed_from_u64(1));
    seeds.iter().for_each(|it| property(it));
    for _ in 0..mutants {
        property(&mutant(seeds.choose(&mut rng).expect("a seed"), &mut rng));
    }
}

#[test]
fn ir_is_refused_or_run() {
    hold("ir", properties::ir_is_refused_or_run, 500);
}

#[test]
fn code_is_refused_or_run() {
    hold("code_object", properties::code_is_refused_or_run, 1500);
}

#[test]
fn a_launch_is_refused_or_fits() {
    hold("launch_file", properties::launch_is_refused_or_fits, 1000);
}

#[test]
fn a_finding_is_refused_or_usable() {
    hold("finding_file", properties::finding_is_refused_or_usable, 1000);
}

#[test]
fn a_kernel_is_defined() {
    hold("defined", properties::kernel_is_defined, 200);
}
