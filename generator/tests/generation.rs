//! Properties of generated kernels that need no compiler.

use std::collections::BTreeSet;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;
use wavesmith_generator::syntax::Language;
use wavesmith_generator::{Capabilities, Capability, Input, Kernel, Palette, generate};

fn kernels(palette: Palette, count: u64) -> impl Iterator<Item = Kernel> {
    (0..count).map(move |seed| {
        // Every length of input is a kernel, down to no bytes at all.
        let mut bytes = vec![0; if seed % 4 == 0 { seed as usize / 4 } else { 8192 }];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        generate(&bytes, &palette)
    })
}

fn in_each_language(count: u64) -> impl Iterator<Item = Kernel> {
    Language::VARIANTS.iter().flat_map(move |&it| kernels(Palette::full(it), count))
}

#[test]
fn every_kernel_is_valid() {
    for kernel in in_each_language(2000) {
        assert_eq!(kernel.validate(), Ok(()), "{}", kernel.print("k").text);
        assert_eq!(Input::candidate(&kernel, 1).validate(&kernel), Ok(()));
    }
}

#[test]
fn every_capability_is_used() {
    for &language in Language::VARIANTS {
        let used: Capabilities =
            kernels(Palette::full(language), 4000).flat_map(|it| it.capabilities()).collect();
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
            for kernel in kernels(Palette::of(language, capabilities.clone()), 400) {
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
