//! Image statements. The tree knows each image's format, so no descriptor is involved.

use wavesmith_device::{Device, LaneMask, Semantics, Stop, Word};
use wavesmith_generator::syntax::{
    AtomicOp, ChannelMask, Constant, Expr, Target, TexelRef, Variable,
};

use crate::atomic::Request;
use crate::expr::{Cell, Lanes, out_of_bounds};
use crate::wave::TreeWave;

const ALPHA: usize = 3;

impl TreeWave<'_> {
    /// For each channel that the image has, where it is in each lane's texel.
    fn channels(
        &mut self,
        device: &mut Device,
        texel: &TexelRef,
        lanes: LaneMask,
    ) -> Result<Vec<Vec<(usize, Cell)>>, Stop> {
        let (image, extent) =
            (&self.program.kernel[texel.image], self.program.layout.image(texel.image));
        let mut index = Lanes::splat(Word::exact(0));
        for (coordinate, &size) in texel.coordinates.iter().zip(&image.extent).rev() {
            let along = self.evaluate_exactly(device, coordinate, lanes)?;
            index = Lanes::compute(lanes, |lane| match along[lane].bits {
                at if at < size.into() => Ok(Word::exact(index[lane].bits * u64::from(size) + at)),
                _ => Err(out_of_bounds().into()),
            })?;
        }
        let count = u32::from(image.channels);
        let cell = |lane: usize, channel| {
            Ok((lane, extent.cell(index[lane].bits as u32 * count + channel)?))
        };
        (0..count).map(|channel| lanes.iter().map(|lane| cell(lane, channel)).collect()).collect()
    }

    pub(crate) fn image_load(
        &mut self,
        device: &mut Device,
        texel: &TexelRef,
        mask: ChannelMask,
        results: &[Variable],
        lanes: LaneMask,
    ) -> Result<(), Stop> {
        let channels = self.channels(device, texel, lanes)?;
        let element = self.program.kernel[texel.image].element;
        for (channel, &result) in mask.channels().zip(results) {
            let value = match channels.get(channel) {
                Some(cells) => self.load_cells(device, cells, Semantics::Image)?,
                None => Lanes::splat(Word::exact(
                    Constant::whole(element, (channel == ALPHA).into()).bits,
                )),
            };
            self.variables.set(result, &value, lanes);
        }
        Ok(())
    }

    pub(crate) fn image_store(
        &mut self,
        device: &mut Device,
        texel: &TexelRef,
        mask: ChannelMask,
        values: &[Expr],
        lanes: LaneMask,
    ) -> Result<(), Stop> {
        let values = self.evaluate_all(device, values, lanes)?;
        let zero = Lanes::splat(Word::exact(0));
        for (channel, cells) in self.channels(device, texel, lanes)?.iter().enumerate() {
            let given = mask.channels().position(|chosen| chosen == channel);
            self.store_cells(
                device,
                cells,
                Semantics::Image,
                given.map_or(&zero, |at| &values[at]),
            )?;
        }
        Ok(())
    }

    pub(crate) fn image_atomic(
        &mut self,
        device: &mut Device,
        texel: &TexelRef,
        op: AtomicOp,
        operands: &[Expr],
        result: Option<&Target>,
        lanes: LaneMask,
    ) -> Result<(), Stop> {
        let cells = self.channels(device, texel, lanes)?.swap_remove(0);
        let operands = self.evaluate_all(device, operands, lanes)?;
        self.perform(
            device,
            &Request { op, semantics: Semantics::Image, is_builtin: true, cells, operands },
            result,
            lanes,
        )
    }
}
