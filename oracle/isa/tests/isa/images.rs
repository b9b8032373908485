//! Image formats, arrays and atomics, in the interpreter and the emulator alike.

use wavesmith_device::NumberFormat::{self, Float, Sint, Snorm, Uint, Unorm};
use wavesmith_device::{Argument, Certainty, Dimension, Image, Launch, Shape};
use wavesmith_toolchain::OptLevel::{O0, O2};
use wavesmith_toolchain::{Arch, Config};

use crate::stages::Stages;
use crate::{buffer, configs, words};

const SOURCE: &str =
    concat!(include_str!("kernels/prelude.hip"), include_str!("kernels/formats.hip"));

/// The result of a conversion, and whether Direct3D's rules allow no other.
type Converted = (u32, bool);

/// A format, the type of the data, a channel with what it loads as, and data with what it stores as.
/// Old releases store only floats, so integers travel as their bits.
type Case = (NumberFormat, usize, &'static str, (u32, Converted), (u32, Converted));

#[rustfmt::skip]
const CONVERSIONS: &[Case] = &[
    (Uint, 1, "f32", (0xfe, (0xfe, true)), (256, (0xff, false))),
    (Sint, 1, "f32", (0xfe, (0xffff_fffe, true)), (0xffff_ff80, (0x80, true))),
    (Sint, 2, "f32", (0x8000, (0xffff_8000, true)), (0x8000, (0x7fff, false))),
    (Uint, 4, "f16", (0x1_0001, (0xffff, false)), (0x8001, (0x8001, true))),
    (Sint, 4, "f16", (0xffff_8000, (0x8000, true)), (0x8001, (0xffff_8001, true))),
    (Unorm, 1, "f32", (51, (0.2f32.to_bits(), true)), (7f32.to_bits(), (0xff, true))),
    (Unorm, 1, "f32", (0, (0, true)), (0.5f32.to_bits(), (128, false))),
    (Unorm, 2, "f32", (0xffff, (1f32.to_bits(), true)), (f32::NAN.to_bits(), (0, true))),
    (Unorm, 1, "f16", (51, (0x3266, false)), (0x3400, (64, true))),
    (Snorm, 1, "f32", (0x80, ((-1f32).to_bits(), true)), ((-2f32).to_bits(), (0x81, true))),
    (Snorm, 2, "f16", (0x8001, (0xbc00, true)), (0xb400, (0xe000, true))),
    (Float, 2, "f32", (1, (0x3380_0000, true)), (0.1f32.to_bits(), (0x2e66, false))),
    (Float, 2, "f16", (0x7c01, (0x7c01, true)), (0x8001, (0x8001, true))),
    (Float, 4, "f16", (65504f32.to_bits(), (0x7bff, true)), (0xfc00, (0xff80_0000, true))),
];

fn launch(lanes: u32, images: Vec<Image>, data: &[u32]) -> Launch {
    let arguments = vec![Argument::Images(images), buffer(data)];
    Launch { shape: Shape::linear(1, lanes), arguments }
}

fn check_conversion(stages: &Stages, case: &Case) {
    let &(number, channel_bytes, data, (held, loaded), (given, stored)) = case;
    let texels = held.to_le_bytes()[..channel_bytes].to_vec();
    let (dimension, extent) = (Dimension::One, [1; 3]);
    let image = Image { dimension, extent, levels: 1, channels: 1, channel_bytes, number, texels };
    let [ir, _] = &stages.run(&format!("swap_{data}"), &launch(1, vec![image], &[given, 0]));
    let size = if data.ends_with("16") { 2 } else { 4 };
    let read = |argument: usize, offset, size| {
        let word = ir.memory.load(ir.bindings[argument].outputs()[0] + offset, size).unwrap();
        (word.bits as u32, word.certainty == Certainty::Exact)
    };
    let one = if size == 2 { 0x3c00 } else { 1f32.to_bits() };
    let alpha = (if number.is_integer() { 1 } else { one }, true);
    let results = [read(1, 0, size), read(1, size as u64, size), read(0, 0, channel_bytes)];
    assert_eq!(results, [loaded, alpha, stored], "{}: {case:x?}", stages.context);
}

fn check_layers(stages: &Stages) {
    let image = |dimension, extent, first: u8| {
        let texels = (first..first + 48).collect();
        Image { dimension, extent, levels: 1, channels: 4, channel_bytes: 1, number: Unorm, texels }
    };
    let rows = |first| image(Dimension::OneArray, [4, 3, 1], first);
    let images = vec![rows(0), rows(100), image(Dimension::TwoArray, [2, 2, 3], 200)];
    let copied = |lane: u8| {
        let red = 4 * lane + 100 * (lane % 2);
        [red + 3, 0, red + 2, red]
    };
    for execution in stages.run("layers", &launch(12, images, &[0])) {
        let (planes, _) = execution.memory.segment(execution.bindings[0].outputs()[2]).unwrap();
        let expected: Vec<_> = (0..12).flat_map(copied).collect();
        assert_eq!(planes.bytes(), expected, "{}", stages.context);
    }
}

fn check_wide_atomics(stages: &Stages) {
    let texels = [1u64, 2].into_iter().flat_map(u64::to_le_bytes).collect();
    let (dimension, extent) = (Dimension::OneArray, [1, 2, 1]);
    let image =
        Image { dimension, extent, levels: 1, channels: 2, channel_bytes: 4, number: Uint, texels };
    for execution in stages.run("wide_atomics", &launch(2, vec![image], &[0; 4])) {
        assert_eq!(words(&execution, 0), [0, 1, 0, 7 << 8], "{}", stages.context);
        assert_eq!(words(&execution, 1), [1, 0, 2, 0], "{}", stages.context);
    }
}

#[test]
fn images_convert_and_address_their_texels() {
    // At -O0, clang 18 reloads spills after a waterfall loop before it has restored EXEC.
    for (major, levels) in [(18, &[O2][..]), (23, &[O0, O2])] {
        for config in configs(levels) {
            let stages = Stages::build(major, SOURCE, &config);
            CONVERSIONS.iter().for_each(|case| check_conversion(&stages, case));
            check_layers(&stages);
            check_wide_atomics(&stages);
        }
    }
}

#[test]
fn a_sample_finds_its_coordinates_among_its_other_operands() {
    let config = Config { arch: Arch::GFX900, ..Config::default() };
    let stages = Stages::of_ir(23, &include_str!("kernels/samples.ll").into(), &config);
    let texels = (0..16u32).flat_map(u32::to_le_bytes).collect();
    let (dimension, extent) = (Dimension::Two, [4, 4, 1]);
    let image =
        Image { dimension, extent, levels: 1, channels: 1, channel_bytes: 4, number: Uint, texels };
    let arguments = vec![Argument::Image(image), buffer(&[99; 8])];
    for execution in stages.run("samples", &Launch { shape: Shape::linear(1, 1), arguments }) {
        assert_eq!(words(&execution, 1), [5, 6, 2, 1, 12, 5, 5, 0]);
    }
}
