//! Tests the generator and the evaluator against each other.

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_device::{Halt, Stop};
use wavesmith_generator::syntax::{
    Array, ArrayId, ArrayRef, Contents, DataModel, Expr, Grid, Language, Op, Scalar, Space, Stmt,
};
use wavesmith_generator::{Capability, Feature, GenConfig, Input, Kernel, Pattern, generate};
use wavesmith_gpu::WaveSize;
use wavesmith_reference::{Conditions, Undefined, evaluate, rank_inputs};

use crate::on_linux;

fn draw(seed: u64, gen_config: &GenConfig) -> Kernel {
    let mut bytes = [0; 8192];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    generate(&bytes, gen_config)
}

/// Asserts that `percent` of the kernels are defined on their first input. Only a value that the
/// language leaves open, such as the bits of a NaN, may make one undefined.
fn assert_defined(gen_config: &GenConfig, kernels: u64, percent: u64) {
    let mut defined = 0;
    for seed in 0..kernels {
        let kernel = draw(seed, gen_config);
        let model = if seed % 2 == 0 { DataModel::Lp64 } else { DataModel::Llp64 };
        let conditions = Conditions { model, fast_math: gen_config.small_floats, ..on_linux() };
        match evaluate(&kernel, &Input::candidate(&kernel, seed), conditions) {
            Ok(evaluation) => {
                assert_eq!(evaluation.find_violation(&evaluation.execution), None, "seed {seed}");
                defined += 1;
            }
            Err(Undefined::Halted(Halt { stop: Stop::Unspecified, .. })) => {}
            Err(other) => panic!("seed {seed}: {other:?}\n{}", kernel.print("k").text),
        }
    }
    assert!(defined > kernels * percent / 100, "only {defined} were defined");
}

#[test]
fn kernels_for_waves_of_32_are_defined_too() {
    for language in [Language::Hip, Language::HipApi, Language::Sycl] {
        assert_defined(&GenConfig { wave: WaveSize::Wave32, ..GenConfig::full(language) }, 200, 93);
    }
}

#[test]
fn generated_kernels_are_defined_and_explain_their_own_logs() {
    assert_defined(&GenConfig::full(Language::Hip), 1500, 95);
}

#[test]
fn what_the_newest_gpus_add_is_defined_as_often() {
    let focus =
        [Feature::Bfloat, Feature::Float8, Feature::LaneSwaps, Feature::PackedAtomics].into();
    assert_defined(&GenConfig { focus, ..GenConfig::for_any_gpu(Language::Hip) }, 300, 95);
}

#[test]
fn loops_that_end_on_a_wave_operation_are_defined() {
    let focus = [Feature::WaveLoops].into();
    assert_defined(&GenConfig { focus, ..GenConfig::full(Language::Hip) }, 500, 93);
}

#[test]
fn waves_that_synchronise_neither_race_nor_deadlock() {
    let focus = [Feature::Messages, Feature::Locks, Feature::StoreBuffering].into();
    assert_defined(&GenConfig { focus, ..GenConfig::full(Language::Hip) }, 300, 90);
}

#[test]
fn generated_kernels_that_call_a_library_are_defined() {
    assert_defined(&GenConfig::full(Language::HipApi), 700, 93);
    assert_defined(&GenConfig::full(Language::Sycl), 700, 93);
}

#[test]
fn small_floats_survive_the_fast_model() {
    assert_defined(&GenConfig { small_floats: true, ..GenConfig::full(Language::Sycl) }, 700, 90);
}

#[test]
fn inputs_are_ranked_alike_for_each_copy_of_a_kernel() {
    let config = GenConfig { focus: [Feature::Vectors].into(), ..GenConfig::full(Language::Hip) };
    for seed in 0..40 {
        let kernel = draw(seed, &config);
        let inputs = Vec::from_iter((0..6).map(|it| Input::candidate(&kernel, it)));
        let first = rank_inputs(&kernel, inputs.clone());
        assert_eq!(rank_inputs(&kernel.clone(), inputs), first, "seed {seed}");
    }
}

#[test]
fn the_kernels_for_each_intrinsic_are_valid_and_defined() {
    for kernel in wavesmith_generator::intrinsic_kernels(&Capability::all(Language::Hip)) {
        let source = kernel.print("k").text;
        assert_eq!(kernel.validate(), Ok(()), "{source}");
        let input = Input::candidate(&kernel, 0);
        assert_eq!(evaluate(&kernel, &input, on_linux()).err(), None, "{source}");
    }
}

#[test]
fn an_input_is_added_on_which_a_comparison_ties() {
    let element = Scalar::U32;
    let at = |id| ArrayRef { id: ArrayId(id), element }.at(Expr::whole(element, 0));
    let is_less =
        at(0).load().with(Op::Less, at(1).load().with(Op::Xor, Expr::whole(element, 0x1234)));
    let kernel = Kernel {
        grid: Grid::linear(1, 1),
        arrays: vec![Array::new(Space::Global(Contents::Any), element, 1); 3],
        body: vec![Stmt::store(at(2), is_less.cast(element))],
        ..Kernel::default()
    };
    let arrays = [7, 9, 0].map(|it| Pattern(vec![it])).into();
    let ranked = rank_inputs(&kernel, vec![Input { arrays, images: Vec::new(), schedule: None }]);
    let firsts = Vec::from_iter(ranked.iter().map(|it| it.arrays[0].0[0]));
    assert!(firsts.contains(&7) && firsts.contains(&(9 ^ 0x1234)), "{firsts:?}");
}
