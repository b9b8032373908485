//! The image instructions that go through a sampler. Their variants differ in what the address
//! registers hold besides the coordinates.

use wavesmith_gpu::Feature::{ExtendedImageInsts, ImageInsts};

use super::Family::Image;
use super::Predicate::{self, Has};
use super::control::unmodelled;
use super::memory::load;
use super::{Family, Kind, Opcode, Select, TexelAddress};

/// What comes with the coordinates. The first three come before them, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub has_offsets: bool,
    pub has_bias: bool,
    pub has_derivatives: bool,
    pub level: Level,
    /// Whether it takes one channel of four texels.
    pub gathers: bool,
}

/// Where a sample's mip level comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Derivatives,
    Zero,
    /// The operand after the coordinates.
    Operand,
}

impl Sampling {
    /// The registers before the coordinates, if a derivative takes `derivative_dwords`.
    pub fn leading_dwords(self, derivative_dwords: usize) -> usize {
        let derivatives = if self.has_derivatives { derivative_dwords } else { 0 };
        usize::from(self.has_offsets) + usize::from(self.has_bias) + derivatives
    }
}

/// The opcodes without offsets, each with the distance to the one that has them.
const VARIANTS: [(u16, &str, u16); 16] = [
    (32, "sample", 16),
    (33, "sample_cl", 16),
    (34, "sample_d", 16),
    (35, "sample_d_cl", 16),
    (36, "sample_l", 16),
    (37, "sample_b", 16),
    (38, "sample_b_cl", 16),
    (39, "sample_lz", 16),
    (64, "gather4", 16),
    (65, "gather4_cl", 16),
    (68, "gather4_l", 16),
    (69, "gather4_b", 16),
    (70, "gather4_b_cl", 16),
    (71, "gather4_lz", 16),
    (104, "sample_cd", 4),
    (105, "sample_cd_cl", 4),
];

const UNMODELLED: &[(Family, u16, u16, &str, Predicate)] = &[
    (Image, 40, 47, "image_sample_c*", Has(ExtendedImageInsts)),
    (Image, 56, 63, "image_sample_c*", Has(ExtendedImageInsts)),
    (Image, 66, 66, "image_gather4h", Has(ExtendedImageInsts)),
    (Image, 72, 79, "image_gather4_c*", Has(ExtendedImageInsts)),
    (Image, 88, 95, "image_gather4_c*", Has(ExtendedImageInsts)),
    (Image, 106, 107, "image_sample_c*", Has(ExtendedImageInsts)),
    (Image, 110, 111, "image_sample_c*", Has(ExtendedImageInsts)),
];

pub fn opcodes() -> Vec<Opcode> {
    let variants = VARIANTS.into_iter().flat_map(|(number, name, to_offsets)| {
        [entry(number, name), entry(number + to_offsets, &format!("{name}_o"))]
    });
    variants.chain(unmodelled(UNMODELLED)).collect()
}

fn entry(number: u16, name: &str) -> Opcode {
    let has = |part| name.split('_').any(|it| it == part);
    let sampling = Sampling {
        has_offsets: has("o"),
        has_bias: has("b"),
        has_derivatives: has("d") || has("cd"),
        level: match (has("l"), has("lz")) {
            (true, _) => Level::Operand,
            (_, true) => Level::Zero,
            _ => Level::Derivatives,
        },
        gathers: has("gather4"),
    };
    let kind = Kind::Memory(load(0, Select::Dword).of_texel(TexelAddress::Sampled(sampling)));
    let predicate = Has(if name == "sample" { ImageInsts } else { ExtendedImageInsts });
    Opcode::new(Image, number, format!("image_{name}"), kind).when(predicate)
}
