//! Image statements. The tree knows each image's format, so no descriptor is involved.

use wavesmith_device::{Certainty, LaneMask, Semantics, Word};
use wavesmith_generator::syntax::{
    AtomicOp, ChannelMask, Constant, DataModel, Expr, Image, Scalar, Target, TexelRef, Variable,
};

use super::atomic::Request;
use super::expr::{Cells, out_of_bounds, per_lane, uniform};
use super::{Executor, Result};
use crate::float;
use crate::scalar::Number;

const ALPHA: usize = 3;

impl Executor<'_, '_> {
    /// For each channel that the image has, where it is in each lane's texel.
    fn channels(&mut self, texel: &TexelRef, lanes: LaneMask) -> Result<Vec<Cells>> {
        let (image, layout) = (&self.program.kernel[texel.image], &self.program.layout);
        let other = match &texel.alternative {
            Some(it) => (self.decide(&it.condition, lanes)?, it.image),
            None => (LaneMask::NONE, texel.image),
        };
        let mut index = uniform(0);
        for (coordinate, &size) in texel.coordinates.iter().zip(&image.extent).rev() {
            let along = self.evaluate_exactly(coordinate, lanes)?;
            index = per_lane(lanes, |lane| match along[lane].bits {
                at if at < size.into() => Ok(Word::exact(index[lane].bits * u64::from(size) + at)),
                _ => Err(out_of_bounds().into()),
            })?;
        }
        let count = u32::from(image.channels);
        let cell = |lane: usize, channel| {
            let extent = layout.image(if other.0.contains(lane) { other.1 } else { texel.image });
            Ok((lane, extent.cell(index[lane].bits as u32 * count + channel)?))
        };
        (0..count).map(|channel| lanes.iter().map(|lane| cell(lane, channel)).collect()).collect()
    }

    pub(super) fn image_load(
        &mut self,
        texel: &TexelRef,
        mask: ChannelMask,
        results: &[Variable],
        lanes: LaneMask,
    ) -> Result {
        let channels = self.channels(texel, lanes)?;
        let image = &self.program.kernel[texel.image];
        for (channel, &result) in mask.channels().zip(results) {
            let value = match channels.get(channel) {
                Some(cells) => {
                    let stored = self.load_cells(cells, Semantics::Image)?;
                    let types = (image.channel(), image.element);
                    per_lane(lanes, |lane| Ok(convert(image, types, stored[lane])))?
                }
                None => uniform(Constant::whole(image.element, (channel == ALPHA).into()).bits),
            };
            self.variables.set(result, &value, lanes);
        }
        Ok(())
    }

    pub(super) fn image_store(
        &mut self,
        texel: &TexelRef,
        mask: ChannelMask,
        values: &[Expr],
        lanes: LaneMask,
    ) -> Result {
        let values = self.evaluate_all(values, lanes)?;
        let image = &self.program.kernel[texel.image];
        for (channel, cells) in self.channels(texel, lanes)?.iter().enumerate() {
            let given = mask.channels().position(|chosen| chosen == channel);
            let types = (image.element, image.channel());
            let converted = |lane: usize| given.map(|at| convert(image, types, values[at][lane]));
            let stored = per_lane(lanes, |lane| Ok(converted(lane).unwrap_or(Word::exact(0))))?;
            self.store_cells(cells, Semantics::Image, &stored)?;
        }
        Ok(())
    }

    pub(super) fn image_atomic(
        &mut self,
        texel: &TexelRef,
        op: AtomicOp,
        operands: &[Expr],
        result: Option<&Target>,
        lanes: LaneMask,
    ) -> Result {
        let cells = self.channels(texel, lanes)?.swap_remove(0);
        let operands = self.evaluate_all(operands, lanes)?;
        let request =
            Request { op, semantics: Semantics::Image, is_builtin: true, lanes, cells, operands };
        self.perform(&request, result)
    }
}

/// A channel on its way between memory and the kernel. The result is exact only where the manuals
/// and the graphics APIs agree on it.
fn convert(image: &Image, (from, to): (Scalar, Scalar), word: Word) -> Word {
    if image.has_plain_format() {
        return word;
    }
    let [source, target] = [from, to].map(|it| Number::new(it, DataModel::Lp64));
    let (real, whole) = (from.decode(word.bits), source.value(word.bits));
    let (converted, is_agreed) = match (from.is_float(), to.is_float()) {
        (false, false) => (Word::exact(target.wrap(whole)), target.range().contains(&whole)),
        (true, true) => {
            let converted = float::encode(to, real);
            (converted, real.is_nan() || to.decode(converted.bits) == real)
        }
        (false, true) => {
            let fraction = (whole as f64 / *source.range().end() as f64).max(-1.0);
            (float::encode(to, fraction), true)
        }
        (true, false) => {
            let lowest = if to.is_signed() { -1.0 } else { 0.0 };
            let scaled = real.clamp(lowest, 1.0) * *target.range().end() as f64;
            let nearest = scaled.round();
            (Word::exact(target.wrap(nearest as i128)), (scaled - nearest).abs() <= 0.25)
        }
    };
    match word.certainty {
        Certainty::Exact if is_agreed => converted,
        _ => Word { certainty: Certainty::Open, ..converted },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_agreed_conversion_is_exact() {
        use Scalar::{F16, F32, I8, U8, U32};
        let exact = |from, to, bits: u32| {
            let image = Image { stored: Some(to), ..Image::plain(vec![1], 1, from) };
            let word = convert(&image, (from, to), Word::exact(bits.into()));
            (word.certainty == Certainty::Exact).then_some(word.bits as u32)
        };
        assert_eq!(exact(I8, F32, 0x80), Some((-1f32).to_bits()));
        assert_eq!(exact(U8, F32, 51), Some(0.2f32.to_bits()));
        assert_eq!(exact(F32, U8, 7f32.to_bits()), Some(255));
        assert_eq!(exact(F32, I8, (-7f32).to_bits()), Some(0x81));
        assert_eq!(exact(F32, U8, 0.5f32.to_bits()), None);
        assert_eq!(exact(F32, F16, 0.1f32.to_bits()), None);
        assert_eq!(exact(U32, U8, 256), None);
    }
}
