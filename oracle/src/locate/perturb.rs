//! Launches like a given one, with other data. A reduced input is mostly zeros, on which many
//! instructions agree by chance.

use wavesmith_device::{Argument, Launch};
use wavesmith_generator::syntax::Scalar;

use super::number::{Format, low_bits};
use crate::View;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next() as usize % choices.len()]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Other values may make the kernel undefined, or keep it from reaching the bug.
    Unchanged,
    Zero,
    Small,
    Special,
    Random,
    Mixed,
}

/// How many bytes of buffers and images `launch` has.
pub(super) fn size(launch: &Launch) -> usize {
    let of_argument = |argument: &Argument| match argument {
        Argument::Buffer(buffer) | Argument::Pointers { buffer, .. } => buffer.bytes.len(),
        Argument::Images(images) => images.iter().map(|it| it.texels.len()).sum(),
        Argument::Image(image) | Argument::Descriptor(image) => image.texels.len(),
        Argument::Struct { buffers, .. } => buffers.iter().map(|(_, it)| it.bytes.len()).sum(),
        Argument::Value(_) => 0,
    };
    launch.arguments.iter().map(of_argument).sum()
}

pub(super) fn perturbed(launch: &Launch, views: &[View], seed: u64) -> Launch {
    let (mut launch, mut random, mut views) = (launch.clone(), Random(seed), views.iter());
    // Later seeds change less, for kernels that are undefined on most data.
    let kept = (1 + seed / 8).min(7);
    for argument in &mut launch.arguments {
        let allocations = match argument {
            Argument::Buffer(buffer) | Argument::Pointers { buffer, .. } => vec![&mut buffer.bytes],
            Argument::Images(images) => images.iter_mut().map(|it| &mut it.texels).collect(),
            Argument::Image(image) | Argument::Descriptor(image) => vec![&mut image.texels],
            Argument::Struct { buffers, .. } => {
                buffers.iter_mut().map(|it| &mut it.1.bytes).collect()
            }
            Argument::Value(bytes) => {
                let element = (bytes.len().clamp(1, 8), random.choose(&[false, true]));
                fill(bytes, element, kept, &mut random);
                continue;
            }
        };
        for (bytes, view) in allocations.into_iter().zip(&mut views) {
            let element = match view.element {
                // A source file's buffers all have this type, whatever they hold.
                Scalar::U32 => {
                    random.choose(&[(4, false), (4, false), (4, true), (2, true), (8, true)])
                }
                ty => (view.size, ty.is_float()),
            };
            fill(bytes, element, kept, &mut random);
        }
    }
    launch
}

/// It leaves the allocation as it is in `kept` cases out of eight.
fn fill(bytes: &mut [u8], (size, is_float): (usize, bool), kept: u64, random: &mut Random) {
    use Style::{Mixed, Random, Small, Special, Unchanged, Zero};
    if random.next() % 8 < kept {
        return;
    }
    let style = random.choose(&[Zero, Small, Special, Random, Mixed, Mixed]);
    let width = 8 * size as u32;
    for element in bytes.chunks_exact_mut(size) {
        let style = if style == Mixed {
            random.choose(&[Unchanged, Small, Special, Random])
        } else {
            style
        };
        let bits = match (style, Format::of_width(width).filter(|_| is_float)) {
            (Unchanged | Mixed, _) => continue,
            (Zero, _) => 0,
            (Random, _) => random.next(),
            (Small, None) => random.next() % 8,
            (Special, None) => {
                let boundary =
                    low_bits(random.choose(&[0, 1, 7, 8, 15, 16, 24, 31, 32, width - 1]));
                random.choose(&[boundary, boundary + 1, !boundary])
            }
            // Between 1/4 and 64 in magnitude.
            (Small, Some(format)) => {
                let exponent = format.one() - 2 * format.min_normal();
                (exponent + random.next() % (8 * format.min_normal()))
                    | random.next() & format.sign()
            }
            (Special, Some(format)) => {
                let (infinity, normal) = (format.infinity(), format.min_normal());
                let nan = infinity | normal >> 1;
                let values =
                    [0, 0, 1, normal - 1, normal, format.one(), infinity - 1, infinity, nan];
                random.choose(&values) | random.next() & format.sign()
            }
        };
        element.copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}
