//! Image loads, stores and atomics. Lowering has already applied the `dmask`.

use wavesmith_device::{Descriptor, Device, Fault, LaneAccess, Place, Semantics, Stop};

use super::wave::Interpreter;
use crate::program::{ImageAccess, ImageAction, Slot};
use crate::types::Field;
use crate::value::Value;

const CHANNEL_SIZE: usize = 4;

impl Interpreter<'_> {
    pub fn image(&mut self, device: &mut Device, access: &ImageAccess) -> Result<(), Stop> {
        // An event has one size, and lanes may name images with different texels.
        let mut events: Vec<(usize, Vec<LaneAccess>)> = Vec::new();
        let mut decoded = None;
        for lane in self.frame.active.lanes.iter() {
            let words = self.words(std::array::from_fn(|it| access.descriptor.plus(it)), lane)?;
            let descriptor = match decoded {
                Some((known, descriptor)) if known == words => descriptor,
                _ => decoded.insert((words, Descriptor::decode(words)?)).1,
            };
            let Some(address) = descriptor.texel_address(self.words(access.coordinates, lane)?)
            else {
                self.miss(&access.action, lane);
                continue;
            };
            let (size, entry) = self.texel(device, &access.action, lane, &descriptor, address)?;
            match events.last_mut() {
                Some((last, lanes)) if *last == size => lanes.push(entry),
                _ => events.push((size, vec![entry])),
            }
        }
        for (size, lanes) in events {
            self.record(device, access.op, size, Semantics::Image, lanes);
        }
        Ok(())
    }

    /// The texel that a lane names, if the image has it.
    pub fn texel_place(&self, access: &ImageAccess, lane: usize) -> Result<Option<Place>, Stop> {
        let words = self.words(std::array::from_fn(|it| access.descriptor.plus(it)), lane)?;
        let address =
            Descriptor::decode(words)?.texel_address(self.words(access.coordinates, lane)?);
        Ok(address.map(Place::Global))
    }

    fn words<const N: usize>(&self, slots: [Slot; N], lane: usize) -> Result<[u32; N], Fault> {
        let mut words = [0; N];
        for (word, slot) in words.iter_mut().zip(slots) {
            *word = self.decide(self.frame.get(slot).get(lane), "an image address")? as u32;
        }
        Ok(words)
    }

    /// Outside the image, reads give zero and writes are dropped.
    fn miss(&mut self, action: &ImageAction, lane: usize) {
        let (result, leaves) = match *action {
            ImageAction::Load(result) => (result, 4),
            ImageAction::Atomic { result, .. } => (result, 1),
            ImageAction::Store(_) => return,
        };
        (0..leaves)
            .for_each(|leaf| self.frame.get_mut(result.plus(leaf)).set(lane, Value::exact(0)));
    }

    fn texel(
        &mut self,
        device: &mut Device,
        action: &ImageAction,
        lane: usize,
        descriptor: &Descriptor,
        address: u64,
    ) -> Result<(usize, LaneAccess), Fault> {
        let (place, size) = (Place::Global(address), descriptor.texel_size());
        let mut entry = LaneAccess { lane: lane as u8, place, seen: None, left: None };
        match *action {
            ImageAction::Load(result) => {
                for (leaf, word) in
                    descriptor.load(&device.memory, address)?.into_iter().enumerate()
                {
                    self.frame
                        .get_mut(result.plus(leaf))
                        .set(lane, Value::from_word(word, CHANNEL_SIZE));
                }
                entry.seen = Some(device.memory.load(address, size.min(8))?.bits);
            }
            ImageAction::Store(channels) => {
                for (offset, slot) in (0..size).step_by(CHANNEL_SIZE).zip(channels) {
                    let value = self.frame.get(slot).get(lane);
                    self.write(device, lane, place.offset(offset as i64), CHANNEL_SIZE, value)?;
                }
                entry.left = Some(device.memory.load(address, size.min(8))?.bits);
            }
            ImageAction::Atomic { result, update, width } => {
                if width.bytes() != size {
                    return Err(Fault::undefined("an image atomic on a texel of another size"));
                }
                entry = self.update(
                    device,
                    lane,
                    place,
                    &[Field { offset: 0, width }],
                    result,
                    update,
                )?;
            }
        }
        Ok((size, entry))
    }
}
