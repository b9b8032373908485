//! Whole kernels, with control flow, calls, every address space, atomics and images.

use wavesmith_device::{Argument, Buffer, Dimension, Image, Launch, NumberFormat, Shape, Word};
use wavesmith_isa::CodeObject;
use wavesmith_toolchain::Config;
use wavesmith_toolchain::OptLevel::O2;

use crate::{PRELUDE, buffer, configs, load, run_clean, trusted_configs, words};

pub const SOURCE: &str = concat!(
    include_str!("kernels/prelude.hip"),
    include_str!("kernels/programs.hip"),
    include_str!("kernels/images.hip"),
);

fn input(index: u32) -> u32 {
    (index + 1).wrapping_mul(0x9e37_79b9)
}

/// What a kernel leaves for a work-item.
type Expected = fn(u32) -> u32;

const PROGRAMS: &[(&str, Expected)] = &[
    ("collatz", |t| {
        let next = |&n: &u32| (n != 1).then_some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
        std::iter::successors(Some(t + 1), next).count() as u32 - 1
    }),
    ("cases", |t| match t % 5 {
        0 => (input(t) + 3).wrapping_mul(5),
        1 => input(t).wrapping_mul(5),
        3 => 0,
        _ => input(t) ^ input(0),
    }),
    ("recursion", |t| [0, 1, 1, 2, 3, 5, 8, 13][t as usize % 8]),
    ("pointers_to_functions", |t| {
        if t % 2 == 0 { input(t).wrapping_mul(2) + t } else { input(t).wrapping_neg() }
    }),
    ("globals", |t| {
        ((99 - t) % 5).pow(2) + [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31][(99 - t as usize) % 11]
    }),
    ("private_arrays", |t| {
        let word = |index| if index == input(1) % 8 { 5 } else { input(index) ^ t };
        ((input(t % 70) + t) as i8 as u32)
            .wrapping_add(word(t % 8))
            .wrapping_add(word(input(2) % 8))
    }),
    ("any_address_space", |t| input(t) + 1),
    ("neighbours", |t| (input(99 - t) & 0xffff_0000 | input(t) >> 16) + t / 2 * 2 + 9),
    ("atomics", |_| 99 + 2475 + 150 + ((u64::from(input(0)) * 100) >> 24) as u32 + 200),
    ("lanes", |t| t % 64 / 2 + (t / 64 * 64 + 5) + if t % 16 == 0 { 777 } else { t - 1 } + (t ^ 1)),
    ("spills", |t| {
        let step = |sum: u32, i| {
            sum.wrapping_mul(3).wrapping_add(input((t + i) % 100)).wrapping_add(input(0))
        };
        (0..80).rev().fold(0, step)
    }),
    ("halves", |t| {
        let (y, low, high) = ((input(t) & 7) as i32, input(t) as i16, (input(t) >> 16) as i16);
        let [low, high] = [(low >> 3).wrapping_add(high), (high >> 1).wrapping_add(low)]
            .map(|it| u32::from(it as u16));
        (low | high << 16).wrapping_add_signed((t as i32 * y - 2) * 2 + (y * y - 2) * 2)
    }),
    ("geometry", |_| 100_100),
];

pub fn launch() -> Launch {
    let inputs: Vec<u32> = (0..100).map(input).collect();
    let arguments = vec![buffer(&inputs), buffer(&[0; 104])];
    Launch { shape: Shape::linear(1, 100), arguments }
}

pub fn check_programs(object: &CodeObject, context: &str) {
    for &(name, expected) in PROGRAMS {
        let output = words(&run_clean(object, name, &launch(), context), 1);
        assert_eq!(output[..100], (0..100).map(expected).collect::<Vec<_>>(), "{context}: {name}");
    }
}

fn check_images(object: &CodeObject, context: &str) {
    let image = |dimension, extent: [u32; 3], channels: usize| {
        let count = extent.iter().product::<u32>() * channels as u32;
        let (number, texels) =
            (NumberFormat::Uint, (0..count).flat_map(u32::to_le_bytes).collect());
        let image =
            Image { dimension, extent, levels: 1, channels, channel_bytes: 4, number, texels };
        Argument::Images(vec![image])
    };
    let arguments = vec![
        image(Dimension::Two, [3, 3, 1], 4),
        image(Dimension::Three, [3, 2, 2], 4),
        image(Dimension::One, [3, 1, 1], 1),
    ];
    let launch = Launch { shape: Shape { block: [3, 2, 2], ..Shape::linear(1, 1) }, arguments };
    let execution = run_clean(object, "images", &launch, context);
    let copied = |texel: u32| if texel < 9 { [4 * texel + 1, 0, 4 * texel + 3, 0] } else { [0; 4] };
    assert_eq!(words(&execution, 1), (0..12).flat_map(copied).collect::<Vec<_>>(), "{context}");
    assert_eq!(words(&execution, 2), [0, 9, 2], "{context}");
}

fn check(major: u32, config: &Config) {
    let (object, context) = (load(major, SOURCE, config), format!("clang {major}, {config}"));
    check_programs(&object, &context);
    check_images(&object, &context);
}

fn check_release(major: u32) {
    trusted_configs(major).iter().for_each(|config| check(major, config));
}

#[test]
fn programs_give_their_results() {
    [18, 23].into_iter().for_each(check_release);
}

#[test]
fn an_atomic_on_the_last_bytes_of_a_buffer_covers_its_padding() {
    let kernel = "KERNEL(k) {
        __atomic_fetch_max((u8*)out, TID, 0);
        __atomic_fetch_add((u8*)out + 1, TID & 3, 0);
        __atomic_fetch_or((u8*)out + 2, TID, 0);
    }";
    let object = load(23, &format!("{PRELUDE}{kernel}"), &Config::default());
    let mut launch = launch();
    launch.shape.groups[0] = 8;
    launch.arguments[1] = Argument::Buffer(Buffer::new(vec![0; 3]));
    let execution = run_clean(&object, "k", &launch, "bytes");
    let last = execution.memory.load(execution.bindings[1].outputs()[0], 3);
    assert_eq!(last, Ok(Word::exact(127 << 16 | (8 * 150 % 256) << 8 | 99)));
}

#[test]
fn programs_give_their_results_under_other_flags() {
    let flags = [
        "-mcode-object-version=4",
        "-fgpu-flush-denormals-to-zero",
        "-munsafe-fp-atomics",
        "--gpu-max-threads-per-block=1024",
        "-mllvm -amdgpu-atomic-optimizer-strategy=DPP",
        "-mllvm -amdgpu-kernarg-preload-count=4",
        "-Xclang -target-feature -Xclang +enable-flat-scratch",
    ];
    for (flags, config) in flags.into_iter().zip(configs(&[O2]).into_iter().rev().cycle()) {
        check(18, &Config { flags: flags.split(' ').map(Into::into).collect(), ..config });
    }
}

#[test]
#[ignore = "slow tier: needs clang 15 to 22"]
fn programs_give_their_results_from_every_release() {
    [15, 16, 17, 19, 20, 21, 22].into_iter().for_each(check_release);
}
