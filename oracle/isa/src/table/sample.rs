//! The image instructions that go through a sampler. Their variants differ in what the address
//! registers hold besides the coordinates.

use super::memory::{entry, load};
use super::{Meaning, Select, TexelAddress};

/// What comes with the coordinates. The first three come before them, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub has_offsets: bool,
    pub has_bias: bool,
    pub has_derivatives: bool,
    /// Whether its opcode makes the derivatives halves, as from GFX10 on.
    pub is_g16: bool,
    pub level: Level,
    /// Whether a lowest mip level follows the coordinates.
    pub has_clamp: bool,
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

/// Each also has a form with offsets.
#[rustfmt::skip]
const VARIANTS: [&str; 16] = [
    "sample", "sample_cl", "sample_d", "sample_d_cl", "sample_l", "sample_b", "sample_b_cl",
    "sample_lz", "sample_cd", "sample_cd_cl", "gather4", "gather4_cl", "gather4_l", "gather4_b",
    "gather4_b_cl", "gather4_lz",
];

pub fn meanings() -> Vec<Meaning> {
    let names =
        VARIANTS.iter().flat_map(|it| ["", "_o", "_g16", "_o_g16"].map(|end| [it, end].concat()));
    names.map(|it| meaning(&it)).collect()
}

fn meaning(name: &str) -> Meaning {
    let has = |part| name.split('_').any(|it| it == part);
    let sampling = Sampling {
        has_offsets: has("o"),
        has_bias: has("b"),
        has_derivatives: has("d") || has("cd"),
        is_g16: has("g16"),
        level: match (has("l"), has("lz")) {
            (true, _) => Level::Operand,
            (_, true) => Level::Zero,
            _ => Level::Derivatives,
        },
        has_clamp: has("cl"),
        gathers: has("gather4"),
    };
    entry("image", name, load(0, Select::Dword).of_texel(TexelAddress::Sampled(sampling)))
}
