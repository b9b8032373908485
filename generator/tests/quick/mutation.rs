//! Properties of the mutants of trees.

use proptest::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use wavesmith_generator::syntax::Language;
use wavesmith_generator::{Feature, GenConfig, Kernel, generate, mutate};

use crate::{bytes, cases, configs, sample};

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn a_mutant_is_another_valid_kernel(one in bytes(), two in bytes(), config in configs(), seed: u64) {
        let [parent, partner] = [one, two].map(|it| generate(&it, &config));
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        if let Some(mutant) = mutate([&parent, &partner], &config, &mut rng, |_| true) {
            prop_assert_eq!(mutant.validate(), Ok(()), "{}", mutant.print("k").text);
            prop_assert!(mutant.fits(&config));
        }
    }
}

/// What comes of each of 40 kernels, when the next one is its partner.
fn mutants(config: &GenConfig, is_defined: fn(&Kernel) -> bool) -> Vec<(Kernel, Option<Kernel>)> {
    let kernels = Vec::from_iter(sample(config.clone()).take(41));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mutant =
        |it: &[Kernel]| (it[0].clone(), mutate([&it[0], &it[1]], config, &mut rng, is_defined));
    kernels.windows(2).map(mutant).collect()
}

#[test]
fn nearly_every_kernel_has_a_mutant_and_some_gain_features() {
    let pairs = mutants(&GenConfig::full(Language::Hip), |_| true);
    let found = Vec::from_iter(pairs.iter().filter_map(|it| Some((&it.0, it.1.as_ref()?))));
    assert!(found.iter().filter(|it| it.0 != it.1).count() > 36);
    assert!(found.iter().filter(|it| !it.1.features().is_subset(&it.0.features())).count() > 4);
}

#[test]
fn a_mutant_is_defined_and_has_no_feature_that_is_left_out() {
    let config = GenConfig { without: [Feature::Loops].into(), ..GenConfig::full(Language::Hip) };
    let has_loop = |it: &Kernel| it.features().contains(&Feature::Loops);
    assert!(!mutants(&config, |_| true).iter().flat_map(|it| &it.1).any(has_loop));
    assert!(mutants(&config, |_| false).iter().all(|it| it.1.is_none()));
}
