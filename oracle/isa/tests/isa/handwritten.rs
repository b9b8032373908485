//! IR that no generated kernel has. Both executors must give the values that were worked out by hand.

use wavesmith_device::{
    Argument, Buffer, BufferResource, Certainty, ChannelFormat, Execution, Launch, NumberFormat,
    Shape, Tolerance, Word,
};
use wavesmith_toolchain::OptLevel::{O0, O2};

use crate::stages::Stages;
use crate::{buffer, configs, words};

const WORDS: u32 = 128;

fn builds(ir: &str) -> impl Iterator<Item = Stages> {
    configs(&[O0, O2]).into_iter().map(move |config| Stages::of_ir(23, &ir.into(), &config))
}

/// Runs one wave. Word `i` of its first argument is `100 + i`, and its second starts as zeros.
fn run(stages: &Stages, kernel: &str) -> [Execution; 2] {
    let arguments = vec![buffer(&Vec::from_iter(100..100 + WORDS)), buffer(&[0; WORDS as usize])];
    stages.run(kernel, &Launch { shape: Shape::linear(1, 64), arguments })
}

fn output(execution: &Execution, index: u32) -> Word {
    execution.memory.load(execution.bindings[1].outputs()[0] + 4 * u64::from(index), 4).unwrap()
}

/// `expected` gives each word of the output, or `None` if it stays zero.
fn assert_output(stages: &Stages, kernel: &str, expected: impl Fn(u32) -> Option<u32>) {
    for (execution, stage) in run(stages, kernel).iter().zip(["IR", "machine code"]) {
        for index in 0..WORDS {
            let expected = Word::exact(expected(index).unwrap_or(0).into());
            let context = &stages.context;
            assert_eq!(output(execution, index), expected, "{context}: {stage}: {kernel}[{index}]");
        }
    }
}

fn check_given_resource(stages: &Stages) {
    let channel = ChannelFormat { number: NumberFormat::Uint, bytes: 4 };
    let bytes =
        BufferResource::spanning(24, 8, channel, Default::default()).bits.to_le_bytes().into();
    let buffers = vec![(0, Buffer::new(vec![0; 32]))];
    let arguments = vec![Argument::Struct { bytes, buffers }];
    let launch = Launch { shape: Shape::linear(1, 64), arguments };
    for execution in stages.run("given_resource", &launch) {
        assert_eq!(words(&execution, 0), [0, 0, 0, 1, 0, 2, 0, 0], "{}", stages.context);
    }
}

#[test]
fn buffers_are_accessed_within_their_range() {
    for stages in builds(include_str!("kernels/buffers.ll")) {
        let stages = &stages;
        assert_output(stages, "raw_load", |i| (i < 41).then_some(103 + i));
        assert_output(stages, "divergent_store", |i| (i < 64 && i % 2 == 0).then_some(0x700));
        assert_output(stages, "structured", |i| match i {
            0..10 => Some(103 + 3 * i),
            _ => (i < 12).then_some(1),
        });
        assert_output(stages, "formatted", |i| match i {
            0..32 => Some((101.0 + i as f32).to_bits()),
            _ => (i < 40).then_some(1f32.to_bits()),
        });
        assert_output(stages, "atomics", |i| match i {
            5 => Some(77),
            _ => (i % 64 < 48).then_some(i % 64),
        });
        assert_output(stages, "scalar_load", |i| (i < 64).then_some(100 + i + 163));
        assert_output(stages, "fat_pointers", |i| match i {
            60.. => None,
            _ if i % 2 == 1 => Some(1101),
            0..32 => Some(1100 + i),
            _ => Some(1000),
        });
        assert_output(stages, "loads_to_lds", |i| match i {
            0..16 => Some(165 - i + 100 + i),
            _ => (i < 64).then_some(165 - i),
        });
        check_given_resource(stages);
    }
}

#[test]
fn each_lane_calls_its_own_callee() {
    for stages in builds(include_str!("kernels/calls.ll")) {
        assert_output(&stages, "divergent_callee", |i| {
            (i < 64).then_some([2 * i, i + 1, 2 * i + 2][i as usize % 3])
        });
        assert_output(&stages, "uniform_callee", |i| (i < 64).then_some(2 * i + 1));
        assert_output(&stages, "assembly", |i| (i < 64).then(|| 70 - i));
    }
}

#[test]
fn inactive_lanes_take_part_in_whole_wave_mode() {
    for stages in builds(include_str!("kernels/lanes.ll")) {
        assert_output(&stages, "whole_wave", |i| {
            (i < 64 && i % 2 == 1).then(|| if i % 16 == 1 { 1000 } else { 1000 + i - 2 })
        });
        // 100 is 0x64, which has a bit in each of the first two quads.
        assert_output(&stages, "quads", |i| (i < 64).then_some(if i / 4 == 2 { 0xff } else { 3 }));
    }
}

#[test]
fn float_intrinsics_are_exact_or_within_their_error() {
    use Certainty::{Exact, Within};
    use Tolerance::Ulps;
    let packed = f32::from_bits(0xe000_0000);
    let exact = [3.0, 100.0, -3.0, -400.0, 0.0, 301.0, -25.0, 205.0, packed];
    let approximate = [
        (0.01, Within(Ulps(1))),
        (-0.1, Within(Ulps(1))),
        (6.643_856, Within(Ulps(1))),
        (0.07, Within(Ulps(3))),
        (1.01, Exact),
    ];
    for stages in builds(include_str!("kernels/floats.ll")) {
        assert_output(&stages, "shader", |i| exact.get(i as usize).map(|it| it.to_bits()));
        assert_output(&stages, "constrained", |i| (i == 0).then_some(200));
        let [ir, _] = &run(&stages, "approximate");
        for (index, (value, certainty)) in (0..).zip(approximate) {
            assert_eq!(output(ir, index), Word { bits: f32::to_bits(value).into(), certainty });
        }
    }
}
