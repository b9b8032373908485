//! Image instructions and formatted buffer loads. The descriptor finds the texel; the channel mask
//! says which registers its channels come from or go to.

use wavesmith_device::{Descriptor, Device, Fault, LaneAccess, Place, Stop};

use super::bits::Bits;
use super::memory::{access_op, lane_access};
use super::{Wavefront, illegal, unsupported};
use crate::instruction::{Flag, Instruction, Span, register, slot};
use crate::math::{Format, texel};
use crate::rules::{Route, Rule};
use crate::table::{Family, Memory, TexelAddress, Transfer};

impl Wavefront<'_> {
    pub(super) fn image(
        &mut self,
        it: &Instruction,
        memory: Memory,
        device: &mut Device,
    ) -> Result<(), Stop> {
        if let Some(flag) =
            [Flag::Tfe, Flag::Lwe, Flag::Lds].into_iter().find(|&flag| it.flags.has(flag))
        {
            return Err(unsupported(it, flag.into()));
        }
        let (exec, mut traced, mut size) = (self.registers.exec(), Vec::new(), 0);
        if !exec.is_empty() {
            let descriptor = self.image_descriptor(it)?;
            size = match memory.transfer {
                Transfer::Atomic(atomic) => atomic_bytes(it, atomic.operands(), &descriptor)?,
                _ => descriptor.texel_size() as u32,
            };
            for lane in exec.iter() {
                let address = self.texel_address(it, memory, &descriptor, lane)?;
                traced.extend(self.texel(
                    it,
                    Memory { bytes: size, ..memory },
                    device,
                    (&descriptor, address),
                    lane,
                )?);
            }
        }
        let is_sampled = memory.texel.is_some_and(TexelAddress::is_sampled);
        let route = if is_sampled { Route::Sampler } else { Route::Vector };
        self.issue(it, route, access_op(memory), size, traced, device);
        Ok(())
    }

    fn image_descriptor(&self, it: &Instruction) -> Result<Descriptor, Stop> {
        if it.opcode.family == Family::Image {
            return Descriptor::decode(self.resource(it, slot::BASE));
        }
        let offset = self.registers.uniform(it.sources[slot::SCALAR_OFFSET]);
        let has_offset = it.flags.has(Flag::Offen) || it.immediate != 0 || offset != Bits::known(0);
        if has_offset || !it.flags.has(Flag::Idxen) {
            return Err(unsupported(it, "an address other than an index"));
        }
        Descriptor::decode_buffer(self.resource(it, slot::BASE))
    }

    /// `None` is outside the image, whose only mip level is 0.
    fn texel_address(
        &self,
        it: &Instruction,
        memory: Memory,
        descriptor: &Descriptor,
        lane: usize,
    ) -> Result<Option<u64>, Stop> {
        let first = it.sources[slot::ADDRESS].span().map_or(register::V0, |span| span.first);
        let halves = it.flags.has(Flag::A16);
        let coordinate = |index| {
            let (register, bits) = self.element(first, index, halves, lane);
            self.check_loaded(Rule::ReadBeforeWait, Span { first: register, count: 1 }, None);
            self.require(bits, Rule::UndefinedAddress) as u32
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
            descriptor.sample(self.resource(it, slot::SAMPLER), position)
        };
        let coordinates = match memory.texel {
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
        let bits = self.registers.row(register).lane(lane);
        (register, if halves { bits.map(|bits| bits >> (16 * (index % 2)) & 0xffff) } else { bits })
    }

    fn texel(
        &mut self,
        it: &Instruction,
        memory: Memory,
        device: &mut Device,
        (descriptor, address): (&Descriptor, Option<u64>),
        lane: usize,
    ) -> Result<Option<LaneAccess>, Fault> {
        let Some(address) = address else {
            for register in it.result.span().into_iter().flat_map(|span| span.first..span.end()) {
                self.registers.row_mut(register).set_lane(lane, Bits::known(0));
            }
            return Ok(None);
        };
        let place = Place::Global(address);
        match memory.transfer {
            Transfer::Atomic(atomic) => {
                return self.atomic(it, (atomic, memory.bytes), device, place, lane).map(Some);
            }
            Transfer::Load { .. } => self.load_texel(it, device, descriptor, address, lane)?,
            Transfer::Store { .. } => self.store_texel(it, device, descriptor, address, lane)?,
        }
        let traced = device.memory.load(address, descriptor.texel_size().min(8))?;
        Ok(Some(lane_access(memory, lane, place, traced.bits)))
    }

    fn load_texel(
        &mut self,
        it: &Instruction,
        device: &Device,
        descriptor: &Descriptor,
        address: u64,
        lane: usize,
    ) -> Result<(), Fault> {
        let (format, width) = (descriptor.format(), data_width(it));
        let mut texel = [0, 0, 0, texel::one(format.number, width)].map(Bits::known);
        for (channel, address) in texel.iter_mut().zip(descriptor.channel_addresses(address)) {
            let stored = self.load(device, Place::Global(address), lane, format.bytes)?;
            *channel = stored.map(|bits| texel::unpack(format, bits, width));
        }
        self.scatter(it, texel, lane);
        Ok(())
    }

    fn scatter(&mut self, it: &Instruction, texel: [Bits; 4], lane: usize) {
        let (first, d16) = (it.result.span().map_or(0, |span| span.first), it.flags.has(Flag::D16));
        for (index, channel) in (0..).zip(channels(it)) {
            let row = self.registers.row_mut(first + (index >> u16::from(d16)));
            let bits = match texel[channel] {
                high if d16 && index % 2 == 1 => row.lane(lane).zip(high, |a, b| a | b << 16),
                bits => bits,
            };
            row.set_lane(lane, bits);
        }
    }

    /// Channels outside the mask are written as zero.
    fn store_texel(
        &mut self,
        it: &Instruction,
        device: &mut Device,
        descriptor: &Descriptor,
        address: u64,
        lane: usize,
    ) -> Result<(), Fault> {
        let first = it.sources[slot::DATA].span().map_or(0, |span| span.first);
        let (format, width) = (descriptor.format(), data_width(it));
        let mut texel = [Bits::known(0); 4];
        for (index, channel) in channels(it).enumerate() {
            let (_, data) = self.element(first, index, it.flags.has(Flag::D16), lane);
            texel[channel] = data.map(|bits| texel::pack(format, bits, width));
        }
        descriptor.channel_addresses(address).zip(texel).try_for_each(|(address, bits)| {
            device.memory.store(address, format.bytes, bits.to_word())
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
