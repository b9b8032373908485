//! Image instructions and formatted buffer loads. The descriptor finds the texel; the channel mask
//! says which registers its channels come from or go to.

use wavesmith_device::{Descriptor, Fault, LaneAccess, Place, Stop};

use super::bits::Bits;
use super::{MemoryOp, illegal, unsupported};
use crate::instruction::{Flag, Instruction, Span, register, slot};
use crate::math::{Format, texel};
use crate::rules::{Route, Rule};
use crate::table::{Family, TexelAddress, Transfer};

impl MemoryOp<'_, '_> {
    pub fn image(&mut self) -> Result<(), Stop> {
        self.reject_flags([Flag::Tfe, Flag::Lwe, Flag::Lds])?;
        let (exec, mut traced) = (self.wave.registers.exec(), Vec::new());
        if !exec.is_empty() {
            let image = self.descriptor()?;
            self.memory.bytes = match self.memory.transfer {
                Transfer::Atomic(atomic) => atomic_bytes(self.it, atomic.operands(), &image)?,
                _ => image.texel_size() as u32,
            };
            for lane in exec.iter() {
                match self.texel_address(&image, lane)? {
                    Some(address) => traced.push(self.texel(&image, address, lane)?),
                    None => self.it.result.registers().for_each(|register| {
                        self.wave.registers.row_mut(register).set_lane(lane, Bits::known(0));
                    }),
                }
            }
        }
        let is_sampled = self.memory.texel.is_some_and(TexelAddress::is_sampled);
        self.issue(if is_sampled { Route::Sampler } else { Route::Vector }, traced);
        Ok(())
    }

    fn descriptor(&self) -> Result<Descriptor, Stop> {
        let it = self.it;
        if it.opcode.family == Family::Image {
            return Descriptor::decode(self.wave.resource(it, slot::BASE));
        }
        let offset = self.wave.registers.uniform(it.sources[slot::SCALAR_OFFSET]);
        let has_offset = it.flags.has(Flag::Offen) || it.immediate != 0 || offset != Bits::known(0);
        if has_offset || !it.flags.has(Flag::Idxen) {
            return Err(unsupported(it, "an address other than an index"));
        }
        Descriptor::decode_buffer(self.wave.resource(it, slot::BASE))
    }

    /// `None` is outside the image, whose only mip level is 0.
    fn texel_address(&self, descriptor: &Descriptor, lane: usize) -> Result<Option<u64>, Stop> {
        let (it, first) = (self.it, self.it.sources[slot::ADDRESS].registers().start);
        let halves = it.flags.has(Flag::A16);
        let coordinate = |index| {
            let (register, bits) = self.element(first, index, halves, lane);
            self.wave.check_loaded(Rule::ReadBeforeWait, Span { first: register, count: 1 }, None);
            self.wave.address(bits) as u32
        };
        // The instruction says whether it supplies a layer. Without one an array gives its first.
        let dimension = descriptor.dimension();
        let spatial = dimension.coordinates() - usize::from(dimension.is_array());
        let supplied = spatial + usize::from(it.flags.has(Flag::Da));
        let from = |start: usize| -> [u32; 3] {
            std::array::from_fn(|axis| if axis < supplied { coordinate(start + axis) } else { 0 })
        };
        let sample = |start| {
            let format = if halves { Format::Half } else { Format::Single };
            let position = from(start).map(|bits| format.value(bits.into()));
            descriptor.sample(self.wave.resource(it, slot::SAMPLER), position)
        };
        let coordinates = match self.memory.texel {
            Some(TexelAddress::WithLevel) if coordinate(supplied) != 0 => return Ok(None),
            Some(TexelAddress::Sampled) => sample(0)?,
            Some(TexelAddress::SampledWithDerivatives) if halves => {
                return Err(unsupported(it, "a16"));
            }
            Some(TexelAddress::SampledWithDerivatives) => sample(2 * spatial)?,
            _ => from(0),
        };
        Ok(descriptor.texel_address(coordinates))
    }

    /// The `index`th dword from the register `first`, or the `index`th half, with its register.
    fn element(&self, first: u16, index: usize, halves: bool, lane: usize) -> (u16, Bits) {
        let register = (first + (index >> usize::from(halves)) as u16).min(register::END - 1);
        let bits = self.wave.registers.row(register).lane(lane);
        (register, if halves { bits.map(|bits| bits >> (16 * (index % 2)) & 0xffff) } else { bits })
    }

    fn texel(&mut self, image: &Descriptor, at: u64, lane: usize) -> Result<LaneAccess, Fault> {
        match self.memory.transfer {
            Transfer::Atomic(atomic) => return self.atomic(atomic, Place::Global(at), lane),
            Transfer::Load { .. } => self.load_texel(image, at, lane)?,
            Transfer::Store { .. } => self.store_texel(image, at, lane)?,
        }
        let traced = self.device.memory.load(at, image.texel_size().min(8))?;
        Ok(self.trace_entry(lane, Place::Global(at), traced.bits))
    }

    fn load_texel(&mut self, image: &Descriptor, at: u64, lane: usize) -> Result<(), Fault> {
        let (format, width) = (image.format(), data_width(self.it));
        let mut texel = [0, 0, 0, texel::one(format.number, width)].map(Bits::known);
        for (channel, address) in texel.iter_mut().zip(image.channel_addresses(at)) {
            let stored = self.load(Place::Global(address), lane, format.bytes)?;
            *channel = stored.map(|bits| texel::unpack(format, bits, width));
        }
        let (first, d16) = (self.it.result.registers().start, width == 16);
        for (index, channel) in (0..).zip(channels(self.it)) {
            let row = self.wave.registers.row_mut(first + (index >> u16::from(d16)));
            let bits = match texel[channel] {
                high if d16 && index % 2 == 1 => row.lane(lane).zip(high, |a, b| a | b << 16),
                bits => bits,
            };
            row.set_lane(lane, bits);
        }
        Ok(())
    }

    /// Channels outside the mask are written as zero.
    fn store_texel(&mut self, image: &Descriptor, at: u64, lane: usize) -> Result<(), Fault> {
        let first = self.it.sources[slot::DATA].registers().start;
        let (format, width) = (image.format(), data_width(self.it));
        let mut texel = [Bits::known(0); 4];
        for (index, channel) in channels(self.it).enumerate() {
            let (_, data) = self.element(first, index, width == 16, lane);
            texel[channel] = data.map(|bits| texel::pack(format, bits, width));
        }
        image.channel_addresses(at).zip(texel).try_for_each(|(address, bits)| {
            self.device.memory.store(address, format.bytes, bits.to_word())
        })
    }
}

/// The bits that a channel takes in registers.
fn data_width(it: &Instruction) -> u32 {
    if it.flags.has(Flag::D16) { 16 } else { 32 }
}

/// The channels that the mask names. An empty mask stands for the first. A buffer load has no
/// mask, and takes as many as it has registers.
fn channels(it: &Instruction) -> impl Iterator<Item = usize> {
    let mask = match it.result.span() {
        Some(result) if it.opcode.family == Family::Buffer => (1 << result.count) - 1,
        _ => it.immediate.max(1),
    };
    (0..4).filter(move |channel| mask >> channel & 1 != 0)
}

fn atomic_bytes(it: &Instruction, operands: u16, descriptor: &Descriptor) -> Result<u32, Stop> {
    let bytes = match (it.immediate, operands) {
        (1, 1) | (3, 2) => 4,
        (3, 1) | (15, 2) => 8,
        _ => return Err(illegal("an image atomic whose channel mask fits no width")),
    };
    if bytes == descriptor.texel_size() {
        Ok(bytes as u32)
    } else {
        Err(Fault::undefined("an image atomic of another width than its texel").into())
    }
}
