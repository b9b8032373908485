//! Properties of the generator and its shrinker. None of them needs a compiler.

#![cfg(test)]

mod generation;
mod mutation;
mod shrinking;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;
use wavesmith_generator::syntax::Language;
use wavesmith_generator::{GenConfig, Kernel, generate};
use wavesmith_gpu::WaveSize;

/// Enough bytes for a kernel of full size.
const FULL: usize = 8192;

/// The seed is fixed so that a run can be repeated. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` override it.
fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn random_bytes(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

/// Random bytes as a campaign draws them, or a repeated pattern as libFuzzer makes them. Both shrink
/// by getting shorter, which gives a smaller kernel.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    let len = || prop_oneof![1 => 0..512usize, 3 => 0..FULL];
    let repeat = |(len, pattern): (_, Vec<u8>)| pattern.into_iter().cycle().take(len).collect();
    prop_oneof![
        7 => (len(), any::<u64>().no_shrink()).prop_map(|(len, seed)| random_bytes(seed, len)),
        1 => (len(), prop::collection::vec(any::<u8>(), 1..8)).prop_map(repeat),
    ]
}

fn configs() -> impl Strategy<Value = GenConfig> {
    let languages = prop::sample::select(Language::VARIANTS).prop_map(GenConfig::for_any_gpu);
    (languages, 1..=GenConfig::MAX_STATEMENTS, any::<bool>(), prop::sample::select(&WaveSize::ALL))
        .prop_map(|(full, statements, fast, wave)| GenConfig {
            statements,
            wave,
            small_floats: fast && full.language == Language::Sycl,
            ..full
        })
}

fn kernels() -> impl Strategy<Value = Kernel> {
    (bytes(), configs()).prop_map(|(bytes, config)| generate(&bytes, &config))
}

/// Kernels of full size, for the tests that count how often something is generated.
fn sample(config: GenConfig) -> impl Iterator<Item = Kernel> {
    (0..).map(move |seed| generate(&random_bytes(seed, FULL), &config))
}
