//! Image loads, stores and atomics, and formatted buffer accesses. Lowering has already applied the `dmask`.

use wavesmith_device::{
    Access, Descriptor, Device, Fault, LaneAccess, Place, Sample, Semantics, Stop, TexelFormat,
};

use super::{Interpreter, Result};
use crate::arith::{Texel, Value};
use crate::program::{Axes, ImageAccess, ImageAction, Slot, TexelAddress};
use crate::types::Field;

/// The slots of a vector's elements.
fn vector<const N: usize>(first: Slot) -> [Slot; N] {
    std::array::from_fn(|index| first.plus(index))
}

impl Interpreter<'_> {
    pub fn image(&mut self, device: &mut Device, access: &ImageAccess) -> Result<(), Stop> {
        if let (TexelAddress::Size { level }, &ImageAction::Load(result)) =
            (access.address, &access.action)
        {
            return self.size(access.descriptor, level, result);
        }
        // An event has one size, and lanes may name images with different texels.
        let (mut events, mut decoded) = (Vec::<Access>::new(), None);
        let is_element = matches!(access.address, TexelAddress::Element { .. });
        let (op, semantics) =
            (access.op, if is_element { Semantics::Plain } else { Semantics::Image });
        for lane in self.frame.active.lanes.iter() {
            let (format, address) = self.locate(access, lane, &mut decoded)?;
            let Some(address) = address else {
                let texel = Texel { channel: format.channel, data: access.width };
                let alpha =
                    if is_element && format.alpha_is_one { texel.one() } else { Value::exact(0) };
                self.miss(&access.action, lane, alpha);
                continue;
            };
            let entry = self.texel(device, access, lane, format, address)?;
            let size = format.size() as u32;
            match events.last_mut() {
                Some(last) if last.size == size => last.lanes.push(entry),
                _ => events.push(Access { op, size, semantics, lanes: vec![entry] }),
            }
        }
        events.into_iter().for_each(|event| self.record(device, event));
        Ok(())
    }

    fn size(&mut self, descriptor: Slot, level: Slot, result: Slot) -> Result<(), Stop> {
        for lane in self.frame.active.lanes.iter() {
            let descriptor =
                Descriptor::decode(self.words(vector(descriptor), lane)?, self.generation)?;
            for (leaf, size) in
                descriptor.size(self.words([level], lane)?[0]).into_iter().enumerate()
            {
                self.frame.get_mut(result.plus(leaf)).set(lane, Value::exact(size.into()));
            }
        }
        Ok(())
    }

    /// The texel that a lane names, if the image has it.
    pub fn texel_place(&self, access: &ImageAccess, lane: usize) -> Result<Option<Place>, Stop> {
        Ok(self.locate(access, lane, &mut None)?.1.map(Place::Global))
    }

    /// The format of a lane's texel, and its address unless that is outside the image.
    /// Most lanes have the same descriptor as the lane before, so `last` caches it.
    fn locate(
        &self,
        access: &ImageAccess,
        lane: usize,
        last: &mut Option<([u32; 8], Descriptor)>,
    ) -> Result<(TexelFormat, Option<u64>), Stop> {
        let mut descriptor = |axes: Axes| -> Result<Descriptor, Stop> {
            let descriptor = match (self.words(vector(access.descriptor), lane)?, *last) {
                (words, Some((known, descriptor))) if known == words => descriptor,
                (words, _) => last.insert((words, Descriptor::decode(words, self.generation)?)).1,
            };
            let misfit =
                || Stop::Unsupported("image of another dimension than its intrinsic".into());
            axes.suit(descriptor.dimension()).then_some(descriptor).ok_or_else(misfit)
        };
        match access.address {
            TexelAddress::Coordinates { axes, coordinates, level } => {
                let image = descriptor(axes)?;
                // To an image without samples, the number of one is an operand too many.
                let is_read = !axes.has_samples || image.dimension().is_multisampled();
                let [level] = self.words([if is_read { level } else { Slot::ZERO }], lane)?;
                Ok((image.format(), image.texel_address(self.words(coordinates, lane)?, level)))
            }
            TexelAddress::Sampled {
                axes,
                position,
                level,
                is_unnormalised,
                format,
                offsets,
                corner,
                sampler,
            } => {
                let (image, decode) = (descriptor(axes)?, |bits: u32| format.decode(bits.into()));
                let sample = Sample {
                    sampler: self.words(vector(sampler), lane)?,
                    is_unnormalised,
                    position: self.words(position, lane)?.map(decode),
                    level: level
                        .map(|it| self.words([it], lane))
                        .transpose()?
                        .map(|[it]| decode(it)),
                    offsets: self.words([offsets], lane)?[0],
                    corner,
                };
                Ok((image.format(), image.sample(sample)?))
            }
            TexelAddress::Size { .. } => Ok((
                Descriptor::decode(self.words(vector(access.descriptor), lane)?, self.generation)?
                    .format(),
                None,
            )),
            TexelAddress::Element { address, typed, channels } => {
                let (resource, at) = self.buffer_operands(access.descriptor, address, lane)?;
                resource.locate_element(at, typed, channels)
            }
        }
    }

    fn words<const N: usize>(&self, slots: [Slot; N], lane: usize) -> Result<[u32; N]> {
        let mut words = [0; N];
        for (word, slot) in words.iter_mut().zip(slots) {
            *word = self.decide(self.frame.get(slot).get(lane), "an image address")? as u32;
        }
        Ok(words)
    }

    /// Outside the image, reads give zero, apart from `alpha`, and writes are dropped.
    fn miss(&mut self, action: &ImageAction, lane: usize, alpha: Value) {
        let (result, leaves) = match *action {
            ImageAction::Load(result) => (result, 4),
            ImageAction::Atomic { result, .. } => (result, 1),
            ImageAction::Store(_) => return,
        };
        for leaf in 0..leaves {
            let value = if leaf == 3 { alpha } else { Value::exact(0) };
            self.frame.get_mut(result.plus(leaf)).set(lane, value);
        }
    }

    fn texel(
        &mut self,
        device: &mut Device,
        access: &ImageAccess,
        lane: usize,
        format: TexelFormat,
        address: u64,
    ) -> Result<LaneAccess> {
        let (place, size) = (Place::Global(address), format.size());
        let mut entry = LaneAccess { lane: lane as u8, place, seen: None, left: None };
        let (channel, width) = (format.channel, access.width);
        let texel = Texel { channel, data: width };
        let places = format.channel_addresses(address).map(Place::Global);
        match access.action {
            ImageAction::Load(result) => {
                let alpha = if format.alpha_is_one { texel.one() } else { Value::exact(0) };
                let mut values = [Value::exact(0), Value::exact(0), Value::exact(0), alpha];
                for (value, place) in values.iter_mut().zip(places) {
                    *value = texel.load(self.read(device, lane, place, channel.bytes)?);
                }
                for (leaf, value) in values.into_iter().enumerate() {
                    self.frame.get_mut(result.plus(leaf)).set(lane, value);
                }
                entry.seen = Some(device.memory.load(address, size.min(8))?.bits);
            }
            ImageAction::Store(data) => {
                let first = data.into_iter().flatten().next();
                let filler = first.filter(|_| self.generation.broadcasts_first_channel());
                for (place, slot) in places.zip(data) {
                    let slot = slot.or(filler).unwrap_or(Slot::ZERO);
                    let value = texel.store(self.frame.get(slot).get(lane));
                    self.write(device, lane, place, channel.bytes, value)?;
                }
                entry.left = Some(device.memory.load(address, size.min(8))?.bits);
            }
            ImageAction::Atomic { result, update } => {
                if width.bytes() != size {
                    return Err(Fault::undefined("an image atomic on a texel of another size"));
                }
                let fields = [Field { offset: 0, width }];
                entry = self.update(device, lane, place, &fields, result, update)?;
            }
        }
        Ok(entry)
    }
}
