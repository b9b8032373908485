//! Properties of generated kernels that need no compiler.

use std::collections::BTreeSet;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_generator::{Capabilities, Capability, Input, Kernel, generate, hip};

fn kernels(capabilities: &Capabilities, count: u64) -> impl Iterator<Item = Kernel> {
    (0..count).map(|seed| {
        // Every length of input is a kernel, down to no bytes at all.
        let mut bytes = vec![0; if seed % 4 == 0 { seed as usize / 4 } else { 8192 }];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        generate(&bytes, capabilities)
    })
}

#[test]
fn every_kernel_is_valid() {
    for kernel in kernels(&Capability::all(), 3000) {
        assert_eq!(kernel.validate(), Ok(()), "{}", hip::print(&kernel, "k").text);
        assert_eq!(Input::candidate(&kernel, 1).validate(&kernel), Ok(()));
    }
}

#[test]
fn every_capability_is_used() {
    let all = Capability::all();
    let used: Capabilities = kernels(&all, 4000).flat_map(|it| it.capabilities()).collect();
    assert_eq!(all.difference(&used).collect::<Vec<_>>(), Vec::<&Capability>::new());
}

#[test]
fn a_missing_capability_stays_unused() {
    let some: Capabilities = Capability::all().into_iter().step_by(2).skip(1).collect();
    for capabilities in [BTreeSet::new(), some] {
        for kernel in kernels(&capabilities, 500) {
            assert_eq!(kernel.validate(), Ok(()));
            assert!(kernel.capabilities().is_subset(&capabilities));
        }
    }
}

#[test]
fn a_tree_survives_json() {
    for kernel in kernels(&Capability::all(), 500) {
        let json = serde_json::to_string(&kernel).unwrap();
        assert_eq!(serde_json::from_str::<Kernel>(&json).unwrap(), kernel);
    }
}

#[test]
fn each_statement_knows_its_line() {
    for kernel in kernels(&Capability::all(), 200) {
        let source = hip::print(&kernel, "k");
        let lines: Vec<&str> = source.text.lines().collect();
        assert_eq!(source.statement_lines.len(), kernel.statements().count());
        for (stmt, line) in kernel.statements().zip(source.statement_lines) {
            let is_barrier = *stmt == wavesmith_generator::syntax::Stmt::Barrier;
            assert_eq!(lines[line - 1].trim() == "barrier();", is_barrier);
        }
    }
}
