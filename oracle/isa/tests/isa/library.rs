//! Ordinary HIP with ROCm's headers and device libraries.

use wavesmith_device::Dimension::{self, Buffer, One, Three, Two, TwoArray};
use wavesmith_device::NumberFormat::{self, Float, Sint, Uint};
use wavesmith_device::{Argument, Image, Launch, Shape};
use wavesmith_toolchain::OptLevel::{O0, O1, O2, O3, Os};
use wavesmith_toolchain::{Arch, Config, Lang};

use crate::stages::{Stages, operands, stream_launch};
use crate::{buffer, words};

const SOURCE: &str = concat!(
    include_str!("kernels/headers.hip"),
    include_str!("kernels/prelude.hip"),
    include_str!("kernels/stream.hip"),
    include_str!("kernels/library.hip"),
    include_str!("kernels/textures.hip"),
);

/// A kernel, its image with the channels and bytes of a texel, and what each lane fetches.
type Texture = (&'static str, Dimension, [u32; 3], NumberFormat, (usize, usize), fn(u32) -> u32);

const TEXTURES: &[Texture] = &[
    ("linear", Buffer, [10, 1, 1], Uint, (2, 1), |t| if t < 10 { 2 * t + 1 } else { 0 }),
    ("line", One, [10, 1, 1], Sint, (1, 2), |t| t.saturating_sub(2).min(9)),
    ("plane", Two, [3, 3, 1], Float, (4, 4), |t| 4 * ((t % 4).min(2) + 3 * (t / 4).min(2)) + 2),
    ("volume", Three, [2, 2, 4], Sint, (1, 4), |t| t),
    ("layers", TwoArray, [2, 2, 3], Uint, (1, 4), |t| if t < 12 { t } else { t - 4 }),
    ("level", Two, [4, 4, 1], Sint, (1, 4), |t| t),
    ("gradient", One, [16, 1, 1], Sint, (1, 4), |t| t),
    ("surface", Two, [4, 4, 1], Float, (4, 4), |t| t),
];

fn check_texture(stages: &Stages, texture: &Texture) {
    let &(name, dimension, extent, number, (channels, channel_bytes), expected) = texture;
    let bits = |index: u32| if number == Float { (index as f32).to_bits() } else { index };
    let texels = (0..extent.iter().product::<u32>() * channels as u32)
        .flat_map(|index| bits(index).to_le_bytes().into_iter().take(channel_bytes))
        .collect();
    let image = Image { dimension, extent, levels: 1, channels, channel_bytes, number, texels };
    let arguments = vec![Argument::Image(image), buffer(&[0; 16])];
    let expected: Vec<_> = (0..16).map(|lane| (expected(lane) as f32).to_bits()).collect();
    for execution in stages.run(name, &Launch { shape: Shape::linear(1, 16), arguments }) {
        assert_eq!(words(&execution, 1), expected, "{}: {name}", stages.context);
    }
}

/// The first words that a kernel must leave, where the host can tell.
fn row_results(name: &str, input: &[u32]) -> Vec<u32> {
    let signed = |index: usize| i32::from(input[index] as i8);
    let product = |row: usize, x: usize| {
        (0..32).map(move |k| signed(32 * row + k) * signed(512 + 16 * k + x))
    };
    let scan = |t: usize| input[t / 128 * 128..=t].iter().fold(0, |a: u32, &b| a.wrapping_add(b));
    let count = |bin| input[..1000].iter().filter(|&it| it >> 28 == bin).count() as u32;
    match name {
        "row_scan" => (0..256).map(scan).collect(),
        "row_histogram" => (0..16).map(count).chain([256 % 101]).collect(),
        "row_matrix_product" => {
            (0..256).map(|t| product(t / 16, t % 16).sum::<i32>() as u32).collect()
        }
        "row_clocks" => vec![1; 512],
        _ => Vec::new(),
    }
}

fn check_row(stages: &Stages, name: &str) {
    let shape = Shape { shared_bytes: 64, ..Shape::linear(2, 128) };
    let expected = row_results(name, &operands());
    for execution in stages.run(name, &Launch { shape, ..stream_launch() }) {
        assert_eq!(words(&execution, 1)[..expected.len()], expected, "{}: {name}", stages.context);
    }
}

/// The interpreter leaves an approximation open, so the host's own functions check these.
fn check_elementary_functions(stages: &Stages) {
    let [_, machine] = stages.run("elementary_f32", &stream_launch());
    for (lane, results) in words(&machine, 1).chunks(512).take(70).enumerate() {
        let a = f32::from(operands()[lane] as i16) / 4096.0;
        for (index, expected) in [(1, a.cos()), (2, a.tan()), (8, a.tanh()), (12, a.exp())] {
            let error = f32::from_bits(results[index]) - expected;
            assert!(error.abs() <= 1e-6 * expected.abs(), "{}: {index} of {a}", stages.context);
        }
    }
}

fn check(stages: &Stages, name: &str) {
    match TEXTURES.iter().find(|it| it.0 == name) {
        Some(texture) => check_texture(stages, texture),
        None if name.starts_with("row_") => check_row(stages, name),
        None if name == "elementary_f32" => check_elementary_functions(stages),
        None => drop(stages.run(name, &stream_launch())),
    }
}

#[test]
#[ignore = "slow tier: needs Debian's HIP headers and device libraries, and clang 15 to 21"]
fn ordinary_hip_runs() {
    let (gfx900, gfx90a) = (Arch::GFX900, Arch::GFX90A);
    let builds =
        [(15, gfx900, O2), (17, gfx90a, O3), (19, gfx900, O0), (21, gfx90a, O1), (23, gfx900, Os)];
    for (major, arch, opt) in builds {
        // Debian's device libraries know no later version.
        let flags = Vec::from_iter((major > 20).then(|| "-mcode-object-version=5".into()));
        let config = Config { lang: Lang::HipApi, arch, opt, flags, ..Config::default() };
        let stages = Stages::build(major, SOURCE, &config);
        stages.kernels().iter().for_each(|name| check(&stages, name));
    }
}
