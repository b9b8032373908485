//! The cells of the sweeps are valid and defined, and leave nothing out.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use wavesmith_generator::syntax::{Language, Space};
use wavesmith_generator::{
    AddressSpace, AtomicCell, Capability, Feature, GenConfig, Group, Input, Kernel, Sweep,
};
use wavesmith_gpu::WaveSize;
use wavesmith_reference::{evaluate, is_defined};

use crate::on_linux;

const LANGUAGES: [Language; 3] = [Language::Hip, Language::HipApi, Language::Sycl];

fn instantiate(group: &Group) -> (Kernel, Vec<Input>) {
    group.instantiate(ChaCha8Rng::seed_from_u64(1), &is_defined)
}

/// Asserts that one group in `step` is valid, and gives the share of those that are defined.
fn defined_share(sweep: Sweep, config: &GenConfig, step: usize) -> f64 {
    let groups = sweep.groups(config, 1, &is_defined);
    let is_defined = |group: &&Group| {
        let (kernel, inputs) = instantiate(group);
        assert_eq!(kernel.validate(), Ok(()), "{group:?}");
        let evaluations = inputs.iter().map(|it| evaluate(&kernel, it, on_linux()));
        let mut defined =
            evaluations.filter_map(|it| it.inspect_err(|it| println!("{group:?}: {it}")).ok());
        defined.any(|it| it.find_violation(&it.execution).is_none())
    };
    groups.iter().step_by(step).filter(is_defined).count() as f64
        / groups.len().div_ceil(step) as f64
}

#[test]
fn atomics_and_wave_operations_are_defined_in_waves_of_32() {
    let archs = vec!["gfx1100".parse().expect("a GPU")];
    for language in LANGUAGES {
        let config =
            GenConfig { wave: WaveSize::Wave32, archs: archs.clone(), ..GenConfig::full(language) };
        assert_eq!(defined_share(Sweep::Waves, &config, 5), 1.0, "{language:?}");
        assert_eq!(defined_share(Sweep::Atomics, &config, 53), 1.0, "{language:?}");
    }
}

#[test]
fn atomics_images_and_wave_operations_are_defined() {
    for language in LANGUAGES {
        for sweep in [Sweep::Atomics, Sweep::Images, Sweep::Waves] {
            assert_eq!(
                defined_share(sweep, &GenConfig::full(language), 11),
                1.0,
                "{sweep} in {language:?}"
            );
        }
    }
}

#[test]
fn an_expression_gets_only_values_on_which_it_is_defined() {
    for language in LANGUAGES {
        assert_eq!(
            defined_share(Sweep::Expressions, &GenConfig::full(language), 199),
            1.0,
            "{language:?}"
        );
    }
}

#[test]
fn every_kind_of_atomic_is_swept() {
    let config = GenConfig::full(Language::Hip);
    let mut swept = BTreeSet::new();
    let mut unused = Capability::all(Language::Hip);
    unused.retain(|it| matches!(it, Capability::Atomic(..)));
    for group in &Sweep::Atomics.groups(&config, 1, &is_defined) {
        let kernel = group.kernel();
        unused = &unused - &kernel.capabilities();
        for atomic in kernel.statements().filter_map(|it| it.atomic()) {
            let arrays = atomic.pointer.nodes().filter_map(|it| it.array());
            swept.extend(arrays.filter_map(|id| {
                AtomicCell::of(
                    atomic,
                    match kernel[id].space {
                        Space::Global(_) => AddressSpace::Global,
                        Space::Lds => AddressSpace::Lds,
                        Space::Private => AddressSpace::Private,
                    },
                )
            }));
        }
    }
    assert_eq!(swept, AtomicCell::all(&config));
    assert_eq!(unused, BTreeSet::new());
}

#[test]
fn a_group_says_what_each_of_its_cells_needs_of_a_gpu() {
    let groups = Sweep::Images.groups(&GenConfig::full(Language::Hip), 1, &is_defined);
    let special =
        groups.iter().filter(|it| !it.row.starts_with("store") && it.row.ends_with(" f32"));
    let mut sets = BTreeSet::new();
    for cell in special.flat_map(Group::split) {
        assert_eq!(cell.kernel().gpu_features(), cell.gpu_features, "{cell:?}");
        sets.insert(cell.gpu_features);
    }
    // A cell needs the extended instructions, those that GFX11 dropped, or neither, and with each it may need `tfe`.
    assert_eq!(sets.len(), 6);
}

#[test]
fn a_feature_that_is_left_out_is_in_no_cell() {
    let config =
        GenConfig { without: [Feature::Double].into(), ..GenConfig::full(Language::HipApi) };
    let groups = Sweep::Atomics.groups(&config, 1, &is_defined);
    let columns = BTreeSet::from_iter(groups.iter().map(|it| it.column.as_str()));
    assert!(columns.contains("f32") && !columns.contains("f64"), "{columns:?}");
}
