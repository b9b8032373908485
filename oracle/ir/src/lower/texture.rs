//! What HIP's textures are made of: unfiltered sampling, and loads from a buffer of texels.

use super::call::Intrinsic;
use super::image::WORD;
use super::{Lowering, Operand};
use crate::arith::Format;
use crate::error::Parsed;
use crate::program::{Slot, TexelAddress};
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    /// `variant` is what lies between `sample` and the dimension in the name. Images have one mip
    /// level, so neither a level nor derivatives change the result.
    pub(super) fn sample(
        &mut self,
        variant: &str,
        axes: usize,
        call: &Intrinsic,
    ) -> Parsed<Operand> {
        let [dmask, front @ .., descriptor, sampler, _unnormalised, texture_fail, _cache_policy] =
            call.arguments.as_slice()
        else {
            return call.unknown_form();
        };
        let position = match (variant, front) {
            ("" | ".lz", position) | (".l", [position @ .., _]) => position,
            (".d", _) => &front[front.len().saturating_sub(axes)..],
            _ => return call.unknown_form(),
        };
        let format = match position.first().map(|it| &it.ty) {
            Some(&Type::Scalar(Scalar::Float(format @ (Format::Half | Format::Float)))) => format,
            _ => return call.unknown_form(),
        };
        if position.len() != axes
            || descriptor.ty != Type::Vector(8, WORD)
            || sampler.ty != Type::Vector(4, WORD)
            || self.immediate(texture_fail)? != 0
        {
            return call.unknown_form();
        }
        let position =
            std::array::from_fn(|axis| position.get(axis).map_or(Slot::ZERO, |it| it.slot));
        let address = TexelAddress::Sampled { position, format, sampler: sampler.slot };
        self.load_texel(descriptor, address, self.immediate(dmask)?, call)
    }

    /// `struct.buffer.load.format`, of a whole texel.
    pub(super) fn load_element(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let [descriptor, index, lane_offset, wave_offset, _cache_policy] = call.arguments()?;
        let has_offset = [lane_offset, wave_offset].iter().any(|it| self.known(it.slot) != Some(0));
        if descriptor.ty != Type::Vector(4, WORD) || has_offset {
            return call.unknown_form();
        }
        self.load_texel(descriptor, TexelAddress::Element(index.int()?), 0b1111, call)
    }
}
