//! Properties of generated kernels that need no compiler.

use std::collections::BTreeSet;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;
use wavesmith_generator::syntax::{DataModel, Language, Space};
use wavesmith_generator::{Capabilities, Capability, Feature, GenConfig, Input, Kernel, generate};

fn kernels(gen_config: GenConfig, count: u64) -> impl Iterator<Item = Kernel> {
    (0..count).map(move |seed| {
        // Every length of input is a kernel, down to no bytes at all.
        let mut bytes = vec![0; if seed % 4 == 0 { seed as usize / 4 } else { 8192 }];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        generate(&bytes, &gen_config)
    })
}

fn in_each_language(count: u64) -> impl Iterator<Item = Kernel> {
    Language::VARIANTS.iter().flat_map(move |&it| kernels(GenConfig::full(it), count))
}

#[test]
fn every_kernel_is_valid() {
    for kernel in in_each_language(2000) {
        assert_eq!(kernel.validate(), Ok(()), "{}", kernel.print("k").text);
        assert_eq!(Input::candidate(&kernel, 1).validate(&kernel), Ok(()));
    }
}

#[test]
fn kernels_of_any_allowed_size_are_valid_and_fit_in_lds() {
    let sizes = [1, GenConfig::DEFAULT_STATEMENTS, GenConfig::MAX_STATEMENTS].map(|statements| {
        let sized = |kernel: Kernel| {
            assert_eq!(kernel.validate(), Ok(()), "{}", kernel.print("k").text);
            let in_lds = kernel.arrays.iter().filter(|it| it.space == Space::Lds);
            let bytes = in_lds.map(|it| it.len as usize * it.element.size(DataModel::Lp64));
            assert!(bytes.sum::<usize>() < 60 << 10, "{}", kernel.print("k").text);
            kernel.statements().count()
        };
        let gen_config = GenConfig { statements, ..GenConfig::full(Language::Hip) };
        kernels(gen_config, 2000).map(sized).sum::<usize>()
    });
    assert!(2 * sizes[0] < sizes[1] && 2 * sizes[1] < sizes[2], "{sizes:?}");
}

#[test]
fn every_capability_is_used() {
    for &language in Language::VARIANTS {
        let used: Capabilities =
            kernels(GenConfig::full(language), 4000).flat_map(|it| it.capabilities()).collect();
        assert_eq!(
            Vec::from_iter(Capability::all(language).difference(&used)),
            Vec::<&Capability>::new()
        );
    }
}

#[test]
fn a_missing_capability_stays_unused() {
    for &language in Language::VARIANTS {
        let some: Capabilities = Capability::all(language).into_iter().step_by(2).skip(1).collect();
        for capabilities in [BTreeSet::new(), some] {
            for kernel in kernels(GenConfig::of(language, capabilities.clone()), 400) {
                assert_eq!(kernel.validate(), Ok(()));
                assert!(kernel.capabilities().is_subset(&capabilities));
            }
        }
    }
}

#[test]
fn a_tree_survives_json() {
    for kernel in in_each_language(200) {
        let json = serde_json::to_string(&kernel).unwrap();
        assert_eq!(serde_json::from_str::<Kernel>(&json).unwrap(), kernel);
    }
}

#[test]
fn each_statement_knows_its_line() {
    for kernel in in_each_language(100) {
        let source = kernel.print("k");
        let lines: Vec<&str> = source.text.lines().collect();
        assert_eq!(source.statement_lines.len(), kernel.statements().count());
        for (stmt, line) in kernel.statements().zip(source.statement_lines) {
            let is_barrier = *stmt == wavesmith_generator::syntax::Stmt::Barrier;
            let spellings =
                ["barrier();", "__syncthreads();", "sycl::group_barrier(item.get_group());"];
            assert_eq!(spellings.contains(&lines[line - 1].trim()), is_barrier);
        }
    }
}

/// `serde_json` refuses more than 128 levels, and a finding puts a few around its kernel.
#[test]
fn a_tree_is_shallow_enough_to_be_stored() {
    let depth = |kernel: &Kernel| {
        let steps = serde_json::to_vec(kernel).unwrap().into_iter().map(|byte| match byte {
            b'[' | b'{' => 1,
            b']' | b'}' => -1,
            _ => 0,
        });
        steps.scan(0, |depth, step| Some(std::mem::replace(depth, *depth + step))).max().unwrap()
    };
    let deepest = kernels(GenConfig::full(Language::Hip), 3000).map(|it| depth(&it)).max();
    assert!(deepest < Some(100), "{deepest:?}");
}

#[test]
fn a_focused_feature_is_in_most_kernels() {
    for &language in Language::VARIANTS {
        for &feature in Feature::VARIANTS.iter().filter(|it| it.exists_in(language)) {
            let gen_config = GenConfig { focus: [feature].into(), ..GenConfig::full(language) };
            let count = kernels(gen_config, 60).filter(|it| uses(it, feature)).count();
            assert!(count >= 20, "{feature} is in {count} kernels of {language:?}");
        }
    }
}

#[test]
fn a_feature_that_is_left_out_is_absent() {
    use Feature::{
        Barriers, BitTricks, Branches, Contention, Division, Memory, NarrowIntegers, Packing,
        Products, Saturation, WideIntegers,
    };
    // Guards, addresses and other features are made of these.
    let pervasive = [
        NarrowIntegers,
        WideIntegers,
        Division,
        BitTricks,
        Packing,
        Products,
        Saturation,
        Branches,
        Memory,
        Barriers,
        Contention,
    ];
    let mut present = Vec::new();
    for &feature in Feature::VARIANTS.iter().filter(|it| !pervasive.contains(it)) {
        let gen_config = GenConfig { without: [feature].into(), ..GenConfig::full(Language::Hip) };
        present.extend(kernels(gen_config, 100).any(|it| uses(&it, feature)).then_some(feature));
    }
    assert_eq!(present, []);
}

fn uses(kernel: &Kernel, feature: Feature) -> bool {
    kernel.statements().any(|it| kernel.features_of(it).contains(&feature))
}
