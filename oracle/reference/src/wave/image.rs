//! Image statements. The tree knows each image's format, so no descriptor is involved.

use wavesmith_device::{Certainty, LaneMask, Semantics, Word};
use wavesmith_generator::syntax::{
    AtomicOp, ChannelMask, Constant, DataModel, Expr, Image, ImageLoad, Lookup, Sampling, Scalar,
    Target, TexelRef,
};

use super::atomic::Request;
use super::expr::{Cells, Lanes, out_of_bounds, per_lane, uniform};
use super::{Executor, Result};
use crate::float;
use crate::scalar::Number;

const ALPHA: usize = 3;

/// How many texels along each axis a sampler looks beside the point that it is given.
#[derive(Clone, Copy)]
struct Footprint([f64; 3]);

impl Footprint {
    /// The texel that it takes at a level of this `size`, for the texel `at` among the `whole` of level 0.
    fn texel(self, axis: usize, at: u32, [whole, size]: [u32; 2]) -> u32 {
        let position = (f64::from(at) + Lookup::INSET) / f64::from(whole) * f64::from(size);
        (position + self.0[axis]).floor().clamp(0.0, f64::from(size - 1)) as u32
    }
}

impl Executor<'_, '_> {
    /// Each lane's mip level or sample.
    fn levels(&mut self, texel: &TexelRef, lanes: LaneMask) -> Result<Lanes> {
        let Some(level) = &texel.level else { return Ok(uniform(0)) };
        let (levels, count) =
            (self.evaluate_exactly(level, lanes)?, self.program.kernel[texel.image].levels());
        match lanes.iter().all(|lane| levels[lane].bits < count.into()) {
            true => Ok(levels),
            false => Err(out_of_bounds().into()),
        }
    }

    /// For each channel that the image has, where it is in each lane's texel.
    fn channels(
        &mut self,
        texel: &TexelRef,
        footprint: Option<Footprint>,
        lanes: LaneMask,
    ) -> Result<Vec<Cells>> {
        let (image, layout) = (&self.program.kernel[texel.image], &self.program.layout);
        let other = match &texel.alternative {
            Some(it) => (self.decide(&it.condition, lanes)?, it.image),
            None => (LaneMask::NONE, texel.image),
        };
        let (levels, mut index) = (self.levels(texel, lanes)?, uniform(0));
        let level = |lane: usize| levels[lane].bits as u32;
        for (axis, coordinate) in texel.coordinates.iter().enumerate().rev() {
            let along = self.evaluate_exactly(coordinate, lanes)?;
            let footprint = footprint.filter(|_| axis < image.spatial_axes());
            index = per_lane(lanes, |lane| {
                let (at, size) = (along[lane].bits as u32, image.size_at(level(lane), axis));
                let at = match footprint {
                    Some(it) if at < image.extent[axis] => {
                        it.texel(axis, at, [image.extent[axis], size])
                    }
                    None if at < size => at,
                    _ => return Err(out_of_bounds().into()),
                };
                Ok(Word::exact(index[lane].bits * u64::from(size) + u64::from(at)))
            })?;
        }
        let count = u32::from(image.channels);
        let cell = |lane: usize, channel| {
            let extent = layout.image(if other.0.contains(lane) { other.1 } else { texel.image });
            let texel = image.texels_before(level(lane)) + index[lane].bits as u32;
            Ok((lane, extent.cell(texel * count + channel)?))
        };
        (0..count).map(|channel| lanes.iter().map(|lane| cell(lane, channel)).collect()).collect()
    }

    pub(super) fn image_load(&mut self, load: &ImageLoad, lanes: LaneMask) -> Result {
        // A gather goes anticlockwise from the lower left, where y grows downward.
        const CORNERS: [[f64; 2]; 4] = [[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
        let footprint = |it: Sampling, [x, y]: [f64; 2]| {
            let [dx, dy, dz] = it.offsets.unwrap_or_default().map(f64::from);
            Some(Footprint([x + dx, y + dy, dz]))
        };
        let values = match load.lookup {
            Lookup::Texel => self.read_texel(load, None, lanes)?,
            Lookup::Size => self.size(load, lanes)?,
            Lookup::Sample(it) => self.read_texel(load, footprint(it, [0.0; 2]), lanes)?,
            Lookup::Gather(it) => {
                let corners = CORNERS
                    .into_iter()
                    .map(|corner| self.read_texel(load, footprint(it, corner), lanes));
                corners.collect::<Result<Vec<_>>>()?.concat()
            }
        };
        load.status.into_iter().for_each(|it| self.variables.set(it, &uniform(0), lanes));
        load.results
            .iter()
            .zip(values)
            .for_each(|(&it, value)| self.variables.set(it, &value, lanes));
        Ok(())
    }

    fn read_texel(
        &mut self,
        load: &ImageLoad,
        footprint: Option<Footprint>,
        lanes: LaneMask,
    ) -> Result<Vec<Lanes>> {
        let channels = self.channels(&load.texel, footprint, lanes)?;
        let image = &self.program.kernel[load.texel.image];
        let read = |channel: usize| match channels.get(channel) {
            Some(cells) => {
                let stored = self.load_cells(cells, Semantics::Image)?;
                let types = (image.channel(), image.element);
                per_lane(lanes, |lane| Ok(convert(image, types, stored[lane])))
            }
            None => Ok(uniform(Constant::whole(image.element, (channel == ALPHA).into()).bits)),
        };
        load.channels.channels().map(read).collect()
    }

    fn size(&mut self, load: &ImageLoad, lanes: LaneMask) -> Result<Vec<Lanes>> {
        let (image, levels) =
            (&self.program.kernel[load.texel.image], self.levels(&load.texel, lanes)?);
        let size = |channel, lane: usize| match channel {
            ALPHA => image.levels(),
            axis => image.size_at(levels[lane].bits as u32, axis),
        };
        let of_channel =
            |channel| per_lane(lanes, |lane| Ok(Word::exact(size(channel, lane).into())));
        load.channels.channels().map(of_channel).collect()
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
        for (channel, cells) in self.channels(texel, None, lanes)?.iter().enumerate() {
            let filler = self.device.shape().generation.broadcasts_first_channel().then_some(0);
            let given = mask.channels().position(|chosen| chosen == channel).or(filler);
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
        let cells = self.channels(texel, None, lanes)?.swap_remove(0);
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
