//! Batches on a real compiler.

use std::sync::Arc;

use wavesmith_toolchain::{Arch, Build, BuildCache, FpAtomics, OptLevel};

use super::*;

fn build(bodies: &[&str]) -> Vec<Build> {
    let units: Vec<Unit> = bodies.iter().enumerate().map(|(n, body)| unit(n, body)).collect();
    clang(17).compile_batch(&units, &windows()).unwrap()
}

#[test]
fn kernels_that_build_share_their_output() {
    let builds = build(&[HARMLESS; 3]);
    let [first, last] = [0, 2].map(|n| builds[n].ir.clone().unwrap());
    assert!(std::ptr::eq::<str>(&*first, &*last));
    assert!(first.contains("@k0(") && first.contains("@k2("));
    assert_eq!(build(&[]), []);
}

#[test]
fn culprits_of_each_kind_are_isolated_and_the_rest_are_built() {
    let bodies = [HARMLESS, BALLOT, HARMLESS, HARMLESS, "nothing();", FLOAT_MAX, HARMLESS, BALLOT];
    let builds = build(&bodies);
    assert_eq!(builds.len(), bodies.len());
    for (n, (build, body)) in builds.iter().zip(bodies).enumerate() {
        if body == HARMLESS {
            assert!(build.ir.as_ref().unwrap().contains(&format!("@k{n}(")));
            assert!(matches!(build.object, Some(Ok(_))));
        } else {
            assert!(build.failure().is_some());
            assert_eq!(*build, clang(17).compile(&unit(n, body).source, &windows()).unwrap());
        }
    }
    assert!(builds[1].ir.as_ref().unwrap().contains("ballot.i32"));
    assert_eq!(builds[4].object, None);
}

#[test]
fn an_object_is_reused_only_for_the_same_ir_and_arguments() {
    let (clang, mut cache) = (clang(23), BuildCache::default());
    let units = [unit(0, HARMLESS), unit(1, "*(volatile long*)8 = 1;")];
    let mut objects = |config: &Config| {
        let builds = cache.compile_batch(&clang, &units, config).unwrap();
        [0, 1].map(|at| builds[at].object.clone().unwrap().unwrap())
    };
    let [[harmless, with_long], [same, narrower]] =
        [Config::default(), windows()].map(|it| objects(&Config { opt: OptLevel::O0, ..it }));
    assert!(Arc::ptr_eq(&harmless, &same));
    assert_ne!(with_long, narrower);
    let mut object = |config: &Config| objects(config)[0].clone();
    let first = object(&Config::default());
    let lax = Config { fp_atomics: FpAtomics::Unsafe, ..Config::default() };
    assert!(Arc::ptr_eq(&first, &object(&lax)));
    // The first of these has the same IR, and only the back end reads its flag.
    let dpp = with_flags("-mllvm -amdgpu-atomic-optimizer-strategy=DPP");
    for other in [dpp, Config { arch: Arch::GFX900, ..lax }, with_flags("-mno-xnack")] {
        assert_ne!(first, object(&other), "{other}");
    }
}
