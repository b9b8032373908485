//! What holds of every generated kernel, and how often features are generated.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;
use wavesmith_generator::syntax::{DataModel, Expr, Language, Space, Stmt};
use wavesmith_generator::{Capabilities, Capability, Feature, GenConfig, Input, Kernel, generate};

use crate::{bytes, cases, configs, kernels, sample};

fn uses(kernel: &Kernel, feature: Feature) -> bool {
    kernel.statements().any(|it| kernel.features_of(it).contains(&feature))
}

/// Guards, addresses and other features are made of these, so they cannot be left out entirely.
fn is_pervasive(feature: Feature) -> bool {
    use Feature::*;
    matches!(
        feature,
        NarrowIntegers | WideIntegers | Division | BitTricks | Packing | TernaryLogic | Products
    ) || matches!(feature, Saturation | Branches | Memory | Barriers | Contention)
}

proptest! {
    #![proptest_config(cases(700))]

    #[test]
    fn any_bytes_give_a_valid_kernel_that_fits_in_lds(kernel in kernels(), seed: u64) {
        prop_assert_eq!(kernel.validate(), Ok(()));
        prop_assert_eq!(Input::candidate(&kernel, seed).validate(&kernel), Ok(()));
        let in_lds = kernel.arrays.iter().filter(|it| it.space == Space::Lds);
        let bytes = in_lds.map(|it| it.len as usize * it.element.size(DataModel::Lp64));
        prop_assert!(bytes.sum::<usize>() < 60 << 10);
    }

    #[test]
    fn a_feature_that_is_left_out_is_absent(
        bytes in bytes(),
        config in configs(),
        without in prop::collection::btree_set(select(Feature::VARIANTS), 1..12),
    ) {
        let config = GenConfig { without, ..config };
        let kernel = generate(&bytes, &config);
        prop_assert_eq!(kernel.validate(), Ok(()));
        // Where ballot is left out, the older builtins are the only way to get a lane mask.
        let replaces_ballot = |it| it == Feature::LaneMasks && !Feature::Ballot.is_in(&config);
        let mut absent = config.without.iter().filter(|&&it| !is_pervasive(it) && !replaces_ballot(it));
        let used = BTreeSet::from_iter(kernel.statements().flat_map(|it| kernel.features_of(it)));
        prop_assert_eq!(absent.find(|it| used.contains(it)), None, "{}", kernel.print("k").text);
    }

    #[test]
    fn a_missing_capability_stays_unused(bytes in bytes(), mut config in configs(), mask: u64, none: bool) {
        let mut kept = (0..64).cycle().map(|bit| !none && mask >> bit & 1 == 1);
        config.capabilities.retain(|_| kept.next() == Some(true));
        let kernel = generate(&bytes, &config);
        prop_assert_eq!(kernel.validate(), Ok(()));
        prop_assert_eq!(kernel.capabilities().difference(&config.capabilities).next().copied(), None);
    }
}

proptest! {
    #![proptest_config(cases(200))]

    /// `serde_json` refuses more than 128 levels, and a finding puts a few around its kernel.
    #[test]
    fn a_kernel_survives_json_inside_other_data(kernel in kernels()) {
        let json = serde_json::to_string(&kernel)?;
        let nested = format!("{}{json}{}", "[".repeat(28), "]".repeat(28));
        prop_assert!(serde_json::from_str::<serde_json::Value>(&nested).is_ok());
        prop_assert_eq!(serde_json::from_str::<Kernel>(&json)?, kernel);
    }

    #[test]
    fn a_kernel_prints_and_each_statement_knows_its_line(kernel in kernels()) {
        let source = kernel.print("k");
        let lines: Vec<&str> = source.text.lines().map(str::trim).collect();
        prop_assert_eq!(source.statement_lines.len(), kernel.statements().count());
        prop_assert!(source.statement_lines.is_sorted());
        for (stmt, &line) in kernel.statements().zip(&source.statement_lines) {
            // A branch between two indirect calls is printed as one call through a chosen pointer.
            if source.statement_lines.iter().filter(|&&it| it == line).count() > 1 {
                prop_assert!(lines[line - 1].contains(" ? f"), "{}", lines[line - 1]);
                continue;
            }
            let barriers = ["barrier();", "__syncthreads();", "sycl::group_barrier(item.get_group());"];
            prop_assert_eq!(barriers.contains(&lines[line - 1]), *stmt == Stmt::Barrier);
            prop_assert_eq!(lines[line - 1].starts_with("if ("), matches!(stmt, Stmt::If { .. }));
        }
    }
}

#[test]
fn more_statements_give_larger_kernels() {
    let sizes = [1, GenConfig::DEFAULT_STATEMENTS, GenConfig::MAX_STATEMENTS].map(|statements| {
        let kernels = sample(GenConfig { statements, ..GenConfig::full(Language::Hip) });
        kernels.take(100).map(|it| it.statements().count()).sum::<usize>()
    });
    assert!(2 * sizes[0] < sizes[1] && 2 * sizes[1] < sizes[2], "{sizes:?}");
}

#[test]
fn every_capability_is_used() {
    for &language in Language::VARIANTS {
        let mut unused: Capabilities = Capability::all(language);
        // Only the sweep of atomics has these.
        unused.retain(|it| !matches!(it, Capability::Atomic(family, op, _) if family.is_native() || op.encoding().is_some()));
        let is_complete = sample(GenConfig::full(language)).take(4000).any(|kernel| {
            unused = &unused - &kernel.capabilities();
            unused.is_empty()
        });
        assert!(is_complete, "{unused:?}");
    }
}

/// A focus raises a weight, so a short kernel, or one with no place for the feature, can still lack it.
#[test]
fn each_focused_feature_is_in_most_kernels() {
    for &language in Language::VARIANTS {
        let features = Feature::VARIANTS.iter().filter(|it| it.exists_in(language));
        let percentages = Vec::from_iter(features.map(|&feature| {
            let usual = Some(GenConfig::full(language)).filter(|it| feature.is_in(it));
            let config = GenConfig {
                focus: [feature].into(),
                ..usual.unwrap_or(GenConfig::for_any_gpu(language))
            };
            let count = sample(config).take(100).filter(|it| uses(it, feature)).count();
            assert!(count > 50, "{feature} is in {count} of 100 kernels of {language:?}");
            count
        }));
        assert!(percentages.iter().sum::<usize>() >= 85 * percentages.len(), "{percentages:?}");
    }
}

/// A loop that starts and ends with a branch on one variable is what jump threading turns into two loops.
#[test]
fn elections_combine_into_loops_of_many_shapes() {
    let config = GenConfig { focus: [Feature::WaveLoops].into(), ..GenConfig::full(Language::Hip) };
    let letter = |stmt: &Stmt| match stmt {
        Stmt::If { then, .. } if *then == [Stmt::Break] => 'x',
        Stmt::If { condition: Expr::Variable(_), .. } => 'e',
        Stmt::Assign { value, .. } if value.nodes().any(Expr::is_wave_operation) => 'w',
        Stmt::Assign { .. } => '=',
        _ => '?',
    };
    let mut shapes = Vec::new();
    for kernel in sample(config).take(300) {
        shapes.extend(kernel.statements().filter_map(|stmt| match stmt {
            Stmt::Loop(it) => Some(String::from_iter(it.body.iter().map(letter))),
            _ => None,
        }));
    }
    shapes.retain(|it| it.contains("ewx"));
    let threaded = shapes.iter().filter(|it| it.starts_with("=ewx") && it.ends_with('e')).count();
    let (all, distinct) = (shapes.len(), BTreeSet::from_iter(&shapes).len());
    assert!(threaded > all / 5 && threaded < all / 2, "{threaded} of {all}");
    assert!(distinct > 50, "{distinct} of {all}");
}
