//! A kernel's machine code does not depend on which others the back end was spared.

use wavesmith_generator::syntax::{AtomicOp, Scalar, Stmt, Update};
use wavesmith_generator::{Feature, Kernel};
use wavesmith_oracle::Artifacts;
use wavesmith_runner::units;
use wavesmith_toolchain::{Build, BuildCache, Config, FpAtomics, OptLevel};

use crate::common::{clang, first_kernels};

#[test]
fn a_module_that_is_cut_down_gives_the_code_of_the_whole() {
    let clang = clang(23);
    // The option below changes only an atomic addition of floats.
    let adds_floats = |it: &Kernel| {
        let mut atomics = it.statements().filter_map(Stmt::atomic);
        atomics.any(|it| {
            matches!(it.op, AtomicOp::Update(Update::Add, _)) && it.element() == Some(Scalar::F32)
        })
    };
    let kernels = first_kernels(clang.clone(), 96).into_iter().map(|it| it.kernel);
    // An indirect call is given the registers of the module's largest function.
    let kernels = kernels.filter(|it| !it.features().contains(&Feature::IndirectCalls));
    let (changed, others): (Vec<_>, Vec<_>) = kernels.partition(adds_floats);
    let units = units(0, changed.iter().take(4).chain(others.iter().take(12)));
    let digests = |builds: Vec<Build>| {
        let built = Artifacts::of_batch(units.iter().map(|it| it.name.clone()).zip(builds));
        Vec::from_iter(built.iter().map(|it| it.machine_kernel().map(|it| it.digest())))
    };
    for opt in [OptLevel::O0, OptLevel::O2] {
        let (first, mut cache) = (Config { opt, ..Config::default() }, BuildCache::default());
        let second = Config { fp_atomics: FpAtomics::Unsafe, ..first.clone() };
        let [before, after] =
            [&first, &second].map(|it| cache.compile_batch(&clang, &units, it).unwrap());
        let reused = before.iter().zip(&after).filter(|(a, b)| a.object == b.object).count();
        assert!((1..units.len()).contains(&reused), "{reused}");
        assert_eq!(digests(after), digests(clang.compile_batch(&units, &second).unwrap()));
    }
}
